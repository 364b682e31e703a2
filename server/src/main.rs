//! The `ferrule` program: the command line and the language server.

mod build;
mod check;
mod cli;
mod config;
mod dap;
mod device;
mod dis;
mod excerpt;
mod install;
mod lsp;
mod position;
mod repl;
mod run;
mod serve;
mod source;
mod starter;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use ferrule_compiler::STACK_BYTES;

use crate::cli::{Cli, Command};
use crate::config::ConfigError;

/// The exit status of a command that could not do its job.
const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        Command::Check(args) => check::run(&args, cli.board),
        Command::Build(args) => build::run(&args, cli.board),
        Command::Dis(args) => dis::run(&args, cli.board),
        Command::Device(args) => device::run(&args, cli.board),
        Command::Run(run::Args { device: Some(port), file, .. }) => {
            device::run_program(&file, &port, cli.board)
        }
        Command::Repl(repl::Args { device: Some(port), in_editor, .. }) => device::repl(&port, in_editor),
        Command::Run(args) => run::run(args, cli.board),
        Command::Repl(args) => repl::run(&args, cli.board),
        Command::Serve(args) => serve::run(&args, cli.board),
        Command::Install(args) => install::run(&args, cli.board),
        Command::RunForEditor => run::child::serve(),
        Command::Dap => dap::serve(cli.board),
        Command::Lsp { .. } => lsp::serve(cli.board),
    };
    outcome.unwrap_or_else(|error| {
        report(&error);
        ExitCode::from(COULD_NOT_RUN)
    })
}

/// Tells the user why a command, or a part of it, could not run.
fn report(error: &anyhow::Error) {
    let text = match error.downcast_ref::<Box<ConfigError>>() {
        Some(error) => error.render(),
        None => excerpt::plain_error(&format!("{error:#}")),
    };
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}");
}
