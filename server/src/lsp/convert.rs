//! Between the analysis's byte offsets and plain data, and the protocol's types.

use std::path::PathBuf;

use ferrule_analysis::{Diagnostic, Severity};
use lsp_types::{DiagnosticSeverity, DiagnosticTag, NumberOrString, Position, Range, Url};
use ropey::Rope;
use text_size::{TextRange, TextSize};
use tower_lsp::jsonrpc::{Error, ErrorCode};

use crate::position::{self, LineColumn, Unit};

/// The file that a URI names, or `None` for an untitled buffer and the like.
pub fn path(uri: &Url) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten()?;
    Some(ferrule_analysis::normalize(&path))
}

impl From<LineColumn> for Position {
    fn from(place: LineColumn) -> Self {
        Self::new(place.line as u32, place.column as u32)
    }
}

/// A text with the unit of columns that the editor agreed to.
#[derive(Clone)]
pub struct Text {
    pub rope: Rope,
    pub unit: Unit,
}

impl Text {
    fn char_index(&self, Position { line, character }: Position) -> usize {
        let place = LineColumn { line: line as usize, column: character as usize };
        position::char_index(&self.rope, place, self.unit)
    }

    pub fn offset(&self, position: Position) -> TextSize {
        TextSize::new(self.rope.char_to_byte(self.char_index(position)) as u32)
    }

    pub fn span(&self, range: Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub fn position(&self, offset: TextSize) -> Position {
        position::locate(&self.rope, offset.into(), self.unit).into()
    }

    pub fn range(&self, range: TextRange) -> Range {
        Range { start: self.position(range.start()), end: self.position(range.end()) }
    }

    pub fn edit(&self, edit: &ferrule_analysis::TextEdit) -> lsp_types::TextEdit {
        lsp_types::TextEdit::new(self.range(edit.range), edit.text.clone())
    }

    /// Replaces a range, or with `None` everything.
    pub fn replace(&mut self, range: Option<Range>, new: &str) {
        let Some(range) = range else {
            self.rope = Rope::from_str(new);
            return;
        };
        let (a, b) = (self.char_index(range.start), self.char_index(range.end));
        self.rope.remove(a.min(b)..a.max(b));
        self.rope.insert(a.min(b), new);
    }
}

/// The error for a request that was understood and cannot be met.
pub fn request_failed(message: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: message.into(), data: None }
}

pub fn diagnostic(text: &Text, found: &Diagnostic) -> lsp_types::Diagnostic {
    let severity = match found.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Info => DiagnosticSeverity::INFORMATION,
        Severity::Hint => DiagnosticSeverity::HINT,
    };
    lsp_types::Diagnostic {
        range: text.range(found.range),
        severity: Some(severity),
        code: Some(NumberOrString::String(found.code.to_owned())),
        source: Some("ferrule".to_owned()),
        message: found.summary(),
        tags: (found.code == "unused-name").then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    }
}
