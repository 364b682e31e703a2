//! The value of each variable at the present point, with a trail to go back by and try another branch.

use super::lowering::Lowering;
use super::{Term, TermId};

pub type Slot = usize;

/// What differs at the end of a path from where it forked, sorted by slot.
pub type Path = Vec<(Slot, TermId)>;

#[derive(Clone, Copy)]
pub struct Fork(usize);

pub struct Loop {
    pub fork: Fork,
    pub breaks: Vec<Path>,
    pub continues: Vec<Path>,
}

pub struct Flow {
    values: Vec<TermId>,
    /// Each change, with the value before it.
    trail: Vec<(Slot, TermId)>,
    /// Each assignment, also on paths that were left.
    pub assignments: Vec<(Slot, TermId)>,
    /// False after `return` and the like.
    pub continues: bool,
    /// Keeps the time linear. Without any left, a name stands for all its assignments.
    budget: usize,
}

impl Flow {
    pub fn new(tokens: usize) -> Self {
        let budget = 100_000 + 20 * tokens;
        Self { values: Vec::new(), trail: Vec::new(), assignments: Vec::new(), continues: true, budget }
    }

    pub fn add_slot(&mut self) -> Slot {
        self.values.push(TermId::UNBOUND);
        self.values.len() - 1
    }

    pub fn value(&self, slot: Slot) -> TermId {
        self.values[slot]
    }

    pub fn set(&mut self, slot: Slot, value: TermId) {
        self.trail.push((slot, std::mem::replace(&mut self.values[slot], value)));
    }

    pub fn assign(&mut self, slot: Slot, value: TermId) {
        self.assignments.push((slot, value));
        self.set(slot, value);
    }

    pub fn has_given_up(&self) -> bool {
        self.budget == 0
    }

    pub fn afford(&mut self, work: usize) -> bool {
        self.budget = self.budget.saturating_sub(work);
        !self.has_given_up()
    }

    pub fn fork(&self) -> Fork {
        Fork(self.trail.len())
    }

    /// `None` if no path gets here.
    pub fn path(&mut self, Fork(start): Fork) -> Option<Path> {
        if !self.continues || !self.afford(self.trail.len() - start) {
            return self.continues.then(Vec::new);
        }
        let mut path: Path = self.trail[start..].iter().map(|&(slot, _)| (slot, self.values[slot])).collect();
        path.sort_unstable();
        path.dedup();
        Some(path)
    }

    pub fn rewind(&mut self, Fork(start): Fork) {
        for (slot, value) in self.trail.drain(start..).rev() {
            self.values[slot] = value;
        }
        self.continues = true;
    }

    /// Gives the path up to here, and goes back to the fork.
    pub fn leave(&mut self, fork: Fork) -> Option<Path> {
        let path = self.path(fork);
        self.rewind(fork);
        path
    }
}

impl Lowering<'_> {
    /// From their fork, goes on to where the paths meet.
    pub fn join(&mut self, paths: Vec<Path>) {
        let count = paths.len();
        self.flow.continues = count > 0;
        let mut changes: Path = paths.into_iter().flatten().collect();
        changes.sort_by_key(|it| it.0);
        for same in changes.chunk_by(|a, b| a.0 == b.0) {
            let (slot, before) = (same[0].0, self.flow.value(same[0].0));
            if count > 1 && same.iter().all(|it| self.only_narrows(it.1, slot, 8)) {
                continue;
            }
            let values = (same.len() < count).then_some(before).into_iter().chain(same.iter().map(|it| it.1));
            let value = self.union(values.collect());
            self.flow.set(slot, value);
        }
    }

    fn only_narrows(&self, value: TermId, slot: Slot, depth: u32) -> bool {
        let further = |&it: &TermId| depth > 0 && self.only_narrows(it, slot, depth - 1);
        match self.term(value) {
            _ if [self.flow.value(slot), self.variables[slot].term].contains(&value) => true,
            Term::Narrowed(wider, ..) => further(wider),
            Term::Union(parts) => matches!(parts.len(), 2 | 3) && parts.iter().all(further),
            _ => false,
        }
    }

    /// Goes to a point that an exception can reach from any assignment since the `first`.
    pub fn interrupt(&mut self, first: usize, last: usize) {
        if !self.flow.afford(last - first) {
            return;
        }
        let mut changes = self.flow.assignments[first..last].to_vec();
        changes.sort_by_key(|it| it.0);
        for same in changes.chunk_by(|a, b| a.0 == b.0) {
            let values = [self.flow.value(same[0].0)].into_iter().chain(same.iter().map(|it| it.1));
            let value = self.union(values.collect());
            self.flow.set(same[0].0, value);
        }
    }
}
