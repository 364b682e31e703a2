//! `ferrule.run` and `ferrule.stop`.

use serde_json::{Value, json};

use crate::support::{Client, Project, range};

const EVENT: &str = "ferrule/runEvent";

/// An editor with a terminal for runs, and `main.py` open but never saved.
struct Editor {
    client: Client,
    project: Project,
    main: String,
}

impl Editor {
    fn with(source: &str) -> Self {
        Self::among(&[], source)
    }

    fn among(files: &[(&str, &str)], source: &str) -> Self {
        let project = Project::new(files);
        let capabilities = json!({ "capabilities": { "experimental": { "ferruleRunTerminal": true } } });
        let mut client = Client::spawn(&project, &[]).initialize(&project, capabilities);
        let main = project.uri("main.py");
        client.open(&main, source);
        Self { client, project, main }
    }

    /// Gives the `started` event.
    fn run(&mut self) -> Value {
        execute(&mut self.client, "ferrule.run", json!([self.main]));
        self.next("started")
    }

    fn stop(&mut self) {
        execute(&mut self.client, "ferrule.stop", json!([]));
    }

    fn send(&mut self, input: Value) {
        self.client.notify("ferrule/runInput", input);
    }

    /// Skips other kinds of event.
    fn next(&mut self, kind: &str) -> Value {
        self.output_until(kind).1
    }

    fn next_line(&mut self) -> String {
        let mut line = String::new();
        while !line.ends_with('\n') {
            line.push_str(self.next("output")["text"].as_str().unwrap());
        }
        line
    }

    fn output_until(&mut self, kind: &str) -> (String, Value) {
        let mut output = String::new();
        loop {
            let event = self.client.notification(EVENT);
            if event["kind"] == kind {
                return (output, event);
            }
            assert_ne!(event["kind"], "ended", "before any `{kind}`, after {output:?}");
            output.push_str(event["text"].as_str().unwrap_or_default());
        }
    }

    fn exception_in(&mut self, uri: &str) -> Value {
        loop {
            let diagnostics = self.client.next_diagnostics(uri);
            if let Some(found) = diagnostics.into_iter().find(|it| it["code"] == "uncaught-exception") {
                return found;
            }
        }
    }
}

fn execute(client: &mut Client, command: &str, arguments: Value) {
    client.request("workspace/executeCommand", json!({ "command": command, "arguments": arguments }));
}

#[test]
fn the_code_lens_runs_the_buffer_with_the_edits_before_it() {
    let mut editor = Editor::with("print('old')");
    let lenses =
        editor.client.request("textDocument/codeLens", json!({ "textDocument": { "uri": editor.main } }));
    editor.client.edit(&editor.main, Value::Null, "print('é😀' * 9000)");
    editor.client.request("workspace/executeCommand", lenses[0]["command"].clone());
    assert_eq!(editor.next("started")["script"], "main.py");
    let (output, ended) = editor.output_until("ended");
    assert_eq!(output, "é😀".repeat(9000) + "\n");
    assert_eq!(ended["exitCode"], 0);
}

#[test]
fn an_untitled_buffer_imports_saved_and_unsaved_files() {
    let mut editor = Editor::with("print('unsaved')");
    editor.project.write("main.py", "print('stale')");
    editor.project.write("lib/saved.py", "print('saved')");
    editor.main = "untitled:Untitled-1".into();
    editor.client.open(&editor.main, "import main, saved");
    assert_eq!(editor.run()["script"], "Untitled-1");
    assert_eq!(editor.output_until("ended").0, "unsaved\nsaved\n");
}

#[test]
fn an_untitled_lua_buffer_runs_as_lua() {
    let mut editor = Editor::with("");
    editor.main = "untitled:Untitled-1".into();
    let document =
        json!({ "uri": editor.main, "languageId": "lua", "version": 1, "text": "print(_VERSION)" });
    editor.client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(editor.run()["script"], "Untitled-1.lua");
    assert_eq!(editor.output_until("ended").0, "Lua 5.1\n");
}

#[test]
fn the_network_setting_lets_a_run_connect_and_an_interrupt_ends_its_wait() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let mut editor = Editor::with(&format!(
        "import socket\npeer = socket.socket()\npeer.connect(('127.0.0.1', {port}))\nprint('ready')\npeer.recv(1)"
    ));
    let configure = |editor: &mut Editor, network: bool| {
        let settings = json!({ "ferrule": { "board": "pico_w", "network": network } });
        editor.client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        editor.run();
    };
    configure(&mut editor, false);
    assert!(editor.output_until("ended").0.contains("EHOSTUNREACH"));
    configure(&mut editor, true);
    assert!(editor.next("output")["text"].as_str().unwrap().starts_with("ready"));
    editor.send(json!({ "kind": "interrupt" }));
    assert!(editor.output_until("ended").0.contains("KeyboardInterrupt"));
}

#[test]
fn input_and_its_end_reach_the_program() {
    let mut editor = Editor::with("print('Hi', input('Name? '))\ninput()");
    editor.run();
    assert_eq!(editor.output_until("reading").0, "Name? ");
    editor.send(json!({ "kind": "text", "text": "Ada\n" }));
    assert_eq!(editor.output_until("reading").0, "Hi Ada\n");
    editor.send(json!({ "kind": "end" }));
    assert!(editor.output_until("ended").0.contains("EOFError"));
}

#[test]
fn an_interrupt_reaches_a_loop_a_sleep_input_and_a_flood() {
    for waiting in ["while True: pass", "time.sleep(9999)", "input()", "while True: print(1)"] {
        let mut editor = Editor::with(&format!("import time\nprint('ready')\n{waiting}"));
        editor.run();
        editor.next("output");
        editor.send(json!({ "kind": "interrupt" }));
        let (output, ended) = editor.output_until("ended");
        assert!(output.contains("KeyboardInterrupt") && ended["exitCode"] == 1, "{waiting}");
    }
}

#[test]
fn stop_ends_anything_while_the_server_keeps_answering() {
    let stubborn = "while True:\n  try:\n    while True: pass\n  except: pass";
    for endless in [stubborn, "while True: print(1)", "input()"] {
        let mut editor = Editor::with(&format!("print('ready')\n{endless}"));
        editor.run();
        editor.next("output");
        assert_eq!(editor.client.open(&editor.project.uri("other.py"), "break").len(), 1);
        editor.stop();
        assert_eq!(editor.next("ended"), json!({ "kind": "ended", "exitCode": null, "summary": "Stopped." }));
    }
}

#[test]
fn a_lua_error_becomes_a_diagnostic_and_stop_ends_a_lua_loop() {
    let mut editor = Editor::with("");
    editor.main = editor.project.uri("main.lua");
    editor.client.open(&editor.main, "local t = {}\nprint(t.a.b)");
    editor.run();
    assert_eq!(editor.next("ended")["exitCode"], 1);
    let diagnostic = editor.exception_in(&editor.main.clone());
    assert_eq!(diagnostic["range"]["start"]["line"], 1);
    assert_eq!(diagnostic["message"], "attempt to index field 'a' (a nil value)");

    let endless = "print('ready') while true do pcall(function() while true do end end) end";
    editor.client.edit(&editor.main, Value::Null, endless);
    editor.run();
    assert_eq!(editor.next_line(), "ready\n");
    editor.stop();
    assert_eq!(editor.next("ended")["summary"], "Stopped.");
}

#[test]
fn a_stop_right_behind_a_run_finds_it() {
    let mut editor = Editor::with("while True: pass");
    editor
        .client
        .begin("workspace/executeCommand", json!({ "command": "ferrule.run", "arguments": [editor.main] }));
    editor.stop();
    assert_eq!(editor.next("ended")["summary"], "Stopped.");
}

#[test]
fn a_new_run_replaces_the_old() {
    let mut editor = Editor::with("while True: print('old')");
    editor.run();
    editor.next("output");
    editor.client.edit(&editor.main, Value::Null, "print('new')");
    execute(&mut editor.client, "ferrule.run", json!([editor.main]));
    assert_eq!(editor.next("ended")["summary"], "Stopped.");
    assert_eq!(editor.client.notification(EVENT)["kind"], "started");
    assert_eq!(editor.output_until("ended").0, "new\n");
}

#[test]
fn pins_are_reported_while_the_program_runs() {
    let mut editor = Editor::with("from machine import Pin\nPin('LED', Pin.OUT).on()\ninput()");
    editor.run();
    assert_eq!(
        editor.next("pins")["pins"],
        json!([{ "gpio": 25, "name": "LED", "high": true, "changes": 1 }])
    );
    editor.stop();
    assert_eq!(editor.next("ended")["summary"], "Stopped. LED ● on (1 change)");
}

#[test]
fn an_uncaught_exception_marks_its_line_until_the_next_edit() {
    let mut editor = Editor::with("def f():\n    return '😀', 1 // len('')\nf()\n");
    let main = editor.main.clone();
    editor.run();
    let found = editor.exception_in(&main);
    assert_eq!(found["message"], "ZeroDivisionError: divide by zero");
    assert_eq!(found["range"], range((1, 4), (1, 29)));
    editor.client.edit(&main, range((3, 0), (3, 0)), "\n");
    assert_eq!(editor.client.diagnostics(&main), [] as [Value; 0]);
}

#[test]
fn an_exception_in_an_import_marks_the_innermost_open_file() {
    let mut editor = Editor::with("import sensor  # noqa\n");
    let (main, sensor, source) =
        (editor.main.clone(), editor.project.uri("lib/sensor.py"), "\nraise OSError(5)");
    editor.project.write("lib/sensor.py", source);
    editor.run();
    let message = editor.exception_in(&main)["message"].take();
    assert_eq!(message, "OSError: [Errno 5] EIO (raised in /lib/sensor.py, line 2)");
    editor.next("ended");

    editor.client.open(&sensor, source);
    editor.run();
    assert_eq!(editor.exception_in(&sensor)["range"], range((1, 0), (1, 16)));
    assert_eq!(editor.client.diagnostics(&main), [] as [Value; 0], "a new run clears the old mark");
}

#[test]
fn other_editors_get_whole_lines_in_their_log_and_no_input() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    let main = project.uri("main.py");
    client.open(&main, "import time\nprint('a', end='')\ntime.sleep_ms(50)\nprint('b')\ninput()");
    execute(&mut client, "ferrule.run", json!([main]));
    let mut next = || client.notification("window/logMessage")["message"].as_str().unwrap().to_owned();
    assert_eq!([next(), next()], ["Running main.py on Raspberry Pi Pico", "ab"]);
    assert!(next().contains("cannot give a program input"));
    let rest: Vec<_> =
        std::iter::repeat_with(next).take_while(|it| it != "Ended with exit code 1.").collect();
    assert!(rest.concat().contains("EOFError"), "{rest:?}");
}

#[test]
fn bad_commands_are_refused_and_idle_ones_do_nothing() {
    let mut editor = Editor::with("print(input())");
    let closed = editor.project.uri("closed.py");
    for (command, arguments) in [
        ("ferrule.run", json!([])),
        ("ferrule.run", json!([3])),
        ("ferrule.run", json!([closed])),
        ("x", json!([])),
    ] {
        let id = editor
            .client
            .begin("workspace/executeCommand", json!({ "command": command, "arguments": arguments }));
        assert_eq!(editor.client.response(id)["error"]["code"], -32602, "{command} {arguments}");
    }
    editor.stop();
    editor.send(json!({ "kind": "text", "text": "too early\n" }));
    editor.send(json!({ "kind": "nonsense" }));
    editor.run();
    editor.next("reading");
}

#[cfg(target_os = "linux")]
#[test]
fn the_program_ends_when_the_server_is_killed() {
    // Both work in the project's folder. A process that has ended has none.
    let processes_in = |project: &Project| {
        let folder = project.path("").canonicalize().unwrap();
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.filter(|it| it.path().join("cwd").read_link().is_ok_and(|cwd| cwd == folder)).count()
    };
    let mut editor = Editor::with("print('ready')\nwhile True: pass");
    editor.run();
    editor.next("output");
    assert_eq!(processes_in(&editor.project), 2);
    drop(editor.client);
    let mut counts = (0..6000).map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        processes_in(&editor.project)
    });
    assert!(counts.any(|count| count == 0));
}

#[test]
fn a_fast_pin_reaches_the_panel_in_small_frames_with_the_heap() {
    let source = "\
from machine import Pin
kept = bytearray(50000)
pin = Pin(2, Pin.OUT)
for _ in range(20001): pin.toggle()
";
    let mut editor = Editor::with(source);
    editor.run();
    let events = std::iter::repeat_with(|| editor.client.notification(EVENT));
    let frames: Vec<_> =
        events.take_while(|it| it["kind"] != "ended").filter(|it| it["kind"] == "board").collect();
    let edges: Vec<_> = frames.iter().filter_map(|frame| frame["edges"]["2"].as_array()).collect();
    assert!(edges.iter().all(|edges| edges.len() <= 33));
    assert_eq!(edges.last().unwrap().last().unwrap()[1], "high");
    let sample = &frames.last().unwrap()["sample"];
    assert_eq!(sample["pins"][2], json!({ "gpio": 2, "name": "GPIO2", "mode": "OUT", "high": true }));
    assert!((50_000..60_000).contains(&sample["heapUsed"].as_u64().unwrap()), "{sample}");
}

#[test]
fn a_press_in_the_panel_interrupts_a_long_sleep() {
    let source = "\
import machine, time
machine.Pin(14, machine.Pin.IN, machine.Pin.PULL_UP).irq(lambda pin: print(pin.value()))
print('ready')
time.sleep(100000)
";
    let mut editor = Editor::among(&[("ferrule.toml", "[[parts]]\nkind = 'button'\npin = 14")], source);
    editor.run();
    assert_eq!(editor.next_line(), "ready\n");
    for (pressed, level) in [(true, "0"), (false, "1")] {
        editor.send(json!({ "kind": "part", "input": { "id": "button", "pressed": pressed } }));
        assert_eq!(editor.next_line(), format!("{level}\n"));
    }
}

#[test]
fn a_profiled_run_reports_when_it_is_stopped() {
    for wait in ["pass", "time.sleep(999)", "input()"] {
        let source = format!("import lib, time\nprint('on')\nwhile True:\n try: {wait}\n except: pass");
        let mut editor = Editor::among(&[("lib.py", "kept = bytearray(1600)")], &source);
        execute(&mut editor.client, "ferrule.run", json!([editor.main, { "profile": true }]));
        assert_eq!(editor.next_line(), "on\n");
        editor.stop();
        let report = editor.client.notification("ferrule/profile");
        assert_eq!(
            report["files"],
            json!({ "main.py": editor.main, "lib.py": editor.project.uri("lib.py") })
        );
        assert!(report["profile"]["lines"][0]["live"].as_u64().unwrap() >= 1616, "{report}");
        let (table, ended) = editor.output_until("ended");
        assert!(table.contains("kept = bytearray(1600)"), "{table}");
        assert_eq!(ended["exitCode"], Value::Null);
    }
}
