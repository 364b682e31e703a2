//! The ESP8266's `wifi`.

use ferrule_machine::Link;

use super::{Event, LEFT, STATION, addresses, configure, connect, disconnect, link, listen, set_mode};
use crate::nodemcu::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

const IDLE: i32 = 0;
const CONNECTING: i32 = 1;
const NOT_FOUND: i32 = 3;
const GOT_ADDRESS: i32 = 5;
const SIGNAL_DBM: i32 = -50;

/// Each with its number and its key in a configuration. No other event of a station ever happens.
const EVENTS: [(Event, i32, &str); 3] = [
    (Event::Connected, 0, "connect_cb"),
    (Event::Disconnected, 1, "disconnect_cb"),
    (Event::GotAddress, 3, "got_ip_cb"),
];

pub(in crate::nodemcu) const MODULES: &[Module] = &[
    Module {
        path: "wifi",
        functions: &[("setmode", choose_mode)],
        constants: &[
            ("STA_IDLE", IDLE),
            ("STA_CONNECTING", CONNECTING),
            ("STA_WRONGPWD", 2),
            ("STA_APNOTFOUND", NOT_FOUND),
            ("STA_FAIL", 4),
            ("STA_GOTIP", GOT_ADDRESS),
        ],
    },
    Module {
        path: "wifi.sta",
        functions: &[
            ("config", config),
            ("connect", |vm| {
                listen_if_given(vm, Event::Connected, vm.arg(1));
                connect(vm)
            }),
            ("disconnect", |vm| {
                listen_if_given(vm, Event::Disconnected, vm.arg(1));
                disconnect(vm, LEFT);
                Ok(0)
            }),
            ("autoconnect", auto_connect),
            ("status", status),
            ("getip", get_addresses),
            ("getrssi", |vm| {
                let signal = (link(vm) == Link::Up).then_some(SIGNAL_DBM);
                vm.give(signal)
            }),
            ("sethostname", set_hostname),
            ("gethostname", |vm| {
                vm.give_string(vm.machine.wifi.hostname.clone().unwrap_or("NODE-726546".into()))
            }),
        ],
        constants: &[],
    },
    Module {
        path: "wifi.eventmon",
        functions: &[
            ("register", |vm| register(vm, vm.arg(2))),
            ("unregister", |vm| register(vm, Value::NIL)),
        ],
        constants: &[
            ("STA_CONNECTED", 0),
            ("STA_DISCONNECTED", 1),
            ("STA_AUTHMODE_CHANGE", 2),
            ("STA_GOT_IP", 3),
            ("STA_DHCP_TIMEOUT", 4),
        ],
    },
];

fn listen_if_given(vm: &mut Vm, event: Event, listener: Value) {
    if listener.is_function() {
        listen(vm, event, listener);
    }
}

fn choose_mode(vm: &mut Vm) -> Res<usize> {
    let mode = vm.int_arg(1)?;
    vm.require((0..=3).contains(&mode), 1, "Invalid mode")?;
    set_mode(vm, mode);
    vm.give(mode)
}

/// It fails unless the radio is a station.
fn config(vm: &mut Vm) -> Res<usize> {
    vm.require(vm.arg(1).table().is_some(), 1, "config table not found!")?;
    configure(vm)?;
    for (event, _, key) in EVENTS {
        let listener = vm.field_of(1, key)?;
        listen_if_given(vm, event, listener);
    }
    if vm.field_of(1, "auto")? != Value::FALSE {
        connect(vm)?;
    }
    vm.give(vm.firmware.wifi.mode & STATION != 0)
}

/// No settings are saved for the next start, so it only connects now.
fn auto_connect(vm: &mut Vm) -> Res<usize> {
    let is_wanted = vm.int_arg(1)? == 1 && !vm.firmware.wifi.ssid.is_empty();
    if is_wanted && link(vm) == Link::Down { connect(vm) } else { Ok(0) }
}

fn status(vm: &mut Vm) -> Res<usize> {
    let status = match link(vm) {
        Link::Down => IDLE,
        Link::Joining | Link::AwaitingAddress => CONNECTING,
        Link::NotFound => NOT_FOUND,
        Link::Up => GOT_ADDRESS,
    };
    vm.give(status)
}

fn get_addresses(vm: &mut Vm) -> Res<usize> {
    let addresses = addresses(vm);
    if link(vm) == Link::Up { vm.give_each(addresses) } else { vm.give(Value::NIL) }
}

fn set_hostname(vm: &mut Vm) -> Res<usize> {
    let name = String::from_utf8_lossy(vm.bytes_arg(1)?).into_owned();
    let is_plain =
        name.chars().all(|it| it.is_ascii_alphanumeric() || it == '-') && name.trim_matches('-') == name;
    vm.require(is_plain && (1..=32).contains(&name.len()), 1, "Invalid hostname")?;
    vm.machine.wifi.hostname = Some(name);
    vm.give(Value::TRUE)
}

fn register(vm: &mut Vm, listener: Value) -> Res<usize> {
    let number = vm.int_arg(1)?;
    if !(0..=4).contains(&number) {
        return Err(vm.not_simulated("an event that is not a station's"));
    }
    EVENTS.iter().filter(|event| event.1 == number).for_each(|event| listen(vm, event.0, listener));
    Ok(0)
}
