//! Runs each `NAME.lua` and compares what it prints with `NAME.exp`, which `lua5.1 NAME.lua` printed: once as usual,
//! and once with a collection after every allocation.

#[path = "../programs/host.rs"]
#[allow(dead_code)]
mod host;
mod runs;

use std::fs;
use std::path::Path;

use ferrule_boards::UNIX;
use ferrule_lua_vm::{DEFAULT_HEAP_BYTES, Outcome};
use ferrule_machine::{Disk, RunOptions};
use libtest_mimic::{Arguments, Failed, Trial};

use crate::host::TestHost;

fn options(board: &'static ferrule_boards::Board, name: &str) -> RunOptions {
    RunOptions {
        heap_bytes: DEFAULT_HEAP_BYTES,
        search_path: vec![String::new()],
        ..host::options(board, name)
    }
}

/// Gives the standard output and the standard error too.
fn run(host: TestHost, options: &RunOptions, source: impl AsRef<[u8]>) -> (Outcome, String, String) {
    let record = host.record.clone();
    let (outcome, _) = ferrule_lua_vm::run(options, source.as_ref(), Box::new(host));
    let record = record.take();
    (outcome, String::from_utf8_lossy(&record.stdout).into(), String::from_utf8_lossy(&record.stderr).into())
}

fn check(program: &Path, collect_always: bool) -> Result<(), Failed> {
    let options =
        RunOptions { collect_always, ..options(&UNIX, &program.file_name().unwrap().to_string_lossy()) };
    let host = TestHost { disk: Disk::whole(program.parent().unwrap().into()), ..TestHost::default() };
    let (_, printed, errors) = run(host, &options, fs::read(program)?);
    assert_eq!((printed, errors), (fs::read_to_string(program.with_extension("exp"))?, String::new()));
    Ok(())
}

fn trial(name: String, test: impl FnOnce() -> Result<(), Failed> + Send + 'static) -> Trial {
    Trial::test(name, || {
        std::thread::Builder::new().stack_size(64 << 20).spawn(test)?.join().map_err(|_| "panicked")?
    })
}

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/lua")).unwrap() {
        let program = entry.unwrap().path();
        if program.extension().is_some_and(|extension| extension == "lua") {
            for (suffix, collect_always) in [("", false), (" (collecting)", true)] {
                let (name, program) = (program.file_stem().unwrap().display().to_string(), program.clone());
                trials.push(trial(name + suffix, move || check(&program, collect_always)));
            }
        }
    }
    trials.extend(runs::TESTS.iter().map(|&(name, test)| {
        trial(name.into(), move || {
            test();
            Ok(())
        })
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
