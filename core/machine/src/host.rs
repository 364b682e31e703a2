//! Everything a run takes from, or gives to, the computer it runs on.

use std::io;
use std::time::Duration;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
}

/// A pin's level after a program changed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PinChange {
    pub gpio: u8,
    pub high: bool,
    /// Simulated time since the run began.
    pub at: Duration,
}

/// The one way in and out of a run, so that a run can be tested, recorded and replayed.
///
/// Paths are the board's own: `/` separates, and on a simulated board `/` is the project folder.
pub trait Host {
    /// Takes the program's output. It may be held back until the next poll, sleep or read.
    fn write(&mut self, stream: Stream, bytes: &[u8]);

    /// Waits for typed input.
    fn read_input(&mut self) -> Input;

    /// Whether typed text already shows, as on a terminal. If not, `input()` echoes it as a board does.
    fn echoes_input(&self) -> bool;

    /// Whether Ctrl-C was pressed since the last call. Called thousands of times a second.
    fn take_interrupt(&mut self) -> bool;

    /// Waits in real time and returns the time waited, which is less if Ctrl-C is pending.
    fn sleep(&mut self, duration: Duration) -> Duration;

    /// Real time since the Unix epoch.
    fn now(&mut self) -> Duration;

    fn file_kind(&mut self, path: &str) -> Option<FileKind>;

    fn read_file(&mut self, path: &str) -> io::Result<Vec<u8>>;

    fn pin_changed(&mut self, change: PinChange);
}
