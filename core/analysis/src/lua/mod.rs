//! Lua: what is known of a file, its checks and its editor features.

pub mod checks;
mod facts;
pub mod ide;
mod infer;
mod project;
mod sharing;

use std::ops::Range;

use ferrule_boards::lua::Api;
use ferrule_lua::ast::{Span, Tree};
use ferrule_lua::scope::Scopes;
use ferrule_lua::{TokenId, TokenKind, Unit};
use text_size::TextRange;

use self::facts::Facts;
use crate::db::{Db, File, Module};

// As for Python, trees are neither compared nor all kept.
#[salsa::tracked(no_eq, lru = 64)]
fn parsed(db: &dyn Db, file: File) -> (Unit, Facts) {
    let unit = Unit::of_file(file.source(db));
    db.unwind_if_revision_cancelled();
    let facts = Facts::of(&unit);
    (unit, facts)
}

/// A Lua file as a part of its project.
#[derive(Clone, Copy)]
pub struct Script<'db> {
    db: &'db dyn Db,
    module: Module,
    api: &'static Api,
    source: &'db [u8],
    unit: &'db Unit,
    tree: &'db Tree,
    scopes: &'db Scopes,
    facts: &'db Facts,
}

impl<'db> Script<'db> {
    pub fn of(db: &'db dyn Db, module: Module) -> Self {
        let (unit, facts) = parsed(db, module.file);
        let (api, source) = (module.project.board(db).lua(), module.file.source(db));
        Self { db, module, api, source, unit, tree: &unit.tree, scopes: &unit.scopes, facts }
    }

    fn file(&self) -> File {
        self.module.file
    }

    fn sibling(&self, file: File) -> Self {
        if file == self.file() { *self } else { Self::of(self.db, Module { file, ..self.module }) }
    }

    fn kind(&self, token: TokenId) -> TokenKind {
        self.tree.token(token).kind
    }

    fn is_indexed_or_called(&self, token: TokenId) -> bool {
        use TokenKind::*;
        matches!(self.kind(token + 1), LParen | LBrace | String | Dot | Colon | LBracket)
    }

    fn range(&self, token: TokenId) -> TextRange {
        self.tree.token(token).range
    }

    fn written(&self, range: TextRange) -> String {
        crate::displayable(&self.source[Range::from(range)])
    }

    /// The source of a few tokens on one line, or `None` if there is much of it.
    fn brief(&self, span: Span) -> Option<String> {
        let range = Some(self.tree.range(span)).filter(|it| it.len() <= 80.into())?;
        Some(self.written(range)).filter(|it| !it.contains(['\r', '\n']))
    }
}

/// A file's path for a message: from the project's root, if it is inside.
fn shown_path(db: &dyn Db, module: Module, file: File) -> String {
    let Some(path) = file.path(db) else { return "this file".to_owned() };
    path.strip_prefix(module.project.root(db)).unwrap_or(path).to_string_lossy().replace('\\', "/")
}
