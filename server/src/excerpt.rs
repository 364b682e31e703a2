//! Messages for a terminal, with the source line that they are about.
//!
//! The results hold colour codes: print them through `anstream`, which drops those off a terminal.

use std::ops::Range;

pub use annotate_snippets::Level;
use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use ropey::Rope;
use text_size::TextRange;

use crate::position::{self, Unit};

/// Characters shown on each side of where a range starts, when its line is longer than twice that.
const CONTEXT_CHARS: usize = 60;

pub struct Excerpt<'a> {
    pub level: Level<'a>,
    pub code: Option<&'a str>,
    pub message: &'a str,
    pub path: &'a str,
    pub source: &'a Rope,
    /// Byte offsets. Only the part on the range's first line is shown.
    pub range: Range<usize>,
    /// Help and notes, shown under the source.
    pub footers: Vec<(Level<'a>, String)>,
}

impl Excerpt<'_> {
    pub fn render(&self) -> String {
        let place = position::locate(self.source, self.range.start, Unit::Char);
        let (shown, marked) = self.visible_part(place.line);
        let mut title = self.level.clone().primary_title(self.message);
        if let Some(code) = self.code {
            title = title.id(code);
        }
        let origin = |column: usize| format!("{}:{}:{}", self.path, place.line + 1, column + 1);
        let column_in_window = shown[..marked.start].chars().count();
        let snippet = Snippet::source(&shown).path(self.path).line_start(place.line + 1);
        let report = title
            .element(snippet.annotation(AnnotationKind::Primary.span(marked)))
            .elements(self.footers.iter().map(|(level, text)| level.clone().message(text)));
        // The library can count columns only within the text that it was given.
        renderer().render(&[report]).replacen(&origin(column_in_window), &origin(place.column), 1)
    }

    /// The line, or a window on it, and the range within that.
    fn visible_part(&self, line: usize) -> (String, Range<usize>) {
        let source = self.source;
        let whole = source.line_to_char(line)..position::line_end(source, line);
        let char_at = |offset: usize| source.byte_to_char(offset.min(source.len_bytes()));
        let start = char_at(self.range.start).min(whole.end);
        let last = (start + CONTEXT_CHARS).max(whole.start + 2 * CONTEXT_CHARS).min(whole.end);
        let first = last.saturating_sub(2 * CONTEXT_CHARS).max(whole.start);
        let end = char_at(self.range.end).clamp(start, last);

        let mut shown = String::from(if first > whole.start { "..." } else { "" });
        shown.extend(source.slice(first..start).chunks());
        let marked = shown.len()..shown.len() + source.slice(start..end).len_bytes();
        shown.extend(source.slice(start..last).chunks());
        shown.push_str(if last < whole.end { "...\n" } else { "\n" });
        (shown, marked)
    }
}

/// An error at a place in a file's bytes.
pub fn error_in(path: &str, source: &[u8], range: TextRange, message: &str, note: Option<String>) -> String {
    Excerpt {
        level: Level::ERROR,
        code: None,
        message,
        path,
        source: &Rope::from(ferrule_analysis::displayable(source)),
        range: range.into(),
        footers: Vec::from_iter(note.map(|note| (Level::NOTE, note))),
    }
    .render()
}

/// An error that is about no place in a source.
pub fn plain_error(message: &str) -> String {
    renderer().render(&[Group::with_title(Level::ERROR.primary_title(message))])
}

fn renderer() -> Renderer {
    // Wide enough that the library never trims a window again, even one of tabs.
    Renderer::styled().term_width(10 * CONTEXT_CHARS)
}
