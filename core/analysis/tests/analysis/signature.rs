//! The active form of a call is written with its active parameter between `<` and `>`.

use crate::fixture::Fixture;

fn help(project: &str) -> Option<String> {
    let fixture = Fixture::new(project);
    let mut found = fixture.snapshot().signature_help(fixture.module, fixture.cursor).unwrap()?;
    let mut form = found.forms.swap_remove(found.active);
    if let Some(range) = form.active.map(|it| form.parameters[it].clone()) {
        form.label.insert(range.end, '>');
        form.label.insert(range.start, '<');
    }
    Some(form.label)
}

#[test]
fn follows_the_argument_at_the_cursor() {
    for (call, expected) in [
        ("f($0", "f(<a>, b=2, *, c=3)"),
        ("f(1, $0\nx = 1", "f(a, <b=2>, *, c=3)"),
        ("f([1, 2$0], 3)", "f(<a>, b=2, *, c=3)"),
        ("f(len('x'),\n  $0)", "f(a, <b=2>, *, c=3)"),
        ("f(1, c=$0)", "f(a, b=2, *, <c=3>)"),
        ("f(c=1, $0)", "f(<a>, b=2, *, c=3)"),
        ("f(1, 2, $0)", "f(a, b=2, *, <c=3>)"),
        ("f(1, lost=$0)", "f(a, b=2, *, c=3)"),
        ("print(f(1$0))", "f(<a>, b=2, *, c=3)"),
    ] {
        assert_eq!(
            help(&format!("def f(a, b=2, *, c=3): return a\n{call}")).as_deref(),
            Some(expected),
            "{call}"
        );
    }
    assert_eq!(help("def f(a, *rest, **more): pass\nf(1, 2, 3$0)").unwrap(), "f(a, <*rest>, **more) -> None");
}

#[test]
fn leaves_out_the_receiver() {
    let class = "class A:\n  def __init__(self, n): pass\n  def m(self, x): return 1\n";
    assert_eq!(help(&format!("{class}A($0")).unwrap(), "A(<n>)");
    assert_eq!(help(&format!("{class}A(1).m($0")).unwrap(), "m(<x>) -> int");
}

#[test]
fn knows_the_firmware_and_the_assemblers() {
    assert!(help("from machine import Pin\nPin(1, $0").unwrap().starts_with("Pin(id, /, <mode"));
    assert_eq!(help("@rp2.asm_pio()\ndef p():\n  jmp(x_dec, $0").unwrap(), "jmp(condition, <label>)");
    assert_eq!(help("@rp2.asm_pio()\ndef p():\n  set($0)").unwrap(), "set(<destination>, value)");
    assert_eq!(help("@micropython.asm_thumb\ndef f():\n  mul(r0, $0)").unwrap(), "mul(r0-r7, <r0-r7>)");
}

#[test]
fn none_outside_a_call() {
    for text in ["len$0(1)", "len(1)$0", "len(1\n$0", "lost($0)", "def f($0): pass"] {
        assert_eq!(help(text), None, "{text}");
    }
}
