//! Where an expression or a statement can start: names in scope, keywords and keyword arguments.

use ferrule_syntax::TokenKind;

use super::{Candidate, CompletionKind, Spot, Subject};
use crate::ide::NameRole;
use crate::ide::signature::open_keywords;
use crate::types::{Definition, Source};

const STARTS_VALUE: &[&str] = &["True", "False", "None", "not", "lambda", "await", "yield"];
const FOLLOWS_VALUE: &[&str] = &["and", "or", "not", "in", "is", "if", "else", "for", "as", "from"];
#[rustfmt::skip]
const STARTS_STATEMENT: &[&str] = &[
    "assert", "async", "break", "class", "continue", "def", "del", "elif", "else", "except", "finally", "for",
    "from", "global", "if", "import", "nonlocal", "pass", "raise", "return", "try", "while", "with",
];

/// With whether a name that is yet to be imported would do.
pub fn candidates<'db>(spot: &Spot<'_, 'db>) -> (Vec<Candidate<'db>>, bool) {
    use TokenKind::*;
    let keywords = |words: &[&str]| words.iter().map(|it| Candidate::keyword(it)).collect::<Vec<_>>();
    let last = spot.before.last().map(|it| it.kind);
    match last {
        Some(Def | Class | As | For) => return (Vec::new(), false),
        Some(Async) => return (keywords(&["def", "for", "with"]), false),
        Some(
            Name | Int | Float | Str | Bytes | StringEnd | True | False | None | CloseParen | CloseBracket
            | CloseBrace,
        ) => {
            return (keywords(FOLLOWS_VALUE), false);
        }
        Some(OpenParen | Comma | Star | DoubleStar) if is_parameter_list(spot) => return (Vec::new(), false),
        _ => {}
    }

    let mut found = Vec::new();
    if let Some(program) = spot.program() {
        found.extend(if program.is_pio { Vec::new() } else { spot.labels(&program) });
        found.extend(program.words.into_iter().map(Candidate::word));
        // Neither can see the module's globals, apart from constants.
        let is_visible = |it: &Candidate<'db>| {
            it.item.kind == CompletionKind::Constant || program.is_pio && it.item.rank < 3
        };
        found.extend(in_scope(spot).filter(is_visible));
        return (found, false);
    }
    found.extend(keyword_arguments(spot).into_iter().flatten());
    if spot.word.is_empty() {
        found.extend(spot.pins(spot.word.start(), "\""));
    }
    found.extend(in_scope(spot));
    found.extend(keywords(STARTS_VALUE));
    match last {
        Option::None | Some(Colon) => found.extend(keywords(STARTS_STATEMENT)),
        Some(Not) => found.push(Candidate::keyword("in")),
        Some(Yield) => found.push(Candidate::keyword("from")),
        _ => {}
    }
    (found, true)
}

/// Whether the cursor is directly in the brackets of a `def`.
fn is_parameter_list(spot: &Spot<'_, '_>) -> bool {
    let depth =
        spot.before.iter().map(|it| i32::from(it.kind.closer().is_some()) - i32::from(it.kind.is_closer()));
    spot.before.iter().take(2).any(|it| it.kind == TokenKind::Def) && depth.sum::<i32>() == 1
}

/// A function's own rank first, then the module's, then the built-ins.
fn in_scope<'db>(spot: &Spot<'_, 'db>) -> impl Iterator<Item = Candidate<'db>> {
    let (types, code) = (spot.types, &spot.types.code);
    let candidate = move |definition: Definition<'db>| {
        let rank = match types.place(&definition) {
            Some(it) if it.source == types.source() && it.name.contains_inclusive(spot.word.end()) => {
                return None;
            }
            Some(it) if it.source == types.source() => {
                if code.scopes[it.owner].kind.has_locals() {
                    1
                } else {
                    3
                }
            }
            Some(it) if it.source == Source::Firmware("builtins") => 6,
            _ => 4,
        };
        Some(Candidate::of(types, definition, rank))
    };
    types.names(code.scope_around(spot.word.start())).into_iter().filter_map(candidate)
}

fn keyword_arguments<'db>(spot: &Spot<'_, 'db>) -> Option<Vec<Candidate<'db>>> {
    let (types, code) = (spot.types, &spot.types.code);
    let call = code.call_around(spot.word.start()).filter(|it| it.current.is_empty())?;
    let callee = types.before_trailer(call.chain, call.trailer);
    let signatures = types.signatures(&callee)?;
    let open = signatures.iter().flat_map(|signature| open_keywords(code, signature, &call));
    let candidates = open.map(|(_, parameter)| {
        let subject =
            types.parameters(&callee, &parameter.name).pop().map_or(Subject::Nothing, Subject::Definition);
        Candidate::new(format!("{}=", parameter.name), CompletionKind::Name(NameRole::Parameter), 0, subject)
    });
    Some(candidates.collect())
}
