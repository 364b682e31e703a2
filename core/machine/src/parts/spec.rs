//! What `[[parts]]` in `ferrule.toml` declares.

use ferrule_boards::{Board, Port};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::Setting;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartKind {
    /// `pin`; optionally `color` and `active_low`.
    #[default]
    Led,
    /// `pin`; optionally `active_low`, which is the default, and `pressed`.
    Button,
    /// `pin`; optionally `value`, from 0 to 1.
    Potentiometer,
    /// `pin` and `to`.
    Wire,
    /// `scl` and `sda`; optionally `address`, `width` and `height`.
    Ssd1306,
    /// `scl`, `sda` and `address`; optionally `registers`.
    I2cDevice,
    /// `pin` and `count`.
    Neopixel,
    /// `pin`.
    Servo,
    /// `scl` and `sda`; optionally `address`, `columns` and `rows`.
    Hd44780,
    /// `pin`; optionally `temperature` and `humidity`.
    Dht22,
    /// `pin`; optionally `temperature`.
    Ds18b20,
}

/// Which of the keys a part takes depends on its [`PartKind`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a part: a table with a `kind`")]
pub struct PartSpec {
    pub kind: PartKind,
    pub id: Option<String>,
    pub pin: Option<PinId>,
    pub to: Option<PinId>,
    pub scl: Option<PinId>,
    pub sda: Option<PinId>,
    #[serde(default, deserialize_with = "byte")]
    pub address: Option<u8>,
    pub color: Option<String>,
    pub active_low: Option<bool>,
    pub count: Option<u16>,
    #[serde(default, deserialize_with = "byte")]
    pub width: Option<u8>,
    #[serde(default, deserialize_with = "byte")]
    pub height: Option<u8>,
    #[serde(default, deserialize_with = "byte")]
    pub columns: Option<u8>,
    #[serde(default, deserialize_with = "byte")]
    pub rows: Option<u8>,
    pub pressed: Option<bool>,
    pub value: Option<f64>,
    pub temperature: Option<f64>,
    pub humidity: Option<f64>,
    /// Each row is a register's number, and the bytes from there on.
    pub registers: Option<Vec<Vec<u8>>>,
    pub script: Option<Vec<Step>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a GPIO's number, such as 15, or a pin's name, such as \"X1\"")]
pub enum PinId {
    Number(u8),
    Name(String),
}

impl PinId {
    /// The pyboard's pins have only names.
    pub fn on(&self, board: &Board) -> Option<u8> {
        let mut pins = board.simulated_pins().iter();
        match self {
            Self::Number(number) => pins.find(|pin| pin == number).filter(|_| board.port != Port::Stm32),
            Self::Name(name) if let (Port::Esp8266, Some(index)) = (board.port, name.strip_prefix('D')) => {
                let gpio = ferrule_boards::lua::D_PINS.get(index.parse::<usize>().ok()?)?;
                pins.find(|pin| pin == gpio)
            }
            Self::Name(name) => {
                board.pin_named(name).or_else(|| pins.find(|&pin| board.pin_label(pin) == *name))
            }
        }
    }
}

fn byte<'de, D: Deserializer<'de>>(source: D) -> Result<Option<u8>, D::Error> {
    Option::deserialize(source).map_err(|_| D::Error::custom("expected a whole number from 0 to 255"))
}

/// What happens to a part at a time since the run began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step such as { at_ms = 100, pressed = true }")]
pub struct Step {
    pub at_ms: f64,
    pub pressed: Option<bool>,
    pub value: Option<f64>,
    pub temperature: Option<f64>,
    pub humidity: Option<f64>,
    pub registers: Option<Vec<Vec<u8>>>,
}

impl Step {
    pub(super) fn settings(self) -> impl Iterator<Item = Setting> {
        let settings = [
            self.pressed.map(Setting::Pressed),
            self.value.map(Setting::Value),
            self.temperature.map(Setting::Temperature),
            self.humidity.map(Setting::Humidity),
            self.registers.map(Setting::Registers),
        ];
        settings.into_iter().flatten()
    }
}

impl PartSpec {
    /// The script, after a step for how the part starts.
    pub(super) fn steps(&self) -> impl Iterator<Item = Step> {
        let Self { pressed, value, temperature, humidity, .. } = *self;
        let first =
            Step { at_ms: 0.0, pressed, value, temperature, humidity, registers: self.registers.clone() };
        std::iter::once(first).chain(self.script.iter().flatten().cloned())
    }

    /// Displays have a usual one.
    pub(super) fn i2c_address(&self) -> u8 {
        self.address.unwrap_or(if self.kind == PartKind::Hd44780 { 0x27 } else { 0x3c })
    }

    /// Each with its key.
    pub(super) fn pin_ids(&self) -> impl Iterator<Item = (&'static str, &PinId)> {
        let keys = [("pin", &self.pin), ("to", &self.to), ("scl", &self.scl), ("sda", &self.sda)];
        keys.into_iter().filter_map(|(key, id)| Some((key, id.as_ref()?)))
    }

    /// In the order `pin`, `to`, `scl`, `sda`. `None` if the board lacks one.
    pub fn pins(&self, board: &Board) -> Option<Vec<u8>> {
        self.pin_ids().map(|(_, id)| id.on(board)).collect()
    }
}
