//! The `time` module. On a simulated board, local time is UTC.

use std::time::Duration;

use ferrule_boards::Port;
use ferrule_machine::{Date, Offset, Zone};

use super::errno;
use crate::native::{Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const TICKS_MASK: i32 = Value::SMALL_MAX;
const HALF_PERIOD: i32 = TICKS_MASK / 2 + 1;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(gmtime), 0..=1, |vm, args| to_date(vm, args, false)),
    Member::function(q!(localtime), 0..=1, |vm, args| to_date(vm, args, vm.board.hosted)),
    Member::function(q!(mktime), 1..=1, from_date),
    Member::function(q!(time), 0..=0, |vm, _| match vm.calendar_time() {
        now if vm.board.hosted => vm.new_float(now.as_micros() as f64 / 1e6),
        now => vm.new_wide_int(now.as_secs().into()),
    }),
    Member::function(q!(time_ns), 0..=0, |vm, _| {
        let micros = vm.calendar_time().as_micros();
        vm.new_wide_int(micros as i128 * 1000)
    }),
    Member::function(q!(clock), 0..=0, |vm, _| {
        let awake = vm.uptime().saturating_sub(vm.machine.clock.slept);
        vm.new_float(awake.as_millis() as f64 / 1000.0)
    }),
    Member::function(q!(sleep), 1..=1, sleep),
    Member::function(q!(sleep_ms), 1..=1, |vm, args| sleep_units(vm, args[0], Duration::from_millis)),
    Member::function(q!(sleep_us), 1..=1, |vm, args| sleep_units(vm, args[0], Duration::from_micros)),
    Member::function(q!(ticks_ms), 0..=0, |vm, _| Ok(vm.ticks_ms())),
    Member::function(q!(ticks_us), 0..=0, |vm, _| Ok(ticks(vm.ticked().as_micros() as i32))),
    // The RP2040 has no cycle counter, and the desktop port does not read one.
    Member::function(q!(ticks_cpu), 0..=0, |vm, _| {
        let hertz = match vm.board.port {
            Port::Unix => 0,
            Port::Rp2 => 1_000_000,
            _ => vm.machine.frequency(),
        };
        Ok(ticks((vm.ticked().as_nanos() * u128::from(hertz) / 1_000_000_000) as i32))
    }),
    Member::function(q!(ticks_add), 2..=2, |vm, args| {
        let delta = vm.to_int(args[1])?;
        ticks_after(vm, args[0], delta)
    }),
    Member::function(q!(ticks_diff), 2..=2, |_, args| Ok(Value::small(ticks_between(args[1], args[0])))),
]];

pub(super) fn ticks_after(vm: &mut Vm, start: Value, delta: i32) -> Res {
    if delta.unsigned_abs() >= HALF_PERIOD as u32 {
        return Err(vm.error(types::OVERFLOW_ERROR, "ticks interval overflow"));
    }
    Ok(ticks(unchecked_ticks(start) + delta))
}

#[inline]
pub(super) fn ticks_between(start: Value, end: Value) -> i32 {
    ((unchecked_ticks(end) - unchecked_ticks(start)).wrapping_add(HALF_PERIOD) & TICKS_MASK) - HALF_PERIOD
}

fn ticks(count: i32) -> Value {
    Value::small(count & TICKS_MASK)
}

/// The board reads any value as a small int here.
fn unchecked_ticks(value: Value) -> i32 {
    value.0 as i32 >> 1
}

fn sleep(vm: &mut Vm, args: &[Value]) -> Res {
    let seconds = vm.to_float(args[0])?;
    let duration = if !vm.board.hosted {
        Duration::from_millis((vm.float.mul(1000.0, seconds) as u32).into())
    } else if (0.0..=i32::MAX.into()).contains(&seconds) {
        Duration::from_micros((seconds * 1e6).round() as u64)
    } else {
        return Err(vm.errno_error(errno::EINVAL));
    };
    vm.begin_sleep(duration)
}

pub(super) fn sleep_units(vm: &mut Vm, count: Value, unit: fn(u64) -> Duration) -> Res {
    let count = vm.to_int(count)?.try_into().unwrap_or(0);
    vm.begin_sleep(unit(count))
}

/// A board that counts from 1970 does so in an unsigned word.
fn to_seconds(vm: &mut Vm, value: Value) -> Res<i64> {
    let seconds = if vm.board.hosted {
        // Within this, the year is a small int.
        Some(vm.to_float(value)?).filter(|seconds| seconds.abs() < 1e16).map(|seconds| seconds as i64)
    } else {
        let int = vm.require_int(value)?;
        let range = if vm.board.epoch() == 0 { 0..1 << 32 } else { -1 << 40..1 << 40 };
        vm.wide_of(int).filter(|seconds| range.contains(seconds)).map(|seconds| seconds as i64)
    };
    seconds.ok_or_else(|| vm.word_overflow())
}

/// A hosted board's, which a program can change through `TZ`.
fn zone(vm: &mut Vm) -> &Zone {
    let name = super::files::os::variable(vm, "TZ");
    vm.modules.zone.take_if(|(known, _)| *known != name);
    &vm.modules.zone.get_or_insert_with(|| (name.clone(), Zone::named(name.as_deref()))).1
}

fn to_date(vm: &mut Vm, args: &[Value], is_local: bool) -> Res {
    let seconds = match args.first() {
        Some(&given) if given != Value::NONE || vm.board.hosted => to_seconds(vm, given)?,
        _ => vm.calendar_time().as_secs() as i64,
    };
    let offset = if is_local { zone(vm).offset_at(seconds) } else { Offset::default() };
    let date = Date::at(seconds + offset.seconds + i64::from(vm.board.epoch()));
    let Date { year, month, day, hour, minute, second } = date;
    let fields =
        [year, month, day, hour, minute, second, date.weekday(), date.day_of_year(), offset.is_summer.into()];
    // Only the desktop port has the ninth field, for summer time.
    vm.new_tuple(&fields.map(|field| Value::small(field as i32))[..8 + usize::from(vm.board.hosted)])
}

fn from_date(vm: &mut Vm, args: &[Value]) -> Res {
    let items = vm.to_items(args[0])?;
    let (&[year, month, day, hour, minute, second, _, _]
    | &[year, month, day, hour, minute, second, _, _, _]) = items.values(vm)
    else {
        return Err(vm.type_error("mktime needs a tuple of length 8 or 9"));
    };
    let summer = items.get(vm, 8).filter(|_| vm.board.hosted).map(|flag| vm.keep(flag));
    let mut fields = [0; 6];
    for (field, given) in
        fields.iter_mut().zip([year, month, day, hour, minute, second].map(|it| vm.keep(it)))
    {
        *field = vm.to_int(given)?.into();
    }
    let [year, month, day, hour, minute, second] = fields;
    let seconds = Date { year, month, day, hour, minute, second }.seconds();
    let summer =
        summer.map(|flag| vm.to_int(flag)).transpose()?.filter(|&flag| flag >= 0).map(|flag| flag > 0);
    let seconds = match vm.board.epoch() {
        _ if vm.board.hosted => zone(vm).time_of(seconds, summer),
        0 => (seconds as u32).into(),
        epoch => seconds - i64::from(epoch),
    };
    vm.new_int(seconds)
}

impl Vm {
    pub(super) fn ticks_ms(&mut self) -> Value {
        ticks(self.ticked().as_millis() as i32)
    }

    pub(super) fn ticked(&mut self) -> Duration {
        let now = self.uptime();
        self.machine.clock.ticks(now)
    }

    /// The board's time since its epoch.
    pub(super) fn calendar_time(&mut self) -> Duration {
        let now = self.uptime();
        self.machine.clock.date(now).saturating_sub(Duration::from_secs(self.board.epoch().into()))
    }
}
