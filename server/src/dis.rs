//! `ferrule dis`, and the listing that the editor shows.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use ferrule_boards::Board;
use ferrule_compiler::{CompileError, Listing, Profile, mpy};

use crate::{config, excerpt, source};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A source file or a .mpy file
    file: PathBuf,

    /// The optimisation level for a source file, as for build
    #[arg(short = 'O', value_name = "N", default_value_t = 0)]
    optimize: u8,
}

pub fn run(args: &Args, board_flag: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
        let finished = thread.spawn_scoped(scope, || print(args, board_flag))?.join();
        finished.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn print(args: &Args, board_flag: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    let name = args.file.to_string_lossy();
    let bytes = source::read(&args.file).with_context(|| format!("cannot list {name}"))?;
    let listing = if mpy::is_named(&name) {
        Listing::of_mpy(&bytes).map_err(|error| excerpt::plain_error(&format!("cannot list {name}: {error}")))
    } else {
        let board = config::project_of(&args.file, board_flag)?.board;
        list_source(&bytes, &name.replace('\\', "/"), board, args.optimize)
            .map_err(|error| excerpt::error_in(&name, &bytes, error.range, &error.message, None))
    };
    let written = match &listing {
        Ok(listing) => {
            let mut out = BufWriter::new(io::stdout().lock());
            write!(out, "{listing}").and_then(|()| out.flush())
        }
        Err(refusal) => writeln!(anstream::stderr(), "{refusal}"),
    };
    match written {
        // A pager that has seen enough closes the pipe.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if listing.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}

/// What `ferrule build` makes of the source. Some code, such as `const(errno.ENOENT)`, compiles only on
/// the board, and is listed as the board compiles it.
pub fn list_source(source: &[u8], name: &str, board: &Board, optimize: u8) -> Result<Listing, CompileError> {
    let list = |profile| Listing::of_source(source, name, &Profile { optimize, ..profile });
    list(Profile { native_arch: Some(board.native_arch), ..Profile::mpy_cross() })
        .or_else(|_| list(Profile::for_board(board)))
}
