//! `pyb`, the pyboard's older interface to the hardware that `machine` drives too, and `stm`.

pub(crate) mod analog;
pub(crate) mod buses;
pub(crate) mod channel;
pub(crate) mod inputs;
pub(crate) mod outputs;
pub(crate) mod timer;

use std::time::Duration;

use super::machine::{self, power, sleep};
use super::time::sleep_units;
use crate::native::{Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const STM_MEMBERS: Members = &[machine::MEMORY];

pub(super) const MEMBERS: Members = &[
    machine::COMMON,
    &[
        Member::function(q!(delay), 1..=1, |vm, args| sleep_units(vm, args[0], Duration::from_millis)),
        Member::function(q!(udelay), 1..=1, |vm, args| sleep_units(vm, args[0], Duration::from_micros)),
        Member::function(q!(millis), 0..=0, |vm, _| ticks_since(vm, Value::NULL, Duration::as_millis)),
        Member::function(q!(micros), 0..=0, |vm, _| ticks_since(vm, Value::NULL, Duration::as_micros)),
        Member::function(q!(elapsed_millis), 1..=1, |vm, args| ticks_since(vm, args[0], Duration::as_millis)),
        Member::function(q!(elapsed_micros), 1..=1, |vm, args| ticks_since(vm, args[0], Duration::as_micros)),
        Member::function(q!(hard_reset), 0..=0, power::reset),
        Member::function(q!(wfi), 0..=0, sleep::idle),
        Member::function(q!(stop), 0..=1, sleep::light),
        Member::function(q!(standby), 0..=1, sleep::deep),
        Member::function(q!(have_cdc), 0..=0, |_, _| Ok(Value::TRUE)),
        // Files are written at once, and a fault is always reported.
        Member::function(q!(sync), 0..=0, |_, _| Ok(Value::NONE)),
        Member::function(q!(fault_debug), 1..=1, |_, _| Ok(Value::NONE)),
        Member::function(q!(country), 0..=1, super::network::country),
        Member::constant(q!(Accel), types::PYB_ACCEL),
        Member::constant(q!(LED), types::PYB_LED),
        Member::constant(q!(Servo), types::PYB_SERVO),
        Member::constant(q!(Switch), types::PYB_SWITCH),
        Member::constant(q!(ExtInt), types::PYB_EXT_INT),
        Member::constant(q!(Timer), types::PYB_TIMER),
        Member::constant(q!(ADC), types::PYB_ADC),
        Member::constant(q!(ADCAll), types::PYB_ADC_ALL),
        Member::constant(q!(DAC), types::PYB_DAC),
        Member::constant(q!(I2C), types::PYB_I2C),
        Member::constant(q!(SPI), types::PYB_SPI),
    ],
];

fn ticks_since(vm: &mut Vm, start: Value, unit: fn(&Duration) -> u128) -> Res {
    let start = vm.int_or(start, 0)?;
    Ok(Value::small((unit(&vm.ticked()) as i32).wrapping_sub(start) & Value::SMALL_MAX))
}

/// A method's argument after `self`, if it was given, as a number.
fn setting(vm: &mut Vm, args: &[Value]) -> Res<Option<i32>> {
    args.get(1).map(|&given| vm.to_int(given)).transpose()
}
