//! What a name is, in a few lines.

use ferrule_compiler::scope::{NameKind, ScopeId, ScopeKind};
use ferrule_compiler::viper;
use ferrule_syntax::ast::StmtKind;
use text_size::{TextRange, TextSize};

use super::colours::{NameRole, role};
use super::mention::{Mention, MentionKind};
use super::signature::{CallForm, result};
use super::words::word_at;
use super::{constant, pins};
use crate::code::Code;
use crate::imports::Imported;
use crate::types::{BindingKind, Definition, FunctionKind, Literal, Place, Source, Type, Types};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The name that was asked about.
    pub range: TextRange,
    pub description: Description,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// Code, such as `def blink(times)`.
    pub signature: String,
    /// Markdown of our own, saying what kind of name it is and where it lives.
    pub summary: String,
    /// The user's text. It is not Markdown.
    pub docstring: Option<String>,
}

pub fn hover(code: Code<'_>, offset: TextSize) -> Option<Hover> {
    if let Some((token, word)) = word_at(&code, offset) {
        return Some(Hover {
            range: token.range,
            description: word.describe(code.tree.text(token.symbol())),
        });
    }
    let types = Types::new(code);
    let Some(mention) = Mention::at(&code, offset) else { return pins::hover(&types, offset) };
    let definition = mention.main_definition(&types)?;
    let ty = type_here(&types, &mention).unwrap_or_else(|| types.of_definition(&definition));
    let mut description = describe(&types, &definition, &ty);
    if let Some((name, ty, meaning)) = viper_local(&code, &mention) {
        description.signature = format!("{name}: {ty}");
        description.summary += &format!(". In viper, {meaning}");
    }
    description.summary += &capture(&code, &mention).unwrap_or_default();
    Some(Hover { range: mention.range, description })
}

/// With what the code before it has assigned or tested.
fn type_here<'db>(types: &Types<'db>, mention: &Mention<'db>) -> Option<Type<'db>> {
    let is_here = |it: &Definition<'db>| {
        types.place(it).is_some_and(|it| (it.source, it.name) == (types.source(), mention.range))
    };
    let ty = match (mention.definitions(types).iter().find(|it| is_here(it)), mention.kind) {
        (Some(assignment), _) => types.of_definition(assignment),
        (_, MentionKind::Attribute(chain, position)) => types.before_trailer(chain, position + 1),
        (_, MentionKind::Variable(_)) => {
            types.of(types.code.tree.exprs().find(|(_, it)| it.range == mention.range)?.0)
        }
        (_, MentionKind::Keyword(..) | MentionKind::Imported) => return None,
    };
    Some(ty).filter(|it| *it != Type::Unknown)
}

/// A variable that viper keeps as a machine word, with its type and what that means.
fn viper_local<'db>(
    code: &Code<'db>,
    mention: &Mention<'_>,
) -> Option<(&'db str, viper::Type, &'static str)> {
    let it = mention.occurrence()?;
    let (_, function) = code.viper_types.iter().find(|(scope, _)| *scope == it.owner)?;
    let name = code.tree.text(it.name);
    let ty = function.locals.iter().find(|local| local.name == name)?.ty?;
    let meaning = match ty {
        viper::Type::Int => "a signed 32-bit word that wraps",
        viper::Type::Uint => "an unsigned 32-bit word that wraps",
        viper::Type::Bool => "a word that is true unless it is 0",
        viper::Type::Ptr => "an address that cannot be indexed",
        viper::Type::Ptr8 => "the address of bytes, indexed with no check of bounds",
        viper::Type::Ptr16 => "the address of 16-bit items, indexed with no check of bounds",
        viper::Type::Ptr32 => "the address of 32-bit items, indexed with no check of bounds",
        _ => return None,
    };
    Some((name, ty, meaning))
}

/// How a function's variable is shared with the functions inside it.
fn capture(code: &Code<'_>, mention: &Mention<'_>) -> Option<String> {
    let it = mention.occurrence()?;
    (code.scopes.name(it.owner, it.name)?.kind == NameKind::Cell).then(|| match it.scope == it.owner {
        true => ", kept in a cell for inner functions".to_owned(),
        false => format!(", free in `{}`", scope_name(code, it.scope)),
    })
}

/// `ty` is the type that it has where it was asked about.
pub fn describe<'db>(types: &Types<'db>, definition: &Definition<'db>, ty: &Type<'db>) -> Description {
    let (name, title) = (definition.name(), types.code.board.title);
    let place = types.place(definition);
    let home = place.and_then(|it| {
        if let Source::File(file) = it.source { Some(types.code.sibling(file)) } else { None }
    });
    let (signature, mut summary) = match (definition, place) {
        (Definition::Module(_, imported), _) => {
            let summary = match **imported {
                Imported::Firmware(_) => format!("Module in the firmware ({title})"),
                Imported::Package(_) => "Package".to_owned(),
                Imported::File(_) | Imported::Opaque => "Module".to_owned(),
            };
            (format!("import {name}"), summary)
        }
        (_, Some(Place { source: Source::Firmware(module), .. })) => {
            let summary = if module == "builtins" {
                "Built in".to_owned()
            } else {
                format!("In `{module}`, on the {title}")
            };
            (heading(types, definition, ty, None), summary)
        }
        _ => {
            let written = home.as_ref().zip(place);
            let summary = written.map(|(home, place)| placed(types, definition, home, place));
            (heading(types, definition, ty, written), summary.unwrap_or_default())
        }
    };
    let (own, docstring) = docs(types, definition);
    summary.extend(own.map(|text| format!(". {text}")));
    Description { signature, summary, docstring }
}

fn heading<'db>(
    types: &Types<'db>,
    definition: &Definition<'db>,
    ty: &Type<'db>,
    written: Option<(&Code<'db>, Place)>,
) -> String {
    let name = definition.name();
    let declared =
        written.and_then(|(home, place)| home.scopes.constants.iter().find(|it| it.range == place.name));
    if let Some(declared) = declared {
        return format!("{name} = const({})", constant::display(&declared.value, types.code.board.float));
    }
    match role(types, definition) {
        NameRole::Function | NameRole::Method
            if let Some(lines) = function_headings(types, definition, ty) =>
        {
            lines
        }
        NameRole::Class => class_heading(types, definition, written),
        NameRole::Parameter if let Some((home, place)) = written.filter(|(_, it)| it.whole != it.name) => {
            home.excerpt(place.whole)
        }
        _ => {
            let stmt = written.and_then(|(home, place)| {
                Some((home, home.tree.stmts().iter().find(|it| it.range == place.whole)?))
            });
            match (ty, stmt.map(|(home, stmt)| (home, stmt.kind))) {
                (Type::Unknown, Some((home, StmtKind::AnnAssign { annotation, .. }))) => {
                    format!("{name}: {}", home.excerpt(home.tree[annotation].range))
                }
                (Type::Unknown | Type::Property(_), _) => name.to_owned(),
                (Type::Literal(Literal::Int(value)), _) if written.is_none() => {
                    format!("{name}: int = {value}")
                }
                _ => format!("{name}: {}", types.display(ty)),
            }
        }
    }
}

/// A line for each overload.
fn function_headings<'db>(
    types: &Types<'db>,
    definition: &Definition<'db>,
    ty: &Type<'db>,
) -> Option<String> {
    let own = types.of_definition(definition);
    let callee = match &own {
        _ if ty.function().is_some() => ty,
        Type::StaticMethod(function) | Type::ClassMethod(function) => function,
        _ => &own,
    };
    let lines = types.signatures(callee)?.into_iter().map(|signature| {
        let keyword = if signature.function.kind() == FunctionKind::Coroutine { "async def" } else { "def" };
        let form =
            CallForm::of_parameters(definition.name(), signature.parameters, result(types, &signature));
        format!("{keyword} {}", form.label)
    });
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|it| !it.is_empty())
}

/// As it is declared, and then as it is called.
fn class_heading<'db>(
    types: &Types<'db>,
    definition: &Definition<'db>,
    written: Option<(&Code<'db>, Place)>,
) -> String {
    let name = definition.name();
    let bases = written.and_then(|(home, place)| {
        let class = home.scopes.iter().find_map(|(_, scope)| match scope.kind {
            ScopeKind::Class(class) if class.name.range == place.name => Some(class),
            _ => None,
        });
        home.tree[class?.bases]
            .iter()
            .map(|it| home.excerpt(it.range))
            .reduce(|all, next| format!("{all}, {next}"))
    });
    let mut text = bases.map_or_else(|| format!("class {name}"), |bases| format!("class {name}({bases})"));
    for signature in types.signatures(&types.of_definition(definition)).into_iter().flatten() {
        text += &format!("\n{}", CallForm::of_parameters(name, signature.parameters, None).label);
    }
    text
}

/// What kind of name it is, and the kind of scope that it has.
fn placed<'db>(types: &Types<'db>, definition: &Definition<'db>, home: &Code<'db>, place: Place) -> String {
    let (within, kind) = (scope_name(home, place.owner), definition.kind());
    let noun = match kind {
        BindingKind::Function => "function",
        BindingKind::Class => "class",
        BindingKind::Import => "import",
        _ => "variable",
    };
    let mut text = match (home.scopes[place.owner].kind, kind) {
        (_, BindingKind::Constant) => "Constant: the compiler puts the value in place of the name".to_owned(),
        (_, BindingKind::Parameter) => format!("Parameter of `{within}`"),
        (_, BindingKind::Attribute) => {
            let class = home.scopes[place.owner]
                .parent
                .filter(|&it| matches!(home.scopes[it].kind, ScopeKind::Class(_)));
            class.map_or("Attribute".to_owned(), |it| {
                format!("Instance attribute, set in `{}`", scope_name(home, it))
            })
        }
        (ScopeKind::Module(_), _) => format!("Global {noun}"),
        (ScopeKind::Class(_), BindingKind::Function) => match role(types, definition) {
            NameRole::Attribute => format!("Property of `{within}`"),
            _ => format!("Method of `{within}`"),
        },
        (ScopeKind::Class(_), _) => format!("Class attribute of `{within}`"),
        _ => format!("Local {noun} of `{within}`"),
    };
    if let Some(file) = home.file_name().filter(|_| home.module != types.code.module) {
        text += &format!(", in `{}`", file.replace(['`', '\n', '\r'], "?"));
    }
    if kind == BindingKind::Import {
        text += ", whose source is not in the project";
    }
    text
}

fn scope_name<'db>(code: &Code<'db>, scope: ScopeId) -> &'db str {
    code.tree.text(code.scopes[scope].name)
}

/// The firmware's, which is Markdown of our own, or the user's. Neither has the indentation that its lines share.
pub fn docs<'db>(types: &Types<'db>, definition: &Definition<'db>) -> (Option<String>, Option<String>) {
    let text = types.docstring(definition).and_then(dedented);
    match types.place(definition) {
        Some(Place { source: Source::Firmware(_), .. }) => (text, None),
        _ => (None, text),
    }
}

fn dedented(docstring: &str) -> Option<String> {
    let mut lines = docstring.lines();
    let mut text = lines.next()?.to_owned();
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.clone().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    for line in lines {
        text.push('\n');
        text.push_str(line[shared.min(indentation(line))..].trim_end());
    }
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
