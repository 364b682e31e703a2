//! Remembers the type of each term, and settles those that depend on themselves.
//!
//! A term that is met again while it is being worked out stands for its last guess, at first no value at all. The
//! first term of such a cycle repeats the work until no guess changes, so it matters not where the cycle is entered.

use rustc_hash::FxHashMap;

use super::value::Node;
use super::{Type, Types};
use crate::index::Program;

/// What depends on a longer chain of terms is unknown.
const MAX_DEPTH: u32 = 250;
/// A cycle that still changes after this many rounds is unknown.
const MAX_ROUNDS: u32 = 8;
const SETTLED: u32 = u32::MAX;

#[derive(Clone, Default)]
enum State<'db> {
    #[default]
    New,
    Active {
        visit: u32,
        guess: Type<'db>,
        was_read: bool,
    },
    /// Holds for this round of the cycle that was entered at `visit`.
    Tentative {
        visit: u32,
        ty: Type<'db>,
    },
    /// From an earlier round.
    Guess(Type<'db>),
    Done(Type<'db>),
}

pub struct Solver<'db> {
    own_program: &'db Program,
    /// For each of its terms, the position in `states`, or 0 before it has one. Most requests need few.
    own: Vec<u32>,
    foreign: FxHashMap<Node<'db>, u32>,
    states: Vec<State<'db>>,
    tentative: Vec<Node<'db>>,
    visits: u32,
    depth: u32,
    /// The earliest unfinished visit that the present work has relied on.
    earliest: u32,
    has_changed: bool,
}

impl<'db> Solver<'db> {
    pub fn new(own_program: &'db Program) -> Self {
        Self {
            own_program,
            own: vec![0; own_program.terms.len()],
            states: vec![State::New],
            foreign: FxHashMap::default(),
            tentative: Vec::new(),
            visits: 0,
            depth: 0,
            earliest: SETTLED,
            has_changed: false,
        }
    }

    fn state(&mut self, node: Node<'db>) -> &mut State<'db> {
        let position = match std::ptr::eq(node.program, self.own_program) {
            true => &mut self.own[node.id.index()],
            false => self.foreign.entry(node).or_default(),
        };
        if *position == 0 {
            *position = self.states.len() as u32;
            self.states.push(State::New);
        }
        &mut self.states[*position as usize]
    }

    fn known(&mut self, node: Node<'db>) -> Option<Type<'db>> {
        let is_too_deep = self.depth >= MAX_DEPTH;
        let (visit, ty) = match self.state(node) {
            State::Done(ty) => return Some(ty.clone()),
            State::Active { visit, guess, was_read } => {
                *was_read = true;
                (*visit, guess.clone())
            }
            State::Tentative { visit, ty } => (*visit, ty.clone()),
            State::New | State::Guess(_) => return is_too_deep.then_some(Type::Unknown),
        };
        self.earliest = self.earliest.min(visit);
        Some(ty)
    }

    fn start_round(&mut self, node: Node<'db>, visit: u32) {
        let state = self.state(node);
        let guess = if let State::Guess(ty) = std::mem::take(state) { ty } else { Type::Never };
        *state = State::Active { visit, guess, was_read: false };
        (self.earliest, self.has_changed) = (SETTLED, false);
    }

    /// Gives the terms of a cycle, from the `first` on, the state that `next` makes of their types.
    fn end_round(&mut self, first: usize, next: impl Fn(Type<'db>) -> State<'db>) {
        for at in first..self.tentative.len() {
            let state = self.state(self.tentative[at]);
            if let State::Tentative { ty, .. } = std::mem::take(state) {
                *state = next(ty);
            }
        }
        self.tentative.truncate(first);
    }
}

impl<'db> Types<'db> {
    pub(super) fn solve(&self, node: Node<'db>) -> Type<'db> {
        let mut solver = self.solver.borrow_mut();
        if let Some(ty) = solver.known(node) {
            return ty;
        }
        let (visit, first) = (solver.visits, solver.tentative.len());
        let (earliest, had_changed) = (solver.earliest, solver.has_changed);
        solver.visits += 1;
        solver.depth += 1;
        let mut rounds = 0;
        let ty = loop {
            solver.start_round(node, visit);
            drop(solver);
            let ty = self.compute(node);
            solver = self.solver.borrow_mut();
            if solver.earliest == SETTLED {
                *solver.state(node) = State::Done(ty.clone());
                break ty;
            }
            let relied_on = solver.earliest;
            let old =
                std::mem::replace(solver.state(node), State::Tentative { visit: relied_on, ty: ty.clone() });
            solver.has_changed |= matches!(old, State::Active { guess, was_read: true, .. } if guess != ty);
            solver.tentative.push(node);
            if relied_on < visit {
                break ty;
            }
            rounds += 1;
            if solver.has_changed && rounds < MAX_ROUNDS {
                solver.end_round(first, State::Guess);
                continue;
            }
            let is_stable = !solver.has_changed;
            solver.end_round(first, |ty| State::Done(if is_stable { ty } else { Type::Unknown }));
            (solver.earliest, solver.has_changed) = (SETTLED, false);
            break if is_stable { ty } else { Type::Unknown };
        };
        solver.depth -= 1;
        solver.earliest = solver.earliest.min(earliest);
        solver.has_changed |= had_changed;
        ty
    }

    /// Also tells whether the result is final, rather than a guess within a cycle.
    pub(super) fn watching<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let earliest = std::mem::replace(&mut self.solver.borrow_mut().earliest, SETTLED);
        let result = work();
        let mut solver = self.solver.borrow_mut();
        let is_final = solver.earliest == SETTLED;
        solver.earliest = solver.earliest.min(earliest);
        (result, is_final)
    }
}
