//! A run's child process, and the thread that relays what it reports.

use std::io::{self, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use ferrule_vm::profiling::Profile;

use super::run_events::{Audience, Ending};
use crate::run::child;
use crate::run::inbox::TIME_TO_END;
use crate::run::protocol::{self, Job, Report, RunInput, Uncaught};

/// Editors take messages faster than they can show them, so the relay keeps to this pace. The pipe then fills
/// and holds the program back, as a board's serial line does.
const BYTES_PER_SECOND: u32 = 512 << 10;
/// What a message costs an editor besides its text, counted in bytes of text.
const MESSAGE_COST: usize = 64;

/// What a run leaves to be shown in its sources.
pub enum Finding {
    Uncaught(Uncaught),
    Profile(Box<Profile>),
}

/// Dropping it stops the run, and returns once the editor has been told.
pub struct Process {
    child: Arc<Running>,
    stop: Sender<()>,
    relay: Option<JoinHandle<()>>,
    is_profiled: bool,
}

struct Running {
    process: Mutex<Child>,
    input: ChildStdin,
}

impl Running {
    fn process(&self) -> MutexGuard<'_, Child> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The child reads on a thread of its own, so this does not wait for the program.
    fn write(&self, message: &[u8]) {
        // If the child has ended, the relay says so.
        let _ = (&self.input).write_all(message);
    }

    fn send(&self, input: &RunInput) {
        self.write(&protocol::encode(input).expect("input is text"));
    }
}

impl Process {
    pub fn start(
        job: &Job,
        audience: Audience,
        on_finding: impl Fn(Finding, &mut Audience) + Send + 'static,
    ) -> io::Result<Self> {
        let is_profiled = job.profile;
        let job = protocol::encode(job)?;
        let mut command = Command::new(std::env::current_exe()?);
        let mut process =
            command.arg(child::SUBCOMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let child = Arc::new(Running { process: Mutex::new(process), input });
        child.write(&job);

        audience.started();
        let (stop, stopped) = mpsc::channel();
        let relay = Relay { child: child.clone(), stopped, audience, is_profiled };
        let relay =
            std::thread::Builder::new().name("run output".into()).spawn(|| relay.run(output, on_finding))?;
        Ok(Self { child, stop, relay: Some(relay), is_profiled })
    }

    pub fn send(&self, input: &RunInput) {
        self.child.send(input);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Each fails only if the run is over already.
        let _ = self.stop.send(());
        if self.is_profiled {
            self.send(&RunInput::Stop);
            let start = Instant::now();
            while self.relay.as_ref().is_some_and(|it| !it.is_finished()) && start.elapsed() < TIME_TO_END {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        let _ = self.child.process().kill();
        let _ = self.relay.take().map(JoinHandle::join);
    }
}

struct Relay {
    child: Arc<Running>,
    stopped: Receiver<()>,
    audience: Audience,
    is_profiled: bool,
}

impl Relay {
    fn run(mut self, output: ChildStdout, on_finding: impl Fn(Finding, &mut Audience)) {
        let ending = self.forward(BufReader::new(output), on_finding);
        // The pipe is closed by now, so the child cannot be stuck in a write.
        let mut process = self.child.process();
        let _ = process.kill().and_then(|()| process.wait());
        drop(process);
        self.audience.ended(ending);
    }

    fn forward(
        &mut self,
        mut output: BufReader<ChildStdout>,
        on_finding: impl Fn(Finding, &mut Audience),
    ) -> Ending {
        while let Some(report) = protocol::receive(&mut output) {
            let mut cost = MESSAGE_COST;
            match report {
                Report::Output { stderr, text } => {
                    cost += text.len();
                    self.audience.output(stderr, &text);
                }
                Report::Pins(pins) => self.audience.pins(pins),
                Report::Board(frame) => self.audience.board(&frame),
                Report::Reading => {
                    if !self.audience.ask_for_input() {
                        self.child.send(&RunInput::End);
                    }
                }
                Report::Profile(profile) => on_finding(Finding::Profile(profile), &mut self.audience),
                Report::Ended { exit_code, uncaught } => {
                    if let Some(uncaught) = uncaught {
                        on_finding(Finding::Uncaught(uncaught), &mut self.audience);
                    }
                    return Ending::Exited(exit_code);
                }
            }
            if self.stopped.recv_timeout(Duration::from_secs(cost as u64) / BYTES_PER_SECOND).is_ok() {
                let mut rest =
                    std::iter::from_fn(|| self.is_profiled.then(|| protocol::receive(&mut output))?);
                if let Some(Report::Profile(profile)) = rest.find(|it| matches!(it, Report::Profile(_))) {
                    on_finding(Finding::Profile(profile), &mut self.audience);
                }
                return Ending::Stopped;
            }
        }
        if self.stopped.try_recv().is_ok() { Ending::Stopped } else { Ending::Lost }
    }
}
