//! The radio. Every network that has a name is in range, and takes any password.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

const JOIN_TIME: Duration = Duration::from_millis(1000);
/// Until the network has also given an address.
const CONNECT_TIME: Duration = Duration::from_millis(1500);

/// An address, its mask, the gateway and the name server.
pub type Addresses = [Ipv4Addr; 4];

/// The address at which the computer reaches the board's servers.
const STATION: Addresses =
    [Ipv4Addr::LOCALHOST, Ipv4Addr::new(255, 0, 0, 0), Ipv4Addr::LOCALHOST, Ipv4Addr::LOCALHOST];
const ACCESS_POINT: Addresses = {
    let own = Ipv4Addr::new(192, 168, 4, 1);
    [own, Ipv4Addr::new(255, 255, 255, 0), own, Ipv4Addr::UNSPECIFIED]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Down,
    Joining,
    AwaitingAddress,
    Up,
    NotFound,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WifiSetting {
    Number(i32),
    Text(String),
}

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub is_access_point: bool,
    pub is_active: bool,
    /// When a station began to connect, and whether the network exists.
    pub attempt: Option<(Duration, bool)>,
    /// In place of those that the network gives.
    pub fixed_addresses: Option<Addresses>,
    pub settings: BTreeMap<&'static str, WifiSetting>,
}

impl Interface {
    pub fn link(&self, now: Duration) -> Link {
        match self.attempt {
            _ if self.is_access_point && self.is_active => Link::Up,
            None => Link::Down,
            Some((start, _)) if now < start.saturating_add(JOIN_TIME) => Link::Joining,
            Some((_, false)) => Link::NotFound,
            Some((start, _)) if now < start.saturating_add(CONNECT_TIME) => Link::AwaitingAddress,
            Some(_) => Link::Up,
        }
    }

    /// When [`Interface::link`] next changes by itself.
    pub fn next_change(&self, now: Duration) -> Option<Duration> {
        let (start, _) = self.attempt?;
        match self.link(now) {
            Link::Joining => Some(start.saturating_add(JOIN_TIME)),
            Link::AwaitingAddress => Some(start.saturating_add(CONNECT_TIME)),
            _ => None,
        }
    }

    pub fn addresses(&self, now: Duration) -> Addresses {
        self.fixed_addresses.unwrap_or(match self.link(now) {
            Link::Up if self.is_access_point => ACCESS_POINT,
            Link::Up => STATION,
            _ => [Ipv4Addr::UNSPECIFIED; 4],
        })
    }
}

#[derive(Clone, Debug)]
pub struct Wifi {
    /// The station, and the access point.
    pub interfaces: [Interface; 2],
    /// Once a program has set them.
    pub hostname: Option<String>,
    pub country: Option<String>,
}

impl Default for Wifi {
    fn default() -> Self {
        let interfaces =
            [false, true].map(|is_access_point| Interface { is_access_point, ..Interface::default() });
        Self { interfaces, hostname: None, country: None }
    }
}
