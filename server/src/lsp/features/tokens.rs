//! Semantic tokens.

use ferrule_analysis::{Colour, NameRole as Role};
use lsp_types::*;
use text_size::{TextRange, TextSize};

use super::{Answer, Context};
use crate::position;

const TYPES: [(Role, SemanticTokenType); 9] = [
    (Role::Module, SemanticTokenType::NAMESPACE),
    (Role::Class, SemanticTokenType::CLASS),
    (Role::Function, SemanticTokenType::FUNCTION),
    (Role::Method, SemanticTokenType::METHOD),
    (Role::Attribute, SemanticTokenType::PROPERTY),
    (Role::Parameter, SemanticTokenType::PARAMETER),
    (Role::Variable, SemanticTokenType::VARIABLE),
    (Role::Instruction, SemanticTokenType::MACRO),
    (Role::Operand, SemanticTokenType::ENUM_MEMBER),
];

/// In the order of the bits that [`tokens`] sets.
const MODIFIERS: [SemanticTokenModifier; 3] = [
    SemanticTokenModifier::DECLARATION,
    SemanticTokenModifier::READONLY,
    SemanticTokenModifier::DEFAULT_LIBRARY,
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(_, name)| name).into(),
        token_modifiers: MODIFIERS.into(),
    }
}

/// Of a range, or of the whole document.
pub fn tokens(cx: &Context, range: Option<Range>) -> Answer<SemanticTokens> {
    let text = &cx.view.text;
    let range = range.map_or(TextRange::up_to(TextSize::new(u32::MAX)), |range| text.span(range));
    let (mut previous, mut walk) = (Position::default(), position::walker(&text.rope, text.unit));
    let encode = |Colour { range, role, is_declaration, is_constant, is_firmware }| {
        let [start, end] = [range.start(), range.end()].map(|it| Position::from(walk(it.into())));
        let before = std::mem::replace(&mut previous, start);
        let flags = [is_declaration, is_constant, is_firmware];
        SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character - if start.line == before.line { before.character } else { 0 },
            length: end.character.saturating_sub(start.character),
            token_type: TYPES.iter().take_while(|(listed, _)| *listed != role).count() as u32,
            token_modifiers_bitset: flags.into_iter().rfold(0, |bits, flag| bits << 1 | u32::from(flag)),
        }
    };
    let data = cx.snapshot.colours(cx.view.module, range)?.into_iter().map(encode).collect();
    Ok(Some(SemanticTokens { result_id: None, data }))
}
