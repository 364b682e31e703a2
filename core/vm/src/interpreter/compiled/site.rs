//! What one op has met while it was watched.

use std::cell::Cell;

use crate::objects::array::Item;
use crate::value::Value;

/// An op that misses its cases this often gets the interpreter's help in place, rather than stopping.
const TOLERATED_MISSES: u8 = 3;
/// An op at which the interpreter comes back this often becomes a way into the machine code.
const ARRIVALS_FOR_ENTRY: u8 = 20;

/// Operands for which an op has machine code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    /// The one way in which the op usually goes.
    Plain,
    /// Small ints, with a result that is one too.
    Ints,
    /// Ints from 0 up to 63 bits, as are their results.
    Wide,
    /// Which of the two are small ints rather than floats.
    Floats([bool; 2]),
    /// `True`, `False` or `None`.
    Truth,
    /// An item, or the next item of a loop.
    Item(Sequence),
    /// The next pair of an `enumerate`.
    Numbered(Sequence),
    Range,
    /// A loop begins over an object of the first type, with an iterator of the second.
    Loop(Value, Value),
    /// An object of this type is taken for a pointer.
    Buffer(Value),
    /// The place in the instance's table.
    Attribute(u32),
    /// A member of a module or a class.
    Static,
    Method,
    /// A function by its `CODE_ID` field, and whether a receiver precedes the arguments.
    Function {
        id: Value,
        is_bound: bool,
    },
    BuiltIn(Value, BuiltIn),
    /// Any other built-in function, and whether a receiver precedes the arguments.
    Native {
        is_bound: bool,
    },
    /// Whatever the interpreter's shortcut does, by a call to it.
    Shortcut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sequence {
    List,
    Tuple,
    /// `bytes` or `bytearray`.
    Bytes(Value),
    /// `array` or `memoryview`.
    Packed(Value, Item),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuiltIn {
    /// Of an object of this type.
    Len(Value),
    /// `int()` of a float, or of an int.
    Truncate,
    Int,
    Abs,
    Min,
    Max,
    Append,
}

/// What a division has met. The narrower that is, the less it takes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dividends {
    /// Less than twice the divisor, as in a checksum or the index of a ring.
    #[default]
    Near,
    NotNegative,
    Any,
}

#[derive(Default)]
pub(super) struct Site {
    pub(super) dividends: Cell<Dividends>,
    cases: [Cell<Option<Case>>; 4],
    pub(super) has_run: Cell<bool>,
    misses: Cell<u8>,
    arrivals: Cell<u8>,
    /// Whether the newest machine code can be entered here.
    pub(super) is_entry: Cell<bool>,
}

/// Counts up to `limit`, and says whether that was just reached.
fn count(counter: &Cell<u8>, limit: u8) -> bool {
    counter.replace((counter.get() + 1).min(limit)) + 1 == limit
}

impl Site {
    /// In the order in which to try them.
    pub(super) fn cases(&self) -> Vec<Case> {
        let mut cases = Vec::from_iter(self.cases.iter().filter_map(Cell::get));
        // One case that does for both leaves its result at hand for the next op.
        if cases.contains(&Case::Wide) && !self.often_misses() {
            cases.retain(|&case| case != Case::Ints);
        }
        cases.sort_by_key(|&case| matches!(case, Case::Shortcut | Case::Native { .. }));
        cases
    }

    pub(super) fn often_misses(&self) -> bool {
        self.misses.get() == TOLERATED_MISSES
    }

    pub(super) fn wants_entry(&self) -> bool {
        self.arrivals.get() == ARRIVALS_FOR_ENTRY
    }

    /// This and the others say whether the machine code would now be different.
    pub(super) fn meet(&self, case: Option<Case>) -> bool {
        let place = self.cases.iter().find(|known| known.get().is_none_or(|known| Some(known) == case));
        match place.filter(|_| case.is_some()) {
            Some(place) => place.replace(case).is_none(),
            None => self.miss(),
        }
    }

    pub(super) fn divide(&self, left: i32, right: i32) -> bool {
        let met = match left {
            ..0 => Dividends::Any,
            _ if left / 2 < right => Dividends::Near,
            _ => Dividends::NotNegative,
        };
        self.dividends.replace(self.dividends.get().max(met)) < met
    }

    pub(super) fn miss(&self) -> bool {
        count(&self.misses, TOLERATED_MISSES)
    }

    pub(super) fn make_entry(&self) -> bool {
        self.arrivals.replace(ARRIVALS_FOR_ENTRY) != ARRIVALS_FOR_ENTRY
    }

    pub(super) fn arrive(&self) -> bool {
        count(&self.arrivals, ARRIVALS_FOR_ENTRY)
    }
}
