//! The sending side of a UART: the firmware's buffer, which an interrupt empties into the hardware's FIFO.
//! Only the count of characters matters here: `serial` has their bits.

use std::time::Duration;

/// The event of a UART's interrupt when the buffer is empty and the FIFO nearly so.
pub const UART_TX_IDLE: u32 = 0x20;

/// The FIFO's 32 places, and the character on the wire.
const HARDWARE_CHARACTERS: u32 = 33;
/// The FIFO asks for more when it falls to this many.
const LOW_WATER: u32 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Uart {
    pub(crate) character_time: Duration,
    buffer_size: u32,
    buffered: u32,
    /// When the hardware will have sent all that it has.
    idle_at: Duration,
    refill_at: Option<Duration>,
}

impl Uart {
    /// `frame_bits` includes the start, parity and stop bits.
    pub fn new(baudrate: u32, frame_bits: u32, buffer_size: u32) -> Self {
        let character_time =
            (Duration::from_secs(frame_bits.into()) / baudrate.max(1)).max(Duration::from_nanos(1));
        Self { character_time, buffer_size, ..Self::default() }
    }

    pub fn room(&self) -> u32 {
        self.buffer_size - self.buffered
    }

    /// Takes as many of `count` characters as the buffer has room for.
    pub fn send(&mut self, now: Duration, count: u32) -> u32 {
        let taken = count.min(self.room());
        self.buffered += taken;
        self.fill(now);
        taken
    }

    /// When the last character will have left.
    pub fn done_at(&self) -> Duration {
        self.idle_at.saturating_add(self.character_time.saturating_mul(self.buffered))
    }

    /// When the buffer next gets room, or is found empty.
    pub fn next_refill(&self) -> Option<Duration> {
        self.refill_at
    }

    fn fill(&mut self, now: Duration) {
        let held =
            self.idle_at.saturating_sub(now).as_nanos().div_ceil(self.character_time.as_nanos().max(1));
        let moved = self.buffered.min(HARDWARE_CHARACTERS.saturating_sub(held as u32));
        self.buffered -= moved;
        self.idle_at = self.idle_at.max(now).saturating_add(self.character_time * moved);
        self.refill_at = self.idle_at.checked_sub(self.character_time * LOW_WATER).filter(|&time| time > now);
    }

    /// Gives the events that happened.
    pub(crate) fn advance(&mut self, to: Duration) -> u32 {
        while let Some(time) = self.refill_at.take_if(|time| *time <= to) {
            if self.buffered == 0 {
                return UART_TX_IDLE;
            }
            self.fill(time);
        }
        0
    }
}
