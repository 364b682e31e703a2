//! Ops that test, jump and loop.

use super::*;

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

step!(
    /// Comes before an op that may lead into a later block, so that long code without loops polls too.
    Toll, |vm, pc, r, f, next| {
        const COST: i32 = 32;
        vm.budget -= COST;
        if !vm.ends_chain() {
            return next(vm, pc, r, f);
        }
        apart!(vm, pc, r, f, {
            vm.stack.current_mut().pc = pc.0;
            // `top` may be the end of an open list, which only an error gives up.
            if vm.budget < 0 && let Err(unwind) = vm.poll() {
                vm.stack.top = r.from(f.code.registers).0;
                return Exit::Unwind(unwind);
            }
            Exit::Continue
        })
    }
);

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
                Ok(None) => {
                    if iterator != vm.ipairs_step {
                        vm.spend(table.scan_cost());
                    }
                    return go(vm, pc.skip(2), r, f);
                }
                Err(_) => {}
            }
        }
        general!(vm, pc, r, f, {
            let state = r.from(pc.a);
            (0..3u8).for_each(|index| state.set(index + 3, state.get(index)));
            vm.stack.top = state.from(6u8).0;
            attempt!(vm.call_at(state.from(3u8), pc.c.into()));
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
