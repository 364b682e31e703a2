//! Tokens.

use ferrule_syntax::Symbol;
use text_size::TextRange;

macro_rules! kinds {
    (keywords { $($keyword:ident $word:literal)* } others { $($other:ident $text:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind { $($keyword,)* $($other,)* }

        impl TokenKind {
            pub const KEYWORDS: &[TokenKind] = &[$(Self::$keyword),*];

            /// As luac's messages spell it.
            pub fn text(self) -> &'static str {
                match self { $(Self::$keyword => $word,)* $(Self::$other => $text,)* }
            }
        }
    };
}

kinds! {
    keywords {
        And "and" Break "break" Do "do" Else "else" Elseif "elseif" End "end" False "false" For "for"
        Function "function" If "if" In "in" Local "local" Nil "nil" Not "not" Or "or" Repeat "repeat"
        Return "return" Then "then" True "true" Until "until" While "while"
    }
    others {
        Name "<name>" Number "<number>" String "<string>" Eof "<eof>" Unknown "<symbol>"
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Caret "^" Hash "#" Concat ".." Dots "..."
        Equal "==" NotEqual "~=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">=" Assign "="
        LParen "(" RParen ")" LBrace "{" RBrace "}" LBracket "[" RBracket "]"
        Semicolon ";" Colon ":" Comma "," Dot "."
    }
}

impl TokenKind {
    pub fn is_keyword(self) -> bool {
        (self as usize) < Self::KEYWORDS.len()
    }

    pub fn ends_block(self) -> bool {
        matches!(self, Self::Else | Self::Elseif | Self::End | Self::Until | Self::Eof)
    }

    /// A keyword that can only start a statement.
    pub fn starts_statement(self) -> bool {
        use TokenKind::*;
        matches!(self, Break | Do | For | If | Local | Repeat | Return | While)
    }

    pub fn starts_expression(self) -> bool {
        use TokenKind::*;
        matches!(self, Name | Number | String | Nil | True | False | Dots | Function | LBrace | LParen)
            || matches!(self, Not | Minus | Hash)
    }
}

/// An index into a tree's tokens.
pub type TokenId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub range: TextRange,
    /// The line that luac's lexer is on while this is its current token. Counts from 1.
    pub line: u32,
    /// A name's text or a string's value.
    pub symbol: Option<Symbol>,
    pub starts_line: bool,
    /// The lexer reported an error in it, or in a comment before it.
    pub flawed: bool,
}
