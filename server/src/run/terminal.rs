//! The console of `ferrule run`: standard input, output and error.

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use anyhow::Context;
use ferrule_machine::{Input, PinChange, Stream, Vitals, Wave};

use super::host::Console;
use super::inbox::{Inbox, TIME_TO_END};
use super::pins::{self, Pin};
use super::trace::Trace;
use super::utf8::Utf8Decoder;

/// So many presses of Ctrl-C, each soon after the last, end a program that catches `KeyboardInterrupt`.
pub const PRESSES_TO_QUIT: u32 = 3;
const QUICK_SUCCESSION: Duration = Duration::from_secs(1);
/// What shells report for a process that Ctrl-C ended.
pub const INTERRUPTED: i32 = 130;

// The status line is the row under the cursor, so the program's own unfinished line stays as it is.
const MAKE_ROW_BELOW: &str = "\x1bD\x1b[A";
const ENTER_ROW_BELOW: &str = "\x1b7\x1b[B\r\x1b[2K";
const RETURN: &str = "\x1b8";
const DIM_UNWRAPPED: &str = "\x1b[2m\x1b[?7l";
const PLAIN_WRAPPED: &str = "\x1b[0m\x1b[?7h";

pub struct Terminal {
    inbox: Inbox,
    /// Asks the thread that reads standard input for more. Most programs never need one.
    reader: Option<Sender<()>>,
    /// There when both streams go to a terminal that can move its cursor.
    screen: Option<Screen>,
    trace: Option<Trace>,
}

impl Terminal {
    /// Takes over Ctrl-C.
    pub fn attach(inbox: Inbox) -> anyhow::Result<Self> {
        ctrlc::set_handler(interrupter(inbox.clone())).context("cannot listen for Ctrl-C")?;
        let has_screen = io::stdout().is_terminal()
            && io::stderr().is_terminal()
            && anstyle_query::windows::enable_ansi_colors()
                .unwrap_or_else(anstyle_query::term_supports_color);
        Ok(Self { inbox, reader: None, screen: has_screen.then(Screen::default), trace: None })
    }

    pub fn with_trace(self, trace: Option<Trace>) -> Self {
        Self { trace, ..self }
    }
}

impl Console for Terminal {
    fn show_output(&mut self, stream: Stream, bytes: &[u8]) {
        match (&mut self.screen, stream) {
            (Some(screen), _) => screen.print(bytes),
            (None, Stream::Stdout) => write_or_exit(io::stdout(), bytes),
            (None, Stream::Stderr) => write_or_exit(io::stderr(), bytes),
        }
    }

    fn show_pins(&mut self, pins: &[Pin]) {
        if let Some(screen) = &mut self.screen {
            screen.show_pins(pins);
        }
    }

    fn record_edge(&mut self, change: PinChange) {
        if let Some(trace) = &mut self.trace {
            trace.record(change);
        }
    }

    fn record_wave(&mut self, wave: &Wave) {
        if let Some(trace) = &mut self.trace {
            trace.record_wave(wave);
        }
    }

    fn show_vitals(&mut self, vitals: &Vitals<'_>) {
        if let Some(trace) = &mut self.trace {
            trace.advance(vitals.at);
        }
    }

    fn request_input(&mut self) {
        if let Some(screen) = &mut self.screen {
            // Echoed keys would run into the status line. The next output brings it back.
            write_or_exit(io::stdout(), screen.erase_status().as_bytes());
        }
        let reader = self.reader.get_or_insert_with(|| spawn_reader(self.inbox.clone()));
        reader.send(()).expect("the reader lives as long as its sender");
    }

    fn echoes_input(&self) -> bool {
        io::stdin().is_terminal()
    }
}

/// Standard output, with the pins on a status line under it.
#[derive(Default)]
pub struct Screen {
    /// A Windows console refuses bytes that are not UTF-8.
    decoder: Utf8Decoder,
    status: String,
    status_shown: bool,
    mid_line: bool,
}

impl Screen {
    pub fn show_pins(&mut self, pins: &[Pin]) {
        self.status = pins::describe(pins);
        self.print(b"");
    }

    pub fn print(&mut self, bytes: &[u8]) {
        let mut text = self.erase_status() + &self.decoder.decode(bytes);
        self.mid_line = bytes.last().map_or(self.mid_line, |&last| last != b'\n');
        if !self.status.is_empty() {
            text.extend([
                MAKE_ROW_BELOW,
                ENTER_ROW_BELOW,
                DIM_UNWRAPPED,
                &self.status,
                PLAIN_WRAPPED,
                RETURN,
            ]);
            self.status_shown = true;
        }
        write_or_exit(io::stdout(), text.as_bytes());
    }

    fn erase_status(&mut self) -> String {
        if std::mem::take(&mut self.status_shown) {
            [ENTER_ROW_BELOW, RETURN].concat()
        } else {
            String::new()
        }
    }
}

impl Drop for Screen {
    /// Leaves the pins' last state as an ordinary line.
    fn drop(&mut self) {
        if !self.status.is_empty() {
            let (erase, line_break) = (self.erase_status(), if self.mid_line { "\n" } else { "" });
            let text = format!("{erase}{line_break}{DIM_UNWRAPPED}{}{PLAIN_WRAPPED}\n", self.status);
            write_or_exit(io::stdout(), text.as_bytes());
        }
    }
}

/// A board's `print` cannot fail, so a program that nobody hears any more would run for ever.
pub fn write_or_exit(mut stream: impl Write, bytes: &[u8]) {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            crate::report(&anyhow::Error::new(error).context("cannot write the program's output"));
            std::process::exit(crate::COULD_NOT_RUN.into());
        }
    }
}

fn interrupter(inbox: Inbox) -> impl FnMut() {
    let mut presses = 0;
    let mut last_press = Instant::now();
    move || {
        presses = if last_press.elapsed() < QUICK_SUCCESSION { presses + 1 } else { 1 };
        last_press = Instant::now();
        if presses == PRESSES_TO_QUIT {
            if inbox.ends_gently() {
                inbox.end_run();
                std::thread::sleep(TIME_TO_END);
            }
            std::process::exit(INTERRUPTED);
        }
        inbox.deliver(Input::Interrupted);
    }
}

/// Reads once for each request, on a thread of its own so that Ctrl-C need not wait for a line.
fn spawn_reader(inbox: Inbox) -> Sender<()> {
    let (requests, received) = mpsc::channel();
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        for () in received {
            let bytes = stdin.fill_buf().unwrap_or_default().to_vec();
            stdin.consume(bytes.len());
            inbox.deliver(if bytes.is_empty() { Input::End } else { Input::Bytes(bytes) });
        }
    });
    requests
}
