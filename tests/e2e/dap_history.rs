//! Going back: to just the state that there was, and without doing anything twice.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::dap::{Debugger, items, text};

/// Each keeps going for longer than any test steps, and `burn` takes long enough for checkpoints.
const PRELUDE: &str = "\
import asyncio, gc, machine, random, time, _thread
log, count = [], 0
def note(what):
    global count
    count += 1
    log.append((what, time.ticks_us(), random.getrandbits(8) / 3))
    del log[:-4]
def burn():
    hay = 'x' * 50_000
    return max(map(hay.find, 'y' * 400))
";

const PROGRAMS: [&str; 4] = [
    "def numbers(n):\n i = 0\n while i < n:\n  yield i\n  i += 1\n\
     for turn in range(30):\n burn()\n for n in numbers(2):\n  try:\n   note(sorted([n, 1], key=lambda x: 1 // x))\n  \
     except ZeroDivisionError as error:\n   note(repr(error))\n print(turn, gc.mem_alloc(), log)",
    "def tick(timer):\n note('tick')\ndef hard(timer):\n global count\n count += 100\n\
     machine.Timer(period=170, callback=tick)\nmachine.Timer(period=230, callback=hard, hard=True)\n\
     for turn in range(30):\n time.sleep_ms(200)\n note(turn)\n burn()\n print(count, gc.mem_alloc(), log)",
    "async def work(name, ms):\n while True:\n  await asyncio.sleep_ms(ms)\n  note(name)\n\
     async def main():\n for name, ms in ('a', 30), ('b', 70):\n  asyncio.create_task(work(name, ms))\n \
     for turn in range(30):\n  await asyncio.sleep_ms(50)\n  burn()\n  print(gc.mem_alloc(), log)\nasyncio.run(main())",
    "def worker():\n for turn in range(90):\n  note('worker')\n  time.sleep_ms(turn % 3 * 300)\n\
     _thread.start_new_thread(worker, ())\n\
     for turn in range(30):\n note('main')\n burn()\n time.sleep_ms(40)\n print(gc.mem_alloc(), log)",
];

/// All that the editor can see.
pub fn state(debugger: &mut Debugger) -> Vec<String> {
    let mut seen = vec![debugger.thread.to_string(), debugger.show(&["Board"]), debugger.show(&["Globals"])];
    for thread in debugger.threads() {
        seen.push(debugger.stack_of(thread["id"].clone()));
        let frame = debugger.frames_of(thread["id"].clone()).remove(0);
        let locals = debugger.scopes(&frame).remove(0);
        seen.push(format!("{:?}", debugger.values_in(&locals)));
    }
    seen
}

#[test]
fn n_steps_forward_and_k_back_give_the_state_of_n_minus_k() {
    let step = prop_oneof![Just("stepIn"), Just("next")];
    let walks = prop::collection::vec((prop::collection::vec(step, 8..20), 1..8_usize), 3);
    for (seed, program) in (0..).zip(PROGRAMS) {
        let config = Config { max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
        let cases = std::env::var("STEP_BACK_CASES").map_or(1, |cases| cases.parse().unwrap());
        let mut runner = TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(seed), ..config });
        let outcome = runner.run(&walks, |walks| {
            let source = format!("{PRELUDE}{program}").replace("50_000", "50_000 #!");
            let mut debugger = Debugger::at_mark(&source, json!({ "for": "1h" }));
            let mut states = vec![state(&mut debugger)];
            for (steps, back) in walks {
                for step in steps {
                    debugger.go(step);
                    states.push(state(&mut debugger));
                }
                for _ in 0..back {
                    debugger.go("stepBack");
                    states.pop();
                    prop_assert_eq!(&state(&mut debugger), states.last().unwrap());
                }
            }
            Ok(())
        });
        outcome.unwrap();
    }
}

#[test]
fn a_debugged_run_is_the_plain_run() {
    for program in PROGRAMS {
        let source = format!("{PRELUDE}{program}").replace("del log[:-4]", "del log[:-4] #!");
        let mut debugger = Debugger::at_mark(&source, json!({ "for": "5s" }));
        for command in ["continue", "stepBack", "stepIn", "continue", "reverseContinue", "stepOut", "next"] {
            debugger.go(command);
            state(&mut debugger);
        }
        let never = (1..=source.lines().count()).map(|line| json!({ "line": line, "hitCondition": "0" }));
        debugger.break_at("main.py", never.collect());
        debugger.order("continue");
        debugger.end();
        let plain = debugger.project.ferrule(&["run", "main.py", "--for=5s"]).stdout;
        assert!(plain.lines().count() > 1);
        assert_eq!(debugger.output("stdout"), plain, "{program}");
    }
}

#[test]
fn back_from_a_breakpoint_is_the_line_before() {
    let source = "def f(x):\n    x += max(map(('x' * 50_000).find, 'y' * 2500))\n    return 1\nfor i in range(2):\n    y = f(i)\nz = 1 #!\n";
    let mut debugger = Debugger::at_mark(source, json!({}));
    assert_eq!(debugger.walk("stepBack", 3), [4, 5, 4]);
    assert_eq!(debugger.watch("i"), "0");
    debugger.break_at("main.py", json!([{ "line": 3, "condition": "x" }]));
    assert_eq!((debugger.go("reverseContinue"), debugger.stack()), (3, "f:3 <module>:5".into()));
    assert_eq!(debugger.walk("stepBack", 5), [2, 5, 4, 1, 1]);
    debugger.order("reverseContinue");
    assert_eq!(debugger.stop()["reason"], "entry");
}

#[test]
fn hit_counts_go_back_too() {
    let mut debugger = Debugger::launch(
        &[("main.py", "for i in range(9):\n    x = max(map(('x' * 50_000).find, 'y' * 400))\n")],
        json!({}),
    );
    debugger.break_at("main.py", json!([{ "line": 2, "hitCondition": "% 3" }]));
    debugger.start();
    debugger.stop();
    for (command, i) in [("continue", "5"), ("continue", "8"), ("reverseContinue", "5"), ("continue", "8")] {
        debugger.go(command);
        assert_eq!(debugger.watch("i"), i);
    }
}

#[test]
fn a_change_is_part_of_history_and_replaces_the_future() {
    let source =
        "items = [1]\na = 1 #!\nb = sorted([1, 1], key=lambda x:\n  x * a)\nprint(a, items)\nend = 1 #!\n";
    let mut debugger = Debugger::at_mark(source, json!({}));
    assert_eq!(debugger.walk("stepIn", 2), [3, 3]);
    debugger.set(&["Globals"], "a", "2");
    debugger.evaluate("repl", "items.append(x + 1); print('typed')");
    assert_eq!([debugger.go("continue"), debugger.go("reverseContinue")], [6, 2]);
    assert_eq!(debugger.watch("items"), "[1]");
    assert_eq!([debugger.go("continue"), debugger.go("stepBack")], [6, 5]);
    assert_eq!(debugger.watch("a, items"), "(2, [1, 2])");
    debugger.set(&["Globals"], "a", "3");
    debugger.finish();
    assert_eq!(debugger.output("stdout"), "typed\n2 [1, 2]\n3 [1, 2]\n");
}

#[test]
fn input_is_typed_in_the_console_and_not_asked_for_again() {
    let source = "import time\nname = input('who? ')\ntime.sleep_ms(30)\nprint(name)\nnow = time.ticks_us()\nend = 1 #!\n";
    let mut debugger = Debugger::launch(&[("main.py", source)], json!({}));
    debugger.break_at("main.py", json!([{ "line": 6 }]));
    debugger.start();
    debugger.run_event("reading");
    debugger.request("evaluate", json!({ "expression": "Ann", "context": "repl" }));
    debugger.stop();
    let first = debugger.watch("name, now");
    assert_eq!([debugger.go("reverseContinue"), debugger.go("continue")], [1, 6]);
    assert_eq!((debugger.watch("name, now"), debugger.output("stdout")), (first, "who? Ann\n".into()));
}

#[test]
fn the_panel_follows_and_a_press_is_replayed() {
    let source = "\
from machine import Pin
import time
led, button = Pin(15, Pin.OUT), Pin(14, Pin.IN, Pin.PULL_UP)
print('up')
while button.value():
    time.sleep_ms(20)
at = time.ticks_us()
led.on()
end = 1
";
    let parts = "parts = [{ kind = 'button', pin = 14 }, { kind = 'led', pin = 15 }]";
    let mut debugger = Debugger::launch(&[("main.py", source), ("ferrule.toml", parts)], json!({}));
    debugger.break_at("main.py", json!([{ "line": 9 }]));
    debugger.start();
    debugger.event("output");
    debugger
        .request("ferrule/runInput", json!({ "kind": "part", "input": { "id": "button", "pressed": true } }));
    debugger.stop();
    let panel = |debugger: &Debugger| {
        let last = |is_it: fn(&Value) -> bool| {
            debugger.events.iter().map(|it| &it["body"]).rfind(|it| is_it(it)).cloned()
        };
        let pins = items(&last(|it| it["sample"].is_object()).unwrap()["sample"]["pins"]);
        // A stop's parts may come in several events.
        let parts = debugger.events.iter().filter_map(|it| it["body"]["parts"].as_array()).flatten();
        let led = parts.rev().find(|it| it["id"] == "led").unwrap();
        json!([
            pins[15]["high"],
            led["level"],
            items(&last(|it| it["kind"] == "pins").unwrap()["pins"]).len()
        ])
    };
    let (at, lit) = (debugger.watch("at"), json!([true, 1.0, 1]));
    assert_eq!(panel(&debugger), lit);
    debugger.order("stepBack");
    assert!(debugger.run_event("rewound")["at"].as_u64() >= at.parse().ok());
    debugger.stop();
    assert_eq!(panel(&debugger), json!([false, 0.0, 0]));
    assert_eq!([debugger.go("reverseContinue"), debugger.go("continue")], [1, 9]);
    assert_eq!((debugger.watch("at"), panel(&debugger)), (at, lit));
}

#[test]
fn files_are_written_once_and_the_past_before_that_is_fixed() {
    let source = "\
import os, time
n = 1 #!
with open('log.txt', 'a') as file:
    file.write('line')
seen = open('log.txt').read(), time.time_ns(), os.urandom(4)
end = 1 #!
";
    for (arguments, file) in
        [(json!({ "flash": "kept" }), "kept/log.txt"), (json!({ "board": "unix" }), "log.txt")]
    {
        let mut debugger = Debugger::at_mark(source, arguments);
        debugger.go("continue");
        let seen = debugger.watch("seen");
        debugger.watch("open('log.txt', 'w').close()");
        debugger.go("reverseContinue");
        let change = debugger.assignment(&["Globals"], "time", "2");
        assert!(debugger.refusal("setVariable", change).contains("past cannot be changed"));
        debugger.go("continue");
        assert_eq!(debugger.watch("seen"), seen);
        debugger.set(&["Globals"], "n", "2");
        debugger.finish();
        assert_eq!(std::fs::read_to_string(debugger.project.path(file)).unwrap(), "line");
    }
}

#[test]
fn back_across_a_reset_and_while_living_on() {
    let source = "\
import machine
n = 0
def tick(timer):
    global n
    n += 1 #!
    max(map(('x' * 50_000).find, 'y' * 400))
    if n == 5:
        machine.reset()
machine.Timer(period=2000, callback=tick)
";
    let mut debugger = Debugger::at_mark(source, json!({ "for": "1h" }));
    let mut states = vec![state(&mut debugger)];
    for _ in 0..6 {
        debugger.go("continue");
        states.push(state(&mut debugger));
    }
    assert_eq!(debugger.watch("n, machine.reset_cause()"), "(1, 3)");
    for earlier in states.iter().rev().skip(1).take(3) {
        debugger.go("reverseContinue");
        assert_eq!(&state(&mut debugger), earlier);
    }
}

#[test]
fn the_distant_past_is_forgotten_when_it_holds_too_much_input() {
    let source = "import os\nfor i in range(40):\n    os.urandom(2_000_000)\n    max(map(('x' * 50_000).find, 'y' * 400))\nend = 1 #!\n";
    let mut debugger = Debugger::at_mark(source, json!({ "board": "unix" }));
    debugger.go("reverseContinue");
    assert!(debugger.output("console").contains("forgotten"));
    assert!(debugger.watch("i").parse::<u32>().unwrap() > 0);
    assert_eq!(debugger.go("continue"), 5);
}

#[test]
fn with_no_way_back_a_failed_task_shows_its_traceback() {
    let source = "import asyncio, socket\nsocket.socket() #!\nasync def work():\n    1 / 0\n\
                  asyncio.create_task(work())\nasyncio.run(asyncio.Event().wait())\n";
    let mut debugger = Debugger::at_mark(source, json!({ "board": "unix" }));
    debugger.request("setExceptionBreakpoints", json!({ "filters": ["uncaught"] }));
    debugger.go("continue");
    assert_eq!(debugger.stack(), "work:4 <module>:6");
}

#[test]
fn a_run_that_used_the_network_says_that_it_cannot_go_back() {
    let source = "import socket\nn = 1 #!\nsocket.socket()\ndef f(x):\n    1 / x #!\ntry:\n    f(0)\nexcept ZeroDivisionError:\n    f(0)\n";
    let mut debugger = Debugger::at_mark(source, json!({ "board": "pico_w", "net": true }));
    debugger.watch("socket.socket()");
    assert_eq!([debugger.go("stepBack"), debugger.go("continue"), debugger.go("continue")], [1, 2, 5]);
    for command in ["stepBack", "reverseContinue"] {
        assert!(debugger.refusal(command, json!({ "threadId": 1 })).contains("network"));
    }
    debugger.break_at("main.py", json!([]));
    debugger.request("setExceptionBreakpoints", json!({ "filters": ["uncaught"] }));
    debugger.order("continue");
    assert!(text(&debugger.stop()["text"]).starts_with("ZeroDivisionError"));
    assert_eq!((debugger.stack(), debugger.watch("x")), ("f:5 <module>:9".into(), "0".into()));
    assert_eq!(debugger.finish(), 1);
}
