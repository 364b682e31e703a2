//! Statements that branch: `if`, loops, `try` and `with`.

use ferrule_compiler::scope::Access;
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{
    Block, Branch, ExprId, ExprKind, For, Handler, List, Stmt, StmtKind, Try, WithItem,
};

use super::flow::{Loop, Path, Slot};
use super::lowering::Lowering;
use super::{BindingKind, Term, TermId, of_firmware};
use crate::code::last_name;
use crate::imports::{self, ImportPath, Imported};

/// Later branches of one `if` no longer learn from the tests that failed.
const MAX_NARROWING_BRANCHES: usize = 6;

impl Lowering<'_> {
    pub fn range_of(&self, block: Block) -> Option<TextRange> {
        Some(self.tree[block].first()?.range.cover(self.tree[block].last()?.range))
    }

    /// Reads code that does not run on this board, and leaves no trace of it in the flow.
    pub fn skip<T>(&mut self, range: Option<TextRange>, read: impl FnOnce(&mut Self) -> T) -> T {
        self.unreachable.extend(range);
        let (fork, continues, assigned) =
            (self.flow.fork(), self.flow.continues, self.flow.assignments.len());
        let was_unreachable = std::mem::replace(&mut self.frame.is_unreachable, true);
        let loops = std::mem::take(&mut self.frame.loops);
        self.flow.continues = true;
        let result = read(self);
        self.flow.rewind(fork);
        self.flow.assignments.truncate(assigned);
        (self.flow.continues, self.frame.is_unreachable, self.frame.loops) =
            (continues, was_unreachable, loops);
        result
    }

    fn block_if(&mut self, runs: bool, block: Block) {
        match runs {
            true => self.block(block),
            false => self.skip(self.range_of(block), |this| this.block(block)),
        }
    }

    /// Tells whether the statement can leave the block after a test of the system.
    pub fn if_statement(&mut self, stmt: &Stmt, branches: List<Branch>, otherwise: Block) -> bool {
        let (fork, mut paths) = (self.flow.fork(), Vec::new());
        let (mut is_decided, mut is_probe, mut leaves) = (false, false, false);
        for (position, &Branch { condition, body }) in self.tree[branches].iter().enumerate() {
            if is_decided {
                self.skip(Some(self.tree[condition].range), |this| this.expr(condition));
                self.block_if(false, body);
                continue;
            }
            let test = self.expr(condition);
            let truth = self.truth(condition);
            if !is_probe && self.is_probe(test) {
                is_probe = true;
                self.guarded.push(TextRange::new(self.tree[condition].range.end(), stmt.range.end()));
            }
            if truth == Some(false) {
                self.block_if(false, body);
                continue;
            }
            let inner = self.flow.fork();
            self.narrow(condition, true);
            self.block(body);
            leaves |= !self.flow.continues;
            paths.extend(self.flow.path(fork));
            self.flow.rewind(inner);
            is_decided = truth == Some(true);
            if position < MAX_NARROWING_BRANCHES {
                self.narrow(condition, false);
            }
        }
        self.block_if(!is_decided, otherwise);
        leaves |= !self.flow.continues;
        paths.extend(self.flow.leave(fork).filter(|_| !is_decided));
        self.join(paths);
        is_probe && leaves
    }

    pub fn while_statement(&mut self, stmt: &Stmt, condition: ExprId, body: Block, otherwise: Block) {
        let heads = self.start_loop(stmt.range);
        self.expr(condition);
        let (truth, inner) = (self.truth(condition), self.flow.fork());
        self.narrow(condition, true);
        self.block_if(truth != Some(false), body);
        self.jump(false);
        self.flow.rewind(inner);
        self.narrow(condition, false);
        self.end_loop(&heads, truth != Some(true), otherwise);
    }

    pub fn for_statement(&mut self, stmt: &Stmt, statement: For) {
        let iterable = self.expr(statement.iterable);
        let item =
            self.add(if statement.is_async { Term::AsyncItem(iterable) } else { Term::Item(iterable) });
        let heads = self.start_loop(stmt.range);
        let inner = self.flow.fork();
        self.assign(statement.target, item);
        self.block(statement.body);
        self.jump(false);
        self.flow.rewind(inner);
        self.end_loop(&heads, true, statement.otherwise);
    }

    /// Gives each variable that the loop assigns a union, to which later rounds will add.
    fn start_loop(&mut self, range: TextRange) -> Path {
        let all = &self.scopes.occurrences;
        let [start, end] =
            [range.start(), range.end()].map(|at| all.partition_point(|it| it.range.start() < at));
        let inside = if self.flow.afford((end - start) / 4) { &all[start..end] } else { &[] };
        let assigned = inside.iter().filter(|it| matches!(it.access, Access::Store | Access::Delete));
        let mut slots: Vec<Slot> = assigned.filter_map(|it| self.followed_slot(it.owner, it.name)).collect();
        slots.sort_unstable();
        slots.dedup();
        let heads = slots.into_iter().map(|slot| {
            let head = self.add(Term::Union(vec![self.flow.value(slot)]));
            self.flow.set(slot, head);
            (slot, head)
        });
        let heads = heads.collect();
        self.frame.loops.push(Loop { fork: self.flow.fork(), breaks: Vec::new(), continues: Vec::new() });
        heads
    }

    /// Goes to the end or the start of the innermost loop.
    pub fn jump(&mut self, is_break: bool) {
        if let Some(innermost) = self.frame.loops.last_mut() {
            let paths = if is_break { &mut innermost.breaks } else { &mut innermost.continues };
            paths.extend(self.flow.path(innermost.fork));
            self.flow.continues = false;
        }
    }

    fn end_loop(&mut self, heads: &Path, can_finish: bool, otherwise: Block) {
        let Some(Loop { fork, mut breaks, continues }) = self.frame.loops.pop() else { return };
        for (slot, value) in continues.into_iter().flatten() {
            if let Ok(at) = heads.binary_search_by_key(&slot, |it| it.0)
                && let Term::Union(values) = self.term_mut(heads[at].1)
            {
                values.push(value);
            }
        }
        self.block_if(can_finish, otherwise);
        breaks.extend(self.flow.leave(fork).filter(|_| can_finish));
        self.join(breaks);
    }

    /// Tells whether the statement can leave the block because an import failed or an attribute is missing.
    pub fn try_statement(&mut self, statement: Try) -> bool {
        let (fork, first) = (self.flow.fork(), self.flow.assignments.len());
        let handlers = &self.tree[statement.handlers];
        self.block(statement.body);
        let last = self.flow.assignments.len();
        self.block_if(self.flow.continues, statement.otherwise);
        let mut paths: Vec<_> = self.flow.leave(fork).into_iter().collect();

        let imports = |it: &Stmt| matches!(it.kind, StmtKind::Import(_) | StmtKind::ImportFrom { .. });
        let tries_import = !handlers.is_empty() && self.tree[statement.body].iter().any(imports);
        let cannot_fail = tries_import && self.tree[statement.body].iter().all(|it| self.is_sure_import(it));
        let is_probe = tries_import && !cannot_fail;
        let mut leaves = false;
        for handler in handlers {
            self.note_handled(statement.body, handler.exception);
            if cannot_fail {
                self.skip(self.range_of(handler.body), |this| this.handler(handler));
                continue;
            }
            self.interrupt(first, last);
            self.handler(handler);
            leaves |= !self.flow.continues;
            paths.extend(self.flow.leave(fork));
            self.guarded.extend(self.range_of(handler.body).filter(|_| is_probe));
        }
        self.guarded.extend(self.range_of(statement.otherwise).filter(|_| is_probe));
        if statement.finally.is_empty() {
            self.join(paths);
        } else {
            self.finally(statement.finally, first, paths);
        }
        let expects_attribute =
            |it: &Handler| it.exception.is_some_and(|it| last_name(self.tree, it) == Some("AttributeError"));
        leaves && (is_probe || statement.body.len() == 1 && handlers.iter().any(expects_attribute))
    }

    fn handler(&mut self, handler: &Handler) {
        let classes = handler.exception.map_or(TermId::UNKNOWN, |it| self.expr(it));
        if let Some(name) = handler.name {
            self.frame.whole = handler.keyword.cover(name.range);
            let caught = self.add(Term::Caught(classes));
            self.bind(name, BindingKind::Variable, caught);
        }
        self.block(handler.body);
        handler.name.inspect(|it| self.unbind(it.name));
    }

    /// The block can start at any point of the statement, but only the normal paths go on after it.
    fn finally(&mut self, block: Block, first: usize, paths: Vec<Path>) {
        let (fork, last) = (self.flow.fork(), self.flow.assignments.len());
        self.interrupt(first, last);
        self.block(block);
        let changes = self.flow.leave(fork);
        self.join(paths);
        self.flow.continues &= changes.is_some();
        let mut assigned: Vec<_> = self.flow.assignments[last..].iter().map(|it| it.0).collect();
        assigned.sort_unstable();
        for (slot, value) in changes.into_iter().flatten().filter(|it| assigned.binary_search(&it.0).is_ok())
        {
            self.flow.set(slot, value);
        }
    }

    fn note_handled(&mut self, body: Block, exception: Option<ExprId>) {
        let tree = self.tree;
        let listed = exception.as_ref().map(|it| match tree[*it].kind {
            ExprKind::Tuple { items, .. } => &tree[items],
            _ => std::slice::from_ref(it),
        });
        let name = |&it: &ExprId| {
            if let ExprKind::Name(name) = tree[it].kind { Some(tree.text(name)) } else { None }
        };
        let range = self.range_of(body);
        for name in listed.map_or(vec!["BaseException"], |it| it.iter().filter_map(name).collect()) {
            self.handled.entry(name.into()).or_default().extend(range);
        }
    }

    /// Whether the statement imports only what the firmware has.
    fn is_sure_import(&self, stmt: &Stmt) -> bool {
        let firmware = |parts| {
            let code = self.code?;
            match imports::resolve(code.db, code.module, &ImportPath::new(self.tree, 0, &self.tree[parts]))? {
                Imported::Firmware(module) => Some(module),
                _ => None,
            }
        };
        match stmt.kind {
            StmtKind::Import(modules) => {
                self.tree[modules].iter().all(|it| firmware(it.module.parts).is_some())
            }
            StmtKind::ImportFrom { level: 0, module, names, .. } => {
                let stub = firmware(module.parts).and_then(|it| of_firmware(self.board, it.name));
                let has = |stub: &super::Index, name| stub.program.globals.contains_key(self.tree.text(name));
                stub.is_some_and(|stub| self.tree[names].iter().all(|it| has(stub, it.name.name)))
            }
            _ => false,
        }
    }

    pub fn with_statement(&mut self, is_async: bool, items: List<WithItem>, body: Block) {
        for item in &self.tree[items] {
            let manager = self.expr(item.manager);
            let Some(target) = item.target else { continue };
            let method =
                self.add(Term::Attribute(manager, if is_async { "__aenter__" } else { "__enter__" }.into()));
            let entered = self.add(Term::Call(method, Box::default()));
            let value = if is_async { self.add(Term::Await(entered)) } else { entered };
            self.assign(target, value);
        }
        self.block(body);
        // The manager may swallow the exception, as those of test frameworks do.
        let raises = |it: &Stmt| matches!(it.kind, StmtKind::Raise { .. } | StmtKind::Assert { .. });
        self.flow.continues |= self.tree[body].iter().any(raises);
    }
}
