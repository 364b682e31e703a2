//! Globals that come from whatever runs a file, as far as the project says so.

use ferrule_lua::Unit;
use ferrule_lua::ast::{ExprKind, Key};
use rustc_hash::FxHashSet;

use crate::db::{Db, File};
use crate::lua::Script;
use crate::lua::facts::Facts;

/// What the test runner busted gives to its specs.
const BUSTED: &str = "after_each async before_each context describe expose finally insulate it lazy_setup \
    lazy_teardown match mock pending randomize setup spec spy strict_setup strict_teardown stub teardown test";

pub fn globals<'db>(script: Script<'db>) -> FxHashSet<&'db str> {
    let tree = script.tree;
    let is_spec = script.facts.named_calls(tree).any(|call| {
        matches!(call, ("describe" | "context" | "insulate" | "expose", _, &[_, body]) if tree.function(body).is_some())
    });
    let comments = tree.comments.iter().filter_map(|&it| {
        let text = str::from_utf8(&script.source[std::ops::Range::from(it)]).ok()?;
        text.trim_start_matches(['-', ' ']).strip_prefix("luacheck:")
    });
    let in_comments = comments.flat_map(|it| it.split(',')).flat_map(|option| {
        let mut words = option.split_whitespace();
        let lists_names = words.find(|it| matches!(*it, "not" | "globals" | "read_globals" | "ignore"));
        words.filter(move |_| lists_names != Some("not"))
    });
    let settings = script.db.file_at(&script.module.project.root(script.db).join(".luacheckrc"));
    let in_settings = in_luacheckrc(script.db, settings).iter().map(|it| &**it);
    BUSTED.split(' ').filter(|_| is_spec).chain(in_comments).chain(in_settings).collect()
}

/// The file is Lua, but it is only read: each table that is written out for `globals` or the like counts.
#[salsa::tracked]
fn in_luacheckrc(db: &dyn Db, file: File) -> Vec<Box<str>> {
    let unit = Unit::of_file(file.source(db));
    let (tree, facts) = (&unit.tree, Facts::of(&unit));
    let assignments =
        facts.globals.values().flatten().chain(facts.fields.values().flatten().map(|(_, it)| it));
    let lists = assignments.filter(|it| {
        matches!(tree.text(it.token), "globals" | "read_globals" | "new_globals" | "new_read_globals")
    });
    let entries = lists.filter_map(|it| match &tree[it.value?].kind {
        ExprKind::Table(entries) => Some(entries),
        _ => None,
    });
    let names = entries.flatten().filter_map(|entry| match (entry.key, &tree[entry.value].kind) {
        (Key::Name(name), _) => Some(tree.text(name)),
        (Key::Position, &ExprKind::String(path)) => tree.symbols.text(path).split('.').next(),
        _ => None,
    });
    names.map(Box::from).collect()
}
