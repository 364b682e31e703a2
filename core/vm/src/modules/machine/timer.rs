//! `machine.Timer`.

use std::io::Write;
use std::time::Duration;

use ferrule_machine::Source;

use super::irq::{HANDLER, IS_HARD, PARENT};
use crate::modules::errno;
use crate::native::{Args, MANY, Member};
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const MODE: u8 = 4;
/// The period in microseconds, in two words.
const PERIOD_LOW: u8 = 5;
const PERIOD_HIGH: u8 = 6;

const ONE_SHOT: i32 = 0;
const PERIODIC: i32 = 1;

pub(crate) const TIMER: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    members: &[&[
        Member::function(q!(__del__), 1..=1, |vm, args| stop(vm, args[0])),
        Member::keywords(q!(init), 1..=MANY, |vm, args| {
            stop(vm, args.positional[0])?;
            start(vm, vm.native_part(args.positional[0]), args.skip(1))
        }),
        Member::function(q!(deinit), 1..=1, |vm, args| stop(vm, args[0])),
        Member::constant(q!(ONE_SHOT), Value::small(ONE_SHOT)),
        Member::constant(q!(PERIODIC), Value::small(PERIODIC)),
    ]],
    ..TypeDef::named(q!(Timer))
};

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let zero = Value(0);
    let this = vm.new_object([types::TIMER, zero, Value::NONE, Value::FALSE, zero, zero, zero])?;
    let id = vm.int_or(args.positional.first().copied().unwrap_or_default(), -1)?;
    if !vm.has_peripheral("machine.Timer", id) {
        return Err(vm.value_error("Timer doesn't exist"));
    }
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        start(vm, this, args.skip(1))?;
    }
    Ok(this)
}

fn start(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, callback, period, tick_hz, freq, hard] =
        args.parse(vm, [q!(mode), q!(callback), q!(period), q!(tick_hz), q!(freq), q!(hard)], 0, 0)?;
    let (mode, period, tick_hz) =
        (vm.int_or(mode, PERIODIC)?, vm.int_or(period, -1)?, vm.int_or(tick_hz, 1000)?);
    let is_hard = vm.truth_or(hard, false)?;
    let micros = match freq.given().map(|freq| vm.to_float(freq)).transpose()? {
        Some(freq) => (1e6 / freq as f32) as u64,
        None => (period as u64).wrapping_mul(1_000_000).checked_div(tick_hz as u64).unwrap_or(u64::MAX),
    };
    let micros = micros.max(1);
    for (field, value) in [
        (PARENT, this),
        (HANDLER, callback.present().unwrap_or(Value::NONE)),
        (IS_HARD, is_hard.into()),
        (MODE, Value(mode as u32)),
        (PERIOD_LOW, Value(micros as u32)),
        (PERIOD_HIGH, Value((micros >> 32) as u32)),
    ] {
        vm.mem.set_field(this, field, value);
    }
    let period = Duration::from_micros(micros);
    let due = vm.uptime().saturating_add(period);
    let id = vm.machine.timers.start(due, (mode != ONE_SHOT).then_some(period));
    let id = id.ok_or_else(|| vm.errno_error(errno::ENOMEM))?;
    vm.modules.handlers.set(Source::Timer(id), Some(this));
    vm.shorten_slice();
    Ok(Value::NONE)
}

fn stop(vm: &mut Vm, this: Value) -> Res {
    if let Some(source @ Source::Timer(id)) = vm.source_of(vm.native_part(this)) {
        vm.machine.timers.cancel(id);
        vm.modules.handlers.set(source, None);
    }
    Ok(Value::NONE)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let mode = if vm.mem.word(this, MODE) == ONE_SHOT as u32 { "ONE_SHOT" } else { "PERIODIC" };
    let micros = u64::from(vm.mem.word(this, PERIOD_LOW)) | u64::from(vm.mem.word(this, PERIOD_HIGH)) << 32;
    let shown = if micros >> 32 == 0 { micros } else { u64::from((micros / 1000) as u32) * 1000 };
    _ = write!(out, "Timer(mode={mode}, tick_hz=1000000, period={shown})");
    Ok(())
}
