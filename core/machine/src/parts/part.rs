//! One part: what it does to its pins, what it makes of them, and how it looks.

use std::time::Duration;

use super::hd44780::Hd44780;
use super::i2c::{Chip, Target};
use super::sensors::{Answer, Dht22, Ds18b20};
use super::simple::{self, Servo, Strip};
use super::ssd1306::Ssd1306;
use super::{PartKind, PartSpec, PartView, Setting};

const ROOM_TEMPERATURE: f64 = 21.0;

#[derive(Clone, Debug)]
pub(super) enum Device {
    Led { color: [u8; 3], active_low: bool, level: f64 },
    Button { active_low: bool, pressed: bool },
    Potentiometer(f64),
    Wire,
    Servo(Servo),
    Strip(Strip),
    I2c(Target),
    Dht22(Dht22),
    Ds18b20(Ds18b20),
}

/// What the board does to a net.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Drive {
    Released,
    Level(bool),
    /// The part of each period that is high, and how long that is.
    Wave(f64, Duration),
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub id: String,
    pub kind: PartKind,
    pins: Vec<u8>,
    /// The net of each pin.
    pub nets: Vec<usize>,
    pub device: Device,
    pub answer: Answer,
    /// Since when the board holds the pin low.
    held_since: Option<Duration>,
    /// It may look different from what the host was shown.
    pub is_stale: bool,
    pub shown: Option<PartView>,
}

impl Part {
    /// `serial` tells sensors on one wire apart.
    pub fn new(spec: &PartSpec, id: String, pins: Vec<u8>, nets: Vec<usize>, serial: u8) -> Self {
        let target = |chip| Device::I2c(Target::new(spec.i2c_address(), chip));
        let device = match spec.kind {
            PartKind::Led => Device::Led {
                color: spec.color.as_deref().and_then(simple::color_named).unwrap_or(simple::COLORS[0].1),
                active_low: spec.active_low.unwrap_or(false),
                level: 0.0,
            },
            PartKind::Button => {
                Device::Button { active_low: spec.active_low.unwrap_or(true), pressed: false }
            }
            PartKind::Potentiometer => Device::Potentiometer(0.5),
            PartKind::Wire => Device::Wire,
            PartKind::Servo => Device::Servo(Servo::default()),
            PartKind::Neopixel => Device::Strip(Strip::new(spec.count.unwrap_or(0))),
            PartKind::Ssd1306 => {
                target(Chip::Oled(Ssd1306::new(spec.width.unwrap_or(128), spec.height.unwrap_or(64))))
            }
            PartKind::Hd44780 => {
                target(Chip::Lcd(Hd44780::new(spec.columns.unwrap_or(16), spec.rows.unwrap_or(2))))
            }
            PartKind::I2cDevice => target(Chip::Registers { bytes: Box::new([0; 256]), pointer: 0 }),
            PartKind::Dht22 => Device::Dht22(Dht22 { temperature: ROOM_TEMPERATURE, humidity: 50.0 }),
            PartKind::Ds18b20 => Device::Ds18b20(Ds18b20::new(serial, ROOM_TEMPERATURE)),
        };
        let (kind, answer) = (spec.kind, Answer::default());
        Self { id, kind, pins, nets, device, answer, held_since: None, is_stale: true, shown: None }
    }

    pub fn apply(&mut self, setting: &Setting) {
        self.is_stale = true;
        match (&mut self.device, setting) {
            (Device::Button { pressed, .. }, &Setting::Pressed(now)) => *pressed = now,
            (Device::Potentiometer(value), &Setting::Value(now))
            | (Device::Dht22(Dht22 { humidity: value, .. }), &Setting::Humidity(now))
            | (Device::Dht22(Dht22 { temperature: value, .. }), &Setting::Temperature(now))
            | (Device::Ds18b20(Ds18b20 { temperature: value, .. }), &Setting::Temperature(now)) => {
                *value = now
            }
            (Device::I2c(Target { chip: Chip::Registers { bytes, .. }, .. }), Setting::Registers(rows)) => {
                for (&first, values) in rows.iter().filter_map(|row| row.split_first()) {
                    bytes[first.into()..].iter_mut().zip(values).for_each(|(byte, &value)| *byte = value);
                }
            }
            _ => {}
        }
    }

    /// The level that it forces on one of its nets.
    pub fn drives(&self, net: usize) -> Option<bool> {
        match self.device {
            Device::Button { active_low, pressed } => pressed.then_some(!active_low),
            Device::Potentiometer(position) => Some(position > 0.5),
            Device::I2c(ref target) => {
                (target.lines.holds_data && self.nets.get(1) == Some(&net)).then_some(false)
            }
            _ => self.answer.holds_low().then_some(false),
        }
    }

    /// Modules on a bus bring their own resistors.
    pub fn pulls_up(&self) -> bool {
        matches!(self.device, Device::I2c(_) | Device::Dht22(_) | Device::Ds18b20(_))
    }

    /// Whether what the board does to its pin can come back to the board.
    pub fn answers(&self) -> bool {
        match &self.device {
            Device::I2c(target) => target.lines.is_used,
            device => matches!(device, Device::Wire | Device::Dht22(_) | Device::Ds18b20(_)),
        }
    }

    /// The board has changed what it does to the part's net, which was high before or not.
    pub fn sense(&mut self, drive: Drive, was_high: bool, now: Duration) {
        let (high, is_held) = (drive == Drive::Level(true), drive == Drive::Level(false));
        let held = self.held_since.take_if(|_| !is_held).map(|since| now.saturating_sub(since));
        if is_held {
            self.held_since = Some(now);
        }
        let answer = match &mut self.device {
            Device::Dht22(sensor) => held.and_then(|held| sensor.released(held, now)),
            Device::Ds18b20(sensor) if is_held => sensor.pulled(now),
            Device::Ds18b20(sensor) => held.and_then(|held| sensor.released(held, now)),
            device => {
                match (device, drive) {
                    (Device::Led { level, .. }, Drive::Released) => *level = 0.0,
                    (Device::Led { level, active_low, .. }, Drive::Level(_)) => {
                        *level = (high != *active_low).into()
                    }
                    (Device::Led { level, active_low, .. }, Drive::Wave(duty, _)) => {
                        *level = if *active_low { 1.0 - duty } else { duty };
                    }
                    (Device::Servo(servo), Drive::Wave(_, pulse)) => servo.follow(pulse),
                    (Device::Servo(servo), _) if high != was_high => servo.sense(high, now),
                    (Device::Strip(strip), _) if high != was_high => strip.sense(high, now),
                    _ => return,
                }
                return self.is_stale = true;
            }
        };
        if let Some(answer) = answer {
            self.answer = answer;
        }
    }

    pub fn view(&self) -> PartView {
        let mut view =
            PartView { id: self.id.clone(), kind: self.kind, pins: self.pins.clone(), ..PartView::default() };
        match &self.device {
            Device::Led { color, level, .. } => (view.colors, view.level) = (vec![*color], Some(*level)),
            Device::Button { pressed, .. } => view.level = Some((*pressed).into()),
            Device::Potentiometer(position) => view.level = Some(*position),
            Device::Servo(servo) => view.angle = servo.angle,
            Device::Strip(strip) => view.colors = strip.colors.clone(),
            Device::I2c(Target { chip: Chip::Oled(oled), .. }) => view.pixels = oled.pixels(),
            Device::I2c(Target { chip: Chip::Lcd(lcd), .. }) => {
                (view.text, view.level) = (lcd.text(), Some(lcd.has_backlight().into()));
            }
            Device::I2c(Target { chip: Chip::Registers { bytes, .. }, .. }) => {
                let set = bytes.iter().enumerate().filter(|(_, byte)| **byte != 0);
                view.values =
                    set.map(|(register, &byte)| (format!("{register:#04x}"), byte.into())).collect();
            }
            Device::Dht22(Dht22 { temperature, humidity }) => {
                view.values = [("temperature".into(), *temperature), ("humidity".into(), *humidity)].into();
            }
            Device::Ds18b20(sensor) => view.values = [("temperature".into(), sensor.temperature)].into(),
            Device::Wire => {}
        }
        view
    }
}
