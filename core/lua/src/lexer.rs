//! Bytes to tokens. A faulty token is still given, so that the parser can go on.

use std::sync::LazyLock;

use ferrule_syntax::{Symbol, Symbols};
use text_size::{TextRange, TextSize};

use crate::ast::Tree;
use crate::error::{self, Error, Stage};
use crate::token::{Token, TokenKind as T};
use crate::{MAX_ERRORS, number};

/// A tree that has only tokens, comments and the lexer's errors, for the text from `start` on.
pub fn lex(source: &[u8], start: usize) -> Tree {
    static SEEDED: LazyLock<Symbols> = LazyLock::new(|| {
        Symbols::starting_with(T::KEYWORDS.iter().map(|it| it.text()).chain(["self", "arg"]))
    });
    let tree = Tree {
        body: Default::default(),
        tokens: Vec::with_capacity(source.len() / 6 + 16),
        comments: Vec::from_iter((start > 0).then(|| range(0, start))),
        symbols: SEEDED.clone(),
        errors: Vec::new(),
        abandoned: false,
        exprs: Vec::new(),
        stmts: Vec::new(),
    };
    let mut lexer = Lexer { source, at: start, line: 1, flawed: false, value: Vec::new(), tree };
    while lexer.token() != T::Eof {}
    lexer.tree
}

/// Whether the text can be a variable's name, or follow a dot.
pub fn is_name(text: &str) -> bool {
    text.bytes().all(continues_name)
        && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && !T::KEYWORDS.iter().any(|it| it.text() == text)
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}

struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
    line: u32,
    flawed: bool,
    /// The string being read.
    value: Vec<u8>,
    tree: Tree,
}

impl Lexer<'_> {
    fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| any_of.contains(&byte));
        self.at += usize::from(found);
        found
    }

    fn eat_while(&mut self, belongs: impl Fn(u8) -> bool) -> usize {
        let count = self.source[self.at..].iter().take_while(|&&byte| belongs(byte)).count();
        self.at += count;
        count
    }

    /// LF or CR, and the other if it follows.
    fn eat_line_end(&mut self) -> bool {
        let other: &[u8] = match self.peek() {
            Some(b'\n') => b"\r",
            Some(b'\r') => b"\n",
            _ => return false,
        };
        self.at += 1;
        self.eat(other);
        self.line += 1;
        true
    }

    fn report(&mut self, text: &str, near: &[u8], range: TextRange, explanation: &str) {
        if !std::mem::replace(&mut self.flawed, true) && self.tree.errors.len() < MAX_ERRORS {
            self.tree.errors.push(Error {
                line: self.line,
                text: [text.as_bytes(), &error::near(near)].concat(),
                range,
                explanation: explanation.to_owned(),
                replacement: None,
                stage: Stage::Lexer,
                found_at: self.tree.tokens.len() as u32,
            });
        }
    }

    fn token(&mut self) -> T {
        let previous_line = self.tree.tokens.last().map_or(0, |it| it.line);
        self.skip_trivia();
        let (start, starts_line) = (self.at, self.line > previous_line);
        let (kind, symbol) = self.scan();
        let flawed = std::mem::take(&mut self.flawed);
        self.tree.tokens.push(Token {
            kind,
            range: range(start, self.at),
            line: self.line,
            symbol,
            starts_line,
            flawed,
        });
        kind
    }

    fn skip_trivia(&mut self) {
        loop {
            self.eat_while(|byte| matches!(byte, b' ' | b'\t' | 11 | 12));
            if self.source[self.at..].starts_with(b"--") {
                let start = self.at;
                self.at += 2;
                match self.long_bracket() {
                    Some(level) => self.long_text(start, level, "comment"),
                    None => _ = self.eat_while(|byte| byte != b'\n' && byte != b'\r'),
                }
                self.tree.comments.push(range(start, self.at));
            } else if !self.eat_line_end() {
                return;
            }
        }
    }

    fn scan(&mut self) -> (T, Option<Symbol>) {
        let start = self.at;
        if let Some(level) = self.long_bracket() {
            self.long_text(start, level, "string");
            return (T::String, Some(self.tree.symbols.intern(&self.value)));
        }
        let Some(first) = self.peek() else { return (T::Eof, None) };
        self.at += 1;
        let kind = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                self.eat_while(continues_name);
                let symbol = self.tree.symbols.intern(&self.source[start..self.at]);
                return (T::KEYWORDS.get(symbol.index()).copied().unwrap_or(T::Name), Some(symbol));
            }
            b'"' | b'\'' => {
                self.quoted(start, first);
                return (T::String, Some(self.tree.symbols.intern(&self.value[1..])));
            }
            b'0'..=b'9' => self.numeral(start),
            b'.' if self.peek().is_some_and(|it| it.is_ascii_digit()) => self.numeral(start),
            b'.' if !self.eat(b".") => T::Dot,
            b'.' if self.eat(b".") => T::Dots,
            b'.' => T::Concat,
            b'[' => {
                if self.eat_while(|byte| byte == b'=') > 0 {
                    let explanation = "a long string starts with `[`, any number of `=`, and another `[`";
                    let written = &self.source[start..self.at];
                    self.report("invalid long string delimiter", written, range(start, self.at), explanation);
                }
                T::LBracket
            }
            b'=' if self.eat(b"=") => T::Equal,
            b'~' if self.eat(b"=") => T::NotEqual,
            b'<' if self.eat(b"=") => T::LessEqual,
            b'>' if self.eat(b"=") => T::GreaterEqual,
            b'=' => T::Assign,
            b'<' => T::Less,
            b'>' => T::Greater,
            b'+' => T::Plus,
            b'-' => T::Minus,
            b'*' => T::Star,
            b'/' => T::Slash,
            b'%' => T::Percent,
            b'^' => T::Caret,
            b'#' => T::Hash,
            b'(' => T::LParen,
            b')' => T::RParen,
            b'{' => T::LBrace,
            b'}' => T::RBrace,
            b']' => T::RBracket,
            b';' => T::Semicolon,
            b':' => T::Colon,
            b',' => T::Comma,
            _ => {
                let window = &self.source[start..self.source.len().min(start + 4)];
                let character = window.utf8_chunks().next().and_then(|it| it.valid().chars().next());
                self.at = start + character.map_or(1, char::len_utf8);
                T::Unknown
            }
        };
        (kind, None)
    }

    fn numeral(&mut self, start: usize) -> T {
        self.eat_while(|byte| byte.is_ascii_digit() || byte == b'.');
        if self.eat(b"eE") {
            self.eat(b"+-");
        }
        self.eat_while(continues_name);
        let written = &self.source[start..self.at];
        if number::parse(written).is_none() {
            let explanation = match written {
                [b'0', b'b' | b'B' | b'o' | b'O', ..] => "Lua has only decimal and `0x` numbers",
                _ if written.windows(2).any(|it| it == b"..") => "put a space between a number and `..`",
                _ if written.contains(&b'_') => {
                    "a number cannot contain `_`, and a name cannot start with a digit"
                }
                _ => "this is not a number, and a name cannot start with a digit",
            };
            self.report("malformed number", written, range(start, self.at), explanation);
        }
        T::Number
    }

    /// Leaves the opening quote and the value in `self.value`, since luac's messages show that.
    fn quoted(&mut self, start: usize, quote: u8) {
        let mut value = std::mem::take(&mut self.value);
        value.clear();
        value.push(quote);
        loop {
            let plain = self.eat_while(|byte| ![quote, b'\\', b'\n', b'\r'].contains(&byte));
            value.extend(&self.source[self.at - plain..self.at]);
            if self.eat(b"\\") {
                self.escape(&mut value);
                continue;
            }
            if !self.eat(&[quote]) {
                let near = if self.peek().is_some() { &value[..] } else { T::Eof.text().as_bytes() };
                let explanation = format!("this string has no closing `{}` on its line", char::from(quote));
                self.report("unfinished string", near, range(start, self.at), &explanation);
            }
            break;
        }
        self.value = value;
    }

    fn escape(&mut self, value: &mut Vec<u8>) {
        if self.eat_line_end() {
            return value.push(b'\n');
        }
        let (start, Some(first)) = (self.at, self.peek()) else { return };
        let digits = self.source[start..].iter().take(3).take_while(|byte| byte.is_ascii_digit());
        let (count, code) =
            digits.fold((0, 0), |(count, code), digit| (count + 1, code * 10 + u32::from(digit - b'0')));
        self.at += count.max(1);
        match u8::try_from(code) {
            Ok(code) if count > 0 => value.push(code),
            Ok(_) => {
                value.push(b"abtnvfr".iter().position(|&it| it == first).map_or(first, |at| 7 + at as u8))
            }
            Err(_) => {
                let explanation = "an escape is a decimal number of at most 255";
                self.report("escape sequence too large", value, range(start - 1, self.at), explanation);
            }
        }
    }

    /// Reads `[==[`, and counts its `=`.
    fn long_bracket(&mut self) -> Option<usize> {
        let rest = self.source[self.at..].strip_prefix(b"[")?;
        let level = rest.iter().take_while(|&&byte| byte == b'=').count();
        (rest.get(level) == Some(&b'[')).then(|| self.at += level + 2)?;
        Some(level)
    }

    fn long_text(&mut self, start: usize, level: usize, what: &str) {
        let opening = range(start, self.at);
        self.value.clear();
        self.eat_line_end();
        loop {
            let from = self.at;
            if self.eat_line_end() {
                self.value.push(b'\n');
                continue;
            }
            match self.source[from..] {
                [] => {
                    let explanation =
                        format!("this {what} is never closed with `]{}]`", "=".repeat(level.min(20)));
                    return self.report(
                        &format!("unfinished long {what}"),
                        T::Eof.text().as_bytes(),
                        opening,
                        &explanation,
                    );
                }
                [b']', ..] => {
                    self.at += 1;
                    if self.eat_while(|byte| byte == b'=') == level && self.eat(b"]") {
                        return;
                    }
                }
                [b'[', b'[', ..] if level == 0 => {
                    self.at += 2;
                    let explanation =
                        format!("Lua 5.1 refuses `[[` inside `[[ ]]`: put the {what} in `[=[ ]=]`");
                    self.report("nesting of [[...]] is deprecated", b"[", range(from, self.at), &explanation);
                }
                _ => {
                    self.at += 1;
                    self.eat_while(|byte| !b"[]\r\n".contains(&byte));
                }
            }
            self.value.extend(&self.source[from..self.at]);
        }
    }
}
