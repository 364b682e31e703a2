//! `machine.Timer`.

use std::io::Write;
use std::time::Duration;

use ferrule_boards::Port;

use super::irq::{HANDLER, IS_HARD, PARENT};
use super::ports::{by_port, is_esp32, is_esp8266, is_rp2, is_stm32};
use crate::native::{Args, MANY, Member};
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const MODE: u8 = 4;
/// The period in microseconds, in two words.
const PERIOD_LOW: u8 = 5;
const PERIOD_HIGH: u8 = 6;
const ID: u8 = 7;

const CLASS: &str = "machine.Timer";
const ONE_SHOT: [i32; 4] = [0, 0, 0, 1];
const PERIODIC: [i32; 4] = [1, 1, 1, 2];
const SHORTEST_MICROS: [u64; 4] = [1, 1, 100, 1000];
/// The pyboard's count whole milliseconds, as the ticks do.
const STM32_MAX_MILLIS: u64 = (1 << 30) - 1;
const STM32_FIRST_MICROS: u32 = 1_000_000;

pub(crate) const TIMER: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    members: &[
        &[
            Member::function(q!(__del__), 1..=1, stop).only_on(|board| is_rp2(board) || is_esp32(board)),
            Member::keywords(q!(init), 1..=MANY, |vm, args| {
                stop(vm, args.positional)?;
                start(vm, vm.native_part(args.positional[0]), args.skip(1))
            }),
            Member::function(q!(deinit), 1..=1, stop),
            Member::function(q!(value), 1..=1, |vm, args| {
                let (this, now) = (vm.native_part(args[0]), vm.uptime());
                let left = vm.alarm_due(this).map(|due| due.saturating_sub(now));
                let passed = left.map(|left| Duration::from_micros(period_of(vm, this)).saturating_sub(left));
                Ok(Value::small(passed.unwrap_or_default().as_millis() as i32))
            })
            .only_on(is_esp32),
        ],
        by_port![q!(ONE_SHOT) => ONE_SHOT, q!(PERIODIC) => PERIODIC,],
    ],
    ..TypeDef::named(q!(Timer))
};

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let id = match is_esp8266(vm.board) {
        true => args.only_positional(vm, 1..=1).map(|_| -1)?,
        false => vm.int_or(args.positional.first().copied().unwrap_or_default(), -1)?,
    };
    if let Some(timers) = vm.board.peripheral(CLASS).filter(|timers| !timers.has_id(id.into())) {
        let count = timers.ids.len() - 1;
        return Err(match vm.board.port {
            Port::Esp32 => {
                vm.value_error(format!("Timer({id}) doesn't exist, there are only {count} hardware timers"))
            }
            _ => vm.value_error("Timer doesn't exist"),
        });
    }
    let period = if is_stm32(vm.board) { STM32_FIRST_MICROS } else { 0 };
    let fields = [Value::NONE.0, Value::FALSE.0, 0, period, 0, id as u32];
    let this = match u8::try_from(id) {
        Ok(id) => vm.peripheral_object(types::TIMER, id, &fields)?,
        Err(_) => vm.new_object::<8>(std::array::from_fn(|at| match at {
            0 | 1 => types::TIMER,
            _ => Value(fields[at - 2]),
        }))?,
    };
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        start(vm, this, args.skip(1))?;
    }
    Ok(this)
}

fn period_of(vm: &Vm, this: Value) -> u64 {
    u64::from(vm.mem.word(this, PERIOD_LOW)) | u64::from(vm.mem.word(this, PERIOD_HIGH)) << 32
}

/// The pyboard keeps a period or a callback that is not given.
fn start(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, callback, period, tick_hz, freq, hard] =
        args.parse(vm, [q!(mode), q!(callback), q!(period), q!(tick_hz), q!(freq), q!(hard)], 0, 0)?;
    let [mode, period, tick_hz] = vm.ints_or([mode, period, tick_hz], [vm.board.pick(PERIODIC), -1, 1000])?;
    let (is_hard, keeps) = (vm.truth_or(hard, false)?, is_stm32(vm.board));
    if is_hard && is_esp32(vm.board) {
        return Err(vm.value_error("hard Timers are not implemented"));
    }
    let mut micros = match freq.given().map(|freq| vm.to_float(freq)).transpose()? {
        Some(freq) => (1e6 / freq as f32) as u64,
        None if period == -1 && keeps => period_of(vm, this),
        None => (period as u64).wrapping_mul(1_000_000).checked_div(tick_hz as u64).unwrap_or(u64::MAX),
    };
    match vm.board.port {
        Port::Esp32 if micros == 0 => return Err(vm.value_error("Timer period is too short for this timer")),
        Port::Stm32 if micros / 1000 > STM32_MAX_MILLIS => return Err(vm.value_error("period too large")),
        Port::Stm32 => micros -= micros % 1000,
        _ => {}
    }
    let micros = micros.max(vm.board.pick(SHORTEST_MICROS));
    let callback =
        callback.present().unwrap_or(if keeps { vm.mem.field(this, HANDLER) } else { Value::NONE });
    for (field, value) in [
        (PARENT, this),
        (HANDLER, callback),
        (IS_HARD, is_hard.into()),
        (MODE, Value(mode as u32)),
        (PERIOD_LOW, Value(micros as u32)),
        (PERIOD_HIGH, Value((micros >> 32) as u32)),
    ] {
        vm.mem.set_field(this, field, value);
    }
    if callback != Value::NONE || !keeps {
        let period = Duration::from_micros(micros);
        let due = vm.uptime().saturating_add(period);
        vm.start_alarm(this, due, (mode != vm.board.pick(ONE_SHOT)).then_some(period))?;
    }
    Ok(Value::NONE)
}

fn stop(vm: &mut Vm, args: &[Value]) -> Res {
    let this = vm.native_part(args[0]);
    vm.stop_alarm(this);
    if is_esp32(vm.board) {
        vm.set_fields(this, &[MODE, PERIOD_LOW, PERIOD_HIGH].map(|field| (field, Some(0))));
    }
    Ok(Value::NONE)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let (is_one_shot, micros) =
        (vm.mem.word(this, MODE) as i32 == vm.board.pick(ONE_SHOT), period_of(vm, this));
    // The ESP32's firmware prints the two modes the wrong way round.
    let mode = if is_one_shot != is_esp32(vm.board) { "ONE_SHOT" } else { "PERIODIC" };
    _ = match vm.board.port {
        Port::Esp32 => {
            write!(out, "Timer({}, mode={mode}, period={})", vm.mem.word(this, ID) as i32, micros / 1000)
        }
        Port::Esp8266 => write!(out, "Timer({:x})", this.0),
        Port::Stm32 => write!(out, "Timer(mode={mode}, period={})", micros / 1000),
        Port::Rp2 | Port::Unix => {
            let shown = if micros >> 32 == 0 { micros } else { u64::from((micros / 1000) as u32) * 1000 };
            write!(out, "Timer(mode={mode}, tick_hz=1000000, period={shown})")
        }
    };
    Ok(())
}
