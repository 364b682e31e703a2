//! Blocks, simple statements, imports and the targets of assignments.

use ferrule_syntax::ast::{
    Block, DottedName, ExprId, ExprKind, Ident, ImportedName, Stmt, StmtKind, TrailerKind,
};
use ferrule_syntax::{Symbol, TextRange};

use super::lowering::Lowering;
use super::{ANY_NAME, BindingKind, Literal, Name, Store, Term, TermId};
use crate::imports::ImportPath;

impl Lowering<'_> {
    pub fn block(&mut self, block: Block) {
        self.statements(&self.tree[block]);
    }

    fn statements(&mut self, all: &[Stmt]) {
        let Some(last) = all.last() else { return };
        let mut undocumented = self.index.sites.len();
        for (position, stmt) in all.iter().enumerate() {
            if !self.flow.continues {
                let read = |this: &mut Self| {
                    for stmt in &all[position..] {
                        this.flow.continues = true;
                        this.statement(stmt);
                    }
                };
                return self.skip(Some(stmt.range.cover(last.range)), read);
            }
            let sites = self.index.sites.len();
            if self.statement(stmt) {
                self.guarded.push(TextRange::new(stmt.range.end(), last.range.end().max(stmt.range.end())));
            }
            match stmt.kind {
                StmtKind::AnnAssign { .. } if self.index.program.is_stub => {}
                StmtKind::Assign { .. } | StmtKind::AnnAssign { .. } => undocumented = sites,
                kind => {
                    self.document(kind, undocumented);
                    undocumented = self.index.sites.len();
                }
            }
        }
    }

    /// A string documents the assignment before it, or in a stub the run of annotated names.
    fn document(&mut self, statement: StmtKind, first_site: usize) {
        if let StmtKind::Expr(value) = statement
            && let ExprKind::Str(text) = self.tree[value].kind
            && first_site < self.index.sites.len()
        {
            let text = Name::from(self.tree.text(text));
            self.index.sites[first_site..].iter_mut().for_each(|it| it.1.docstring = Some(text.clone()));
        }
    }

    /// Tells whether what follows in the block runs only after a test of the system.
    fn statement(&mut self, stmt: &Stmt) -> bool {
        let tree = self.tree;
        self.frame.whole = stmt.range;
        match stmt.kind {
            StmtKind::Expr(value) => {
                let value = self.expr(value);
                self.flow.continues &= !self.never_returns(value);
            }
            StmtKind::Assign { targets, value } => {
                let value = self.expr(value);
                tree[targets].iter().for_each(|&target| self.assign(target, value));
            }
            StmtKind::AugAssign { target, op, value } => {
                let (old, operand) = (self.expr(target), self.expr(value));
                let new = self.add(Term::Binary(op, old, operand));
                if let ExprKind::Name(name) = tree[target].kind {
                    self.bind(Ident { name, range: tree[target].range }, BindingKind::Variable, new);
                }
            }
            StmtKind::AnnAssign { target, annotation, value } => self.annotated(target, annotation, value),
            StmtKind::Delete(target) => self.delete(target),
            StmtKind::Pass | StmtKind::Global(_) | StmtKind::Nonlocal(_) => {}
            StmtKind::Break | StmtKind::Continue => self.jump(stmt.kind == StmtKind::Break),
            StmtKind::Return(value) => {
                let value =
                    if let Some(it) = value { self.expr(it) } else { self.add(Term::Literal(Literal::None)) };
                self.frame.returns.extend(Some(value).filter(|_| !self.frame.is_unreachable));
                self.flow.continues = false;
            }
            StmtKind::Raise { exception, cause } => {
                exception.into_iter().chain(cause).for_each(|it| _ = self.expr(it));
                self.flow.continues = false;
            }
            StmtKind::Assert { condition, message } => {
                let test = self.expr(condition);
                message.inspect(|&it| _ = self.expr(it));
                self.narrow(condition, true);
                self.flow.continues &= self.truth(condition) != Some(false);
                return self.is_probe(test);
            }
            StmtKind::Import(modules) => tree[modules].iter().for_each(|it| self.import(it.module, it.alias)),
            StmtKind::ImportFrom { level, module, names, star } => {
                let module = self.module(level, &tree[module.parts]).1;
                tree[names].iter().for_each(|it| self.import_name(module, it));
                star.inspect(|_| self.import_all(module));
            }
            StmtKind::If { branches, otherwise } => return self.if_statement(stmt, branches, otherwise),
            StmtKind::While { condition, body, otherwise } => {
                self.while_statement(stmt, condition, body, otherwise)
            }
            StmtKind::For(statement) => self.for_statement(stmt, statement),
            StmtKind::Try(statement) => return self.try_statement(statement),
            StmtKind::With { is_async, items, body } => self.with_statement(is_async, items, body),
            StmtKind::Function(function) => self.function(stmt, function),
            StmtKind::Class(class) => self.class(stmt, class),
            StmtKind::Invalid(body) => {
                let fork = self.flow.fork();
                self.block(body);
                let paths = self.flow.leave(fork).into_iter().chain([Vec::new()]).collect();
                self.join(paths);
            }
        }
        false
    }

    fn never_returns(&self, value: TermId) -> bool {
        let Term::Call(callee, _) = *self.term(value) else { return false };
        matches!(
            self.dotted_name(callee),
            Some(("sys" | "usys", "exit") | ("machine" | "umachine", "reset" | "soft_reset"))
        )
    }

    fn annotated(&mut self, target: ExprId, annotation: ExprId, value: Option<ExprId>) {
        let (annotation, given) = (self.annotation(annotation), value.map(|it| self.expr(it)));
        let declared = match given {
            Some(it) if matches!(self.term(it), Term::Fact(_)) => it,
            _ => self.add(Term::Declared(annotation, given.unwrap_or(TermId::UNKNOWN))),
        };
        match self.tree[target].kind {
            ExprKind::Name(name) if given.is_none() && !self.index.program.is_stub => {
                // In a class it is the usual way to describe an attribute that is set elsewhere.
                let ident = Ident { name, range: self.tree[target].range };
                if self.receivers.contains_key(&self.frame.scope) {
                    self.declare_name(ident, BindingKind::Variable, declared, self.site(ident.range));
                }
                self.index.exprs[target.index()].term = declared;
            }
            _ => self.assign(target, declared),
        }
    }

    pub fn assign(&mut self, target: ExprId, value: TermId) {
        let tree = self.tree;
        match tree[target].kind {
            ExprKind::Name(name) => {
                let range = tree[target].range;
                match self.constants.get(&name) {
                    Some(&(at, fact)) if at == range.start() => {
                        self.bind(Ident { name, range }, BindingKind::Constant, fact)
                    }
                    _ => self.bind(Ident { name, range }, BindingKind::Variable, value),
                };
            }
            ExprKind::Tuple { items, .. } | ExprKind::List(items) => {
                let star = tree[items].iter().position(|&it| matches!(tree[it].kind, ExprKind::Starred(_)));
                for (position, &item) in tree[items].iter().enumerate() {
                    let from_end = if star.is_some_and(|it| it < position) { items.len() } else { 0 };
                    let share = match tree[item].kind {
                        ExprKind::Starred(_) => Term::Literal(Literal::Any("list")),
                        _ => Term::Unpacked(value, position as i32 - from_end as i32),
                    };
                    let share = self.add(share);
                    self.assign(item, share);
                }
            }
            ExprKind::Starred(inner) => self.assign(inner, value),
            ExprKind::Chain { trailers, .. } => {
                let whole = self.expr(target);
                let receiver = self.index.step(target, trailers.len() - 1);
                match tree[trailers][trailers.len() - 1].kind {
                    TrailerKind::Attribute(ident) => {
                        if matches!(self.term(value), Term::Collection(..)) {
                            self.held.entry(whole).or_insert(value);
                        }
                        let name = self.name(ident.name);
                        self.store(receiver, name, value, ident.range);
                    }
                    TrailerKind::Index(key) => {
                        self.additions.push((receiver, Some(self.index.term(key)), value))
                    }
                    TrailerKind::Call(_) => {}
                }
            }
            _ => _ = self.expr(target),
        }
        self.index.exprs[target.index()].term = value;
    }

    pub fn store(&mut self, receiver: TermId, name: Name, value: TermId, range: TextRange) {
        let shown = if *name == *ANY_NAME { "".into() } else { name.clone() };
        let binding = self.binding(shown, BindingKind::Attribute, value, self.site(range));
        if let Term::Receiver(class) = *self.term(self.sole_value(receiver))
            && let Term::Class(class) = self.term_mut(class)
        {
            class.attributes.entry(name).or_default().push(binding);
        } else {
            self.index.program.stores.entry(name).or_default().push(Store { receiver, binding });
        }
    }

    fn delete(&mut self, target: ExprId) {
        match self.tree[target].kind {
            ExprKind::Tuple { items, .. } | ExprKind::List(items) => {
                self.tree[items].iter().for_each(|&it| self.delete(it));
            }
            kind => {
                self.expr(target);
                if let ExprKind::Name(name) = kind {
                    self.unbind(name);
                }
            }
        }
    }

    pub fn unbind(&mut self, name: Symbol) {
        if let Some(slot) = self.slot(name) {
            self.flow.assign(slot, TermId::UNBOUND);
        }
    }

    /// Gives the first and the last module on a path.
    fn module(&mut self, level: u32, parts: &[Ident]) -> (TermId, TermId) {
        let mut terms = Vec::new();
        // No real path is this long, and each part costs as much as all before it.
        for length in parts.len().min(1)..=parts.len().min(32) {
            let term = self.add(Term::Import(Box::new(ImportPath::new(self.tree, level, &parts[..length]))));
            self.index.imports.extend(parts[..length].last().map(|it| (it.range, term)));
            terms.push(term);
        }
        (terms[0], terms.get(parts.len().saturating_sub(1)).copied().unwrap_or(TermId::UNKNOWN))
    }

    fn import(&mut self, module: DottedName, alias: Option<Ident>) {
        let parts = &self.tree[module.parts];
        let (first, last) = self.module(0, parts);
        if let Some((name, module)) = alias.map(|it| (it, last)).or(parts.first().map(|&it| (it, first))) {
            self.bind(name, BindingKind::Import, module);
        }
    }

    fn import_name(&mut self, module: TermId, imported: &ImportedName) {
        let name = self.name(imported.name.name);
        let member = self.add(Term::ImportFrom(module, name));
        self.index.imports.push((imported.name.range, member));
        let value = self.special_member(member);
        // A stub passes on only what it imports with `as`.
        let is_private = self.index.program.is_stub && imported.alias.is_none();
        self.bind(imported.alias.unwrap_or(imported.name), BindingKind::Import, value);
        if is_private {
            self.private.push(imported.name.name);
        }
    }

    /// Any variable so far may be a default that the import replaces.
    fn import_all(&mut self, module: TermId) {
        self.index.program.stars.push(module);
        if !self.flow.afford(self.variables.len()) {
            return;
        }
        for slot in 0..self.variables.len() {
            let (name, value) = (self.variables[slot].name, self.flow.value(slot));
            if matches!(self.term(value), Term::Literal(_) | Term::Collection(..) | Term::Tuple(_)) {
                let imported = self.inherit(name);
                let either = self.union(vec![value, imported]);
                self.flow.assign(slot, either);
                if let Term::Variable(bindings) = self.term_mut(self.variables[slot].term) {
                    bindings.push(imported);
                }
            }
        }
    }
}
