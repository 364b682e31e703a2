//! Number literals. Like the board, the lexer takes every letter and dot that follows and judges afterwards.

use ferrule_numbers::{FloatWidth, ParseIntError, parse_float_literal, parse_int};

use super::{Fault, Lexer};
use crate::{DeviceError, TokenKind};

/// Reading a number takes time quadratic in its length.
const MAX_DIGITS: usize = 50_000;

impl Lexer<'_> {
    pub(super) fn number(&mut self) {
        let start = self.at;
        let has_base = self.peek(0) == b'0' && matches!(self.peek(1) | 0x20, b'b' | b'o' | b'x');
        let mut kind = TokenKind::Int;
        self.buffer.clear();
        loop {
            match self.peek(0) {
                b'_' => {}
                b'e' | b'E' if !has_base => {
                    kind = TokenKind::Float;
                    self.buffer.push(b'e');
                    if let sign @ (b'+' | b'-') = self.peek(1) {
                        self.buffer.push(sign);
                        self.at += 1;
                    }
                }
                byte @ (b'.' | b'j' | b'J') => {
                    kind = TokenKind::Float;
                    self.buffer.push(byte);
                }
                byte if byte.is_ascii_alphanumeric() => self.buffer.push(byte),
                _ => break,
            }
            self.at += 1;
        }
        match self.judge_number(kind) {
            Ok(()) => {
                let symbol = self.out.symbols.intern(&self.buffer);
                self.push(kind, start, self.line, symbol.0);
            }
            Err((message, text)) => {
                let device = text.map(|text| DeviceError::syntax(text, self.line));
                let fault = Fault { in_number: true, ..Fault::new(start, self.at, message, device) };
                self.push_invalid(start, self.line, fault);
            }
        }
    }

    /// Fails with our message and the board's.
    fn judge_number(&self, kind: TokenKind) -> Result<(), (String, Option<String>)> {
        let digits = self.buffer.as_slice();
        if digits.len() > MAX_DIGITS {
            return Err((format!("a number can have at most {MAX_DIGITS} digits"), None));
        }
        let not_a_number = "this is not a valid number, and a name cannot start with a digit";
        if kind == TokenKind::Float {
            let parsed = parse_float_literal(digits, FloatWidth::Single);
            return parsed.map(drop).map_err(|error| (not_a_number.to_owned(), Some(error.to_string())));
        }
        let Err(error) = parse_int(digits, 0) else { return Ok(()) };
        let mut text = error.to_string();
        if let ParseIntError::Syntax { digits_start, .. } = error
            && self.options.detailed_errors
        {
            text = format!("{text}: '{}'", String::from_utf8_lossy(&digits[digits_start..]));
        }
        let message = if digits.iter().all(u8::is_ascii_digit) {
            "an integer cannot start with `0`: remove the zero, or write `0o` for octal"
        } else {
            not_a_number
        };
        Err((message.to_owned(), Some(text)))
    }
}
