//! The value of a `const()`, written as Python.

use ferrule_boards::FloatWidth;
use ferrule_compiler::Constant;

/// Past about this many characters, a value is cut short.
const MAX_LENGTH: usize = 200;

pub fn display(value: &Constant, width: FloatWidth) -> String {
    let mut text = String::new();
    write(&mut text, value, width);
    text
}

fn write(out: &mut String, value: &Constant, width: FloatWidth) {
    let mut digits = Vec::new();
    match value {
        Constant::None => out.push_str("None"),
        Constant::Bool(value) => out.push_str(if *value { "True" } else { "False" }),
        Constant::Int(value) if value.bits() <= 3 * MAX_LENGTH as u64 => out.push_str(&value.to_string()),
        Constant::Int(_) | Constant::Ellipsis => out.push_str("..."),
        Constant::Float(value) => ferrule_numbers::write_float(&mut digits, *value, width),
        &Constant::Complex(re, im) => {
            ferrule_numbers::write_complex(&mut digits, ferrule_numbers::Complex { re, im }, width);
        }
        Constant::Str(text) => quote(out, String::from_utf8_lossy(text).chars(), |it| !it.is_control()),
        Constant::Bytes(bytes) => {
            out.push('b');
            quote(out, bytes.iter().map(|&byte| char::from(byte)), |it| matches!(it, ' '..='~'));
        }
        Constant::Tuple(items) => {
            out.push('(');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                if out.len() > MAX_LENGTH {
                    out.push_str("...");
                    break;
                }
                write(out, item, width);
            }
            out.push_str(if items.len() == 1 { ",)" } else { ")" });
        }
    }
    out.extend(digits.into_iter().map(char::from));
}

fn quote(out: &mut String, mut characters: impl Iterator<Item = char>, is_plain: fn(char) -> bool) {
    out.push('\'');
    for character in characters.by_ref().take(MAX_LENGTH) {
        match character {
            '\'' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            _ if is_plain(character) => out.push(character),
            _ => out.push_str(&format!("\\x{:02x}", u32::from(character))),
        }
    }
    out.push_str(if characters.next().is_some() { "...'" } else { "'" });
}
