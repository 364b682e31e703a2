//! A function under construction: its instructions, registers, constants, locals and upvalues.

use std::sync::Arc;

use ferrule_syntax::Symbol;
use rustc_hash::FxHashMap;

use super::jumps::Jumps;
use super::{Generator, Limit, MAX_LOCALS, MAX_LOCALS_IN_ALL, MAX_UPVALUES};
use crate::instruction::{Instruction, MAX_BX, Op};
use crate::proto::{Constant, Local, MAX_REGISTERS, Proto};
use crate::scope::VariableId;
use crate::token::TokenId;

#[derive(Default)]
pub struct Builder {
    pub proto: Proto,
    /// The first register that holds neither a local nor a temporary.
    pub free: u32,
    /// For each local's register, its place in `proto.locals`.
    pub live: Vec<usize>,
    /// How many of the last `proto.locals` are declared but not yet live.
    declared: usize,
    pub blocks: Vec<BlockState>,
    /// Each upvalue, with the instruction that captures it.
    pub upvalues: Vec<(VariableId, Instruction)>,
    /// Jumps to the instruction that comes next.
    pub arriving: Jumps,
    pub last_label: Option<u32>,
    constants: FxHashMap<Literal, u32>,
}

pub struct BlockState {
    pub first_register: u32,
    /// Whether a closure has captured one of its locals so far.
    pub captured: bool,
    /// Only a loop has these.
    pub breaks: Option<Jumps>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Literal {
    Nil,
    Boolean(bool),
    Number(u64),
    String(Symbol),
}

impl Builder {
    pub fn new(source: Arc<[u8]>, line_defined: u32) -> Self {
        Self { proto: Proto { source, line_defined, max_stack: 2, ..Proto::default() }, ..Self::default() }
    }

    pub fn pc(&self) -> u32 {
        self.proto.code.len() as u32
    }

    pub fn locals(&self) -> u32 {
        self.live.len() as u32
    }

    pub fn get(&self, pc: u32) -> Instruction {
        self.proto.code[pc as usize]
    }

    pub fn change(&mut self, pc: u32, change: impl FnOnce(Instruction) -> Instruction) {
        self.proto.code[pc as usize] = change(self.get(pc));
    }

    pub fn set_last_line(&mut self, line: u32) {
        if let Some(last) = self.proto.lines.last_mut() {
            *last = line;
        }
    }
}

impl Generator<'_> {
    pub fn push(&mut self, instruction: Instruction) -> u32 {
        let (pc, line) = (self.code.pc(), self.line());
        let arriving = std::mem::take(&mut self.code.arriving);
        self.land(arriving, pc);
        self.code.proto.code.push(instruction);
        self.code.proto.lines.push(line);
        pc
    }

    pub fn emit(&mut self, op: Op, a: u32, b: u32, c: u32) -> u32 {
        self.push(Instruction::abc(op, a, b, c))
    }

    /// Costs nothing in registers that are nil on entry, or next to a `LoadNil` that can grow.
    pub fn load_nil(&mut self, first: u32, count: u32) {
        let (pc, last) = (self.code.pc(), first + count - 1);
        if self.code.last_label != Some(pc) {
            match self.code.proto.code.last_mut() {
                None if first >= self.code.live.len() as u32 => return,
                Some(it) if it.op() == Some(Op::LoadNil) && (it.a()..=it.b() + 1).contains(&first) => {
                    *it = it.with_b(it.b().max(last));
                    return;
                }
                _ => {}
            }
        }
        self.emit(Op::LoadNil, first, last, 0);
    }

    pub fn need_registers(&mut self, count: u32) {
        match self.code.free + count {
            MAX_REGISTERS.. => self.exceed(Limit::Registers),
            needed => self.code.proto.max_stack = self.code.proto.max_stack.max(needed as u8),
        }
    }

    /// Gives the first of them.
    pub fn reserve(&mut self, count: u32) -> u32 {
        self.need_registers(count);
        self.code.free += count;
        self.code.free - count
    }

    pub fn constant(&mut self, literal: Literal) -> u32 {
        // As keys of luac's table, 0 and -0 are one constant: whichever comes first.
        let key = if literal == Literal::Number((-0f64).to_bits()) { Literal::Number(0) } else { literal };
        let constants = &mut self.code.proto.constants;
        let index = *self.code.constants.entry(key).or_insert_with(|| {
            constants.push(match literal {
                Literal::Nil => Constant::Nil,
                Literal::Boolean(value) => Constant::Boolean(value),
                Literal::Number(bits) => Constant::Number(f64::from_bits(bits)),
                Literal::String(symbol) => Constant::String(self.tree.symbols.bytes(symbol).into()),
            });
            constants.len() as u32 - 1
        });
        if index >= MAX_BX {
            self.exceed(Limit::Constants);
        }
        index
    }

    /// A local that is not live until [`Self::activate`]. Gives its register.
    pub fn declare_hidden(&mut self, name: &[u8]) -> u32 {
        let register = self.code.locals() + self.code.declared as u32;
        if register >= MAX_LOCALS {
            self.exceed(Limit::Locals(self.code.proto.line_defined));
        } else if self.code.proto.locals.len() >= MAX_LOCALS_IN_ALL {
            self.exceed(Limit::LocalsInAll);
        }
        self.code.proto.locals.push(Local { name: name.into(), start_pc: 0, end_pc: 0 });
        self.code.declared += 1;
        register
    }

    pub fn declare(&mut self, token: TokenId) {
        self.at = self.at.max(token + 1);
        if let Some(variable) = self.scopes.at(token).and_then(|it| it.binding.variable()) {
            self.registers[variable.index()] =
                self.declare_hidden(self.tree.symbols.bytes(self.scopes[variable].name));
        }
    }

    /// Makes the first `count` of the declared locals live.
    pub fn activate(&mut self, count: usize) {
        let code = &mut self.code;
        let first = code.proto.locals.len() - code.declared;
        for index in first..first + count {
            code.proto.locals[index].start_pc = code.pc();
            code.live.push(index);
        }
        code.declared -= count;
    }

    fn retire_from(&mut self, register: u32) {
        let pc = self.code.pc();
        for index in self.code.live.drain(register as usize..) {
            self.code.proto.locals[index].end_pc = pc;
        }
    }

    pub fn enter_block(&mut self, is_loop: bool) {
        let first_register = self.code.locals();
        self.code.blocks.push(BlockState {
            first_register,
            captured: false,
            breaks: is_loop.then(Jumps::default),
        });
    }

    pub fn leave_block(&mut self) {
        let Some(block) = self.code.blocks.pop() else { return };
        self.retire_from(block.first_register);
        if block.captured {
            self.emit(Op::Close, block.first_register, 0, 0);
        }
        self.code.free = self.code.locals();
        self.land_here(block.breaks.unwrap_or_default());
    }

    pub fn finish_function(&mut self) {
        self.retire_from(0);
        self.emit(Op::Return, 0, 1, 0);
        self.code.proto.upvalue_count = self.code.upvalues.len() as u8;
    }

    /// Passes a variable down through each function between its own and this one. Gives its index here.
    pub fn upvalue(&mut self, id: VariableId) -> u32 {
        let (variable, register) = (&self.scopes[id], self.registers[id.index()]);
        let (owner, between) = self.outer[variable.depth as usize..].split_at_mut(1);
        if let Some(block) = owner[0].blocks.iter_mut().rfind(|it| it.first_register <= register) {
            block.captured = true;
        }
        let mut capture = Instruction::abc(Op::Move, 0, register, 0);
        let mut full = None;
        for function in between.iter_mut().chain([&mut self.code]) {
            let index = function.upvalues.iter().position(|it| it.0 == id).unwrap_or(function.upvalues.len());
            if index == MAX_UPVALUES as usize {
                full = full.or(Some(function.proto.line_defined));
            } else if index == function.upvalues.len() {
                function.upvalues.push((id, capture));
                function.proto.upvalue_names.push(self.tree.symbols.bytes(variable.name).into());
            }
            capture = Instruction::abc(Op::GetUpval, 0, index as u32, 0);
        }
        if let Some(function) = full {
            self.exceed(Limit::Upvalues(function));
        }
        capture.b()
    }
}
