//! Simulated time, pins, peripherals and flash, and the interface to the host.

mod chip;
mod clock;
mod date;
mod disk;
mod events;
mod files;
mod flash;
mod host;
mod interrupts;
mod network;
mod parts;
mod pin;
pub mod pio;
mod pwm;
mod registers;
mod reset;
mod serial;
mod timers;
mod uart;
mod wifi;
mod zone;

use std::time::Duration;

pub use chip::{Chip, FIRST_ANALOG_PIN, RP2040, RP2350, TEMPERATURE_CHANNEL, USB_HZ};
pub use clock::Clock;
pub use date::Date;
pub use disk::{Disk, with_slashes};
pub use files::{Errno, FileResult, Files, Handle, Listed, MAX_FILE_BYTES, OpenMode, Stat};
pub use flash::{Flash, FlashFiles, FlashFolder};
pub use host::{Host, Input, PinChange, Stream, Vitals};
pub use interrupts::{Interrupt, Interrupts, Source};
pub use network::{Network, Socket, SocketOption, Transport};
pub use parts::{
    PartFault, PartInput, PartKind, PartSpec, PartView, Setting, Step, check_parts, crc8, part_ids,
};
pub use pin::{EDGE_FALLING, EDGE_RISING, Function, Pin, PinMode};
pub use pwm::{Duty, PwmChannel, PwmSlice, pwm_output};
pub use registers::Register;
pub use serial::{Serial, SerialFormat, UART_BREAK, UART_RX_IDLE};
pub use timers::Timers;
pub use uart::{UART_TX_IDLE, Uart};
pub use wifi::{Interface, Link, Wifi, WifiSetting};
pub use zone::{Offset, Zone};

/// The hardware of one simulated board.
#[derive(Clone, Debug)]
pub struct Machine {
    pub clock: Clock,
    pub flash: Flash,
    /// By GPIO number. [`Machine::edit_pin`] changes one.
    pub pins: Vec<Pin>,
    pub interrupts: Interrupts,
    pub timers: Timers,
    pub pio: pio::Pio,
    pub uarts: [Uart; 2],
    pub wifi: Wifi,
    pub serials: [Serial; 2],
    parts: parts::Parts,
    pub chip: &'static Chip,
    /// The watchdog has fired, or the program asked for a reset: see [`Machine::hard_reset`].
    pub is_resetting: bool,
    /// Since the power came on.
    pub was_reset: bool,
    /// Empty until it is first used.
    pwm: Vec<PwmSlice>,
    watchdog: Option<reset::Watchdog>,
    now: Duration,
    processor_hz: u32,
    /// The clock of SPI and the UARTs.
    pub peripheral_hz: u32,
}

impl Machine {
    pub fn new(clock: Clock, flash: Flash, gpio_count: u8) -> Self {
        Self {
            clock,
            flash,
            pins: (0..gpio_count).map(Pin::new).collect(),
            interrupts: Interrupts::default(),
            timers: Timers::default(),
            pio: pio::Pio::default(),
            now: Duration::ZERO,
            uarts: Default::default(),
            wifi: Wifi::default(),
            serials: Default::default(),
            parts: parts::Parts::default(),
            chip: &RP2040,
            is_resetting: false,
            was_reset: false,
            pwm: Vec::new(),
            watchdog: None,
            processor_hz: RP2040.start_hz,
            peripheral_hz: USB_HZ,
        }
    }

    /// In place of the RP2040.
    pub fn with_chip(self, chip: &'static Chip) -> Self {
        Self { chip, processor_hz: chip.start_hz, ..self }
    }
}
