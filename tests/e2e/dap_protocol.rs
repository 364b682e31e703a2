//! The debug adapter's life: launching, restarting and ending, and what it makes of bad messages.

use serde_json::json;

use crate::support::dap::Debugger;

const FOREVER: &str = "print('up')\nwhile True:\n    pass\n";

#[test]
fn a_program_runs_to_its_end_with_its_arguments() {
    let source = "import gc, sys\nprint(sys.argv, sys.platform, gc.mem_free() + gc.mem_alloc())\nsys.exit(3)";
    let mut debugger =
        Debugger::launch(&[("main.py", source)], json!({ "args": ["a b"], "board": "esp32", "heap": "64K" }));
    debugger.start();
    assert_eq!(debugger.run_event("started")["script"], "main.py");
    assert_eq!(debugger.run_event("ended")["exitCode"], 3);
    assert_eq!(debugger.end(), 3);
    assert_eq!(debugger.output("stdout"), "['main.py', 'a b'] esp32 65536\n");
    debugger.request("disconnect", json!({}));
    assert_eq!(debugger.exit_code(), Some(0));
}

#[test]
fn configuration_may_come_first_and_count_from_zero() {
    let files = [("ferrule.toml", "board = 'unix'"), ("app/main.py", "import os\n\nprint(os.listdir())\n")];
    let mut debugger = Debugger::spawn(&files);
    let editor =
        json!({ "adapterID": "x", "linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri" });
    assert_eq!(debugger.request("initialize", editor)["supportsStepBack"], true);
    let source = json!({ "path": debugger.project.uri("app/main.py") });
    let placed = debugger.request("setBreakpoints", json!({ "source": source, "lines": [1] }));
    assert_eq!(placed["breakpoints"][0]["line"], 2);
    assert_eq!(debugger.threads().len(), 1);
    debugger.start();
    debugger.request("launch", json!({ "program": "main.py", "cwd": debugger.project.path("app") }));
    debugger.stop();
    let frame = debugger.frames().remove(0);
    assert_eq!(
        [&frame["line"], &frame["column"], &frame["source"]["path"]],
        [&json!(2), &json!(0), &source["path"]]
    );
    assert_eq!(debugger.go("stepBack"), 0);
    debugger.go("continue");
    debugger.order("continue");
    debugger.end();
    assert_eq!(debugger.output("stdout"), "['main.py']\n");
}

#[cfg(unix)]
#[test]
fn a_file_is_the_same_through_a_link() {
    let mut debugger =
        Debugger::launch(&[("main.py", "import util\n"), ("lib/util.py", "x = 1\n")], json!({}));
    std::os::unix::fs::symlink(debugger.project.path("lib"), debugger.project.path("other")).unwrap();
    debugger.break_at("other/util.py", json!([{ "line": 1 }]));
    debugger.start();
    debugger.stop();
    assert_eq!(debugger.frames()[0]["source"]["path"], json!(debugger.project.path("other/util.py")));
}

#[test]
fn a_bad_launch_says_why_and_may_be_tried_again() {
    let mut debugger = Debugger::spawn(&[
        ("main.py", "x = (\n"),
        ("a.lua", ""),
        ("bad/ferrule.toml", "="),
        ("bad/a.py", ""),
    ]);
    for (arguments, why) in [
        (json!({}), "needs a `program`"),
        (json!({ "program": 3 }), "bad arguments"),
        (json!({ "program": "absent.py" }), "cannot run"),
        (json!({ "program": "a.lua" }), "for MicroPython"),
        (json!({ "program": "bad/a.py" }), "ferrule.toml"),
        (json!({ "program": "main.py", "board": "z80" }), "unknown board"),
        (json!({ "program": "main.py", "heap": 1 }), "`heap`"),
        (json!({ "program": "main.py", "for": "ever" }), "`for`"),
    ] {
        let message = debugger.refusal("launch", arguments);
        assert!(message.contains(why), "{message}");
    }
    debugger.request("launch", json!({ "program": "main.py", "stopOnEntry": true }));
    debugger.request("setExceptionBreakpoints", json!({ "filters": ["uncaught"] }));
    debugger.start();
    assert_eq!(debugger.end(), 1);
    assert!(debugger.output("stderr").contains("SyntaxError"));
}

#[test]
fn bad_messages_do_no_harm() {
    let mut debugger = Debugger::at_mark("x = 1 #!\nprint(x)\n", json!({}));
    debugger.send_raw(b"Content-Length: many\r\n\r\n");
    for body in ["{", "[]", "7", r#"{"type": "request"}"#, r#"{"seq": 1, "type": "response"}"#] {
        debugger.send_body(body);
    }
    debugger.send_body(r#"{"seq": 90, "type": "request"}"#);
    assert_eq!(debugger.next_response()["success"], false);
    assert_eq!(debugger.output("console").lines().count(), 5);
    for (command, arguments) in [
        ("dance", json!({})),
        ("attach", json!({})),
        ("launch", json!({ "program": "main.py" })),
        ("source", json!({ "sourceReference": 1 })),
        ("setBreakpoints", json!(null)),
        ("stackTrace", json!({ "threadId": 99 })),
        ("next", json!({ "threadId": "one" })),
        ("scopes", json!({ "frameId": -1 })),
        ("variables", json!({ "variablesReference": 12345 })),
        ("variables", json!({ "variablesReference": 0 })),
        ("evaluate", json!({ "expression": "1", "frameId": 12345 })),
        ("exceptionInfo", json!({ "threadId": 1 })),
        ("ferrule/runInput", json!({ "kind": "smell" })),
    ] {
        debugger.refusal(command, arguments);
    }
    let stale = debugger.find(&["Globals"]);
    debugger.go("next");
    assert!(debugger.refusal("variables", stale).contains("moved"));
    assert_eq!(debugger.finish(), 0);
    assert!(debugger.refusal("next", json!({ "threadId": 1 })).contains("not running"));
}

#[test]
fn restart_reads_the_file_again_and_terminate_ends_it() {
    let mut debugger = Debugger::launch(&[("main.py", FOREVER)], json!({}));
    debugger.start();
    debugger.event("output");
    assert!(debugger.refusal("next", json!({ "threadId": 1 })).contains("not stopped"));
    debugger.project.write("main.py", "print('again')\ninput()\n");
    debugger.break_at("main.py", json!([{ "line": 1 }]));
    debugger.request("restart", json!({}));
    debugger.stop();
    debugger.order("continue");
    debugger.run_event("reading");
    debugger.request("terminate", json!({}));
    debugger.event("terminated");
    assert_eq!(debugger.output("stdout"), "up\nagain\n");
}

#[test]
fn disconnecting_or_leaving_ends_any_program() {
    let stubborn = "print('up')\nwhile True:\n try:\n  while True: pass\n except BaseException: pass";
    let asleep = "import time\nprint('up')\ntime.sleep(1000)";
    for (source, disconnects) in [(stubborn, true), (stubborn, false), (asleep, true), (asleep, false)] {
        let mut debugger = Debugger::launch(&[("main.py", source)], json!({}));
        debugger.start();
        debugger.event("output");
        match disconnects {
            true => _ = debugger.request("disconnect", json!({ "terminateDebuggee": false })),
            false => debugger.close_input(),
        }
        assert_eq!(debugger.exit_code(), Some(0));
    }
}

#[test]
fn without_debugging_nothing_stops() {
    let mut debugger =
        Debugger::launch(&[("main.py", "1 / 0")], json!({ "noDebug": true, "stopOnEntry": true }));
    debugger.break_at("main.py", json!([{ "line": 1 }]));
    debugger.request("setExceptionBreakpoints", json!({ "filters": ["raised", "uncaught"] }));
    debugger.start();
    assert_eq!(debugger.end(), 1);
}

#[test]
fn pause_reaches_a_program_whatever_it_does() {
    let lives_on = "from machine import Timer\nTimer(period=500_000, callback=print)\nx = 1\nprint('up')";
    for (source, stack) in [
        ("x = 1\nprint('up')\nwhile True:\n    pass", "<module>:"),
        ("import time\nx = 1\nprint('up')\ntime.sleep(1000)", "<module>:4"),
        ("x = 1\ninput('up')", "<module>:2"),
        ("x = 1\nprint('up')\nsum(range(1 << 29))", "<module>:3"),
        (lives_on, "<waiting>:0"),
    ] {
        let mut debugger = Debugger::launch(&[("main.py", source)], json!({}));
        debugger.start();
        debugger.event("output");
        debugger.order("pause");
        assert_eq!(debugger.stop()["reason"], "pause");
        assert!(debugger.stack().starts_with(stack), "{source}: {}", debugger.stack());
        assert_eq!(debugger.watch("x"), "1");
        assert!(debugger.go("stepBack") > 0);
    }
}

#[test]
fn time_stands_still_in_a_pause_and_a_sleep_is_not_cut_short() {
    let source = "import time\nprint('up')\nstart = time.ticks_ms()\ntime.sleep_ms(600)\n\
                  print(time.ticks_diff(time.ticks_ms(), start))";
    for board in ["pico", "unix"] {
        let mut debugger = Debugger::launch(&[("main.py", source)], json!({ "board": board }));
        debugger.break_at("main.py", json!([{ "line": 4 }]));
        debugger.start();
        debugger.stop();
        debugger.order("continue");
        debugger.order("pause");
        debugger.stop();
        let before = debugger.watch("time.ticks_us()");
        std::thread::sleep(std::time::Duration::from_millis(if board == "unix" { 1500 } else { 20 }));
        assert_eq!(debugger.watch("time.ticks_us()"), before);
        debugger.finish();
        let slept: u32 = debugger.output("stdout")[3..].trim().parse().unwrap();
        assert!((600..if board == "unix" { 2100 } else { 602 }).contains(&slept), "{board}: {slept}");
    }
}
