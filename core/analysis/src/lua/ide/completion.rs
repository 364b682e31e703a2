//! Completion. Tokens say what kind of place the cursor is at. Editors cut the list down to what has been typed.

use ferrule_boards::lua::{Entry, Kind};
use ferrule_lua::scope::Access;
use ferrule_lua::{TokenId, TokenKind as T};
use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

use super::hover::{describe, role};
use super::mention::local_definition;
use crate::lua::Script;
use crate::lua::facts::Prefix;
use crate::lua::infer::{Definition, Inference, Value};
use crate::{Completion, CompletionKind, Completions, Description, NameRole};

struct Candidate {
    item: Completion,
    subject: Option<(Definition, Value)>,
}

impl Candidate {
    fn plain(label: &str, kind: CompletionKind, rank: u8) -> Self {
        Self { item: Completion { label: label.to_owned(), kind, rank, import: None }, subject: None }
    }

    fn of(label: &str, definition: Definition, value: Value, role: NameRole, rank: u8) -> Self {
        let is_constant = matches!(definition, Definition::Api(Entry { kind: Kind::Constant, .. }));
        let kind = if is_constant { CompletionKind::Constant } else { CompletionKind::Name(role) };
        let rank = if label.starts_with('_') { 8 } else { rank };
        Self { subject: Some((definition, value)), ..Self::plain(label, kind, rank) }
    }
}

pub fn completions(script: Script<'_>, offset: TextSize) -> Completions {
    let mut seen = FxHashSet::default();
    let items =
        candidates(script, offset).into_iter().map(|it| it.item).filter(|it| seen.insert(it.label.clone()));
    Completions { items: items.collect(), depends_on_prefix: false }
}

pub fn describe_completion(script: Script<'_>, offset: TextSize, label: &str) -> Option<Description> {
    let (definition, value) =
        match candidates(script, offset).into_iter().find(|it| it.item.label == label)? {
            Candidate { subject: Some(subject), .. } => subject,
            _ => {
                let inference = Inference::likely(script);
                let label = script.others_globals(label).find(|&it| it == label)?;
                (inference.global_definition(script, label)?, inference.global(script, label))
            }
        };
    Some(describe(script, definition, value))
}

fn candidates(script: Script<'_>, offset: TextSize) -> Vec<Candidate> {
    let (inference, tree) = (Inference::likely(script), script.tree);
    let comment = tree.comments[..tree.comments.partition_point(|it| it.start() < offset)].last();
    if comment.is_some_and(|it| offset <= it.end()) {
        return Vec::new();
    }
    // The tokens that start before the cursor, and then without the word that is being typed.
    let mut at = tree.tokens.partition_point(|it| it.range.start() < offset) as TokenId;
    if let Some((last, token)) =
        at.checked_sub(1).map(|it| (it, tree.token(it))).filter(|(_, it)| offset <= it.range.end())
    {
        match token.kind {
            T::String if offset < token.range.end() || token.flawed => {
                return files(&inference, last, offset);
            }
            T::String | T::Number | T::Concat | T::Dots => return Vec::new(),
            kind if kind == T::Name || kind.is_keyword() => at = last,
            _ => {}
        }
    }
    let before = at.checked_sub(1).map(|it| script.kind(it));
    let is_declared =
        script.kind(at) == T::Name && script.scopes.at(at).is_some_and(|it| it.access == Access::Declare);
    match before {
        Some(T::Dot | T::Colon) => {
            let field = script.facts.field_at(at - 1).or_else(|| script.facts.field_at(at));
            field.map_or(Vec::new(), |it| members(&inference, it.owner, at, before == Some(T::Colon)))
        }
        Some(T::Local) => vec![Candidate::plain("function", CompletionKind::Keyword, 5)],
        Some(T::For) => Vec::new(),
        _ if is_declared && script.range(at).start() < offset => Vec::new(),
        _ => names(&inference, at),
    }
}

fn is_typed_at(script: Script<'_>, definition: Definition, at: TokenId) -> bool {
    matches!(definition, Definition::User(file, it) if (file, it.token) == (script.file(), at))
}

fn members(inference: &Inference<'_>, prefix: Prefix, at: TokenId, methods_only: bool) -> Vec<Candidate> {
    let script = inference.script;
    let owner = inference.prefix(script, prefix);
    let listed = owner.api_owner().map(|(path, _)| if path == "_G" { "" } else { path });
    let homes = inference.family(script, owner).into_iter().filter_map(|it| match it {
        Value::Table(file, _) => Some(file),
        _ => None,
    });
    let homes: FxHashSet<_> = homes.chain([script.file()]).collect();
    let assigned = homes
        .into_iter()
        .map(|it| script.sibling(it))
        .flat_map(|home| home.facts.fields.keys().map(move |&it| home.tree.symbols.text(it)));
    let mut names: Vec<_> =
        listed.into_iter().flat_map(|it| script.api.members(it)).map(|it| it.name).chain(assigned).collect();
    names.extend(script.others_fields(prefix));
    if let Value::Module(file) = owner {
        let home = script.sibling(file);
        names.extend(home.facts.globals.keys().map(|&it| home.tree.symbols.text(it)));
    }
    names.sort_unstable();
    names.dedup();
    let candidate = |name| {
        let definition = inference.member(script, owner, name).filter(|&it| !is_typed_at(script, it, at))?;
        let value = inference.value_of(script, Some(definition));
        (!methods_only || value.is_function() || value == Value::Unknown)
            .then(|| Candidate::of(name, definition, value, role(value, true, methods_only), 0))
    };
    names.into_iter().filter_map(candidate).collect()
}

fn names(inference: &Inference<'_>, at: TokenId) -> Vec<Candidate> {
    let script = inference.script;
    let mut all = Vec::new();
    for (id, variable) in
        script.scopes.variables().filter(|(_, it)| (it.visible.start..=it.visible.end).contains(&at))
    {
        let (name, value) = (script.tree.symbols.text(variable.name), inference.local(script, id));
        all.push(Candidate::of(name, local_definition(script, id), value, role(value, false, false), 0));
    }
    // The innermost of a name comes first.
    all.reverse();
    let own = script.facts.globals.keys().map(|&it| (script.tree.symbols.text(it), 1));
    for (name, rank) in own.chain(script.api.members("").map(|it| (it.name, 3))) {
        if let Some(definition) =
            inference.global_definition(script, name).filter(|&it| !is_typed_at(script, it, at))
        {
            let value = inference.global(script, name);
            all.push(Candidate::of(name, definition, value, role(value, false, false), rank));
        }
    }
    all.extend(
        script.others_globals("").map(|it| Candidate::plain(it, CompletionKind::Name(NameRole::Variable), 6)),
    );
    all.extend(T::KEYWORDS.iter().map(|it| Candidate::plain(it.text(), CompletionKind::Keyword, 5)));
    all
}

/// The next part of a module's name or of a path, since an editor replaces only the word at the cursor.
fn files(inference: &Inference<'_>, string: TokenId, offset: TextSize) -> Vec<Candidate> {
    let script = inference.script;
    let Some(loader) = inference.loader_of(string) else { return Vec::new() };
    let typed = script.written(TextRange::new(script.range(string).start() + TextSize::new(1), offset));
    let separator = if loader == "require" && !typed.contains('/') { "." } else { "/" };
    let folder = &typed[..typed.rfind(separator).map_or(0, |at| at + 1)];
    let next_part = |path: String| {
        let name = match loader {
            "require" => path.trim_end_matches(".lua").trim_end_matches("/init").replace('/', separator),
            _ => path,
        };
        let part = name.strip_prefix(folder)?.split(separator).next()?;
        Some(Candidate::plain(part, CompletionKind::Name(NameRole::Module), 0))
    };
    script.loadable().into_iter().filter_map(next_part).collect()
}
