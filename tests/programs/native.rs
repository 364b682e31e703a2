//! Native and viper functions that go wrong, never end, or are interrupted.

use std::time::Duration;

use ferrule_vm::{NativeCode, Outcome, RunOptions};

use crate::host::{Record, TestHost, options};

tests! {
    a_slip_ends_the_run_with_its_line_and_cause,
    an_endless_loop_can_be_stopped,
    handlers_and_threads_run_during_a_loop,
    a_pointer_drives_the_pins,
    shifts_and_alignment_are_the_processors,
    recursion_ends_at_the_same_depth,
    a_huge_function_runs,
}

/// Runs it interpreted and compiled, which must agree.
fn run_on(board: &str, host: impl Fn() -> TestHost, source: &str) -> (Outcome, Record) {
    let [interpreted, compiled] = [NativeCode::Interpreted, NativeCode::Eager].map(|native_code| {
        let board = ferrule_boards::find(board).unwrap();
        let time_limit = (!board.hosted).then_some(Duration::from_millis(200));
        host().run(&RunOptions { native_code, fast: true, time_limit, ..options(board, "main.py") }, source)
    });
    let [first, second] = [&interpreted, &compiled].map(|(outcome, record)| {
        (outcome, String::from_utf8_lossy(&record.stdout), format!("{:?}", record.pins))
    });
    assert_eq!(first, second, "{source}");
    compiled
}

fn printed(board: &str, source: &str) -> String {
    let (outcome, record) = run_on(board, TestHost::default, source);
    assert_eq!(outcome, Outcome::Finished, "{source}");
    String::from_utf8(record.stdout).unwrap()
}

fn a_slip_ends_the_run_with_its_line_and_cause() {
    // Each goes well for long enough to be compiled.
    let cases = [
        ("x = ptr32(at if i < 50 else 0)[1]", "32-bit read from 0x00000004"),
        ("ptr8(at)[i // 50 << 28] = 1", "which is outside the simulated memory"),
        ("x = ptr16(at)[0 - (i // 50 << 20)]", "which is outside the simulated memory"),
        ("x = ptr16(at + i // 50)[0]", "unaligned 16-bit read"),
        ("ptr32(at + i // 50 * 2)[0] = 0", "unaligned 32-bit write"),
        ("ptr8(at if i < 50 else int(ptr8('print')))[0] = 0", "read-only"),
        ("p = ptr8(at if i < 50 else 0x20004000); x = p[1] + p[0] + p[-1]", "8-bit read from 0x20003fff"),
        ("x = 7 // (50 - i)", "division by zero"),
        ("x = 7 % (50 - i)", "division by zero"),
    ];
    for (statement, cause) in cases {
        let source = format!(
            "@micropython.viper\ndef f(at: int, i: int):\n {statement}\n\
             @micropython.viper\ndef g(b):\n for i in range(99):\n  f(ptr(b), i)\n\
             try:\n g(bytearray(8))\nfinally:\n print('seen')\n"
        );
        let (Outcome::Raised(fault), record) = run_on("pico", TestHost::default, &source) else {
            panic!("{statement} went unnoticed");
        };
        assert!(fault.message.contains(cause), "{statement}: {}", fault.message);
        assert_eq!(Vec::from_iter(fault.frames.iter().map(|frame| frame.line)), [9, 7, 3]);
        assert_eq!(record.stdout, b"");
    }
}

fn an_endless_loop_can_be_stopped() {
    for emitter in ["native", "viper"] {
        for body in ["while True: pass", "x = 1\n while x: x |= 1", "while True: f2()"] {
            let source = format!(
                "@micropython.{emitter}\ndef f2(): pass\n@micropython.{emitter}\ndef f():\n {body}\nf()\n"
            );
            assert_eq!(printed("pico", &source), "");
            let host = || TestHost { interrupt_period: Some(9), ..TestHost::default() };
            let (Outcome::Raised(stopped), _) = run_on("pico", host, &source) else { panic!("{source}") };
            assert!(stopped.message.starts_with("KeyboardInterrupt"), "{}", stopped.message);
        }
    }
}

fn handlers_and_threads_run_during_a_loop() {
    let source = "import _thread, machine, time
counts = bytearray(3)
@micropython.viper
def hard(_):
    ptr8(counts)[0] += 1
def soft(_):
    counts[1] += 1
@micropython.native
def other():
    for _ in range(50):
        counts[2] += 1
@micropython.viper
def wait(p: ptr8) -> int:
    turns = 0
    while p[0] < 40 or p[1] < 20 or p[2] < 50:
        turns += 1
    return turns
timers = machine.Timer(period=1, callback=hard, hard=True), machine.Timer(period=2, callback=soft)
_thread.start_new_thread(other, ())
turns = wait(counts)
for timer in timers: timer.deinit()
print(list(counts), time.ticks_ms(), turns, time.ticks_us())
";
    let output = printed("pico", source);
    assert!(output.starts_with("[40, 20, 50] 40 "), "{output}");
}

fn a_pointer_drives_the_pins() {
    let source = "import machine
machine.Pin(3, machine.Pin.OUT, value=0)
@micropython.viper
def toggle(count: int) -> int:
    sio = ptr32(0xD0000000)
    highs = 0
    for _ in range(count):
        sio[7] = 1 << 3
        highs += sio[1] >> 3 & 1
    return highs
print(toggle(100))
";
    let (_, record) = run_on("pico", TestHost::default, source);
    assert_eq!(record.stdout, b"50\n");
    assert!(record.pins.len() >= 100);
}

fn shifts_and_alignment_are_the_processors() {
    let shifts = "@micropython.viper\ndef f(a: int, n: int): return a << n, a >> n, uint(a) >> n\n\
                  for n in [1] * 30 + [33, 257]: result = f(-4, n); n == 1 or print(result)\n";
    assert_eq!(printed("pico", shifts), "(0, -1, 0)\n(-8, -2, 2147483646)\n");
    assert_eq!(printed("esp32", shifts), "(-8, -2, 2147483646)\n".repeat(2));
    let unaligned = "@micropython.viper\ndef f(p: ptr8) -> int: return ptr16(int(p) + 1)[0]\n\
                     print({f(b'\\1\\2\\3') for _ in range(30)})\n";
    assert_eq!(printed("pico2", unaligned), "{770}\n");
}

fn recursion_ends_at_the_same_depth() {
    let source = "@micropython.native\ndef f(n):\n global depth\n depth = n\n f(n + 1)\n\
                  for _ in range(5):\n try: f(0)\n except RuntimeError: print(depth > 10, depth)\n";
    for board in ["pico", "unix"] {
        assert!(printed(board, source).starts_with("True"));
    }
}

fn a_huge_function_runs() {
    let source =
        format!("@micropython.viper\ndef f(x: int) -> int:\n{} return x\n", " x += 3\n".repeat(4000));
    assert_eq!(printed("unix", &(source + "print(f(f(f(f(0)))))\n")), "48000\n");
}
