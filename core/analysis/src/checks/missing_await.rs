//! ## `missing-await`
//!
//! A call of an `async def`, or of something of `asyncio`'s that waits, is not awaited. The call only makes a
//! coroutine: its code never runs, and unlike CPython the board prints no warning. A warning.
//!
//! ```python
//! import asyncio
//! async def pulse(relay):
//!     relay.on()
//!     asyncio.sleep_ms(300)
//! ```
//!
//! The quick fix adds `await`. Outside an `async def`, use `asyncio.run` or `asyncio.create_task`.
//!
//! ```python
//! import asyncio
//! async def pulse(relay):
//!     relay.on()
//!     await asyncio.sleep_ms(300)
//! ```
//!
//! It reports a coroutine that is dropped, or is taken for its result: tested, printed, computed with or
//! unpacked, at once or through a variable. It also reports an `async def` as the handler of a pin or a
//! timer.

use ferrule_compiler::scope::{Access, ScopeKind};
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{CompareOp, ExprId, ExprKind, StmtKind, Trailer, TrailerKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::{Call, callback_arity};
use super::syntax::async_function_at;
use super::{Context, fixes};
use crate::diagnostic::{Diagnostic, Fix};
use crate::types::{FunctionKind, Type};

pub const CODE: &str = "missing-await";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    cx.calls().iter().for_each(|call| as_handler(cx, call, found));
    let makes_coroutine = |call: &&Call<'_>| {
        let is_async =
            |callee: &Type<'_>| callee.function().is_some_and(|it| it.kind() == FunctionKind::Coroutine);
        call.callee.alternatives().iter().all(is_async)
            || matches!(call.firmware(), Some(("asyncio", "", "sleep" | "sleep_ms")))
    };
    let coroutines: Vec<_> = cx.calls().iter().filter(makes_coroutine).collect();
    if coroutines.is_empty() {
        return;
    }
    let mut wasted = taken_for_results(cx);
    wasted.extend(wasted_in_variables(cx, &wasted));
    for call in coroutines {
        let next = call.chain.trailers.get(call.position + 1);
        if next.map_or(wasted.contains(&cx.code.tree[call.chain.id].range), |it| needs_result(cx, it)) {
            found.push(report(cx, call));
        }
    }
}

fn report(cx: &Context<'_>, call: &Call<'_>) -> Diagnostic {
    let message = format!("{} is not awaited, so it does not run", call.label(&cx.code));
    let diagnostic = Diagnostic::warning(CODE, call.range, message);
    if async_function_at(&cx.code, call.range).is_none() {
        return diagnostic.with_help("pass it to `asyncio.run` or `asyncio.create_task`".to_owned());
    }
    let (start, end) = (call.range.start(), call.range.end());
    let edits = match call.is_last() {
        true => vec![fixes::insert(start, "await ")],
        false => vec![fixes::insert(start, "(await "), fixes::insert(end, ")")],
    };
    diagnostic
        .with_help("add `await`".to_owned())
        .with_fixes(Some(Fix { title: "Add `await`".to_owned(), edits }))
}

/// Whether a coroutine itself cannot be meant before this trailer.
fn needs_result(cx: &Context<'_>, trailer: &Trailer) -> bool {
    let TrailerKind::Attribute(it) = trailer.kind else { return true };
    let name = cx.code.tree.text(it.name);
    !name.starts_with("__") && !matches!(name, "send" | "throw" | "close" | "pend_throw")
}

/// The expressions whose values are dropped, or used in a way that is of no use for a coroutine.
fn taken_for_results(cx: &Context<'_>) -> FxHashSet<TextRange> {
    let tree = cx.code.tree;
    let mut used = FxHashSet::default();
    let mut add = |expr: ExprId| _ = used.insert(tree[expr].range);
    for stmt in tree.stmts() {
        match stmt.kind {
            StmtKind::Expr(it)
            | StmtKind::AugAssign { value: it, .. }
            | StmtKind::While { condition: it, .. }
            | StmtKind::Assert { condition: it, .. } => add(it),
            StmtKind::If { branches, .. } => tree[branches].iter().for_each(|it| add(it.condition)),
            StmtKind::Assign { targets, value }
                if matches!(tree[tree[targets][0]].kind, ExprKind::Tuple { .. }) =>
            {
                add(value)
            }
            _ => {}
        }
    }
    for (id, expr) in tree.exprs() {
        match expr.kind {
            ExprKind::Compare { rest, .. }
                if matches!(tree[rest][0].op, CompareOp::Is | CompareOp::IsNot) => {}
            ExprKind::Binary { .. }
            | ExprKind::Unary { .. }
            | ExprKind::Compare { .. }
            | ExprKind::FString { .. } => {
                tree.each_child_of_expr(id, &mut add);
            }
            ExprKind::Logical { operands, .. } => tree[operands].iter().rev().skip(1).for_each(|&it| add(it)),
            ExprKind::Conditional { condition, .. } => add(condition),
            ExprKind::Chain { base, trailers } if needs_result(cx, &tree[trailers][0]) => add(base),
            _ => {}
        }
    }
    for call in cx.calls() {
        if matches!(
            call.firmware(),
            Some(
                ("builtins", "", "print" | "len" | "abs" | "round")
                    | ("builtins", "int" | "float" | "str" | "bytes", _)
                    | ("json" | "struct" | "math", ..)
            )
        ) {
            call.args.iter().for_each(|it| add(it.value));
        }
    }
    used
}

/// The values assigned to a function's variables that are only ever used in such ways.
fn wasted_in_variables(cx: &Context<'_>, wasted: &FxHashSet<TextRange>) -> Vec<TextRange> {
    let (code, tree) = (&cx.code, cx.code.tree);
    let mut is_kept = FxHashMap::default();
    for read in code.scopes.occurrences.iter().filter(|it| it.access == Access::Load) {
        *is_kept.entry((read.owner, read.name)).or_default() |= !wasted.contains(&read.range);
    }
    let values = tree.stmts().iter().filter_map(|stmt| {
        let (target, value) = match stmt.kind {
            StmtKind::Assign { targets, value } if targets.len() == 1 => (tree[targets][0], value),
            StmtKind::AnnAssign { target, value, .. } => (target, value?),
            _ => return None,
        };
        let variable = code.name(target).and_then(|_| code.occurrence_at(tree[target].range.start()))?;
        // Another module may await a global that this one never reads.
        let is_visible = !matches!(code.scopes[variable.owner].kind, ScopeKind::Function(_));
        let is_kept = is_kept.get(&(variable.owner, variable.name)).copied().unwrap_or(is_visible);
        (!is_kept).then_some(tree[value].range)
    });
    values.collect()
}

fn as_handler<'db>(cx: &Context<'db>, call: &Call<'db>, found: &mut Vec<Diagnostic>) {
    if !matches!(call.firmware(), Some(("machine" | "pyb" | "_rp2" | "micropython" | "bluetooth", ..))) {
        return;
    }
    for (_, handler) in
        call.bound(cx).into_iter().filter(|(parameter, _)| callback_arity(parameter).is_some())
    {
        if cx.types.of(handler).function().is_some_and(|it| it.kind() == FunctionKind::Coroutine) {
            let message = "nothing awaits a handler, so this `async def` does not run".to_owned();
            let help = "use a plain function that sets an `asyncio.ThreadSafeFlag`".to_owned();
            found.push(Diagnostic::warning(CODE, cx.code.tree[handler].range, message).with_help(help));
        }
    }
}
