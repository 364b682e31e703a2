//! Patterns to code for the matcher. Each instruction is as long as the board's, so the same patterns
//! are too complex for its one-byte jumps.

use crate::value::{Raised, Res};
use crate::vm::Vm;

pub(super) mod op {
    /// Then the byte.
    pub(crate) const BYTE: u8 = 1;
    pub(crate) const ANY: u8 = 2;
    /// Then a count, and that many ranges: the lowest and highest byte, or zero and a class's letter.
    pub(crate) const IN_SET: u8 = 3;
    pub(crate) const NOT_IN_SET: u8 = 4;
    /// Then the letter of `\d`, `\s`, `\w` or an opposite.
    pub(crate) const CLASS: u8 = 5;
    pub(crate) const AT_START: u8 = 6;
    pub(crate) const AT_END: u8 = 7;
    /// Then which end of which group the position is.
    pub(crate) const MARK: u8 = 8;
    /// These three take a signed distance from the next instruction.
    pub(crate) const JUMP: u8 = 9;
    pub(crate) const JUMP_ON_FAILURE: u8 = 10;
    pub(crate) const JUMP_FIRST: u8 = 11;
}

struct Compiler<'a> {
    rest: &'a [u8],
    code: &'a mut Vec<u8>,
    /// With the whole match.
    group_count: u8,
}

/// The board says this of nearly every fault in a pattern.
#[cold]
fn refuse(vm: &mut Vm) -> Raised {
    vm.value_error("regex too complex")
}

fn operand(vm: &mut Vm, number: isize) -> Res<u8> {
    i8::try_from(number).map(i8::cast_unsigned).map_err(|_| refuse(vm))
}

fn is_class(letter: u8) -> bool {
    b"dswDSW".contains(&letter)
}

/// Appends the pattern's code, and gives the number of groups, with the whole match.
pub(super) fn compile(vm: &mut Vm, pattern: &[u8], code: &mut Vec<u8>) -> Res<u8> {
    let rest = pattern.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut compiler = Compiler { rest, code, group_count: 1 };
    compiler.alternatives(vm)?;
    if compiler.rest.is_empty() { Ok(compiler.group_count) } else { Err(vm.value_error("error in regex")) }
}

impl Compiler<'_> {
    fn accept(&mut self, text: &[u8]) -> bool {
        self.rest.strip_prefix(text).inspect(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self, vm: &mut Vm) -> Res<u8> {
        self.rest.split_off_first().copied().ok_or_else(|| refuse(vm))
    }

    /// Puts a jump at `start` that leads past the code so far and `beyond` more bytes.
    fn jump_over(&mut self, vm: &mut Vm, jump: u8, start: usize, beyond: usize) -> Res<()> {
        let distance = operand(vm, (self.code.len() - start + beyond) as isize)?;
        self.code.splice(start..start, [jump, distance]);
        Ok(())
    }

    fn jump_back(&mut self, vm: &mut Vm, jump: u8, target: usize) -> Res<()> {
        let distance = operand(vm, target as isize - self.code.len() as isize - 2)?;
        self.code.extend([jump, distance]);
        Ok(())
    }

    fn alternatives(&mut self, vm: &mut Vm) -> Res<()> {
        let start = self.code.len();
        self.sequence(vm)?;
        while self.accept(b"|") {
            self.jump_over(vm, op::JUMP_ON_FAILURE, start, 2)?;
            let alternative = self.code.len();
            self.sequence(vm)?;
            self.jump_over(vm, op::JUMP, alternative, 0)?;
        }
        Ok(())
    }

    fn sequence(&mut self, vm: &mut Vm) -> Res<()> {
        while !matches!(self.rest, [] | [b'|' | b')', ..]) {
            let start = self.code.len();
            if self.atom(vm)? && self.code.len() > start {
                self.repetition(vm, start)?;
            }
        }
        Ok(())
    }

    /// Says whether what it read may be repeated.
    fn atom(&mut self, vm: &mut Vm) -> Res<bool> {
        match self.next(vm)? {
            b'?' | b'*' | b'+' => return Err(refuse(vm)),
            anchor @ (b'^' | b'$') => {
                self.code.push(if anchor == b'^' { op::AT_START } else { op::AT_END });
                return Ok(false);
            }
            b'.' => self.code.push(op::ANY),
            b'[' => self.set(vm)?,
            b'(' => vm.nested(|vm| self.group(vm))?,
            b'\\' => {
                let escaped = self.next(vm)?;
                self.code.extend([if is_class(escaped) { op::CLASS } else { op::BYTE }, escaped]);
            }
            byte => self.code.extend([op::BYTE, byte]),
        }
        Ok(true)
    }

    fn repetition(&mut self, vm: &mut Vm, start: usize) -> Res<()> {
        let [kind @ (b'?' | b'*' | b'+'), rest @ ..] = self.rest else { return Ok(()) };
        self.rest = rest;
        let (skip, repeat) = match self.accept(b"?") {
            false => (op::JUMP_ON_FAILURE, op::JUMP_FIRST),
            true => (op::JUMP_FIRST, op::JUMP_ON_FAILURE),
        };
        match kind {
            b'?' => self.jump_over(vm, skip, start, 0),
            b'+' => self.jump_back(vm, repeat, start),
            _ => self.jump_over(vm, skip, start, 2).and_then(|()| self.jump_back(vm, op::JUMP, start)),
        }
    }

    fn group(&mut self, vm: &mut Vm) -> Res<()> {
        if self.accept(b"?:") {
            self.alternatives(vm)?;
        } else {
            let mark = operand(vm, 2 * isize::from(self.group_count))?;
            self.group_count += 1;
            self.code.extend([op::MARK, mark]);
            self.alternatives(vm)?;
            self.code.extend([op::MARK, mark + 1]);
        }
        if self.accept(b")") { Ok(()) } else { Err(refuse(vm)) }
    }

    fn set(&mut self, vm: &mut Vm) -> Res<()> {
        let kind = if self.accept(b"^") { op::NOT_IN_SET } else { op::IN_SET };
        self.code.extend([kind, 0]);
        let first_range = self.code.len();
        while !self.accept(b"]") {
            let (is_escaped, low) = (self.accept(b"\\"), self.next(vm)?);
            let range = match self.rest {
                _ if is_escaped && is_class(low) => [0, low],
                [b'-', high, rest @ ..] if *high != b']' => {
                    self.rest = rest;
                    [low, *high]
                }
                _ => [low, low],
            };
            self.code.extend(range);
        }
        self.code[first_range - 1] = operand(vm, (self.code.len() - first_range) as isize / 2)?;
        Ok(())
    }
}
