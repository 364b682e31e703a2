//! `encoding`: characters that compile, but not as their writer meant.
//!
//! The board takes a byte-order mark, a no-break space or a curly quote for part of a name, and copies a
//! string's bytes whatever their encoding. Where such a character breaks the grammar, `syntax` names it.

use ferrule_compiler::scope::Access;
use ferrule_syntax::{TextRange, TokenKind};

use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity};

const RULE: &str = "encoding";

pub fn check(code: &Code<'_>, found: &mut Vec<Diagnostic>) {
    let mut last_token = None;
    for lookalike in &code.tree.lookalikes {
        let token = code.token_at(lookalike.range.start()).map(|token| token.range);
        if std::mem::replace(&mut last_token, token) == token {
            continue;
        }
        let name = code.occurrence_at(lookalike.range.start());
        let fails = name.is_some_and(|it| it.evaluated && it.access == Access::Load);
        let severity = if fails { Severity::Error } else { Severity::Warning };
        found.push(Diagnostic::new(severity, RULE, lookalike.range, lookalike.message.to_owned()));
    }
    if let Some(range) = first_stray_byte(code) {
        let message = "this byte is not UTF-8, so the board will garble the text".to_owned();
        let help = Some("save the file with the encoding UTF-8".to_owned());
        found.push(Diagnostic { help, ..Diagnostic::new(Severity::Warning, RULE, range, message) });
    }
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
