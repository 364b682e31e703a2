//! A global that is read, though neither the firmware nor the file has given it a value.

use std::cell::LazyCell;

use ferrule_boards::lua::{ESP32, ESP8266, STANDARD};
use ferrule_lua::ast::{ExprKind, StmtKind};
use ferrule_lua::scope::{Access, Binding, Occurrence};
use ferrule_syntax::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, declared, with_meant};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lua::sharing::computes_globals;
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
    let has_unseen_globals = LazyCell::new(|| has_unseen_globals(script));
    let declared = LazyCell::new(|| declared::globals(script));
    let (mut homes, mut reported) = (FxHashMap::default(), FxHashSet::default());

    for read in reads() {
        let (name, range) = (script.tree.text(read.token), script.range(read.token));
        let is_early =
            read.function.is_none() && first_set.get(&read.name).is_some_and(|&it| read.token < it);
        if script.api.get("", name).is_some() || script.facts.globals.contains_key(&read.name) && !is_early {
            continue;
        }
        let say = |severity, message| Diagnostic::new(severity, CODE, range, message);
        let home = homes.entry(read.name).or_insert_with(|| {
            script.assigned_elsewhere(name).map(|it| shown_path(script.db, script.module, it))
        });
        let (is_repeat, is_tested) = (!reported.insert(read.name), tested.contains(&read.name));
        let allowed_for = || format!("`{name}` is not defined, which this file allows for");
        found.push(if let Some(path) = home {
            say(Severity::Hint, format!("`{name}` is a global of {path}, and is nil until that has run"))
                .quiet_if(true)
        } else if !is_early && declared.contains(name) {
            say(Severity::Hint, format!("`{name}` comes from whatever runs this file")).quiet_if(true)
        } else if is_early && is_tested {
            say(Severity::Hint, format!("`{name}` may have no value yet, which this file allows for"))
                .quiet_if(true)
        } else if is_early {
            let severity = if *has_unseen_globals { Severity::Info } else { cx.severity_of_nil(read.token) };
            say(severity, format!("`{name}` has no value yet: it is assigned further on"))
        } else if is_repeat && is_tested {
            say(Severity::Hint, allowed_for()).quiet_if(true)
        } else {
            let plain =
                advise(cx, read, say(cx.severity_of_nil(read.token), format!("`{name}` is not defined")));
            if !is_tested && !*has_unseen_globals {
                // One change of the board puts them all right.
                plain.quiet_if(is_repeat && !boards_with(name).is_empty())
            } else if is_typo(name, &plain) {
                Diagnostic { severity: Severity::Warning, ..plain }
            } else if is_tested {
                say(Severity::Hint, allowed_for())
            } else {
                Diagnostic { severity: Severity::Info, ..plain }.quiet_if(is_repeat)
            }
        });
    }
}

/// Whether the name is so near to the one suggested that it is hardly another global. Names that differ on purpose
/// mostly do so in case, digits or underscores, or by a letter at one end.
fn is_typo(name: &str, diagnostic: &Diagnostic) -> bool {
    let Some(edit) = diagnostic.fixes.first().and_then(|it| it.edits.first()) else { return false };
    let letters = |text: &str| text.to_ascii_lowercase().replace(|it: char| !it.is_ascii_alphabetic(), "");
    let (own, meant) = (letters(name), letters(&edit.text));
    let is_swap = own.len() == meant.len() && strsim::levenshtein(&own, &meant) == 2;
    strsim::osa_distance(&own, &meant) == 1
        && (own.len() >= 6 || own.len() >= 4 && is_swap)
        && own.get(..1) == meant.get(..1)
        && !(own.starts_with(&meant) || meant.starts_with(&own))
}

fn boards_with(name: &str) -> Vec<&'static str> {
    [&*ESP8266, &*ESP32].into_iter().filter(|it| it.get("", name).is_some()).map(|it| it.name).collect()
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
    script.facts.computes_globals(script.unit)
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
            let boards = boards_with(name);
            (!boards.is_empty())
                .then(|| format!("for NodeMCU's module, set the board to {}", boards.join(" or ")))
        }
    };
    if let Some(advice) = advice {
        return diagnostic.with_help(advice);
    }
    let (mut is_declared_later, mut is_being_declared) = (false, false);
    let meant = cx.closest(name, || {
        let locals = script.scopes.variables().map(|(_, it)| it);
        is_declared_later = locals.clone().any(|it| {
            it.name == read.name
                && it.token > read.token
                && (it.function.is_none() || it.function == read.function)
        });
        is_being_declared = read.function.is_some_and(|function| {
            let name = script.scopes.at(script.tree[function].span.start.saturating_sub(2));
            name.is_some_and(|it| (it.name, it.access) == (read.name, Access::Declare))
        });
        let visible = locals.filter(|it| it.visible.contains(read.token)).map(|it| it.name);
        let own = visible.chain(script.facts.globals.keys().copied()).map(|it| script.tree.symbols.text(it));
        own.chain(script.api.members("").map(|it| it.name)).chain(script.others_globals(&name[..1]))
    });
    match meant {
        _ if is_being_declared => {
            diagnostic.with_help(format!("to call itself, it needs `local function {name}`"))
        }
        _ if is_declared_later => diagnostic.with_help("move its `local` above this line".to_owned()),
        Some(meant) => with_meant(diagnostic, meant),
        None => diagnostic,
    }
}
