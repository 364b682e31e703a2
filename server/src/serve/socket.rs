//! The board on a loopback TCP port. It has one client at a time, and the next waits for its turn.

use std::io::{self, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Port, forward};
use crate::run::inbox::Inbox;

/// mpremote holds back the second half of a command until the first is acknowledged, which the system would
/// put off for 40 ms in the hope of a reply.
struct Acknowledging<'a>(&'a TcpStream);

impl io::Read for Acknowledging<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        #[cfg(target_os = "linux")]
        std::os::linux::net::TcpStreamExt::set_quickack(self.0, true)?;
        self.0.read(target)
    }
}

/// Port 0 stands for any free one.
pub fn open(number: u16, inbox: Inbox) -> io::Result<Port> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, number))?;
    let address = format!("socket://{}", listener.local_addr()?);
    let newest: Arc<Mutex<Option<Arc<TcpStream>>>> = Arc::default();
    let listening = newest.clone();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten().map(Arc::new) {
            // Replies are small, and the client waits for each.
            _ = client.set_nodelay(true);
            // One that has finished sending may still read, until the next comes.
            let earlier = newest.lock().unwrap_or_else(PoisonError::into_inner).replace(client.clone());
            earlier.inspect(|earlier| _ = earlier.shutdown(Shutdown::Both));
            forward(Acknowledging(&client), &inbox);
        }
    });
    let transmit = move |bytes: &[u8]| {
        let client = listening.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(mut client) = client.as_deref() {
            _ = client.write_all(bytes);
        }
    };
    Ok(Port { address, transmit: Box::new(transmit) })
}
