//! Expected values come from MicroPython 1.29: the Pico firmware for `Single`, the unix port for `Double`.

mod arithmetic;
mod parsing;
mod printing;
mod properties;

use ferrule_numbers::{Complex, FloatWidth, parse_float, write_complex, write_float};

fn text(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8(out).unwrap()
}

fn read(source: &str, width: FloatWidth) -> f64 {
    parse_float(source.as_bytes(), width).unwrap()
}

fn repr(value: f64, width: FloatWidth) -> String {
    text(|out| write_float(out, value, width))
}

fn complex_repr(value: Complex, width: FloatWidth) -> String {
    text(|out| write_complex(out, value, width))
}
