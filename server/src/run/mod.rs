//! Runs a program on the VM, for `ferrule run` and for the language server.
//!
//! Both give the VM a [`host::RunHost`]. They differ in its console: the `terminal`, or the pipes of a
//! `child` process.

mod args;
pub mod child;
pub mod files;
pub mod host;
pub mod inbox;
mod lookalike;
mod lua;
pub mod panel;
pub mod pins;
pub mod profile;
pub mod protocol;
mod snapshot;
pub mod terminal;
mod trace;
pub mod utf8;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use ferrule_analysis::normalize;
use ferrule_boards::Board;
use ferrule_compiler::{Profile, mpy};
use ferrule_machine::Host;
use ferrule_vm::{Outcome, RunOptions};

pub use self::args::{Args, MemoryArgs, parse_heap, parse_time};
use self::files::Files;
use self::host::{Console, RunHost};
use self::inbox::Inbox;
use self::terminal::Terminal;
use self::trace::Trace;
use crate::{config, excerpt, source};

/// `ferrule run`.
pub fn run(args: Args, board: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    args.profiling.check(&args.file)?;
    let script_name = args.file.to_string_lossy().into_owned();
    let source =
        ferrule_analysis::read_source(&args.file).with_context(|| format!("cannot run {script_name}"))?;
    let project = config::project_of(&args.file, board)?;
    let script = normalize(&std::path::absolute(&args.file)?);
    let files = args.memory.files(&project, std::env::current_dir()?)?;
    let mut options = RunOptions {
        board: project.board,
        argv: std::iter::once(script_name.clone()).chain(args.args).collect(),
        script_name,
        search_path: files.search_path(script.parent().unwrap_or(&project.root)),
        heap_bytes: args.memory.heap_bytes(project.board),
        fast: args.fast || args.time_limit.is_some(),
        time_limit: args.time_limit,
        ticks_near_wrap: args.ticks_near_wrap,
        collect_always: args.collect_always,
        native_code: match (args.interpret, args.compile_eagerly) {
            (true, _) => ferrule_vm::NativeCode::Interpreted,
            (_, true) => ferrule_vm::NativeCode::Eager,
            _ => ferrule_vm::NativeCode::Compiled,
        },
        parts: project.parts.clone(),
    };
    let is_lua = lua::is_program(&options.script_name, &source);
    if is_lua {
        lua::adapt(&mut options, &files, script.parent().unwrap_or(&project.root), args.memory.heap);
    }
    let trace = args.trace.map(|path| Trace::create(&path, project.board)).transpose()?;
    let inbox = if args.profiling.is_wanted() { Inbox::ending_gently() } else { Inbox::default() };
    let terminal = Terminal::attach(inbox.clone())?.with_trace(trace);
    let (mut views, mut profile, mut lua_explanation) = (Vec::new(), None, None);
    let outcome = on_vm_thread(options.board, files, terminal, inbox.clone(), |host| {
        let outcome;
        if is_lua {
            (outcome, views, lua_explanation) = lua::run(&options, &source, host);
        } else {
            (outcome, views, profile) =
                ferrule_vm::run_and_profile(&options, &source, host, args.profiling.is_wanted());
        }
        outcome
    })?;
    if let Some(folder) = &args.snapshot {
        snapshot::save(folder, &views)
            .with_context(|| format!("cannot save the snapshot in {}", folder.display()))?;
    }
    let name = &options.script_name;
    let explanation = match &outcome {
        _ if is_lua => lua_explanation,
        Outcome::NotCompiled(error) => {
            Some(excerpt::error_in(name, &source, error.range, &error.message, None))
        }
        Outcome::Raised(_) if mpy::is_named(name) => mpy::read(&source, &Profile::for_board(options.board))
            .err()
            .map(|error| excerpt::plain_error(&format!("cannot load {name}: {error}"))),
        Outcome::Raised(uncaught) => lookalike::behind(&uncaught.message, &source)
            .map(|found| excerpt::error_in(name, &source, found.range, found.message, None)),
        _ => None,
    };
    if let Some(explanation) = explanation {
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "\n{explanation}");
    }
    if let Some(profile) = &profile {
        let disk = Files::new(&project, std::env::current_dir()?).disk;
        args.profiling.deliver(profile, |file| {
            let text = if file == name { source.clone() } else { source::read(&disk.locate(file)?).ok()? };
            String::from_utf8(text).ok()
        })?;
    }
    Ok(ExitCode::from(if inbox.is_ending() { terminal::INTERRUPTED as u8 } else { exit_code(&outcome) }))
}

/// All output has reached the console when this returns.
pub fn on_vm_thread(
    board: &'static Board,
    files: Files,
    console: impl Console + Send + 'static,
    inbox: Inbox,
    work: impl FnOnce(Box<dyn Host>) -> Outcome + Send,
) -> anyhow::Result<Outcome> {
    let run = || work(Box::new(RunHost::new(board, files, console, inbox)));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("vm".into()).stack_size(ferrule_vm::STACK_BYTES);
        let finished = thread.spawn_scoped(scope, run).context("cannot start the VM")?.join();
        finished.ok().context("the VM crashed, which is a bug in Ferrule")
    })
}

pub fn exit_code(outcome: &Outcome) -> u8 {
    match outcome {
        Outcome::Finished => 0,
        Outcome::Exited(code) => *code as u8,
        Outcome::Raised(_) | Outcome::NotCompiled(_) => 1,
    }
}
