//! The globals that a project's Lua files share.
//!
//! One table holds those of the files at rest. The few that are being edited are looked at one by one, so a keystroke
//! rebuilds nothing, and a file's own checks never need its summary.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::Path;

use ferrule_lua::Unit;
use ferrule_lua::ast::ExprKind;
use ferrule_lua::scope::Binding;

use super::facts::{Facts, Prefix, global_uses, is_scratch, name_of};
use super::project::lua_files;
use super::{Script, parsed};
use crate::db::{Db, File, Project};

/// How many of the files that share a name are looked at.
const MAX_SHARERS: usize = 100;

/// Without places, so that most edits leave it equal. Both lists are sorted.
#[derive(PartialEq, Eq)]
struct Summary {
    /// Globals, fields under them as both `App.start` and `.start`, and methods as `:blink`.
    assigned: Vec<Box<str>>,
    /// Globals that are more than one function's scratch space.
    used: Vec<Box<str>>,
    computes_globals: bool,
}

#[salsa::tracked]
fn summary(db: &dyn Db, file: File) -> Summary {
    let stem = file.path(db).as_deref().and_then(Path::file_stem).and_then(|it| it.to_str());
    if file.is_edited(db) {
        let (unit, facts) = parsed(db, file);
        return summarize(unit, facts, stem);
    }
    // No tree is kept, since most files are never opened.
    let unit = Unit::of_file(file.source(db));
    summarize(&unit, &Facts::of(&unit), stem)
}

fn summarize(unit: &Unit, facts: &Facts, stem: Option<&str>) -> Summary {
    let tree = &unit.tree;
    let mut assigned: Vec<Box<str>> = facts.globals.keys().map(|&it| tree.symbols.text(it).into()).collect();
    for &(Prefix(target, _), field) in facts.fields.values().flatten() {
        let (name, root) = (tree.text(field.token), name_of(tree, Prefix(target, 0)));
        if let Some(root) =
            root.filter(|&it| unit.scopes.at(it).is_some_and(|it| it.binding == Binding::Global))
        {
            assigned.extend([format!("{}.{name}", tree.text(root)).into(), format!(".{name}").into()]);
        }
        let has_colon = field.value.and_then(|it| tree.function(it)?.colon).is_some();
        assigned.extend(has_colon.then(|| format!(":{name}").into()));
    }
    let computes_globals = facts.computes_globals(unit);
    if computes_globals {
        // `module(...)` and `_G[...] = M` name a global after the file.
        assigned.extend(stem.map(Box::from));
        for (_, _, arguments) in facts.named_calls(tree).filter(|it| it.0 == "module") {
            if let Some(&ExprKind::String(name)) = arguments.first().map(|&it| &tree[it].kind) {
                assigned.extend(tree.symbols.text(name).split('.').next().map(Box::from));
            }
        }
    }
    let used = global_uses(unit).into_iter().filter(|(_, uses)| !is_scratch(facts, uses));
    let mut used: Vec<_> = used.map(|(name, _)| tree.symbols.text(name).into()).collect();
    for list in [&mut assigned, &mut used] {
        list.sort_unstable();
        list.dedup();
        list.shrink_to_fit();
    }
    Summary { assigned, used, computes_globals }
}

pub fn computes_globals(db: &dyn Db, file: File) -> bool {
    summary(db, file).computes_globals
}

/// Each file is with its place in the project's order, in which those nearest the root come first.
type Files = Vec<(usize, File)>;

#[derive(Default, PartialEq, Eq)]
struct Shared {
    assigning: BTreeMap<Box<str>, Files>,
    using: BTreeMap<Box<str>, Files>,
    /// Left out of both.
    edited: Files,
}

#[salsa::tracked]
fn shared(db: &dyn Db, project: Project) -> Shared {
    let mut all = Shared::default();
    for (place, &file) in lua_files(db, project).iter().enumerate() {
        if file.is_edited(db) {
            all.edited.push((place, file));
            continue;
        }
        let Summary { assigned, used, .. } = summary(db, file);
        for (names, table) in [(assigned, &mut all.assigning), (used, &mut all.using)] {
            names.iter().for_each(|name| table.entry(name.clone()).or_default().push((place, file)));
        }
    }
    all
}

fn has(sorted: &[Box<str>], name: &str) -> bool {
    sorted.binary_search_by(|it| (**it).cmp(name)).is_ok()
}

impl<'db> Script<'db> {
    fn shared(&self) -> &'db Shared {
        shared(self.db, self.module.project)
    }

    fn others_edited(&self) -> impl Iterator<Item = ((usize, File), &'db Summary)> + use<'db> {
        let (db, own) = (self.db, self.file());
        self.shared().edited.iter().filter(move |it| it.1 != own).map(move |&it| (it, summary(db, it.1)))
    }

    /// The other files that assign a name of [`Summary::assigned`]. Those in the same folder are the likeliest.
    pub(super) fn assigners(&self, name: &str) -> Vec<File> {
        let at_rest =
            self.shared().assigning.get(name).into_iter().flatten().filter(|it| it.1 != self.file());
        let edited = self.others_edited().filter(|(_, it)| has(&it.assigned, name)).map(|(file, _)| file);
        let mut files: Files = at_rest.copied().take(MAX_SHARERS).chain(edited).collect();
        files.sort_unstable_by_key(|&(place, _)| place);
        files.truncate(MAX_SHARERS);
        files.sort_by_cached_key(|&(_, file)| self.folder_of(file) != self.folder_of(self.file()));
        files.into_iter().map(|(_, file)| file).collect()
    }

    pub(super) fn assigned_elsewhere(&self, name: &str) -> Option<File> {
        self.assigners(name).first().copied()
    }

    pub(super) fn is_used_elsewhere(&self, name: &str) -> bool {
        self.shared().using.get(name).into_iter().flatten().any(|it| it.1 != self.file())
            || self.others_edited().any(|(_, it)| has(&it.used, name))
    }

    /// What [`Self::assigners`] knows that starts so, in order.
    fn assigned_by_others(&self, start: &str) -> Vec<&'db str> {
        let from = self.shared().assigning.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        let at_rest = from.take_while(|(name, _)| name.starts_with(start));
        let at_rest =
            at_rest.filter(|(_, files)| files.iter().any(|it| it.1 != self.file())).map(|(name, _)| name);
        let edited = self.others_edited().flat_map(|(_, it)| &it.assigned).filter(|it| it.starts_with(start));
        let mut names: Vec<_> = at_rest.chain(edited).map(|it| &**it).collect();
        names.sort();
        names
    }

    /// Those whose names start so.
    pub(super) fn others_globals(&self, start: &str) -> impl Iterator<Item = &'db str> + use<'db> {
        self.assigned_by_others(start).into_iter().filter(|it| !it.contains(['.', ':']))
    }

    /// The fields that other files assign under the global that an expression starts with.
    pub(super) fn others_fields(&self, Prefix(chain, _): Prefix) -> Vec<&'db str> {
        let Some(root) = name_of(self.tree, Prefix(chain, 0)).map(|it| self.tree.text(it)) else {
            return Vec::new();
        };
        self.assigned_by_others(&format!("{root}.")).into_iter().map(|it| &it[root.len() + 1..]).collect()
    }
}
