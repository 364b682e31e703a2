//! What can go wrong with a parameter: keyword arguments that we cannot trace to it.

use std::rc::Rc;

use ferrule_compiler::scope::{ScopeId, ScopeKind};
use ferrule_syntax::ast::{ArgKind, ExprKind, ParamKind, TrailerKind};
use ferrule_syntax::{TextRange, Tree};

use super::{Renaming, Use, Verdict, reflection, refuse_any, refuse_at};
use crate::ide::mention::MentionKind;
use crate::ide::search::Key;
use crate::types::{Type, Types};

pub fn check<'db>(renaming: &Renaming<'_, 'db, '_>, types: &Rc<Types<'db>>, function: ScopeId) -> Verdict {
    let (code, Renaming { search, old, new, .. }) = (&types.code, renaming);
    let scope = &code.scopes[function];
    reflection::check_name_queries(renaming, types)?;
    let variable = code.tree.symbols.find(old).and_then(|name| code.scopes.name(function, name));
    if variable.is_none_or(|it| it.param != Some(ParamKind::Plain)) {
        return Ok(());
    }

    let name = code.tree.text(scope.name);
    let callers = search.uses(name);
    let is_decorated = matches!(scope.kind, ScopeKind::Function(it) if !it.decorators.is_empty());
    let is_handed_on = |it: &Use<'db>| !it.mention.is_binding() && !it.mention.is_called(it.code());
    // Whether it can be called by any other name than its own.
    let escapes = is_decorated
        || name.starts_with(['<', '_']) && name.ends_with(['>', '_'])
        || callers.iter().any(is_handed_on);
    let may_call_it = |types: &Types<'db>, call: &Call<'db>| {
        let is_it = |it: &crate::types::Signature<'db>| {
            types.body(it.function) == Some(function) && it.function.name() == name
        };
        match types.signatures(&call.callee) {
            Some(signatures) => signatures.iter().any(is_it) || call.name == Some(name),
            None => escapes || call.name == Some(name),
        }
    };

    let in_class =
        scope.parent.map(|it| &code.scopes[it]).filter(|it| matches!(it.kind, ScopeKind::Class(_)));
    let words = [name, old, new].into_iter().chain(in_class.map(|it| code.tree.text(it.name)));
    for file in words.flat_map(|word| search.files_with(word)) {
        let has_string = [old, new].iter().any(|it| reflection::string(&file.code, it).is_some());
        for call in spreading_calls(&file) {
            let is_traced = call.name == Some(name) || file.signatures(&call.callee).is_some();
            if may_call_it(&file, &call) && (is_traced || has_string) {
                return refuse_at(
                    &file.code,
                    call.range,
                    "passes keyword arguments with `**`, which may name it",
                );
            }
        }
    }

    // A keyword that names no parameter goes into a `**` one, and from there can be passed on to anything.
    let is_loose = |it: &&Use<'db>| {
        let MentionKind::Keyword(chain, position) = it.mention.kind else { return false };
        let call = Call::at(&it.types, chain, position);
        !it.is_resolved && (escapes || may_call_it(&it.types, &call))
    };
    let reason = format!("passes `{old}=` to something that may be this function");
    refuse_any(renaming.others.iter().filter(is_loose), &reason)?;
    refuse_any(search.uses(new).iter().filter(is_loose), &renaming.collision())?;

    let is_keyword = |it: &Use<'db>| matches!(it.mention.kind, MentionKind::Keyword(..));
    let twins = renaming.others.iter().filter(|it| {
        it.mention
            .occurrence()
            .is_some_and(|found| it.code().tree.text(it.code().scopes[found.owner].name) == name)
    });
    let twin_keys: Vec<Key> = twins.clone().flat_map(|it| it.keys.iter().copied()).collect();
    let names_twin = |it: &Use<'db>| is_keyword(it) && twin_keys.iter().any(|key| it.keys.contains(key));
    let is_passed_by_name = renaming.renamed.iter().any(is_keyword) || renaming.others.iter().any(names_twin);
    let reason = format!("has another `{name}` with this parameter, as an override, and a call names it");
    refuse_any(twins.filter(|_| is_passed_by_name && (name != "__init__" || calls_cls(renaming))), &reason)
}

/// A constructor is chosen by the class's name, unless the class is `cls`.
fn calls_cls(renaming: &Renaming<'_, '_, '_>) -> bool {
    renaming.renamed.iter().chain(&renaming.others).any(|it| {
        matches!(it.mention.kind, MentionKind::Keyword(chain, position) if Call::at(&it.types, chain, position).name == Some("cls"))
    })
}

struct Call<'db> {
    callee: Type<'db>,
    /// The name just before the bracket.
    name: Option<&'db str>,
    range: TextRange,
}

impl<'db> Call<'db> {
    fn at(types: &Types<'db>, chain: ferrule_syntax::ast::ExprId, position: usize) -> Self {
        let (code, range) = (&types.code, types.code.tree[chain].range);
        let bracket = trailers(code.tree, chain)[position].range.start();
        let before =
            code.tokens_before(bracket).next().filter(|it| it.kind == ferrule_syntax::TokenKind::Name);
        Self {
            callee: types.before_trailer(chain, position),
            name: before.map(|it| code.tree.text(it.symbol())),
            range,
        }
    }
}

fn trailers(tree: &Tree, chain: ferrule_syntax::ast::ExprId) -> &[ferrule_syntax::ast::Trailer] {
    if let ExprKind::Chain { trailers, .. } = tree[chain].kind { &tree[trailers] } else { &[] }
}

fn spreading_calls<'db>(types: &Types<'db>) -> Vec<Call<'db>> {
    let (tree, mut calls) = (types.code.tree, Vec::new());
    for (chain, _) in tree.exprs() {
        for (position, trailer) in trailers(tree, chain).iter().enumerate() {
            if matches!(trailer.kind, TrailerKind::Call(args) if tree[args].iter().any(|it| it.kind == ArgKind::DoubleStar))
            {
                calls.push(Call::at(types, chain, position));
            }
        }
    }
    calls
}
