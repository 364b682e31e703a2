//! The `tls` module. A wrapped socket is a second face of the plain one, which does the encrypting.

use std::rc::Rc;

use ferrule_machine::{Errno, Socket, TlsSettings, Transport, is_certificate, is_key};

use super::object::{self, SOCKET};
use crate::modules::errno::{EAGAIN, ENOTCONN};
use crate::native::{Args, Member, Members};
use crate::objects::list;
use crate::protocol::stream::{self, WRITABLE};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const CLIENT: i32 = 0;
const SERVER: i32 = 1;
const CERT_NONE: i32 = 0;
const CERT_REQUIRED: i32 = 2;

/// The fields of a context. What it trusts is a list of bytes.
const PROTOCOL: u8 = 1;
const VERIFY_MODE: u8 = 2;
const CERTIFICATE: u8 = 3;
const KEY: u8 = 4;
const TRUSTED: u8 = 5;

/// The field of a wrapped socket.
pub(super) const PLAIN: u8 = 1;

pub(crate) const MEMBERS: Members = &[&[
    Member::constant(q!(SSLContext), types::SSL_CONTEXT),
    Member::constant(q!(PROTOCOL_TLS_CLIENT), Value::small(CLIENT)),
    Member::constant(q!(PROTOCOL_TLS_SERVER), Value::small(SERVER)),
    Member::constant(q!(CERT_NONE), Value::small(CERT_NONE)),
    Member::constant(q!(CERT_OPTIONAL), Value::small(1)),
    Member::constant(q!(CERT_REQUIRED), Value::small(CERT_REQUIRED)),
]];

fn can_verify(board: &ferrule_boards::Board) -> bool {
    !board.has_any("esp8266")
}

pub(crate) const CONTEXT: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let protocol = args.only_positional(vm, 1..=1)?[0];
        let protocol = vm.to_int(protocol)?;
        let mode = if protocol == CLIENT && can_verify(vm.board) { CERT_REQUIRED } else { CERT_NONE };
        let [protocol, mode] = [protocol & SERVER, mode].map(Value::small);
        let trusted = vm.new_list(&[])?;
        vm.new_object([types::SSL_CONTEXT, protocol, mode, Value::NULL, Value::NULL, trusted])
    }),
    attribute: Some(|vm, this, name| {
        Ok((name == q!(verify_mode)).then(|| vm.mem.field(this, VERIFY_MODE).into()))
    }),
    set_attribute: Some(|vm, this, name, value| {
        if name != q!(verify_mode) || value == Value::NULL {
            return Err(vm.not_simulated(&format!("setting SSLContext.{}", vm.qstr_text(name))));
        }
        vm.to_int(value)?;
        vm.mem.set_field(this, VERIFY_MODE, value);
        Ok(true)
    }),
    members: &[&[
        Member::function(q!(load_cert_chain), 3..=3, |vm, args| {
            let key = checked(vm, args[2], is_key, "invalid key")?;
            let certificate = checked(vm, args[1], is_certificate, "invalid cert")?;
            let this = vm.native_part(args[0]);
            vm.mem.set_field(this, KEY, key);
            vm.mem.set_field(this, CERTIFICATE, certificate);
            Ok(Value::NONE)
        }),
        Member::function(q!(load_verify_locations), 2..=2, |vm, args| {
            let certificates = checked(vm, args[1], is_certificate, "invalid cert")?;
            let trusted = vm.mem.field(vm.native_part(args[0]), TRUSTED);
            vm.list_push(trusted, certificates).map(|()| Value::NONE)
        })
        .only_on(can_verify),
        Member::function(q!(get_ciphers), 1..=1, choose_ciphers).only_on(can_verify),
        Member::function(q!(set_ciphers), 2..=2, choose_ciphers).only_on(can_verify),
        Member::keywords(q!(wrap_socket), 2..=2, wrap),
    ]],
    ..TypeDef::named(q!(SSLContext))
};

pub(crate) const WRAPPED: TypeDef = TypeDef {
    stream: SOCKET.stream,
    members: &[
        object::STREAM_METHODS,
        stream::WRITE_METHODS.split_at(1).0,
        &[
            Member::function(q!(recv), 2..=2, object::recv).only_on(can_verify),
            Member::function(q!(recv_into), 2..=3, object::recv_into).only_on(can_verify),
            Member::function(q!(send), 2..=2, |vm, args| object::send(vm, args, None)).only_on(can_verify),
            Member::function(q!(sendall), 2..=2, object::send_all).only_on(can_verify),
            Member::function(q!(cipher), 1..=1, |vm, args| {
                let name = connected(vm, args[0])?.cipher().unwrap_or_default();
                let (name, version) = (vm.new_str(name.as_bytes())?, vm.new_str(b"TLSv1.2")?);
                vm.new_pair(name, version)
            })
            .only_on(can_verify),
            Member::function(q!(getpeercert), 2..=2, |vm, args| {
                if !vm.truth(args[1])? {
                    return Err(vm.bare_error(types::NOT_IMPLEMENTED_ERROR));
                }
                connected(vm, args[0])?.peer_certificate().map_or(Ok(Value::NONE), |it| vm.new_bytes(&it))
            })
            .only_on(can_verify),
        ],
    ],
    ..TypeDef::named(q!(SSLSocket))
};

fn choose_ciphers(vm: &mut Vm, _: &[Value]) -> Res {
    Err(vm.not_simulated("a choice of ciphers"))
}

fn bytes_of(vm: &mut Vm, value: Value) -> Res<Vec<u8>> {
    let span = vm.to_buffer(value)?.span;
    Ok(vm.mem.bytes(span).to_vec())
}

fn checked(vm: &mut Vm, value: Value, is_valid: fn(&[u8]) -> bool, complaint: &'static str) -> Res {
    if is_valid(&bytes_of(vm, value)?) { Ok(value) } else { Err(vm.value_error(complaint)) }
}

fn connected(vm: &mut Vm, socket: Value) -> Res<Rc<Socket>> {
    vm.to_socket(socket)?.socket.ok_or_else(|| vm.errno_error(ENOTCONN))
}

fn wrap(vm: &mut Vm, args: Args<'_>) -> Res {
    let (context, plain) = (vm.native_part(args.positional[0]), args.positional[1]);
    let names = [q!(server_side), q!(do_handshake_on_connect), q!(server_hostname), q!(client_id)];
    let [_, shakes_hands, name, _] = args.skip(2).parse(vm, names, 0, 0)?;
    vm.check_stream(plain)?;
    if !vm.find_socket(plain).is_some_and(|open| open.transport == Transport::Tcp) {
        return Err(vm.not_simulated("TLS over anything but an open TCP socket"));
    }
    let name = name.given().map(|name| vm.to_string(name)).transpose()?;
    let verifies = vm.mem.field(context, VERIFY_MODE) == Value::small(CERT_REQUIRED);
    let is_server = vm.mem.field(context, PROTOCOL) == Value::small(SERVER);
    if verifies && is_server {
        return Err(vm.not_simulated("checking a client's certificate"));
    } else if verifies && name.is_none() {
        return Err(vm.value_error("CERT_REQUIRED requires server_hostname"));
    }
    let own = [CERTIFICATE, KEY].map(|field| vm.mem.field(context, field).present());
    let own = own.into_iter().flatten().map(|it| bytes_of(vm, it)).collect::<Res<Vec<_>>>()?;
    let trusted = list::items(vm, vm.mem.field(context, TRUSTED)).values(vm).to_vec();
    let trusted = trusted.into_iter().map(|it| bytes_of(vm, it)).collect::<Res<Vec<_>>>()?;
    let now = vm.uptime();
    let settings = TlsSettings {
        is_server,
        identity: own.first_chunk().map(|[chain, key]| [&chain[..], &key[..]]),
        server_name: name.as_deref(),
        trusted: verifies.then_some(&trusted),
        date: vm.machine.clock.date(now),
    };
    connected(vm, plain)?.encrypt(&settings).map_err(|error| vm.socket_error(error))?;
    let wrapped = vm.new_object([types::SSL_SOCKET, vm.native_part(plain)])?;
    if shakes_hands == Value::NULL || vm.truth(shakes_hands)? {
        let attempt = |_: &mut Vm, socket: Option<&Socket>| socket.ok_or(Errno(EAGAIN))?.shake_hands();
        while vm.persist(wrapped, WRITABLE, attempt)?.is_none() {
            vm.await_sockets(&[(wrapped, WRITABLE)], super::waiting::SLICE)?;
        }
    }
    Ok(wrapped)
}
