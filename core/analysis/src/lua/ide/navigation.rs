//! Definitions and references.

use std::path::PathBuf;

use ferrule_lua::TokenKind;
use text_size::{TextRange, TextSize};

use super::mention::{Identity, Mention};
use crate::lua::Script;
use crate::lua::infer::{Definition, Inference};
use crate::{Location, Reference, Source};

/// The [`Source::Firmware`] whose text is the reference of the board's Lua API.
pub const API_FILE: &str = "api.lua";

/// The string after `require` or `dofile` leads to the file.
pub fn definition(script: Script<'_>, offset: TextSize) -> Option<Location> {
    let (inference, token) = (Inference::likely(script), script.tree.token_from(offset));
    if script.kind(token) == TokenKind::String && script.range(token).contains(offset) {
        let file = script.load(inference.loader_of(token)?, script.tree.text(token))?;
        return Some(Location { source: Source::File(file), range: TextRange::default() });
    }
    Some(match Mention::at(script, offset)?.definition(&inference)? {
        Definition::User(file, it) => {
            Location { source: Source::File(file), range: script.sibling(file).range(it.token) }
        }
        Definition::Api(entry) => {
            let start = script.api.reference().find(&format!("-- {}\n", entry.signature()))? + "-- ".len();
            let range = TextRange::at(TextSize::new(start as u32), TextSize::of(&entry.path()));
            Location { source: Source::Firmware(API_FILE), range }
        }
    })
}

/// File by file, the asker first.
pub fn references(
    script: Script<'_>,
    offset: TextSize,
    files: impl Iterator<Item = PathBuf>,
) -> Vec<Reference> {
    let Some(origin) = Mention::at(script, offset) else { return Vec::new() };
    let inference = Inference::likely(script);
    let identity = origin.identity(&inference);
    let mentions = match identity {
        Identity::Unknown => vec![origin],
        Identity::Local(..) => Mention::all(script, origin.name()).collect(),
        _ => origin.scripts(files).into_iter().flat_map(|it| Mention::all(it, origin.name())).collect(),
    };
    let mut declared_in = None;
    let describe = |it: Mention<'_>| {
        let (source, is_write) = (Source::File(it.script.file()), it.is_write());
        let is_declaration = is_write && declared_in.replace(source) != Some(source);
        Reference { source, range: it.script.range(it.token), is_write, is_declaration }
    };
    mentions.into_iter().filter(|it| it.identity(&inference) == identity).map(describe).collect()
}
