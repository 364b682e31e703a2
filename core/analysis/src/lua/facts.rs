//! Where one file gives values to its variables and fields, and how it uses them. The order of statements is ignored.

use ferrule_lua::ast::{ExprId, ExprKind, Key, Span, StmtKind, Suffix, SuffixKind, Tree};
use ferrule_lua::scope::{Binding, Occurrence, VariableId};
use ferrule_lua::{TokenId, TokenKind as T, Unit};
use ferrule_syntax::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

/// An expression with only its first so many suffixes. Anything but a chain has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prefix(pub ExprId, pub usize);

impl Prefix {
    pub fn whole(tree: &Tree, expr: ExprId) -> Self {
        Self(expr, suffixes(tree, expr).len())
    }
}

pub fn suffixes(tree: &Tree, expr: ExprId) -> &[Suffix] {
    match &tree[expr].kind {
        ExprKind::Chain(_, suffixes) => suffixes,
        _ => &[],
    }
}

/// Of the call that follows a callee.
pub fn arguments(tree: &Tree, Prefix(chain, length): Prefix) -> &[ExprId] {
    match &suffixes(tree, chain)[length].kind {
        SuffixKind::Call(arguments) => arguments,
        _ => &[],
    }
}

/// The name that is all of a prefix.
pub fn name_of(tree: &Tree, Prefix(expr, length): Prefix) -> Option<TokenId> {
    match tree[expr].kind {
        ExprKind::Name(token) => Some(token),
        ExprKind::Chain(first, _) if length == 0 => name_of(tree, Prefix(first, 0)),
        _ => None,
    }
}

/// A name that gets a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub token: TokenId,
    /// `None` if it is one of several results, or there is none.
    pub value: Option<ExprId>,
    /// The statement, or the field of a constructor.
    pub span: Span,
}

/// A name after a dot or a colon, or before `=` in a constructor.
#[derive(Clone, Copy, Debug)]
pub struct FieldUse {
    pub token: TokenId,
    pub owner: Prefix,
    pub is_write: bool,
}

/// Each list is in the order of the text.
pub fn global_uses(unit: &Unit) -> FxHashMap<Symbol, Vec<&Occurrence>> {
    let mut uses: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for occurrence in unit.scopes.occurrences.iter().filter(|it| it.binding == Binding::Global) {
        uses.entry(occurrence.name).or_default().push(occurrence);
    }
    uses
}

pub fn is_assigned_first(facts: &Facts, uses: &[&Occurrence]) -> bool {
    let first = facts.globals.get(&uses[0].name).map(|all| all[0]);
    first.is_some_and(|first| {
        first.token == uses[0].token && uses.get(1).is_none_or(|it| it.token >= first.span.end)
    })
}

/// Whether just one function uses a global, and assigns it first. Any other keeps state on purpose.
pub fn is_scratch(facts: &Facts, uses: &[&Occurrence]) -> bool {
    let function = uses[0].function;
    function.is_some() && uses.iter().all(|it| it.function == function) && is_assigned_first(facts, uses)
}

/// Whether it is the table of globals, as `_G` and `_ENV or getfenv()` are.
fn is_environment(tree: &Tree, expr: ExprId) -> bool {
    match &tree[expr].kind {
        ExprKind::Name(name) => tree.text(*name) == "_G",
        ExprKind::Chain(_, suffixes) => {
            suffixes.len() == 1 && name_of(tree, Prefix(expr, 0)).is_some_and(|it| tree.text(it) == "getfenv")
        }
        ExprKind::Binary(_, rest) => matches!(rest[..], [.., (T::Or, last)] if is_environment(tree, last)),
        _ => false,
    }
}

/// What a statement gives to one of its names. Of `pcall(require, "m")`, the second gets the module.
fn value_for(tree: &Tree, values: &[ExprId], index: usize) -> Option<ExprId> {
    match *values {
        [call]
            if ["pcall", "", "require"]
                .into_iter()
                .eq((tree[call].span.start..).take(3).map(|it| tree.text(it))) =>
        {
            (index == 1).then_some(call)
        }
        _ => values.get(index).copied(),
    }
}

#[derive(Default)]
pub struct Facts {
    /// Each list is in the order of the text. A declaration with no value is left out.
    pub locals: FxHashMap<VariableId, Vec<Assignment>>,
    pub globals: FxHashMap<Symbol, Vec<Assignment>>,
    pub fields: FxHashMap<Symbol, Vec<(Prefix, Assignment)>>,
    /// In the order of the text.
    pub field_uses: Vec<FieldUse>,
    /// What is indexed with brackets, and whether to assign.
    pub indexed: Vec<(Prefix, bool)>,
    /// Each callee. The call is its next suffix.
    pub calls: Vec<Prefix>,
    /// The first value of each `return`, by function.
    pub returns: FxHashMap<Option<ExprId>, Vec<ExprId>>,
    /// What each function that is a field was put in.
    pub receivers: FxHashMap<ExprId, Prefix>,
    /// What each function is passed to, whether it is written there or named.
    pub callbacks: FxHashMap<ExprId, Prefix>,
    /// The arguments of each call of `setmetatable`.
    pub metatables: Vec<(ExprId, ExprId)>,
    /// The last token of each expression whose being nil is allowed for.
    pub tested: FxHashSet<TokenId>,
    /// The locals that are other names for `_G`.
    pub environments: FxHashSet<VariableId>,
}

impl Facts {
    pub fn of(unit: &Unit) -> Self {
        let mut facts = Self::default();
        facts.statements(unit);
        facts.expressions(&unit.tree);
        facts.follow_tests(unit);
        facts.field_uses.sort_by_key(|it| (it.token, !it.is_write));
        facts.field_uses.dedup_by_key(|it| it.token);
        facts
            .locals
            .values_mut()
            .chain(facts.globals.values_mut())
            .for_each(|all| all.sort_by_key(|it| it.token));
        facts.fields.values_mut().for_each(|all| all.sort_by_key(|(_, it)| it.token));
        facts.find_callbacks(unit);
        facts
    }

    pub fn field_at(&self, token: TokenId) -> Option<&FieldUse> {
        self.field_uses.binary_search_by_key(&token, |it| it.token).ok().map(|at| &self.field_uses[at])
    }

    fn statements(&mut self, unit: &Unit) {
        let tree = &unit.tree;
        let mut returned = Vec::new();
        for stmt in tree.stmts() {
            let span = stmt.span;
            match &stmt.kind {
                StmtKind::Local { names, values } => {
                    let is_open = values.last().is_some_and(|&it| tree.is_open(it));
                    for (index, &token) in
                        names.iter().enumerate().filter(|(index, _)| is_open || *index < values.len())
                    {
                        let value = value_for(tree, values, index);
                        self.assign_name(unit, Assignment { token, value, span });
                        if value.is_some_and(|it| is_environment(tree, it)) {
                            self.environments
                                .extend(unit.scopes.at(token).and_then(|it| it.binding.variable()));
                        }
                    }
                }
                &StmtKind::LocalFunction { name, function } => {
                    self.assign_name(unit, Assignment { token: name, value: Some(function), span });
                }
                &StmtKind::Function { target, function } => self.assign(unit, target, Some(function), span),
                StmtKind::Assign { targets, values } => {
                    for (index, &target) in targets.iter().enumerate() {
                        self.assign(unit, target, value_for(tree, values, index), span);
                    }
                }
                StmtKind::If { branches, .. } => {
                    branches.iter().for_each(|&(condition, _)| self.test(tree, condition))
                }
                StmtKind::While { condition, .. } | StmtKind::Repeat { condition, .. } => {
                    self.test(tree, *condition)
                }
                StmtKind::Return(values) => returned.extend(values.first()),
                _ => {}
            }
        }
        self.share_out(tree, returned);
    }

    /// An expression comes after its parts, so each function takes the returned values that are left inside it.
    fn share_out(&mut self, tree: &Tree, returned: Vec<ExprId>) {
        let (mut later, mut unclaimed) = (returned.into_iter().peekable(), Vec::new());
        for (id, function) in tree.exprs().filter(|&(id, _)| tree.function(id).is_some()) {
            unclaimed.extend(std::iter::from_fn(|| later.next_if(|&it| it < id)));
            let outside = unclaimed.iter().rposition(|&it| tree[it].span.start < function.span.start);
            self.returns.insert(Some(id), unclaimed.split_off(outside.map_or(0, |at| at + 1)));
        }
        unclaimed.extend(later);
        self.returns.insert(None, unclaimed);
    }

    /// Testing `f` after `local f = math.type` tests that field.
    fn follow_tests(&mut self, unit: &Unit) {
        let variables = self.tested.iter().filter_map(|&it| unit.scopes.at(it)?.binding.variable());
        let variables: FxHashSet<_> = variables.collect();
        let assignments = variables.iter().filter_map(|it| self.locals.get(it)).flatten();
        self.tested.extend(assignments.filter_map(|it| Self::last_name(&unit.tree, it.value?)));
    }

    fn find_callbacks(&mut self, unit: &Unit) {
        let tree = &unit.tree;
        let named = |token| {
            let name = unit.scopes.at(token)?;
            name.binding.variable().map_or_else(|| self.globals.get(&name.name), |it| self.locals.get(&it))?
                [0]
            .value
        };
        let passed =
            self.calls.iter().flat_map(|&call| arguments(tree, call).iter().map(move |&it| (it, call)));
        let functions = passed.filter_map(|(argument, call)| {
            let value =
                if let ExprKind::Name(token) = tree[argument].kind { named(token)? } else { argument };
            tree.function(value).map(|_| (value, call))
        });
        self.callbacks = functions.collect();
    }

    fn is_globals(&self, unit: &Unit, table: Prefix) -> bool {
        name_of(&unit.tree, table).and_then(|it| unit.scopes.at(it)).is_some_and(|it| {
            unit.tree.text(it.token) == "_G"
                || it.binding.variable().is_some_and(|it| self.environments.contains(&it))
        })
    }

    /// Each call of a plain name, with its arguments.
    pub fn named_calls<'a>(
        &'a self,
        tree: &'a Tree,
    ) -> impl Iterator<Item = (&'a str, Prefix, &'a [ExprId])> {
        self.calls.iter().filter_map(|&it| Some((tree.text(name_of(tree, it)?), it, arguments(tree, it))))
    }

    /// Whether running the file may make globals whose names it does not spell.
    pub fn computes_globals(&self, unit: &Unit) -> bool {
        let (tree, is_globals) = (&unit.tree, |prefix| self.is_globals(unit, prefix));
        self.indexed.iter().any(|&(owner, is_write)| is_write && is_globals(owner))
            || self.named_calls(tree).any(|(name, _, arguments)| match (name, arguments) {
                ("setfenv" | "module", _) => true,
                ("setmetatable" | "rawset", &[first, ..]) => is_globals(Prefix::whole(tree, first)),
                _ => false,
            })
    }

    fn expressions(&mut self, tree: &Tree) {
        for (id, expr) in tree.exprs() {
            match &expr.kind {
                ExprKind::Table(fields) => {
                    for field in fields {
                        if let Key::Name(token) = field.key {
                            let span = Span { start: token, end: tree[field.value].span.end };
                            self.assign_field(
                                tree,
                                Prefix(id, 0),
                                Assignment { token, value: Some(field.value), span },
                            );
                        }
                    }
                }
                ExprKind::Chain(_, suffixes) => {
                    suffixes
                        .iter()
                        .enumerate()
                        .for_each(|(length, it)| self.suffix(tree, Prefix(id, length), it));
                }
                ExprKind::Unary(T::Not, operand) => self.test(tree, *operand),
                ExprKind::Binary(first, rest) => {
                    let (mut left, first_word) = (*first, |it: ExprId| tree.text(tree[it].span.start));
                    for &(operator, right) in rest {
                        match (operator, &tree[left].kind, &tree[right].kind) {
                            (T::And | T::Or, ..) | (T::Equal | T::NotEqual, _, ExprKind::Nil) => {
                                self.test(tree, left)
                            }
                            (T::Equal | T::NotEqual, ExprKind::Nil, _) => self.test(tree, right),
                            _ => {}
                        }
                        // In `unpack or table.unpack` and `package.loaders or package.searchers`, each is
                        // for a Lua that lacks the other.
                        if let (T::Or, Some(a), Some(b)) =
                            (operator, Self::last_name(tree, left), Self::last_name(tree, right))
                            && (tree.text(a) == tree.text(b) || first_word(left) == first_word(right))
                        {
                            self.tested.insert(b);
                        }
                        left = right;
                    }
                }
                _ => {}
            }
        }
    }

    fn suffix(&mut self, tree: &Tree, owner: Prefix, suffix: &Suffix) {
        match &suffix.kind {
            SuffixKind::Field(name) | SuffixKind::Method(name) => {
                // The dot stands in for a name that is not typed yet.
                self.field_uses.push(FieldUse {
                    token: name.unwrap_or(suffix.span.start),
                    owner,
                    is_write: false,
                });
            }
            SuffixKind::Index(_) => self.indexed.push((owner, false)),
            SuffixKind::Call(arguments) => {
                self.calls.push(owner);
                match (name_of(tree, owner).map(|it| tree.text(it)), &arguments[..]) {
                    (Some("setmetatable"), &[table, metatable]) => self.metatables.push((table, metatable)),
                    (Some("type" | "pcall" | "assert"), &[first, ..]) => self.test(tree, first),
                    _ => {}
                }
            }
        }
    }

    fn last_name(tree: &Tree, expr: ExprId) -> Option<TokenId> {
        match (&tree[expr].kind, tree.last_suffix(expr)) {
            (ExprKind::Name(token), _) | (_, Some(SuffixKind::Field(Some(token)))) => Some(*token),
            _ => None,
        }
    }

    fn test(&mut self, tree: &Tree, expr: ExprId) {
        match &tree[expr].kind {
            ExprKind::Parenthesized(inner) => self.test(tree, *inner),
            ExprKind::Binary(_, rest) if let Some(&(T::And | T::Or, last)) = rest.last() => {
                self.test(tree, last)
            }
            _ => self.tested.extend(Self::last_name(tree, expr)),
        }
    }

    fn assign(&mut self, unit: &Unit, target: ExprId, value: Option<ExprId>, span: Span) {
        let tree = &unit.tree;
        let owner = Prefix(target, suffixes(tree, target).len().saturating_sub(1));
        match (&tree[target].kind, tree.last_suffix(target)) {
            (&ExprKind::Name(token), _) => self.assign_name(unit, Assignment { token, value, span }),
            (_, Some(&SuffixKind::Field(Some(token)))) => {
                self.assign_field(tree, owner, Assignment { token, value, span });
                self.assign_through(unit, owner, Assignment { token, value, span });
            }
            (_, Some(&SuffixKind::Index(key))) if matches!(tree[key].kind, ExprKind::String(_)) => {
                self.indexed.push((owner, true));
                self.assign_through(unit, owner, Assignment { token: tree[key].span.start, value, span });
            }
            (_, Some(SuffixKind::Index(_))) => self.indexed.push((owner, true)),
            _ => {}
        }
    }

    fn assign_name(&mut self, unit: &Unit, assignment: Assignment) {
        let Some(occurrence) = unit.scopes.at(assignment.token) else { return };
        match occurrence.binding {
            Binding::Local(id) | Binding::Upvalue(id) => self.locals.entry(id).or_default().push(assignment),
            Binding::Global => self.globals.entry(occurrence.name).or_default().push(assignment),
        }
    }

    fn assign_field(&mut self, tree: &Tree, owner: Prefix, assignment: Assignment) {
        let Some(name) = tree.token(assignment.token).symbol else { return };
        self.field_uses.push(FieldUse { token: assignment.token, owner, is_write: true });
        self.fields.entry(name).or_default().push((owner, assignment));
        self.receivers
            .extend(assignment.value.filter(|&it| tree.function(it).is_some()).map(|it| (it, owner)));
    }

    /// A field of `_G` is a global.
    fn assign_through(&mut self, unit: &Unit, owner: Prefix, assignment: Assignment) {
        if let Some(name) = unit.tree.token(assignment.token).symbol.filter(|_| self.is_globals(unit, owner))
        {
            self.globals.entry(name).or_default().push(assignment);
        }
    }
}
