//! A real board on a serial port: `ferrule device`, and `--device` of `ferrule run` and `ferrule repl`.
//!
//! A `port` carries bytes, a `session` speaks the raw REPL over it, and `flash` turns that into files.
//! Each command opens the port for itself alone, and leaves the board at its prompt.

mod console;
mod discovery;
mod download;
mod flash;
mod imports;
mod literal;
mod port;
mod program;
mod progress;
mod session;
mod upload;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use ferrule_boards::Board;

pub use self::console::repl;
use self::flash::Flash;
pub use self::program::run as run_program;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A serial port, socket://127.0.0.1:N, or auto for the one MicroPython board that is plugged in
    #[arg(long, global = true, value_name = "PORT", default_value = discovery::AUTO)]
    device: String,

    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the serial ports, without opening any
    Ports {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the board's files, with their sizes
    Ls {
        /// A file or folder on the board [default: everything]
        path: Option<String>,
    },
    /// Copy the project's changed files to the board
    Upload(upload::Args),
    /// Copy the board's files to this computer
    Download(download::Args),
}

pub fn run(args: &Args, board: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    match &args.action {
        Action::Ports { json } => discovery::list(*json),
        Action::Ls { path } => list_files(&args.device, path.as_deref().unwrap_or_default()),
        Action::Upload(upload) => upload::run(upload, &args.device, board),
        Action::Download(download) => return download::run(download, &args.device),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn list_files(device: &str, path: &str) -> anyhow::Result<()> {
    let mut flash = Flash::open(device)?;
    tell(&flash.session.identify()?.machine);
    for entry in flash.walk(path)? {
        let path = printable(&entry.path);
        match entry.size {
            Some(size) => writeln!(io::stdout(), "{size:>9} {path}"),
            None => writeln!(io::stdout(), "{:>9} {path}/", ""),
        }?;
    }
    Ok(())
}

/// A line of progress or advice.
fn tell(text: &str) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Keeps a name from steering the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { it.escape_default().to_string() } else { it.into() }).collect()
}

/// The parser and the compiler need more stack than the main thread has.
fn with_compiler_stack<T: Send>(work: impl FnOnce() -> anyhow::Result<T> + Send) -> anyhow::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().ok().context("the compiler crashed, which is a bug in Ferrule")?
    })
}
