//! ## `unbound-local`
//!
//! A function reads one of its variables before anything can have given it a value, which raises `NameError`.
//! An error.
//!
//! Assigning a name anywhere in a function makes it local in all of it, and hides a global of that name:
//!
//! ```python
//! presses = 0
//! def on_press(pin):
//!     presses += 1
//! ```
//!
//! The quick fix adds `global`, or `nonlocal`:
//!
//! ```python
//! presses = 0
//! def on_press(pin):
//!     global presses
//!     presses += 1
//! ```
//!
//! `del` takes a value away, and so does the end of `except … as name`. A variable that has a value on some
//! ways through the function and not on others is not reported.

use ferrule_compiler::CodeKind;
use ferrule_compiler::scope::{Access, NameKind, Occurrence, ScopeId, ScopeKind};
use ferrule_syntax::ast::Function;
use rustc_hash::FxHashSet;

use super::{Context, fixes, flow};
use crate::diagnostic::Diagnostic;

pub const CODE: &str = "unbound-local";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let code = &cx.code;
    let set_by_inner: FxHashSet<_> = (code.scopes.occurrences.iter())
        .filter(|it| it.access == Access::Store && it.owner != it.scope)
        .map(|it| (it.owner, it.name))
        .collect();
    for (id, scope) in code.scopes.iter() {
        let ScopeKind::Function(function) = scope.kind else { continue };
        // In viper and assembler the compiler has its own say.
        if !matches!(scope.code, CodeKind::Bytecode | CodeKind::Native) || code.tree.is_broken(scope.range) {
            continue;
        }
        let locals = (scope.names.iter())
            .filter(|it| matches!(it.kind, NameKind::Local | NameKind::Cell))
            .filter(|it| !set_by_inner.contains(&(id, it.symbol)))
            .map(|it| (it.symbol, it.param.is_some()));
        let reads = flow::unbound_reads(code, id, function.body, locals);
        found.extend(reads.iter().map(|read| report(cx, &function, read)));
    }
}

fn report(cx: &Context<'_>, function: &Function, read: &flow::UnboundRead<'_>) -> Diagnostic {
    let Occurrence { name: symbol, range, scope, .. } = *read.occurrence;
    let (code, name) = (&cx.code, cx.code.tree.text(symbol));
    if read.was_deleted {
        let message = format!("`{name}` has no value any more");
        let help = "`del` and the end of `except … as` take a variable's value away".to_owned();
        return Diagnostic::error(CODE, range, message).with_help(help);
    }
    let diagnostic = Diagnostic::error(CODE, range, format!("`{name}` is read before it has a value"));
    let parent = code.scopes[scope].parent.unwrap_or(ScopeId::MODULE);
    let outer = code.scopes.owner(parent, symbol);
    let keyword = if code.scopes[outer].kind.has_locals() {
        "nonlocal"
    } else if cx.globals().contains(&symbol) {
        "global"
    } else {
        return diagnostic;
    };
    diagnostic
        .with_help(format!("assigning it makes it local to this function, so add `{keyword} {name}`"))
        .with_fixes(fixes::declare(code, function, keyword, name))
}
