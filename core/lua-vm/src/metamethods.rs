//! The operators in general: conversions, metamethods and errors. Each may run Lua code.

use std::cmp::Ordering;

use crate::heap::{Gc, Heap, Str};
use crate::native::to_number;
use crate::number;
use crate::table::{Table, filter_bit};
use crate::value::{Type, Value, View};
use crate::vm::{Res, Vm};

/// How many tables an `__index` or a `__newindex` may lead through.
const MAX_CHAIN: usize = 100;
/// A longer string is built in its own cell.
const SHORT: usize = 200;

#[derive(Clone, Copy)]
pub(crate) enum Event {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    Unm,
    Index,
    NewIndex,
    Gc,
    Mode,
    Eq,
    Len,
    Lt,
    Le,
    Concat,
    Call,
    ToString,
    Metatable,
}

const NAMES: [&str; 19] = [
    "__add",
    "__sub",
    "__mul",
    "__div",
    "__mod",
    "__pow",
    "__unm",
    "__index",
    "__newindex",
    "__gc",
    "__mode",
    "__eq",
    "__len",
    "__lt",
    "__le",
    "__concat",
    "__call",
    "__tostring",
    "__metatable",
];

/// Each event's name and its filter bit.
pub(crate) struct Events([(Gc<Str>, u64); NAMES.len()]);

impl Events {
    pub(crate) fn new(heap: &mut Heap) -> Self {
        Self(NAMES.map(|name| heap.string(name.as_bytes())).map(|name| (name, filter_bit(name.hash()))))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = Gc<Str>> {
        self.0.iter().map(|&(name, _)| name)
    }

    #[inline(always)]
    pub(crate) fn find(&self, metatable: Gc<Table>, event: Event) -> Value {
        let (name, bit) = self.0[event as usize];
        if metatable.may_have(bit) { metatable.get_string(name) } else { Value::NIL }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    Unm,
}

impl Arithmetic {
    #[inline(always)]
    pub(crate) fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Mul => left * right,
            Self::Div => left / right,
            Self::Mod => number::modulo(left, right),
            Self::Pow => number::power(left, right),
            Self::Unm => -left,
        }
    }

    fn event(self) -> Event {
        [Event::Add, Event::Sub, Event::Mul, Event::Div, Event::Mod, Event::Pow, Event::Unm][self as usize]
    }
}

pub(crate) fn is_text(value: Value) -> bool {
    value.is::<Str>() || value.is_number()
}

/// Appends a string or a number, and says whether it is one.
#[inline(always)]
pub(crate) fn write_text(out: &mut Vec<u8>, value: Value) -> bool {
    match value.string() {
        Some(string) if let &[byte] = string.bytes() => out.push(byte),
        Some(string) => out.extend_from_slice(string.bytes()),
        None if value.is_number() => number::write(out, value.as_float()),
        None => return false,
    }
    true
}

impl Vm {
    #[inline(always)]
    pub(crate) fn string_metatable(&self) -> Option<Gc<Table>> {
        self.metatables[Type::String as usize]
    }

    #[inline]
    pub(crate) fn metatable(&self, value: Value) -> Option<Gc<Table>> {
        if let Some(table) = value.table() {
            return table.metatable.get();
        }
        match value.view() {
            View::Userdata(userdata) => userdata.metatable.get(),
            _ => self.metatables[value.type_of() as usize],
        }
    }

    pub(crate) fn set_metatable(&mut self, value: Value, metatable: Option<Gc<Table>>) {
        match value.view() {
            View::Table(table) => table.metatable.set(metatable),
            View::Userdata(userdata) => userdata.metatable.set(metatable),
            _ => self.metatables[value.type_of() as usize] = metatable,
        }
    }

    #[inline]
    pub(crate) fn metamethod(&self, value: Value, event: Event) -> Value {
        self.metatable(value).map_or(Value::NIL, |metatable| self.events.find(metatable, event))
    }

    #[inline]
    fn either_metamethod(&self, left: Value, right: Value, event: Event) -> Option<Value> {
        self.metamethod(left, event).present().or_else(|| self.metamethod(right, event).present())
    }

    /// `object[key]`
    pub(crate) fn index(&mut self, mut object: Value, key: Value) -> Res<Value> {
        for _ in 0..MAX_CHAIN {
            if let Some(value) = object.table().and_then(|table| table.get(key).present()) {
                return Ok(value);
            }
            match self.metamethod(object, Event::Index).present() {
                Some(handler) if handler.is_function() => return self.call(handler, &[object, key]),
                Some(handler) => object = handler,
                None if object.is::<Table>() => return Ok(Value::NIL),
                None => return Err(self.operand_error("index", object)),
            }
        }
        Err(self.runtime_error("loop in gettable"))
    }

    #[inline(always)]
    pub(crate) fn takes_new_keys(&self, table: Gc<Table>) -> bool {
        table.metatable.get().is_none_or(|metatable| self.events.find(metatable, Event::NewIndex).is_nil())
    }

    /// `object[key] = value`
    pub(crate) fn assign(&mut self, mut object: Value, key: Value, value: Value) -> Res<()> {
        for _ in 0..MAX_CHAIN {
            if let Some(table) = object.table() {
                if self.takes_new_keys(table) || !table.get(key).is_nil() {
                    return self.raw_set(table, key, value);
                }
                // Lua 5.1 makes the key's node before it looks for the metamethod.
                self.raw_set(table, key, Value::NIL)?;
            }
            match self.metamethod(object, Event::NewIndex).present() {
                Some(handler) if handler.is_function() => {
                    return self.call(handler, &[object, key, value]).map(drop);
                }
                Some(handler) => object = handler,
                None => return Err(self.operand_error("index", object)),
            }
        }
        Err(self.runtime_error("loop in settable"))
    }

    #[inline(never)]
    pub(crate) fn assign_and_collect(&mut self, object: Value, key: Value, value: Value) -> Res<()> {
        self.assign(object, key, value)?;
        self.collect_if_due()
    }

    /// `rawset`. It may collect, to keep within the heap's limit.
    #[inline]
    pub(crate) fn raw_set(&mut self, table: Gc<Table>, key: Value, value: Value) -> Res<()> {
        if key.is_nil() || key.number().is_some_and(f64::is_nan) {
            return Err(self.runtime_error(if key.is_nil() {
                "table index is nil"
            } else {
                "table index is NaN"
            }));
        }
        let limit = self.heap.limit;
        if table.set_within(&mut self.heap, key, value, limit).is_ok() {
            return Ok(());
        }
        self.mark_and_sweep(&[table.into(), key, value]);
        table.set_within(&mut self.heap, key, value, limit).map_err(|_| self.memory_error())
    }

    #[inline(never)]
    pub(crate) fn arithmetic(&mut self, kind: Arithmetic, left: Value, right: Value) -> Res<Value> {
        if let Some(left) = self.coerce(left)
            && let Some(right) = self.coerce(right)
        {
            return Ok(kind.apply(left, right).into());
        }
        match self.either_metamethod(left, right, kind.event()) {
            Some(handler) => self.call(handler, &[left, right]),
            None => Err(self.operand_error(
                "perform arithmetic on",
                if to_number(left).is_none() { left } else { right },
            )),
        }
    }

    pub(crate) fn length(&mut self, object: Value) -> Res<Value> {
        match object.view() {
            View::Table(table) => Ok(table.length().into()),
            View::Str(string) => Ok(string.len().into()),
            _ => match self.either_metamethod(object, Value::NIL, Event::Len) {
                Some(handler) => self.call(handler, &[object, Value::NIL]),
                None => Err(self.operand_error("get length of", object)),
            },
        }
    }

    /// For two values that are not raw equals.
    #[inline(always)]
    pub(crate) fn may_define_equality(&self, left: Value, right: Value) -> bool {
        match left.table() {
            Some(table) => table.metatable.get().is_some() && right.is::<Table>(),
            None => left.is::<crate::heap::Userdata>() && right.is::<crate::heap::Userdata>(),
        }
    }

    /// Calls the metamethod that both values have, if they have the same.
    fn call_shared(&mut self, left: Value, right: Value, event: Event) -> Res<Option<bool>> {
        match self
            .metamethod(left, event)
            .present()
            .filter(|handler| handler.raw_equals(self.metamethod(right, event)))
        {
            Some(handler) => Ok(Some(self.call(handler, &[left, right])?.is_truthy())),
            None => Ok(None),
        }
    }

    pub(crate) fn equals(&mut self, left: Value, right: Value) -> Res<bool> {
        Ok(left.raw_equals(right)
            || self.may_define_equality(left, right)
                && self.call_shared(left, right, Event::Eq)? == Some(true))
    }

    /// `<`, or `<=`.
    #[inline(never)]
    pub(crate) fn compare(&mut self, left: Value, right: Value, or_equal: bool) -> Res<bool> {
        let holds =
            |order: Option<Ordering>| order.is_some_and(|order| order.is_lt() || or_equal && order.is_eq());
        if let Some((left, right)) = left.string().zip(right.string()) {
            self.charge(left.len().min(right.len()) / 64)?;
            return Ok(holds(Some(left.bytes().cmp(right.bytes()))));
        }
        if let Some((left, right)) = left.number().zip(right.number()) {
            return Ok(holds(left.partial_cmp(&right)));
        }
        let (first, second) = (left.type_name(), right.type_name());
        if left.type_of() != right.type_of() {
            // Lua tells the types apart by the third letter of their names.
            if first.as_bytes()[2] != second.as_bytes()[2] {
                return Err(self.runtime_error(&format!("attempt to compare {first} with {second}")));
            }
        } else if let Some(result) =
            self.call_shared(left, right, if or_equal { Event::Le } else { Event::Lt })?
        {
            return Ok(result);
        } else if or_equal && let Some(result) = self.call_shared(right, left, Event::Lt)? {
            return Ok(!result);
        }
        Err(self.runtime_error(&format!("attempt to compare two {first} values")))
    }

    /// Joins `count` slots of the stack from the right, using them for the steps between.
    #[inline(never)]
    pub(crate) fn concatenate(&mut self, first: usize, count: usize) -> Res<Value> {
        let mut end = first + count;
        while end - first > 1 {
            let values = &self.stack.values()[first..end];
            let texts = values.iter().rev().take_while(|&&value| is_text(value)).count();
            let (used, result) = if texts >= 2 {
                (texts, self.join(end - texts..end)?)
            } else {
                let (left, right) = (values[values.len() - 2], values[values.len() - 1]);
                let Some(handler) = self.either_metamethod(left, right, Event::Concat) else {
                    return Err(self.slot_error("concatenate", end - if is_text(left) { 1 } else { 2 }));
                };
                (2, self.call(handler, &[left, right])?)
            };
            end -= used - 1;
            self.stack.slots()[end - 1] = result;
        }
        Ok(self.stack.values()[first])
    }

    #[inline(always)]
    fn join(&mut self, slots: std::ops::Range<usize>) -> Res<Value> {
        let values = &self.stack.values()[slots.clone()];
        if values.iter().filter_map(|value| value.string()).map(|string| string.len()).sum::<usize>() <= SHORT
        {
            self.scratch.clear();
            values.iter().for_each(|&value| _ = write_text(&mut self.scratch, value));
            return Ok(self.heap.string(&self.scratch).into());
        }
        for slot in slots.clone() {
            self.stack.slots()[slot] = self.to_text(self.stack.values()[slot]).into();
        }
        let pieces = |vm: &Vm, slot: usize| vm.stack.values()[slot].string().map_or(&[][..], Gc::bytes);
        let len = slots.clone().map(|slot| pieces(self, slot).len()).sum();
        self.make_room(len)?;
        let pieces = self.stack.values()[slots].iter().filter_map(|value| value.string()).map(Gc::bytes);
        Ok(self.heap.joined(pieces, len).into())
    }
}
