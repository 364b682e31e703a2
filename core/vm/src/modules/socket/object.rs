//! The `socket` type.

use std::io::Write;
use std::net::SocketAddrV4;
use std::rc::Rc;
use std::time::Duration;

use ferrule_machine::{Errno, Socket, SocketOption, Stream, Transport};

use super::parking::{Blocked, Call};
use super::{
    AF_INET, IPPROTO_TCP, MSG_DONTWAIT, MSG_PEEK, Open, SO_BROADCAST, SO_KEEPALIVE, SO_REUSEADDR, SOCK_DGRAM,
    SOCK_STREAM, SOL_SOCKET, TCP_NODELAY, address,
};
use crate::heap::Span;
use crate::modules::errno::{
    EACCES, EADDRINUSE, EAGAIN, EHOSTUNREACH, EINPROGRESS, EINVAL, ENOTCONN, ETIMEDOUT,
};
use crate::modules::select::NOT_OPEN;
use crate::native::{Args, Member};
use crate::objects::text::Builder;
use crate::protocol::stream::{self, Control, READABLE, StreamDef, WRITABLE};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const DEFAULT_BACKLOG: i32 = 2;

pub(crate) const SOCKET: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|_, out, _, _| {
        _ = write!(out, "<socket>");
        Ok(())
    }),
    stream: Some(StreamDef {
        read: Some(|vm, this, target| Ok(receive(vm, this, target, 0)?.map(|(count, _)| count))),
        write: Some(|vm, this, source| transmit(vm, this, source, None)),
        control,
        is_text: false,
        peek: None,
    }),
    members: &[STREAM_METHODS, stream::WRITE_METHODS.split_at(1).0, METHODS],
    ..TypeDef::named(q!(socket))
};

/// Those that a socket keeps when it is wrapped in TLS.
pub(super) const STREAM_METHODS: &[Member] = &[
    Member::function(q!(read), 1..=2, |vm, args| when_readable(vm, args, stream::read)),
    Member::function(q!(readinto), 2..=3, |vm, args| when_readable(vm, args, stream::read_into)),
    Member::function(q!(readline), 1..=2, |vm, args| when_readable(vm, args, stream::read_limited_line)),
    Member::function(q!(close), 1..=1, |vm, args| control(vm, args[0], Control::Close).map(|_| Value::NONE)),
    Member::function(q!(setblocking), 2..=2, |vm, args| {
        let blocks = vm.truth(args[1])?;
        set_timeout(vm, args[0], (!blocks).then_some(Duration::ZERO))
    }),
];

const METHODS: &[Member] = &[
    Member::function(q!(accept), 1..=1, |vm, args| when_readable(vm, args, accept)),
    Member::function(q!(recv), 2..=3, recv),
    Member::function(q!(recvfrom), 2..=3, |vm, args| {
        when_received(vm, args, |vm, args| {
            let (bytes, sender) = receive_bytes(vm, args)?;
            let sender = address::build(vm, sender, types::BYTES)?;
            vm.new_pair(bytes, sender)
        })
    }),
    Member::function(q!(bind), 2..=2, bind),
    Member::function(q!(listen), 1..=2, |vm, args| {
        let backlog = vm.int_or(args.get(1).copied().unwrap_or_default(), DEFAULT_BACKLOG)?;
        configure(vm, args[0], |socket| socket.listen(backlog.max(0)))
    }),
    Member::function(q!(connect), 2..=2, connect),
    Member::function(q!(send), 2..=2, |vm, args| send(vm, args, None)),
    Member::function(q!(sendto), 3..=3, |vm, args| {
        let to = address::parse(vm, args[2])?;
        send(vm, args, Some(to))
    }),
    Member::function(q!(sendall), 2..=2, send_all),
    Member::function(q!(settimeout), 2..=2, |vm, args| {
        let seconds = args[1].given().map(|seconds| vm.to_float(seconds)).transpose()?;
        set_timeout(vm, args[0], seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
    }),
    Member::function(q!(setsockopt), 4..=4, set_option),
    Member::function(q!(makefile), 1..=3, |vm, args| {
        let mode = args.get(1).map(|&mode| vm.to_string(mode)).transpose()?.unwrap_or_default();
        if vm.board.hosted && !mode.contains('b') {
            Err(vm.not_simulated("a socket's text file"))
        } else {
            Ok(args[0])
        }
    }),
    Member::function(q!(fileno), 1..=1, |vm, _| Err(vm.not_simulated("a socket's file number")))
        .only_on(|board| board.has_any("unix esp32")),
];

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 0..=4)?;
    let [family, kind] = [0, 1].map(|place| args.get(place).copied().unwrap_or_default());
    let family = vm.int_or(family, AF_INET)?;
    address::check_family(vm, family)?;
    let transport = match vm.int_or(kind, SOCK_STREAM)? {
        SOCK_STREAM => Transport::Tcp,
        SOCK_DGRAM => Transport::Udp,
        _ => return Err(vm.not_simulated("sockets other than TCP's and UDP's")),
    };
    let socket = vm.use_network().map(|network| network.open(transport).map(Rc::new)).transpose();
    let socket = socket.map_err(|error| vm.socket_error(error))?;
    new_socket(vm, Open { socket, transport, timeout: None })
}

fn when_readable(vm: &mut Vm, args: &[Value], finish: Call) -> Res {
    let timeout = vm.find_socket(args[0]).and_then(|open| open.timeout);
    let wants_nothing = args.get(1) == Some(&Value::small(0));
    if wants_nothing || timeout == Some(Duration::ZERO) || !vm.shares_network() {
        return finish(vm, args);
    }
    let blocked = Blocked {
        is_ready: |vm, args| Ok(control(vm, args[0], Control::Poll(READABLE))? != 0),
        finish,
        give_up: |vm, _| Err(vm.errno_error(ETIMEDOUT)),
        deadline: timeout.map(|timeout| vm.uptime().saturating_add(timeout)),
    };
    vm.begin_when_ready(blocked, args)
}

fn when_received(vm: &mut Vm, args: &[Value], finish: Call) -> Res {
    let flags = vm.int_or(args.get(2).copied().unwrap_or_default(), 0)?;
    if flags & MSG_DONTWAIT.on(vm.board) == 0 { when_readable(vm, args, finish) } else { finish(vm, args) }
}

fn new_socket(vm: &mut Vm, open: Open) -> Res {
    let this = vm.new_object([types::SOCKET])?;
    vm.modules.sockets.open.insert(this.0, open);
    Ok(this)
}

/// For what succeeds without a network too.
fn configure(vm: &mut Vm, this: Value, change: impl FnOnce(&Socket) -> Result<(), Errno>) -> Res {
    let socket = vm.to_socket(this)?.socket;
    socket.as_deref().map_or(Ok(()), change).map(|()| Value::NONE).map_err(|error| vm.socket_error(error))
}

fn set_timeout(vm: &mut Vm, this: Value, timeout: Option<Duration>) -> Res {
    let owner = vm.socket_owner(this);
    vm.modules.sockets.open.entry(owner).and_modify(|open| open.timeout = timeout);
    Ok(Value::NONE)
}

fn set_option(vm: &mut Vm, args: &[Value]) -> Res {
    let asked = [vm.to_int(args[1])?, vm.to_int(args[2])?];
    let options = [
        ([SOL_SOCKET, SO_REUSEADDR], SocketOption::ReuseAddress),
        ([SOL_SOCKET, SO_BROADCAST], SocketOption::Broadcast),
        ([SOL_SOCKET, SO_KEEPALIVE], SocketOption::KeepAlive),
        ([IPPROTO_TCP, TCP_NODELAY], SocketOption::NoDelay),
    ];
    let Some((_, option)) = options.into_iter().find(|(known, _)| known.map(|it| it.on(vm.board)) == asked)
    else {
        return Err(vm.not_simulated(&format!("socket option {} of level {}", asked[1], asked[0])));
    };
    let is_on = vm.truth(args[3])?;
    configure(vm, args[0], |socket| socket.set_option(option, is_on))
}

/// What the user of a simulated board cannot tell from the program: what the computer made of its address.
fn binding_note(asked: SocketAddrV4, outcome: Result<SocketAddrV4, Errno>) -> Option<String> {
    let port = asked.port();
    match outcome {
        Ok(got) if got != asked => Some(format!("The board's {asked} is {got} on this computer.\n")),
        Err(Errno(EACCES)) => Some(format!(
            "This computer does not let Ferrule listen on port {port}. Choose another above 1023, such as 8080.\n"
        )),
        Err(Errno(EADDRINUSE)) => Some(format!("Port {port} is in use on this computer. Choose another.\n")),
        _ => None,
    }
}

fn bind(vm: &mut Vm, args: &[Value]) -> Res {
    let asked = address::parse(vm, args[1])?;
    let Some(socket) = vm.to_socket(args[0])?.socket else {
        vm.hint_offline();
        return Ok(Value::NONE);
    };
    let outcome = socket.bind(asked);
    if let Some(note) = binding_note(asked, outcome).filter(|_| !vm.board.hosted) {
        vm.host.write(Stream::Stderr, note.as_bytes());
    }
    outcome.map(|_| Value::NONE).map_err(|error| vm.socket_error(error))
}

fn accept(vm: &mut Vm, args: &[Value]) -> Res {
    let accepted = vm.persist(args[0], READABLE, |_, socket| socket.ok_or(Errno(EAGAIN))?.accept())?;
    let (socket, peer) = accepted.ok_or_else(|| vm.errno_error(EAGAIN))?;
    let timeout = vm.to_socket(args[0])?.timeout.filter(|_| !vm.board.has_any("unix esp32"));
    let client = new_socket(vm, Open { socket: Some(Rc::new(socket)), transport: Transport::Tcp, timeout })?;
    let peer = address::build(vm, peer, types::BYTEARRAY)?;
    vm.new_pair(client, peer)
}

fn unreachable(vm: &mut Vm) -> Errno {
    vm.hint_offline();
    Errno(EHOSTUNREACH)
}

fn connect(vm: &mut Vm, args: &[Value]) -> Res {
    let peer = address::parse(vm, args[1])?;
    let mut has_begun = false;
    let connected = vm.persist(args[0], WRITABLE, |vm, socket| {
        let socket = socket.ok_or_else(|| unreachable(vm))?;
        match std::mem::replace(&mut has_begun, true) {
            false if socket.connect(peer)? => Ok(()),
            true if socket.events(WRITABLE)? != 0 => socket.take_error(),
            _ => Err(Errno(EAGAIN)),
        }
    })?;
    connected.map(|()| Value::NONE).ok_or_else(|| vm.errno_error(EINPROGRESS))
}

fn transmit(vm: &mut Vm, this: Value, source: Span, to: Option<SocketAddrV4>) -> Res<Option<usize>> {
    vm.persist(this, WRITABLE, |vm, socket| match socket {
        Some(socket) => socket.send(vm.mem.bytes(source), to),
        None if to.is_some() => Err(unreachable(vm)),
        None => Err(Errno(ENOTCONN)),
    })
}

pub(super) fn send(vm: &mut Vm, args: &[Value], to: Option<SocketAddrV4>) -> Res {
    let source = vm.to_buffer(args[1])?.span;
    let count = transmit(vm, args[0], source, to)?.ok_or_else(|| vm.errno_error(EAGAIN))?;
    Ok(Value::small(count as i32))
}

pub(super) fn send_all(vm: &mut Vm, args: &[Value]) -> Res {
    let mut rest = vm.to_buffer(args[1])?.span;
    while rest.len > 0 {
        let count = transmit(vm, args[0], rest, None)?.ok_or_else(|| vm.errno_error(EAGAIN))?;
        rest = rest.part(count, usize::MAX);
    }
    Ok(Value::NONE)
}

pub(super) fn recv(vm: &mut Vm, args: &[Value]) -> Res {
    when_received(vm, args, |vm, args| Ok(receive_bytes(vm, args)?.0))
}

pub(super) fn recv_into(vm: &mut Vm, args: &[Value]) -> Res {
    when_readable(vm, args, |vm, args| {
        let most = vm.int_or(args.get(2).copied().unwrap_or_default(), -1)? as u32 as usize;
        let target = vm.to_writable(args[1])?.part(0, most);
        Ok(receive(vm, args[0], target, 0)?.map_or(Value::NONE, |(count, _)| Value::small(count as i32)))
    })
}

fn receive(vm: &mut Vm, this: Value, target: Span, flags: i32) -> Res<Option<(usize, SocketAddrV4)>> {
    let [peeks, is_hasty] = [MSG_PEEK, MSG_DONTWAIT].map(|flag| flags & flag.on(vm.board) != 0);
    let offline = Errno(if vm.to_socket(this)?.transport == Transport::Tcp { ENOTCONN } else { EAGAIN });
    let received = vm.persist(this, READABLE, |vm, socket| {
        match socket.ok_or(offline).and_then(|socket| socket.receive(vm.mem.bytes_mut(target), peeks)) {
            Err(Errno(EAGAIN)) if is_hasty => Ok(None),
            outcome => outcome.map(Some),
        }
    })?;
    Ok(received.flatten())
}

fn receive_bytes(vm: &mut Vm, args: &[Value]) -> Res<(Value, SocketAddrV4)> {
    let size = vm.to_int(args[1])? as u32 as usize;
    let flags = vm.int_or(args.get(2).copied().unwrap_or_default(), 0)?;
    let bytes = Builder::new(vm, size.saturating_add(1))?;
    let (len, sender) =
        receive(vm, args[0], bytes.room.part(0, size), flags)?.ok_or_else(|| vm.errno_error(EAGAIN))?;
    Ok((Builder { len, ..bytes }.finish(vm, types::BYTES)?, sender))
}

fn control(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    match (request, vm.find_socket(this).cloned()) {
        (Control::Close, _) => {
            let owner = vm.socket_owner(this);
            vm.modules.sockets.open.remove(&owner);
            Ok(0)
        }
        (Control::Poll(_), None) => Ok(NOT_OPEN),
        (Control::Poll(wanted), Some(Open { socket: Some(socket), .. })) => match socket.events(wanted) {
            Err(Errno(EAGAIN)) => Ok(0),
            events => events.map_err(|error| vm.socket_error(error)),
        },
        (Control::Poll(wanted), Some(Open { transport: Transport::Udp, .. })) => Ok(wanted & WRITABLE),
        (Control::Poll(_), Some(_)) => Ok(0),
        _ => Err(vm.errno_error(EINVAL)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_port_is_named_with_a_way_out() {
        let note = binding_note("0.0.0.0:80".parse().unwrap(), Err(Errno(EACCES))).unwrap();
        assert!(note.contains("port 80.") && note.contains("8080"), "{note}");
    }
}
