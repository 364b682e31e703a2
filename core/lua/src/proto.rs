//! A compiled function, as plain data.

use std::sync::Arc;

use crate::instruction::Instruction;

/// The most registers that a function may have.
pub const MAX_REGISTERS: u32 = 250;

/// A function's prototype: what a chunk stores of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proto {
    /// The chunk's name, as `@main.lua`; `=?` if it was stripped.
    pub source: Arc<[u8]>,
    /// Zero for a main chunk.
    pub line_defined: u32,
    pub last_line_defined: u32,
    pub upvalue_count: u8,
    /// Counts `self`, but neither `...` nor `arg`.
    pub parameter_count: u8,
    /// [`Proto::HAS_ARG`], [`Proto::IS_VARARG`] and [`Proto::NEEDS_ARG`].
    pub vararg: u8,
    /// How many registers it uses.
    pub max_stack: u8,
    pub code: Vec<Instruction>,
    pub constants: Vec<Constant>,
    pub protos: Vec<Proto>,
    /// One for each instruction; none if stripped.
    pub lines: Vec<u32>,
    /// In the order of their declarations. The nth of those that are live at an instruction is in register n.
    pub locals: Vec<Local>,
    /// One for each upvalue; none if stripped.
    pub upvalue_names: Vec<Box<[u8]>>,
}

impl Proto {
    /// The register after the parameters is the local `arg`, as in Lua 5.0.
    pub const HAS_ARG: u8 = 1;
    pub const IS_VARARG: u8 = 2;
    /// The body never uses `...`, so a call makes `arg` a table of the extra arguments, with their count in `n`.
    pub const NEEDS_ARG: u8 = 4;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Nil,
    Boolean(bool),
    Number(f64),
    String(Box<[u8]>),
}

/// A local variable, live for the instructions `start_pc..end_pc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Box<[u8]>,
    pub start_pc: u32,
    pub end_pc: u32,
}
