//! The `.mpy` file format, version 6.

mod write;

pub use write::{NativeCode, write};

const MAGIC: u8 = b'M';
const VERSION: u8 = 6;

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
