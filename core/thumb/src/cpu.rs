//! The processor's state.

pub const SP: usize = 13;
pub const LR: usize = 14;
pub const PC: usize = 15;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cpu {
    /// The `PC` is the address of the next instruction.
    pub r: [u32; 16],
    /// The bits of `s0` to `s31`.
    pub s: [u32; 32],
    pub(crate) negative: bool,
    pub(crate) zero: bool,
    pub(crate) carry: bool,
    pub(crate) overflow: bool,
    pub(crate) saturated: bool,
    /// Of `FPSCR`, only the four flags of a comparison are kept.
    pub fpscr: u32,
    /// The condition of the next instruction, and under it the mask of the rest of its `it` block. Else zero.
    pub(crate) it: u8,
    /// Between a `ldrex` and its `strex`.
    pub(crate) is_exclusive: bool,
}

impl Cpu {
    /// The length of [`Cpu::to_words`].
    pub const WORDS: usize = 50;

    pub fn apsr(&self) -> u32 {
        let flags = [self.negative, self.zero, self.carry, self.overflow, self.saturated];
        flags.into_iter().fold(0, |word, flag| word << 1 | u32::from(flag)) << 27
    }

    pub fn set_apsr(&mut self, word: u32) {
        [self.negative, self.zero, self.carry, self.overflow, self.saturated] =
            [31, 30, 29, 28, 27].map(|bit| word >> bit & 1 != 0);
    }

    /// All that outlasts an interrupt, which a `ldrex` does not.
    pub fn to_words(&self) -> [u32; Self::WORDS] {
        let mut words = [0; Self::WORDS];
        words[..16].copy_from_slice(&self.r);
        words[16..48].copy_from_slice(&self.s);
        words[48..].copy_from_slice(&[self.apsr() | u32::from(self.it), self.fpscr]);
        words
    }

    pub fn from_words(words: &[u32; Self::WORDS]) -> Self {
        let mut cpu = Self { it: words[48] as u8, fpscr: words[49], ..Self::default() };
        cpu.r.copy_from_slice(&words[..16]);
        cpu.s.copy_from_slice(&words[16..48]);
        cpu.set_apsr(words[48]);
        cpu
    }

    /// Conditions come in pairs, each with its opposite.
    #[inline(always)]
    pub(crate) fn passes(&self, condition: u8) -> bool {
        let holds = match condition >> 1 {
            0 => self.zero,
            1 => self.carry,
            2 => self.negative,
            3 => self.overflow,
            4 => self.carry && !self.zero,
            5 => self.negative == self.overflow,
            6 => self.negative == self.overflow && !self.zero,
            _ => return true,
        };
        holds != (condition & 1 != 0)
    }
}
