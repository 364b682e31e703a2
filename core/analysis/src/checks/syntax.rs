//! Small questions about the tree that several checks ask.

use ferrule_compiler::scope::{Occurrence, ScopeId, ScopeKind};
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{Block, ExprId, ExprKind, Function, Handler};

use crate::code::Code;
use crate::ranges::Ranges;

pub fn block_range(code: &Code<'_>, block: Block) -> Option<TextRange> {
    let body = &code.tree[block];
    Some(body.first()?.range.cover(body.last()?.range))
}

pub fn bodies_decorated_with(code: &Code<'_>, name: &str) -> Ranges {
    let bodies = code.scopes.iter().filter_map(|(_, scope)| match scope.kind {
        ScopeKind::Function(it) if code.has_decorator(&it, name) => block_range(code, it.body),
        _ => None,
    });
    bodies.collect()
}

pub fn occurrences_in<'db>(code: &Code<'db>, range: TextRange) -> &'db [Occurrence] {
    let all = &code.scopes.occurrences;
    let from = &all[all.partition_point(|it| it.range.start() < range.start())..];
    &from[..from.partition_point(|it| it.range.start() < range.end())]
}

/// The scope of the first name in `range`.
pub fn scope_at(code: &Code<'_>, range: TextRange) -> Option<ScopeId> {
    occurrences_in(code, range).first().map(|it| it.scope)
}

/// The `async def` whose own body has the code at `range`.
pub fn async_function_at(code: &Code<'_>, range: TextRange) -> Option<Function> {
    match code.scopes[scope_at(code, range)?].kind {
        ScopeKind::Function(function) if function.is_async => Some(function),
        _ => None,
    }
}

/// Whether the handler names one of these exceptions.
pub fn catches(code: &Code<'_>, handler: &Handler, exceptions: &[&str]) -> bool {
    let mut names_one = false;
    if let Some(caught) = handler.exception {
        code.each_item(caught, &mut |it| {
            names_one |= code.name(it).is_some_and(|it| exceptions.contains(&it))
        });
    }
    names_one
}

/// Whether the compiler makes one constant of the expression.
pub fn is_folded(code: &Code<'_>, expr: ExprId) -> bool {
    let parts_are_folded = || {
        let mut all = true;
        code.tree.each_child_of_expr(expr, |part| all = all && is_folded(code, part));
        all
    };
    match code.tree[expr].kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) | ExprKind::Bytes(_) => true,
        ExprKind::None | ExprKind::Bool(_) | ExprKind::Ellipsis => true,
        ExprKind::Name(_) => {
            code.occurrence_at(code.tree[expr].range.start()).is_some_and(|it| !it.evaluated)
        }
        ExprKind::Unary { .. } | ExprKind::Binary { .. } | ExprKind::Tuple { .. } => parts_are_folded(),
        _ => false,
    }
}
