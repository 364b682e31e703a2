//! Positions in a run, and the checkpoints from which it can be run again.

use std::cmp::Reverse;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ferrule_machine::{Attendance, Bookmark};

use super::evaluate::Edit;
use super::goal::Goal;
use super::snapshot::Snapshot;
use super::waits::Leap;
use super::{Progress, Run};
use crate::interpreter::Resume;
use crate::vm::Vm;

/// What a beat costs the host, in units of the budget.
const BEAT_EFFORT: i64 = 300;
/// The least effort between two checkpoints, which takes the host a few milliseconds.
pub(super) const INTERVAL: i64 = 30_000_000;
/// The run also gets this many times as long as the last checkpoint took. Where they lie changes nothing in it.
const RUN_PER_COPY: u32 = 40;
/// Or only this many times, where a step back would take longer than `LONG_REPLAY`.
const RUN_PER_LARGE_COPY: u32 = 12;
const LONG_REPLAY: Duration = Duration::from_millis(30);
/// On the way back, where the next step back is likely to need one.
const REPLAY_PER_COPY: u32 = 3;
/// How many sites a checkpoint that is due may find inside a built-in, before it waits for another interval.
const PATIENCE: u32 = 1000;

const MAX_CHECKPOINTS: usize = 40;
const MAX_CHECKPOINT_BYTES: usize = 256 << 20;
const MAX_JOURNAL_BYTES: usize = 48 << 20;

/// An event's place in the run. Nothing in it depends on which sites are armed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub(super) beat: u64,
    /// All that the code has cost the budget.
    work: i64,
    /// A return can cost nothing.
    depth: Reverse<usize>,
    /// Among the events at one op.
    rank: u32,
}

impl Position {
    pub(super) fn of_beat(beat: u64) -> Self {
        Self { beat, work: i64::MIN, ..Self::default() }
    }

    pub(super) fn just_after(self) -> Self {
        Self { rank: self.rank + 1, ..self }
    }
}

pub(super) struct Checkpoint {
    /// The events from here on come after it.
    pub(super) position: Position,
    snapshot: Snapshot,
    progress: Progress,
    bookmark: Bookmark,
    resume: Resume,
    /// Takes the place of `resume` inside a wait.
    pub(super) leap: Option<Leap>,
}

impl Progress {
    #[inline]
    pub(super) fn effort(&self) -> i64 {
        self.spent + self.beat as i64 * BEAT_EFFORT
    }
}

impl Checkpoint {
    /// The effort at which the one after it is due.
    fn next_due(&self) -> i64 {
        self.progress.effort() + INTERVAL
    }

    pub(super) fn is_boot(&self) -> bool {
        matches!(self.resume, Resume::Boot) && self.leap.is_none()
    }
}

#[derive(Default)]
pub(super) struct History {
    /// The earliest first.
    checkpoints: Vec<Rc<Checkpoint>>,
    due: i64,
    not_before: Option<Instant>,
    /// Above zero while a checkpoint is wanted.
    patience: u32,
    /// The last checkpoint was inside a wait, so the next wait needs a nearer anchor.
    pub(super) lacks_anchor: bool,
    /// Why the run can never go back.
    closed: Option<&'static str>,
    /// What the user changed, in order.
    pub(super) edits: Vec<(Position, Rc<Edit>)>,
    /// Where each of the steps began that led here.
    pub(super) trail: Vec<Position>,
    /// Where the last uncaught exception that the run stopped for was raised, and where it is reported.
    pub(super) last_uncaught: Option<(Position, Position)>,
}

impl History {
    pub(super) fn is_empty(&self) -> bool {
        self.checkpoints.is_empty()
    }

    #[inline]
    pub(super) fn is_due(&self, progress: &Progress) -> bool {
        progress.effort() >= self.due
    }

    /// After a state was copied, which began at `start`.
    fn rest(&mut self, checkpoint: &Checkpoint, start: Instant, goal: &Goal) {
        (self.due, self.patience) = (checkpoint.next_due(), 0);
        // The host may have been busy with something else, and the next copy will share most of this one.
        let most = Duration::from_nanos(checkpoint.snapshot.bytes() as u64 / 5);
        let copy = start.elapsed().min(most);
        let run = (copy * RUN_PER_COPY).min(LONG_REPLAY).max(copy * RUN_PER_LARGE_COPY);
        self.not_before = Some(start + if goal.is_journey() { copy * REPLAY_PER_COPY } else { run });
        self.lacks_anchor = checkpoint.leap.is_some();
    }

    pub(super) fn wants_checkpoint(&self) -> bool {
        self.patience > 0
    }

    pub(super) fn reaches(&self, position: Position) -> bool {
        self.checkpoints.first().is_some_and(|first| first.position <= position)
    }

    pub(super) fn first(&self) -> Option<Rc<Checkpoint>> {
        self.checkpoints.first().cloned()
    }

    fn count_up_to(&self, position: Position) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.position <= position)
    }

    /// The last one from which the run comes to the event at `position`.
    pub(super) fn leading_to(&self, position: Position) -> Option<Rc<Checkpoint>> {
        self.checkpoints[..self.count_up_to(position)].last().cloned()
    }

    /// The last one with something between it and `position`.
    pub(super) fn before(&self, position: Position) -> Option<Rc<Checkpoint>> {
        self.checkpoints.iter().rfind(|checkpoint| checkpoint.position < position).cloned()
    }

    /// The last one that is outside any wait, and before the wait with this number.
    pub(super) fn before_wait(&self, number: u64) -> Option<Rc<Checkpoint>> {
        self.checkpoints.iter().rfind(|it| it.leap.is_none() && it.progress.waits < number).cloned()
    }

    /// Also those that are reached by way of it.
    fn drop_first(&mut self) {
        let next = self.checkpoints.iter().skip(1).find(|it| it.leap.is_none()).map(|it| it.position);
        self.checkpoints.retain(|it| {
            let start = it.leap.as_ref().map_or(it.position, |leap| leap.anchor.position);
            next.is_some_and(|next| next <= start)
        });
    }

    pub(super) fn drop_checkpoints_after(&mut self, position: Position) {
        self.checkpoints.truncate(self.count_up_to(position));
    }

    /// Forgets what comes after `position`, where `edits_done` edits have been made.
    pub(super) fn branch(&mut self, position: Position, edits_done: usize) {
        self.drop_checkpoints_after(position);
        self.edits.truncate(edits_done);
        self.last_uncaught = self.last_uncaught.map(|(raised, reported)| (raised, reported.min(position)));
    }

    fn thin(&mut self, now: i64) {
        let bytes = |all: &[Rc<Checkpoint>]| all.iter().map(|it| it.snapshot.own_bytes()).sum::<usize>();
        while self.checkpoints.len() > MAX_CHECKPOINTS || bytes(&self.checkpoints) > MAX_CHECKPOINT_BYTES {
            let efforts = Vec::from_iter(self.checkpoints.iter().map(|it| it.progress.effort()));
            let Some(place) = least_useful(&efforts, now) else { return };
            self.checkpoints.remove(place);
        }
    }
}

/// The one that is closest to its neighbours, for how far it is from `now`. The first and the last stay.
fn least_useful(efforts: &[i64], now: i64) -> Option<usize> {
    let worth =
        |at: usize| (efforts[at + 1] - efforts[at - 1]) as f64 / (efforts[at].abs_diff(now) + 1) as f64;
    (1..efforts.len().saturating_sub(1)).min_by(|&left, &right| worth(left).total_cmp(&worth(right)))
}

impl Vm {
    /// Of an event in the running op.
    pub(super) fn event_position(&self, rank: u32) -> Position {
        let progress = &self.debug().progress;
        let work = progress.spent + self.uncounted_cost();
        Position { beat: progress.beat, work, depth: Reverse(self.frames.depth()), rank }
    }

    pub(super) fn begin_history(&mut self) {
        if self.is_watched() {
            self.take_checkpoint(Position::of_beat(0), Resume::Boot, None);
        } else {
            self.close_history("the program was started without debugging");
        }
    }

    fn close_history(&mut self, why: &'static str) {
        let debugger = self.debug_mut();
        debugger.history = History { closed: Some(why), due: i64::MAX, ..History::default() };
        debugger.progress.edits_done = 0;
        debugger.journal.close();
    }

    /// Before the first socket is made: a checkpoint would also keep it open.
    pub(crate) fn debug_network(&mut self) {
        if self.debugger.as_ref().is_some_and(|it| it.history.closed.is_none()) {
            self.close_history("the program has used the network, which cannot be replayed");
        }
    }

    /// At a beat: asks for a checkpoint if one is due, and forgets the distant past if it takes too much.
    pub(super) fn review_history(&mut self) {
        let debugger = self.debug_mut();
        let (history, effort) = (&mut debugger.history, debugger.progress.effort());
        if effort < history.due {
            return;
        }
        while debugger.journal.bytes() > MAX_JOURNAL_BYTES && !debugger.journal.is_replaying() {
            history.drop_first();
            let first = history.checkpoints.first().map(|first| first.bookmark.clone());
            debugger.journal.forget_before(&first.unwrap_or_else(|| debugger.journal.bookmark()));
        }
        history.due = history.leading_to(debugger.here.position).map_or(0, |last| last.next_due());
        if history.not_before.is_some_and(|time| Instant::now() < time) {
            history.due = history.due.max(effort + INTERVAL / 8);
        } else if effort >= history.due {
            (history.due, history.patience) = (effort + INTERVAL, PATIENCE);
        }
    }

    /// At a trap, before the site of this rank.
    pub(super) fn offer_checkpoint(&mut self, rank: u32) {
        let history = &self.debug().history;
        if history.wants_checkpoint() || history.lacks_anchor {
            match self.place_in_script() {
                Some(place) => self.take_checkpoint(self.event_position(rank), Resume::Script(place), None),
                None => self.debug_mut().history.patience = history.patience.saturating_sub(1),
            }
        }
    }

    pub(super) fn take_checkpoint(&mut self, position: Position, resume: Resume, leap: Option<Leap>) {
        let (start, snapshot) = (Instant::now(), self.snapshot());
        let debugger = self.debug_mut();
        debugger.progress.footprints.start_afresh(position);
        let (progress, bookmark) = (debugger.progress.clone(), debugger.journal.bookmark());
        let (history, effort) = (&mut debugger.history, progress.effort());
        let checkpoint = Rc::new(Checkpoint { position, snapshot, progress, bookmark, resume, leap });
        history.rest(&checkpoint, start, &debugger.goal);
        history.checkpoints.retain(|known| known.position != position);
        history.checkpoints.insert(history.count_up_to(position), checkpoint);
        history.thin(effort);
        debugger.arming = None;
        self.update_arming();
    }

    /// Once the run has unwound. Gives where it is to go on.
    pub(super) fn take_up(&mut self, checkpoint: Rc<Checkpoint>) -> Resume {
        let start = checkpoint.leap.as_ref().map_or(&checkpoint, |leap| &leap.anchor).clone();
        self.debug_mut().leaps_to = checkpoint.leap.is_some().then_some(checkpoint);
        self.return_to_state(&start);
        start.resume.clone()
    }

    pub(super) fn return_to_state(&mut self, checkpoint: &Checkpoint) {
        let start = Instant::now();
        self.restore(&checkpoint.snapshot);
        let debugger = self.debug_mut();
        debugger.progress.clone_from(&checkpoint.progress);
        debugger.journal.turn_to(&checkpoint.bookmark);
        debugger.journal.attend(Attendance::Unwatched);
        debugger.history.rest(checkpoint, start, &debugger.goal);
        (debugger.arming, debugger.went_back) = (None, true);
        self.update_arming();
    }
}

impl Run<'_> {
    /// Whether it is being replayed on the way to an earlier moment, and so is not to be looked at.
    pub fn is_going_back(&self) -> bool {
        self.vm.debug().goal.is_journey()
    }

    /// The error says why the run cannot go back.
    pub fn check_way_back(&self) -> Result<(), &'static str> {
        let history = &self.vm.debug().history;
        let forgotten = history.is_empty().then_some("the program has read more than can be remembered");
        history.closed.or(forgotten).map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_way_back_in_proportion_to_its_distance() {
        let mut kept = Vec::new();
        for now in 0..10_000 {
            kept.push(now);
            if kept.len() > MAX_CHECKPOINTS {
                kept.remove(least_useful(&kept, now).unwrap());
            }
            assert_eq!(kept[0], 0);
            assert!(kept.windows(2).all(|pair| pair[1] - pair[0] <= 1 + (now - pair[1])), "{kept:?}");
        }
    }
}
