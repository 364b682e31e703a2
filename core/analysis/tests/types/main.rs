//! Inference, tested through the examples in this folder's Markdown files.
//!
//! Each `py` block is a project, written as for [`Fixture`]. In its last file, `# revealed:` after an expression
//! statement gives what must be known of it.

mod edits;
#[path = "../analysis/fixture.rs"]
#[expect(dead_code, reason = "nothing here has a cursor")]
mod fixture;
mod sizes;

use text_size::{TextRange, TextSize};

use crate::fixture::Fixture;

const PAGES: &[&str] = &[
    include_str!("values.md"),
    include_str!("flow.md"),
    include_str!("classes.md"),
    include_str!("imports.md"),
    include_str!("board.md"),
];

fn examples() -> impl Iterator<Item = &'static str> {
    PAGES.iter().flat_map(|page| page.split("```py").skip(1)).filter_map(|it| it.split("```").next())
}

fn reveal(fixture: &Fixture, range: TextRange) -> Vec<(TextRange, String)> {
    fixture.snapshot().reveal(fixture.module, range).unwrap()
}

fn reveal_all(fixture: &Fixture) -> Vec<(TextRange, String)> {
    reveal(fixture, TextRange::up_to(TextSize::new(u32::MAX)))
}

#[test]
fn examples_reveal_what_they_say() {
    let mut failures = Vec::new();
    for example in examples() {
        let fixture = Fixture::new(example);
        let mut checked = 0;
        for (range, revealed) in reveal_all(&fixture) {
            let rest = fixture.text[range.end().into()..].lines().next().unwrap_or_default();
            let Some(expected) = rest.trim_start().strip_prefix("# revealed: ") else { continue };
            checked += 1;
            if revealed != expected {
                failures.push(format!("`{}` is `{revealed}`, not `{expected}`", &fixture.text[range]));
            }
        }
        assert_eq!(checked, example.matches("# revealed:").count(), "a mark is out of place in {example}");
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn an_answer_does_not_depend_on_earlier_questions() {
    for example in examples() {
        let fixture = Fixture::new(example);
        for (range, revealed) in reveal_all(&fixture) {
            assert_eq!(reveal(&fixture, range)[0].1, revealed, "{}", &fixture.text[range]);
        }
    }
}

#[test]
fn every_stub_is_well_formed() {
    for board in ferrule_boards::BOARDS {
        for module in board.modules() {
            let options = ferrule_syntax::Options { stub: true, ..Default::default() };
            let tree = ferrule_syntax::parse(module.stub(), options);
            let faults: Vec<_> =
                tree.errors.iter().map(|it| (&it.message, &module.stub()[it.range])).collect();
            assert_eq!(faults, [], "{module:?}");
        }
    }
}
