//! Lua programs on NodeMCU's firmware. The expected values follow its manual and its source, not a physical board.

mod api;
mod data;
mod events;
mod hardware;
#[path = "../programs/host.rs"]
mod host;

use std::time::Duration;

use ferrule_lua_vm::Outcome;
use ferrule_machine::{Disk, PartView, PinChange, RunOptions};

use crate::host::TestHost;

const BOARDS: [&str; 2] = ["esp8266", "esp32"];

/// Programs can call `fails(f, ...)`, which prints the error without its place.
const PRELUDE: &str =
    "local function fails(...) print((select(2, pcall(...)):gsub('^init.lua:%d+: ', ''))) end ";

struct Setup {
    options: RunOptions,
    host: TestHost,
    project: tempfile::TempDir,
}

struct Ran {
    outcome: Outcome,
    printed: String,
    errors: String,
    pins: Vec<PinChange>,
    parts: Vec<PartView>,
    slept: Duration,
}

/// It collects at every chance, and runs for at most a minute of the board's time.
fn on(board: &str) -> Setup {
    let options = RunOptions {
        heap_bytes: 44 << 10,
        search_path: vec![String::new(), "lib".into()],
        time_limit: Some(Duration::from_secs(60)),
        collect_always: true,
        ..host::options(ferrule_boards::find(board).unwrap(), "init.lua")
    };
    let project = tempfile::tempdir().unwrap();
    Setup {
        options,
        host: TestHost { disk: Disk::confined(project.path().into()), ..TestHost::default() },
        project,
    }
}

impl Setup {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// For programs that run long.
    fn collecting_rarely(self) -> Self {
        self.with(|it| it.options.collect_always = false)
    }

    fn lasting(self, millis: u64) -> Self {
        self.with(|it| it.options.time_limit = Some(Duration::from_millis(millis)))
    }

    fn parts(self, parts: serde_json::Value) -> Self {
        self.with(|it| it.options.parts = serde_json::from_value(parts).unwrap())
    }

    fn file(self, name: &str, text: &str) -> Self {
        let path = self.project.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
        self
    }

    fn run(self, source: &str) -> Ran {
        let record = self.host.record.clone();
        let source = format!("{PRELUDE}{source}");
        let (outcome, parts) = ferrule_lua_vm::run(&self.options, source.as_bytes(), Box::new(self.host));
        let host::Record { stdout, stderr, pins, slept } = record.take();
        let [printed, errors] =
            [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).replace('\t', " "));
        Ran { outcome, printed, errors, pins, parts, slept }
    }

    /// `expected` has a bar between lines.
    #[track_caller]
    fn prints(self, source: &str, expected: &str) -> Ran {
        let ran = self.run(source);
        assert_eq!((&*ran.errors, &ran.outcome), ("", &Outcome::Finished));
        assert_eq!(Vec::from_iter(ran.printed.lines()), Vec::from_iter(expected.split_terminator('|')));
        ran
    }
}

impl Ran {
    /// The milliseconds at which a pin changed, each with its new level.
    fn edges(&self, gpio: u8) -> Vec<(u128, bool)> {
        self.pins
            .iter()
            .filter(|change| change.gpio == gpio)
            .map(|change| (change.at.as_millis(), change.high))
            .collect()
    }
}
