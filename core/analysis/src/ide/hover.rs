//! What a name is, in a few lines.

use ferrule_boards::{Builtin, BuiltinKind};
use ferrule_compiler::scope::{Access, NameKind, ScopeId, ScopeKind};
use ferrule_syntax::ast::{Block, StmtKind};
use text_size::{TextRange, TextSize};

use super::resolve::{Binding, Definition, Resolver, Value};
use super::{constant, signature};
use crate::code::Code;
use crate::imports::Imported;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The name that was asked about.
    pub range: TextRange,
    /// Python, such as `def blink(times)`.
    pub signature: String,
    /// Markdown of our own, saying what kind of name it is and where it lives.
    pub description: String,
    /// The user's text. It is not Markdown.
    pub docstring: Option<String>,
}

pub fn hover(code: Code<'_>, offset: TextSize) -> Option<Hover> {
    let resolver = Resolver::default();
    let (range, definition) = resolver.definition_at(code, offset)?;
    let definition = resolver.through_imports(definition);
    let instance_of = || match resolver.value_of(definition.clone())? {
        Value::Instance(code, class) => Some(format!(": {}", scope_name(&code, class))),
        _ => None,
    };
    let title = code.board.title;
    let (signature, description, docstring) = match &definition {
        Definition::Name(binding) => {
            let (signature, noun, body) = declaration(binding, instance_of);
            let description = placed(&code, offset, binding, noun);
            (signature, description, body.and_then(|body| docstring(&binding.code, body)))
        }
        Definition::Attribute(Binding { code, ident, owner }) => (
            code.tree.text(ident.name).to_owned() + &instance_of().unwrap_or_default(),
            format!("Instance attribute of `{}`", scope_name(code, *owner)),
            None,
        ),
        Definition::Module { name, imported } => {
            let description = match imported {
                Imported::Firmware(_) => format!("Module in the firmware ({title})"),
                Imported::Package(_) => "Package".to_owned(),
                Imported::File(_) | Imported::Opaque => "Module".to_owned(),
            };
            let source = imported.file(code.db).map(|file| code.sibling(file));
            (format!("import {name}"), description, source.and_then(|it| docstring(&it, it.tree.body)))
        }
        Definition::Firmware { module, name } => {
            (format!("{module}.{name}"), format!("Part of `{module}`, in the firmware ({title})"), None)
        }
        Definition::Builtin(Builtin { name, kind, parameters, summary }) => {
            let (keyword, noun) = match kind {
                BuiltinKind::Function => ("def ", "function"),
                BuiltinKind::Class => ("class ", "class"),
                BuiltinKind::Value => ("", "value"),
            };
            (format!("{keyword}{name}{parameters}"), format!("Built-in {noun}. {summary}"), None)
        }
    };
    Some(Hover { range, signature, description, docstring })
}

/// How the name is declared, a noun for it, and the body that may hold its docstring.
fn declaration(
    binding: &Binding<'_>,
    instance_of: impl Fn() -> Option<String>,
) -> (String, &'static str, Option<Block>) {
    let Binding { code, ident, owner } = binding;
    let (tree, name) = (code.tree, code.tree.text(ident.name));
    if let Some(declared) = code.scopes.constants.iter().find(|it| it.range == ident.range) {
        return (
            format!("{name} = const({})", constant::display(&declared.value, code.board.float)),
            "constant",
            None,
        );
    }
    let variable = || name.to_owned() + &instance_of().unwrap_or_default();
    if code.occurrence_at(ident.range.start()).is_some_and(|it| it.access == Access::Parameter) {
        let params = match code.scopes[*owner].kind {
            ScopeKind::Function(function) => &tree[function.params],
            ScopeKind::Lambda { params, .. } => &tree[params],
            _ => &[],
        };
        let written = params.iter().find(|it| it.name == Some(*ident) && it.range != ident.range);
        return (written.map_or_else(variable, |it| code.excerpt(it.range)), "parameter", None);
    }
    match binding.statement().map(|stmt| stmt.kind) {
        Some(StmtKind::Function(function)) if function.name == *ident => {
            let keyword = if function.is_async { "async def" } else { "def" };
            let noun = match code.scopes[*owner].kind {
                ScopeKind::Class(_) if code.has_decorator(&function, "property") => "property",
                ScopeKind::Class(_) => "method",
                _ => "function",
            };
            (format!("{keyword} {name}{}", signature(code, &function)), noun, Some(function.body))
        }
        Some(StmtKind::Class(class)) if class.name == *ident => {
            let bases: Vec<_> = tree[class.bases].iter().map(|base| code.excerpt(base.range)).collect();
            let bases = if bases.is_empty() { String::new() } else { format!("({})", bases.join(", ")) };
            (format!("class {name}{bases}"), "class", Some(class.body))
        }
        Some(StmtKind::Import(_) | StmtKind::ImportFrom { .. }) => (name.to_owned(), "import", None),
        Some(StmtKind::AnnAssign { target, annotation, .. }) if tree[target].range == ident.range => {
            (format!("{name}: {}", code.excerpt(tree[annotation].range)), "variable", None)
        }
        _ => (variable(), "variable", None),
    }
}

/// The noun, with the kind of scope that the name has, as seen from the place that was asked about.
fn placed(asker: &Code<'_>, offset: TextSize, binding: &Binding<'_>, noun: &str) -> String {
    let Binding { code, ident, owner } = binding;
    let within = scope_name(code, *owner);
    let is_here = code.module == asker.module;
    let mut text = match (code.scopes[*owner].kind, noun) {
        (_, "constant") => "Constant: the compiler puts the value in place of the name".to_owned(),
        (ScopeKind::Module(_), _) => format!("Global {noun}"),
        (ScopeKind::Class(_), "method") => format!("Method of `{within}`"),
        (ScopeKind::Class(_), "property") => format!("Property of `{within}`"),
        (ScopeKind::Class(_), _) => format!("Class attribute of `{within}`"),
        (_, "parameter") => format!("Parameter of `{within}`"),
        _ => format!("Local {noun} of `{within}`"),
    };
    if code.scopes.name(*owner, ident.name).is_some_and(|it| it.kind == NameKind::Cell) {
        match asker.occurrence_at(offset).filter(|it| is_here && it.scope != *owner) {
            Some(inner) => text += &format!(", free in `{}`", scope_name(code, inner.scope)),
            None => text += ", kept in a cell for inner functions",
        }
    }
    if let Some(file) = code.file_name().filter(|_| !is_here) {
        text += &format!(", in `{file}`");
    }
    if noun == "import" {
        text += ", whose source is not in the project";
    }
    text
}

fn scope_name<'db>(code: &Code<'db>, scope: ScopeId) -> &'db str {
    code.tree.text(code.scopes[scope].name)
}

/// Without the indentation that its lines share.
fn docstring(code: &Code<'_>, body: Block) -> Option<String> {
    let mut lines = code.tree.docstring(body)?.lines();
    let mut text = lines.next()?.to_owned();
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.clone().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    for line in lines {
        text.push('\n');
        text.push_str(line[shared.min(indentation(line))..].trim_end());
    }
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
