//! Finds boards from what the system knows of its ports. No port is opened: it may be somebody's modem.

use std::io::{self, Write};

use anyhow::{Context, bail};
use serde::Serialize;
use serialport::{SerialPortInfo, SerialPortType};

use super::{printable, tell};

pub const AUTO: &str = "auto";

#[derive(Debug, Serialize)]
struct Found {
    port: String,
    description: String,
    /// Whether its USB ids are those of MicroPython's firmware.
    micropython: bool,
}

impl From<SerialPortInfo> for Found {
    fn from(info: SerialPortInfo) -> Self {
        let SerialPortType::UsbPort(usb) = info.port_type else {
            return Self { port: info.port_name, description: "not on USB".into(), micropython: false };
        };
        let board = match (usb.vid, usb.pid) {
            (0x2e8a, 0x0005) => Some("MicroPython on a Pico or another RP2 board"),
            (0xf055, 0x9800..=0x980a) => Some("MicroPython on a pyboard or a similar board"),
            // An ESP board shares its ids with other firmware, or with any user of its USB adapter.
            _ => None,
        };
        let name = board.or(usb.product.as_deref()).unwrap_or("USB serial port");
        let description = format!("{name} ({:04x}:{:04x})", usb.vid, usb.pid);
        Self { port: info.port_name, description, micropython: board.is_some() }
    }
}

/// The boards come first.
fn find() -> anyhow::Result<Vec<Found>> {
    let ports = serialport::available_ports().context("cannot list the serial ports")?;
    // macOS lists each port twice, and `/dev/cu.*` is the one for calling out.
    let mut found: Vec<_> =
        ports.into_iter().filter(|it| !it.port_name.starts_with("/dev/tty.")).map(Found::from).collect();
    found.sort_by_key(|it| (!it.micropython, it.port.clone()));
    Ok(found)
}

/// `ferrule device ports`.
pub fn list(as_json: bool) -> anyhow::Result<()> {
    let found = find()?;
    if as_json {
        return Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&found)?)?);
    }
    if found.is_empty() {
        tell("There is no serial port. Plug the board in with a cable that carries data.");
    }
    for Found { port, description, .. } in found {
        writeln!(io::stdout(), "{port}  {}", printable(&description))?;
    }
    Ok(())
}

/// The port that `--device` stands for.
pub fn resolve(device: &str) -> anyhow::Result<String> {
    if device == AUTO { only_board(&find()?) } else { Ok(device.to_owned()) }
}

fn only_board(found: &[Found]) -> anyhow::Result<String> {
    let boards: Vec<_> = found.iter().filter(|it| it.micropython).map(|it| it.port.as_str()).collect();
    match boards[..] {
        [only] => Ok(only.to_owned()),
        [] => bail!(
            "no port is known to be a MicroPython board: plug one in with a cable that carries data, or \
             name its port with --device (`ferrule device ports` lists them)"
        ),
        _ => bail!("there are boards on {}: choose one with --device", boards.join(" and ")),
    }
}

#[cfg(test)]
mod tests {
    use serialport::UsbPortInfo;

    use super::*;

    fn usb(port: &str, vid: u16, pid: u16) -> Found {
        let info = UsbPortInfo { vid, pid, serial_number: None, manufacturer: None, product: None };
        SerialPortInfo { port_name: port.into(), port_type: SerialPortType::UsbPort(info) }.into()
    }

    #[test]
    fn auto_takes_only_the_one_known_board() {
        let (adapter, debug_probe) = (|| usb("A", 0x10c4, 0xea60), || usb("D", 0x2e8a, 0x000c));
        let (pico, pyboard) = (|| usb("P", 0x2e8a, 0x0005), || usb("Y", 0xf055, 0x9800));
        assert_eq!(only_board(&[adapter(), debug_probe(), pico()]).unwrap(), "P");
        assert!(only_board(&[adapter(), debug_probe()]).unwrap_err().to_string().contains("plug one in"));
        assert!(only_board(&[pico(), pyboard()]).unwrap_err().to_string().contains("P and Y"));
    }
}
