//! `ferrule repl`. The prompt itself is the VM's: this carries its bytes.

pub mod keyboard;
pub mod raw_mode;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ferrule_analysis::normalize;
use ferrule_boards::Board;
use ferrule_vm::RunOptions;

use self::keyboard::Keyboard;
use self::raw_mode::RawMode;
use crate::config::{self, Project};
use crate::run::files::Files;
use crate::run::inbox::Inbox;
use crate::run::terminal::Terminal;
use crate::run::{self, MemoryArgs};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder that imports are looked for in first
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Open a real board's prompt: a serial port, socket://127.0.0.1:N, or auto
    #[arg(long, value_name = "PORT", conflicts_with_all = ["folder", "MemoryArgs"])]
    pub device: Option<String>,

    #[command(flatten)]
    memory: MemoryArgs,

    /// The pipes lead to an editor's terminal, and the prompt ends when they close.
    #[arg(long, hide = true)]
    pub in_editor: bool,
}

/// For a board with no script, whose imports look in an absolute `folder` first.
pub fn options(project: &Project, folder: &Path, files: &Files, memory: &MemoryArgs) -> RunOptions {
    let board = project.board;
    RunOptions {
        board,
        script_name: String::new(),
        argv: Vec::new(),
        search_path: files.search_path(folder),
        heap_bytes: memory.heap_bytes(board),
        fast: false,
        time_limit: None,
        ticks_near_wrap: false,
        collect_always: false,
        native_code: Default::default(),
        parts: project.parts.clone(),
    }
}

pub fn run(args: &Args, board: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    ensure!(args.folder.is_dir(), "{} is not a folder", args.folder.display());
    let current = std::env::current_dir()?;
    let folder = normalize(&current.join(&args.folder));
    let default_root = if folder.starts_with(&current) { &current } else { &folder };
    let project = config::project_in(&folder, default_root, board)?;
    let board = project.board;
    let files = args.memory.files(&project, folder.clone())?;
    let options = options(&project, &folder, &files, &args.memory);

    let inbox = Inbox::default();
    let serve = |host| ferrule_vm::repl(&options, host);
    let on_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let outcome = if on_terminal || args.in_editor {
        let raw_mode = on_terminal.then(RawMode::enter).transpose().context("cannot set up the terminal")?;
        run::on_vm_thread(board, files, Keyboard::attach(board, inbox.clone(), raw_mode), inbox, serve)
    } else {
        run::on_vm_thread(board, files, Terminal::attach(inbox.clone())?, inbox, serve)
    }?;
    Ok(ExitCode::from(run::exit_code(&outcome)))
}
