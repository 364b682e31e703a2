//! Lua 5.1's lexer, parser, scopes and code generator.
//!
//! ```
//! let proto = ferrule_lua::compile(b"return 6 * 7", b"=answer").unwrap();
//! assert_eq!(proto.constants, [ferrule_lua::Constant::Number(42.0)]);
//!
//! let error = ferrule_lua::compile(b"if a != b then end", b"@main.lua").unwrap_err();
//! assert_eq!(error.message(b"@main.lua"), b"main.lua:1: 'then' expected near '!'");
//! assert_eq!(error.replacement.as_deref(), Some("~="));
//! ```

pub mod ast;
pub mod chunk;
mod codegen;
mod error;
pub mod instruction;
mod lexer;
mod listing;
pub mod number;
mod parser;
mod proto;
pub mod scope;
mod token;
mod unit;

pub use error::{Error, Stage};
pub use ferrule_syntax::MAX_NESTING;
pub use instruction::{Instruction, Op, Operand};
pub use lexer::is_name;
pub use listing::Listing;
pub use proto::{Constant, Local, MAX_REGISTERS, Proto};
pub use token::{Token, TokenId, TokenKind};
pub use unit::Unit;

/// More than this many errors in one file help nobody.
const MAX_ERRORS: usize = 100;

/// Compiles source as `loadstring` does. For a file, pass it through [`skip_shebang`] first.
pub fn compile(source: &[u8], chunk_name: &[u8]) -> Result<Proto, Error> {
    Unit::of_string(source).compile(source, chunk_name).map_err(|mut errors| errors.swap_remove(0))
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
