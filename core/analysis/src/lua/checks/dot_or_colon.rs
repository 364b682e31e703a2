//! A method that is called with a dot, and so lacks its `self`, or a library's function that is called with a colon.

use ferrule_boards::lua::{Entry, Kind};
use ferrule_lua::TokenId;
use ferrule_lua::ast::{ExprId, ExprKind, SuffixKind};
use ferrule_lua::scope::Access;

use super::Context;
use crate::checks::fixes;
use crate::diagnostic::{Diagnostic, Severity};
use crate::lua::Script;
use crate::lua::facts::{Prefix, arguments, suffixes};
use crate::lua::infer::{Inference, Value};

pub const CODE: &str = "dot-or-colon";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (script, tree, likely) = (cx.script, cx.script.tree, Inference::likely(cx.script));
    for &call @ Prefix(chain, length) in script.facts.calls.iter().filter(|it| it.1 > 0) {
        let (name, by_colon) = match suffixes(tree, chain)[length - 1].kind {
            SuffixKind::Field(Some(name)) => (name, false),
            SuffixKind::Method(Some(name)) => (name, true),
            _ => continue,
        };
        let (owner, given) = (cx.inference.prefix(script, Prefix(chain, length - 1)), arguments(tree, call));
        let severity = match (owner, cx.inference.prefix(script, call), by_colon) {
            (Value::Api(_), Value::Api(callee), true) if required(callee) > 0 => Severity::Warning,
            (Value::Of(of), Value::Api(callee), false) if lacks_object(cx, of, callee, given) => {
                match of {
                    // Without an object, these work on the file that was opened last.
                    "FlashFile" => Severity::Info,
                    // A number can stand for a string, so that call may run.
                    "string" => Severity::Warning,
                    _ => Severity::Error,
                }
            }
            (Value::Unknown, _, false)
                if cannot_start_with_table(script, given)
                    && may_be_method(script, name)
                    && needs_self(script, likely.prefix(script, call)) =>
            {
                Severity::Warning
            }
            _ => continue,
        };
        let text = tree.text(name);
        let (message, right) = match by_colon {
            true => {
                (format!("`{text}` is not a method, and a colon passes its table as the first argument"), ".")
            }
            false => (format!("`{text}` is a method, and a dot does not pass it `self`"), ":"),
        };
        let mark = script.range(name - 1);
        let diagnostic = Diagnostic::new(severity, CODE, mark.cover(script.range(name)), message);
        found.push(
            diagnostic
                .with_help(format!("write `{right}{text}`"))
                .with_fixes([fixes::change_to(mark, right)]),
        );
    }
}

fn required(function: &Entry) -> usize {
    let Kind::Function { parameters, .. } = function.kind else { return 0 };
    parameters.split(", ").take_while(|it| it.ends_with(|last: char| last.is_alphanumeric())).count()
}

fn lacks_object(cx: &Context<'_>, of: &'static str, method: &Entry, given: &[ExprId]) -> bool {
    let script = cx.script;
    let is_short = given.len() < required(method) + usize::from(of != "string")
        && !given.last().is_some_and(|&it| script.tree.is_open(it));
    match given.first().map(|&it| cx.inference.expr(script, it)) {
        Some(first) if first == Value::Of(of) => false,
        _ => method.name != "char" && (is_short || cannot_start_with_table(script, given)),
    }
}

fn cannot_start_with_table(script: Script<'_>, given: &[ExprId]) -> bool {
    use ExprKind::*;
    given
        .first()
        .is_none_or(|&it| matches!(script.tree[it].kind, Boolean(_) | Number(_) | String(_) | Function(_)))
}

/// Saves following most calls into other files.
fn may_be_method(script: Script<'_>, name: TokenId) -> bool {
    let own = script.tree.token(name).symbol.and_then(|it| script.facts.fields.get(&it));
    own.is_some() || script.assigned_elsewhere(&format!(":{}", script.tree.text(name))).is_some()
}

/// Whether it is declared with a colon and indexes `self`, which it never tests or replaces.
fn needs_self(script: Script<'_>, callee: Value) -> bool {
    let Value::Function(file, function) = callee else { return false };
    let home = script.sibling(file);
    let Some((function, colon)) = home.tree.function(function).and_then(|it| Some((it, it.colon?))) else {
        return false;
    };
    let inside = home.scopes.within(function.body.span).iter();
    let mut uses = inside.filter(|it| it.binding.variable().is_some_and(|it| home.scopes[it].token == colon));
    uses.next().is_some_and(|first| first.access == Access::Read && home.is_indexed_or_called(first.token))
}
