//! Code that makes globals whose names are not in its text.

use ferrule_compiler::scope::ScopeId;
use ferrule_syntax::ast::{ExprKind, Trailer, TrailerKind};

use crate::code::{Code, attribute};

pub fn makes_globals(code: &Code<'_>) -> bool {
    let tree = code.tree;
    let is_attribute = |trailer: &Trailer, names: &[&str]| {
        attribute(trailer.kind).is_some_and(|it| names.contains(&tree.text(it.name)))
    };
    let only_read = |rest: &[Trailer]| {
        rest.first().is_some_and(|it| is_attribute(it, &["get", "keys", "items", "values", "copy"]))
    };
    let is_own_module = |pair: &[Trailer]| {
        matches!(pair[1].kind, TrailerKind::Index(key) if code.name(key) == Some("__name__"))
            && is_attribute(&pair[0], &["modules"])
    };
    tree.exprs().any(|(_, expr)| {
        let ExprKind::Chain { base, trailers } = expr.kind else { return false };
        let [Trailer { kind: TrailerKind::Call(args), .. }, ref rest @ ..] = tree[trailers] else {
            return tree[trailers].windows(2).any(is_own_module);
        };
        let argument = |index: usize| tree[args].get(index).map(|arg| arg.value);
        let at_top =
            || code.occurrence_at(tree[base].range.start()).is_some_and(|it| it.scope == ScopeId::MODULE);
        match code.name(base) {
            Some("globals") => !only_read(rest),
            Some("locals") => !only_read(rest) && at_top(),
            Some("exec" | "execfile") => argument(1).is_none_or(|it| tree[it].kind == ExprKind::None),
            Some("__import__") => argument(0).is_some_and(|it| code.name(it) == Some("__name__")),
            Some("setattr") => {
                argument(0).is_some_and(|it| matches!(code.name(it), Some("builtins" | "__main__")))
            }
            _ => false,
        }
    })
}
