//! Names, constants and source lines as text that is safe to show.

use ferrule_numbers::{Complex, FloatWidth, write_big, write_complex, write_float};
use ferrule_syntax::LineIndex;

use crate::Constant;

/// What is kept of text that may be repeated often, so that a listing grows only as its module does.
const MAX_CHARS: usize = 80;

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// A name or a line of source, without quotes.
pub(super) fn plain(text: &[u8]) -> String {
    shortened(&String::from_utf8_lossy(text).replace('\t', " ").replace(char::is_control, "\u{fffd}"))
}

/// The source's lines without their indentation.
pub(super) fn lines(source: &[u8]) -> Vec<String> {
    let index = LineIndex::new(source);
    let start = |line| index.line_start(line).map_or(source.len(), usize::from);
    (0..index.line_count()).map(|line| plain(source[start(line)..start(line + 1)].trim_ascii())).collect()
}

/// A str as a Python literal.
pub(super) fn quoted(text: &[u8]) -> String {
    let mut out = String::from('\'');
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match u8::try_from(character) {
                Ok(byte) if byte != b'"' && byte < 0xa0 => out.extend(byte.escape_ascii().map(char::from)),
                _ => out.push(character),
            }
        }
        out.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    out + "'"
}

pub(super) fn constant(constant: &Constant) -> String {
    let mut out = Vec::new();
    write_constant(&mut out, constant);
    String::from_utf8_lossy(&out).into_owned()
}

fn write_constant(out: &mut Vec<u8>, constant: &Constant) {
    match constant {
        Constant::None => out.extend(b"None"),
        Constant::Bool(true) => out.extend(b"True"),
        Constant::Bool(false) => out.extend(b"False"),
        Constant::Ellipsis => out.extend(b"..."),
        Constant::Int(value) => write_big(out, value),
        Constant::Float(value) => write_float(out, *value, FloatWidth::Double),
        Constant::Complex(re, im) => write_complex(out, Complex::new(*re, *im), FloatWidth::Double),
        Constant::Str(text) => out.extend(quoted(text).bytes()),
        Constant::Bytes(bytes) => out.extend(format!("b'{}'", bytes.escape_ascii()).bytes()),
        Constant::Tuple(items) => {
            out.push(b'(');
            for (place, item) in items.iter().enumerate() {
                out.extend(if place == 0 { "" } else { ", " }.bytes());
                write_constant(out, item);
            }
            out.extend(if items.len() == 1 { ",)" } else { ")" }.bytes());
        }
    }
}

/// `LOAD_FAST` for the `Debug` text `LoadFast(0)`.
pub(super) fn mnemonic(variant: impl std::fmt::Debug) -> String {
    let mut out = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic) {
        out.extend((letter.is_ascii_uppercase() && !out.is_empty()).then_some('_'));
        out.push(letter.to_ascii_uppercase());
    }
    out
}
