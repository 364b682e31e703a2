//! A program can overwrite any object. The VM must not panic, hang or exhaust the host, whatever memory holds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ferrule_boards::{PICO, UNIX};
use ferrule_vm::{Outcome, RunOptions};

use crate::host::{TestHost, options};

tests! {
    objects_survive_being_scribbled_on,
    forged_signals_raise,
    forged_cycles_raise,
    built_ins_that_call_each_other_raise,
    threads_that_wait_deep_in_built_ins_share_the_stack,
    forged_lengths_are_no_longer_than_the_heap,
    ctrl_c_reaches_long_work_on_buffers,
}

const PRELUDE: &str =
    "from machine import mem32\ndef poke(object, word, bits): mem32[id(object) + 4 * word] = bits\n";

/// The last line of the traceback, or else what was printed.
fn ending(source: &str) -> String {
    let roomy = RunOptions { heap_bytes: 1 << 20, ..options(&PICO, "main.py") };
    match TestHost::default().run(&roomy, format!("{PRELUDE}{source}")) {
        (Outcome::Raised(uncaught), _) => uncaught.message,
        (_, record) => String::from_utf8(record.stdout).unwrap(),
    }
}

/// `SCRIBBLE_SEEDS=1000` makes a longer search.
fn objects_survive_being_scribbled_on() {
    let seeds = std::env::var("SCRIBBLE_SEEDS").map_or(12, |count| count.parse().unwrap());
    let mut finished = 0;
    for seed in 0..seeds {
        let limited = RunOptions {
            argv: vec!["scribble.py".into(), seed.to_string()],
            heap_bytes: 128 << 10,
            time_limit: Some(Duration::from_secs(600)),
            ..options([&PICO, &UNIX][seed as usize % 2], "scribble.py")
        };
        // Ctrl-C ends a use that never would, and the program goes on to the next.
        let host = TestHost { interrupt_period: Some(60), ..TestHost::default() };
        let run = AssertUnwindSafe(|| host.run(&limited, include_str!("corruption/scribble.py")));
        let (_, record) = catch_unwind(run).unwrap_or_else(|_| panic!("seed {seed}"));
        assert!(record.stdout.starts_with(b"ready\n"), "seed {seed}");
        finished += u32::from(record.stdout.ends_with(b"done\n"));
    }
    // Some runs wreck their own loop, but the test is worth little if most do.
    assert!(finished >= seeds / 2, "{finished}");
}

fn forged_signals_raise() {
    for signal in [0x5e, 0xae] {
        for body in [
            "bytes(map(forged.pop, [0]))",
            "sorted([0, 0], key=lambda _: forged[0])",
            "class A:\n def __add__(self, _): return forged[0]\nA() + 1",
            "def g(): yield forged[0]\nlist(g())",
        ] {
            let source = format!("forged = [0]\nmem32[mem32[id(forged) + 12]] = {signal}\n{body}");
            assert_eq!(ending(&source), "RuntimeError: the program's memory is corrupt", "{body}");
        }
    }
    // Here the other signal would just be stored.
    for body in ["forged[False]", "next(iter(()), forged[0])"] {
        let source = format!("forged = [0]\nmem32[mem32[id(forged) + 12]] = 0x5e\n{body}");
        assert_eq!(ending(&source), "RuntimeError: the program's memory is corrupt", "{body}");
    }
}

fn forged_cycles_raise() {
    for source in [
        "class A(list): pass\npoke(A, 6, id(A))\nA()",
        "poke(int, 3, id(bool))\nprint(len('a') @ 1)",
        "class A:\n def f(self): pass\nm = A().f\npoke(m, 1, id(m))\nm()",
        "e = enumerate([])\npoke(e, 1, id(e))\nnext(e)",
        "import deflate, io\nd = deflate.DeflateIO(io.BytesIO(), 1, 0, True)\npoke(d, 1, id(d))\nd.close()",
        "import uctypes\nd = {}\nd['a'] = (0, d)\nuctypes.sizeof(d)",
        "import uctypes\nd = {}\nfor _ in range(60): d = {'a': (0, d), 'b': (0, d)}\nuctypes.sizeof(d)",
    ] {
        assert_eq!(ending(source), "RuntimeError: maximum recursion depth exceeded", "{source}");
    }
    let tangle =
        "t = (int,) * 9000\npoke(t, 2, id(t))\nclass A: pass\npoke(A, 5, id(t))\nprint(issubclass(A, str))";
    assert_eq!(ending(tangle), "False\n");
}

fn built_ins_that_call_each_other_raise() {
    for (method, function) in
        [("__len__", "len"), ("__hash__", "hash"), ("__abs__", "abs"), ("__bool__", "bool")]
    {
        let source = format!("class A: {method} = {function}\n{function}(A())");
        assert_eq!(ending(&source), "RuntimeError: maximum recursion depth exceeded", "{source}");
    }
}

fn threads_that_wait_deep_in_built_ins_share_the_stack() {
    let source = "import _thread, time\nclass Slow:\n def __repr__(self): time.sleep(1000)\nnest = Slow()\n\
                  for _ in range(1300): nest = [nest]\nfor _ in range(230): _thread.start_new_thread(repr, (nest,))\n\
                  time.sleep(1)\nprint('awake')";
    let (_, record) = TestHost::default().run(&options(&UNIX, "main.py"), source);
    assert_eq!(record.stdout, b"awake\n");
}

fn forged_lengths_are_no_longer_than_the_heap() {
    let source = "for it, word in ([1], 2), (tuple([1]), 1), (bytes(1), 2), (bytearray(1), 2):\n poke(it, word, -1)\n print(len(it))";
    assert_eq!(ending(source), "262144\n262144\n1048576\n1048576\n");
}

fn ctrl_c_reaches_long_work_on_buffers() {
    for work in [
        "screen.line(0, 0, 1 << 30, 1, 1)",
        "screen.ellipse(0, 0, 1 << 30, 0, 1)",
        "screen.poly(0, 0, array.array('i', (0, 0, 1 << 30, 0)), 1, True)",
        "hashlib.sha1(data)",
        "cryptolib.aes(bytes(16), 1).encrypt(data, data)",
        "data.find(b'x')",
        "text[-1000000]",
    ] {
        let source = format!(
            "import array, cryptolib, framebuf, hashlib\ndata, text = bytearray(1 << 20), 'é' * (1 << 20)\n\
             screen = framebuf.FrameBuffer(data, 8, 8, 0)\nprint()\n{work}"
        );
        let host = TestHost { interrupt_after: Some(1), ..TestHost::default() };
        let (outcome, _) = host.run(&options(&UNIX, "main.py"), source);
        assert!(
            matches!(outcome, Outcome::Raised(it) if it.message.starts_with("KeyboardInterrupt")),
            "{work}"
        );
    }
}
