//! The Raspberry Pi Pico 2 W: the Pico 2, with the Pico W's wireless chip.

use super::pico_w::PICO_W;
use super::pico2::PICO2;
use crate::Board;

pub(super) static PICO2_W: Board = Board {
    name: "pico2_w",
    title: "Raspberry Pi Pico 2 W",
    machine: "Raspberry Pi Pico 2 W with RP2350",
    build: "RPI_PICO2_W",
    features: &["rp2", "rp2350", "cyw43", "wlan", "bluetooth"],
    heap_bytes: 432 << 10,
    flash_bytes: 2560 << 10,
    gpio_count: PICO_W.gpio_count,
    pin_names: PICO_W.pin_names,
    pins: PICO_W.pins,
    ..PICO2
};
