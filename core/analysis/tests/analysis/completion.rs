//! `$0` is the cursor, mostly in code that does not compile yet.

use ferrule_analysis::{Completion, Export, SymbolKind};

use crate::fixture::Fixture;

fn complete(fixture: &Fixture) -> Vec<Completion> {
    let exports = |prefix: &str| {
        let all = [("lib/parts/leds.py", "Lamp"), ("lib/parts/__init__.py", "LAMPS"), ("main.py", "Lamb")];
        let matching =
            all.into_iter().filter(|(_, name)| name.to_lowercase().starts_with(&prefix.to_lowercase()));
        let export = |(path, name): (&str, &str)| Export {
            path: fixture.folder.path().join(path),
            name: name.into(),
            kind: SymbolKind::Class,
        };
        matching.map(export).collect()
    };
    let mut items = fixture.snapshot().completions(fixture.module, fixture.cursor, &exports).unwrap().items;
    items.sort_by_key(|it| it.rank);
    items
}

fn labels(project: &str) -> Vec<String> {
    complete(&Fixture::new(project)).into_iter().map(|it| it.label).collect()
}

/// `expected` lists labels that must be there, and with a `-` those that must not.
#[track_caller]
fn check(project: &str, expected: &str) {
    let labels = labels(project);
    for wanted in expected.split(' ') {
        let is_there = labels.iter().any(|it| it == wanted.trim_start_matches('-'));
        assert_eq!(is_there, !wanted.starts_with('-'), "`{wanted}` in {labels:?} for\n{project}");
    }
}

const LED: &str =
    "class Led:\n  def __init__(self, pin, *, level=1):\n    self.pin = pin\n  def on(self): pass\n";

#[test]
fn members_in_half_typed_code() {
    for tail in [
        "  def f(self):\n    self.$0\n    pass",
        "  def f(self):\n    if self.$0",
        "  def f(self):\n    print(1, self.o$0\n  def g(self): pass",
        "  def f(self):\n    x = = self.$0",
        "led = Led(1)\nled.in$0",
        "[Led(1)][0].$0",
        "print(f'{Led(1).$0}')",
        "for led in [Led(1)]:\n  led.$0on()",
    ] {
        check(&format!("{LED}{tail}"), "on pin -print -level -while");
    }
    check("import machine\nmachine.Pin(1).$0", "toggle irq -Pin");
    check("import utime\nutime.$0", "ticks_ms -_Ticks");
    check("'a'.$0", "split -casefold");
    check("@micropython.$0\ndef f(): pass", "viper native");
}

#[test]
fn names_in_scope_nearest_first() {
    let labels = labels("top = 1\ndef f(arg):\n  own = 2\n  $0\ndef g(other): pass");
    let place = |name: &str| labels.iter().position(|it| it == name).unwrap();
    assert!(place("own") < place("top") && place("top") < place("len"));
    check("top = 1\ndef f(arg):\n  own = 2\n  $0\ndef g(other): pass", "arg return -other");
    check("def f(arg):\n  own = 2\n$0", "f -arg -own");
    check("def f(arg):\n  x = (ar$0", "arg None -return");
    check("class A:\n  n = 1\n  def f(self): $0", "self A -n");
    check("[it$0 for item in ()]", "item");
    check("from math import *\nf'{sq$0}'", "sqrt");
}

#[test]
fn nothing_where_no_name_fits() {
    for text in [
        "# se$0",
        "'se$0'",
        "'a'$0",
        "1.$0",
        "x = 0x$0",
        "def na$0",
        "def f(a, $0",
        "import a as $0",
        "lost.$0",
        "f'a$0 {1}'",
    ] {
        assert_eq!(labels(text), [""; 0], "{text}");
    }
    check("x = 1 if 2 el$0", "else and -print");
}

#[test]
fn imports() {
    let files = "#- lib/parts/__init__.py\nN = 1\n#- lib/parts/leds.py\n#- util.py\n#- notes.txt\n#- .hidden/a.py\n#- main.py\n";
    for (line, expected) in [
        ("import $0", "machine parts util -main -notes -print -network"),
        ("import time, ma$0", "machine"),
        ("from parts.$0", "leds -N -machine"),
        ("from parts import $0", "leds N"),
        ("from . import $0", "util -machine"),
        ("from machine $0", "import -Pin"),
        ("from machine import (Pin,\n  $0", "ADC -Pin"),
        ("try: from machine import P$0", "Pin -print"),
    ] {
        check(&format!("{files}{line}"), expected);
    }
    check("#- board: pico_w\nimport $0", "network");
}

#[test]
fn keyword_arguments_that_are_still_open() {
    check(&format!("{LED}Led($0"), "pin= level= -self=");
    check(&format!("{LED}Led(1, le$0)"), "level= len -pin=");
    check(&format!("{LED}Led(level=$0)"), "len -pin=");
    check("import time\ntime.sleep_ms($0)", "-ms=");
}

#[test]
fn pin_names() {
    check("from machine import Pin\nPin('$0')", "LED GP15 -print");
    check("import machine\nmachine.Pin(\"L$0", "LED");
    check("from machine import Pin\nPin($0)", "\"LED\" print");
    check("#- board: pyboard\nfrom machine import Pin\nPin('$0')", "X1 -GP15");
    assert_eq!(labels("from machine import Pin\nPin(1, '$0')"), [""; 0]);
}

#[test]
fn pio_and_assembler_words() {
    let pio = "N = const(1)\nother = 2\n@rp2.asm_pio()\ndef p():\n  label('top')\n  ";
    check(&format!("{pio}$0"), "in_ wrap pins N -other -print");
    check(&format!("{pio}jmp(x_dec, '$0')"), "top");
    assert_eq!(labels(&format!("{pio}nop().$0")), ["side", "delay"]);
    let thumb = "@micropython.asm_thumb\ndef f(r0):\n  label(LOOP)\n  b($0";
    check(thumb, "mov r7 LOOP -vadd -print");
    check(&format!("#- board: pico2\n{thumb}"), "vadd");
}

#[test]
fn auto_import_brings_its_statement() {
    let accept = |project: &str, label: &str| {
        let fixture = Fixture::new(project);
        let edit = complete(&fixture).into_iter().find(|it| it.label == label).unwrap().import.unwrap().edit;
        let mut text = fixture.text.clone();
        text.replace_range(std::ops::Range::<usize>::from(edit.range), &edit.text);
        text
    };
    assert_eq!(accept("'Doc'\nx = ticks_$0", "ticks_ms"), "'Doc'\nfrom time import ticks_ms\nx = ticks_\n");
    assert_eq!(accept("from machine import ADC\nPi$0", "Pin"), "from machine import ADC, Pin\nPi\n");
    assert_eq!(accept("x = mach$0", "machine"), "import machine\nx = mach\n");
    assert_eq!(accept("x = lam$0", "Lamp"), "from parts.leds import Lamp\nx = lam\n");
    assert_eq!(accept("x = lam$0", "LAMPS"), "from parts import LAMPS\nx = lam\n");
    check("#- other.py\nlam$0", "Lamp -Lamb");
    let items = complete(&Fixture::new("from machine import Pin\nPi$0"));
    assert!(items.iter().filter(|it| it.label == "Pin").all(|it| it.import.is_none()));
}

#[test]
fn docs_come_on_request() {
    let describe = |project: &str, label, module| {
        let fixture = Fixture::new(project);
        fixture
            .snapshot()
            .describe_completion(fixture.module, fixture.cursor, label, module)
            .unwrap()
            .unwrap()
    };
    let own = describe("class A:\n  def f(self, n):\n    'Doc'\n    return 1\nA().$0", "f", None);
    assert_eq!((own.signature.as_str(), own.docstring.as_deref()), ("def f(n) -> int", Some("Doc")));
    assert!(describe("tic$0", "ticks_ms", Some("time")).signature.starts_with("def ticks_ms()"));
    assert_eq!(describe("import $0", "machine", None).signature, "import machine");
    assert!(describe("from machine import Pin\nPin('$0')", "GP26", None).summary.contains("ADC"));
}
