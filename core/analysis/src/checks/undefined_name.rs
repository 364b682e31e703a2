//! `undefined-name`: a global that nothing gives a value, so that reading it raises `NameError`.
//!
//! The check stays silent wherever the name might come from somewhere that it cannot see.

use std::cell::LazyCell;

use ferrule_compiler::scope::{Access, Occurrence, ScopeId, ScopeKind};
use ferrule_syntax::ast::{ExprKind, Handler, Stmt, StmtKind};
use ferrule_syntax::{Symbol, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::suggestions;
use crate::code::{Code, attribute};
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialects;
use crate::namespace::Inherited;
use crate::ranges::Ranges;

const RULE: &str = "undefined-name";

/// Each suggestion looks at every name in sight, so their number has a limit.
const MAX_SUGGESTIONS: usize = 100;

pub fn check(code: &Code<'_>, found: &mut Vec<Diagnostic>) {
    let known = known_everywhere(code);
    let pio_scopes = dialects::pio_scopes(code);
    let inherited = LazyCell::new(|| Inherited::of(code));
    let excused = LazyCell::new(|| excused_names(code));
    let mut suggested = FxHashMap::default();

    for occurrence in code.scopes.occurrences.iter().filter(|it| reads_global(it)) {
        let in_pio = pio_scopes[occurrence.scope.index()];
        if known[occurrence.name.index()] && !in_pio {
            continue;
        }
        let name = code.tree.text(occurrence.name);
        let is_defined = if in_pio {
            dialects::PIO_NAMES.contains(&name) || code.board.builtin(name).is_some()
        } else {
            is_implicit(code, occurrence) || !inherited.is_complete || inherited.provider(name).is_some()
        };
        if is_defined || excused.contains(&occurrence.name) {
            continue;
        }

        let (severity, message) = if in_pio && known[occurrence.name.index()] {
            (Severity::Error, format!("`{name}` is a global, and a PIO program cannot see those"))
        } else if !in_pio && code.board.startup_names.contains(&name) {
            let is_main = matches!(code.file_name(), Some("main.py" | "boot.py"));
            let message =
                format!("`{name}` is not imported, which the board forgives only in the main script");
            (if is_main { Severity::Info } else { Severity::Warning }, message)
        } else {
            (Severity::Error, format!("`{name}` is not defined"))
        };
        let key = (occurrence.scope, occurrence.name);
        if suggested.len() < MAX_SUGGESTIONS {
            suggested.entry(key).or_insert_with(|| match in_pio {
                true => suggestions::in_pio_program(name, known[occurrence.name.index()]),
                false => suggestions::for_name(code, &inherited, occurrence),
            });
        }
        let help = suggested.get(&key).cloned().flatten();
        found.push(Diagnostic { help, ..Diagnostic::new(severity, RULE, occurrence.range, message) });
    }
}

fn reads_global(occurrence: &Occurrence) -> bool {
    occurrence.evaluated
        && occurrence.owner == ScopeId::MODULE
        && matches!(occurrence.access, Access::Load | Access::Delete)
}

/// For each symbol, whether it is one of the module's globals or a builtin.
fn known_everywhere(code: &Code<'_>) -> Vec<bool> {
    let symbols = &code.tree.symbols;
    let mut known = vec![false; symbols.count()];
    // A constant whose name starts with an underscore is never stored.
    let unstored: FxHashSet<_> = code
        .scopes
        .constants
        .iter()
        .filter(|it| symbols.text(it.name).starts_with('_'))
        .map(|it| it.range)
        .collect();
    let globals = code.bindings().filter(|it| it.owner == ScopeId::MODULE && !unstored.contains(&it.range));
    let builtins = code.board.builtins.iter().filter_map(|builtin| symbols.find(builtin.name));
    for symbol in globals.map(|it| it.name).chain(builtins) {
        known[symbol.index()] = true;
    }
    known
}

/// Whether what runs the code provides the name at this place.
fn is_implicit(code: &Code<'_>, occurrence: &Occurrence) -> bool {
    match code.tree.text(occurrence.name) {
        "__name__" | "__file__" => true,
        "__path__" => code.file_name() == Some("__init__.py"),
        "__module__" | "__qualname__" => matches!(code.scopes[occurrence.scope].kind, ScopeKind::Class(_)),
        name => dialects::is_viper_cast(code, occurrence) || dialects::is_manifest_word(code, name),
    }
}

fn excused_names(code: &Code<'_>) -> FxHashSet<Symbol> {
    let probes: Ranges = code.tree.stmts().iter().filter_map(|stmt| probe(code, stmt)).collect();
    let probed = code.scopes.occurrences.iter().filter(|it| probes.contains(it.range)).map(|it| it.name);
    probed.chain(in_unreadable_text(code)).chain(added_to_builtins(code)).collect()
}

/// The body of a `try` that expects names to be missing. What its handler does about that, such as leaving
/// the program, can make their other uses safe too.
fn probe(code: &Code<'_>, stmt: &Stmt) -> Option<TextRange> {
    let StmtKind::Try(statement) = stmt.kind else { return None };
    let body = &code.tree[statement.body];
    // A handler for everything also hides real slips, so there only a lone name counts as a test.
    let is_lone_name = match body.first()?.kind {
        StmtKind::Expr(it) | StmtKind::Delete(it) | StmtKind::Assign { value: it, .. } => {
            body.len() == 1 && code.name(it).is_some()
        }
        _ => false,
    };
    let expects = |handler: &Handler| {
        let mut names_it = false;
        if let Some(exception) = handler.exception {
            code.each_item(exception, &mut |it| names_it |= code.name(it) == Some("NameError"));
        }
        let catches_all =
            handler.exception.is_none_or(|it| matches!(code.name(it), Some("Exception" | "BaseException")));
        names_it || catches_all && is_lone_name
    };
    let range = body.first()?.range.cover(body.last()?.range);
    code.tree[statement.handlers].iter().any(expects).then_some(range)
}

/// The words where another check has found the text faulty. Any of them may be a definition that was lost.
fn in_unreadable_text(code: &Code<'_>) -> Vec<Symbol> {
    let tree = code.tree;
    let tokens = tree.lookalikes.iter().filter_map(|it| code.token_at(it.range.start()));
    let mut ranges: Vec<_> = tree.broken_lines.iter().copied().chain(tokens.map(|it| it.range)).collect();
    ranges.dedup();
    let is_ascii_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let words = ranges.into_iter().flat_map(|range| {
        let text = &code.source[std::ops::Range::from(range)];
        text.split(|byte| byte.is_ascii() && !is_ascii_letter(byte))
            .chain(text.split(|it| !is_ascii_letter(it)))
    });
    words.filter_map(|word| tree.symbols.find(word)).collect()
}

/// The `name` of each `builtins.name`, which may be there to define it.
fn added_to_builtins<'db>(code: &Code<'db>) -> impl Iterator<Item = Symbol> {
    code.tree.exprs().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Chain { base, trailers } if matches!(code.name(base), Some("builtins" | "__main__")) => {
            attribute(code.tree[trailers].first()?.kind).map(|it| it.name)
        }
        _ => None,
    })
}
