//! The parts' side of an I2C bus, a byte at a time.

use super::hd44780::Hd44780;
use super::ssd1306::Ssd1306;
use super::{Device, Part};
use crate::Machine;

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

#[derive(Clone, Debug)]
pub(super) struct Target {
    address: u8,
    phase: Phase,
    pub chip: Chip,
}

impl Target {
    pub fn new(address: u8, chip: Chip) -> Self {
        Self { address, phase: Phase::Idle, chip }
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
