//! How runs end, and what they ask of the host.

use std::time::Duration;

use ferrule_boards::{PICO, UNIX};
use ferrule_machine::Input;
use ferrule_vm::{Outcome, RunOptions};

use crate::host::{Record, TestHost, options};

tests! {
    an_uncaught_exception_gives_the_boards_traceback,
    a_syntax_error_stops_the_run_before_it_starts,
    exit_gives_its_code,
    endless_recursion_of_any_kind_raises,
    a_full_heap_raises,
    ctrl_c_reaches_any_endless_loop,
    a_time_limit_ends_the_run_past_every_handler,
    blinking_changes_the_pin_on_time,
    instructions_take_the_picos_time,
    input_takes_typed_lines,
    input_takes_any_line_end_and_backspace,
    ctrl_c_can_be_turned_into_input,
    ctrl_c_reaches_long_arithmetic,
    huge_results_are_refused_at_once,
    long_flat_code_runs,
    code_from_exec_is_freed,
    the_firmware_keeps_part_of_its_own_heap,
    processor_time_leaves_out_sleeps,
}

fn on_pico(source: &str) -> (Outcome, Record) {
    TestHost::default().run(&options(&PICO, "main.py"), source)
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

#[track_caller]
fn message(outcome: Outcome) -> String {
    match outcome {
        Outcome::Raised(uncaught) => uncaught.message,
        other => panic!("expected an exception, got {other:?}"),
    }
}

fn an_uncaught_exception_gives_the_boards_traceback() {
    let (outcome, record) =
        on_pico("def scale(v):\n    return 100 // v\n\nprint('a')\n[scale(v) for v in (1, 0)]\n");
    assert_eq!(text(&record.stdout), "a\n");
    assert_eq!(
        text(&record.stderr),
        "Traceback (most recent call last):\n  File \"main.py\", line 5, in <module>\n  \
         File \"main.py\", line 5, in <listcomp>\n  File \"main.py\", line 2, in scale\nZeroDivisionError: divide by zero\n"
    );
    let Outcome::Raised(uncaught) = outcome else { panic!("{outcome:?}") };
    assert_eq!(Vec::from_iter(uncaught.frames.iter().map(|frame| frame.line)), [5, 5, 2]);
}

fn a_syntax_error_stops_the_run_before_it_starts() {
    let (outcome, record) = on_pico("print('a')\nx = = 1\n");
    assert!(matches!(outcome, Outcome::NotCompiled(_)));
    assert_eq!(text(&record.stdout), "");
    assert_eq!(
        text(&record.stderr),
        "Traceback (most recent call last):\n  File \"main.py\", line 2\nSyntaxError: invalid syntax\n"
    );
}

fn exit_gives_its_code() {
    assert_eq!(on_pico("import sys\nsys.exit(3)").0, Outcome::Exited(3));
    assert_eq!(on_pico("raise SystemExit").0, Outcome::Exited(0));
}

fn endless_recursion_of_any_kind_raises() {
    for source in [
        "def f(): f()\nf()",
        "def f(): yield from f()\nnext(f())",
        "def f(x): return sorted([1, 2], key=f)\nf(0)",
        "class A:\n def __init__(self): A()\nA()",
        "class A:\n def __getattr__(self, name): return self.other\nA().x",
        "class A:\n def __repr__(self): return repr([self])\nprint(A())",
        "class A: pass\na = A()\nA.__call__ = a\na()",
        "a = []\na.append(a)\nrepr(a)",
        "a, b = [], []\na.append(a)\nb.append(b)\na == b",
        "s = 'exec(s)'\nexec(s)",
        "it = iter([1])\nfor _ in range(6000): it = enumerate(it)\nnext(it)",
    ] {
        for board in [&PICO, &UNIX] {
            let (outcome, _) = TestHost::default().run(&options(board, "main.py"), source);
            assert_eq!(message(outcome), "RuntimeError: maximum recursion depth exceeded", "{source}");
        }
    }
}

fn a_full_heap_raises() {
    let failure = "MemoryError: memory allocation failed, allocating";
    assert_eq!(message(on_pico("bytearray(300000)").0), format!("{failure} 300000 bytes"));
    assert_eq!(message(on_pico("a = []\nwhile True: a.append(1)").0), format!("{failure} 262144 bytes"));
    assert!(message(on_pico("a = None\nwhile True: a = (a, 1)").0).starts_with("MemoryError"));
    assert!(message(on_pico("n = 9\nn ** n ** n").0).starts_with("MemoryError"));
}

fn ctrl_c_reaches_any_endless_loop() {
    for body in [
        "while True: pass",
        "for i in range(10**9): pass",
        "def f(n): return n and f(n - 1) + f(n - 1)\n f(25)",
        "def g():\n  while True: yield 0\n any(g())",
        "max(range(10**9))",
        "while True:\n  try: continue\n  finally: pass",
        "import time\n while True: time.sleep(1)",
    ] {
        let source = format!("print()\ntry:\n {body}\nexcept KeyboardInterrupt:\n print('stopped')");
        let (_, record) = TestHost { interrupt_after: Some(1), ..TestHost::default() }
            .run(&options(&PICO, "main.py"), &source);
        assert_eq!(text(&record.stdout), "\nstopped\n", "{body}");
    }
}

fn a_time_limit_ends_the_run_past_every_handler() {
    let source = "import time\nwhile True:\n try:\n  print('x')\n  time.sleep(1)\n except BaseException:\n  print('caught')";
    let limited = RunOptions { time_limit: Some(Duration::from_millis(2500)), ..options(&PICO, "main.py") };
    let (outcome, record) = TestHost::default().run(&limited, source);
    assert_eq!(
        (outcome, text(&record.stdout), record.slept),
        (Outcome::Finished, "x\nx\nx\n", Duration::ZERO)
    );
    assert_eq!(TestHost::default().run(&limited, "while True: pass").0, Outcome::Finished);
}

fn blinking_changes_the_pin_on_time() {
    let source = "from machine import Pin\nimport time\nled = Pin('LED', Pin.OUT)\nfor _ in range(3):\n led.toggle()\n time.sleep_ms(250)";
    let (_, record) = on_pico(source);
    let changes = record.pins.iter().skip_while(|change| !change.high);
    let changes = Vec::from_iter(changes.map(|change| (change.gpio, change.high, change.at.as_millis())));
    assert_eq!(changes, [(25, true, 0), (25, false, 250), (25, true, 500)]);
    assert_eq!(record.slept, Duration::from_millis(750));
}

/// Simulated time, against what the Pico's own clock gave for each body, in tenths of a microsecond.
fn instructions_take_the_picos_time() {
    for (body, on_the_board) in
        [("pass", 33), ("n += 1", 33 + 16), ("x = x * x", 33 + 65), ("call()", 33 + 65)]
    {
        let source = format!(
            "import time\ndef call(): pass\ndef loop():\n n, x, start = 0, 1.0, time.ticks_us()\n for i in range(10000):\n  {body}\n \
             return time.ticks_diff(time.ticks_us(), start)\nprint(loop() // 1000, end='')"
        );
        let simulated: i32 = text(&on_pico(&source).1.stdout).parse().unwrap();
        assert!(simulated.abs_diff(on_the_board) <= 5, "{body}: {simulated}");
    }
}

fn input_takes_typed_lines() {
    let input = [Input::Bytes(b"Ad".to_vec()), Input::Bytes(b"a\n".to_vec())].into();
    let (outcome, record) = TestHost { input, ..TestHost::default() }
        .run(&options(&PICO, "main.py"), "print(input('? ') * 2)\ninput()");
    assert!(text(&record.stdout).starts_with("? Ada") && text(&record.stdout).contains("\nAdaAda\n"));
    assert!(message(outcome).starts_with("EOFError"));
}

fn input_takes_any_line_end_and_backspace() {
    let input = [Input::Bytes(b"a\r".to_vec()), Input::Bytes(b"\nbx\x7f\r\rc\r\nd\re".to_vec())].into();
    let source = "import sys\nprint([input() for _ in range(4)], list(sys.stdin))";
    let (_, record) = TestHost { input, ..TestHost::default() }.run(&options(&PICO, "main.py"), source);
    assert_eq!(text(&record.stdout), "a\nbx\x08\x1b[K\n\nc\n['a', 'b', '', 'c'] ['d\\n', 'e']\n");
}

fn ctrl_c_can_be_turned_into_input() {
    let typing = |source| {
        let host =
            TestHost { input: [Input::Interrupted].into(), interrupt_after: Some(1), ..TestHost::default() };
        host.run(&options(&PICO, "main.py"), source)
    };
    assert!(message(typing("input('?')").0).starts_with("KeyboardInterrupt"));
    let source =
        "import micropython, sys\nmicropython.kbd_intr(-1)\nprint()\nprint(sys.stdin.buffer.read(1))";
    assert_eq!(text(&typing(source).1.stdout), "\nb'\\x03'\n");
}

fn ctrl_c_reaches_long_arithmetic() {
    for work in ["a * a", "a // b", "3 ** n", "pow(3, b, b)", "str(a)", "'%d' % a", "math.factorial(n)"] {
        let source = format!("import math\nn = 1 << 23\na, b = 7 << n, 5 << n // 2\nprint()\n{work}");
        let host = TestHost { interrupt_after: Some(1), ..TestHost::default() };
        assert!(
            message(host.run(&options(&UNIX, "main.py"), &source).0).starts_with("KeyboardInterrupt"),
            "{work}"
        );
    }
}

fn huge_results_are_refused_at_once() {
    let shifted = message(on_pico("n = 10 ** 9\n1 << n").0);
    assert_eq!(shifted, "MemoryError: memory allocation failed, allocating 125000002 bytes");
    for work in ["n ** n", "2 ** (n * n)", "round(5, -n)", "n.to_bytes(n)"] {
        assert!(message(on_pico(&format!("n = 10 ** 9\n{work}")).0).starts_with("MemoryError"), "{work}");
    }
}

fn long_flat_code_runs() {
    let count = 100_000;
    let source = format!("x = 1\nprint(len([{}]), 0{})", "x, 2, ".repeat(count / 2), " + x".repeat(count));
    let (_, record) = TestHost::default().run(&options(&UNIX, "main.py"), &source);
    assert_eq!((text(&record.stdout), text(&record.stderr)), ("100000 100000\n", ""));
}

fn code_from_exec_is_freed() {
    let source =
        "kept = eval('lambda: 7')\nfor i in range(1500): exec('def f(): return 1.5\\nf()')\nprint(kept())";
    let small = RunOptions { heap_bytes: 16 << 10, ..options(&PICO, "main.py") };
    assert_eq!(text(&TestHost::default().run(&small, source).1.stdout), "7\n");
}

fn processor_time_leaves_out_sleeps() {
    let source = "import time\ntime.sleep(100000)\nprint(time.clock() < 100000 <= time.ticks_ms() / 1000)";
    assert_eq!(text(&TestHost::default().run(&options(&UNIX, "main.py"), source).1.stdout), "True\n");
}

/// A Pico has 228,928 bytes free for a script that takes about a thousand itself.
fn the_firmware_keeps_part_of_its_own_heap() {
    let printed = on_pico("import gc\ngc.collect()\nprint(gc.mem_free(), end='')").1.stdout;
    assert!((228_928..230_000).contains(&text(&printed).parse().unwrap()), "{}", text(&printed));
}
