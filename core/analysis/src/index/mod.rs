//! Turns one file into [`Term`]s, with its control flow worked in. No other file's text is read, so no query here
//! can be part of a cycle.

mod condition;
mod control;
mod definition;
mod dynamic;
mod expression;
mod flow;
mod lowering;
mod prune;
mod statement;
mod term;

use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use ferrule_boards::Board;
use ferrule_compiler::Profile;
use ferrule_compiler::scope::ScopeId;
use ferrule_syntax::ast::ExprId;
use ferrule_syntax::{Mode, Options, Symbol, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use self::lowering::Lowering;
pub use self::prune::{exports, origins};
pub use self::term::*;
use crate::code::Code;
use crate::db::{Db, File, Module, Project};
use crate::ranges::Ranges;

/// A program, and how it relates to the text.
pub struct Index {
    pub program: Program,
    exprs: Vec<ExprEntry>,
    /// For each chain, the terms of its base and of each longer part.
    steps: Vec<TermId>,
    scopes: Vec<TermId>,
    variables: FxHashMap<(ScopeId, Symbol), TermId>,
    /// Sorted. The module's own is under `TermId::UNKNOWN`.
    sites: Vec<(TermId, Site)>,
    /// The names in import statements that bind nothing themselves.
    pub imports: Vec<(TextRange, TermId)>,
    pub unreachable: Ranges,
    pub guarded: Ranges,
    /// The bodies of `try` statements, by the names that their handlers give.
    pub handled: FxHashMap<Name, Ranges>,
    pub probed: FxHashSet<Name>,
}

#[derive(Clone, Copy)]
struct ExprEntry {
    term: TermId,
    first_step: u32,
}

/// Where a definition is written.
#[derive(Clone)]
pub struct Site {
    pub name: TextRange,
    pub whole: TextRange,
    pub owner: ScopeId,
    pub body: Option<ScopeId>,
    pub docstring: Option<Name>,
}

impl Index {
    pub fn term(&self, expr: ExprId) -> TermId {
        self.exprs[expr.index()].term
    }

    pub fn step(&self, chain: ExprId, position: usize) -> TermId {
        let first = self.exprs[chain.index()].first_step as usize;
        self.steps.get(first.saturating_add(position)).copied().unwrap_or(TermId::UNKNOWN)
    }

    pub fn of_scope(&self, scope: ScopeId) -> TermId {
        self.scopes[scope.index()]
    }

    /// The `Variable`, if anything gives it a value.
    pub fn variable(&self, owner: ScopeId, name: Symbol) -> Option<TermId> {
        self.variables.get(&(owner, name)).copied()
    }

    pub fn site(&self, id: TermId) -> Option<&Site> {
        self.sites.binary_search_by_key(&id, |it| it.0).ok().map(|at| &self.sites[at].1)
    }
}

// Like trees, these differ after any edit.
#[salsa::tracked(no_eq, lru = 64)]
pub fn of_file(db: &dyn Db, file: File, project: Project) -> Index {
    let code = Code::of(db, Module { file, project });
    let lowering =
        Lowering::new(Source::File(file), code.source, code.tree, code.scopes, code.board, Some(code));
    let mut index = lowering.run();
    index.program.makes_globals = dynamic::makes_globals(&code);
    index
}

/// Each stub is read once, when first needed, and kept for good.
pub fn of_firmware(board: &'static Board, module: &'static str) -> Option<&'static Index> {
    type Slots = FxHashMap<(&'static str, &'static str), &'static OnceLock<Option<Index>>>;
    static SLOTS: LazyLock<Mutex<Slots>> = LazyLock::new(Mutex::default);
    let mut slots = SLOTS.lock().unwrap_or_else(PoisonError::into_inner);
    let slot = *slots.entry((board.name, module)).or_insert_with(|| Box::leak(Box::default()));
    drop(slots);
    let read = || {
        let (text, profile) = (board.module(module)?.stub(), Profile::for_board(board));
        let tree = ferrule_syntax::parse(text, Options { stub: true, ..profile.parse_options(Mode::File) });
        let scopes = ferrule_compiler::check(&tree, &profile).scopes;
        let mut index =
            Lowering::new(Source::Firmware(module), text.as_bytes(), &tree, &scopes, board, None).run();
        // Nothing asks about a stub's own text, apart from its definitions.
        (index.exprs, index.steps, index.variables) = Default::default();

        Some(index)
    };
    slot.get_or_init(read).as_ref()
}
