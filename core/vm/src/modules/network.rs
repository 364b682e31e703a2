//! The `network` module, and its `WLAN`.

use std::net::Ipv4Addr;

use ferrule_boards::Board;
use ferrule_machine::{Interface, Link, WifiSetting};

use super::errno::EPERM;
use crate::native::{Args, Member, Members};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const MAX_HOSTNAME_BYTES: usize = 32;
const SIGNAL_DBM: i32 = -50;
const CHANNEL: i32 = 1;
/// Locally administered. The last byte tells the station, the access point and the router apart.
const MAC_PREFIX: [u8; 5] = [0x02, 0, 0, 0, 0];

/// Of a constant's values for the Pico's radio, the ESP32's and the ESP8266's, this board's.
fn by_radio(vm: &Vm, [cyw43, esp32, esp8266]: [i32; 3]) -> Value {
    Value::small(match vm.board {
        board if board.has_any("esp32") => esp32,
        board if board.has_any("esp8266") => esp8266,
        _ => cyw43,
    })
}

const IDLE: [i32; 3] = [0, 1000, 0];
const CONNECTING: [i32; 3] = [1, 1001, 1];
const NO_ADDRESS: [i32; 3] = [2, 1001, 1];
const GOT_IP: [i32; 3] = [3, 1010, 5];
const NO_AP_FOUND: [i32; 3] = [-2, 201, 3];
const PM_PERFORMANCE: [i32; 3] = [0xa1_1142, 1, 2];

macro_rules! constants {
    ($($name:expr => $values:expr,)*) => { &[$(Member::built($name, |vm| Ok(by_radio(vm, $values)))),*] };
}

macro_rules! unsimulated {
    ($features:literal: $($name:expr),*) => {
        &[$(Member::built($name, |vm| {
            let name = vm.to_string($name.into())?;
            vm.new_unsimulated(&format!("WLAN.{name}"))
        })
        .only_on(|board| board.has_any($features))),*]
    };
}

pub(super) const MEMBERS: Members = &[
    &[
        Member::constant(q!(WLAN), types::WLAN),
        Member::function(q!(hostname), 0..=1, |vm, args| hostname(vm, args.first().copied()))
            .only_on(has_radio),
        Member::function(q!(country), 0..=1, country),
        Member::constant(q!(STA_IF), Value::small(0)),
        Member::constant(q!(AP_IF), Value::small(1)),
        Member::constant(q!(AUTH_OPEN), Value::small(0)),
        Member::constant(q!(AUTH_WEP), Value::small(1)),
        Member::constant(q!(AUTH_WPA_PSK), Value::small(2)),
        Member::constant(q!(AUTH_WPA2_PSK), Value::small(3)),
        Member::constant(q!(AUTH_WPA_WPA2_PSK), Value::small(4)),
    ],
    constants![
        q!(STAT_IDLE) => IDLE,
        q!(STAT_CONNECTING) => CONNECTING,
        q!(STAT_GOT_IP) => GOT_IP,
        q!(STAT_NO_AP_FOUND) => NO_AP_FOUND,
        q!(STAT_WRONG_PASSWORD) => [-3, 202, 2],
        q!(STAT_CONNECT_FAIL) => [-1, 203, 4],
    ],
];

pub(crate) const WLAN: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let id = args.only_positional(vm, 0..=1)?.first().copied().unwrap_or_default();
        let is_access_point = vm.int_or(id, 0)? != 0;
        vm.peripheral_object(types::WLAN, is_access_point.into(), &[])
    }),
    members: &[
        &[
            Member::function(q!(active), 1..=2, active),
            Member::keywords(q!(connect), 1..=3, connect),
            Member::function(q!(disconnect), 1..=1, |vm, args| {
                interface(vm, args[0]).attempt = None;
                Ok(Value::NONE)
            }),
            Member::function(q!(deinit), 1..=1, |vm, _| {
                vm.machine.wifi.interfaces = ferrule_machine::Wifi::default().interfaces;
                Ok(Value::NONE)
            })
            .only_on(is_pico),
            // No station joins the access point.
            Member::function(q!(isconnected), 1..=1, |vm, args| {
                Ok((link(vm, args[0]) == Link::Up && !interface(vm, args[0]).is_access_point).into())
            }),
            Member::function(q!(status), 1..=2, status),
            Member::keywords(q!(scan), 1..=1, scan),
            Member::function(q!(ifconfig), 1..=2, ifconfig),
            Member::keywords(q!(ipconfig), 1..=2, ipconfig),
            Member::keywords(q!(config), 1..=2, config),
            Member::constant(q!(IF_STA), Value::small(0)),
            Member::constant(q!(IF_AP), Value::small(1)),
            Member::constant(q!(SEC_OPEN), Value::small(0)),
            Member::constant(q!(SEC_WEP), Value::small(1)).only_on(|board| !is_pico(board)),
            Member::constant(q!(SEC_WPA), Value::small(2)).only_on(|board| !is_pico(board)),
            Member::constant(q!(SEC_WPA2), Value::small(3)).only_on(|board| !is_pico(board)),
            Member::built(q!(SEC_WPA3), |vm| Ok(by_radio(vm, [0x100_0004, 6, 0]))).only_on(has_wpa3),
            Member::built(q!(SEC_WPA2_WPA3), |vm| Ok(by_radio(vm, [0x140_0004, 7, 0]))).only_on(has_wpa3),
        ],
        constants![
            q!(SEC_WPA_WPA2) => [0x40_0006, 4, 4],
            q!(PM_NONE) => [0x10, 0, 0],
            q!(PM_PERFORMANCE) => PM_PERFORMANCE,
            q!(PM_POWERSAVE) => [0x11, 2, 1],
        ],
        unsimulated!("cyw43": q!(send_ethernet), q!(ioctl)),
        unsimulated!("esp32":
            q!(SEC_WPA2_ENT), q!(SEC_WAPI), q!(SEC_OWE), q!(SEC_WPA3_ENT_192), q!(SEC_WPA3_EXT_PSK),
            q!(SEC_WPA3_EXT_PSK_MIXED_MODE), q!(SEC_DPP), q!(SEC_WPA3_ENT), q!(SEC_WPA2_WPA3_ENT),
            q!(SEC_WPA_ENT), q!(PROTOCOL_DEFAULT), q!(PROTOCOL_LR), q!(BANDWIDTH_20), q!(BANDWIDTH_40),
            q!(BANDWIDTH_80), q!(BANDWIDTH_160), q!(BANDWIDTH_80_80), q!(csi_enable), q!(csi_disable),
            q!(csi_read), q!(csi_available), q!(csi_dropped)
        ),
    ],
    ..TypeDef::named(q!(WLAN))
};

fn has_radio(board: &Board) -> bool {
    board.has_any("wlan")
}

fn is_pico(board: &Board) -> bool {
    board.has_any("cyw43")
}

fn has_wpa3(board: &Board) -> bool {
    board.has_any("cyw43 esp32")
}

fn interface(vm: &mut Vm, this: Value) -> &mut Interface {
    let place = usize::from(vm.peripheral_id(this) != 0);
    &mut vm.machine.wifi.interfaces[place]
}

fn link(vm: &mut Vm, this: Value) -> Link {
    let now = vm.uptime();
    interface(vm, this).link(now)
}

fn hostname(vm: &mut Vm, name: Option<Value>) -> Res {
    let Some(name) = name else {
        let name = vm.machine.wifi.hostname.clone().unwrap_or_else(|| match vm.board.name {
            "pico_w" => "PicoW".into(),
            "pico2_w" => "Pico2W".into(),
            chip => format!("mpy-{chip}"),
        });
        return vm.new_str(name.as_bytes());
    };
    let name = vm.to_string(name)?;
    if name.len() > MAX_HOSTNAME_BYTES {
        return Err(vm.bare_error(types::VALUE_ERROR));
    }
    vm.machine.wifi.hostname = Some(name);
    Ok(Value::NONE)
}

pub(super) fn country(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&code) = args.first() else {
        let code = vm.machine.wifi.country.clone().unwrap_or("XX".into());
        return vm.new_str(code.as_bytes());
    };
    let code = vm.to_string(code)?;
    if code.len() != 2 {
        return Err(vm.bare_error(types::VALUE_ERROR));
    }
    vm.machine.wifi.country = Some(code);
    Ok(Value::NONE)
}

fn active(vm: &mut Vm, args: &[Value]) -> Res {
    if let Some(&wanted) = args.get(1) {
        let is_active = vm.truth(wanted)?;
        let interface = interface(vm, args[0]);
        (interface.is_active, interface.attempt) = (is_active, interface.attempt.filter(|_| is_active));
    }
    let answers = args.len() == 1 || vm.board.has_any("esp32");
    Ok(if answers { interface(vm, args[0]).is_active.into() } else { Value::NONE })
}

fn require_station(vm: &mut Vm) -> Res<()> {
    match vm.board {
        _ if vm.machine.wifi.interfaces[0].is_active => Ok(()),
        board if is_pico(board) => Err(vm.errno_error(EPERM)),
        board if board.has_any("esp32") => Err(vm.error(types::OS_ERROR, "Wifi Not Started")),
        _ => Err(vm.error(types::OS_ERROR, "STA must be active")),
    }
}

fn connect(vm: &mut Vm, args: Args<'_>) -> Res {
    let names = [q!(ssid), q!(key), q!(bssid), q!(auth), q!(security), q!(channel)];
    let [ssid, ..] = args.skip(1).parse(vm, names, is_pico(vm.board).into(), 2)?;
    let ssid = ssid.given().map(|ssid| vm.to_string(ssid)).transpose()?;
    require_station(vm)?;
    let now = vm.uptime();
    let station = &mut vm.machine.wifi.interfaces[0];
    station.settings.extend(ssid.map(|ssid| ("ssid", WifiSetting::Text(ssid))));
    let exists = matches!(station.settings.get("ssid"), Some(WifiSetting::Text(ssid)) if !ssid.is_empty());
    // A program that asks again and again still gets connected.
    station.attempt = station.attempt.filter(|&(_, existed)| existed && exists).or(Some((now, exists)));
    Ok(Value::NONE)
}

fn status(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&name) = args.get(1) else {
        let values = match link(vm, args[0]) {
            _ if interface(vm, args[0]).is_access_point && !is_pico(vm.board) => return Ok(Value::NONE),
            Link::Down => IDLE,
            Link::Joining => CONNECTING,
            Link::AwaitingAddress => NO_ADDRESS,
            Link::Up => GOT_IP,
            Link::NotFound => NO_AP_FOUND,
        };
        return Ok(by_radio(vm, values));
    };
    match (vm.to_string(name)?.as_str(), interface(vm, args[0]).is_access_point) {
        ("rssi", false) => Ok(Value::small(SIGNAL_DBM)),
        ("rssi", true) => Err(vm.value_error("STA required")),
        ("stations", true) => vm.new_list(&[]),
        ("stations", false) => Err(vm.value_error("AP required")),
        _ => Err(vm.value_error("unknown status param")),
    }
}

fn mac(vm: &mut Vm, last_byte: u8) -> Res {
    vm.new_bytes(&[&MAC_PREFIX[..], &[last_byte]].concat())
}

fn scan(vm: &mut Vm, _: Args<'_>) -> Res {
    require_station(vm)?;
    let (ssid, bssid) = (vm.new_bytes(b"Ferrule")?, mac(vm, 3)?);
    let [channel, signal, security] = [CHANNEL, SIGNAL_DBM, 0].map(Value::small);
    // The Pico gives how often it saw the network, and the others whether it is hidden.
    let last = if is_pico(vm.board) { Value::small(1) } else { Value::FALSE };
    let found = vm.new_tuple(&[ssid, bssid, channel, signal, security, last])?;
    vm.new_list(&[found])
}

fn addresses(vm: &mut Vm, this: Value) -> Res<Vec<Value>> {
    let now = vm.uptime();
    interface(vm, this).addresses(now).iter().map(|it| vm.new_str(it.to_string().as_bytes())).collect()
}

fn ifconfig(vm: &mut Vm, args: &[Value]) -> Res {
    let fixed = match args.get(1) {
        None => return addresses(vm, args[0]).and_then(|all| vm.new_tuple(&all)),
        Some(&word) if vm.text_of(word).is_some() && vm.to_string(word)? == "dhcp" => None,
        Some(&texts) => {
            let mut fixed = [Ipv4Addr::UNSPECIFIED; 4];
            for (address, text) in fixed.iter_mut().zip(vm.to_array::<4>(texts)?) {
                *address = vm.to_string(text)?.parse().map_err(|_| vm.value_error("invalid arguments"))?;
            }
            Some(fixed)
        }
    };
    interface(vm, args[0]).fixed_addresses = fixed;
    Ok(Value::NONE)
}

/// The name that a call asks for, unless it sets some by keywords.
fn query(vm: &mut Vm, args: Args<'_>) -> Res<Option<String>> {
    match (args.positional.get(1), args.keywords.is_empty()) {
        (Some(&name), true) => vm.to_string(name).map(Some),
        (None, false) => Ok(None),
        (None, true) => Err(vm.type_error("must query one param")),
        (Some(_), false) => Err(vm.type_error("can't specify pos and kw args")),
    }
}

fn ipconfig(vm: &mut Vm, args: Args<'_>) -> Res {
    let this = args.positional[0];
    let all = addresses(vm, this)?;
    let is_automatic = interface(vm, this).fixed_addresses.is_none();
    match query(vm, args)?.as_deref() {
        Some("addr4") => vm.new_pair(all[0], all[1]),
        Some("gw4") => Ok(all[2]),
        Some("dhcp4") => Ok(is_automatic.into()),
        Some("has_dhcp4") => Ok((is_automatic && link(vm, this) == Link::Up).into()),
        _ => Err(vm.not_simulated("this use of WLAN.ipconfig")),
    }
}

/// The one name of a setting that may have several, and what it is at first.
fn setting(vm: &mut Vm, name: &str) -> Res<(&'static str, WifiSetting)> {
    let number = WifiSetting::Number;
    Ok(match name {
        "ssid" | "essid" => ("ssid", WifiSetting::Text(String::new())),
        "key" | "password" => ("key", WifiSetting::Text(String::new())),
        "channel" => ("channel", number(CHANNEL)),
        "security" => ("security", number(0)),
        "txpower" => ("txpower", number(20)),
        "pm" => ("pm", number(by_radio(vm, PM_PERFORMANCE).as_small().unwrap_or(0))),
        "authmode" if !is_pico(vm.board) => ("security", number(0)),
        "hidden" if !is_pico(vm.board) => ("hidden", number(0)),
        "max_clients" if vm.board.has_any("esp32") => ("max_clients", number(4)),
        "reconnects" if vm.board.has_any("esp32") => ("reconnects", number(-1)),
        "antenna" | "bandwidth" | "mac" | "monitor" | "protocol" | "trace" => {
            return Err(vm.not_simulated(&format!("the WLAN setting '{name}'")));
        }
        _ => return Err(vm.value_error("unknown config param")),
    })
}

fn config(vm: &mut Vm, args: Args<'_>) -> Res {
    let this = args.positional[0];
    let is_hostname =
        |vm: &Vm, name: &str| name == "hostname" || name == "dhcp_hostname" && !is_pico(vm.board);
    match query(vm, args)?.as_deref() {
        Some("mac") => return mac(vm, vm.peripheral_id(this).wrapping_add(1)),
        Some("key" | "password") => return Err(vm.value_error("unknown config param")),
        Some(name) if is_hostname(vm, name) => return hostname(vm, None),
        Some(name) => {
            let (name, first) = setting(vm, name)?;
            return match interface(vm, this).settings.get(name).cloned().unwrap_or(first) {
                WifiSetting::Number(number) => vm.new_int(number.into()),
                WifiSetting::Text(text) => vm.new_str(text.as_bytes()),
            };
        }
        None => {}
    }
    for &[name, value] in args.keywords {
        let name = vm.to_string(name)?;
        if is_hostname(vm, &name) {
            hostname(vm, Some(value))?;
            continue;
        }
        let (name, value) = match setting(vm, &name)? {
            (name, WifiSetting::Number(_)) => (name, WifiSetting::Number(vm.to_int(value)?)),
            (name, WifiSetting::Text(_)) => (name, WifiSetting::Text(vm.to_string(value)?)),
        };
        interface(vm, this).settings.insert(name, value);
    }
    Ok(Value::NONE)
}
