//! The profiler: which lines take the heap and the board's time.
//!
//! It only looks on, so a profiled run does just what a plain one does. The interpreter has a second copy of its
//! loop that calls [`Vm::profile_op`], and the heap reports from the paths that a policy would make it take.

mod heap;
mod ledger;
pub mod report;
mod timeline;

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use self::heap::HeapWatch;
use self::ledger::{FunctionId, Ledger};
use self::report::{Cost, Location, Profile};
use crate::clock;
use crate::code::Code;
use crate::interpreter::Frames;
use crate::vm::Vm;

#[derive(Clone, Default)]
pub(crate) struct Profiler {
    ledger: Ledger,
    heap: HeapWatch,
    /// Tells that the program is still on the same line, without a look at the whole stack.
    position: Position,
    /// The board's time, and the part that it slept, up to which the ledger is charged.
    now_ns: u64,
    slept_ns: u64,
    /// By the address of the code, which the `Rc` keeps from being used again. Frozen code has no account.
    accounts: FxHashMap<usize, (Rc<Code>, Option<FunctionId>)>,
    /// Kept for its capacity.
    stack: Vec<FunctionId>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Position {
    thread: u32,
    depth: usize,
    code: usize,
    line: u32,
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

impl Profiler {
    fn account(&mut self, vm: &Vm, code: &Rc<Code>) -> Option<FunctionId> {
        let open = || {
            let file = vm.qstr_text(code.file);
            let places = &code.body.places;
            // A project's own file may have the name of a frozen one, but has line numbers.
            let is_frozen =
                vm.modules.thawed.contains(&file.as_str()) && places.iter().all(|place| place.line <= 1);
            let line = places.iter().map(|place| place.source_line).min().unwrap_or(0);
            let at = Location { file, line, function: vm.qstr_text(code.name) };
            (code.clone(), (!is_frozen).then(|| self.ledger.function(at)))
        };
        self.accounts.entry(Rc::as_ptr(code).addr()).or_insert_with(open).1
    }

    /// Goes to the innermost line in `frames` that is the program's own. False if there is none.
    fn follow(&mut self, vm: &Vm, frames: &Frames) -> bool {
        let mut innermost = 0;
        self.stack.clear();
        for (code, place) in frames.places() {
            if let Some(function) = self.account(vm, code) {
                self.stack.push(function);
                innermost = place.source_line;
            }
        }
        self.ledger.move_to(&self.stack, innermost);
        !self.stack.is_empty()
    }

    /// `ahead` is what the clock has counted already of the op that is about to run.
    fn charge_time(&mut self, vm: &mut Vm, ahead: Duration) {
        let time_ns = nanos(vm.uptime().saturating_sub(ahead)).saturating_sub(self.now_ns);
        let slept_ns = nanos(vm.machine.clock.slept);
        let sleep_ns = slept_ns.saturating_sub(self.slept_ns).min(time_ns);
        (self.now_ns, self.slept_ns) = (self.now_ns + time_ns, slept_ns);
        self.ledger.charge(Cost { time_ns, sleep_ns, ..Cost::default() });
    }

    /// Closes the account of the line that was left, if one was. Tells whether a frame was pushed since.
    fn catch_up(&mut self, vm: &mut Vm, ahead: Duration) -> bool {
        let position = vm.position();
        if position == self.position {
            return false;
        }
        self.charge_time(vm, ahead);
        // While no thread runs, the time is that of one that waits.
        _ = self.follow(vm, &vm.frames) || vm.threads.frames().any(|frames| self.follow(vm, frames));
        let before = std::mem::replace(&mut self.position, position);
        before.thread == position.thread
            && (before.depth < position.depth
                || before.depth == position.depth && before.code != position.code)
    }
}

impl Vm {
    fn position(&self) -> Position {
        let top = self.frames.places().next_back();
        let (code, line) = top.map_or((0, 0), |(code, place)| (Rc::as_ptr(code).addr(), place.source_line));
        Position { thread: self.threads.current, depth: self.frames.depth(), code, line }
    }

    /// Does nothing unless the run is profiled, and the board has booted.
    #[inline(always)]
    fn with_profiler(&mut self, work: impl FnOnce(&mut Profiler, &mut Self)) {
        if let Some(mut profiler) = self.profiler.take_if(|_| self.heap.is_traced()) {
            work(&mut profiler, self);
            self.profiler = Some(profiler);
        }
    }

    /// Once the board has booted, and again after each reset.
    pub(crate) fn start_profile(&mut self) {
        if let Some(profiler) = &mut self.profiler {
            profiler.heap.start(&mut self.heap, profiler.now_ns);
        }
    }

    /// Before the top frame's op runs.
    #[inline(never)]
    pub(crate) fn profile_op(&mut self) {
        self.with_profiler(|profiler, vm| {
            if vm.position() == profiler.position {
                return;
            }
            let frame = vm.frames.top();
            let (at, code) = (frame.position(), frame.code.clone());
            let place = code.body.places[at];
            let before = at.checked_sub(1).map_or(0, |previous| code.body.places[previous].cost);
            let own_cost = if vm.board.hosted { 0 } else { place.cost - before.max(place.cost_before_line) };
            let is_call = profiler.catch_up(vm, clock::duration_of(own_cost.into())) && at == 0;
            // A frame in which a thread waits has no line.
            if is_call
                && profiler.position.code == Rc::as_ptr(&code).addr()
                && let Some(function) = profiler.account(vm, &code)
            {
                profiler.ledger.count_call(function);
            }
        });
    }

    /// After the frames, or the top one's place, changed other than by an op's start.
    #[inline(always)]
    pub(crate) fn profile_frames(&mut self) {
        if self.profiler.is_some() {
            self.catch_profile_up();
        }
    }

    #[cold]
    fn catch_profile_up(&mut self) {
        self.with_profiler(|profiler, vm| _ = profiler.catch_up(vm, Duration::ZERO));
    }

    pub(crate) fn finish_profile(&mut self) -> Option<Profile> {
        let mut profiler = self.profiler.take()?;
        profiler.charge_time(self, Duration::ZERO);
        let Profiler { ledger, mut heap, now_ns, .. } = *profiler;
        let mut lines = ledger.lines();
        for holder in heap.finish(self, &ledger, now_ns) {
            let Some(Location { file, line, .. }) = &holder.at else { continue };
            if let Ok(found) = lines.binary_search_by_key(&(file, line), |it| (&it.at.file, &it.at.line)) {
                lines[found].live += holder.bytes;
            }
        }
        Some(Profile {
            board: self.board.name.into(),
            total: ledger.total,
            outside: ledger.outside(),
            heap: heap.summary,
            lines,
            functions: ledger.into_functions(),
            samples: heap.timeline.samples,
            memory_errors: heap.failures,
        })
    }
}
