//! The digits of a machine word, without allocating.

/// The text of a number, on the stack unless it is long.
pub(crate) type Text = smallvec::SmallVec<[u8; 64]>;

/// Room for a `u64` in any base.
pub(crate) type DigitBuffer = [u8; 64];

const PAIRS: [[u8; 2]; 100] = {
    let mut pairs = [[0; 2]; 100];
    let mut value = 0;
    while value < 100 {
        pairs[value as usize] = [b'0' + value / 10, b'0' + value % 10];
        value += 1;
    }
    pairs
};

#[inline]
pub(crate) fn decimal_digits(buffer: &mut DigitBuffer, mut value: u64) -> &[u8] {
    let mut start = buffer.len();
    loop {
        start -= 2;
        buffer[start..start + 2].copy_from_slice(&PAIRS[(value % 100) as usize]);
        if value < 100 {
            return &buffer[start + usize::from(value < 10)..];
        }
        value /= 100;
    }
}

/// `radix` is 10 or a power of two up to 16. Letters are in lower case.
pub(crate) fn radix_digits(buffer: &mut DigitBuffer, mut value: u64, radix: u32) -> &[u8] {
    if radix == 10 {
        return decimal_digits(buffer, value);
    }
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start] = b"0123456789abcdef"[value as usize & (radix as usize - 1)];
        value >>= radix.ilog2();
        if value == 0 {
            return &buffer[start..];
        }
    }
}
