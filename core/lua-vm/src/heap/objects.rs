//! Functions, upvalues, threads and userdata.

use std::any::Any;
use std::cell::{Cell, RefCell, RefMut};

use ferrule_lua::Proto;

use super::{Gc, Header, Heap, Str};
use crate::interpreter::Op;
use crate::native::{Function, Shortcut};
use crate::stack::Stack;
use crate::table::Table;
use crate::value::Value;

/// A function's translated code, which all its closures share.
pub(crate) struct Code {
    /// One for each instruction.
    pub(crate) ops: Box<[Op]>,
    pub(crate) registers: usize,
    pub(crate) parameters: usize,
    /// What a call takes from the budget.
    pub(crate) cost: i32,
    pub(crate) is_vararg: bool,
    pub(crate) constants: Box<[Value]>,
    pub(crate) children: Box<[Gc<Code>]>,
    /// The name of its chunk, as `@main.lua`.
    pub(crate) source: Gc<Str>,
    /// Without its own children.
    pub(crate) proto: Box<Proto>,
}

impl Code {
    pub(super) fn lua_size(&self) -> usize {
        let Proto { code, lines, locals, upvalue_names, .. } = &*self.proto;
        120 + 4 * (code.len() + lines.len())
            + 8 * (self.children.len() + upvalue_names.len())
            + 16 * (self.constants.len() + locals.len())
    }
}

/// A Lua function. Its upvalues follow.
#[repr(C)]
pub(crate) struct Closure {
    header: Header,
    upvalue_count: u32,
    pub(crate) code: Gc<Code>,
    pub(crate) environment: Cell<Gc<Table>>,
}

impl Closure {
    pub(super) fn lua_size(&self) -> usize {
        40 + 8 * self.upvalue_count as usize
    }
}

impl Gc<Closure> {
    #[inline(always)]
    pub(crate) fn upvalues(&self) -> &[Gc<Upvalue>] {
        // SAFETY: `Heap::closure` wrote that many.
        unsafe { std::slice::from_raw_parts(self.tail(), self.upvalue_count as usize) }
    }
}

pub(crate) struct Upvalue {
    /// A slot of a stack while it is open, and then `closed`. The stack keeps it right when it moves or dies.
    pub(crate) place: Cell<*mut Value>,
    closed: Cell<Value>,
    /// The next open one down the stack.
    pub(crate) next: Cell<Option<Gc<Upvalue>>>,
}

impl Upvalue {
    pub(super) const LUA_SIZE: usize = 40;

    #[inline(always)]
    pub(crate) fn get(&self) -> Value {
        // SAFETY: see `place`.
        unsafe { *self.place.get() }
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: Value) {
        // SAFETY: see `place`.
        unsafe { *self.place.get() = value };
    }

    #[inline(always)]
    pub(crate) fn close(&self) {
        self.closed.set(self.get());
        self.place.set(self.closed.as_ptr());
    }
}

/// A function written in Rust.
#[repr(C)]
pub(crate) struct Native {
    header: Header,
    pub(crate) shortcut: Option<Shortcut>,
    pub(crate) function: Function,
    pub(crate) environment: Cell<Gc<Table>>,
    /// For the function's own use; see `Vm::captured`.
    pub(crate) captured: [Cell<Value>; 3],
}

impl Native {
    pub(super) const LUA_SIZE: usize = 40;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    /// It has not begun, or has yielded.
    Suspended,
    /// It runs, or has resumed another.
    Active,
    Dead,
}

#[repr(C)]
pub(crate) struct Thread {
    header: Header,
    pub(crate) status: Cell<Status>,
    pub(crate) globals: Cell<Gc<Table>>,
    /// While the thread is active, it is the stack of the one that resumed it.
    pub(crate) stack: RefCell<Option<Stack>>,
    /// Its hook, if it has one.
    pub(crate) hook: Cell<crate::interpreter::Hook>,
}

impl Thread {
    pub(super) const LUA_SIZE: usize = 1200;
}

#[repr(C)]
pub(crate) struct Userdata {
    header: Header,
    /// Whether its `__gc` has had its turn.
    pub(super) is_finalized: Cell<bool>,
    pub(crate) metatable: Cell<Option<Gc<Table>>>,
    pub(crate) environment: Cell<Gc<Table>>,
    /// The collector does not look inside, so Lua values in it must be `Root`s.
    data: RefCell<Box<dyn Any>>,
}

impl Userdata {
    pub(super) const LUA_SIZE: usize = 48;

    /// `None` if it holds another type. The borrow must end before Lua code runs.
    pub(crate) fn data<T: Any>(&self) -> Option<RefMut<'_, T>> {
        RefMut::filter_map(self.data.borrow_mut(), |data| data.downcast_mut()).ok()
    }
}

impl Heap {
    pub(crate) fn code(&mut self, code: Code) -> Gc<Code> {
        self.used += code.lua_size();
        let code = self.place(code, 0);
        self.codes.push(code);
        code
    }

    /// All that are alive, and perhaps more.
    pub(crate) fn codes(&self) -> &[Gc<Code>] {
        &self.codes
    }

    #[inline(always)]
    pub(crate) fn closure(
        &mut self,
        code: Gc<Code>,
        environment: Gc<Table>,
        mut upvalue: impl FnMut(&mut Self, usize) -> Gc<Upvalue>,
    ) -> Gc<Closure> {
        let count = code.proto.upvalue_count;
        let (header, environment) = (self.header(), Cell::new(environment));
        let closure = Closure { header, upvalue_count: count.into(), code, environment };
        self.used += closure.lua_size();
        let closure = self.place(closure, usize::from(count) * size_of::<Gc<Upvalue>>());
        for index in 0..count.into() {
            // SAFETY: the cell has room for `count`.
            unsafe { closure.tail::<Gc<Upvalue>>().add(index).write(upvalue(self, index)) };
        }
        closure
    }

    /// One that is closed, and holds nil.
    #[inline(always)]
    pub(crate) fn upvalue(&mut self) -> Gc<Upvalue> {
        self.used += Upvalue::LUA_SIZE;
        let empty = Upvalue { place: Cell::default(), closed: Cell::default(), next: Cell::default() };
        let upvalue = self.place(empty, 0);
        upvalue.place.set(upvalue.closed.as_ptr());
        upvalue
    }

    pub(crate) fn native(
        &mut self,
        function: Function,
        shortcut: Option<Shortcut>,
        environment: Gc<Table>,
        captured: [Value; 3],
    ) -> Gc<Native> {
        self.used += Native::LUA_SIZE;
        let (header, environment) = (self.header(), Cell::new(environment));
        self.place(Native { header, shortcut, function, environment, captured: captured.map(Cell::new) }, 0)
    }

    pub(crate) fn thread(&mut self, stack: Option<Stack>, globals: Gc<Table>) -> Gc<Thread> {
        self.used += Thread::LUA_SIZE;
        let (header, status, globals) = (self.header(), Cell::new(Status::Suspended), Cell::new(globals));
        let thread = Thread { header, status, globals, stack: RefCell::new(stack), hook: Cell::default() };
        let thread = self.place(thread, 0);
        self.threads.push(thread);
        thread
    }

    pub(crate) fn userdata(
        &mut self,
        data: Box<dyn Any>,
        metatable: Option<Gc<Table>>,
        environment: Gc<Table>,
    ) -> Gc<Userdata> {
        self.used += Userdata::LUA_SIZE;
        let userdata = Userdata {
            header: self.header(),
            is_finalized: Cell::new(false),
            metatable: Cell::new(metatable),
            environment: Cell::new(environment),
            data: RefCell::new(data),
        };
        let userdata = self.place(userdata, 0);
        self.userdata.push(userdata);
        userdata
    }
}
