//! What a function written in Rust works with.
//!
//! It finds its arguments by position, from 1, pushes its results and returns how many there are:
//!
//! ```ignore
//! fn twice(vm: &mut Vm) -> Res<usize> {
//!     let number = vm.number_arg(1)?;
//!     vm.give(2.0 * number)
//! }
//! ```
//!
//! [`Vm::call`] calls Lua, and [`Vm::root`] keeps a value for later. See `heap` for when values need keeping.

use std::any::Any;

use crate::heap::{Gc, Native, Str, Userdata};
use crate::number;
use crate::table::Table;
use crate::value::Value;
use crate::vm::{Res, Vm};

pub(crate) type Function = fn(&mut Vm) -> Res<usize>;

/// Gives a function's one result for common arguments, without a frame. It may allocate a little, but must neither
/// fail nor touch the stack. With `None`, the function is called after all. If `Vm::takes_first_result`, it may stand
/// for more results than one, or with nil for none.
pub(crate) type Shortcut = fn(&mut Vm, &[Value]) -> Option<Value>;

/// A library's function.
pub(crate) struct Entry(pub(crate) &'static str, pub(crate) Function, pub(crate) Option<Shortcut>);

/// The most values that a native function may have on its stack.
const MAX_VALUES: usize = 8000;
const MAX_KEPT_BUFFER: usize = 16 << 20;

/// A number, or a string that is one.
#[inline]
pub(crate) fn to_number(value: Value) -> Option<f64> {
    value.number().or_else(|| {
        Some(Value::foreign_number(ferrule_lua::number::parse(value.string()?.bytes())?).as_float())
    })
}

impl Vm {
    /// The arguments, and then what has been pushed.
    #[inline(always)]
    pub(crate) fn args(&self) -> &[Value] {
        self.stack.own_values()
    }

    /// Nil if it is missing.
    #[inline(always)]
    pub(crate) fn arg(&self, position: usize) -> Value {
        self.args().get(position - 1).copied().unwrap_or_default()
    }

    /// Drops arguments, or adds nils, until there are so many.
    pub(crate) fn keep_args(&mut self, count: usize) {
        (self.args().len()..count).for_each(|_| self.push(Value::NIL));
        self.stack.truncate(self.stack.len() - self.args().len() + count);
    }

    #[inline]
    pub(crate) fn set_arg(&mut self, position: usize, value: impl Into<Value>) {
        let slot = self.stack.index_of(self.stack.current().base) + position - 1;
        self.stack.slots()[slot] = value.into();
    }

    /// It may be nil, but not missing.
    #[inline]
    pub(crate) fn any_arg(&mut self, position: usize) -> Res<Value> {
        self.args().get(position - 1).copied().ok_or_else(|| self.argument_error(position, "value expected"))
    }

    #[inline]
    pub(crate) fn number_arg(&mut self, position: usize) -> Res<f64> {
        self.arg(position).number().map_or_else(|| self.converted_arg(position), Ok)
    }

    #[inline(never)]
    fn converted_arg(&mut self, position: usize) -> Res<f64> {
        self.coerce(self.arg(position)).ok_or_else(|| self.expected(position, "number"))
    }

    /// As [`to_number`], and it pays for reading a string.
    #[inline]
    pub(crate) fn coerce(&mut self, value: Value) -> Option<f64> {
        if let Some(text) = value.string() {
            self.spend(text.len() / 16);
        }
        to_number(value)
    }

    /// Without its fraction.
    #[inline]
    pub(crate) fn integer_arg(&mut self, position: usize) -> Res<i64> {
        self.number_arg(position).map(number::truncate)
    }

    /// As C's `int`, which wraps.
    #[inline]
    pub(crate) fn int_arg(&mut self, position: usize) -> Res<i32> {
        Ok(self.integer_arg(position)? as i32)
    }

    /// A number is converted, and stays so on the stack.
    #[inline(always)]
    pub(crate) fn string_arg(&mut self, position: usize) -> Res<Gc<Str>> {
        self.arg(position).string().map_or_else(|| self.number_as_string_arg(position), Ok)
    }

    #[inline(never)]
    fn number_as_string_arg(&mut self, position: usize) -> Res<Gc<Str>> {
        let string = self.to_text(self.arg(position)).ok_or_else(|| self.expected(position, "string"))?;
        self.set_arg(position, string);
        Ok(string)
    }

    #[inline]
    pub(crate) fn table_arg(&mut self, position: usize) -> Res<Gc<Table>> {
        self.arg(position).table().ok_or_else(|| self.expected(position, "table"))
    }

    pub(crate) fn function_arg(&mut self, position: usize) -> Res<Value> {
        Some(self.arg(position))
            .filter(|value| value.is_function())
            .ok_or_else(|| self.expected(position, "function"))
    }

    /// A userdata that holds a `T`, which messages call `name`.
    pub(crate) fn userdata_arg<T: Any>(&mut self, position: usize, name: &str) -> Res<Gc<Userdata>> {
        let userdata = self.arg(position).get::<Userdata>();
        userdata
            .filter(|userdata| userdata.data::<T>().is_some())
            .ok_or_else(|| self.expected(position, name))
    }

    /// `None` if it is nil or missing, as in `vm.optional(2, Vm::int_arg)?.unwrap_or(1)`.
    #[inline(always)]
    pub(crate) fn optional<T>(
        &mut self,
        position: usize,
        read: impl FnOnce(&mut Vm, usize) -> Res<T>,
    ) -> Res<Option<T>> {
        self.arg(position).present().map(|_| read(self, position)).transpose()
    }

    /// Which of `choices` a string argument is.
    pub(crate) fn choice_arg(
        &mut self,
        position: usize,
        default: Option<&'static str>,
        choices: &[&'static str],
    ) -> Res<&'static str> {
        if let Some(default) = default.filter(|_| self.arg(position).is_nil()) {
            return Ok(default);
        }
        let given = self.string_arg(position)?.text();
        let choice = choices.iter().find(|&&choice| choice == given);
        choice.copied().ok_or_else(|| self.argument_error(position, &format!("invalid option '{given}'")))
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: impl Into<Value>) {
        self.stack.push(value.into());
    }

    /// Whether so many more values may be pushed.
    pub(crate) fn has_room_for(&self, count: usize) -> bool {
        count <= MAX_VALUES.saturating_sub(self.args().len())
    }

    /// Returns one result.
    #[inline(always)]
    pub(crate) fn give(&mut self, value: impl Into<Value>) -> Res<usize> {
        self.push(value);
        Ok(1)
    }

    #[inline(always)]
    pub(crate) fn give_all(&mut self, values: &[Value]) -> Res<usize> {
        values.iter().for_each(|&value| self.push(value));
        Ok(values.len())
    }

    #[inline]
    pub(crate) fn give_string(&mut self, bytes: impl AsRef<[u8]>) -> Res<usize> {
        let bytes = bytes.as_ref();
        if bytes.len() > 256 {
            self.make_room(bytes.len())?;
        }
        let string = self.heap.string(bytes);
        self.give(string)
    }

    /// Returns the string that `build` writes.
    #[inline]
    pub(crate) fn give_built(&mut self, build: impl FnOnce(&mut Vm, &mut Vec<u8>) -> Res<()>) -> Res<usize> {
        let mut out = std::mem::take(&mut self.library.buffer);
        out.clear();
        let result = build(self, &mut out).and_then(|()| self.give_string(&out));
        if out.capacity() <= MAX_KEPT_BUFFER {
            self.library.buffer = out;
        }
        result
    }

    /// Fails if a string that is being built has outgrown the heap.
    #[inline(always)]
    pub(crate) fn check_length(&mut self, out: &[u8]) -> Res<()> {
        if out.len() > self.heap.limit { Err(self.memory_error()) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn string(&mut self, bytes: impl AsRef<[u8]>) -> Value {
        self.heap.string(bytes.as_ref()).into()
    }

    /// A string, or a number as one.
    #[inline]
    pub(crate) fn to_text(&mut self, value: Value) -> Option<Gc<Str>> {
        value.string().or_else(|| {
            self.scratch.clear();
            number::write(&mut self.scratch, value.number()?);
            Some(self.heap.string(&self.scratch))
        })
    }

    /// Without metamethods.
    pub(crate) fn field(&mut self, table: Gc<Table>, name: &str) -> Value {
        table.get(self.string(name))
    }

    /// Without metamethods.
    pub(crate) fn set_field(&mut self, table: Gc<Table>, name: &str, value: impl Into<Value>) {
        let name = self.string(name);
        table.set(&mut self.heap, name, value.into());
    }

    pub(crate) fn set_text_field(&mut self, table: Gc<Table>, name: &str, text: impl AsRef<[u8]>) {
        let text = self.string(text);
        self.set_field(table, name, text);
    }

    /// A function that finds up to three values with [`Vm::captured`].
    pub(crate) fn function(&mut self, function: Function, captured: &[Value]) -> Value {
        let captured = std::array::from_fn(|index| captured.get(index).copied().unwrap_or_default());
        self.heap.native(function, None, self.thread.globals.get(), captured).into()
    }

    #[inline]
    pub(crate) fn captured(&self, index: usize) -> Value {
        self.running_native().captured[index].get()
    }

    #[inline]
    pub(crate) fn running_native(&self) -> Gc<Native> {
        self.stack.current().function.get().expect("a native function asks")
    }

    pub(crate) fn userdata(&mut self, data: impl Any, metatable: Option<Gc<Table>>) -> Gc<Userdata> {
        self.heap.userdata(Box::new(data), metatable, self.thread.globals.get())
    }

    pub(crate) fn add_functions(&mut self, table: Gc<Table>, entries: &[Entry]) {
        for &Entry(name, function, shortcut) in entries {
            let native = self.heap.native(function, shortcut, self.thread.globals.get(), [Value::NIL; 3]);
            self.set_field(table, name, native);
        }
    }

    /// Makes a table of functions a global, and a module that `require` finds.
    pub(crate) fn add_library(&mut self, name: &str, entries: &[Entry]) -> Gc<Table> {
        let table = self.heap.table(0, entries.len());
        self.set_field(self.globals(), name, table);
        let loaded = self.loaded();
        self.set_field(loaded, name, table);
        self.add_functions(table, entries);
        table
    }
}
