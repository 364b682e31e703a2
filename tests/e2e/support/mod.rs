//! What the tests share: a scratch project, and a language client.

mod client;
mod project;

pub use client::{Client, at, range};
pub use project::Project;
