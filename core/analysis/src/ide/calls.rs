//! Who calls a function, and what it calls.

use ferrule_compiler::scope::{ScopeId, ScopeKind};
use text_size::{TextRange, TextSize};

use super::SymbolKind;
use super::colours::{NameRole, role};
use super::mention::Mention;
use super::search::{Search, keys};
use crate::code::Code;
use crate::ranges::Ranges;
use crate::types::{Definition, Source, Types};

/// A function or a class, or as a caller a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callable {
    pub name: String,
    /// `None` for a module.
    pub kind: Option<SymbolKind>,
    /// The file or the firmware's module that it is in.
    pub container: Option<String>,
    pub source: Source,
    pub range: TextRange,
    pub name_range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calls {
    pub other: Callable,
    /// The names that are called, in the caller's file. Never empty.
    pub sites: Vec<TextRange>,
}

pub fn callable(code: Code<'_>, offset: TextSize) -> Option<Callable> {
    let types = Types::new(code);
    describe(&types, &Mention::at(&code, offset)?.main_definition(&types)?)
}

/// File by file. A call of a class counts as one of its `__init__`.
pub fn callers<'db>(search: &Search<'db, '_>, offset: TextSize) -> Vec<Calls> {
    let types = &*search.asker;
    let callee = Mention::at(&types.code, offset).and_then(|it| it.main_definition(types));
    let constructor = callee.as_ref().filter(|it| it.name() == "__init__");
    let class = constructor.and_then(|it| types.of_definition(it).function()?.class());
    let mut calls = Vec::new();
    for definition in callee.into_iter().chain(class.map(Definition::from)) {
        let wanted = keys(types, vec![definition.clone()]);
        search.include(wanted.iter().filter_map(|key| key.source()));
        let same = search.uses(definition.name()).into_iter().filter(|it| !it.keys.is_disjoint(&wanted));
        for it in search.with_aliases(same.collect()) {
            if it.mention.is_called(it.code()) {
                add(&mut calls, caller_at(&it.types, it.mention.range.start()), it.mention.range);
            }
        }
    }
    calls
}

/// Of the callable at an offset, or with `None` of the module's own code.
pub fn callees(code: Code<'_>, offset: Option<TextSize>) -> Vec<Calls> {
    let types = Types::new(code);
    let caller = offset.map_or_else(|| Some(module(&types)), |offset| callable(code, offset));
    let Some(caller) = caller.filter(|it| it.source == types.source()) else { return Vec::new() };
    let inner: Ranges = (code.scopes.iter())
        .filter(|(_, it)| matches!(it.kind, ScopeKind::Function(function) if function.name.range != caller.name_range))
        .filter(|(_, it)| caller.kind != Some(SymbolKind::Class) || code.tree.text(it.name) != "__init__")
        .map(|(_, it)| it.range)
        .filter(|&it| caller.range.contains_range(it))
        .collect();
    let mut calls = Vec::new();
    let mentions =
        Mention::all(&code, |_, range| caller.range.contains_range(range) && !inner.contains(range));
    for mention in mentions.iter().filter(|it| it.is_called(&code)) {
        if let Some(callee) = mention.main_definition(&types).and_then(|it| describe(&types, &it)) {
            add(&mut calls, callee, mention.range);
        }
    }
    calls
}

fn add(calls: &mut Vec<Calls>, other: Callable, site: TextRange) {
    match calls.iter_mut().rfind(|it| it.other == other) {
        Some(known) => known.sites.push(site),
        None => calls.push(Calls { other, sites: vec![site] }),
    }
}

fn caller_at(types: &Types<'_>, offset: TextSize) -> Callable {
    let scopes = types.code.scopes;
    let around = std::iter::successors(Some(types.code.scope_around(offset)), |&it| scopes[it].parent);
    let mut functions = around.filter(|&it| matches!(scopes[it].kind, ScopeKind::Function(_)));
    let function = functions.find_map(|scope| describe(types, &types.function_of(scope)?.into()));
    function.unwrap_or_else(|| module(types))
}

fn module(types: &Types<'_>) -> Callable {
    Callable {
        name: types.code.file_name().unwrap_or("<module>").to_owned(),
        kind: None,
        container: None,
        source: types.source(),
        range: types.code.scopes[ScopeId::MODULE].range,
        name_range: TextRange::default(),
    }
}

fn describe<'db>(types: &Types<'db>, definition: &Definition<'db>) -> Option<Callable> {
    let kind = Some(match role(types, definition) {
        NameRole::Class => SymbolKind::Class,
        NameRole::Function => SymbolKind::Function,
        NameRole::Method => SymbolKind::Method,
        _ => return None,
    });
    let place = types.place(definition).filter(|it| !it.name.is_empty())?;
    let container = match place.source {
        Source::File(file) => types.code.sibling(file).file_name(),
        Source::Firmware(module) => Some(module),
    };
    Some(Callable {
        name: definition.name().to_owned(),
        kind,
        container: container.map(str::to_owned),
        source: place.source,
        range: place.whole.cover(place.name),
        name_range: place.name,
    })
}
