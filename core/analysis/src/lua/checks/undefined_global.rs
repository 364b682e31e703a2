//! A global that is read, though neither the firmware nor the file has given it a value.

use ferrule_boards::lua::{ESP32, ESP8266, STANDARD};
use ferrule_lua::ast::{ExprKind, StmtKind};
use ferrule_lua::scope::{Access, Binding, Occurrence};
use ferrule_syntax::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, with_meant};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lua::project::computes_globals;
use crate::lua::{Script, shown_path};

pub const CODE: &str = "undefined-global";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let script = cx.script;
    let reads = || {
        script
            .scopes
            .occurrences
            .iter()
            .filter(|it| (it.binding, it.access) == (Binding::Global, Access::Read))
    };
    let tested: FxHashSet<_> =
        reads().filter(|it| script.facts.tested.contains(&it.token)).map(|it| it.name).collect();
    let first_set = surely_unset_until(script);
    let has_unseen_globals = std::cell::LazyCell::new(|| has_unseen_globals(script));

    for read in reads() {
        let (name, range) = (script.tree.text(read.token), script.range(read.token));
        let is_early =
            read.function.is_none() && first_set.get(&read.name).is_some_and(|&it| read.token < it);
        if script.api.get("", name).is_some() || script.facts.globals.contains_key(&read.name) && !is_early {
            continue;
        }
        let say = |severity, message| Diagnostic::new(severity, CODE, range, message);
        found.push(if let Some(file) = script.assigned_elsewhere(name) {
            let path = shown_path(script.db, script.module, file);
            say(Severity::Hint, format!("`{name}` is a global of {path}, and is nil until that has run"))
        } else if tested.contains(&read.name) {
            say(Severity::Hint, format!("`{name}` is not defined, which this file allows for"))
        } else {
            let severity = if *has_unseen_globals { Severity::Info } else { cx.severity_of_nil(read.token) };
            match is_early {
                true => say(severity, format!("`{name}` has no value yet: it is assigned further on")),
                false => advise(cx, read, say(severity, format!("`{name}` is not defined"))),
            }
        });
    }
}

/// For the globals that only the main chunk assigns, outside loops: the token after the first such statement.
fn surely_unset_until(script: Script<'_>) -> FxHashMap<Symbol, u32> {
    let loops = script.tree.stmts().iter().filter(|it| {
        matches!(it.kind, StmtKind::While { .. } | StmtKind::Repeat { .. } | StmtKind::For { .. })
    });
    let loops: crate::ranges::Ranges = loops.map(|it| script.tree.range(it.span)).collect();
    let is_plain = |token| {
        script.scopes.at(token).is_some_and(|it| it.function.is_none())
            && !loops.contains(script.range(token))
    };
    let plain = script.facts.globals.iter().filter(|(_, all)| all.iter().all(|it| is_plain(it.token)));
    plain.map(|(&name, all)| (name, all[0].span.end)).collect()
}

/// Whether the file or one that it loads computes globals, or it runs unknown code only for what that leaves behind.
fn has_unseen_globals(script: Script<'_>) -> bool {
    let tree = script.tree;
    let bare_calls: FxHashSet<_> = tree
        .stmts()
        .iter()
        .filter_map(|it| if let StmtKind::Call(call) = it.kind { Some(call) } else { None })
        .collect();
    script.facts.computes_globals(tree)
        || script.facts.named_calls(tree).any(|call| {
            let (name @ ("require" | "dofile" | "loadfile" | "loadstring"), call, &[first, ..]) = call else {
                return false;
            };
            match tree[first].kind {
                ExprKind::String(it) if let Some(file) = script.load(name, tree.symbols.text(it)) => {
                    computes_globals(script.db, file)
                }
                _ => bare_calls.contains(&call.0),
            }
        })
}

fn advise(cx: &Context<'_>, read: &Occurrence, diagnostic: Diagnostic) -> Diagnostic {
    let (script, name) = (cx.script, cx.script.tree.text(read.token));
    let advice = match name {
        "True" => return with_meant(diagnostic, "true"),
        "False" => return with_meant(diagnostic, "false"),
        "None" | "null" | "NULL" => return with_meant(diagnostic, "nil"),
        "self" => Some("declare the function with a colon, as in `function Led:on()`".to_owned()),
        "_ENV" | "bit32" | "utf8" | "rawlen" | "warn" => Some("it came after Lua 5.1".to_owned()),
        _ if STANDARD.get("", name).is_some() => Some(format!("{} leaves it out", script.api.title)),
        _ => {
            let boards = [&*ESP8266, &*ESP32].into_iter().filter(|it| it.get("", name).is_some());
            let boards: Vec<_> = boards.map(|it| it.name).collect();
            (!boards.is_empty()).then(|| format!("NodeMCU has it with the board {}", boards.join(" or ")))
        }
    };
    if let Some(advice) = advice {
        return diagnostic.with_help(advice);
    }
    let mut is_declared_later = false;
    let meant = cx.closest(name, || {
        let locals = script.scopes.variables().map(|(_, it)| it);
        is_declared_later = locals.clone().any(|it| {
            it.name == read.name
                && it.token > read.token
                && (it.function.is_none() || it.function == read.function)
        });
        let visible = locals.filter(|it| it.visible.contains(read.token)).map(|it| it.name);
        let own = visible.chain(script.facts.globals.keys().copied()).map(|it| script.tree.symbols.text(it));
        own.chain(script.api.members("").map(|it| it.name))
    });
    match meant {
        _ if is_declared_later => diagnostic.with_help("move its `local` above this line".to_owned()),
        Some(meant) => with_meant(diagnostic, meant),
        None => diagnostic,
    }
}
