//! A name in the text, and what it stands for.

use std::path::PathBuf;

use ferrule_lua::ast::Span;
use ferrule_lua::scope::{Access, Binding, VariableId, VariableKind};
use ferrule_lua::{TokenId, TokenKind};
use rustc_hash::FxHashSet;
use text_size::TextSize;

use crate::db::File;
use crate::lua::Script;
use crate::lua::facts::Assignment;
use crate::lua::infer::{Definition, Inference, Value};

#[derive(Clone, Copy)]
pub struct Mention<'db> {
    pub script: Script<'db>,
    pub token: TokenId,
}

/// Two mentions of one name mean the same thing if this is equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Local(File, VariableId),
    Global,
    /// With the last table that its owner's `__index` leads to, so that a method and its overrides are one.
    Field(Value),
    Unknown,
}

impl<'db> Mention<'db> {
    /// A name that holds the offset, or ends at it.
    pub fn at(script: Script<'db>, offset: TextSize) -> Option<Self> {
        let next = script.tree.token_from(offset);
        let touches =
            |&it: &TokenId| script.kind(it) == TokenKind::Name && script.range(it).contains_inclusive(offset);
        [next, next.saturating_sub(1)].into_iter().find(touches).map(|token| Self { script, token })
    }

    /// Each token of a file that spells the name.
    pub fn all(script: Script<'db>, name: &str) -> impl Iterator<Item = Self> + use<'db> {
        let symbol = script.tree.symbols.find(name);
        let tokens = (0..)
            .zip(&script.tree.tokens)
            .filter(move |(_, it)| it.kind == TokenKind::Name && it.symbol == symbol);
        tokens.map(move |(token, _)| Self { script, token })
    }

    pub fn name(self) -> &'db str {
        self.script.tree.text(self.token)
    }

    pub fn binding(self) -> Option<Binding> {
        self.script.scopes.at(self.token).map(|it| it.binding)
    }

    pub fn owner(self, inference: &Inference<'db>) -> Option<Value> {
        self.script.facts.field_at(self.token).map(|it| inference.prefix(self.script, it.owner))
    }

    pub fn is_write(self) -> bool {
        self.script.scopes.at(self.token).is_some_and(|it| it.access != Access::Read)
            || self.script.facts.field_at(self.token).is_some_and(|it| it.is_write)
    }

    pub fn identity(self, inference: &Inference<'db>) -> Identity {
        match (self.binding(), self.owner(inference)) {
            (Some(Binding::Local(id) | Binding::Upvalue(id)), _) => Identity::Local(self.script.file(), id),
            (Some(Binding::Global), _) | (_, Some(Value::Module(_))) => Identity::Global,
            (_, Some(owner)) => match owner.api_owner() {
                Some(("_G", _)) => Identity::Global,
                Some((path, _)) => Identity::Field(Value::Of(path)),
                None => {
                    inference.lineage(self.script, owner).pop().map_or(Identity::Unknown, Identity::Field)
                }
            },
            _ => Identity::Unknown,
        }
    }

    pub fn definition(self, inference: &Inference<'db>) -> Option<Definition> {
        match self.binding() {
            Some(Binding::Local(id) | Binding::Upvalue(id)) => Some(local_definition(self.script, id)),
            Some(Binding::Global) => inference.global_definition(self.script, self.name()),
            None => inference.member(self.script, self.owner(inference)?, self.name()),
        }
    }

    pub fn value(self, inference: &Inference<'db>) -> Value {
        match self.binding() {
            Some(_) => inference.name(self.script, self.token),
            None => inference.value_of(self.script, self.definition(inference)),
        }
    }

    /// This file, then those of `files` that have the name in their text.
    pub fn scripts(self, files: impl Iterator<Item = PathBuf>) -> Vec<Script<'db>> {
        let (db, mut seen) = (self.script.db, FxHashSet::from_iter([self.script.file()]));
        let others = files.map(|path| db.file_at(&path)).filter(|&file| {
            seen.insert(file) && memchr::memmem::find(file.source(db), self.name().as_bytes()).is_some()
        });
        [self.script].into_iter().chain(others.map(|file| self.script.sibling(file))).collect()
    }
}

pub fn local_definition(script: Script<'_>, id: VariableId) -> Definition {
    let variable = &script.scopes[id];
    let declared = script.facts.locals.get(&id).map(|all| all[0]).filter(|it| it.token == variable.token);
    let bare = Assignment { token: variable.token, value: None, span: Span::of(variable.token) };
    Definition::User(
        script.file(),
        declared.filter(|_| variable.kind != VariableKind::Implicit).unwrap_or(bare),
    )
}
