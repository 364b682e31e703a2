//! Base64, with the standard alphabet.

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const DIGITS: [Option<u8>; 256] = {
    let (mut digits, mut digit) = ([None; 256], 0);
    while digit < ALPHABET.len() {
        digits[ALPHABET[digit] as usize] = Some(digit as u8);
        digit += 1;
    }
    digits
};

pub fn is_digit(byte: u8) -> bool {
    DIGITS[usize::from(byte)].is_some()
}

pub fn encode(out: &mut Vec<u8>, bytes: &[u8]) {
    for group in bytes.chunks(3) {
        let bits =
            group.iter().zip([16, 8, 0]).map(|(&byte, shift)| usize::from(byte) << shift).sum::<usize>();
        let digit = |place| if place > group.len() { b'=' } else { ALPHABET[bits >> (18 - 6 * place) & 63] };
        out.extend([0, 1, 2, 3].map(digit));
    }
}

/// Skips stray bytes, and says whether the last group was whole or fully padded.
pub fn decode(out: &mut Vec<u8>, text: &[u8]) -> bool {
    let (mut bits, mut in_group, mut pads) = (0u32, 0, 0);
    for &byte in text {
        if let Some(digit) = DIGITS[usize::from(byte)] {
            bits = bits << 6 | u32::from(digit);
            out.extend((in_group > 0).then_some((bits >> (6 - 2 * in_group)) as u8));
            (in_group, pads) = ((in_group + 1) % 4, 0);
        } else if byte == b'=' && in_group >= 2 {
            pads += 1;
            if in_group + pads == 4 {
                return true;
            }
        }
    }
    in_group == 0
}
