//! The stack of types, and a record of what it held at each instruction.

use ferrule_syntax::TextRange;

use super::Type;

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) ty: Type,
    /// The text that the value comes from. If it is empty, it stands for the token that starts there.
    pub(super) range: TextRange,
    /// A constant that the board has not yet put in a register or in memory.
    pub(super) immediate: bool,
    /// What a `Type::Cast` converts to.
    pub(super) casts_to: Type,
    /// The null that makes a store a `del`.
    pub(super) is_null: bool,
}

/// Stacks share their lower parts, so that the record grows only with the number of pushes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct History {
    /// Each value ever pushed, and the one that lay under it.
    values: Vec<(Type, Option<u32>)>,
    /// The top value before each instruction.
    tops: Vec<Option<u32>>,
}

impl History {
    pub(super) fn stack(&self, instruction: usize) -> impl Iterator<Item = Type> {
        let top = self.tops.get(instruction).copied().flatten();
        std::iter::successors(top, |&value| self.values[value as usize].1)
            .map(|value| self.values[value as usize].0)
    }
}

#[derive(Default)]
pub(super) struct Stack {
    /// Each with its index in the history's values.
    slots: Vec<(Slot, u32)>,
    /// So many slots at the bottom are in memory, whatever they were when pushed.
    settled: usize,
    pub(super) deepest: usize,
    pub(super) history: History,
}

impl Stack {
    pub(super) fn push(&mut self, slot: Slot) {
        let below = self.slots.last().map(|&(_, value)| value);
        self.slots.push((slot, self.history.values.len() as u32));
        self.history.values.push((slot.ty, below));
        self.deepest = self.deepest.max(self.slots.len());
    }

    /// Only code that has an error can pop more than it pushed.
    pub(super) fn pop(&mut self) -> Slot {
        let (mut slot, _) = self.slots.pop().unwrap_or_default();
        slot.immediate &= self.slots.len() >= self.settled;
        self.settled = self.settled.min(self.slots.len());
        slot
    }

    /// Pops `count` slots, and pushes those that `order` names, counted from the lowest.
    pub(super) fn shuffle(&mut self, count: usize, order: &[usize]) {
        let mut popped = [Slot::default(); 3];
        popped[..count].iter_mut().rev().for_each(|slot| *slot = self.pop());
        order.iter().for_each(|&index| self.push(Slot { immediate: false, ..popped[index] }));
    }

    /// Before a jump or a label the board writes the whole stack to memory.
    pub(super) fn settle(&mut self) {
        self.settled = self.slots.len();
    }

    pub(super) fn change_top_range(&mut self, change: impl FnOnce(TextRange) -> TextRange) {
        if let Some((slot, _)) = self.slots.last_mut() {
            slot.range = change(slot.range);
        }
    }

    /// Records the stack for bytecode instructions until there are `count`, and gives how many there were.
    /// Several at once are a `break`, which pops an iterator slot by slot and then jumps.
    pub(super) fn record_up_to(&mut self, count: usize) -> usize {
        let before = self.history.tops.len();
        let tops = self.slots.iter().rev().map(|&(_, value)| Some(value)).chain(std::iter::repeat(None));
        self.history.tops.extend(tops.take(count - before));
        before
    }
}
