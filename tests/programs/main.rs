//! Runs each `AREA/NAME.py` that has a `NAME.exp` and compares what it prints, once as usual and once
//! with a collection at every allocation. A first line `# board: NAME` picks a board other than `unix`.

macro_rules! tests {
    ($($test:ident,)*) => {
        pub const TESTS: &[(&str, fn())] = &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*];
    };
}

mod assembler;
mod corruption;
mod firmware;
mod flash;
mod generated;
mod hardware;
mod host;
mod loading;
mod native;
mod ports;
mod profiler;
mod prompt;
mod runs;
mod state_machines;

use std::fs;
use std::path::{Path, PathBuf};

use ferrule_machine::Disk;
use libtest_mimic::{Arguments, Failed, Trial};

use crate::host::TestHost;

impl TestHost {
    pub fn run(
        self,
        options: &ferrule_vm::RunOptions,
        source: impl AsRef<[u8]>,
    ) -> (ferrule_vm::Outcome, host::Record) {
        let record = self.record.clone();
        (ferrule_vm::run(options, source.as_ref(), Box::new(self)), record.take())
    }
}

fn check(program: &Path, collect_always: bool) -> Result<(), Failed> {
    let source = fs::read_to_string(program)?;
    let board = source.lines().next().and_then(|line| line.strip_prefix("# board: ")).unwrap_or("unix");
    let board = ferrule_boards::find(board.trim()).ok_or("unknown board")?;
    let options = ferrule_vm::RunOptions {
        collect_always,
        ..host::options(board, &program.file_name().unwrap().to_string_lossy())
    };
    let disk = if board.hosted { Disk::whole } else { Disk::confined }(program.parent().unwrap().into());
    let (_, record) = TestHost { disk, ..TestHost::default() }.run(&options, &source);

    let expected = fs::read(program.with_extension("exp"))?;
    let [expected, printed] = [&expected, &record.stdout].map(|text| String::from_utf8_lossy(text));
    let (mut expected, mut printed) = (expected.split('\n'), printed.split('\n'));
    for number in 1.. {
        match (expected.next(), printed.next()) {
            (None, None) => break,
            (wanted, got) if wanted == got => {}
            (wanted, got) => {
                let stderr = String::from_utf8_lossy(&record.stderr);
                return Err(format!("line {number}\nexpected {wanted:?}\n     got {got:?}\n{stderr}").into());
            }
        }
    }
    Ok(())
}

fn trial(name: String, test: impl FnOnce() -> Result<(), Failed> + Send + 'static) -> Trial {
    Trial::test(name, || {
        let thread = std::thread::Builder::new().stack_size(ferrule_vm::STACK_BYTES).spawn(test)?;
        thread.join().map_err(|_| "panicked")?
    })
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/programs");
    let mut trials = Vec::new();
    for expected in children(&root).iter().flat_map(|area| children(area)) {
        if expected.extension().is_some_and(|extension| extension == "exp") {
            let name = expected.strip_prefix(&root).unwrap().with_extension("").display().to_string();
            for (suffix, collect_always) in [("", false), (" (collecting)", true)] {
                let program = expected.with_extension("py");
                trials.push(trial(format!("{name}{suffix}"), move || check(&program, collect_always)));
            }
        }
    }
    for &(name, test) in runs::TESTS
        .iter()
        .chain(assembler::TESTS)
        .chain(profiler::TESTS)
        .chain(flash::TESTS)
        .chain(generated::TESTS)
        .chain(hardware::TESTS)
        .chain(ports::TESTS)
        .chain(loading::TESTS)
        .chain(native::TESTS)
        .chain(prompt::TESTS)
        .chain(corruption::TESTS)
        .chain(firmware::TESTS)
        .chain(state_machines::TESTS)
    {
        trials.push(trial(name.replace("programs::", ""), move || {
            test();
            Ok(())
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
