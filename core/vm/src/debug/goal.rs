//! Where the run is heading, forwards or back, and which sites have to be armed for that.

use ferrule_compiler::debug::StopKind;

use super::events::Event;
use super::history::Position;
use super::stacks::FrameKey;
use super::{Leaving, Order, Reason, StackId};
use crate::code::Code;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// A search that finds nothing looks through this many times as many beats next.
const WIDENING: u64 = 8;

pub(super) enum Goal {
    Continue,
    /// The next line, or the next beat after this one if no line comes first.
    Pause(u64),
    /// The next line of this thread, or of any.
    Line(Option<StackId>, Reason),
    Step(Step),
    /// The first line after the earliest checkpoint.
    Beginning(Reason),
    Seek(Position, Reason),
    Search(Search),
}

/// To the next line in one of some frames.
pub(super) struct Step {
    stack: StackId,
    /// The outermost first.
    frames: Vec<FrameKey>,
    /// Whether it ends as soon as a call returns to one of them.
    is_out: bool,
    /// The coroutine of the task that is stepping.
    task: Option<Value>,
    is_in_script: bool,
}

/// For the last event of a kind before `origin`, in one stretch of the run after another.
pub(super) struct Search {
    wanted: Wanted,
    origin: Position,
    from: Position,
    until: Position,
    /// In beats.
    width: u64,
    found: Option<(Position, Reason)>,
}

enum Wanted {
    LineIn(Vec<FrameKey>),
    AnyLine,
    Breakpoint,
}

/// The sites that are armed, besides those of breakpoints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arming {
    None,
    /// In the code of the goal's frames.
    Frames,
    All,
}

impl Goal {
    pub(super) fn any_line(reason: Reason) -> Self {
        Self::Line(None, reason)
    }

    /// Whether the run is being replayed on the way to an earlier moment.
    pub(super) fn is_journey(&self) -> bool {
        matches!(self, Self::Beginning(_) | Self::Seek(..) | Self::Search(_))
    }

    pub(super) fn heeds_breakpoints(&self, here: Position) -> bool {
        match self {
            Self::Search(search) => matches!(search.wanted, Wanted::Breakpoint) && here < search.until,
            goal => !goal.is_journey(),
        }
    }

    fn frames(&self) -> &[FrameKey] {
        match self {
            Self::Step(Step { frames, .. }) | Self::Search(Search { wanted: Wanted::LineIn(frames), .. }) => {
                frames
            }
            _ => &[],
        }
    }

    /// The first beat that may concern it.
    fn first_beat(&self) -> u64 {
        match self {
            Self::Continue => u64::MAX,
            Self::Seek(target, _) => target.beat,
            Self::Search(search) => search.from.beat,
            _ => 0,
        }
    }

    fn arming(&self, beat: u64) -> Arming {
        match self {
            Self::Continue => Arming::None,
            Self::Pause(_) | Self::Line(..) | Self::Beginning(_) => Arming::All,
            Self::Step(_) => Arming::Frames,
            Self::Seek(until, _) | Self::Search(Search { until, .. }) if beat >= until.beat => Arming::All,
            Self::Search(search) if beat >= search.from.beat => match search.wanted {
                Wanted::LineIn(_) => Arming::Frames,
                Wanted::AnyLine => Arming::All,
                Wanted::Breakpoint => Arming::None,
            },
            Self::Seek(..) | Self::Search(_) => Arming::None,
        }
    }
}

impl Vm {
    pub(super) fn update_arming(&mut self) {
        let debugger = self.debug_mut();
        let (history, beat) = (&debugger.history, debugger.progress.beat);
        let next_edit = history.edits.get(debugger.progress.edits_done).map_or(u64::MAX, |it| it.0.beat);
        let arms_all = next_edit <= beat || history.wants_checkpoint();
        let arming = if arms_all { Arming::All } else { debugger.goal.arming(beat) };
        debugger.calm_until = if arms_all { 0 } else { next_edit.min(debugger.goal.first_beat()) };
        if debugger.arming.replace(arming) != Some(arming) {
            self.codes.iter().for_each(|code| self.arm(code));
        }
    }

    /// Also for code that was just loaded.
    pub(crate) fn arm(&self, code: &Code) {
        let Some(debugger) = self.debugger.as_ref().filter(|_| code.body.sites.is_some()) else { return };
        let arms_all = match debugger.arming {
            _ if debugger.progress.footprints.are_wanted(code) => true,
            Some(Arming::All) => true,
            Some(Arming::Frames) => debugger.goal.frames().iter().any(|frame| frame.runs(code)),
            _ => false,
        };
        code.body.arm(|index, site| arms_all || self.has_breakpoint(code, index, site));
        code.heed_traps(arms_all);
        self.recall_machine_code();
    }

    /// Whether the top frame is armed only because one of the goal's runs the same code, as in a recursion.
    pub(super) fn is_in_other_call(&self, code: &Code) -> bool {
        let debugger = self.debug();
        debugger.arming == Some(Arming::Frames)
            && !debugger.history.lacks_anchor
            && !debugger.goal.frames().contains(&self.top_key())
            && !debugger.progress.footprints.are_wanted(code)
    }

    fn set_goal(&mut self, goal: Goal) {
        let debugger = self.debug_mut();
        debugger.calm_until = 0;
        let names_frames = !debugger.goal.frames().is_empty() || !goal.frames().is_empty();
        (debugger.goal, debugger.arming) = (goal, debugger.arming.filter(|_| !names_frames));
    }

    pub(super) fn obey(&mut self, order: Order) -> Res<()> {
        let debugger = self.debug_mut();
        let (here, history) = (debugger.here.position, &mut debugger.history);
        history.trail.retain(|&earlier| earlier < here);
        match order {
            Order::StepIn(_) | Order::StepOver(_) | Order::StepOut(_) => history.trail.push(here),
            Order::StepBack(_) => {}
            _ => history.trail.clear(),
        }
        let goal = match order {
            Order::End => return self.leave_for(Leaving::ForGood),
            Order::StepBack(_) | Order::ReverseContinue => return self.turn_back(order),
            Order::Continue => Goal::Continue,
            Order::Pause => Goal::Pause(here.beat),
            Order::StepIn(stack @ StackId::Thread(_)) => Goal::Line(Some(stack), Reason::Step),
            Order::StepIn(stack) | Order::StepOver(stack) => self.step_goal(stack, false),
            Order::StepOut(stack) => self.step_goal(stack, true),
        };
        self.set_goal(goal);
        Ok(())
    }

    fn step_goal(&self, stack: StackId, is_out: bool) -> Goal {
        let mut frames = self.frame_keys(stack);
        if frames.is_empty() {
            return Goal::any_line(Reason::Step);
        }
        let is_in_script = self.debug().progress.outcome.is_none();
        frames.truncate(frames.len() - usize::from(is_out));
        Goal::Step(Step { stack, frames, is_out, task: self.task_coroutine(stack), is_in_script })
    }

    /// A step whose thread, task or script has ended goes to whichever line runs next.
    pub(super) fn review_step(&mut self) {
        let debugger = self.debug();
        let has_ended = match &debugger.goal {
            Goal::Line(Some(stack), _) => !self.exists(*stack),
            Goal::Step(step) => {
                !self.exists(step.stack)
                    || step.task.is_some_and(|coroutine| self.has_finished(coroutine))
                    || step.is_in_script && step.stack.is_main() && debugger.progress.outcome.is_some()
            }
            _ => false,
        };
        if has_ended {
            self.set_goal(Goal::any_line(Reason::Step));
            self.update_arming();
        }
    }

    fn turn_back(&mut self, order: Order) -> Res<()> {
        let debugger = self.debug_mut();
        let (here, history) = (debugger.here.position, &mut debugger.history);
        history.last_uncaught = None;
        let stack = match order {
            Order::StepBack(stack) => stack,
            _ if debugger.watchlist.can_stop() => return self.begin_search(Wanted::Breakpoint, here),
            _ => return self.go_to_beginning(),
        };
        if let Some(start) = history.trail.pop().filter(|&start| history.reaches(start)) {
            return self.seek(start, Reason::Step);
        }
        let frames = self.frame_keys(stack);
        self.begin_search(if frames.is_empty() { Wanted::AnyLine } else { Wanted::LineIn(frames) }, here)
    }

    pub(super) fn seek(&mut self, target: Position, reason: Reason) -> Res<()> {
        let Some(checkpoint) = self.debug().history.leading_to(target) else { return self.go_to_beginning() };
        self.set_goal(Goal::Seek(target, reason));
        self.leave_for(Leaving::For(checkpoint))
    }

    fn go_to_beginning(&mut self) -> Res<()> {
        let Some(first) = self.debug().history.first() else {
            self.set_goal(Goal::any_line(Reason::EdgeOfHistory));
            return Ok(());
        };
        self.set_goal(Goal::Beginning(if first.is_boot() { Reason::Entry } else { Reason::EdgeOfHistory }));
        self.leave_for(Leaving::For(first))
    }

    fn begin_search(&mut self, wanted: Wanted, origin: Position) -> Res<()> {
        // Lines are many, and slow to pass while they are armed, so that search starts narrow.
        let width = if matches!(wanted, Wanted::Breakpoint) { u64::MAX } else { 1 };
        self.search_on(Search { wanted, origin, from: origin, until: origin, width, found: None })
    }

    /// Goes to what was found, or through the stretch before the last one.
    fn search_on(&mut self, search: Search) -> Res<()> {
        if let Some((position, reason)) = search.found {
            return self.seek(position, reason);
        }
        let footprints = &self.debug().progress.footprints;
        let until = match &search.wanted {
            Wanted::LineIn(frames) => {
                frames.iter().map(|frame| footprints.idle_since(frame.bytecode, search.from)).max()
            }
            _ => None,
        };
        let until = until.unwrap_or(search.from);
        // Where they were last seen, the line is likely to be close.
        let width = if until < search.from { 1 } else { search.width };
        let Some(checkpoint) = self.debug().history.before(until) else {
            return match search.wanted {
                Wanted::LineIn(_) => self.begin_search(Wanted::AnyLine, search.origin),
                _ => self.go_to_beginning(),
            };
        };
        let from = Position::of_beat(until.beat.saturating_sub(width)).max(checkpoint.position);
        let width = width.saturating_mul(WIDENING);
        self.set_goal(Goal::Search(Search { from, until, width, ..search }));
        self.leave_for(Leaving::For(checkpoint))
    }

    /// Gives the reason to stop at this event, if there is one. `hit` is that of the breakpoints.
    pub(super) fn pursue_goal(&mut self, event: Event<'_>, hit: Option<Reason>) -> Res<Option<Reason>> {
        let (is_line, is_return) = match event {
            Event::Site { site, .. } => (site.kind == Some(StopKind::Statement), site.kind.is_none()),
            _ => (false, false),
        };
        let top = (is_line || is_return).then(|| self.top_key());
        let stack = self.current_stack();
        let debugger = self.debug_mut();
        let here = debugger.here.position;
        let place_among = |frames: &[FrameKey]| frames.iter().rposition(|frame| Some(*frame) == top);
        Ok(match &mut debugger.goal {
            Goal::Beginning(reason) => is_line.then(|| reason.clone()),
            Goal::Seek(target, reason) => (here >= *target).then(|| reason.clone()),
            Goal::Search(search) if here < search.until => {
                let found = match &search.wanted {
                    Wanted::LineIn(frames) => {
                        (is_line && place_among(frames).is_some()).then_some(Reason::Step)
                    }
                    Wanted::AnyLine => is_line.then_some(Reason::Step),
                    Wanted::Breakpoint => hit,
                };
                if let Some(reason) = found.filter(|_| here >= search.from) {
                    search.found = Some((here, reason));
                }
                None
            }
            Goal::Search(_) => {
                if let Goal::Search(search) = std::mem::replace(&mut debugger.goal, Goal::Continue) {
                    self.search_on(search)?;
                }
                None
            }
            Goal::Line(_, Reason::Entry) if is_line => Some(Reason::Entry),
            _ if hit.is_some() => hit,
            Goal::Continue => None,
            Goal::Pause(beat) => {
                let is_stuck =
                    matches!(event, Event::Beat { is_waiting } if is_waiting || here.beat > *beat + 1);
                (is_line || is_stuck).then_some(Reason::Pause)
            }
            Goal::Line(wanted, reason) => {
                (is_line && wanted.is_none_or(|wanted| wanted == stack)).then(|| reason.clone())
            }
            Goal::Step(step) => place_among(&step.frames).and_then(|place| {
                // The calls above it are over, and a new one of the same function is not theirs.
                let above = step.frames.split_off(place + 1);
                step.frames.extend(above.into_iter().filter(|frame| frame.is_generator()));
                (is_line || step.is_out).then_some(Reason::Step)
            }),
        })
    }
}
