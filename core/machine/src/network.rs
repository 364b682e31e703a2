//! The computer's IPv4 sockets. None of them blocks, so that a waiting program can be interrupted.

use std::cell::Cell;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, ToSocketAddrs};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fd::OwnedFd;
use rustix::io::Errno as HostError;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketAddrAny, SocketType, sockopt};

use crate::Errno;

type NetResult<T = ()> = Result<T, Errno>;

/// The events of a poll, each with its bit in the firmware's `select`.
const EVENTS: [(PollFlags, u32); 4] =
    [(PollFlags::IN, 0x01), (PollFlags::OUT, 0x04), (PollFlags::ERR, 0x08), (PollFlags::HUP, 0x10)];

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
        Ok(Socket { handle, network: self, is_bound: Cell::new(false) })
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

    pub fn send(&self, bytes: &[u8], to: Option<SocketAddrV4>) -> NetResult<usize> {
        Ok(match to {
            Some(address) => net::sendto(&self.handle, bytes, SendFlags::empty(), &address),
            None => net::send(&self.handle, bytes, SendFlags::empty()),
        }?)
    }

    /// Gives the count, and a datagram's sender.
    pub fn receive(&self, target: &mut [u8], peeks: bool) -> NetResult<(usize, SocketAddrV4)> {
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
        let flags = EVENTS[..2].iter().filter(|(_, bit)| wanted & bit != 0).map(|&(flag, _)| flag);
        PollFd::new(&self.handle, flags.collect())
    }

    /// Which of the `wanted` events have happened, and any error or hang-up.
    pub fn events(&self, wanted: u32) -> NetResult<u32> {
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
