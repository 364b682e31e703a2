//! A module with the first ESP32 chip, and no external RAM.

use super::PICO;
use crate::Hardness::Never;
use crate::handlers::handler;
use crate::{Board, Peripheral, PinSet, Pins, Port, constants};

pub(super) static ESP32: Board = Board {
    name: "esp32",
    title: "ESP32",
    platform: "esp32",
    machine: "Generic ESP32 module with ESP32",
    build: "ESP32_GENERIC",
    threads: Some("GIL"),
    port: Port::Esp32,
    features: &["esp32", "esp32-original", "wlan", "bluetooth"],
    heap_bytes: 160 << 10,
    startup_bytes: 0,
    flash_bytes: 2 << 20,
    stack_bytes: 15 << 10,
    string_hash_bytes: 2,
    native_arch: "xtensawin",
    inline_assembler: false,
    constant_modules: &[("errno", constants::NEWLIB_ERRNO), ("uctypes", constants::UCTYPES)],
    gpio_count: 40,
    pin_names: &[],
    pins: Pins {
        output: OUTPUTS,
        pull: OUTPUTS,
        pwm: OUTPUTS,
        adc: LOW_POWER,
        wake: LOW_POWER,
        // The BOOT button's.
        resistor: PinSet::of(&[0]),
        dac: PinSet::of(&[25, 26]),
        touch: PinSet::of(&[0, 2, 4, 12, 13, 14, 15, 27, 32, 33]),
        // GPIO9 and GPIO10 are free on some modules.
        flash: PinSet::of(&[6, 7, 8, 11]),
        ..Pins::digital(OUTPUTS.and(PinSet::span(34, 39)))
    },
    peripherals: &[
        Peripheral::new("machine.I2C", &[-1, 0, 1]).on(&[(0, &[18, 19]), (1, &[25, 26])]),
        Peripheral::new("machine.SPI", &[-1, 1, 2]).on(&[(1, &[14, 13, 12]), (2, &[18, 23, 19])]),
        UART,
        Peripheral::new("machine.I2S", &[0, 1]),
        timers(&[-1, 0, 1, 2, 3]),
    ],
    handlers: &[
        handler("machine.Pin.irq", "handler", Never),
        handler("machine.Timer.__init__", "callback", Never),
        handler("machine.Timer.init", "callback", Never),
        handler("machine.UART.irq", "handler", Never),
    ],
    startup_names: &["bdev", "gc", "vfs"],
    ..PICO
};

const OUTPUTS: PinSet = PinSet::span(0, 33).but(PinSet::of(&[24, 28, 29, 30, 31]));

/// Those of the part of the chip that stays on in a deep sleep.
const LOW_POWER: PinSet = PinSet::of(&[0, 2, 4, 12, 13, 14, 15, 25, 26, 27]).and(PinSet::span(32, 39));

pub(super) const UART: Peripheral =
    Peripheral::new("machine.UART", &[0, 1, 2]).on(&[(1, &[10, 9]), (2, &[17, 16])]);

pub(super) const fn timers(ids: &'static [i32]) -> Peripheral {
    Peripheral { any_negative_id: true, ..Peripheral::new("machine.Timer", ids) }
}
