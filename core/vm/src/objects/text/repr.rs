//! Text in quotes, as `repr` shows it.

use std::io::Write;

use super::utf8;

/// Prints a str, or bytes without their `b`.
pub(crate) fn print_quoted(out: &mut Vec<u8>, text: &[u8], is_bytes: bool) {
    let quote = if text.contains(&b'\'') && !text.contains(&b'"') { b'"' } else { b'\'' };
    out.push(quote);
    if is_bytes {
        text.iter().for_each(|&byte| print_byte(out, byte, quote));
    } else {
        for character in utf8::characters(text) {
            match utf8::decode(character) {
                code @ 0..0x80 => print_byte(out, code as u8, quote),
                code @ 0xd800..0xe000 => _ = write!(out, "\\u{code:04x}"),
                code @ 0x11_0000.. => _ = write!(out, "\\U{code:08x}"),
                _ => out.extend_from_slice(character),
            }
        }
    }
    out.push(quote);
}

#[inline]
fn print_byte(out: &mut Vec<u8>, byte: u8, quote: u8) {
    match byte {
        b'\'' | b'"' if byte != quote => out.push(byte),
        _ => out.extend(byte.escape_ascii()),
    }
}
