//! Every question, at every offset of broken text, gets an answer that lies within the text.

use ferrule_analysis::{Source, Symbol};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use text_size::{TextRange, TextSize};

use crate::fixture::Fixture;

const PROGRAM: &[u8] = br#"from .parts import *
import parts.leds as l, time
N = const((1, 'x'))
@rp2.asm_pio()
def p(): set(x, 1).side(0); jmp("a")
@micropython.asm_thumb
def t(r0): b(END)
from machine import (Pin as P)
P("LED", 1)  # note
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
        cases: 24,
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
        ask_about_the_whole(&fixture, whole);
        for offset in (0..=whole.end().into()).map(TextSize::new) {
            ask_at(&fixture, whole, offset);
        }
    }
}

fn ask_about_the_whole(fixture: &Fixture, whole: TextRange) {
    let (snapshot, module) = (fixture.snapshot(), fixture.module);
    let colours = snapshot.colours(module, whole).unwrap();
    assert!(colours.is_sorted_by(|a, b| a.range.end() <= b.range.start()), "{colours:?}");
    assert!(colours.iter().all(|it| whole.contains_range(it.range)));
    assert!(snapshot.hints(module, whole).unwrap().iter().all(|it| whole.contains_inclusive(it.offset)));
    assert!(snapshot.folds(module).unwrap().iter().all(|it| it.first_line < it.last_line));
    assert!(snapshot.function_sizes(module).unwrap().iter().all(|it| whole.contains_range(it.name_range)));
    assert!(snapshot.callees(module, None).unwrap().iter().all(|it| !it.sites.is_empty()));
}

fn ask_at(fixture: &Fixture, whole: TextRange, offset: TextSize) {
    let (snapshot, module) = (fixture.snapshot(), fixture.module);
    let is_inside = |source, range: TextRange| {
        let length = match source {
            Source::File(file) => snapshot.text(file).unwrap().len(),
            Source::Firmware(name) => ferrule_boards::PICO.stub(name).unwrap().len(),
        };
        usize::from(range.end()) <= length
    };
    assert!(snapshot.hover(module, offset).unwrap().is_none_or(|it| whole.contains_range(it.range)));
    assert!(snapshot.definition(module, offset).unwrap().is_none_or(|it| is_inside(it.source, it.range)));
    assert!(snapshot.highlights(module, offset).unwrap().iter().all(|it| whole.contains_range(it.range)));
    assert!(
        snapshot
            .references(module, offset, fixture.files())
            .unwrap()
            .iter()
            .all(|it| is_inside(it.source, it.range))
    );
    assert!(snapshot.selections(module, offset).unwrap().is_sorted_by(|a, b| b.contains_range(*a)));

    let items = snapshot.completions(module, offset, &|_| Vec::new()).unwrap().items;
    assert!(items.iter().flat_map(|it| &it.import).all(|it| whole.contains_range(it.edit.range)));
    if let Some(item) = items.get(usize::from(offset) % items.len().max(1)) {
        let from = item.import.as_ref().map(|it| it.module.as_str());
        snapshot.describe_completion(module, offset, &item.label, from).unwrap();
    }
    if let Some(help) = snapshot.signature_help(module, offset).unwrap() {
        let form = &help.forms[help.active];
        assert!(form.active.is_none_or(|it| form.label.get(form.parameters[it].clone()).is_some()));
    }

    let prepared = snapshot.prepare_rename(module, offset).unwrap();
    if let Ok(places) = snapshot.rename(module, offset, "fresh", fixture.files()).unwrap() {
        assert!(places.iter().any(|it| Ok(it.range) == prepared));
    }
    let callers = snapshot.callers(module, offset, fixture.files()).unwrap();
    let calls = callers.into_iter().chain(snapshot.callees(module, Some(offset)).unwrap()).map(|it| it.other);
    for it in calls.chain(snapshot.callable(module, offset).unwrap()) {
        assert!(it.range.contains_range(it.name_range) && is_inside(it.source, it.range));
    }
}
