//! Simulated time, pins, peripherals and flash, and the interface to the host.

mod analog;
mod chip;
mod clock;
mod date;
mod disk;
mod events;
mod files;
mod flash;
mod host;
mod interrupts;
mod journal;
mod network;
mod parts;
mod pin;
pub mod pio;
mod pulses;
mod pwm;
mod registers;
mod reset;
mod run;
mod serial;
mod sleep;
mod timers;
mod tls;
mod uart;
mod wifi;
mod zone;

use std::time::Duration;

use ferrule_boards::Board;

pub use analog::{FIRST_ANALOG_PIN, SUPPLY_VOLTS, TEMPERATURE_CHANNEL};
pub use chip::{Chip, USB_HZ};
pub use clock::Clock;
pub use date::Date;
pub use disk::{Disk, with_slashes};
pub use files::{Errno, FileResult, Files, Handle, Listed, MAX_FILE_BYTES, OpenMode, Stat};
pub use flash::{Flash, FlashFiles, FlashFolder};
pub use host::{Host, Input, PinChange, Stream, Vitals};
pub use interrupts::{Interrupt, Interrupts, Source};
pub use journal::{Attendance, Bookmark, Journal, Wishes};
pub use network::{Network, Socket, SocketOption, Transport};
pub use parts::{
    PartFault, PartInput, PartKind, PartSpec, PartView, PinId, Setting, Step, check_parts, crc8, part_ids,
};
pub use pin::{EDGE_FALLING, EDGE_RISING, Function, LEVEL_HIGH, LEVEL_LOW, Pin, PinMode};
pub use pwm::{Duty, PwmChannel, PwmFault, PwmOutput, PwmShortage, PwmSlice, Wave};
pub use registers::Register;
pub use reset::{ResetCause, Retained, Stored};
pub use run::{NativeCode, Outcome, RunOptions, TracebackEntry, Uncaught};
pub use serial::{Serial, SerialFormat, UART_BREAK, UART_RX, UART_RX_IDLE};
pub use sleep::{Wake, WakeSources};
pub use timers::Timers;
pub use tls::{CERTIFICATE_FAULTS, TLS_ERRORS, TlsSettings, is_certificate, is_key};
pub use uart::{UART_TX_IDLE, Uart};
pub use wifi::{Interface, Link, Wifi, WifiSetting};
pub use zone::{Offset, Zone};

/// The hardware of one simulated board.
#[derive(Clone, Debug)]
pub struct Machine {
    pub board: &'static Board,
    pub clock: Clock,
    pub flash: Flash,
    /// By GPIO number. [`Machine::edit_pin`] changes one.
    pub pins: Vec<Pin>,
    pub interrupts: Interrupts,
    pub timers: Timers,
    pub pio: pio::Pio,
    /// By id, as are the `serials`.
    pub uarts: Vec<Uart>,
    pub wifi: Wifi,
    pub serials: Vec<Serial>,
    parts: parts::Parts,
    pub chip: &'static Chip,
    /// The watchdog has fired, or the program asked for a reset: see [`Machine::hard_reset`].
    pub is_resetting: bool,
    /// Why the board last started.
    pub reset_cause: ResetCause,
    /// Why it will next.
    next_cause: ResetCause,
    /// Since it last started.
    pub was_soft_reset: bool,
    pub retained: Retained,
    pub wake_sources: WakeSources,
    /// Empty until it is first used.
    pwm: Vec<PwmSlice>,
    watchdog: Option<reset::Watchdog>,
    now: Duration,
    processor_hz: u32,
    /// The clock of SPI and the UARTs.
    pub peripheral_hz: u32,
    /// An STM32's HCLK, PCLK1 and PCLK2.
    bus_hz: [u32; 3],
}

impl Machine {
    /// All of its state but the clock, as text, to tell whether something changed it.
    pub fn fingerprint(&self) -> String {
        format!("{:?}", Self { clock: Clock::new(None, false, None), ..self.clone() })
    }

    /// A board whose power has just come on. [`Machine::with_parts`] comes next, even if there are none.
    pub fn new(board: &'static Board, mut clock: Clock, host: &mut dyn Host) -> Self {
        if let Some(year) = Chip::of(board).calendar_start {
            clock.start_calendar_in(year);
        }
        Self::started(board, clock, Flash::new(board.flash_bytes, host))
    }

    fn started(board: &'static Board, clock: Clock, flash: Flash) -> Self {
        let chip = Chip::of(board);
        let uart_ids = board.peripheral("machine.UART").and_then(|uart| uart.ids.last());
        let uart_count = uart_ids.map_or(0, |&last| last as usize + 1);
        Self {
            board,
            clock,
            flash,
            pins: (0..board.gpio_count).map(|gpio| Pin::new(board, gpio)).collect(),
            interrupts: Interrupts::default(),
            timers: Timers::new(chip),
            pio: pio::Pio::default(),
            now: Duration::ZERO,
            uarts: vec![Uart::default(); uart_count],
            wifi: Wifi::default(),
            serials: vec![Serial::default(); uart_count],
            parts: parts::Parts::default(),
            chip,
            is_resetting: false,
            reset_cause: ResetCause::PowerOn,
            next_cause: ResetCause::Watchdog,
            was_soft_reset: false,
            retained: Retained::default(),
            wake_sources: WakeSources::default(),
            pwm: Vec::new(),
            watchdog: None,
            processor_hz: chip.start_hz,
            bus_hz: [1, 4, 2].map(|divider| chip.start_hz / divider),
            peripheral_hz: USB_HZ,
        }
    }
}
