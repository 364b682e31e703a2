//! From a name to what defines it: through scopes, imports, modules and classes.
//!
//! A variable is taken to hold what it is first given. That is enough to navigate, and too little to check with.

use std::cell::Cell;

use ferrule_boards::Builtin;
use ferrule_compiler::scope::{Access, Occurrence, ScopeId, ScopeKind};
use ferrule_syntax::ast::{
    ArgKind, ExprId, ExprKind, Ident, ParamKind, Stmt, StmtKind, Trailer, TrailerKind,
};
use ferrule_syntax::{Symbol, TextRange, TextSize};

use crate::code::{Code, attribute};
use crate::dialects;
use crate::imports::{self, ImportPath, Imported};
use crate::namespace::Inherited;

/// Imports, bases and assignments can all form cycles. Real code needs a handful of steps.
const MAX_STEPS: u32 = 100;

#[derive(Clone)]
pub enum Definition<'db> {
    Name(Binding<'db>),
    /// Set through `self`. The owner is the class.
    Attribute(Binding<'db>),
    Module {
        name: String,
        imported: Imported,
    },
    Firmware {
        module: &'static str,
        name: &'static str,
    },
    Builtin(&'static Builtin),
}

#[derive(Clone, Copy)]
pub struct Binding<'db> {
    pub code: Code<'db>,
    pub ident: Ident,
    pub owner: ScopeId,
}

impl<'db> Binding<'db> {
    fn of(code: Code<'db>, occurrence: &Occurrence) -> Self {
        Self {
            code,
            ident: Ident { name: occurrence.name, range: occurrence.range },
            owner: occurrence.owner,
        }
    }

    pub fn statement(&self) -> Option<&'db Stmt> {
        statement_at(&self.code, self.ident.range)
    }
}

/// What an expression is known to be.
#[derive(Clone)]
pub enum Value<'db> {
    Module(Imported),
    Class(Code<'db>, ScopeId),
    Instance(Code<'db>, ScopeId),
}

#[derive(Default)]
pub struct Resolver {
    steps: Cell<u32>,
}

impl Resolver {
    fn step(&self) -> Option<()> {
        self.steps.update(|steps| steps + 1);
        (self.steps.get() <= MAX_STEPS).then_some(())
    }

    /// The range of the name at `offset`, and its nearest definition, which may be an import.
    pub fn definition_at<'db>(
        &self,
        code: Code<'db>,
        offset: TextSize,
    ) -> Option<(TextRange, Definition<'db>)> {
        if let Some(occurrence) = code.occurrence_at(offset) {
            return Some((occurrence.range, self.of_occurrence(code, occurrence)?));
        }
        let is_here = |ident: &Ident| ident.range.contains_inclusive(offset);
        let in_chain = code.tree.exprs().find_map(|(_, expr)| match expr.kind {
            ExprKind::Chain { base, trailers } if expr.range.contains_inclusive(offset) => {
                let trailers = &code.tree[trailers];
                let index =
                    trailers.iter().position(|it| attribute(it.kind).as_ref().is_some_and(is_here))?;
                Some((base, &trailers[..index], attribute(trailers[index].kind)?))
            }
            _ => None,
        });
        let Some((base, before, ident)) = in_chain else {
            return self.in_import(code, statement_at(&code, TextRange::empty(offset))?, is_here);
        };
        let owner = self.evaluate_chain(code, base, before)?;
        Some((ident.range, self.member(code, &owner, code.tree.text(ident.name))?))
    }

    fn of_occurrence<'db>(&self, code: Code<'db>, occurrence: &Occurrence) -> Option<Definition<'db>> {
        let here = Binding::of(code, occurrence);
        // Each `def`, `class` and import of a name is a definition of its own.
        let is_declaration = occurrence.access == Access::Store
            && here.statement().is_some_and(|stmt| {
                use StmtKind::{Class, Function, Import, ImportFrom};
                matches!(stmt.kind, Function(_) | Class(_) | Import(_) | ImportFrom { .. })
            });
        if is_declaration {
            return Some(Definition::Name(here));
        }
        if occurrence.owner == ScopeId::MODULE && dialects::is_pio_word(&code, occurrence) {
            return None;
        }
        let name = code.tree.text(occurrence.name);
        first_binding(code, occurrence.owner, occurrence.name)
            .map(Definition::Name)
            .or_else(|| self.inherited(code, name))
            .or_else(|| code.board.builtin(name).map(Definition::Builtin))
    }

    fn inherited<'db>(&self, code: Code<'db>, name: &str) -> Option<Definition<'db>> {
        self.member(code, &Value::Module(Inherited::of(&code).provider(name)?), name)
    }

    /// What the wanted name in an import statement stands for.
    fn in_import<'db>(
        &self,
        code: Code<'db>,
        stmt: &Stmt,
        wanted: impl Fn(&Ident) -> bool,
    ) -> Option<(TextRange, Definition<'db>)> {
        let tree = code.tree;
        let resolve = |level, parts: &[Ident]| {
            imports::resolve(code.db, code.module, &ImportPath::new(tree, level, parts))
        };
        let module = |level, parts: &[Ident], last: usize| {
            let name = tree.text(parts[last].name).to_owned();
            Some((parts[last].range, Definition::Module { name, imported: resolve(level, &parts[..=last])? }))
        };
        match stmt.kind {
            StmtKind::Import(modules) => tree[modules].iter().find_map(|it| {
                let parts = &tree[it.module.parts];
                let aliased = it.alias.filter(&wanted).and_then(|_| parts.len().checked_sub(1));
                module(0, parts, aliased.or_else(|| parts.iter().position(&wanted))?)
            }),
            StmtKind::ImportFrom { level, module: from, names, .. } => {
                let parts = &tree[from.parts];
                if let Some(last) = parts.iter().position(&wanted) {
                    return module(level, parts, last);
                }
                let name = tree[names]
                    .iter()
                    .find(|it| wanted(&it.name) || it.alias.as_ref().is_some_and(&wanted))?
                    .name;
                let (imported, text) = (resolve(level, parts)?, tree.text(name.name));
                // In a package's `__init__.py`, `from . import x` must not find itself.
                let found = match imported.file(code.db) == Some(code.module.file) {
                    true => submodule(code, &imported, text),
                    false => self.member(code, &Value::Module(imported), text),
                };
                Some((name.range, found?))
            }
            _ => None,
        }
    }

    /// Follows imports for as long as they can be resolved.
    pub fn through_imports<'db>(&self, mut definition: Definition<'db>) -> Definition<'db> {
        while let Definition::Name(binding) = definition
            && self.step().is_some()
            && let Some(stmt) = binding.statement()
            && let Some((_, next)) = self.in_import(binding.code, stmt, |it| it.range == binding.ident.range)
        {
            definition = next;
        }
        definition
    }

    fn member<'db>(&self, from: Code<'db>, owner: &Value<'db>, name: &str) -> Option<Definition<'db>> {
        self.step()?;
        match owner {
            Value::Module(imported @ Imported::Firmware(module)) => {
                submodule(from, imported, name).or_else(|| {
                    Some(Definition::Firmware {
                        module: module.name,
                        name: module.members().find(|&it| it == name)?,
                    })
                })
            }
            Value::Module(imported) => {
                let own = imported.file(from.db).map(|file| from.sibling(file)).and_then(|code| {
                    let symbol = code.tree.symbols.find(name);
                    let binding = symbol.and_then(|symbol| first_binding(code, ScopeId::MODULE, symbol));
                    binding.map(Definition::Name).or_else(|| self.inherited(code, name))
                });
                own.or_else(|| submodule(from, imported, name))
            }
            &Value::Class(code, class) | &Value::Instance(code, class) => {
                let own = code.tree.symbols.find(name).and_then(|symbol| {
                    let in_body = first_binding(code, class, symbol).map(Definition::Name);
                    in_body.or_else(|| set_through_self(code, class, symbol).map(Definition::Attribute))
                });
                let ScopeKind::Class(statement) = code.scopes[class].kind else { return None };
                let mut bases = code.tree[statement.bases].iter().filter(|it| it.kind == ArgKind::Positional);
                own.or_else(|| {
                    bases.find_map(|base| self.member(code, &self.evaluate(code, base.value)?, name))
                })
            }
        }
    }

    fn evaluate<'db>(&self, code: Code<'db>, expr: ExprId) -> Option<Value<'db>> {
        self.step()?;
        match code.tree[expr].kind {
            ExprKind::Name(_) => {
                self.value_of(self.of_occurrence(code, code.occurrence_at(code.tree[expr].range.start())?)?)
            }
            ExprKind::Chain { base, trailers } => self.evaluate_chain(code, base, &code.tree[trailers]),
            _ => None,
        }
    }

    fn evaluate_chain<'db>(&self, code: Code<'db>, base: ExprId, trailers: &[Trailer]) -> Option<Value<'db>> {
        trailers.iter().try_fold(self.evaluate(code, base)?, |value, trailer| match (trailer.kind, &value) {
            (TrailerKind::Attribute(ident), _) => {
                self.value_of(self.member(code, &value, code.tree.text(ident.name))?)
            }
            (TrailerKind::Call(_), &Value::Class(code, class)) => Some(Value::Instance(code, class)),
            _ => None,
        })
    }

    pub fn value_of<'db>(&self, definition: Definition<'db>) -> Option<Value<'db>> {
        let binding @ Binding { code, ident, .. } = match self.through_imports(definition) {
            Definition::Name(binding) | Definition::Attribute(binding) => binding,
            Definition::Module { imported, .. } => return Some(Value::Module(imported)),
            Definition::Firmware { .. } | Definition::Builtin(_) => return None,
        };
        let is_it = |target: ExprId| {
            code.tree[target].range.end() == ident.range.end()
                && matches!(code.tree[target].kind, ExprKind::Name(_) | ExprKind::Chain { .. })
        };
        match binding.statement()?.kind {
            StmtKind::Class(class) if class.name == ident => {
                let (scope, _) = code.scopes.iter().find(|(_, it)| it.kind == ScopeKind::Class(class))?;
                Some(Value::Class(code, scope))
            }
            StmtKind::Function(function) => {
                let class = class_of_receiver(&code, binding.owner, ident.name)?;
                let is_class = code.has_decorator(&function, "classmethod");
                Some(if is_class { Value::Class(code, class) } else { Value::Instance(code, class) })
            }
            StmtKind::Assign { targets, value } if code.tree[targets].iter().any(|&it| is_it(it)) => {
                self.evaluate(code, value)
            }
            StmtKind::AnnAssign { target, value, .. } if is_it(target) => self.evaluate(code, value?),
            _ => None,
        }
    }
}

fn submodule<'db>(from: Code<'db>, parent: &Imported, name: &str) -> Option<Definition<'db>> {
    let imported = parent.submodule(from.db, from.module, name)?;
    Some(Definition::Module { name: name.to_owned(), imported })
}

fn statement_at<'db>(code: &Code<'db>, range: TextRange) -> Option<&'db Stmt> {
    code.tree.stmts().iter().filter(|it| it.range.contains_range(range)).min_by_key(|it| it.range.len())
}

/// One in the owner's own code beats one made through `global` or `nonlocal`.
fn first_binding(code: Code<'_>, owner: ScopeId, name: Symbol) -> Option<Binding<'_>> {
    let all = code.bindings().filter(|it| it.name == name && it.owner == owner);
    Some(Binding::of(code, all.min_by_key(|it| it.scope != owner)?))
}

/// The class, if `name` is the parameter by which one of its methods gets the instance or the class.
fn class_of_receiver(code: &Code<'_>, method: ScopeId, name: Symbol) -> Option<ScopeId> {
    let ScopeKind::Function(function) = code.scopes[method].kind else { return None };
    let first = code.tree[function.params].first().filter(|it| it.kind == ParamKind::Plain)?;
    let class =
        code.scopes[method].parent.filter(|&it| matches!(code.scopes[it].kind, ScopeKind::Class(_)))?;
    (first.name?.name == name && !code.has_decorator(&function, "staticmethod")).then_some(class)
}

fn set_through_self(code: Code<'_>, class: ScopeId, name: Symbol) -> Option<Binding<'_>> {
    let tree = code.tree;
    let mut found = Vec::new();
    let mut visit = |target: ExprId| {
        if let ExprKind::Chain { base, trailers } = tree[target].kind
            && let [Trailer { kind: TrailerKind::Attribute(ident), .. }] = tree[trailers]
            && ident.name == name
            && let Some(receiver) = code.name(base).and(code.occurrence_at(tree[base].range.start()))
            && class_of_receiver(&code, receiver.owner, receiver.name) == Some(class)
        {
            found.push(ident);
        }
    };
    for stmt in tree.stmts().iter().filter(|it| code.scopes[class].range.contains_range(it.range)) {
        code.each_assigned(stmt, &mut visit);
    }
    Some(Binding { code, ident: found.into_iter().min_by_key(|it| it.range.start())?, owner: class })
}
