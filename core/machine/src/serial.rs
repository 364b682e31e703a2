//! A UART's characters as bits on its pins, where parts are wired to them.

use std::collections::VecDeque;
use std::time::Duration;

use crate::{Function, Host, Machine, PinMode, Source};

/// The events of a UART's interrupt when a character has come, when no more follow, and when RX stays low.
pub const UART_RX: u32 = 0x10;
pub const UART_RX_IDLE: u32 = 0x40;
pub const UART_BREAK: u32 = 0x200;

const FIFO_CHARACTERS: usize = 32;
const IDLE_BITS: u32 = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct SerialFormat {
    pub tx: u8,
    pub rx: u8,
    pub inverts_tx: bool,
    pub inverts_rx: bool,
    /// Zero while the UART is off.
    pub baudrate: u32,
    /// From 5 to 8.
    pub data_bits: u32,
    /// Whether it is odd, if there is a parity bit.
    pub parity: Option<bool>,
    pub buffer_size: usize,
}

/// A character that is coming in.
#[derive(Clone, Copy, Debug)]
struct Frame {
    start: Duration,
    /// The start bit is the lowest.
    bits: u32,
    count: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Serial {
    format: SerialFormat,
    /// The levels that TX is still to take.
    edges: VecDeque<(Duration, bool)>,
    frame: Option<Frame>,
    idle_at: Option<Duration>,
    pub received: VecDeque<u8>,
}

impl Serial {
    pub fn new(format: SerialFormat) -> Self {
        Self { format, ..Self::default() }
    }

    fn after_half_bits(&self, start: Duration, halves: u32) -> Duration {
        start.saturating_add(Duration::from_millis(500) * halves / self.format.baudrate.max(1))
    }

    /// The stop bit's place in a frame.
    fn stop_bit(&self) -> u32 {
        1 + self.format.data_bits + u32::from(self.format.parity.is_some())
    }

    /// Each bit is read in its middle.
    fn next_sample(&self) -> Option<Duration> {
        self.frame.map(|frame| self.after_half_bits(frame.start, frame.count * 2 + 1))
    }

    pub(crate) fn next_due(&self) -> Option<Duration> {
        [self.edges.front().map(|&(time, _)| time), self.next_sample(), self.idle_at]
            .into_iter()
            .flatten()
            .min()
    }

    fn queue_character(&mut self, start: Duration, byte: u8) {
        let SerialFormat { data_bits, parity, .. } = self.format;
        let data = u32::from(byte) & ((1 << data_bits) - 1);
        let parity = parity.map_or(0, |is_odd| (data.count_ones() + u32::from(is_odd)) % 2);
        self.queue(start, (data | parity << data_bits) << 1, self.stop_bit());
    }

    /// Sends `count` bits, the lowest first, and leaves the line high.
    fn queue(&mut self, start: Duration, bits: u32, count: u32) {
        let bits = bits | 1 << count;
        for place in (0..=count).filter(|&place| place == 0 || (bits >> place ^ bits >> (place - 1)) & 1 != 0)
        {
            self.edges.push_back((self.after_half_bits(start, place * 2), bits >> place & 1 != 0));
        }
    }

    /// A pin that is given to a UART has changed, which only a part can make RX do.
    pub(crate) fn sense(&mut self, gpio: u8, high: bool, now: Duration) {
        let SerialFormat { rx, inverts_rx, baudrate, .. } = self.format;
        if baudrate > 0 && gpio == rx && high == inverts_rx && self.frame.is_none() {
            (self.frame, self.idle_at) = (Some(Frame { start: now, bits: 0, count: 0 }), None);
        }
    }

    /// Reads the next bit from RX, and gives the events that happened.
    fn sample(&mut self, high: bool, now: Duration) -> u32 {
        let Some(Frame { start, bits, count }) = self.frame.take() else { return 0 };
        let bits = bits | u32::from(high != self.format.inverts_rx) << count;
        if count < self.stop_bit() {
            // A start bit that does not last is noise.
            self.frame = (bits & 1 == 0).then_some(Frame { start, bits, count: count + 1 });
        } else if bits == 0 {
            return UART_BREAK;
        } else {
            if self.received.len() < self.format.buffer_size + FIFO_CHARACTERS {
                self.received.push_back((bits >> 1 & ((1 << self.format.data_bits) - 1)) as u8);
            }
            self.idle_at = Some(self.after_half_bits(now, IDLE_BITS * 2));
            return UART_RX;
        }
        0
    }
}

impl Machine {
    /// Takes as many of the bytes as the UART's buffer has room for.
    pub fn send_serial(&mut self, id: usize, bytes: &[u8]) -> u32 {
        let (uart, serial) = (&mut self.uarts[id], &mut self.serials[id]);
        let start = uart.done_at().max(self.now);
        let taken = uart.send(self.now, bytes.len() as u32);
        if self.parts.net_of(serial.format.tx).is_some() {
            for (place, &byte) in (0..taken).zip(bytes) {
                serial.queue_character(start.saturating_add(uart.character_time * place), byte);
            }
        }
        taken
    }

    /// Holds TX low for some bits, after what was sent before.
    pub fn send_break(&mut self, id: usize, bits: u32) {
        if self.parts.net_of(self.serials[id].format.tx).is_some() {
            self.serials[id].queue(self.uarts[id].done_at().max(self.now), 0, bits);
        }
    }

    /// Does what is due by now.
    pub(crate) fn run_serials(&mut self, host: &mut dyn Host) {
        let now = self.now;
        for id in 0..self.serials.len() {
            let SerialFormat { tx, rx, inverts_tx, .. } = self.serials[id].format;
            while let Some((_, high)) = self.serials[id].edges.pop_front_if(|(time, _)| *time <= now) {
                self.edit_pin(host, tx, |pin| pin.drive(Function::Uart, Some(high != inverts_tx)));
            }
            let is_given = |pin: &&crate::Pin| pin.mode() == PinMode::Alternate(Function::Uart);
            let high = self.pins.get(usize::from(rx)).filter(is_given).is_none_or(|pin| pin.level());
            let serial = &mut self.serials[id];
            let mut events =
                if serial.idle_at.take_if(|time| *time <= now).is_some() { UART_RX_IDLE } else { 0 };
            if serial.next_sample().is_some_and(|time| time <= now) {
                events |= serial.sample(high, now);
            }
            self.interrupts.raise(Source::Uart(id as u8), events);
        }
    }
}
