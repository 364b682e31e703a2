//! What kind of thing each name is, for semantic highlighting.

use ferrule_compiler::scope::ScopeKind;
use text_size::TextRange;

use super::mention::{Meanings, Mention};
use super::words::Program;
use crate::code::Code;
use crate::types::{BindingKind, Definition, Source, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameRole {
    Module,
    Class,
    Function,
    Method,
    Attribute,
    Parameter,
    Variable,
    /// The next two are of PIO or an assembler.
    Instruction,
    Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour {
    pub range: TextRange,
    pub role: NameRole,
    pub is_declaration: bool,
    /// Made with `const()`, or one of the firmware's constants.
    pub is_constant: bool,
    pub is_firmware: bool,
}

/// In the order of the text. A name that nothing is known of has none.
pub fn colours(code: Code<'_>, within: TextRange) -> Vec<Colour> {
    let mut colours = Vec::new();
    for program in code.scopes.iter().filter_map(|(scope, _)| Program::of(&code, scope)) {
        for token in code.tree.tokens_in(program.body.intersect(within).unwrap_or_default()) {
            colours.extend(program.word(&code, token).map(|word| Colour {
                range: token.range,
                role: word.role(),
                is_declaration: false,
                is_constant: false,
                is_firmware: true,
            }));
        }
    }

    let (types, mut meanings) = (Types::new(code), Meanings::default());
    for mention in Mention::all(&code, |_, range| within.contains(range.start())) {
        code.db.unwind_if_revision_cancelled();
        let found = meanings.of(&types, &mention, || colour(&types, &mention));
        colours.extend(found.map(|(colour, declared_at)| {
            let is_declaration = declared_at == Some(mention.range) || is_heading(&code, &mention);
            Colour { range: mention.range, is_declaration, ..colour }
        }));
    }
    colours.sort_by_key(|it| it.range.start());
    colours.dedup_by_key(|it| it.range.start());
    colours
}

fn is_heading(code: &Code<'_>, mention: &Mention<'_>) -> bool {
    use ferrule_syntax::TokenKind::{Class, Def};
    mention.is_binding()
        && code.tokens_before(mention.range.start()).next().is_some_and(|it| matches!(it.kind, Def | Class))
}

/// With the place where this file declares the name.
fn colour<'db>(types: &Types<'db>, mention: &Mention<'db>) -> Option<(Colour, Option<TextRange>)> {
    let definition = mention.main_definition(types)?;
    let place = types.place(&definition);
    let is_firmware = place.is_some_and(|it| matches!(it.source, Source::Firmware(_)));
    let in_class = mention
        .occurrence()
        .is_some_and(|it| matches!(types.code.scopes[it.owner].kind, ScopeKind::Class(_)));
    let role = match (role(types, &definition), mention.receiver(types)) {
        (NameRole::Variable, Some(Type::Module(_))) => NameRole::Variable,
        (NameRole::Variable, receiver) if in_class || receiver.is_some() => NameRole::Attribute,
        (role, _) => role,
    };
    let is_constant = is_constant(types, &definition);
    let colour = Colour { range: mention.range, role, is_declaration: false, is_constant, is_firmware };
    Some((colour, place.filter(|it| it.source == types.source()).map(|it| it.name)))
}

pub fn is_constant<'db>(types: &Types<'db>, definition: &Definition<'db>) -> bool {
    let is_firmware = || types.place(definition).is_some_and(|it| matches!(it.source, Source::Firmware(_)));
    match definition.kind() {
        BindingKind::Variable => !definition.name().contains(char::is_lowercase) && is_firmware(),
        kind => kind == BindingKind::Constant,
    }
}

pub fn role<'db>(types: &Types<'db>, definition: &Definition<'db>) -> NameRole {
    match definition.kind() {
        BindingKind::Import if matches!(definition, Definition::Module(..)) => NameRole::Module,
        BindingKind::Variable | BindingKind::Constant | BindingKind::Import => NameRole::Variable,
        BindingKind::Parameter => NameRole::Parameter,
        BindingKind::Attribute => NameRole::Attribute,
        BindingKind::Class => NameRole::Class,
        BindingKind::Function => match types.of_definition(definition) {
            Type::Property(_) => NameRole::Attribute,
            Type::StaticMethod(_) | Type::ClassMethod(_) => NameRole::Method,
            Type::Function(function) if function.class().is_some() => NameRole::Method,
            _ => NameRole::Function,
        },
    }
}
