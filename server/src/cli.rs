//! The command line's grammar.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use ferrule_boards::{BOARDS, Board};

/// Check and run MicroPython and Lua programs as the board would.
#[derive(Debug, Parser)]
#[command(name = "ferrule", version)]
pub struct Cli {
    /// The board to target [default: the project's setting, else pico]
    #[arg(long, global = true, value_name = "NAME", value_parser = board_parser())]
    pub board: Option<&'static Board>,

    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Find the errors in files and folders, without running them
    Check(crate::check::Args),
    /// Run a program on the simulated board
    Run(crate::run::Args),
    /// Open the simulated board's prompt
    Repl(crate::repl::Args),
    /// Put the simulated board on a port, for mpremote and other tools
    Serve(crate::serve::Args),
    /// Copy a package of micropython-lib into the project's lib/
    Install(crate::install::Args),
    /// Find a real board, and list, upload or download its files
    Device(crate::device::Args),
    /// Compile files and folders to .mpy files or Lua chunks, as mpy-cross and luac do
    Build(crate::build::Args),
    /// List the scopes, sizes and bytecode of a source or compiled file
    Dis(crate::dis::Args),
    #[command(name = crate::run::child::SUBCOMMAND, hide = true)]
    RunForEditor,
    /// Start the debug adapter, on standard input and output
    Dap,
    /// Start the language server, on standard input and output
    Lsp {
        /// Some editors always pass this. There is no other transport.
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

fn board_parser() -> impl TypedValueParser<Value = &'static Board> {
    PossibleValuesParser::new(BOARDS.iter().map(|board| PossibleValue::new(board.name).help(board.title)))
        .try_map(|name| crate::config::board_named(&name))
}
