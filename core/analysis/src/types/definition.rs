//! What a name refers to, and where that is written.

use std::rc::Rc;

use ferrule_compiler::scope::{ScopeId, ScopeKind};
use ferrule_syntax::ast::{ArgKind, ExprId, ExprKind, TrailerKind};
use ferrule_syntax::{TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::value::Node;
use super::{BindingKind, Class, Function, Lookup, Source, Type, Types};
use crate::dialects;
use crate::imports::Imported;
use crate::index::{self, Index, Site, Term, TermId};

/// A longer chain of imports is taken for a cycle.
const MAX_IMPORTS: usize = 32;

/// One place that gives a name a value. To compare those from two [`Types`], compare their [`Place`]s.
#[derive(Clone, PartialEq)]
pub enum Definition<'db> {
    Binding(Node<'db>),
    Module(Rc<str>, Rc<Imported>),
}

impl<'db> From<Function<'db>> for Definition<'db> {
    fn from(function: Function<'db>) -> Self {
        Self::Binding(function.0)
    }
}

impl<'db> From<Class<'db>> for Definition<'db> {
    fn from(class: Class<'db>) -> Self {
        Self::Binding(class.0)
    }
}

impl Definition<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Module(name, _) => name,
            Self::Binding(node) => match node.term() {
                Term::Binding { name, .. } => name,
                Term::Function(function) => &function.name,
                Term::Class(class) => &class.name,
                _ => "",
            },
        }
    }

    /// A module counts as an import.
    pub fn kind(&self) -> BindingKind {
        let Self::Binding(node) = self else { return BindingKind::Import };
        match node.term() {
            Term::Binding { kind, .. } => *kind,
            Term::Class(_) => BindingKind::Class,
            _ => BindingKind::Function,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub source: Source,
    /// Empty for a module.
    pub name: TextRange,
    /// The whole statement or parameter.
    pub whole: TextRange,
    /// The scope that the name lives in, or for an attribute the one that assigns it.
    pub owner: ScopeId,
}

impl<'db> Types<'db> {
    /// `None` for a module without source. A check that asks about another file runs again at each edit of it.
    pub fn place(&self, definition: &Definition<'db>) -> Option<Place> {
        let (source, &Site { name, whole, owner, .. }) = self.site(definition)?;
        Some(Place { source, name, whole, owner })
    }

    /// As written, with its indentation.
    pub fn docstring(&self, definition: &Definition<'db>) -> Option<&'db str> {
        self.site(definition)?.1.docstring.as_deref()
    }

    /// The scope of a function's body, in the file that [`Self::place`] gives.
    pub fn body(&self, function: Function<'db>) -> Option<ScopeId> {
        self.site(&function.into())?.1.body
    }

    fn site(&self, definition: &Definition<'db>) -> Option<(Source, &'db Site)> {
        let (source, id) = match definition {
            Definition::Module(_, imported) => (self.program(imported)?.source, TermId::UNKNOWN),
            Definition::Binding(node) => (node.program.source, self.in_whole_file(*node)),
        };
        Some((source, self.index_of(source)?.site(id)?))
    }

    fn in_whole_file(&self, node: Node<'db>) -> TermId {
        match node.program.source {
            Source::File(file) if file != self.code.module.file => {
                index::origins(self.code.db, file, self.code.module.project)[node.id.index()]
            }
            _ => node.id,
        }
    }

    fn index_of(&self, source: Source) -> Option<&'db Index> {
        match source {
            Source::File(file) => Some(index::of_file(self.code.db, file, self.code.module.project)),
            Source::Firmware(module) => index::of_firmware(self.code.board, module),
        }
    }

    /// The type that this one definition gives. Methods are not bound.
    pub fn of_definition(&self, definition: &Definition<'db>) -> Type<'db> {
        match definition {
            Definition::Binding(node) => self.evaluate(*node).or_unknown(),
            Definition::Module(_, imported) => Type::Module(imported.clone()),
        }
    }

    /// What an import stands for, as far as it can be followed. Anything else stands for itself.
    pub fn through_imports(&self, mut definition: Definition<'db>) -> Definition<'db> {
        for _ in 0..MAX_IMPORTS {
            let Some(next) = self.imported_by(&definition).into_iter().next() else { break };
            definition = next;
        }
        definition
    }

    /// One step of [`Self::through_imports`], with every definition that it leads to.
    pub fn imported_by(&self, definition: &Definition<'db>) -> Vec<Definition<'db>> {
        let Definition::Binding(node) = definition else { return Vec::new() };
        let Term::Binding { kind: BindingKind::Import, value, .. } = *node.term() else { return Vec::new() };
        self.imported(node.at(value))
    }

    fn imported(&self, import: Node<'db>) -> Vec<Definition<'db>> {
        match (import.term(), self.evaluate(import)) {
            (Term::ImportFrom(module, name), _) => self.import_from(import.at(*module), name).definitions(),
            (Term::Import(path), Type::Module(module)) => {
                vec![Definition::Module(path.parts.last().map_or("", String::as_str).into(), module)]
            }
            _ => Vec::new(),
        }
    }

    /// What a name means to code in `scope`: a variable, then a star import, then a built-in.
    pub fn name(&self, scope: ScopeId, name: &str) -> Lookup<'db> {
        let symbol = self.code.tree.symbols.find(name);
        match symbol.and_then(|it| self.index.variable(self.code.scopes.owner(scope, it), it)) {
            Some(variable) => self.found(self.own(variable)),
            None => self.inherited(&self.index.program, name),
        }
    }

    /// One definition for each name that code in `scope` can use: nearest scope first, built-ins last.
    pub fn names(&self, scope: ScopeId) -> Vec<Definition<'db>> {
        let scopes = self.code.scopes;
        let around = std::iter::successors(Some(scope), |&it| scopes[it].parent)
            .filter(|&it| it == scope || !matches!(scopes[it].kind, ScopeKind::Class(_)));
        let variables = around
            .flat_map(|owner| scopes[owner].names.iter().map(move |it| (owner, it.symbol)))
            .chain(scopes.constants.iter().map(|it| (it.scope, it.name)))
            .filter_map(|(owner, symbol)| self.index.variable(owner, symbol));
        let own = variables.filter_map(|it| bindings(self.own(it)).next());
        distinct(own.chain(self.inherited_names(&self.index.program)).chain(self.builtin_names()))
    }

    /// The name that the cursor is in or just after, and all that gives it a value, in the order of the text.
    /// It may be a variable, an attribute, a keyword argument or a part of an import.
    pub fn definitions_at(&self, offset: TextSize) -> Option<(TextRange, Vec<Definition<'db>>)> {
        let code = &self.code;
        if let Some(it) = code.occurrence_at(offset) {
            if it.owner == ScopeId::MODULE && dialects::is_pio_word(code, it) {
                return None;
            }
            let constant = || code.scopes.constants.iter().find(|constant| constant.name == it.name);
            let variable = self.index.variable(it.owner, it.name);
            let found = match variable.or_else(|| self.index.variable(constant()?.scope, it.name)) {
                Some(variable) => bindings(self.own(variable)).collect(),
                None => self.inherited(&self.index.program, code.tree.text(it.name)).definitions(),
            };
            return Some((it.range, found));
        }
        if let Some(&(range, import)) = self.index.imports.iter().find(|it| it.0.contains_inclusive(offset)) {
            return Some((range, self.imported(self.own(import))));
        }
        let mut around = code.tree.exprs().filter(|(_, expr)| expr.range.contains_inclusive(offset));
        around.find_map(|(chain, _)| self.in_chain(chain, offset))
    }

    fn in_chain(&self, chain: ExprId, offset: TextSize) -> Option<(TextRange, Vec<Definition<'db>>)> {
        let tree = self.code.tree;
        let ExprKind::Chain { trailers, .. } = tree[chain].kind else { return None };
        tree[trailers].iter().enumerate().find_map(|(position, trailer)| match trailer.kind {
            TrailerKind::Attribute(it) if it.range.contains_inclusive(offset) => {
                let found = self.member(&self.before_trailer(chain, position), tree.text(it.name));
                Some((it.range, found.definitions()))
            }
            TrailerKind::Call(args) => tree[args].iter().find_map(|arg| {
                let ArgKind::Keyword(keyword) = arg.kind else { return None };
                let range = Some(tree[keyword].range).filter(|it| it.contains_inclusive(offset))?;
                Some((
                    range,
                    self.parameters(&self.before_trailer(chain, position), self.code.name(keyword)?),
                ))
            }),
            _ => None,
        })
    }

    /// The parameters that a keyword argument to `callee` can mean.
    pub fn parameters(&self, callee: &Type<'db>, keyword: &str) -> Vec<Definition<'db>> {
        let signatures = self.signatures(callee).unwrap_or_default();
        let named = signatures.iter().filter_map(|signature| {
            let parameter = signature.parameters.iter().find(|it| *it.name == *keyword)?;
            Some(Definition::Binding(signature.function.0.at(parameter.binding)))
        });
        named.collect()
    }
}

pub(super) fn bindings(variable: Node<'_>) -> impl Iterator<Item = Definition<'_>> {
    let all: &[TermId] = if let Term::Variable(all) = variable.term() { all } else { &[] };
    let nodes = all.iter().map(move |&it| variable.at(it));
    nodes.filter(|it| matches!(it.term(), Term::Binding { .. })).map(Definition::Binding)
}

/// Keeps the first of each name.
pub(super) fn distinct<'db>(all: impl Iterator<Item = Definition<'db>>) -> Vec<Definition<'db>> {
    let mut all: Vec<_> = all.collect();
    let mut seen = FxHashSet::default();
    let is_first: Vec<_> = all.iter().map(|it| !it.name().is_empty() && seen.insert(it.name())).collect();
    let mut is_first = is_first.into_iter();
    all.retain(|_| is_first.next() == Some(true));
    all
}
