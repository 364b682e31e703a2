//! An expression whose last step is put off until it is known where the result should go.

use super::Generator;
use super::builder::Literal;
use super::jumps::{Jumps, NO_REGISTER};
use crate::instruction::{CONSTANT_BIT, Instruction, Op};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Nil,
    Boolean(bool),
    /// Not yet among the constants, so that it can be folded.
    Number(f64),
    Constant(u32),
    Local(u32),
    Upvalue(u32),
    /// With the constant that names it.
    Global(u32),
    Indexed {
        table: u32,
        key: u32,
    },
    /// True if the jump at this place is taken.
    Comparison(u32),
    /// Made by the instruction at this place, whose A is still to be chosen.
    Pending(u32),
    Register(u32),
    /// These two instructions can still give any number of values.
    Call(u32),
    Vararg(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub place: Place,
    /// The ways out of `and` and `or` that skip `place`: those for false, and those for true.
    pub exits: [Jumps; 2],
}

impl From<Place> for Value {
    fn from(place: Place) -> Self {
        Self { place, exits: Default::default() }
    }
}

impl Value {
    fn has_exits(&self) -> bool {
        self.exits.iter().any(|it| !it.is_empty())
    }

    pub fn number(&self) -> Option<f64> {
        match self.place {
            Place::Number(number) if !self.has_exits() => Some(number),
            _ => None,
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.place, Place::Call(_) | Place::Vararg(_))
    }
}

impl Place {
    pub fn truth(self) -> Option<bool> {
        match self {
            Self::Nil => Some(false),
            Self::Boolean(truth) => Some(truth),
            Self::Number(_) | Self::Constant(_) => Some(true),
            _ => None,
        }
    }
}

impl Generator<'_> {
    /// Frees an operand if it is a temporary.
    pub fn release(&mut self, operand: u32) {
        if (self.code.locals()..CONSTANT_BIT).contains(&operand) {
            self.code.free = self.code.free.saturating_sub(1);
        }
    }

    fn release_place(&mut self, place: Place) {
        if let Place::Register(register) = place {
            self.release(register);
        }
    }

    /// Has a call or `...` give `count` values, or all that it has.
    pub fn spread(&mut self, value: Value, count: Option<u32>) {
        let field = count.map_or(0, |count| count + 1);
        match value.place {
            Place::Call(pc) => self.code.change(pc, |it| it.with_c(field)),
            Place::Vararg(pc) => {
                let first = self.reserve(1);
                self.code.change(pc, |it| it.with_a(first).with_b(field));
            }
            _ => {}
        }
    }

    /// Turns a variable into its value, and many values into one.
    pub fn read(&mut self, value: Value) -> Value {
        let place = match value.place {
            Place::Local(register) => Place::Register(register),
            Place::Upvalue(index) => Place::Pending(self.emit(Op::GetUpval, 0, index, 0)),
            Place::Global(name) => Place::Pending(self.push(Instruction::abx(Op::GetGlobal, 0, name))),
            Place::Indexed { table, key } => {
                self.release(key);
                self.release(table);
                Place::Pending(self.emit(Op::GetTable, 0, table, key))
            }
            Place::Call(pc) => Place::Register(self.code.get(pc).a()),
            Place::Vararg(pc) => {
                self.code.change(pc, |it| it.with_b(2));
                Place::Pending(pc)
            }
            place => place,
        };
        Value { place, ..value }
    }

    /// For a place that has been read, and is no comparison.
    fn load(&mut self, place: Place, register: u32) {
        match place {
            Place::Nil => self.load_nil(register, 1),
            Place::Boolean(truth) => _ = self.emit(Op::LoadBool, register, truth.into(), 0),
            Place::Number(number) => {
                let index = self.constant(Literal::Number(number.to_bits()));
                self.load(Place::Constant(index), register);
            }
            Place::Constant(index) => _ = self.push(Instruction::abx(Op::LoadK, register, index)),
            Place::Pending(pc) => self.code.change(pc, |it| it.with_a(register)),
            Place::Register(from) if from != register => _ = self.emit(Op::Move, register, from, 0),
            _ => {}
        }
    }

    /// A register that holds the place for just the next instruction.
    pub fn borrow_register(&mut self, place: Place) -> u32 {
        let register = match place {
            Place::Register(register) => register,
            _ => self.reserve(1),
        };
        self.load(place, register);
        self.release(register);
        register
    }

    /// Makes every way through a value that has been read leave it in `register`.
    fn gather(&mut self, mut value: Value, register: u32) {
        self.load(value.place, register);
        let compares = if let Place::Comparison(jump) = value.place {
            value.exits[1] = self.join(value.exits[1], Jumps::only(jump));
            true
        } else {
            false
        };
        if !value.has_exits() {
            return;
        }
        let mut booleans = [0; 2];
        if !value.exits.iter().all(|&it| self.all_carry_values(it)) {
            let past = if compares { Jumps::default() } else { self.jump() };
            booleans = [0, 1].map(|truth| {
                self.label();
                self.emit(Op::LoadBool, register, truth, 1 - truth)
            });
            self.land_here(past);
        }
        let end = self.label();
        for (exits, boolean) in value.exits.into_iter().zip(booleans) {
            self.land_with_value(exits, register, end, boolean);
        }
    }

    pub fn in_next_register(&mut self, value: Value) -> u32 {
        let value = self.read(value);
        self.release_place(value.place);
        let register = self.reserve(1);
        self.gather(value, register);
        register
    }

    pub fn in_register(&mut self, value: Value) -> u32 {
        let value = self.read(value);
        match value.place {
            Place::Register(register) if !value.has_exits() || register >= self.code.locals() => {
                self.gather(value, register);
                register
            }
            _ => self.in_next_register(value),
        }
    }

    /// Leaves it with no exits, and read.
    pub fn settle(&mut self, value: Value) -> Value {
        if value.has_exits() { Place::Register(self.in_register(value)).into() } else { self.read(value) }
    }

    /// As a B or a C: a register, or one of the first constants.
    pub fn as_operand(&mut self, value: Value) -> u32 {
        let value = self.settle(value);
        let has_room = (self.code.proto.constants.len() as u32) < CONSTANT_BIT;
        let index = match value.place {
            Place::Constant(index) if index < CONSTANT_BIT => index,
            Place::Nil if has_room => self.constant(Literal::Nil),
            Place::Boolean(truth) if has_room => self.constant(Literal::Boolean(truth)),
            Place::Number(number) if has_room => self.constant(Literal::Number(number.to_bits())),
            _ => return self.in_register(value),
        };
        index | CONSTANT_BIT
    }

    pub fn store(&mut self, target: Place, value: Value) {
        let source = match target {
            Place::Local(register) => {
                // A variable that is still to be read holds no register of its own.
                let value = if value.is_open() { self.read(value) } else { value };
                self.release_place(value.place);
                let value = self.read(value);
                return self.gather(value, register);
            }
            Place::Indexed { .. } => self.as_operand(value),
            _ => self.in_register(value),
        };
        match target {
            Place::Indexed { table, key } => _ = self.emit(Op::SetTable, table, key, source),
            Place::Upvalue(index) => _ = self.emit(Op::SetUpval, source, index, 0),
            Place::Global(name) => _ = self.push(Instruction::abx(Op::SetGlobal, source, name)),
            _ => {}
        }
        self.release(source);
    }

    /// Goes on to the next instruction unless the value's truth is `truth`. Gives the jumps taken if it is.
    pub fn exit_if(&mut self, value: Value, truth: bool) -> Jumps {
        let value = self.read(value);
        let jump = match value.place {
            place if place.truth() == Some(!truth) => None,
            Place::Comparison(jump) => {
                if !truth {
                    self.invert(jump);
                }
                Some(jump)
            }
            Place::Pending(pc) if self.code.get(pc).op() == Some(Op::Not) => {
                let operand = self.code.get(pc).b();
                self.code.proto.code.pop();
                self.code.proto.lines.pop();
                Some(self.test(Op::Test, operand, 0, (!truth).into()))
            }
            place => {
                let register = self.borrow_register(place);
                Some(self.test(Op::TestSet, NO_REGISTER, register, truth.into()))
            }
        };
        let exits = self.join(value.exits[usize::from(truth)], jump.map(Jumps::only).unwrap_or_default());
        self.land_here(value.exits[usize::from(!truth)]);
        exits
    }
}
