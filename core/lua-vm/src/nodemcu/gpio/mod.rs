//! `gpio`, whose two firmwares share only the way from an interrupt to its callback.

pub(super) mod esp32;
pub(super) mod esp8266;

use std::collections::BTreeMap;
use std::time::Duration;

use ferrule_machine::{EDGE_FALLING, EDGE_RISING, Interrupt, LEVEL_HIGH, LEVEL_LOW, Source};

use super::events::{HIGH, LOW, Task};
use super::tmr;
use crate::value::Value;
use crate::vm::{Res, Root, Vm};

/// By the firmware's number for a kind of trigger.
const EVENTS: [u32; 6] = [0, EDGE_RISING, EDGE_FALLING, EDGE_RISING | EDGE_FALLING, LEVEL_LOW, LEVEL_HIGH];

#[derive(Default)]
pub(super) struct Pins {
    /// By GPIO number.
    triggers: BTreeMap<u8, Trigger>,
    serout: Option<esp8266::Serout>,
    /// A bit for each of an ESP32's pins whose input is turned off.
    unreadable: u64,
}

struct Trigger {
    events: u32,
    callback: Root,
    waiting: Option<Seen>,
}

/// The first interrupt since the last callback, and how many there were.
struct Seen {
    high: bool,
    since_start: Duration,
    count: u32,
}

/// Without a `callback`, the pin keeps the one it has.
fn set_trigger(vm: &mut Vm, gpio: u8, events: u32, callback: Option<Value>) {
    vm.catch_up();
    let old = vm.firmware.pins.triggers.remove(&gpio).map(|trigger| trigger.callback);
    let callback = callback.map(|callback| vm.root(callback)).or(old).filter(|_| events != 0);
    vm.machine.interrupts.enable(Source::Pin(gpio), if callback.is_some() { events } else { 0 });
    vm.firmware
        .pins
        .triggers
        .extend(callback.map(|callback| (gpio, Trigger { events, callback, waiting: None })));
}

/// What the firmware's interrupt handler does. A level stays off until its callback has run, as does any
/// trigger of an ESP32.
pub(super) fn note(vm: &mut Vm, Interrupt { source, events }: Interrupt) {
    let (Source::Pin(gpio), is_esp8266) = (source, vm.is_esp8266()) else { return };
    let Some(trigger) = vm.firmware.pins.triggers.get_mut(&gpio) else { return };
    if !is_esp8266 || events & (LEVEL_LOW | LEVEL_HIGH) != 0 {
        vm.machine.interrupts.enable(source, 0);
    }
    if trigger.waiting.is_none() {
        vm.firmware.events.tasks[if is_esp8266 { HIGH } else { LOW }].push_back(Task::Pin(gpio));
    }
    let (high, since_start) = (vm.machine.level(gpio), vm.machine.clock.ticks(vm.machine.now()));
    let seen = trigger.waiting.get_or_insert(Seen { high, since_start, count: 0 });
    seen.count = seen.count.wrapping_add(events.count_ones());
}

pub(super) fn serve(vm: &mut Vm, gpio: u8) -> Res<()> {
    let Some(trigger) = vm.firmware.pins.triggers.get_mut(&gpio) else { return Ok(()) };
    let (Some(seen), callback) = (trigger.waiting.take(), trigger.callback.get()) else { return Ok(()) };
    let level = u8::from(seen.high).into();
    if vm.is_esp8266() {
        vm.callback(callback, &[level, tmr::counter(seen.since_start), (seen.count & 0x7fff).into()])?;
    } else {
        vm.callback(callback, &[gpio.into(), level])?;
    }
    vm.catch_up();
    if let Some(trigger) = vm.firmware.pins.triggers.get(&gpio).filter(|trigger| trigger.waiting.is_none()) {
        vm.machine.interrupts.enable(Source::Pin(gpio), trigger.events);
    }
    Ok(())
}
