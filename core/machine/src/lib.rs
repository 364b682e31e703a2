//! Simulated time and pins, and the interface to the host.

mod host;

pub use host::{FileKind, Host, Input, PinChange, Stream};
