//! `wifi`, as a station. Every network that has a name is in range, and takes any password.

pub(super) mod esp32;
pub(super) mod esp8266;

use std::collections::BTreeMap;

use ferrule_machine::{Interface, Link};

use super::events::{Alarm, MEDIUM};
use super::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Root, Vm};

const STATION: i32 = 1;
const CHANNEL: i32 = 1;
const ROUTER_MAC: &str = "02:00:00:00:00:fe";
/// Why a station was disconnected.
const LEFT: i32 = 8;
const NOT_FOUND: i32 = 201;

pub(super) const COMMON: &[Module] = &[
    Module {
        path: "wifi",
        functions: &[("getmode", |vm| vm.give(vm.firmware.wifi.mode)), ("getchannel", |vm| vm.give(CHANNEL))],
        constants: &[("NULLMODE", 0), ("STATION", STATION), ("SOFTAP", 2), ("STATIONAP", 3)],
    },
    Module {
        path: "wifi.sta",
        functions: &[("getmac", |vm| vm.give_string("02:00:00:00:00:01"))],
        constants: &[],
    },
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Started,
    Stopped,
    Connected,
    Disconnected,
    GotAddress,
}

#[derive(Default)]
pub(super) struct Wifi {
    mode: i32,
    ssid: Vec<u8>,
    password: Vec<u8>,
    listeners: BTreeMap<Event, Root>,
    is_connected: bool,
}

fn station(vm: &mut Vm) -> &mut Interface {
    &mut vm.machine.wifi.interfaces[0]
}

fn link(vm: &mut Vm) -> Link {
    let now = vm.uptime();
    station(vm).link(now)
}

fn listen(vm: &mut Vm, event: Event, listener: Value) {
    vm.firmware.wifi.listeners.remove(&event);
    let listener = listener.is_function().then(|| (event, vm.root(listener)));
    vm.firmware.wifi.listeners.extend(listener);
}

fn set_mode(vm: &mut Vm, mode: i32) {
    vm.firmware.wifi.mode = mode;
    if mode & STATION == 0 {
        disconnect(vm, LEFT);
    }
}

fn connect(vm: &mut Vm) -> Res<usize> {
    disconnect(vm, LEFT);
    if vm.firmware.wifi.mode & STATION != 0 {
        station(vm).attempt = Some((vm.uptime(), !vm.firmware.wifi.ssid.is_empty()));
    }
    follow_link(vm).map(|()| 0)
}

fn disconnect(vm: &mut Vm, reason: i32) {
    vm.cancel_alarms(|alarm| matches!(alarm, Alarm::Wifi));
    station(vm).attempt = None;
    if std::mem::take(&mut vm.firmware.wifi.is_connected) {
        announce(vm, Event::Disconnected, reason);
    }
}

/// Tells the program how far connecting has got, and waits for the next step.
pub(super) fn follow_link(vm: &mut Vm) -> Res<()> {
    let now = vm.uptime();
    let link = station(vm).link(now);
    if matches!(link, Link::AwaitingAddress | Link::Up)
        && !std::mem::replace(&mut vm.firmware.wifi.is_connected, true)
    {
        announce(vm, Event::Connected, 0);
    }
    match link {
        Link::Up => announce(vm, Event::GotAddress, 0),
        Link::NotFound => announce(vm, Event::Disconnected, NOT_FOUND),
        _ => {}
    }
    station(vm).next_change(now).map_or(Ok(()), |next| vm.set_alarm(Alarm::Wifi, next - now, false).map(drop))
}

/// The address, its mask and the gateway.
fn addresses(vm: &mut Vm) -> [Value; 3] {
    let now = vm.uptime();
    let [own, mask, gateway, _] = station(vm).addresses(now);
    [own, mask, gateway].map(|address| vm.string(address.to_string()))
}

fn announce(vm: &mut Vm, event: Event, reason: i32) {
    let Some(listener) = vm.firmware.wifi.listeners.get(&event).map(Root::get) else { return };
    let [ssid_key, mac_key, address_keys @ ..] = match vm.is_esp8266() {
        true => ["SSID", "BSSID", "IP", "netmask", "gateway"],
        false => ["ssid", "bssid", "ip", "netmask", "gw"],
    };
    let network =
        [(ssid_key, vm.string(vm.firmware.wifi.ssid.clone())), (mac_key, vm.string(ROUTER_MAC))].into_iter();
    let facts = match event {
        Event::Started | Event::Stopped => Vec::new(),
        Event::Connected => network.chain([("channel", CHANNEL.into())]).collect(),
        Event::Disconnected => network.chain([("reason", reason.into())]).collect(),
        Event::GotAddress => address_keys.into_iter().zip(addresses(vm)).collect(),
    };
    let name = esp32::EVENTS.iter().find(|(_, known)| *known == event).filter(|_| !vm.is_esp8266());
    let arguments =
        Vec::from_iter(name.map(|(name, _)| vm.string(name)).into_iter().chain([vm.record(facts)]));
    vm.post(MEDIUM, listener, &arguments);
}

/// Takes the network's name and password from the first argument.
fn configure(vm: &mut Vm) -> Res<()> {
    let mut text = |key| Ok(vm.field_of(1, key)?.string().map(|text| text.bytes().to_vec()));
    let (ssid, password) = (text("ssid")?, text("pwd")?.unwrap_or_default());
    let ssid = ssid.ok_or_else(|| vm.argument_error(1, "ssid required"))?;
    vm.require(ssid.len() <= 32, 1, "ssid: length:0-32")?;
    vm.require(password.len() <= 64, 1, "pwd: length:0-64")?;
    disconnect(vm, LEFT);
    (vm.firmware.wifi.ssid, vm.firmware.wifi.password) = (ssid, password);
    Ok(())
}
