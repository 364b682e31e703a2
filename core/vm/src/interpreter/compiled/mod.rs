//! Native and viper functions as the host's machine code.
//!
//! A function's first ops are interpreted one at a time, while `watch` notes what each meets. `lower` then
//! writes those cases, each behind a guard, and `runtime` runs the result. Where a guard fails or the budget
//! ends, the machine code stores its registers in the frame and stops. The interpreter goes on from there
//! up to the next loop, and enough of that has the function compiled again.
//!
//! So the interpreter says what every op means and costs, and a program cannot tell which of the two ran.

mod effects;
mod lower;
mod runtime;
mod site;
mod watch;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use ferrule_machine::NativeCode;
use ferrule_native::MachineCode;

use self::runtime::{Calls, Ending};
use self::site::Site;
use super::frames::{Exit, Frame};
use crate::code::Code;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// A function with more ops stays interpreted, as does one that runs more than `MAX_RUN_OPS` of them.
const MAX_OPS: usize = 50_000;
const MAX_RUN_OPS: u32 = 3000;
/// A bytecode function of no more ops is compiled too, if machine code calls it or it often calls machine code.
const MAX_ADOPTED_OPS: usize = 300;
const RETURNS_PER_ADOPTION: u32 = 20_000;
/// Compiling waits for so many watched ops, and so many more for each op to compile. Each time doubles it.
const PATIENCE: u64 = 500;
const PATIENCE_PER_OP: u64 = 50;
/// Leaving the machine code and coming back takes about as long as interpreting this much of the budget.
const TOLL: i32 = 250;
const WATCH_TOLL: i32 = 20;
const FULL_CREDIT: i32 = 100 * TOLL;
/// For how many checkpoints a function is left to the interpreter, once that has proved faster.
const REST: u64 = 50;

#[derive(Clone)]
pub(crate) struct Compiler {
    pub(crate) mode: NativeCode,
    pub(super) checkpoints: u64,
    /// Whether the op that was last stepped had no shortcut.
    pub(super) went_general: bool,
    calls: Calls,
}

impl Compiler {
    pub(crate) fn new(mode: NativeCode) -> Self {
        let mode = if ferrule_native::IS_AVAILABLE { mode } else { NativeCode::Interpreted };
        Self { mode, checkpoints: 0, went_general: false, calls: Calls::default() }
    }
}

/// What is known of one function, once it has run. None of it is visible to a program.
#[derive(Default)]
pub(crate) struct Compiled(OnceCell<Box<History>>);

/// The address of a function's newest machine code, or zero. Its compiled callers read it.
type Link = Rc<Cell<usize>>;

struct History {
    sites: Box<[Site]>,
    run_ops: Cell<u32>,
    /// Since it was last compiled.
    watched: Cell<u64>,
    has_news: Cell<bool>,
    link: Link,
    /// All are kept, since an old one may still be running.
    versions: RefCell<Vec<(MachineCode, Vec<Link>)>>,
    /// Falls while the machine code stops too often to be worth it.
    credit: Cell<i32>,
    rests_until: Cell<u64>,
    /// How often the machine code has returned to the interpreter.
    returns: Cell<u32>,
}

impl Drop for History {
    fn drop(&mut self) {
        self.link.set(0);
    }
}

impl Compiled {
    #[inline(always)]
    pub(super) fn is_watched(&self) -> bool {
        self.0.get().is_some()
    }
}

impl Code {
    #[inline(always)]
    fn history(&self) -> &History {
        self.compiled.0.get().map_or_else(|| self.start_history(), |history| history)
    }

    #[cold]
    fn start_history(&self) -> &History {
        self.compiled.0.get_or_init(|| {
            let count = Some(self.body.ops.len()).filter(|&count| count <= MAX_OPS);
            Box::new(History {
                sites: (0..count.unwrap_or(0)).map(|_| Site::default()).collect(),
                run_ops: Cell::new(0),
                returns: Cell::new(0),
                watched: Cell::new(0),
                has_news: Cell::new(false),
                link: Link::default(),
                versions: RefCell::default(),
                credit: Cell::new(FULL_CREDIT),
                rests_until: Cell::new(if count.is_some() { 0 } else { u64::MAX }),
            })
        })
    }
}

impl History {
    fn is_due(&self, mode: NativeCode) -> bool {
        let patience = match mode {
            NativeCode::Eager => 2 * u64::from(self.run_ops.get()),
            _ => PATIENCE + PATIENCE_PER_OP * u64::from(self.run_ops.get()),
        };
        self.has_news.get() && self.watched.get() >> self.versions.borrow().len().min(32) >= patience
    }

    #[inline]
    fn earn(&self, amount: i32, compiler: &Compiler) {
        self.credit.set((self.credit.get() + amount).min(FULL_CREDIT));
        if self.credit.get() < 0 {
            self.credit.set(FULL_CREDIT);
            // While there is more to compile, the stops may yet end.
            if compiler.mode != NativeCode::Eager && !self.has_news.get() {
                self.rests_until.set(self.rests_until.get().max(compiler.checkpoints + REST));
            }
        }
    }
}

impl Vm {
    /// Runs some of the top frame, and gives the outcome of its last op. `None` leaves it to the dispatch loop.
    #[inline(never)]
    pub(super) fn run_compiled(&mut self, temporaries: usize) -> Option<Res> {
        // A debugger needs each line, and sets traps in the ops.
        if self.compiler.mode == NativeCode::Interpreted || self.debugger.is_some() {
            return None;
        }
        let frame = self.frames.top();
        let (history, position) = (frame.code.history(), frame.position());
        if history.rests_until.get() > self.compiler.checkpoints {
            return None;
        }
        if !history.sites[position].is_entry.get() || self.budget < 0 {
            return Some(self.watch(temporaries, false));
        }
        let (depth, owed) = (self.frames.depth(), self.budget.wrapping_sub(frame.place().cost));
        let address = history.link.get();
        Some(match self.call_machine_code(address, position, temporaries) {
            Ending::Returned(value) => self.give_back(value),
            Ending::Left(outcome) => {
                self.take_toll(depth, owed);
                outcome
            }
            Ending::Stopped => {
                if self.note_stop() {
                    self.take_toll(depth, owed);
                } else {
                    self.frames.list[depth - 1..].iter().for_each(|it| it.code.history().credit.set(FULL_CREDIT));
                }
                self.watch(temporaries, true)
            }
        })
    }

    /// Ends the top frame, whose cost is paid.
    #[inline]
    fn give_back(&mut self, value: Value) -> Res {
        let history = self.frames.top().code.history();
        history.earn(TOLL, &self.compiler);
        history.returns.update(|count| (count + 1) % RETURNS_PER_ADOPTION);
        let adopts_caller = history.returns.get() == 0;
        if let Frame { exit: Exit::Register(dst), holder: Value::NULL, .. } = *self.frames.top() {
            self.frames.pop();
            if adopts_caller && self.frames.top().code.body.ops.len() <= MAX_ADOPTED_OPS {
                self.frames.top().code.history();
            }
            self.set_register(dst, value);
            return self.next_op();
        }
        self.budget = self.budget.wrapping_add(self.frames.top().place().cost);
        self.leave(Ok(value))
    }

    /// Weighs a stop against the work that the frame at `depth` did since its budget, less its cost, was `owed`.
    fn take_toll(&mut self, depth: usize, owed: i32) {
        let frame = &self.frames.list[depth - 1];
        let work = owed.wrapping_sub(self.budget.wrapping_sub(frame.place().cost));
        frame.code.history().earn(work.clamp(0, FULL_CREDIT) - TOLL, &self.compiler);
    }

    /// Compiles the function, and those that it calls for the first time.
    #[cold]
    fn compile_for_host(&mut self, code: Rc<Code>) {
        let mut waiting = vec![(code, true)];
        while let Some((code, is_due)) = waiting.pop() {
            let history = code.history();
            if !is_due && (history.link.get() != 0 || !history.has_news.get()) {
                continue;
            }
            history.has_news.set(false);
            history.watched.set(0);
            let lowered = (history.run_ops.get() <= MAX_RUN_OPS).then(|| lower::lower(self, &code));
            let Some((machine_code, lowered)) =
                lowered.and_then(|lowered| Some((MachineCode::compile(&lowered.function)?, lowered)))
            else {
                history.rests_until.set(u64::MAX);
                continue;
            };
            history.sites.iter().for_each(|site| site.is_entry.set(false));
            lowered.entries.iter().for_each(|&position| history.sites[position].is_entry.set(true));
            history.link.set(machine_code.address());
            let links = lowered.callees.iter().map(|callee| callee.history().link.clone()).collect();
            history.versions.borrow_mut().push((machine_code, links));
            history.credit.set(FULL_CREDIT);
            waiting.extend(lowered.callees.into_iter().map(|callee| (callee, false)));
        }
    }
}
