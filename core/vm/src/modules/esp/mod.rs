//! `esp` and `esp32`. A board gets those of their members that the board's stubs have.

pub(crate) mod nvs;

use std::time::Duration;

use super::machine::peripheral::FIRST_FIELD;
use super::machine::ports::{is_esp32, is_esp8266, numbers};
use super::machine::{pin, sleep};
use crate::native::{Args, Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const FLASH_CHIP_BYTES: i32 = 4 << 20;
const SLEEP_MODEM: i32 = 2;
const CELSIUS: i32 = 27;
const FAHRENHEIT: i32 = 81;

pub(super) const MEMBERS: Members = &[
    &[
        // There is no system beneath to print messages.
        Member::function(q!(osdebug), 1..=2, |_, _| Ok(Value::NONE)),
        Member::function(q!(flash_size), 0..=0, |_, _| Ok(Value::small(FLASH_CHIP_BYTES))),
        Member::function(q!(sleep_type), 0..=1, sleep_type),
        Member::function(q!(deepsleep), 0..=2, |vm, args| {
            let micros = vm.int_or(args.first().copied().unwrap_or_default(), 0)? as u32;
            sleep::deep_for(vm, (micros > 0).then(|| Duration::from_micros(micros.into())))
        }),
    ],
    numbers![is_esp32;
        q!(LOG_NONE) => 0, q!(LOG_ERROR) => 1, q!(LOG_WARNING) => 2,
        q!(LOG_INFO) => 3, q!(LOG_DEBUG) => 4, q!(LOG_VERBOSE) => 5,
    ],
    numbers![is_esp8266; q!(SLEEP_NONE) => 0, q!(SLEEP_LIGHT) => 1, q!(SLEEP_MODEM) => SLEEP_MODEM,],
];

pub(super) const ESP32_MEMBERS: Members = &[&[
    Member::keywords(q!(wake_on_ext0), 0..=2, wake_on_pin),
    Member::keywords(q!(wake_on_ext1), 0..=2, |vm, args| {
        let group = to_group(vm, args, vm.machine.wake_sources.group.clone(), true)?;
        vm.machine.wake_sources.group = group;
        Ok(Value::NONE)
    }),
    Member::keywords(q!(wake_on_gpio), 0..=2, |vm, args| {
        let gpios = to_group(vm, args, vm.machine.wake_sources.gpios.clone(), false)?;
        vm.machine.wake_sources.gpios = gpios;
        Ok(Value::NONE)
    }),
    // A simulated pin that is held stays so through a deep sleep anyway.
    Member::function(q!(gpio_deep_sleep_hold), 1..=1, |_, _| Ok(Value::NONE)),
    Member::function(q!(raw_temperature), 0..=0, |_, _| Ok(Value::small(FAHRENHEIT))),
    Member::function(q!(mcu_temperature), 0..=0, |_, _| Ok(Value::small(CELSIUS))),
    Member::constant(q!(NVS), types::NVS),
    Member::constant(q!(WAKEUP_ALL_LOW), Value::FALSE),
    Member::constant(q!(WAKEUP_ANY_HIGH), Value::TRUE),
    Member::constant(q!(HEAP_DATA), Value::small(4)),
    Member::constant(q!(HEAP_EXEC), Value::small(1)),
]];

/// It is only kept: how the radio saves power changes nothing that a program sees.
fn sleep_type(vm: &mut Vm, args: &[Value]) -> Res {
    let holder = vm.peripheral_object(types::MODULE, 0, &[SLEEP_MODEM as u32])?;
    let Some(&kind) = args.first() else { return vm.new_int(vm.mem.word(holder, FIRST_FIELD).into()) };
    let kind = vm.to_int(kind)?;
    vm.mem.set_word(holder, FIRST_FIELD, kind as u32);
    Ok(Value::NONE)
}

fn to_waking_pin(vm: &mut Vm, pin: Value, is_low_power: bool) -> Res<u8> {
    let gpio = pin::to_gpio(vm, pin)?;
    if is_low_power && !vm.board.pins.wake.contains(gpio) {
        return Err(vm.value_error("invalid pin"));
    }
    Ok(gpio)
}

fn wake_on_pin(vm: &mut Vm, args: Args<'_>) -> Res {
    let [pin, level] = args.parse(vm, [q!(pin), q!(level)], 0, 2)?;
    if pin != Value::NULL {
        vm.machine.wake_sources.single = pin.given().map(|pin| to_waking_pin(vm, pin, true)).transpose()?;
    }
    vm.machine.wake_sources.single_level = vm.truth_or(level, vm.machine.wake_sources.single_level)?;
    Ok(Value::NONE)
}

/// The pins and their level. What is not given stays as it was.
fn to_group(vm: &mut Vm, args: Args<'_>, old: (Vec<u8>, bool), is_low_power: bool) -> Res<(Vec<u8>, bool)> {
    let [pins, level] = args.parse(vm, [q!(pins), q!(level)], 0, 2)?;
    let level = vm.truth_or(level, old.1)?;
    let Some(pins) = pins.given() else { return Ok((old.0, level)) };
    let pins = vm.to_items(pins)?.values(vm).to_vec();
    let mut gpios =
        pins.into_iter().map(|pin| to_waking_pin(vm, pin, is_low_power)).collect::<Res<Vec<_>>>()?;
    gpios.sort_unstable();
    gpios.dedup();
    Ok((gpios, level))
}
