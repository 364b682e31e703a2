//! When each function last ran a line, so that a search for the line before can pass over the rest of the run.
//!
//! After each checkpoint, all code is armed until it has run a few lines. Code that runs more than those is
//! taken to be running until the next checkpoint, and costs nothing meanwhile.

use rustc_hash::FxHashMap;

use super::history::Position;
use crate::code::Code;

const LINES_NOTED: u32 = 12;
const STILL_RUNNING: u64 = u64::MAX;

/// By the address of the bytecode.
#[derive(Clone, Default)]
pub(super) struct Footprints(FxHashMap<u32, Footprint>);

#[derive(Clone, Copy, Default)]
struct Footprint {
    /// For its last line and the one before: a position after the line, with no other line of it between.
    ends: [Position; 2],
    /// Since the last checkpoint.
    lines: u32,
}

impl Footprints {
    pub(super) fn are_wanted(&self, code: &Code) -> bool {
        self.0.get(&code.bytecode).is_none_or(|print| print.lines < LINES_NOTED)
    }

    /// True once the code has run enough lines to be left alone.
    pub(super) fn add(&mut self, code: &Code, line: Position) -> bool {
        let print = self.0.entry(code.bytecode).or_default();
        print.lines = print.lines.saturating_add(1);
        print.ends = match print.lines {
            ..LINES_NOTED => [line.just_after(), print.ends[0]],
            _ => [Position::of_beat(STILL_RUNNING); 2],
        };
        print.lines == LINES_NOTED
    }

    pub(super) fn start_afresh(&mut self, checkpoint: Position) {
        for print in self.0.values_mut() {
            *print = Footprint { ends: print.ends.map(|end| end.min(checkpoint)), lines: 0 };
        }
    }

    /// From this position up to `until`, the code ran no line.
    pub(super) fn idle_since(&self, bytecode: u32, until: Position) -> Position {
        let ends = self.0.get(&bytecode).map_or_else(Default::default, |print| print.ends);
        ends.into_iter().find(|&end| end <= until).unwrap_or(until)
    }
}
