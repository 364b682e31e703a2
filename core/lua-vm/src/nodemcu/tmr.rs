//! `tmr`: timers, and on the ESP8266 the clock and the watchdogs.

use std::time::Duration;

use super::events::Alarm;
use super::modules::Module;
use crate::heap::{Gc, Userdata};
use crate::value::Value;
use crate::vm::{Res, Vm};

const SINGLE: i32 = 0;
const AUTO: i32 = 1;
const SEMI: i32 = 2;
const UNREGISTERED: i32 = 3;
const MAX_INTERVAL_MS: i32 = 6_870_947;

pub(super) const COMMON: &[Module] = &[
    Module {
        path: "tmr",
        functions: &[("create", create), ("wdclr", clear_watchdog)],
        constants: &[("ALARM_SINGLE", SINGLE), ("ALARM_AUTO", AUTO), ("ALARM_SEMI", SEMI)],
    },
    Module {
        path: "Timer",
        functions: &[
            ("register", register),
            ("alarm", |vm| register(vm).and_then(|_| start(vm, false))),
            ("start", start_or_restart),
            ("stop", stop),
            ("unregister", unregister),
            ("interval", set_interval),
            ("state", state),
        ],
        constants: &[],
    },
];

pub(super) const ESP8266: &[Module] = &[Module {
    path: "tmr",
    functions: &[
        ("delay", delay),
        ("now", now),
        ("time", time),
        ("ccount", cycles),
        ("softwd", soft_watchdog),
    ],
    constants: &[],
}];

struct Timer {
    mode: i32,
    interval: Duration,
    /// There while it runs. The alarm keeps the timer alive.
    alarm: Option<u8>,
}

fn this(vm: &mut Vm) -> Res<Gc<Userdata>> {
    vm.userdata_arg::<Timer>(1, "tmr.timer")
}

fn create(vm: &mut Vm) -> Res<usize> {
    let timer = vm.new_object("Timer", Timer { mode: UNREGISTERED, interval: Duration::ZERO, alarm: None });
    vm.give(timer)
}

fn interval_argument(vm: &mut Vm) -> Res<Duration> {
    let millis = vm.int_arg(2)?;
    let range = if vm.is_esp8266() { "Range: 1-0x68D7A3" } else { "Range: 1-6870947" };
    vm.require((1..=MAX_INTERVAL_MS).contains(&millis), 2, range)?;
    Ok(Duration::from_millis(millis as u64))
}

/// Says whether it was running.
fn disarm(vm: &mut Vm, timer: Gc<Userdata>) -> bool {
    let alarm = timer.held::<Timer>().alarm.take();
    alarm.map(|id| vm.cancel_alarm(id)).is_some()
}

fn arm(vm: &mut Vm, timer: Gc<Userdata>) -> Res<()> {
    let Timer { mode, interval, .. } = *timer.held();
    let root = vm.root(timer);
    timer.held::<Timer>().alarm = Some(vm.set_alarm(Alarm::Timer(root), interval, mode == AUTO)?);
    Ok(())
}

fn forget(vm: &mut Vm, timer: Gc<Userdata>) {
    disarm(vm, timer);
    timer.held::<Timer>().mode = UNREGISTERED;
    vm.attach(timer, Value::NIL);
}

fn register(vm: &mut Vm) -> Res<usize> {
    let (timer, interval, mode) = (this(vm)?, interval_argument(vm)?, vm.int_arg(3)?);
    vm.require(matches!(mode, SINGLE | AUTO | SEMI), 3, "Invalid mode")?;
    vm.require(vm.arg(4).is_function() || !vm.is_esp8266(), 4, "Must be function")?;
    let callback = vm.function_arg(4)?;
    disarm(vm, timer);
    *timer.held() = Timer { mode, interval, alarm: None };
    vm.attach(timer, callback);
    Ok(0)
}

fn start_or_restart(vm: &mut Vm) -> Res<usize> {
    this(vm)?;
    let restarts = if vm.is_esp8266() { vm.arg(2) } else { Value::NIL };
    vm.require([Value::NIL, Value::TRUE, Value::FALSE].contains(&restarts), 2, "boolean expected")?;
    start(vm, restarts.is_truthy())
}

fn start(vm: &mut Vm, restarts: bool) -> Res<usize> {
    let timer = this(vm)?;
    let Timer { mode, alarm, .. } = *timer.held();
    if mode == UNREGISTERED && !vm.is_esp8266() {
        return Err(vm.error("timer not registered"));
    }
    let starts = mode != UNREGISTERED && (alarm.is_none() || restarts);
    if starts {
        disarm(vm, timer);
        arm(vm, timer)?;
    }
    vm.give(starts)
}

fn stop(vm: &mut Vm) -> Res<usize> {
    let timer = this(vm)?;
    let was_running = disarm(vm, timer);
    vm.give(was_running)
}

fn unregister(vm: &mut Vm) -> Res<usize> {
    let timer = this(vm)?;
    forget(vm, timer);
    Ok(0)
}

fn set_interval(vm: &mut Vm) -> Res<usize> {
    let (timer, interval) = (this(vm)?, interval_argument(vm)?);
    timer.held::<Timer>().interval = interval;
    if disarm(vm, timer) {
        arm(vm, timer)?;
    }
    Ok(0)
}

fn state(vm: &mut Vm) -> Res<usize> {
    let Timer { mode, alarm, .. } = *this(vm)?.held();
    if mode == UNREGISTERED {
        vm.give(Value::NIL)
    } else {
        vm.give_each([alarm.is_some().into(), mode.into()])
    }
}

pub(super) fn ring(vm: &mut Vm, value: Value) -> Res<()> {
    let Some(timer) = value.get::<Userdata>() else { return Ok(()) };
    let (callback, mode) = (timer.attached(), timer.held::<Timer>().mode);
    match mode {
        SINGLE => forget(vm, timer),
        SEMI => _ = disarm(vm, timer),
        _ => {}
    }
    vm.callback(callback, &[value])
}

fn clear_watchdog(vm: &mut Vm) -> Res<usize> {
    vm.feed_watchdog();
    Ok(0)
}

fn delay(vm: &mut Vm) -> Res<usize> {
    let micros = vm.int_arg(1)?;
    vm.require(micros > 0, 1, "wrong arg range")?;
    vm.busy_wait(Duration::from_micros(micros as u64))?;
    clear_watchdog(vm)
}

/// The system's counter of microseconds, as Lua sees it.
pub(super) fn counter(since_start: Duration) -> Value {
    (since_start.as_micros() as i32 & i32::MAX).into()
}

fn now(vm: &mut Vm) -> Res<usize> {
    let micros = counter(vm.since_start());
    vm.give(micros)
}

fn time(vm: &mut Vm) -> Res<usize> {
    let seconds = vm.since_start().as_secs() as i64;
    vm.give(seconds)
}

fn cycles(vm: &mut Vm) -> Res<usize> {
    let cycles = vm.since_start().as_nanos() * u128::from(vm.machine.frequency()) / 1_000_000_000;
    vm.give(cycles as i32)
}

/// It counts down at each whole second since the start, and fires below zero.
fn soft_watchdog(vm: &mut Vm) -> Res<usize> {
    let seconds = vm.int_arg(1)?;
    vm.cancel_alarms(|alarm| matches!(alarm, Alarm::SoftWatchdog));
    if let Ok(seconds) = u64::try_from(seconds) {
        let into_second = Duration::from_nanos(vm.since_start().subsec_nanos().into());
        vm.set_alarm(Alarm::SoftWatchdog, Duration::from_secs(seconds + 1) - into_second, false)?;
    }
    Ok(0)
}
