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
mod namespace;
mod paths;
mod ranges;
mod source;
mod types;

use std::panic::AssertUnwindSafe;
use std::path::Path;

use ferrule_boards::Board;
use text_size::TextSize;

use crate::code::Code;
use crate::db::{Contents, Database};
pub use crate::db::{File, Module};
pub use crate::diagnostic::{Diagnostic, Fix, Severity, TextEdit};
pub use crate::ide::{Hover, Location, Symbol, SymbolKind};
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

    pub fn edit(&mut self, file: File, source: Vec<u8>) {
        self.db.set(file, Contents::Source(source));
    }

    /// Goes back to what is on disk.
    pub fn close(&mut self, file: File) {
        self.db.close(file);
    }

    /// Takes in the changes on disk to every file that was read or looked for.
    pub fn refresh(&mut self) {
        self.db.refresh();
    }

    /// A file as a part of the project at `root`. A root has one board: this sets it.
    pub fn module(&mut self, file: File, root: &Path, board: &'static Board) -> Module {
        Module { file, project: self.db.project(root, board) }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { db: self.db.clone() }
    }
}

/// A change came in before the answer was ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the analysis was cancelled")]
pub struct Cancelled;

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

    pub fn symbols(&self, module: Module) -> Result<Vec<Symbol>, Cancelled> {
        self.ask(|db| ide::symbols(Code::of(db, module)))
    }

    pub fn definition(&self, module: Module, offset: TextSize) -> Result<Option<Location>, Cancelled> {
        self.ask(|db| ide::definition(Code::of(db, module), offset))
    }

    pub fn hover(&self, module: Module, offset: TextSize) -> Result<Option<Hover>, Cancelled> {
        self.ask(|db| ide::hover(Code::of(db, module), offset))
    }

    /// The text that offsets refer to. See [`displayable`].
    pub fn text(&self, file: File) -> Result<String, Cancelled> {
        self.ask(|db| displayable(file.source(db)))
    }

    fn ask<T>(&self, query: impl FnOnce(&Database) -> T) -> Result<T, Cancelled> {
        salsa::Cancelled::catch(AssertUnwindSafe(|| query(&self.db))).map_err(|_| Cancelled)
    }
}
