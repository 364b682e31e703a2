//! Finds loops whose turns can be skipped: those that change nothing outside the machine, and leave it
//! as it was but for one register that counts down.

use super::execute::Registers;

/// How many jumps back to other addresses one turn may have.
const MAX_DETOURS: u8 = 2;

/// For X and Y, how far each was from making a jump go the other way, at the closest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Margins([u32; 2]);

impl Margins {
    pub(super) fn note(&mut self, index: usize, distance: u32) {
        self.0[index] = self.0[index].min(distance);
    }

    /// The register was used as more than a counter.
    pub(super) fn rule_out(&mut self, index: usize) {
        self.0[index] = 0;
    }
}

/// Turns that are known to go just as the last one did.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turns {
    pub(super) count: u64,
    pub(super) period: u64,
    /// What each takes from X and from Y.
    pub(super) decrements: [u32; 2],
}

impl Turns {
    pub(super) fn endless(period: u64) -> Self {
        Self { count: u64::MAX, period, decrements: [0; 2] }
    }
}

/// The start of what may be a turn. Any change outside the machine discards it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    registers: Registers,
    time: u64,
    detours: u8,
}

/// For a machine that has just gone back to an earlier address, where it will go on at `time`.
pub(super) fn find(
    mark: &mut Option<Mark>,
    margins: &mut Margins,
    registers: Registers,
    time: u64,
) -> Option<Turns> {
    if let Some(mark) = mark.as_mut().filter(|it| it.registers.pc != registers.pc && it.detours < MAX_DETOURS)
    {
        mark.detours += 1;
        return None;
    }
    let start = mark.replace(Mark { registers, time, detours: 0 });
    let Margins(margins) = std::mem::replace(margins, Margins([u32::MAX; 2]));
    let start = start.filter(|it| Registers { scratch: registers.scratch, ..it.registers } == registers)?;
    let period = time.checked_sub(start.time).filter(|&period| period > 0)?;
    let decrements =
        [0, 1].map(|index| start.registers.scratch[index].wrapping_sub(registers.scratch[index]));
    let counter = match decrements {
        [0, 0] => return Some(Turns::endless(period)),
        [_, 0] => 0,
        [0, _] => 1,
        _ => return None,
    };
    let count = u64::from(margins[counter].saturating_sub(1) / decrements[counter]);
    (count > 0).then_some(Turns { count, period, decrements })
}
