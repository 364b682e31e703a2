//! Which modules each firmware has, and how they become tables.
//!
//! What the editor knows of the firmware and nothing here implements is there too, and says so when it is used.

use std::collections::{BTreeMap, BTreeSet};

use ferrule_boards::lua::{Api, Kind};

use super::{
    adc, bit, dht, encoder, file, gpio, i2c, ledc, node, pixels, pwm, rtc, sjson, tmr, uart, wifi, ws2812,
};
use crate::heap::Gc;
use crate::native::Function;
use crate::table::Table;
use crate::vm::{Res, Vm};

/// Members of a table, or with a capital first letter the methods of a type. Several may add to one.
pub(super) struct Module {
    pub path: &'static str,
    pub functions: &'static [(&'static str, Function)],
    pub constants: &'static [(&'static str, i32)],
}

const COMMON: &[&[Module]] = &[
    bit::COMMON,
    dht::COMMON,
    encoder::COMMON,
    file::COMMON,
    i2c::COMMON,
    node::COMMON,
    pixels::COMMON,
    rtc::COMMON,
    sjson::COMMON,
    tmr::COMMON,
    uart::COMMON,
    wifi::COMMON,
];

const ESP8266: &[&[Module]] = &[
    adc::ESP8266,
    dht::ESP8266,
    file::ESP8266,
    file::open::ESP8266,
    gpio::esp8266::MODULES,
    node::esp8266::MODULES,
    pwm::ESP8266,
    rtc::ESP8266,
    tmr::ESP8266,
    uart::ESP8266,
    wifi::esp8266::MODULES,
    ws2812::ESP8266,
];

const ESP32: &[&[Module]] = &[
    adc::ESP32,
    dht::ESP32,
    file::ESP32,
    gpio::esp32::MODULES,
    i2c::ESP32,
    ledc::ESP32,
    node::esp32::MODULES,
    rtc::ESP32,
    uart::ESP32,
    wifi::esp32::MODULES,
    ws2812::ESP32,
];

type Tables = BTreeMap<&'static str, Gc<Table>>;

pub(super) fn install(vm: &mut Vm) {
    let (api, globals, loaded) = (vm.board.lua(), vm.globals(), vm.loaded());
    let mut tables = Tables::from([("", globals)]);
    // The firmware has cut down the standard library.
    let math = table_at(vm, &mut tables, "math");
    let debug = table_at(vm, &mut tables, "debug");
    for (table, path) in [(globals, ""), (loaded, ""), (math, "math"), (debug, "debug")] {
        table.remove_if(|key, _| key.string().is_some_and(|name| api.get(path, &name.text()).is_none()));
    }
    for module in simulated(vm) {
        let table = table_at(vm, &mut tables, module.path);
        for &(name, function) in module.functions {
            let function = vm.function(function, &[]);
            vm.set_field(table, name, function);
        }
        module.constants.iter().for_each(|&(name, number)| vm.set_field(table, name, number));
    }
    add_unsimulated(vm, &mut tables, api);

    let rom = vm.heap.table(0, 0);
    vm.set_field(globals, "ROM", rom);
    for (&path, &table) in &tables {
        if is_type(path) {
            vm.set_field(table, "__index", table);
            let root = vm.root(table);
            vm.firmware.types.insert(path, root);
        } else if api.get("", path).is_some() {
            [loaded, rom].into_iter().for_each(|holder| vm.set_field(holder, path, table));
        }
    }
}

fn simulated(vm: &Vm) -> impl Iterator<Item = &'static Module> + use<> {
    COMMON.iter().chain(if vm.is_esp8266() { ESP8266 } else { ESP32 }).copied().flatten()
}

/// Of the modules that are simulated.
pub(super) fn names(vm: &Vm) -> Vec<&'static str> {
    let names = simulated(vm).map(|module| module.path).filter(|path| !is_type(path) && !path.contains('.'));
    BTreeSet::from_iter(names).into_iter().collect()
}

fn is_type(path: &str) -> bool {
    path.starts_with(|first: char| first.is_ascii_uppercase())
}

fn table_at(vm: &mut Vm, tables: &mut Tables, path: &'static str) -> Gc<Table> {
    if let Some(&table) = tables.get(path) {
        return table;
    }
    let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
    let owner = table_at(vm, tables, owner);
    let table = vm.field(owner, name).table().unwrap_or_else(|| vm.heap.table(0, 0));
    if !is_type(path) {
        vm.set_field(owner, name, table);
    }
    tables.insert(path, table);
    table
}

/// A function raises when it is called, and anything else when it is looked up.
fn add_unsimulated(vm: &mut Vm, tables: &mut Tables, api: &'static Api) {
    for entry in api.entries() {
        if is_type(entry.owner) && !tables.contains_key(entry.owner) {
            continue;
        }
        let owner = table_at(vm, tables, entry.owner);
        if let Kind::Table { path, is_open } = entry.kind {
            let table = table_at(vm, tables, path);
            if is_open {
                guard(vm, table, path, true);
            }
        } else if entry.kind == Kind::Value("nil") || !vm.field(owner, entry.name).is_nil() {
            continue;
        } else if let Kind::Function { .. } = entry.kind {
            let path = vm.string(entry.path());
            let function = vm.function(refuse_call, &[path]);
            vm.set_field(owner, entry.name, function);
        } else if !entry.owner.is_empty() && owner.metatable.get().is_none() {
            guard(vm, owner, entry.owner, false);
        }
    }
}

fn guard(vm: &mut Vm, table: Gc<Table>, path: &str, is_open: bool) {
    let path = vm.string(path);
    let index = vm.function(refuse_field, &[path, is_open.into()]);
    table.metatable.set(vm.record([("__index", index)]).table());
}

fn refuse_call(vm: &mut Vm) -> Res<usize> {
    let path = vm.captured(0).string().map(|path| path.text().into_owned());
    Err(vm.not_simulated(&path.unwrap_or_default()))
}

fn refuse_field(vm: &mut Vm) -> Res<usize> {
    let (Some(path), Some(name)) = (vm.captured(0).string(), vm.arg(2).string()) else { return Ok(0) };
    let (path, name) = (path.text(), name.text());
    if vm.captured(1).is_truthy() || vm.board.lua().get(&path, &name).is_some() {
        return Err(vm.not_simulated(&format!("{path}.{name}")));
    }
    Ok(0)
}
