//! Incremental analysis: diagnostics and editor features.
//!
//! [`Analysis`] takes the changes, and a [`Snapshot`] of it answers questions on any thread. Answers are
//! plain data with byte offsets: this crate knows nothing of LSP, lines or terminals.

mod checks;
mod code;
mod db;
mod diagnostic;
mod dialects;
mod ide;
mod imports;
mod index;
mod language;
mod lua;
mod paths;
mod ranges;
mod source;
mod types;

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};

use ferrule_boards::Board;
use rustc_hash::FxHashSet;
use text_size::TextRange;

pub use crate::checks::{CheckSettings, ignorable_code};
use crate::code::Code;
use crate::db::{Database, Db};
pub use crate::db::{File, Module};
pub use crate::diagnostic::{Diagnostic, Fix, Severity, TextEdit};
pub use crate::ide::*;
pub use crate::index::Source;
pub use crate::language::Language;
pub use crate::lua::ide::API_FILE as LUA_API_FILE;
pub use crate::paths::normalize;
pub use crate::source::{displayable, read_source};

/// Owns the database. A change waits until every [`Snapshot`] has been dropped.
#[derive(Default)]
pub struct Analysis {
    db: Database,
}

impl Analysis {
    /// Makes an editor's text stand in for the file at an absolute path, or with none for an untitled buffer.
    pub fn open(&mut self, path: Option<&Path>, source: Vec<u8>) -> File {
        self.db.open(path, source)
    }

    /// An untitled buffer has no name to tell its language by.
    pub fn open_untitled(&mut self, language: Language, source: Vec<u8>) -> File {
        self.db.open_as(None, language, source)
    }

    pub fn edit(&mut self, file: File, source: Vec<u8>) {
        self.db.edit(file, source);
    }

    /// Goes back to what is on disk.
    pub fn close(&mut self, file: File) {
        self.db.close(file);
    }

    /// Takes in the changes on disk to every file that was read or looked for.
    pub fn refresh(&mut self) {
        self.db.refresh(|_| true);
    }

    /// The same for these paths, all that is in them, and the folders that they are in.
    pub fn refresh_paths(&mut self, paths: &[PathBuf]) {
        let named: FxHashSet<_> = paths.iter().map(PathBuf::as_path).collect();
        let around: FxHashSet<_> = paths.iter().flat_map(|path| path.ancestors()).collect();
        self.db.refresh(|path| around.contains(path) || path.ancestors().any(|it| named.contains(it)));
    }

    /// The file at an absolute path, open or not.
    pub fn file(&self, path: &Path) -> File {
        self.db.file_at(path)
    }

    /// A file as a part of the project at `root`. A root has one board: this sets it.
    pub fn module(&mut self, file: File, root: &Path, board: &'static Board) -> Module {
        Module { file, project: self.db.project(root, board) }
    }

    /// Applies to the module's whole project.
    pub fn configure_checks(&mut self, module: Module, settings: &CheckSettings) {
        self.db.configure_checks(module.project, settings);
    }

    /// Frees the results that newer ones replaced, which the next change would have to do first.
    pub fn tidy(&mut self) {
        self.db.tidy();
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { db: self.db.clone() }
    }
}

/// A change came in before the answer was ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the analysis was cancelled")]
pub struct Cancelled;

/// Cancels what one [`Snapshot`] is working out, from any thread.
pub struct Canceller(salsa::CancellationToken);

impl Canceller {
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// A read-only view. Drop it soon, since it holds up the next change.
///
/// Its thread needs [`ferrule_syntax::STACK_BYTES`] of stack.
pub struct Snapshot {
    db: Database,
}

impl Snapshot {
    /// In the order of the text.
    pub fn diagnostics(&self, module: Module) -> Result<Vec<Diagnostic>, Cancelled> {
        self.ask(|db| checks::diagnostics(db, module.file, module.project).clone())
    }

    /// What inference knows of each expression statement that starts in `range`.
    pub fn reveal(&self, module: Module, range: TextRange) -> Result<Vec<(TextRange, String)>, Cancelled> {
        self.ask(|db| types::Types::new(Code::of(db, module)).reveal(range))
    }

    /// The text that offsets refer to. See [`displayable`].
    pub fn text(&self, file: File) -> Result<String, Cancelled> {
        self.ask(|db| displayable(file.source(db)))
    }

    /// `None` for an untitled buffer.
    pub fn path(&self, file: File) -> Result<Option<PathBuf>, Cancelled> {
        self.ask(|db| file.path(db).clone())
    }

    pub fn canceller(&self) -> Canceller {
        Canceller(salsa::Database::cancellation_token(&self.db))
    }

    fn ask<T>(&self, query: impl FnOnce(&Database) -> T) -> Result<T, Cancelled> {
        salsa::Cancelled::catch(AssertUnwindSafe(|| query(&self.db))).map_err(|_| Cancelled)
    }
}
