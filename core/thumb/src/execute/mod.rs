//! Running instructions. They take about the cycles that they take on a Cortex-M0+, or else on a Cortex-M4.

mod float;
mod integer;
mod memory;

use crate::instruction::{Instruction as I, Offset, Place, Reg, Sets};
use crate::{Bus, Cpu, Fault, LR, Level, PC, SP, Stop, Width, decode};

/// The numbers of special registers, as `mrs` and `msr` give them. Those below are parts of the status register.
const MAIN_STACK: u8 = 8;
const PRIMASK: u8 = 16;
const CONTROL: u8 = 20;

type Step<B, T = ()> = Result<T, Stop<<B as Bus>::Error>>;

/// A processor in the middle of an instruction, when its `PC` reads as that instruction's address plus four.
struct Core<'a, B> {
    cpu: &'a mut Cpu,
    bus: &'a mut B,
    level: Level,
    /// Where the next instruction is, unless this one jumps.
    next: u32,
    cycles: u32,
}

impl Cpu {
    /// Runs one instruction at least.
    pub fn run<B: Bus>(&mut self, bus: &mut B, level: Level) -> Stop<B::Error> {
        let narrow = decode::NARROW.as_slice();
        let mut core = Core { next: self.r[PC], cpu: self, bus, level, cycles: 0 };
        let stop = loop {
            let address = core.next;
            match core.step(narrow) {
                Ok(()) if core.bus.spend(core.cycles) => {}
                Ok(()) => break Stop::Spent,
                Err(Stop::Waiting) => break Stop::Waiting,
                Err(stop) => {
                    core.next = address;
                    break stop;
                }
            }
        };
        self.r[PC] = core.next;
        stop
    }
}

impl<B: Bus> Core<'_, B> {
    #[inline(always)]
    fn step(&mut self, narrow: &[I]) -> Step<B> {
        let mut bits = u32::from(self.bus.fetch(self.next).map_err(Stop::Bus)?);
        self.cpu.r[PC] = self.next.wrapping_add(4);
        (self.next, self.cycles) = (self.next.wrapping_add(2), 1);
        let wide;
        let instruction = match narrow.get(bits as usize) {
            Some(instruction) => instruction,
            None => {
                bits = bits << 16 | u32::from(self.bus.fetch(self.next).map_err(Stop::Bus)?);
                self.next = self.next.wrapping_add(2);
                wide = decode::wide(bits);
                self.require(wide.1, bits)?;
                &wide.0
            }
        };
        let it = self.cpu.it;
        if it != 0 {
            self.cpu.it = if it & 7 == 0 { 0 } else { it & 0xe0 | it << 1 & 0x1f };
            if !self.cpu.passes(it >> 4) {
                return Ok(());
            }
        }
        self.execute(instruction, bits, it != 0)
    }

    #[inline(always)]
    fn require(&self, level: Level, bits: u32) -> Step<B> {
        if self.level < level { Err(Stop::Fault(Fault::Lacking(bits, level))) } else { Ok(()) }
    }

    #[inline(always)]
    fn get(&self, register: Reg) -> u32 {
        self.cpu.r[usize::from(register & 15)]
    }

    #[inline(always)]
    fn set(&mut self, register: Reg, word: u32) {
        match usize::from(register & 15) {
            PC => self.jump(word & !1),
            SP => self.cpu.r[SP] = word & !3,
            register => self.cpu.r[register] = word,
        }
    }

    #[inline(always)]
    fn jump(&mut self, target: u32) {
        self.next = target;
        self.cycles += 1;
    }

    #[inline(always)]
    fn jump_by(&mut self, offset: i32) {
        self.jump(self.cpu.r[PC].wrapping_add_signed(offset));
    }

    /// Jumps to an address whose lowest bit picks the instruction set.
    fn exchange(&mut self, target: u32) -> Step<B> {
        if target & 1 == 0 {
            return Err(Stop::Fault(Fault::ArmState(target)));
        }
        self.jump(target - 1);
        Ok(())
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &I, bits: u32, is_in_it: bool) -> Step<B> {
        match *instruction {
            I::Alu { op, sets, d, n, operand } => {
                let sets_flags = sets == Sets::Always || sets == Sets::OutsideIt && !is_in_it;
                let result = self.alu(op, self.get(n), operand, sets_flags);
                d.into_iter().for_each(|d| self.set(d, result));
            }
            I::Address { d, offset } => self.set(d, (self.cpu.r[PC] & !3).wrapping_add_signed(offset)),
            I::MoveTop { d, half } => self.set(d, u32::from(half) << 16 | self.get(d) & 0xffff),
            I::Unary { op, d, m } => self.set(d, integer::unary(op, self.get(m))),
            I::Extend { is_signed, bits, rotation, d, plus, m } => {
                let part = integer::low_bits(self.get(m).rotate_right(rotation.into()), bits, is_signed);
                self.set(d, part.wrapping_add(plus.map_or(0, |n| self.get(n))));
            }
            I::Extract { is_signed, d, n, lowest, bits } => {
                self.set(d, integer::low_bits(self.get(n) >> lowest, bits, is_signed));
            }
            I::Insert { d, n, lowest, bits } => {
                let mask = integer::low_bits(u32::MAX, bits, false) << lowest;
                self.set(d, self.get(d) & !mask | n.map_or(0, |n| self.get(n)) << lowest & mask);
            }
            I::Saturate { is_signed, bits, d, operand } => {
                let result = self.saturate((self.operand(operand).0 as i32).into(), bits, is_signed);
                self.set(d, result);
            }
            I::Arithmetic { op, d, n, m, plus } => {
                let result = self.arithmetic(op, self.get(n), self.get(m), plus.map_or(0, |a| self.get(a)));
                self.set(d, result);
            }
            I::MultiplyLong { is_signed, accumulates, low, high, n, m } => {
                let [n, m] =
                    [n, m].map(|r| if is_signed { self.get(r) as i32 as u64 } else { self.get(r).into() });
                let sum =
                    if accumulates { u64::from(self.get(high)) << 32 | u64::from(self.get(low)) } else { 0 };
                let result = n.wrapping_mul(m).wrapping_add(sum);
                self.set(low, result as u32);
                self.set(high, (result >> 32) as u32);
            }

            I::Load { width, is_signed, t, at } => {
                let word = self.at(at, |core, address| core.load(at.base, address, width))?;
                self.set_loaded(
                    t,
                    if is_signed { integer::low_bits(word, 8 * width as u8, true) } else { word },
                )?;
            }
            I::Store { width, t, at } => {
                self.at(at, |core, address| core.store(at.base, address, width, core.get(t)))?;
            }
            I::Pair { loads, t, at } => self.pair(loads, t, at)?,
            I::LoadExclusive { width, t, at } => self.load_exclusive(width, t, at)?,
            I::StoreExclusive { width, status, t, at } => self.store_exclusive(width, status, t, at)?,
            I::ClearExclusive => self.cpu.is_exclusive = false,
            I::Multiple { loads, list, block } => self.multiple(loads, list, block)?,

            I::Branch { condition, offset } if self.cpu.passes(condition) => self.jump_by(offset),
            I::Branch { .. } | I::Nop => {}
            I::Call { offset } => {
                (self.cpu.r[LR], self.cycles) = (self.next | 1, 2);
                self.jump_by(offset);
            }
            I::BranchIfZero { when, n, offset } => {
                self.require(Level::V7M, bits)?;
                if (self.get(n) == 0) == when {
                    self.jump_by(offset.into());
                }
            }
            I::Exchange { links, m } => {
                let back = self.next | 1;
                self.exchange(self.get(m))?;
                if links {
                    self.cpu.r[LR] = back;
                }
            }
            I::Table { width, n, m } => {
                let at = Place { base: n, offset: Offset::Index(m, (width == Width::Half).into()) };
                let halfwords = self.at(at, |core, address| core.load(n, address, width))?;
                self.jump_by(2 * halfwords as i32);
            }
            I::IfThen(state) => {
                self.require(Level::V7M, bits)?;
                self.cpu.it = state;
            }

            I::Wait => return Err(Stop::Waiting),
            I::Mask(masked) => self.bus.set_masked(masked).map_err(Stop::Bus)?,
            I::ReadSpecial { d, special } => {
                let word = self.special(special).ok_or(Stop::Fault(Fault::Unknown(bits)))?;
                self.set(d, word);
            }
            I::WriteSpecial { n, special } => self.set_special(special, self.get(n))?,
            I::Trap => return Err(Stop::Fault(Fault::Trap(bits))),
            I::Unknown => return Err(Stop::Fault(Fault::Unknown(bits))),
            I::Float(instruction) => self.float(instruction)?,
        }
        Ok(())
    }

    /// The masks other than `PRIMASK`, and `CONTROL`, are always zero.
    fn special(&mut self, special: u8) -> Option<u32> {
        Some(match special {
            ..MAIN_STACK => {
                let flags = if special & 4 == 0 { self.cpu.apsr() } else { 0 };
                flags | if special & 1 == 0 { 0 } else { self.bus.exception() }
            }
            MAIN_STACK => self.cpu.r[SP],
            PRIMASK => self.bus.is_masked().into(),
            17..=CONTROL => 0,
            _ => return None,
        })
    }

    fn set_special(&mut self, special: u8, word: u32) -> Step<B> {
        match special {
            0..4 if self.level == Level::V6M => self.cpu.set_apsr(word & 0xf000_0000),
            0..4 => self.cpu.set_apsr(word),
            4..MAIN_STACK => {}
            MAIN_STACK => self.set(SP as Reg, word),
            PRIMASK => self.bus.set_masked(word & 1 != 0).map_err(Stop::Bus)?,
            17..=CONTROL if word == 0 => {}
            _ => return Err(Stop::Fault(Fault::Setting("the special register"))),
        }
        Ok(())
    }
}
