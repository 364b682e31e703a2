//! `machine.RTC`: the calendar, the memory that outlasts a deep sleep, and the alarms that end one.

use std::time::Duration;

use ferrule_boards::Port;
use ferrule_machine::Date;

use super::irq::{HANDLER, PARENT};
use super::ports::{is_esp, is_esp32, is_esp8266, is_stm32, unsimulated};
use super::sleep::DEEP_SLEEP;
use crate::native::{Args, MANY, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const MEMORY_BYTES: [usize; 4] = [0, 2048, 492, 0];
/// The pyboard's wake-up calls its handler with the number of its interrupt line.
const WAKEUP_LINE: i32 = 22;
const MAX_WAKEUP_MS: i32 = 0x20000 * 1000 + 999;
/// What the pyboard's calendar is set to by `init`.
const STM32_START: Date = Date { year: 2015, month: 1, day: 1, hour: 0, minute: 0, second: 0 };

pub(crate) const RTC: TypeDef = TypeDef {
    construct: Some(|vm, _, args| args.only_positional(vm, 0..=0).and_then(|_| object(vm))),
    members: &[&[
        Member::function(q!(datetime), 1..=2, |vm, args| match args.get(1) {
            Some(&fields) => vm.to_array(fields).and_then(|fields| set(vm, fields)),
            None => datetime(vm),
        }),
        Member::function(q!(init), 2..=2, |vm, args| {
            let [year, month, day, hour, minute, second, unused, fraction] = vm.to_array(args[1])?;
            set(vm, [year, month, day, unused, hour, minute, second, fraction])
        })
        .only_on(is_esp32),
        Member::function(q!(init), 1..=1, |vm, _| Ok(set_date(vm, STM32_START, Duration::ZERO)))
            .only_on(is_stm32),
        Member::function(q!(memory), 1..=2, memory).only_on(is_esp),
        Member::function(q!(alarm), 3..=3, |vm, args| {
            check_alarm(vm, args[1])?;
            let millis = vm.to_int(args[2])?.max(0) as u64;
            vm.machine.wake_sources.alarm = vm.uptime().saturating_add(Duration::from_millis(millis));
            Ok(Value::NONE)
        })
        .only_on(is_esp8266),
        Member::function(q!(alarm_left), 1..=2, |vm, args| {
            check_alarm(vm, args.get(1).copied().unwrap_or_default())?;
            let left = vm.machine.wake_sources.alarm.saturating_sub(vm.uptime());
            vm.new_int(left.as_millis() as i64)
        })
        .only_on(is_esp8266),
        Member::keywords(q!(irq), 1..=MANY, set_wake).only_on(is_esp8266),
        Member::constant(q!(ALARM0), Value::small(0)).only_on(is_esp8266),
        Member::function(q!(wakeup), 2..=4, wakeup).only_on(is_stm32),
        Member::function(q!(calibration), 1..=2, calibration).only_on(is_stm32),
        unsimulated!(q!(info), "RTC.info").only_on(is_stm32),
    ]],
    ..TypeDef::named(q!(RTC))
};

/// It has the fields of a timer, for the pyboard's wake-up.
fn object(vm: &mut Vm) -> Res {
    vm.peripheral_object(types::RTC, 0, &[Value::NONE.0, Value::TRUE.0])
}

fn datetime(vm: &mut Vm) -> Res {
    let now = vm.uptime();
    let time = vm.machine.clock.date(now);
    let (date, micros) = (Date::at(time.as_secs() as i64), i64::from(time.subsec_micros()));
    // The pyboard's weekdays count from 1, and its fractions of a second down from 255.
    let weekday =
        (date.weekday() + vm.machine.retained.weekday_shift).rem_euclid(7) + i64::from(is_stm32(vm.board));
    let fraction = vm.board.pick([0, micros, micros / 1000, 255 - micros * 256 / 1_000_000]);
    let fields = [date.year, date.month, date.day, weekday, date.hour, date.minute, date.second, fraction];
    vm.new_tuple(&fields.map(|field| Value::small(field as i32)))
}

/// Only the pyboard takes the weekday, and only the ESPs the fraction of a second.
fn set(vm: &mut Vm, [year, month, day, weekday, hour, minute, second, fraction]: [Value; 8]) -> Res {
    let [year, month, day, hour, minute, second] =
        vm.ints_or([year, month, day, hour, minute, second], [0; 6])?.map(i64::from);
    let (date, mut within) = (Date { year, month, day, hour, minute, second }, Duration::ZERO);
    match vm.board.port {
        Port::Esp32 => within = Duration::from_micros(vm.to_int(fraction)?.max(0) as u64),
        Port::Esp8266 => within = Duration::from_millis(vm.to_int(fraction)?.max(0) as u64),
        Port::Stm32 => {
            vm.machine.retained.weekday_shift =
                i64::from(vm.to_int(weekday)?) - 1 - Date::at(date.seconds()).weekday();
        }
        Port::Rp2 | Port::Unix => {}
    }
    Ok(set_date(vm, date, within))
}

/// The calendar holds the years from 1970 to 2105.
fn set_date(vm: &mut Vm, date: Date, within: Duration) -> Value {
    let now = vm.uptime();
    vm.machine.clock.set_date(now, Duration::from_secs((date.seconds() as u32).into()) + within);
    Value::NONE
}

fn memory(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&bytes) = args.get(1) else { return vm.new_bytes(&vm.machine.retained.memory.clone()) };
    let bytes = vm.to_sent_bytes(bytes)?;
    if bytes.len() > vm.board.pick(MEMORY_BYTES) {
        return Err(vm.value_error("buffer too long"));
    }
    vm.machine.retained.memory = bytes;
    Ok(Value::NONE)
}

fn check_alarm(vm: &mut Vm, id: Value) -> Res<()> {
    if vm.int_or(id, 0)? == 0 { Ok(()) } else { Err(vm.value_error("invalid alarm")) }
}

fn set_wake(vm: &mut Vm, args: Args<'_>) -> Res {
    let [trigger, wake] = args.skip(1).parse(vm, [q!(trigger), q!(wake)], 0, 0)?;
    check_alarm(vm, trigger)?;
    vm.machine.wake_sources.alarm_ends_deep_sleep = vm.int_or(wake, 0)? & DEEP_SLEEP != 0;
    Ok(Value::NONE)
}

fn wakeup(vm: &mut Vm, args: &[Value]) -> Res {
    if args.len() == 4 {
        return Err(vm.not_simulated("RTC.wakeup() with the registers' values"));
    }
    let this = object(vm)?;
    vm.stop_alarm(this);
    let Some(millis) = args[1].given() else { return Ok(Value::NONE) };
    let millis @ ..=MAX_WAKEUP_MS = vm.to_int(millis)? else {
        return Err(vm.value_error("wakeup value too large"));
    };
    vm.mem.set_field(this, PARENT, Value::small(WAKEUP_LINE));
    vm.mem.set_field(this, HANDLER, args.get(2).copied().unwrap_or(Value::NONE));
    let period = Duration::from_millis(millis.max(1) as u64);
    let due = vm.uptime().saturating_add(period);
    vm.start_alarm(this, due, Some(period)).map(|()| Value::NONE)
}

/// A simulated crystal is exact whatever this is.
fn calibration(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&steps) = args.get(1) else { return Ok(Value::small(vm.machine.retained.calibration)) };
    let steps @ -511..=512 = vm.to_int(steps)? else {
        return Err(vm.value_error("calibration value out of range"));
    };
    vm.machine.retained.calibration = steps;
    Ok(Value::NONE)
}

/// Until the alarm would end a deep sleep, if one is set to.
pub(super) fn time_to_wake(vm: &mut Vm) -> Res<Option<Duration>> {
    let (this, now, sources) = (object(vm)?, vm.uptime(), &vm.machine.wake_sources);
    let due = vm.alarm_due(this).or(sources.alarm_ends_deep_sleep.then_some(sources.alarm));
    Ok(due.map(|due| due.saturating_sub(now)))
}
