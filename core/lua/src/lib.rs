//! Lua 5.1's lexer, parser, scopes and code generator.

pub mod chunk;
mod error;
pub mod instruction;
pub mod number;
mod proto;

pub use error::Error;
pub use instruction::{Instruction, Op, Operand};
pub use proto::{Constant, Local, MAX_REGISTERS, Proto};

/// How deep blocks, expressions and functions may nest.
pub const MAX_NESTING: u32 = 200;

/// Compiles source as `loadstring` does. For a file, pass it through [`skip_shebang`] first.
pub fn compile(_source: &[u8], _chunk_name: &[u8]) -> Result<Proto, Error> {
    let text = "the compiler is not written yet";
    Err(Error { line: 0, text: text.into(), range: Default::default(), explanation: text.into() })
}

/// A file's content without a first line that starts with `#`. The line's end stays, unless a precompiled chunk
/// follows.
pub fn skip_shebang(file: &[u8]) -> &[u8] {
    if file.first() != Some(&b'#') {
        return file;
    }
    match &file[memchr::memchr(b'\n', file).unwrap_or(file.len())..] {
        [_, rest @ ..] if chunk::is_precompiled(rest) => rest,
        rest => rest,
    }
}

/// What C sees of a string.
pub fn before_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}
