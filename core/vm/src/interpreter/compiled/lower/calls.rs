//! Calls of other machine code, and of the built-ins that are a few instructions.

use std::rc::Rc;

use ferrule_native::{Cell, Condition, Conversion, Operator, Val};

use super::memory::Host;
use super::{Kind, Lowering, Operand};
use crate::clock::BUILT_IN_STEP_COST;
use crate::code::op::{Op, Reg};
use crate::code::{Code, CodeId};
use crate::interpreter::compiled::cases::can_call_directly;
use crate::interpreter::compiled::effects::{only, run};
use crate::interpreter::compiled::runtime::{self, field};
use crate::interpreter::compiled::site::{BuiltIn, Case};
use crate::objects::function;
use crate::types;
use crate::value::Value;

impl Lowering<'_> {
    pub(super) fn call(&mut self, op: Op, case: Case) {
        let (Op::Call { dst, callee, mut count } | Op::CallMethod { dst, callee, mut count }) = op else {
            return;
        };
        let (function, mut first) = (self.get(callee), callee + 1);
        if let Op::CallMethod { .. } = op {
            let receiver = self.get(first);
            if matches!(
                case,
                Case::Function { is_bound: true, .. }
                    | Case::Native { is_bound: true }
                    | Case::BuiltIn(_, BuiltIn::Append)
            ) {
                self.guard(receiver);
                count += 1;
            } else {
                self.guard_not(receiver);
                first += 1;
            }
        }
        match case {
            Case::BuiltIn(expected, built_in) => {
                self.guard_with(function, Condition::Equal, expected.0);
                let (result, kind) = self.built_in(built_in, first);
                self.set(dst, result, kind);
            }
            Case::Native { .. } => {
                self.object_of(function, types::BUILT_IN_FUNCTION);
                self.flush(self.live[self.position]);
                let [position, first, count] =
                    [self.position as u32, first, count].map(|word| self.out.word(word));
                let arguments = [self.machine.level, position, function, first, count];
                let result = self.call_runtime(runtime::call_built_in as *const (), &arguments);
                let result = self.unless_left(result);
                self.set(dst, result, Kind::Object);
            }
            Case::Function { id, .. }
                if let Some(code) =
                    self.vm.loaded_code(CodeId(id.0 >> 1)).filter(|it| can_call_directly(it, count)) =>
            {
                let object = self.object_of(function, types::FUNCTION);
                let found = self.field(object, function::CODE_ID);
                self.guard_with(found, Condition::Equal, id.0);
                self.call_directly(code, id.0 >> 1, dst, first..first + count);
            }
            _ => self.leave_for(self.fail),
        }
    }

    fn built_in(&mut self, built_in: BuiltIn, first: Reg) -> (Val, Kind) {
        let result = match built_in {
            BuiltIn::Append => {
                self.append(first, first + 1);
                return (self.out.word(Value::NONE.0), Kind::Scalar);
            }
            BuiltIn::Len(of_type) => {
                let value = self.get(first);
                let object = self.object_of(value, of_type);
                let len = self.len_of(object, of_type);
                self.tag(len)
            }
            BuiltIn::Int => self.int(Operand::Reg(first)),
            BuiltIn::Truncate => {
                let float = self.get(first);
                let number = self.number_in(float);
                // A NaN is not equal to itself.
                self.guard_that(number, Condition::Equal, number);
                let word = self.out.convert(Conversion::DoubleToWord, number);
                self.tag_checked(word, true)
            }
            BuiltIn::Abs => {
                let int = self.int(Operand::Reg(first));
                let (negated, is_negative) =
                    (self.negate(int), self.out.compare_with(Condition::Less, int, 0));
                self.out.select(is_negative, negated, int)
            }
            BuiltIn::Min | BuiltIn::Max => {
                let [left, right] = [first, first + 1].map(|register| self.int(Operand::Reg(register)));
                self.require_budget(BUILT_IN_STEP_COST);
                self.state.owed += BUILT_IN_STEP_COST;
                let beats = if built_in == BuiltIn::Min { Condition::Less } else { Condition::More };
                let test = self.out.compare(beats, right, left);
                self.out.select(test, right, left)
            }
        };
        (result, Kind::Int)
    }

    fn call_directly(&mut self, code: &Rc<Code>, id: u32, dst: Reg, arguments: std::ops::Range<Reg>) {
        let super::Machine { vm, memory, level, .. } = self.machine;
        self.callees.push(code.clone());
        let link = self.out.long(code.history().link.as_ptr().expose_provenance() as u64);
        let address = self.out.load(Cell::Long, link, 0);
        self.guard(address);
        let room = self.out.load(Cell::Word, vm, field::ROOM);
        self.guard_that(level, Condition::Below, room);
        self.require_budget(0);

        let (registers, zero) = (self.next_registers(), self.out.long(0));
        for (place, register) in (0..).zip(arguments.clone()) {
            let argument = self.get(register);
            self.out.store(Cell::Word, registers, place * 4, argument);
        }
        for place in (arguments.len() as u32..code.body.register_count).step_by(2) {
            self.out.store(Cell::Long, registers, place as i32 * 4, zero);
        }
        // The arguments are the callee's now. All else that is live must be where the collector can see it.
        let passed = run(arguments.start, arguments.len() as u32) & !self.live[self.position + 1];
        self.flush(self.live[self.position] & !passed);

        let distance = self.out.with(Operator::ShiftLeft, level, 3);
        let distance = self.out.convert(Conversion::ZeroExtend, distance);
        let place = self.out.binary(Operator::Add, vm, distance);
        let note = self.out.long(u64::from(id) << 32 | self.position as u64);
        self.out.store(Cell::Long, place, field::NOTED, note);
        self.publish_budget();
        let (deeper, start) = (self.out.with(Operator::Add, level, 1), self.out.word(0));
        let result = self.out.call(address, &[vm, memory, registers, deeper, start]);

        let [left, has_frame] = [(); 2].map(|()| self.out.cold_label());
        let [returned, done] = [(); 2].map(|()| self.out.label());
        let ending = self.out.with(Operator::ShiftRightUnsigned, result, 32);
        self.out.branch(ending, left, returned);
        self.out.place(left);
        self.out.finish_with(result);
        self.out.place(returned);
        let pushed = self.out.load(Cell::Word, vm, field::PUSHED);
        let was_pushed = self.out.compare(Condition::Above, pushed, level);
        self.out.branch(was_pushed, has_frame, done);
        self.out.place(has_frame);
        let pop = self.out.long((runtime::pop as *const ()).expose_provenance() as u64);
        self.out.call(pop, &[vm]);
        self.out.jump(done);
        self.out.place(done);

        self.fetch_budget();
        let result = self.out.convert(Conversion::LowWord, result);
        self.state.dirty &= self.live[self.position + 1] | only(dst);
        self.set(dst, result, Kind::Object);
    }

    /// The host's address of the first free register. A generator's own are in the heap.
    fn next_registers(&mut self) -> Val {
        if self.code.signature.flags.generator {
            let top = self.out.load(Cell::Word, self.machine.vm, field::STACK_TOP);
            let Host(address, _) = self.word_at(top);
            return address;
        }
        let size = self.out.long(u64::from(self.code.body.register_count) * 4);
        self.out.binary(Operator::Add, self.machine.registers, size)
    }
}
