//! The board on a pseudo-terminal.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use super::{Port, forward};
use crate::run::inbox::Inbox;

/// How long a full port holds the program back, before it counts as having no reader.
const PATIENCE: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };

pub fn open(inbox: Inbox) -> io::Result<Port> {
    let controller = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?);
    pty::grantpt(&controller)?;
    pty::unlockpt(&controller)?;
    rustix::io::ioctl_fionbio(&controller, true)?;
    let name = pty::ptsname(&controller, Vec::new())?;
    let device = rustix::fs::open(&name, OFlags::RDWR | OFlags::NOCTTY, Mode::empty())?;
    let mut settings = termios::tcgetattr(&device)?;
    settings.make_raw();
    termios::tcsetattr(&device, OptionalActions::Now, &settings)?;

    let incoming = controller.try_clone()?;
    std::thread::spawn(move || {
        loop {
            is_ready(&incoming, PollFlags::IN, None);
            forward(&incoming, &inbox);
        }
    });
    let mut outgoing = Outgoing { controller, is_unread: false, _device: device };
    let transmit = Box::new(move |bytes: &[u8]| outgoing.send(bytes));
    Ok(Port { address: name.to_string_lossy().into_owned(), transmit })
}

struct Outgoing {
    controller: File,
    is_unread: bool,
    /// While it is open, the terminal does not hang up between two clients.
    _device: OwnedFd,
}

impl Outgoing {
    fn send(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            match self.controller.write(bytes) {
                Ok(count) => (bytes, self.is_unread) = (&bytes[count..], false),
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock
                        && !self.is_unread
                        && is_ready(&self.controller, PollFlags::OUT, Some(&PATIENCE)) => {}
                Err(_) => (bytes, self.is_unread) = (&[], true),
            }
        }
    }
}

fn is_ready(file: &File, events: PollFlags, timeout: Option<&Timespec>) -> bool {
    poll(&mut [PollFd::new(file, events)], timeout) != Ok(0)
}
