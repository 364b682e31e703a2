//! What is wired to the board's pins.

mod spec;
mod view;

pub use spec::{PartKind, PartSpec, Step};
pub use view::{PartInput, PartView, Setting};
