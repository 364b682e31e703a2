//! ## `undefined-name`
//!
//! A global that nothing gives a value, or that the top level reads before it does, which raises `NameError`.
//! An error. MicroPython has fewer built-ins than CPython: `FileNotFoundError` and `format` are undefined.
//!
//! ```python
//! time.sleep(1)
//! ```
//!
//! The quick fix adds the import, or corrects the spelling:
//!
//! ```python
//! import time
//! time.sleep(1)
//! ```
//!
//! A name is defined if the module assigns it, also through `global` in a function. These count too:
//!
//! - names from `from m import *`, through any number of modules;
//! - in `main.py`, the globals of the `boot.py` beside it, except on `unix`;
//! - a `const()`, in all the text after it;
//! - `require`, `module` and the build's other words, in a file with `manifest` in its name;
//! - `multitest` and the names given to `multitest.globals`, in a test for several boards, which has an
//!   `instance0`;
//! - viper's casts in a viper function, and PIO's words in an `asm_pio` function, where the module's globals
//!   are hidden.
//!
//! A board's start-up code leaves some modules imported for the main script, such as `machine` on the Pico.
//! Using them without an import is an info in `main.py` and `boot.py`, and a warning in other files.
//!
//! Nothing is reported in annotations and assembler bodies, or for a name that a `try` with
//! `except NameError` uses. Nor is it in a file that star-imports a module that cannot be read, or that can
//! make globals at run time, as with `globals()[name] = value` or `exec(text)`.

use std::cell::LazyCell;

use ferrule_compiler::scope::{Access, Occurrence, ScopeId, ScopeKind};
use ferrule_syntax::ast::{ArgKind, ExprKind, Handler, Stmt, StmtKind, TrailerKind};
use ferrule_syntax::{Symbol, TextRange};
use rustc_hash::FxHashSet;

use super::syntax::{block_range, catches};
use super::{Context, flow, suggestions};
use crate::code::{Code, attribute};
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialects;
use crate::ranges::Ranges;
use crate::types::Lookup;

pub const CODE: &str = "undefined-name";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let code = &cx.code;
    let known = known_everywhere(code);
    let pio_scopes = dialects::pio_scopes(code);
    let excused = LazyCell::new(|| excused_names(code));
    let is_from_elsewhere = |name| !matches!(cx.types.global_from_elsewhere(name), Lookup::Absent);

    for occurrence in code.scopes.occurrences.iter().filter(|it| reads_global(it)) {
        let (in_pio, is_known) = (pio_scopes[occurrence.scope.index()], known[occurrence.name.index()]);
        if is_known && !in_pio {
            continue;
        }
        let (name, range) = (code.tree.text(occurrence.name), occurrence.range);
        let is_defined = if in_pio {
            dialects::PIO_NAMES.contains(&name) || code.board.builtin(name).is_some()
        } else {
            is_implicit(code, occurrence) || is_from_elsewhere(name)
        };
        if is_defined || excused.contains(&occurrence.name) {
            continue;
        }

        let (severity, message) = if in_pio && is_known {
            (Severity::Error, format!("`{name}` is a global, and a PIO program cannot see those"))
        } else if !in_pio && code.board.startup_names.contains(&name) {
            let is_main = matches!(code.file_name(), Some("main.py" | "boot.py"));
            let message =
                format!("`{name}` is not imported, which the board forgives only in the main script");
            (if is_main { Severity::Info } else { Severity::Warning }, message)
        } else {
            (Severity::Error, format!("`{name}` is not defined"))
        };
        let suggestion = cx.suggest(|| match in_pio {
            true => suggestions::in_pio_program(name, range, is_known),
            false => suggestions::for_name(cx, occurrence),
        });
        found.push(suggestion.unwrap_or_default().attach(Diagnostic::new(severity, CODE, range, message)));
    }

    let early = read_before_assigned(code).filter(|&it| {
        let name = code.tree.text(it);
        known[it.index()]
            && !name.starts_with("__")
            && !is_from_elsewhere(name)
            && !excused.contains(&it)
            && !code.board.startup_names.contains(&name)
    });
    for read in flow::unbound_reads(code, ScopeId::MODULE, code.tree.body, early.map(|it| (it, false))) {
        let message =
            format!("`{}` is not defined yet when this line runs", code.tree.text(read.occurrence.name));
        found.push(Diagnostic::error(CODE, read.occurrence.range, message));
    }
}

/// The globals that the top level first mentions to read them, and that no function assigns.
fn read_before_assigned(code: &Code<'_>) -> impl Iterator<Item = Symbol> {
    let mut is_first_read = vec![None; code.tree.symbols.count()];
    let globals = code.scopes.occurrences.iter().filter(|it| it.owner == ScopeId::MODULE);
    for it in globals.clone() {
        let first = &mut is_first_read[it.name.index()];
        match (it.scope == ScopeId::MODULE, it.access) {
            (true, access) => *first = first.or(Some(access == Access::Load)),
            (false, Access::Store) => *first = Some(false),
            (false, _) => {}
        }
    }
    globals.map(|it| it.name).filter(move |it| is_first_read[it.index()].take() == Some(true))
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
    probed
        .chain(in_unreadable_text(code))
        .chain(added_to_builtins(code))
        .chain(from_test_runner(code))
        .collect()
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
        let catches_all =
            handler.exception.is_none_or(|it| matches!(code.name(it), Some("Exception" | "BaseException")));
        catches(code, handler, &["NameError"]) || catches_all && is_lone_name
    };
    let range = block_range(code, statement.body)?;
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

/// A test for several boards gets `multitest` from its runner, and the keywords of `multitest.globals`.
fn from_test_runner(code: &Code<'_>) -> Vec<Symbol> {
    let tree = code.tree;
    let Some(runner) = tree.symbols.find("instance0").and(tree.symbols.find("multitest")) else {
        return Vec::new();
    };
    let calls = tree.exprs().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Chain { base, trailers } if tree[base].kind == ExprKind::Name(runner) => {
            tree[trailers].get(1)
        }
        _ => None,
    });
    let args = calls.flat_map(|it| if let TrailerKind::Call(args) = it.kind { &tree[args] } else { &[] });
    let keywords = args.filter_map(|arg| match arg.kind {
        ArgKind::Keyword(keyword) => tree.symbols.find(code.name(keyword)?),
        _ => None,
    });
    keywords.chain([runner]).collect()
}
