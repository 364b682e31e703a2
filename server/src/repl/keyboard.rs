//! The console of a prompt that a person types at: each key goes to the board as it is pressed.

use std::io::{self, BufRead};

use ferrule_boards::Board;
use ferrule_machine::Stream;

use super::raw_mode::RawMode;
use crate::run::host::Console;
use crate::run::inbox::Inbox;
use crate::run::pins::Pin;
use crate::run::terminal::{Screen, write_or_exit};

/// Ctrl-X and Ctrl-], as in mpremote. The board never sees them, so they work whatever it is doing.
pub const LEAVING_KEYS: [u8; 2] = [0x18, 0x1d];
/// Also takes the status line away.
const FRESH_LINE: &[u8] = b"\n\x1b[J";

pub struct Keyboard {
    screen: Screen,
    raw_mode: Option<RawMode>,
}

impl Keyboard {
    /// Takes over standard input, and puts the terminal back as it was at the end.
    pub fn attach(board: &Board, inbox: Inbox, raw_mode: Option<RawMode>) -> Self {
        let ctrl_d = if board.hosted { "Ctrl-D or Ctrl-X leaves" } else { "Ctrl-D resets it, Ctrl-X leaves" };
        write_or_exit(io::stdout(), format!("\x1b[2m{}: {ctrl_d}\x1b[0m\n", board.title).as_bytes());
        let to_restore = raw_mode.clone();
        std::thread::spawn(move || {
            forward_keys(&inbox);
            to_restore.inspect(RawMode::leave);
            // Held to the end, so that nothing follows.
            let mut stdout = io::stdout().lock();
            write_or_exit(&mut stdout, FRESH_LINE);
            std::process::exit(0);
        });
        Self { screen: Screen::default(), raw_mode }
    }
}

/// Until the user leaves or the terminal is closed.
fn forward_keys(inbox: &Inbox) {
    let mut stdin = io::stdin().lock();
    while let Ok(keys @ [_, ..]) = stdin.fill_buf()
        && !keys.iter().any(|key| LEAVING_KEYS.contains(key))
    {
        inbox.deliver_keys(keys);
        let count = keys.len();
        stdin.consume(count);
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.raw_mode.as_ref().inspect(|raw_mode| raw_mode.leave());
    }
}

impl Console for Keyboard {
    fn show_output(&mut self, _: Stream, bytes: &[u8]) {
        self.screen.print(bytes);
    }

    fn show_pins(&mut self, pins: &[Pin]) {
        self.screen.show_pins(pins);
    }

    /// Keys come unasked.
    fn request_input(&mut self) {}

    fn echoes_input(&self) -> bool {
        false
    }
}
