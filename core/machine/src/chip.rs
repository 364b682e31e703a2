//! What differs between processors, their clocks, and the analog inputs.

use crate::Machine;

pub const USB_HZ: u32 = 48_000_000;
const CRYSTAL_KHZ: u32 = 12_000;

/// The pin of the ADC's channel 0.
pub const FIRST_ANALOG_PIN: u8 = 26;
pub const TEMPERATURE_CHANNEL: u8 = 4;
/// The board feeds it a third of VSYS.
const SUPPLY_CHANNEL: u8 = 3;
const REFERENCE_MILLIVOLTS: u32 = 3300;

#[derive(Debug)]
pub struct Chip {
    pub(crate) start_hz: u32,
    pub max_watchdog_ms: u32,
    /// The address of the pins' status and control registers.
    pub(crate) io_bank: u32,
    /// The bytes from one of the SIO's GPIO registers to the next.
    pub(crate) sio_stride: u32,
}

pub static RP2040: Chip =
    Chip { start_hz: 125_000_000, max_watchdog_ms: 8388, io_bank: 0x4001_4000, sio_stride: 4 };
pub static RP2350: Chip =
    Chip { start_hz: 150_000_000, max_watchdog_ms: 16777, io_bank: 0x4002_8000, sio_stride: 8 };

impl Machine {
    /// The processor's, in hertz. Instructions take the same simulated time whatever it is.
    pub fn frequency(&self) -> u32 {
        self.processor_hz
    }

    /// False if the PLL cannot make it: a multiple of the crystal's, within a range, divided twice.
    pub fn set_frequency(&mut self, hertz: u32) -> bool {
        let khz = hertz / 1000;
        let mut oscillators = (1..=7).flat_map(|first| (1..=first).map(move |second| khz * first * second));
        let possible = oscillators.any(|khz| khz % CRYSTAL_KHZ == 0 && (750_000..=1_600_000).contains(&khz));
        if possible {
            (self.processor_hz, self.peripheral_hz) = (khz * 1000, USB_HZ);
            self.tune_pio();
        }
        possible
    }

    /// What I2C's divider makes of a rate: the nearest.
    pub fn i2c_rate(&self, wanted: u32) -> u32 {
        let divider = (self.processor_hz + wanted / 2).checked_div(wanted);
        divider.and_then(|divider| self.processor_hz.checked_div(divider)).unwrap_or(0)
    }

    /// What SPI's two dividers make of a rate: the next that is no faster.
    pub fn spi_rate(&self, wanted: u32) -> u32 {
        let (source, wanted) = (u64::from(self.peripheral_hz), u64::from(wanted));
        let first = (2..=254).step_by(2).find(|first| source < first * 256 * wanted).unwrap_or(254);
        let second = (1..=256).find(|second| source / (first * second) <= wanted).unwrap_or(256);
        (source / (first * second)) as u32
    }

    /// Twelve bits, without noise, on a board that is at 27 °C and has 4.8 V from USB.
    pub fn read_adc(&self, channel: u8) -> u16 {
        let gpio = FIRST_ANALOG_PIN.saturating_add(channel);
        if let Some(fraction) = self.parts.voltage(gpio).filter(|_| channel != TEMPERATURE_CHANNEL) {
            return (fraction * f64::from(0xfff)).round() as u16;
        }
        let millivolts = match channel {
            TEMPERATURE_CHANNEL => 706,
            SUPPLY_CHANNEL => 1600,
            _ => u32::from(self.level(gpio)) * REFERENCE_MILLIVOLTS,
        };
        (millivolts * 0xfff / REFERENCE_MILLIVOLTS) as u16
    }
}
