//! ## `blocking-in-async`
//!
//! An `async def` waits without `await`, so that no other task runs meanwhile. A warning.
//!
//! ```python
//! import time
//! async def blink(led):
//!     led.toggle()
//!     time.sleep(1)
//! ```
//!
//! The quick fix awaits `asyncio`'s sleep:
//!
//! ```python
//! import asyncio
//! async def blink(led):
//!     led.toggle()
//!     await asyncio.sleep(1)
//! ```
//!
//! It reports `time.sleep`, `sleep_ms`, `sleep_us`, `pyb.delay`, `pyb.udelay`, `input`, the functions of
//! `requests`, and a `while True` with no `await` and no way out. A pause below 10 ms passes, and so does any
//! in microseconds whose length is not known: `asyncio` cannot time those. A call of one of the file's own
//! functions that waits is an info.

use ferrule_compiler::scope::ScopeId;
use ferrule_syntax::ast::{ExprId, ExprKind, StmtKind};
use ferrule_syntax::{TextRange, TokenKind};
use rustc_hash::FxHashMap;

use super::call::Call;
use super::syntax::{async_function_at, scope_at};
use super::{Context, fixes, missing_await};
use crate::diagnostic::{Diagnostic, Fix, Severity, TextEdit};
use crate::types::{FunctionKind, Source};

pub const CODE: &str = "blocking-in-async";

const SHORTEST_PAUSE_MS: f64 = 10.0;

enum Wait {
    /// With the function of `asyncio` that takes the same argument.
    Pause(Option<&'static str>),
    Other {
        instead: &'static str,
    },
}

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let code = &cx.code;
    if !code.tree.tokens.iter().any(|it| it.kind == TokenKind::Async) {
        return;
    }
    let mut waiting: FxHashMap<ScopeId, &Call<'_>> = FxHashMap::default();
    for call in cx.calls() {
        let Some(wait) = wait(cx, call) else { continue };
        if async_function_at(code, call.range).is_some() {
            found.push(report(cx, call, wait));
        } else if let Some(scope) = scope_at(code, call.range) {
            waiting.entry(scope).or_insert(call);
        }
    }
    endless_loops(cx, found);

    for call in
        cx.calls().iter().filter(|it| !waiting.is_empty() && async_function_at(code, it.range).is_some())
    {
        let own = call
            .callee
            .function()
            .filter(|it| it.kind() == FunctionKind::Plain && it.source() == Source::File(code.module.file));
        if let Some(inner) = own.and_then(|it| waiting.get(&cx.types.body(it)?)) {
            let message = format!(
                "{} calls {}, which stops every other task while it waits",
                call.label(code),
                inner.label(code)
            );
            found.push(Diagnostic::new(Severity::Info, CODE, call.name_range(), message));
        }
    }
}

fn wait<'db>(cx: &Context<'db>, call: &Call<'db>) -> Option<Wait> {
    let (unit_ms, instead) = match call.firmware()? {
        ("time", "", "sleep") => (1000.0, Some("sleep")),
        ("time", "", "sleep_ms") | ("pyb", "", "delay") => (1.0, Some("sleep_ms")),
        ("time", "", "sleep_us") | ("pyb", "", "udelay") => (0.001, None),
        ("builtins", "", "input") => {
            return Some(Wait::Other { instead: "`asyncio.StreamReader(sys.stdin)`" });
        }
        ("requests" | "urequests", "", _) => {
            return Some(Wait::Other { instead: "`aiohttp`, or `asyncio.open_connection`" });
        }
        _ => return None,
    };
    let length = number(cx, call.positional(0)?);
    length.map_or(instead.is_some(), |it| it * unit_ms >= SHORTEST_PAUSE_MS).then_some(Wait::Pause(instead))
}

fn number(cx: &Context<'_>, expr: ExprId) -> Option<f64> {
    match cx.code.tree[expr].kind {
        ExprKind::Float(text) => cx.code.tree.text(text).parse().ok(),
        _ => cx.int(expr).map(|it| it as f64),
    }
}

fn report<'db>(cx: &Context<'db>, call: &Call<'db>, wait: Wait) -> Diagnostic {
    let message = format!("{} stops every other task while it waits", call.label(&cx.code));
    let diagnostic = Diagnostic::warning(CODE, call.callee_range(), message);
    match wait {
        Wait::Other { instead } => diagnostic.with_help(format!("use {instead}")),
        Wait::Pause(None) => diagnostic.with_help("use `await asyncio.sleep_ms`".to_owned()),
        Wait::Pause(Some(sleep)) => {
            let fix = cx.suggest(|| {
                let (function, mut edits) = fixes::spell(&cx.code, "asyncio", sleep, call.range.start());
                let before = cx.code.tree.tokens_in(TextRange::up_to(call.range.start())).last();
                let keyword =
                    if before.is_some_and(|it| it.kind == TokenKind::Await) { "" } else { "await " };
                edits.push(TextEdit { range: call.callee_range(), text: format!("{keyword}{function}") });
                Some(Fix { title: format!("Use `await {function}`"), edits })
            });
            diagnostic.with_help(format!("use `await asyncio.{sleep}`")).with_fixes(fix)
        }
    }
}

fn endless_loops(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    use TokenKind::{Async, Await, Break, Raise, Return, Yield};
    let (code, tree) = (&cx.code, cx.code.tree);
    let explained = found.iter().filter(|it| [CODE, missing_await::CODE].contains(&it.code));
    let mut explained: Vec<_> = explained.map(|it| it.range.start()).collect();
    explained.sort_unstable();
    for stmt in tree.stmts() {
        let StmtKind::While { condition, .. } = stmt.kind else { continue };
        let next = explained.get(explained.partition_point(|&it| it < stmt.range.start()));
        let lets_go = |kind| matches!(kind, Async | Await | Break | Raise | Return | Yield);
        if matches!(tree[condition].kind, ExprKind::Bool(true))
            && async_function_at(code, stmt.range).is_some()
            && next.is_none_or(|&it| !stmt.range.contains(it))
            && !tree.tokens_in(stmt.range).iter().any(|it| lets_go(it.kind))
            && !tree.is_broken(stmt.range)
        {
            let range = TextRange::new(stmt.range.start(), tree[condition].range.end());
            let message = "this loop never awaits, so no other task will run again".to_owned();
            found.push(
                Diagnostic::warning(CODE, range, message)
                    .with_help("add `await asyncio.sleep_ms(0)`".to_owned()),
            );
        }
    }
}
