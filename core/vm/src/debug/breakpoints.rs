//! Breakpoints, with their conditions, hit counts and log messages.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::str::FromStr;

use ferrule_boards::Board;
use ferrule_compiler::debug::StopKind;
use ferrule_compiler::{CompileError, Mode, Profile, compile};

use super::condition::Condition;
use super::events::Event;
use super::history::Position;
use super::{Reason, Run};
use crate::code::Code;
use crate::code::sites::Site;
use crate::vm::Vm;

#[derive(Clone, Debug, Default)]
pub struct Breakpoints {
    pub list: Vec<Breakpoint>,
    pub raised: bool,
    pub uncaught: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakpoint {
    /// It keeps its count of hits for as long as it keeps this.
    pub id: u32,
    pub location: Location,
    pub condition: Option<String>,
    /// A hit counts only if the condition holds.
    pub hits: Option<HitRule>,
    /// Is logged in place of a stop, with the value of each `{expression}` in it.
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// The line is one of [`breakable_lines`].
    Line(PathBuf, u32),
    Function(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitRule {
    Between(u64, u64),
    Every(u64),
}

impl FromStr for HitRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "a hit count is a number, alone or after one of == >= > <= < %";
        let (operator, number) = text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or(EXPECTED)?);
        let count: u64 = number.trim().parse().map_err(|_| EXPECTED)?;
        Ok(match operator.trim() {
            "" | "=" | "==" => Self::Between(count, count),
            ">=" => Self::Between(count, u64::MAX),
            ">" => Self::Between(count.saturating_add(1), u64::MAX),
            "<=" => Self::Between(0, count),
            "<" => Self::Between(0, count.saturating_sub(1)),
            "%" if count > 0 => Self::Every(count),
            _ => return Err(EXPECTED),
        })
    }
}

impl HitRule {
    fn accepts(self, count: u64) -> bool {
        match self {
            Self::Between(least, most) => (least..=most).contains(&count),
            Self::Every(period) => count.is_multiple_of(period),
        }
    }
}

/// The lines of a file at which a run can stop, in order.
pub fn breakable_lines(source: &[u8], board: &Board) -> Result<Vec<u32>, CompileError> {
    let module = compile(source, "", &Profile { debug: true, ..Profile::for_board(board) }, Mode::File)?;
    let (mut lines, mut waiting) = (Vec::new(), vec![&module.root]);
    while let Some(code) = waiting.pop() {
        waiting.extend(&code.children);
        let stops = code.debug.iter().flat_map(|debug| &debug.stops);
        lines.extend(stops.filter(|stop| stop.kind != StopKind::Heading).map(|stop| stop.line));
    }
    lines.sort_unstable();
    lines.dedup();
    Ok(lines)
}

/// The error says why it is no expression.
pub fn check_condition(source: &str, board: &Board) -> Result<(), String> {
    Condition::new(source, board).map(drop)
}

#[derive(Default)]
pub(super) struct Watchlist {
    entries: Vec<Rc<Entry>>,
    pub(super) stops_at_raised: bool,
    pub(super) stops_at_uncaught: bool,
}

struct Entry {
    breakpoint: Breakpoint,
    /// Of a line.
    file: Option<u32>,
    condition: Option<Result<Condition, String>>,
    /// Hits count after this.
    since: Position,
    /// What was logged up to here is not logged again.
    logged: Cell<Position>,
}

impl Watchlist {
    pub(super) fn can_stop(&self) -> bool {
        self.stops_at_raised || self.entries.iter().any(|entry| entry.breakpoint.message.is_none())
    }

    /// What comes after `position` is to happen anew.
    pub(super) fn branch(&self, position: Position) {
        self.entries.iter().for_each(|entry| entry.logged.update(|logged| logged.min(position)));
    }
}

impl Vm {
    pub(super) fn set_breakpoints(&mut self, breakpoints: Breakpoints) {
        let board = self.board;
        let debugger = self.debug_mut();
        let (old, since) = (std::mem::take(&mut debugger.watchlist.entries), debugger.here.position);
        for breakpoint in breakpoints.list {
            let known = old.iter().find(|entry| entry.breakpoint == breakpoint).cloned();
            if known.is_none() && breakpoint.hits.is_some() {
                // They lack its count.
                debugger.history.drop_checkpoints_after(since);
            }
            let entry = known.unwrap_or_else(|| {
                let file = match &breakpoint.location {
                    Location::Line(file, _) => Some(debugger.number_of(file.clone())),
                    Location::Function(_) => None,
                };
                let condition = breakpoint.condition.as_ref().map(|source| Condition::new(source, board));
                Rc::new(Entry { breakpoint, file, condition, since, logged: Cell::new(Position::of_beat(0)) })
            });
            debugger.watchlist.entries.push(entry);
        }
        debugger.watchlist.stops_at_raised = breakpoints.raised;
        debugger.watchlist.stops_at_uncaught = breakpoints.uncaught && debugger.is_watched;
        debugger.arming = None;
    }

    fn is_at(&self, entry: &Entry, code: &Code, index: usize, site: &Site) -> bool {
        match &entry.breakpoint.location {
            Location::Line(_, line) => {
                site.line == *line
                    && matches!(site.kind, Some(StopKind::Statement | StopKind::Continuation))
                    && entry.file == code.body.sites.as_ref().map(|sites| sites.origins.file)
            }
            // A function is not known by its class or its module.
            Location::Function(name) => {
                index == 0 && name.rsplit('.').next().map(str::as_bytes) == Some(self.qstr_bytes(code.name))
            }
        }
    }

    pub(super) fn has_breakpoint(&self, code: &Code, index: usize, site: &Site) -> bool {
        self.debug().watchlist.entries.iter().any(|entry| self.is_at(entry, code, index, site))
    }

    /// Counts and logs, and gives the reason to stop if there is one.
    pub(super) fn check_breakpoints(&mut self, event: Event<'_>) -> Option<Reason> {
        let debugger = self.debug();
        let is_heeded = debugger.goal.heeds_breakpoints(debugger.here.position);
        let (code, index, site) = match event {
            Event::Site { code, index, site } => (code, index, site),
            Event::Raise => return debugger.watchlist.stops_at_raised.then_some(Reason::Raised),
            Event::Beat { .. } => return None,
        };
        let mut ids = Vec::new();
        for place in 0..debugger.watchlist.entries.len() {
            let entry = &self.debug().watchlist.entries[place];
            if (is_heeded || entry.breakpoint.hits.is_some()) && self.is_at(entry, code, index, &site) {
                let entry = entry.clone();
                ids.extend(self.hit(&entry).then_some(entry.breakpoint.id));
            }
        }
        (!ids.is_empty()).then_some(Reason::Breakpoints(ids))
    }

    /// Says whether to stop.
    fn hit(&mut self, entry: &Entry) -> bool {
        let debugger = self.debug();
        let (here, is_journey) = (debugger.here.position, debugger.goal.is_journey());
        let Entry { breakpoint: Breakpoint { id, hits, message, .. }, condition, .. } = entry;
        if is_journey && message.is_some() && hits.is_none() {
            return false;
        }
        let holds = condition.as_ref().map_or(Ok(true), |it| self.test(it.as_ref().map_err(String::clone)?));
        match holds {
            Ok(true) => {}
            Ok(false) => return false,
            Err(error) => {
                if !is_journey {
                    self.log(entry, |_| format!("The breakpoint's condition failed: {error}"));
                }
                return message.is_none();
            }
        }
        if let Some(rule) = hits {
            if here <= entry.since {
                return false;
            }
            let counts = &mut self.debug_mut().progress.hits;
            let before = counts.iter().position(|(known, _)| known == id).map(|at| counts.swap_remove(at).1);
            let count = before.unwrap_or(0) + 1;
            counts.push((*id, count));
            if !rule.accepts(count) {
                return false;
            }
        }
        if let Some(message) = message.as_ref().filter(|_| !is_journey) {
            self.log(entry, |vm| vm.interpolate(message));
        }
        message.is_none()
    }

    fn log(&mut self, entry: &Entry, text: impl FnOnce(&mut Self) -> String) {
        let here = self.debug().here.position;
        if entry.logged.get() < here {
            entry.logged.set(here);
            let text = text(self);
            self.host.show_all();
            self.debug().client.borrow_mut().log(&text);
        }
    }

    fn interpolate(&mut self, mut message: &str) -> String {
        let mut text = String::new();
        while let Some(start) = message.find(['{', '}']) {
            text.push_str(&message[..start]);
            message = &message[start..];
            let is_doubled = message.starts_with("{{") || message.starts_with("}}");
            let mut depth = 0;
            let end = message.bytes().position(|byte| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth <= 0
            });
            match end.filter(|&end| end > 0 && !is_doubled) {
                Some(end) => {
                    text.push_str(&self.text_of_expression(&message[1..end]));
                    message = &message[end + 1..];
                }
                None => {
                    text.push_str(&message[..1]);
                    message = &message[1 + usize::from(is_doubled)..];
                }
            }
        }
        text + message
    }
}

impl Run<'_> {
    pub fn set_breakpoints(&mut self, breakpoints: Breakpoints) {
        self.vm.set_breakpoints(breakpoints);
    }
}
