//! TLS on a socket that never blocks. As the boards' firmware does, it speaks version 1.2 only.

mod settings;

use std::io::{self, ErrorKind, Read, Write};

use rustls::{CertificateError, Connection, Error};
pub use settings::{TlsSettings, is_certificate, is_key};

use crate::Errno;

/// The errors that are TLS's own, with the numbers and names that the firmware shows.
pub const TLS_ERRORS: [(Errno, &str); 4] = [
    (ALERT, "MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE"),
    (CUT_OFF, "MBEDTLS_ERR_SSL_CONN_EOF"),
    (GARBLED, "MBEDTLS_ERR_SSL_INVALID_RECORD"),
    (MISCONFIGURED, "MBEDTLS_ERR_SSL_BAD_CONFIG"),
];
const ALERT: Errno = Errno(-0x7780);
const CUT_OFF: Errno = Errno(-0x7280);
const GARBLED: Errno = Errno(-0x7200);
const MISCONFIGURED: Errno = Errno(-0x5e80);

/// Why a certificate was refused. The firmware shows only the text.
pub const CERTIFICATE_FAULTS: [(Errno, &str); 4] = [
    (EXPIRED, "The certificate validity has expired"),
    (EARLY, "The certificate validity starts in the future"),
    (MISNAMED, "The certificate Common Name (CN) does not match with the expected CN"),
    (UNTRUSTED, "The certificate is not correctly signed by the trusted CA"),
];
const EXPIRED: Errno = Errno(-0x2701);
const EARLY: Errno = Errno(-0x2702);
const MISNAMED: Errno = Errno(-0x2703);
const UNTRUSTED: Errno = Errno(-0x2704);

const WOULD_BLOCK: Errno = Errno(11);
const RECORD_BYTES: usize = 16 << 10;

fn errno(error: Error) -> Errno {
    use CertificateError as C;
    match error {
        Error::InvalidCertificate(C::Expired | C::ExpiredContext { .. }) => EXPIRED,
        Error::InvalidCertificate(C::NotValidYet | C::NotValidYetContext { .. }) => EARLY,
        Error::InvalidCertificate(C::NotValidForName | C::NotValidForNameContext { .. }) => MISNAMED,
        Error::InvalidCertificate(_) => UNTRUSTED,
        Error::AlertReceived(_) => ALERT,
        _ => GARBLED,
    }
}

/// False if it would block. A wire's errors hold a board's number, whatever the computer is.
fn moved(outcome: io::Result<usize>) -> Result<bool, Errno> {
    match outcome.map_err(|error| error.raw_os_error().map_or(GARBLED, Errno)) {
        Err(WOULD_BLOCK) => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

#[derive(Debug)]
pub(crate) struct Session {
    connection: Connection,
    /// Whether reading would give bytes, or the end.
    is_readable: bool,
    has_ended: bool,
    /// The length of a write that was taken, but is not reported as done until it has all been sent.
    unreported: Option<usize>,
    failure: Option<Errno>,
}

impl Session {
    pub(crate) fn start(settings: &TlsSettings<'_>) -> Result<Self, Errno> {
        let connection = settings.connection().ok_or(MISCONFIGURED)?;
        Ok(Self { connection, is_readable: false, has_ended: false, unreported: None, failure: None })
    }

    /// Does all that can be done without waiting. A failure is final.
    pub(crate) fn pump(&mut self, wire: &mut (impl Read + Write)) -> Result<(), Errno> {
        if self.failure.is_none() {
            self.failure = self.exchange(wire).err();
        }
        self.failure.map_or(Ok(()), Err)
    }

    fn exchange(&mut self, wire: &mut (impl Read + Write)) -> Result<(), Errno> {
        loop {
            while self.connection.wants_write() && moved(self.connection.write_tls(wire))? {}
            let state = self.connection.process_new_packets().map_err(|error| {
                // The other end learns why, if it can be told at once.
                _ = self.connection.write_tls(wire);
                errno(error)
            })?;
            self.has_ended |= state.peer_has_closed();
            self.is_readable = state.plaintext_bytes_to_read() > 0 || self.has_ended;
            if self.has_ended && self.connection.is_handshaking() {
                return Err(CUT_OFF);
            }
            while self.connection.wants_write() && moved(self.connection.write_tls(wire))? {}
            if self.is_readable {
                return Ok(());
            }
            let read = self.connection.read_tls(wire);
            self.has_ended |= matches!(read, Ok(0));
            if !moved(read)? {
                return Ok(());
            }
        }
    }

    pub(crate) fn is_readable(&self) -> bool {
        self.is_readable
    }

    pub(crate) fn is_writable(&self) -> bool {
        !self.connection.is_handshaking() && !self.connection.wants_write()
    }

    pub(crate) fn has_output(&self) -> bool {
        self.connection.wants_write()
    }

    pub(crate) fn receive(
        &mut self,
        wire: &mut (impl Read + Write),
        target: &mut [u8],
    ) -> Result<usize, Errno> {
        self.pump(wire)?;
        match self.connection.reader().read(target) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Err(WOULD_BLOCK),
            // Many servers close without saying so, and the firmware takes that for the end too.
            count => Ok(count.unwrap_or(0)),
        }
    }

    /// After it would block, it must be called again with the same bytes.
    pub(crate) fn send(&mut self, wire: &mut (impl Read + Write), bytes: &[u8]) -> Result<usize, Errno> {
        self.pump(wire)?;
        if self.unreported.is_none() && self.is_writable() {
            let record = &bytes[..bytes.len().min(RECORD_BYTES)];
            self.unreported = Some(self.connection.writer().write(record).map_err(|_| GARBLED)?);
            self.pump(wire)?;
        }
        let is_sent = self.is_writable();
        self.unreported.take_if(|_| is_sent).map(|count| count.min(bytes.len())).ok_or(WOULD_BLOCK)
    }

    /// As the firmware names it.
    pub(crate) fn cipher(&self) -> Option<String> {
        Some(self.connection.negotiated_cipher_suite()?.suite().as_str()?.replace('_', "-"))
    }

    pub(crate) fn peer_certificate(&self) -> Option<Vec<u8>> {
        Some(self.connection.peer_certificates()?.first()?.to_vec())
    }
}
