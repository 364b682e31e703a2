//! What each kind of op does. The common case comes first and calls nothing; the rest is in functions of its own.

use std::marker::PhantomData;

use ferrule_lua::instruction::{ITEMS_PER_BATCH, decode_size};

use super::cursor::{Exit, Pc, Registers, known_string, upvalue};
use crate::heap::{Closure, Gc, Native};
use crate::metamethods::{Arithmetic, Event};
use crate::stack::{ALL, FROM_RUST};
use crate::table::Table;
use crate::value::Value;
use crate::vm::Vm;

pub(super) trait Step {
    /// Does the op at `pc`. `Next` is what comes after it in the common case, so two ops can be one function.
    fn run<Next: Step>(vm: &mut Vm, pc: Pc, r: Registers, f: Gc<Closure>) -> Exit;
}

macro_rules! step {
    ($(#[$doc:meta])* $name:ident $(<$($type:ident: $bound:ident),*>)?, |$vm:ident, $pc:ident, $r:ident, $f:ident, $next:ident| $body:expr) => {
        $(#[$doc])*
        pub(super) struct $name $(<$($type),*>(PhantomData<($($type,)*)>))?;

        impl $(<$($type: $bound),*>)? Step for $name $(<$($type),*>)? {
            #[inline(always)]
            #[allow(unused_variables)]
            fn run<Next: Step>($vm: &mut Vm, $pc: Pc, $r: Registers, $f: Gc<Closure>) -> Exit {
                let $next = Next::run::<Any>;
                $body
            }
        }
    };
}

/// Runs a block in a function of its own, so that the op needs no frame on the host's stack.
macro_rules! apart {
    ($vm:ident, $pc:ident, $r:ident, $f:ident, $body:expr) => {
        outlined(
            $vm,
            $pc,
            $r,
            $f,
            #[inline(always)]
            #[allow(unused_variables)]
            |$vm: &mut Vm, $pc: Pc, $r: Registers, $f: Gc<Closure>| $body,
        )
    };
}

/// The general case of an op: a block that may fail, collect or run Lua code, and that gives the op to go on at.
macro_rules! general {
    ($vm:ident, $pc:ident, $r:ident, $f:ident, $body:expr) => {{
        std::hint::cold_path();
        apart!($vm, $pc, $r, $f, {
            $vm.stack.current_mut().pc = $pc.0;
            $vm.stack.top = $r.from($f.code.registers).0;
            let next: Pc = $body;
            continue_at($vm, next)
        })
    }};
}

macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(unwind) => return Exit::Unwind(unwind),
        }
    };
}

#[inline(never)]
fn outlined(
    vm: &mut Vm,
    pc: Pc,
    r: Registers,
    f: Gc<Closure>,
    body: impl FnOnce(&mut Vm, Pc, Registers, Gc<Closure>) -> Exit,
) -> Exit {
    body(vm, pc, r, f)
}

/// Goes on by way of `Vm::execute`. Whatever may poll ends so, which keeps the host's stack small even if some jump
/// were compiled as a call.
#[inline(always)]
fn continue_at(vm: &mut Vm, pc: Pc) -> Exit {
    vm.stack.current_mut().pc = pc.0;
    Exit::Continue
}

#[inline(always)]
fn go(vm: &mut Vm, pc: Pc, r: Registers, f: Gc<Closure>) -> Exit {
    if cfg!(debug_assertions) { continue_at(vm, pc) } else { pc.run.get()(vm, pc, r, f) }
}

step!(
    /// Whatever op is there.
    Any, |vm, pc, r, f, next| go(vm, pc, r, f)
);

pub(super) trait Operand {
    fn get(pc: Pc, r: Registers) -> Value;
}

pub(super) trait Flag {
    const IS_SET: bool;
}

pub(super) trait Operator {
    const KIND: Arithmetic;
}

macro_rules! markers {
    ($trait:ident: $($name:ident { $($item:tt)* })*) => {
        $(pub(super) struct $name;
        impl $trait for $name { $($item)* })*
    };
}

markers!(Operand:
    Rb { #[inline(always)] fn get(pc: Pc, r: Registers) -> Value { r.get(pc.b) } }
    Rc { #[inline(always)] fn get(pc: Pc, r: Registers) -> Value { r.get(pc.c) } }
    Kb { #[inline(always)] fn get(pc: Pc, _: Registers) -> Value { pc.constant_b } }
    Kc { #[inline(always)] fn get(pc: Pc, _: Registers) -> Value { pc.constant_c } }
);
markers!(Flag: Yes { const IS_SET: bool = true; } No { const IS_SET: bool = false; });
markers!(Operator:
    Add { const KIND: Arithmetic = Arithmetic::Add; }
    Sub { const KIND: Arithmetic = Arithmetic::Sub; }
    Mul { const KIND: Arithmetic = Arithmetic::Mul; }
    Div { const KIND: Arithmetic = Arithmetic::Div; }
    Mod { const KIND: Arithmetic = Arithmetic::Mod; }
    Pow { const KIND: Arithmetic = Arithmetic::Pow; }
    Unm { const KIND: Arithmetic = Arithmetic::Unm; }
);

/// Sets register A, in a stack that may have moved.
#[inline(always)]
fn store(vm: &Vm, pc: Pc, value: Value) -> Pc {
    vm.registers().set(pc.a, value);
    pc.next()
}

/// Goes on after an op that allocated.
#[inline(always)]
fn go_after_allocating(vm: &mut Vm, pc: Pc, r: Registers, f: Gc<Closure>) -> Exit {
    if !vm.heap.wants_collection() {
        return go(vm, pc.next(), r, f);
    }
    general!(vm, pc, r, f, {
        attempt!(vm.collect());
        pc.next()
    })
}

step!(Load<B: Operand>, |vm, pc, r, f, next| {
    r.set(pc.a, B::get(pc, r));
    next(vm, pc.next(), r, f)
});

step!(LoadAndSkip, |vm, pc, r, f, next| {
    r.set(pc.a, pc.constant_b);
    go(vm, pc.skip(2), r, f)
});

step!(LoadNils, |vm, pc, r, f, next| {
    (pc.a..=pc.b).for_each(|index| r.set(index, Value::NIL));
    go(vm, pc.next(), r, f)
});

step!(GetUpvalue, |vm, pc, r, f, next| {
    r.set(pc.a, upvalue(f, pc.b).get());
    next(vm, pc.next(), r, f)
});

step!(SetUpvalue, |vm, pc, r, f, next| {
    upvalue(f, pc.b).set(r.get(pc.a));
    next(vm, pc.next(), r, f)
});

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

step!(Compute<O: Operator, B: Operand, C: Operand>, |vm, pc, r, f, next| {
    let (left, right) = (B::get(pc, r).as_float(), C::get(pc, r).as_float());
    let result = O::KIND.apply(left, right);
    // A power may hide that an operand is a NaN.
    if !(result.is_nan() || O::KIND == Arithmetic::Pow && (left + right).is_nan()) {
        r.set(pc.a, result);
        return next(vm, pc.next(), r, f);
    }
    general!(vm, pc, r, f, {
        let value = attempt!(vm.arithmetic(O::KIND, B::get(pc, r), C::get(pc, r)));
        store(vm, pc, value)
    })
});

step!(Not, |vm, pc, r, f, next| {
    r.set(pc.a, !r.get(pc.b).is_truthy());
    next(vm, pc.next(), r, f)
});

step!(Length, |vm, pc, r, f, next| {
    let object = r.get(pc.b);
    let length = object
        .table()
        .map_or_else(|| object.string().map(|string| string.len()), |table| table.quick_length());
    if let Some(length) = length {
        r.set(pc.a, length);
        return next(vm, pc.next(), r, f);
    }
    general!(vm, pc, r, f, {
        let value = attempt!(vm.length(r.get(pc.b)));
        store(vm, pc, value)
    })
});

step!(Concat, |vm, pc, r, f, next| general!(vm, pc, r, f, {
    let value = attempt!(vm.concatenate(vm.stack.index_of(r.from(pc.b).0), usize::from(pc.c - pc.b) + 1));
    vm.registers().set(pc.a, value);
    attempt!(vm.collect_if_due());
    pc.next()
}));

step!(Jump, |vm, pc, r, f, next| next(vm, pc.target(), r, f));

/// Takes the op's jump back, and pays B for the ops that it repeats.
#[inline(always)]
fn repeat(
    vm: &mut Vm,
    pc: Pc,
    r: Registers,
    f: Gc<Closure>,
    next: impl Fn(&mut Vm, Pc, Registers, Gc<Closure>) -> Exit,
) -> Exit {
    vm.budget -= i32::from(pc.b);
    if vm.budget >= 0 {
        return next(vm, pc.target(), r, f);
    }
    general!(vm, pc, r, f, {
        attempt!(vm.collect_if_due().and_then(|()| vm.poll()));
        pc.target()
    })
}

step!(JumpBack, |vm, pc, r, f, next| repeat(vm, pc, r, f, next));

/// A test takes the jump after it, whose target it has too, or else skips it.
macro_rules! branch {
    ($vm:ident, $pc:ident, $r:ident, $f:ident, $next:ident, $jumps:expr) => {
        if $jumps { go($vm, $pc.target(), $r, $f) } else { $next($vm, $pc.skip(2), $r, $f) }
    };
}

step!(Equal<J: Flag, B: Operand, C: Operand>, |vm, pc, r, f, next| {
    let (left, right) = (B::get(pc, r), C::get(pc, r));
    let is_equal = left.raw_equals(right);
    if !is_equal && vm.may_define_equality(left, right) {
        return general!(vm, pc, r, f, {
            if attempt!(vm.equals(B::get(pc, r), C::get(pc, r))) == J::IS_SET { pc.target() } else { pc.skip(2) }
        });
    }
    branch!(vm, pc, r, f, next, is_equal == J::IS_SET)
});

step!(
    /// The constant is neither zero nor a NaN, so its bits say all.
    Is<J: Flag>, |vm, pc, r, f, next| branch!(vm, pc, r, f, next, (r.get(pc.b) == pc.constant_c) == J::IS_SET)
);

step!(IsZero<J: Flag>, |vm, pc, r, f, next| branch!(vm, pc, r, f, next, (r.get(pc.b).as_float() == 0.0) == J::IS_SET));

step!(Less<J: Flag, OrEqual: Flag, B: Operand, C: Operand>, |vm, pc, r, f, next| {
    let (left, right) = (B::get(pc, r).as_float(), C::get(pc, r).as_float());
    if left.is_nan() || right.is_nan() {
        return general!(vm, pc, r, f, {
            let holds = attempt!(vm.compare(B::get(pc, r), C::get(pc, r), OrEqual::IS_SET));
            if holds == J::IS_SET { pc.target() } else { pc.skip(2) }
        });
    }
    branch!(vm, pc, r, f, next, if OrEqual::IS_SET { left <= right } else { left < right } == J::IS_SET)
});

step!(Test<J: Flag>, |vm, pc, r, f, next| branch!(vm, pc, r, f, next, r.get(pc.a).is_truthy() == J::IS_SET));

step!(TestSet<J: Flag>, |vm, pc, r, f, next| {
    let jumps = r.get(pc.b).is_truthy() == J::IS_SET;
    if jumps {
        r.set(pc.a, r.get(pc.b));
    }
    branch!(vm, pc, r, f, next, jumps)
});

step!(ForPrep, |vm, pc, r, f, next| {
    let state = r.from(pc.a);
    let start = state.get(0u8).as_float() - state.get(2u8).as_float();
    if !start.is_nan() && state.get(1u8).is_number() && pc.distance() > 0 {
        state.set(0u8, start);
        return next(vm, pc.target(), r, f);
    }
    general!(vm, pc, r, f, {
        let state = r.from(pc.a);
        for (index, name) in ["initial value", "limit", "step"].into_iter().enumerate() {
            let Some(number) = crate::native::to_number(state.get(index)) else {
                return Exit::Unwind(vm.runtime_error(&format!("'for' {name} must be a number")));
            };
            state.set(index, number);
        }
        state.set(0u8, state.get(0u8).as_float() - state.get(2u8).as_float());
        attempt!(vm.charge(1));
        pc.target()
    })
});

step!(
    /// What is no number ends the loop.
    ForLoop, |vm, pc, r, f, next| {
        let state = r.from(pc.a);
        let (limit, step) = (state.get(1u8).as_float(), state.get(2u8).as_float());
        let index = state.get(0u8).as_float() + step;
        let is_within = if step > 0.0 {
            index <= limit
        } else {
            std::hint::cold_path();
            limit <= index
        };
        if is_within {
            state.set(0u8, index);
            state.set(3u8, index);
            return repeat(vm, pc, r, f, next);
        }
        go(vm, pc.next(), r, f)
    }
);

step!(
    /// The jump after it goes back to the loop's body. `word` is a hint for `next`.
    ForEach, |vm, pc, r, f, next| {
        let state = r.from(pc.a);
        if let Some(table) = state.get(1u8).table() && pc.c <= 2 && !vm.has_hooks {
            let (iterator, key) = (state.get(0u8), state.get(2u8));
            let entry = if iterator == vm.ipairs_step && let Some(key) = key.integer().filter(|key| *key as u64 <= 1 << 30) {
                Ok(table.get_item(key + 1).present().map(|value| ((key + 1).into(), value)))
            } else if iterator == vm.pairs_step || iterator == vm.next {
                table.next(key, &pc.word)
            } else {
                Err(crate::table::NoSuchKey)
            };
            match entry {
                Ok(Some((key, value))) => {
                    state.set(2u8, key);
                    state.set(3u8, key);
                    state.set(4u8, value);
                    return repeat(vm, pc.next(), r, f, go);
                }
                Ok(None) => return go(vm, pc.skip(2), r, f),
                Err(_) => {}
            }
        }
        general!(vm, pc, r, f, {
            let state = r.from(pc.a);
            (0..3u8).for_each(|index| state.set(index + 3, state.get(index)));
            vm.stack.top = state.from(6u8).0;
            attempt!(vm.call_pushed(2, pc.c.into()));
            let state = vm.registers().from(pc.a);
            match state.get(3u8).present() {
                Some(key) => {
                    state.set(2u8, key);
                    pc.next()
                }
                None => pc.skip(2),
            }
        })
    }
);

#[inline(always)]
fn argument_count(vm: &Vm, pc: Pc, arguments: Registers, is_open: bool) -> usize {
    if is_open { arguments.count_to(vm.stack.top) } else { usize::from(pc.b) - 1 }
}

/// The result of a native function that can be had without a frame.
#[inline(always)]
fn shortcut(vm: &mut Vm, at: Registers, count: usize) -> Option<Value> {
    let shortcut =
        at.get(0u8).get::<Native>()?.shortcut.filter(|_| !vm.has_hooks && !vm.heap.wants_collection())?;
    shortcut(vm, at.from(1u8).first(count))
}

/// `word` is the count of results that are wanted.
#[inline(always)]
fn call_any(vm: &mut Vm, pc: Pc, r: Registers, f: Gc<Closure>) -> Exit {
    let (at, wanted) = (r.from(pc.a), pc.word.get() as u16);
    let count = argument_count(vm, pc, at.from(1u8), pc.b == 0);
    if (wanted <= 1 || wanted == ALL)
        && let Some(result) = shortcut(vm, at, count)
    {
        at.set(0u8, result);
        vm.stack.top = at.from(1u8).0;
        return go(vm, pc.next(), r, f);
    }
    apart!(vm, pc, r, f, {
        let at = r.from(pc.a);
        vm.stack.current_mut().pc = pc.0;
        vm.stack.top = at.from(1 + argument_count(vm, pc, at.from(1u8), pc.b == 0)).0;
        if attempt!(vm.begin_call(at, pc.word.get() as u16)) { Exit::Continue } else { continue_at(vm, pc.next()) }
    })
}

step!(
    /// `Open` says that the arguments go up to `top`.
    Call<Open: Flag>, |vm, pc, r, f, next| {
        let at = r.from(pc.a);
        if let Some(callee) = at.get(0u8).get::<Closure>()
            && let (code, base) = (callee.code, at.from(1u8))
            && !code.is_vararg
            && base.from(code.registers).0 <= vm.stack.end
            && vm.stack.frame < vm.stack.last_frame
            && vm.budget >= code.cost
        {
            vm.budget -= code.cost;
            base.clear(argument_count(vm, pc, base, Open::IS_SET).min(code.parameters), code.registers);
            vm.stack.current_mut().pc = pc.0;
            vm.push_frame(callee.into(), at, base, pc.word.get() as u16);
            return go(vm, Pc(code.ops.as_ptr()), base, callee);
        }
        std::hint::cold_path();
        apart!(vm, pc, r, f, call_any(vm, pc, r, f))
    }
);

step!(TailCall, |vm, pc, r, f, next| {
    let at = r.from(pc.a);
    if let Some(callee) = at.get(0u8).get::<Closure>()
        && let code = callee.code
        && !code.is_vararg
        && !f.code.is_vararg
        && r.from(code.registers).0 <= vm.stack.end
        && vm.budget >= code.cost
    {
        vm.budget -= code.cost;
        vm.stack.close_upvalues(r.0);
        let given = argument_count(vm, pc, at.from(1u8), pc.b == 0).min(code.parameters);
        r.copy_down(at.from(1u8), given);
        r.clear(given, code.registers);
        let frame = vm.stack.current_mut();
        (frame.function, frame.tail_calls) = (callee.into(), frame.tail_calls.saturating_add(1));
        return go(vm, Pc(code.ops.as_ptr()), r, callee);
    }
    if at.get(0u8).is::<Native>() {
        return apart!(vm, pc, r, f, call_any(vm, pc, r, f));
    }
    apart!(vm, pc, r, f, {
        let mut at = r.from(pc.a);
        vm.stack.current_mut().pc = pc.0;
        vm.stack.top = at.from(1 + argument_count(vm, pc, at.from(1u8), pc.b == 0)).0;
        if !at.get(0u8).is::<Closure>() {
            at = attempt!(vm.insert_call_handler(at));
            if !at.get(0u8).is::<Closure>() {
                attempt!(vm.begin_call(at, ALL));
                return continue_at(vm, pc.next());
            }
        }
        let frame = *vm.stack.current();
        vm.stack.close_upvalues(frame.base);
        vm.stack.current_mut().wanted = ALL;
        vm.leave(at, at.count_to(vm.stack.top));
        attempt!(vm.begin_call(Registers(frame.results), frame.wanted));
        vm.stack.current_mut().tail_calls = frame.tail_calls.saturating_add(1);
        Exit::Continue
    })
});

#[inline(always)]
fn go_after_call(vm: &mut Vm) -> Exit {
    let (pc, r, f) = vm.cursor();
    go(vm, pc.next(), r, f)
}

step!(
    /// `Closes` says that the function may have open upvalues, and `One` that it returns one value rather than none.
    ReturnFew<Closes: Flag, One: Flag>, |vm, pc, r, f, next| {
        if Closes::IS_SET {
            vm.stack.close_upvalues(r.0);
        }
        let frame = vm.stack.current();
        let (results, wanted) = (Registers(frame.results), frame.wanted);
        let value = if One::IS_SET { r.get(pc.a) } else { Value::NIL };
        if wanted <= 1 {
            results.set(0u8, value);
            vm.pop_frame();
            return go_after_call(vm);
        }
        if wanted == 1 | FROM_RUST {
            results.set(0u8, value);
            vm.stack.top = results.from(1u8).0;
            vm.pop_frame();
            return Exit::Returned;
        }
        apart!(vm, pc, r, f, if vm.leave(r.from(pc.a), One::IS_SET.into()) { Exit::Returned } else { go_after_call(vm) })
    }
);

step!(Return, |vm, pc, r, f, next| {
    vm.stack.close_upvalues(r.0);
    let values = r.from(pc.a);
    if vm.leave(values, argument_count(vm, pc, values, pc.b == 0)) {
        Exit::Returned
    } else {
        go_after_call(vm)
    }
});

step!(Close, |vm, pc, r, f, next| {
    vm.stack.close_upvalues(r.from(pc.a).0);
    go(vm, pc.next(), r, f)
});

step!(
    /// In the ops after it, B is what to capture, and C says whether that is a register.
    MakeClosure, |vm, pc, r, f, next| {
        let (code, stack) = (f.code.children[pc.word.get() as usize], &mut vm.stack);
        let closure = vm.heap.closure(code, f.environment.get(), |heap, index| {
            let capture = pc.skip(1 + index);
            if capture.c == 0 { upvalue(f, capture.b) } else { stack.capture(heap, r.from(capture.b).0) }
        });
        r.set(pc.a, closure);
        go_after_allocating(vm, pc.skip(closure.upvalues().len()), r, f)
    }
);

step!(Vararg, |vm, pc, r, f, next| {
    let extra = |vm: &Vm| Registers(vm.stack.current().results).from(1 + f.code.parameters);
    let count = extra(vm).count_to(r.0);
    if pc.b == 0 {
        vm.stack.top = r.from(pc.a).0;
        vm.stack.reserve(count);
        vm.stack.top = vm.stack.top.wrapping_add(count);
        vm.budget -= (count / 8) as i32;
    }
    let (r, extra) = (vm.registers(), extra(vm));
    for index in 0..if pc.b == 0 { count } else { usize::from(pc.b) - 1 } {
        r.from(pc.a).set(index, if index < count { extra.get(index) } else { Value::NIL });
    }
    go(vm, pc.next(), r, f)
});
