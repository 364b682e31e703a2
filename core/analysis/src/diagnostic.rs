//! What a check reports.

use ferrule_syntax::DeviceError;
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
    /// Ways to put it right, the likeliest first.
    pub fixes: Vec<Fix>,
    /// The package of micropython-lib that would put it right.
    pub package: Option<&'static str>,
    /// It would be noise to a person, and is there so that a program gets the whole list.
    pub is_quiet: bool,
}

/// A change to the diagnostic's own file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// In the order of the text, and without overlap.
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: TextRange,
    pub text: String,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, code: &'static str, range: TextRange, message: String) -> Self {
        let (help, device, fixes, package, is_quiet) = Default::default();
        Self { range, severity, code, message, help, device, fixes, package, is_quiet }
    }

    pub(crate) fn error(code: &'static str, range: TextRange, message: String) -> Self {
        Self::new(Severity::Error, code, range, message)
    }

    pub(crate) fn warning(code: &'static str, range: TextRange, message: String) -> Self {
        Self::new(Severity::Warning, code, range, message)
    }

    pub(crate) fn with_help(self, help: String) -> Self {
        Self { help: Some(help), ..self }
    }

    pub(crate) fn quiet_if(self, is_quiet: bool) -> Self {
        Self { is_quiet, ..self }
    }

    pub(crate) fn with_fixes(self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        Self { fixes: fixes.into_iter().collect(), ..self }
    }

    /// The message and the help, for places that show one line.
    pub fn summary(&self) -> String {
        match &self.help {
            Some(help) => format!("{}; {help}", self.message),
            None => self.message.clone(),
        }
    }
}
