//! The VM's [`Host`]: batches what a program does for a console, and gives it input, time and files.

use std::time::{Duration, Instant, SystemTime};

use ferrule_boards::Board;
use ferrule_machine::{FlashFolder, Host, Input, PartInput, PartView, PinChange, Stream, Vitals, Wave};

use super::files::Files;
use super::inbox::Inbox;
use super::pins::{self, Pin};

/// The most output that a console gets at once.
const BATCH_BYTES: usize = 16 << 10;
/// How long output and pin changes may wait for more: too short to notice.
const HOLD: Duration = Duration::from_millis(10);
/// A little more than a tick of the timer on Windows.
const MAX_OVERSLEPT: Duration = Duration::from_millis(20);

/// Where a run is shown. Its methods may block, which holds the program back.
pub trait Console {
    fn show_output(&mut self, stream: Stream, bytes: &[u8]);

    fn show_pins(&mut self, pins: &[Pin]);

    /// The program waits for input, which the console delivers to the [`Inbox`].
    fn request_input(&mut self);

    fn echoes_input(&self) -> bool;

    /// Gets each edge of an output or an input at once.
    fn record_edge(&mut self, _: PinChange) {}

    fn record_wave(&mut self, _: &Wave) {}

    fn show_part(&mut self, _: &PartView) {}

    /// As [`Host::wants_vitals`].
    fn wants_vitals(&self, _wait: Duration) -> bool {
        false
    }

    fn show_vitals(&mut self, _: &Vitals<'_>) {}

    /// Whether lines of text end in CR LF, as on a board's serial port.
    fn is_serial(&self) -> bool {
        false
    }
}

pub struct RunHost<C: Console> {
    board: &'static Board,
    files: Files,
    console: C,
    inbox: Inbox,
    /// All for one stream, so that the two keep their order.
    output: Vec<u8>,
    stream: Stream,
    pins: Vec<Pin>,
    pins_changed: bool,
    /// When the oldest thing happened that the console has not seen.
    held_since: Option<Instant>,
    /// Whether the console has yet to answer a request for input.
    has_asked: bool,
    /// Is taken off the next sleep, so that many short ones, as in a poll, keep a simulated clock on time.
    overslept: Duration,
}

impl<C: Console> RunHost<C> {
    pub fn new(board: &'static Board, files: Files, console: C, inbox: Inbox) -> Self {
        Self {
            board,
            files,
            console,
            inbox,
            output: Vec::with_capacity(BATCH_BYTES),
            stream: Stream::Stdout,
            pins: Vec::new(),
            pins_changed: false,
            held_since: None,
            has_asked: false,
            overslept: Duration::ZERO,
        }
    }

    /// Says whether it had to ask.
    fn ask_for_input(&mut self) -> bool {
        let asks = !self.has_asked && !self.inbox.is_ready();
        if asks {
            self.flush();
            self.console.request_input();
            self.has_asked = true;
        }
        asks
    }

    fn hold(&mut self, stream: Stream, bytes: &[u8]) {
        for piece in bytes.chunks(BATCH_BYTES) {
            if stream != self.stream || self.output.len() + piece.len() > BATCH_BYTES {
                self.flush_output();
                self.stream = stream;
            }
            self.output.extend_from_slice(piece);
        }
        self.held_since.get_or_insert_with(Instant::now);
    }

    fn flush_output(&mut self) {
        if !self.output.is_empty() {
            self.console.show_output(self.stream, &self.output);
            self.output.clear();
        }
    }

    fn flush(&mut self) {
        self.flush_output();
        if std::mem::take(&mut self.pins_changed) {
            self.console.show_pins(&self.pins);
        }
        self.held_since = None;
    }

    /// Flushes unless what is held can still wait for `delay`.
    fn flush_before(&mut self, delay: Duration) {
        if self.held_since.is_some_and(|since| since.elapsed() >= HOLD.saturating_sub(delay)) {
            self.flush();
        }
    }
}

impl<C: Console> Drop for RunHost<C> {
    fn drop(&mut self) {
        self.flush();
    }
}

impl<C: Console> Host for RunHost<C> {
    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        if !self.console.is_serial() {
            return self.hold(stream, bytes);
        }
        for (place, line) in bytes.split(|&byte| byte == b'\n').enumerate() {
            if place > 0 {
                self.hold(stream, b"\r\n");
            }
            self.hold(stream, line);
        }
    }

    fn write_exact(&mut self, bytes: &[u8]) {
        self.hold(Stream::Stdout, bytes);
    }

    fn show_all(&mut self) {
        self.flush();
    }

    fn is_nudged(&mut self) -> bool {
        self.inbox.is_nudged()
    }

    fn read_input(&mut self) -> Input {
        self.flush();
        self.ask_for_input();
        let input = self.inbox.wait_for_input();
        self.has_asked &= input == Input::Interrupted;
        input
    }

    fn poll_input(&mut self) -> Option<Input> {
        if self.ask_for_input() {
            self.inbox.wait_until_ready(HOLD);
        }
        self.inbox.is_ready().then(|| self.read_input())
    }

    fn echoes_input(&self) -> bool {
        self.console.echoes_input()
    }

    fn take_interrupt(&mut self) -> bool {
        self.flush_before(Duration::ZERO);
        self.inbox.take_interrupt()
    }

    fn ends_run(&mut self) -> bool {
        self.inbox.is_ending()
    }

    fn set_interruptible(&mut self, interruptible: bool) {
        self.inbox.set_interruptible(interruptible);
    }

    fn sleep(&mut self, duration: Duration) -> Duration {
        let start = Instant::now();
        self.flush_before(duration);
        self.inbox.sleep(duration.saturating_sub(self.overslept + start.elapsed()));
        let waited = self.overslept + start.elapsed();
        if !self.board.hosted {
            self.overslept = waited.saturating_sub(duration).min(MAX_OVERSLEPT);
        }
        waited.min(duration)
    }

    fn now(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn files(&mut self) -> &mut dyn ferrule_machine::Files {
        &mut self.files.disk
    }

    fn network(&mut self) -> Option<ferrule_machine::Network> {
        self.files.network
    }

    fn flash_folder(&mut self) -> Option<&mut FlashFolder> {
        self.files.flash_folder.as_mut()
    }

    fn part_changed(&mut self, view: &PartView) {
        self.console.show_part(view);
    }

    fn take_part_input(&mut self) -> Option<PartInput> {
        self.inbox.take_part_input()
    }

    fn wants_vitals(&mut self, wait: Duration) -> bool {
        self.console.wants_vitals(wait)
    }

    fn show_vitals(&mut self, vitals: &Vitals<'_>) {
        self.console.show_vitals(vitals);
    }

    fn wave_changed(&mut self, wave: &Wave) {
        self.console.record_wave(wave);
    }

    fn pin_sensed(&mut self, change: PinChange) {
        self.console.record_edge(change);
    }

    fn pin_changed(&mut self, change: PinChange) {
        self.console.record_edge(change);
        pins::record(&mut self.pins, self.board, change);
        self.pins_changed = true;
        self.held_since.get_or_insert_with(Instant::now);
    }
}
