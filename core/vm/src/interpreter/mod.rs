//! The register interpreter. `fast` loops over the ops and takes shortcuts for common operands.
//! Whatever it cannot do goes to `general`, whose result `flow` then hands to the right frame.

mod arguments;
mod compiled;
mod fast;
mod flow;
mod frames;
mod general;
mod names;
mod shortcuts;
mod threads;
pub(crate) mod thumb;
mod viper;

pub(crate) use compiled::{Compiled, Compiler};
pub(crate) use frames::Frames;
pub(crate) use threads::resume::{InScript, Resume};
pub(crate) use threads::{LOCKED, MAIN_THREAD, Threads, Wait};
