//! Where the name under the cursor is defined.

use text_size::{TextRange, TextSize};

use super::mention::Mention;
use crate::code::Code;
use crate::types::{Source, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub source: Source,
    pub range: TextRange,
}

/// An import leads on to what it imports, if that has a source or is in the firmware.
pub fn definition(code: Code<'_>, offset: TextSize) -> Option<Location> {
    let (types, mention) = (Types::new(code), Mention::at(&code, offset)?);
    let candidates = mention.main_definition(&types).into_iter();
    let place = candidates.chain(mention.definitions(&types)).find_map(|it| types.place(&it))?;
    Some(Location { source: place.source, range: place.name })
}
