//! Makes the host's machine code from a small typed language, in which the VM writes native and viper functions.
//! Cranelift is known to this crate alone.

#[cfg(all(
    feature = "cranelift",
    any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"),
    target_endian = "little"
))]
#[path = "cranelift.rs"]
mod backend;
mod function;

#[cfg(not(all(
    feature = "cranelift",
    any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"),
    target_endian = "little"
)))]
mod backend {
    /// Whether this build can make machine code at all.
    pub const IS_AVAILABLE: bool = false;

    /// There is none on this host.
    pub enum MachineCode {}

    impl MachineCode {
        pub fn compile(_: &crate::Function) -> Option<Self> {
            None
        }

        pub fn address(&self) -> usize {
            match *self {}
        }
    }
}

pub use backend::{IS_AVAILABLE, MachineCode};
pub use function::{Cell, Condition, Conversion, Function, Label, Operator, Ty, Val, Var};
