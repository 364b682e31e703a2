//! ## `missing-global`
//!
//! A function assigns a name that is also a global variable, and never reads it. The assignment makes a new
//! local, so the global keeps its value. A warning.
//!
//! ```python
//! pressed = False
//! def on_press(pin):
//!     pressed = True
//! print(pressed)
//! ```
//!
//! The quick fix adds `global`:
//!
//! ```python
//! pressed = False
//! def on_press(pin):
//!     global pressed
//!     pressed = True
//! print(pressed)
//! ```
//!
//! It is reported only if the value is a constant, a name or arithmetic, or if the global starts as `None`.
//! The result of a call may just be unwanted.

use ferrule_compiler::scope::{ScopeId, ScopeKind};
use ferrule_syntax::ast::{ExprKind, StmtKind};
use rustc_hash::FxHashMap;

use super::unused_name::UnreadAssignment;
use super::{Context, fixes};
use crate::diagnostic::Diagnostic;

pub const CODE: &str = "missing-global";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (code, tree) = (&cx.code, cx.code.tree);
    let mut suspects = cx.unread().iter().filter(|it| cx.is_read(ScopeId::MODULE, it.target.name)).peekable();
    if suspects.peek().is_none() {
        return;
    }
    let mut starts_as_none = FxHashMap::default();
    for stmt in &tree[tree.body] {
        if let StmtKind::Assign { value, .. } | StmtKind::AnnAssign { value: Some(value), .. } = stmt.kind {
            code.each_assigned(stmt, &mut |target| {
                if let ExprKind::Name(name) = tree[target].kind {
                    starts_as_none.entry(name).or_insert(tree[value].kind == ExprKind::None);
                }
            });
        }
    }
    for &UnreadAssignment { target, value } in suspects {
        let ScopeKind::Function(function) = code.scopes[target.scope].kind else { continue };
        let has_effect = matches!(
            tree[value].kind,
            ExprKind::Chain { .. } | ExprKind::Await(_) | ExprKind::Yield(_) | ExprKind::YieldFrom(_)
        );
        if starts_as_none.get(&target.name).is_some_and(|&is_none| is_none || !has_effect) {
            let name = tree.text(target.name);
            let message = format!("this sets a new local `{name}`, and leaves the global as it is");
            let diagnostic =
                Diagnostic::warning(CODE, target.range, message).with_help(format!("add `global {name}`"));
            found.push(diagnostic.with_fixes(fixes::declare(code, &function, "global", name)));
        }
    }
}
