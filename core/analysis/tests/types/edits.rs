//! After any edits, the answers are those of a fresh analysis.

use std::fs;

use ferrule_analysis::{Analysis, Module};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use text_size::{TextRange, TextSize};

use crate::fixture::Fixture;

const FILES: [&str; 4] = ["main.py", "a.py", "lib/b.py", "pkg/__init__.py"];

const PIECES: &[&str] = &[
    "import a, b, pkg\n",
    "from a import *\n",
    "from b import x, f, B\n",
    "from pkg import *\n",
    "from main import A\n",
    "from . import x\n",
    "x = 1\n",
    "x = [a.x, b.x]\n",
    "x = f()\n",
    "x = A()\n",
    "a.x = 'text'\n",
    "def f(): return x\n",
    "def f():\n    y = 2\n    return b.f() or A()\n",
    "def f(n): yield (n, pkg.f())\n",
    "class A(B):\n    def __init__(self): self.v = x\n",
    "class B(a.A):\n    def m(self): return self.v + 1\n",
    "class A:\n    v = 1.5\n    def m(self): return self\n",
    "class B: pass\n",
    "while x: x = x.m()\n",
    "try: from c import x\nexcept ImportError: x = None\n",
    "def g(:\n",
];

const QUESTIONS: &str = "x\nf()\nA().v\nB().m()\na.x\nb.f().m\npkg.x\n";

fn answers(analysis: &Analysis, module: Module) -> String {
    let snapshot = analysis.snapshot();
    let revealed = snapshot.reveal(module, TextRange::up_to(TextSize::new(u32::MAX))).unwrap();
    format!("{revealed:?} {:?}", snapshot.diagnostics(module).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn equal_a_fresh_analysis(
        edits in prop::collection::vec((0..FILES.len(), any::<Index>(), prop::option::weighted(0.85, select(PIECES))), 1..30),
    ) {
        let project: String = FILES.iter().map(|name| format!("#- {name}\n{QUESTIONS}")).collect();
        let Fixture { mut analysis, folder, .. } = Fixture::new(&project);
        let (root, board) = (folder.path(), ferrule_boards::BOARDS[0]);
        let open = |analysis: &mut Analysis, name: &str| {
            let file = analysis.open(Some(&root.join(name)), fs::read(root.join(name)).unwrap());
            analysis.module(file, root, board)
        };
        let modules = FILES.map(|name| open(&mut analysis, name));
        let mut pieces = FILES.map(|_| Vec::new());
        for (file, place, piece) in edits {
            let at = place.index(pieces[file].len() + 1);
            match piece {
                Some(piece) => pieces[file].insert(at, piece),
                None => pieces[file].truncate(at),
            }
            let text = pieces[file].concat() + QUESTIONS;
            fs::write(root.join(FILES[file]), &text).unwrap();
            analysis.edit(modules[file].file, text.into_bytes());

            let asked = place.index(FILES.len());
            let mut fresh = Analysis::default();
            let module = open(&mut fresh, FILES[asked]);
            prop_assert_eq!(answers(&analysis, modules[asked]), answers(&fresh, module));
        }
    }
}
