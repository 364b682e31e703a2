//! A hover is written as its signature, its description and its docstring, one to a line.

use crate::fixture::Fixture;

#[track_caller]
fn check(project: &str, expected: &str) {
    let fixture = Fixture::new(project);
    let hover = fixture.snapshot().hover(fixture.module, fixture.cursor).unwrap().unwrap();
    assert!(hover.range.contains_inclusive(fixture.cursor));
    let parts: Vec<_> = [hover.signature, hover.description].into_iter().chain(hover.docstring).collect();
    assert_eq!(parts.join("\n"), expected);
}

#[test]
fn functions_and_classes_show_their_heading_and_docstring() {
    check(
        "
        async def blink(pin: Pin,  # which
                        *, times=3) -> None:
            '''Blinks.

                Indented.
            Done.
            '''
        $0blink
        ",
        "async def blink(pin: Pin, *, times=3) -> None\nGlobal function\nBlinks.\n\n    Indented.\nDone.",
    );
    check("class A(B, C):\n  'Doc'\n$0A", "class A(B, C)\nGlobal class\nDoc");
    check("class A:\n  @property\n  def p(self): self.$0p", "def p(self)\nProperty of `A`");
}

#[test]
fn variables_show_their_scope() {
    check("x: int = 1\n$0x", "x: int\nGlobal variable");
    check("class A: pass\na = A()\n$0a", "a: A\nGlobal variable");
    check("def f():\n  x = 1\n  $0x", "x\nLocal variable of `f`");
    check("def f(n=2): $0n", "n=2\nParameter of `f`");
    check(
        "def f():\n  $0x = 1\n  def g(): x",
        "x\nLocal variable of `f`, kept in a cell for inner functions",
    );
    check("def f():\n  x = 1\n  def g(): $0x", "x\nLocal variable of `f`, free in `g`");
    check("class A:\n  x = 1\nA.$0x", "x\nClass attribute of `A`");
    check("class A:\n  def f(self): $0self.x = 1", "self: A\nParameter of `f`");
    check("class A:\n  def f(self): self.$0x = 1", "x\nInstance attribute of `A`");
}

#[test]
fn constants_show_their_folded_value() {
    let description = "Constant: the compiler puts the value in place of the name";
    check("A = const(4)\n_B = const(1 << A)\n$0_B", &format!("_B = const(16)\n{description}"));
    check(
        r#"$0T = const((0.5, "it's é\n", b"\xff", (None,), 1 << 70))"#,
        &format!(
            "{}\n{description}",
            r"T = const((0.5, 'it\'s é\n', b'\xff', (None,), 1180591620717411303424))"
        ),
    );
}

#[test]
fn imported_names_show_where_they_are_from() {
    let leds = "#- leds.py\n'Lights.'\ndef on(): 'Lit.'\n#- main.py\n";
    check(&format!("{leds}from leds import on\n$0on"), "def on()\nGlobal function, in `leds.py`\nLit.");
    check(&format!("{leds}import $0leds"), "import leds\nModule\nLights.");
    check("import $0utime", "import utime\nModule in the firmware (Raspberry Pi Pico)");
    check(
        "from machine import Pin\n$0Pin",
        "machine.Pin\nPart of `machine`, in the firmware (Raspberry Pi Pico)",
    );
    check("from far import x\n$0x", "x\nGlobal import, whose source is not in the project");
}

#[test]
fn builtins_have_a_sentence() {
    check("$0len", "def len(x)\nBuilt-in function. How many items a container has.");
    check("len = 1\n$0len", "len\nGlobal variable");
}

#[test]
fn a_pio_instruction_is_not_the_builtin_of_that_name() {
    let fixture = Fixture::new("@rp2.asm_pio()\ndef p():\n  $0set(x, 1)");
    assert_eq!(fixture.snapshot().hover(fixture.module, fixture.cursor), Ok(None));
}
