//! The salsa database and its inputs: files and projects. All reading of the disk starts here.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrule_boards::Board;
use rustc_hash::FxHashMap;
use salsa::{Durability, Setter};

/// A path that was asked about, whether or not there is a file, or an untitled buffer.
#[salsa::input(debug)]
pub struct File {
    pub path: Option<PathBuf>,
    pub contents: Option<String>,
}

#[salsa::input(debug)]
pub struct Project {
    pub root: PathBuf,
    #[returns(copy)]
    pub board: &'static Board,
}

/// A file, seen as a part of a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub file: File,
    pub(crate) project: Project,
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
    projects: FxHashMap<PathBuf, Project>,
}

#[salsa::db]
impl salsa::Database for Database {}

impl Database {
    fn inputs(&self) -> MutexGuard<'_, Inputs> {
        self.inputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn open(&mut self, path: Option<&Path>, text: String) -> File {
        let file = File::new(self, path.map(Path::to_owned), Some(text));
        if let Some(path) = path {
            self.inputs().files.insert(path.to_owned(), file);
        }
        file
    }

    pub fn edit(&mut self, file: File, text: String) {
        file.set_contents(self).to(Some(text));
    }

    pub fn close(&mut self, file: File) {
        file.set_contents(self).to(None);
    }

    pub fn refresh(&mut self) {}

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
