//! The parts' side of an I2C bus: a byte at a time from the firmware's drivers, or a bit at a time from the pins.

use super::hd44780::Hd44780;
use super::ssd1306::Ssd1306;
use super::{Device, Part};
use crate::{Host, Machine};

#[derive(Clone, Debug)]
pub(super) enum Chip {
    Oled(Ssd1306),
    Lcd(Hd44780),
    /// A write's first byte chooses the register. Each byte after it, written or read, moves on by one.
    Registers {
        bytes: Box<[u8; 256]>,
        pointer: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Idle,
    Started,
    Addressed,
    Receiving,
    Sending,
}

/// What a part has made of the levels of SCL and SDA.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    is_clock_low: bool,
    is_data_low: bool,
    /// How often the clock has risen in this byte. The ninth time is for the acknowledgement.
    clocks: u8,
    byte: u8,
    is_sending: bool,
    /// It pulls SDA low.
    pub holds_data: bool,
    /// It has seen a start on them.
    pub is_used: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Target {
    address: u8,
    phase: Phase,
    pub chip: Chip,
    pub lines: Lines,
}

impl Target {
    pub fn new(address: u8, chip: Chip) -> Self {
        Self { address, phase: Phase::Idle, chip, lines: Lines::default() }
    }

    /// One of the two lines may have changed.
    fn follow(&mut self, clock: bool, data: bool) {
        let had_clock = !std::mem::replace(&mut self.lines.is_clock_low, !clock);
        let had_data = !std::mem::replace(&mut self.lines.is_data_low, !data);
        match (had_clock, clock) {
            (true, true) if data != had_data => {
                self.phase = if data { Phase::Idle } else { Phase::Started };
                self.lines = Lines { is_data_low: !data, is_used: true, ..Lines::default() };
            }
            (false, true) => self.clock_rose(data),
            (true, false) => self.clock_fell(),
            _ => {}
        }
    }

    fn clock_rose(&mut self, data: bool) {
        let lines = &mut self.lines;
        lines.clocks += 1;
        if lines.clocks <= 8 {
            lines.byte = lines.byte << 1 | u8::from(data);
        } else if lines.is_sending && data {
            self.phase = Phase::Idle;
        }
    }

    /// SDA may change only while the clock is low.
    fn clock_fell(&mut self) {
        if self.lines.clocks > 8 {
            (self.lines.clocks, self.lines.is_sending) = (0, self.phase == Phase::Sending);
            self.lines.byte = self.read();
        }
        let Lines { clocks, byte, is_sending, .. } = self.lines;
        self.lines.holds_data =
            if clocks == 8 { !is_sending && self.write(byte) } else { is_sending && byte < 0x80 };
    }

    /// Says whether it acknowledges.
    fn write(&mut self, byte: u8) -> bool {
        let is_first = self.phase == Phase::Addressed;
        self.phase = match self.phase {
            Phase::Started if byte >> 1 == self.address && byte & 1 == 0 => Phase::Addressed,
            Phase::Started if byte >> 1 == self.address => Phase::Sending,
            Phase::Addressed | Phase::Receiving => Phase::Receiving,
            _ => Phase::Idle,
        };
        if self.phase == Phase::Receiving {
            match &mut self.chip {
                Chip::Oled(oled) => oled.write(byte, is_first),
                Chip::Lcd(lcd) => lcd.write(byte),
                Chip::Registers { pointer, .. } if is_first => *pointer = byte,
                Chip::Registers { bytes, pointer } => bytes[step(pointer)] = byte,
            }
        }
        self.phase != Phase::Idle
    }

    fn read(&mut self) -> u8 {
        match &mut self.chip {
            _ if self.phase != Phase::Sending => 0xff,
            Chip::Oled(oled) => oled.status(),
            Chip::Lcd(lcd) => lcd.read(),
            Chip::Registers { bytes, pointer } => bytes[step(pointer)],
        }
    }
}

fn step(pointer: &mut u8) -> usize {
    std::mem::replace(pointer, pointer.wrapping_add(1)).into()
}

/// A bus is given as its SCL and SDA pins.
impl Machine {
    fn each_target(&mut self, bus: [u8; 2], mut visit: impl FnMut(&mut Target)) {
        let nets = bus.map(|gpio| self.parts.net_of(gpio));
        for Part { device, nets: own, is_stale, .. } in &mut self.parts.list {
            if let Device::I2c(target) = device
                && own.iter().copied().map(Some).eq(nets)
            {
                visit(target);
                *is_stale |= target.phase == Phase::Receiving;
            }
        }
    }

    /// The level of a net has changed.
    pub(super) fn follow_i2c_lines(&mut self, host: &mut dyn Host, net: usize) {
        for place in 0..self.parts.nets[net].parts.len() {
            let part = &mut self.parts.list[self.parts.nets[net].parts[place]];
            let (Device::I2c(target), &[clock, data]) = (&mut part.device, &part.nets[..]) else { continue };
            let held = target.lines.holds_data;
            target.follow(self.parts.nets[clock].level, self.parts.nets[data].level);
            part.is_stale |= target.phase == Phase::Receiving;
            if target.lines.holds_data != held {
                self.settle(host, data);
            }
        }
    }

    pub fn i2c_start(&mut self, bus: [u8; 2]) {
        self.each_target(bus, |target| target.phase = Phase::Started);
    }

    pub fn i2c_stop(&mut self, bus: [u8; 2]) {
        self.each_target(bus, |target| target.phase = Phase::Idle);
    }

    /// Says whether the byte was acknowledged, which it seems to be if SDA is stuck low.
    pub fn i2c_write(&mut self, bus: [u8; 2], byte: u8) -> bool {
        let mut acknowledged = !self.level(bus[1]);
        self.each_target(bus, |target| acknowledged |= target.write(byte));
        acknowledged
    }

    pub fn i2c_read(&mut self, bus: [u8; 2]) -> u8 {
        let mut byte = if self.level(bus[1]) { 0xff } else { 0 };
        self.each_target(bus, |target| byte &= target.read());
        byte
    }
}
