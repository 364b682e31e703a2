//! What viper's ops do. A word can have the bits of a signal, so each op stores its own result.

use ferrule_compiler::viper::Type;

use crate::address_space::Width;
use crate::code::immediate;
use crate::code::op::{Op, Reg};
use crate::code::word::Source;
use crate::value::{Res, Value};
use crate::vm::Vm;

impl Vm {
    pub(super) fn start_viper(&mut self, op: Op) -> Res {
        let (dst, result) = match op {
            Op::Word { op, dst, left, right } => {
                let result = op.apply(self.register(left).0, self.source(right), self.board);
                (dst, result.ok_or_else(|| self.fault("division by zero in viper code".to_owned()))?)
            }
            Op::BranchWord { test, left, right, jump } => {
                let is_taken = test.holds(self.register(left).0, self.source(right));
                return if is_taken { self.jump(jump) } else { self.next_op() };
            }
            Op::LoadWord { width, dst, base, index } => {
                (dst, self.load_raw(self.indexed(base, index, width), width)?)
            }
            Op::StoreWord { width, base, index, src } => {
                self.store_raw(self.indexed(base, index, width), width, self.register(src).0)?;
                return self.next_op();
            }
            Op::ToWord { ty, dst, src } => (dst, self.to_word(ty, self.register(src))?),
            Op::ToObject { ty, dst, src } => (dst, self.to_object(ty, self.register(src).0)?.0),
            _ => return self.next_op(),
        };
        self.set_register(dst, Value(result));
        self.next_op()
    }

    pub(super) fn source(&self, source: Source) -> u32 {
        match source {
            Source::Reg(register) => self.register(register).0,
            Source::Const(word) => word,
        }
    }

    pub(super) fn indexed(&self, base: Reg, index: Source, width: Width) -> u32 {
        self.register(base).0.wrapping_add(self.source(index).wrapping_mul(width.bytes()))
    }

    /// Converts an int, a bool or a buffer.
    #[inline(never)]
    pub(super) fn quick_word(&self, ty: Type, object: Value) -> Option<u32> {
        match ty {
            Type::Bool => self.quick_truth(object).map(u32::from),
            _ if let Some(number) = self.wide_of(object) => Some(number as u32),
            Type::Int | Type::Uint => object.as_bool().map(u32::from),
            _ => self.buffer_of(object).map(|buffer| buffer.span.address),
        }
    }

    fn to_word(&mut self, ty: Type, object: Value) -> Res<u32> {
        match self.quick_word(ty, object) {
            Some(word) => Ok(word),
            None if ty == Type::Bool => self.truth(object).map(u32::from),
            None => self.to_wrapped_int(object).map(|word| word as u32),
        }
    }

    #[inline]
    pub(super) fn quick_object(&mut self, ty: Type, word: u32) -> Option<Value> {
        immediate(ty, word).or_else(|| self.quick_wide_int(number(ty, word)))
    }

    fn to_object(&mut self, ty: Type, word: u32) -> Res {
        self.quick_object(ty, word).map_or_else(|| self.new_int(number(ty, word)), Ok)
    }
}

fn number(ty: Type, word: u32) -> i64 {
    if ty == Type::Int { (word as i32).into() } else { word.into() }
}
