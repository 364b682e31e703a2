//! Everywhere that the thing under the cursor is named.

use std::rc::Rc;

use text_size::{TextRange, TextSize};

use super::mention::Mention;
use super::search::{Search, Use};
use crate::code::Code;
use crate::types::{Source, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub source: Source,
    pub range: TextRange,
    /// Whether it gets a value here, by assignment, `def`, `class` or import.
    pub is_write: bool,
    /// Whether it is the first such place in its file.
    pub is_declaration: bool,
}

/// File by file, the asker first.
pub fn references(search: &Search<'_, '_>, offset: TextSize) -> Vec<Reference> {
    let Some(mention) = Mention::at(&search.asker.code, offset) else { return Vec::new() };
    let origin = Use::of(&search.asker, mention);
    describe(&search.with_aliases(same_as(&origin, search.namesakes(&origin))))
}

/// In this file alone.
pub fn highlights(code: Code<'_>, offset: TextSize) -> Vec<Reference> {
    let Some(mention) = Mention::at(&code, offset) else { return Vec::new() };
    let origin = Use::of(&Rc::new(Types::new(code)), mention);
    describe(&same_as(&origin, Use::all(&origin.types, origin.name())))
}

fn same_as<'db>(origin: &Use<'db>, mut namesakes: Vec<Use<'db>>) -> Vec<Use<'db>> {
    namesakes.retain(|it| !it.keys.is_disjoint(&origin.keys));
    namesakes
}

fn describe(uses: &[Use<'_>]) -> Vec<Reference> {
    let mut declared_in = None;
    uses.iter()
        .map(|it| {
            let (source, is_write) = (it.types.source(), it.is_write());
            let is_declaration = is_write && declared_in.replace(source) != Some(source);
            Reference { source, range: it.mention.range, is_write, is_declaration }
        })
        .collect()
}
