//! Sleep, reset, the watchdog and the real-time clock.

use std::time::Duration;

use ferrule_machine::Date;

use crate::RunOptions;
use crate::native::{Args, Member};
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

pub(super) const POWER_ON_RESET: Value = Value::small(1);
/// Also the cause after `reset()` and `deepsleep()`, which use the watchdog.
pub(super) const WATCHDOG_RESET: Value = Value::small(3);

/// The alarm that ends a sleep counts microseconds in one word.
const MAX_SLEEP_MS: i32 = (u32::MAX / 1000) as i32;

pub(crate) const WDT: TypeDef = TypeDef {
    construct: Some(start_watchdog),
    members: &[&[Member::function(q!(feed), 1..=1, |vm, _| {
        vm.with_hardware(|machine, _| machine.feed_watchdog()).map(|()| Value::NONE)
    })]],
    ..TypeDef::named(q!(WDT))
};

pub(crate) const RTC: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        args.only_positional(vm, 0..=0)?;
        vm.peripheral_object(types::RTC, 0, &[])
    }),
    members: &[&[Member::function(q!(datetime), 1..=2, datetime)]],
    ..TypeDef::named(q!(RTC))
};

fn start_watchdog(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let [id, timeout] = args.parse(vm, [q!(id), q!(timeout)], 0, 2)?;
    let (timeout, most) = (vm.int_or(timeout, 5000)? as u32, vm.machine.chip.max_watchdog_ms);
    let id = vm.to_peripheral_id("machine.WDT", id)?;
    if timeout > most {
        return Err(vm.value_error(format!("timeout exceeds {most}")));
    }
    vm.with_hardware(|machine, _| machine.start_watchdog(Duration::from_millis(timeout.into())))?;
    vm.peripheral_object(types::WDT, id, &[])
}

/// The weekday and the fraction of a second cannot be set.
fn datetime(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&fields) = args.get(1) else {
        let date = Date::at(vm.calendar_time().as_secs() as i64);
        let fields =
            [date.year, date.month, date.day, date.weekday(), date.hour, date.minute, date.second, 0];
        return vm.new_tuple(&fields.map(|field| Value::small(field as i32)));
    };
    let [year, month, day, _, hour, minute, second, _] = vm.to_array(fields)?;
    let [year, month, day, hour, minute, second] =
        vm.ints_or([year, month, day, hour, minute, second], [0; 6])?.map(i64::from);
    let seconds = Date { year, month, day, hour, minute, second }.seconds() as u32;
    let now = vm.uptime();
    vm.machine.clock.set_date(now, Duration::from_secs(seconds.into()));
    Ok(Value::NONE)
}

/// A board waits for an event, or for a millisecond. The desktop port only yields.
pub(super) fn idle(vm: &mut Vm, _: &[Value]) -> Res {
    doze(vm, Duration::from_millis((!vm.board.hosted).into()))
}

pub(super) fn light_sleep(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&millis) = args.first() else { return Err(vm.not_simulated("lightsleep() without a time")) };
    match vm.to_int(millis)? {
        MAX_SLEEP_MS.. => Err(vm.value_error("sleep too long")),
        millis => doze(vm, Duration::from_millis(millis.try_into().unwrap_or(0))),
    }
}

/// Sleeps until an interrupt, or for the whole time.
fn doze(vm: &mut Vm, duration: Duration) -> Res {
    let (until, served) = (vm.uptime().saturating_add(duration), vm.modules.handlers.served);
    loop {
        let step = vm.next_hardware_event().map_or(until, |event| event.min(until));
        let left = step.saturating_sub(vm.uptime());
        vm.scoped(|vm| vm.sleep(left))?;
        if step == until || vm.modules.handlers.served != served {
            return Ok(Value::NONE);
        }
    }
}

/// Without a time, nothing would wake the board, and so the run ends.
pub(super) fn deep_sleep(vm: &mut Vm, args: &[Value]) -> Res {
    if args.is_empty() {
        return Err(Raised::HALT);
    }
    light_sleep(vm, args)?;
    reset(vm, &[])
}

pub(super) fn reset(vm: &mut Vm, _: &[Value]) -> Res {
    // Ctrl-C must reach a program that does nothing else.
    vm.poll()?;
    vm.advance_hardware();
    vm.machine.is_resetting = true;
    Err(Raised::HALT)
}

pub(super) fn reset_cause(vm: &mut Vm, _: &[Value]) -> Res {
    Ok(if vm.machine.was_reset { WATCHDOG_RESET } else { POWER_ON_RESET })
}

impl Vm {
    /// The board after a reset, before it boots.
    pub(crate) fn hard_reset(mut self, options: &RunOptions) -> Self {
        self.end_slice();
        let Self { mut host, machine, modules, profiler, .. } = self;
        let mut vm = Self { machine: machine.hard_reset(host.as_mut()), profiler, ..Self::new(options, host) };
        vm.modules.console = modules.console;
        vm
    }
}
