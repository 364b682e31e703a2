//! Signature help for the call that the cursor is in.

use ferrule_boards::lua::Kind;
use ferrule_lua::{TokenId, TokenKind as T};
use text_size::TextSize;

use super::hover::{comment_above, parameters};
use super::mention::Mention;
use crate::lua::Script;
use crate::lua::facts::suffixes;
use crate::lua::infer::{Definition, Inference, Value};
use crate::{CallForm, SignatureHelp};

pub fn signature_help(script: Script<'_>, offset: TextSize) -> Option<SignatureHelp> {
    let (inference, tree) = (Inference::likely(script), script.tree);
    let (paren, position) = open_call(script, offset)?;
    let callee = *script.facts.calls.iter().find(|it| suffixes(tree, it.0)[it.1].span.start == paren)?;
    let (mention, by_colon) =
        (Mention { script, token: paren - 1 }, script.kind(paren.saturating_sub(2)) == T::Colon);
    let (name, mut names, result, docstring) = match inference.prefix(script, callee) {
        Value::Api(entry) if let Kind::Function { parameters, result, is_method } = entry.kind => {
            let names = is_method
                .then_some("self")
                .into_iter()
                .chain(parameters.split(", ").filter(|it| !it.is_empty()));
            (entry.path(), names.collect(), result.map(str::to_owned), Some(entry.doc.to_owned()))
        }
        Value::Function(file, function) => {
            let comment = match mention.definition(&inference) {
                Some(Definition::User(file, it)) => comment_above(script.sibling(file), it.span.start),
                _ => None,
            };
            let home = script.sibling(file);
            (mention.name().to_owned(), parameters(home, home.tree.function(function)?), None, comment)
        }
        _ => return None,
    };
    if by_colon && names.first().is_some_and(|&it| it != "...") {
        names.remove(0);
    }
    let active =
        if position < names.len() { Some(position) } else { names.iter().position(|&it| it == "...") };
    let form = CallForm::new(&name, names.iter().map(|&it| (it.to_owned(), true)), result);
    Some(SignatureHelp { forms: vec![CallForm { active, docstring, ..form }], active: 0 })
}

/// The `(` of the innermost call that is open at the cursor, and the commas since. A callback's body is in none.
fn open_call(script: Script<'_>, offset: TextSize) -> Option<(TokenId, usize)> {
    let before = script.tree.tokens.partition_point(|it| it.range.start() < offset) as TokenId;
    let (mut depth, mut commas) = (0, 0);
    for token in (1..before).rev() {
        match script.kind(token) {
            T::RParen | T::RBrace | T::RBracket | T::End => depth += 1,
            T::LParen | T::LBrace | T::LBracket | T::Function | T::Do | T::If if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            T::LParen if matches!(script.kind(token - 1), T::Name | T::RParen | T::RBracket) => {
                return Some((token, commas));
            }
            T::LParen | T::LBrace | T::LBracket => commas = 0,
            T::Comma => commas += 1,
            kind if kind == T::Function || kind.starts_statement() => return None,
            _ => {}
        }
    }
    None
}
