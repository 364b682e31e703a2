//! Sensors on one wire. Each times how long the board holds the wire low, and answers by holding it low itself.

use std::collections::VecDeque;
use std::time::Duration;

/// The times at which a sensor takes hold of the wire and lets go, by turns.
#[derive(Clone, Debug, Default)]
pub(super) struct Answer(VecDeque<Duration>);

impl Answer {
    /// Takes pairs of a pause and a low pulse, in microseconds.
    fn new(mut time: Duration, pulses: impl IntoIterator<Item = [u64; 2]>) -> Self {
        let edges = pulses.into_iter().flatten().map(|micros| {
            time = time.saturating_add(Duration::from_micros(micros));
            time
        });
        Self(edges.collect())
    }

    pub fn holds_low(&self) -> bool {
        self.0.len() % 2 == 1
    }

    pub fn next_edge(&self) -> Option<Duration> {
        self.0.front().copied()
    }

    pub fn take_edge(&mut self, now: Duration) -> bool {
        self.0.pop_front_if(|time| *time <= now).is_some()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Dht22 {
    pub temperature: f64,
    pub humidity: f64,
}

impl Dht22 {
    const SHORTEST_START: Duration = Duration::from_micros(800);

    /// The board has let go after holding the wire for a time.
    pub fn released(&self, held: Duration, now: Duration) -> Option<Answer> {
        if held < Self::SHORTEST_START {
            return None;
        }
        let tenths = |value: f64| (value.abs() * 10.0).round() as u16;
        let sign = u16::from(self.temperature < 0.0) << 15;
        let mut bytes =
            [tenths(self.humidity), sign | tenths(self.temperature)].map(u16::to_be_bytes).concat();
        bytes.push(bytes.iter().fold(0, |sum: u8, &byte| sum.wrapping_add(byte)));
        let bits = bytes.iter().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1 != 0));
        let pulses = bits.map(|is_one| [if is_one { 70 } else { 26 }, 50]);
        Some(Answer::new(now, [[30, 80], [80, 50]].into_iter().chain(pulses)))
    }
}

/// The check byte of 1-Wire.
pub fn crc8(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |crc, byte| (0..8).fold(crc ^ byte, |crc, _| (crc >> 1) ^ ((crc & 1) * 0x8c)))
}

/// What a DS18B20 waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Awaits {
    Reset,
    RomCommand,
    Rom,
    /// The board's choice for this bit of the ROM.
    Branch(u8),
    Function,
    /// The byte for this place in the scratchpad.
    Setting(usize),
    /// Reads, which tell whether the conversion is done.
    Poll,
}

#[derive(Clone, Debug)]
pub(super) struct Ds18b20 {
    pub temperature: f64,
    rom: u64,
    /// The temperature, the two alarms, the resolution and three fixed bytes.
    scratchpad: [u8; 8],
    eeprom: [u8; 3],
    /// When it ends, and the sixteenths of a degree.
    conversion: Option<(Duration, i16)>,
    awaits: Awaits,
    outgoing: VecDeque<bool>,
    incoming: u64,
    incoming_bits: u32,
}

impl Ds18b20 {
    const FAMILY: u8 = 0x28;
    const SHORTEST_RESET: Duration = Duration::from_micros(480);
    /// When in a slot the sensor looks at the wire, and how long it holds it for a 0.
    const SLOT_MICROS: u64 = 30;

    /// Until the first conversion it reads 85 °C.
    pub fn new(serial: u8, temperature: f64) -> Self {
        let mut rom = [Self::FAMILY, serial, 0, 0, 0, 0, 0, 0];
        rom[7] = crc8(&rom[..7]);
        Self {
            temperature,
            rom: u64::from_le_bytes(rom),
            scratchpad: [0x50, 0x05, 0x4b, 0x46, 0x7f, 0xff, 0x0c, 0x10],
            eeprom: [0x4b, 0x46, 0x7f],
            conversion: None,
            awaits: Awaits::Reset,
            outgoing: VecDeque::new(),
            incoming: 0,
            incoming_bits: 0,
        }
    }

    /// The board has pulled the wire low, which starts a slot.
    pub fn pulled(&mut self, now: Duration) -> Option<Answer> {
        if let Some((_, sixteenths)) = self.conversion.take_if(|(end, _)| *end <= now) {
            self.scratchpad[..2].copy_from_slice(&sixteenths.to_le_bytes());
        }
        let is_busy = self.awaits == Awaits::Poll && self.conversion.is_some();
        (is_busy || self.outgoing.front() == Some(&false)).then(|| Answer::new(now, [[0, Self::SLOT_MICROS]]))
    }

    pub fn released(&mut self, held: Duration, now: Duration) -> Option<Answer> {
        if held >= Self::SHORTEST_RESET {
            self.outgoing.clear();
            (self.awaits, self.incoming, self.incoming_bits) = (Awaits::RomCommand, 0, 0);
            return Some(Answer::new(now, [[30, 120]]));
        }
        if self.outgoing.pop_front().is_none() {
            self.incoming |= u64::from(held < Duration::from_micros(Self::SLOT_MICROS)) << self.incoming_bits;
            self.incoming_bits += 1;
            let wanted = match self.awaits {
                Awaits::Rom => 64,
                Awaits::Branch(_) => 1,
                _ => 8,
            };
            if self.incoming_bits == wanted {
                self.incoming_bits = 0;
                let received = std::mem::take(&mut self.incoming);
                self.awaits = self.obey(received, now);
            }
        }
        None
    }

    fn send(&mut self, bytes: &[u8]) {
        self.outgoing.extend(bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 != 0)));
    }

    /// A search gets each bit of the ROM and its opposite.
    fn offer(&mut self, bit: u8) -> Awaits {
        let Some(rest) = self.rom.checked_shr(bit.into()) else { return Awaits::Reset };
        self.outgoing.extend([rest & 1 == 1, rest & 1 == 0]);
        Awaits::Branch(bit)
    }

    fn has_alarm(&self) -> bool {
        let [low, high, upper, lower, ..] = self.scratchpad;
        let degrees = (i16::from_le_bytes([low, high]) >> 4) as i8;
        degrees >= upper as i8 || degrees <= lower as i8
    }

    fn obey(&mut self, received: u64, now: Duration) -> Awaits {
        match (self.awaits, received) {
            (Awaits::RomCommand, 0x33) => {
                self.send(&self.rom.to_le_bytes());
                return Awaits::Function;
            }
            (Awaits::RomCommand, 0x55) => return Awaits::Rom,
            (Awaits::RomCommand, 0xcc) => return Awaits::Function,
            (Awaits::RomCommand, 0xf0) => return self.offer(0),
            (Awaits::RomCommand, 0xec) if self.has_alarm() => return self.offer(0),
            (Awaits::Rom, rom) if rom == self.rom => return Awaits::Function,
            (Awaits::Branch(bit), choice) if choice == self.rom >> bit & 1 => return self.offer(bit + 1),
            (Awaits::Function, 0x44) => {
                let unused_bits = 3 - (self.scratchpad[4] >> 5);
                let sixteenths = (self.temperature * 16.0).round() as i16 >> unused_bits << unused_bits;
                let time = Duration::from_micros(750_000 >> unused_bits);
                self.conversion = Some((now.saturating_add(time), sixteenths));
                return Awaits::Poll;
            }
            (Awaits::Poll, _) => return Awaits::Poll,
            (Awaits::Function, 0xbe) => {
                self.send(&[&self.scratchpad[..], &[crc8(&self.scratchpad)]].concat())
            }
            (Awaits::Function, 0x4e) => return Awaits::Setting(2),
            (Awaits::Function, 0x48) => self.eeprom.copy_from_slice(&self.scratchpad[2..5]),
            (Awaits::Function, 0xb8) => self.scratchpad[2..5].copy_from_slice(&self.eeprom),
            (Awaits::Setting(4), resolution) => self.scratchpad[4] = resolution as u8 & 0x60 | 0x1f,
            (Awaits::Setting(place), alarm) => {
                self.scratchpad[place] = alarm as u8;
                return Awaits::Setting(place + 1);
            }
            _ => {}
        }
        Awaits::Reset
    }
}

#[cfg(test)]
mod tests {
    /// The example in Maxim's application note 27.
    #[test]
    fn check_byte_of_a_rom() {
        assert_eq!(super::crc8(&[0x02, 0x1c, 0xb8, 0x01, 0, 0, 0]), 0xa2);
    }
}
