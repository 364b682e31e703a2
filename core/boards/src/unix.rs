//! A 32-bit build of MicroPython's desktop port, in its standard variant.

use crate::{Board, ErrorTexts, FloatWidth};

pub static UNIX: Board = Board {
    name: "unix",
    title: "MicroPython's desktop port",
    platform: "linux",
    machine: "linux [Ferrule] version",
    hosted: true,
    float: FloatWidth::Double,
    heap_bytes: 64 << 20,
    stack_bytes: 256 << 10,
    string_hash_bytes: 2,
    error_texts: ErrorTexts::Detailed,
    template_strings: false,
    native_arch: "x86",
    constant_modules: crate::constants::CONSTANT_MODULES,
    gpio_count: 0,
    pin_names: &[],
    startup_names: &[],
    builtins: crate::builtins::EXTRA_FEATURES,
    module_data: include_str!("../data/unix.txt"),
};
