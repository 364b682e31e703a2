//! Renames a thing in every file, or refuses if the program could then behave differently.

use std::path::PathBuf;

use ferrule_boards::lua::Entry;
use ferrule_lua::ast::{ExprId, ExprKind, StmtKind, SuffixKind};
use ferrule_lua::scope::{Access, VariableId, VariableKind};
use ferrule_lua::{TokenKind, is_name};
use text_size::{TextRange, TextSize};

use super::mention::{Identity, Mention};
use crate::ide::has_word;
use crate::lua::facts::{arguments, suffixes};
use crate::lua::infer::{Definition, Inference, Value};
use crate::lua::sharing::computes_globals;
use crate::lua::{Script, shown_path};
use crate::{Location, Refusal, Source};

type Verdict = Result<(), Refusal>;

fn refuse_if(condition: bool, reason: impl FnOnce() -> String) -> Verdict {
    if condition { Err(Refusal(reason())) } else { Ok(()) }
}

pub fn prepare_rename(script: Script<'_>, offset: TextSize) -> Result<TextRange, Refusal> {
    origin(&Inference::likely(script), offset).map(|(it, _)| script.range(it.token))
}

fn origin<'db>(inference: &Inference<'db>, offset: TextSize) -> Result<(Mention<'db>, Identity), Refusal> {
    let script = inference.script;
    let origin = Mention::at(script, offset).ok_or_else(|| Refusal("there is no name here".into()))?;
    let (name, identity) = (origin.name(), origin.identity(inference));
    let reason = match identity {
        Identity::Local(_, id) if script.scopes[id].kind == VariableKind::Implicit => {
            "is declared by Lua itself"
        }
        Identity::Global if script.api.get("", name).is_some() => "belongs to the firmware",
        Identity::Field(Value::Of(_)) => "is in one of the firmware's tables",
        Identity::Field(_) if name.starts_with("__") => "has a meaning of its own in Lua",
        _ if origin.definition(inference).is_none() => "has no known definition",
        _ => return Ok((origin, identity)),
    };
    Err(Refusal(format!("`{name}` {reason}")))
}

/// The places to write the new name in, file by file.
pub fn rename(
    script: Script<'_>,
    offset: TextSize,
    new: &str,
    files: impl Iterator<Item = PathBuf>,
) -> Result<Vec<Location>, Refusal> {
    let inference = Inference::likely(script);
    let (origin, identity) = origin(&inference, offset)?;
    let old = origin.name();
    if new == old {
        return Ok(Vec::new());
    }
    refuse_if(!is_name(new), || format!("`{new}` cannot be a name"))?;
    let is_local = matches!(identity, Identity::Local(..));
    let others = (!is_local).then_some(files).into_iter().flatten().map(|path| script.db.file_at(&path));
    let mut seen = rustc_hash::FxHashSet::default();
    let scripts =
        [script.file()].into_iter().chain(others).filter(|&it| seen.insert(it)).map(|it| script.sibling(it));

    // The globals of a file that calls `module` or `setfenv` are some table's fields.
    let is_in_table = matches!(origin.definition(&inference), Some(Definition::User(file, _)) if computes_globals(script.db, file));

    let mut places = Vec::new();
    for script in scripts {
        let path = || shown_path(script.db, script.module, script.file());
        let (mentions, others): (Vec<_>, Vec<_>) =
            Mention::all(script, old).partition(|it| it.identity(&inference) == identity);
        let is_involved = !mentions.is_empty();
        refuse_if(is_involved && !script.tree.errors.is_empty(), || {
            format!("{} has a syntax error", path())
        })?;
        let is_taken = || format!("`{new}` already means something in {}", path());
        match identity {
            Identity::Local(_, id) => refuse_if(would_capture(script, id, new), is_taken)?,
            _ => {
                refuse_if(Mention::all(script, new).any(|it| it.identity(&inference) == identity), is_taken)?
            }
        }
        if identity == Identity::Global || is_local {
            refuse_if(would_be_hidden(&mentions, identity, new), is_taken)?;
        }
        if !is_local {
            let runs_text = ["loadstring", "input"].iter().any(|it| script.tree.symbols.find(it).is_some());
            let strings = script.tree.tokens.iter().filter(|it| it.kind == TokenKind::String);
            let is_spelt = strings
                .filter_map(|it| it.symbol)
                .map(|it| script.tree.symbols.bytes(it))
                .any(|it| it == old.as_bytes() || runs_text && has_word(it, old));
            refuse_if(is_spelt, || format!("`{old}` is also a string in {}, which may be its key", path()))?;
        }
        let is_unclear = || others.iter().any(|it| it.identity(&inference) == Identity::Unknown);
        let unclear = || format!("{} has a `{old}` that may or may not be this one", path());
        match identity {
            Identity::Global => {
                refuse_if(is_in_table && is_unclear(), unclear)?;
                refuse_if(script.api.get("", new).is_some(), || format!("`{new}` belongs to the firmware"))?
            }
            Identity::Field(root) => {
                refuse_if(new.starts_with("__"), || format!("`{new}` may have a meaning of its own in Lua"))?;
                refuse_if(is_unclear(), unclear)?;
                let is_data = !origin.value(&inference).is_function();
                refuse_if(escapes(&inference, script, root, is_data), || {
                    format!(
                        "{} passes the table on or computes its keys, so its fields' names may matter",
                        path()
                    )
                })?;
            }
            _ => {}
        }
        let source = Source::File(script.file());
        places.extend(mentions.iter().map(|it| Location { source, range: script.range(it.token) }));
    }
    Ok(places)
}

/// Whether a use of `new`, where the variable is visible, would come to mean the variable.
fn would_capture(script: Script<'_>, id: VariableId, new: &str) -> bool {
    let uses = script.scopes.within(script.scopes[id].visible).iter();
    let mut uses = uses.filter(|it| it.access != Access::Declare && script.tree.symbols.text(it.name) == new);
    uses.any(|it| it.binding.variable().is_none_or(|other| other.index() < id.index()))
}

/// Whether a local named `new` stands between a use and what it means.
fn would_be_hidden(mentions: &[Mention<'_>], identity: Identity, new: &str) -> bool {
    let Some(Mention { script, .. }) = mentions.first() else { return false };
    let is_inner =
        |other: VariableId| !matches!(identity, Identity::Local(_, id) if other.index() < id.index());
    let rivals = script
        .scopes
        .variables()
        .filter(|(id, it)| is_inner(*id) && script.tree.symbols.text(it.name) == new);
    rivals.into_iter().any(|(_, rival)| {
        let from = &mentions[mentions.partition_point(|it| it.token < rival.visible.start)..];
        from.iter().take_while(|it| it.token < rival.visible.end).any(|it| it.binding().is_some())
    })
}

/// Whether a function does nothing with an argument but follow it with a dot or a colon.
fn only_names_fields(script: Script<'_>, function: ExprId, position: usize) -> bool {
    let Some(function) = script.tree.function(function) else { return false };
    let Some(&parameter) = function.colon.iter().chain(&function.parameters).nth(position) else {
        return function.dots.is_none();
    };
    let inside = script.scopes.within(function.body.span).iter();
    let mut uses =
        inside.filter(|it| it.binding.variable().is_some_and(|it| script.scopes[it].token == parameter));
    uses.all(|it| matches!(script.kind(it.token + 1), TokenKind::Dot | TokenKind::Colon))
}

/// A table and those that have it in a field, at any depth. `None` if one is not known, or there are many.
fn with_holders<'db>(inference: &Inference<'db>, script: Script<'db>, table: Value) -> Option<Vec<Value>> {
    const MAX_HOLDERS: usize = 16;

    let root_of = |value| inference.lineage(script, value).pop();
    let mut tables = vec![table];
    for next in 0..MAX_HOLDERS {
        let Some(&held) = tables.get(next) else { return Some(tables) };
        for &(owner, field) in script.facts.fields.values().flatten() {
            let is_link = script.tree.text(field.token) == "__index";
            if !is_link && field.value.and_then(|it| root_of(inference.expr(script, it))) == Some(held) {
                let holder = root_of(inference.prefix(script, owner))?;
                tables.extend(Some(holder).filter(|it| !tables.contains(it)));
            }
        }
    }
    None
}

/// Whether code that we do not follow may look at the table's keys. A method may be passed along with
/// its table to a function of the project's that only names its fields, since we would see those names.
fn escapes<'db>(inference: &Inference<'db>, script: Script<'db>, root: Value, is_data: bool) -> bool {
    let tables = if is_data { with_holders(inference, script, root) } else { Some(vec![root]) };
    let Some(tables) = tables else { return true };
    let is_ours = |value| inference.lineage(script, value).last().is_some_and(|it| tables.contains(it));
    let holds_it = |argument: ExprId| {
        let mut pending = vec![argument];
        std::iter::from_fn(move || {
            let expr = pending.pop()?;
            if let ExprKind::Table(fields) = &script.tree[expr].kind {
                pending.extend(fields.iter().map(|it| it.value).filter(|_| is_data));
            }
            Some(expr)
        })
        .any(|it| is_ours(inference.expr(script, it)))
    };
    let put_under_computed_keys = script.tree.stmts().iter().flat_map(|it| match &it.kind {
        StmtKind::Assign { targets, values } => targets.iter().zip(values).collect(),
        _ => Vec::new(),
    });
    let put_under_computed_keys = put_under_computed_keys
        .filter(|(target, _)| matches!(script.tree.last_suffix(**target), Some(SuffixKind::Index(_))))
        .map(|(_, value)| value);
    let results_of_callbacks =
        script.facts.callbacks.keys().filter_map(|&it| script.facts.returns.get(&Some(it))).flatten();
    is_data && put_under_computed_keys.chain(results_of_callbacks).any(|&it| holds_it(it))
        || script.facts.indexed.iter().any(|&(owner, _)| is_ours(inference.prefix(script, owner)))
        || script.facts.calls.iter().any(|&call| match inference.prefix(script, call) {
            Value::Api(Entry { owner: "", name: "setmetatable" | "getmetatable" | "type", .. }) => false,
            Value::Function(file, function) if !is_data => {
                let by_colon = call.1 > 0
                    && matches!(suffixes(script.tree, call.0)[call.1 - 1].kind, SuffixKind::Method(_));
                let mut given = (usize::from(by_colon)..).zip(arguments(script.tree, call));
                given.any(|(position, &it)| {
                    holds_it(it) && !only_names_fields(script.sibling(file), function, position)
                })
            }
            _ => arguments(script.tree, call).iter().any(|&it| holds_it(it)),
        })
}
