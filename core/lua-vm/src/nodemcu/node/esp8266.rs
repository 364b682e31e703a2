//! The ESP8266's own part of `node`.

use std::time::Duration;

use ferrule_machine::ResetCause;

use super::{FLASH_BYTES, FLASH_ID, info_group};
use crate::nodemcu::Shutdown;
use crate::nodemcu::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

pub(super) const QUEUE_LENGTHS: [usize; 3] = [8; 3];
const CHIP_ID: u32 = 0x72_6546;
const VERSION: i32 = 3;
/// Dual I/O, at 40 MHz.
const FLASH_MODE: u32 = 2;
const FLASH_HZ: u32 = 40_000_000;
const MEGA: u32 = 1_000_000;
/// The sleep's counter has 31 bits, and ticks about once in 5.7 µs.
const MAX_SLEEP_MICROS: f64 = 12_240_656_787.0;

pub(in crate::nodemcu) const MODULES: &[Module] = &[
    Module {
        path: "node",
        functions: &[
            ("bootreason", boot_reason),
            ("chipid", |vm| vm.give(CHIP_ID)),
            ("flashid", |vm| vm.give(FLASH_ID)),
            ("flashsize", |vm| vm.give(FLASH_BYTES)),
            ("info", info),
            ("getcpufreq", frequency),
            ("setcpufreq", set_frequency),
            ("dsleep", deep_sleep),
            ("dsleepMax", |vm| vm.give(MAX_SLEEP_MICROS)),
            ("random", random),
        ],
        constants: &[("CPU80MHZ", 80), ("CPU160MHZ", 160)],
    },
    Module { path: "node.egc", functions: &[("meminfo", memory_info)], constants: &[] },
];

fn boot_reason(vm: &mut Vm) -> Res<usize> {
    let codes = match vm.machine.reset_cause {
        ResetCause::PowerOn => [1, 0],
        ResetCause::Requested => [2, 4],
        ResetCause::Watchdog => [2, 3],
        ResetCause::DeepSleep => [2, 5],
    };
    vm.give_each(codes.map(Value::from))
}

fn info(vm: &mut Vm) -> Res<usize> {
    const GROUPS: [&str; 5] = ["lfs", "hw", "sw_version", "build_config", "legacy"];
    let hardware = [CHIP_ID, FLASH_ID, FLASH_BYTES >> 10, FLASH_MODE, FLASH_HZ].map(Value::from);
    let facts = match GROUPS[vm.choice_index(1, "legacy", &GROUPS)?] {
        "legacy" => return vm.give_each([VERSION, 0, 0].map(Value::from).into_iter().chain(hardware)),
        "hw" => vm.record(
            ["chip_id", "flash_id", "flash_size", "flash_mode", "flash_speed"].into_iter().zip(hardware),
        ),
        group => info_group(vm, group, VERSION),
    };
    vm.give(facts)
}

fn frequency(vm: &mut Vm) -> Res<usize> {
    vm.give(vm.machine.frequency() / MEGA)
}

fn set_frequency(vm: &mut Vm) -> Res<usize> {
    let megahertz = if vm.int_arg(1)? == 160 { 160 } else { 80 };
    vm.machine.set_frequency(megahertz * MEGA);
    frequency(vm)
}

/// Zero sleeps for ever, and without a time it only sets the radio's option.
fn deep_sleep(vm: &mut Vm) -> Res<usize> {
    let is_instant = vm.arg(3).number().is_some_and(|number| number != 0.0);
    let Some(micros) = vm.arg(1).number().map(|micros| micros as u64) else { return Ok(0) };
    vm.shut_down(Shutdown::Sleep((micros > 0).then(|| Duration::from_micros(micros))), is_instant)
}

fn random(vm: &mut Vm) -> Res<usize> {
    let (low, high) = match vm.args().len() {
        0 => (0, 0),
        1 => (1, vm.int_arg(1)?),
        2 => (vm.int_arg(1)?, vm.int_arg(2)?),
        _ => return Err(vm.error("wrong number of arguments")),
    };
    vm.require(low <= high, 2, "interval is empty")?;
    // A mixed counter stands in for the radio's noise, so that runs are the same.
    let noise = &mut vm.firmware.noise;
    *noise = noise.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = [30, 27]
        .into_iter()
        .fold(*noise, |bits, shift| (bits ^ bits >> shift).wrapping_mul(0xbf58_476d_1ce4_e5b9));
    let fraction = (mixed >> 32) as f64 / 2f64.powi(32);
    let whole = (fraction * (f64::from(high) - f64::from(low) + 1.0)).floor() + f64::from(low);
    vm.give(if vm.args().is_empty() { fraction } else { whole })
}

fn memory_info(vm: &mut Vm) -> Res<usize> {
    let (allocated, _) = vm.heap_use();
    vm.collect()?;
    vm.give_each([allocated.into(), vm.heap_use().0.into()])
}
