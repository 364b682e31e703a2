//! Voltages: what the ADC reads and the DAC makes. They have no noise, on a board that is at 27 °C.

use ferrule_boards::Port;

use crate::{Function, Host, Machine};

pub const SUPPLY_VOLTS: f64 = 3.3;

/// The pin of an RP2's channel 0.
pub const FIRST_ANALOG_PIN: u8 = 26;
pub const TEMPERATURE_CHANNEL: u8 = 4;
/// The Pico feeds it a third of the 4.8 V that it has from USB.
const SUPPLY_CHANNEL: u8 = 3;

/// The voltage that an ESP32 reads as full scale, at each attenuation.
const ESP32_RANGES: [f64; 4] = [1.1, 1.5, 2.2, SUPPLY_VOLTS];

fn twelve_bits(fraction: f64) -> u16 {
    (fraction.clamp(0.0, 1.0) * f64::from(0xfff)).round() as u16
}

/// What an ADC reads of a fixed voltage inside the chip or on the board.
fn internal(millivolts: u32) -> u16 {
    (millivolts * 0xfff / 3300) as u16
}

impl Machine {
    /// The part of the supply's voltage that a potentiometer or a DAC puts on a pin.
    fn analog_level(&self, gpio: u8) -> Option<f64> {
        let joined = self.parts.joined_to(gpio).iter().copied().chain([gpio]);
        let converted = joined.filter_map(|gpio| self.pins.get(usize::from(gpio))?.analog_output()).next();
        converted.or_else(|| self.parts.voltage(gpio))
    }

    /// A pin's voltage, as a part of the supply's.
    pub fn voltage(&self, gpio: u8) -> f64 {
        self.analog_level(gpio).unwrap_or_else(|| self.level(gpio).into())
    }

    /// The pin that a channel of the ADC reads, where programs know channels by their numbers.
    pub fn adc_pin(&self, channel: u8) -> Option<u8> {
        let pins = &self.board.pins;
        pins.adc.iter().chain(pins.analog_only.iter()).nth(channel.into())
    }

    /// Twelve bits, or up to 1024 on the ESP8266. The ESP32s have [`Machine::read_attenuated`].
    pub fn read_adc(&self, channel: u8) -> u16 {
        let gpio = self.adc_pin(channel);
        let fraction = gpio.map_or(0.0, |gpio| self.voltage(gpio));
        match (self.board.port, channel) {
            (Port::Rp2, TEMPERATURE_CHANNEL) => internal(706),
            (Port::Rp2, SUPPLY_CHANNEL) if gpio.and_then(|gpio| self.analog_level(gpio)).is_none() => {
                internal(1600)
            }
            // The board divides A0 down to the chip's 1 V. The other channel is the supply.
            (Port::Esp8266, 0) => (fraction * 1024.0).round() as u16,
            (Port::Esp8266, _) => (SUPPLY_VOLTS * 1024.0) as u16,
            // The temperature, the reference, and half of the backup battery's voltage.
            (Port::Stm32, 16) => internal(765),
            (Port::Stm32, 17) => internal(1210),
            (Port::Stm32, 18) => internal(1650),
            _ => twelve_bits(fraction),
        }
    }

    /// Twelve bits from an ESP32's pin at an attenuation from 0 to 3, and the volts that they stand for.
    pub fn read_attenuated(&self, gpio: u8, attenuation: usize) -> (u16, f64) {
        let range = ESP32_RANGES[attenuation.min(ESP32_RANGES.len() - 1)];
        let volts = (self.voltage(gpio) * SUPPLY_VOLTS).min(range);
        (twelve_bits(volts / range), volts)
    }

    /// `fraction` is of the supply's voltage. What reads the pin as a digital one sees the nearer level.
    pub fn write_dac(&mut self, host: &mut dyn Host, gpio: u8, fraction: f64) {
        self.edit_pin(host, gpio, |pin| {
            pin.select(Function::Analog);
            pin.analog = twelve_bits(fraction);
            pin.drive(Function::Analog, Some(fraction > 0.5));
        });
    }
}
