//! The state of one pass over a file, and its variables.

use std::collections::{BTreeMap, VecDeque};

use ferrule_boards::Board;
use ferrule_compiler::Constant;
use ferrule_compiler::scope::{Access, ScopeId, ScopeKind, Scopes};
use ferrule_syntax::ast::{Block, Ident};
use ferrule_syntax::{Symbol, TextRange, TextSize, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Loop, Slot};
use super::*;

/// Longer strings are just strings.
const MAX_LITERAL_BYTES: usize = 64;

pub struct Lowering<'a> {
    pub source: &'a [u8],
    pub tree: &'a Tree,
    pub scopes: &'a Scopes,
    pub board: &'static Board,
    /// `None` for the firmware's stubs.
    pub code: Option<Code<'a>>,
    pub index: Index,
    /// For each term, whether `Unbound` is among its alternatives.
    pub may_be_unbound: Vec<bool>,
    names: Vec<Option<Name>>,
    slots: FxHashMap<(ScopeId, Symbol), Slot>,
    pub variables: Vec<Variable>,
    /// Where each `const()` is declared, and its value.
    pub constants: FxHashMap<Symbol, (TextSize, TermId)>,
    /// Terms that are worth making only once, by what they are made of.
    pub attributes: FxHashMap<(TermId, Symbol), TermId>,
    inherited: FxHashMap<Symbol, TermId>,
    scopes_by_range: FxHashMap<TextRange, ScopeId>,
    pub flow: Flow,
    pub frame: Frame,
    /// Bodies wait until the code around them is done, since they see its final variables.
    pub deferred: VecDeque<(ScopeId, bool)>,
    /// The `Receiver` of each class.
    pub receivers: FxHashMap<ScopeId, TermId>,
    /// Containers that were stored as attributes, and what was put in those: holder, key and item.
    pub held: FxHashMap<TermId, TermId>,
    pub additions: Vec<(TermId, Option<TermId>, TermId)>,
    /// What a stub imports for its own use.
    pub private: Vec<Symbol>,
    pub unreachable: Vec<TextRange>,
    pub guarded: Vec<TextRange>,
    pub handled: FxHashMap<Name, Vec<TextRange>>,
}

pub struct Variable {
    pub owner: ScopeId,
    pub name: Symbol,
    /// The `Variable` term.
    pub term: TermId,
    /// How often the text assigns it, and whether another function is among those that do.
    pub assignments: u32,
    pub is_shared: bool,
    /// From code that does not run here. They count only if there are no others.
    unreachable_bindings: Vec<TermId>,
}

/// What belongs to the function being read.
pub struct Frame {
    pub function: ScopeId,
    /// The function, or a class or comprehension in it.
    pub scope: ScopeId,
    pub is_unreachable: bool,
    /// In a PIO program, where the module's globals cannot be seen.
    pub hides_globals: bool,
    /// In an annotation, which may name what is defined later.
    pub in_annotation: bool,
    pub loops: Vec<Loop>,
    pub returns: Vec<TermId>,
    pub yields: Vec<TermId>,
    /// The range of the statement or parameter.
    pub whole: TextRange,
}

impl Frame {
    pub fn new(function: ScopeId, hides_globals: bool) -> Self {
        Self {
            function,
            scope: function,
            is_unreachable: false,
            hides_globals,
            in_annotation: false,
            loops: Vec::new(),
            returns: Vec::new(),
            yields: Vec::new(),
            whole: TextRange::default(),
        }
    }
}

impl<'a> Lowering<'a> {
    pub fn new(
        origin: Source,
        source: &'a [u8],
        tree: &'a Tree,
        scopes: &'a Scopes,
        board: &'static Board,
        code: Option<Code<'a>>,
    ) -> Self {
        let mut terms = Vec::with_capacity(tree.exprs().len() + 2);
        terms.extend([Term::Unknown, Term::Unbound]);
        let program = Program {
            source: origin,
            is_stub: code.is_none_or(|it| it.module.file.is_stub(it.db)),
            terms,
            globals: BTreeMap::new(),
            stores: BTreeMap::new(),
            subclasses: Vec::new(),
            stars: Vec::new(),
            makes_globals: false,
            has_syntax_errors: !tree.errors.is_empty(),
        };
        let unread = ExprEntry { term: TermId::UNKNOWN, first_step: u32::MAX };
        let index = Index {
            program,
            exprs: vec![unread; tree.exprs().len()],
            steps: Vec::new(),
            scopes: vec![TermId::UNKNOWN; scopes.iter().len()],
            variables: FxHashMap::default(),
            sites: Vec::new(),
            imports: Vec::new(),
            unreachable: Ranges::from_iter([]),
            guarded: Ranges::from_iter([]),
            handled: FxHashMap::default(),
            probed: FxHashSet::default(),
        };
        Self {
            source,
            tree,
            scopes,
            board,
            code,
            index,
            may_be_unbound: vec![false, true],
            names: vec![None; tree.symbols.count()],
            slots: FxHashMap::default(),
            variables: Vec::new(),
            constants: FxHashMap::default(),
            attributes: FxHashMap::default(),
            inherited: FxHashMap::default(),
            scopes_by_range: scopes.iter().skip(1).map(|(id, scope)| (scope.range, id)).collect(),
            flow: Flow::new(tree.tokens.len()),
            frame: Frame::new(ScopeId::MODULE, false),
            deferred: VecDeque::new(),
            receivers: FxHashMap::default(),
            held: FxHashMap::default(),
            additions: Vec::new(),
            private: Vec::new(),
            unreachable: Vec::new(),
            guarded: Vec::new(),
            handled: FxHashMap::default(),
        }
    }

    pub fn run(mut self) -> Index {
        let site = Site { docstring: self.docstring(self.tree.body), ..self.site(TextRange::default()) };
        self.index.sites.push((TermId::UNKNOWN, site));
        self.declare();
        let start = self.flow.fork();
        self.block(self.tree.body);
        self.flow.rewind(start);
        while let Some((scope, hides_globals)) = self.deferred.pop_front() {
            self.code.inspect(|it| it.db.unwind_if_revision_cancelled());
            self.body(scope, hides_globals);
        }
        self.fill_containers();
        self.publish_variables();
        self.index.program.terms.shrink_to_fit();
        self.index.steps.shrink_to_fit();
        self.index.sites.shrink_to_fit();
        Index {
            unreachable: self.unreachable.into_iter().collect(),
            guarded: self.guarded.into_iter().collect(),
            handled: self.handled.into_iter().map(|(name, all)| (name, all.into_iter().collect())).collect(),
            ..self.index
        }
    }

    fn declare(&mut self) {
        let assigns = |access| matches!(access, Access::Store | Access::Parameter | Access::Annotate);
        for it in self.scopes.occurrences.iter().filter(|it| assigns(it.access)) {
            let slot = self.slot_for(it.owner, it.name);
            let is_shared = self.function_around(it.scope) != self.function_around(it.owner);
            self.variables[slot].assignments += 1;
            self.variables[slot].is_shared |= is_shared;
        }
        for constant in &self.scopes.constants {
            let literal = match &constant.value {
                Constant::None => Literal::None,
                Constant::Bool(value) => Literal::Bool(*value),
                Constant::Int(value) => i64::try_from(value).map_or(Literal::Any("int"), Literal::Int),
                Constant::Str(text) => text_literal(text),
                Constant::Float(_) => Literal::Any("float"),
                Constant::Complex(..) => Literal::Any("complex"),
                Constant::Bytes(_) => Literal::Any("bytes"),
                Constant::Tuple(_) => Literal::Any("tuple"),
                Constant::Ellipsis => continue,
            };
            let term = self.add(Term::Fact(literal));
            self.constants.entry(constant.name).or_insert((constant.range.start(), term));
        }
    }

    fn publish_variables(&mut self) {
        for Variable { owner, name, term, mut unreachable_bindings, .. } in
            std::mem::take(&mut self.variables)
        {
            let text = self.name(name);
            let Term::Variable(bindings) = self.term_mut(term) else { continue };
            if bindings.is_empty() && !unreachable_bindings.is_empty() {
                unreachable_bindings.push(TermId::UNKNOWN);
                *bindings = unreachable_bindings;
            }
            if bindings.is_empty() {
                continue;
            }
            self.index.variables.insert((owner, name), term);
            // The board never stores a constant whose name starts with an underscore.
            let is_unstored = text.starts_with('_') && self.constants.contains_key(&name);
            if is_unstored || owner == ScopeId::MODULE && self.private.contains(&name) {
                continue;
            }
            if owner == ScopeId::MODULE {
                self.index.program.globals.insert(text, term);
            } else if let Term::Class(class) = self.term_mut(self.index.of_scope(owner)) {
                class.members.insert(text, term);
            }
        }
    }

    pub fn add(&mut self, term: Term) -> TermId {
        let may_be_unbound = match &term {
            Term::Union(parts) => parts.iter().any(|it| self.may_be_unbound[it.index()]),
            _ => false,
        };
        self.may_be_unbound.push(may_be_unbound);
        self.index.program.terms.push(term);
        TermId(self.may_be_unbound.len() as u32 - 1)
    }

    pub fn union(&mut self, mut parts: Vec<TermId>) -> TermId {
        parts.dedup();
        if let [only] = parts[..] { only } else { self.add(Term::Union(parts)) }
    }

    pub fn term(&self, id: TermId) -> &Term {
        &self.index.program[id]
    }

    pub fn term_mut(&mut self, id: TermId) -> &mut Term {
        &mut self.index.program.terms[id.index()]
    }

    pub fn name(&mut self, symbol: Symbol) -> Name {
        self.names[symbol.index()].get_or_insert_with(|| self.tree.text(symbol).into()).clone()
    }

    pub fn docstring(&self, body: Block) -> Option<Name> {
        self.tree.docstring(body).map(Name::from)
    }

    pub fn site(&self, name: TextRange) -> Site {
        Site { name, whole: self.frame.whole, owner: self.frame.scope, body: None, docstring: None }
    }

    /// The scope that a statement or expression opens. Broken code may have none.
    pub fn scope_at(&self, range: TextRange) -> Option<ScopeId> {
        self.scopes_by_range.get(&range).copied()
    }

    /// Classes and comprehensions run as a part of the code around them.
    fn function_around(&self, mut scope: ScopeId) -> ScopeId {
        while let ScopeKind::Class(_) | ScopeKind::Comprehension(_) = self.scopes[scope].kind {
            scope = self.scopes[scope].parent.unwrap_or(ScopeId::MODULE);
        }
        scope
    }

    fn slot_for(&mut self, owner: ScopeId, name: Symbol) -> Slot {
        if let Some(&slot) = self.slots.get(&(owner, name)) {
            return slot;
        }
        let term = self.add(Term::Variable(Vec::new()));
        let unreachable_bindings = Vec::new();
        self.variables.push(Variable {
            owner,
            name,
            term,
            assignments: 0,
            is_shared: false,
            unreachable_bindings,
        });
        let slot = self.flow.add_slot();
        self.slots.insert((owner, name), slot);
        slot
    }

    /// The variable's slot, if its value follows from the flow of the present function.
    pub fn followed_slot(&self, owner: ScopeId, name: Symbol) -> Option<Slot> {
        self.slots.get(&(owner, name)).copied().filter(|&slot| self.is_followed(slot))
    }

    pub fn slot(&self, name: Symbol) -> Option<Slot> {
        self.slots.get(&(self.scopes.owner(self.frame.scope, name), name)).copied()
    }

    pub fn is_followed(&self, slot: Slot) -> bool {
        let Variable { owner, is_shared, .. } = self.variables[slot];
        !is_shared && !self.flow.has_given_up() && self.function_around(owner) == self.frame.function
    }

    pub fn read(&mut self, name: Symbol, at: TextSize) -> TermId {
        match self.constants.get(&name) {
            Some(&(declared, term)) if declared < at => term,
            _ => self.read_in(self.scopes.owner(self.frame.scope, name), name),
        }
    }

    fn read_in(&mut self, owner: ScopeId, name: Symbol) -> TermId {
        if owner == ScopeId::MODULE && self.frame.hides_globals {
            return TermId::UNKNOWN;
        }
        let Some(&slot) = self.slots.get(&(owner, name)) else {
            return self.inherit(name);
        };
        let value = self.flow.value(slot);
        if !self.is_followed(slot) || self.frame.in_annotation || self.index.program.is_stub {
            // An outer variable has a value of its own here only where a test has narrowed it.
            let is_narrowed = matches!(self.term(value), Term::Narrowed(..)) && !self.flow.has_given_up();
            return if is_narrowed { value } else { self.variables[slot].term };
        }
        if !self.may_be_unbound[value.index()] {
            return value;
        }
        let fallback = match self.scopes[owner].kind {
            ScopeKind::Module(_) => self.inherit(name),
            ScopeKind::Class(_) => self.read_in(ScopeId::MODULE, name),
            _ => return value,
        };
        if value == TermId::UNBOUND { fallback } else { self.union(vec![value, fallback]) }
    }

    pub fn inherit(&mut self, symbol: Symbol) -> TermId {
        if let Some(&term) = self.inherited.get(&symbol) {
            return term;
        }
        let name = self.name(symbol);
        let term = self.add(Term::Inherited(name));
        self.inherited.insert(symbol, term);
        term
    }

    pub fn binding(&mut self, name: Name, kind: BindingKind, value: TermId, site: Site) -> TermId {
        let binding = self.add(Term::Binding { name, kind, value });
        self.index.sites.push((binding, site));
        binding
    }

    /// Gives the `Binding`.
    pub fn bind(&mut self, ident: Ident, kind: BindingKind, value: TermId) -> TermId {
        let (binding, slot) = self.declare_name(ident, kind, value, self.site(ident.range));
        self.assign_slot(slot, value);
        binding
    }

    pub fn assign_slot(&mut self, slot: Slot, value: TermId) {
        if self.is_followed(slot) {
            // Reading a name that has no value raises, so what comes after has one.
            let value = if self.may_be_unbound[value.index()] {
                self.add(Term::Declared(TermId::UNKNOWN, value))
            } else {
                value
            };
            self.flow.assign(slot, value);
        } else {
            self.flow.assign(slot, TermId::UNBOUND);
        }
    }

    /// Adds a binding to a variable, without giving it a value at this point of the flow.
    pub fn declare_name(
        &mut self,
        ident: Ident,
        kind: BindingKind,
        value: TermId,
        site: Site,
    ) -> (TermId, Slot) {
        let owner = self.scopes.owner(self.frame.scope, ident.name);
        let (slot, name) = (self.slot_for(owner, ident.name), self.name(ident.name));
        let binding = self.binding(name, kind, value, Site { owner, ..site });
        if self.frame.is_unreachable {
            self.variables[slot].unreachable_bindings.push(binding);
        } else if let Term::Variable(bindings) = self.term_mut(self.variables[slot].term) {
            bindings.push(binding);
        }
        (binding, slot)
    }

    /// Looks through a variable that is assigned just once.
    pub fn sole_value(&self, id: TermId) -> TermId {
        let Term::Variable(bindings) = self.term(id) else { return id };
        // The terms of the variables are the first ones, in order.
        let assignments =
            self.variables.get(id.index() - 2).filter(|it| it.term == id).map_or(0, |it| it.assignments);
        let is_final = || !self.variables[id.index() - 2].is_shared || assignments == 1;
        match bindings[..] {
            [only] if assignments > 0 && is_final() => self.bound_value(only),
            _ => id,
        }
    }

    pub fn bound_value(&self, binding: TermId) -> TermId {
        if let Term::Binding { value, .. } = *self.term(binding) { value } else { binding }
    }
}

pub fn text_literal(text: &[u8]) -> Literal {
    let short = (text.len() <= MAX_LITERAL_BYTES).then(|| str::from_utf8(text).ok()).flatten();
    short.map_or(Literal::Any("str"), |it| Literal::Str(it.into()))
}
