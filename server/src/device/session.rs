//! The host's side of the raw REPL, as MicroPython's `docs/reference/repl.rst` describes it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use ferrule_boards::Board;

use super::port::{PATIENCE, Port};
use super::{discovery, printable, tell};

pub const INTERRUPT: u8 = 0x03;
/// Ends code on its way to the board, and the output and the traceback on their way back.
pub const END: u8 = 0x04;
const WINDOW_IS_FREE: u8 = 0x01;
const ASK_FOR_PASTE: &[u8] = b"\x05A\x01";
/// Each begins with Ctrl-C, which ends a program, a paste or a half-typed line.
const ENTER_RAW: &[u8] = b"\x03\x03\x01";
const LEAVE_RAW: &[u8] = b"\x03\x02";
const RAW_BANNER: &[u8] = b"raw REPL; CTRL-B to exit\r\n>";

/// How long one try to reach a prompt may take.
const ATTEMPT: Duration = Duration::from_millis(500);
/// Without raw-paste nothing holds the sender back, so code goes in pieces that a board's buffer can hold.
const UNPACED_BYTES: usize = 128;
const UNPACED_GAP: Duration = Duration::from_millis(10);
/// No answer to Ferrule's own code is longer. A device that chatters without end is not a board.
const MAX_ANSWER_BYTES: usize = 1 << 20;

static CTRL_C_PRESSED: AtomicBool = AtomicBool::new(false);

/// Whether the process got Ctrl-C since the last call.
pub fn take_ctrl_c() -> bool {
    CTRL_C_PRESSED.swap(false, Ordering::Relaxed)
}

pub struct Identity {
    pub machine: String,
    platform: String,
    /// The format of the `.mpy` files that it loads, or 0.
    pub mpy_version: u8,
}

impl Identity {
    pub fn warn_unless(&self, expected: &Board) {
        if self.platform != expected.platform {
            tell(&format!("warning: this is {}, but the project is for {}", self.machine, expected.title));
        }
    }
}

/// A board at its raw prompt. Dropping this brings back the ordinary one, and releases the port.
pub struct Session {
    pub port: Port,
    /// Whether the board must be taken out of the raw REPL at the end.
    is_raw: bool,
}

impl Session {
    /// Interrupts whatever the board is doing, and takes over Ctrl-C.
    pub fn open(device: &str) -> anyhow::Result<Self> {
        let port = Port::open(discovery::resolve(device)?)?;
        ctrlc::set_handler(|| CTRL_C_PRESSED.store(true, Ordering::Relaxed))
            .context("cannot listen for Ctrl-C")?;
        let mut session = Self { port, is_raw: true };
        session.regain_prompt()?;
        Ok(session)
    }

    /// Works from any state, such as the one that a broken connection left.
    pub fn regain_prompt(&mut self) -> anyhow::Result<()> {
        let start = Instant::now();
        let mut attempt = ATTEMPT;
        while start.elapsed() < PATIENCE {
            self.port.received.clear();
            self.port.send(ENTER_RAW)?;
            if self.skip_past(RAW_BANNER, attempt)? {
                // That banner may have been an old one. Only this try can have asked for this word.
                let word = format!("{}-{}", std::process::id(), start.elapsed().as_nanos());
                self.port.send(format!("print('{word}')\x04").as_bytes())?;
                if self.skip_past(format!("OK{word}\r\n\x04\x04>").as_bytes(), attempt)? {
                    return Ok(());
                }
            }
            attempt += ATTEMPT;
        }
        Err(self.port.silent())
    }

    /// Ends the timers and threads of the last program, and frees its memory. `boot.py` runs, `main.py` not.
    pub fn soft_reset(&mut self) -> anyhow::Result<()> {
        self.port.send(&[END])?;
        if self.skip_past(RAW_BANNER, PATIENCE)? { Ok(()) } else { self.regain_prompt() }
    }

    /// The board's greeting and prompt are the next things that it sends.
    pub fn leave_raw(&mut self) -> anyhow::Result<()> {
        self.is_raw = false;
        self.port.send(LEAVE_RAW)
    }

    pub fn identify(&mut self) -> anyhow::Result<Identity> {
        let answer = self.execute(
            "import sys\nprint(sys.platform, getattr(sys.implementation, '_mpy', 0) & 255, \
             getattr(sys.implementation, '_machine', sys.platform))",
        )?;
        let [platform, version, machine] = answer.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return Err(self.garbled());
        };
        let mpy_version = version.parse().map_err(|_| self.garbled())?;
        Ok(Identity { machine: machine.into(), platform: platform.into(), mpy_version })
    }

    /// Runs a short piece of Ferrule's own code, and gives what it printed.
    pub fn execute(&mut self, code: &str) -> anyhow::Result<String> {
        self.start(code.as_bytes())?;
        let (output, traceback) = (self.take_until(&[END])?, self.take_until(&[END])?);
        self.take_until(b">")?;
        match String::from_utf8_lossy(&traceback).lines().last() {
            None => Ok(String::from_utf8_lossy(&output).into_owned()),
            Some("OSError: 28" | "OSError: [Errno 28] ENOSPC") => bail!("the board's flash is full"),
            Some(error) => bail!("the board says {}", printable(error)),
        }
    }

    /// Sends code that holds none of the raw REPL's keys. Its output is the next thing to be received.
    pub fn start(&mut self, code: &[u8]) -> anyhow::Result<()> {
        self.port.send(ASK_FOR_PASTE)?;
        match &self.take::<2>()? {
            b"R\x01" => return self.paste(code),
            b"R\x00" => {}
            // Old firmware takes the request for Ctrl-A, and this is the start of its banner.
            b"ra" => drop(self.take_until(&RAW_BANNER[2..])?),
            _ => return Err(self.garbled()),
        }
        for piece in code.chunks(UNPACED_BYTES) {
            self.port.send(piece)?;
            std::thread::sleep(UNPACED_GAP);
        }
        // With no code at all, the end would be a soft reset.
        self.port.send(&[b'\n', END])?;
        self.take_until(b"OK").map(drop)
    }

    fn paste(&mut self, code: &[u8]) -> anyhow::Result<()> {
        let window = usize::from(u16::from_le_bytes(self.take()?));
        if window == 0 {
            return Err(self.garbled());
        }
        for (index, piece) in code.chunks(window).enumerate() {
            // The first window comes with the size. Each later one is granted by a byte.
            if index > 0 {
                match self.take()? {
                    [WINDOW_IS_FREE] => {}
                    // The board has read enough to find an error, which it reports next.
                    [END] => return self.port.send(&[END]),
                    _ => return Err(self.garbled()),
                }
            }
            self.port.send(piece)?;
        }
        self.port.send(&[END])?;
        self.take_until(&[END]).map(drop)
    }

    pub fn garbled(&self) -> anyhow::Error {
        anyhow::anyhow!(
            "the answer on {} makes no sense: close other programs that use the port, check that boot.py \
             starts nothing that prints, and try again",
            self.port.name
        )
    }

    fn take<const COUNT: usize>(&mut self) -> anyhow::Result<[u8; COUNT]> {
        loop {
            if let Some(&bytes) = self.port.received.first_chunk() {
                self.port.received.drain(..COUNT);
                return Ok(bytes);
            }
            self.await_more()?;
        }
    }

    /// What comes before `ending`, which is taken too.
    pub fn take_until(&mut self, ending: &[u8]) -> anyhow::Result<Vec<u8>> {
        loop {
            if let Some(before) = self.split_at(ending) {
                return Ok(before);
            }
            self.await_more()?;
        }
    }

    fn await_more(&mut self) -> anyhow::Result<()> {
        if self.port.received.len() > MAX_ANSWER_BYTES {
            return Err(self.garbled());
        }
        let start = Instant::now();
        while !self.receive()? {
            if start.elapsed() > PATIENCE {
                return Err(self.port.silent());
            }
        }
        Ok(())
    }

    /// Tells whether `ending` came in time.
    fn skip_past(&mut self, ending: &[u8], limit: Duration) -> anyhow::Result<bool> {
        let start = Instant::now();
        while self.split_at(ending).is_none() {
            if start.elapsed() > limit {
                return Ok(false);
            }
            let surplus = self.port.received.len().saturating_sub(ending.len());
            self.port.received.drain(..surplus);
            self.receive()?;
        }
        Ok(true)
    }

    fn split_at(&mut self, ending: &[u8]) -> Option<Vec<u8>> {
        let received = &mut self.port.received;
        let at = received.windows(ending.len()).position(|it| it == ending)?;
        Some(received.drain(..at + ending.len()).take(at).collect())
    }

    fn receive(&mut self) -> anyhow::Result<bool> {
        ensure!(!take_ctrl_c(), "stopped by Ctrl-C");
        self.port.receive()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.is_raw {
            // Closing at once could discard the keys. If this fails, the port is gone.
            let _ = self.leave_raw().and_then(|()| self.skip_past(b">>> ", 4 * ATTEMPT));
        }
    }
}
