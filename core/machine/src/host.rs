//! Everything a run takes from, or gives to, the computer it runs on.

use std::io;
use std::time::Duration;

use crate::{FileResult, Files, FlashFolder, Network, PartInput, PartView, Pin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// At least one byte.
    Bytes(Vec<u8>),
    End,
    /// Ctrl-C came first. It stays pending for [`Host::take_interrupt`].
    Interrupted,
}

/// A pin's level after a program changed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PinChange {
    pub gpio: u8,
    pub high: bool,
    /// Simulated time since the run began.
    pub at: Duration,
}

/// The state of a run at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Vitals<'a> {
    /// Simulated time since the run began.
    pub at: Duration,
    /// How long the program is about to sleep.
    pub wait: Duration,
    /// In bytes, with the garbage that has yet to be collected.
    pub heap_used: usize,
    pub heap_total: usize,
    pub pins: &'a [Pin],
}

/// The one way in and out of a run, so that a run can be tested, recorded and replayed.
pub trait Host {
    /// Takes the program's output. It may be held back until the next poll, sleep or read.
    fn write(&mut self, stream: Stream, bytes: &[u8]);

    /// As [`Host::write`], for bytes whose line feeds a serial port must not turn into CR LF.
    fn write_exact(&mut self, bytes: &[u8]) {
        self.write(Stream::Stdout, bytes);
    }

    /// Shows what was held back.
    fn show_all(&mut self) {}

    /// Waits for typed input.
    fn read_input(&mut self) -> Input;

    /// What [`Host::read_input`] would give, if it would not wait.
    fn poll_input(&mut self) -> Option<Input>;

    /// Whether typed text already shows, as on a terminal. If not, `input()` echoes it as a board does.
    fn echoes_input(&self) -> bool;

    /// Whether Ctrl-C was pressed since the last call. Called thousands of times a second.
    fn take_interrupt(&mut self) -> bool;

    /// Whether that interrupt ends the run, whatever the program would do about it.
    fn ends_run(&mut self) -> bool {
        false
    }

    /// Whether a debugger wants the run's attention. That cuts sleeps and waits for input short, as Ctrl-C does.
    fn is_nudged(&mut self) -> bool {
        false
    }

    /// Says whether code runs that Ctrl-C should interrupt. At the prompt it is a byte of input instead,
    /// where the host can tell the two apart.
    fn set_interruptible(&mut self, _: bool) {}

    /// Waits in real time and returns the time waited, which is less if Ctrl-C is pending.
    fn sleep(&mut self, duration: Duration) -> Duration;

    /// Real time since the Unix epoch.
    fn now(&mut self) -> Duration;

    /// A hosted board's files, or the project's, which a simulated board only reads.
    fn files(&mut self) -> &mut dyn Files;

    /// Where a simulated board's writes are kept, if anywhere.
    fn flash_folder(&mut self) -> Option<&mut FlashFolder>;

    /// The only way to a socket or a name server.
    fn network(&mut self) -> Option<Network> {
        None
    }

    /// A variable of the environment, for a hosted board.
    fn variable(&mut self, name: &str) -> Option<String> {
        std::env::var_os(name).map(|text| text.to_string_lossy().into_owned())
    }

    /// Bytes that nobody can predict, for a hosted board.
    fn fill_random(&mut self, target: &mut [u8]) -> FileResult {
        Ok(getrandom::fill(target).map_err(|_| io::Error::from(io::ErrorKind::Unsupported))?)
    }

    fn pin_changed(&mut self, change: PinChange);

    /// The level of a pin that is no output has changed, or may have. The edges of PWM are left out.
    fn pin_sensed(&mut self, _: PinChange) {}

    /// PWM has taken a pin, or may have changed what it does there.
    fn wave_changed(&mut self, _: &crate::Wave) {}

    /// Asked at each poll, and before a sleep of `wait`. Measuring takes a pass over the heap's table.
    fn wants_vitals(&mut self, _wait: Duration) -> bool {
        false
    }

    /// Called when they are wanted, and at the end of a run.
    fn show_vitals(&mut self, _: &Vitals<'_>) {}

    /// How a part looks: once at the start, then at a poll, a sleep or the end if it has changed.
    fn part_changed(&mut self, _: &PartView) {}

    /// What someone did to a part. Called at each poll and after each sleep, which an input should cut short.
    fn take_part_input(&mut self) -> Option<PartInput> {
        None
    }
}
