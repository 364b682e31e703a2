//! What may surround the digits of a number.

/// Unlike `trim_ascii_start`, this skips vertical tabs too.
#[inline]
pub(crate) fn skip_space(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t'..=b'\r', rest @ ..] = text {
        text = rest;
    }
    text
}

/// Whether the text starts with a minus, and what follows any sign.
#[inline]
pub(crate) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}
