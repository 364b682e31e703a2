//! Stopping at an exception: when it is raised, or once it is known that nothing catches it.

use super::events::Event;
use super::history::Position;
use super::{Here, Reason, Trouble};
use crate::code::op::Op;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const REMEMBERED: usize = 16;

/// The latest exceptions, each with where it first came to the program's own code.
#[derive(Clone, Default)]
pub(super) struct Raises {
    exceptions: [Value; REMEMBERED],
    positions: [Position; REMEMBERED],
    newest: usize,
    /// The last exception to be unwound, and how many frames there were.
    unwinding: (Value, usize),
}

impl Raises {
    #[inline]
    fn place_of(&self, exception: Value) -> Option<usize> {
        let mut newest_first = (1..=REMEMBERED).rev().map(|step| (self.newest + step) % REMEMBERED);
        newest_first.find(|&place| self.exceptions[place] == exception)
    }

    #[inline(always)]
    fn add(&mut self, exception: Value, position: Position) {
        self.newest = (self.newest + 1) % REMEMBERED;
        (self.exceptions[self.newest], self.positions[self.newest]) = (exception, position);
    }
}

impl Vm {
    /// An exception has come to the top frame.
    #[inline(never)]
    pub(crate) fn debug_unwind(&mut self, exception: Value) -> Res<()> {
        if !self.is_heeded()? || exception == self.rom.generator_exit {
            return Ok(());
        }
        let is_calm = self.debug().is_calm(self.debug().progress.beat);
        if !is_calm {
            self.review_step();
        }
        let (frame, depth) = (self.frames.top(), self.frames.depth());
        let (op, is_own) = (frame.op(), frame.code.body.sites.is_some());
        let is_passed_on = matches!(op, Op::EndFinally { .. } | Op::Reraise { .. });
        let has_traceback = self.traceback_len(self.native_part(exception)) > 0;
        let raises = &mut self.debug_mut().progress.raises;
        let (last, last_depth) = std::mem::replace(&mut raises.unwinding, (exception, depth));
        // With no heap for a traceback, only the depth tells a new exception from the last one.
        let is_new = !(has_traceback || is_passed_on || last == exception && depth < last_depth);
        let is_raised_anew = is_new || is_own && matches!(op, Op::Raise { .. } | Op::RaiseFrom { .. });
        if !is_raised_anew && raises.place_of(exception).is_some() {
            return Ok(());
        }
        if !is_own || is_passed_on {
            // An earlier one had its address.
            raises.exceptions.iter_mut().filter(|it| **it == exception).for_each(|it| *it = Value::NULL);
            return Ok(());
        }
        let position = self.event_position(u32::MAX);
        let debugger = self.debug_mut();
        debugger.progress.raises.add(exception, position);
        if !is_calm || debugger.watchlist.stops_at_raised {
            debugger.here = Here { position, line: None, trouble: Some(Trouble::Exception(exception)) };
            self.event(Event::Raise)?;
        }
        // With no way back to here, this is the last chance to show the frames.
        if self.debug().history.is_empty() && self.cannot_be_caught(exception) {
            self.debug_uncaught(exception)?;
        }
        Ok(())
    }

    fn cannot_be_caught(&self, exception: Value) -> bool {
        let ends_loop = [types::STOP_ITERATION, types::STOP_ASYNC_ITERATION];
        let built_ins_catch = [types::ATTRIBUTE_ERROR, types::INDEX_ERROR];
        let is_among = |classes: &[Value]| classes.iter().any(|&class| self.is_instance(exception, class));
        let name = self.qstr_bytes(self.frames.top().code.name);
        let is_asked_for = is_among(&ends_loop) || is_among(&built_ins_catch) && name.starts_with(b"__get");
        !is_asked_for && !self.frames.may_catch()
    }

    /// Before an exception is reported. The run goes back to where it was raised, and stops there.
    pub(crate) fn debug_uncaught(&mut self, exception: Value) -> Res<()> {
        // A script that does not compile has nothing to look at.
        let has_code = self.codes.iter().next().is_some();
        if !self.is_heeded()? || !has_code || self.is_instance(exception, types::SYSTEM_EXIT) {
            return Ok(());
        }
        let now = self.event_position(u32::MAX);
        let debugger = self.debug_mut();
        let (raises, history) = (&debugger.progress.raises, &mut debugger.history);
        let origin = raises.place_of(exception).map(|place| raises.positions[place]);
        if debugger.watchlist.stops_at_uncaught && !debugger.goal.is_journey() {
            // The run comes here again from that stop, and maybe past others that it has stopped for.
            if history
                .last_uncaught
                .is_some_and(|(raised, reported)| now <= reported || origin == Some(raised))
            {
                return Ok(());
            }
            history.last_uncaught = Some((origin.unwrap_or(now), now));
            if let Some(origin) = origin.filter(|&origin| history.reaches(origin)) {
                return self.seek(origin, Reason::Uncaught);
            }
        }
        self.stop_in_place(if origin == Some(now) {
            Trouble::Exception(exception)
        } else {
            Trouble::Unwound(exception)
        })
    }

    /// Before a fault ends the run.
    pub(crate) fn debug_fault(&mut self, cause: String) -> Res<()> {
        if self.is_heeded()? { self.stop_in_place(Trouble::Fault(cause)) } else { Ok(()) }
    }

    fn stop_in_place(&mut self, trouble: Trouble) -> Res<()> {
        let position = self.event_position(u32::MAX);
        let debugger = self.debug_mut();
        debugger.here = Here { position, line: None, trouble: Some(trouble) };
        if debugger.goal.is_journey() || !debugger.watchlist.stops_at_uncaught {
            return self.event(Event::Beat { is_waiting: false });
        }
        self.redo_edits();
        self.stop(Reason::Uncaught)
    }
}
