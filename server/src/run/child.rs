//! The process in which the language server runs a buffer. It speaks [`super::protocol`].

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use ferrule_machine::{PartView, PinChange, Stream, Vitals, Wave};
use ferrule_vm::{Outcome, RunOptions};

use super::files::Files;
use super::host::Console;
use super::inbox::Inbox;
use super::panel::Feed;
use super::pins::Pin;
use super::protocol::{self, Job, Report, RunInput, Uncaught};
use super::terminal::write_or_exit;
use super::utf8::Utf8Decoder;
use crate::config::{self, Project};

/// The hidden subcommand that leads to [`serve`].
pub const SUBCOMMAND: &str = "run-for-editor";

pub fn serve() -> anyhow::Result<ExitCode> {
    let job: Job =
        protocol::receive(&mut io::stdin().lock()).context("the language server sent no program")?;
    let inbox = Inbox::default();
    follow_server(inbox.clone(), !job.parts.is_empty());

    let board = config::board_named(&job.board).map_err(anyhow::Error::msg)?;
    let mut files = Files::new(&Project::new(job.root, board), job.folder.clone());
    files.allow_network(job.network);
    files.disk.add_buffers(job.buffers);
    let mut options = RunOptions {
        board,
        argv: vec![job.script_name.clone()],
        script_name: job.script_name,
        search_path: files.search_path(&job.folder),
        heap_bytes: board.heap_bytes,
        fast: false,
        time_limit: None,
        ticks_near_wrap: false,
        collect_always: false,
        native_code: Default::default(),
        parts: job.parts,
    };
    let is_lua = super::lua::is_program(&options.script_name, job.source.as_bytes());
    if is_lua {
        super::lua::adapt(&mut options, &files, &job.folder, None);
    }
    let mut profile = None;
    let run = |host| {
        if is_lua {
            return super::lua::run(&options, job.source.as_bytes(), host).0;
        }
        let outcome;
        (outcome, _, profile) =
            ferrule_vm::run_and_profile(&options, job.source.as_bytes(), host, job.profile);
        outcome
    };
    let panel = Feed::start(board, |frame| report(&Report::Board(frame)));
    let pipe = Pipe { stdout: Utf8Decoder::default(), stderr: Utf8Decoder::default(), panel };
    let outcome = super::on_vm_thread(board, files, pipe, inbox, run)?;
    profile.into_iter().for_each(|profile| report(&Report::Profile(Box::new(profile))));

    let exit_code = super::exit_code(&outcome);
    let uncaught = match outcome {
        Outcome::Raised(raised) => Some(Uncaught {
            frames: raised.frames.into_iter().map(|frame| (frame.file, frame.line)).collect(),
            message: raised.message,
        }),
        _ => None,
    };
    report(&Report::Ended { exit_code, uncaught });
    Ok(ExitCode::SUCCESS)
}

/// However the server ends, its side of the pipe closes, and this process ends too.
fn follow_server(inbox: Inbox, has_parts: bool) {
    std::thread::spawn(move || {
        while let Some(input) = protocol::receive::<RunInput>(&mut io::stdin().lock()) {
            input.deliver(&inbox, has_parts);
        }
        std::process::exit(0);
    });
}

fn report(report: &Report) {
    write_or_exit(io::stdout(), &protocol::encode(report).expect("a report is text and numbers"));
}

struct Pipe {
    stdout: Utf8Decoder,
    stderr: Utf8Decoder,
    panel: Feed,
}

impl Console for Pipe {
    fn show_output(&mut self, stream: Stream, bytes: &[u8]) {
        let stderr = stream == Stream::Stderr;
        let decoder = if stderr { &mut self.stderr } else { &mut self.stdout };
        report(&Report::Output { stderr, text: decoder.decode(bytes) });
    }

    fn show_pins(&mut self, pins: &[Pin]) {
        report(&Report::Pins(pins.to_vec()));
    }

    fn record_wave(&mut self, wave: &Wave) {
        self.panel.add_wave(wave);
    }

    fn record_edge(&mut self, change: PinChange) {
        self.panel.add_edge(change);
    }

    fn show_part(&mut self, view: &PartView) {
        self.panel.add_part(view);
    }

    fn wants_vitals(&self, wait: Duration) -> bool {
        self.panel.wants_vitals(wait)
    }

    fn show_vitals(&mut self, vitals: &Vitals<'_>) {
        self.panel.add_vitals(vitals);
    }

    fn request_input(&mut self) {
        report(&Report::Reading);
    }

    fn echoes_input(&self) -> bool {
        true
    }
}
