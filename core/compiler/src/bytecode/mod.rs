//! MicroPython's stack bytecode, version 6.3.

mod instruction;
mod operand;
mod prelude;
mod reference;

pub use instruction::{ArgCount, BinaryOp, Collection, ITER_SLOTS, Instruction, UnaryOp};
pub(crate) use operand::{Reader, write_uint};
pub use prelude::{LineStart, Prelude, ScopeFlags};
pub(crate) use reference::Reference;

use crate::RawCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the bytecode is cut off")]
    CutOff,
    #[error("unknown opcode {0:#04x}")]
    UnknownOpcode(u8),
    #[error("an operand is out of range")]
    BadOperand,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub prelude: Prelude,
    pub instructions: Vec<Located>,
    /// Bytes of instructions, without the prelude.
    pub code_size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Located {
    /// Bytes from the first instruction. Jump targets count the same way.
    pub offset: u32,
    pub line: u32,
    pub instruction: Instruction,
}

/// Decodes any bytes without a panic. It checks the encoding only, not indexes, targets or stack depths.
pub fn decode(code: &RawCode) -> Result<Decoded, DecodeError> {
    let (prelude, bytes) = Prelude::decode(&code.bytecode)?;
    let mut reader = Reader::new(bytes);
    let mut line_starts = prelude.lines.iter().peekable();
    let mut line = 1;
    let mut instructions = Vec::with_capacity(bytes.len());
    while !reader.rest().is_empty() {
        let offset = reader.offset();
        while let Some(start) = line_starts.next_if(|start| start.offset <= offset) {
            line = start.line;
        }
        instructions.push(Located { offset, line, instruction: Instruction::decode(&mut reader)? });
    }
    Ok(Decoded { prelude, instructions, code_size: reader.offset() })
}
