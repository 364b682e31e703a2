//! Hints about locals that are never read, and about those that hide another. A leading `_` excuses both.

use ferrule_lua::scope::{Access, VariableKind};

use super::Context;
use crate::checks::{fixes, unused_name};
use crate::diagnostic::{Diagnostic, Severity};

pub const SHADOWED: &str = "shadowed-local";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let script = cx.script;
    // After a syntax error, scopes may not end where they should.
    if !script.tree.errors.is_empty() {
        return;
    }
    let mut accesses = vec![(false, false); script.scopes.variables().len()];
    for occurrence in &script.scopes.occurrences {
        if let Some((is_read, is_written)) = occurrence.binding.variable().map(|it| &mut accesses[it.index()])
        {
            *is_read |= occurrence.access == Access::Read;
            *is_written |= occurrence.access == Access::Write;
        }
    }
    for (id, variable) in script.scopes.variables().filter(|(_, it)| it.kind != VariableKind::Implicit) {
        let (name, range) = (script.tree.text(variable.token), script.range(variable.token));
        if name.starts_with('_') {
            continue;
        }
        // A callback's parameters are the caller's choice.
        if let (false, is_written) = accesses[id.index()]
            && variable.kind != VariableKind::Parameter
        {
            let message = format!("`{name}` is never {}", if is_written { "read" } else { "used" });
            let inside = script.scopes.within(variable.visible);
            let is_free = || inside.len() < 1000 && inside.iter().all(|it| script.tree.text(it.token) != "_");
            let fix = (variable.kind == VariableKind::Loop && !is_written && is_free())
                .then(|| fixes::change_to(range, "_"));
            found.push(Diagnostic::new(Severity::Hint, unused_name::CODE, range, message).with_fixes(fix));
        }
        if let Some(hidden) =
            variable.shadows.map(|it| &script.scopes[it]).filter(|it| it.kind != VariableKind::Implicit)
        {
            let message = format!("this hides the `{name}` of line {}", script.tree.token(hidden.token).line);
            found.push(Diagnostic::new(Severity::Hint, SHADOWED, range, message));
        }
    }
}
