//! An assignment that makes a global, where `local` may have been meant. Each name is reported once,
//! and its other uses get a quiet hint under a code of their own.

use ferrule_lua::scope::{Binding, Occurrence};
use ferrule_lua::{TokenId, TokenKind};
use rustc_hash::FxHashSet;

use super::{Context, with_meant};
use crate::checks::fixes;
use crate::diagnostic::{Diagnostic, Fix, Severity};
use crate::lua::Script;
use crate::lua::facts::{Assignment, global_uses, is_assigned_first, is_scratch};

pub const CODE: &str = "accidental-global";
pub const USE: &str = "global-use";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    assignments(cx, found);
    let (script, reported) = (cx.script, FxHashSet::from_iter(found.iter().map(|it| it.range)));
    for it in script.scopes.occurrences.iter().filter(|it| it.binding == Binding::Global) {
        let (name, range) = (script.tree.text(it.token), script.range(it.token));
        if script.api.get("", name).is_none() && !reported.contains(&range) {
            let message = format!("`{name}` is a global that this file assigns");
            found.push(Diagnostic::new(Severity::Hint, USE, range, message).quiet_if(true));
        }
    }
}

fn assignments(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let script = cx.script;
    let uses = global_uses(script.unit);
    let in_module =
        script.facts.named_calls(script.tree).any(|(name, ..)| matches!(name, "module" | "setfenv"));
    for (symbol, assignments) in &script.facts.globals {
        // `_G.name = …` says what it means.
        let plain = assignments.iter().filter_map(|it| Some((*it, script.scopes.at(it.token)?)));
        let (plain, writes): (Vec<Assignment>, Vec<&Occurrence>) = plain.unzip();
        if writes.is_empty() {
            continue;
        }
        let at = writes.iter().position(|it| it.function.is_none()).unwrap_or(0);
        let (write, uses, name) = (writes[at], &uses[symbol], script.tree.symbols.text(*symbol));
        let say = |severity, message| Diagnostic::new(severity, CODE, script.range(write.token), message);
        if script.api.get("", name).is_some() {
            found.push(say(Severity::Hint, format!("this replaces the built-in `{name}` for every file")));
            continue;
        }
        let is_shared = plain.len() < assignments.len() || script.is_used_elsewhere(name);
        let fix = (!is_shared).then(|| make_local(script, plain[at], uses)).flatten();
        let is_slip = is_scratch(script.facts, uses);
        // After a syntax error, a function may not end where it should.
        if write.function.is_none() || is_shared || in_module || !script.tree.errors.is_empty() {
            let hint = say(Severity::Hint, format!("`{name}` is a global, which every file shares"));
            found.push(
                hint.with_fixes(fix.filter(|_| !in_module)).quiet_if(in_module || is_shared && !is_slip),
            );
            continue;
        }
        let is_read = uses.len() > writes.len();
        let meant = (!is_read).then(|| cx.closest(name, || visible_locals(script, write.token))).flatten();
        // One in capitals that nothing here reads is a setting for code that we do not see.
        let is_meant = name == "_" || !is_read && meant.is_none() && !name.contains(char::is_lowercase);
        let severity = if is_slip && !is_meant { Severity::Warning } else { Severity::Info };
        let diagnostic = say(severity, format!("this function makes `{name}` a global"));
        found.push(match meant {
            Some(meant) => with_meant(diagnostic, meant),
            None => diagnostic.with_help("declare it with `local`".to_owned()).with_fixes(fix),
        });
    }
}

fn visible_locals<'db>(script: Script<'db>, token: TokenId) -> impl Iterator<Item = &'db str> {
    let visible = script.scopes.variables().filter(move |(_, it)| it.visible.contains(token));
    visible.map(|(_, it)| script.tree.symbols.text(it.name))
}

/// Offered if the new local would reach every use.
fn make_local(script: Script<'_>, assignment: Assignment, uses: &[&Occurrence]) -> Option<Fix> {
    /// How many tokens are searched for the end of the block.
    const REACH: u32 = 2000;

    let Assignment { token, span, .. } = assignment;
    let is_function = script.kind(span.start) == TokenKind::Function;
    let is_alone = token == span.start && script.kind(token + 1) == TokenKind::Assign;
    let comes_first = if is_function {
        uses[0].token == token
    } else {
        is_alone && uses[0].token == token && is_assigned_first(script.facts, uses)
    };
    let last = uses[uses.len() - 1].token;
    let body = &script.tree.body.statements;
    let is_outermost = body.binary_search_by_key(&span.start, |&it| script.tree[it].span.start).is_ok();
    let mut depth = 0;
    let mut stays_in_block = |token| {
        depth += match script.kind(token) {
            TokenKind::Function | TokenKind::Do | TokenKind::If | TokenKind::Repeat => 1,
            TokenKind::End | TokenKind::Until => -1,
            TokenKind::Else | TokenKind::Elseif if depth == 0 => -1,
            _ => 0,
        };
        depth >= 0
    };
    let reaches =
        is_outermost || last.saturating_sub(span.end) < REACH && (span.end..last).all(&mut stays_in_block);
    let edits = vec![fixes::insert(script.range(span.start).start(), "local ")];
    (comes_first && reaches).then(|| Fix { title: "Add `local`".to_owned(), edits })
}
