//! Joins this terminal, or these pipes, to a board that echoes and edits by itself.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use anyhow::{Context, ensure};

use super::session::{self, INTERRUPT, Session};
use super::tell;
pub use crate::repl::keyboard::LEAVING_KEYS;
use crate::repl::raw_mode::RawMode;
use crate::run::terminal::{Screen, write_or_exit};

/// So much goes to the board between two looks at what it sends, which its buffer can hold.
const KEYS_PER_TURN: usize = 64;

pub struct Console {
    keys: Receiver<Vec<u8>>,
    raw_mode: Option<RawMode>,
    screen: Option<Screen>,
    /// A carriage return that is printed only if no line feed follows it.
    holds_return: bool,
    last_key: u8,
}

impl Console {
    pub fn attach() -> anyhow::Result<Self> {
        let raw_mode = io::stdin().is_terminal().then(RawMode::enter);
        let raw_mode = raw_mode.transpose().context("cannot set up the terminal")?;
        let (sender, keys) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            let mut buffer = [0; KEYS_PER_TURN];
            while let Ok(count @ 1..) = io::stdin().read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        let screen = io::stdout().is_terminal().then(Screen::default);
        Ok(Self { keys, raw_mode, screen, holds_return: false, last_key: 0 })
    }

    pub fn is_typed(&self) -> bool {
        self.raw_mode.is_some()
    }

    /// What is waiting to be sent, with Enter for each line's end, or `None` once the input has ended.
    pub fn keys(&mut self) -> Option<Vec<u8>> {
        if session::take_ctrl_c() {
            return Some(vec![INTERRUPT]);
        }
        let keys = match self.keys.try_recv() {
            Ok(keys) => keys,
            Err(TryRecvError::Empty) => Vec::new(),
            Err(TryRecvError::Disconnected) => return None,
        };
        let translate = |key| match (std::mem::replace(&mut self.last_key, key), key) {
            (b'\r', b'\n') => None,
            (_, b'\n') => Some(b'\r'),
            _ => Some(key),
        };
        Some(keys.into_iter().filter_map(translate).collect())
    }

    /// Off a terminal, lines end as the simulated board's do.
    pub fn show(&mut self, bytes: &[u8]) {
        if let Some(screen) = &mut self.screen {
            return screen.print(bytes);
        }
        let mut plain = Vec::with_capacity(bytes.len() + 1);
        for &byte in bytes {
            if std::mem::replace(&mut self.holds_return, byte == b'\r') && byte != b'\n' {
                plain.push(b'\r');
            }
            plain.extend((byte != b'\r').then_some(byte));
        }
        write_or_exit(io::stdout(), &plain);
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.raw_mode.as_ref().inspect(|raw_mode| raw_mode.leave());
        if self.holds_return {
            write_or_exit(io::stdout(), b"\r");
        }
    }
}

/// `ferrule repl --device`. The last program's variables are still there.
pub fn repl(device: &str, in_editor: bool) -> anyhow::Result<ExitCode> {
    ensure!(
        in_editor || io::stdin().is_terminal(),
        "a board's prompt needs a terminal: use `ferrule run` for a script"
    );
    let mut session = Session::open(device)?;
    let mut console = Console::attach()?;
    tell(&format!("{}: Ctrl-D resets the board, Ctrl-X leaves", session.port.name));
    session.leave_raw()?;
    let port = &mut session.port;
    while let Some(keys) = console.keys()
        && !keys.iter().any(|key| LEAVING_KEYS.contains(key))
    {
        port.send(&keys)?;
        port.receive()?;
        console.show(&std::mem::take(&mut port.received));
    }
    console.show(b"\r\n");
    Ok(ExitCode::SUCCESS)
}
