//! What an editor asks for, besides diagnostics.

mod constant;
mod hover;
mod resolve;
mod symbols;

use std::path::PathBuf;

use ferrule_syntax::ast::Function;
use text_size::{TextRange, TextSize};

pub use self::hover::{Hover, hover};
use self::resolve::{Definition, Resolver};
pub use self::symbols::{Symbol, SymbolKind, symbols};
use crate::code::Code;
use crate::db::File;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: File,
    /// `None` in an untitled buffer.
    pub path: Option<PathBuf>,
    pub range: TextRange,
}

/// Where the name at `offset` is defined. An import leads on to what it imports, if that has a source.
pub fn definition(code: Code<'_>, offset: TextSize) -> Option<Location> {
    let resolver = Resolver::default();
    let (_, first) = resolver.definition_at(code, offset)?;
    let place = |definition: &Definition<'_>| match definition {
        Definition::Name(binding) | Definition::Attribute(binding) => {
            Some((binding.code.module.file, binding.ident.range))
        }
        Definition::Module { imported, .. } => Some((imported.file(code.db)?, TextRange::default())),
        Definition::Firmware { .. } | Definition::Builtin(_) => None,
    };
    let (file, range) = place(&resolver.through_imports(first.clone())).or_else(|| place(&first))?;
    Some(Location { file, path: file.path(code.db).clone(), range })
}

/// A function's parameters and result, as written.
fn signature(code: &Code<'_>, function: &Function) -> String {
    let written = code.tree[function.params].iter().filter(|param| !param.range.is_empty());
    let params: Vec<_> = written.map(|param| code.excerpt(param.range)).collect();
    let returns = function.returns.map(|it| format!(" -> {}", code.excerpt(code.tree[it].range)));
    format!("({}){}", params.join(", "), returns.unwrap_or_default())
}
