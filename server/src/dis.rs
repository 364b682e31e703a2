//! `ferrule dis`, and the listing that the editor shows.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use ferrule_analysis::{Language, read_source};
use ferrule_boards::Board;
use ferrule_compiler::{Listing, Profile, mpy};
use ferrule_lua::{Proto, Unit, chunk, skip_shebang};
use text_size::TextRange;

use crate::{config, excerpt};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A source file, a .mpy file or a Lua chunk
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
    let bytes = read_source(&args.file).with_context(|| format!("cannot list {name}"))?;
    let refuse = |error: &dyn Display| excerpt::plain_error(&format!("cannot list {name}: {error}"));
    let listing: Result<Box<dyn Display>, _> = if mpy::is_named(&name) {
        Listing::of_mpy(&bytes).map(|it| Box::new(it) as _).map_err(|error| refuse(&error))
    } else if is_lua_chunk(&bytes) {
        let proto = chunk::read(skip_shebang(&bytes));
        proto.map(|it| Box::new(ferrule_lua::Listing(it)) as _).map_err(|error| refuse(&error))
    } else {
        let board = config::project_of(&args.file, board_flag)?.board;
        list_source(&bytes, &name.replace('\\', "/"), Language::of(&args.file), board, args.optimize)
            .map_err(|(range, message)| excerpt::error_in(&name, &bytes, range, &message, None))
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
pub fn list_source(
    source: &[u8],
    name: &str,
    language: Language,
    board: &Board,
    optimize: u8,
) -> Result<Box<dyn Display>, (TextRange, String)> {
    if language == Language::Lua {
        let proto = compile_lua(source, name).map_err(|error| (error.range, error.explanation))?;
        return Ok(Box::new(ferrule_lua::Listing(proto)));
    }
    let list = |profile| Listing::of_source(source, name, &Profile { optimize, ..profile });
    let listing = list(Profile { native_arch: Some(board.native_arch), ..Profile::mpy_cross() })
        .or_else(|_| list(Profile::for_board(board)));
    Ok(Box::new(listing.map_err(|error| (error.range, error.message))?))
}

pub fn is_lua_chunk(file: &[u8]) -> bool {
    skip_shebang(file).starts_with(b"\x1bLua")
}

pub fn compile_lua(file: &[u8], name: &str) -> Result<Proto, ferrule_lua::Error> {
    Unit::of_file(file)
        .compile(file, format!("@{name}").as_bytes())
        .map_err(|mut errors| errors.swap_remove(0))
}
