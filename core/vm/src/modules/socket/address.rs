//! Addresses: a tuple on a board, and the bytes of a `sockaddr_in` on the desktop port.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::mpsc::RecvTimeoutError;

use super::waiting::SLICE;
use super::{AF_INET, ByPort, SOCK_DGRAM, SOCK_STREAM};
use crate::modules::errno::EINVAL;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

const UNKNOWN_NAME: ByPort = ByPort(-2, -202, -2);

pub(super) fn check_family(vm: &mut Vm, family: i32) -> Res<()> {
    if family == AF_INET { Ok(()) } else { Err(vm.not_simulated("addresses other than IPv4's")) }
}

fn unknown_name(vm: &mut Vm) -> Raised {
    match UNKNOWN_NAME.on(vm.board) {
        number if vm.board.hosted => vm.error(types::OS_ERROR, format!("[addrinfo error {number}]")),
        number => vm.errno_error(number),
    }
}

fn numeric(name: &str) -> Option<Ipv4Addr> {
    if name.is_empty() { Some(Ipv4Addr::UNSPECIFIED) } else { name.parse().ok() }
}

fn resolve(vm: &mut Vm, name: String) -> Res<Ipv4Addr> {
    if let Some(address) = numeric(&name) {
        return Ok(address);
    }
    let Some(network) = vm.use_network() else {
        vm.hint_offline();
        return Err(unknown_name(vm));
    };
    let answer = network.look_up(name).map_err(|error| vm.socket_error(error))?;
    loop {
        match answer.recv_timeout(SLICE) {
            Err(RecvTimeoutError::Timeout) => vm.after_real_wait(SLICE)?,
            found => return found.ok().flatten().ok_or_else(|| unknown_name(vm)),
        }
    }
}

pub(super) fn parse(vm: &mut Vm, value: Value) -> Res<SocketAddrV4> {
    if vm.board.hosted {
        let span = vm.to_buffer(value)?.span;
        let Some(&[low, high, port_high, port_low, a, b, c, d]) = vm.mem.bytes(span).first_chunk() else {
            return Err(vm.errno_error(EINVAL));
        };
        check_family(vm, u16::from_le_bytes([low, high]).into())?;
        return Ok(SocketAddrV4::new(Ipv4Addr::new(a, b, c, d), u16::from_be_bytes([port_high, port_low])));
    }
    let [name, port] = vm.to_array(value)?;
    let (name, port) = (vm.to_string(name)?, vm.to_int(port)? as u16);
    // Only the ESP32 looks a name up here.
    let address = match vm.board.has_any("esp32") {
        true => resolve(vm, name)?,
        false => numeric(&name).ok_or_else(|| vm.value_error("invalid arguments"))?,
    };
    Ok(SocketAddrV4::new(address, port))
}

/// `hosted_type` is bytes or bytearray: the desktop port gives either.
pub(super) fn build(vm: &mut Vm, address: SocketAddrV4, hosted_type: Value) -> Res {
    if vm.board.hosted {
        let parts = [&[AF_INET as u8, 0][..], &address.port().to_be_bytes(), &address.ip().octets(), &[0; 8]];
        let bytes = vm.new_bytes(&parts.concat())?;
        return vm.call(hosted_type, &[bytes]);
    }
    let name = vm.new_str(address.ip().to_string().as_bytes())?;
    vm.new_pair(name, Value::small(address.port().into()))
}

/// `getaddrinfo`.
pub(super) fn info(vm: &mut Vm, args: &[Value]) -> Res {
    let name = vm.to_string(args[0])?;
    let port = match vm.text_of(args[1]) {
        Some(_) if vm.board.has_any("unix esp32") => {
            vm.to_string(args[1])?.parse().map_err(|_| unknown_name(vm))?
        }
        _ => vm.to_int(args[1])? as u16,
    };
    let [family, kind] = [2, 3].map(|place| args.get(place).copied().unwrap_or_default());
    if let family @ 1.. = vm.int_or(family, 0)? {
        check_family(vm, family)?;
    }
    let is_datagram = vm.int_or(kind, 0)? == SOCK_DGRAM && vm.board.has_any("unix esp32");
    let (kind, protocol) = if is_datagram { (SOCK_DGRAM, 17) } else { (SOCK_STREAM, 6) };
    let address = SocketAddrV4::new(resolve(vm, name)?, port);
    let address = build(vm, address, types::BYTEARRAY)?;
    let (protocol, canonical) = if vm.board.hosted { (protocol, Value::NONE) } else { (0, q!("").into()) };
    let [family, kind, protocol] = [AF_INET, kind, protocol].map(Value::small);
    let entry = vm.new_tuple(&[family, kind, protocol, canonical, address])?;
    vm.new_list(&[entry])
}

/// `inet_pton`.
pub(super) fn pack(vm: &mut Vm, args: &[Value]) -> Res {
    let family = vm.to_int(args[0])?;
    check_family(vm, family)?;
    let address: Ipv4Addr = vm.to_string(args[1])?.parse().map_err(|_| vm.errno_error(EINVAL))?;
    vm.new_bytes(&address.octets())
}

/// `inet_ntop`.
pub(super) fn unpack(vm: &mut Vm, args: &[Value]) -> Res {
    let family = vm.to_int(args[0])?;
    check_family(vm, family)?;
    let span = vm.to_buffer(args[1])?.span;
    let octets = vm.mem.bytes(span).first_chunk::<4>().copied().ok_or_else(|| vm.errno_error(EINVAL))?;
    vm.new_str(Ipv4Addr::from(octets).to_string().as_bytes())
}

/// `sockaddr`.
pub(super) fn parts(vm: &mut Vm, args: &[Value]) -> Res {
    let address = parse(vm, args[0])?;
    let octets = vm.new_bytes(&address.ip().octets())?;
    vm.new_tuple(&[Value::small(AF_INET), octets, Value::small(address.port().into())])
}
