//! Expressions, read in the order in which they run.

use ferrule_syntax::ast::{
    Arg, ArgKind, Clause, Comprehension, ComprehensionKind, ExprId, ExprKind, List, LogicalOp, Trailer,
    TrailerKind, UnaryOp,
};
use ferrule_syntax::{Symbol, TextRange};

use super::lowering::{Lowering, text_literal};
use super::{ANY_NAME, Argument, Literal, Passing, Term, TermId, Test};

/// A longer tuple is not told apart by position.
const MAX_TUPLE_ITEMS: usize = 16;

impl Lowering<'_> {
    pub fn expr(&mut self, expr: ExprId) -> TermId {
        let term = self.value(expr);
        self.index.exprs[expr.index()].term = term;
        term
    }

    fn any(&mut self, class: &'static str) -> TermId {
        self.add(Term::Literal(Literal::Any(class)))
    }

    fn parts(&mut self, expr: ExprId) {
        self.tree.each_child_of_expr(expr, |part| _ = self.expr(part));
    }

    fn value(&mut self, expr: ExprId) -> TermId {
        let tree = self.tree;
        let range = tree[expr].range;
        let term = match tree[expr].kind {
            ExprKind::Name(name) => return self.read(name, range.start()),
            ExprKind::Int(text) => {
                Term::Literal(integer(tree.text(text)).map_or(Literal::Any("int"), Literal::Int))
            }
            ExprKind::Float(text) => {
                return self.any(if tree.text(text).ends_with(['j', 'J']) { "complex" } else { "float" });
            }
            // An annotation in quotes names a class that may come later.
            ExprKind::Str(text) if self.frame.in_annotation => return self.read(text, range.start()),
            ExprKind::Str(text) => Term::Literal(text_literal(tree.symbols.bytes(text))),
            ExprKind::Bytes(_) => return self.any("bytes"),
            ExprKind::None => Term::Literal(Literal::None),
            ExprKind::Bool(value) => Term::Literal(Literal::Bool(value)),
            ExprKind::Debug => return self.any("bool"),
            ExprKind::Ellipsis if self.frame.in_annotation => Term::Form("...".into()),
            ExprKind::FString { .. } => {
                self.parts(expr);
                return self.any("str");
            }
            ExprKind::Slice { .. } => {
                self.parts(expr);
                Term::Slice
            }
            ExprKind::Ellipsis | ExprKind::Missing | ExprKind::TString(_) => {
                self.parts(expr);
                return TermId::UNKNOWN;
            }
            ExprKind::Tuple { items, .. } => {
                let is_spread = tree[items].iter().any(|&it| matches!(tree[it].kind, ExprKind::Starred(_)));
                let items = self.all(items);
                if is_spread || items.len() > MAX_TUPLE_ITEMS {
                    self.collection("tuple", items, None)
                } else {
                    Term::Tuple(items)
                }
            }
            ExprKind::List(items) | ExprKind::Set(items) => {
                let items = self.all(items);
                self.collection(
                    if matches!(tree[expr].kind, ExprKind::Set(_)) { "set" } else { "list" },
                    items,
                    None,
                )
            }
            ExprKind::Dict(items) => {
                let pairs = tree[items]
                    .iter()
                    .map(|it| (self.expr(it.key), it.value.map_or(TermId::UNKNOWN, |it| self.expr(it))));
                let (keys, values) = pairs.unzip();
                self.collection("dict", keys, Some(values))
            }
            ExprKind::Comprehension(id) => self.comprehension(range, tree[id]),
            ExprKind::Chain { base, trailers } => return self.chain(expr, base, &tree[trailers]),
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                let operand_term = self.expr(operand);
                return self.outcome(self.truth(operand).map(|it| !it), [operand_term].into_iter());
            }
            ExprKind::Unary { op, operand } => Term::Unary(op, self.expr(operand)),
            ExprKind::Binary { first, rest } => {
                let first = self.expr(first);
                return tree[rest].iter().fold(first, |left, it| {
                    let right = self.expr(it.value);
                    self.add(Term::Binary(it.op, left, right))
                });
            }
            ExprKind::Compare { first, rest } => {
                self.parts(expr);
                let (left, right) = (self.index.term(first), self.index.term(tree[rest][0].value));
                let fixed = self.fixed_comparison(left, tree[rest][0].op, right).filter(|_| rest.len() == 1);
                return self.outcome(fixed, [left, right].into_iter());
            }
            ExprKind::Logical { op, operands } => return self.logical(range, op, &tree[operands]),
            ExprKind::Conditional { then, condition, otherwise } => {
                return self.conditional(range, condition, [then, otherwise]);
            }
            ExprKind::Lambda { params, .. } => return self.lambda(range, params),
            ExprKind::Named { target, value } => {
                let value = self.expr(value);
                self.assign(target, value);
                return value;
            }
            ExprKind::Starred(operand) => Term::Item(self.expr(operand)),
            ExprKind::Await(operand) => Term::Await(self.expr(operand)),
            ExprKind::Yield(value) => {
                let value =
                    if let Some(it) = value { self.expr(it) } else { self.add(Term::Literal(Literal::None)) };
                self.frame.yields.push(value);
                return TermId::UNKNOWN;
            }
            ExprKind::YieldFrom(operand) => {
                let operand = self.expr(operand);
                let item = self.add(Term::Item(operand));
                self.frame.yields.push(item);
                Term::Await(operand)
            }
        };
        self.add(term)
    }

    fn all(&mut self, items: List<ExprId>) -> Vec<TermId> {
        self.tree[items].iter().map(|&it| self.expr(it)).collect()
    }

    fn collection(&mut self, class: &'static str, items: Vec<TermId>, values: Option<Vec<TermId>>) -> Term {
        Term::Collection(class, self.add(Term::Union(items)), values.map(|it| self.add(Term::Union(it))))
    }

    /// The result of a test of `parts`.
    fn outcome(&mut self, fixed: Option<bool>, parts: impl Iterator<Item = TermId>) -> TermId {
        if let Some(outcome) = fixed {
            return self.add(Term::Fact(Literal::Bool(outcome)));
        }
        let either = self.any("bool");
        self.probe_if(either, parts)
    }

    fn logical(&mut self, range: TextRange, op: LogicalOp, operands: &[ExprId]) -> TermId {
        let (fork, assigned) = (self.flow.fork(), self.flow.assignments.len());
        let (stops_on, mut values) = (op == LogicalOp::Or, Vec::new());
        let (mut has_stopped, mut is_fixed) = (false, true);
        for (position, &operand) in operands.iter().enumerate() {
            if has_stopped {
                self.skip(Some(self.tree[operand].range), |this| this.expr(operand));
                continue;
            }
            let (value, truth) = (self.expr(operand), self.truth(operand));
            (has_stopped, is_fixed) = (truth == Some(stops_on), is_fixed && truth.is_some());
            let is_last = has_stopped || position + 1 == operands.len();
            values.push(if is_last {
                value
            } else {
                self.add(Term::Narrowed(value, Test::Truthy, stops_on))
            });
            if self.is_probe(value) {
                self.guarded.push(TextRange::new(self.tree[operand].range.end(), range.end()));
            }
            if !is_last {
                self.narrow(operand, !stops_on);
            }
        }
        self.keep_assignments(fork, assigned);
        let all_bool = operands.iter().all(|&it| {
            matches!(
                self.term(self.index.term(it)),
                Term::Fact(Literal::Bool(_)) | Term::Literal(Literal::Any("bool"))
            )
        });
        if is_fixed && let Some(&last) = values.last() {
            return last;
        }
        if has_stopped && all_bool {
            return self.add(Term::Fact(Literal::Bool(stops_on)));
        }
        let value = self.union(values);
        let tested: Vec<_> = operands.iter().map(|&it| self.index.term(it)).collect();
        self.probe_if(value, tested.into_iter())
    }

    /// Forgets what tests have narrowed since the fork, but not what `:=` has assigned.
    fn keep_assignments(&mut self, fork: super::flow::Fork, first: usize) {
        self.flow.rewind(fork);
        self.interrupt(first, self.flow.assignments.len());
    }

    fn conditional(&mut self, range: TextRange, condition: ExprId, branches: [ExprId; 2]) -> TermId {
        let test = self.expr(condition);
        let (truth, mut values) = (self.truth(condition), Vec::new());
        self.guarded.extend(self.is_probe(test).then_some(range));
        for (branch, outcome) in branches.into_iter().zip([true, false]) {
            if truth == Some(!outcome) {
                self.skip(Some(self.tree[branch].range), |this| this.expr(branch));
                continue;
            }
            let (fork, assigned) = (self.flow.fork(), self.flow.assignments.len());
            self.narrow(condition, outcome);
            values.push(self.expr(branch));
            self.keep_assignments(fork, assigned);
        }
        self.union(values)
    }

    fn comprehension(&mut self, range: TextRange, comprehension: Comprehension) -> Term {
        let (outer, fork, assigned) = (self.frame.scope, self.flow.fork(), self.flow.assignments.len());
        let Some(scope) = self.scope_at(range) else { return Term::Unknown };
        for clause in &self.tree[comprehension.clauses] {
            match *clause {
                Clause::For { target, iterable } => {
                    let iterable = self.expr(iterable);
                    let item = self.add(Term::Item(iterable));
                    self.frame.scope = scope;
                    self.assign(target, item);
                }
                Clause::If(condition) => {
                    self.expr(condition);
                    self.narrow(condition, true);
                }
            }
        }
        let (item, value) =
            (self.expr(comprehension.element.key), comprehension.element.value.map(|it| self.expr(it)));
        self.frame.scope = outer;
        self.keep_assignments(fork, assigned);
        match comprehension.kind {
            ComprehensionKind::Generator => Term::Generator(item),
            ComprehensionKind::List => self.collection("list", vec![item], None),
            ComprehensionKind::Set => self.collection("set", vec![item], None),
            ComprehensionKind::Dict => self.collection("dict", vec![item], Some(Vec::from_iter(value))),
        }
    }

    fn chain(&mut self, chain: ExprId, base: ExprId, trailers: &[Trailer]) -> TermId {
        let mut term = self.expr(base);
        let first = self.index.steps.len();
        self.index.exprs[chain.index()].first_step = first as u32;
        self.index.steps.resize(first + trailers.len() + 1, term);
        for (position, trailer) in trailers.iter().enumerate() {
            term = match trailer.kind {
                TrailerKind::Attribute(ident) => self.attribute(term, ident.name),
                TrailerKind::Call(args) => {
                    let name = if let (0, ExprKind::Name(it)) = (position, self.tree[base].kind) {
                        Some(it)
                    } else {
                        None
                    };
                    self.call(term, name, &self.tree[args])
                }
                TrailerKind::Index(index) => {
                    let index = self.expr(index);
                    let item = self.add(Term::Index(term, index));
                    self.probe_if(item, [term].into_iter())
                }
            };
            self.index.steps[first + position + 1] = term;
        }
        term
    }

    fn attribute(&mut self, owner: TermId, symbol: Symbol) -> TermId {
        if let Some(&known) = self.attributes.get(&(owner, symbol)) {
            return known;
        }
        let name = self.name(symbol);
        if &*name == "__dict__" {
            self.store(owner, ANY_NAME.into(), TermId::UNKNOWN, self.frame.whole);
        }
        let member = self.add(Term::Attribute(owner, name));
        let term = match self.special_member(member) {
            same if same == member => self.probe_if(member, [owner].into_iter()),
            special => special,
        };
        self.attributes.insert((owner, symbol), term);
        term
    }

    /// `name` is the callee, if that is a plain name.
    fn call(&mut self, callee: TermId, name: Option<Symbol>, args: &[Arg]) -> TermId {
        let arguments: Box<[_]> = args.iter().map(|arg| self.argument(arg)).collect();
        let text = |this: &Self, it: &Argument| match this.term(it.value) {
            Term::Literal(Literal::Str(text)) => Some(text.clone()),
            _ => None,
        };
        let mut is_probe = self.is_probe(callee);
        match (name.map(|it| self.tree.text(it)), &arguments[..]) {
            (Some("const"), [value]) => return value.value,
            (Some("super"), _) => {
                return self.enclosing_class().map_or(TermId::UNKNOWN, |it| self.add(Term::Super(it)));
            }
            (Some("setattr"), [owner, name, value]) => {
                let stored = text(self, name).unwrap_or_else(|| ANY_NAME.into());
                self.store(owner.value, stored, value.value, args[1].range);
            }
            (Some("hasattr"), [_, name]) | (Some("getattr"), [_, name, _]) => {
                self.index.probed.extend(text(self, name));
                is_probe = true;
            }
            (Some("dir"), _) => is_probe = true,
            // Only names are narrowed, so a test of anything else guards instead.
            (Some("isinstance" | "callable" | "type"), [_, ..]) => {
                is_probe = matches!(self.tree[args[0].value].kind, ExprKind::Chain { .. })
            }
            (None, [first, ..])
                if let Term::Attribute(owner, name) = self.term(callee)
                    && **name == *"__setattr__" =>
            {
                let owner = if let Term::Super(class) = *self.term(*owner) {
                    self.add(Term::Receiver(class))
                } else {
                    first.value
                };
                self.store(owner, ANY_NAME.into(), TermId::UNKNOWN, args[0].range);
            }
            (None, [item]) => {
                if let Term::Attribute(holder, method) = self.term(callee)
                    && matches!(&**method, "append" | "add")
                {
                    self.additions.push((*holder, None, item.value));
                }
            }
            _ => {}
        }
        if let Some(outcome) = self.fixed_call(callee, &arguments) {
            return self.add(Term::Fact(Literal::Bool(outcome)));
        }
        let call = self.add(Term::Call(callee, arguments));
        if is_probe { self.add(Term::Probe(call)) } else { call }
    }

    fn argument(&mut self, arg: &Arg) -> Argument {
        let passing = match arg.kind {
            ArgKind::Positional => Passing::Positional,
            ArgKind::Star => Passing::Star,
            ArgKind::DoubleStar => Passing::DoubleStar,
            ArgKind::Keyword(keyword) => match self.tree[keyword].kind {
                ExprKind::Name(name) => Passing::Keyword(self.name(name)),
                _ => Passing::DoubleStar,
            },
        };
        Argument { passing, value: self.expr(arg.value) }
    }

    /// Adds what the file appends or assigns to a container to the items that it was made with.
    pub fn fill_containers(&mut self) {
        for (holder, key, item) in std::mem::take(&mut self.additions) {
            let container = self.held.get(&holder).copied().unwrap_or(self.sole_value(holder));
            let additions = match (self.term(container), key) {
                (&Term::Collection(_, keys, Some(values)), Some(key)) => vec![(keys, key), (values, item)],
                (&Term::Collection(_, items, None), _)
                    if key.is_none_or(|it| *self.term(it) != Term::Slice) =>
                {
                    vec![(items, item)]
                }
                _ => continue,
            };
            for (union, addition) in additions {
                if let Term::Union(parts) = self.term_mut(union) {
                    parts.push(addition);
                }
            }
        }
    }
}

fn integer(text: &str) -> Option<i64> {
    let radix = match text.as_bytes().get(1).map(u8::to_ascii_lowercase) {
        Some(b'x') => 16,
        Some(b'o') => 8,
        Some(b'b') => 2,
        _ => return text.parse().ok(),
    };
    i64::from_str_radix(&text[2..], radix).ok()
}
