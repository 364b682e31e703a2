//! Marks what can be reached, all at once, so no write needs a barrier.

use std::collections::VecDeque;

use super::cells::{self, MAX_SMALL};
use super::{Closure, Code, Gc, Heap, Native, Status, Str, Thread, Upvalue, Userdata};
use crate::metamethods::{Event, Events};
use crate::stack::Stack;
use crate::table::{self, Table};
use crate::value::{Value, View};

pub(crate) struct Marker<'a> {
    events: &'a Events,
    /// Marked, but not yet looked into.
    pending: Vec<Value>,
    /// With whether their keys and their values are weak.
    weak_tables: Vec<(Gc<Table>, bool, bool)>,
    live: usize,
    /// The size of the stacks, which each collection passes over.
    stack_bytes: usize,
}

/// Says whether it was unmarked. Not for a string, which may be large.
#[inline(always)]
fn mark<T>(object: Gc<T>) -> bool {
    // SAFETY: every object but a string is a small cell.
    unsafe { cells::mark(object.address(), false) }
}

fn is_marked<T>(object: Gc<T>) -> bool {
    // SAFETY: as in `mark`.
    unsafe { cells::is_marked(object.address(), false) }
}

impl Marker<'_> {
    #[inline(always)]
    pub(crate) fn value(&mut self, value: impl Into<Value>) {
        let value = value.into();
        let Some(header) = value.header() else { return };
        if let Some(string) = value.string() {
            self.string(string);
        } else if mark(header) {
            self.pending.push(value);
        }
    }

    #[inline(always)]
    fn string(&mut self, string: Gc<Str>) {
        // SAFETY: a string is a cell.
        if unsafe { cells::mark(string.address(), string.is_large()) } {
            self.live += string.lua_size();
        }
    }

    #[inline(always)]
    fn vector<T>(&mut self, vector: &[T], lua_size: usize) {
        if !vector.is_empty() {
            // SAFETY: a part of a table is a whole `Heap::vector`.
            unsafe { cells::mark(vector.as_ptr().addr(), size_of_val(vector) > MAX_SMALL) };
            self.live += vector.len() * lua_size;
        }
    }

    fn upvalue(&mut self, upvalue: Gc<Upvalue>) {
        if mark(upvalue) {
            self.live += Upvalue::LUA_SIZE;
            self.value(upvalue.get());
        }
    }

    /// It recurses no deeper than functions may nest.
    fn code(&mut self, code: Gc<Code>) {
        if mark(code) {
            self.live += code.lua_size();
            self.string(code.source);
            code.constants.iter().for_each(|&constant| self.value(constant));
            code.children.iter().for_each(|&child| self.code(child));
        }
    }

    pub(crate) fn stack(&mut self, stack: &mut Stack) {
        stack.clear_unused();
        stack.values().iter().for_each(|&value| self.value(value));
        stack.frames().iter().for_each(|frame| self.value(frame.function));
        stack.open_upvalues().for_each(|upvalue| self.upvalue(upvalue));
        self.live +=
            16 * stack.values().len().saturating_sub(45) + 40 * stack.frames().len().saturating_sub(8);
        self.stack_bytes += stack.capacity() * size_of::<Value>();
    }

    #[inline(always)]
    fn table(&mut self, table: Gc<Table>) {
        self.live += table::LUA_SIZE;
        self.vector(table.array(), table::LUA_ITEM_SIZE);
        self.vector(table.nodes(), table::LUA_NODE_SIZE);
        let (mut weak_keys, mut weak_values) = (false, false);
        if let Some(metatable) = table.metatable.get() {
            self.value(metatable);
            if let Some(mode) = self.events.find(metatable, Event::Mode).string() {
                (weak_keys, weak_values) = (mode.bytes().contains(&b'k'), mode.bytes().contains(&b'v'));
                self.weak_tables.push((table, weak_keys, weak_values));
            }
        }
        if !weak_values {
            table.used_array().iter().for_each(|item| self.value(item.get()));
        }
        for (key, value) in table.nodes().iter().filter_map(table::Node::entry) {
            if !weak_keys {
                self.value(key);
            }
            if !weak_values {
                self.value(value);
            }
        }
    }

    fn closure(&mut self, closure: Gc<Closure>) {
        self.live += closure.lua_size();
        self.code(closure.code);
        self.value(closure.environment.get());
        closure.upvalues().iter().for_each(|&upvalue| self.upvalue(upvalue));
    }

    fn propagate(&mut self) {
        while let Some(value) = self.pending.pop() {
            match value.view() {
                View::Table(table) => self.table(table),
                View::Closure(closure) => self.closure(closure),
                View::Native(native) => {
                    self.live += Native::LUA_SIZE;
                    self.value(native.environment.get());
                    native.captured.iter().for_each(|captured| self.value(captured.get()));
                }
                View::Userdata(userdata) => {
                    self.live += Userdata::LUA_SIZE;
                    self.value(userdata.metatable.get());
                    self.value(userdata.environment.get());
                }
                View::Thread(thread) => {
                    self.live += Thread::LUA_SIZE;
                    self.value(thread.globals.get());
                    self.value(thread.hook.get().function);
                    if let Some(stack) = &mut *thread.stack.borrow_mut() {
                        self.stack(stack);
                        self.live +=
                            if thread.status.get() == Status::Active { 0 } else { stack.excess_bytes() };
                    }
                }
                View::Nil | View::Boolean | View::Number | View::Str(_) => {}
            }
        }
    }

    /// Whether a weak table loses an entry with this in it. A string is a value, not an object, and stays.
    fn is_gone(&mut self, value: Value, is_key: bool) -> bool {
        match value.view() {
            View::Str(string) => {
                self.string(string);
                false
            }
            View::Userdata(userdata) if !is_key && userdata.is_finalized.get() => true,
            _ => value.header().is_some_and(|header| !is_marked(header)),
        }
    }
}

impl Heap {
    /// `mark_roots` must mark all that is ever used again. Unreachable userdata with a `__gc` survive, and join
    /// `finalizable`.
    pub(crate) fn collect(
        &mut self,
        events: &Events,
        finalizable: &mut VecDeque<Gc<Userdata>>,
        mark_roots: impl FnOnce(&mut Marker),
    ) {
        self.cells.clear_marks();
        self.interner.characters.iter().flatten().for_each(|&character| _ = mark(character));
        let mut marker =
            Marker { events, pending: Vec::new(), weak_tables: Vec::new(), live: 0, stack_bytes: 0 };
        events.names().for_each(|name| marker.string(name));
        mark_roots(&mut marker);
        finalizable.iter().for_each(|&userdata| marker.value(userdata));
        marker.propagate();

        finalizable.extend(self.take_finalizable(events, |userdata| !is_marked(userdata)));
        finalizable.iter().for_each(|&userdata| marker.value(userdata));
        marker.propagate();
        for (table, weak_keys, weak_values) in std::mem::take(&mut marker.weak_tables) {
            table.remove_if(|key, value| {
                weak_keys && marker.is_gone(key, true) || weak_values && marker.is_gone(value, false)
            });
        }

        self.interner.forget_unmarked();
        drop_unmarked(&mut self.codes);
        drop_unmarked(&mut self.userdata);
        // A stack closes its upvalues as it goes, and closures may still have those.
        drop_unmarked(&mut self.threads);
        // SAFETY: nothing refers to an unmarked cell any more, but for the keys of empty nodes, which are never followed.
        unsafe { self.cells.reuse_unmarked() };
        self.used = marker.live;
        self.plan_collection(if self.collects_always { 0 } else { marker.stack_bytes });
    }

    /// The chosen userdata whose `__gc` has yet to run, the newest first.
    pub(crate) fn take_finalizable(
        &self,
        events: &Events,
        is_chosen: impl Fn(Gc<Userdata>) -> bool,
    ) -> impl Iterator<Item = Gc<Userdata>> {
        self.userdata.iter().rev().copied().filter(move |&userdata| {
            is_chosen(userdata)
                && !userdata.is_finalized.replace(true)
                && userdata
                    .metatable
                    .get()
                    .is_some_and(|metatable| !events.find(metatable, Event::Gc).is_nil())
        })
    }
}

fn drop_unmarked<T>(objects: &mut Vec<Gc<T>>) {
    for object in objects.extract_if(.., |object| !is_marked(*object)) {
        // SAFETY: nothing can reach it, and it leaves the list, so it is dropped once.
        unsafe { object.0.drop_in_place() };
    }
}
