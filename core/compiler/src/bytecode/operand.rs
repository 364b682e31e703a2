//! The encodings of operands.

use super::{ArgCount, Collection, DecodeError};

type Result<T> = std::result::Result<T, DecodeError>;

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    pub(crate) fn offset(&self) -> u32 {
        self.offset as u32
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.offset..]
    }

    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let bytes = self.rest().get(..count).ok_or(DecodeError::CutOff)?;
        self.offset += count;
        Ok(bytes)
    }

    pub(crate) fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// Seven bits a byte, the highest first, appended to `value`.
    fn septets(&mut self, mut value: i64) -> Result<i64> {
        loop {
            let byte = self.byte()?;
            value = value.checked_mul(0x80).ok_or(DecodeError::BadOperand)? | i64::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(value);
            }
        }
    }

    pub(crate) fn uint(&mut self) -> Result<u32> {
        self.septets(0)?.try_into().map_err(|_| DecodeError::BadOperand)
    }

    fn jump(&mut self, signed: bool) -> Result<u32> {
        let first = i32::from(self.byte()?);
        let (biased, bias) =
            if first < 0x80 { (first, 0x40) } else { (first & 0x7f | i32::from(self.byte()?) << 7, 0x4000) };
        self.offset()
            .checked_add_signed(biased - if signed { bias } else { 0 })
            .ok_or(DecodeError::BadOperand)
    }
}

/// Seven bits a byte, the highest first. `more` tells whether bits above `shift` must be written.
fn write_septets(out: &mut Vec<u8>, value: i64, more: impl Fn(u32) -> bool) {
    let count = (1..10).take_while(|count| more(7 * count)).count() as u32;
    out.extend((1..=count).rev().map(|index| (value >> (7 * index)) as u8 | 0x80));
    out.push(value as u8 & 0x7f);
}

#[inline]
pub(crate) fn write_uint(out: &mut Vec<u8>, value: u32) {
    if value < 0x80 {
        return out.push(value as u8);
    }
    write_septets(out, value.into(), |shift| u64::from(value) >> shift != 0);
}

pub(super) trait Operand {
    type Value;
    fn read(reader: &mut Reader<'_>) -> Result<Self::Value>;
    fn write(value: Self::Value, out: &mut Vec<u8>);
}

macro_rules! operands {
    ($($(#[$doc:meta])* $name:ident: $type:ty, |$reader:ident| $read:expr, |$value:pat_param, $out:pat_param| $write:expr;)*) => {
        $(
            $(#[$doc])*
            pub(super) struct $name;

            impl Operand for $name {
                type Value = $type;

                fn read($reader: &mut Reader<'_>) -> Result<$type> {
                    $read
                }

                #[inline]
                fn write($value: $type, $out: &mut Vec<u8>) {
                    $write
                }
            }
        )*
    };
}

operands! {
    Byte: u8, |reader| reader.byte(), |value, out| out.push(value);
    Uint: u32, |reader| reader.uint(), |value, out| write_uint(out, value);
    Int: i64,
        |reader| reader.septets(-i64::from(reader.rest().first().is_some_and(|byte| byte & 0x40 != 0))),
        |value, out| write_septets(out, value, |shift| !matches!(value >> (shift - 1), 0 | -1));
    /// The emitter inserts a jump's distance once it knows the size of all the code.
    Jump: u32, |reader| reader.jump(true), |_, _| ();
    ForwardJump: u32, |reader| reader.jump(false), |_, _| ();
    Args: ArgCount,
        |reader| Around::read(reader).map(|(positional, keyword)| ArgCount { positional, keyword }),
        |args, out| Around::write((args.positional, args.keyword), out);
    Around: (u8, u8),
        |reader| reader.uint().map(|value| (value as u8, (value >> 8) as u8)),
        |(low, high), out| write_uint(out, u32::from(high) << 8 | u32::from(low));
    Comp: (Collection, u32),
        |reader| {
            let value = reader.uint()?;
            let kinds = [Collection::List, Collection::Dict, Collection::Set];
            Ok((*kinds.get(value as usize & 3).ok_or(DecodeError::BadOperand)?, value >> 2))
        },
        |(kind, depth), out| write_uint(out, depth << 2 | kind as u32);
}
