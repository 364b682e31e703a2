//! MicroPython's lexer, recovering parser and typed syntax tree.
//!
//! ```
//! use ferrule_syntax::{Options, ast::StmtKind, parse};
//!
//! let tree = parse("def blink(times): pass\nblink(3", Options::default());
//! let StmtKind::Function(function) = tree[tree.body][0].kind else { panic!() };
//! assert_eq!(tree.text(function.name.name), "blink");
//! assert_eq!(tree.errors[0].message, "this `(` is never closed");
//! ```

pub mod ast;
mod error;
mod lexer;
mod line_index;
mod parser;
mod symbol;
mod token;
mod tree;
mod walk;

pub use error::{DeviceError, Lookalike, SyntaxError, not_plain_text};
pub use line_index::LineIndex;
pub use symbol::{Symbol, Symbols};
pub use text_size::{TextRange, TextSize};
pub use token::{Token, TokenKind, starts_with_slash};
pub use tree::Tree;
pub use walk::Child;

pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// How deeply blocks, brackets and prefix operators may nest, all counted together.
pub const MAX_NESTING: u32 = 200;

/// The thread stack that parsing, compiling or walking a tree needs at `MAX_NESTING`, in a debug build too.
pub const STACK_BYTES: usize = 16 << 20;

/// What kind of text the source is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    File,
    /// One expression, whose value the code returns.
    Eval,
    /// One statement typed at the prompt. Values of expressions go to `__repl_print__`.
    Single,
    /// A file's worth of text pasted at the prompt, whose values go there too.
    Paste,
}

/// The default is a file for a Pico.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub mode: Mode,
    pub template_strings: bool,
    /// Whether the firmware's error texts quote what they refuse.
    pub detailed_errors: bool,
    /// Whether it is a `.pyi` file, where `/` may stand among parameters. Only its token is kept.
    pub stub: bool,
}

/// Gives a tree for any bytes. What is wrong with them is in its `errors`.
pub fn parse(source: impl AsRef<[u8]>, options: Options) -> Tree {
    let source = source.as_ref();
    if source.len() <= MAX_SOURCE_BYTES {
        return parser::parse(source, options);
    }
    let message = format!("the file is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
    let error =
        SyntaxError { range: TextRange::default(), message, found_at: TextSize::default(), device: None };
    Tree { errors: vec![error], ..parser::parse(b"", options) }
}

fn too_deep() -> String {
    format!("the code nests deeper than the limit of {MAX_NESTING} levels")
}
