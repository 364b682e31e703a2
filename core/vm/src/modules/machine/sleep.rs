//! `idle`, `lightsleep` and `deepsleep`, and what ends them.

use std::time::Duration;

use ferrule_boards::Port;
use ferrule_machine::{ResetCause, Wake};

use super::{power, rtc};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

pub(super) const DEEP_SLEEP: i32 = 4;
pub(super) const EXT0_WAKE: i32 = 2;
pub(super) const EXT1_WAKE: i32 = 3;
pub(super) const TIMER_WAKE: i32 = 4;
const GPIO_WAKE: i32 = 7;

/// The alarm that ends a Pico's sleep counts microseconds in one word.
const RP2_MAX_SLEEP_MS: i32 = (u32::MAX / 1000) as i32;
/// How soon a sleep notices what was done to a part from outside the run.
const NAP: Duration = Duration::from_millis(20);

/// A board waits for an event, or for a millisecond. The desktop port only yields.
pub(crate) fn idle(vm: &mut Vm, _: &[Value]) -> Res {
    until_interrupt(vm, Some(Duration::from_millis((!vm.board.hosted).into())))
}

fn to_duration(vm: &mut Vm, args: &[Value]) -> Res<Option<Duration>> {
    match args.first().map(|&millis| vm.to_int(millis)).transpose()? {
        Some(RP2_MAX_SLEEP_MS..) if vm.board.port == Port::Rp2 => Err(vm.value_error("sleep too long")),
        millis => Ok(millis.map(|millis| Duration::from_millis(millis.try_into().unwrap_or(0)))),
    }
}

pub(crate) fn light(vm: &mut Vm, args: &[Value]) -> Res {
    let duration = to_duration(vm, args)?;
    match vm.board.port {
        // Its timers and its watchdog stand still.
        Port::Esp32 => vm.without_interrupts(|vm| {
            let start = vm.uptime();
            vm.machine.pause_watchdog();
            let woken = until_woken(vm, duration);
            let slept = vm.uptime().saturating_sub(start);
            vm.machine.timers.postpone(slept);
            vm.machine.feed_watchdog();
            woken.map(|()| Value::NONE)
        }),
        // Its handlers run, and it sleeps on.
        Port::Esp8266 => doze(vm, duration, false, |_| false).map(|()| Value::NONE),
        _ => until_interrupt(vm, duration),
    }
}

pub(crate) fn deep(vm: &mut Vm, args: &[Value]) -> Res {
    let duration = to_duration(vm, args)?;
    deep_for(vm, duration)
}

/// The board's alarm may end it sooner.
pub(crate) fn deep_for(vm: &mut Vm, duration: Option<Duration>) -> Res {
    if vm.board.port == Port::Rp2 {
        until_interrupt(vm, duration)?;
    } else {
        let alarm = rtc::time_to_wake(vm)?;
        let duration = if vm.board.port == Port::Stm32 {
            duration.or(alarm)
        } else {
            duration.into_iter().chain(alarm).min()
        };
        vm.with_hardware(|machine, _| machine.power_down())?;
        until_woken(vm, duration)?;
    }
    power::restart(vm, ResetCause::DeepSleep)
}

fn until_interrupt(vm: &mut Vm, duration: Option<Duration>) -> Res {
    let (served, watches_pins) = (vm.modules.handlers.served, vm.machine.interrupts.any_pin_enabled());
    doze(vm, duration, watches_pins, |vm| vm.modules.handlers.served != served).map(|()| Value::NONE)
}

/// Only the pins that were chosen for it wake the board.
fn until_woken(vm: &mut Vm, duration: Option<Duration>) -> Res<()> {
    let waking = |vm: &mut Vm| {
        vm.advance_hardware();
        vm.machine.waking_pins()
    };
    if waking(vm).is_none() {
        doze(vm, duration, vm.machine.wake_sources.has_pins(), |vm| waking(vm).is_some())?;
    }
    vm.machine.retained.woken_by = waking(vm).or(Some(Wake::Timer));
    Ok(())
}

/// Sleeps until the board `wakes`, or for the whole time. If nothing is left that could wake it, the run ends.
fn doze(
    vm: &mut Vm,
    duration: Option<Duration>,
    watches_pins: bool,
    wakes: impl Fn(&mut Vm) -> bool,
) -> Res<()> {
    let until = duration.map(|duration| vm.uptime().saturating_add(duration));
    let long_wait = vm.enter_long_wait();
    loop {
        vm.turn_long_wait(long_wait);
        let now = vm.uptime();
        let nap = (watches_pins && vm.machine.has_parts()).then(|| now.saturating_add(NAP));
        let event = vm.next_hardware_event().filter(|&event| event < Duration::MAX);
        let step = [until, event, nap].into_iter().flatten().min().ok_or(Raised::HALT)?;
        vm.scoped(|vm| vm.sleep(step.saturating_sub(now)))?;
        if Some(step) == until || wakes(vm) {
            return Ok(());
        }
    }
}

pub(super) fn wake_reason(vm: &mut Vm, _: &[Value]) -> Res {
    Ok(Value::small(vm.machine.retained.woken_by.as_ref().map_or(0, |wake| match wake {
        Wake::Timer => TIMER_WAKE,
        Wake::Single => EXT0_WAKE,
        Wake::Group(_) => EXT1_WAKE,
        Wake::Gpio(_) => GPIO_WAKE,
    })))
}

pub(super) fn wake_pins(vm: &mut Vm, _: &[Value]) -> Res {
    let pins = match &vm.machine.retained.woken_by {
        Some(Wake::Group(pins) | Wake::Gpio(pins)) => {
            pins.iter().map(|&gpio| Value::small(gpio.into())).collect()
        }
        _ => Vec::new(),
    };
    vm.new_tuple(&pins)
}
