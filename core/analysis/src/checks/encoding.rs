//! ## `encoding`
//!
//! A character that compiles, but not as its writer meant. The board takes a byte-order mark, a no-break
//! space or a curly quote for part of a name, and copies a string's bytes whatever their encoding. An error
//! if the name is read, and otherwise a warning. Where such a character breaks the grammar, `syntax` names
//! it.
//!
//! ```python
//! print(“ready”)
//! ```
//!
//! The quick fix replaces those on the line:
//!
//! ```python
//! print("ready")
//! ```

use std::ops::Range;

use ferrule_compiler::scope::Access;
use ferrule_syntax::{Lookalike, TextRange, TextSize, TokenKind};

use super::{Context, fixes};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Fix, Severity, TextEdit};

pub const CODE: &str = "encoding";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let code = &cx.code;
    let mut last_token = None;
    for lookalike in &code.tree.lookalikes {
        let token = code.token_at(lookalike.range.start()).map(|token| token.range);
        if std::mem::replace(&mut last_token, token) == token {
            continue;
        }
        let name = code.occurrence_at(lookalike.range.start());
        let fails = name.is_some_and(|it| it.evaluated && it.access == Access::Load);
        let severity = if fails { Severity::Error } else { Severity::Warning };
        let fix = cx.suggest(|| fix(code, lookalike.range));
        found.push(
            Diagnostic::new(severity, CODE, lookalike.range, lookalike.message.to_owned()).with_fixes(fix),
        );
    }
    if let Some(range) = first_stray_byte(code) {
        let message = "this byte is not UTF-8, so the board will garble the text".to_owned();
        let help = Some("save the file with the encoding UTF-8".to_owned());
        found.push(Diagnostic { help, ..Diagnostic::new(Severity::Warning, CODE, range, message) });
    }
}

/// If `range` is a lookalike, replaces it and the others on its line, outside strings and comments.
pub fn fix(code: &Code<'_>, range: TextRange) -> Option<Fix> {
    let line = TextRange::new(range.start(), fixes::line_end(code, range.start()));
    let text = code.source[Range::from(line)].utf8_chunks().next()?.valid();
    let lookalikes =
        text.char_indices().filter_map(|(at, it)| Lookalike::of(it, usize::from(line.start()) + at));
    let is_code = |at: TextSize| {
        code.token_at(at).is_some_and(|it| !matches!(it.kind, TokenKind::Str | TokenKind::Bytes))
    };
    let edits = lookalikes
        .filter(|it| is_code(it.range.start()))
        .map(|it| TextEdit { range: it.range, text: it.replacement.to_owned() });
    let edits: Vec<_> = edits.collect();
    (edits.first()?.range == range).then(|| Fix { title: "Replace with plain characters".to_owned(), edits })
}

/// In comments and `bytes` literals, any encoding is harmless.
fn first_stray_byte(code: &Code<'_>) -> Option<TextRange> {
    str::from_utf8(code.source).err()?;
    let mut offset = 0;
    code.source.utf8_chunks().find_map(|chunk| {
        let start = offset + chunk.valid().len() as u32;
        offset = start + chunk.invalid().len() as u32;
        let range = TextRange::new(start.into(), offset.into());
        let comments = &code.tree.comments;
        let comment = comments.get(comments.partition_point(|it| it.end() <= range.start()));
        let matters = code.token_at(range.start()).is_some_and(|token| token.kind != TokenKind::Bytes)
            && !comment.is_some_and(|it| it.contains(range.start()));
        (matters && !range.is_empty() && !code.tree.is_broken(range)).then_some(range)
    })
}
