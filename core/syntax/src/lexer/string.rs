//! String literals. The board rewrites an f-string as a call to `format`, and reads its fields only
//! after the whole run of adjacent literals. So does this lexer, which keeps their lines the same.

use std::mem;
use std::ops::Range;

use super::{Fault, Lexer};
use crate::{DeviceError, MAX_NESTING, Symbol, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flavor {
    Plain,
    Bytes,
    Format,
    Template,
}

#[derive(Clone, Copy)]
pub(super) struct Prefix {
    flavor: Flavor,
    raw: bool,
    length: usize,
}

/// What a run of adjacent literals holds, apart from the text in the lexer's buffer.
#[derive(Default)]
struct Contents {
    fields: Vec<Field>,
    /// The board's line for the whole run.
    line: u32,
    /// Escaped line breaks. The board reads a t-string's text twice, and counts these again.
    continuations: u32,
    fault: Option<Fault>,
}

struct Field {
    expression: Range<usize>,
    template: Option<TemplateField>,
}

struct TemplateField {
    text_before: Symbol,
    conversion: Option<u8>,
    format: Range<usize>,
    raw: bool,
}

impl Contents {
    fn malformed(&mut self, start: usize, end: usize, message: &str) {
        let device = DeviceError::syntax("malformed f-string", self.line);
        self.fault = Some(Fault::new(start, end, message, Some(device)));
    }
}

impl Lexer<'_> {
    #[inline]
    pub(super) fn string_prefix(&self) -> Option<Prefix> {
        let length = (0..3).find(|&ahead| matches!(self.peek(ahead), b'"' | b'\''))?;
        let (flavor, raw) = match &self.text[self.at..self.at + length] {
            b"" | b"u" => (Flavor::Plain, false),
            b"r" => (Flavor::Plain, true),
            b"b" => (Flavor::Bytes, false),
            b"br" | b"rb" => (Flavor::Bytes, true),
            b"f" => (Flavor::Format, false),
            b"fr" | b"rf" => (Flavor::Format, true),
            b"t" if self.options.template_strings => (Flavor::Template, false),
            b"tr" | b"rt" if self.options.template_strings => (Flavor::Template, true),
            _ => return None,
        };
        Some(Prefix { flavor, raw, length })
    }

    pub(super) fn strings(&mut self) {
        let (start, mut end) = (self.at, self.at);
        let mut contents = Contents { line: self.line, ..Contents::default() };
        let mut joined = None;
        self.buffer.clear();
        while let Some(prefix) = self.string_prefix() {
            joined = Some(match (joined.unwrap_or(prefix.flavor), prefix.flavor) {
                (Flavor::Plain, Flavor::Format) | (Flavor::Format, Flavor::Plain) => Flavor::Format,
                (before, flavor) if before == flavor => flavor,
                _ => break,
            });
            self.literal(prefix, &mut contents);
            end = self.at;
            if let Some(fault) = contents.fault.take() {
                return self.push_invalid(start, contents.line, fault);
            }
            self.skip_space(self.open_brackets + self.open_fields > 0);
        }
        let resume = mem::replace(&mut self.at, end);
        let text = self.out.symbols.intern(&self.buffer);
        match joined {
            Some(Flavor::Format | Flavor::Template) if self.open_fields >= MAX_NESTING => {
                self.push_invalid(start, contents.line, Fault::new(start, end, crate::too_deep(), None));
            }
            Some(Flavor::Format) => self.interpolated(TokenKind::FStringStart, start..end, text, &contents),
            Some(Flavor::Template) => self.interpolated(TokenKind::TStringStart, start..end, text, &contents),
            Some(Flavor::Bytes) => self.push(TokenKind::Bytes, start, contents.line, text.0),
            _ => self.push(TokenKind::Str, start, contents.line, text.0),
        }
        // Line breaks after the string are read again for their token, since a bracket may be unclosed.
        let gap = &self.text[end..resume];
        self.at = resume;
        if self.open_fields == 0
            && self.open_brackets > 0
            && let Some(offset) = memchr::memchr2(b'\n', b'\r', gap)
        {
            let range = super::range(end + offset, end + offset + 1);
            let (kind, line, value) = (TokenKind::Newline, self.line, self.column());
            self.out.tokens.push(crate::Token { kind, range, line, value });
        }
    }

    fn literal(&mut self, prefix: Prefix, contents: &mut Contents) {
        let (start, line) = (self.at, self.line);
        self.at += prefix.length;
        let text = self.text;
        let triple = self.peek(1) == self.peek(0) && self.peek(2) == self.peek(0);
        let quotes = &text[self.at..self.at + if triple { 3 } else { 1 }];
        self.at += quotes.len();
        let (opened, fields_before) = (self.at, contents.fields.len());
        if self.body(prefix, quotes, contents) {
            return;
        }
        let last_field = contents.fields[fields_before..].last().map(|field| field.expression.clone());
        let swallows_end =
            |field: &Range<usize>| field.end == self.at || text[field.clone()].contains(&quotes[0]);
        let (range, message) = match last_field.filter(swallows_end) {
            Some(field) => {
                (field.start - 1..field.start, "this `{` is never closed: write `{{` for a plain brace")
            }
            None if triple => (start..opened, "this triple-quoted string is never closed"),
            None => (start..self.at, "this string is never closed"),
        };
        self.field_ran_away |= self.line > line && contents.fields.len() > fields_before;
        self.out.quotes_unpaired |= triple;
        contents.fault = Some(Fault::syntax(range.start, range.end, message, contents.line));
        if triple || contents.fields.len() > fields_before {
            (self.at, self.line) = (self.line_end(opened), line);
        }
    }

    /// Decodes into the buffer up to and past `quotes`. Tells whether they came.
    fn body(&mut self, prefix: Prefix, quotes: &[u8], contents: &mut Contents) -> bool {
        let quote = quotes.first().copied().unwrap_or(0);
        let has_fields = matches!(prefix.flavor, Flavor::Format | Flavor::Template);
        loop {
            let rest = &self.text[self.at..];
            let special =
                |&byte: &u8| byte == quote || matches!(byte, b'\\' | b'{' | b'}' | b'\n' | b'\r' | 0);
            let run = rest.iter().position(special).unwrap_or(rest.len());
            self.buffer.extend_from_slice(&rest[..run]);
            self.at += run;
            let Some(&byte) = rest.get(run) else { return false };
            match byte {
                _ if !quotes.is_empty() && rest[run..].starts_with(quotes) => {
                    self.at += quotes.len();
                    return true;
                }
                b'\n' | b'\r' if quotes.len() == 1 => return false,
                // In a raw t-string, a backslash does not even keep a quote or a brace from counting.
                b'\\' if !(prefix.raw && prefix.flavor == Flavor::Template) => self.escape(prefix, contents),
                b'{' | b'}' if prefix.flavor == Flavor::Template && self.peek(1) == byte => {
                    self.buffer.push(byte);
                    self.at += 2;
                }
                b'{' if has_fields && self.peek(1) == byte => {
                    self.buffer.extend(b"{{");
                    self.at += 2;
                }
                b'{' if has_fields => self.field(prefix, contents),
                b'}' if prefix.flavor == Flavor::Template => {
                    self.at += 1;
                    contents.malformed(self.at - 1, self.at, "write `}}` for a plain brace");
                }
                _ => {
                    let byte = self.take_byte();
                    self.buffer.push(byte);
                }
            }
        }
    }

    /// The next byte as the board's reader delivers it: any line break as LF, and NUL as 1.
    fn take_byte(&mut self) -> u8 {
        let byte = self.peek(0);
        if matches!(byte, b'\n' | b'\r') {
            self.skip_line_break();
            return b'\n';
        }
        self.at = self.text.len().min(self.at + 1);
        byte.max(1)
    }

    fn escape(&mut self, prefix: Prefix, contents: &mut Contents) {
        let start = self.at;
        self.at += 1;
        let is_bytes = prefix.flavor == Flavor::Bytes;
        let letter = self.take_byte();
        let code = match letter {
            _ if prefix.raw => None,
            b'\n' => return contents.continuations += 1,
            b'\\' | b'\'' | b'"' => Some(letter.into()),
            b'a' => Some(0x07),
            b'b' => Some(0x08),
            b't' => Some(0x09),
            b'n' => Some(0x0a),
            b'v' => Some(0x0b),
            b'f' => Some(0x0c),
            b'r' => Some(0x0d),
            b'0'..=b'7' => {
                self.at -= 1;
                Some(self.digits(8, 3).0)
            }
            b'u' | b'U' if is_bytes => None,
            b'x' | b'u' | b'U' => {
                let wanted = if letter == b'x' {
                    2
                } else if letter == b'u' {
                    4
                } else {
                    8
                };
                let (code, count) = self.digits(16, wanted);
                if count < wanted {
                    let letter = char::from(letter);
                    let message =
                        format!("`\\{letter}` needs {wanted} hex digits: write `\\\\` for a backslash");
                    contents.fault = Some(Fault::syntax(start, self.at, message, contents.line));
                    return;
                }
                Some(code)
            }
            b'N' => {
                let message = "MicroPython has no `\\N{…}` escapes: write the character or its `\\u` code";
                let device = DeviceError::new("NotImplementedError", "unicode name escapes", 0);
                contents.fault = Some(Fault::new(start, self.at, message, Some(device)));
                return;
            }
            _ => None,
        };
        let code = code.unwrap_or_else(|| {
            self.buffer.push(b'\\');
            letter.into()
        });
        match code {
            0..0x100 if is_bytes => self.buffer.push(code as u8),
            0..0x11_0000 if !is_bytes => match char::from_u32(code) {
                Some(character) => self.buffer.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                // The board encodes a surrogate like any other code.
                None => self.buffer.extend([0xed, 0x80 | (code >> 6) as u8 & 0x3f, 0x80 | code as u8 & 0x3f]),
            },
            _ => {
                contents.fault =
                    Some(Fault::syntax(start, self.at, "this escape is out of range", contents.line))
            }
        }
    }

    /// The value and the number of up to `most` digits.
    fn digits(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let digits =
            self.text[self.at..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (value, count) = digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
        self.at += count;
        (value, count)
    }

    /// Finds the end of a field's expression as the board does, blind to quotes and parentheses.
    fn field(&mut self, prefix: Prefix, contents: &mut Contents) {
        self.at += 1;
        let start = self.at;
        let mut depth = 0i32;
        while self.at < self.text.len() {
            match self.peek(0) {
                b':' | b'}' if depth == 0 => break,
                b'!' if depth == 0 && matches!((self.peek(1), self.peek(2)), (b'r' | b's', b':' | b'}')) => {
                    break;
                }
                b'\n' | b'\r' if self.field_ran_away => break,
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            self.take_byte();
        }
        let mut expression = &self.text[start..self.at];
        let shows_text = expression.ends_with(b"=");
        if shows_text {
            self.buffer.extend(unify_line_breaks(expression));
            expression = &expression[..expression.len() - 1];
        }
        let template = if prefix.flavor == Flavor::Template {
            expression = expression.trim_ascii_end();
            Some(self.template_field(prefix.raw, shows_text, contents))
        } else {
            self.buffer.push(b'{');
            None
        };
        if expression.is_empty() {
            contents.malformed(
                start - 1,
                self.at,
                "this field has no expression: write `{{}}` for plain braces",
            );
        }
        contents.fields.push(Field { expression: start..start + expression.len(), template });
    }

    fn template_field(&mut self, raw: bool, shows_text: bool, contents: &mut Contents) -> TemplateField {
        let text_before = self.out.symbols.intern(&self.buffer);
        self.buffer.clear();
        let mut conversion = (shows_text && self.peek(0) != b':').then_some(b'r');
        if self.peek(0) == b'!' {
            conversion = Some(self.peek(1));
            self.at += 2;
        }
        self.at += usize::from(self.peek(0) == b':');
        let start = self.at;
        let mut depth = 1;
        while depth > 0 && !matches!(self.peek(0), 0 | b'\n' | b'\r') {
            depth += i32::from(self.peek(0) == b'{') - i32::from(self.peek(0) == b'}');
            self.at += 1;
        }
        if depth > 0 {
            contents.malformed(start, self.at, "this field is never closed");
        }
        TemplateField { text_before, conversion, format: start..self.at - usize::from(depth == 0), raw }
    }

    /// Pushes a token for the text from the previous token to `end`.
    fn push_up_to(&mut self, kind: TokenKind, end: usize, value: Symbol) {
        let start = self.out.tokens.last().map_or(end, |last| last.range.end().into());
        self.at = end.max(start);
        self.push(kind, start, self.line, value.0);
    }

    /// Pushes the tokens of an f-string or a t-string. `text` is the template, or the last fixed part.
    fn interpolated(&mut self, opener: TokenKind, whole: Range<usize>, text: Symbol, contents: &Contents) {
        self.at = contents.fields.first().map_or(whole.end, |field| field.expression.start);
        self.push(opener, whole.start, contents.line, text.0);
        if opener == TokenKind::TStringStart {
            let before_fields =
                contents.fields.iter().flat_map(|field| &field.template).map(|it| it.text_before);
            before_fields.chain([text]).for_each(|part| self.push_up_to(TokenKind::Str, 0, part));
            self.line += contents.continuations;
        }
        for field in &contents.fields {
            self.push_up_to(TokenKind::FieldStart, field.expression.start, Symbol::EMPTY);
            self.within(field.expression.clone(), Self::tokens);
            self.push(TokenKind::FieldEnd, self.at, self.line, 0);
            if let Some(template) = &field.template {
                self.template_arguments(field, template);
            }
        }
        self.push_up_to(TokenKind::StringEnd, whole.end, Symbol::EMPTY);
    }

    fn template_arguments(&mut self, field: &Field, template: &TemplateField) {
        let text = self.out.symbols.intern(&unify_line_breaks(&self.text[field.expression.clone()]));
        self.push_up_to(TokenKind::Str, 0, text);
        let conversion = self.out.symbols.intern(template.conversion.as_slice());
        self.push_up_to(
            if template.conversion.is_some() { TokenKind::Str } else { TokenKind::None },
            0,
            conversion,
        );

        let format = template.format.clone();
        let mut contents = Contents { line: self.line, ..Contents::default() };
        let prefix = Prefix { flavor: Flavor::Format, raw: template.raw, length: 0 };
        self.buffer.clear();
        self.within(format.clone(), |lexer| {
            lexer.body(prefix, b"", &mut contents);
        });
        let text = self.out.symbols.intern(&self.buffer);
        match contents.fault.take() {
            Some(fault) => self.push_invalid(format.start, contents.line, fault),
            None if self.text[format.clone()].contains(&b'{') => {
                self.interpolated(TokenKind::FStringStart, format, text, &contents);
            }
            None => self.push(TokenKind::Str, format.start, self.line, text.0),
        }
    }

    fn within(&mut self, part: Range<usize>, read: impl FnOnce(&mut Self)) {
        let (text, open_brackets) = (self.text, self.open_brackets);
        (self.text, self.at) = (&text[..part.end], part.start);
        self.open_fields += 1;
        read(self);
        self.open_fields -= 1;
        (self.text, self.open_brackets) = (text, open_brackets);
    }
}

fn unify_line_breaks(text: &[u8]) -> Vec<u8> {
    let kept = (0..text.len()).filter(|&at| !text[at..].starts_with(b"\r\n"));
    kept.map(|at| if text[at] == b'\r' { b'\n' } else { text[at] }).collect()
}
