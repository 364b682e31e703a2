//! Simulated time, pins and flash, and the interface to the host.

mod clock;
mod date;
mod disk;
mod events;
mod files;
mod flash;
mod host;
mod interrupts;
mod pin;
mod timers;
mod zone;

use std::time::Duration;

pub use clock::Clock;
pub use date::Date;
pub use disk::{Disk, with_slashes};
pub use files::{Errno, FileResult, Files, Handle, Listed, MAX_FILE_BYTES, OpenMode, Stat};
pub use flash::{Flash, FlashFiles, FlashFolder};
pub use host::{Host, Input, PinChange, Stream};
pub use interrupts::{Interrupt, Interrupts, Source};
pub use pin::{EDGE_FALLING, EDGE_RISING, Function, Pin, PinMode};
pub use timers::Timers;
pub use zone::{Offset, Zone};

pub const USB_HZ: u32 = 48_000_000;
const CRYSTAL_KHZ: u32 = 12_000;

/// The hardware of one simulated board.
#[derive(Clone, Debug)]
pub struct Machine {
    pub clock: Clock,
    pub flash: Flash,
    /// By GPIO number. [`Machine::edit_pin`] changes one.
    pub pins: Vec<Pin>,
    pub interrupts: Interrupts,
    pub timers: Timers,
    now: Duration,
    processor_khz: u32,
}

impl Machine {
    pub fn new(clock: Clock, flash: Flash, gpio_count: u8) -> Self {
        Self {
            clock,
            flash,
            pins: (0..gpio_count).map(Pin::new).collect(),
            interrupts: Interrupts::default(),
            timers: Timers::default(),
            now: Duration::ZERO,
            processor_khz: 125_000,
        }
    }

    /// The processor's, in hertz. Instructions take the same simulated time whatever it is.
    pub fn frequency(&self) -> u32 {
        self.processor_khz * 1000
    }

    /// False if the RP2040's PLL cannot make it: a multiple of the crystal's, within a range, divided twice.
    pub fn set_frequency(&mut self, hertz: u32) -> bool {
        let khz = hertz / 1000;
        let mut oscillators = (1..=7).flat_map(|first| (1..=first).map(move |second| khz * first * second));
        let possible = oscillators.any(|khz| khz % CRYSTAL_KHZ == 0 && (750_000..=1_600_000).contains(&khz));
        if possible {
            self.processor_khz = khz;
        }
        possible
    }
}
