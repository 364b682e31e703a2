//! What a name is: in a few lines, and as a colour.

use ferrule_boards::lua::{Entry, Kind};
use ferrule_lua::ast::{Function, Span};
use ferrule_lua::scope::{Binding, VariableKind};
use ferrule_lua::{TokenId, TokenKind};
use text_size::{TextRange, TextSize};

use super::mention::Mention;
use crate::checks::fixes::margin;
use crate::lua::infer::{Definition, Inference, Value};
use crate::lua::{Script, shown_path};
use crate::{Colour, Description, Hover, NameRole};

pub fn hover(script: Script<'_>, offset: TextSize) -> Option<Hover> {
    let (inference, mention) = (Inference::likely(script), Mention::at(script, offset)?);
    let mut description = describe(script, mention.definition(&inference)?, mention.value(&inference));
    if let Some(Binding::Upvalue(_)) = mention.binding() {
        description.summary += ", and an upvalue here";
    }
    Some(Hover { range: script.range(mention.token), description })
}

pub fn describe(asker: Script<'_>, definition: Definition, value: Value) -> Description {
    let (script, assignment) = match definition {
        Definition::User(file, assignment) => (asker.sibling(file), assignment),
        Definition::Api(entry) => {
            let summary = format!("Part of {}", asker.api.title);
            return Description {
                signature: entry.signature(),
                summary,
                docstring: Some(entry.doc.to_owned()),
            };
        }
    };
    let occurrence = script.scopes.at(assignment.token);
    let name = occurrence.map_or(script.tree.text(assignment.token), |it| script.tree.symbols.text(it.name));
    let (keyword, what) = match occurrence.map(|it| it.binding.variable().map(|it| script.scopes[it].kind)) {
        None => ("", "Field"),
        Some(None) => ("", "Global"),
        Some(Some(VariableKind::Parameter | VariableKind::Implicit)) => ("", "Parameter"),
        Some(Some(VariableKind::Loop)) => ("", "Loop variable"),
        Some(Some(_)) => ("local ", "Local"),
    };
    let is_literal = |it: &Span| {
        let start = it.start + u32::from(script.kind(it.start) == TokenKind::Minus);
        it.end == start + 1 && script.kind(start) != TokenKind::Name
    };
    let literal =
        assignment.value.map(|it| script.tree[it].span).filter(is_literal).and_then(|it| script.brief(it));
    let signature = match (value, literal) {
        (Value::Function(file, function), _) => {
            let home = script.sibling(file);
            let names = home.tree.function(function).map(|it| parameters(home, it)).unwrap_or_default();
            // As it is declared, if that is with `function Led:blink`.
            let path = Span { start: assignment.span.start + 1, end: assignment.token + 1 };
            let is_statement =
                script.kind(assignment.span.start) == TokenKind::Function && occurrence.is_none();
            let path = is_statement.then(|| script.brief(path)).flatten().unwrap_or_else(|| name.to_owned());
            let names = names.get(usize::from(path.contains(':'))..).unwrap_or_default();
            format!("{keyword}function {path}({})", names.join(", "))
        }
        (Value::Api(entry), _) => format!("{keyword}{name} = {}", entry.signature()),
        (_, Some(literal)) => format!("{keyword}{name} = {literal}"),
        (Value::Table(..) | Value::Module(_), _) => format!("{keyword}{name}: table"),
        (Value::Of(of), _) => format!("{keyword}{name}: {of}"),
        (Value::Unknown, _) => format!("{keyword}{name}"),
    };
    // A file's name is the user's text, so it goes with the comment rather than into Markdown.
    let place = (script.file() != asker.file())
        .then(|| format!("In {}", shown_path(script.db, script.module, script.file())));
    let comment =
        || comment_beside(script, assignment.span).or_else(|| comment_above(script, assignment.span.start));
    let comment = (what != "Parameter").then(comment).flatten();
    let docstring = [comment, place].into_iter().flatten().reduce(|a, b| format!("{a}\n\n{b}"));
    Description {
        signature,
        summary: format!("{what}, from line {}", script.tree.token(assignment.token).line),
        docstring,
    }
}

/// With the `self` that a colon gives.
pub fn parameters<'db>(script: Script<'db>, function: &Function) -> Vec<&'db str> {
    let named = function.parameters.iter().map(|&it| script.tree.text(it));
    function.colon.map(|_| "self").into_iter().chain(named).chain(function.dots.map(|_| "...")).collect()
}

/// The comment that ends a line which holds only these tokens, and perhaps a comma.
fn comment_beside(script: Script<'_>, span: Span) -> Option<String> {
    let (tree, end) = (script.tree, script.tree.range(span).end());
    let is_one_line = tree.token(span.start).starts_line && script.brief(span).is_some();
    let comment =
        *tree.comments.get(tree.comments.partition_point(|it| it.start() < end)).filter(|_| is_one_line)?;
    let is_next = script.source[end.into()..comment.start().into()].iter().all(|it| b" \t,;".contains(it));
    let text = script.written(comment).trim_start_matches('-').trim().to_owned();
    (is_next && !text.is_empty() && !text.starts_with('[')).then_some(text)
}

/// The comments on the lines just before a token that starts its line.
pub fn comment_above(script: Script<'_>, token: TokenId) -> Option<String> {
    let mut start = script.tree.token(token).starts_line.then(|| script.range(token).start())?;
    let comments = &script.tree.comments[..script.tree.comments.partition_point(|it| it.start() < start)];
    let mut parts = Vec::new();
    for &comment in comments.iter().rev() {
        let gap = script.written(TextRange::new(comment.end(), start));
        let is_alone = margin(script.source, comment.start()).is_some();
        if !is_alone || !gap.trim().is_empty() || gap.lines().count() > 1 + usize::from(!gap.ends_with('\n'))
        {
            break;
        }
        let text = script.written(comment);
        let Some(text) = text.strip_prefix("--") else { break };
        let text = match text
            .strip_prefix('[')
            .map(|it| it.trim_start_matches('='))
            .and_then(|it| it.strip_prefix('['))
        {
            Some(long) => long.trim_end_matches([']', '=', '-']).trim(),
            None => text.trim_start_matches('-').trim(),
        };
        parts.push(text.to_owned());
        start = comment.start();
    }
    parts.reverse();
    Some(parts.join("\n").trim().to_owned()).filter(|it| !it.is_empty())
}

pub fn role(value: Value, is_field: bool, is_method: bool) -> NameRole {
    match value {
        _ if value.is_function() && is_method => NameRole::Method,
        _ if value.is_function() => NameRole::Function,
        Value::Api(_) => NameRole::Module,
        _ if is_field => NameRole::Attribute,
        _ => NameRole::Variable,
    }
}

/// In the order of the text. A name that nothing is known of has none.
pub fn colours(script: Script<'_>, within: TextRange) -> Vec<Colour> {
    let inference = Inference::likely(script);
    let tokens = script.tree.token_from(within.start())..=script.tree.token_from(within.end());
    let names =
        tokens.filter(|&it| script.kind(it) == TokenKind::Name && script.range(it).start() < within.end());
    let colour = |token: TokenId| {
        let mention = Mention { script, token };
        let definition = mention.definition(&inference)?;
        let variable = mention.binding().and_then(Binding::variable).map(|it| script.scopes[it].kind);
        let is_method = script.kind(token.saturating_sub(1)) == TokenKind::Colon;
        Some(Colour {
            range: script.range(token),
            role: match variable {
                Some(VariableKind::Parameter | VariableKind::Implicit) => NameRole::Parameter,
                _ => role(mention.value(&inference), mention.binding().is_none(), is_method),
            },
            is_declaration: matches!(definition, Definition::User(file, it) if (file, it.token) == (script.file(), token)),
            is_constant: matches!(definition, Definition::Api(Entry { kind: Kind::Constant, .. })),
            is_firmware: matches!(definition, Definition::Api(_)),
        })
    };
    names.filter_map(colour).collect()
}
