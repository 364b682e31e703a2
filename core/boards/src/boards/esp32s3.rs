//! A module with the ESP32-S3. External RAM, which many have, is not counted in the heap.

use super::esp32::{ESP32, UART, timers};
use crate::{Board, Peripheral, PinSet, Pins};

pub(super) static ESP32S3: Board = Board {
    name: "esp32s3",
    title: "ESP32-S3",
    machine: "Generic ESP32S3 module with ESP32-S3",
    build: "ESP32_GENERIC_S3",
    features: &["esp32", "esp32s3", "wlan", "bluetooth"],
    heap_bytes: 220 << 10,
    gpio_count: 49,
    pins: Pins {
        wake: PinSet::span(0, 21),
        resistor: ESP32.pins.resistor,
        adc: PinSet::span(1, 20),
        touch: PinSet::span(1, 14),
        flash: PinSet::span(26, 32),
        ..Pins::digital(PinSet::span(0, 21).and(PinSet::span(33, 48)))
    },
    peripherals: &[
        Peripheral::new("machine.I2C", &[-1, 0, 1]).on(&[(0, &[9, 8]), (1, &[9, 8])]),
        Peripheral::new("machine.SPI", &[-1, 1, 2]).on(&[(1, &[12, 11, 13]), (2, &[36, 35, 37])]),
        UART,
        Peripheral::new("machine.I2S", &[0, 1]),
        timers(&[-1, 0, 1, 2, 3]),
    ],
    ..ESP32
};
