//! The Raspberry Pi Pico, with the `RPI_PICO` firmware.

use crate::{Board, ErrorTexts, FloatWidth};

pub static PICO: Board = Board {
    name: "pico",
    title: "Raspberry Pi Pico",
    platform: "rp2",
    machine: "Raspberry Pi Pico with RP2040",
    hosted: false,
    float: FloatWidth::Single,
    heap_bytes: 233_728,
    stack_bytes: 7_936,
    string_hash_bytes: 1,
    error_texts: ErrorTexts::Normal,
    template_strings: false,
    native_arch: "armv6m",
    constant_modules: crate::constants::CONSTANT_MODULES,
    gpio_count: 30,
    pin_names: &[("LED", 25)],
    startup_names: &["machine", "rp2"],
    builtins: crate::builtins::EXTRA_FEATURES,
    module_data: include_str!("../data/pico.txt"),
};
