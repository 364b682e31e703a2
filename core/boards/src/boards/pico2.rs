//! The Raspberry Pi Pico 2, on its Arm cores.

use super::pico::{I2C, I2S, PICO, SPI, TIMER, UART, UART_LINES, WDT, uart_of};
use crate::{Board, Peripheral, Wiring};

pub(super) static PICO2: Board = Board {
    name: "pico2",
    title: "Raspberry Pi Pico 2",
    machine: "Raspberry Pi Pico2 with RP2350",
    build: "RPI_PICO2",
    features: &["rp2", "rp2350"],
    heap_bytes: 476 << 10,
    startup_bytes: 0,
    flash_bytes: 3072 << 10,
    stack_bytes: 12_032,
    native_arch: "armv7emsp",
    peripherals: &[
        I2C,
        SPI,
        UART.wired(Wiring::ByPin { lines: UART_LINES, bus_of: uart_with_spare_pins }),
        I2S,
        TIMER,
        WDT,
        Peripheral::new("_rp2.PIO", &[0, 1, 2]),
        Peripheral::new("_rp2.StateMachine", &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]),
    ],
    ..PICO
};

/// The RP2350 can also send on a CTS pin, and receive on an RTS pin.
fn uart_with_spare_pins(line: &str, pin: u8) -> Option<i32> {
    uart_of(line, pin).or_else(|| match line {
        "tx" => uart_of("cts", pin),
        "rx" => uart_of("rts", pin),
        _ => None,
    })
}
