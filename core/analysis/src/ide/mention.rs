//! The places where a file's text names something.

use ferrule_compiler::scope::{Access, Occurrence, ScopeId};
use ferrule_syntax::ast::{Arg, ArgKind, ExprId, ExprKind, Ident, StmtKind, TrailerKind};
use ferrule_syntax::{Symbol, TextRange, TextSize, TokenKind};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::types::{Definition, Type, Types};

#[derive(Clone, Copy)]
pub struct Mention<'db> {
    pub name: Symbol,
    pub range: TextRange,
    pub kind: MentionKind<'db>,
}

#[derive(Clone, Copy)]
pub enum MentionKind<'db> {
    Variable(&'db Occurrence),
    /// A chain, and the position of the trailer in it.
    Attribute(ExprId, usize),
    Keyword(ExprId, usize),
    /// A part of an import that makes no variable, such as `a` and `b` in `from a import b as c`.
    Imported,
}

impl<'db> Mention<'db> {
    /// The one that the cursor is in or just after.
    pub fn at(code: &Code<'db>, offset: TextSize) -> Option<Self> {
        Self::all(code, |_, range| range.contains_inclusive(offset)).pop()
    }

    pub fn named(code: &Code<'db>, name: &str) -> Vec<Self> {
        code.tree.symbols.find(name).map(|wanted| Self::all(code, |it, _| it == wanted)).unwrap_or_default()
    }

    /// In the order of the text.
    pub fn all(code: &Code<'db>, is_wanted: impl Fn(Symbol, TextRange) -> bool) -> Vec<Self> {
        let (tree, mut found) = (code.tree, Vec::new());
        let mut add = |name, range: TextRange, kind| {
            if is_wanted(name, range) && !range.is_empty() {
                found.push(Self { name, range, kind });
            }
        };
        // Backwards, so that of the two that `+=` makes, the store is kept.
        code.scopes.occurrences.iter().rev().for_each(|it| add(it.name, it.range, MentionKind::Variable(it)));
        for (chain, expr) in tree.exprs() {
            let ExprKind::Chain { trailers, .. } = expr.kind else { continue };
            for (position, trailer) in tree[trailers].iter().enumerate() {
                match trailer.kind {
                    TrailerKind::Attribute(it) => {
                        add(it.name, it.range, MentionKind::Attribute(chain, position))
                    }
                    TrailerKind::Call(args) => (tree[args].iter().filter_map(|arg| keyword(code, arg)))
                        .for_each(|it| add(it.name, it.range, MentionKind::Keyword(chain, position))),
                    TrailerKind::Index(_) => {}
                }
            }
        }
        imported_parts(code).into_iter().for_each(|it| add(it.name, it.range, MentionKind::Imported));
        found.sort_by_key(|it| it.range.start());
        found.dedup_by_key(|it| it.range.start());
        found
    }

    pub fn occurrence(&self) -> Option<&'db Occurrence> {
        if let MentionKind::Variable(it) = self.kind { Some(it) } else { None }
    }

    /// What an attribute is taken from, or what a keyword argument is passed to.
    pub fn receiver(&self, types: &Types<'db>) -> Option<Type<'db>> {
        match self.kind {
            MentionKind::Attribute(chain, position) | MentionKind::Keyword(chain, position) => {
                Some(types.before_trailer(chain, position))
            }
            MentionKind::Variable(_) | MentionKind::Imported => None,
        }
    }

    /// All that gives it a value. Imports are not followed.
    pub fn definitions(&self, types: &Types<'db>) -> Vec<Definition<'db>> {
        let name = types.code.tree.text(self.name);
        match (self.kind, self.receiver(types)) {
            (MentionKind::Attribute(..), Some(owner)) => types.member(&owner, name).definitions(),
            (_, Some(callee)) => types.parameters(&callee, name),
            (_, None) => types.definitions_at(self.range.start()).map(|(_, all)| all).unwrap_or_default(),
        }
    }

    /// The definition to show. Each `def`, `class` and import of a name stands for itself, and of the others the
    /// first that can be followed to its source does.
    pub fn main_definition(&self, types: &Types<'db>) -> Option<Definition<'db>> {
        use crate::types::BindingKind::{Class, Function, Import};
        let mut all = self.definitions(types);
        let is_here = |it: &Definition<'db>| {
            matches!(it.kind(), Function | Class | Import)
                && types
                    .place(it)
                    .is_some_and(|place| place.name == self.range && place.source == types.source())
        };
        if self.is_binding()
            && let Some(own) = all.iter().position(is_here)
        {
            all = vec![all.swap_remove(own)];
        }
        let mut followed = all.into_iter().map(|it| types.through_imports(it)).peekable();
        let first = followed.peek().cloned();
        followed.find(|it| matches!(it, Definition::Module(..)) || it.kind() != Import).or(first)
    }

    /// Whether a variable gets a value here.
    pub fn is_binding(&self) -> bool {
        self.occurrence().is_some_and(|it| matches!(it.access, Access::Store | Access::Parameter))
    }

    pub fn is_called(&self, code: &Code<'_>) -> bool {
        let after = TextRange::new(self.range.end(), TextSize::new(u32::MAX));
        !self.is_binding()
            && code.tree.tokens_in(after).first().is_some_and(|it| it.kind == TokenKind::OpenParen)
    }
}

/// Remembers what was worked out about names. Both the mentions of one and its definitions can be thousands.
pub struct Meanings<'db, T> {
    variables: FxHashMap<(ScopeId, Symbol), T>,
    /// With the value that each was last taken from.
    attributes: FxHashMap<Symbol, (Type<'db>, T)>,
}

impl<T> Default for Meanings<'_, T> {
    fn default() -> Self {
        Self { variables: FxHashMap::default(), attributes: FxHashMap::default() }
    }
}

impl<'db, T: Clone> Meanings<'db, T> {
    pub fn of(&mut self, types: &Types<'db>, mention: &Mention<'db>, work_out: impl FnOnce() -> T) -> T {
        match mention.kind {
            MentionKind::Variable(it) => {
                self.variables.entry((it.owner, it.name)).or_insert_with(work_out).clone()
            }
            MentionKind::Attribute(chain, position) => {
                let owner = types.before_trailer(chain, position);
                if self.attributes.get(&mention.name).is_none_or(|(last, _)| *last != owner) {
                    self.attributes.insert(mention.name, (owner, work_out()));
                }
                self.attributes[&mention.name].1.clone()
            }
            MentionKind::Keyword(..) | MentionKind::Imported => work_out(),
        }
    }
}

pub fn keyword(code: &Code<'_>, arg: &Arg) -> Option<Ident> {
    let ArgKind::Keyword(keyword) = arg.kind else { return None };
    let ExprKind::Name(name) = code.tree[keyword].kind else { return None };
    Some(Ident { name, range: code.tree[keyword].range })
}

/// The names of modules, and of what is taken from them, in all the file's imports.
pub fn imported_parts(code: &Code<'_>) -> Vec<Ident> {
    let (tree, mut parts) = (code.tree, Vec::new());
    for stmt in tree.stmts() {
        match stmt.kind {
            StmtKind::Import(modules) => {
                parts.extend(tree[modules].iter().flat_map(|it| &tree[it.module.parts]))
            }
            StmtKind::ImportFrom { module, names, .. } => {
                parts.extend(tree[module.parts].iter().chain(tree[names].iter().map(|it| &it.name)));
            }
            _ => {}
        }
    }
    parts
}
