//! Breakpoints of each kind, and exceptions.

use serde_json::{Value, json};

use crate::support::dap::{Debugger, items};

const LOOP: &str = "\
class Box:
    size = 2.5
def main(names):
    box, total = Box(), 0
    box.name = 'b'
    for i in range(10):
        total += i
    return total
print(main(['x', 'y']))
";

/// The values of `i` at which a breakpoint in the loop stops.
#[track_caller]
fn stops(mut breakpoint: Value) -> (String, Debugger) {
    let mut debugger = Debugger::launch(&[("main.py", LOOP)], json!({}));
    breakpoint["line"] = json!(7);
    let placed = debugger.break_at("main.py", json!([breakpoint, { "line": 8 }]));
    assert_eq!(placed[0]["verified"], true);
    debugger.start();
    let mut seen = String::new();
    while debugger.stop()["hitBreakpointIds"] == json!([placed[0]["id"]]) {
        seen += &debugger.watch("i");
        debugger.order("continue");
    }
    (seen, debugger)
}

#[test]
fn conditions_and_hit_counts() {
    for (breakpoint, expected) in [
        (json!({}), "0123456789"),
        (json!({ "condition": "i % 4 == 1 and total > 0 or not i" }), "059"),
        (json!({ "condition": "i < 2 and names[i] == 'y' and box.name != 'a'" }), "1"),
        (json!({ "condition": "i > 7.5 and box is not None" }), "89"),
        (json!({ "condition": "i * box.size == 5 or str(i) in '7'" }), "27"),
        (json!({ "condition": "names.pop() == 'x'" }), ""),
        (json!({ "hitCondition": "3" }), "2"),
        (json!({ "hitCondition": ">= 9" }), "89"),
        (json!({ "hitCondition": "<3" }), "01"),
        (json!({ "hitCondition": "% 2", "condition": "i & 1" }), "37"),
    ] {
        assert_eq!(stops(breakpoint.clone()).0, expected, "{breakpoint}");
    }
}

#[test]
fn a_condition_that_fails_stops_and_says_why() {
    let (seen, mut debugger) = stops(json!({ "condition": "1 // (i - 4) > 5" }));
    assert_eq!(seen, "4");
    assert!(debugger.output("console").contains("ZeroDivisionError"));
    let broken = json!([{ "line": 7, "condition": "i ==" }, { "line": 7, "hitCondition": "often" }]);
    assert!(
        debugger
            .break_at("main.py", broken)
            .iter()
            .all(|it| it["verified"] == false && it["message"].is_string())
    );
}

#[test]
fn a_logpoint_logs_once_and_does_not_stop() {
    let (seen, mut debugger) =
        stops(json!({ "logMessage": "{{{i}}} { {1: names}[1][0] } {nope} {", "condition": "i > 7" }));
    let logged =
        "{8} x <NameError: name 'nope' isn't defined> {\n{9} x <NameError: name 'nope' isn't defined> {\n";
    assert_eq!((seen.as_str(), debugger.output("console").as_str()), ("", logged));
    assert_eq!([debugger.go("reverseContinue"), debugger.go("continue")], [1, 8]);
    assert_eq!(debugger.output("console"), logged);
}

#[test]
fn a_logpoint_takes_formats() {
    let (_, debugger) =
        stops(json!({ "logMessage": "{i / 4:.2f} {names[0]!r} {i +}", "condition": "i == 9" }));
    assert!(debugger.output("console").starts_with("2.25 'x' <SyntaxError"));
}

#[test]
fn a_line_with_no_code_gives_way_to_the_next() {
    let source = "# one\n\ndef f():\n    'doc'\n    global g\n    if g:\n        pass\n    else:\n        g = [\n  len(''),\n ]\n\n";
    let mut debugger = Debugger::launch(
        &[("main.py", "g = 1\nimport util\n"), ("util.py", source), ("bad.py", "(")],
        json!({}),
    );
    let placed = debugger.break_at("util.py", (0..=12).map(|line| json!({ "line": line })).collect());
    let lines =
        Vec::from_iter(placed.iter().filter(|it| it["verified"] == true).map(|it| it["line"].clone()));
    assert_eq!(lines, [3, 3, 3, 3, 6, 6, 6, 7, 9, 9, 10]);
    let source = json!({ "path": debugger.project.path("util.py") });
    let found = debugger.request("breakpointLocations", json!({ "source": source, "line": 4, "endLine": 8 }));
    assert_eq!(found["breakpoints"], json!([{ "line": 6 }, { "line": 7 }]));
    for file in ["bad.py", "absent.py"] {
        assert_eq!(debugger.break_at(file, json!([{ "line": 1 }]))[0]["verified"], false);
    }
    debugger.start();
    debugger.stop();
    assert_eq!(debugger.stack(), "<module>:3 <module>:2");
}

#[test]
fn loops_stop_once_a_turn_at_their_heading_and_at_their_last_line() {
    let source = "\
def f(n):
    i = 0
    while i < n: #!
        j = i #!
        i += 1 #!
    for k in range(n): #!
        pass #!
    for a, b in [(1, 2), (3, 4)]: #!
        if a == 1:
            continue
        if b:
            pass #!
    return 0 #!
f(2)
";
    let mut debugger = Debugger::at_mark(source, json!({}));
    assert_eq!(debugger.walk("continue", 16), [4, 5, 3, 4, 5, 3, 6, 7, 6, 7, 6, 8, 8, 12, 8, 13]);
}

#[test]
fn a_statement_without_code_is_hit_just_when_it_runs() {
    let source = "\
left = [0, 1, 1]
while left.pop():
    pass #!
for n in 0, 1:
    if n:
        n = 2
    else:
        pass #!
if not n:
    n = 3
while True: #!
    pass #!
";
    assert_eq!(Debugger::at_mark(source, json!({})).walk("continue", 6), [3, 8, 11, 12, 11, 12]);
}

#[test]
fn breakpoints_come_and_go_while_the_program_runs() {
    let source =
        "class A:\n    def spin(self):\n        return 1\nprint('up')\nwhile True:\n    A().spin()\n";
    let mut debugger = Debugger::launch(&[("main.py", source)], json!({}));
    debugger.start();
    debugger.event("output");
    debugger.request("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "A.spin" }] }));
    assert_eq!(debugger.stop()["reason"], "function breakpoint");
    assert_eq!(debugger.stack(), "spin:3 <module>:6");
    debugger.request("setFunctionBreakpoints", json!({ "breakpoints": [] }));
    debugger.order("continue");
    debugger.break_at("main.py", json!([{ "line": 6 }]));
    debugger.stop();
    assert_eq!(debugger.stack(), "<module>:6");
}

fn with_filters(source: &str, filters: &[&str]) -> Debugger {
    let mut debugger = Debugger::launch(&[("main.py", source)], json!({ "for": "1s" }));
    let answer = debugger.request("setExceptionBreakpoints", json!({ "filters": filters }));
    assert_eq!(items(&answer["breakpoints"]).len(), filters.len());
    debugger.start();
    assert_eq!(debugger.stop()["reason"], "exception");
    debugger
}

const RAISES: &str = "\
def inner(n):
    return [][n]
def outer(n):
    try:
        inner(n)
    except KeyError:
        pass
    finally:
        print('cleaned', n)
for n in (1, 2):
    try:
        outer(n)
    except IndexError:
        pass
outer(3)
";

#[test]
fn a_raised_exception_stops_once() {
    let mut debugger = with_filters(RAISES, &["raised"]);
    let info = debugger.request("exceptionInfo", json!({ "threadId": 1 }));
    assert_eq!(
        [&info["exceptionId"], &info["description"], &info["breakMode"]],
        ["IndexError", "list index out of range", "always"]
    );
    for (command, n) in [("continue", "2"), ("continue", "3"), ("reverseContinue", "2"), ("continue", "3")] {
        assert_eq!((debugger.go(command), debugger.watch("n")), (2, n.to_owned()));
    }
    assert_eq!(debugger.finish(), 1);
}

#[test]
fn an_uncaught_exception_stops_where_it_was_raised() {
    let mut debugger = with_filters(RAISES, &["uncaught"]);
    assert_eq!(
        (debugger.stack(), debugger.show(&["Locals"])),
        ("inner:2 outer:5 <module>:15".into(), "n=3".into())
    );
    assert_eq!(debugger.request("exceptionInfo", json!({ "threadId": 1 }))["breakMode"], "unhandled");
    assert_eq!(debugger.finish(), 1);
    assert_eq!(debugger.output("stdout"), "cleaned 1\ncleaned 2\ncleaned 3\n");
    assert_eq!(debugger.output("stderr").matches("IndexError").count(), 1);
}

#[test]
fn two_tasks_that_fail_stop_once_each() {
    let source = "import asyncio\nasync def work(n):\n    raise ValueError(n)\nasync def main():\n    \
                  for n in 1, 2:\n        asyncio.create_task(work(n))\n    await asyncio.sleep_ms(5)\nasyncio.run(main())";
    let mut debugger = with_filters(source, &["uncaught"]);
    assert_eq!(
        (debugger.watch("n"), debugger.go("continue"), debugger.watch("n")),
        ("1".into(), 3, "2".into())
    );
    assert_eq!(debugger.finish(), 0);
}

#[test]
fn uncaught_in_a_task_a_thread_a_handler_or_a_full_heap() {
    let fails =
        "def fail(_=None):\n    why = 7\n    raise ValueError(why)\nimport asyncio, machine, time, _thread\n";
    let task = "async def work():\n fail()\nasync def main():\n";
    for (rest, stack) in [
        (format!("{task} await work()\nasyncio.run(main())"), "fail:3 work:6 main:8 <module>:9"),
        (
            format!("{task} asyncio.create_task(work())\n await asyncio.sleep(1)\nasyncio.run(main())"),
            "fail:3 work:6 <module>:10",
        ),
        ("_thread.start_new_thread(fail, ())\ntime.sleep(1)".into(), "fail:3"),
        ("machine.Timer(period=5, mode=0, callback=fail, hard=True)".into(), "fail:3 <interrupt>:0"),
        ("def hog(why):\n a = []\n while 1: a = [a, 1.5]\nhog(7)".into(), "hog:7 <module>:8"),
        ("def deep(why):\n deep(why)\ndeep(7)".into(), "deep:6 deep:6"),
        ("@micropython.viper\ndef wild(why: int):\n ptr8(why)[0] = 1\nwild(7)".into(), "wild:7 <module>:8"),
    ] {
        let mut debugger = with_filters(&format!("{fails}{rest}"), &["uncaught"]);
        assert!(debugger.stack().starts_with(stack), "{rest}: {}", debugger.stack());
        assert_eq!(debugger.watch("[why] * 2"), "[7, 7]");
        debugger.go("stepBack");
        debugger.go("continue");
        assert!(debugger.stack().starts_with(stack), "{rest}: {}", debugger.stack());
        debugger.finish();
    }
}
