//! The pyboard, version 1.1.

use super::PICO;
use crate::Hardness::{Always, ByDefault, OnRequest};
use crate::handlers::handler;
use crate::{Board, Peripheral, PinSet, Pins, Port, TimerLine, Wiring, constants};

pub(super) static PYBOARD: Board = Board {
    name: "pyboard",
    title: "pyboard v1.1",
    platform: "pyboard",
    machine: "PYBv1.1 with STM32F405RG",
    build: "PYBV11",
    threads: None,
    port: Port::Stm32,
    features: &["stm32"],
    heap_bytes: 100 << 10,
    startup_bytes: 0,
    flash_bytes: 112 << 10,
    stack_bytes: 15 << 10,
    string_hash_bytes: 2,
    native_arch: "armv7emsp",
    constant_modules: &[
        ("errno", constants::ERRNO),
        ("uctypes", constants::UCTYPES),
        ("stm", constants::STM32F405),
    ],
    gpio_count: D + 3,
    pin_names: PIN_NAMES,
    pins: Pins {
        numbered: PinSet::NONE,
        name: |pin| format!("{}{}", char::from(b'A' + pin / 16), pin % 16),
        takes_cpu_names: true,
        pwm: PinSet::span(A, B + 15)
            .but(PinSet::of(&[A + 4, A + 12, A + 13, A + 14, B + 2, B + 12, B + 13]))
            .and(PinSet::span(C + 6, C + 9)),
        adc: PinSet::span(A, A + 7).and(PinSet::span(B, B + 1)).and(PinSet::span(C, C + 5)),
        adc_channels: 19,
        // Those of the two I2C buses.
        resistor: PinSet::of(&[B + 6, B + 7, B + 10, B + 11]),
        timer_lines: TIMER_LINES,
        dac: PinSet::span(A + 4, A + 5),
        ..Pins::digital(PinSet::span(A, C + 13).and(PinSet::of(&[D + 2])))
    },
    peripherals: &[
        Peripheral::new("machine.I2C", &[-1, 1, 2]).named(SIDES).on(I2C_PINS).wired(Wiring::Fixed),
        Peripheral::new("machine.SPI", &[-1, 1, 2]).named(SIDES).on(SPI_PINS).wired(Wiring::Fixed),
        Peripheral::new("machine.UART", &[1, 2, 3, 4, 6])
            .named(&[("XA", 4), ("XB", 1), ("YA", 6), ("YB", 3)])
            .on(UART_PINS),
        Peripheral::new("machine.I2S", &[2]),
        Peripheral::new("machine.Timer", &[-1]),
        Peripheral::new("machine.CAN", &[1, 2]).named(CAN_NAMES),
        Peripheral::new("pyb.CAN", &[1, 2]).named(CAN_NAMES),
        Peripheral::new("pyb.I2C", &[1, 2]).named(SIDES).on(I2C_PINS),
        Peripheral::new("pyb.SPI", &[1, 2]).named(SIDES).on(SPI_PINS),
        Peripheral::new("pyb.LED", &[1, 2, 3, 4]).on(&[
            (1, &[A + 13]),
            (2, &[A + 14]),
            (3, &[A + 15]),
            (4, &[B + 4]),
        ]),
        Peripheral::new("pyb.Servo", &[1, 2, 3, 4]).on(&[
            (1, &[A]),
            (2, &[A + 1]),
            (3, &[A + 2]),
            (4, &[A + 3]),
        ]),
        Peripheral::new("pyb.Timer", &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]),
    ],
    handlers: &[
        handler("machine.Pin.irq", "handler", OnRequest),
        handler("machine.Timer.__init__", "callback", OnRequest),
        handler("machine.Timer.init", "callback", OnRequest),
        handler("machine.UART.irq", "handler", OnRequest),
        handler("machine.I2CTarget.irq", "handler", OnRequest),
        handler("machine.CAN.irq", "handler", OnRequest),
        handler("machine.RTC.wakeup", "callback", Always),
        handler("pyb.USB_VCP.irq", "handler", OnRequest),
        handler("pyb.Timer.__init__", "callback", ByDefault),
        handler("pyb.Timer.init", "callback", ByDefault),
        handler("pyb.Timer.callback", "function", ByDefault),
        handler("pyb.Timer.channel", "callback", ByDefault),
        handler("pyb._TimerChannel.callback", "function", ByDefault),
        handler("pyb.ExtInt.__init__", "callback", Always),
        handler("pyb.Switch.callback", "function", Always),
        handler("pyb.CAN.rxcallback", "function", Always),
    ],
    startup_names: &["machine", "pyb"],
    ..PICO
};

const SIDES: &[(&str, i32)] = &[("X", 1), ("Y", 2)];
const CAN_NAMES: &[(&str, i32)] = &[("YA", 1), ("YB", 2)];

const I2C_PINS: &[(i32, &[u8])] = &[(1, &[B + 6, B + 7]), (2, &[B + 10, B + 11])];
const SPI_PINS: &[(i32, &[u8])] = &[(1, &[A + 5, A + 7, A + 6]), (2, &[B + 13, B + 15, B + 14])];
const UART_PINS: &[(i32, &[u8])] = &[
    (1, &[B + 6, B + 7]),
    (2, &[A + 2, A + 3, A, A + 1]),
    (3, &[B + 10, B + 11, B + 13, B + 14]),
    (4, &[A, A + 1]),
    (6, &[C + 6, C + 7]),
];

// The first pin of each port.
const A: u8 = 0;
const B: u8 = 16;
const C: u8 = 32;
const D: u8 = 48;

const PIN_NAMES: &[(&str, u8)] = &[
    ("X1", A),
    ("X2", A + 1),
    ("X3", A + 2),
    ("X4", A + 3),
    ("X5", A + 4),
    ("X6", A + 5),
    ("X7", A + 6),
    ("X8", A + 7),
    ("X9", B + 6),
    ("X10", B + 7),
    ("X11", C + 4),
    ("X12", C + 5),
    ("X17", B + 3),
    ("X18", C + 13),
    ("X19", C),
    ("X20", C + 1),
    ("X21", C + 2),
    ("X22", C + 3),
    ("Y1", C + 6),
    ("Y2", C + 7),
    ("Y3", B + 8),
    ("Y4", B + 9),
    ("Y5", B + 12),
    ("Y6", B + 13),
    ("Y7", B + 14),
    ("Y8", B + 15),
    ("Y9", B + 10),
    ("Y10", B + 11),
    ("Y11", B),
    ("Y12", B + 1),
    ("SW", B + 3),
    ("LED_RED", A + 13),
    ("LED_GREEN", A + 14),
    ("LED_YELLOW", A + 15),
    ("LED_BLUE", B + 4),
    ("MMA_INT", B + 2),
    ("MMA_AVDD", B + 5),
    ("SD_D0", C + 8),
    ("SD_D1", C + 9),
    ("SD_D2", C + 10),
    ("SD_D3", C + 11),
    ("SD_CMD", D + 2),
    ("SD_CK", C + 12),
    ("SD", A + 8),
    ("SD_SW", A + 8),
    ("USB_VBUS", A + 9),
    ("USB_ID", A + 10),
    ("USB_DM", A + 11),
    ("USB_DP", A + 12),
];

const fn line(pin: u8, timer: u8, channel: u8) -> TimerLine {
    TimerLine { pin, timer, channel, is_complement: false }
}

const fn complement(pin: u8, timer: u8, channel: u8) -> TimerLine {
    TimerLine { is_complement: true, ..line(pin, timer, channel) }
}

#[rustfmt::skip]
const TIMER_LINES: &[TimerLine] = &[
    line(A, 2, 1), line(A, 5, 1),
    line(A + 1, 2, 2), line(A + 1, 5, 2),
    line(A + 2, 2, 3), line(A + 2, 5, 3), line(A + 2, 9, 1),
    line(A + 3, 2, 4), line(A + 3, 5, 4), line(A + 3, 9, 2),
    line(A + 5, 2, 1), complement(A + 5, 8, 1),
    line(A + 6, 3, 1), line(A + 6, 13, 1),
    complement(A + 7, 1, 1), line(A + 7, 3, 2), complement(A + 7, 8, 1), line(A + 7, 14, 1),
    line(A + 8, 1, 1),
    line(A + 9, 1, 2),
    line(A + 10, 1, 3),
    line(A + 11, 1, 4),
    line(A + 15, 2, 1),
    complement(B, 1, 2), line(B, 3, 3), complement(B, 8, 2),
    complement(B + 1, 1, 3), line(B + 1, 3, 4), complement(B + 1, 8, 3),
    line(B + 3, 2, 2),
    line(B + 4, 3, 1),
    line(B + 5, 3, 2),
    line(B + 6, 4, 1),
    line(B + 7, 4, 2),
    line(B + 8, 4, 3), line(B + 8, 10, 1),
    line(B + 9, 4, 4), line(B + 9, 11, 1),
    line(B + 10, 2, 3),
    line(B + 11, 2, 4),
    complement(B + 13, 1, 1),
    complement(B + 14, 1, 2), complement(B + 14, 8, 2), line(B + 14, 12, 1),
    complement(B + 15, 1, 3), complement(B + 15, 8, 3), line(B + 15, 12, 2),
    line(C + 6, 3, 1), line(C + 6, 8, 1),
    line(C + 7, 3, 2), line(C + 7, 8, 2),
    line(C + 8, 3, 3), line(C + 8, 8, 3),
    line(C + 9, 3, 4), line(C + 9, 8, 4),
];
