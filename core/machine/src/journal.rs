//! Records what a [`Host`] tells a run, so that the run can be wound back and told the same again.
//!
//! Calls are numbered, and only an answer other than the usual one is kept. Until the run is back at the
//! furthest call that it made, nothing reaches the host but what it shows of the board.

mod files;
mod recorder;

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::{Handle, Host};

/// What an answer takes, besides any bytes that it holds.
const ANSWER_BYTES: usize = 64;

#[derive(Clone, Default)]
pub struct Journal(Rc<RefCell<Pages>>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attendance {
    #[default]
    Watched,
    /// On the way to an earlier moment: the host is not shown the board either.
    Unwatched,
    /// For work that will be undone: nothing is recorded, nothing waits, and the host is only read.
    Inert,
}

/// A place in the journal.
#[derive(Clone, Debug, Default)]
pub struct Bookmark {
    calls: u64,
    /// How often the run has been told the time.
    readings: usize,
    /// The last time that the run was told.
    now: Duration,
    /// How often each pin has changed, by its number.
    pub pin_changes: Vec<u64>,
}

/// What inert work wanted of the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wishes {
    pub effect: bool,
    pub input: bool,
}

struct Answer {
    call: u64,
    value: Box<dyn Any>,
    bytes: usize,
}

#[derive(Default)]
struct Pages {
    attendance: Attendance,
    at: Bookmark,
    /// How many calls had been made when the run was wound back.
    furthest: u64,
    /// In nanoseconds. A program can ask for the time so often that it needs a list of its own.
    times: VecDeque<u64>,
    forgotten_times: usize,
    answers: VecDeque<Answer>,
    /// The first of `answers` that is not behind the run.
    next: usize,
    bytes: usize,
    is_closed: bool,
    /// How many calls it took to make the last change to the computer's files.
    last_change: u64,
    /// The first and the last call on each of the computer's files that is open, and on each that was.
    open_files: BTreeMap<Handle, (u64, u64)>,
    closed_files: Vec<(u64, u64)>,
    wishes: Wishes,
    held_since: Option<Instant>,
    /// Real time that the run is not to notice.
    held: Duration,
}

impl Pages {
    fn is_replaying(&self) -> bool {
        self.at.calls < self.furthest
    }

    /// Whether a call has only to be made and counted.
    #[inline]
    fn is_plain(&self) -> bool {
        !self.is_replaying() && self.attendance != Attendance::Inert && self.held_since.is_none()
    }

    /// Counts the call if it was made before, and gives its answer.
    fn recall<T: Clone + 'static>(&mut self, usual: &Option<T>) -> Option<T> {
        if !self.is_replaying() {
            return None;
        }
        let kept = self.answers.get(self.next).filter(|answer| answer.call == self.at.calls);
        let Some(value) = kept.map_or_else(|| usual.clone(), |it| it.value.downcast_ref().cloned()) else {
            // The run has gone another way, so what is recorded no longer applies.
            self.branch();
            return None;
        };
        self.next += usize::from(kept.is_some());
        self.at.calls += 1;
        Some(value)
    }

    /// For the call that is about to be counted.
    fn keep(&mut self, value: Box<dyn Any>, bytes: usize) {
        if !self.is_closed {
            self.answers.push_back(Answer { call: self.at.calls, value, bytes: ANSWER_BYTES + bytes });
            self.bytes += ANSWER_BYTES + bytes;
            self.next += 1;
        }
    }

    #[inline]
    fn read_clock(&mut self, host: &mut dyn Host) {
        self.at.now = match self.times.get(self.at.readings - self.forgotten_times) {
            Some(&nanos) => Duration::from_nanos(nanos),
            None => {
                self.release_clock();
                let now = host.now().saturating_sub(self.held);
                match self.is_closed {
                    true => self.forgotten_times += 1,
                    false => self.times.push_back(now.as_nanos() as u64),
                }
                now
            }
        };
        self.at.readings += 1;
    }

    fn drop_answers(&mut self, range: std::ops::Range<usize>) {
        self.bytes -= self.answers.drain(range).map(|answer| answer.bytes).sum::<usize>();
        self.find_next();
    }

    fn find_next(&mut self) {
        self.next = self.answers.partition_point(|answer| answer.call < self.at.calls);
    }

    fn branch(&mut self) {
        self.furthest = self.at.calls;
        self.times.truncate(self.at.readings - self.forgotten_times);
        self.drop_answers(self.next..self.answers.len());
        self.open_files.retain(|_, (first, _)| *first < self.furthest);
        self.closed_files.retain(|(first, _)| *first < self.furthest);
    }

    /// Whether the run has been further, if only to read the clock.
    fn has_future(&self) -> bool {
        self.is_replaying() || self.at.readings < self.forgotten_times + self.times.len()
    }

    #[inline]
    fn release_clock(&mut self) {
        if let Some(since) = self.held_since.take() {
            self.held += since.elapsed();
        }
    }
}

impl Journal {
    /// Gives the host for the run.
    pub fn record(&self, host: Box<dyn Host>) -> Box<dyn Host> {
        Box::new(recorder::Recorder::new(self.clone(), host))
    }

    /// Gives what it was.
    pub fn attend(&self, attendance: Attendance) -> Attendance {
        std::mem::replace(&mut self.0.borrow_mut().attendance, attendance)
    }

    pub fn bookmark(&self) -> Bookmark {
        self.0.borrow().at.clone()
    }

    /// For a run that was put back in the state that it had at the bookmark.
    pub fn turn_to(&self, bookmark: &Bookmark) {
        let mut pages = self.0.borrow_mut();
        pages.furthest = pages.furthest.max(pages.at.calls);
        pages.at.clone_from(bookmark);
        pages.find_next();
    }

    pub fn is_replaying(&self) -> bool {
        self.0.borrow().has_future()
    }

    /// Whether the computer's files are as they were at this point of the run.
    pub fn can_branch(&self) -> bool {
        let pages = self.0.borrow();
        let mut uses = pages.open_files.values().chain(&pages.closed_files);
        pages.last_change <= pages.at.calls
            && !uses.any(|&(first, last)| (first + 1..=last).contains(&pages.at.calls))
    }

    /// Forgets what is ahead, so that the run can go another way.
    pub fn branch(&self) {
        self.0.borrow_mut().branch();
    }

    pub fn forget_before(&self, bookmark: &Bookmark) {
        let mut pages = self.0.borrow_mut();
        let count = pages.answers.partition_point(|answer| answer.call < bookmark.calls);
        let readings = bookmark.readings - std::mem::replace(&mut pages.forgotten_times, bookmark.readings);
        pages.times.drain(..readings);
        pages.drop_answers(0..count);
        pages.closed_files.retain(|(_, last)| *last >= bookmark.calls);
    }

    /// For a run that will never go back.
    pub fn close(&self) {
        self.forget_before(&self.bookmark());
        self.0.borrow_mut().is_closed = true;
    }

    pub fn bytes(&self) -> usize {
        let pages = self.0.borrow();
        pages.bytes + pages.times.len() * size_of::<u64>()
    }

    pub fn take_wishes(&self) -> Wishes {
        std::mem::take(&mut self.0.borrow_mut().wishes)
    }

    /// Stops the host's clock for the run, until the run next gets something new from the host.
    pub fn hold_clock(&self) {
        self.0.borrow_mut().held_since.get_or_insert_with(Instant::now);
    }

    /// Lets the clock go on now, unless the run has yet to catch up.
    pub fn release_clock(&self) {
        let mut pages = self.0.borrow_mut();
        if !pages.has_future() {
            pages.release_clock();
        }
    }
}
