//! Buses, timers and the other parts that a program picks by an id.

use crate::Board;

/// In place of the pin of a line that has none.
pub const NO_PIN: u8 = 0xff;

#[derive(Clone, Copy, Debug)]
pub struct Peripheral {
    /// By the module whose stub defines it, as in `machine.I2C` and `_rp2.PIO`. The id is its first argument.
    pub class: &'static str,
    /// -1 stands for one made in software, which works on any pins.
    pub ids: &'static [i32],
    /// Whether every negative id is taken as -1 is.
    pub any_negative_id: bool,
    /// Strings that it takes in place of an id.
    pub names: &'static [(&'static str, i32)],
    /// The pins that each bus has unless it is given others: SCL and SDA; SCK, MOSI and MISO; or TX, RX, CTS and RTS.
    pub default_pins: &'static [(i32, &'static [u8])],
    pub wiring: Wiring,
}

/// Which pins a bus can be given.
#[derive(Clone, Copy, Debug)]
pub enum Wiring {
    /// Any, or it has none.
    Free,
    /// It has pins of its own, and refuses to be given any. With no id at all, it is made in software.
    Fixed,
    /// The function tells the bus, if any, on which a pin can be a line, such as `"sda"`.
    ByPin { lines: &'static [&'static str], bus_of: fn(line: &str, pin: u8) -> Option<i32> },
}

impl Peripheral {
    pub(crate) const fn new(class: &'static str, ids: &'static [i32]) -> Self {
        Self { class, ids, any_negative_id: false, names: &[], default_pins: &[], wiring: Wiring::Free }
    }

    pub(crate) const fn named(self, names: &'static [(&'static str, i32)]) -> Self {
        Self { names, ..self }
    }

    pub(crate) const fn on(self, default_pins: &'static [(i32, &'static [u8])]) -> Self {
        Self { default_pins, ..self }
    }

    pub fn id_named(&self, name: &str) -> Option<i32> {
        self.names.iter().find(|(known, _)| *known == name).map(|&(_, id)| id)
    }

    /// The default pins of a bus, with [`NO_PIN`] for each line that has none.
    pub fn pins_of<const N: usize>(&self, id: i32) -> [u8; N] {
        let pins = self.default_pins.iter().find(|(known, _)| *known == id).map_or(&[][..], |(_, pins)| pins);
        std::array::from_fn(|line| pins.get(line).copied().unwrap_or(NO_PIN))
    }

    pub(crate) const fn wired(self, wiring: Wiring) -> Self {
        Self { wiring, ..self }
    }

    pub fn has_id(&self, id: i64) -> bool {
        self.ids.iter().any(|&listed| i64::from(listed) == id) || self.any_negative_id && id < 0
    }
}

impl Board {
    /// `None` if the board has no such class, or takes any id for it.
    pub fn peripheral(&self, class: &str) -> Option<&'static Peripheral> {
        self.peripherals.iter().find(|peripheral| peripheral.class == class)
    }
}
