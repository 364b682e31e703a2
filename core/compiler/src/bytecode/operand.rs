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

pub(super) trait Operand {
    type Value;
    fn read(reader: &mut Reader<'_>) -> Result<Self::Value>;
}

pub(super) struct Byte;
pub(super) struct Uint;
pub(super) struct Int;
pub(super) struct Jump;
pub(super) struct ForwardJump;
pub(super) struct Args;
pub(super) struct Around;
pub(super) struct Comp;

impl Operand for Byte {
    type Value = u8;
    fn read(reader: &mut Reader<'_>) -> Result<u8> {
        reader.byte()
    }
}

impl Operand for Uint {
    type Value = u32;
    fn read(reader: &mut Reader<'_>) -> Result<u32> {
        reader.uint()
    }
}

impl Operand for Int {
    type Value = i64;
    fn read(reader: &mut Reader<'_>) -> Result<i64> {
        let negative = reader.rest().first().is_some_and(|byte| byte & 0x40 != 0);
        reader.septets(-i64::from(negative))
    }
}

impl Operand for Jump {
    type Value = u32;
    fn read(reader: &mut Reader<'_>) -> Result<u32> {
        reader.jump(true)
    }
}

impl Operand for ForwardJump {
    type Value = u32;
    fn read(reader: &mut Reader<'_>) -> Result<u32> {
        reader.jump(false)
    }
}

impl Operand for Args {
    type Value = ArgCount;
    fn read(reader: &mut Reader<'_>) -> Result<ArgCount> {
        let (positional, keyword) = Around::read(reader)?;
        Ok(ArgCount { positional, keyword })
    }
}

impl Operand for Around {
    type Value = (u8, u8);
    fn read(reader: &mut Reader<'_>) -> Result<(u8, u8)> {
        let [low, high, ..] = reader.uint()?.to_le_bytes();
        Ok((low, high))
    }
}

impl Operand for Comp {
    type Value = (Collection, u32);
    fn read(reader: &mut Reader<'_>) -> Result<(Collection, u32)> {
        let value = reader.uint()?;
        let kinds = [Collection::List, Collection::Dict, Collection::Set];
        Ok((*kinds.get(value as usize & 3).ok_or(DecodeError::BadOperand)?, value >> 2))
    }
}
