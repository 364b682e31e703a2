//! Syntax errors, in our words and in the board's.

use std::fmt;

use text_size::{TextRange, TextSize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub range: TextRange,
    pub message: String,
    /// How far the parser had read. For an unclosed bracket, that is well past `range`.
    pub found_at: TextSize,
    /// Present on the first error, unless that is one of our own limits.
    pub device: Option<DeviceError>,
}

/// The exception that the board's compiler raises. It displays as the last line of the traceback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceError {
    /// The name of a built-in exception type, such as `SyntaxError`. Lua's errors have none.
    pub exception: &'static str,
    pub text: String,
    /// Counts from 1. It is 0 where the board's traceback names no line.
    pub line: u32,
    /// The function that the traceback names after the line, if it names one.
    pub function: Option<String>,
}

impl DeviceError {
    pub fn new(exception: &'static str, text: impl Into<String>, line: u32) -> Self {
        Self { exception, text: text.into(), line, function: None }
    }

    pub fn syntax(text: impl Into<String>, line: u32) -> Self {
        Self::new("SyntaxError", text, line)
    }
}

impl fmt::Display for DeviceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exception {
            "" => f.write_str(&self.text),
            exception => write!(f, "{exception}: {}", self.text),
        }
    }
}

/// A character that the board reads as part of a name, though its writer meant something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookalike {
    pub range: TextRange,
    pub message: &'static str,
    pub replacement: &'static str,
}

impl Lookalike {
    pub fn of(character: char, start: usize) -> Option<Self> {
        let (message, replacement) = match character {
            '\u{feff}' => {
                ("MicroPython cannot read a byte-order mark: save the file as UTF-8 without BOM", "")
            }
            '\u{a0}' | '\u{202f}' => ("this is a no-break space: replace it with an ordinary space", " "),
            '\u{2000}'..='\u{200a}' | '\u{3000}' => {
                ("this is a typographic space: replace it with an ordinary space", " ")
            }
            '\u{200b}' | '\u{2060}' => ("this is an invisible zero-width space: remove it", ""),
            '‘' | '’' => ("this is a curly quote: replace it with a straight `'`", "'"),
            '“' | '”' | '„' => ("this is a curly quote: replace it with a straight `\"`", "\""),
            '–' | '—' | '−' => ("this is a typographic dash: replace it with `-`", "-"),
            _ => return None,
        };
        let range = TextRange::at(TextSize::new(start as u32), TextSize::of(character));
        Some(Self { range, message, replacement })
    }
}

/// What to say about a file that did not parse, if it is UTF-16 or binary.
pub fn not_plain_text(source: &[u8], reader: &str, language: &str) -> Option<String> {
    let head = &source[..source.len().min(4096)];
    let zeros = head.iter().filter(|&&byte| byte == 0).count();
    let paired = |parity| head.iter().skip(parity).step_by(2).take(8).all(|&byte| byte == 0);
    if matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || zeros > 1 && paired(0) != paired(1) {
        return Some(format!("this file is saved as UTF-16, which {reader} cannot read: save it as UTF-8"));
    }
    let is_binary = zeros > 0 && str::from_utf8(source).is_err() || zeros * 10 > head.len();
    is_binary.then(|| format!("this is a binary file, not {language} source"))
}
