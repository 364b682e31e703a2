//! What makes long runs quick must not show: machine code, checkpoints inside waits, and searches that skip.

use serde_json::json;

use crate::dap_history::state;
use crate::support::dap::Debugger;

/// `burn` takes long enough for a checkpoint at every few ticks.
const TICKING: &str = "\
import asyncio, machine, time
n = 0
def burn():
    max(map(('x' * 50_000).find, 'y' * 200))
def tick(timer):
    global n
    n += 1
    burn()
    if n % 8 == 0:
        seen = n #!
machine.Timer(period=2000, callback=tick)
";

const HOT: &str = "\
import gc, time
def plain(i):
    if i == 9000:
        found = [i] #!
    return i
@micropython.DECORATOR
def hot(n) -> int:
    total = 0
    for i in range(int(n)):
        dead = i * 3
        total = (total + int(plain(i))) & 0xFFFF
        if i == 12000:
            total += 1 #!
    return total
print(hot(15000), time.ticks_us(), gc.mem_alloc())
";

#[test]
fn a_stop_inside_a_long_wait_is_reached_again() {
    for wait in [
        "time.sleep(70)",
        "asyncio.run(asyncio.Event().wait())",
        "asyncio.run(asyncio.wait_for(asyncio.Event().wait(), 70))",
        "while True:\n    time.sleep(13)",
        "sorted([70], key=lambda seconds: time.sleep(seconds))",
    ] {
        let source = format!("{TICKING}{wait}\n");
        let mut debugger = Debugger::at_mark(&source, json!({ "for": "70s" }));
        let mut states = vec![state(&mut debugger)];
        for _ in 0..3 {
            debugger.go("continue");
            states.push(state(&mut debugger));
        }
        assert_eq!(debugger.walk("stepBack", 2), [9, 8], "{wait}");
        for earlier in states.iter().rev().skip(1) {
            debugger.go("reverseContinue");
            assert_eq!(&state(&mut debugger), earlier, "{wait}");
        }
        for later in &states[1..] {
            debugger.go("continue");
            assert_eq!(&state(&mut debugger), later, "{wait}");
        }
    }
}

#[test]
fn back_over_a_long_sleep_is_the_line_of_the_sleep() {
    let source = TICKING.replace("#!", "") + "for i in range(14):\n    a = i\ntime.sleep(30)\nend = 1 #!\n";
    let mut debugger = Debugger::at_mark(&source, json!({}));
    assert_eq!(debugger.walk("stepBack", 3), [14, 12, 13]);
    assert_eq!(debugger.watch("n, a"), "(0, 12)");
}

#[test]
fn compiled_functions_stop_step_and_go_back() {
    for decorator in ["native", "viper"] {
        let mut debugger = Debugger::at_mark(&HOT.replace("DECORATOR", decorator), json!({}));
        let first = state(&mut debugger);
        assert_eq!([debugger.go("stepOut"), debugger.go("next")], [11, 12]);
        assert_eq!(debugger.watch("i, dead"), "(9000, 27000)");
        assert_eq!(debugger.go("continue"), 13);
        let second = state(&mut debugger);
        assert_eq!(debugger.walk("stepBack", 4), [12, 11, 10, 9]);
        debugger.go("reverseContinue");
        assert_eq!(state(&mut debugger), first);
        debugger.go("continue");
        assert_eq!(state(&mut debugger), second);
        debugger.break_at("main.py", json!([{ "line": 10, "condition": "i == 14000" }]));
        assert_eq!((debugger.go("continue"), debugger.watch("dead")), (10, "41997".into()));
        debugger.finish();
        assert_eq!(debugger.output("stdout"), debugger.project.ferrule(&["run", "main.py"]).stdout);
    }
}

#[test]
fn a_change_reaches_machine_code_that_waits_for_a_built_in() {
    let source = "\
def key(i):
    if i == 9000:
        found = 1 #!
@micropython.native
def hot(step):
    total = 0
    for i in range(10_000):
        max([i], key=key)
        total += step
    return total
print(hot(0))
";
    let mut debugger = Debugger::at_mark(source, json!({}));
    let frame = debugger.frames()[1]["id"].take();
    debugger.request("evaluate", json!({ "expression": "step = 1", "frameId": frame, "context": "repl" }));
    debugger.finish();
    assert_eq!(debugger.output("stdout"), "1000\n");
}

#[test]
fn machine_code_does_not_call_a_function_that_was_loaded_in_another_replay() {
    let main = "\
@micropython.native
def hot(f):
    for i in range(9000):
        f(i)
def go():
    import late
    max(map(('x' * 50_000).find, 'y' * 900))
    hot(late.f)
go()
end = 1
";
    let late = "@micropython.native\ndef f(i):\n    if i == 8000:\n        return 1\n";
    let mut debugger = Debugger::launch(&[("main.py", main), ("late.py", late)], json!({}));
    debugger.break_at("main.py", json!([{ "line": 9 }]));
    debugger.start();
    debugger.stop();
    assert_eq!([debugger.go("next"), debugger.go("stepBack")], [10, 9]);
    debugger.break_at("late.py", json!([{ "line": 4 }]));
    assert_eq!((debugger.go("continue"), debugger.watch("i")), (4, "8000".into()));
}
