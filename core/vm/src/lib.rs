//! A MicroPython virtual machine with a board's word size, floats and heap. [`run`], [`repl()`] and [`serve`] are the ways in.

// `vm.to_int(value)` converts its argument, and takes the VM in order to raise.
#![allow(clippy::wrong_self_convention)]

include!(concat!(env!("OUT_DIR"), "/names.rs"));

#[macro_use]
mod code;
mod address_space;
mod clock;
pub mod debug;
mod fault;
mod frozen;
mod heap;
mod import;
mod interpreter;
mod modules;
mod native;
mod objects;
mod profile;
mod protocol;
mod qstr;
mod repl;
mod types;
mod value;
mod vm;

use std::ops::RangeInclusive;
use std::time::Duration;

use ferrule_compiler::{CompileError, Mode, mpy};
use ferrule_machine::{Host, PartView, Stream};
pub use ferrule_machine::{NativeCode, RunOptions, TracebackEntry, Uncaught};

use crate::interpreter::{Resume, Wait};
pub use crate::profile::report as profiling;
use crate::protocol::Style;
pub use crate::repl::{repl, serve};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// The value of `sys.version`.
const VERSION: &str = "3.4.0; MicroPython v1.29.0 on Ferrule";

/// The stack that a thread needs for [`run`]. Built-ins that call back into Python nest on it.
pub const STACK_BYTES: usize = 256 << 20;

/// The sizes that a heap may have.
pub const HEAP_LIMITS: RangeInclusive<u32> = 4 << 10..=192 << 20;

pub type Outcome = ferrule_machine::Outcome<CompileError>;

/// Runs a script on a freshly started board, and again after each reset. One whose name ends in `.mpy` is compiled already.
pub fn run(options: &RunOptions, source: &[u8], host: Box<dyn Host>) -> Outcome {
    run_and_profile(options, source, host, false).0
}

/// As [`run`], and gives how the parts look at the end, and with `is_profiled` what took the heap and the time.
pub fn run_and_profile(
    options: &RunOptions,
    source: &[u8],
    host: Box<dyn Host>,
    is_profiled: bool,
) -> (Outcome, Vec<PartView>, Option<profiling::Profile>) {
    let mut vm = Vm::new(options, host).with_parts(options);
    vm.profiler = is_profiled.then(Box::default);
    let (outcome, mut vm) = run_on(vm, options, source, Resume::Boot);
    (outcome, vm.machine.part_views(), vm.finish_profile())
}

fn run_on(mut vm: Vm, options: &RunOptions, source: &[u8], mut from: Resume) -> (Outcome, Vm) {
    loop {
        let outcome = match std::mem::take(&mut from) {
            Resume::Boot => {
                let result = start_script(&mut vm, options, source);
                end_script(&mut vm, options, result)
            }
            Resume::Script(place) => {
                let result = vm.resume_main_thread(place).map(|_| Outcome::Finished);
                end_script(&mut vm, options, result)
            }
            Resume::LivingOn(outcome) => live_on(&mut vm, outcome),
        };
        if vm.is_abandoned() {
            return (outcome, vm);
        }
        let outcome = vm.report_fault(Stream::Stderr).unwrap_or(outcome);
        vm.close_files(|_, _| true);
        vm.show_parts();
        vm.show_vitals(Duration::ZERO);
        if !options.starts_again(&vm.machine, vm.host.as_mut()) {
            return (outcome, vm);
        }
        vm = vm.hard_reset(options);
    }
}

fn start_script(vm: &mut Vm, options: &RunOptions, source: &[u8]) -> Res<Outcome> {
    vm.boot(options).and_then(|()| {
        vm.debug_boot()?;
        let started = if mpy::is_named(&options.script_name) {
            vm.scoped(|vm| vm.begin_mpy(source, vm.locals))
        } else {
            match vm.try_compile(source, &options.script_name, Mode::File) {
                Ok(module) => vm.scoped(|vm| vm.begin_module(module, vm.locals, vm.locals)),
                Err(error) => {
                    let raised = vm.compile_exception(&error, &options.script_name);
                    vm.report(raised);
                    return Ok(Outcome::NotCompiled(error));
                }
            }
        };
        vm.heap.drop_temporaries(0);
        vm.run_main_thread(started).map(|_| Outcome::Finished)
    })
}

fn end_script(vm: &mut Vm, options: &RunOptions, result: Res<Outcome>) -> Outcome {
    let halted = result == Err(Raised::HALT);
    // Ctrl-C is meant for the whole run, and not only for its script.
    let stopped =
        halted || matches!(result, Err(raised) if vm.is_instance(raised.0, types::KEYBOARD_INTERRUPT));
    let outcome = result.unwrap_or_else(|raised| vm.report(raised));
    vm.debug_script_end(&outcome);
    if !stopped && options.lives_on() {
        live_on(vm, outcome)
    } else if halted {
        outcome
    } else {
        exit(vm, outcome)
    }
}

fn live_on(vm: &mut Vm, outcome: Outcome) -> Outcome {
    if vm.wait_here(Wait::AllThreads).is_ok() { exit(vm, outcome) } else { outcome }
}

fn exit(vm: &mut Vm, outcome: Outcome) -> Outcome {
    vm.run_exit_function().map_or_else(|raised| vm.report(raised), |()| outcome)
}

impl Vm {
    /// Does what the board does with an exception that nothing caught.
    fn report(&mut self, raised: Raised) -> Outcome {
        self.report_to(Stream::Stderr, raised)
    }

    fn report_to(&mut self, stream: Stream, raised: Raised) -> Outcome {
        if raised == Raised::HALT || self.debug_uncaught(raised.0).is_err() {
            return Outcome::Finished;
        }
        let exception = self.keep(raised.0);
        self.heap.change_policy(|policy| policy.locks = 0);
        let mut out = Vec::new();
        // An exception whose own `__str__` fails is reported as far as it goes.
        let outcome = if self.is_instance(exception, types::SYSTEM_EXIT) {
            match self.exception_value(exception) {
                Value::NONE => Outcome::Exited(0),
                code if let Ok(code) = self.to_wrapped_int(code) => Outcome::Exited(code & 0xff),
                message => {
                    _ = self.print(&mut out, message, Style::Str);
                    out.push(b'\n');
                    Outcome::Exited(1)
                }
            }
        } else {
            let frames = self.print_traceback_frames(&mut out, exception);
            let start = out.len();
            _ = self.print_exception_summary(&mut out, exception);
            let message = String::from_utf8_lossy(&out[start..]).into_owned();
            out.push(b'\n');
            Outcome::Raised(Uncaught { frames, message })
        };
        self.host.write(stream, &out);
        outcome
    }
}
