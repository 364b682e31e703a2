//! Holds `[[parts]]` against the board, and finds the text at fault.

use std::ops::Range;

use ferrule_boards::Board;
use ferrule_machine::{PartFault, PartKind, PartSpec, check_parts};
use toml::de::{DeTable, DeValue};

/// `tables` leads from the top of the file's `text` to the settings.
pub fn check(
    parts: &[PartSpec],
    board: &Board,
    text: &str,
    tables: &[&str],
) -> Result<(), (String, Option<Range<usize>>)> {
    check_parts(parts, |kind, gpio| check_pin(board, kind, gpio))
        .map_err(|fault| (fault.message.clone(), locate(&fault, text, tables)))
}

/// A board without pins runs without the parts, so that `--board unix` works in any project.
fn check_pin(board: &Board, kind: PartKind, gpio: u8) -> Result<(), String> {
    let name = board.name;
    if board.gpio_count == 0 {
        Ok(())
    } else if !board.pins.all.contains(gpio) {
        Err(format!("{name} has no GPIO {gpio}: write the GPIO's number, and not its place on the header"))
    } else if kind == PartKind::Potentiometer && !board.pins.adc.contains(gpio) {
        let analog = Vec::from_iter(board.pins.adc.iter().map(|gpio| gpio.to_string()));
        Err(format!("GPIO {gpio} of {name} is not an analog input: those are {}", analog.join(", ")))
    } else {
        Ok(())
    }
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
