//! Reads JSON a byte at a time. Faults have the names that the firmware gives them.

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Event {
    /// An array or an object.
    Open,
    Close,
    Key(Vec<u8>),
    Text(Vec<u8>),
    Number(f64),
    Boolean(bool),
    Null,
}

pub(super) type Fault = &'static str;

#[derive(Clone, Copy, PartialEq)]
enum Expects {
    Value,
    Key,
    Colon,
    Comma,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    None,
    /// A number or a word.
    Bare,
    Text,
    Escape,
    /// The digits of a `\u` so far, and their value.
    Unicode(u8, u32),
}

pub(super) struct Parser {
    /// The brackets that are still to come.
    closers: Vec<u8>,
    max_depth: usize,
    expects: Expects,
    /// The last byte that was not white space, outside a token.
    last: u8,
    token: Token,
    bytes: Vec<u8>,
    pub is_complete: bool,
}

impl Parser {
    pub fn new(max_depth: usize) -> Self {
        let (closers, bytes) = Default::default();
        Self {
            closers,
            max_depth,
            expects: Expects::Value,
            last: 0,
            token: Token::None,
            bytes,
            is_complete: false,
        }
    }

    /// What follows the outermost value is ignored.
    pub fn push(&mut self, byte: u8, events: &mut Vec<Event>) -> Result<(), Fault> {
        match (self.token, byte) {
            _ if self.is_complete => {}
            (Token::None, _) => self.begin(byte, events)?,
            (Token::Bare, b',' | b':' | b'[' | b']' | b'{' | b'}' | b'"' | b' ' | b'\t' | b'\r' | b'\n') => {
                events.push(bare_value(&std::mem::take(&mut self.bytes))?);
                (self.token, self.expects) = (Token::None, Expects::Comma);
                self.begin(byte, events)?;
            }
            (Token::Text, b'"') => {
                let (text, is_key) = (std::mem::take(&mut self.bytes), self.expects == Expects::Key);
                events.push(if is_key { Event::Key(text) } else { Event::Text(text) });
                (self.token, self.expects) =
                    (Token::None, if is_key { Expects::Colon } else { Expects::Comma });
            }
            (Token::Text, b'\\') => self.token = Token::Escape,
            (Token::Bare | Token::Text, _) => self.bytes.push(byte),
            (Token::Escape, b'u') => self.token = Token::Unicode(0, 0),
            (Token::Escape, _) => {
                let plain = b"\"\\/".contains(&byte).then_some(byte);
                let control = super::ESCAPES.iter().find(|escape| escape.1 == byte).map(|escape| escape.0);
                self.bytes.push(plain.or(control).ok_or("ESCAPE_INVALID")?);
                self.token = Token::Text;
            }
            (Token::Unicode(count, code), _) => {
                let code = code << 4 | char::from(byte).to_digit(16).ok_or("UESCAPE_TOOSHORT")?;
                self.token = if count < 3 { Token::Unicode(count + 1, code) } else { Token::Text };
                if count == 3 {
                    // The firmware does not join surrogates.
                    self.bytes.extend(char::from_u32(code).unwrap_or('?').encode_utf8(&mut [0; 4]).bytes());
                }
            }
        }
        Ok(())
    }

    fn begin(&mut self, byte: u8, events: &mut Vec<Event>) -> Result<(), Fault> {
        let closer = self.closers.last().copied();
        match (byte, self.expects) {
            (b' ' | b'\t' | b'\r' | b'\n', _) => return Ok(()),
            (b':', Expects::Colon) => self.expects = Expects::Value,
            (b',', Expects::Comma) => {
                self.expects = if closer == Some(b'}') { Expects::Key } else { Expects::Value }
            }
            (b':' | b',', _) => return Err("STRAY_TOKEN"),
            (b']' | b'}', _) if self.last == b',' => return Err("TRAILING_COMMA"),
            (b']' | b'}', _) if closer != Some(byte) => return Err("BRACKET_MISMATCH"),
            (b'}', Expects::Colon | Expects::Value) => return Err("VALUE_EXPECTED"),
            (b']' | b'}', _) => {
                self.closers.pop();
                (self.expects, self.is_complete) = (Expects::Comma, self.closers.is_empty());
                events.push(Event::Close);
            }
            (b'"', _) if closer.is_none() => return Err("STRING_OUTSIDE_CONTAINER"),
            (b'"', Expects::Key | Expects::Value) => self.token = Token::Text,
            (b'"', Expects::Colon) => return Err("MISSING_TOKEN"),
            (b'"', Expects::Comma) => return Err("STRAY_TOKEN"),
            (b'\\', _) => return Err("ESCAPE_OUTSIDE_STRING"),
            (0, _) => return Err("FOUND_NULL_BYTE"),
            (..b' ', _) => return Err("WEIRD_WHITESPACE"),
            _ if !b"[{-0123456789tfn".contains(&byte) => return Err("SPECIAL_EXPECTED"),
            (_, Expects::Key) => return Err("HKEY_EXPECTED"),
            (_, Expects::Colon | Expects::Comma) => return Err("CANT_INSERT"),
            (b'[' | b'{', _) if self.closers.len() + 1 >= self.max_depth => return Err("LEVELS_EXCEEDED"),
            (b'[' | b'{', _) => {
                self.closers.push(if byte == b'[' { b']' } else { b'}' });
                self.expects = if byte == b'[' { Expects::Value } else { Expects::Key };
                events.push(Event::Open);
            }
            _ => (self.token, self.bytes) = (Token::Bare, vec![byte]),
        }
        self.last = byte;
        Ok(())
    }
}

fn bare_value(bytes: &[u8]) -> Result<Event, Fault> {
    let digits = bytes.strip_prefix(b"-").unwrap_or(bytes);
    match bytes {
        b"true" | b"false" => Ok(Event::Boolean(bytes == b"true")),
        b"null" => Ok(Event::Null),
        _ if ["true", "false", "null"].iter().any(|word| word.as_bytes().starts_with(bytes)) => {
            Err("SPECIAL_INCOMPLETE")
        }
        [b't' | b'f' | b'n', ..] => Err("SPECIAL_EXPECTED"),
        _ => {
            let is_plain =
                [digits.first(), digits.last()].iter().all(|end| end.is_some_and(u8::is_ascii_digit))
                    && !matches!(digits, [b'0', b'0'..=b'9', ..]);
            let number = str::from_utf8(bytes).ok().filter(|_| is_plain).and_then(|text| text.parse().ok());
            number.map(Event::Number).ok_or("INVALID_NUMBER")
        }
    }
}
