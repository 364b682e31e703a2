//! Bytes to tokens. Source need not be UTF-8: the board takes any byte above 127 as a letter.

mod number;
mod string;

use text_size::{TextRange, TextSize};

use crate::{DeviceError, Lookalike, Options, Symbols, Token, TokenKind};

/// The board stores a name's length in one byte.
pub(crate) const MAX_NAME_BYTES: usize = 255;
const TAB_WIDTH: u32 = 8;

pub(crate) struct Lexed {
    pub(crate) tokens: Vec<Token>,
    pub(crate) comments: Vec<TextRange>,
    pub(crate) symbols: Symbols,
    pub(crate) faults: Vec<Fault>,
    pub(crate) lookalikes: Vec<Lookalike>,
    /// The indentation of the first token.
    pub(crate) first_column: u32,
    /// Whether a triple-quoted string never closes, so that code and text may have changed places.
    pub(crate) quotes_unpaired: bool,
}

/// What is wrong with an `Invalid` token.
#[derive(Clone)]
pub(crate) struct Fault {
    pub(crate) range: TextRange,
    pub(crate) message: String,
    /// `None` for a limit of our own.
    pub(crate) device: Option<DeviceError>,
    /// The board finds this only once it has accepted the token as a number.
    pub(crate) in_number: bool,
}

impl Fault {
    fn new(start: usize, end: usize, message: impl Into<String>, device: Option<DeviceError>) -> Self {
        Self { range: range(start, end), message: message.into(), device, in_number: false }
    }

    fn syntax(start: usize, end: usize, message: impl Into<String>, line: u32) -> Self {
        Self::new(start, end, message, Some(DeviceError::syntax("invalid syntax", line)))
    }

    pub(crate) fn long_name(range: TextRange) -> Self {
        let message = format!("a name can be at most {MAX_NAME_BYTES} bytes long");
        let device = Some(DeviceError::new("RuntimeError", "name too long", 0));
        Self { range, message, device, in_number: false }
    }
}

struct Lexer<'a> {
    /// The file, cut short while a field of an f-string is read.
    text: &'a [u8],
    options: Options,
    at: usize,
    line: u32,
    /// Strings on different lines join only inside brackets.
    open_brackets: u32,
    open_fields: u32,
    /// Set once a field has run past its string. Later fields end with their line, which keeps time linear.
    field_ran_away: bool,
    buffer: Vec<u8>,
    out: Lexed,
}

pub(crate) fn lex(text: &[u8], options: Options) -> Lexed {
    let out = Lexed {
        tokens: Vec::with_capacity(text.len() / 4 + 2),
        comments: Vec::new(),
        symbols: Symbols::new(),
        faults: Vec::new(),
        lookalikes: Vec::new(),
        first_column: 0,
        quotes_unpaired: false,
    };
    let mut lexer = Lexer {
        text,
        options,
        at: 0,
        line: 1,
        open_brackets: 0,
        open_fields: 0,
        field_ran_away: false,
        buffer: Vec::new(),
        out,
    };
    lexer.skip_space(false);
    lexer.out.first_column = lexer.column();
    lexer.tokens();
    // The board supplies a missing last line break.
    if !matches!(text.last(), None | Some(b'\n' | b'\r')) {
        if lexer.out.tokens.last().is_none_or(|last| last.kind != TokenKind::Newline)
            && !text.ends_with(b"\\")
        {
            lexer.push(TokenKind::Newline, lexer.at, lexer.line, 0);
        }
        lexer.line += 1;
    }
    lexer.push(TokenKind::End, lexer.at, lexer.line, 0);
    lexer.out
}

fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}

fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl Lexer<'_> {
    /// The byte so far ahead, or 0 past the end.
    #[inline]
    fn peek(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn push(&mut self, kind: TokenKind, start: usize, line: u32, value: u32) {
        self.out.tokens.push(Token { kind, range: range(start, self.at), line, value });
    }

    fn push_invalid(&mut self, start: usize, line: u32, fault: Fault) {
        self.push(TokenKind::Invalid, start, line, self.out.faults.len() as u32);
        self.out.faults.push(fault);
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text[from..]).map_or(self.text.len(), |length| from + length)
    }

    fn skip_line_break(&mut self) {
        self.at += if self.peek(0) == b'\r' && self.peek(1) == b'\n' { 2 } else { 1 };
        self.line += 1;
    }

    #[inline]
    fn skip_space(&mut self, across_lines: bool) {
        loop {
            match self.peek(0) {
                b' ' | b'\t' | 0x0b | 0x0c => self.at += 1,
                b'\n' | b'\r' if across_lines => self.skip_line_break(),
                b'#' => {
                    let end = self.line_end(self.at);
                    if self.open_fields > 0 {
                        // It would swallow the end of the f-string.
                        if end == self.text.len() {
                            return;
                        }
                    } else {
                        self.out.comments.push(range(self.at, end));
                    }
                    self.at = end;
                }
                b'\\' if matches!(self.peek(1), b'\n' | b'\r') => {
                    self.at += 1;
                    self.skip_line_break();
                }
                b'\\' if self.at + 1 == self.text.len() && self.open_fields == 0 => self.at += 1,
                _ => return,
            }
        }
    }

    /// The indentation at the cursor, where only space precedes it on its line.
    fn column(&self) -> u32 {
        if self.at == self.text.len() {
            return 0;
        }
        let before = &self.text[..self.at];
        let start = before.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).map_or(0, |end| end + 1);
        let advance =
            |column, &byte| if byte == b'\t' { (column / TAB_WIDTH + 1) * TAB_WIDTH } else { column + 1 };
        before[start..].iter().fold(0, advance)
    }

    fn tokens(&mut self) {
        loop {
            self.skip_space(self.open_fields > 0);
            let Some(&byte) = self.text.get(self.at) else { return };
            match byte {
                b'\n' | b'\r' => self.newline(),
                b'0'..=b'9' => self.number(),
                b'.' if self.peek(1).is_ascii_digit() => self.number(),
                b'"' | b'\'' | b'r' | b'u' | b'b' | b'f' | b't' if self.string_prefix().is_some() => {
                    self.strings()
                }
                _ if is_name_byte(byte) => self.name(),
                _ => self.mark(byte),
            }
        }
    }

    fn newline(&mut self) {
        let (start, line) = (self.at, self.line);
        self.skip_line_break();
        let range = range(start, self.at);
        self.skip_space(true);
        self.out.tokens.push(Token { kind: TokenKind::Newline, range, line, value: self.column() });
    }

    fn name(&mut self) {
        let start = self.at;
        let rest = &self.text[start..];
        let name = &rest[..rest.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(rest.len())];
        self.at += name.len();
        if !name.is_ascii() {
            let characters = name.utf8_chunks().take(1).flat_map(|chunk| chunk.valid().char_indices());
            self.out.lookalikes.extend(characters.filter_map(|(at, it)| Lookalike::of(it, start + at)));
        }
        if name.len() > MAX_NAME_BYTES {
            return self.push_invalid(start, self.line, Fault::long_name(range(start, self.at)));
        }
        let symbol = self.out.symbols.intern_name(name, start);
        let kind = symbol.keyword().unwrap_or(TokenKind::Name);
        if kind.is_statement_only() {
            self.open_brackets = 0;
        }
        self.push(kind, start, self.line, symbol.0);
    }

    fn mark(&mut self, byte: u8) {
        use TokenKind::*;
        let start = self.at;
        let or_assign = |plain, assign, length| {
            if self.peek(length) == b'=' { (assign, length + 1) } else { (plain, length) }
        };
        let (kind, length) = match (byte, self.peek(1)) {
            (b'(', _) => (OpenParen, 1),
            (b')', _) => (CloseParen, 1),
            (b'[', _) => (OpenBracket, 1),
            (b']', _) => (CloseBracket, 1),
            (b'{', _) => (OpenBrace, 1),
            (b'}', _) => (CloseBrace, 1),
            (b',', _) => (Comma, 1),
            (b';', _) => (Semicolon, 1),
            (b'~', _) => (Tilde, 1),
            (b'.', b'.') if self.peek(2) == b'.' => (Ellipsis, 3),
            (b'.', _) => (Dot, 1),
            (b'-', b'>') => (Arrow, 2),
            (b'!', b'=') => (NotEqual, 2),
            (b'<', b'<') => or_assign(Lshift, LshiftEqual, 2),
            (b'>', b'>') => or_assign(Rshift, RshiftEqual, 2),
            (b'*', b'*') => or_assign(DoubleStar, DoubleStarEqual, 2),
            (b'/', b'/') => or_assign(DoubleSlash, DoubleSlashEqual, 2),
            (b':', _) => or_assign(Colon, Walrus, 1),
            (b'=', _) => or_assign(Equal, EqualEqual, 1),
            (b'<', _) => or_assign(Less, LessEqual, 1),
            (b'>', _) => or_assign(More, MoreEqual, 1),
            (b'*', _) => or_assign(Star, StarEqual, 1),
            (b'/', _) => or_assign(Slash, SlashEqual, 1),
            (b'+', _) => or_assign(Plus, PlusEqual, 1),
            (b'-', _) => or_assign(Minus, MinusEqual, 1),
            (b'&', _) => or_assign(Ampersand, AmpersandEqual, 1),
            (b'|', _) => or_assign(Pipe, PipeEqual, 1),
            (b'%', _) => or_assign(Percent, PercentEqual, 1),
            (b'^', _) => or_assign(Caret, CaretEqual, 1),
            (b'@', _) => or_assign(At, AtEqual, 1),
            _ => return self.stray(byte),
        };
        if kind.closer().is_some() {
            self.open_brackets += 1;
        } else if kind.is_closer() {
            self.open_brackets = self.open_brackets.saturating_sub(1);
        }
        self.at += length;
        self.push(kind, start, self.line, 0);
    }

    #[cold]
    fn stray(&mut self, byte: u8) {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|&&next| next == byte).count();
        let message = match byte {
            b'\\' => "nothing may follow a `\\` that continues the line, not even a space".to_owned(),
            b'!' if self.open_fields > 0 => "an f-string takes only the conversions `!r` and `!s`".to_owned(),
            b'!' => "`!` is not an operator: write `not`, or `!=`".to_owned(),
            b'#' => "a comment in an f-string's field hides the closing `}`".to_owned(),
            b'`' => "a backtick has no meaning here".to_owned(),
            _ if byte.is_ascii_graphic() => format!("`{}` has no meaning here", char::from(byte)),
            _ => format!("the control character U+{byte:04X} has no meaning here"),
        };
        self.push_invalid(start, self.line, Fault::syntax(start, self.at, message, self.line));
    }
}
