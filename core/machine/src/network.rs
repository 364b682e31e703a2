//! The computer's IPv4 sockets. None of them blocks, so that a waiting program can be interrupted.

use std::cell::{Cell, RefCell};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, ToSocketAddrs};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fd::OwnedFd;
use rustix::io::Errno as HostError;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketAddrAny, SocketType, sockopt};

use crate::tls::Session;
use crate::{Errno, TlsSettings};

type NetResult<T = ()> = Result<T, Errno>;

const READABLE: u32 = 0x01;
const WRITABLE: u32 = 0x04;
/// The events of a poll, each with its bit in the firmware's `select`.
const EVENTS: [(PollFlags, u32); 4] =
    [(PollFlags::IN, READABLE), (PollFlags::OUT, WRITABLE), (PollFlags::ERR, 0x08), (PollFlags::HUP, 0x10)];

impl From<HostError> for Errno {
    fn from(error: HostError) -> Self {
        Self(match error {
            HostError::WOULDBLOCK | HostError::INTR => 11,
            HostError::MFILE => 24,
            HostError::DESTADDRREQ => 89,
            HostError::MSGSIZE => 90,
            HostError::OPNOTSUPP => 95,
            HostError::ADDRINUSE => 98,
            HostError::ADDRNOTAVAIL => 99,
            HostError::NETUNREACH => 101,
            HostError::CONNABORTED => 103,
            HostError::CONNRESET => 104,
            HostError::NOBUFS => 105,
            HostError::ISCONN => 106,
            HostError::NOTCONN => 107,
            HostError::TIMEDOUT => 110,
            HostError::CONNREFUSED => 111,
            HostError::HOSTUNREACH => 113,
            HostError::ALREADY => 114,
            HostError::INPROGRESS => 115,
            other => return std::io::Error::from(other).into(),
        })
    }
}

/// Leave to use the computer's network. A run gets it from its [`crate::Host`], or has no sockets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    /// Whatever address a program binds, it gets the loopback's.
    ServingLoopback,
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Tcp,
    Udp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocketOption {
    ReuseAddress,
    Broadcast,
    KeepAlive,
    NoDelay,
}

impl Network {
    pub fn open(self, transport: Transport) -> NetResult<Socket> {
        #[cfg(windows)]
        net::wsa_startup()?;
        let kind = if transport == Transport::Tcp { SocketType::STREAM } else { SocketType::DGRAM };
        let socket = self.adopt(net::socket(AddressFamily::INET, kind, None)?)?;
        // A board that starts afresh has no connections left from its last run to hold a port.
        if self == Self::ServingLoopback && transport == Transport::Tcp {
            socket.set_option(SocketOption::ReuseAddress, true)?;
        }
        Ok(socket)
    }

    fn adopt(self, handle: OwnedFd) -> NetResult<Socket> {
        rustix::io::ioctl_fionbio(&handle, true)?;
        Ok(Socket { handle, network: self, is_bound: Cell::new(false), tls: RefCell::new(None) })
    }

    /// Asks for a name's first address on another thread, since the system's call cannot be interrupted.
    pub fn look_up(self, name: String) -> NetResult<mpsc::Receiver<Option<Ipv4Addr>>> {
        let (reply, answer) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let mut found = (name.as_str(), 0).to_socket_addrs().into_iter().flatten();
            _ = reply.send(found.find_map(|address| match address {
                SocketAddr::V4(address) => Some(*address.ip()),
                SocketAddr::V6(_) => None,
            }));
        })?;
        Ok(answer)
    }
}

/// Dropping it closes it.
#[derive(Debug)]
pub struct Socket {
    handle: OwnedFd,
    network: Network,
    is_bound: Cell<bool>,
    tls: RefCell<Option<Session>>,
}

/// What is below TLS.
struct Plain<'a>(&'a OwnedFd);

fn with_board_number(error: HostError) -> io::Error {
    io::Error::from_raw_os_error(Errno::from(error).0)
}

impl io::Read for Plain<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        net::recv(self.0, target, RecvFlags::empty()).map(|(count, _)| count).map_err(with_board_number)
    }
}

impl io::Write for Plain<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        net::send(self.0, bytes, SendFlags::empty()).map_err(with_board_number)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn to_ipv4(address: Option<SocketAddrAny>) -> SocketAddrV4 {
    address.and_then(|address| address.try_into().ok()).unwrap_or(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0))
}

impl Socket {
    /// Gives the address that it got.
    pub fn bind(&self, mut address: SocketAddrV4) -> NetResult<SocketAddrV4> {
        if self.network == Network::ServingLoopback {
            address.set_ip(Ipv4Addr::LOCALHOST);
        }
        net::bind(&self.handle, &address)?;
        self.is_bound.set(true);
        Ok(to_ipv4(Some(net::getsockname(&self.handle)?)))
    }

    pub fn listen(&self, backlog: i32) -> NetResult {
        // The system would choose every interface.
        if !self.is_bound.get() {
            self.bind(to_ipv4(None))?;
        }
        Ok(net::listen(&self.handle, backlog)?)
    }

    pub fn accept(&self) -> NetResult<(Self, SocketAddrV4)> {
        let (handle, peer) = net::acceptfrom(&self.handle)?;
        Ok((self.network.adopt(handle)?, to_ipv4(peer)))
    }

    /// Says whether it is connected already. If not, it has an event once [`Self::take_error`] knows the outcome.
    pub fn connect(&self, address: SocketAddrV4) -> NetResult<bool> {
        match net::connect(&self.handle, &address) {
            Err(HostError::INPROGRESS | HostError::WOULDBLOCK) => Ok(false),
            outcome => Ok(outcome.map(|()| true)?),
        }
    }

    pub fn take_error(&self) -> NetResult {
        Ok(sockopt::socket_error(&self.handle)??)
    }

    /// From now on, all that is sent and received goes through TLS.
    pub fn encrypt(&self, settings: &TlsSettings<'_>) -> NetResult {
        self.tls.replace(Some(Session::start(settings)?));
        Ok(())
    }

    /// Would block until the handshake is over.
    pub fn shake_hands(&self) -> NetResult {
        self.send(&[], None).map(drop)
    }

    pub fn cipher(&self) -> Option<String> {
        self.tls.borrow().as_ref()?.cipher()
    }

    pub fn peer_certificate(&self) -> Option<Vec<u8>> {
        self.tls.borrow().as_ref()?.peer_certificate()
    }

    pub fn send(&self, bytes: &[u8], to: Option<SocketAddrV4>) -> NetResult<usize> {
        if let Some(session) = &mut *self.tls.borrow_mut() {
            return session.send(&mut Plain(&self.handle), bytes);
        }
        Ok(match to {
            Some(address) => net::sendto(&self.handle, bytes, SendFlags::empty(), &address),
            None => net::send(&self.handle, bytes, SendFlags::empty()),
        }?)
    }

    /// Gives the count, and a datagram's sender.
    pub fn receive(&self, target: &mut [u8], peeks: bool) -> NetResult<(usize, SocketAddrV4)> {
        if let Some(session) = &mut *self.tls.borrow_mut() {
            return Ok((session.receive(&mut Plain(&self.handle), target)?, to_ipv4(None)));
        }
        let flags = if peeks { RecvFlags::PEEK } else { RecvFlags::empty() };
        let (count, _, sender) = net::recvfrom(&self.handle, target, flags)?;
        Ok((count, to_ipv4(sender)))
    }

    pub fn set_option(&self, option: SocketOption, is_on: bool) -> NetResult {
        Ok(match option {
            // There it would take a port from the program that listens on it.
            SocketOption::ReuseAddress if cfg!(windows) => Ok(()),
            SocketOption::ReuseAddress => sockopt::set_socket_reuseaddr(&self.handle, is_on),
            SocketOption::Broadcast => sockopt::set_socket_broadcast(&self.handle, is_on),
            SocketOption::KeepAlive => sockopt::set_socket_keepalive(&self.handle, is_on),
            SocketOption::NoDelay => sockopt::set_tcp_nodelay(&self.handle, is_on),
        }?)
    }

    fn watch(&self, wanted: u32) -> PollFd<'_> {
        // A handshake has to read before it can write, and the other way round.
        let wanted = match &*self.tls.borrow() {
            Some(session) if session.has_output() => wanted | WRITABLE,
            Some(session) if !session.is_writable() => READABLE,
            _ => wanted,
        };
        let flags = EVENTS[..2].iter().filter(|(_, bit)| wanted & bit != 0).map(|&(flag, _)| flag);
        PollFd::new(&self.handle, flags.collect())
    }

    /// Which of the `wanted` events have happened, and any error or hang-up.
    pub fn events(&self, wanted: u32) -> NetResult<u32> {
        if let Some(session) = &mut *self.tls.borrow_mut() {
            // The next read or write raises a failure.
            let has_failed = session.pump(&mut Plain(&self.handle)).is_err();
            let events = [(session.is_readable(), READABLE), (session.is_writable(), WRITABLE)];
            return Ok(events
                .iter()
                .filter(|(is_so, _)| *is_so || has_failed)
                .map(|(_, bit)| bit & wanted)
                .sum());
        }
        let mut watches = [self.watch(wanted)];
        rustix::event::poll(&mut watches, Some(&Timespec::default()))?;
        Ok(EVENTS.iter().filter(|(flag, _)| watches[0].revents().intersects(*flag)).map(|(_, bit)| bit).sum())
    }

    /// Waits in real time for one of the events wanted of each socket, and gives the time waited.
    pub fn wait<'a>(sockets: impl Iterator<Item = (&'a Self, u32)>, at_most: Duration) -> Duration {
        let start = Instant::now();
        let mut watches = Vec::from_iter(sockets.map(|(socket, wanted)| socket.watch(wanted)));
        // A signal ends it early, and any other error shows when the socket is next used.
        _ = rustix::event::poll(&mut watches, Some(&at_most.try_into().unwrap_or_default()));
        start.elapsed().min(at_most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_that_binds_nothing_is_on_loopback() {
        let socket = Network::ServingLoopback.open(Transport::Tcp).unwrap();
        socket.listen(1).unwrap();
        assert_eq!(*to_ipv4(net::getsockname(&socket.handle).ok()).ip(), Ipv4Addr::LOCALHOST);
    }
}
