//! A backtracking matcher over bytes. It may hold only as many open choices as the board's recursive
//! one has stack for, and it pauses now and then so that Ctrl-C reaches it.

use smallvec::SmallVec;

use super::compile::op;
use crate::heap::Span;
use crate::objects::text;
use crate::value::Res;
use crate::vm::Vm;

pub(super) const UNMARKED: u32 = u32::MAX;
const STEPS_PER_TURN: usize = 4096;
/// About the simulated time of one step, in the budget's units.
const STEP_COST: usize = 4;

/// The byte offsets at which each group starts and ends.
pub(super) type Marks = SmallVec<[u32; 16]>;

enum Undo {
    Resume { next: u32, position: u32 },
    Restore { mark: u8, old: u32 },
}

enum Outcome {
    Matched,
    Failed,
    TooDeep,
    Paused,
}

struct Matcher {
    next: usize,
    position: usize,
    marks: Marks,
    undo: SmallVec<[Undo; 64]>,
    max_depth: usize,
    is_anchored: bool,
    steps_left: usize,
}

/// The first match in `text` that starts at `from`, or later too unless it `is_anchored`.
pub(super) fn search(
    vm: &mut Vm,
    code: Span,
    group_count: usize,
    text: Span,
    from: usize,
    is_anchored: bool,
) -> Res<Option<Marks>> {
    let mut matcher = Matcher {
        next: 0,
        position: from,
        marks: Marks::from_elem(UNMARKED, 2 * group_count),
        undo: SmallVec::new(),
        max_depth: vm.nesting_room(),
        is_anchored,
        steps_left: 0,
    };
    matcher.marks[0] = from as u32;
    loop {
        matcher.steps_left = STEPS_PER_TURN;
        let outcome = matcher.run(vm.mem.bytes(code), vm.mem.bytes(text));
        vm.charge(((STEPS_PER_TURN - matcher.steps_left) * STEP_COST) as i32)?;
        match outcome {
            Outcome::Matched => return Ok(Some(matcher.marks)),
            Outcome::Failed => return Ok(None),
            Outcome::TooDeep => return Err(vm.too_deep()),
            Outcome::Paused => {}
        }
    }
}

#[inline(always)]
fn in_class(letter: u8, byte: u8) -> bool {
    let is_member = match letter.to_ascii_lowercase() {
        b'd' => byte.is_ascii_digit(),
        b's' => text::is_space(&byte),
        _ => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    is_member == letter.is_ascii_lowercase()
}

#[inline(always)]
fn in_set(ranges: &[u8], byte: u8) -> bool {
    let holds =
        |&[low, high]: &[u8; 2]| if low == 0 { in_class(high, byte) } else { (low..=high).contains(&byte) };
    ranges.as_chunks().0.iter().any(holds)
}

impl Matcher {
    fn run(&mut self, code: &[u8], text: &[u8]) -> Outcome {
        while self.steps_left > 0 {
            self.steps_left -= 1;
            let Some(instruction @ [_, ..]) = code.get(self.next..) else {
                self.marks[1] = self.position as u32;
                return Outcome::Matched;
            };
            if !self.step(instruction, text) && !self.backtrack(text) {
                return Outcome::Failed;
            }
            if self.undo.len() > self.max_depth {
                return Outcome::TooDeep;
            }
        }
        Outcome::Paused
    }

    /// Says whether the instruction let the match go on.
    #[inline(always)]
    fn step(&mut self, instruction: &[u8], text: &[u8]) -> bool {
        match *instruction {
            [op::BYTE, wanted, ..] => self.consume(2, text, |byte| byte == wanted),
            [op::ANY, ..] => self.consume(1, text, |_| true),
            [op::CLASS, letter, ..] => self.consume(2, text, |byte| in_class(letter, byte)),
            [kind @ (op::IN_SET | op::NOT_IN_SET), count, ref rest @ ..] => {
                let ranges = rest.get(..2 * usize::from(count)).unwrap_or_default();
                self.consume(2 + ranges.len(), text, |byte| in_set(ranges, byte) == (kind == op::IN_SET))
            }
            [anchor @ (op::AT_START | op::AT_END), ..] => {
                self.next += 1;
                self.position == if anchor == op::AT_START { 0 } else { text.len() }
            }
            [op::MARK, mark, ..] if let Some(offset) = self.marks.get_mut(usize::from(mark)) => {
                self.undo.push(Undo::Restore { mark, old: std::mem::replace(offset, self.position as u32) });
                self.next += 2;
                true
            }
            [jump @ (op::JUMP | op::JUMP_ON_FAILURE | op::JUMP_FIRST), distance, ..] => {
                let onward = self.next + 2;
                let target = onward.wrapping_add_signed(distance.cast_signed().into());
                let (first, second) =
                    if jump == op::JUMP_ON_FAILURE { (onward, target) } else { (target, onward) };
                if jump != op::JUMP {
                    self.undo.push(Undo::Resume { next: second as u32, position: self.position as u32 });
                }
                self.next = first;
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn consume(&mut self, instruction_len: usize, text: &[u8], test: impl Fn(u8) -> bool) -> bool {
        let fits = text.get(self.position).is_some_and(|&byte| test(byte));
        self.next += instruction_len;
        self.position += 1;
        fits
    }

    /// Goes back to the last open choice, or on to the next place to start, if there is either.
    #[inline(always)]
    fn backtrack(&mut self, text: &[u8]) -> bool {
        while let Some(undo) = self.undo.pop() {
            match undo {
                Undo::Restore { mark, old } => self.marks[usize::from(mark)] = old,
                Undo::Resume { next, position } => {
                    (self.next, self.position) = (next as usize, position as usize);
                    return true;
                }
            }
        }
        self.marks[0] += 1;
        (self.next, self.position) = (0, self.marks[0] as usize);
        !self.is_anchored && self.position <= text.len()
    }
}
