//! Precompiled chunks, as a little-endian 64-bit `luac5.1` writes them.

mod read;
mod validate;
mod write;

pub use read::read;
pub use write::write;

/// The signature, version 5.1, the official format, little-endian, the sizes of `int`, `size_t`, an instruction and a
/// number, and that numbers are floats.
const HEADER: &[u8; 12] = b"\x1bLua\x51\0\x01\x04\x08\x04\x08\0";

/// Whether Lua would take these bytes for a precompiled chunk rather than source.
pub fn is_precompiled(bytes: &[u8]) -> bool {
    bytes.first() == HEADER.first()
}

/// Why a chunk is refused. It displays as Lua's text after the chunk's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("bad header in precompiled chunk")]
    Header,
    #[error("unexpected end in precompiled chunk")]
    Truncated,
    #[error("bad integer in precompiled chunk")]
    Integer,
    #[error("bad constant in precompiled chunk")]
    Constant,
    #[error("code too deep in precompiled chunk")]
    TooDeep,
    #[error("bad code in precompiled chunk")]
    Code,
}

/// A chunk's name as messages show it, for a C buffer of `size` bytes: 60 at run time, 80 when compiling.
pub fn display_name(name: &[u8], size: usize) -> Vec<u8> {
    match crate::before_nul(name) {
        [b'=', text @ ..] => text[..text.len().min(size - 1)].to_vec(),
        [b'@', path @ ..] if path.len() > size - 8 => [b"...", &path[path.len() - (size - 8)..]].concat(),
        [b'@', path @ ..] => path.to_vec(),
        source => {
            let line = source.iter().take(size - 17).take_while(|byte| !b"\r\n".contains(byte)).count();
            let more: &[u8] = if line < source.len() { b"..." } else { b"" };
            [b"[string \"", &source[..line], more, b"\"]"].concat()
        }
    }
}
