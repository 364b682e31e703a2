//! NodeMCU's firmware for the ESP8266 and the ESP32: its modules, its main loop and its restarts.

mod adc;
mod arguments;
mod bit;
mod dht;
mod encoder;
mod events;
mod file;
mod gpio;
mod i2c;
mod ledc;
mod modules;
mod node;
mod pixels;
mod pwm;
mod rtc;
mod sjson;
mod tmr;
mod uart;
mod values;
mod wifi;
mod ws2812;

use std::collections::BTreeMap;
use std::time::Duration;

use ferrule_boards::Port;
use ferrule_machine::{Host, Machine, PartView, ResetCause, RunOptions, Stream, Uncaught};

use crate::value::Value;
use crate::vm::{Res, Root, Unwind, Vm};
use crate::{Outcome, library};

/// How long the ESP8266's SDK lets one task run.
const WATCHDOG_TIME: Duration = Duration::from_millis(3200);

#[derive(Clone, Copy)]
enum Shutdown {
    Restart,
    /// Without a time, only a pin can end it.
    Sleep(Option<Duration>),
}

#[derive(Default)]
pub(crate) struct Firmware {
    /// What the libraries take of the heap. On a board they are in flash. `None` in standard Lua.
    library_bytes: Option<usize>,
    /// The metatables, by the editor's names for the types.
    types: BTreeMap<&'static str, Root>,
    events: events::Events,
    /// What the program has asked to happen when the running code ends.
    shutdown: Option<Shutdown>,
    on_error: Option<Root>,
    /// The error in a callback that ended the run.
    panic: Option<Uncaught>,
    /// `None` on the ESP32, and once it has been reported.
    watchdog_due: Option<Duration>,
    pins: gpio::Pins,
    duties: pwm::Duties,
    ledc: ledc::Ledc,
    analog: adc::Analog,
    uarts: uart::Uarts,
    buses: i2c::Buses,
    wifi: wifi::Wifi,
    last_file: Option<Root>,
    json_null: Option<Root>,
    noise: u64,
}

/// Runs a script and then its callbacks, and all again after each restart.
pub(crate) fn run(
    options: &RunOptions,
    source: &[u8],
    mut machine: Machine,
    mut host: Box<dyn Host>,
) -> (Outcome, Vec<PartView>) {
    let mut kept = Default::default();
    loop {
        let mut vm = Vm::new(options, machine, host);
        vm.boot(options);
        (vm.firmware.uarts.console, vm.firmware.noise) = kept;
        let outcome = vm.run_until_shutdown(options, source);
        library::io::close_all(&mut vm);
        // It fails only if the run ends first.
        _ = vm.follow_shutdown(options);
        vm.show_end();
        if !options.starts_again(&vm.machine, vm.host.as_mut()) {
            return (outcome, vm.machine.part_views());
        }
        kept = (std::mem::take(&mut vm.firmware.uarts.console), vm.firmware.noise);
        vm.renew_budget();
        host = vm.host;
        machine = vm.machine.hard_reset(host.as_mut());
    }
}

impl Vm {
    fn is_esp8266(&self) -> bool {
        self.board.port == Port::Esp8266
    }

    fn boot(&mut self, options: &RunOptions) {
        modules::install(self);
        file::start_beside_script(self, options);
        self.firmware.analog.measures_supply = self.machine.retained.measures_supply;
        self.firmware.watchdog_due = self.is_esp8266().then(|| self.uptime() + WATCHDOG_TIME);
        self.mark_and_sweep(&[]);
        self.firmware.library_bytes = Some(self.heap.used());
        self.heap.limit = self.heap.used().saturating_add(options.heap_bytes as usize / 2 * 3);
        self.heap.plan_collection(0);
    }

    /// The bytes that the program uses, and those that it may. The heap counts them as a 64-bit Lua would, whose
    /// objects are about half as large again as a board's.
    pub(crate) fn heap_use(&self) -> (usize, usize) {
        let on_board = |bytes: usize| match self.firmware.library_bytes {
            Some(library) => bytes.saturating_sub(library) / 3 * 2,
            None => bytes,
        };
        (on_board(self.heap.used()), on_board(self.heap.limit))
    }

    /// As on a board, the callbacks that a failed script had set up still run.
    fn run_until_shutdown(&mut self, options: &RunOptions, source: &[u8]) -> Outcome {
        let Ok(outcome) = self.run_script(options, source) else { return Outcome::Finished };
        if options.lives_on() {
            // Whatever ends it has left its mark in the firmware's state.
            _ = self.serve_events();
        }
        self.firmware.panic.take().map_or(outcome, Outcome::Raised)
    }

    fn shut_down(&mut self, how: Shutdown, at_once: bool) -> Res<usize> {
        self.firmware.shutdown = Some(how);
        if at_once { Err(Unwind::Halt) } else { Ok(0) }
    }

    fn follow_shutdown(&mut self, options: &RunOptions) -> Res<()> {
        match self.firmware.shutdown.filter(|_| !self.was_interrupted) {
            Some(Shutdown::Restart) => self.machine.request_reset(ResetCause::Requested),
            Some(Shutdown::Sleep(time)) if !options.lives_on() || self.sleep_deeply(time)? => {
                self.machine.request_reset(ResetCause::DeepSleep);
            }
            _ => {}
        }
        Ok(())
    }

    /// An error goes to the program's `node.setonerror`, or else ends the run.
    fn call_or_panic(&mut self, function: Value, arguments: &[Value]) -> Res<()> {
        let mut is_handled = false;
        let uncaught = self.call_and_report(function, arguments, |vm, message, traceback| {
            let handler = vm.firmware.on_error.as_ref().map(Root::get);
            match handler.filter(|&handler| handler != function) {
                _ if vm.was_interrupted => is_handled = true,
                Some(handler) => {
                    let text = vm.string([message, traceback].concat());
                    vm.post(events::HIGH, handler, &[text]);
                    is_handled = true;
                }
                None => vm.host.write(Stream::Stderr, &[message, traceback, b"\n"].concat()),
            }
        })?;
        let Some(uncaught) = uncaught.filter(|_| !is_handled) else { return Ok(()) };
        (self.firmware.panic, self.firmware.shutdown) = (Some(uncaught), None);
        Err(Unwind::Halt)
    }

    fn feed_watchdog(&mut self) {
        self.firmware.watchdog_due = self.firmware.watchdog_due.map(|_| self.uptime() + WATCHDOG_TIME);
    }

    /// The time that code takes is only a guess, so the run goes on.
    pub(crate) fn check_watchdog(&mut self) {
        if self.firmware.watchdog_due.is_some_and(|due| due <= self.uptime()) {
            self.firmware.watchdog_due = None;
            self.remark(
                "The ESP8266's watchdog would reset the board here: this code has run for over 3 seconds without \
                 returning. Let a timer or node.task.post do the work in pieces.",
            );
        }
    }

    /// Tells the user what the board itself would not, with the place if Lua code runs.
    fn remark(&mut self, text: &str) {
        let place = self.stack.frames().iter().rev().find_map(|frame| frame.place()).unwrap_or_default();
        self.host.write(Stream::Stderr, &[&place, text.as_bytes(), b"\n"].concat());
    }

    fn not_simulated(&mut self, what: &str) -> Unwind {
        self.error(format!("{what} is not simulated"))
    }
}
