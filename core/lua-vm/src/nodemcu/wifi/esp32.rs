//! The ESP32's `wifi`.

use super::{Event, LEFT, STATION, announce, configure, connect, disconnect, listen, set_mode, station};
use crate::nodemcu::modules::Module;
use crate::vm::{Res, Vm};

/// The SDK's error code.
const NOT_STARTED: i32 = 0x3002;

pub(super) const EVENTS: [(&str, Event); 5] = [
    ("start", Event::Started),
    ("stop", Event::Stopped),
    ("connected", Event::Connected),
    ("disconnected", Event::Disconnected),
    ("got_ip", Event::GotAddress),
];

pub(in crate::nodemcu) const MODULES: &[Module] = &[
    Module {
        path: "wifi",
        functions: &[
            ("mode", choose_mode),
            ("start", |vm| switch(vm, true)),
            ("stop", |vm| switch(vm, false)),
        ],
        constants: &[],
    },
    Module {
        path: "wifi.sta",
        functions: &[
            ("config", |vm| configure(vm).map(|()| 0)),
            ("connect", connect_if_started),
            ("disconnect", |vm| {
                disconnect(vm, LEFT);
                Ok(0)
            }),
            ("on", on),
        ],
        constants: &[],
    },
];

fn choose_mode(vm: &mut Vm) -> Res<usize> {
    let mode = vm.int_arg(1)?;
    if !(0..=3).contains(&mode) {
        return Err(vm.error(format!("invalid wifi mode {mode}")));
    }
    set_mode(vm, mode);
    Ok(0)
}

fn switch(vm: &mut Vm, is_on: bool) -> Res<usize> {
    if std::mem::replace(&mut station(vm).is_active, is_on) != is_on && vm.firmware.wifi.mode & STATION != 0 {
        disconnect(vm, LEFT);
        announce(vm, if is_on { Event::Started } else { Event::Stopped }, 0);
    }
    Ok(0)
}

fn connect_if_started(vm: &mut Vm) -> Res<usize> {
    if station(vm).is_active {
        connect(vm)
    } else {
        Err(vm.error(format!("connect failed, code {NOT_STARTED}")))
    }
}

fn on(vm: &mut Vm) -> Res<usize> {
    let name = String::from_utf8_lossy(vm.bytes_arg(1)?);
    let listener = vm.optional(2, Vm::function_arg)?;
    match EVENTS.iter().find(|(known, _)| *known == name) {
        Some(&(_, event)) => listen(vm, event, listener.into()),
        // The network never changes its security.
        None if name == "authmode_changed" => {}
        None => return Err(vm.error(format!("unknown event: {name}"))),
    }
    Ok(0)
}
