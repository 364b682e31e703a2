//! The line that holds the definition ends with `# here`.

use ferrule_analysis::Source;

use crate::fixture::Fixture;

/// The file and the text of the definition's name, after making sure that its line is marked.
#[track_caller]
fn find(project: &str) -> Option<(String, String)> {
    let fixture = Fixture::new(project);
    let snapshot = fixture.snapshot();
    let found = snapshot.definition(fixture.module, fixture.cursor).unwrap()?;
    let file = match found.source {
        Source::File(file) => file,
        Source::Firmware(module) => {
            return Some((
                module.to_owned(),
                ferrule_boards::PICO.stub(module).unwrap()[found.range].to_owned(),
            ));
        }
    };
    let text = snapshot.text(file).unwrap();
    let line = text[found.range.start().into()..].lines().next().unwrap();
    assert!(line.ends_with("# here"), "found at: {line}");
    let path = snapshot.path(file).unwrap().unwrap();
    let path = path.strip_prefix(fixture.folder.path()).unwrap().to_str().unwrap().replace('\\', "/");
    Some((path, text[found.range].to_owned()))
}

#[track_caller]
fn check(project: &str, path: &str, name: &str) {
    assert_eq!(find(project), Some((path.to_owned(), name.to_owned())));
}

#[test]
fn follows_the_scopes() {
    check("x = 1\ndef f(x):  # here\n  return lambda: $0x", "main.py", "x");
    check("def f():\n  global x\n  x$0 = 2\nx = 1  # here", "main.py", "x");
    check("x = 1  # here\nclass A:\n  x = 2\n  def f(self): $0x", "main.py", "x");
    check("x = 1\n[$0x\n for x in ()]  # here", "main.py", "x");
    check("class A:\n  _N = const(1)  # here\nprint(_$0N)", "main.py", "_N");
    check("def f(): pass\ndef $0f(): pass  # here", "main.py", "f");
}

#[test]
fn works_in_an_unfinished_call() {
    check(
        "#- leds.py\ndef blink(n): ...  # here\n#- main.py\nimport leds\nleds.bli$0nk(3,",
        "leds.py",
        "blink",
    );
}

#[test]
fn follows_imports_into_packages_and_lib() {
    let package = "#- lib/parts/__init__.py\nfrom .leds import Led as Lamp  # here\nfrom . import leds\n\
                   #- lib/parts/leds.py\nclass Led: pass  # here\n#- app/main.py\n";
    for (main, path, name) in [
        ("from parts import Lamp\n$0Lamp()", "lib/parts/leds.py", "Led"),
        ("from parts import $0Lamp as L", "lib/parts/leds.py", "Led"),
        ("from parts import *\n$0Lamp()", "lib/parts/leds.py", "Led"),
        ("import parts.leds\nparts.leds.$0Led", "lib/parts/leds.py", "Led"),
        ("import parts.leds as l\nl.$0Led", "lib/parts/leds.py", "Led"),
        ("import parts.$0leds", "lib/parts/leds.py", ""),
        ("from parts import $0leds", "lib/parts/leds.py", ""),
        ("import parts.leds\n$0parts", "lib/parts/__init__.py", ""),
        ("from $0parts.leds import Led", "lib/parts/__init__.py", ""),
    ] {
        check(&format!("{package}{main}"), path, name);
    }
    check("#- p/a.py\nx = 1  # here\n#- p/q/b.py\nfrom ..a import $0x", "p/a.py", "x");
}

#[test]
fn searches_in_the_boards_order() {
    let file = |path: &str| format!("#- {path}\n# here\n");
    let project = |paths: &[&str], name: &str| {
        format!(
            "{}#- app/main.py\nimport $0{name}  # here",
            paths.iter().map(|it| file(it)).collect::<String>()
        )
    };
    check(&project(&["lib/m.py", "m.py", "app/m.py"], "m"), "app/m.py", "");
    check(&project(&["lib/m.py", "m.py"], "m"), "m.py", "");
    check(&project(&["m.py", "m/__init__.py"], "m"), "m/__init__.py", "");
    check(&project(&["lib/time.py"], "time"), "lib/time.py", "");
    check(&project(&["neopixel.py"], "neopixel"), "neopixel.py", "");
    check(&project(&["lib/neopixel.py"], "neopixel"), "neopixel", "");
    check(&project(&["gc.py"], "gc"), "gc", "");
}

#[test]
fn finds_members_of_classes() {
    let base = "#- base.py\nclass Base:\n  def __init__(me):\n    me.pin, me.n = 1, 2  # here\n  \
                def on(self): pass  # here\n#- main.py\nfrom base import Base\nclass Led(Base):\n";
    check(&format!("{base}  def f(self): self.$0on()"), "base.py", "on");
    check(&format!("{base}  def f(self): self.$0pin"), "base.py", "pin");
    check(&format!("{base}  pass\nled = Led()\nled.$0n"), "base.py", "n");
    check(&format!("{base}  def f(self):\n    self.b = Base()\n    self.b.$0on"), "base.py", "on");
    assert_eq!(find(&format!("{base}  @staticmethod\n  def f(other): other.$0on()")), None);
}

#[test]
fn leads_into_the_firmware() {
    check("$0print", "builtins", "print");
    check("import utime\nutime.$0sleep_ms", "time", "sleep_ms");
    check("from machine import Pin\nPin(1).$0toggle()", "machine", "toggle");
    check("from machine import Pin\nPin(1, $0value=1)", "machine", "value");
}

#[test]
fn finds_nothing_where_nothing_is_known() {
    for text in ["$0lost", "def f(a): a.$0b", "x = 1 + $02", "class A(A): pass\nA.$0b", "a = a.b\na.$0b"] {
        assert_eq!(find(text), None, "{text}");
    }
}

#[test]
fn an_import_cycle_ends() {
    let found = find("#- a.py\nfrom main import x  # here\n#- main.py\nfrom a import x  # here\n$0x");
    assert_eq!(found.unwrap().1, "x");
}
