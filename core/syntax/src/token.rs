//! Tokens. Indentation has none of its own: a `Newline` carries the next line's column.

use text_size::TextRange;

use crate::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub range: TextRange,
    /// The line as the board counts it. Line breaks in an f-string's fields count twice there.
    pub line: u32,
    /// A symbol, a `Newline`'s column, or the index of an `Invalid` token's fault.
    pub(crate) value: u32,
}

impl Token {
    /// The text of a `Name`, the digits of a number or the contents of a string.
    pub fn symbol(&self) -> Symbol {
        Symbol(self.value)
    }
}

macro_rules! token_kinds {
    (keywords { $($keyword:ident $word:literal)* } marks { $($mark:ident $text:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            $($keyword,)*
            $($mark,)*
            Name,
            Int,
            /// A float or an imaginary number.
            Float,
            /// Adjacent literals make one token.
            Str,
            Bytes,
            /// The text of an f-string before its first field. Fields and a `StringEnd` follow.
            FStringStart,
            TStringStart,
            /// The text since the previous field. The field's own tokens follow.
            FieldStart,
            FieldEnd,
            StringEnd,
            /// One for each run of line breaks, inside brackets too.
            Newline,
            Invalid,
            End,
        }

        impl TokenKind {
            pub const KEYWORDS: &[(Self, &str)] = &[$((Self::$keyword, $word)),*];

            /// The spelling of a keyword or a punctuation mark.
            pub fn text(self) -> Option<&'static str> {
                match self {
                    $(Self::$keyword => Some($word),)*
                    $(Self::$mark => Some($text),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    keywords {
        False "False" None "None" True "True" Debug "__debug__" And "and" As "as" Assert "assert"
        Async "async" Await "await" Break "break" Class "class" Continue "continue" Def "def" Del "del"
        Elif "elif" Else "else" Except "except" Finally "finally" For "for" From "from" Global "global"
        If "if" Import "import" In "in" Is "is" Lambda "lambda" Nonlocal "nonlocal" Not "not" Or "or"
        Pass "pass" Raise "raise" Return "return" Try "try" While "while" With "with" Yield "yield"
    }
    marks {
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
        Comma "," Semicolon ";" Colon ":" Dot "." Ellipsis "..." Arrow "->" Equal "=" Walrus ":=" Tilde "~"
        Less "<" More ">" EqualEqual "==" LessEqual "<=" MoreEqual ">=" NotEqual "!="
        Pipe "|" Caret "^" Ampersand "&" Lshift "<<" Rshift ">>" Plus "+" Minus "-" Star "*" At "@"
        DoubleSlash "//" Slash "/" Percent "%" DoubleStar "**"
        PipeEqual "|=" CaretEqual "^=" AmpersandEqual "&=" LshiftEqual "<<=" RshiftEqual ">>="
        PlusEqual "+=" MinusEqual "-=" StarEqual "*=" AtEqual "@=" DoubleSlashEqual "//=" SlashEqual "/="
        PercentEqual "%=" DoubleStarEqual "**="
    }
}

impl TokenKind {
    pub fn is_keyword(self) -> bool {
        (self as usize) < Self::KEYWORDS.len()
    }

    /// The bracket that closes this one.
    pub fn closer(self) -> Option<Self> {
        match self {
            Self::OpenParen => Some(Self::CloseParen),
            Self::OpenBracket => Some(Self::CloseBracket),
            Self::OpenBrace => Some(Self::CloseBrace),
            _ => None,
        }
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace)
    }

    /// Whether this keyword can never stand inside brackets.
    pub(crate) fn is_statement_only(self) -> bool {
        use TokenKind::*;
        matches!(self, Assert | Break | Class | Continue | Def | Del | Elif | Except | Finally | Global)
            || matches!(self, Import | Nonlocal | Pass | Raise | Return | Try | While | With)
    }
}

/// Whether the tokens open with the `, /` that ends a stub's positional-only parameters.
pub fn starts_with_slash(tokens: &[Token]) -> bool {
    let mut kinds = tokens.iter().map(|token| token.kind).filter(|&kind| kind != TokenKind::Newline);
    kinds.next() == Some(TokenKind::Comma) && kinds.next() == Some(TokenKind::Slash)
}
