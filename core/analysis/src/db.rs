//! The salsa database and its inputs: files and projects. All reading of the disk starts here.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrule_boards::Board;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Durability, Setter};

use crate::checks::CheckSettings;
use crate::language::Language;
use crate::source::read_source;

/// A path that was asked about, whether or not anything is there, or an untitled buffer.
///
/// That a file is missing is an input too: when it appears, whatever looked for it is worked out again.
#[salsa::input(debug)]
pub struct File {
    pub(crate) path: Option<PathBuf>,
    pub(crate) contents: Contents,
    /// What imports look at. It stays the same while the text is edited.
    #[returns(copy)]
    pub(crate) kind: Kind,
    #[returns(copy)]
    pub(crate) language: Language,
    /// Whether it is Lua that has been typed in since it was opened. Only speed depends on this.
    #[default]
    #[returns(copy)]
    pub(crate) is_edited: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Contents {
    Missing,
    Folder,
    /// There is a file, but it cannot be read or is too large.
    Unreadable,
    Source(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Missing,
    Folder,
    Unreadable,
    Source,
}

impl Contents {
    fn kind(&self) -> Kind {
        match self {
            Self::Missing => Kind::Missing,
            Self::Folder => Kind::Folder,
            Self::Unreadable => Kind::Unreadable,
            Self::Source(_) => Kind::Source,
        }
    }

    fn on_disk(path: &Path) -> Self {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => Self::Folder,
            // Opening anything else, such as a pipe, might wait for ever.
            Ok(metadata) if metadata.is_file() => read_source(path).map_or(Self::Unreadable, Self::Source),
            _ => Self::Missing,
        }
    }
}

impl File {
    pub(crate) fn is_stub(self, db: &dyn Db) -> bool {
        self.path(db).as_deref().and_then(Path::extension).is_some_and(|it| it == "pyi")
    }

    /// Empty if there is nothing to read.
    pub(crate) fn source(self, db: &dyn Db) -> &[u8] {
        match self.contents(db) {
            Contents::Source(bytes) => bytes,
            _ => &[],
        }
    }
}

#[salsa::input(debug)]
pub struct Project {
    pub root: PathBuf,
    #[returns(copy)]
    pub board: &'static Board,
    #[default]
    pub checks: CheckSettings,
}

/// The names in a folder on disk, without their extensions.
#[salsa::input(debug)]
pub struct Listing {
    pub stems: FxHashSet<OsString>,
    /// The folders and the Lua files in it that are not hidden, each sorted.
    pub lua: (Vec<PathBuf>, Vec<PathBuf>),
}

fn list_on_disk(folder: &Path) -> (FxHashSet<OsString>, (Vec<PathBuf>, Vec<PathBuf>)) {
    let (mut stems, mut folders, mut lua_files) = (FxHashSet::default(), Vec::new(), Vec::new());
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        stems.extend(path.file_stem().map(ToOwned::to_owned));
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
            continue;
        }
        if entry.file_type().is_ok_and(|it| it.is_dir()) {
            folders.push(path);
        } else if Language::of(&path) == Language::Lua {
            lua_files.push(path);
        }
    }
    folders.sort();
    lua_files.sort();
    (stems, (folders, lua_files))
}

/// A file, seen as a part of a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub file: File,
    pub(crate) project: Project,
}

#[salsa::db]
pub trait Db: salsa::Database {
    /// The one input for a normalized path. The disk is read the first time only.
    fn file_at(&self, path: &Path) -> File;

    /// The same, if it has been asked for. Not for queries, which would miss its coming.
    fn known_file(&self, path: &Path) -> Option<File>;

    fn listing(&self, folder: &Path) -> Listing;
}

#[salsa::db]
#[derive(Clone, Default)]
pub struct Database {
    storage: salsa::Storage<Self>,
    inputs: Arc<Mutex<Inputs>>,
}

#[derive(Default)]
struct Inputs {
    files: FxHashMap<PathBuf, File>,
    /// How many of the editor's documents stand in for each file. Two URIs can name one path.
    opened: FxHashMap<File, usize>,
    projects: FxHashMap<PathBuf, Project>,
    listings: FxHashMap<PathBuf, Listing>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn listing(&self, folder: &Path) -> Listing {
        let read = || {
            let (stems, lua) = list_on_disk(folder);
            Listing::new(self, stems, lua)
        };
        *self.inputs().listings.entry(folder.to_owned()).or_insert_with(read)
    }

    fn known_file(&self, path: &Path) -> Option<File> {
        self.inputs().files.get(path).copied()
    }

    fn file_at(&self, path: &Path) -> File {
        let mut inputs = self.inputs();
        if let Some(&file) = inputs.files.get(path) {
            return file;
        }
        let contents = Contents::on_disk(path);
        let kind = contents.kind();
        let file = File::new(self, Some(path.to_owned()), contents, kind, Language::of(path));
        inputs.files.insert(path.to_owned(), file);
        file
    }
}

impl Database {
    fn inputs(&self) -> MutexGuard<'_, Inputs> {
        self.inputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tidy(&mut self) {
        // It would cancel a snapshot's work.
        if Arc::strong_count(&self.inputs) == 1 {
            salsa::Database::trigger_lru_eviction(self);
        }
    }

    pub fn open(&mut self, path: Option<&Path>, source: Vec<u8>) -> File {
        self.open_as(path, path.map_or(Language::Python, Language::of), source)
    }

    pub fn open_as(&mut self, path: Option<&Path>, language: Language, source: Vec<u8>) -> File {
        let mut inputs = self.inputs();
        let known = path.and_then(|path| inputs.files.get(path).copied());
        let (file, pending) = match known {
            Some(file) => (file, Some(source)),
            None => (
                File::new(self, path.map(Path::to_owned), Contents::Source(source), Kind::Source, language),
                None,
            ),
        };
        inputs.files.extend(path.map(|path| (path.to_owned(), file)));
        *inputs.opened.entry(file).or_default() += 1;
        drop(inputs);
        if let Some(source) = pending {
            self.set(file, Contents::Source(source));
        }
        file
    }

    /// Salsa frees a result one revision after replacing it, and so would hold two trees of the file. Going by
    /// way of an empty text frees the old tree before the new one is made.
    pub fn edit(&mut self, file: File, source: Vec<u8>) {
        if file.language(self) == Language::Python && file.source(self) != source {
            self.set(file, Contents::Source(Vec::new()));
            let projects: Vec<_> = self.inputs().projects.values().copied().collect();
            projects.into_iter().for_each(|project| _ = crate::index::of_file(self, file, project));
        }
        self.mark_edited(file, true);
        self.set(file, Contents::Source(source));
    }

    fn mark_edited(&mut self, file: File, is_edited: bool) {
        if file.language(self) == Language::Lua && file.is_edited(self) != is_edited {
            file.set_is_edited(self).to(is_edited);
        }
    }

    pub fn close(&mut self, file: File) {
        let mut inputs = self.inputs();
        match inputs.opened.remove(&file) {
            Some(count @ 2..) => drop(inputs.opened.insert(file, count - 1)),
            _ => {
                drop(inputs);
                self.mark_edited(file, false);
                self.reload(file);
            }
        }
    }

    pub fn refresh(&mut self, may_have_changed: impl Fn(&Path) -> bool) {
        let inputs = self.inputs();
        let suspects = inputs.files.iter().filter(|(path, _)| may_have_changed(path)).map(|(_, &file)| file);
        let closed: Vec<_> = suspects.filter(|it| !inputs.opened.contains_key(it)).collect();
        let listings = inputs.listings.iter().filter(|(folder, _)| may_have_changed(folder));
        let listings: Vec<_> = listings.map(|(folder, &listing)| (listing, list_on_disk(folder))).collect();
        drop(inputs);
        closed.into_iter().for_each(|file| self.reload(file));
        for (listing, (stems, lua)) in listings {
            if *listing.stems(self) != stems {
                listing.set_stems(self).to(stems);
            }
            if *listing.lua(self) != lua {
                listing.set_lua(self).to(lua);
            }
        }
    }

    fn reload(&mut self, file: File) {
        self.set(file, file.path(self).as_deref().map_or(Contents::Missing, Contents::on_disk));
    }

    /// Compares first, because salsa takes any write for a change.
    pub fn set(&mut self, file: File, contents: Contents) {
        if file.kind(self) != contents.kind() {
            file.set_kind(self).to(contents.kind());
        }
        if *file.contents(self) != contents {
            file.set_contents(self).to(contents);
        }
    }

    pub fn configure_checks(&mut self, project: Project, settings: &CheckSettings) {
        if project.checks(self) != settings {
            project.set_checks(self).to(settings.clone());
        }
    }

    pub fn project(&mut self, root: &Path, board: &'static Board) -> Project {
        let project = *self.inputs().projects.entry(root.to_owned()).or_insert_with(|| {
            Project::builder(root.to_owned(), board).durability(Durability::MEDIUM).new(self)
        });
        if project.board(self) != board {
            project.set_board(self).to(board);
        }
        project
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::diagnostics;

    #[test]
    fn names_that_are_being_typed_leave_nothing_behind() {
        let (mut db, folder) = (Database::default(), tempfile::tempdir().unwrap());
        let project = db.project(folder.path(), ferrule_boards::BOARDS[0]);
        let main = db.open(Some(&folder.path().join("main.py")), Vec::new());
        let known_after = |db: &mut Database, name: &str| {
            db.set(main, Contents::Source(format!("{name}.read()").into_bytes()));
            assert_eq!(diagnostics(db, main, project).len(), 1);
            db.inputs().files.len()
        };
        assert_eq!(known_after(&mut db, "senso"), known_after(&mut db, "sensor"));

        std::fs::write(folder.path().join("sensor.py"), "").unwrap();
        db.refresh(|_| true);
        assert!(diagnostics(&db, main, project)[0].help.as_ref().unwrap().contains("import sensor"));
    }
}
