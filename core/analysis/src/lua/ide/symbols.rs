//! A file's outline: its named functions, its outermost variables, and its globals.

use ferrule_lua::TokenKind;
use ferrule_lua::ast::Span;
use ferrule_lua::scope::VariableKind;

use super::hover::parameters;
use crate::lua::Script;
use crate::lua::facts::{Assignment, Prefix, suffixes};
use crate::{Symbol, SymbolKind};

/// JSON readers refuse deep nesting, many of them past 128 levels.
const MAX_DEPTH: usize = 32;

pub fn symbols(script: Script<'_>) -> Vec<Symbol> {
    let facts = script.facts;
    let is_function = |it: &Assignment| it.value.is_some_and(|it| script.tree.function(it).is_some());
    let mut all = Vec::new();
    for (id, variable) in script.scopes.variables() {
        let assignments = facts.locals.get(&id).map_or(&[][..], Vec::as_slice);
        all.extend(assignments.iter().filter(|it| is_function(it)).map(|it| symbol(script, *it, None)));
        if variable.function.is_none()
            && variable.kind == VariableKind::Local
            && !assignments.iter().any(is_function)
        {
            let bare = Assignment { token: variable.token, value: None, span: Span::of(variable.token) };
            let declared = assignments.first().filter(|it| it.token == variable.token);
            all.push(symbol(script, declared.copied().unwrap_or(bare), None));
        }
    }
    for assignments in facts.globals.values() {
        let named = assignments.iter().enumerate().filter(|(_, it)| script.scopes.at(it.token).is_some());
        all.extend(
            named
                .filter(|(index, it)| *index == 0 || is_function(it))
                .map(|(_, it)| symbol(script, *it, None)),
        );
    }
    let fields = facts.fields.values().flatten().filter(|(_, it)| is_function(it));
    all.extend(fields.map(|&(owner, it)| symbol(script, it, Some(owner))));
    all.sort_by_key(|it| (it.range.start(), it.name_range.start()));
    nest(all)
}

fn symbol(
    script: Script<'_>,
    Assignment { token, value, span }: Assignment,
    owner: Option<Prefix>,
) -> Symbol {
    let tree = script.tree;
    let function = value.and_then(|it| tree.function(it));
    let target =
        owner.filter(|it| !suffixes(tree, it.0).is_empty()).and_then(|it| script.brief(tree[it.0].span));
    Symbol {
        name: target.unwrap_or_else(|| tree.text(token).to_owned()),
        kind: match function {
            Some(_) if script.kind(token.saturating_sub(1)) == TokenKind::Colon => SymbolKind::Method,
            Some(_) => SymbolKind::Function,
            None => SymbolKind::Variable,
        },
        detail: function
            .map(|it| format!("({})", parameters(script, it)[it.colon.iter().len()..].join(", "))),
        range: tree.range(span),
        name_range: script.range(token),
        children: Vec::new(),
    }
}

/// Puts each symbol inside the one whose statement holds its own.
fn nest(sorted: Vec<Symbol>) -> Vec<Symbol> {
    let mut outline: Vec<Symbol> = Vec::new();
    for symbol in sorted {
        let mut siblings = &mut outline;
        for _ in 0..MAX_DEPTH {
            let holds = |it: &Symbol| it.range != symbol.range && it.range.contains_range(symbol.range);
            let Some(last) = siblings.len().checked_sub(1).filter(|&last| holds(&siblings[last])) else {
                break;
            };
            siblings = &mut siblings[last].children;
        }
        siblings.push(symbol);
    }
    outline
}
