//! What a host sees of a part, and what it can do to one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::PartKind;

/// How a part looks now. Each kind fills in what it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PartView {
    pub id: String,
    pub kind: PartKind,
    pub pins: Vec<u8>,
    /// From 0 to 1: an LED's brightness, a potentiometer's position, or 1 for a pressed button or a backlight.
    pub level: Option<f64>,
    /// A servo's, from 0 to 180 degrees.
    pub angle: Option<f64>,
    /// Red, green and blue of an LED, or of each pixel of a strip.
    pub colors: Vec<[u8; 3]>,
    /// A display's rows, with `#` for a lit pixel and `.` for a dark one.
    pub pixels: Vec<String>,
    /// A character display's rows.
    pub text: Vec<String>,
    /// A sensor's `temperature` and `humidity`, or the registers of an I2C device that are not zero.
    pub values: BTreeMap<String, f64>,
}

/// In JSON, `{"id": "button", "pressed": true}`. One that no part takes is dropped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartInput {
    pub id: String,
    #[serde(flatten)]
    pub setting: Setting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    Pressed(bool),
    /// A potentiometer's position, from 0 to 1.
    Value(f64),
    /// In degrees Celsius.
    Temperature(f64),
    /// In percent.
    Humidity(f64),
    /// Each row is a register's number, and the bytes from there on.
    Registers(Vec<Vec<u8>>),
}
