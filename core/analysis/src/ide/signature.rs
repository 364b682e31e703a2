//! Signature help: the ways to finish the call that the cursor is in.

use std::ops::Range;

use ferrule_syntax::ast::{ArgKind, ExprKind};
use ferrule_syntax::{TextSize, TokenKind};

use super::cursor::OpenCall;
use super::hover::docs;
use super::mention::keyword;
use super::words::word_at;
use crate::code::Code;
use crate::types::{Parameter, ParameterKind, Signature, Type, Types};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    /// Never empty.
    pub forms: Vec<CallForm>,
    /// The first that has room for the argument at the cursor.
    pub active: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallForm {
    /// Code, such as `blink(pin, times=3) -> None`.
    pub label: String,
    /// Where each parameter is in the label.
    pub parameters: Vec<Range<usize>>,
    /// The parameter that the argument at the cursor is for.
    pub active: Option<usize>,
    /// Markdown of our own.
    pub summary: Option<String>,
    /// The user's text. It is not Markdown.
    pub docstring: Option<String>,
}

pub fn signature_help(code: Code<'_>, offset: TextSize) -> Option<SignatureHelp> {
    let call = code.call_around(offset)?;
    let forms = instruction_forms(&code, &call).or_else(|| python_forms(&Types::new(code), &call))?;
    let active = forms.iter().position(|it| it.active.is_some()).unwrap_or(0);
    (!forms.is_empty()).then_some(SignatureHelp { forms, active })
}

fn instruction_forms(code: &Code<'_>, call: &OpenCall<'_>) -> Option<Vec<CallForm>> {
    let ExprKind::Chain { base, .. } = code.tree[call.chain].kind else { return None };
    let name = code.name(base).filter(|_| call.trailer == 0)?;
    let (_, word) = word_at(code, code.tree[base].range.start())?;
    let form = |operands: &Vec<String>| CallForm {
        active: Some(call.finished.len()).filter(|&it| it < operands.len()),
        summary: Some(word.describe(name).summary),
        ..CallForm::new(name, operands.iter().map(|it| (it.clone(), true)), None)
    };
    Some(word.forms.iter().map(form).collect())
}

fn python_forms<'db>(types: &Types<'db>, call: &OpenCall<'db>) -> Option<Vec<CallForm>> {
    let callee = types.before_trailer(call.chain, call.trailer);
    let forms = callee.alternatives().iter().flat_map(|callee| {
        types.signatures(callee).into_iter().flatten().map(move |signature| {
            let function = signature.function;
            let (name, class) = match callee {
                &Type::Class(class) => (class.name(), Some(class.into())),
                _ => (function.name(), None),
            };
            let returns = class.is_none().then(|| result(types, &signature)).flatten();
            let mut all_docs = [function.into()].into_iter().chain(class).map(|it| docs(types, &it));
            let (summary, docstring) = all_docs.find(|it| *it != (None, None)).unwrap_or_default();
            CallForm {
                active: active_parameter(&types.code, &signature, call),
                summary,
                docstring,
                ..CallForm::of_parameters(name, signature.parameters, returns)
            }
        })
    });
    Some(forms.collect())
}

/// What a call gives, or for an `async def` what awaiting it does. `None` if nothing is known.
pub fn result<'db>(types: &Types<'db>, signature: &Signature<'db>) -> Option<String> {
    let returned = types.returns(signature);
    let awaited = if let Type::Coroutine(result) = &returned { result } else { &returned };
    (*awaited != Type::Unknown).then(|| types.display(awaited))
}

fn active_parameter(code: &Code<'_>, signature: &Signature<'_>, call: &OpenCall<'_>) -> Option<usize> {
    use ParameterKind::{DoubleStar, KeywordOnly, Plain, PositionalOnly, Star};
    let all = signature.parameters;
    let of_kind = |kind| all.iter().position(|it| it.kind == kind);
    let typed = match call.current[..] {
        [name, equal, ..] if (name.kind, equal.kind) == (TokenKind::Name, TokenKind::Equal) => {
            Some(name.symbol())
        }
        [name] => call
            .unfinished
            .first()
            .and_then(|it| keyword(code, it))
            .filter(|it| it.range == name.range)
            .map(|it| it.name),
        _ => None,
    };
    if let Some(name) = typed.map(|it| code.tree.text(it)) {
        let named = all.iter().position(|it| *it.name == *name && matches!(it.kind, Plain | KeywordOnly));
        return named.or(of_kind(DoubleStar));
    }
    if call.finished.iter().all(|it| it.kind == ArgKind::Positional) {
        let next = call.finished.len();
        let is_positional = all.get(next).is_some_and(|it| matches!(it.kind, PositionalOnly | Plain));
        if let Some(found) = is_positional.then_some(next).or(of_kind(Star)) {
            return Some(found);
        }
    }
    open_keywords(code, signature, call).next().map(|(position, _)| position).or(of_kind(DoubleStar))
}

/// The parameters that the argument at the cursor could name.
pub fn open_keywords<'db>(
    code: &Code<'_>,
    signature: &Signature<'db>,
    call: &OpenCall<'_>,
) -> impl Iterator<Item = (usize, &'db Parameter)> + use<'db> {
    let taken = signature.matching(code.tree, call.finished).parameters;
    signature.parameters.iter().enumerate().filter(move |&(position, it)| {
        matches!(it.kind, ParameterKind::Plain | ParameterKind::KeywordOnly)
            && !taken.contains(&Some(position))
    })
}

impl CallForm {
    /// Takes each part between the brackets, and whether it is a parameter rather than a `/` or a `*`.
    pub(crate) fn new(
        name: &str,
        parts: impl Iterator<Item = (String, bool)>,
        returns: Option<String>,
    ) -> Self {
        let mut form = Self { label: format!("{name}("), ..Self::default() };
        for (index, (text, is_parameter)) in parts.enumerate() {
            form.label += if index == 0 { "" } else { ", " };
            let start = form.label.len();
            form.label += &text;
            form.parameters.extend(is_parameter.then_some(start..form.label.len()));
        }
        form.label += &returns.map_or(")".to_owned(), |it| format!(") -> {it}"));
        form
    }

    pub(super) fn of_parameters(name: &str, parameters: &[Parameter], returns: Option<String>) -> Self {
        use ParameterKind::{KeywordOnly, PositionalOnly, Star};
        let mut parts = Vec::new();
        for (position, parameter) in parameters.iter().enumerate() {
            let kind_at = |position: Option<usize>| Some(parameters.get(position?)?.kind);
            if parameter.kind == KeywordOnly
                && !matches!(kind_at(position.checked_sub(1)), Some(Star | KeywordOnly))
            {
                parts.push(("*".to_owned(), false));
            }
            parts.push((written(parameter), true));
            if parameter.kind == PositionalOnly && kind_at(Some(position + 1)) != Some(PositionalOnly) {
                parts.push(("/".to_owned(), false));
            }
        }
        Self::new(name, parts.into_iter(), returns)
    }
}

fn written(Parameter { name, kind, default, annotation_text, .. }: &Parameter) -> String {
    let stars = match kind {
        ParameterKind::Star => "*",
        ParameterKind::DoubleStar => "**",
        _ => "",
    };
    match (annotation_text, default) {
        (Some(annotation), Some(default)) => format!("{stars}{name}: {annotation} = {default}"),
        (Some(annotation), None) => format!("{stars}{name}: {annotation}"),
        (None, Some(default)) => format!("{stars}{name}={default}"),
        (None, None) => format!("{stars}{name}"),
    }
}
