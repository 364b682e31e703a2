//! Runs code.
//!
//! Each instruction is translated to an [`Op`] that holds the address of a function made for its kinds of operands.
//! That function ends by jumping to the next op's, with the position, the registers and the closure in the processor's
//! registers. The jump is a tail call that the optimiser makes; a debug build returns to [`Vm::execute`] instead.
//!
//! Nothing relies on the optimiser for that. A chain of ops ends when the budget does, which calls and jumps back use
//! up, and at every 256th return or step into the next block of a long function. So it would take little of the host's
//! stack even if every jump were a call, and `execute` refuses to begin one where that stack is already deep.
//!
//! Calls between Lua functions do not recurse in Rust. Metamethods, `pcall` and `resume` do, up to the 200 levels that
//! Lua 5.1 allows them.

mod calls;
mod cursor;
mod hooks;
mod ops;
mod translate;

pub(crate) use self::cursor::{Op, host_stack_position};
pub(crate) use self::hooks::Hook;
