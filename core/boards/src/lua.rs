//! What a Lua program finds on each board: standard Lua 5.1, or NodeMCU's firmware.
//!
//! The data is in `lua/`. A line in brackets names the firmwares that have the lines below it, which are:
//!
//! ```text
//! tmr -- A table whose fields are all listed.
//! math.pi: number -- A value.
//! tmr.create(required, optional?, ...) -> Timer -- A function, and the type of its first result.
//! Timer:stop() -- A method of a type.
//! gpio.{HIGH LOW} -- Numeric constants.
//! {u8g2 ucg}.*
//! ```
//!
//! The last form is for tables that may have fields which are not listed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::Board;

const DATA: [&str; 2] = [include_str!("../lua/standard.txt"), include_str!("../lua/nodemcu.txt")];

/// The GPIOs that NodeMCU's ESP8266 boards label D0 to D12.
pub const D_PINS: [u8; 13] = [16, 5, 4, 0, 2, 14, 12, 13, 15, 3, 1, 9, 10];

pub static STANDARD: LazyLock<Api> = LazyLock::new(|| Api::read("standard", "Lua 5.1"));
pub static ESP8266: LazyLock<Api> = LazyLock::new(|| Api::read("esp8266", "NodeMCU on the ESP8266"));
pub static ESP32: LazyLock<Api> = LazyLock::new(|| Api::read("esp32", "NodeMCU on the ESP32"));

impl Board {
    pub fn lua(&self) -> &'static Api {
        match self.name {
            "esp8266" => &ESP8266,
            "esp32" => &ESP32,
            _ => &STANDARD,
        }
    }

    /// Whether its Lua is NodeMCU's, and not the standard one.
    pub fn runs_nodemcu(&self) -> bool {
        self.lua().name != STANDARD.name
    }
}

#[derive(Debug)]
pub struct Api {
    /// `standard`, or the name of the board.
    pub name: &'static str,
    pub title: &'static str,
    /// By owner, then by name.
    entries: BTreeMap<&'static str, BTreeMap<&'static str, Entry>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// Empty for a global; else a table's path, as `wifi.sta`, or a type, as `Timer`.
    pub owner: &'static str,
    pub name: &'static str,
    pub kind: Kind,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `path` is the owner of its fields.
    Table {
        path: &'static str,
        is_open: bool,
    },
    /// A method's parameters leave out `self`.
    Function {
        parameters: &'static str,
        result: Option<&'static str>,
        is_method: bool,
    },
    Constant,
    /// With its type.
    Value(&'static str),
}

impl Entry {
    /// As `wifi.sta.config` or `Timer:start`.
    pub fn path(&self) -> String {
        match (self.owner, self.kind) {
            ("", _) => self.name.to_owned(),
            (owner, Kind::Function { is_method: true, .. }) => format!("{owner}:{}", self.name),
            (owner, _) => format!("{owner}.{}", self.name),
        }
    }

    /// The type of the first argument that this method's callbacks get.
    pub fn passes_to_callbacks(&self) -> Option<&'static str> {
        match self.owner {
            "Server" => Some("Socket"),
            "Timer" | "Socket" | "UdpSocket" | "MqttClient" => Some(self.owner),
            _ => None,
        }
    }

    pub fn signature(&self) -> String {
        let rest = match self.kind {
            Kind::Function { parameters, result: Some(result), .. } => format!("({parameters}) -> {result}"),
            Kind::Function { parameters, .. } => format!("({parameters})"),
            Kind::Table { .. } => ": table".to_owned(),
            Kind::Constant => ": number".to_owned(),
            Kind::Value(of) => format!(": {of}"),
        };
        self.path() + &rest
    }
}

impl Api {
    pub fn get(&self, owner: &str, name: &str) -> Option<&Entry> {
        self.entries.get(owner)?.get(name)
    }

    /// The fields of a table or the methods of a type, or with `""` the globals.
    pub fn members(&self, owner: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        self.entries.get(owner).into_iter().flat_map(BTreeMap::values)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().flat_map(BTreeMap::values)
    }

    /// All of it as Lua comments, for an editor to show.
    pub fn reference(&self) -> String {
        self.entries().map(|it| format!("-- {}\n--     {}\n\n", it.signature(), it.doc)).collect()
    }

    fn read(name: &'static str, title: &'static str) -> Self {
        let mut api = Self { name, title, entries: BTreeMap::new() };
        let mut applies = false;
        for line in DATA.iter().flat_map(|it| it.lines()).filter(|it| !it.is_empty()) {
            match line.strip_prefix('[') {
                Some(firmwares) => applies = firmwares.split([' ', ']']).any(|it| it == name),
                None if applies => api.add(line),
                None => {}
            }
        }
        api
    }

    fn add(&mut self, line: &'static str) {
        let (head, doc) =
            line.split_once(" -- ").unwrap_or((line, "A module that the firmware can be built with."));
        let mut put = |path: &'static str, kind| {
            let (owner, name) = path.rsplit_once(['.', ':']).unwrap_or(("", path));
            let entry = Entry { owner, name, kind, doc };
            self.entries.entry(owner).or_default().entry(name).or_insert(entry).kind = kind;
        };
        if let Some(tables) = head.strip_suffix(".*") {
            tables
                .trim_matches(['{', '}'])
                .split(' ')
                .for_each(|path| put(path, Kind::Table { path, is_open: true }));
        } else if let Some((path, rest)) = head.split_once('(') {
            let (parameters, result) = rest.split_once(')').unwrap_or_default();
            put(
                path,
                Kind::Function {
                    parameters,
                    result: result.strip_prefix(" -> "),
                    is_method: path.contains(':'),
                },
            );
        } else if let Some((path, of)) = head.split_once(": ") {
            put(path, Kind::Value(of));
        } else if let Some((owner, names)) = head.split_once(".{") {
            let entry = |name| (name, Entry { owner, name, kind: Kind::Constant, doc });
            self.entries.entry(owner).or_default().extend(names.trim_end_matches('}').split(' ').map(entry));
        } else {
            put(head, Kind::Table { path: head, is_open: false });
        }
    }
}
