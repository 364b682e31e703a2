//! Ops that read, write and make tables.

use ferrule_lua::instruction::{ITEMS_PER_BATCH, decode_size};

use super::*;
use crate::interpreter::cursor::known_string;
use crate::metamethods::Event;
use crate::table::Table;

/// The value of the op's string key, if it is where it was last time.
#[inline(always)]
fn cached(table: Gc<Table>, key: Value, pc: Pc) -> Option<Value> {
    table.guess(key, pc.word.get())?.value.get().present()
}

/// The value of the op's key C in an object, or in the tables that it inherits from, unless that takes a call.
#[inline(always)]
fn inherited(vm: &Vm, object: Value, pc: Pc) -> Option<Value> {
    let (key, bit) = (known_string(pc.constant_c), 1 << (pc.bit & 63));
    let inherits_from = |metatable| vm.events.find(metatable, Event::Index);
    let mut table = match object.table() {
        Some(table) => table,
        None => inherits_from(object.string().and(vm.string_metatable())?).table()?,
    };
    for _ in 0..16 {
        if table.may_have(bit) {
            let found = cached(table, key.into(), pc)
                .or_else(|| table.find_and_remember(key, &pc.word)?.value.get().present());
            if found.is_some() {
                return found;
            }
        }
        match table.metatable.get().and_then(|metatable| inherits_from(metatable).present()) {
            Some(handler) => table = handler.table()?,
            None => return Some(Value::NIL),
        }
    }
    None
}

#[inline(always)]
fn get_named(
    vm: &mut Vm,
    pc: Pc,
    r: Registers,
    f: Gc<Closure>,
    object: impl Fn(Pc, Registers, Gc<Closure>) -> Value,
) -> Exit {
    if let Some(value) = inherited(vm, object(pc, r, f), pc) {
        r.set(pc.a, value);
        return go(vm, pc.next(), r, f);
    }
    general!(vm, pc, r, f, {
        let value = attempt!(vm.index(object(pc, r, f), pc.constant_c));
        store(vm, pc, value)
    })
}

step!(GetGlobal, |vm, pc, r, f, next| {
    if let Some(value) = cached(f.environment.get(), pc.constant_c, pc) {
        r.set(pc.a, value);
        return next(vm, pc.next(), r, f);
    }
    std::hint::cold_path();
    apart!(vm, pc, r, f, get_named(vm, pc, r, f, |_, _, f| f.environment.get().into()))
});

step!(GetField, |vm, pc, r, f, next| {
    if let Some(value) = r.get(pc.b).table().and_then(|table| cached(table, pc.constant_c, pc)) {
        r.set(pc.a, value);
        return next(vm, pc.next(), r, f);
    }
    std::hint::cold_path();
    apart!(vm, pc, r, f, get_named(vm, pc, r, f, |pc, r, _| r.get(pc.b)))
});

step!(GetMethod, |vm, pc, r, f, next| {
    r.from(pc.a).set(1u8, r.get(pc.b));
    get_named(vm, pc, r, f, |pc, r, _| r.get(pc.b))
});

step!(
    /// For a key that is no string.
    MethodByValue<C: Operand>, |vm, pc, r, f, next| general!(vm, pc, r, f, {
        let (object, key) = (r.get(pc.b), C::get(pc, r));
        r.from(pc.a).set(1u8, object);
        let value = attempt!(vm.index(object, key));
        store(vm, pc, value)
    })
);

step!(GetIndex<C: Operand>, |vm, pc, r, f, next| {
    if let Some(table) = r.get(pc.b).table()
        && let Some(index) = table.array_index(C::get(pc, r))
        && let Some(value) = table.array()[index].get().present()
    {
        r.set(pc.a, value);
        return next(vm, pc.next(), r, f);
    }
    std::hint::cold_path();
    apart!(vm, pc, r, f, {
        if let Some(table) = r.get(pc.b).table()
            && let value = table.get(C::get(pc, r))
            && (!value.is_nil() || table.metatable.get().is_none())
        {
            r.set(pc.a, value);
            return go(vm, pc.next(), r, f);
        }
        general!(vm, pc, r, f, {
            let value = attempt!(vm.index(r.get(pc.b), C::get(pc, r)));
            store(vm, pc, value)
        })
    })
});

/// Sets the op's key B where `set_cached` could not.
#[inline(always)]
fn set_named(
    vm: &mut Vm,
    pc: Pc,
    r: Registers,
    f: Gc<Closure>,
    operands: impl Fn(Pc, Registers, Gc<Closure>) -> (Value, Value),
) -> Exit {
    let ((object, value), key, bit) = (operands(pc, r, f), known_string(pc.constant_b), 1 << (pc.bit & 63));
    if let Some(table) = object.table() {
        let node = if table.may_have(bit) { table.find_and_remember(key, &pc.word) } else { None };
        let is_set = match node {
            Some(node) if !node.value.get().is_nil() || vm.takes_new_keys(table) => {
                node.value.set(value);
                true
            }
            Some(_) => false,
            None => vm.takes_new_keys(table) && table.insert_string(key, bit, value),
        };
        if is_set {
            return go(vm, pc.next(), r, f);
        }
    }
    general!(vm, pc, r, f, {
        let (object, value) = operands(pc, r, f);
        attempt!(vm.assign_and_collect(object, pc.constant_b, value));
        pc.next()
    })
}

#[inline(always)]
fn set_cached(table: Gc<Table>, pc: Pc, value: Value) -> bool {
    let node = table.guess(pc.constant_b, pc.word.get()).filter(|node| !node.value.get().is_nil());
    node.map(|node| node.value.set(value)).is_some()
}

step!(SetGlobal, |vm, pc, r, f, next| {
    if set_cached(f.environment.get(), pc, r.get(pc.a)) {
        return next(vm, pc.next(), r, f);
    }
    apart!(vm, pc, r, f, set_named(vm, pc, r, f, |pc, r, f| (f.environment.get().into(), r.get(pc.a))))
});

step!(SetField<C: Operand>, |vm, pc, r, f, next| {
    if r.get(pc.a).table().is_some_and(|table| set_cached(table, pc, C::get(pc, r))) {
        return next(vm, pc.next(), r, f);
    }
    std::hint::cold_path();
    apart!(vm, pc, r, f, set_named(vm, pc, r, f, |pc, r, _| (r.get(pc.a), C::get(pc, r))))
});

step!(SetIndex<B: Operand, C: Operand>, |vm, pc, r, f, next| {
    if let Some(table) = r.get(pc.a).table()
        && let Some(index) = table.array_index(B::get(pc, r))
        && (!table.array()[index].get().is_nil() || table.metatable.get().is_none())
    {
        table.set_in_array(index, C::get(pc, r));
        return next(vm, pc.next(), r, f);
    }
    std::hint::cold_path();
    apart!(vm, pc, r, f, {
        if let Some(table) = r.get(pc.a).table()
            && let Some(node) = table.find(B::get(pc, r)).filter(|node| !node.value.get().is_nil())
        {
            node.value.set(C::get(pc, r));
            return go(vm, pc.next(), r, f);
        }
        general!(vm, pc, r, f, {
            attempt!(vm.assign_and_collect(r.get(pc.a), B::get(pc, r), C::get(pc, r)));
            pc.next()
        })
    })
});

step!(NewTable, |vm, pc, r, f, next| {
    let items = pc.word.get() as usize;
    r.set(pc.a, vm.heap.table(items, decode_size(pc.c.into()) as usize));
    go_after_allocating(vm, pc, r, f)
});

step!(
    /// `word` is the batch, and C says whether the op after it is only that number.
    SetList, |vm, pc, r, f, next| {
        let items = r.from(pc.a).from(1u8);
        let items = items.first(if pc.b == 0 { items.count_to(vm.stack.top) } else { pc.b.into() });
        let offset = (pc.word.get() as usize - 1) * ITEMS_PER_BATCH as usize;
        match r.get(pc.a).table() {
            Some(table) if offset <= table.array().len() => table.set_items(&mut vm.heap, offset, items),
            // Only a chunk made by hand skips a batch, and the array is not grown for that.
            Some(table) => (offset + 1..).zip(items).for_each(|(key, &item)| table.set(&mut vm.heap, key.into(), item)),
            None => {}
        }
        go(vm, pc.skip(1 + usize::from(pc.c)), r, f)
    }
);
