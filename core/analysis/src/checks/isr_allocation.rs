//! ## `isr-allocation`
//!
//! A hard interrupt handler, or a function that it calls, takes memory from the heap. The heap is locked
//! then, so it raises `MemoryError`. An error, or a warning if that depends on the values.
//!
//! ```python
//! from machine import Pin
//! def on_edge(pin):
//!     print(f"level {pin.value()}")
//! Pin(10).irq(on_edge, hard=True)
//! ```
//!
//! Use objects made beforehand, or leave the work to `micropython.schedule`:
//!
//! ```python
//! import micropython
//! from machine import Pin
//! def report(level):
//!     print(f"level {level}")
//! def on_edge(pin):
//!     micropython.schedule(report, pin.value())
//! Pin(10).irq(on_edge, hard=True)
//! ```
//!
//! A handler is hard with `hard=True`, and on the pyboard with `pyb.ExtInt`, `pyb.Timer` and `pyb.Switch`.
//! These allocate:
//!
//! - lists, dicts, sets, comprehensions, slices, tuples that are not constant, and growing a container;
//! - building a string, and any of the firmware's functions that returns new text, bytes or a container;
//! - floats, except on the ESP8266, and arithmetic with a constant of more than 30 bits;
//! - instances, functions, generators, `*args`, and a method that is named without being called, such as
//!   `self.report`.
//!
//! An allocation in another file is reported at the call that leads there. A handler is checked from the file
//! that installs it.

use std::collections::VecDeque;
use std::rc::Rc;

use ferrule_boards::Hardness;
use ferrule_compiler::scope::ScopeId;
use ferrule_syntax::ast::ExprId;
use ferrule_syntax::{LineIndex, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::allocation::{self, Allocation};
use super::call::Call;
use crate::db::File;
use crate::diagnostic::{Diagnostic, Severity};
use crate::types::{Function, FunctionKind, Source};

pub const CODE: &str = "isr-allocation";

/// A function that runs in an interrupt.
struct Reached<'db> {
    file: File,
    scope: ScopeId,
    handler: &'db str,
    /// The last place on the way to it that is in the checked file.
    entry: TextRange,
    is_handler: bool,
}

pub fn check<'db>(cx: &Context<'db>, found: &mut Vec<Diagnostic>) {
    let mut pending = VecDeque::new();
    for handler in cx.calls().iter().filter_map(|call| hard_handler(cx, call)) {
        for function in cx.types.of(handler).alternatives().iter().filter_map(|it| it.function()) {
            let entry = cx.code.tree[handler].range;
            let place = locate(cx, function);
            pending.extend(place.map(|(file, scope)| Reached {
                file,
                scope,
                handler: function.name(),
                entry,
                is_handler: true,
            }));
        }
    }

    let mut others: FxHashMap<File, Rc<Context<'db>>> = FxHashMap::default();
    let (mut seen, mut reported) = (FxHashSet::default(), FxHashSet::default());
    while let Some(reached) = pending.pop_front() {
        if !seen.insert((reached.file, reached.scope)) {
            continue;
        }
        let open = || Rc::new(Context::new(cx.code.sibling(reached.file)));
        let other = (reached.file != cx.code.module.file)
            .then(|| others.entry(reached.file).or_insert_with(open).clone());
        let there = other.as_deref().unwrap_or(cx);
        let effects = allocation::of_function(there, reached.scope);
        let shown_at = |range| if other.is_some() { reached.entry } else { range };
        for allocation in effects.allocations.iter().filter(|it| reported.insert(shown_at(it.range))) {
            found.push(report(&reached, allocation, other.as_deref()));
        }
        for (range, function) in effects.calls {
            let next =
                |(file, scope)| Reached { file, scope, entry: shown_at(range), is_handler: false, ..reached };
            pending.extend(locate(there, function).map(next));
        }
    }
}

fn locate<'db>(cx: &Context<'db>, function: Function<'db>) -> Option<(File, ScopeId)> {
    let Source::File(file) = function.source() else { return None };
    Some((file, cx.types.body(function).filter(|_| function.kind() == FunctionKind::Plain)?))
}

fn hard_handler<'db>(cx: &Context<'db>, call: &Call<'db>) -> Option<ExprId> {
    let code = &cx.code;
    let truth = |value| cx.types.of_value(value).literal().and_then(|it| it.truth());
    if call.callee.has_unknown() {
        // A driver is often handed a pin or a timer whose type is not known.
        call.method(code).filter(|it| matches!(*it, "irq" | "init"))?;
        truth(cx.types.value(call.keyword(code, "hard")?)).filter(|&it| it)?;
        let handler = call.keyword(code, "handler").or(call.keyword(code, "callback")).or(call.positional(0));
        return handler.filter(|_| code.board.handlers.iter().any(|it| it.hardness != Hardness::Never));
    }
    let rule = call.handler_rule(code)?;
    let bound = call.bound(cx);
    let argument = |name: &str| bound.iter().find(|(parameter, _)| *parameter.name == *name).map(|it| it.1);
    let asked = argument("hard").map(|it| cx.types.value(it));
    let made_with = || {
        call.method(code).filter(|&it| it != "init")?;
        cx.types.origin(cx.types.value_before_trailer(call.chain.id, call.position - 1))?.keyword("hard")
    };
    let is_hard = match rule.hardness {
        Hardness::Never => false,
        Hardness::OnRequest => truth(asked?)?,
        Hardness::ByDefault => asked.or_else(made_with).map_or(Some(!call.has_spread()), truth)?,
        Hardness::Always => true,
    };
    argument(rule.parameter).filter(|_| is_hard)
}

fn report(reached: &Reached<'_>, allocation: &Allocation, other: Option<&Context<'_>>) -> Diagnostic {
    let Allocation { range, what, is_certain } = allocation;
    let (range, subject) = match other {
        Some(Context { code, .. }) => {
            let line = LineIndex::new(code.source).line(range.start()) + 1;
            (
                reached.entry,
                format!("this leads to line {line} of {}, which", code.file_name().unwrap_or_default()),
            )
        }
        None => (*range, "this".to_owned()),
    };
    let message = match reached.is_handler {
        true => format!("{subject} {what}, and a hard interrupt handler cannot allocate"),
        false => format!(
            "{subject} {what}, and the hard interrupt handler `{}` that runs it cannot allocate",
            reached.handler
        ),
    };
    let severity = if *is_certain { Severity::Error } else { Severity::Warning };
    let help = "use an object made beforehand, or leave the work to `micropython.schedule`".to_owned();
    Diagnostic::new(severity, CODE, range, message).with_help(help)
}
