//! Threads, waiting, and scheduled callbacks. Threads take turns on the one interpreter, at jumps.
//!
//! A thread whose frames are all that it has is parked whole. One that has to wait inside a built-in
//! runs the parked ones from there, and is itself held until that built-in ends.

pub(super) mod resume;

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use ferrule_machine::Stream;

use super::frames::{Exit, Frames};
use crate::code::Code;
use crate::heap::{Span, THREAD_STACKS};
use crate::modules::rp2::state_machine::Awaited;
use crate::native::Args;
use crate::protocol::Style;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

pub(crate) const MAIN_THREAD: u32 = 1;
const REGISTER_BYTES_PER_THREAD: u32 = 128 << 10;
/// For hard interrupt handlers while no thread runs. A board with interrupts has too few threads to need it.
const IDLE_REGISTERS: Span = Span {
    address: THREAD_STACKS.address + THREAD_STACKS.len - REGISTER_BYTES_PER_THREAD,
    len: REGISTER_BYTES_PER_THREAD,
};
/// How long to sleep when every thread waits for a lock.
const NAP: Duration = Duration::from_millis(10);
/// A lock's field: whether it is held.
pub(crate) const LOCKED: u8 = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Wait {
    #[default]
    Nothing,
    /// A time since the run began.
    Until(Duration),
    Lock(Value),
    Fifo(Awaited),
    MainThread,
    /// Until no thread, callback or hardware has anything left to do.
    AllThreads,
}

#[derive(Clone)]
struct Thread {
    id: u32,
    frames: Frames,
    locals: Value,
    heap_locks: u32,
}

#[derive(Clone)]
pub(crate) struct Threads {
    /// The running thread, or zero while none is.
    pub(crate) current: u32,
    /// What the next thread gets of the board's C stack, or zero for the default.
    pub(crate) stack_bytes: u32,
    parked: VecDeque<Thread>,
    held: Vec<Thread>,
    main_result: Option<Res>,
    /// Ctrl-C came while another thread ran.
    main_is_interrupted: bool,
    callbacks: VecDeque<[Value; 2]>,
    is_in_callback: bool,
    waiting_code: Rc<Code>,
    /// Where the host's stack was when the run began.
    host_stack_start: usize,
}

fn host_stack_position() -> usize {
    let local = 0u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

impl Default for Threads {
    fn default() -> Self {
        let (parked, held, callbacks) = Default::default();
        Self {
            current: MAIN_THREAD,
            stack_bytes: 0,
            parked,
            held,
            main_result: None,
            main_is_interrupted: false,
            callbacks,
            is_in_callback: false,
            waiting_code: Rc::new(Code::waiting()),
            host_stack_start: host_stack_position(),
        }
    }
}

impl Threads {
    fn others(&self) -> impl Iterator<Item = &Thread> {
        self.parked.iter().chain(&self.held)
    }

    /// The frames of the threads that are not running.
    pub(crate) fn frames(&self) -> impl Iterator<Item = &Frames> {
        self.others().map(|thread| &thread.frames)
    }

    pub(crate) fn add_roots(&self, roots: &mut Vec<Value>) {
        roots.extend(self.others().map(|thread| thread.locals));
        roots.extend(self.callbacks.iter().flatten());
        roots.extend(self.main_result.map(|result| result.unwrap_or_else(|raised| raised.0)));
    }

    fn has_callback(&self) -> bool {
        !self.is_in_callback && !self.callbacks.is_empty()
    }

    /// Whether the next jump has more to do than to poll.
    pub(crate) fn need_checkpoint(&self) -> bool {
        self.has_rival() || self.has_callback()
    }

    /// Whether another thread could run if the running one's turn ended.
    fn has_rival(&self) -> bool {
        !self.parked.is_empty() || self.held.last().is_some_and(|waiter| waiter.id != 0)
    }

    pub(crate) fn is_alive(&self, id: u32) -> bool {
        self.current == id || self.others().any(|thread| thread.id == id)
    }
}

impl Vm {
    /// Runs what the main thread started to its end, along with the other threads.
    pub(crate) fn run_main_thread(&mut self, started: Res) -> Res {
        let mut result = started;
        if result == Ok(Value::PENDING) {
            result = self.run_frames(0);
        }
        if result == Ok(Value::SWITCH) {
            let main = self.swap_thread(self.new_thread(0, IDLE_REGISTERS, self.board.stack_bytes));
            self.threads.parked.push_back(main);
            let waited = self.wait_here(Wait::MainThread);
            return self.take_main_result(waited);
        }
        result.map(|value| self.keep(value))
    }

    /// After the wait for the main thread.
    fn take_main_result(&mut self, waited: Res<()>) -> Res {
        self.threads.parked.retain(|thread| thread.id != MAIN_THREAD);
        self.swap_thread(Thread {
            frames: Frames::main(self.board),
            ..self.new_thread(MAIN_THREAD, Span::default(), 0)
        });
        let result = waited.and(self.threads.main_result.take().unwrap_or(Err(Raised::HALT)));
        result.map(|value| self.keep(value))
    }

    fn new_thread(&self, id: u32, registers: Span, stack_bytes: u32) -> Thread {
        Thread { id, frames: Frames::new(registers, stack_bytes), locals: self.locals, heap_locks: 0 }
    }

    /// Makes `next` the running thread, and gives the one that was.
    fn swap_thread(&mut self, mut next: Thread) -> Thread {
        self.settle_cost(self.frames.unpaid_cost() - next.frames.unpaid_cost());
        std::mem::swap(&mut self.threads.current, &mut next.id);
        std::mem::swap(&mut self.frames, &mut next.frames);
        std::mem::swap(&mut self.locals, &mut next.locals);
        self.heap.change_policy(|policy| std::mem::swap(&mut policy.locks, &mut next.heap_locks));
        next
    }

    /// Gives the new thread's id, or `None` if there is no room for it. `call` is a tuple: the function,
    /// a list of positional arguments and a dict of keyword ones.
    pub(crate) fn start_thread(&mut self, call: Value, stack_bytes: u32) -> Res<Option<u32>> {
        let slots = 0..THREAD_STACKS.len / REGISTER_BYTES_PER_THREAD;
        let Some(slot) = slots.into_iter().find(|slot| !self.threads.is_alive(MAIN_THREAD + 1 + slot)) else {
            return Ok(None);
        };
        let registers = Span {
            address: THREAD_STACKS.address + slot * REGISTER_BYTES_PER_THREAD,
            len: REGISTER_BYTES_PER_THREAD,
        };
        let starter = self.swap_thread(self.new_thread(MAIN_THREAD + 1 + slot, registers, stack_bytes));
        let started = self.begin_wait(Wait::Nothing);
        let started = self.and_then(started, [call], |vm, _, [call, ..]| {
            let [function, positional, keywords] =
                [0, 1, 2].map(|place| vm.one_of(call, place).unwrap_or(Value::NONE));
            vm.begin_spread_call(
                function.into(),
                Args { positional: &[positional], keywords: &[[Value::NULL, keywords]] },
                1,
            )
        });
        let started = self.finally(started, [call], |vm, result, [call, ..]| match result {
            Err(raised) if raised != Raised::HALT && !vm.is_instance(raised.0, types::SYSTEM_EXIT) => {
                let function = vm.printed(vm.one_of(call, 0).unwrap_or(Value::NONE), Style::Repr)?;
                vm.report_unhandled(format!("Unhandled exception in thread started by {function}\n"), raised)
            }
            result => result,
        });
        let thread = self.swap_thread(starter);
        let id = started.map(|_| thread.id)?;
        self.threads.parked.push_back(thread);
        Ok(Some(id))
    }

    fn report_unhandled(&mut self, heading: String, raised: Raised) -> Res {
        self.debug_uncaught(raised.0)?;
        let mut out = heading.into_bytes();
        self.print_traceback_frames(&mut out, raised.0);
        let summary = self.print_exception_summary(&mut out, raised.0);
        out.push(b'\n');
        self.host.write(if self.board.hosted { Stream::Stderr } else { Stream::Stdout }, &out);
        summary.map(|()| Value::NONE)
    }

    /// Has `function` called with `argument` at one of the main thread's next jumps. False if too many wait.
    pub(crate) fn schedule(&mut self, function: Value, argument: Value) -> bool {
        let has_room = self.threads.callbacks.len() < if self.board.hosted { 4 } else { 8 };
        if has_room {
            self.threads.callbacks.push_back([function, argument]);
            self.end_slice();
        }
        has_room
    }

    /// Calls a handler with the heap and the scheduler locked. False if it raised, which is reported.
    pub(crate) fn call_hard_handler(&mut self, handler: Value, argument: Value) -> Res<bool> {
        let was_in_callback = std::mem::replace(&mut self.threads.is_in_callback, true);
        let locks = self.heap.policy().locks;
        self.heap.change_policy(|policy| policy.locks += 1);
        self.frames.handlers.push(self.frames.list.len());
        let called = self.nested(|vm| vm.call(handler, &[argument]));
        self.frames.handlers.pop();
        let result = match called {
            Err(raised) if raised != Raised::HALT => {
                let heading = "Uncaught exception in IRQ callback handler\n";
                self.report_unhandled(heading.to_owned(), raised).map(|_| false)
            }
            result => result.map(|_| true),
        };
        self.heap.change_policy(|policy| policy.locks = locks);
        self.threads.is_in_callback = was_in_callback;
        self.shorten_slice();
        result
    }

    fn can_begin_callback(&self) -> bool {
        self.threads.current == MAIN_THREAD && self.threads.has_callback()
    }

    fn begin_callback(&mut self) -> Res {
        let [function, argument] =
            self.threads.callbacks.pop_front().unwrap_or_default().map(|value| self.keep(value));
        self.threads.is_in_callback = true;
        self.frames.handlers.push(self.frames.list.len());
        let started = self.begin_call(function, Args::of(&[argument]));
        self.finally(started, [], |vm, result, _| {
            vm.frames.handlers.pop();
            vm.threads.is_in_callback = false;
            if vm.threads.has_callback() {
                vm.end_slice();
            }
            match result {
                Err(raised) if raised != Raised::HALT => vm.report_unhandled(String::new(), raised),
                result => result,
            }
        })
    }

    /// Runs a callback before the top frame's op, which takes no result from it.
    fn interrupt_with_callback(&mut self) -> Res {
        let started = self.begin_callback();
        self.and_then(started, [], |vm, _, _| vm.signal(Value::PENDING))
    }

    /// Between two ops, once the budget is spent: polls, and lets a callback or another thread run.
    #[cold]
    pub(super) fn checkpoint(&mut self) -> Res {
        self.compiler.checkpoints += 1;
        self.poll()?;
        self.serve_hardware()?;
        self.renew_budget();
        if self.can_begin_callback() {
            return self.interrupt_with_callback();
        }
        self.frames.wait = Wait::Nothing;
        self.signal(if self.threads.has_rival() && self.frames.nesting == 0 {
            Value::SWITCH
        } else {
            Value::PENDING
        })
    }

    /// Whether the running thread is to act on Ctrl-C, which is for the main thread.
    pub(crate) fn route_interrupt(&mut self, pressed: bool) -> Res<bool> {
        if self.threads.current == MAIN_THREAD {
            return Ok(std::mem::take(&mut self.threads.main_is_interrupted) || pressed);
        }
        // A second one means that the main thread cannot be reached.
        if pressed && std::mem::replace(&mut self.threads.main_is_interrupted, true) {
            return Err(Raised::HALT);
        }
        Ok(false)
    }

    fn is_over(&mut self, wait: Wait) -> bool {
        match wait {
            Wait::Nothing => true,
            Wait::Until(time) => self.uptime() >= time,
            Wait::Lock(lock) => self.mem.field(lock, LOCKED) != Value::TRUE,
            Wait::Fifo(awaited) => awaited.is_there(&self.machine),
            Wait::MainThread => self.threads.main_result.is_some(),
            Wait::AllThreads => {
                self.threads.parked.is_empty() && !self.threads.has_callback() && !self.machine.is_live()
            }
        }
    }

    /// Waits in a frame of its own, so that the thread can be parked meanwhile.
    pub(crate) fn begin_wait(&mut self, wait: Wait) -> Res {
        let (lock, nanos) = match wait {
            Wait::Lock(lock) => (lock, 0),
            Wait::Until(time) => (Value::NULL, time.as_nanos().try_into().unwrap_or(u64::MAX)),
            _ => (Value::NULL, 0),
        };
        let (code, registers) = (self.threads.waiting_code.clone(), self.frames.stack_top);
        if !self.frames.has_room(&code, code.body.register_count) {
            return Err(self.too_deep());
        }
        self.mem.write(registers, [lock, Value(nanos as u32), Value((nanos >> 32) as u32), Value::NULL]);
        self.frames.stack_top += code.body.register_count * 4;
        self.frames.push(code, registers, Value::NULL, Exit::General, registers);
        self.signal(Value::PENDING)
    }

    /// The one op of a waiting frame.
    pub(super) fn wait_op(&mut self) -> Res {
        let nanos = u64::from(self.register(1).0) | u64::from(self.register(2).0) << 32;
        let wait = self.register(0).present().map_or(Wait::Until(Duration::from_nanos(nanos)), Wait::Lock);
        self.poll()?;
        // A callback that keeps scheduling itself must neither prolong the wait nor hold up other threads.
        if self.frames.nesting == 0 && self.can_begin_callback() && self.register(3) == Value::NULL {
            self.set_register(3, Value::TRUE);
            return self.interrupt_with_callback();
        }
        self.set_register(3, Value::NULL);
        if self.frames.nesting > 0 {
            self.wait_here(wait)?;
        } else if !self.is_over(wait) {
            self.frames.wait = wait;
            return self.signal(Value::SWITCH);
        }
        self.leave(Ok(Value::NONE))
    }

    /// Runs the parked threads, or sleeps, until the wait is over.
    pub(crate) fn wait_here(&mut self, wait: Wait) -> Res<()> {
        // A run can be taken up in these two without more ado.
        let is_outermost = matches!(wait, Wait::MainThread | Wait::AllThreads);
        let long_wait = if is_outermost { Default::default() } else { self.enter_long_wait() };
        loop {
            self.turn_long_wait(long_wait);
            self.debug_turns(wait);
            self.poll()?;
            self.serve_hardware()?;
            let has_callback = self.can_begin_callback();
            if has_callback {
                self.scoped(|vm| {
                    let started = vm.begin_callback();
                    vm.finish(started)
                })?;
            }
            // A callback that keeps scheduling itself must not prolong the wait.
            if self.is_over(wait) {
                self.shorten_slice();
                return Ok(());
            } else if host_stack_position().abs_diff(self.threads.host_stack_start) > crate::STACK_BYTES / 4 {
                // The built-ins of all the held threads share the host's stack, and the next one needs its room.
                return Err(self.too_deep());
            } else if let Some(thread) = self.take_ready_thread() {
                self.give_turn(thread)?;
            } else if !has_callback {
                self.profile_frames();
                let waits = self.threads.parked.iter().map(|thread| thread.frames.wait).chain([wait]);
                let soonest = waits
                    .filter_map(|wait| if let Wait::Until(time) = wait { Some(time) } else { None })
                    .chain(self.next_hardware_event())
                    .min();
                let nap = soonest.map_or(NAP, |time| time.saturating_sub(self.uptime()));
                self.offer_vitals(nap);
                self.show_parts();
                self.pass_time(nap)?;
            }
        }
    }

    fn take_ready_thread(&mut self) -> Option<Thread> {
        let main_is_called = self.threads.main_is_interrupted || self.threads.has_callback();
        let place = (0..self.threads.parked.len()).find(|&place| {
            let thread = &self.threads.parked[place];
            thread.id == MAIN_THREAD && main_is_called || self.is_over(thread.frames.wait)
        })?;
        self.threads.parked.remove(place)
    }

    fn give_turn(&mut self, thread: Thread) -> Res<()> {
        let waiter = self.swap_thread(thread);
        self.threads.held.push(waiter);
        self.renew_budget();
        self.finish_turn()
    }

    fn finish_turn(&mut self) -> Res<()> {
        let result = self.run_frames(0);
        let waiter = self.threads.held.pop().expect("a turn is given by a thread that is held");
        let thread = self.swap_thread(waiter);
        match result {
            Ok(Value::SWITCH) => self.threads.parked.push_back(thread),
            Err(Raised::HALT) => return Err(Raised::HALT),
            _ if thread.id == MAIN_THREAD => self.threads.main_result = Some(result),
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn sleep(&mut self, duration: Duration) -> Res<()> {
        if !self.threads.need_checkpoint()
            && self.next_hardware_event().is_none()
            && !self.machine.has_parts()
        {
            self.offer_vitals(duration);
            self.pass_time(duration)?;
            return self.poll();
        }
        let until = self.uptime().saturating_add(duration);
        self.wait_here(Wait::Until(until))
    }

    /// As `sleep`, for a built-in that has nothing to do afterwards.
    pub(crate) fn begin_sleep(&mut self, duration: Duration) -> Res {
        if self.threads.others().next().is_none() {
            return self.sleep(duration).map(|()| Value::NONE);
        }
        let until = self.uptime().saturating_add(duration);
        self.begin_wait(Wait::Until(until))
    }

    /// Gives a thread that waits for this lock its turn soon, before the lock is taken again.
    pub(crate) fn offer_lock(&mut self, lock: Value) {
        if self.threads.parked.iter().any(|thread| thread.frames.wait == Wait::Lock(lock)) {
            self.end_slice();
        }
    }
}
