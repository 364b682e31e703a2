//! A hover is written as its signature, its description and its docstring, one to a line.

use ferrule_analysis::Description;

use crate::fixture::Fixture;

#[track_caller]
fn hover(project: &str) -> String {
    let fixture = Fixture::new(project);
    let hover = fixture.snapshot().hover(fixture.module, fixture.cursor).unwrap().unwrap();
    assert!(hover.range.contains_inclusive(fixture.cursor));
    let Description { signature, summary, docstring } = hover.description;
    [signature, summary].into_iter().chain(docstring).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn check(project: &str, expected: &str) {
    assert_eq!(hover(project), expected);
}

/// For the firmware, whose sentences are tested with its data.
#[track_caller]
fn check_start(project: &str, expected: &str) {
    let found = hover(project);
    assert!(found.starts_with(expected) && found.len() > expected.len(), "{found}");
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
    check("class A:\n  @property\n  def p(self): return 1\nA().$0p", "p: int\nProperty of `A`");
}

#[test]
fn variables_show_their_scope() {
    check("x: int = 1\n$0x", "x: int\nGlobal variable");
    check("class A: pass\na = A()\n$0a", "a: A\nGlobal variable");
    check("def f():\n  x = 1\n  $0x", "x: int\nLocal variable of `f`");
    check("def f(n=2): $0n", "n=2\nParameter of `f`");
    check(
        "def f():\n  $0x = 1\n  def g(): x",
        "x: int\nLocal variable of `f`, kept in a cell for inner functions",
    );
    check("def f():\n  x = 1\n  def g(): $0x", "x: int\nLocal variable of `f`, free in `g`");
    check("class A:\n  x = 1\nA.$0x", "x: int\nClass attribute of `A`");
    check("class A:\n  def f(self): $0self.x = 1", "self: A\nParameter of `f`");
    check("class A:\n  def f(self): self.$0x = 1", "x: int\nInstance attribute, set in `A`");
    check("x = 1\nx = ['a']\n$0x", "x: list[str]\nGlobal variable");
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
    check(
        &format!("{leds}from leds import on\n$0on"),
        "def on() -> None\nGlobal function, in `leds.py`\nLit.",
    );
    check(&format!("{leds}import $0leds"), "import leds\nModule\nLights.");
    check_start("import $0utime", "import utime\nModule in the firmware (Raspberry Pi Pico). ");
    check_start("from machine import Pin\n$0Pin", "class Pin\nPin(id, /, mode");
    check_start(
        "import time\ntime.$0ticks_ms",
        "def ticks_ms() -> int\nIn `time`, on the Raspberry Pi Pico. ",
    );
    check("from far import x\n$0x", "x\nGlobal import, whose source is not in the project");
}

#[test]
fn builtins_have_a_sentence() {
    assert!(hover("$0len").contains(") -> int\nBuilt in. "));
    check("len = 1\n$0len", "len: int\nGlobal variable");
}

#[test]
fn a_pio_instruction_is_not_the_builtin_of_that_name() {
    check_start("@rp2.asm_pio()\ndef p():\n  $0set(x, 1)", "set(destination, value)\nPIO. ");
    check("@rp2.asm_pio()\ndef p(x):\n  set($0x, 1)", "x\nParameter of `p`");
    check("@micropython.asm_thumb\ndef f(): $0mul(r0, r1)", "mul(r0-r7, r0-r7)\nInstruction of `asm_thumb`");
}

#[test]
fn a_pin_says_what_it_can_do() {
    check_start("from machine import Pin\nPin(2$06)", "Pin(26)\nGPIO26: input, output, PWM, ADC");
    check_start("from machine import Pin\nPin('L$0ED')", "Pin(\"LED\")\nGPIO25");
}

#[test]
fn viper_variables_show_the_compilers_types() {
    let function = "@micropython.viper\ndef f(data: ptr16, other):\n  n = uint(data[0])\n  ";
    check(
        &format!("{function}$0n"),
        "n: uint\nLocal variable of `f`. In viper, an unsigned 32-bit word that wraps",
    );
    assert!(
        hover(&format!("{function}$0data"))
            .starts_with("data: ptr16\nParameter of `f`. In viper, the address")
    );
    check(&format!("{function}$0other"), "other\nParameter of `f`");
}
