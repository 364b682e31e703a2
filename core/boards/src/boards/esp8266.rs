//! A module with the ESP8266, and at least 2 MB of flash.

use std::sync::LazyLock;

use super::PICO;
use crate::Hardness::{Never, OnRequest};
use crate::handlers::handler;
use crate::{Board, Builtin, Peripheral, PinSet, Pins, Port, Wiring, builtins};

pub(super) static ESP8266: Board = Board {
    name: "esp8266",
    title: "ESP8266",
    platform: "esp8266",
    machine: "ESP module with ESP8266",
    build: "ESP8266_GENERIC",
    threads: None,
    port: Port::Esp8266,
    features: &["esp8266", "wlan"],
    boxed_floats: false,
    heap_bytes: 37 << 10,
    startup_bytes: 0,
    flash_bytes: 3 << 20,
    stack_bytes: 8_128,
    string_hash_bytes: 2,
    native_arch: "xtensa",
    constant_modules: &[],
    gpio_count: 18,
    pin_names: &[],
    pins: Pins {
        pull: ORDINARY,
        irq: ORDINARY,
        pwm: PinSet::of(&[0, 2, 4, 5, 12, 13, 14, 15]),
        adc_channels: 2,
        name: |pin| if pin == ANALOG { "A0".into() } else { format!("GPIO{pin}") },
        analog_only: PinSet::of(&[ANALOG]),
        // The chip starts from its flash only if these are high.
        resistor: PinSet::of(&[0, 2]),
        flash: PinSet::of(&[6, 7, 8, 11]),
        ..Pins::digital(ORDINARY.and(PinSet::of(&[16])))
    },
    peripherals: &[
        Peripheral::new("machine.SPI", &[-1, 1]).on(&[(1, &[14, 13, 12])]).wired(Wiring::Fixed),
        Peripheral::new("machine.UART", &[0, 1]).on(&[(0, &[1, 3]), (1, &[2])]),
    ],
    handlers: &[
        handler("machine.Pin.irq", "handler", Never),
        handler("machine.Timer.init", "callback", OnRequest),
    ],
    startup_names: &["bdev", "gc", "vfs"],
    builtins: &BUILTINS,
    ..PICO
};

/// The ADC's one input.
const ANALOG: u8 = 17;
/// All but GPIO16, which belongs to the real-time clock.
const ORDINARY: PinSet = PinSet::span(0, 5).and(PinSet::of(&[9, 10])).and(PinSet::span(12, 15));

static BUILTINS: LazyLock<Vec<Builtin>> = LazyLock::new(|| builtins::read(&ESP8266));
