//! What the tests share: a scratch project, a terminal and a language client.

mod client;
pub mod dap;
mod project;
#[cfg(unix)]
pub mod pty;

pub use client::{Client, at, range};
pub use project::{Outcome, Project};
