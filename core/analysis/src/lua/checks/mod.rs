//! Lua's checks, one to a file. `docs/lua.md` describes them.

mod accidental_global;
mod declared;
mod dot_or_colon;
mod locals;
mod newer_escape;
mod undefined_global;
mod unknown_field;

use std::cell::Cell;

use ferrule_lua::ast::StmtKind;
use ferrule_lua::{Stage, TokenId};
use ferrule_syntax::DeviceError;
use text_size::TextRange;

use super::Script;
use super::infer::Inference;
use crate::checks::{compiler_errors, fixes, suggestions, suppression};
use crate::db::{Db, Module};
use crate::diagnostic::{Diagnostic, Fix, Severity};
use crate::ranges::Ranges;

type Check = fn(&Context<'_>, &mut Vec<Diagnostic>);

const CHECKS: &[Check] = &[
    undefined_global::check,
    accidental_global::check,
    unknown_field::check,
    dot_or_colon::check,
    locals::check,
    newer_escape::check,
];

/// Besides `unused-name`, which Python has too.
pub const CODES: [&str; 7] = [
    undefined_global::CODE,
    accidental_global::CODE,
    accidental_global::USE,
    unknown_field::CODE,
    dot_or_colon::CODE,
    locals::SHADOWED,
    newer_escape::CODE,
];

/// Each search for a likely name looks at all the names, so a file gets only so many.
const MAX_SUGGESTIONS: u32 = 200;

struct Context<'db> {
    script: Script<'db>,
    inference: Inference<'db>,
    suggestions: Cell<u32>,
}

impl<'db> Context<'db> {
    fn closest<I: Iterator<Item = &'db str>>(
        &self,
        name: &str,
        candidates: impl FnOnce() -> I,
    ) -> Option<&'db str> {
        self.suggestions.update(|it| it + 1);
        (self.suggestions.get() <= MAX_SUGGESTIONS).then(|| suggestions::closest(name, candidates()))?
    }

    /// For a name that is surely nil: calling or indexing it fails, and anything else is suspect.
    fn severity_of_nil(&self, token: TokenId) -> Severity {
        if self.script.is_indexed_or_called(token) { Severity::Error } else { Severity::Warning }
    }
}

fn with_meant(diagnostic: Diagnostic, meant: &str) -> Diagnostic {
    suggestions::Suggestion::meant(diagnostic.range, meant).attach(diagnostic)
}

pub fn diagnostics(db: &dyn Db, module: Module) -> Vec<Diagnostic> {
    let script = Script::of(db, module);
    let (tree, mut found) = (script.tree, Vec::new());
    if !tree.abandoned {
        let cx = Context { script, inference: Inference::certain(script), suggestions: Cell::new(0) };
        for check in CHECKS {
            db.unwind_if_revision_cancelled();
            check(&cx, &mut found);
        }
        let broken = broken_lines(script);
        found.retain(|it| !broken.contains(it.range));
        let next_token = |offset| Some(script.range(tree.token_from(offset)).start());
        suppression::apply_comments(script.source, &tree.comments, "--", next_token, &mut found);
        found.retain(|it| !module.project.checks(db).ignored.contains(&it.code));
    }
    found.extend(compiler_errors(script));
    found.sort_by_key(|it| it.range.start());
    found
}

/// Around a syntax error, names may not be what they seem.
fn broken_lines(script: Script<'_>) -> Ranges {
    let is_line_end = |byte: &u8| b"\r\n".contains(byte);
    let line = |range: TextRange| {
        let start =
            script.source[..range.start().into()].iter().rposition(is_line_end).map_or(0, |at| at + 1);
        let rest = &script.source[range.end().into()..];
        let end = usize::from(range.end()) + rest.iter().position(is_line_end).unwrap_or(rest.len());
        TextRange::new((start as u32).into(), (end as u32).into())
    };
    let lines = script.tree.errors.iter().filter(|it| it.stage != Stage::Compile).map(|it| line(it.range));
    let statements = script.tree.stmts().iter().filter(|it| matches!(it.kind, StmtKind::Broken(_)));
    lines.chain(statements.map(|it| script.tree.range(it.span))).collect()
}

/// The compiler finds these. This only shows them.
fn compiler_errors(script: Script<'_>) -> Vec<Diagnostic> {
    if ferrule_lua::chunk::is_precompiled(ferrule_lua::skip_shebang(script.source)) {
        let chunk = ferrule_lua::chunk::read(ferrule_lua::skip_shebang(script.source));
        let refusal =
            |error| Diagnostic::error(compiler_errors::CODES[0], TextRange::default(), format!("{error}"));
        return chunk.err().map(refusal).into_iter().collect();
    }
    let errors = script.unit.compile(script.source, b"").err().unwrap_or_default();
    let show = |(index, error): (usize, ferrule_lua::Error)| {
        let code = compiler_errors::CODES[usize::from(error.stage == Stage::Compile)];
        let is_luacs = index == 0 && error.stage != Stage::Size;
        let device = is_luacs.then(|| DeviceError::new("", String::from_utf8_lossy(&error.text), error.line));
        let fix = error.replacement.map(|text| repair(error.range, text));
        Diagnostic { device, ..Diagnostic::error(code, error.range, error.explanation).with_fixes(fix) }
    };
    errors.into_iter().enumerate().map(show).collect()
}

fn repair(range: TextRange, text: String) -> Fix {
    let title = match text.trim() {
        "" if text.is_empty() => "Remove it".to_owned(),
        "" => "Change to a space".to_owned(),
        word if range.is_empty() => format!("Add `{word}`"),
        word => format!("Change to `{word}`"),
    };
    fixes::replace(title, range, text)
}
