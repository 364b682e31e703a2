//! The board's prompt. Like the firmware's, it is a protocol of bytes: keys come in, and echo and VT100
//! codes go out, so that any [`Host`] can carry it. Lines end in a bare line feed, as all output does.

mod complete;
mod keys;
mod line;
mod raw;
mod statement;

use ferrule_compiler::Mode;
use ferrule_machine::{Host, Stream};

pub(crate) use self::keys::{CTRL_C, CTRL_D};
pub(crate) use self::line::{Ending, History, Line};
use self::statement::Statement;
use crate::modules::files::mounts::FileKind;
use crate::objects::table;
use crate::qstr::Qstr;
use crate::value::{Raised, Res};
use crate::vm::Vm;
use crate::{Outcome, RunOptions, VERSION, types};

const SOURCE_NAME: &str = "<stdin>";

type Reader = fn(&mut Vm) -> Res<Option<u8>>;

/// Serves the prompt of a freshly started board until the input ends, or until a hosted one exits.
/// `options.script_name` is empty, as there is no script.
pub fn repl(options: &RunOptions, host: Box<dyn Host>) -> Outcome {
    power_on(options, host, Firmware::PromptOnly)
}

/// As [`repl`], with the rest of what a board does behind its serial port: `boot.py`, `main.py` and the raw REPL.
pub fn serve(options: &RunOptions, host: Box<dyn Host>) -> Outcome {
    power_on(options, host, Firmware::Whole)
}

fn power_on(options: &RunOptions, host: Box<dyn Host>, firmware: Firmware) -> Outcome {
    let mut vm = Vm::new(options, host).with_parts(options);
    let mut prompt = Prompt::Friendly;
    // After a fault the start scripts are skipped, as they may be its cause.
    let mut has_faulted = false;
    loop {
        let exit = vm.boot(options).and_then(|()| vm.serve_until_exit(firmware, has_faulted, &mut prompt));
        let exit = exit.unwrap_or_else(|raised| Exit::End(vm.report(raised)));
        vm.close_files(|_, _| true);
        has_faulted = vm.fault.is_some();
        if let Some(outcome) = vm.recover_from_fault(prompt) {
            return outcome;
        }
        match exit {
            Exit::End(_) if vm.machine.is_resetting => {
                (vm, prompt) = (vm.hard_reset(options), Prompt::Friendly)
            }
            Exit::End(outcome) => return outcome,
            Exit::SoftReset => vm = vm.soft_reset(options),
        }
    }
}

enum Exit {
    SoftReset,
    End(Outcome),
}

impl Exit {
    const FINISHED: Self = Self::End(Outcome::Finished);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Firmware {
    PromptOnly,
    Whole,
}

/// It outlasts a soft reset.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Prompt {
    Friendly,
    Raw,
}

impl Vm {
    /// The hardware, and what was typed, outlast the program's state.
    fn soft_reset(self, options: &RunOptions) -> Self {
        let Self { mut host, mut machine, modules, .. } = self;
        host.write(Stream::Stdout, b"MPY: soft reboot\n");
        machine.soft_reset();
        let mut vm = Self { machine, ..Self::new(options, host) };
        vm.modules.console = modules.console;
        vm
    }

    /// Reports a fault and resets the board, as its user would have to. A process ends instead.
    fn recover_from_fault(&mut self, prompt: Prompt) -> Option<Outcome> {
        self.fault.as_ref()?;
        let end = if prompt == Prompt::Raw { raw::END } else { &[] };
        self.say(end);
        let outcome = self.report_fault(Stream::Stdout);
        if self.board.hosted {
            return outcome;
        }
        self.say(b"A real board would have frozen. This one resets.\n");
        self.say(end);
        self.machine.is_resetting = true;
        None
    }

    fn serve_until_exit(&mut self, firmware: Firmware, has_faulted: bool, prompt: &mut Prompt) -> Res<Exit> {
        let mut exit = None;
        if firmware == Firmware::Whole && !has_faulted {
            exit = self.run_start_scripts(*prompt).or_else(|raised| self.handle_uncaught(raised))?;
        }
        if exit.is_none() {
            self.greet(*prompt);
        }
        loop {
            if let Some(exit) = exit {
                return self.run_exit_function().map(|()| exit);
            }
            // Nothing could be typed to unlock it.
            self.heap.change_policy(|policy| policy.locks = 0);
            self.heap.drop_temporaries(0);
            let served = match prompt {
                Prompt::Friendly => self.serve_entry(firmware, prompt),
                Prompt::Raw => self.serve_raw_entry(prompt),
            };
            exit = served.or_else(|raised| self.handle_uncaught(raised))?;
        }
    }

    /// An exception in `boot.py` skips `main.py`, and so does the raw REPL.
    fn run_start_scripts(&mut self, prompt: Prompt) -> Res<Option<Exit>> {
        self.run_start_script("boot.py")?;
        if prompt == Prompt::Friendly {
            self.run_start_script("main.py")?;
        }
        Ok(None)
    }

    fn run_start_script(&mut self, name: &str) -> Res<()> {
        if self.file_kind(name)? != Some(FileKind::File) {
            return Ok(());
        }
        let source = self.read_file(name)?;
        // A client cannot tell when the script begins, so a Ctrl-C that came a moment early stops it too.
        self.catch_interrupts(true);
        let result = if self.take_typed_interrupt() {
            Err(self.bare_error(types::KEYBOARD_INTERRUPT))
        } else {
            self.execute(&source, name, Mode::File)
        };
        self.catch_interrupts(false);
        result
    }

    fn handle_uncaught(&mut self, raised: Raised) -> Res<Option<Exit>> {
        if raised == Raised::HALT {
            return Err(raised);
        }
        if self.is_instance(raised.0, types::SYSTEM_EXIT) {
            return Ok(Some(if self.board.hosted {
                Exit::End(self.report(raised))
            } else {
                Exit::SoftReset
            }));
        }
        self.report_to(Stream::Stdout, raised);
        Ok(None)
    }

    fn greet(&mut self, prompt: Prompt) {
        if prompt == Prompt::Raw {
            return self.say(raw::BANNER);
        }
        let release = VERSION.split_once("; ").map_or(VERSION, |(_, release)| release);
        let machine = self.board.machine;
        self.say(format!("{release}; {machine}\nType \"help()\" for more information.\n").as_bytes());
    }

    fn say(&mut self, text: &[u8]) {
        self.host.write(Stream::Stdout, text);
    }

    /// Takes one statement, paste or control key, and acts on it.
    fn serve_entry(&mut self, firmware: Firmware, prompt: &mut Prompt) -> Res<Option<Exit>> {
        let mut line = Line::first(self.prompt(q!(ps1)));
        let ending = self.edit_line(&mut line)?;
        if ending != Ending::Enter {
            self.say(b"\n");
        }
        match ending {
            Ending::Enter if line.text().is_empty() => {}
            Ending::Enter => self.serve_statement(line)?,
            Ending::Control(keys::CTRL_A) if firmware == Firmware::Whole => {
                *prompt = Prompt::Raw;
                self.greet(*prompt);
            }
            Ending::Control(keys::CTRL_B) => self.greet(*prompt),
            Ending::Control(keys::CTRL_E) => self.serve_paste()?,
            Ending::Control(CTRL_D) if !self.board.hosted => return Ok(Some(Exit::SoftReset)),
            Ending::Control(CTRL_D) | Ending::EndOfInput => return Ok(Some(Exit::FINISHED)),
            Ending::Control(_) => {}
        }
        Ok(None)
    }

    /// `sys.ps1` or `sys.ps2`, which is empty unless it is a str.
    fn prompt(&mut self, name: Qstr) -> Vec<u8> {
        let prompt = table::map(self.modules.sys_variables).get_name(self, name);
        let text = prompt.filter(|&prompt| self.is_str(prompt)).and_then(|prompt| self.text_of(prompt));
        text.map_or_else(Vec::new, |text| self.mem.bytes(text).to_vec())
    }

    fn serve_statement(&mut self, mut line: Line) -> Res<()> {
        let mut statement = Statement::default();
        statement.add(line.text());
        while statement.is_unfinished() {
            self.check_typed_length(statement.text().len())?;
            line = line.next(self.prompt(q!(ps2)), statement.next_indent());
            match self.edit_line(&mut line)? {
                Ending::Control(CTRL_C) => {
                    self.say(b"\n");
                    return Ok(());
                }
                Ending::Control(CTRL_D) => break,
                Ending::EndOfInput => {
                    self.say(b"\n");
                    break;
                }
                Ending::Enter | Ending::Control(_) => statement.add(line.text()),
            }
        }
        self.execute(statement.text(), SOURCE_NAME, Mode::Single)
    }

    fn serve_paste(&mut self) -> Res<()> {
        self.say(b"paste mode; Ctrl-C to cancel, Ctrl-D to finish\n=== ");
        let mut text = Vec::new();
        let last = loop {
            self.check_typed_length(text.len())?;
            match self.key_byte(true)? {
                None => break CTRL_D,
                Some(last @ (CTRL_C | CTRL_D)) => break last,
                Some(byte) => {
                    text.push(byte);
                    self.echo(&[byte]);
                    if byte == b'\n' {
                        self.say(b"=== ");
                    }
                }
            }
        };
        self.say(b"\n");
        if last == CTRL_C {
            return Ok(());
        }
        self.execute(&text, SOURCE_NAME, Mode::Paste)
    }

    fn execute(&mut self, source: &[u8], name: &str, mode: Mode) -> Res<()> {
        if mode != Mode::Single {
            let name = self.intern(name.as_bytes())?;
            self.store_variable(self.locals, q!(__file__), name.into())?;
        }
        let module = self.compile(source, name, mode)?;
        self.catch_interrupts(true);
        let started = self.scoped(|vm| vm.begin_module(module, vm.locals, vm.locals));
        let result = self.run_main_thread(started);
        self.catch_interrupts(false);
        // One that came too late for the statement still cancels what was typed before it.
        if self.host.take_interrupt() {
            self.modules.console.cancel_typed_ahead();
            // In `boot.py`, it must also keep `main.py` from starting.
            if mode == Mode::File && result.is_ok() {
                return Err(self.bare_error(types::KEYBOARD_INTERRUPT));
            }
        }
        result.map(drop)
    }

    /// The next byte, or `None` at the end of the input. At the prompt the board's time passes meanwhile,
    /// its threads run, and Ctrl-C is only a key.
    fn key_byte(&mut self, at_prompt: bool) -> Res<Option<u8>> {
        if !at_prompt {
            return self.tick().and_then(|()| self.typed_character());
        }
        self.byte_at_prompt(Self::typed_character)
    }

    fn byte_at_prompt(&mut self, read: Reader) -> Res<Option<u8>> {
        match read(self) {
            Err(raised)
                if raised != Raised::HALT && self.is_instance(raised.0, types::KEYBOARD_INTERRUPT) =>
            {
                Ok(Some(CTRL_C))
            }
            byte => byte,
        }
    }

    /// The board keeps what is typed in its heap.
    fn check_typed_length(&mut self, len: usize) -> Res<()> {
        if len > self.heap.total_bytes() { Err(self.out_of_memory(len)) } else { Ok(()) }
    }
}
