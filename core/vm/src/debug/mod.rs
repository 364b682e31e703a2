//! Runs a program for a debugger, which can stop it, look at it, change it and take it back.
//!
//! The run calls its [`Client`] at *events*: an armed site in the code, a fresh exception, or a *beat*, which
//! is a poll or the start of a wait. Each event has a position that is the same whenever the run is replayed,
//! and that costs nothing to keep. To go back, the run unwinds, takes up a checkpoint, and runs on to the
//! position with the host's recorded answers.

mod board;
mod breakpoints;
mod condition;
mod evaluate;
mod events;
mod exceptions;
mod expression;
mod footprints;
mod goal;
mod history;
mod preview;
mod slots;
mod snapshot;
mod stacks;
mod variables;
mod waits;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use ferrule_machine::{Host, Journal};

pub use self::board::{BoardState, Handler, PinState, TimerState};
use self::breakpoints::Watchlist;
pub use self::breakpoints::{Breakpoint, Breakpoints, HitRule, Location, breakable_lines, check_condition};
use self::exceptions::Raises;
use self::footprints::Footprints;
use self::goal::{Arming, Goal};
use self::history::{Checkpoint, History, Position};
use self::snapshot::Chunks;
pub use self::stacks::{Frame, FrameId, Stack, StackId};
pub use self::variables::{Node, Page, Scope, ScopeKind, Variable};
use crate::interpreter::Resume;
use crate::value::Value;
use crate::vm::Vm;
use crate::{Outcome, RunOptions};

/// Whoever steers the run. It is called on the run's thread.
pub trait Client {
    /// Asked before each real wait and at many polls, so it must be quick. While it holds, the host must say that it is nudged.
    fn wants_attention(&self) -> bool;

    /// Deals with what is waiting, and lets the run go on. Only `Pause` and `End` are orders here.
    fn attend(&mut self, run: &mut Run<'_>) -> Order;

    /// Returns when the run is to move again.
    fn stopped(&mut self, run: &mut Run<'_>, stop: Stop) -> Order;

    /// A logpoint's message, or why a condition failed.
    fn log(&mut self, text: &str);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Continue,
    Pause,
    StepIn(StackId),
    StepOver(StackId),
    StepOut(StackId),
    /// Undoes the last step, or else goes to the line before. See [`Run::check_way_back`].
    StepBack(StackId),
    ReverseContinue,
    End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub reason: Reason,
    pub stack: StackId,
    /// Whether the run has been wound back since it last stopped.
    pub went_back: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Entry,
    /// The earliest line that is still remembered, which is not the program's first.
    EdgeOfHistory,
    Step,
    Pause,
    Breakpoints(Vec<u32>),
    Raised,
    Uncaught,
}

/// Finds the file at a program's absolute path. Breakpoints must name it in just that way.
pub type Locator = Box<dyn Fn(&str) -> Option<PathBuf>>;

pub struct Setup {
    pub client: Rc<RefCell<dyn Client>>,
    pub locate: Locator,
    pub breakpoints: Breakpoints,
    pub stops_on_entry: bool,
    /// False for a run that is only to be ended: nothing is recorded, and there is nowhere to stop.
    pub is_watched: bool,
}

/// The run, while its client has the word.
pub struct Run<'a> {
    vm: &'a mut Vm,
}

pub(crate) struct Debugger {
    client: Rc<RefCell<dyn Client>>,
    locate: Locator,
    is_watched: bool,
    files: Vec<PathBuf>,
    journal: Journal,
    history: History,
    progress: Progress,
    watchlist: Watchlist,
    goal: Goal,
    /// `None` if the sites have to be armed afresh.
    arming: Option<Arming>,
    /// Before this beat, a beat or a raise has nothing to do but count.
    calm_until: u64,
    /// The event that is being dealt with.
    here: Here,
    /// While the debugger's own code runs: how many more polls it may take.
    allowance: Option<u32>,
    /// Only for code that will be undone, since a replay must not depend on the host's speed.
    deadline: Option<Instant>,
    leaving: Option<Leaving>,
    /// A checkpoint inside a wait that the run is yet to enter.
    leaps_to: Option<Rc<Checkpoint>>,
    /// The memory as it was last copied or put back.
    known_memory: Chunks,
    went_back: bool,
}

/// What the debugger knows of the run so far. It is wound back with the run.
#[derive(Clone, Default)]
struct Progress {
    beat: u64,
    /// The units of the budget that have been counted.
    spent: i64,
    /// How many long waits have begun.
    waits: u64,
    footprints: Footprints,
    edits_done: usize,
    /// By breakpoint id.
    hits: Vec<(u32, u64)>,
    raises: Raises,
    /// How the script ended, once it has.
    outcome: Option<Outcome>,
}

#[derive(Clone, Default)]
struct Here {
    position: Position,
    /// Of a site. Several can lie before one op.
    line: Option<u32>,
    trouble: Option<Trouble>,
}

#[derive(Clone)]
enum Trouble {
    Exception(Value),
    /// One whose frames are gone, where the run cannot go back to them.
    Unwound(Value),
    Fault(String),
}

/// Why the run is unwinding.
enum Leaving {
    For(Rc<Checkpoint>),
    ForGood,
}

/// As [`crate::run`]. Gives `None` if the client ended the run.
pub fn run(options: &RunOptions, source: &[u8], host: Box<dyn Host>, setup: Setup) -> Option<Outcome> {
    let journal = Journal::default();
    let mut vm = Vm::new(options, journal.record(host)).with_parts(options);
    vm.debugger = Some(Box::new(Debugger {
        client: setup.client,
        locate: setup.locate,
        is_watched: setup.is_watched,
        files: Vec::new(),
        journal,
        history: History::default(),
        progress: Progress::default(),
        watchlist: Watchlist::default(),
        goal: if setup.stops_on_entry { Goal::any_line(Reason::Entry) } else { Goal::Continue },
        arming: None,
        calm_until: 0,
        here: Here::default(),
        allowance: None,
        deadline: None,
        leaving: None,
        leaps_to: None,
        known_memory: Chunks::default(),
        went_back: false,
    }));
    vm.set_breakpoints(setup.breakpoints);
    vm.begin_history();
    let mut from = Resume::Boot;
    loop {
        let outcome;
        (outcome, vm) = crate::run_on(vm, options, source, from);
        match vm.debug_mut().leaving.take() {
            None => return Some(outcome),
            Some(Leaving::ForGood) => return None,
            Some(Leaving::For(checkpoint)) => from = vm.take_up(checkpoint),
        }
    }
}

impl Debugger {
    fn number_of(&mut self, file: PathBuf) -> u32 {
        self.files.iter().position(|known| *known == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        }) as u32
    }
}

impl Vm {
    fn debug(&self) -> &Debugger {
        self.debugger.as_ref().expect("only a debugged run comes here")
    }

    fn debug_mut(&mut self) -> &mut Debugger {
        self.debugger.as_mut().expect("only a debugged run comes here")
    }

    /// Whether code is to be ready for a debugger.
    pub(crate) fn is_watched(&self) -> bool {
        self.debugger.as_ref().is_some_and(|debugger| debugger.is_watched)
    }

    /// Whether the run is unwinding for its debugger, and what it still does is of no account.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.debugger.as_ref().is_some_and(|debugger| debugger.leaving.is_some())
    }

    /// The debugger's number for the file that a program has just read by this name.
    pub(crate) fn debugged_file(&mut self, name: &str) -> Option<u32> {
        self.debugger.as_ref()?;
        let is_absolute = name.starts_with('/') || std::path::Path::new(name).is_absolute();
        let folder = if is_absolute { String::new() } else { self.current_folder()? + "/" };
        let debugger = self.debug_mut();
        let file = (debugger.locate)(&(folder + name))?;
        Some(debugger.number_of(file))
    }
}
