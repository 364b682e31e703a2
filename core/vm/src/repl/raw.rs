//! The raw REPL and its raw-paste mode, through which tools such as mpremote run code.

use ferrule_compiler::Mode;

use super::keys::{CTRL_A, CTRL_B, CTRL_C, CTRL_D, CTRL_E};
use super::{Exit, Prompt};
use crate::types;
use crate::value::{Raised, Res};
use crate::vm::Vm;

pub(super) const BANNER: &[u8] = b"raw REPL; CTRL-B to exit\n";
/// How many bytes a client may send for each [`MORE`].
const WINDOW: u16 = 128;
const MORE: &[u8] = &[CTRL_A];
/// Ends a paste, a command's output, and its traceback.
pub(super) const END: &[u8] = &[CTRL_D];

/// Code on its way in. What the heap could not hold is only counted, so that the client stays in step.
#[derive(Default)]
struct Command {
    text: Vec<u8>,
    len: usize,
}

impl Command {
    fn push(&mut self, byte: u8, limit: usize) {
        self.len += 1;
        if self.len <= limit {
            self.text.push(byte);
        }
    }
}

impl Vm {
    /// Takes one command or control key, and acts on it.
    pub(super) fn serve_raw_entry(&mut self, prompt: &mut Prompt) -> Res<Option<Exit>> {
        self.say(b">");
        let mut command = Command::default();
        let result = loop {
            match (self.byte_at_prompt(Self::typed_byte)?, &command.text[..]) {
                (None, _) => return Ok(Some(Exit::FINISHED)),
                (Some(CTRL_A), [CTRL_E, b'A']) => break self.serve_raw_paste(),
                (Some(CTRL_A), [CTRL_E, _]) => {
                    self.say(b"R\0");
                    return Ok(None);
                }
                (Some(key @ (CTRL_A | CTRL_B)), _) => {
                    if key == CTRL_B {
                        self.say(b"\n");
                        *prompt = Prompt::Friendly;
                    }
                    self.greet(*prompt);
                    return Ok(None);
                }
                (Some(CTRL_C), _) => command = Command::default(),
                (Some(CTRL_D), []) => {
                    self.say(b"OK\n");
                    return Ok(Some(Exit::SoftReset));
                }
                (Some(CTRL_D), _) => {
                    self.say(b"OK");
                    break self.run_command(&command);
                }
                (Some(byte), _) => command.push(byte, self.heap.total_bytes()),
            }
        };
        // A board that resets says no more.
        if result == Err(Raised::HALT) {
            return Err(Raised::HALT);
        }
        self.say(END);
        let exit = result.map_or_else(|raised| self.handle_uncaught(raised), |()| Ok(None));
        self.say(END);
        exit
    }

    fn serve_raw_paste(&mut self) -> Res<()> {
        // The window's size grants one window, and a second follows at once.
        self.host.write_exact(&[b"R\x01", &WINDOW.to_le_bytes(), MORE].concat());
        let mut command = Command::default();
        let last = loop {
            match self.byte_at_prompt(Self::typed_byte)?.unwrap_or(CTRL_C) {
                last @ (CTRL_C | CTRL_D) => break last,
                byte => command.push(byte, self.heap.total_bytes()),
            }
            if command.len.is_multiple_of(WINDOW.into()) {
                self.say(MORE);
            }
        };
        self.say(END);
        if last == CTRL_C {
            return Err(self.bare_error(types::KEYBOARD_INTERRUPT));
        }
        self.run_command(&command)
    }

    fn run_command(&mut self, command: &Command) -> Res<()> {
        self.check_typed_length(command.len)?;
        self.execute(&command.text, super::SOURCE_NAME, Mode::File)
    }
}
