//! What the tests share: a scratch project, a terminal and a language client.

mod client;
mod project;
#[cfg(unix)]
pub mod pty;

pub use client::{Client, at, range};
pub use project::{Outcome, Project};
