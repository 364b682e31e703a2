//! Holds `[[parts]]` against the board, and finds the text at fault.

use std::ops::Range;

use ferrule_boards::Board;
use ferrule_machine::{PartFault, PartSpec, check_parts};
use toml::de::{DeTable, DeValue};

/// `tables` leads from the top of the file's `text` to the settings.
pub fn check(
    parts: &[PartSpec],
    board: &Board,
    text: &str,
    tables: &[&str],
) -> Result<(), (String, Option<Range<usize>>)> {
    check_parts(parts, board).map_err(|fault| (fault.message.clone(), locate(&fault, text, tables)))
}

/// The value at fault, or the part's kind if the key is missing.
fn locate(fault: &PartFault, text: &str, tables: &[&str]) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let settings = tables.iter().try_fold(&root, |table, name| Some(table.get(*name)?.get_ref()))?;
    let mut table = settings.get("parts")?.get_ref().get(fault.part)?.get_ref();
    if let Some(step) = fault.step {
        table = table.get("script")?.get_ref().get(step)?.get_ref();
    }
    Some(table.get(fault.key).or_else(|| table.get("kind"))?.span())
}
