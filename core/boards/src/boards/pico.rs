//! The Raspberry Pi Pico.

use crate::Hardness::OnRequest;
use crate::handlers::handler;
use crate::{Board, ErrorTexts, FloatWidth, Peripheral, PinSet, Pins, Port, Wiring};

pub static PICO: Board = Board {
    name: "pico",
    title: "Raspberry Pi Pico",
    platform: "rp2",
    machine: "Raspberry Pi Pico with RP2040",
    build: "RPI_PICO",
    threads: Some("unsafe"),
    port: Port::Rp2,
    features: &["rp2"],
    hosted: false,
    float: FloatWidth::Single,
    boxed_floats: true,
    heap_bytes: 233_728,
    startup_bytes: 3_792,
    flash_bytes: 1408 << 10,
    stack_bytes: 7_936,
    string_hash_bytes: 1,
    error_texts: ErrorTexts::Normal,
    template_strings: false,
    native_arch: "armv6m",
    inline_assembler: true,
    constant_modules: crate::constants::CONSTANT_MODULES,
    gpio_count: 30,
    pin_names: &[("LED", 25)],
    pins: Pins {
        header: GPIOS.but(PinSet::of(&[23, 24, 29])),
        takes_cpu_names: true,
        adc: PinSet::span(26, 29),
        adc_channels: 5,
        ..Pins::digital(GPIOS)
    },
    peripherals: &[
        I2C,
        SPI,
        UART.wired(Wiring::ByPin { lines: UART_LINES, bus_of: uart_of }),
        I2S,
        TIMER,
        WDT,
        Peripheral::new("_rp2.PIO", &[0, 1]),
        Peripheral::new("_rp2.StateMachine", &[0, 1, 2, 3, 4, 5, 6, 7]),
    ],
    handlers: &[
        handler("machine.Pin.irq", "handler", OnRequest),
        handler("machine.Timer.__init__", "callback", OnRequest),
        handler("machine.Timer.init", "callback", OnRequest),
        handler("machine.UART.irq", "handler", OnRequest),
        handler("machine.I2CTarget.irq", "handler", OnRequest),
        handler("_rp2.PIO.irq", "handler", OnRequest),
        handler("_rp2.StateMachine.irq", "handler", OnRequest),
        handler("_rp2.DMA.irq", "handler", OnRequest),
    ],
    startup_names: &["machine", "rp2"],
    builtins: &crate::builtins::EXTRA_FEATURES,
};

const GPIOS: PinSet = PinSet::span(0, 29);

// The lines of a bus are in the order in which they repeat along the GPIOs.
const I2C_LINES: &[&str] = &["sda", "scl"];
const SPI_LINES: &[&str] = &["miso", "cs", "sck", "mosi"];
pub(super) const UART_LINES: &[&str] = &["tx", "rx", "cts", "rts"];

pub(super) const I2C: Peripheral =
    Peripheral::new("machine.I2C", &[0, 1]).on(&[(0, &[5, 4]), (1, &[7, 6])]).wired(Wiring::ByPin {
        lines: I2C_LINES,
        bus_of: |line, pin| is_line(I2C_LINES, line, pin).then_some(i32::from(pin) / 2 % 2),
    });
pub(super) const SPI: Peripheral = Peripheral::new("machine.SPI", &[0, 1])
    .on(&[(0, &[18, 19, 16]), (1, &[10, 11, 8])])
    .wired(Wiring::ByPin {
        lines: &["sck", "mosi", "miso"],
        bus_of: |line, pin| is_line(SPI_LINES, line, pin).then_some(i32::from(pin) / 8 % 2),
    });
pub(super) const UART: Peripheral =
    Peripheral::new("machine.UART", &[0, 1]).on(&[(0, &[0, 1, 2, 3]), (1, &[4, 5, 6, 7])]);
pub(super) const I2S: Peripheral = Peripheral::new("machine.I2S", &[0, 1]);
pub(super) const TIMER: Peripheral = Peripheral::new("machine.Timer", &[-1]);
pub(super) const WDT: Peripheral = Peripheral::new("machine.WDT", &[0]);

pub(super) fn uart_of(line: &str, pin: u8) -> Option<i32> {
    is_line(UART_LINES, line, pin).then_some((i32::from(pin) + 4) / 8 % 2)
}

fn is_line(lines: &[&str], line: &str, pin: u8) -> bool {
    GPIOS.contains(pin) && lines[usize::from(pin) % lines.len()] == line
}
