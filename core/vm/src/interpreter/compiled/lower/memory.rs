//! Reading and writing the board's memory. As in the interpreter, every address is masked into it.

use ferrule_native::{Cell, Condition, Conversion, Operator, Val};

use super::Lowering;
use crate::heap::ADDRESS_MASK;
use crate::value::Value;

/// A word in the board's memory, by its address on the host and on the board.
#[derive(Clone, Copy)]
pub(super) struct Host(pub(super) Val, pub(super) Val);

impl Lowering<'_> {
    /// `offset` must be known to be inside the memory.
    pub(super) fn at_offset(&mut self, offset: Val) -> Val {
        let offset = self.out.convert(Conversion::ZeroExtend, offset);
        self.out.binary(Operator::Add, self.machine.memory, offset)
    }

    pub(super) fn byte_at(&mut self, address: Val) -> Val {
        let offset = self.out.with(Operator::And, address, ADDRESS_MASK);
        self.at_offset(offset)
    }

    pub(super) fn word_at(&mut self, address: Val) -> Host {
        let offset = self.out.with(Operator::And, address, ADDRESS_MASK & !3);
        Host(self.at_offset(offset), address)
    }

    pub(super) fn field(&mut self, object: Host, index: u8) -> Val {
        self.out.load(Cell::Word, object.0, i32::from(index) * 4)
    }

    pub(super) fn set_field(&mut self, object: Host, index: u8, value: Val) {
        self.out.store(Cell::Word, object.0, i32::from(index) * 4, value);
    }

    /// A value that must be an object in memory.
    pub(super) fn object(&mut self, value: Val) -> Host {
        let tag = self.out.with(Operator::And, value, 3);
        self.guard_not(tag);
        self.word_at(value)
    }

    pub(super) fn object_of(&mut self, value: Val, of_type: Value) -> Host {
        let object = self.object(value);
        let found = self.field(object, 0);
        self.guard_with(found, Condition::Equal, of_type.0);
        object
    }
}
