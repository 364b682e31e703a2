//! The bytes to and from a board, and what to do when they do not flow.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};

/// The longest that one read or write waits, so that keys and Ctrl-C are seen in between.
const TURN: Duration = Duration::from_millis(20);
/// How long a board may be silent when it owes an answer. Erasing flash takes seconds.
pub const PATIENCE: Duration = Duration::from_secs(15);
const BAUD_RATE: u32 = 115_200;

trait Wire: Read + Write {}
impl<T: Read + Write + ?Sized> Wire for T {}

pub struct Port {
    pub name: String,
    wire: Box<dyn Wire>,
    /// What has arrived and is not yet taken.
    pub received: Vec<u8>,
}

impl Port {
    pub fn open(name: String) -> anyhow::Result<Self> {
        let wire: Box<dyn Wire> = match name.strip_prefix("socket://") {
            Some(address) => Box::new(connect(address).with_context(|| format!("cannot open {name}"))?),
            None => {
                Box::new(open_serial(&name).map_err(|it| anyhow!("cannot open {name}: {}", advice(&it)))?)
            }
        };
        Ok(Self { name, wire, received: Vec::new() })
    }

    pub fn send(&mut self, mut bytes: &[u8]) -> anyhow::Result<()> {
        let mut last_progress = Instant::now();
        while !bytes.is_empty() {
            match self.wire.write(bytes) {
                Ok(count @ 1..) => (bytes, last_progress) = (&bytes[count..], Instant::now()),
                Err(error) if !is_pause(&error) => return Err(self.lost()),
                _ if last_progress.elapsed() > PATIENCE => return Err(self.silent()),
                _ => {}
            }
        }
        Ok(())
    }

    /// Waits a moment for more to be `received`, and tells whether any came.
    pub fn receive(&mut self) -> anyhow::Result<bool> {
        let mut buffer = [0; 4096];
        match self.wire.read(&mut buffer) {
            Ok(count @ 1..) => {
                self.received.extend(&buffer[..count]);
                Ok(true)
            }
            Err(error) if is_pause(&error) => Ok(false),
            _ => Err(self.lost()),
        }
    }

    fn lost(&self) -> anyhow::Error {
        anyhow!("lost {}: the board was unplugged or has reset. Plug it in and try again", self.name)
    }

    pub fn silent(&self) -> anyhow::Error {
        anyhow!(
            "no MicroPython prompt answers on {}: check that this is the board's port, then reset the board \
             and try again",
            self.name
        )
    }
}

fn is_pause(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

fn loopback_address(text: &str) -> anyhow::Result<SocketAddr> {
    let address = text.parse::<SocketAddr>().ok().filter(|it| it.ip().is_loopback());
    address.context("a socket is written socket://127.0.0.1:N, and must be on this computer")
}

fn connect(address: &str) -> anyhow::Result<TcpStream> {
    let stream = TcpStream::connect_timeout(&loopback_address(address)?, PATIENCE);
    ensure!(stream.is_ok(), "nothing listens there. Start `ferrule serve`, and use the port that it prints");
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TURN))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    Ok(stream)
}

fn open_serial(name: &str) -> serialport::Result<impl Wire + use<>> {
    // A board with its own USB prints nothing until DTR is set. An ESP board is held in reset or sent to
    // its bootloader if only one of DTR and RTS is, so both are, as Linux does by itself.
    let mut port = serialport::new(name, BAUD_RATE).timeout(TURN).dtr_on_open(true).open_native()?;
    // A pty has no such lines.
    let _ = serialport::SerialPort::write_request_to_send(&mut port, true);
    // The lock that stays keeps other tools out. The terminal's own would outlast this process on a pty.
    #[cfg(unix)]
    port.set_exclusive(false)?;
    Ok(port)
}

fn advice(error: &serialport::Error) -> String {
    const BUSY: &str = "another program is using it. Close any REPL, Thonny or serial monitor and try again";
    const MISSING: &str = "there is no such port. Plug the board in, and see `ferrule device ports`";
    match error.kind() {
        // Windows gives one kind for both.
        serialport::ErrorKind::NoDevice if cfg!(windows) => format!("either {BUSY}; or {MISSING}"),
        serialport::ErrorKind::NoDevice | serialport::ErrorKind::Io(ErrorKind::WouldBlock) => BUSY.into(),
        serialport::ErrorKind::Io(ErrorKind::NotFound) => MISSING.into(),
        serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => {
            "you may not use it. Join the group that owns it (often dialout or uucp), and log in again".into()
        }
        _ => format!("{error}. `ferrule device ports` lists the serial ports"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_socket_is_on_this_computer() {
        assert!(loopback_address("127.0.0.1:2217").is_ok());
        for text in ["192.0.2.1:2217", "board.example:2217", "127.0.0.1", ""] {
            assert!(loopback_address(text).is_err(), "{text}");
        }
    }
}
