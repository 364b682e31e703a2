//! Taking the heap's next free blocks, just those that the interpreter would.

use ferrule_native::{Cell, Condition, Conversion, Label, Operator, Val};
use ferrule_numbers::FloatWidth;

use super::Lowering;
use super::memory::Host;
use super::numbers::NUMBER;
use crate::clock::ALLOCATION_COST;
use crate::heap::{BLOCK_BYTES, HEAD, HEAP_START};
use crate::interpreter::compiled::runtime::field;
use crate::types;

impl Lowering<'_> {
    /// After anything else may have allocated.
    pub(super) fn fetch_next_block(&mut self) {
        if self.assumed.allocates {
            let next = self.out.load(Cell::Word, self.machine.vm, field::NEXT_BLOCK);
            self.out.set(self.next_block, next);
        }
    }

    /// The block that the allocator would try first.
    pub(super) fn next_block(&mut self) -> Val {
        self.has_widened |= !std::mem::replace(&mut self.assumed.allocates, true);
        self.out.get(self.next_block)
    }

    /// The host's address of the states from `first` on, if `count` blocks are free there: one, or four.
    pub(super) fn free_states(&mut self, first: Val, count: u32, outside: Label, taken: Label) -> Val {
        let (last, limit) = (
            self.out.with(Operator::Add, first, count - 1),
            self.out.load(Cell::Word, self.machine.vm, field::STATE_COUNT),
        );
        let is_inside = self.out.compare(Condition::Below, last, limit);
        self.out.jump_if(is_inside, false, outside);
        let (states, offset) = (
            self.out.load(Cell::Long, self.machine.vm, field::STATES),
            self.out.convert(Conversion::ZeroExtend, first),
        );
        let states = self.out.binary(Operator::Add, states, offset);
        // In pairs, as they are stored: a load that straddles a recent store stalls.
        for offset in (0..count as i32).step_by(2) {
            let state = self.out.load(if count == 1 { Cell::U8 } else { Cell::U16 }, states, offset);
            self.out.jump_if(state, true, taken);
        }
        states
    }

    pub(super) fn pass_blocks(&mut self, first: Val, count: Val) {
        let next = self.out.binary(Operator::Add, first, count);
        self.out.store(Cell::Word, self.machine.vm, field::NEXT_BLOCK, next);
        self.out.set(self.next_block, next);
    }

    pub(super) fn address_of(&mut self, block: Val) -> Val {
        let offset = self.out.with(Operator::Multiply, block, BLOCK_BYTES);
        self.out.with(Operator::Add, offset, HEAP_START)
    }

    /// One block, which is not cleared. The case fails if that needs a collection.
    fn block(&mut self) -> Host {
        // The search makes no call, which would have every double in use kept in memory.
        let (search, is_taken) = (self.out.label(), self.out.cold_label());
        self.next_block();
        self.out.jump(search);
        self.out.place_within(is_taken, &[self.next_block]);
        let tried = self.next_block();
        let next = self.out.with(Operator::Add, tried, 1);
        self.out.set(self.next_block, next);
        self.out.jump(search);
        self.out.place_within(search, &[self.next_block]);

        let first = self.next_block();
        let states = self.free_states(first, 1, self.fail, is_taken);
        let (one, head) = (self.out.word(1), self.out.word(HEAD.into()));
        self.out.store(Cell::U8, states, 0, head);
        self.pass_blocks(first, one);
        self.state.owed += ALLOCATION_COST;
        self.state.may_be_spent = true;
        let address = self.address_of(first);
        self.word_at(address)
    }

    pub(super) fn new_pair(&mut self, first: Val, second: Val) -> Val {
        let (pair, of_type, len) = (self.block(), self.out.word(types::TUPLE.0), self.out.word(2));
        (0..).zip([of_type, len, first, second]).for_each(|(field, word)| self.set_field(pair, field, word));
        pair.1
    }

    pub(super) fn new_float(&mut self, mut number: Val) -> Val {
        if self.vm.float == FloatWidth::Single {
            number = self.out.convert(Conversion::RoundToSingle, number);
            // The board has no denormal numbers. A product with zero keeps the sign.
            let [zero, least] = [0.0, f64::from(f32::MIN_POSITIVE).powi(2)].map(|it| self.out.double(it));
            let [square, flushed] = [number, zero].map(|it| self.out.binary(Operator::Multiply, number, it));
            let is_tiny = self.out.compare(Condition::Less, square, least);
            number = self.out.select(is_tiny, flushed, number);
        }
        let (float, header) = (self.block(), self.out.long(types::FLOAT.0.into()));
        self.out.store(Cell::Long, float.0, 0, header);
        self.out.store(Cell::Double, float.0, NUMBER, number);
        self.doubles.insert(float.1, number);
        float.1
    }
}
