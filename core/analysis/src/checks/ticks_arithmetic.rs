//! ## `ticks-arithmetic`
//!
//! `+`, `-`, `<` or `>` on a value from `time.ticks_ms`, `ticks_us`, `ticks_cpu` or `ticks_add`. These
//! counters wrap around, microseconds after 18 minutes and milliseconds after 12 days, and the result is then
//! wrong. A warning.
//!
//! ```python
//! import time
//! start = time.ticks_ms()
//! print(time.ticks_ms() - start)
//! ```
//!
//! The quick fix uses `ticks_diff` or `ticks_add`:
//!
//! ```python
//! import time
//! start = time.ticks_ms()
//! print(time.ticks_diff(time.ticks_ms(), start))
//! ```
//!
//! A result that is masked at once with `&` or `%` is not reported, nor is a comparison with a constant.

use std::ops::Range;

use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{BinaryOp, CompareOp, ExprId, ExprKind, StmtKind};
use rustc_hash::FxHashSet;

use super::{Context, fixes};
use crate::diagnostic::{Diagnostic, Fix, TextEdit};
use crate::source::displayable;
use crate::types::{Literal, Type};

pub const CODE: &str = "ticks-arithmetic";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ticks {
    No,
    /// Such as a variable that starts as 0.
    Sometimes,
    Always,
}

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let tree = cx.code.tree;
    let mut masked = FxHashSet::default();
    let mut faults = Vec::new();
    for (id, expr) in tree.exprs() {
        if let ExprKind::Binary { first, rest } = expr.kind
            && matches!(tree[rest][0].op, BinaryOp::And | BinaryOp::Modulo)
        {
            masked.insert(first);
        }
        faults.extend(sum(cx, id).or_else(|| comparison(cx, id)).map(|it| (id, it)));
    }
    found.extend(faults.into_iter().filter(|(id, _)| !masked.contains(id)).map(|(_, it)| it));
    for stmt in tree.stmts() {
        if let StmtKind::AugAssign { target, op: op @ (BinaryOp::Add | BinaryOp::Subtract), value } =
            stmt.kind
            && let Some(repair) = Repair::of(cx, target, op, value)
        {
            let target = format!("{} = ", source(cx, target));
            found.push(
                repair
                    .report(stmt.range)
                    .with_fixes(cx.suggest(|| Some(repair.fix(cx, stmt.range, &target, "")))),
            );
        }
    }
}

fn ticks(ty: &Type<'_>) -> Ticks {
    let is_ticks = |it: &Type<'_>| matches!(it, Type::Instance(it) if it.class.is("time", "_Ticks"));
    let mut values = ty.alternatives().iter().filter(|it| it.literal() != Some(&Literal::None));
    match values.clone().any(is_ticks) {
        false => Ticks::No,
        true if values.all(is_ticks) => Ticks::Always,
        true => Ticks::Sometimes,
    }
}

/// The call that does what an operator was meant to.
struct Repair {
    function: &'static str,
    left: ExprId,
    right: ExprId,
    negates: bool,
}

impl Repair {
    fn of(cx: &Context<'_>, left: ExprId, op: BinaryOp, right: ExprId) -> Option<Self> {
        let (a, b) = (ticks(&cx.types.of(left)), ticks(&cx.types.of(right)));
        let repair = |function, left, right, negates| Some(Self { function, left, right, negates });
        let is_span = || {
            cx.int(right).is_some_and(|it| it != 0)
                || matches!(cx.code.tree[right].kind, ExprKind::Binary { .. })
        };
        match op {
            BinaryOp::Add if a == Ticks::Always => repair("ticks_add", left, right, false),
            BinaryOp::Add if b == Ticks::Always => repair("ticks_add", right, left, false),
            BinaryOp::Add => None,
            _ if a == Ticks::Always && b == Ticks::No && is_span() => repair("ticks_add", left, right, true),
            _ if a.max(b) == Ticks::Always || a.min(b) == Ticks::Sometimes => {
                repair("ticks_diff", left, right, false)
            }
            _ => None,
        }
    }

    fn report(&self, range: TextRange) -> Diagnostic {
        let message = "this goes wrong once the tick counter wraps around".to_owned();
        Diagnostic::warning(CODE, range, message).with_help(format!("use `time.{}`", self.function))
    }

    fn fix(&self, cx: &Context<'_>, range: TextRange, before: &str, after: &str) -> Fix {
        let (function, mut edits) = fixes::spell(&cx.code, "time", self.function, range.start());
        let (left, right) = (source(cx, self.left), source(cx, self.right));
        let right = match cx.code.tree[self.right].kind {
            _ if !self.negates => right,
            ExprKind::Int(_) | ExprKind::Name(_) | ExprKind::Chain { .. } => format!("-{right}"),
            _ => format!("-({right})"),
        };
        edits.push(TextEdit { range, text: format!("{before}{function}({left}, {right}){after}") });
        Fix { title: format!("Use `{}`", self.function), edits }
    }
}

fn sum(cx: &Context<'_>, id: ExprId) -> Option<Diagnostic> {
    let tree = cx.code.tree;
    let ExprKind::Binary { first, rest } = tree[id].kind else { return None };
    let (rest, range) = (&tree[rest], tree[id].range);
    if !matches!(rest[0].op, BinaryOp::Add | BinaryOp::Subtract) {
        return None;
    }
    if let Some(repair) = Repair::of(cx, first, rest[0].op, rest[0].value) {
        let fix = (rest.len() == 1).then(|| cx.suggest(|| Some(repair.fix(cx, range, "", "")))).flatten();
        return Some(repair.report(range).with_fixes(fix));
    }
    let later = rest[1..].iter().find(|it| ticks(&cx.types.of(it.value)) == Ticks::Always)?;
    Repair::of(cx, first, later.op, later.value).map(|repair| repair.report(range))
}

fn comparison(cx: &Context<'_>, id: ExprId) -> Option<Diagnostic> {
    let tree = cx.code.tree;
    let ExprKind::Compare { first, rest } = tree[id].kind else { return None };
    let (rest, range) = (&tree[rest], tree[id].range);
    let lefts = [first].into_iter().chain(rest.iter().map(|it| it.value));
    lefts.zip(rest).find_map(|(left, right)| {
        let sign = match right.op {
            CompareOp::Less => " < 0",
            CompareOp::LessEqual => " <= 0",
            CompareOp::More => " > 0",
            CompareOp::MoreEqual => " >= 0",
            _ => return None,
        };
        // A sum has a diagnostic of its own.
        let is_plain = |it| cx.int(it).is_none() && sum(cx, it).is_none();
        let repair = Repair::of(cx, left, BinaryOp::Subtract, right.value)
            .filter(|_| is_plain(left) && is_plain(right.value))?;
        let repair = Repair { function: "ticks_diff", negates: false, ..repair };
        let fix = (rest.len() == 1).then(|| cx.suggest(|| Some(repair.fix(cx, range, "", sign)))).flatten();
        Some(repair.report(range).with_fixes(fix))
    })
}

fn source(cx: &Context<'_>, expr: ExprId) -> String {
    displayable(&cx.code.source[Range::from(cx.code.tree[expr].range)])
}
