//! A 32-bit build of MicroPython's desktop port, in its standard variant.

use crate::{Board, ErrorTexts, FloatWidth, PinSet, Pins, Port};

pub static UNIX: Board = Board {
    name: "unix",
    title: "MicroPython's desktop port",
    platform: "linux",
    machine: "linux [Ferrule] version",
    build: "standard",
    threads: Some("unsafe"),
    port: Port::Unix,
    features: &["unix"],
    hosted: true,
    float: FloatWidth::Double,
    boxed_floats: true,
    heap_bytes: 64 << 20,
    startup_bytes: 0,
    flash_bytes: 0,
    stack_bytes: 256 << 10,
    string_hash_bytes: 2,
    error_texts: ErrorTexts::Detailed,
    template_strings: false,
    native_arch: "x86",
    inline_assembler: false,
    constant_modules: crate::constants::CONSTANT_MODULES,
    gpio_count: 0,
    pin_names: &[],
    pins: Pins::digital(PinSet::NONE),
    peripherals: &[],
    handlers: &[],
    startup_names: &[],
    builtins: &crate::builtins::EXTRA_FEATURES,
};
