//! What works with any kind of pin: `Signal`, `time_pulse_us`, and `PinBase` for pins written in Python.

use std::time::Duration;

use crate::native::{Args, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const PIN: u8 = 1;
const INVERTS: u8 = 2;
/// How soon a wait for a pulse notices what was done to a part from outside the run.
const LONGEST_SKIP_MICROS: u128 = 10_000;

pub(crate) const PIN_BASE: TypeDef =
    TypeDef { construct: Some(|vm, _, _| vm.new_object([types::PIN_BASE])), ..TypeDef::named(q!(PinBase)) };

pub(crate) const SIGNAL: TypeDef = TypeDef {
    construct: Some(construct),
    call: Some(|vm, this, args| args.only_positional(vm, 0..=1).and_then(|args| value(vm, this, args))),
    members: &[&[
        Member::function(q!(value), 1..=2, |vm, args| value(vm, args[0], &args[1..])),
        Member::function(q!(on), 1..=1, |vm, args| value(vm, args[0], &[Value::TRUE])),
        Member::function(q!(off), 1..=1, |vm, args| value(vm, args[0], &[Value::FALSE])),
    ]],
    ..TypeDef::named(q!(Signal))
};

/// On a board with pins, the arguments of `Pin` may stand in place of one.
fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let inverts = args.keyword(q!(invert)).map_or(Ok(false), |inverts| vm.truth(inverts))?;
    let mut keywords =
        Vec::from_iter(args.keywords.iter().copied().filter(|[name, _]| *name != q!(invert).into()));
    let is_pin = |&first| [types::PIN, types::SIGNAL].iter().any(|&class| vm.is_instance(first, class));
    let pin = if vm.board.gpio_count > 0 && !args.positional.first().is_some_and(is_pin) {
        for [_, level] in keywords.iter_mut().filter(|[name, _]| inverts && *name == q!(value).into()) {
            *level = Value::bool(!vm.truth(*level)?);
        }
        let started = vm.begin_call(types::PIN, Args { keywords: &keywords, ..args });
        vm.finish(started)?
    } else if let ([pin], []) = (args.positional, &keywords[..]) {
        *pin
    } else {
        return Err(vm.bare_error(types::TYPE_ERROR));
    };
    vm.new_object([types::SIGNAL, pin, inverts.into()])
}

/// Only a subclass of `PinBase` has a say in what a pin's `value` does.
fn call_value(vm: &mut Vm, pin: Value, args: &[Value]) -> Res {
    let pin = if vm.is_instance(pin, types::PIN_BASE) { pin } else { vm.native_part(pin) };
    vm.nested(|vm| vm.call_method(pin, q!(value), args))
}

fn read(vm: &mut Vm, pin: Value) -> Res<i32> {
    vm.scoped(|vm| call_value(vm, pin, &[]).and_then(|level| vm.to_int(level)))
}

fn value(vm: &mut Vm, this: Value, args: &[Value]) -> Res {
    let this = vm.native_part(this);
    let (pin, inverts) = (vm.mem.field(this, PIN), vm.mem.field(this, INVERTS) == Value::TRUE);
    let Some(&level) = args.first() else { return Ok(Value::small(read(vm, pin)? ^ i32::from(inverts))) };
    let high = vm.truth(level)? != inverts;
    call_value(vm, pin, &[high.into()]).map(|_| Value::NONE)
}

/// Spares the looks at one of the board's pins that would all see the same. The last few are still made.
fn skip_while_steady(vm: &mut Vm, pin: Value, most_micros: u128) -> Res<()> {
    if !vm.is_object(pin, types::PIN) {
        return Ok(());
    }
    let (gpio, now) = (super::pin::to_any_gpio(vm, pin)?, vm.uptime());
    let changes = [vm.machine.steady_until(gpio), vm.next_hardware_event()].into_iter().flatten();
    let micros = changes.map(|time| time.saturating_sub(now).as_micros()).fold(most_micros, u128::min);
    match micros.min(LONGEST_SKIP_MICROS) {
        ..4 => Ok(()),
        micros => vm.busy_wait(Duration::from_micros(micros as u64 - 2)),
    }
}

/// Gives -2 if the pulse does not start in time, and -1 if it does not end.
pub(super) fn time_pulse(vm: &mut Vm, args: &[Value]) -> Res {
    let pin = if vm.board.gpio_count > 0 { vm.call(types::PIN, &args[..1])? } else { args[0] };
    let level = i32::from(vm.truth(args[1])?);
    let timeout = u128::from(args.get(2).map_or(Ok(1_000_000), |&timeout| vm.to_int(timeout))? as u32);
    let (mut start, mut waited) = (vm.uptime().as_micros(), 0);
    for (awaited, failure) in [(level, -2), (1 - level, -1)] {
        loop {
            vm.tick()?;
            waited = vm.uptime().as_micros().saturating_sub(start);
            if read(vm, pin)? == awaited {
                break;
            }
            if waited >= timeout {
                return Ok(Value::small(failure));
            }
            skip_while_steady(vm, pin, timeout - waited)?;
        }
        start += waited;
    }
    vm.new_int(waited as i64)
}
