//! Ops that call, return from and make functions.

use super::*;
use crate::heap::Native;
use crate::stack::{ALL, FROM_RUST};
use crate::vm::Unwind;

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
    if at.get(0u8) == vm.yield_function
        && vm.depth == vm.yield_depth
        && vm.stack.frame < vm.stack.last_frame
        && !vm.has_hooks
    {
        (vm.stack.current_mut().pc, vm.stack.top) = (pc.0, at.from(1 + count).0);
        vm.push_native_frame(at.get(0u8), at, wanted);
        return Exit::Unwind(Unwind::Yield);
    }
    vm.takes_first_result = wanted <= 1;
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
        if attempt!(vm.begin_call(at, pc.word.get() as u16)) {
            Exit::Continue
        } else {
            continue_at(vm, pc.next())
        }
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
    if vm.ends_chain() {
        std::hint::cold_path();
        return continue_at(vm, pc.next());
    }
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
