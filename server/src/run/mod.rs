//! Runs a program on the VM, for `ferrule run` and for the language server.
//!
//! Both give the VM a [`host::RunHost`]. They differ in its console: the `terminal`, or the pipes of a
//! `child` process.

mod args;
pub mod child;
pub mod files;
mod host;
mod inbox;
mod lookalike;
pub mod pins;
pub mod protocol;
mod terminal;
mod utf8;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ferrule_analysis::{displayable, normalize, read_source};
use ferrule_boards::Board;
use ferrule_compiler::{CompileError, Profile, mpy};
use ferrule_vm::{Outcome, RunOptions};
use ropey::Rope;
use text_size::TextRange;

pub use self::args::Args;
use self::files::Files;
use self::host::{Console, RunHost};
use self::inbox::Inbox;
use self::terminal::Terminal;
use crate::config;
use crate::excerpt::{self, Excerpt, Level};

/// `ferrule run`.
pub fn run(args: Args, board: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    let script_name = args.file.to_string_lossy().into_owned();
    ensure!(!script_name.ends_with(".lua"), "cannot run {script_name}: this version does not read Lua");
    let source = read_source(&args.file).with_context(|| format!("cannot run {script_name}"))?;
    let project = config::project_of(&args.file, board)?;
    let script = normalize(&std::path::absolute(&args.file)?);
    let mut files = Files::new(&project, std::env::current_dir()?);
    args.flash.map(|folder| files.keep_writes(&folder, &project)).transpose()?;
    let options = RunOptions {
        board: project.board,
        argv: std::iter::once(script_name.clone()).chain(args.args).collect(),
        script_name,
        search_path: files.search_path(script.parent().unwrap_or(&project.root)),
        heap_bytes: args.heap.unwrap_or(project.board.heap_bytes),
        fast: args.fast || args.time_limit.is_some(),
        time_limit: args.time_limit,
        collect_always: args.collect_always,
    };
    let inbox = Inbox::default();
    let outcome = execute(&options, &source, files, Terminal::attach(inbox.clone())?, inbox)?;
    let name = &options.script_name;
    let explanation = match &outcome {
        Outcome::NotCompiled(error) => Some(explain(error, name, &source)),
        Outcome::Raised(_) if mpy::is_named(name) => mpy::read(&source, &Profile::for_board(options.board))
            .err()
            .map(|error| excerpt::plain_error(&format!("cannot load {name}: {error}"))),
        Outcome::Raised(uncaught) => lookalike::behind(&uncaught.message, &source)
            .map(|found| error_at(found.range, found.message, name, &source)),
        _ => None,
    };
    if let Some(explanation) = explanation {
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "\n{explanation}");
    }
    Ok(ExitCode::from(exit_code(&outcome)))
}

/// All output has reached the console when this returns.
fn execute(
    options: &RunOptions,
    source: &[u8],
    files: Files,
    console: impl Console + Send + 'static,
    inbox: Inbox,
) -> anyhow::Result<Outcome> {
    let run =
        || ferrule_vm::run(options, source, Box::new(RunHost::new(options.board, files, console, inbox)));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("vm".into()).stack_size(ferrule_vm::STACK_BYTES);
        let finished = thread.spawn_scoped(scope, run).context("cannot start the VM")?.join();
        finished.ok().context("the VM crashed, which is a bug in Ferrule")
    })
}

fn exit_code(outcome: &Outcome) -> u8 {
    match outcome {
        Outcome::Finished => 0,
        Outcome::Exited(code) => *code as u8,
        Outcome::Raised(_) | Outcome::NotCompiled(_) => 1,
    }
}

pub fn explain(error: &CompileError, path: &str, source: &[u8]) -> String {
    error_at(error.range, &error.message, path, source)
}

fn error_at(range: TextRange, message: &str, path: &str, source: &[u8]) -> String {
    Excerpt {
        level: Level::ERROR,
        code: None,
        message,
        path,
        source: &Rope::from_str(&displayable(source)),
        range: range.into(),
        footers: Vec::new(),
    }
    .render()
}
