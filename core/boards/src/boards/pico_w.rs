//! The Raspberry Pi Pico W. Its LED is on the wireless chip.

use super::PICO;
use crate::{Board, PinSet, Pins};

pub(super) static PICO_W: Board = Board {
    name: "pico_w",
    title: "Raspberry Pi Pico W",
    machine: "Raspberry Pi Pico W with RP2040",
    build: "RPI_PICO_W",
    features: &["rp2", "cyw43", "wlan", "bluetooth"],
    heap_bytes: 186 << 10,
    startup_bytes: 0,
    flash_bytes: 848 << 10,
    gpio_count: 33,
    pin_names: &[("LED", 30), ("WL_GPIO0", 30), ("WL_GPIO1", 31), ("WL_GPIO2", 32)],
    pins: Pins {
        all: PICO.pins.all.and(ON_CHIP),
        output: PICO.pins.output.and(ON_CHIP),
        header: PICO.pins.header.but(TO_CHIP),
        name: |pin| if pin < 30 { format!("GPIO{pin}") } else { format!("EXT_GPIO{}", pin - 30) },
        on_wireless_chip: ON_CHIP,
        to_wireless_chip: TO_CHIP,
        ..PICO.pins
    },
    ..PICO
};

const ON_CHIP: PinSet = PinSet::span(30, 32);
/// GPIO29 is the link's clock, and also measures VSYS while the link rests, so it is not among these.
const TO_CHIP: PinSet = PinSet::span(23, 25);
