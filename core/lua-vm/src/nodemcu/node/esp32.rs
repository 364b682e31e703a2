//! The ESP32's own part of `node`.

use std::time::Duration;

use ferrule_machine::ResetCause;

use super::{FLASH_BYTES, FLASH_ID, info_group};
use crate::nodemcu::Shutdown;
use crate::nodemcu::gpio::esp32::{among, numbers};
use crate::nodemcu::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

pub(super) const QUEUE_LENGTHS: [usize; 3] = [25, 125, 100];

pub(in crate::nodemcu) const MODULES: &[Module] = &[
    Module {
        path: "node",
        functions: &[
            ("bootreason", boot_reason),
            ("chipid", |vm| vm.give_string("0x20000000000")),
            ("chipmodel", |vm| vm.give_string("esp32")),
            ("info", info),
            ("uptime", uptime),
            ("dsleep", deep_sleep),
        ],
        constants: &[],
    },
    Module {
        path: "node.wakeup",
        functions: &[],
        constants: &[("TIMER", 4), ("TOUCHPAD", 5), ("ULP", 6), ("GPIO", 7), ("UART", 8)],
    },
];

fn boot_reason(vm: &mut Vm) -> Res<usize> {
    let codes: &[i32] = match vm.machine.reset_cause {
        ResetCause::PowerOn => &[1, 8],
        ResetCause::DeepSleep => &[3, 12],
        ResetCause::Requested | ResetCause::Watchdog => &[2, 19, 0],
    };
    vm.give_each(codes.iter().map(|&code| code.into()))
}

fn info(vm: &mut Vm) -> Res<usize> {
    const GROUPS: [&str; 4] = ["lfs", "hw", "sw_version", "build_config"];
    if vm.arg(1).is_nil() {
        let groups = GROUPS.map(|name| (name, group(vm, name)));
        let facts = vm.record(groups);
        return vm.give(facts);
    }
    let name = GROUPS[vm.choice_index(1, "", &GROUPS)?];
    let facts = group(vm, name);
    vm.give(facts)
}

fn group(vm: &mut Vm, name: &str) -> Value {
    if name != "hw" {
        return info_group(vm, name, 0);
    }
    let numbers = [
        // Wi-Fi and both kinds of Bluetooth.
        ("chip_features", 0x32),
        ("chip_major_rev", 3),
        ("chip_minor_rev", 0),
        ("cpu_cores", 2),
        ("flash_size", FLASH_BYTES >> 10),
        ("flash_id", FLASH_ID),
    ];
    let model = ("chip_model", vm.string("esp32"));
    vm.record(numbers.map(|(key, number)| (key, number.into())).into_iter().chain([model]))
}

fn uptime(vm: &mut Vm) -> Res<usize> {
    let micros = vm.since_start().as_micros() as i64;
    vm.give_each([micros.into(), 0.into()])
}

fn deep_sleep(vm: &mut Vm) -> Res<usize> {
    let micros = if vm.arg(1).is_number() { Some(vm.int_arg(1)?.into()) } else { read_sleep_options(vm)? };
    vm.shut_down(Shutdown::Sleep(micros.map(|micros| Duration::from_micros(micros as u64))), true)
}

/// Sets the pins that wake the chip, and gives the microseconds after which it wakes anyway.
fn read_sleep_options(vm: &mut Vm) -> Res<Option<i64>> {
    vm.require(vm.arg(1).table().is_some(), 1, "Expected integer or table")?;
    if vm.field_of(1, "touch")?.is_truthy() {
        return Err(vm.not_simulated("waking by touch"));
    }
    let mut gpios = Vec::new();
    for number in numbers(vm.field_of(1, "gpio")?).unwrap_or_default() {
        let complaint = format!("Pin {number} is not an RTC GPIO and cannot be used for wakeup");
        gpios.push(among(vm.board.pins.wake, number).ok_or_else(|| vm.error(&complaint))?);
    }
    vm.machine.wake_sources.group = (gpios, vm.ranged_field(1, "level", 1, 0..=1)? == 1);
    let is_timed = !vm.field_of(1, "us")?.is_nil() || !vm.field_of(1, "secs")?.is_nil();
    let (micros, seconds) = (vm.int_field(1, "us", Some(0))?, vm.int_field(1, "secs", Some(0))?);
    Ok(is_timed.then(|| i64::from(micros) + i64::from(seconds) * 1_000_000))
}
