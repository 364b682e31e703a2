//! An escape of a later Lua. Lua 5.1 compiles it, but only drops the backslash.

use std::ops::Range;

use ferrule_lua::TokenKind;
use text_size::{TextRange, TextSize};

use super::Context;
use crate::checks::fixes;
use crate::diagnostic::Diagnostic;

pub const CODE: &str = "newer-escape";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for token in cx.script.tree.tokens.iter().filter(|it| it.kind == TokenKind::String) {
        let text = &cx.script.source[Range::from(token.range)];
        let mut at = if text[0] == b'[' { text.len() } else { 0 };
        while let Some(skipped) = text.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
            let start = at + skipped;
            at = start + 2;
            let digit = |byte: u8| char::from(byte).to_digit(16);
            let (length, byte) = match text[start + 1..] {
                [b'x', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                    (4, Some(high * 16 + low))
                }
                [b'u', b'{', ..] | [b'z', ..] => (2, None),
                _ => continue,
            };
            let range =
                TextRange::at(token.range.start() + TextSize::new(start as u32), TextSize::new(length));
            let letter = char::from(text[start + 1]);
            let message = format!("Lua 5.1 has no `\\{letter}` escape, and reads it as a plain `{letter}`");
            let fix = byte.map(|byte| fixes::change_to(range, &format!("\\{byte:03}")));
            found.push(Diagnostic::warning(CODE, range, message).with_fixes(fix));
            break;
        }
    }
}
