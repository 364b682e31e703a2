//! Native and viper functions as the host's machine code.
//!
//! A function's first ops are interpreted one at a time, while `watch` notes what each meets. `lower` then
//! writes those cases, each behind a guard, and `runtime` runs the result. Where a guard fails or the budget
//! ends, the machine code stores its registers in the frame and stops. The interpreter goes on from there
//! up to the next loop, and enough of that has the function compiled again.
//!
//! So the interpreter says what every op means and costs, and a program cannot tell which of the two ran.

mod cases;
mod effects;
mod lower;
mod runtime;
mod site;
mod traps;
mod watch;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use ferrule_compiler::CodeKind;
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
/// So does one that comes to more instructions, which bounds the time that compiling takes.
const MAX_INSTRUCTIONS: usize = 100_000;
/// A bytecode function of no more ops is compiled too, if machine code calls it or it often calls machine code.
const MAX_ADOPTED_OPS: usize = 300;
const RETURNS_PER_ADOPTION: u32 = 20_000;
/// Compiling waits for so many watched ops, and at least so many more for each op to compile. Each time doubles it.
const PATIENCE: u64 = 500;
const PATIENCE_PER_OP: u64 = 50;
/// Leaving the machine code and coming back takes about as long as interpreting this much of the budget.
const TOLL: i32 = 250;
const WATCH_TOLL: i32 = 20;
const MAX_DEBT: i32 = 100 * TOLL;
/// In checkpoints: how long a function is left to the interpreter, once that has proved faster.
const LONGEST_REST: u64 = 1024;
const NEVER: u64 = u64::MAX;

#[derive(Clone)]
pub(crate) struct Compiler {
    pub(crate) mode: NativeCode,
    pub(super) checkpoints: u64,
    /// Whether the op that was last stepped had no shortcut.
    pub(super) went_general: bool,
    calls: Calls,
    /// How often a debugger has changed something that running machine code relies on.
    recalls: Cell<u32>,
}

impl Compiler {
    pub(crate) fn new(mode: NativeCode) -> Self {
        let mode = if ferrule_native::IS_AVAILABLE { mode } else { NativeCode::Interpreted };
        Self { mode, checkpoints: 0, went_general: false, calls: Calls::default(), recalls: Cell::new(0) }
    }
}

/// What is known of one function. None of it is visible to a program.
pub(crate) struct Compiled {
    /// The count of checkpoints up to which the function is left to the dispatch loop.
    rests_until: Cell<u64>,
    history: OnceCell<Box<History>>,
    /// While a debugger wants every line: what `rests_until` and the link were.
    put_aside: Cell<Option<(u64, usize)>>,
}

/// The address of a function's newest machine code, or zero. Its compiled callers read it.
type Link = Rc<Cell<usize>>;

#[derive(Default)]
struct History {
    sites: Box<[Site]>,
    run_ops: Cell<u32>,
    /// Since it was last compiled: the ops that were watched, and what machine code would have saved on them.
    watched: Cell<u64>,
    gain: Cell<i32>,
    has_news: Cell<bool>,
    link: Link,
    /// The ops that were traps when it was last compiled.
    traps: RefCell<Vec<usize>>,
    /// All are kept, since an old one may still be running.
    versions: RefCell<Vec<(MachineCode, Vec<Link>)>>,
    /// Grows while the machine code stops too often to be worth it.
    debt: Cell<i32>,
    rests: Cell<u32>,
    /// How often the machine code has returned to the interpreter.
    returns: Cell<u32>,
}

impl Drop for History {
    fn drop(&mut self) {
        self.link.set(0);
    }
}

impl Compiled {
    pub(crate) fn new(is_native: bool) -> Self {
        let rests_until = Cell::new(if is_native { 0 } else { NEVER });
        Self { rests_until, history: OnceCell::new(), put_aside: Cell::new(None) }
    }
}

impl Code {
    #[inline(always)]
    fn history(&self) -> &History {
        match self.compiled.history.get() {
            Some(history) => history,
            None => self.start_history(),
        }
    }

    #[cold]
    fn start_history(&self) -> &History {
        let mut history = Box::<History>::default();
        history.sites = self.body.ops.iter().map(|_| Site::default()).collect();
        self.compiled.history.get_or_init(|| history)
    }

    /// Has a bytecode function treated as a native one from now on, which makes calls between the two cheap.
    fn adopt(&self) {
        if self.kind == CodeKind::Bytecode
            && self.compiled.history.get().is_none()
            && !self.is_put_aside()
            && self.body.ops.len() <= MAX_ADOPTED_OPS
        {
            self.start_history();
            self.compiled.rests_until.set(0);
        }
    }

    /// Leaves it to the dispatch loop, for longer each time.
    fn rest(&self, compiler: &Compiler) {
        let rests = self.history().rests.replace((self.history().rests.get() + 1).min(LONGEST_REST.ilog2()));
        self.compiled.rests_until.update(|until| until.max(compiler.checkpoints + (1 << rests)));
    }

    #[inline]
    fn earn(&self, amount: i32, compiler: &Compiler) {
        let history = self.history();
        history.debt.update(|debt| (debt - amount).max(0));
        if history.debt.get() > MAX_DEBT {
            history.debt.set(0);
            // While there is more to compile, the stops may yet end.
            if compiler.mode != NativeCode::Eager && !history.has_news.get() {
                self.rest(compiler);
            }
        }
    }
}

impl History {
    fn is_due(&self, mode: NativeCode) -> bool {
        let ops = u64::from(self.run_ops.get().min(MAX_RUN_OPS));
        let patience =
            if mode == NativeCode::Eager { 2 * ops } else { PATIENCE + (PATIENCE_PER_OP + ops / 8) * ops };
        self.has_news.get() && self.watched.get() >> self.versions.borrow().len().min(32) >= patience
    }
}

impl Vm {
    /// Whether the function is to go to `run_compiled` rather than the dispatch loop.
    #[inline(always)]
    pub(super) fn is_for_compiler(&self, code: &Code) -> bool {
        code.compiled.rests_until.get() <= self.compiler.checkpoints
    }

    /// Runs some of the top frame, and gives the outcome of its last op.
    #[inline(never)]
    pub(super) fn run_compiled(&mut self, temporaries: usize) -> Res {
        let frame = self.frames.top();
        if self.compiler.mode == NativeCode::Interpreted || frame.code.body.ops.len() > MAX_OPS {
            frame.code.compiled.rests_until.set(NEVER);
            return self.signal(Value::PENDING);
        }
        let (history, position) = (frame.code.history(), frame.position());
        if !history.sites[position].is_entry.get() || self.budget < 0 {
            return self.watch(temporaries, false);
        }
        let (depth, owed) = (self.frames.depth(), self.budget.wrapping_sub(frame.place().cost));
        let address = history.link.get();
        match self.call_machine_code(address, position, temporaries) {
            Ending::Returned(value) => self.give_back(value),
            Ending::Left(outcome) => {
                self.take_toll(depth, owed);
                outcome
            }
            Ending::Spent => self.checkpoint(),
            Ending::Stopped => {
                if self.note_stop() {
                    self.take_toll(depth, owed);
                } else {
                    self.frames.list[depth - 1..].iter().for_each(|it| it.code.history().debt.set(0));
                }
                self.watch(temporaries, true)
            }
        }
    }

    /// Ends the top frame, whose cost is paid.
    #[inline]
    fn give_back(&mut self, value: Value) -> Res {
        let code = &self.frames.top().code;
        let history = code.history();
        code.earn(TOLL, &self.compiler);
        history.returns.update(|count| (count + 1) % RETURNS_PER_ADOPTION);
        let adopts_caller = history.returns.get() == 0;
        if let Frame { exit: Exit::Register(dst), holder: Value::NULL, .. } = *self.frames.top() {
            self.frames.pop();
            if adopts_caller {
                self.frames.top().code.adopt();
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
        // Viper's ops take far less of the budget, and no less of the interpreter.
        let weight = if frame.code.kind == CodeKind::Viper { 20 } else { 1 };
        frame.code.earn(weight * work.clamp(0, MAX_DEBT) - TOLL, &self.compiler);
    }

    /// Where nearly all ops are calls to the interpreter, it is faster by itself.
    #[cold]
    fn compile_if_worth_it(&mut self, code: &Rc<Code>) {
        let history = code.history();
        if history.gain.take() > 0 || history.link.get() != 0 || self.compiler.mode == NativeCode::Eager {
            self.compile_for_host(code.clone());
        } else {
            history.watched.set(0);
            code.rest(&self.compiler);
        }
    }

    /// Compiles the function, and those that it calls for the first time.
    fn compile_for_host(&mut self, code: Rc<Code>) {
        let mut waiting = vec![(code, true)];
        while let Some((code, is_due)) = waiting.pop() {
            let history = code.history();
            if code.is_put_aside() || !is_due && (history.link.get() != 0 || !history.has_news.get()) {
                continue;
            }
            history.has_news.set(false);
            history.watched.set(0);
            let lowered = (history.run_ops.get() <= MAX_RUN_OPS).then(|| lower::lower(self, &code));
            let lowered = lowered.filter(|lowered| lowered.function.instruction_count() <= MAX_INSTRUCTIONS);
            let Some((machine_code, lowered)) =
                lowered.and_then(|lowered| Some((MachineCode::compile(&lowered.function)?, lowered)))
            else {
                code.compiled.rests_until.set(NEVER);
                continue;
            };
            history.sites.iter().for_each(|site| site.is_entry.set(false));
            lowered.entries.iter().for_each(|&position| history.sites[position].is_entry.set(true));
            history.link.set(machine_code.address());
            history.traps.replace(code.traps());
            let links = lowered.callees.iter().map(|callee| callee.history().link.clone()).collect();
            history.versions.borrow_mut().push((machine_code, links));
            history.debt.set(0);
            waiting.extend(lowered.callees.into_iter().map(|callee| (callee, false)));
        }
    }
}
