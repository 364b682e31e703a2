//! What a debugger needs to know of compiled code, and the bytecode does not say.
//!
//! The bytecode's own lines only ever go up, so they put a loop's test on the last line of its body.

use crate::Constant;
use crate::scope::NameKind;

/// Of one module, class, function, lambda or comprehension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugInfo {
    /// In the order of the instructions.
    pub stops: Vec<Stop>,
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
    /// A statement with no code, such as `pass`, that jumps to the instruction do not come through.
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
    pub(crate) list: Vec<Stop>,
    statement_line: u32,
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

    pub(crate) fn label(&mut self, instruction: usize) {
        let is_fresh = |stop: &&mut Stop| stop.instruction == instruction as u32 && !stop.precedes_label;
        self.list.iter_mut().rev().take_while(is_fresh).for_each(|stop| stop.precedes_label = true);
    }
}
