//! What a debugger needs to know of compiled code, and the bytecode does not say.
//!
//! The bytecode's own lines only ever go up, so they put a loop's test on the last line of its body.

use rustc_hash::FxHashMap;

use crate::Constant;
use crate::emit::Label;
use crate::scope::NameKind;

/// Of one module, class, function, lambda or comprehension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugInfo {
    /// In the order of the instructions.
    pub stops: Vec<Stop>,
    /// The jumps that come through a stop that precedes a label, in order: the instruction, and the stop's index.
    pub entrances: Vec<(u32, usize)>,
    /// `None` where names are entries in a dict.
    pub locals: Option<Vec<Local>>,
    /// For a module, what `const()` declares anywhere in it.
    pub constants: Vec<(String, Constant)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: String,
    pub slot: u32,
    /// `Local`, `Cell` or `Free`.
    pub kind: NameKind,
}

/// A place before an instruction where a run can be stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    /// As `bytecode::decode` counts them.
    pub instruction: u32,
    pub line: u32,
    pub kind: StopKind,
    /// A statement with no code, such as `pass`. Of the jumps to the instruction, only its entrances reach it.
    pub precedes_label: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// A statement, a clause or a loop's next turn begins.
    Statement,
    /// A statement goes on in a later line.
    Continuation,
    /// Only says which line the code is from.
    Heading,
}

/// Collects one function's stops: one each time that a run comes to a line.
#[derive(Default)]
pub(crate) struct Stops {
    list: Vec<Stop>,
    statement_line: u32,
    /// Each label's instruction, and the index of the next stop.
    labels: FxHashMap<Label, (u32, usize)>,
    jumps: Vec<(u32, Label)>,
}

impl Stops {
    pub(crate) fn add(&mut self, instruction: usize, line: u32, kind: StopKind, is_turn: bool) {
        let is_new = match kind {
            StopKind::Continuation => {
                line > self.statement_line && self.list.last().is_some_and(|last| last.line != line)
            }
            _ => std::mem::replace(&mut self.statement_line, line) != line || is_turn,
        };
        if is_new {
            self.list.push(Stop { instruction: instruction as u32, line, kind, precedes_label: false });
        }
    }

    #[inline]
    pub(crate) fn label(&mut self, instruction: usize, label: Label) {
        if !self.list.is_empty() {
            let is_fresh = |stop: &&mut Stop| stop.instruction == instruction as u32 && !stop.precedes_label;
            self.list.iter_mut().rev().take_while(is_fresh).for_each(|stop| stop.precedes_label = true);
            self.labels.insert(label, (instruction as u32, self.list.len()));
        }
    }

    #[inline]
    pub(crate) fn jump(&mut self, instruction: usize, to: Label) {
        if !self.list.is_empty() {
            self.jumps.push((instruction as u32, to));
        }
    }

    /// With no names.
    pub(crate) fn finish(self) -> DebugInfo {
        let entrance = |&(jump, label): &(u32, Label)| {
            let &(target, index) = self.labels.get(&label)?;
            let stop = self.list.get(index)?;
            (stop.instruction == target && stop.precedes_label).then_some((jump, index))
        };
        let entrances = self.jumps.iter().filter_map(entrance).collect();
        DebugInfo { stops: self.list, entrances, ..DebugInfo::default() }
    }
}
