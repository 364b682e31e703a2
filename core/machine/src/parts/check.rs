//! Finds what is wrong in a list of parts, and says where.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use ferrule_boards::{Board, Port};

use super::{PartKind, PartSpec, PinId, Setting, simple};

const MAX_PARTS: usize = 128;
/// A year.
const MAX_STEP_MS: f64 = 365.0 * 86_400_000.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartFault {
    /// The part's place in the list.
    pub part: usize,
    /// The step's place, if the key is in the part's script.
    pub step: Option<usize>,
    /// It may be one that is missing.
    pub key: &'static str,
    pub message: String,
}

type Checked = Result<(), (&'static str, String)>;

impl PartKind {
    /// As `kind` is written.
    pub fn name(self) -> &'static str {
        self.keys().0
    }

    /// The name, the keys that it needs, and those that it may have.
    fn keys(self) -> (&'static str, &'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Led => ("led", &["pin"], &["color", "active_low"]),
            Self::Button => ("button", &["pin"], &["active_low", "pressed", "script"]),
            Self::Potentiometer => ("potentiometer", &["pin"], &["value", "script"]),
            Self::Wire => ("wire", &["pin", "to"], &[]),
            Self::Ssd1306 => ("ssd1306", &["scl", "sda"], &["address", "width", "height"]),
            Self::I2cDevice => ("i2c-device", &["scl", "sda", "address"], &["registers", "script"]),
            Self::Neopixel => ("neopixel", &["pin", "count"], &[]),
            Self::Servo => ("servo", &["pin"], &[]),
            Self::Hd44780 => ("hd44780", &["scl", "sda"], &["address", "columns", "rows"]),
            Self::Dht22 => ("dht22", &["pin"], &["temperature", "humidity", "script"]),
            Self::Ds18b20 => ("ds18b20", &["pin"], &["temperature", "script"]),
        }
    }

    fn takes(self, key: &'static str) -> Checked {
        let (name, needed, optional) = self.keys();
        let keys = [needed, optional].concat();
        match keys.contains(&key) {
            true => Ok(()),
            false => Err((key, format!("`{name}` has no `{key}`: it takes {}", keys.join(", ")))),
        }
    }

    pub(super) fn accepts(self, setting: &Setting) -> Checked {
        let (key, number, range) = match *setting {
            Setting::Pressed(_) => return self.takes("pressed"),
            Setting::Registers(ref rows) => {
                self.takes("registers")?;
                let fits = |row: &Vec<u8>| row.len() > 1 && usize::from(row[0]) + row.len() - 1 <= 256;
                let advice = "each row is a register and its bytes, up to register 255: [[0x75, 0x68]]";
                return if rows.iter().all(fits) { Ok(()) } else { Err(("registers", advice.into())) };
            }
            Setting::Value(value) => ("value", value, 0.0..=1.0),
            Setting::Humidity(percent) => ("humidity", percent, 0.0..=100.0),
            Setting::Temperature(degrees) if self == Self::Dht22 => ("temperature", degrees, -40.0..=80.0),
            Setting::Temperature(degrees) => ("temperature", degrees, -55.0..=125.0),
        };
        self.takes(key)?;
        within(key, Some(number), range)
    }
}

fn within(key: &'static str, number: Option<impl Into<f64>>, range: RangeInclusive<f64>) -> Checked {
    match number.is_none_or(|number| range.contains(&number.into())) {
        true => Ok(()),
        false => Err((key, format!("`{key}` must be from {} to {}", range.start(), range.end()))),
    }
}

/// A part without an `id` is named after its kind: `led`, then `led-2`.
pub fn part_ids(specs: &[PartSpec]) -> Vec<String> {
    let mut counts = BTreeMap::new();
    let ids = specs.iter().map(|spec| {
        let name = spec.kind.name();
        let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
        spec.id.clone().unwrap_or_else(|| if count == 1 { name.into() } else { format!("{name}-{count}") })
    });
    ids.collect()
}

/// A board without pins runs without the parts, so that `--board unix` works in any project.
fn check_pin(board: &Board, kind: PartKind, id: &PinId) -> Result<(), String> {
    let (name, is_named) = (board.name, board.port == Port::Stm32);
    let is_analog = |gpio: &u8| board.pins.adc.contains(*gpio) || board.pins.analog_only.contains(*gpio);
    let shown = |gpio: u8| {
        if board.pins.numbered.contains(gpio) {
            gpio.to_string()
        } else {
            format!("{:?}", board.pin_label(gpio))
        }
    };
    Err(match (id.on(board), id) {
        _ if board.gpio_count == 0 => return Ok(()),
        (None, PinId::Name(pin)) => format!("{name} has no pin {pin:?}"),
        (None, _) if is_named => format!("the pins of {name} go by name, such as \"X1\""),
        (None, PinId::Number(gpio)) => {
            format!("{name} has no GPIO {gpio}: write the GPIO's number, and not its place on the header")
        }
        (Some(gpio), _) if kind == PartKind::Potentiometer && !is_analog(&gpio) => {
            let analog = Vec::from_iter(board.simulated_pins().iter().filter(is_analog).map(shown));
            let word = if is_named { "pin" } else { "GPIO" };
            format!(
                "{word} {} of {name} is not an analog input: those are {}",
                shown(gpio),
                analog.join(", ")
            )
        }
        (Some(_), _) => return Ok(()),
    })
}

pub fn check_parts(specs: &[PartSpec], board: &Board) -> Result<(), PartFault> {
    let (mut ids, mut addresses) = (BTreeSet::new(), BTreeSet::new());
    for (part, (spec, id)) in specs.iter().zip(part_ids(specs)).enumerate() {
        let at = |step| move |(key, message)| PartFault { part, step, key, message };
        let refuse = |key, message| Err(at(None)((key, message)));
        if part == MAX_PARTS {
            return refuse("kind", format!("a board takes at most {MAX_PARTS} parts"));
        }
        check_keys(spec).and_then(|()| check_values(spec)).map_err(at(None))?;
        for (key, pin) in spec.pin_ids() {
            check_pin(board, spec.kind, pin).or_else(|message| refuse(key, message))?;
        }
        let pins = spec.pins(board).unwrap_or_default();
        if matches!(pins[..], [first, second] if first == second) {
            return refuse(if spec.to.is_some() { "to" } else { "sda" }, "the two pins must differ".into());
        }
        // An id also names a file.
        if !(1..=40).contains(&id.len())
            || !id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        {
            return refuse("id", "an `id` is up to 40 letters, digits, `-` and `_`".into());
        }
        if !ids.insert(id.to_ascii_lowercase()) {
            return refuse("id", format!("another part has the id `{id}`"));
        }
        if spec.scl.is_some() && !pins.is_empty() && !addresses.insert((pins, spec.i2c_address())) {
            return refuse(
                "address",
                format!("another part on this bus has the address {:#04x}", spec.i2c_address()),
            );
        }
        for (place, step) in spec.steps().enumerate() {
            let at = at(place.checked_sub(1));
            within("at_ms", Some(step.at_ms), 0.0..=MAX_STEP_MS).map_err(at)?;
            let settings = Vec::from_iter(step.settings());
            if place > 0 && settings.is_empty() {
                return Err(at(("at_ms", "this step changes nothing: add what happens then".into())));
            }
            settings.iter().try_for_each(|setting| spec.kind.accepts(setting)).map_err(at)?;
        }
    }
    Ok(())
}

fn check_keys(spec: &PartSpec) -> Checked {
    let (name, needed, _) = spec.kind.keys();
    let keys = [
        ("pin", spec.pin.is_some()),
        ("to", spec.to.is_some()),
        ("scl", spec.scl.is_some()),
        ("sda", spec.sda.is_some()),
        ("address", spec.address.is_some()),
        ("color", spec.color.is_some()),
        ("active_low", spec.active_low.is_some()),
        ("count", spec.count.is_some()),
        ("width", spec.width.is_some()),
        ("height", spec.height.is_some()),
        ("columns", spec.columns.is_some()),
        ("rows", spec.rows.is_some()),
        ("script", spec.script.is_some()),
    ];
    keys.iter().filter(|(_, is_given)| *is_given).try_for_each(|(key, _)| spec.kind.takes(key))?;
    let missing = keys.iter().find(|(key, is_given)| !is_given && needed.contains(key));
    missing.map_or(Ok(()), |&(key, _)| Err((key, format!("`{name}` needs `{key}`"))))
}

fn check_values(spec: &PartSpec) -> Checked {
    if spec.address.is_some_and(|address| !(0x08..=0x77).contains(&address)) {
        return Err(("address", "`address` has 7 bits, and must be from 0x08 to 0x77".into()));
    }
    if spec.color.as_deref().is_some_and(|name| simple::color_named(name).is_none()) {
        return Err(("color", format!("the colors are {}", simple::COLORS.map(|(name, _)| name).join(", "))));
    }
    within("count", spec.count, 1.0..=4096.0)?;
    within("width", spec.width, 1.0..=128.0)?;
    within("height", spec.height, 16.0..=64.0)?;
    within("rows", spec.rows, 1.0..=4.0)?;
    within("columns", spec.columns, 1.0..=if spec.rows > Some(2) { 20.0 } else { 40.0 })
}
