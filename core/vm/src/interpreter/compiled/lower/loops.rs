//! `for` loops over iterators.

use ferrule_native::{Condition, Conversion, Operator, Val};

use super::{Kind, Lowering};
use crate::code::op::{Jump, Op, Reg};
use crate::interpreter::compiled::effects::run;
use crate::interpreter::compiled::runtime;
use crate::interpreter::compiled::site::{Case, Sequence};
use crate::types;
use crate::value::Value;

impl Lowering<'_> {
    pub(super) fn loop_case(&mut self, op: Op, case: Case) -> bool {
        match (op, case) {
            (Op::StartLoop { iterator, src }, _) => self.start_loop(iterator, src, case),
            (Op::ForNext { dst, iterator, jump }, Case::Shortcut) => {
                let result = self.next_by_shortcut(iterator);
                let item = self.succeeded(result);
                let is_done = self.out.compare_with(Condition::Equal, item, Value::DONE.0);
                self.edge_if(is_done, true, self.target(jump), jump.cost);
                self.set(dst, item, Kind::Object);
            }
            (Op::ForNext { dst, iterator, .. }, Case::Numbered(sequence)) => {
                self.next_numbered(dst, iterator, sequence, Self::guard);
            }
            (Op::ForNext { dst, iterator, jump }, _) => {
                self.next(dst, iterator, case, self.target(jump), jump.cost)
            }
            (Op::Repeat { dst, iterator, jump }, _) => self.repeat(dst, iterator, jump, case),
            _ => return false,
        }
        true
    }

    /// Steps an `enumerate`. `go_on_if` gets the truth of whether there is more.
    fn next_numbered(
        &mut self,
        dst: Reg,
        iterator: Reg,
        sequence: Sequence,
        go_on_if: impl FnOnce(&mut Self, Val),
    ) {
        let in_place = self.get(iterator);
        self.guard_not(in_place);
        let outer = self.typed(iterator + 1, types::ENUMERATE);
        let [inner, number] = [1, 2].map(|field| self.field(outer, field));
        let inner = self.object_of(inner, sequence.iterator());
        let [source, place] = [1, 2].map(|field| self.field(inner, field));
        let items = self.items_of(source, sequence);
        let has_more = self.out.compare(Condition::Below, place, items.len);
        go_on_if(self, has_more);
        let (item, _) = self.item(items, place);
        let pair = self.new_pair(number, item);
        for (object, word, step) in [(inner, place, 1), (outer, number, 2)] {
            let stepped = self.out.with(Operator::Add, word, step);
            self.set_field(object, 2, stepped);
        }
        self.set(dst, pair, Kind::Object);
    }

    fn start_loop(&mut self, iterator: Reg, src: Reg, case: Case) {
        let words = if let Case::Loop(of_type, kind) = case {
            let (object, zero) = (self.typed(src, of_type), self.out.word(0));
            [self.out.word(kind.0), object.1, zero, zero]
        } else {
            let range = self.typed(src, types::RANGE);
            let [start, stop, step] = [1, 2, 3].map(|field| self.field(range, field));
            [self.out.word(types::RANGE_ITERATOR.0), start, stop, step]
        };
        (iterator..).zip(words).for_each(|(register, word)| self.set(register, word, Kind::Scalar));
    }

    /// Steps the iterator in four registers. At its end, goes on at `end`.
    fn next(&mut self, dst: Reg, iterator: Reg, case: Case, end: usize, cost: i32) {
        let [kind, second, third, step] = [0, 1, 2, 3].map(|word| self.get(iterator + word));
        if let Case::Item(sequence) = case {
            self.guard_with(kind, Condition::Equal, sequence.iterator().0);
            let items = self.items(iterator + 1, sequence);
            let has_more = self.out.compare(Condition::Below, third, items.len);
            self.edge_if(has_more, false, end, cost);
            let ((value, kind), next) = (self.item(items, third), self.out.with(Operator::Add, third, 1));
            self.set(iterator + 2, next, Kind::Scalar);
            return self.set(dst, value, kind);
        }
        self.guard_with(kind, Condition::Equal, types::RANGE_ITERATOR.0);
        // Complements reverse the order, for a range that counts down.
        let sign = self.out.with(Operator::ShiftRight, step, 31);
        let [now, stop] = [second, third].map(|number| self.out.binary(Operator::Xor, number, sign));
        let has_more = self.out.compare(Condition::Less, now, stop);
        self.edge_if(has_more, false, end, cost);
        let (value, next) = (self.tag_checked(second, true), self.checked(Operator::Add, second, step));
        self.set(iterator + 1, next, Kind::Scalar);
        self.set(dst, value, Kind::Int);
    }

    fn next_by_shortcut(&mut self, iterator: Reg) -> Val {
        self.flush(run(iterator, 4));
        let offset = self.out.long(u64::from(iterator) * 4);
        let words = self.out.binary(Operator::Add, self.machine.registers, offset);
        let result = self.call_runtime(runtime::next as *const (), &[words]);
        self.state.ints &= !run(iterator, 4);
        self.reload(run(iterator, 4));
        result
    }

    fn repeat(&mut self, dst: Reg, iterator: Reg, jump: Jump, case: Case) {
        let head = self.target(jump);
        let Op::ForNext { jump: out, .. } = self.op_at(head) else { return self.leave_for(self.fail) };
        // The interpreter, too, leaves a float to the loop's head.
        if matches!(case, Case::Item(sequence) if sequence.has_floats()) {
            return self.edge(head, jump.cost);
        }
        if let Case::Numbered(sequence) = case {
            self.next_numbered(dst, iterator, sequence, |this, has_more| {
                this.edge_if(has_more, false, head, jump.cost)
            });
            return self.edge(head + 1, jump.cost);
        }
        if case == Case::Shortcut {
            // The loop's head deals with the end, and with all that has no shortcut.
            let (result, zero) = (self.next_by_shortcut(iterator), self.out.long(0));
            let (item, done) = (self.out.convert(Conversion::LowWord, result), self.out.word(Value::DONE.0));
            let has_failed = self.out.compare(Condition::Less, result, zero);
            let item = self.out.select(has_failed, done, item);
            let is_done = self.out.compare(Condition::Equal, item, done);
            self.edge_if(is_done, true, head, jump.cost);
            self.set(dst, item, Kind::Object);
            return self.edge(head + 1, jump.cost);
        }
        let end = head.wrapping_add_signed(out.by as isize);
        self.next(dst, iterator, case, end, jump.cost.wrapping_add(out.cost));
        self.edge(head + 1, jump.cost);
    }
}
