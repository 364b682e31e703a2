//! What a check reports.

use text_size::TextRange;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Fails on the board when the line runs.
    Error,
    /// Very likely a bug on the board.
    Warning,
    Info,
    Hint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub range: TextRange,
    pub severity: Severity,
    /// The name of the rule, such as `undefined-name`.
    pub code: &'static str,
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Only on the diagnostic at which the board's compiler would stop.
    pub device: Option<DeviceError>,
}

impl Diagnostic {
    /// The message and the help, for places that show one line.
    pub fn summary(&self) -> String {
        match &self.help {
            Some(help) => format!("{}; {help}", self.message),
            None => self.message.clone(),
        }
    }
}

/// What the board itself would print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceError {
    pub line: u32,
    /// The traceback's last line, such as `SyntaxError: invalid syntax`.
    pub message: String,
}
