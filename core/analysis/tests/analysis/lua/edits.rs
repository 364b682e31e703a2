//! After any edits, changes on disk and changes of board, the answers are those of a fresh start.

use std::fs;

use ferrule_analysis::{Analysis, File};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use text_size::{TextRange, TextSize};

const NAMES: [&str; 4] = ["a.lua", "b.lua", "lib/m.lua", "lib/n.lua"];

const LINES: &[&str] = &[
    "App = App or {}",
    "function App:start() return self.n end",
    "App.start()",
    "t = tmr.create()",
    "t:strat()",
    "function f() t = 1 return t end",
    "f(counter)",
    "counter = 0",
    "if cuonter then",
    "end",
    "function string.trim() end",
    "print(('a'):trim())",
    "local M = require('m') M.go()",
    "require('n') print(n.f, other)",
    "module(..., package.seeall)",
    "local M = {} function M:go() return self.x end return M",
    "gpio.config({})",
];

#[test]
fn answers_do_not_depend_on_the_way_there() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let (root, paths) = (folder.path(), NAMES.map(|it| folder.path().join(it)));
    fs::create_dir(root.join("lib")).unwrap();
    let (mut live, mut open) = (Analysis::default(), [const { None::<(File, String)> }; NAMES.len()]);
    let mut board = "esp8266";
    for _ in 0..400 {
        let at = rng.random_range(0..NAMES.len());
        let lines = Vec::from_iter((0..4).map(|_| LINES[rng.random_range(0..LINES.len())]));
        let text = lines.join("\n");
        match (rng.random_range(0..8), &mut open[at]) {
            (0, _) => board = ["esp8266", "esp32", "pico"][rng.random_range(0..3)],
            (1, Some((file, _))) => {
                live.close(*file);
                open[at] = None;
            }
            (_, Some((file, known))) => {
                live.edit(*file, text.clone().into_bytes());
                *known = text;
            }
            (action, None) => {
                match action {
                    1 | 2 => _ = fs::remove_file(&paths[at]),
                    _ => fs::write(&paths[at], &text).unwrap(),
                }
                live.refresh_paths(&paths[at..=at]);
                open[at] =
                    (action > 5).then(|| (live.open(Some(&paths[at]), text.clone().into_bytes()), text));
            }
        }

        let mut fresh = Analysis::default();
        let buffers = open.iter().zip(&paths).filter_map(|(it, path)| Some((it.as_ref()?, path)));
        let files =
            buffers.map(|((file, text), path)| (*file, fresh.open(Some(path), text.clone().into_bytes())));
        for (old, new) in Vec::from_iter(files) {
            let answers = |analysis: &mut Analysis, file| {
                let module = analysis.module(file, root, ferrule_boards::find(board).unwrap());
                let (snapshot, whole) = (analysis.snapshot(), TextRange::up_to(TextSize::new(u32::MAX)));
                (snapshot.diagnostics(module).unwrap(), snapshot.colours(module, whole).unwrap())
            };
            assert_eq!(answers(&mut live, old), answers(&mut fresh, new), "{open:#?}");
        }
    }
}
