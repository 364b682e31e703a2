//! MicroPython's compiler: folding, scopes and bytecode.

pub mod bytecode;
mod error;
mod module;
mod profile;

pub use error::{CompileError, DeviceError, Stage};
pub use module::{CodeKind, CompiledModule, Constant, RawCode};
pub use profile::Profile;

/// What kind of text the source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    /// One expression, whose value the code returns.
    Eval,
    /// One statement typed at the prompt. Values of expressions go to `__repl_print__`.
    Single,
}

/// Compiles source text, or gives the error at which the board would stop.
pub fn compile(
    _source: &[u8],
    _source_name: &str,
    _profile: &Profile<'_>,
    _mode: Mode,
) -> Result<CompiledModule, CompileError> {
    let message = "the code generator is not built yet".to_owned();
    Err(CompileError { stage: Stage::Compile, range: Default::default(), message, device: None })
}
