//! The last three passes over a function: its stack size, its code size, and its bytes.

use super::{Emitter, Label};
use crate::bytecode::{ITER_SLOTS, Instruction, LineStart, Prelude};
use crate::debug::{StopKind, Stops};

/// Rounds of shrinking after which jumps may only grow, so that sizing always ends.
const FREE_ROUNDS: usize = 100;

#[derive(Default)]
pub(crate) struct BytecodeEmitter {
    /// The instructions without the distances of jumps.
    code: Vec<u8>,
    /// What belongs at offsets of `code`, in order.
    marks: Vec<(u32, Mark)>,
    /// Each label's offset in the finished code, as last estimated.
    labels: Vec<u32>,
    depth: i32,
    max_depth: i32,
    last_line: u32,
    unreachable: bool,
    instruction_count: usize,
    stops: Stops,
    /// The count when the stops were last taken.
    first_instruction: usize,
}

#[derive(Clone, Copy)]
enum Mark {
    Jump { to: Label, signed: bool, long: bool },
    Label(Label),
    Line(u32),
}

impl Emitter for BytecodeEmitter {
    fn emit(&mut self, instruction: Instruction) {
        self.adjust_stack(instruction.stack_effect());
        if self.unreachable {
            return;
        }
        match instruction {
            Instruction::UnwindJump(label, flags @ (0 | 0x80)) => {
                if flags != 0 {
                    (0..ITER_SLOTS).for_each(|_| self.write(Instruction::PopTop));
                }
                self.write(Instruction::Jump(label));
            }
            _ => self.write(instruction),
        }
        self.unreachable = !instruction.falls_through();
    }

    fn place(&mut self, label: Label) {
        self.unreachable = false;
        self.stops.label(self.instruction_count - self.first_instruction, label);
        self.labels.resize(self.labels.len().max(label as usize + 1), 0);
        self.marks.push((self.code.len() as u32, Mark::Label(label)));
    }

    fn adjust_stack(&mut self, by: i32) {
        self.depth += by;
        self.max_depth = self.max_depth.max(self.depth);
    }

    fn stop(&mut self, line: u32, kind: StopKind, is_turn: bool) {
        if !self.unreachable {
            self.stops.add(self.instruction_count - self.first_instruction, line, kind, is_turn);
        }
    }

    fn set_line(&mut self, line: u32) {
        if line > self.last_line.max(1) {
            self.last_line = line;
            self.marks.push((self.code.len() as u32, Mark::Line(line)));
        }
    }
}

impl BytecodeEmitter {
    #[inline]
    fn write(&mut self, instruction: Instruction) {
        use Instruction::{Jump, PopJumpIfFalse, PopJumpIfTrue, UnwindJump};
        if let Some(to) = instruction.target() {
            self.stops.jump(self.instruction_count - self.first_instruction, to);
            let signed =
                matches!(instruction, UnwindJump(..) | Jump(_) | PopJumpIfTrue(_) | PopJumpIfFalse(_));
            self.marks.push((self.code.len() as u32 + 1, Mark::Jump { to, signed, long: true }));
        }
        instruction.encode(&mut self.code);
        self.instruction_count += 1;
    }

    /// To be called after each function.
    pub(crate) fn take_stops(&mut self) -> Stops {
        self.first_instruction = self.instruction_count;
        std::mem::take(&mut self.stops)
    }

    /// How many instructions it has ever written.
    pub(crate) fn instruction_count(&self) -> usize {
        self.instruction_count
    }

    /// The function's bytecode, or `None` if a jump is too long. `prelude.n_state` counts the locals so far.
    /// The emitter is then ready for another function.
    pub(crate) fn finish(&mut self, mut prelude: Prelude) -> Option<Vec<u8>> {
        self.size_jumps(|_, _| true);
        for round in 0.. {
            if !self.size_jumps(|fits, was_long| !fits || was_long && round > FREE_ROUNDS) {
                break;
            }
        }
        prelude.n_state = (prelude.n_state + self.max_depth as u32).max(1);
        let bytecode = self.assemble(&mut prelude.lines).map(|code| {
            let mut bytecode = Vec::with_capacity(code.len() + prelude.lines.len() + 16);
            prelude.encode(&mut bytecode);
            bytecode.extend(code);
            bytecode
        });
        self.code.clear();
        self.marks.clear();
        self.labels.clear();
        (self.depth, self.max_depth, self.last_line, self.unreachable) = (0, 0, 0, false);
        bytecode
    }

    /// One round of choosing between one and two bytes for each jump. Tells whether anything changed.
    /// A forward jump is judged by the previous round's labels, which is what makes the board's sizes.
    fn size_jumps(&mut self, is_long: impl Fn(bool, bool) -> bool) -> bool {
        let (mut inserted, mut changed) = (0, false);
        for (offset, mark) in &mut self.marks {
            let here = *offset + inserted;
            match mark {
                Mark::Jump { to, signed, long } => {
                    let distance = i64::from(self.labels[*to as usize]) - i64::from(here + 1);
                    let fits = if *signed { -0x40..0x40 } else { 0..0x80 }.contains(&distance);
                    changed |= std::mem::replace(long, is_long(fits, *long)) != *long;
                    inserted += 1 + u32::from(*long);
                }
                Mark::Label(label) => self.labels[*label as usize] = here,
                Mark::Line(_) => {}
            }
        }
        changed
    }

    fn assemble(&self, lines: &mut Vec<LineStart>) -> Option<Vec<u8>> {
        let mut out = Vec::with_capacity(self.code.len() + 2 * self.marks.len());
        let mut copied = 0;
        for &(offset, mark) in &self.marks {
            out.extend_from_slice(&self.code[copied..offset as usize]);
            copied = offset as usize;
            match mark {
                Mark::Jump { to, signed, long } => {
                    let distance =
                        i64::from(self.labels[to as usize]) - (out.len() as i64 + 1 + i64::from(long));
                    if long {
                        let biased = i16::try_from(distance + if signed { 0x4000 } else { 0 })
                            .ok()
                            .filter(|&it| it >= 0)?;
                        out.extend([biased as u8 | 0x80, (biased >> 7) as u8]);
                    } else {
                        out.push((distance + if signed { 0x40 } else { 0 }) as u8);
                    }
                }
                Mark::Line(line) => lines.push(LineStart { offset: out.len() as u32, line }),
                Mark::Label(_) => {}
            }
        }
        out.extend_from_slice(&self.code[copied..]);
        Some(out)
    }
}
