//! References and calls. A reference is written as its file and line, and a `!` if it gives a value.

use ferrule_analysis::{Calls, Reference};

use crate::fixture::Fixture;

fn listed(fixture: &Fixture, found: Vec<Reference>) -> String {
    let place = |it: &Reference| fixture.place(it.source, it.range) + if it.is_write { "!" } else { "" };
    found.iter().map(place).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(project: &str, expected: &str) {
    let fixture = Fixture::new(project);
    let found = fixture.snapshot().references(fixture.module, fixture.cursor, fixture.files()).unwrap();
    assert_eq!(listed(&fixture, found), expected);
}

#[test]
fn keeps_to_the_scope() {
    check(
        "x = 1\ndef f(x):\n  $0x += 1\n  return f'{x}', lambda: x\nf(x=x)",
        "main:2! main:3! main:4 main:4 main:5",
    );
    check("x = 1\ndef f():\n  global x\n  del $0x\ndef g(x): x", "main:1! main:3 main:4");
    check("$0lost\nlost.lost", "main:1 main:2");
}

#[test]
fn crosses_files() {
    let project = "
        #- a.py
        from leds import *
        on()
        #- b.py
        from leds import on as lit
        import leds
        leds.on()
        #- c.py
        def on(): pass
        #- leds.py
        def $0on(): pass
        ";
    check(project, "leds:1! a:2 b:1 b:1! b:3");
    check(
        "#- a.py\nimport utime\nutime.sleep(1)\n#- main.py\nfrom time import sleep\n$0sleep(1)",
        "main:1! main:2 a:2",
    );
    check("#- a.py\n#- b.py\nfrom a import *\n#- main.py\nimport $0a", "main:1! b:1");
}

#[test]
fn follows_import_as() {
    let project = "
        #- a.py
        from leds import on as lit
        lit()
        def f(lit): lit()
        #- b.py
        from a import lit as glow
        def g(): glow()
        #- c.py
        lit = 1
        #- leds.py
        def $0on(): pass
        ";
    check(project, "leds:1! a:1 a:1! a:2 b:1 b:1! b:2");
    check("#- a.py\nimport time as t\nt.sleep(1)\n#- main.py\nimport $0time", "main:1! a:1 a:1! a:2");
    check("from time import $0sleep as sleep\nsleep(1)", "main:1 main:1! main:2");

    let fixture = Fixture::new(project);
    let (snapshot, module, at) = (fixture.snapshot(), fixture.module, fixture.cursor);
    assert_eq!(calls(snapshot.callers(module, at, fixture.files()).unwrap()), ["a.py x1", "g x1"]);
    let renamed = snapshot.rename(module, at, "up", fixture.files()).unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(renamed.iter().map(|it| fixture.place(it.source, it.range))),
        ["leds:1", "a:1"]
    );
}

#[test]
fn attributes_go_by_type() {
    let classes = "class A:\n  def __init__(self): self.n = 1\nclass B:\n  def __init__(self): self.n = 2\n";
    check(&format!("{classes}A().$0n\nB().n"), "main:2! main:5");
}

#[test]
fn highlights_stay_in_the_file() {
    let fixture = Fixture::new("#- a.py\nn = 1\n#- main.py\nfrom a import n\nprint($0n)");
    let found = fixture.snapshot().highlights(fixture.module, fixture.cursor).unwrap();
    assert_eq!(listed(&fixture, found), "main:1! main:2");
}

const CALLS: &str = "
    #- app.py
    from main import Led, blink
    def run():
        blink(); blink()
        def inner(): Led()
    blink()
    handler = blink
    #- main.py
    import time
    class Led:
        def __init__(self): pass
        def on(self): pass
    def blink():
        Led().on()
        time.sleep(1)
        def unused(): print()
    ";

fn calls(found: Vec<Calls>) -> Vec<String> {
    found.iter().map(|it| format!("{} x{}", it.other.name, it.sites.len())).collect()
}

#[test]
fn callers_and_callees() {
    let fixture = Fixture::new(&CALLS.replace("def blink", "def $0blink"));
    let (snapshot, module, at) = (fixture.snapshot(), fixture.module, fixture.cursor);
    assert_eq!(snapshot.callable(module, at).unwrap().unwrap().name, "blink");
    assert_eq!(calls(snapshot.callers(module, at, fixture.files()).unwrap()), ["run x2", "app.py x1"]);
    assert_eq!(calls(snapshot.callees(module, Some(at)).unwrap()), ["Led x1", "on x1", "sleep x1"]);
    assert_eq!(snapshot.callees(module, None), Ok(Vec::new()));
}

#[test]
fn a_call_of_a_class_calls_its_constructor() {
    let fixture = Fixture::new(&CALLS.replace("__init__", "$0__init__"));
    let found = fixture.snapshot().callers(fixture.module, fixture.cursor, fixture.files()).unwrap();
    assert_eq!(calls(found), ["blink x1", "inner x1"]);
}
