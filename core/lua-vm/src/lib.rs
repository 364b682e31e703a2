//! A Lua 5.1 virtual machine that behaves as `lua5.1` does. [`run`] is the way in.

// `vm.to_text(value)` converts its argument, and takes the VM in order to allocate.
#![allow(clippy::wrong_self_convention)]

mod clock;
mod errors;
mod heap;
mod interpreter;
mod library;
mod load;
mod metamethods;
mod native;
mod nodemcu;
mod number;
mod stack;
mod table;
mod value;
mod vm;

use ferrule_machine::{Host, PartView, RunOptions, Stream, TracebackEntry, Uncaught};

use crate::load::LoadError;
use crate::value::Value;
use crate::vm::{Res, Vm};

pub type Outcome = ferrule_machine::Outcome<ferrule_lua::Error>;

/// The heap of standard Lua, which has no limit of its own. This one keeps a runaway program from filling the host.
pub const DEFAULT_HEAP_BYTES: u32 = 2 << 30;

/// Runs a script, which may be precompiled, on a freshly started board. Gives how the parts look at the end.
pub fn run(options: &RunOptions, source: &[u8], mut host: Box<dyn Host>) -> (Outcome, Vec<PartView>) {
    let machine = options.machine(host.as_mut()).with_parts(host.as_mut(), &options.parts);
    if options.board.runs_nodemcu() {
        return nodemcu::run(options, source, machine, host);
    }
    let mut vm = Vm::new(options, machine, host);
    let outcome = vm.run_script(options, source).and_then(|outcome| vm.finalize_all().map(|()| outcome));
    library::io::close_all(&mut vm);
    vm.show_end();
    (outcome.unwrap_or(vm.exit_code.map_or(Outcome::Finished, Outcome::Exited)), vm.machine.part_views())
}

impl Vm {
    /// It fails only to halt.
    fn run_script(&mut self, options: &RunOptions, source: &[u8]) -> Res<Outcome> {
        let name = format!("@{}", options.script_name);
        let script = match self.load(ferrule_lua::skip_shebang(source), name.as_bytes()) {
            Ok(script) => script,
            Err(error) => {
                let message = error.message(name.as_bytes());
                self.print_error(&message);
                return Ok(match error {
                    LoadError::Source(error) => Outcome::NotCompiled(error),
                    _ => Outcome::Raised(Uncaught {
                        frames: Vec::new(),
                        message: String::from_utf8_lossy(&message).into(),
                    }),
                });
            }
        };
        // In `lua5.1` a C function calls the script, and tracebacks end with it.
        let main = self.function(|vm| vm.call_pushed(vm.args().len() - 1, 0).map(|()| 0), &[]);
        let mut arguments = vec![script];
        arguments.extend(options.argv.iter().skip(1).map(|argument| self.string(argument)));
        self.depth -= 1;
        let print =
            |vm: &mut Vm, message: &[u8], traceback: &[u8]| vm.print_error(&[message, traceback].concat());
        Ok(self.call_and_report(main, &arguments, print)?.map_or(Outcome::Finished, Outcome::Raised))
    }

    /// Calls a function from outside all Lua code. `report` gets the message and the traceback of an error that nothing caught.
    pub(crate) fn call_and_report(
        &mut self,
        function: Value,
        arguments: &[Value],
        report: impl FnOnce(&mut Vm, &[u8], &[u8]),
    ) -> Res<Option<Uncaught>> {
        let len = self.stack.len();
        self.push(function);
        arguments.iter().for_each(|&argument| self.push(argument));
        let (mut frames, mut traceback) = (Vec::new(), Vec::new());
        let result = self.call_protected(arguments.len(), |vm, error| {
            frames.extend(vm.stack.frames().iter().filter_map(|frame| {
                let file = frame.closure()?.code.source.text().strip_prefix('@')?.to_owned();
                Some(TracebackEntry { file, line: frame.line()?, function: String::new() })
            }));
            if !vm.is_memory_error {
                traceback = [b"\n", &*library::debug::traceback(vm.stack.frames(), 0, 10)].concat();
            }
            Ok(error)
        })?;
        self.stack.truncate(len);
        let Err(error) = result else { return Ok(None) };
        let text = self.to_text(error);
        let message = text.map_or(&b"(error object is not a string)"[..], |text| text.bytes());
        if !error.is_nil() || self.board.runs_nodemcu() {
            report(self, message, if text.is_some() { &traceback } else { &[] });
        }
        // `error(message, 2)` blames a caller, and the message starts with its place.
        let mut message = String::from_utf8_lossy(message).into_owned();
        let place = |entry: &TracebackEntry| format!("{}:{}: ", entry.file, entry.line);
        if let Some(blamed) = frames.iter().rposition(|entry| message.starts_with(&place(entry))) {
            message.drain(..place(&frames[blamed]).len());
            frames.truncate(blamed + 1);
        }
        // The user asked for that one, so no line is at fault.
        if self.was_interrupted && message.ends_with("interrupted!") {
            frames.clear();
        }
        Ok(Some(Uncaught { frames, message }))
    }

    fn print_error(&mut self, message: &[u8]) {
        self.host.write(Stream::Stderr, &[b"lua: ", message, b"\n"].concat());
    }
}
