//! Looking at a stopped program, and changing it.

use serde_json::json;

use crate::support::dap::{Debugger, text};

const VALUES: &str = "\
import gc, collections
_LIMIT = const(7)
class Dog:
    legs = 4
    def __init__(self):
        self.name, self.tricks = 'Rex', ['sit']
    def __repr__(self):
        log.append('shown')
        return 'Dog(%s)' % self.name
class Mute:
    def __repr__(self):
        while True: pass
log, point = [], collections.namedtuple('Point', 'x y')(1, 2)
def outer(base):
    def inner(step):
        dog, table, pair = Dog(), {'a': 1, (2,): {3}}, (base, 1.5)
        used = gc.mem_alloc()
        grown = gc.mem_alloc() - used #!
        print(grown, base, step, dog.name, dog.tricks, table['a'], log)
        later = 1
    inner(5)
outer(10)
";
const UNTOUCHED: &str = "0 10 5 Rex ['sit'] 1 []\n";

#[test]
fn scopes_and_what_is_inside_values() {
    let mut debugger = Debugger::at_mark(VALUES, json!({}));
    let frames = debugger.frames();
    let names = Vec::from_iter(debugger.scopes(&frames[0]).iter().map(|scope| text(&scope["name"])));
    assert_eq!(names, ["Locals", "Closure", "Globals", "Board"]);
    let locals = debugger.show(&["Locals"]);
    assert!(locals.starts_with("dog=Dog(Rex) pair=(10, 1.5) step=5 table={"), "{locals}");
    assert!(!locals.contains("later") && !locals.contains("base"));
    assert_eq!(debugger.show(&["Closure"]), "base=10");
    assert_eq!(debugger.show(&["Locals", "dog"]), "name='Rex' tricks=['sit']");
    assert_eq!(debugger.show(&["Locals", "table"]), "'a'=1 (2,)={3}");
    assert_eq!(debugger.show(&["Locals", "table", "(2,)"]), "0=3");
    assert_eq!(debugger.show(&["Globals", "point"]), "x=1 y=2");
    assert_eq!(debugger.find(&["Globals", "Dog", "legs"])["value"], "4");
    let trick = debugger.find(&["Locals", "dog", "tricks", "0"]);
    assert_eq!([&trick["evaluateName"], &trick["type"]], ["dog.tricks[0]", "str"]);
    let outer = debugger.scopes(&frames[1]).remove(0);
    assert_eq!(debugger.values_in(&outer)["base"], "10");
    debugger.finish();
    assert_eq!(debugger.output("stdout"), UNTOUCHED);
}

#[test]
fn a_watch_changes_nothing_and_takes_no_heap() {
    let mut debugger = Debugger::at_mark(VALUES, json!({}));
    for (expression, expected) in [
        (" base * step + _LIMIT", "57"),
        ("[step * n for n in pair]", "[50, 7.5]"),
        ("dog.tricks.append('x') or dog.tricks", "['sit', 'x']"),
        ("len([0] * 100_000), print('hi'), gc.mem_alloc() - used", "(100000, None, 0)"),
        ("gc.collect()", "None"),
        ("Mute()", "<Mute object, whose repr failed: did not finish>"),
        ("later", "error: NameError: name 'later' isn't defined"),
        ("1 // 0", "error: ZeroDivisionError: divide by zero"),
        ("input()", "error: EOFError"),
        ("step = 1", "error: SyntaxError"),
        ("repr(Mute())", "error: it did not finish"),
        ("__import__('machine').reset()", "error: it did not finish"),
        ("__import__('time').sleep(1000)", "None"),
    ] {
        let result = debugger.watch(expression);
        assert!(result.starts_with(expected), "{expression}: {result}");
    }
    assert_eq!(debugger.evaluate("hover", "dog.name"), "'Rex'");
    assert_eq!(debugger.evaluate("repl", "str(list(range(3)))"), "'[0, 1, 2]'");
    assert!(debugger.evaluate("repl", "while True: log.append(1); log.pop()").contains("did not finish"));
    assert!(debugger.evaluate("repl", "x = input()").contains("cannot read"));
    let made =
        debugger.request("evaluate", json!({ "expression": "[[n] for n in range(3)]", "context": "watch" }));
    let last = debugger.children(&made, json!({})).remove(2);
    assert_eq!(debugger.values_in(&last)["0"], "2");
    debugger.finish();
    assert_eq!(debugger.output("stdout"), UNTOUCHED);
}

#[test]
fn set_variable_and_the_console_change_the_program() {
    let mut debugger = Debugger::at_mark(VALUES, json!({}));
    debugger.go("next");
    assert_eq!(debugger.set(&["Locals"], "step", "step + 1"), "6");
    assert_eq!(debugger.set(&["Closure"], "base", "'ten'"), "'ten'");
    assert_eq!(debugger.set(&["Locals", "dog"], "name", "str(step)"), "'6'");
    assert_eq!(debugger.set(&["Locals", "dog", "tricks"], "0", "[1.5]"), "[1.5]");
    assert_eq!(debugger.set(&["Locals", "table"], "'a'", "None"), "None");
    debugger.set(&["Globals"], "log", "[0]");
    for (parent, name, value) in [
        (&["Locals", "pair"][..], "0", "1"),
        (&["Locals"], "absent", "1"),
        (&["Locals"], "step", "1 +"),
        (&["Locals"], "step", "log.append(9) + 1"),
        (&["Board"], "time", "1"),
    ] {
        let arguments = debugger.assignment(parent, name, value);
        debugger.refusal("setVariable", arguments);
    }
    for line in
        ["log.append(step)", "extra = [step * n for n in (1, 2)]", "log += extra; step = 0", "print('hi')"]
    {
        assert_eq!(debugger.evaluate("repl", line), "");
    }
    assert_eq!(debugger.evaluate("repl", "log.pop()"), "12");
    let frame = debugger.frames().remove(0);
    let set = debugger
        .request("setExpression", json!({ "expression": "grown", "value": "-1", "frameId": frame["id"] }));
    assert_eq!(set["value"], "-1");
    debugger.finish();
    assert_eq!(debugger.output("stdout"), "hi\n-1 ten 0 6 [[1.5]] None [0, 6, 6]\n");
}

#[test]
fn large_values_are_cut_short_and_paged() {
    let source = "big, table = list(range(25_000)), {n: -n for n in range(500)}\nbig[1] = big\ntext = 'é' * 9999\nend = 1 #!";
    let mut debugger = Debugger::at_mark(source, json!({ "board": "unix" }));
    assert!(debugger.show(&["Globals"]).len() < 2000);
    let big = debugger.find(&["Globals", "big"]);
    assert!(text(&big["value"]).starts_with("[0, [...], 2,") && big["indexedVariables"] == 25_000);
    let page = debugger.children(&big, json!({ "filter": "indexed", "start": 24_998, "count": 100 }));
    assert_eq!(Vec::from_iter(page.iter().map(|it| text(&it["value"]))), ["24998", "24999"]);
    assert!(debugger.children(&big, json!({ "filter": "named" })).is_empty());
    let most = debugger.children(&big, json!({ "start": 14_999 }));
    assert_eq!(debugger.values_in(&most[10_000])["24999"], "24999");
    let table = debugger.find(&["Globals", "table"]);
    assert_eq!(debugger.children(&table, json!({ "start": 490, "count": 20 })).len(), 10);
}

#[test]
fn a_locked_heap_is_no_obstacle() {
    let source = "import micropython\nm = n = 1\nmicropython.heap_lock()\nm = n #!\nprint(m, micropython.heap_unlock())";
    let mut debugger = Debugger::at_mark(source, json!({}));
    assert_eq!(debugger.watch("[n / 2]"), "[0.5]");
    assert_eq!(debugger.find(&["Board", "heap", "locked"])["value"], "True");
    debugger.set(&["Globals"], "n", "[2]");
    debugger.finish();
    assert_eq!(debugger.output("stdout"), "[2] 0\n");
}

#[test]
fn the_board_has_a_scope() {
    let source = "\
import gc, time
from machine import PWM, Pin, Timer
def blink(timer): pass
led, button = Pin('LED', Pin.OUT, value=1), Pin(14, Pin.IN, Pin.PULL_UP)
button.irq(blink)
PWM(2, freq=1000, duty_u16=16384)
Timer(period=250, callback=blink)
time.sleep_ms(100)
used = gc.mem_alloc() #!
";
    let mut debugger = Debugger::at_mark(source, json!({ "fast": true }));
    let pins = debugger.show(&["Board", "pins"]);
    assert!(pins.contains("14=1 (IN, PULL_UP, calls blink)") && pins.contains("LED=1 (OUT)"), "{pins}");
    assert!(pins.contains("(PWM, 1000 Hz, duty_u16 16384)"), "{pins}");
    let timers = debugger.show(&["Board", "timers"]);
    assert!(
        timers.starts_with("timer 0=every 250 ms, due in 149.") && timers.ends_with("calls blink"),
        "{timers}"
    );
    assert!(text(&debugger.find(&["Board", "time"])["value"]).starts_with("100."));
    assert_eq!(debugger.find(&["Board", "heap", "used"])["value"], debugger.watch("gc.mem_alloc()"));
    debugger.watch("led.off()");
    assert!(debugger.show(&["Board", "pins"]).contains("LED=1"));
    debugger.evaluate("repl", "led.off()");
    assert!(debugger.show(&["Board", "pins"]).contains("LED=0"));
}

#[test]
fn what_cannot_be_done_is_explained() {
    let source = "g = 1\ndef f(x, file):\n    return x #!\nf(2, open('main.py'))\n";
    let mut debugger = Debugger::at_mark(source, json!({ "board": "unix" }));
    assert!(debugger.watch("file.read(1)").contains("a watch cannot use open files"));
    assert!(debugger.evaluate("repl", "del x").contains("can't delete a local"));
    debugger.evaluate("repl", "x += 1; del g");
    assert_eq!(debugger.watch("x, 'g' in globals()"), "(3, False)");
}
