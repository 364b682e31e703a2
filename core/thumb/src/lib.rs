//! An interpreter for the Thumb code that the inline assembler writes, or that people encode by hand.
//!
//! It has all of ARMv6-M, and ARMv7-M with single-precision floating point but without most DSP instructions.
//! A [`Cpu`] is plain data, and all else is behind a [`Bus`]. Every 16-bit instruction is decoded once, into a table
//! by its bits, so code that rewrites itself needs no care.

mod cpu;
mod decode;
mod execute;
mod instruction;

pub use cpu::{Cpu, LR, PC, SP};

/// Each has all the instructions of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    V6M,
    V7M,
    V7MWithFloat,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Byte = 1,
    Half = 2,
    Word = 4,
}

/// What a processor is connected to.
pub trait Bus {
    type Error;

    /// The first halfword of the instruction that is about to run, or the second one.
    fn fetch(&mut self, address: u32) -> Result<u16, Self::Error>;

    /// Zero-extended. Whether a single access may be unaligned is for the bus to say.
    fn load(&mut self, address: u32, width: Width) -> Result<u32, Self::Error>;

    fn store(&mut self, address: u32, width: Width, word: u32) -> Result<(), Self::Error>;

    /// Comes before each access through the stack pointer.
    fn check_stack(&mut self, address: u32) -> Result<(), Self::Error>;

    /// Counts an instruction that has run. False ends [`Cpu::run`].
    fn spend(&mut self, cycles: u32) -> bool;

    /// `PRIMASK`.
    fn is_masked(&mut self) -> bool;

    fn set_masked(&mut self, masked: bool) -> Result<(), Self::Error>;

    /// `IPSR`: zero, or the number of the exception that is being handled.
    fn exception(&mut self) -> u32;
}

/// Why [`Cpu::run`] ended. After a `Fault` or a `Bus` error, the `PC` is still at the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop<E> {
    /// The bus allows no more cycles.
    Spent,
    /// After a `wfi`.
    Waiting,
    Fault(Fault),
    Bus(E),
}

/// An instruction is given by its bits, the first halfword highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Undefined, or not simulated.
    Unknown(u32),
    Lacking(u32, Level),
    /// A `bkpt` or an `svc`.
    Trap(u32),
    /// A jump to this even address, which asks for ARM code.
    ArmState(u32),
    /// By an instruction that needs alignment on every processor.
    Unaligned(u32),
    /// A value in a special register, whose effect is not simulated.
    Setting(&'static str),
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let halfwords = |bits: u32| match bits >> 16 {
            0 => format!("0x{bits:04x}"),
            first => format!("0x{first:04x} 0x{:04x}", bits & 0xffff),
        };
        match *self {
            Self::Unknown(bits) => {
                write!(f, "{} is an undefined instruction, or one that is not simulated", halfwords(bits))
            }
            Self::Lacking(bits, level) => {
                let need = if level == Level::V7MWithFloat { "a floating-point unit" } else { "ARMv7-M" };
                write!(f, "the instruction {} needs {need}, which this processor lacks", halfwords(bits))
            }
            Self::Trap(bits) => {
                let name = if bits >> 8 == 0xbe { "bkpt" } else { "svc" };
                write!(f, "nothing handles the {name} instruction {}", halfwords(bits))
            }
            Self::ArmState(target) => {
                write!(
                    f,
                    "jump to 0x{target:08x}, which is no address of Thumb code: its lowest bit must be 1"
                )
            }
            Self::Unaligned(address) => {
                write!(f, "unaligned access to 0x{address:08x}: this instruction needs an aligned address")
            }
            Self::Setting(register) => write!(f, "this value of {register} is not simulated"),
        }
    }
}
