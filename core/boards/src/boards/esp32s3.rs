//! A module with the ESP32-S3. External RAM, which many have, is not counted in the heap.

use super::esp32::ESP32;
use crate::{Board, PinSet, Pins};

pub(super) static ESP32S3: Board = Board {
    name: "esp32s3",
    title: "ESP32-S3",
    machine: "Generic ESP32S3 module with ESP32-S3",
    build: "ESP32_GENERIC_S3",
    features: &["esp32", "esp32s3", "wlan", "bluetooth"],
    heap_bytes: 220 << 10,
    pins: Pins {
        adc: PinSet::span(1, 20),
        touch: PinSet::span(1, 14),
        flash: PinSet::span(26, 32),
        ..Pins::digital(PinSet::span(0, 21).and(PinSet::span(33, 48)))
    },
    ..ESP32
};
