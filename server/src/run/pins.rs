//! The state of the pins that a program has driven.

use std::fmt;

use ferrule_boards::Board;
use ferrule_machine::PinChange;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Pin {
    pub gpio: u8,
    pub name: String,
    pub high: bool,
    pub changes: u64,
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.high { "● on" } else { "○ off" };
        let plural = if self.changes == 1 { "" } else { "s" };
        write!(f, "{} {level} ({} change{plural})", self.name, self.changes)
    }
}

/// Keeps `pins` in the order of their numbers.
pub fn record(pins: &mut Vec<Pin>, board: &Board, PinChange { gpio, high, .. }: PinChange) {
    let index = pins.binary_search_by_key(&gpio, |pin| pin.gpio).unwrap_or_else(|index| {
        pins.insert(index, Pin { gpio, name: board.pin_label(gpio), high, changes: 0 });
        index
    });
    pins[index].high = high;
    pins[index].changes += 1;
}

/// One line, such as `GPIO2 ○ off (4 changes), LED ● on (1 change)`.
pub fn describe(pins: &[Pin]) -> String {
    pins.iter().map(Pin::to_string).collect::<Vec<_>>().join(", ")
}
