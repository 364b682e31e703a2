//! What each kind of op does. The common case comes first and calls nothing; the rest is in functions of its own.

use std::marker::PhantomData;

use super::cursor::{Exit, Pc, Registers, upvalue};
use crate::heap::{Closure, Gc};
use crate::metamethods::Arithmetic;
use crate::value::Value;
use crate::vm::Vm;

pub(super) trait Step {
    /// Does the op at `pc`. `Next` is what comes after it in the common case, so two ops can be one function.
    fn run<Next: Step>(vm: &mut Vm, pc: Pc, r: Registers, f: Gc<Closure>) -> Exit;
}

macro_rules! step {
    ($(#[$doc:meta])* $name:ident $(<$($type:ident: $bound:ident),*>)?, |$vm:ident, $pc:ident, $r:ident, $f:ident, $next:ident| $body:expr) => {
        $(#[$doc])*
        pub(in crate::interpreter) struct $name $(<$($type),*>(PhantomData<($($type,)*)>))?;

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

mod flow;
mod functions;
mod tables;

pub(super) use self::flow::*;
pub(super) use self::functions::*;
pub(super) use self::tables::*;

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
