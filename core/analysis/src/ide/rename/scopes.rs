//! What can go wrong within one file: names that capture one another, and text that spells a name out.

use ferrule_compiler::CodeKind;
use ferrule_compiler::scope::{Access, Occurrence, ScopeId, ScopeKind};
use ferrule_syntax::ast::{ExprKind, StmtKind};
use ferrule_syntax::{Symbol, TextRange};
use rustc_hash::FxHashSet;

use super::{Renaming, Use, Verdict, refuse_any, refuse_at};
use crate::code::Code;
use crate::ide::search::has_word;
use crate::ranges::Ranges;

/// `renamed` is all of one file.
pub fn check(renaming: &Renaming<'_, '_, '_>, renamed: &[Use<'_>]) -> Verdict {
    let code = renamed[0].code();
    let spelled = spelled_out(code);
    refuse_any(renamed.iter().filter(|it| spelled.contains(it.mention.range)), "turns the name into text")?;

    let occurrences: Vec<_> = renamed.iter().filter_map(|it| it.mention.occurrence()).collect();
    let Some(old) = occurrences.first().map(|it| it.name) else { return Ok(()) };
    let owners: FxHashSet<_> = occurrences.iter().map(|it| it.owner).collect();
    let is_constant = |name: Symbol| code.scopes.constants.iter().any(|it| it.name == name);
    let in_assembler = |range: TextRange| {
        let source = &code.source[std::ops::Range::from(range)];
        has_word(source, renaming.old) || is_constant(old) && has_word(source, renaming.new)
    };
    let mut assembler = code.scopes.iter().filter(|(_, it)| it.code == CodeKind::Assembler);
    let sees_it = |id: ScopeId| is_constant(old) || owners.contains(&id);
    if let Some((_, scope)) = assembler.find(|(id, it)| sees_it(*id) && in_assembler(it.range)) {
        return refuse_at(code, scope.range, "starts assembler code that has the name");
    }

    let mut read_in = FxHashSet::default();
    for it in code.scopes.occurrences.iter().filter(|it| it.name == old) {
        // The compiler replaces a constant's name in all the text after it, whatever the scope.
        if is_constant(old) && !owners.contains(&it.owner) {
            return refuse_at(code, it.range, "has a namesake of a constant");
        }
        let is_in_class = matches!(code.scopes[it.owner].kind, ScopeKind::Class(_)) && it.scope == it.owner;
        if is_in_class
            && it.access == Access::Load
            && read_in.insert(it.owner)
            && !is_surely_bound(code, it.owner, old)
        {
            return refuse_at(code, it.range, "may read either the class's own name or one from outside it");
        }
    }

    let Some(new) = renaming.new_symbol(code) else { return Ok(()) };
    let around = |scope| std::iter::successors(Some(scope), |&it| code.scopes[it].parent);
    // The scopes that a renamed name is looked for in, on its way to its owner.
    let crossed: FxHashSet<_> =
        occurrences.iter().flat_map(|it| around(it.scope).take_while(|&at| at != it.owner)).collect();
    let collides = |it: &&Occurrence| {
        let is_captured = around(it.scope).take_while(|&at| at != it.owner).any(|at| owners.contains(&at));
        let hides = crossed.contains(&it.owner) || it.access == Access::Global && crossed.contains(&it.scope);
        owners.contains(&it.owner) || is_captured || hides || is_constant(old) || is_constant(new)
    };
    let collision = code.scopes.occurrences.iter().filter(|it| it.name == new).find(collides);
    collision.map_or(Ok(()), |it| refuse_at(code, it.range, &renaming.collision()))
}

/// Whether a module's or a class's variable has a value before anything can read it, and keeps one.
pub fn is_surely_bound(code: &Code<'_>, owner: ScopeId, name: Symbol) -> bool {
    let body = match code.scopes[owner].kind {
        ScopeKind::Module(body) => body,
        ScopeKind::Class(class) => class.body,
        _ => return true,
    };
    let all = || code.scopes.occurrences.iter().filter(|it| it.name == name && it.owner == owner);
    let Some(first) = all().next().filter(|it| it.access == Access::Store) else { return false };
    let Some(stmt) = code.tree[body].iter().find(|it| it.range.contains_range(first.range)) else {
        return false;
    };
    let always_binds = matches!(
        stmt.kind,
        StmtKind::Assign { .. }
            | StmtKind::AnnAssign { .. }
            | StmtKind::Function(_)
            | StmtKind::Class(_)
            | StmtKind::Import(_)
            | StmtKind::ImportFrom { .. }
    );
    let runs_later = |it: &Occurrence| matches!(code.scopes[it.scope].kind, ScopeKind::Function(_));
    let is_read_early =
        |it: &Occurrence| it.access == Access::Load && stmt.range.contains_range(it.range) && !runs_later(it);
    always_binds && !all().any(|it| it.access == Access::Delete || is_read_early(it))
}

/// The fields whose own text a program gets: those of t-strings, and `{name=}` in f-strings.
fn spelled_out(code: &Code<'_>) -> Ranges {
    let shows_text = |field: TextRange| {
        let mut after = code.source[field.end().into()..].iter();
        after.find(|it| !matches!(it, b' ' | b')')) == Some(&b'=')
    };
    let mut fields = Vec::new();
    for (_, expr) in code.tree.exprs() {
        match expr.kind {
            ExprKind::TString(_) => fields.push(expr.range),
            ExprKind::FString { fields: all, .. } => {
                fields.extend(
                    code.tree[all].iter().map(|&it| code.tree[it].range).filter(|&it| shows_text(it)),
                );
            }
            _ => {}
        }
    }
    fields.into_iter().collect()
}
