//! A module with the ESP32-C3, whose core is RISC-V.

use super::esp32::{ESP32, UART, timers};
use crate::{Board, Peripheral, PinSet, Pins};

pub(super) static ESP32C3: Board = Board {
    name: "esp32c3",
    title: "ESP32-C3",
    machine: "ESP32C3 module with ESP32-C3",
    build: "ESP32_GENERIC_C3",
    features: &["esp32", "esp32c3", "wlan", "bluetooth"],
    heap_bytes: 170 << 10,
    native_arch: "rv32imc",
    gpio_count: 22,
    pins: Pins {
        wake: PinSet::span(0, 5),
        resistor: PinSet::of(&[9]),
        adc: PinSet::span(0, 5),
        flash: PinSet::span(14, 17),
        // The firmware keeps GPIO18 and GPIO19 for USB.
        ..Pins::digital(PinSet::span(0, 13).and(PinSet::span(20, 21)))
    },
    peripherals: &[
        Peripheral::new("machine.I2C", &[-1, 0]).on(&[(0, &[9, 8])]),
        Peripheral::new("machine.SPI", &[-1, 1]).on(&[(1, &[6, 7, 2])]),
        Peripheral { ids: &[0, 1], ..UART },
        Peripheral::new("machine.I2S", &[0]),
        timers(&[-1, 0, 1]),
    ],
    ..ESP32
};
