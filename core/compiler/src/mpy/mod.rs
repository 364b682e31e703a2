//! The `.mpy` file format, version 6.

mod read;
mod write;

pub use read::{INCOMPATIBLE, ReadError, read};
pub use write::{NativeCode, write};

/// The processors, as `-march` names them. A header holds the index plus one.
pub const ARCHITECTURES: &[&str] = &[
    "x86",
    "x64",
    "armv6",
    "armv6m",
    "armv7m",
    "armv7em",
    "armv7emsp",
    "armv7emdp",
    "xtensa",
    "xtensawin",
    "rv32imc",
    "rv64imc",
];

const MAGIC: u8 = b'M';
pub const VERSION: u8 = 6;

/// Whether a path is that of a `.mpy` file.
pub fn is_named(path: &str) -> bool {
    path.ends_with(".mpy")
}

/// The byte that opens an entry of the constant table.
#[derive(Clone, Copy)]
enum Tag {
    None = 1,
    False,
    True,
    Ellipsis,
    Str,
    Bytes,
    Int,
    Float,
    Complex,
    Tuple,
}

impl Tag {
    const ALL: [Self; 10] = {
        use Tag::*;
        [None, False, True, Ellipsis, Str, Bytes, Int, Float, Complex, Tuple]
    };
}
