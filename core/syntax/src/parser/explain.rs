//! Plain words for a syntax error, and for forms that CPython has and MicroPython lacks.

use text_size::{TextRange, TextSize};

use super::Parser;
use super::expression::starts_expression;
use crate::{Token, TokenKind as T};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expected {
    Token(T),
    Expression,
}

fn describe(kind: T) -> String {
    match kind {
        T::Name => "a name",
        T::Int | T::Float => "a number",
        T::Str | T::FStringStart | T::TStringStart => "a string",
        T::Bytes => "a bytes literal",
        T::FieldEnd | T::StringEnd => "the end of the field",
        T::Newline => "the end of the line",
        T::End => "the end of the file",
        _ => return format!("`{}`", kind.text().unwrap_or_default()),
    }
    .to_owned()
}

pub(super) fn unclosed(opener: Token) -> (TextRange, String) {
    (opener.range, format!("this {} is never closed", describe(opener.kind)))
}

impl Parser<'_> {
    /// Explains why the current token is wrong. The line ends at index `end`, perhaps with an `opener` unclosed.
    pub(super) fn explain(
        &self,
        expected: Expected,
        opener: Option<Token>,
        end: usize,
    ) -> (TextRange, String) {
        let token = *self.token();
        let ends_header = token.kind == T::Colon && self.at + 1 == end;
        if let Some(opener) = opener.filter(|_| self.at >= end || ends_header) {
            return unclosed(opener);
        }
        if let Some((index, message)) = self.foreign_form(expected, end) {
            return (self.lexed.tokens[index].range, message.to_owned());
        }
        let found = describe(token.kind);
        let message = match (expected, self.innermost_opener()) {
            (Expected::Token(wanted), Some(opener)) if wanted.is_closer() && token.kind.is_closer() => {
                format!("this {found} does not match the opening {}", describe(opener))
            }
            (_, None) if token.kind.is_closer() => format!("this {found} closes nothing"),
            (Expected::Token(T::Name), _) if token.kind.is_keyword() => {
                format!("{found} is a keyword and cannot be used as a name")
            }
            (Expected::Token(T::Colon), _) if token.kind == T::Equal => {
                "`=` assigns: write `==` to compare".to_owned()
            }
            (Expected::Token(wanted), _) if wanted.is_closer() && starts_expression(token.kind) => {
                format!("expected `,` or {}, found {found}", describe(wanted))
            }
            (Expected::Token(wanted), _) => format!("expected {}, found {found}", describe(wanted)),
            (Expected::Expression, _) if self.at == self.line_start => {
                format!("a statement cannot start with {found}")
            }
            (Expected::Expression, _) => format!("expected an expression, found {found}"),
        };
        // An editor cannot underline a line break.
        let invisible = matches!(token.kind, T::Newline | T::End | T::FieldEnd) && self.at > 0;
        (if invisible { self.lexed.tokens[self.previous_index()].range } else { token.range }, message)
    }

    fn previous_index(&self) -> usize {
        (0..self.at).rfind(|&index| self.kind_at(index) != T::Newline).unwrap_or(0)
    }

    fn innermost_opener(&self) -> Option<T> {
        let mut depth = 0;
        self.lexed.tokens[self.line_start..self.at].iter().map(|token| token.kind).rfind(|kind| {
            depth += i32::from(kind.is_closer()) - i32::from(kind.closer().is_some());
            depth < 0
        })
    }

    pub(super) fn is_word(&self, index: usize, word: &str) -> bool {
        self.kind_at(index) == T::Name && self.lexed.symbols.text(self.lexed.tokens[index].symbol()) == word
    }

    /// The token to blame and the message, if the line holds syntax from another Python.
    fn foreign_form(&self, expected: Expected, end: usize) -> Option<(usize, &'static str)> {
        let (first, previous) = (self.line_start, self.previous_index());
        let lead = self.kind_at(first + usize::from(self.kind_at(first) == T::Async));
        let (before, found, after) = (self.kind_at(previous), self.token().kind, self.kind_at(self.at + 1));
        let opener = self.innermost_opener();
        let touches = self.lexed.tokens[previous].range.end() == self.token().range.start();
        let prefix = self.source[self.lexed.tokens[previous].range.start().into()..]
            .get(..self.lexed.tokens[previous].range.len().into())
            .filter(|_| before == T::Name && found == T::Str && touches)
            .map(<[u8]>::to_ascii_lowercase);
        let starts_item =
            matches!(before, T::Comma | T::Return | T::Yield | T::In) || before.closer().is_some();

        if self.is_word(first, "match") && self.kind_at(end.saturating_sub(1)) == T::Colon {
            return Some((first, "MicroPython has no `match` statement: use `if` and `elif`"));
        }
        if self.at == first + 1 && found == T::Name && self.is_word(first, "type") {
            return Some((first, "MicroPython has no `type` statement: use a plain assignment"));
        }
        match prefix.as_deref() {
            Some(b"t" | b"rt" | b"tr") => {
                return Some((previous, "this board's MicroPython has no t-strings"));
            }
            Some(b"r" | b"u" | b"b" | b"f" | b"rb" | b"br" | b"rf" | b"fr") => {
                return Some((previous, "MicroPython takes string prefixes in lower case only"));
            }
            _ => {}
        }
        if self.at == first + 1 && starts_expression(found) && self.is_word(first, "print") {
            return Some((first, "`print` is a function: write `print(…)`"));
        }
        let message = match found {
            T::Slash if starts_item && expected == Expected::Token(T::Name) => {
                "MicroPython has no positional-only parameters: remove the `/`"
            }
            T::Star if before == T::Except => "MicroPython has no `except*` or exception groups",
            T::Comma if lead == T::Except && opener.is_none() => {
                "MicroPython needs parentheses around several exception types"
            }
            T::DoubleStar if starts_item && opener == Some(T::OpenBrace) => {
                "MicroPython has no `**` in a dict display: use `dict(a, **b)` or `update`"
            }
            T::Star if starts_item && expected != Expected::Token(T::Name) && lead != T::From => {
                "MicroPython unpacks with `*` only in calls and assignment targets"
            }
            T::As if lead == T::With && opener == Some(T::OpenParen) => {
                "MicroPython has no parentheses around the items of `with`: remove them, and continue lines with `\\`"
            }
            T::OpenBracket if matches!(lead, T::Def | T::Class) && before == T::Name && opener.is_none() => {
                "MicroPython has no type parameters"
            }
            T::Async if after == T::For && opener.is_some() => {
                "MicroPython has no `async for` in comprehensions"
            }
            T::Walrus if before == T::Name => "MicroPython needs parentheses around this `:=`",
            T::Str | T::Bytes | T::FStringStart if matches!(before, T::Str | T::Bytes | T::StringEnd) => {
                "literals of different kinds cannot be joined"
            }
            _ if lead == T::At && opener.is_none() && (starts_expression(found) || found == T::Dot) => {
                "in MicroPython a decorator is a dotted name with at most one call"
            }
            _ => return None,
        };
        Some((self.at, message))
    }

    /// The space before the current token, or the token if there is none.
    pub(super) fn indentation(&self) -> TextRange {
        let end = self.token().range.start();
        let space =
            self.source[..end.into()].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if space == 0 { self.token().range } else { TextRange::new(end - TextSize::new(space as u32), end) }
    }

    pub(super) fn with_tab_hint(&self, message: &str) -> String {
        let end = usize::from(self.token().range.start());
        let nearby = &self.source[end.saturating_sub(2000)..end];
        let indents_with = |space: &[u8]| nearby.windows(2).any(|pair| pair == space);
        let mixed = indents_with(b"\n\t") && indents_with(b"\n ");
        format!(
            "{message}{}",
            if mixed { " (these lines mix tabs and spaces, and a tab is 8 columns)" } else { "" }
        )
    }

    /// Blames the file's encoding, or a character that only looks right, for the errors that it causes.
    pub(super) fn name_encoding_faults(&mut self) {
        let source = self.source;
        let Some(first) = self.errors.first_mut() else { return };
        if let Some(message) = crate::not_plain_text(source, "MicroPython", "Python") {
            first.range = TextRange::default();
            first.message = message;
            self.errors.truncate(1);
            self.lexed.lookalikes.clear();
            self.broken_lines = vec![TextRange::up_to(TextSize::new(source.len() as u32))];
            return;
        }
        if self.lexed.lookalikes.is_empty() {
            return;
        }
        for error in &mut self.errors {
            let at = usize::from(error.found_at);
            let start = memchr::memrchr2(b'\n', b'\r', &source[..at]).map_or(0, |end| end + 1);
            let end = memchr::memchr2(b'\n', b'\r', &source[at..]).map_or(source.len(), |length| at + length);
            let on_line =
                self.lexed.lookalikes.extract_if(.., |it| (start..end).contains(&it.range.start().into()));
            if let Some(cause) = on_line.reduce(|first, _| first) {
                (error.range, error.message) = (cause.range, cause.message.to_owned());
            }
        }
    }
}
