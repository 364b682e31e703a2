//! Functions, lambdas and classes.

use std::collections::BTreeMap;

use ferrule_compiler::CodeKind;
use ferrule_compiler::scope::{NameKind, ScopeId, ScopeKind};
use ferrule_syntax::ast::{ArgKind, Class, ExprId, ExprKind, Function, Ident, List, Param, ParamKind, Stmt};
use ferrule_syntax::{Symbol, TextRange, starts_with_slash};

use super::lowering::{Frame, Lowering};
use super::{
    BindingKind, ClassTerm, FunctionKind, FunctionTerm, Literal, Name, Parameter, ParameterKind, Site, Term,
    TermId,
};
use crate::code::last_name;

/// Of a default or an annotation, for showing.
const MAX_EXCERPT_BYTES: usize = 60;

impl Lowering<'_> {
    pub fn function(&mut self, stmt: &Stmt, function: Function) {
        let tree = self.tree;
        let decorators: Vec<_> =
            tree[function.decorators].iter().map(|&it| (self.expr(it), last_name(tree, it))).collect();
        let has = |name| decorators.iter().any(|it| it.1 == Some(name));
        let Some(scope) = self.scope_at(stmt.range) else {
            self.bind(function.name, BindingKind::Function, TermId::UNKNOWN);
            return;
        };
        let receiver = self.receivers.get(&self.frame.scope).copied().filter(|_| !has("staticmethod"));
        let takes_class = has("classmethod") || tree.text(function.name.name) == "__new__";
        let receiver = receiver
            .map(|it| if takes_class { self.add(Term::Attribute(it, "__class__".into())) } else { it });
        let mut term = self.signature(scope, function.name.name, function.params, receiver);
        term.kind = if function.is_async { FunctionKind::Coroutine } else { FunctionKind::Plain };
        term.annotation = function.returns.map(|it| self.annotation(it));
        term.is_overload = has("overload");
        let overloaded = self.take_overload(function.name.name);
        term.previous = overloaded.filter(|_| term.is_overload);

        self.frame.whole = stmt.range;
        let site = Site {
            body: Some(scope),
            docstring: self.docstring(function.body),
            ..self.site(function.name.range)
        };
        let mut value = self.define(scope, Term::Function(Box::new(term)), site.clone());
        if self.scopes[scope].code != CodeKind::Assembler && !self.index.program.is_stub {
            self.deferred.push_back((scope, self.frame.hides_globals || has("asm_pio")));
        }
        for &(decorator, name) in decorators.iter().rev() {
            value = match name {
                Some("native" | "viper" | "bytecode" | "overload" | "abstractmethod") => value,
                _ if self.scopes[scope].code == CodeKind::Assembler => TermId::UNKNOWN,
                _ => self.add(Term::Decorated(decorator, value)),
            };
        }
        let slot = self.declare_name(function.name, BindingKind::Function, value, site).1;
        self.assign_slot(slot, value);
    }

    /// Removes the name's last definition if that is an overload, and gives its function.
    fn take_overload(&mut self, name: Symbol) -> Option<TermId> {
        let variable = self.variables[self.slot(name)?].term;
        let Term::Variable(bindings) = self.term(variable) else { return None };
        let mut function = self.bound_value(*bindings.last()?);
        while let Term::Decorated(_, inner) = *self.term(function) {
            function = inner;
        }
        if !matches!(self.term(function), Term::Function(it) if it.is_overload) {
            return None;
        }
        let Term::Variable(bindings) = self.term_mut(variable) else { return None };
        bindings.pop().map(|_| function)
    }

    pub fn lambda(&mut self, range: TextRange, params: List<Param>) -> TermId {
        let Some(scope) = self.scope_at(range) else { return TermId::UNKNOWN };
        let whole = self.frame.whole;
        let term = self.signature(scope, Symbol::LAMBDA, params, None);
        self.frame.whole = whole;
        self.deferred.push_back((scope, self.frame.hides_globals));
        let site = Site { body: Some(scope), whole: range, ..self.site(TextRange::empty(range.start())) };
        self.define(scope, Term::Function(Box::new(term)), site)
    }

    fn define(&mut self, scope: ScopeId, term: Term, site: Site) -> TermId {
        let id = self.add(term);
        self.index.sites.push((id, site));
        self.index.scopes[scope.index()] = id;
        id
    }

    fn signature(
        &mut self,
        scope: ScopeId,
        name: Symbol,
        params: List<Param>,
        receiver: Option<TermId>,
    ) -> FunctionTerm {
        let params = &self.tree[params];
        let slash = params.iter().rposition(|it| self.is_before_slash(it));
        let (mut parameters, mut is_after_star) = (Vec::with_capacity(params.len()), false);
        for (position, param) in params.iter().enumerate() {
            let kind = match param.kind {
                ParamKind::Star => ParameterKind::Star,
                ParamKind::DoubleStar => ParameterKind::DoubleStar,
                ParamKind::Plain if is_after_star => ParameterKind::KeywordOnly,
                ParamKind::Plain if slash.is_some_and(|it| position <= it) => ParameterKind::PositionalOnly,
                ParamKind::Plain => ParameterKind::Plain,
            };
            is_after_star |= kind == ParameterKind::Star;
            let receiver = receiver.filter(|_| position == 0);
            parameters.extend(param.name.map(|ident| self.parameter(scope, param, ident, kind, receiver)));
        }
        FunctionTerm {
            name: self.name(name),
            kind: FunctionKind::Plain,
            class: self
                .receivers
                .contains_key(&self.frame.scope)
                .then(|| self.index.of_scope(self.frame.scope)),
            parameters,
            annotation: None,
            returns: TermId::UNKNOWN,
            yields: TermId::UNKNOWN,
            is_overload: false,
            previous: None,
        }
    }

    fn is_before_slash(&self, param: &Param) -> bool {
        let after = || {
            &self.tree.tokens[self.tree.tokens.partition_point(|it| it.range.start() < param.range.end())..]
        };
        self.index.program.is_stub && starts_with_slash(after())
    }

    fn parameter(
        &mut self,
        scope: ScopeId,
        param: &Param,
        ident: Ident,
        kind: ParameterKind,
        receiver: Option<TermId>,
    ) -> Parameter {
        let annotation = param.annotation.map(|it| self.annotation(it));
        let default = param.default.map(|it| self.expr(it));
        let value = match (kind, receiver, annotation, default) {
            (ParameterKind::Star, ..) => self.add(Term::Literal(Literal::Any("tuple"))),
            (ParameterKind::DoubleStar, ..) => self.add(Term::Literal(Literal::Any("dict"))),
            (_, Some(receiver), ..) => receiver,
            (_, _, Some(annotation), _) => self.add(Term::Declared(annotation, TermId::UNKNOWN)),
            (_, _, _, Some(default)) => self.add(Term::Union(vec![default, TermId::UNKNOWN])),
            _ => TermId::UNKNOWN,
        };
        let (outer, was_unreachable) = (self.frame.scope, self.frame.is_unreachable);
        (self.frame.scope, self.frame.is_unreachable, self.frame.whole) = (scope, false, param.range);
        let binding = self.declare_name(ident, BindingKind::Parameter, value, self.site(ident.range)).0;
        (self.frame.scope, self.frame.is_unreachable) = (outer, was_unreachable);
        Parameter {
            name: self.name(ident.name),
            kind,
            default: param.default.map(|it| self.excerpt(it)),
            annotation_text: param.annotation.map(|it| self.excerpt(it)),
            binding,
            annotation,
        }
    }

    fn excerpt(&mut self, expr: ExprId) -> Name {
        if let ExprKind::Name(name) = self.tree[expr].kind {
            return self.name(name);
        }
        let text = str::from_utf8(&self.source[std::ops::Range::from(self.tree[expr].range)]).ok();
        text.filter(|it| it.len() <= MAX_EXCERPT_BYTES && !it.contains(['\r', '\n'])).unwrap_or("...").into()
    }

    pub fn annotation(&mut self, expr: ExprId) -> TermId {
        let was_in_annotation = std::mem::replace(&mut self.frame.in_annotation, true);
        let term = self.expr(expr);
        self.frame.in_annotation = was_in_annotation;
        term
    }

    /// Reads the body of a function or lambda.
    pub fn body(&mut self, scope: ScopeId, hides_globals: bool) {
        let (fork, function) = (self.flow.fork(), self.index.of_scope(scope));
        self.frame = Frame::new(scope, hides_globals);
        self.flow.continues = true;
        self.flow.assignments.clear();
        let params = match self.scopes[scope].kind {
            ScopeKind::Function(Function { params, .. }) | ScopeKind::Lambda { params, .. } => params,
            _ => return,
        };
        for (position, ident) in self.tree[params].iter().filter_map(|it| it.name).enumerate() {
            if let (Term::Function(term), Some(slot)) = (self.term(function), self.slot(ident.name)) {
                self.assign_slot(slot, self.bound_value(term.parameters[position].binding));
            }
        }
        match self.scopes[scope].kind {
            ScopeKind::Lambda { body, .. } => {
                self.frame.whole = self.scopes[scope].range;
                let value = self.expr(body);
                self.frame.returns.push(value);
            }
            ScopeKind::Function(it) => {
                self.block(it.body);
                let last = self.flow.continues.then(|| self.add(Term::Literal(Literal::None)));
                self.frame.returns.extend(last);
            }
            _ => {}
        }
        self.flow.rewind(fork);
        let Frame { mut returns, yields, .. } = std::mem::replace(&mut self.frame, Frame::new(scope, false));
        // One that only raises is there to be overridden.
        if returns.is_empty() || self.tree.is_broken(self.scopes[scope].range) {
            returns.push(TermId::UNKNOWN);
        }
        let (returns, yields) = (self.union(returns), (!yields.is_empty()).then(|| self.union(yields)));
        let Term::Function(term) = self.term_mut(function) else { return };
        (term.returns, term.yields) = (returns, yields.unwrap_or(TermId::UNKNOWN));
        if yields.is_some() && term.kind == FunctionKind::Plain {
            term.kind = FunctionKind::Generator;
        }
    }

    pub fn class(&mut self, stmt: &Stmt, class: Class) {
        let tree = self.tree;
        let decorators: Vec<_> = tree[class.decorators].iter().map(|&it| self.expr(it)).collect();
        let bases = tree[class.bases].iter().map(|base| {
            let value = self.expr(base.value);
            if base.kind == ArgKind::Positional { value } else { TermId::UNKNOWN }
        });
        let bases: Vec<_> = bases.collect();
        let Some(scope) = self.scope_at(stmt.range) else {
            self.bind(class.name, BindingKind::Class, TermId::UNKNOWN);
            return;
        };
        let uses = |name| {
            tree.symbols
                .find(name)
                .is_some_and(|it| self.scopes.name(scope, it).is_some_and(|it| it.kind == NameKind::Lookup))
        };
        let is_open = uses("locals") || uses("exec") || tree.is_broken(stmt.range);
        let has_bases = !bases.is_empty();
        let term = ClassTerm {
            name: self.name(class.name.name),
            bases,
            members: BTreeMap::new(),
            attributes: BTreeMap::new(),
            is_open,
        };
        let site =
            Site { body: Some(scope), docstring: self.docstring(class.body), ..self.site(class.name.range) };
        let id = self.define(scope, Term::Class(Box::new(term)), site.clone());
        self.index.program.subclasses.extend(has_bases.then_some(id));
        let receiver = self.add(Term::Receiver(id));
        self.receivers.insert(scope, receiver);

        let outer = std::mem::replace(&mut self.frame.scope, scope);
        self.block(class.body);
        self.frame.scope = outer;
        let value = decorators.iter().rev().fold(id, |value, &it| self.add(Term::Decorated(it, value)));
        let slot = self.declare_name(class.name, BindingKind::Class, value, site).1;
        self.assign_slot(slot, value);
    }

    /// The class whose method is being read.
    pub fn enclosing_class(&self) -> Option<TermId> {
        let mut around = std::iter::successors(Some(self.frame.scope), |&it| self.scopes[it].parent);
        around.find(|it| self.receivers.contains_key(it)).map(|it| self.index.of_scope(it))
    }
}
