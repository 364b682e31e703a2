//! Folds, selections, colours, hints and sizes.

use text_size::{TextRange, TextSize};

use crate::fixture::Fixture;

fn whole(fixture: &Fixture) -> TextRange {
    TextRange::up_to(TextSize::of(&fixture.text))
}

#[test]
fn folds() {
    let fixture = Fixture::new(
        "
        import a
        import b
        # one
        # two
        # region things
        @decorated
        def f(x):
            '''Doc
            '''
            if x:
                y = [
                    1,
                ]
            else:
                pass
        # endregion
        ",
    );
    let folds = fixture.snapshot().folds(fixture.module).unwrap();
    let listed: Vec<_> =
        folds.iter().map(|it| format!("{}-{} {:?}", it.first_line, it.last_line, it.kind)).collect();
    let expected =
        "0-1 Imports, 2-3 Comment, 4-15 Region, 6-14 Code, 7-8 Code, 9-12 Code, 10-11 Code, 13-14 Code";
    assert_eq!(listed.join(", "), expected);
}

#[test]
fn selections_grow_to_the_whole_file() {
    let fixture = Fixture::new("if x:\n  a.b(1, c$0d + 2).e\n  pass");
    let found = fixture.snapshot().selections(fixture.module, fixture.cursor).unwrap();
    let texts: Vec<_> = found.into_iter().map(|range| &fixture.text[range]).collect();
    let inner =
        ["cd", "cd + 2", "1, cd + 2", "a.b(1, cd + 2)", "a.b(1, cd + 2).e", "a.b(1, cd + 2).e\n  pass"];
    assert_eq!(texts, [&inner[..], &[fixture.text.trim_end(), &fixture.text]].concat());
}

fn colours(project: &str) -> String {
    let fixture = Fixture::new(project);
    let found = fixture.snapshot().colours(fixture.module, whole(&fixture)).unwrap();
    let described = found.iter().map(|it| {
        let flags = [(it.is_declaration, "!"), (it.is_constant, "="), (it.is_firmware, "*")];
        let marks: String = flags.iter().filter(|it| it.0).map(|it| it.1).collect();
        format!("{}:{:?}{marks}", &fixture.text[it.range], it.role)
    });
    described.collect::<Vec<_>>().join(" ")
}

#[test]
fn colours_say_what_each_name_is() {
    assert_eq!(
        colours("from machine import Pin\nPin(1, mode=Pin.OUT).on(), lost.lost"),
        "machine:Module* Pin:Class* Pin:Class* mode:Parameter* Pin:Class* OUT:Attribute=* on:Method*"
    );
    assert_eq!(
        colours("N = const(1)\nclass A:\n  def f(me): me.x = N"),
        "N:Variable!= A:Class! f:Method! me:Parameter! me:Parameter x:Attribute! N:Variable="
    );
    assert_eq!(
        colours("@asm_pio()\ndef p(n): set(x, n)"),
        "p:Function! n:Parameter! set:Instruction* x:Operand* n:Parameter"
    );
    assert!(colours("@micropython.asm_thumb\ndef f(): mov(r0, 1)").ends_with("mov:Instruction* r0:Operand*"));
}

fn with_hints(project: &str) -> String {
    let fixture = Fixture::new(project);
    let mut text = fixture.text.clone();
    for hint in fixture.snapshot().hints(fixture.module, whole(&fixture)).unwrap().iter().rev() {
        text.insert_str(hint.offset.into(), &format!("<{}>", hint.label));
    }
    text.lines().last().unwrap().to_owned()
}

#[test]
fn hints_name_parameters_where_that_helps() {
    let functions = "def f(pin, times, *rest): pass\ndef g(only): pass\n";
    assert_eq!(
        with_hints(&format!("{functions}f(1, 2, 3), f(led_pin, times=2)")),
        "f(<pin:>1, <times:>2, 3), f(led_pin, times=2)"
    );
    assert_eq!(with_hints(&format!("{functions}g(1), divmod(1, 2), f(1)")), "g(1), divmod(1, 2), f(1)");
    assert_eq!(with_hints("import machine\nmachine.Pin(1, 2)"), "machine.Pin(<id:>1, <mode:>2)");
}

#[test]
fn hints_show_viper_types() {
    let hinted = with_hints("@micropython.viper\ndef f(b):\n  p = ptr8(b); n = p[0]; n = 2; o = b");
    assert_eq!(hinted, "  p<: ptr8> = ptr8(b); n<: int> = p[0]; n = 2; o<: object> = b");
}

#[test]
fn sizes_are_those_that_mpy_cross_gives() {
    let sizes = |text: &str| {
        let fixture = Fixture::new(text);
        let found = fixture.snapshot().function_sizes(fixture.module).unwrap();
        found.iter().map(|it| format!("{} {:?}", &fixture.text[it.name_range], it.bytes)).collect::<Vec<_>>()
    };
    let program = "def f():\n  def g(a): return a + 1\n@micropython.viper\ndef v(): pass\n";
    assert_eq!(sizes(program), ["f Some(9)", "g Some(9)"]);
    assert_eq!(sizes(&format!("{program}x = (")), ["f None", "g None"]);
}
