//! `ferrule run`.

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use crate::support::Project;

const BLINK: &str = include_str!("../../examples/blink.py");
const BLINK_OUTPUT: &str = "blink 1\nblink 2\nblink 3\nblink 4\n";

fn script(source: &str) -> Project {
    Project::new(&[("main.py", source)])
}

/// The output of a run that must succeed in silence.
#[track_caller]
fn output(project: &Project, args: &[&str]) -> String {
    let outcome = project.ferrule(&[&["run"], args].concat());
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    outcome.stdout
}

#[test]
fn lua_finds_its_neighbours_and_has_a_small_heap_only_on_request() {
    let main = "print(require('part'), ..., #('x'):rep(1e6))";
    let project =
        Project::new(&[("app/main.lua", main), ("app/part.lua", "return 'part'"), ("ferrule.toml", "")]);
    for board in ["pico", "unix"] {
        assert_eq!(output(&project, &["--board", board, "app/main.lua", "a"]), "part\ta\t1000000\n");
    }
    let outcome = project.ferrule(&["run", "--heap", "64K", "app/main.lua"]);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(1), "lua: not enough memory\n"));
}

/// A run of `main.py` that the test can talk to.
struct Live(Child);

impl Live {
    fn start(project: &Project) -> Self {
        let mut command = project.command(&["run", "main.py"]);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    #[track_caller]
    fn expect(&mut self, text: &str) {
        let mut bytes = vec![0; text.len()];
        self.0.stdout.as_mut().unwrap().read_exact(&mut bytes).unwrap();
        assert_eq!(String::from_utf8_lossy(&bytes), text);
    }

    /// The exit code and standard error.
    fn finish(mut self) -> (Option<i32>, String) {
        let stderr = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        (self.0.wait().unwrap().code(), stderr)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        // It has ended already, unless the test failed.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn prints_only_what_the_board_would() {
    assert_eq!(output(&script(BLINK), &["main.py", "--fast"]), BLINK_OUTPUT);
}

#[test]
fn passes_arguments_and_takes_options_after_them() {
    let project = script("import sys\nprint(sys.argv, sys.platform)");
    let printed = output(&project, &["main.py", "a b", "-1", "--board", "unix", "--", "--fast"]);
    assert_eq!(printed, "['main.py', 'a b', '-1', '--fast'] linux\n");
}

#[test]
fn an_uncaught_exception_goes_to_stderr_and_fails() {
    let outcome = script("print('before')\n1 // 0\n").ferrule(&["run", "main.py"]);
    let traceback = "Traceback (most recent call last):\n  File \"main.py\", line 2, in <module>\n";
    assert_eq!(outcome.stderr, format!("{traceback}ZeroDivisionError: divide by zero\n"));
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(1), "before\n"));
}

#[test]
fn sys_exit_sets_the_status() {
    assert_eq!(script("import sys\nsys.exit(7)").ferrule(&["run", "main.py", "--board=unix"]).code, Some(7));
}

#[test]
fn a_compile_error_gets_the_boards_words_and_then_an_excerpt() {
    let outcome = script("print('never')\nbreak\n").ferrule(&["run", "main.py"]);
    let (board, ours) = outcome.stderr.split_once("\n\n").unwrap();
    assert!(board.ends_with("SyntaxError: 'break'/'continue' outside loop"), "{board}");
    assert!(ours.contains("main.py:2:1") && ours.contains("2 | break\n"), "{ours}");
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(1), ""));
}

#[test]
fn a_binary_file_cannot_garble_the_terminal() {
    let project = Project::new(&[]);
    project.write("main.py", b"\x7fELF\x02\x01\0\0\x1b[2J\x07\xff\xfe\x80");
    let outcome = project.ferrule(&["run", "main.py"]);
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.contains("SyntaxError"), "{outcome:?}");
    assert!(!outcome.stderr.contains(|c: char| c.is_control() && c != '\n'), "{outcome:?}");
}

#[test]
fn an_invisible_character_behind_an_exception_is_named() {
    let last_words = |source: &str| script(source).ferrule(&["run", "main.py"]).stderr;
    assert!(last_words("\u{feff}print(1)").contains("byte-order mark"));
    assert!(last_words("a = 1\nb =\u{a0}a").contains("no-break space"));
    assert!(last_words("\u{feff}a = 1\nraise ValueError('é')").ends_with("ValueError: é\n"));
}

#[test]
fn says_why_it_could_not_run() {
    let project = Project::new(&[("main.py", ""), ("bad/main.py", ""), ("bad/ferrule.toml", "board = 3")]);
    project.write("huge.py", vec![b'\n'; (16 << 20) + 1]);
    for (args, reason) in [
        (&["run", "absent.py"][..], "cannot run absent.py"),
        (&["run", "absent.lua"], "cannot run absent.lua"),
        (&["run", "bad"], "cannot run bad"),
        (&["run", "huge.py"], "16 MiB"),
        (&["run", "bad/main.py"], "ferrule.toml:1:9"),
        (&["run", "main.py", "--board", "uno"], "pico"),
        (&["run", "main.py", "--heap", "1"], "the heap must be from"),
        (&["run", "main.py", "--for", "ever"], "expected a time"),
    ] {
        let outcome = project.ferrule(args);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{args:?}");
        assert!(outcome.stderr.contains(reason), "{outcome:?}");
    }
}

#[test]
fn the_heap_option_limits_memory() {
    let project = script("print(len([0] * 20000))");
    assert_eq!(output(&project, &["main.py"]), "20000\n");
    let outcome = project.ferrule(&["run", "main.py", "--heap", "64K"]);
    assert!(outcome.stderr.contains("MemoryError"), "{outcome:?}");
}

#[test]
fn a_time_limit_ends_an_endless_program_in_simulated_time() {
    let project = script("import time\nwhile True:\n    print('tick')\n    time.sleep(3600)");
    assert_eq!(output(&project, &["main.py", "--for", "2.5h"]), "tick\n".repeat(3));
}

#[test]
fn imports_come_from_the_scripts_folder_then_the_root_then_lib() {
    let project = Project::new(&[("ferrule.toml", ""), ("app/main.py", "import a, b, c")]);
    for file in ["app/a", "a", "b", "lib/a", "lib/b", "lib/c"] {
        project.write(&format!("{file}.py"), format!("print('{file}')"));
    }
    assert_eq!(output(&project, &["app/main.py"]), "app/a\nb\nlib/c\n");
}

#[test]
fn only_the_unix_board_imports_from_outside_the_project() {
    let source = "import sys\nsys.path.append(sys.argv[1])\nimport outside";
    let project = Project::new(&[("app/main.py", source), ("outside.py", "print('reached')")]);
    let absolute = project.path("");
    for folder in ["..", "/..", absolute.to_str().unwrap()] {
        let outcome = project.ferrule(&["run", "app/main.py", folder]);
        assert!(outcome.stderr.ends_with("ImportError: no module named 'outside'\n"), "{outcome:?}");
    }
    assert_eq!(output(&project, &["app/main.py", absolute.to_str().unwrap(), "--board=unix"]), "reached\n");
}

#[test]
fn micropypath_takes_the_place_of_lib_on_the_unix_board() {
    let project = Project::new(&[
        ("main.py", "import a"),
        ("lib/a.py", "print('lib')"),
        ("mine/a.py", "print('mine')"),
    ]);
    let mut command = project.command(&["run", "main.py", "--board=unix"]);
    assert_eq!(command.env_remove("MICROPYPATH").output().unwrap().stdout, b"lib\n");
    assert_eq!(command.env("MICROPYPATH", project.path("mine")).output().unwrap().stdout, b"mine\n");
}

#[test]
fn stdout_and_stderr_keep_their_order_in_one_pipe() {
    let source = "import sys\nfor n in range(3):\n    print(n)\n    print('e' * 20000, file=sys.stderr)";
    let project = script(source);
    let (reader, writer) = std::io::pipe().unwrap();
    let mut run = project
        .command(&["run", "main.py"])
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let long = "e".repeat(20000);
    assert_eq!(std::io::read_to_string(reader).unwrap(), format!("0\n{long}\n1\n{long}\n2\n{long}\n"));
    assert!(run.wait().unwrap().success());
}

#[test]
fn a_prompt_shows_before_input_is_read_and_piped_input_is_echoed() {
    let project = script("print('Hi', input('Name? '))\ninput()");
    let mut run = Live::start(&project);
    run.expect("Name? ");
    run.0.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
    run.expect("Ada\nHi Ada\n");
    let (code, stderr) = run.finish();
    assert!(code == Some(1) && stderr.contains("EOFError"), "{stderr}");
}

#[test]
fn timers_and_threads_run_while_input_is_awaited() {
    for start in [
        "import machine\nmachine.Timer(period=30, mode=machine.Timer.ONE_SHOT, callback=lambda _: print('up'))",
        "import _thread, time\n_thread.start_new_thread(lambda: (time.sleep_ms(30), print('up')), ())",
    ] {
        let project = script(&format!("{start}\nprint(len(input()))"));
        let mut run = Live::start(&project);
        run.expect("up\n");
        run.0.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
        run.expect("Ada\n3\n");
    }
}

#[test]
fn the_ticks_count_a_wait_for_input() {
    let project =
        script("import time\nstart = time.ticks_ms()\ninput('?')\nprint(time.ticks_ms() - start >= 20)");
    let mut run = Live::start(&project);
    run.expect("?");
    std::thread::sleep(std::time::Duration::from_millis(30));
    run.0.stdin.take().unwrap().write_all(b"\n").unwrap();
    run.expect("\nTrue\n");
}

#[test]
fn a_closed_pipe_ends_an_endless_program_quietly() {
    let project = script("while True: print(1)");
    let mut run = Live::start(&project);
    run.expect("1\n1\n");
    run.0.stdout = None;
    assert_eq!(run.finish(), (Some(0), String::new()));
}

#[cfg(unix)]
mod signals {
    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    fn press_ctrl_c(run: &Live) {
        kill_process(Pid::from_child(&run.0), Signal::INT).unwrap();
    }

    /// Also shows that output is not held back while the program is busy.
    #[test]
    fn ctrl_c_interrupts_a_loop_a_sleep_and_input() {
        for waiting in ["while True: pass", "time.sleep(9999)", "input()"] {
            let project = script(&format!("import time\nprint('ready')\n{waiting}"));
            let mut run = Live::start(&project);
            run.expect("ready\n");
            press_ctrl_c(&run);
            let (code, stderr) = run.finish();
            assert!(code == Some(1) && stderr.contains("KeyboardInterrupt"), "{waiting}: {stderr}");
        }
    }

    #[test]
    fn repeated_ctrl_c_ends_a_program_that_catches_it() {
        let project =
            script("import time\nwhile True:\n  try: print('on'); time.sleep(9999)\n  except: pass");
        let mut run = Live::start(&project);
        let mut line = [0; 3];
        while run.0.stdout.as_mut().unwrap().read_exact(&mut line).is_ok() {
            press_ctrl_c(&run);
        }
        assert_eq!(run.finish().0, Some(130));
    }
}

#[cfg(unix)]
mod terminal {
    use super::*;
    use crate::support::pty;

    /// What a terminal shows after each byte that a run of `source` writes to it.
    fn screens(source: &str) -> Vec<String> {
        let (mut controller, device) = pty::open();
        let project = script(source);
        let mut run = project
            .command(&["run", "main.py"])
            .env("TERM", "xterm")
            .stdout(device.try_clone().unwrap())
            .stderr(device)
            .spawn()
            .unwrap();
        // Few rows, so that the screen scrolls.
        let mut terminal = avt::Terminal::with_scrollback(40, 3, None).unwrap();
        let mut written = Vec::new();
        // Linux reports the other end's closing as an error.
        let _ = controller.read_to_end(&mut written);
        assert!(run.wait().unwrap().success());
        let show = |character: char| {
            terminal.feed(character.to_string().as_str());
            terminal.screen().text().join("\n").trim_end().to_owned()
        };
        String::from_utf8(written).unwrap().chars().map(show).collect()
    }

    #[test]
    fn a_status_line_shows_the_pins_and_leaves_the_output_whole() {
        let screens = screens(
            "import machine, time\nled = machine.Pin('LED', machine.Pin.OUT)\nfor n in range(6):\n    \
             led.toggle()\n    print(n, end='\\n' if n < 3 else ' ')\n    time.sleep_ms(20)",
        );
        assert!(screens.iter().any(|screen| screen == "0\n\nLED ● on (1 change)"), "{screens:?}");
        assert_eq!(screens.last().unwrap(), "0\n1\n2\n3 4 5\nLED ○ off (6 changes)");
    }
}
