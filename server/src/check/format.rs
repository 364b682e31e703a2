//! The ways in which `check` writes a diagnostic. Lines and columns count from 1, and columns in characters.

use ferrule_analysis::{Diagnostic, Severity};
use ropey::Rope;
use serde::Serialize;

use crate::excerpt::{Excerpt, Level};
use crate::position::{self, Unit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Messages with source excerpts
    #[default]
    Text,
    /// One array, with an object for each diagnostic
    Json,
    /// Annotations for GitHub Actions
    Github,
}

impl Format {
    pub fn entry(self, path: &str, text: &Rope, diagnostic: &Diagnostic) -> String {
        match self {
            Format::Text => excerpt(path, text, diagnostic),
            Format::Json => serde_json::to_string(&Record::new(path, text, diagnostic))
                .expect("a record has only strings and numbers"),
            Format::Github => annotation(&Record::new(path, text, diagnostic), diagnostic.severity),
        }
    }
}

fn name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "info",
        Severity::Hint => "hint",
    }
}

fn excerpt(path: &str, text: &Rope, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info | Severity::Hint => Level::INFO.with_name(name(diagnostic.severity)),
    };
    let help = diagnostic.help.iter().map(|help| (Level::HELP, help.clone()));
    let device = diagnostic.device.iter().map(|device| {
        let place = if device.line == 0 { String::new() } else { format!(" at line {}", device.line) };
        (Level::NOTE, format!("the board stops{place} with \"{device}\""))
    });
    Excerpt {
        level,
        code: Some(diagnostic.code),
        message: &diagnostic.message,
        path,
        source: text,
        range: diagnostic.range.into(),
        footers: help.chain(device).collect(),
    }
    .render()
}

#[derive(Serialize)]
struct Record<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    severity: &'static str,
    code: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<DeviceRecord>,
}

#[derive(Serialize)]
struct DeviceRecord {
    line: u32,
    message: String,
}

impl<'a> Record<'a> {
    fn new(path: &'a str, text: &Rope, diagnostic: &Diagnostic) -> Self {
        let start = position::locate(text, diagnostic.range.start().into(), Unit::Char);
        let end = position::locate(text, diagnostic.range.end().into(), Unit::Char);
        Self {
            path,
            line: start.line + 1,
            column: start.column + 1,
            end_line: end.line + 1,
            end_column: end.column + 1,
            severity: name(diagnostic.severity),
            code: diagnostic.code,
            message: diagnostic.summary(),
            device: diagnostic
                .device
                .as_ref()
                .map(|it| DeviceRecord { line: it.line, message: it.to_string() }),
        }
    }
}

/// A workflow command, escaped so that neither a path nor a message can end it or start another.
fn annotation(record: &Record<'_>, severity: Severity) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let Record { line, column, end_line, end_column, code, .. } = record;
    let command = if severity <= Severity::Warning { record.severity } else { "notice" };
    let file = data(record.path).replace(':', "%3A").replace(',', "%2C");
    let place = format!("line={line},col={column},endLine={end_line},endColumn={end_column}");
    format!("::{command} file={file},{place},title={code}::{}", data(&record.message))
}

/// The last line of the text format.
pub fn tally(files: usize, severities: &[Severity]) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let found: Vec<_> = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint]
        .into_iter()
        .map(|severity| (severities.iter().filter(|&&it| it == severity).count(), name(severity)))
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    let found = if found.is_empty() { "no problems".to_owned() } else { found.join(", ") };
    format!("Checked {}: {found}", counted(files, "file"))
}
