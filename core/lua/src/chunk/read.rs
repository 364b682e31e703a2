//! Reads a chunk that anyone may have written.

use std::sync::Arc;

use super::validate::is_valid;
use super::{HEADER, ReadError};
use crate::MAX_NESTING;
use crate::instruction::Instruction;
use crate::proto::{Constant, Local, Proto};

type Result<T> = std::result::Result<T, ReadError>;

/// The chunk's main function. As in Lua, bytes after it are ignored.
///
/// In what this returns, as in the compiler's output:
/// - every register, constant, upvalue and child that an instruction names exists, and a global's name is a string;
/// - control stays inside the code, and never reaches the words that belong to a `Closure` or a `SetList`;
/// - a `Jmp` follows each test;
/// - an instruction that takes "all there are" is reached only from one just before it that leaves them, in registers
///   after its own, and one that leaves them is always followed by one that takes them.
///
/// What a register holds is not known: `ForLoop` may meet any value, and `SetList` one that is no table. A `Closure`
/// may be left without its `Close`, and the main function may have upvalues.
pub fn read(bytes: &[u8]) -> Result<Proto> {
    let mut reader = Reader(bytes);
    if reader.array()? != *HEADER {
        return Err(ReadError::Header);
    }
    reader.function(&Arc::from(&b"=?"[..]), 0)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or(ReadError::Truncated)?;
        self.0 = rest;
        Ok(*array)
    }

    fn word(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn count(&mut self) -> Result<u32> {
        u32::try_from(self.word()? as i32).map_err(|_| ReadError::Integer)
    }

    fn string(&mut self) -> Result<Option<&'a [u8]>> {
        let size = usize::try_from(u64::from_le_bytes(self.array()?)).unwrap_or(usize::MAX);
        let bytes = self.0.split_off(..size).ok_or(ReadError::Truncated)?;
        Ok(bytes.split_last().map(|(_nul, text)| text))
    }

    fn name(&mut self) -> Result<Box<[u8]>> {
        Ok(self.string()?.unwrap_or_default().into())
    }

    /// Grows as it reads, so that a false count reserves nothing.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    fn function(&mut self, outer_source: &Arc<[u8]>, depth: u32) -> Result<Proto> {
        if depth >= MAX_NESTING {
            return Err(ReadError::TooDeep);
        }
        let source = self.string()?.map_or_else(|| outer_source.clone(), Arc::from);
        let (line_defined, last_line_defined) = (self.count()?, self.count()?);
        let [upvalue_count, parameter_count, vararg, max_stack] = self.array()?;
        let proto = Proto {
            code: self.list(|r| r.word().map(Instruction))?,
            constants: self.list(Self::constant)?,
            protos: self.list(|r| r.function(&source, depth + 1))?,
            lines: self.list(Self::word)?,
            locals: self.list(|r| Ok(Local { name: r.name()?, start_pc: r.count()?, end_pc: r.count()? }))?,
            upvalue_names: self.list(Self::name)?,
            source,
            line_defined,
            last_line_defined,
            upvalue_count,
            parameter_count,
            vararg,
            max_stack,
        };
        if is_valid(&proto) { Ok(proto) } else { Err(ReadError::Code) }
    }

    fn constant(&mut self) -> Result<Constant> {
        Ok(match self.array()? {
            [0] => Constant::Nil,
            [1] => Constant::Boolean(self.array()? != [0]),
            [3] => Constant::Number(f64::from_le_bytes(self.array()?)),
            [4] => Constant::String(self.string()?.ok_or(ReadError::Constant)?.into()),
            _ => return Err(ReadError::Constant),
        })
    }
}
