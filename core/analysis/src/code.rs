//! A module as the compiler sees it: its tree, its scopes and its errors.

use std::sync::Arc;

use ferrule_boards::Board;
use ferrule_compiler::scope::{Access, Occurrence, ScopeId, Scopes};
use ferrule_compiler::{Checked, CompileError, Mode, Profile, viper};
use ferrule_syntax::ast::{ExprId, ExprKind, Function, Ident, Stmt, StmtKind, TrailerKind};
use ferrule_syntax::{Symbol, TextRange, TextSize, Token, Tree};

use crate::db::{Db, File, Module, Project};
use crate::source::displayable;

// Trees are large and differ after any edit, so they are neither compared nor all kept.
#[salsa::tracked(no_eq, lru = 64)]
fn compiled(db: &dyn Db, file: File, project: Project) -> (Tree, Checked) {
    let profile = Profile::for_board(project.board(db));
    let options = ferrule_syntax::Options { stub: file.is_stub(db), ..profile.parse_options(Mode::File) };
    let mut tree = ferrule_syntax::parse(file.source(db), options);
    tree.tokens.shrink_to_fit();
    db.unwind_if_revision_cancelled();
    let checked = ferrule_compiler::check(&tree, &profile);
    (tree, checked)
}

#[derive(Clone, Copy)]
pub struct Code<'db> {
    pub db: &'db dyn Db,
    pub module: Module,
    pub board: &'static Board,
    pub source: &'db [u8],
    pub tree: &'db Tree,
    pub scopes: &'db Scopes,
    pub errors: &'db [CompileError],
    pub viper_types: &'db [(ScopeId, Arc<viper::Types>)],
}

impl<'db> Code<'db> {
    pub fn of(db: &'db dyn Db, module: Module) -> Self {
        let (tree, Checked { errors, scopes, viper_types }) = compiled(db, module.file, module.project);
        let (board, source) = (module.project.board(db), module.file.source(db));
        Self { db, module, board, source, tree, scopes, errors, viper_types }
    }

    /// Another file of the same project.
    pub fn sibling(&self, file: File) -> Self {
        Self::of(self.db, Module { file, ..self.module })
    }

    pub fn file_name(&self) -> Option<&'db str> {
        self.module.file.path(self.db).as_deref()?.file_name()?.to_str()
    }

    /// The source of a range, on one line.
    pub fn excerpt(&self, range: TextRange) -> String {
        let text = displayable(&self.source[std::ops::Range::from(range)]);
        let lines: Vec<_> = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
        lines.join(" ")
    }

    /// The name that the cursor is in or just after.
    pub fn occurrence_at(&self, offset: TextSize) -> Option<&'db Occurrence> {
        let all = &self.scopes.occurrences;
        let before = &all[..all.partition_point(|it| it.range.start() <= offset)];
        before.last().filter(|it| it.range.contains_inclusive(offset))
    }

    pub fn token_at(&self, offset: TextSize) -> Option<&'db Token> {
        let tokens = &self.tree.tokens;
        tokens
            .get(tokens.partition_point(|it| it.range.end() <= offset))
            .filter(|it| it.range.contains(offset))
    }

    /// The occurrences that give a name a value, in the order of the text. `+=` needs one, and is not among them.
    pub fn bindings(&self) -> impl Iterator<Item = &'db Occurrence> + use<'db> {
        self.scopes.occurrences.chunk_by(|a, b| a.range == b.range).filter_map(|same| match same {
            [only] if matches!(only.access, Access::Store | Access::Parameter) => Some(only),
            _ => None,
        })
    }

    /// The names that the module's own code makes global.
    pub fn globals(&self) -> impl Iterator<Item = Symbol> + use<'db> {
        self.bindings().filter(|it| it.owner == ScopeId::MODULE).map(|it| it.name)
    }

    /// The text of an expression that is one name.
    pub fn name(&self, expr: ExprId) -> Option<&'db str> {
        if let ExprKind::Name(name) = self.tree[expr].kind { Some(self.tree.text(name)) } else { None }
    }

    pub fn has_decorator(&self, function: &Function, name: &str) -> bool {
        self.tree[function.decorators].iter().any(|&decorator| last_name(self.tree, decorator) == Some(name))
    }

    /// Calls `visit` with each name, attribute or item that a statement assigns with `=`, or annotates.
    pub fn each_assigned(&self, stmt: &Stmt, visit: &mut impl FnMut(ExprId)) {
        match stmt.kind {
            StmtKind::Assign { targets, .. } => {
                self.tree[targets].iter().for_each(|&it| self.each_item(it, visit))
            }
            StmtKind::AnnAssign { target, .. } => self.each_item(target, visit),
            _ => {}
        }
    }

    /// Calls `visit` with the items of nested tuples and lists, or with any other expression itself.
    pub fn each_item(&self, expr: ExprId, visit: &mut impl FnMut(ExprId)) {
        match self.tree[expr].kind {
            ExprKind::Tuple { .. } | ExprKind::List(_) | ExprKind::Starred(_) => {
                self.tree.each_child_of_expr(expr, |part| self.each_item(part, visit));
            }
            _ => visit(expr),
        }
    }
}

pub fn attribute(trailer: TrailerKind) -> Option<Ident> {
    if let TrailerKind::Attribute(ident) = trailer { Some(ident) } else { None }
}

/// The last name in a dotted name that may be called, such as `asm_pio` in `rp2.asm_pio()`.
pub fn last_name(tree: &Tree, expr: ExprId) -> Option<&str> {
    match tree[expr].kind {
        ExprKind::Name(name) => Some(tree.text(name)),
        ExprKind::Chain { base, trailers } => {
            let attribute = tree[trailers].iter().rev().find_map(|trailer| attribute(trailer.kind));
            attribute.map(|it| tree.text(it.name)).or_else(|| last_name(tree, base))
        }
        _ => None,
    }
}
