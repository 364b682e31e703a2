//! The value stack during translation. Pushing a local or a constant, copying and rotating emit
//! nothing: an entry only notes where its value is, until an op needs it in the entry's own register.

use std::ops::Range;

use smallvec::SmallVec;

use super::op::{Op, Reg};
use super::{Malformed, Place};
use crate::value::Value;

/// Keeps the searches below short in a long display.
const MAX_UNSETTLED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Reg(Reg),
    Const(Value),
}

pub(super) struct Stack {
    pub(super) ops: Vec<Op>,
    pub(super) places: Vec<Place>,
    /// Of the ops to come.
    pub(super) place: Place,
    /// Counts the ops and the entries that are made. One instruction can ask for very many of either.
    pub(super) effort: usize,
    entries: Vec<Operand>,
    first_register: Reg,
    /// Entries below this are in their own registers.
    settled: usize,
    /// Whether the last op is reached on every path to the next.
    last_op_leads_here: bool,
}

impl Stack {
    pub(super) fn new(first_register: Reg, instructions: usize, depth: usize) -> Self {
        let (ops, places) = (Vec::with_capacity(instructions), Vec::with_capacity(instructions));
        let entries = Vec::with_capacity(depth);
        Self {
            ops,
            places,
            place: Place::default(),
            effort: 0,
            entries,
            first_register,
            settled: 0,
            last_op_leads_here: false,
        }
    }

    pub(super) fn emit(&mut self, op: Op) {
        self.effort += 1;
        self.ops.push(op);
        self.places.push(self.place);
        self.last_op_leads_here = true;
    }

    pub(super) fn register(&self, slot: usize) -> Reg {
        self.first_register + slot as Reg
    }

    /// The slot of the lowest of the top `count` entries.
    fn top(&self, count: usize) -> Result<usize, Malformed> {
        self.entries.len().checked_sub(count).ok_or(Malformed)
    }

    pub(super) fn peek(&self) -> Option<Operand> {
        self.entries.last().copied()
    }

    fn is_settled(&self, slot: usize) -> bool {
        self.entries[slot] == Operand::Reg(self.register(slot))
    }

    /// The slots, other than a register's own, whose entries read it.
    fn readers(&self, register: Reg) -> impl Iterator<Item = usize> {
        (self.settled..self.entries.len())
            .filter(move |&slot| self.entries[slot] == Operand::Reg(register) && !self.is_settled(slot))
    }

    /// Starts anew at a label, where `depth` entries are in their own registers.
    pub(super) fn restart(&mut self, depth: usize) {
        self.entries.truncate(self.settled);
        self.grow_to(depth);
        self.settled = depth;
        self.last_op_leads_here = false;
    }

    fn grow_to(&mut self, depth: usize) {
        self.entries.truncate(depth);
        let registers = self.register(self.entries.len())..self.register(depth);
        self.effort += registers.len();
        self.entries.extend(registers.map(Operand::Reg));
    }

    pub(super) fn push(&mut self, operand: Operand) {
        self.entries.push(operand);
    }

    /// Notes that the last op left `count` results in the next registers.
    pub(super) fn push_results(&mut self, count: usize) {
        self.grow_to(self.entries.len() + count);
    }

    pub(super) fn drop_top(&mut self, count: usize) -> Result<(), Malformed> {
        self.entries.truncate(self.top(count)?);
        self.settled = self.settled.min(self.entries.len());
        Ok(())
    }

    pub(super) fn copy_top(&mut self, count: usize) -> Result<(), Malformed> {
        self.entries.extend_from_within(self.top(count)?..);
        Ok(())
    }

    pub(super) fn drop_second(&mut self) -> Result<(), Malformed> {
        self.rotate(2)?;
        self.drop_top(1)
    }

    /// Moves the top entry below the next `count - 1`.
    pub(super) fn rotate(&mut self, count: usize) -> Result<(), Malformed> {
        let lowest = self.top(count)?;
        self.entries[lowest..].rotate_right(1);
        self.settled = self.settled.min(lowest);
        Ok(())
    }

    /// To be called between instructions.
    pub(super) fn tidy(&mut self) {
        while self.settled < self.entries.len() && self.is_settled(self.settled) {
            self.settled += 1;
        }
        if self.entries.len() - self.settled > MAX_UNSETTLED {
            self.settle_all();
        }
    }

    pub(super) fn settle_all(&mut self) {
        self.settle(0..self.entries.len());
        self.settled = self.entries.len();
    }

    /// Moves the values of `slots` into their own registers, all as if at once.
    fn settle(&mut self, slots: Range<usize>) {
        let unsettled = |slots: Range<usize>| {
            (slots.start.max(self.settled)..slots.end).filter(|&slot| !self.is_settled(slot))
        };
        let harms_others = unsettled(slots.clone())
            .any(|slot| self.readers(self.register(slot)).any(|reader| !slots.contains(&reader)));
        let mut waiting: SmallVec<[usize; MAX_UNSETTLED]> =
            unsettled(if harms_others { 0..self.entries.len() } else { slots }).collect();
        while !waiting.is_empty() {
            let unread = waiting.iter().position(|&slot| self.readers(self.register(slot)).next().is_none());
            let slot = waiting.remove(unread.unwrap_or(0));
            let dst = self.register(slot);
            match std::mem::replace(&mut self.entries[slot], Operand::Reg(dst)) {
                Operand::Reg(src) if src == dst => {}
                // What is left are rings, in which each register is read by one other entry.
                Operand::Reg(src) if unread.is_none() => {
                    self.emit(Op::Swap { a: dst, b: src });
                    for reader in Vec::from_iter(self.readers(dst)) {
                        self.entries[reader] = Operand::Reg(src);
                    }
                }
                operand => self.emit_move(dst, operand),
            }
        }
    }

    pub(super) fn emit_move(&mut self, dst: Reg, operand: Operand) {
        self.emit(match operand {
            Operand::Reg(src) => Op::Move { dst, src },
            Operand::Const(value) => Op::Const { dst, value },
        });
    }

    /// Before a jump that takes the top `count` entries: settles the rest.
    pub(super) fn settle_under(&mut self, count: usize) -> Result<(), Malformed> {
        self.settle(0..self.top(count)?);
        Ok(())
    }

    /// Before an op that replaces the top `count` entries with results. Gives the first result's register.
    pub(super) fn clear_for_results(&mut self, count: usize) -> Result<Reg, Malformed> {
        let lowest = self.top(count)?;
        let first = self.register(lowest);
        let staying = &self.entries[self.settled.min(lowest)..lowest];
        if staying.iter().any(|entry| matches!(entry, Operand::Reg(register) if *register >= first)) {
            self.settle_all();
        }
        Ok(first)
    }

    /// Pops `count` entries into a run of registers, which results may replace. Gives the first.
    pub(super) fn pop_run(&mut self, count: usize) -> Result<Reg, Malformed> {
        let first = self.clear_for_results(count)?;
        self.settle(self.top(count)?..self.entries.len());
        self.drop_top(count)?;
        Ok(first)
    }

    /// Pops `N` entries, the lowest first, each in some register.
    pub(super) fn pop_registers<const N: usize>(&mut self) -> Result<[Reg; N], Malformed> {
        self.pop_registers_under(0)
    }

    /// As `pop_registers`, for the entries under `count` others, which are dropped.
    pub(super) fn pop_registers_under<const N: usize>(
        &mut self,
        count: usize,
    ) -> Result<[Reg; N], Malformed> {
        let lowest = self.top(N + count)?;
        for slot in lowest..lowest + N {
            if matches!(self.entries[slot], Operand::Const(_)) {
                self.settle(slot..slot + 1);
            }
        }
        let registers = std::array::from_fn(|place| match self.entries[lowest + place] {
            Operand::Reg(register) => register,
            Operand::Const(_) => unreachable!("constants were just settled"),
        });
        self.drop_top(N + count)?;
        Ok(registers)
    }

    /// The register of the entry with `above` others on it, which stays.
    pub(super) fn register_under(&mut self, above: usize) -> Result<Reg, Malformed> {
        let slot = self.top(above.saturating_add(1))?;
        self.settle(slot..slot + 1);
        Ok(self.register(slot))
    }

    /// Puts the entry with `above` others on it in a register, if it is a constant.
    pub(super) fn unfold(&mut self, above: usize) -> Result<(), Malformed> {
        if let Operand::Const(_) = self.entries[self.top(above + 1)?] {
            self.register_under(above)?;
        }
        Ok(())
    }

    /// Replaces the entry with `above` others on it by what `op` makes of it, or by what `fold` does of a constant.
    pub(super) fn convert(
        &mut self,
        above: usize,
        fold: impl FnOnce(Value) -> Option<Value>,
        op: impl FnOnce(Reg, Reg) -> Op,
    ) -> Result<(), Malformed> {
        let slot = self.top(above + 1)?;
        let dst = self.register(slot);
        match self.entries[slot] {
            Operand::Const(value) if let Some(folded) = fold(value) => {
                self.entries[slot] = Operand::Const(folded);
                return Ok(());
            }
            Operand::Reg(src) if self.readers(dst).next().is_none() => self.emit(op(dst, src)),
            _ => {
                self.settle_all();
                self.emit(op(dst, dst));
            }
        }
        self.entries[slot] = Operand::Reg(dst);
        Ok(())
    }

    /// Before a local changes: settles the entries that read it.
    pub(super) fn release(&mut self, local: Reg) {
        while let Some(reader) = { self.readers(local).next() } {
            self.settle(reader..reader + 1);
        }
    }

    /// Pops into a local, by having the last op write there if it made the value.
    pub(super) fn store(&mut self, local: Reg) -> Result<(), Malformed> {
        self.release(local);
        let slot = self.top(1)?;
        let register = self.register(slot);
        let is_fresh = self.last_op_leads_here
            && self.is_settled(slot)
            && self.readers(register).next().is_none()
            && self.places.last().is_some_and(|place| place.line == self.place.line);
        match self.ops.last_mut().and_then(Op::result_mut) {
            Some(dst) if is_fresh && *dst == register => *dst = local,
            _ => self.emit_move(local, self.entries[slot]),
        }
        self.drop_top(1)
    }
}
