//! What holds of the tree and the scopes, whatever the text.

use ferrule_lua::scope::Binding;
use ferrule_lua::{Unit, compile};
use proptest::prelude::RngExt;

use crate::programs::{program, repeated, seeded};

#[test]
fn names_are_local_upvalue_or_global() {
    let unit =
        Unit::of_string(b"local a = a; repeat local b until b; function t:m(...) return a, b, self, arg end");
    let letters = unit.scopes.occurrences.iter().map(|it| match it.binding {
        Binding::Local(_) => 'l',
        Binding::Upvalue(_) => 'u',
        Binding::Global => 'g',
    });
    assert_eq!(String::from_iter(letters), "lgllgllugll");
}

#[test]
fn any_text_gives_a_tree_with_sound_ranges() {
    for seed in 0..1500 {
        let (mut source, mut rng) = (program(seed, true).into_bytes(), seeded(seed));
        for _ in 0..seed % 8 {
            let [from, to] = [(); 2].map(|()| rng.random_range(0..source.len()));
            source.swap(from, to);
        }
        source.truncate(source.len() - rng.random_range(0..source.len()) * (seed as usize % 2));
        let unit = Unit::of_file(&source);
        assert!(unit.tree.tokens.is_sorted_by(|a, b| a.range.end() <= b.range.start()));
        let spans =
            unit.tree.exprs().map(|(_, it)| it.span).chain(unit.tree.stmts().iter().map(|it| it.span));
        assert!(spans.into_iter().all(|it| it.start <= it.end && (it.end as usize) < unit.tree.tokens.len()));
        let errors = unit.compile(&source, b"=a").err().unwrap_or_default();
        assert!(errors.iter().all(|it| usize::from(it.range.end()) <= source.len()), "seed {seed}");
    }
}

#[test]
fn long_flat_code_needs_no_stack() {
    let count = 20_000;
    for source in [
        format!("x = a{}", " + a".repeat(count)),
        format!("x = a{}", " or a".repeat(count)),
        format!("a{}", ":b().c".repeat(count) + "()"),
        format!("local a if a then {} end", "elseif a then ".repeat(count)),
        format!("t = {{{}}}", repeated(count, |n| format!("{n},"))),
    ] {
        assert!(compile(source.as_bytes(), b"=a").unwrap().code.len() >= count);
    }
    for nested in ["x = a ..", "x = (", "x = {", "do ", "x = function() ", "x = -"] {
        let source = format!("{nested} {}", format!("{} ", nested.trim_start_matches("x = ")).repeat(count));
        assert!(compile(source.as_bytes(), b"=a").is_err());
    }
}
