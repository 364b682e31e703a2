//! Every question, at every offset of broken text, gets an answer that lies within the text.

use ferrule_analysis::Symbol;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use text_size::{TextRange, TextSize};

use crate::fixture::Fixture;

const PROGRAM: &[u8] = br#"from .parts import *
import parts.leds as l, time
N = const((1, 'x'))
@rp2.asm_pio()
def p(): set(x, 1)
class A(l.Led):
    """Doc"""
    def f(self, a: int = 1, *b) -> A:
        global g
        try: self.x, g = [i for i in b], f"{a!r:{N}}"
        except NameError as e: return lambda c=e: self.x.y(c)
A().f(a=time.sleep)
"#;

const PIECES: &[&[u8]] = &[
    b"",
    b"\n",
    b"\r",
    b"    ",
    b"(",
    b")",
    b"[",
    b"}",
    b":",
    b",",
    b".",
    b"'",
    b"\"\"\"",
    b"f'{",
    b"\\",
    b"#",
    b"def ",
    b"class ",
    b"import ",
    b" as ",
    b"*",
    b"=",
    b":=",
    b"self",
    b"\xff",
    b"\0",
    b"\xc2\xa0",
    b"\xc3\xa9",
];

fn assert_nested(symbols: &[Symbol], outer: TextRange) {
    for symbol in symbols {
        assert!(outer.contains_range(symbol.range) && symbol.range.contains_range(symbol.name_range));
        assert!(!symbol.name.trim().is_empty());
        assert_nested(&symbol.children, symbol.range);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_panics(edits in prop::collection::vec((any::<Index>(), 0..8usize, select(PIECES)), 1..6)) {
        let mut source = PROGRAM.to_vec();
        for (place, length, piece) in edits {
            let start = place.index(source.len());
            source.splice(start..(start + length).min(source.len()), piece.iter().copied());
        }
        let whole = TextRange::up_to(TextSize::new(source.len() as u32));
        let mut fixture = Fixture::new("#- parts/leds.py\nclass Led: pass\n#- main.py\n");
        fixture.analysis.edit(fixture.module.file, source);

        let (snapshot, module) = (fixture.snapshot(), fixture.module);
        for diagnostic in snapshot.diagnostics(module).unwrap() {
            prop_assert!(whole.contains_range(diagnostic.range));
        }
        assert_nested(&snapshot.symbols(module).unwrap(), whole);
        for offset in (0..=whole.end().into()).map(TextSize::new) {
            if let Some(hover) = snapshot.hover(module, offset).unwrap() {
                prop_assert!(whole.contains_range(hover.range));
            }
            if let Some(found) = snapshot.definition(module, offset).unwrap() {
                prop_assert!(usize::from(found.range.end()) <= snapshot.text(found.file).unwrap().len());
            }
        }
    }
}
