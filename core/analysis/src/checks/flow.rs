//! Follows one scope's statements, to find where a name is read though nothing can have given it a value.

use ferrule_compiler::scope::{Access, Occurrence, ScopeId};
use ferrule_syntax::ast::{Block, ExprId, Stmt, StmtKind, Try};
use ferrule_syntax::{Symbol, TextRange, TokenKind};
use rustc_hash::FxHashMap;

use super::syntax::{block_range, catches, occurrences_in};
use crate::code::Code;

/// A bit for each name that is followed. Names past the last bit are not.
type Names = u128;

/// The names that may have a value, or `None` where no code runs.
type State = Option<Names>;

pub struct UnboundRead<'db> {
    pub occurrence: &'db Occurrence,
    pub was_deleted: bool,
}

/// `names` are those to follow, each with whether it has a value at the start.
pub fn unbound_reads<'db>(
    code: &Code<'db>,
    scope: ScopeId,
    body: Block,
    names: impl Iterator<Item = (Symbol, bool)>,
) -> Vec<UnboundRead<'db>> {
    let mut flow = Flow {
        code,
        scope,
        bits: FxHashMap::default(),
        deleted: 0,
        looping: 0,
        excused: 0,
        skips: false,
        found: Vec::new(),
    };
    let mut bound = 0;
    for ((symbol, has_value), position) in names.zip(0..Names::BITS) {
        flow.bits.insert(symbol, 1 << position);
        bound |= Names::from(has_value) << position;
    }
    if !flow.bits.is_empty() {
        flow.block(body, bound);
    }
    flow.found
}

struct Flow<'a, 'db> {
    code: &'a Code<'db>,
    scope: ScopeId,
    bits: FxHashMap<Symbol, Names>,
    deleted: Names,
    /// What the loops around this place assign. A loop is followed for its first round only.
    looping: Names,
    /// What a later round may have assigned by the first time that this place runs.
    excused: Names,
    /// Whether the innermost loop has had a `continue`.
    skips: bool,
    found: Vec<UnboundRead<'db>>,
}

impl<'db> Flow<'_, 'db> {
    fn block(&mut self, block: Block, bound: Names) -> State {
        self.code.tree[block].iter().try_fold(bound, |bound, stmt| self.statement(stmt, bound))
    }

    /// Follows code that may not run in a loop's first round.
    fn maybe<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let excused = self.excused;
        self.excused |= self.looping;
        let result = follow(self);
        self.excused = excused;
        result
    }

    fn statement(&mut self, stmt: &Stmt, mut bound: Names) -> State {
        let tree = self.code.tree;
        match stmt.kind {
            StmtKind::Assign { value, .. } | StmtKind::AnnAssign { value: Some(value), .. } => {
                bound = self.expression(value, bound);
                Some(self.span(TextRange::new(stmt.range.start(), tree[value].range.start()), bound))
            }
            StmtKind::AugAssign { .. } => {
                self.read(stmt.range, bound | self.walrus_targets(stmt));
                Some(bound | self.mentioned(stmt.range, Access::Store))
            }
            StmtKind::Delete(_) => {
                self.read(stmt.range, bound);
                Some(self.delete(self.mentioned(stmt.range, Access::Delete), bound))
            }
            StmtKind::Return(_) | StmtKind::Raise { .. } | StmtKind::Break | StmtKind::Continue => {
                self.span(stmt.range, bound);
                self.skips |= stmt.kind == StmtKind::Continue;
                None
            }
            StmtKind::If { branches, otherwise } => {
                bound = self.expression(tree[branches].first()?.condition, bound);
                self.maybe(|flow| {
                    let mut after = None;
                    for (index, branch) in tree[branches].iter().enumerate() {
                        if index > 0 {
                            bound = flow.expression(branch.condition, bound);
                        }
                        after = join(after, flow.block(branch.body, bound));
                    }
                    join(after, flow.block(otherwise, bound))
                })
            }
            StmtKind::While { condition, body, otherwise } => {
                bound = self.expression(condition, bound);
                self.repeat(body, otherwise, bound)
            }
            StmtKind::For(it) => {
                bound = self.expression(it.iterable, bound);
                self.repeat(
                    it.body,
                    it.otherwise,
                    bound | self.mentioned(tree[it.target].range, Access::Store),
                )
            }
            StmtKind::Try(it) => self.attempt(stmt, &it, bound),
            StmtKind::With { items, body, .. } => {
                for item in &tree[items] {
                    bound = self.expression(item.manager, bound);
                    bound = item.target.map_or(bound, |target| self.expression(target, bound));
                }
                self.block(body, bound);
                // The manager may swallow an exception from any line.
                Some(bound | self.mentioned(stmt.range, Access::Store))
            }
            _ => Some(self.span(stmt.range, bound)),
        }
    }

    fn repeat(&mut self, body: Block, otherwise: Block, bound: Names) -> State {
        let assigned = self.assigned_in(body);
        self.maybe(|flow| {
            let outer = (flow.looping, std::mem::take(&mut flow.skips));
            flow.looping |= assigned;
            flow.block(body, bound);
            (flow.looping, flow.skips) = outer;
            flow.block(otherwise, bound | assigned);
        });
        Some(bound | assigned | self.assigned_in(otherwise))
    }

    fn attempt(&mut self, stmt: &Stmt, it: &Try, bound: Names) -> State {
        let (code, handlers) = (self.code, &self.code.tree[it.handlers]);
        let after = self.maybe(|flow| {
            let excused = flow.excused;
            if handlers.iter().any(|handler| catches(code, handler, &["NameError", "UnboundLocalError"])) {
                flow.excused = Names::MAX;
            }
            let completed = flow.block(it.body, bound);
            flow.excused = excused;
            let mut after = completed.and_then(|bound| flow.block(it.otherwise, bound));
            let interrupted = bound | flow.assigned_in(it.body);
            for handler in handlers {
                let caught = handler.name.map_or(0, |it| flow.bit(it.name));
                let handled = flow.block(handler.body, interrupted | caught);
                after = join(after, handled.map(|bound| flow.delete(caught, bound)));
            }
            after
        });
        self.block(it.finally, bound | self.mentioned(stmt.range, Access::Store))?;
        after.map(|bound| bound | self.assigned_in(it.finally))
    }

    fn expression(&mut self, expr: ExprId, bound: Names) -> Names {
        self.span(self.code.tree[expr].range, bound)
    }

    /// Takes assignments to come first, since `:=` can be anywhere.
    fn span(&mut self, range: TextRange, bound: Names) -> Names {
        let bound = bound | self.mentioned(range, Access::Store);
        self.read(range, bound);
        bound
    }

    fn walrus_targets(&self, stmt: &Stmt) -> Names {
        let StmtKind::AugAssign { value, .. } = stmt.kind else { return 0 };
        self.mentioned(self.code.tree[value].range, Access::Store)
    }

    fn read(&mut self, range: TextRange, bound: Names) {
        let skipped = if self.skips { self.looping } else { 0 };
        let mut has_choice = None;
        for occurrence in self.own_occurrences(range).filter(|it| it.access == Access::Load && it.evaluated) {
            let bit = self.bit(occurrence.name) & !(bound | self.excused | skipped);
            let short_circuits = || {
                let mut tokens = self.code.tree.tokens_in(range).iter();
                tokens.any(|it| matches!(it.kind, TokenKind::If | TokenKind::And | TokenKind::Or))
            };
            if bit != 0 && (bit & self.looping == 0 || !*has_choice.get_or_insert_with(short_circuits)) {
                self.found.push(UnboundRead { occurrence, was_deleted: bit & self.deleted != 0 });
            }
        }
    }

    fn delete(&mut self, names: Names, bound: Names) -> Names {
        self.deleted |= names;
        bound & !names
    }

    fn assigned_in(&self, block: Block) -> Names {
        block_range(self.code, block).map_or(0, |range| self.mentioned(range, Access::Store))
    }

    fn mentioned(&self, range: TextRange, access: Access) -> Names {
        let occurrences = self.own_occurrences(range).filter(|it| it.access == access);
        occurrences.fold(0, |names, it| names | self.bit(it.name))
    }

    fn own_occurrences(&self, range: TextRange) -> impl Iterator<Item = &'db Occurrence> + use<'db> {
        let scope = self.scope;
        occurrences_in(self.code, range).iter().filter(move |it| it.scope == scope)
    }

    fn bit(&self, name: Symbol) -> Names {
        self.bits.get(&name).copied().unwrap_or(0)
    }
}

fn join(a: State, b: State) -> State {
    a.zip(b).map(|(a, b)| a | b).or(a).or(b)
}
