//! Loaded code. It is held outside the board's memory, while the heap is charged for the bytecode.

#[macro_use]
pub(crate) mod op;
mod caches;
mod costs;
mod flow;
mod fuse;
mod load;
pub(crate) mod sites;
mod stack;
mod translate;
mod viper;
pub(crate) mod word;

use std::cell::Cell;
use std::rc::Rc;

pub(crate) use caches::Caches;
use ferrule_compiler::bytecode::ScopeFlags;
use ferrule_compiler::{CodeKind, CompiledModule};
pub(crate) use load::STATE_HEADER_BYTES;
use op::{Op, Reg};
pub(crate) use viper::{immediate, is_word};

use crate::interpreter::Compiled;
use crate::objects::function;
use crate::qstr::Qstr;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Bytecode that no compiler writes, or a function too large to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Malformed;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CodeId(pub(crate) u32);

/// One function, class body or module, bound to its globals.
pub(crate) struct Code {
    pub(crate) body: Body,
    pub(crate) kind: CodeKind,
    pub(crate) compiled: Compiled,
    /// The number of positional arguments with which a call need only copy them, if there is one.
    pub(crate) plain_arity: Option<u32>,
    /// What a call takes of the board's C stack.
    pub(crate) stack_bytes: u32,
    /// The size of the locals and the stack on the board.
    pub(crate) state_bytes: u32,
    /// Whether the board puts them in its heap for the time of a call.
    pub(crate) spills: bool,
    pub(crate) signature: Signature,
    pub(crate) name: Qstr,
    pub(crate) file: Qstr,
    pub(crate) globals: Value,
    /// An allocation that holds all that the module's code needs. The code lives as long as it does.
    pub(crate) context: Value,
    /// The address of a copy of the bytecode, where libraries read a function's signature.
    pub(crate) bytecode: u32,
    /// For the top level of a module, what it was loaded from.
    pub(crate) origin: Option<Origin>,
    pub(crate) thumb: Option<crate::interpreter::thumb::Function>,
}

impl Code {
    /// The code of the frame in which a thread waits.
    pub(crate) fn waiting() -> Self {
        Self {
            body: Body::new(vec![Op::Wait], vec![Place::default()], Vec::new(), 4),
            kind: CodeKind::Bytecode,
            compiled: Compiled::new(false),
            plain_arity: None,
            stack_bytes: 0,
            state_bytes: 0,
            spills: false,
            signature: Signature::default(),
            name: q!(""),
            file: q!(""),
            globals: Value::NULL,
            context: Value::NULL,
            bytecode: 0,
            origin: None,
            thumb: None,
        }
    }
}

pub(crate) struct Origin {
    pub(crate) module: Rc<CompiledModule>,
    pub(crate) names_are_global: bool,
}

/// Every register that an op names is below `register_count`, every jump lands on an op, and the last
/// op does not fall through. The interpreter's unchecked accesses rest on that.
pub(crate) struct Body {
    pub(crate) ops: Vec<Cell<Op>>,
    pub(crate) register_count: u32,
    /// One for each op.
    pub(crate) places: Vec<Place>,
    pub(crate) handlers: Vec<Handler>,
    /// Under a debugger, in the program's own code.
    pub(crate) sites: Option<Box<sites::Sites>>,
    /// A bit for each of the first registers that is a local, and no word of viper's.
    pub(crate) object_locals: u128,
}

impl Body {
    fn new(ops: Vec<Op>, places: Vec<Place>, handlers: Vec<Handler>, register_count: u32) -> Self {
        Self {
            ops: ops.into_iter().map(Cell::new).collect(),
            register_count,
            places,
            handlers,
            sites: None,
            object_locals: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub(crate) line: u32,
    /// For the profiler. Unlike a traceback's line, it puts a loop's test on the loop's own line.
    pub(crate) source_line: u32,
    /// What all the code up to and with this op costs the budget.
    pub(crate) cost: i32,
    /// The same, up to where this op's line, or the last label in it, begins.
    pub(crate) cost_before_line: i32,
    pub(crate) handler: Option<u32>,
    /// Whether it is inside an `except` or `finally` clause.
    pub(crate) in_handler: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Handler {
    pub(crate) op: usize,
    pub(crate) cost: i32,
    /// Both take the exception. The second keeps it for a bare `raise`.
    pub(crate) reason: Reg,
    pub(crate) caught: Reg,
}

#[derive(Default)]
pub(crate) struct Signature {
    /// Positional, then keyword-only.
    pub(crate) names: Box<[Qstr]>,
    pub(crate) positional: u32,
    pub(crate) defaults: u32,
    pub(crate) flags: ScopeFlags,
    /// Locals that are wrapped in a cell on entry.
    pub(crate) cells: Box<[u8]>,
}

#[derive(Clone, Default)]
pub(crate) struct Codes {
    by_id: Vec<Option<Rc<Code>>>,
    vacant: Vec<CodeId>,
    /// Each module's context and code.
    modules: Vec<(Value, Vec<CodeId>)>,
}

impl Codes {
    #[inline(always)]
    fn get(&self, id: u32) -> Option<&Rc<Code>> {
        self.by_id.get(id as usize)?.as_ref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Rc<Code>> {
        self.by_id.iter().flatten()
    }

    /// Those that `other` lacks.
    pub(crate) fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Rc<Code>> {
        let numbered = (0..).zip(&self.by_id).filter_map(|(id, code)| Some((id, code.as_ref()?)));
        numbered.filter(|&(id, code)| !other.get(id).is_some_and(|it| Rc::ptr_eq(it, code))).map(|it| it.1)
    }

    fn add(&mut self, code: Code) -> CodeId {
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.by_id.push(None);
            CodeId(self.by_id.len() as u32 - 1)
        });
        self.by_id[id.0 as usize] = Some(Rc::new(code));
        id
    }
}

impl Vm {
    pub(crate) fn code(&mut self, id: CodeId) -> Res<Rc<Code>> {
        self.codes.get(id.0).cloned().ok_or_else(|| self.corrupt())
    }

    pub(crate) fn loaded_code(&self, id: CodeId) -> Option<&Rc<Code>> {
        self.codes.get(id.0)
    }

    #[inline(always)]
    pub(crate) fn peek_code(&self, function: Value) -> Option<&Rc<Code>> {
        self.codes.get(self.mem.word(function, function::CODE_ID) >> 1)
    }

    #[inline]
    pub(crate) fn code_of(&mut self, function: Value) -> Res<Rc<Code>> {
        self.peek_code(function).cloned().ok_or_else(|| self.corrupt())
    }

    /// Right after a collection: drops the code of modules that were freed, and caches of what was.
    pub(crate) fn forget_dead_code(&mut self) {
        let mut modules = std::mem::take(&mut self.codes.modules);
        let dead = Vec::from_iter(modules.extract_if(.., |(context, _)| self.was_collected(*context)));
        self.codes.modules = modules;
        if !dead.is_empty() || self.caches.owners().any(|owner| self.was_collected(owner)) {
            self.forget_lookups();
        }
        for id in dead.into_iter().flat_map(|(_, ids)| ids) {
            self.codes.by_id[id.0 as usize].take().inspect(|code| code.unlink());
            self.codes.vacant.push(id);
        }
    }
}
