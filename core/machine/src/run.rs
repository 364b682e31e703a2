//! What a run is given and how it ends, in either language.

use std::time::Duration;

use ferrule_boards::Board;

use crate::{Clock, Host, Machine, PartSpec, Stream};

#[derive(Clone, Debug)]
pub struct RunOptions {
    pub board: &'static Board,
    /// The script's name in tracebacks.
    pub script_name: String,
    pub argv: Vec<String>,
    /// `sys.path`, or the folders in `package.path`, in the board's own paths.
    pub search_path: Vec<String>,
    /// Within the limits of the language's VM.
    pub heap_bytes: u32,
    /// Sleeps take no real time.
    pub fast: bool,
    /// Ends the run after this much of the board's time.
    pub time_limit: Option<Duration>,
    /// The ticks wrap a second after the start, to find code that subtracts them.
    pub ticks_near_wrap: bool,
    /// Collects garbage before every allocation, to find values that the VM forgot to keep alive.
    pub collect_always: bool,
    pub native_code: NativeCode,
    /// What is wired to the pins.
    pub parts: Vec<PartSpec>,
}

/// How native and viper functions run. Results and simulated time are the same in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NativeCode {
    /// As the host's machine code, where there is a compiler for it.
    #[default]
    Compiled,
    Interpreted,
    /// Compiled at the first chance and never given up, to test the compiler with short programs.
    Eager,
}

impl RunOptions {
    /// The board when the power comes on, before its parts are wired.
    pub fn machine(&self, host: &mut dyn Host) -> Machine {
        let mut clock = Clock::new(self.board.hosted.then(|| host.now()), self.fast, self.time_limit);
        if self.ticks_near_wrap {
            clock.start_near_wrap();
        }
        Machine::new(self.board, clock, host)
    }

    /// A board lives on after its script. A process does not, nor does a run that would race ahead without end.
    pub fn lives_on(&self) -> bool {
        !self.board.hosted && (!self.fast || self.time_limit.is_some())
    }

    /// Whether the script runs again after [`Machine::hard_reset`]. If only the options keep it from that, it says so.
    pub fn starts_again(&self, machine: &Machine, host: &mut dyn Host) -> bool {
        let has_reset = machine.is_resetting && !machine.clock.is_over(host);
        if has_reset && !self.lives_on() {
            host.write(Stream::Stderr, b"The board has reset. With --for, the script would start again.\n");
        }
        has_reset && self.lives_on()
    }
}

/// How a run ended. By then the board's traceback, if there is one, has gone to the host's stderr.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<CompileError> {
    /// The script ended, or its time was up.
    Finished,
    /// By `sys.exit` or `os.exit`.
    Exited(i32),
    Raised(Uncaught),
    NotCompiled(CompileError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncaught {
    /// The outermost first.
    pub frames: Vec<TracebackEntry>,
    /// The last line of the traceback.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TracebackEntry {
    pub file: String,
    pub line: u32,
    /// Empty for the place of a syntax error.
    pub function: String,
}
