//! Why a file does not compile, in our words and in the board's.

use std::fmt;

use text_size::TextRange;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    pub stage: Stage,
    pub range: TextRange,
    pub message: String,
    /// Present on the one error at which the board stops, which is the one that `compile` returns.
    pub device: Option<DeviceError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The text does not follow the grammar.
    Syntax,
    /// The text follows the grammar and breaks another rule.
    Compile,
}

/// The exception that the board's compiler raises. It displays as the last line of the traceback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceError {
    /// The name of a built-in exception type, such as `SyntaxError`.
    pub exception: &'static str,
    pub text: String,
    /// Counts from 1. It is 0 where the board's traceback names no line.
    pub line: u32,
    /// The function that the traceback names after the line, if it names one.
    pub function: Option<String>,
}

impl fmt::Display for DeviceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.exception, self.text)
    }
}
