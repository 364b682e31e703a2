//! Code that reaches names through strings.

use ferrule_syntax::ast::{Arg, ExprId, ExprKind, Trailer, TrailerKind};
use ferrule_syntax::{TextRange, TokenKind};

use super::{Renaming, Use, Verdict, refuse_any, refuse_at};
use crate::code::{Code, last_name};
use crate::ide::cursor::OpenCall;
use crate::ide::mention::{Mention, MentionKind};
use crate::types::{Type, Types};

pub const BY_STRING: [&str; 4] = ["getattr", "setattr", "hasattr", "delattr"];
const REASON: &str = "works with names as strings, and may depend on this one";

/// The first string literal with this text.
pub fn string(code: &Code<'_>, text: &str) -> Option<TextRange> {
    let symbol = code.tree.symbols.find(text)?;
    code.tree.tokens.iter().find(|it| it.kind == TokenKind::Str && it.symbol() == symbol).map(|it| it.range)
}

/// Refuses if the file has any of these as a variable or an attribute.
pub fn forbid(code: &Code<'_>, names: &[&str]) -> Verdict {
    let is_own = |it: &Mention<'_>| {
        it.occurrence().is_some_and(|it| code.scopes[it.owner].kind.has_locals())
            || matches!(it.kind, MentionKind::Keyword(..))
    };
    let found = Mention::all(code, |name, _| names.contains(&code.tree.text(name)));
    found.iter().find(|it| !is_own(it)).map_or(Ok(()), |it| refuse_at(code, it.range, REASON))
}

/// Refuses if the file can look the name up in an object that `may_have` it: by `getattr` and the like, by `dir`
/// or through `__dict__`.
pub fn check<'db>(
    renaming: &Renaming<'_, '_, '_>,
    types: &Types<'db>,
    may_have: impl Fn(&Type<'db>) -> bool,
) -> Verdict {
    let (code, tree) = (&types.code, types.code.tree);
    let is_suspect = |object: &Type<'db>| object.alternatives().iter().any(&may_have);
    let is_suspect_call = |callee: ExprId, args: &[Arg]| {
        let Some(object) = args.first() else { return false };
        let may_name_it = |name: &Arg| match tree[name.value].kind {
            ExprKind::Str(text) => [renaming.old, renaming.new].contains(&tree.text(text)),
            _ => true,
        };
        let is_reflective = match code.name(callee) {
            Some("dir" | "vars" | "help") => true,
            name => name.is_some_and(|it| BY_STRING.contains(&it)) && args.get(1).is_none_or(may_name_it),
        };
        is_reflective && is_suspect(&types.of(object.value))
    };
    for (_, expr) in tree.exprs() {
        if let ExprKind::Chain { base, trailers } = expr.kind
            && let [Trailer { kind: TrailerKind::Call(args), .. }, ..] = tree[trailers]
            && is_suspect_call(base, &tree[args])
        {
            return refuse_at(code, expr.range, REASON);
        }
    }
    let dicts = Mention::named(code, "__dict__");
    let found = dicts.iter().find(|it| it.receiver(types).is_none_or(|it| is_suspect(&it)));
    found.map_or(Ok(()), |it| refuse_at(code, it.range, REASON))
}

/// Refuses if the file asks a function or a class for its name, or prints it, and the renamed thing is one.
pub fn check_name_queries<'db>(renaming: &Renaming<'_, 'db, '_>, types: &Types<'db>) -> Verdict {
    use crate::types::BindingKind::{Class, Function};
    let first = &renaming.renamed[0];
    if !first
        .mention
        .definitions(&first.types)
        .into_iter()
        .any(|it| matches!(first.types.through_imports(it).kind(), Function | Class))
    {
        return Ok(());
    }
    let code = &types.code;
    let is_printed = |it: &&Use<'db>| {
        let call = code.call_around(it.mention.range.start()).filter(|_| !it.mention.is_called(code));
        let is_whole_argument = |call: &OpenCall<'_>| {
            call.unfinished.first().is_some_and(|arg| arg.range.end() == it.mention.range.end())
        };
        call.filter(is_whole_argument).is_some_and(|call| {
            matches!(last_name(code.tree, call.chain), Some("print" | "repr" | "str" | "help" | "format"))
        })
    };
    let own = renaming.renamed.iter().filter(|it| it.code().module == code.module);
    refuse_any(own.filter(is_printed), "turns the name into text")?;
    let found = Mention::all(code, |name, _| ["__name__", "__qualname__"].contains(&code.tree.text(name)));
    let is_query = |it: &&Mention<'db>| it.receiver(types).is_some_and(|it| !matches!(it, Type::Module(_)));
    found.iter().find(is_query).map_or(Ok(()), |it| refuse_at(code, it.range, REASON))
}
