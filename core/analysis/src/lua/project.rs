//! What a Lua file has to do with the others: they share their globals, and load one another.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use ferrule_lua::Unit;
use ferrule_lua::scope::{Access, Binding};
use rustc_hash::FxHashMap;

use super::Script;
use super::facts::{Facts, name_of};
use crate::db::{Db, File, Kind, Project};

/// Past these, a folder is someone's whole disk rather than a project. The files nearest the root count.
const MAX_FOLDERS: usize = 1000;
const MAX_FILES: usize = 5000;

/// Without places, so that most edits leave it equal. Both lists are sorted.
#[derive(PartialEq, Eq)]
struct Globals {
    /// Also fields of globals, as `string.trim`.
    assigned: Vec<Box<str>>,
    read: Vec<Box<str>>,
    are_computed: bool,
}

/// Keeps no tree, since most files are never opened.
#[salsa::tracked]
fn globals_of(db: &dyn Db, file: File) -> Globals {
    let unit = Unit::of_file(file.source(db));
    let (tree, facts) = (&unit.tree, Facts::of(&unit));
    let is_global = |token| unit.scopes.at(token).is_some_and(|it| it.binding == Binding::Global);
    let fields = facts.fields.values().flatten().filter_map(|(owner, field)| {
        let owner = name_of(tree, *owner).filter(|&it| is_global(it))?;
        Some(format!("{}.{}", tree.text(owner), tree.text(field.token)).into())
    });
    let assigned = facts.globals.keys().map(|&it| tree.symbols.text(it).into()).chain(fields).collect();
    let reads = unit
        .scopes
        .occurrences
        .iter()
        .filter(|it| (it.binding, it.access) == (Binding::Global, Access::Read));
    let read = reads.map(|it| tree.text(it.token).into()).collect();
    let mut globals = Globals { assigned, read, are_computed: facts.computes_globals(tree) };
    for list in [&mut globals.assigned, &mut globals.read] {
        list.sort_unstable();
        list.dedup();
        list.shrink_to_fit();
    }
    globals
}

pub fn computes_globals(db: &dyn Db, file: File) -> bool {
    globals_of(db, file).are_computed
}

#[salsa::tracked]
fn lua_files(db: &dyn Db, project: Project) -> Vec<File> {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([project.root(db).as_path()]));
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        let (inner, paths) = db.listing(folder).lua(db);
        folders.extend(inner.iter().map(PathBuf::as_path));
        files.extend(paths.iter().take(MAX_FILES - files.len()).map(|path| db.file_at(path)));
    }
    files
}

#[derive(Default, PartialEq, Eq)]
pub struct Sharers {
    pub assigning: Vec<File>,
    pub reading: Vec<File>,
}

#[salsa::tracked]
fn shared_globals(db: &dyn Db, project: Project) -> FxHashMap<Box<str>, Sharers> {
    let mut all: FxHashMap<_, Sharers> = FxHashMap::default();
    for &file in lua_files(db, project) {
        let Globals { assigned, read, .. } = globals_of(db, file);
        assigned.iter().for_each(|name| all.entry(name.clone()).or_default().assigning.push(file));
        read.iter().for_each(|name| all.entry(name.clone()).or_default().reading.push(file));
    }
    all
}

impl<'db> Script<'db> {
    fn shared(&self) -> &'db FxHashMap<Box<str>, Sharers> {
        shared_globals(self.db, self.module.project)
    }

    /// Another file that assigns a global, or a field of one. One in the same folder is the likeliest.
    pub(super) fn assigned_elsewhere(&self, name: &str) -> Option<File> {
        let folder = |file: File| file.path(self.db).as_deref().and_then(Path::parent);
        let mut others = self.shared().get(name)?.assigning.iter().copied().filter(|&it| it != self.file());
        others.clone().take(100).find(|&it| folder(it) == folder(self.file())).or_else(|| others.next())
    }

    pub(super) fn is_used_elsewhere(&self, name: &str) -> bool {
        self.shared()
            .get(name)
            .is_some_and(|it| it.assigning.iter().chain(&it.reading).any(|&it| it != self.file()))
    }

    pub(super) fn project_globals(&self) -> impl Iterator<Item = &'db str> + use<'db> {
        self.shared()
            .iter()
            .filter(|(name, it)| !it.assigning.is_empty() && !name.contains('.'))
            .map(|(name, _)| &**name)
    }

    /// The file's own folder, those above it up to the root, and `lib/`.
    fn search_path(&self) -> Vec<PathBuf> {
        let root = self.module.project.root(self.db);
        let own = self.file().path(self.db).as_deref().and_then(Path::parent);
        let above =
            own.into_iter().flat_map(|it| it.ancestors().skip(1)).take_while(|it| it.starts_with(root));
        let mut folders: Vec<_> =
            own.into_iter().chain(above).chain([root.as_path()]).map(Path::to_owned).collect();
        folders.dedup();
        folders.push(root.join("lib"));
        folders
    }

    /// What `require` loads.
    pub(super) fn required(&self, name: &str) -> Option<File> {
        let path = name.replace('.', "/");
        self.loaded(&format!("{path}.lua")).or_else(|| self.loaded(&format!("{path}/init.lua")))
    }

    /// What `dofile` runs. A compiled `.lc` file leads to its source.
    pub(super) fn loaded(&self, path: &str) -> Option<File> {
        let path = Path::new(path.trim_start_matches('/')).with_extension("lua");
        self.search_path().into_iter().find_map(|folder| {
            let path = crate::normalize(&folder.join(&path));
            // A listing comes first, so that names which are being typed leave no inputs behind.
            let is_listed = self.db.listing(path.parent()?).lua(self.db).1.binary_search(&path).is_ok();
            let file = if is_listed { self.db.file_at(&path) } else { self.db.known_file(&path)? };
            (file.kind(self.db) == Kind::Source).then_some(file)
        })
    }

    /// The paths of the project's other files, as `dofile` would take them from this one.
    pub(super) fn loadable(&self) -> Vec<String> {
        let folders = self.search_path();
        let others = lua_files(self.db, self.module.project).iter().filter(|&&it| it != self.file());
        let relative = |path: &'db PathBuf| folders.iter().rev().find_map(|it| path.strip_prefix(it).ok());
        others
            .filter_map(|it| Some(relative(it.path(self.db).as_ref()?)?.to_str()?.replace('\\', "/")))
            .collect()
    }
}
