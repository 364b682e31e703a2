//! The process in which the language server runs a buffer. It speaks [`super::protocol`].

use std::io;
use std::process::ExitCode;

use anyhow::Context;
use ferrule_machine::{Input, Stream};
use ferrule_vm::{Outcome, RunOptions};

use super::files::Files;
use super::host::Console;
use super::inbox::Inbox;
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
    follow_server(inbox.clone());

    let board = config::board_named(&job.board).map_err(anyhow::Error::msg)?;
    let mut files = Files::new(&Project::new(job.root, board), job.folder.clone());
    files.disk.add_buffers(job.buffers);
    let options = RunOptions {
        board,
        argv: vec![job.script_name.clone()],
        script_name: job.script_name,
        search_path: files.search_path(&job.folder),
        heap_bytes: board.heap_bytes,
        fast: false,
        time_limit: None,
        ticks_near_wrap: false,
        collect_always: false,
    };
    let run = |host| ferrule_vm::run(&options, job.source.as_bytes(), host);
    let outcome = super::on_vm_thread(board, files, Pipe::default(), inbox, run)?;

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
fn follow_server(inbox: Inbox) {
    std::thread::spawn(move || {
        while let Some(input) = protocol::receive(&mut io::stdin().lock()) {
            inbox.deliver(match input {
                RunInput::Text { text } => Input::Bytes(text.into_bytes()),
                RunInput::End => Input::End,
                RunInput::Interrupt => Input::Interrupted,
            });
        }
        std::process::exit(0);
    });
}

fn report(report: &Report) {
    write_or_exit(io::stdout(), &protocol::encode(report).expect("a report is text and numbers"));
}

#[derive(Default)]
struct Pipe {
    stdout: Utf8Decoder,
    stderr: Utf8Decoder,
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

    fn request_input(&mut self) {
        report(&Report::Reading);
    }

    fn echoes_input(&self) -> bool {
        true
    }
}
