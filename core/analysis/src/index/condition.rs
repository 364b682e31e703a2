//! What a test says: whether its outcome is fixed on this board, and what it tells of a variable.

use ferrule_syntax::ast::{
    CompareOp, Comparison, ExprId, ExprKind, LogicalOp, Trailer, TrailerKind, UnaryOp,
};

use super::lowering::Lowering;
use super::{Argument, Literal, Term, TermId, Test};

impl Lowering<'_> {
    /// The outcome of a test that has been read, if it is fixed. A plain variable is a setting, and never is.
    pub fn truth(&self, condition: ExprId) -> Option<bool> {
        match self.term(self.sole_value(self.index.term(condition))) {
            Term::Fact(literal) => literal.truth(),
            Term::Literal(literal)
                if matches!(self.tree[condition].kind, ExprKind::Bool(_) | ExprKind::Int(_)) =>
            {
                literal.truth()
            }
            _ => None,
        }
    }

    pub fn is_probe(&self, id: TermId) -> bool {
        matches!(self.term(self.sole_value(id)), Term::Probe(_))
    }

    /// Marks a value as telling of the system, if any of the values that it is made from do.
    pub fn probe_if(&mut self, value: TermId, mut parts: impl Iterator<Item = TermId>) -> TermId {
        let tells = parts.any(|it| match self.term(self.sole_value(it)) {
            Term::Fact(literal) => matches!(literal, Literal::Str(_)),
            term => matches!(term, Term::Probe(_)),
        });
        if tells { self.add(Term::Probe(value)) } else { value }
    }

    /// The name of the top-level module that the term is.
    pub fn module_name(&self, id: TermId) -> Option<&str> {
        let id = self.sole_value(id);
        let id = match self.term(id) {
            // As after `try: import usys as sys`, with a plain import in the handler.
            Term::Variable(all) => self.bound_value(*all.first()?),
            Term::Union(all) => *all.first()?,
            _ => id,
        };
        let Term::Import(path) = self.term(id) else { return None };
        let [name] = &path.parts[..] else { return None };
        (path.level == 0).then_some(name)
    }

    /// For a member of a module, as an attribute or an import: the module's name and its own.
    pub fn dotted_name(&self, id: TermId) -> Option<(&str, &str)> {
        let (Term::Attribute(module, name) | Term::ImportFrom(module, name)) = self.term(self.unprobed(id))
        else {
            return None;
        };
        Some((self.module_name(*module)?, name))
    }

    fn unprobed(&self, id: TermId) -> TermId {
        let id = self.sole_value(id);
        if let Term::Probe(value) = *self.term(id) { value } else { id }
    }

    /// Puts what is known beforehand in the place of an attribute or an imported name.
    pub fn special_member(&mut self, member: TermId) -> TermId {
        let text = |text: &str| Term::Fact(Literal::Str(text.into()));
        let term = match (self.dotted_name(member), self.term(member)) {
            (Some((_, "TYPE_CHECKING")), _) => Term::Fact(Literal::Bool(false)),
            (Some(("typing" | "typing_extensions", name)), _) => Term::Form(name.into()),
            (Some(("sys" | "usys", "platform")), _) => text(self.board.platform),
            (Some(("sys" | "usys", "implementation" | "version" | "version_info" | "maxsize")), _)
            | (Some(("os" | "uos", "uname" | "name")) | Some(("platform", _)), _) => Term::Probe(member),
            (_, Term::Attribute(owner, name)) if self.is_probe(*owner) => {
                match (self.dotted_name(*owner), &**name) {
                    (Some((_, "implementation")), "name") => text("micropython"),
                    _ => Term::Probe(member),
                }
            }
            _ => return member,
        };
        self.add(term)
    }

    /// The text of a string, and whether it is a fact.
    fn text_of(&self, id: TermId) -> Option<(&str, bool)> {
        match self.term(self.sole_value(id)) {
            Term::Fact(Literal::Str(text)) => Some((text, true)),
            Term::Literal(Literal::Str(text)) => Some((text, false)),
            _ => None,
        }
    }

    /// The strings in a tuple, list or set of nothing else, or a lone string.
    fn texts_of(&self, id: TermId) -> Option<Vec<&str>> {
        let items = match self.term(id) {
            Term::Collection(_, items, None) => self.term(*items),
            _ => self.term(self.sole_value(id)),
        };
        let (Term::Tuple(items) | Term::Union(items)) = items else { return Some(vec![self.text_of(id)?.0]) };
        items.iter().map(|&it| Some(self.text_of(it)?.0)).collect()
    }

    pub fn fixed_comparison(&self, left: TermId, op: CompareOp, right: TermId) -> Option<bool> {
        if let [Term::Fact(Literal::Int(a)), Term::Fact(Literal::Int(b)) | Term::Literal(Literal::Int(b))] =
            [self.term(left), self.term(right)]
        {
            return match op {
                CompareOp::Equal => Some(a == b),
                CompareOp::NotEqual => Some(a != b),
                _ => None,
            };
        }
        let (text, is_fact) = self.text_of(left)?;
        let holds = match (op, self.text_of(right)) {
            (_, Some((_, false)) | None) if !is_fact => return None,
            (CompareOp::Equal | CompareOp::NotEqual, Some((other, _))) => text == other,
            (CompareOp::In | CompareOp::NotIn, Some((other, _))) => other.contains(text),
            (CompareOp::In | CompareOp::NotIn, None) => self.texts_of(right)?.contains(&text),
            _ => return None,
        };
        Some(holds == matches!(op, CompareOp::Equal | CompareOp::In))
    }

    /// The outcome of a call such as `sys.platform.startswith("esp")`.
    pub fn fixed_call(&self, callee: TermId, arguments: &[Argument]) -> Option<bool> {
        let (Term::Attribute(receiver, method), [argument]) = (self.term(self.unprobed(callee)), arguments)
        else {
            return None;
        };
        let (text, true) = self.text_of(*receiver)? else { return None };
        let affixes = self.texts_of(argument.value)?;
        match &**method {
            "startswith" => Some(affixes.iter().any(|it| text.starts_with(it))),
            "endswith" => Some(affixes.iter().any(|it| text.ends_with(it))),
            _ => None,
        }
    }

    /// Goes on as if a test that has been read had this outcome.
    pub fn narrow(&mut self, condition: ExprId, outcome: bool) {
        let tree = self.tree;
        match tree[condition].kind {
            ExprKind::Name(_) | ExprKind::Named { .. } => self.narrow_name(condition, Test::Truthy, outcome),
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.narrow(operand, !outcome),
            ExprKind::Logical { op, operands } if (op == LogicalOp::And) == outcome => {
                tree[operands].iter().for_each(|&it| self.narrow(it, outcome));
            }
            ExprKind::Logical { operands, .. } => {
                let fork = self.flow.fork();
                let paths = tree[operands].iter().filter_map(|&it| {
                    self.narrow(it, outcome);
                    self.flow.leave(fork)
                });
                let paths: Vec<_> = paths.collect();
                // Only a variable that every operand tests is known any better.
                if let Some(&[(slot, _)]) = paths.first().map(Vec::as_slice)
                    && paths.iter().all(|path| path.len() == 1 && path[0].0 == slot)
                {
                    let either = self.union(paths.iter().map(|path| path[0].1).collect());
                    self.flow.set(slot, either);
                }
            }
            ExprKind::Compare { first, rest } => {
                let [Comparison { op, value }] = tree[rest] else { return };
                let outcome = match op {
                    CompareOp::Is | CompareOp::Equal => outcome,
                    CompareOp::IsNot | CompareOp::NotEqual => !outcome,
                    _ => return,
                };
                match self.builtin_call(first) {
                    _ if tree[value].kind == ExprKind::None => self.narrow_name(first, Test::IsNone, outcome),
                    Some(("type", &[subject])) if outcome => {
                        self.narrow_name(subject.value, Test::IsInstance(self.index.term(value)), true);
                    }
                    _ => {}
                }
            }
            _ => match self.builtin_call(condition) {
                Some(("isinstance", &[subject, class])) => {
                    self.narrow_name(subject.value, Test::IsInstance(self.index.term(class.value)), outcome);
                }
                Some(("callable", &[subject])) if outcome => {
                    self.narrow_name(subject.value, Test::IsInstance(TermId::UNKNOWN), true);
                }
                _ => {}
            },
        }
    }

    fn narrow_name(&mut self, subject: ExprId, test: Test, outcome: bool) {
        let target =
            if let ExprKind::Named { target, .. } = self.tree[subject].kind { target } else { subject };
        let ExprKind::Name(name) = self.tree[target].kind else { return };
        let Some(slot) = self.slot(name) else { return };
        // Any call can change an outer variable, as in `if wlan is None: connect()`, but seldom back to nothing.
        let is_vacant = outcome == (test == Test::IsNone);
        if is_vacant && !self.is_followed(slot) {
            return;
        }
        let value = self.read(name, self.tree[target].range.start());
        if !matches!(self.term(self.sole_value(value)), Term::Fact(_) | Term::Probe(_)) {
            let narrowed = self.add(Term::Narrowed(value, test, outcome));
            self.flow.set(slot, narrowed);
        }
    }
}

impl<'a> Lowering<'a> {
    /// The name and arguments of a call of a plain name that the file does not assign.
    fn builtin_call(&self, expr: ExprId) -> Option<(&'a str, &'a [ferrule_syntax::ast::Arg])> {
        let tree = self.tree;
        let ExprKind::Chain { base, trailers } = tree[expr].kind else { return None };
        let (ExprKind::Name(name), [Trailer { kind: TrailerKind::Call(args), .. }]) =
            (tree[base].kind, &tree[trailers])
        else {
            return None;
        };
        self.slot(name).is_none().then(|| (tree.text(name), &tree[*args]))
    }
}
