//! The state of a run, and when its garbage is collected.

use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use ferrule_boards::Board;
use ferrule_machine::{Host, Machine, RunOptions};

use crate::heap::{Gc, Heap, Status, Str, Thread, Userdata};
use crate::library;
use crate::metamethods::{Event, Events};
use crate::stack::Stack;
use crate::table::Table;
use crate::value::{Type, Value};

/// Why running code gives up its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// As wide as a result, so that a `Res` is returned in two registers.
#[repr(usize)]
pub(crate) enum Unwind {
    /// The value is [`Vm::error`].
    Error,
    /// As `Error`, but no message handler runs.
    Memory,
    Yield,
    /// The run ends, and nothing catches that: its time is up, or [`Vm::exit_code`] is set.
    Halt,
}

pub(crate) type Res<T> = Result<T, Unwind>;

/// Keeps a value alive for as long as it, or a clone of it, exists.
#[derive(Clone)]
pub(crate) struct Root(Rc<Value>);

impl Root {
    pub(crate) fn get(&self) -> Value {
        *self.0
    }
}

pub(crate) struct Vm {
    /// The running thread's. It is dropped before the heap, in which its upvalues are.
    pub(crate) stack: Stack,
    /// Instructions that may run before the next poll.
    pub(crate) budget: i32,
    /// What the budget was when time was last counted.
    pub(crate) granted: i32,
    /// See [`Vm::ends_chain`].
    pub(crate) links: u8,
    pub(crate) host_stack_start: usize,
    /// Tells a `Shortcut` that its caller takes exactly one result, or none.
    pub(crate) takes_first_result: bool,
    pub(crate) heap: Heap,
    pub(crate) events: Events,
    /// By [`Type`], for those whose values have none of their own.
    pub(crate) metatables: [Option<Gc<Table>>; 8],
    pub(crate) type_names: [Value; 8],
    /// The iterators that a `for` runs without a call.
    pub(crate) next: Value,
    pub(crate) pairs_step: Value,
    pub(crate) ipairs_step: Value,
    /// `coroutine.yield`, which a call does itself.
    pub(crate) yield_function: Value,
    pub(crate) registry: Gc<Table>,
    pub(crate) thread: Gc<Thread>,
    /// The threads that wait for it, from the main one on.
    pub(crate) resumers: Vec<Gc<Thread>>,
    /// How many calls from Rust are under way, and how many were when the running coroutine was resumed.
    pub(crate) depth: u32,
    pub(crate) yield_depth: u32,
    pub(crate) error: Value,
    /// Tells a handler of [`Vm::call_protected`] that the error is one for which no Lua code runs.
    pub(crate) is_memory_error: bool,
    /// A message handler runs, and may go a little past the limits.
    pub(crate) is_handling: bool,
    pub(crate) has_hooks: bool,
    pub(crate) hooked_threads: usize,
    /// The count of frames and the instruction at which hooks were last considered.
    pub(crate) last_hooked: (usize, usize),
    pub(crate) exit_code: Option<i32>,
    /// Ctrl-C has been pressed.
    pub(crate) was_interrupted: bool,
    /// For building a string while no Lua code runs.
    pub(crate) scratch: Vec<u8>,
    roots: Vec<Weak<Value>>,
    /// Unreachable userdata whose `__gc` has yet to run.
    finalizable: VecDeque<Gc<Userdata>>,
    is_finalizing: bool,
    pub(crate) library: library::State,
    pub(crate) firmware: crate::nodemcu::Firmware,
    pub(crate) board: &'static Board,
    pub(crate) machine: Machine,
    pub(crate) host: Box<dyn Host>,
}

impl Vm {
    pub(crate) fn new(options: &RunOptions, machine: Machine, host: Box<dyn Host>) -> Self {
        let mut heap = Heap::new(options.heap_bytes as usize, options.collect_always);
        let globals = heap.table(0, 2);
        let thread = heap.thread(None, globals);
        thread.status.set(Status::Active);
        let mut vm = Self {
            stack: Stack::new(),
            budget: 0,
            granted: 0,
            links: 0,
            host_stack_start: crate::interpreter::host_stack_position(),
            takes_first_result: false,
            events: Events::new(&mut heap),
            metatables: [None; 8],
            type_names: Type::NAMES.map(|name| heap.string(name.as_bytes()).into()),
            next: Value::NIL,
            pairs_step: Value::NIL,
            ipairs_step: Value::NIL,
            yield_function: Value::NIL,
            registry: heap.table(0, 2),
            heap,
            thread,
            resumers: Vec::new(),
            // As in `lua5.1`, whose own `main` is a call.
            depth: 1,
            yield_depth: 0,
            error: Value::NIL,
            is_memory_error: false,
            is_handling: false,
            has_hooks: false,
            hooked_threads: 0,
            last_hooked: (0, 0),
            exit_code: None,
            was_interrupted: false,
            scratch: Vec::new(),
            roots: Vec::new(),
            finalizable: VecDeque::new(),
            is_finalizing: false,
            library: library::State::default(),
            firmware: Default::default(),
            board: options.board,
            machine,
            host,
        };
        vm.renew_budget();
        library::open(&mut vm, options);
        vm
    }

    pub(crate) fn globals(&self) -> Gc<Table> {
        self.thread.globals.get()
    }

    pub(crate) fn root(&mut self, value: impl Into<Value>) -> Root {
        // A program can make roots without end and never allocate.
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| root.strong_count() > 0);
            self.roots.reserve(self.roots.len());
        }
        let root = Rc::new(value.into());
        self.roots.push(Rc::downgrade(&root));
        Root(root)
    }

    /// Collects, but runs no Lua code.
    pub(crate) fn mark_and_sweep(&mut self, also_alive: &[Value]) {
        self.roots.retain(|root| root.strong_count() > 0);
        // On a simulated board the collector takes no time.
        self.spend(if self.board.hosted { self.heap.used() / 256 } else { 0 });
        self.heap.collect(&self.events, &mut self.finalizable, |marker| {
            marker.stack(&mut self.stack);
            let own = [
                self.next,
                self.pairs_step,
                self.ipairs_step,
                self.yield_function,
                self.registry.into(),
                self.thread.into(),
                self.error,
            ];
            own.iter().chain(&self.type_names).chain(also_alive).for_each(|&value| marker.value(value));
            self.metatables.iter().for_each(|&metatable| marker.value(metatable));
            self.resumers.iter().for_each(|&thread| marker.value(thread));
            self.roots.iter().filter_map(Weak::upgrade).for_each(|root| marker.value(*root));
        });
    }

    #[inline(always)]
    pub(crate) fn collect_if_due(&mut self) -> Res<()> {
        if self.heap.wants_collection() { self.collect() } else { Ok(()) }
    }

    /// Collects, runs finalizers, and fails if what is left is more than the heap may hold.
    #[cold]
    pub(crate) fn collect(&mut self) -> Res<()> {
        self.mark_and_sweep(&[]);
        self.run_finalizers()?;
        self.make_room(0)
    }

    fn run_finalizers(&mut self) -> Res<()> {
        if self.finalizable.is_empty() || std::mem::replace(&mut self.is_finalizing, true) {
            return Ok(());
        }
        // The heap may be full of what only waits for them, so they get room of their own.
        let limit = self.heap.limit;
        self.heap.limit = limit.saturating_add(limit / 2);
        self.heap.plan_collection(0);
        let mut result = Ok(());
        while result.is_ok()
            && let Some(userdata) = self.finalizable.pop_front()
        {
            if let Some(finalizer) = self.metamethod(userdata.into(), Event::Gc).present() {
                result = self.call(finalizer, &[userdata.into()]).map(drop);
            }
        }
        (self.is_finalizing, self.heap.limit) = (false, limit);
        self.heap.plan_collection(0);
        result
    }

    /// Runs the `__gc` of all userdata, as Lua does when it closes. Their errors are dropped.
    pub(crate) fn finalize_all(&mut self) -> Res<()> {
        self.finalizable.extend(self.heap.take_finalizable(&self.events, |_| true));
        self.is_finalizing = true;
        while let Some(userdata) = self.finalizable.pop_front() {
            let len = self.stack.len();
            self.push(self.metamethod(userdata.into(), Event::Gc));
            self.push(userdata);
            _ = self.call_protected(1, |_, error| Ok(error))?;
            self.stack.truncate(len);
        }
        Ok(())
    }

    /// Fails unless the heap has room for a string of so many bytes, and pays for making it. It may collect.
    #[inline]
    pub(crate) fn make_room(&mut self, bytes: usize) -> Res<()> {
        let fits = |heap: &Heap| bytes <= Str::MAX_LEN && heap.used().saturating_add(bytes) <= heap.limit;
        if !fits(&self.heap) {
            self.mark_and_sweep(&[]);
            if !fits(&self.heap) {
                return Err(self.memory_error());
            }
        }
        self.charge(bytes / 32)
    }

    #[cold]
    pub(crate) fn memory_error(&mut self) -> Unwind {
        self.error = self.string("not enough memory");
        Unwind::Memory
    }
}
