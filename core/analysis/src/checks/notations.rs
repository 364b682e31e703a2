//! What MicroPython lacks in the notations that strings hold: patterns, `struct` formats and `str.format`
//! templates.

use crate::diagnostic::Severity;

pub struct Flaw {
    pub severity: Severity,
    pub message: String,
}

/// What raises `ValueError` is an error. The rest compiles, and matches other text than in CPython.
pub fn in_pattern(pattern: &str) -> Option<Flaw> {
    let warning = |message| Some(Flaw { severity: Severity::Warning, message });
    let mut in_set = false;
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        let rest = &pattern[at + character.len_utf8()..];
        match character {
            '\\' => match characters.next()?.1 {
                'd' | 'D' | 's' | 'S' | 'w' | 'W' => {}
                it @ ('n' | 'r' | 't' | 'f' | 'v' | 'x') => {
                    return warning(format!(
                        "`re` takes `\\{it}` for the letter `{it}`: write it in a string that is not raw"
                    ));
                }
                it if it.is_ascii_alphanumeric() => {
                    return warning(format!("`re` has no `\\{it}`, and takes it for `{it}`"));
                }
                _ => {}
            },
            '[' => in_set = true,
            ']' => in_set = false,
            '(' if !in_set && rest.starts_with('?') && !rest.starts_with("?:") => {
                let message = "`re` has no named groups, lookarounds or inline flags".to_owned();
                return Some(Flaw { severity: Severity::Error, message });
            }
            '{' if !in_set && at > 0 => {
                let length = rest.find(|it: char| !it.is_ascii_digit() && it != ',').unwrap_or(0);
                if rest[length..].starts_with('}') && rest[..length].contains(|it: char| it.is_ascii_digit())
                {
                    return warning(format!(
                        "`re` cannot count, and takes `{{{}}}` for plain text",
                        &rest[..length]
                    ));
                }
            }
            _ => {}
        }
    }
    None
}

/// How many values a `struct` format has, or the first character that the board refuses.
pub fn struct_values(format: &str) -> Result<u64, char> {
    let (mut total, mut count) = (0u64, None);
    for character in format.strip_prefix(['<', '>', '!', '@']).unwrap_or(format).chars() {
        if let Some(digit) = character.to_digit(10) {
            count = Some(count.unwrap_or(0u64).saturating_mul(10).saturating_add(digit.into()));
            continue;
        }
        let repeats = count.take().unwrap_or(1);
        total = total.saturating_add(match character {
            'x' => 0,
            's' => 1,
            _ if "bBhHiIlLqQefdPOS".contains(character) => repeats,
            _ => return Err(character),
        });
    }
    Ok(total)
}

/// What is between each opening brace of a template and its conversion or format.
pub fn field_names(template: &str) -> Vec<&str> {
    let (mut names, mut rest) = (Vec::new(), template);
    while let Some((_, field)) = rest.split_once('{') {
        rest = field.strip_prefix('{').unwrap_or_else(|| {
            names.extend(field.split(['{', '}', '!', ':']).next());
            field
        });
    }
    names
}
