//! The ESP32's `gpio`, which knows pins by their GPIO numbers.

use ferrule_boards::PinSet;
use ferrule_machine::{PinMode, Source};

use super::{EVENTS, set_trigger};
use crate::nodemcu::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

const INPUT: i32 = 1;
const OUTPUT: i32 = 2;
const PULL_UP: i32 = 1;
const PULL_DOWN: i32 = 2;
const INVALID: &str = "invalid argument";

pub(in crate::nodemcu) const MODULES: &[Module] = &[Module {
    path: "gpio",
    functions: &[
        ("config", config),
        ("read", read),
        ("write", write),
        ("trig", trigger),
        ("set_drive", set_drive),
    ],
    constants: &[
        ("IN", INPUT),
        ("OUT", OUTPUT),
        ("IN_OUT", INPUT | OUTPUT),
        ("FLOATING", 0),
        ("PULL_UP", PULL_UP),
        ("PULL_DOWN", PULL_DOWN),
        ("PULL_UP_DOWN", PULL_UP | PULL_DOWN),
        ("INTR_NONE", 0),
        ("INTR_UP", 1),
        ("INTR_DOWN", 2),
        ("INTR_UP_DOWN", 3),
        ("INTR_LOW", 4),
        ("INTR_HIGH", 5),
        ("DRIVE_0", 0),
        ("DRIVE_1", 1),
        ("DRIVE_2", 2),
        ("DRIVE_DEFAULT", 2),
        ("DRIVE_3", 3),
    ],
}];

pub(in crate::nodemcu) fn among(pins: PinSet, number: i32) -> Option<u8> {
    pins.iter().find(|&gpio| i32::from(gpio) == number)
}

fn pin(vm: &mut Vm, pins: PinSet) -> Res<u8> {
    among(pins, vm.int_arg(1)?).ok_or_else(|| vm.error(INVALID))
}

/// A number, or the values of a table.
pub(in crate::nodemcu) fn numbers(value: Value) -> Option<Vec<i32>> {
    let number = |value: Value| value.number().unwrap_or_default() as i32;
    match value.table() {
        Some(table) => Some(table.entries().map(|(_, value)| number(value)).collect()),
        None => value.is_number().then(|| vec![number(value)]),
    }
}

fn config(vm: &mut Vm) -> Res<usize> {
    let pins = &vm.board.pins;
    for argument in 1..=vm.args().len() {
        let direction = vm.int_field(argument, "dir", None)?;
        let is_open_drain = vm.int_field(argument, "opendrain", Some(0))? != 0;
        let pull = vm.int_field(argument, "pull", Some(0))?;
        let numbers =
            numbers(vm.field_of(argument, "gpio")?).ok_or_else(|| vm.error("missing/bad 'gpio' field"))?;
        let (mode, allowed) = match direction & OUTPUT {
            0 => (PinMode::Input, pins.all),
            _ => (if is_open_drain { PinMode::OpenDrain } else { PinMode::Output }, pins.output),
        };
        let gpios = numbers.into_iter().map(|number| among(allowed, number)).collect::<Option<Vec<_>>>();
        for gpio in gpios.filter(|gpios| !gpios.is_empty()).ok_or_else(|| vm.error(INVALID))? {
            let pull = if pins.pull.contains(gpio) { pull } else { 0 };
            vm.hardware(|machine, _| machine.interrupts.enable(Source::Pin(gpio), 0));
            vm.edit_pin(gpio, |pin| {
                (pin.pull_up, pin.pull_down) = (pull & PULL_UP != 0, pull & PULL_DOWN != 0);
                pin.set_latched_mode(mode, None);
            });
            let unreadable = &mut vm.firmware.pins.unreadable;
            *unreadable = *unreadable & !(1 << gpio) | u64::from(direction & INPUT == 0) << gpio;
        }
    }
    Ok(0)
}

/// A pin that is only an output reads 0.
fn read(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, vm.board.pins.all)?;
    let high = vm.hardware(|machine, _| machine.level(gpio)) && vm.firmware.pins.unreadable >> gpio & 1 == 0;
    vm.give(u8::from(high))
}

fn write(vm: &mut Vm) -> Res<usize> {
    let (gpio, level) = (pin(vm, vm.board.pins.output)?, vm.int_arg(2)?);
    vm.edit_pin(gpio, |pin| pin.write(level != 0));
    Ok(0)
}

fn trigger(vm: &mut Vm) -> Res<usize> {
    let (number, kind) = (vm.int_arg(1)?, vm.int_or(2, 0)?);
    let callback = vm.optional(3, Vm::function_arg)?;
    if !(0..vm.board.gpio_count.into()).contains(&number) {
        return Err(vm.error("invalid gpio"));
    }
    let gpio = pin(vm, vm.board.pins.all)?;
    let events = *EVENTS.get(kind as usize).ok_or_else(|| vm.error(INVALID))?;
    set_trigger(vm, gpio, events, callback);
    Ok(0)
}

fn set_drive(vm: &mut Vm) -> Res<usize> {
    let strength = vm.int_arg(2)?;
    vm.require((0..=3).contains(&strength), 2, "pad strength must be between gpio.DRIVE_0 and gpio.DRIVE_3")?;
    let gpio = pin(vm, vm.board.pins.output)?;
    vm.edit_pin(gpio, |pin| pin.strength = strength as u8);
    Ok(0)
}
