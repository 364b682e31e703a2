//! Simulated time and pins, and the interface to the host.

mod clock;
mod host;

pub use clock::Clock;
pub use host::{FileKind, Host, Input, PinChange, Stream};

/// The hardware of one simulated board.
#[derive(Clone, Debug)]
pub struct Machine {
    pub clock: Clock,
}

impl Machine {
    pub fn new(clock: Clock) -> Self {
        Self { clock }
    }
}
