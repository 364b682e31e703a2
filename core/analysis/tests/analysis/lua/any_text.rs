//! Every request answers, with places inside the text, wherever it is asked in half-typed code.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use text_size::{TextRange, TextSize};

use super::lua;

const SAMPLE: &str = "#!lua
local M = setmetatable({n = 1, [2] = 'é\\x'}, {__index = require('init')}) --[[ long
]] local a, b = M.n, M
function M.new(self, ...) a = b.c or self; return arg, M.new(...):f{...} end
function M:f(t) for k, v in pairs(t) do repeat g = k until v end return self end
if tmr then tmr.create():alarm(1, tmr.ALARM_AUTO, function() _G.g = ('x'):rep(-a) end) else dofile 'init.lua' end
return M";

#[test]
fn requests_survive_any_edit() {
    let (mut fixture, mut rng) = (lua(""), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    for round in 0..150 {
        let mut text: Vec<_> = SAMPLE.chars().collect();
        for _ in 0..round % 4 {
            let at = rng.random_range(0..text.len());
            text.drain(at..text.len().min(at + rng.random_range(1..30)));
        }
        text.truncate(if round % 3 == 0 { rng.random_range(0..text.len()) } else { usize::MAX });
        let text = String::from_iter(text);
        fixture.analysis.edit(fixture.module.file, text.clone().into_bytes());
        let (snapshot, module, whole) =
            (fixture.snapshot(), fixture.module, TextRange::up_to(TextSize::of(&text)));
        let mut ranges = Vec::from_iter(snapshot.diagnostics(module).unwrap().iter().map(|it| it.range));
        ranges.extend(snapshot.colours(module, whole).unwrap().iter().map(|it| it.range));
        assert!(
            snapshot
                .symbols(module)
                .unwrap()
                .iter()
                .all(|it| it.range.contains_range(it.name_range) && !it.name.is_empty())
        );
        assert!(snapshot.folds(module).unwrap().iter().all(|it| it.first_line < it.last_line));
        for at in (round % 11..text.len())
            .step_by(11)
            .chain([0, text.len()])
            .filter(|&it| text.is_char_boundary(it))
        {
            let at = TextSize::new(at as u32);
            ranges.extend(snapshot.hover(module, at).unwrap().map(|it| it.range));
            ranges.extend(snapshot.highlights(module, at).unwrap().iter().map(|it| it.range));
            ranges.extend(snapshot.selections(module, at).unwrap());
            ranges.extend(
                snapshot
                    .rename(module, at, "z", fixture.files())
                    .unwrap()
                    .iter()
                    .flatten()
                    .map(|it| it.range),
            );
            snapshot.definition(module, at).unwrap();
            snapshot.signature_help(module, at).unwrap();
            snapshot.describe_completion(module, at, "M", None).unwrap();
        }
        assert!(ranges.iter().all(|&it| text.get(std::ops::Range::<usize>::from(it)).is_some()), "{text}");
    }
}
