//! The `machine` module.

pub(crate) mod adc;
mod bitstream;
pub(crate) mod i2c;
pub(crate) mod irq;
pub(crate) mod memory;
pub(crate) mod one_wire;
mod parts;
mod peripheral;
pub(crate) mod pin;
pub(crate) mod power;
pub(crate) mod pwm;
pub(crate) mod signal;
pub(crate) mod spi;
pub(crate) mod timer;
pub(crate) mod uart;

use ferrule_boards::Board;
use ferrule_machine::USB_HZ;

use crate::native::{Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Every simulated board has the same one.
const UNIQUE_ID: &[u8; 8] = b"\xe6Ferrule";

pub(super) const MEMBERS: Members = &[&[
    Member::built(q!(mem8), |vm| memory::new(vm, 8)),
    Member::built(q!(mem16), |vm| memory::new(vm, 16)),
    Member::built(q!(mem32), |vm| memory::new(vm, 32)),
    Member::function(q!(soft_reset), 0..=1, super::sys::exit),
    Member::function(q!(unique_id), 0..=0, |vm, _| vm.new_bytes(UNIQUE_ID)).only_on(is_rp2),
    Member::function(q!(idle), 0..=0, power::idle),
    Member::function(q!(freq), 0..=2, frequency).only_on(is_rp2),
    Member::constant(q!(Pin), types::PIN).only_on(|board| board.gpio_count > 0),
    Member::constant(q!(PinBase), types::PIN_BASE).only_on(|board| board.hosted),
    Member::constant(q!(Signal), types::SIGNAL).only_on(|board| board.hosted || board.gpio_count > 0),
    Member::function(q!(time_pulse_us), 2..=3, signal::time_pulse)
        .only_on(|board| board.hosted || board.gpio_count > 0),
    Member::function(q!(disable_irq), 0..=0, irq::disable).only_on(is_rp2),
    Member::function(q!(enable_irq), 1..=1, irq::enable).only_on(is_rp2),
    Member::constant(q!(Timer), types::TIMER).only_on(is_rp2),
    Member::constant(q!(ADC), types::ADC).only_on(is_rp2),
    Member::constant(q!(PWM), types::PWM).only_on(is_rp2),
    Member::constant(q!(RTC), types::RTC).only_on(is_rp2),
    Member::constant(q!(WDT), types::WDT).only_on(is_rp2),
    Member::constant(q!(I2C), types::I2C).only_on(is_rp2),
    Member::constant(q!(SPI), types::SPI).only_on(is_rp2),
    Member::constant(q!(UART), types::UART).only_on(is_rp2),
    Member::constant(q!(SoftI2C), types::SOFT_I2C).only_on(is_rp2),
    Member::constant(q!(SoftSPI), types::SOFT_SPI).only_on(is_rp2),
    Member::constant(q!(PWRON_RESET), power::POWER_ON_RESET).only_on(is_rp2),
    Member::constant(q!(WDT_RESET), power::WATCHDOG_RESET).only_on(is_rp2),
    Member::function(q!(bitstream), 4..=4, bitstream::send).only_on(is_rp2),
    Member::function(q!(dht_readinto), 2..=2, one_wire::read_dht).only_on(is_rp2),
    Member::function(q!(lightsleep), 0..=1, power::light_sleep).only_on(is_rp2),
    Member::function(q!(deepsleep), 0..=1, power::deep_sleep).only_on(is_rp2),
    Member::function(q!(reset), 0..=0, power::reset).only_on(is_rp2),
    Member::function(q!(reset_cause), 0..=0, power::reset_cause).only_on(is_rp2),
]];

pub(crate) fn is_rp2(board: &Board) -> bool {
    board.has_any("rp2")
}

fn frequency(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&hertz) = args.first() else { return vm.new_int(vm.machine.frequency().into()) };
    let hertz = vm.to_int(hertz)? as u32;
    if !vm.with_hardware(|machine, _| machine.set_frequency(hertz))? {
        return Err(vm.value_error("cannot change frequency"));
    }
    let peripherals = vm.int_or(args.get(1).copied().unwrap_or_default(), USB_HZ as i32)? as u32;
    if ![USB_HZ, hertz].contains(&peripherals) {
        return Err(vm.value_error("peripheral freq must be 48_000_000 or the same as the MCU freq"));
    }
    vm.machine.peripheral_hz = peripherals;
    Ok(Value::NONE)
}
