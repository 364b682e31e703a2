//! `ferrule serve`: the simulated board behind a port, for the tools that talk to a real one.

#[cfg(unix)]
mod pty;
mod socket;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ferrule_analysis::normalize;
use ferrule_boards::Board;
use ferrule_machine::Stream;

use crate::config::{self, Project};
use crate::repl;
use crate::run::host::Console;
use crate::run::inbox::Inbox;
use crate::run::pins::Pin;
use crate::run::terminal::write_or_exit;
use crate::run::{self, MemoryArgs};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The files that the board starts with. They are never changed
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Listen on this TCP port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Listen on a pseudo-terminal, which tools open as a serial port
    #[cfg(unix)]
    #[arg(long, conflicts_with = "port")]
    pty: bool,

    #[command(flatten)]
    memory: MemoryArgs,
}

pub fn run(args: &Args, board: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    ensure!(args.folder.is_dir(), "{} is not a folder", args.folder.display());
    let folder = normalize(&std::path::absolute(&args.folder)?);
    let project = Project { root: folder.clone(), ..config::project_in(&folder, &folder, board)? };
    let board = project.board;
    ensure!(
        !board.hosted,
        "the {} board would open this computer's files to every client: serve another, such as `--board pico`",
        board.name
    );
    let files = args.memory.files(&project, folder.clone())?;
    let options = repl::options(&project, &folder, &files, &args.memory);

    let inbox = Inbox::default();
    let port = open(args, inbox.clone())?;
    write_or_exit(io::stdout(), format!("{} is listening on {}\n", board.title, port.address).as_bytes());
    let outcome = run::on_vm_thread(board, files, port, inbox, |host| ferrule_vm::serve(&options, host))?;
    Ok(ExitCode::from(run::exit_code(&outcome)))
}

fn open(args: &Args, inbox: Inbox) -> anyhow::Result<Port> {
    #[cfg(unix)]
    if args.pty {
        return pty::open(inbox).context("cannot open a pseudo-terminal");
    }
    let number = args.port.unwrap_or(0);
    socket::open(number, inbox).with_context(|| format!("cannot listen on port {number}"))
}

/// Drops what no client takes, as a board's USB port does.
type Transmit = Box<dyn FnMut(&[u8]) + Send>;

/// A thread of its own delivers what clients send to the [`Inbox`].
struct Port {
    /// As `mpremote connect` takes it.
    address: String,
    transmit: Transmit,
}

impl Console for Port {
    fn show_output(&mut self, _: Stream, bytes: &[u8]) {
        (self.transmit)(bytes);
    }

    /// A serial line carries none.
    fn show_pins(&mut self, _: &[Pin]) {}

    /// Bytes come unasked.
    fn request_input(&mut self) {}

    fn echoes_input(&self) -> bool {
        false
    }

    fn is_serial(&self) -> bool {
        true
    }
}

/// Until the stream ends or fails.
fn forward(mut stream: impl io::Read, inbox: &Inbox) {
    let mut bytes = [0; 4096];
    loop {
        match stream.read(&mut bytes) {
            Ok(count @ 1..) => inbox.deliver_keys(&bytes[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}
