//! The `socket` module, for IPv4. A board whose host gives it no network has sockets that reach nothing.

mod address;
pub(crate) mod object;
pub(super) mod parking;
pub(crate) mod tls;
mod waiting;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use ferrule_boards::Board;
use ferrule_machine::{CERTIFICATE_FAULTS, Errno, Socket, Stream, TLS_ERRORS, Transport};

use super::errno::{EBADF, ECONNREFUSED, ECONNRESET};
use crate::native::{Member, Members};
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

const AF_INET: i32 = 2;
const SOCK_STREAM: i32 = 1;
const SOCK_DGRAM: i32 = 2;
const EPIPE: i32 = 32;

const OFFLINE_HINT: &str = "The simulated board has no network. To give it this computer's, run with --net, or \
                            turn on the editor's setting `ferrule.network`.\n";

/// A constant's values: on the desktop port, on the ESP32, and on the boards that use lwIP directly.
#[derive(Clone, Copy)]
struct ByPort(i32, i32, i32);

impl ByPort {
    fn on(self, board: &Board) -> i32 {
        match board {
            _ if board.hosted => self.0,
            _ if board.has_any("esp32") => self.1,
            _ => self.2,
        }
    }
}

const SOL_SOCKET: ByPort = ByPort(1, 0xfff, 1);
const SO_REUSEADDR: ByPort = ByPort(2, 4, 4);
const SO_BROADCAST: ByPort = ByPort(6, 0x20, 0x20);
const SO_KEEPALIVE: ByPort = ByPort(9, 8, 8);
const IPPROTO_TCP: ByPort = ByPort(6, 6, 6);
const TCP_NODELAY: ByPort = ByPort(1, 1, 0x40);
const MSG_PEEK: ByPort = ByPort(2, 1, 1);
const MSG_DONTWAIT: ByPort = ByPort(0x40, 8, 2);

macro_rules! constants {
    ($($name:expr => $values:expr,)*) => {
        &[$(Member::built($name, |vm| Ok(Value::small($values.on(vm.board))))),*]
    };
}

/// The pyboard's sockets need a network adapter on its pins.
fn has_sockets(board: &Board) -> bool {
    board.has_any("wlan unix")
}

pub(super) const MEMBERS: Members = &[
    &[
        Member::constant(q!(socket), types::SOCKET).only_on(has_sockets),
        Member::function(q!(getaddrinfo), 2..=6, address::info).only_on(has_sockets),
        Member::function(q!(inet_pton), 2..=2, address::pack),
        Member::function(q!(inet_ntop), 2..=2, address::unpack),
        Member::function(q!(sockaddr), 1..=1, address::parts),
        Member::constant(q!(AF_UNIX), Value::small(1)),
        Member::constant(q!(AF_INET), Value::small(AF_INET)),
        Member::constant(q!(AF_INET6), Value::small(10)),
        Member::constant(q!(SOCK_STREAM), Value::small(SOCK_STREAM)),
        Member::constant(q!(SOCK_DGRAM), Value::small(SOCK_DGRAM)),
        Member::constant(q!(SOCK_RAW), Value::small(3)),
        Member::constant(q!(IPPROTO_IP), Value::small(0)),
        Member::constant(q!(IPPROTO_UDP), Value::small(17)),
    ],
    constants![
        q!(SOL_SOCKET) => SOL_SOCKET,
        q!(SO_REUSEADDR) => SO_REUSEADDR,
        q!(SO_BROADCAST) => SO_BROADCAST,
        q!(SO_KEEPALIVE) => SO_KEEPALIVE,
        q!(IPPROTO_TCP) => IPPROTO_TCP,
        q!(TCP_NODELAY) => TCP_NODELAY,
        q!(MSG_PEEK) => MSG_PEEK,
        q!(MSG_DONTWAIT) => MSG_DONTWAIT,
    ],
];

#[derive(Clone, Default)]
pub(crate) struct State {
    /// By the address of each one's object.
    open: BTreeMap<u32, Open>,
    /// The calls of parked threads, by the address of the tuple of each one's arguments.
    blocked: BTreeMap<u32, parking::Blocked>,
}

#[derive(Clone)]
struct Open {
    /// None without a network.
    socket: Option<Rc<Socket>>,
    transport: Transport,
    timeout: Option<Duration>,
}

impl State {
    /// Leaves each socket as it would be without a network.
    pub(crate) fn go_offline(&mut self) {
        self.open.values_mut().for_each(|open| open.socket = None);
    }
}

impl Vm {
    /// Leave to use the network, for something that is about to.
    fn use_network(&mut self) -> Option<ferrule_machine::Network> {
        self.host.network().inspect(|_| self.debug_network())
    }

    /// Right after a collection.
    pub(crate) fn close_dead_sockets(&mut self) {
        let mut open = std::mem::take(&mut self.modules.sockets.open);
        open.retain(|&owner, _| !self.was_collected(Value(owner)));
        self.modules.sockets.open = open;
    }

    /// The address by which a socket is known, whether it is wrapped in TLS or not.
    fn socket_owner(&self, this: Value) -> u32 {
        let this = self.native_part(this);
        if self.is_object(this, types::SSL_SOCKET) { self.mem.word(this, tls::PLAIN) } else { this.0 }
    }

    fn find_socket(&self, this: Value) -> Option<&Open> {
        self.modules.sockets.open.get(&self.socket_owner(this))
    }

    fn to_socket(&mut self, this: Value) -> Res<Open> {
        self.find_socket(this).cloned().ok_or_else(|| self.errno_error(EBADF))
    }

    fn hint_offline(&mut self) {
        if !std::mem::replace(&mut self.modules.console.has_hinted_offline, true) {
            self.host.write(Stream::Stderr, OFFLINE_HINT.as_bytes());
        }
    }

    /// To a board, a peer that refuses or has gone is one that reset the connection.
    fn socket_error(&mut self, Errno(number): Errno) -> Raised {
        let text_in =
            |texts: [(Errno, &'static str); 4]| Some(texts.iter().find(|it| it.0 == Errno(number))?.1);
        if let Some(fault) = text_in(CERTIFICATE_FAULTS) {
            return self.value_error(format!("\n{fault}\n"));
        }
        if let Some(Ok(name)) = text_in(TLS_ERRORS).map(|name| self.new_str(name.as_bytes())) {
            return Raised(self.new_exception(types::OS_ERROR, &[Value::small(number), name]));
        }
        let is_reset = !self.board.hosted && [ECONNREFUSED, EPIPE].contains(&number);
        self.errno_error(if is_reset { ECONNRESET } else { number })
    }
}
