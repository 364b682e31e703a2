//! The `machine` module. A board gets those of its members that the board's stub has.

pub(crate) mod adc;
mod bitstream;
pub(crate) mod i2c;
pub(crate) mod irq;
pub(crate) mod memory;
pub(crate) mod one_wire;
mod parts;
pub(crate) mod peripheral;
pub(crate) mod pin;
pub(crate) mod ports;
pub(crate) mod power;
pub(crate) mod pwm;
pub(crate) mod rtc;
pub(crate) mod signal;
pub(crate) mod sleep;
pub(crate) mod spi;
pub(crate) mod timer;
pub(crate) mod touch;
pub(crate) mod uart;

use ferrule_boards::Port;
use ferrule_machine::USB_HZ;
use ports::{by_port, is_esp8266, is_stm32, numbers};

use crate::native::{Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Every simulated board of a port has the same one.
const UNIQUE_IDS: [&[u8]; 4] = [b"\xe6Ferrule", b"\x02\0\0\0\0\x01", b"Fer\0", b"\x01\0\x01\0\x01Ferrule"];

pub(super) const MEMORY: &[Member] = &[
    Member::built(q!(mem8), |vm| memory::new(vm, 8)),
    Member::built(q!(mem16), |vm| memory::new(vm, 16)),
    Member::built(q!(mem32), |vm| memory::new(vm, 32)),
];

/// What `pyb` has too.
pub(super) const COMMON: &[Member] = &[
    Member::function(q!(unique_id), 0..=0, |vm, _| vm.new_bytes(vm.board.pick(UNIQUE_IDS))),
    Member::function(q!(freq), 0..=2, frequency).only_on(ports::is_rp2),
    Member::function(q!(freq), 0..=1, frequency).only_on(ports::is_esp),
    Member::function(q!(freq), 0..=4, frequencies).only_on(is_stm32),
    Member::constant(q!(Pin), types::PIN),
    Member::function(q!(disable_irq), 0..=0, irq::disable),
    Member::function(q!(enable_irq), 1..=1, irq::enable).only_on(|board| !is_stm32(board)),
    Member::function(q!(enable_irq), 0..=1, irq::enable).only_on(is_stm32),
    Member::constant(q!(RTC), types::RTC),
    Member::constant(q!(UART), types::UART),
    Member::function(q!(rng), 0..=0, random_bits),
];

pub(super) const MEMBERS: Members = &[
    MEMORY,
    COMMON,
    &[
        Member::function(q!(soft_reset), 0..=1, super::sys::exit),
        Member::function(q!(idle), 0..=0, sleep::idle),
        Member::constant(q!(PinBase), types::PIN_BASE),
        Member::constant(q!(Signal), types::SIGNAL),
        Member::function(q!(time_pulse_us), 2..=3, signal::time_pulse),
        Member::constant(q!(Timer), types::TIMER),
        Member::constant(q!(ADC), types::ADC),
        Member::constant(q!(DAC), types::DAC),
        Member::constant(q!(TouchPad), types::TOUCH_PAD),
        Member::constant(q!(PWM), types::PWM),
        Member::constant(q!(WDT), types::WDT),
        Member::constant(q!(I2C), types::I2C).only_on(|board| !is_esp8266(board)),
        Member::constant(q!(I2C), types::SOFT_I2C).only_on(is_esp8266),
        Member::constant(q!(SPI), types::SPI),
        Member::constant(q!(SoftI2C), types::SOFT_I2C),
        Member::constant(q!(SoftSPI), types::SOFT_SPI),
        Member::function(q!(bitstream), 4..=4, bitstream::send),
        Member::function(q!(dht_readinto), 2..=2, one_wire::read_dht),
        Member::function(q!(sleep), 0..=1, sleep::light),
        Member::function(q!(lightsleep), 0..=1, sleep::light),
        Member::function(q!(deepsleep), 0..=1, sleep::deep),
        Member::function(q!(wake_reason), 0..=0, sleep::wake_reason),
        Member::function(q!(wake_pins), 0..=0, sleep::wake_pins),
        Member::function(q!(reset), 0..=0, power::reset),
        Member::function(q!(reset_cause), 0..=0, power::reset_cause),
    ],
    by_port![
        q!(PWRON_RESET) => power::POWER_ON_RESET,
        q!(HARD_RESET) => power::HARD_RESET,
        q!(WDT_RESET) => power::WATCHDOG_RESET,
        q!(DEEPSLEEP_RESET) => power::DEEP_SLEEP_RESET,
        q!(SOFT_RESET) => power::SOFT_RESET,
    ],
    numbers![ports::is_esp;
        q!(SLEEP) => 2,
        q!(DEEPSLEEP) => sleep::DEEP_SLEEP,
        q!(PIN_WAKE) => sleep::EXT0_WAKE,
        q!(EXT0_WAKE) => sleep::EXT0_WAKE,
        q!(EXT1_WAKE) => sleep::EXT1_WAKE,
        q!(TIMER_WAKE) => sleep::TIMER_WAKE,
        q!(TOUCHPAD_WAKE) => 5,
        q!(ULP_WAKE) => 6,
    ],
];

fn set_frequency(vm: &mut Vm, hertz: Value) -> Res<u32> {
    let hertz = vm.to_int(hertz)? as u32;
    if vm.with_hardware(|machine, _| machine.set_frequency(hertz))? {
        return Ok(hertz);
    }
    Err(vm.value_error(match vm.board.port {
        Port::Esp32 if vm.machine.chip.speeds.contains(&240) => {
            "frequency must be 20MHz, 40MHz, 80Mhz, 160MHz or 240MHz"
        }
        Port::Esp32 => "frequency must be 20MHz, 40MHz, 80Mhz or 160MHz",
        Port::Esp8266 => "frequency can only be either 80Mhz or 160MHz",
        Port::Stm32 => "invalid freq",
        Port::Rp2 | Port::Unix => "cannot change frequency",
    }))
}

fn frequency(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&hertz) = args.first() else { return vm.new_int(vm.machine.frequency().into()) };
    let hertz = set_frequency(vm, hertz)?;
    let peripherals = vm.int_or(args.get(1).copied().unwrap_or_default(), USB_HZ as i32)? as u32;
    if ![USB_HZ, hertz].contains(&peripherals) {
        return Err(vm.value_error("peripheral freq must be 48_000_000 or the same as the MCU freq"));
    }
    vm.machine.peripheral_hz = peripherals;
    Ok(Value::NONE)
}

/// The pyboard's: of its processor and its three buses.
fn frequencies(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&hertz) = args.first() else {
        let [main, first, second] = vm.machine.bus_frequencies();
        return vm
            .new_tuple(&[vm.machine.frequency(), main, first, second].map(|it| Value::small(it as i32)));
    };
    set_frequency(vm, hertz)?;
    let given = [1, 2, 3].map(|place| args.get(place).copied().unwrap_or_default());
    let buses = vm.ints_or(given, [1, 4, 2].map(|divider| vm.machine.frequency() as i32 / divider))?;
    vm.with_hardware(|machine, _| machine.set_bus_frequencies(buses.map(i32::cast_unsigned)))?;
    Ok(Value::NONE)
}

/// Thirty bits, scrambled from the time so that each run gets the same.
fn random_bits(vm: &mut Vm, _: &[Value]) -> Res {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    vm.tick()?;
    let stir = |bits: u64| (bits ^ bits >> 31).wrapping_mul(GOLDEN_RATIO);
    Ok(Value::small((stir(stir(stir(vm.uptime().as_nanos() as u64))) >> 34) as i32))
}
