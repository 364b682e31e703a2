//! UTF-8 as the board reads it: surrogates and overlong forms pass, and broken text does no harm.

fn is_continuation(byte: &u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The bytes of the character that starts with `lead`, or `None` if none can.
pub(crate) fn width(lead: u8) -> Option<usize> {
    match lead.leading_ones() {
        0 => Some(1),
        ones @ 2..=4 => Some(ones as usize),
        _ => None,
    }
}

/// The length of the well-formed character at the start of `text`, or else of what is wrong there.
pub(super) fn scan(text: &[u8]) -> Result<usize, usize> {
    let wanted = text.first().copied().and_then(width).ok_or(1_usize)?;
    let found = 1 + text[1..].iter().take(wanted - 1).take_while(|byte| is_continuation(byte)).count();
    if found == wanted { Ok(found) } else { Err(found) }
}

#[inline]
pub(super) fn is_valid(mut text: &[u8]) -> bool {
    if text.is_ascii() {
        return true;
    }
    while let Ok(len) = scan(text) {
        text = &text[len..];
    }
    text.is_empty()
}

/// The number of characters.
pub(crate) fn count(text: &[u8]) -> usize {
    text.iter().filter(|byte| !is_continuation(byte)).count()
}

/// The offsets at which characters start.
pub(super) fn starts(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    text.iter().enumerate().filter(|(_, byte)| !is_continuation(byte)).map(|(offset, _)| offset)
}

/// Each character's bytes.
#[inline]
pub(crate) fn characters(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.chunk_by(|_, next| is_continuation(next))
}

/// The code point of one character's bytes.
pub(crate) fn decode(character: &[u8]) -> u32 {
    let [lead, rest @ ..] = character else { return 0 };
    let high_bits = u32::from(*lead) & 0x7f >> lead.leading_ones();
    rest.iter().fold(high_bits, |code, byte| code << 6 | u32::from(byte & 0x3f))
}

pub(crate) fn encode(out: &mut Vec<u8>, code: u32) {
    let (marker, following) = match code {
        0..0x80 => (0, 0),
        0x80..0x800 => (0xc0, 1),
        0x800..0x1_0000 => (0xe0, 2),
        _ => (0xf0, 3),
    };
    out.push(marker | (code >> (6 * following)) as u8);
    out.extend((0..following).rev().map(|place| 0x80 | (code >> (6 * place)) as u8 & 0x3f));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..Default::default() })]

        #[test]
        fn agrees_with_rust_on_its_strings(text: String) {
            let codes: Vec<u32> = characters(text.as_bytes()).map(decode).collect();
            prop_assert_eq!(&codes, &text.chars().map(u32::from).collect::<Vec<_>>());
            prop_assert_eq!(count(text.as_bytes()), codes.len());
            prop_assert!(is_valid(text.as_bytes()));
            let mut encoded = Vec::new();
            codes.iter().for_each(|&code| encode(&mut encoded, code));
            prop_assert_eq!(encoded, text.into_bytes());
        }

        #[test]
        fn refuses_a_cut_character(text: String, last in proptest::char::range('\u{80}', char::MAX)) {
            let whole = format!("{text}{last}").into_bytes();
            prop_assert!(!is_valid(&whole[..whole.len() - 1]));
        }
    }
}
