//! ## `unused-name`
//!
//! An import, or a function's variable, that nothing in the file reads. A hint: editors dim the name. On a
//! board an unused import costs memory too.
//!
//! ```python
//! import json
//! ```
//!
//! Remove it, or start a variable's name with `_`:
//!
//! ```python
//! def skip_line(uart):
//!     _line = uart.readline()
//! ```
//!
//! Imports are not reported in `__init__.py` and `boot.py`, which pass their names on, in a `try`, or if a
//! string such as one in `__all__` holds the name. Nor are parameters, loop variables and the parts of an
//! unpacked tuple.

use ferrule_compiler::scope::{Occurrence, ScopeKind};
use ferrule_syntax::ast::{ExprId, ExprKind, Ident, StmtKind};
use rustc_hash::FxHashSet;

use super::Context;
use super::syntax::block_range;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::Ranges;

pub const CODE: &str = "unused-name";

/// `target = value` in a function that never reads `target`.
#[derive(Clone, Copy)]
pub struct UnreadAssignment<'db> {
    pub target: &'db Occurrence,
    pub value: ExprId,
}

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let tree = cx.code.tree;
    let explained: FxHashSet<_> = found.iter().map(|it| it.range).collect();
    let variables = cx.unread().iter().filter(|it| !tree.text(it.target.name).starts_with('_'));
    let variables = variables.map(|it| (Ident { name: it.target.name, range: it.target.range }, "assigned"));
    for (Ident { name, range }, how) in
        variables.chain(unused_imports(cx).into_iter().map(|it| (it, "imported")))
    {
        if !explained.contains(&range) {
            let message = format!("`{}` is {how} but never used", tree.text(name));
            found.push(Diagnostic::new(Severity::Hint, CODE, range, message));
        }
    }
}

pub fn unread_assignments<'db>(cx: &Context<'db>) -> Vec<UnreadAssignment<'db>> {
    let (code, tree) = (&cx.code, cx.code.tree);
    let assignments = tree.stmts().iter().filter_map(|stmt| match stmt.kind {
        StmtKind::Assign { targets, value } if targets.len() == 1 => Some((tree[targets][0], value)),
        StmtKind::AnnAssign { target, value, .. } => Some((target, value?)),
        _ => None,
    });
    let unread = |(target, value): (ExprId, ExprId)| {
        code.name(target)?;
        let target = code.occurrence_at(tree[target].range.start())?;
        let scope = &code.scopes[target.scope];
        let is_local = target.owner == target.scope && matches!(scope.kind, ScopeKind::Function(_));
        let is_unread = is_local && !cx.is_read(target.owner, target.name) && !tree.is_broken(scope.range);
        is_unread.then_some(UnreadAssignment { target, value })
    };
    assignments.filter_map(unread).collect()
}

fn unused_imports(cx: &Context<'_>) -> Vec<Ident> {
    let (code, tree) = (&cx.code, cx.code.tree);
    if matches!(code.file_name(), Some("__init__.py" | "boot.py")) || !tree.errors.is_empty() {
        return Vec::new();
    }
    // `x as x` is the usual way to pass a name on.
    let passes_on = |name, alias: Option<Ident>| alias.is_some_and(|it| it.name == name);
    let mut bound = Vec::new();
    for stmt in tree.stmts() {
        match stmt.kind {
            StmtKind::Import(modules) => {
                let kept = tree[modules].iter().filter(|it| !passes_on(it.module.whole, it.alias));
                bound.extend(kept.filter_map(|it| it.alias.or(tree[it.module.parts].first().copied())));
            }
            StmtKind::ImportFrom { module, names, .. } if tree.text(module.whole) != "__future__" => {
                let kept = tree[names].iter().filter(|it| !passes_on(it.name.name, it.alias));
                bound.extend(kept.map(|it| it.alias.unwrap_or(it.name)));
            }
            _ => {}
        }
    }
    bound.retain(|ident| {
        code.occurrence_at(ident.range.start()).is_some_and(|it| {
            !matches!(code.scopes[it.owner].kind, ScopeKind::Class(_)) && !cx.is_read(it.owner, it.name)
        })
    });
    if bound.is_empty() {
        return bound;
    }

    let tried = tree.stmts().iter().filter_map(|stmt| match stmt.kind {
        StmtKind::Try(it) => block_range(code, it.body),
        _ => None,
    });
    let tried: Ranges = tried.collect();
    let strings = tree.exprs().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Str(text) => Some(text),
        _ => None,
    });
    let strings: FxHashSet<_> = strings.collect();
    bound.retain(|it| !tried.contains(it.range) && !strings.contains(&it.name));
    bound
}
