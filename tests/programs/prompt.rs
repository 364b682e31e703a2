//! The prompt, key by key.

use ferrule_boards::{Board, PICO, UNIX};
use ferrule_machine::Input;
use ferrule_vm::{Outcome, RunOptions};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::host::{TestHost, options};

tests! {
    values_are_shown_and_kept,
    errors_come_from_stdin,
    open_brackets_strings_and_blocks_ask_for_more,
    blocks_are_indented_unless_the_text_brings_its_own,
    the_prompts_can_be_changed,
    keys_edit_the_line,
    the_line_is_redrawn_as_on_the_board,
    tab_completes,
    paste_mode_takes_text_as_it_is,
    ctrl_c_cancels_or_interrupts,
    a_soft_reset_forgets_all_but_the_files,
    the_unix_board_leaves,
    a_locked_or_full_heap_does_not_end_it,
    any_keys_are_survived,
}

const BANNER: &str = "MicroPython v1.29.0 on Ferrule; Raspberry Pi Pico with RP2040\n\
                      Type \"help()\" for more information.\n";

fn serve(options: &RunOptions, host: TestHost) -> (Outcome, String) {
    let record = host.record.clone();
    let outcome = ferrule_vm::repl(options, Box::new(host));
    let text = String::from_utf8_lossy(&record.take().stdout).into_owned();
    (outcome, text.split_once("information.\n").unwrap().1.to_owned())
}

/// What follows the banner, up to the last prompt. It must not matter how the bytes arrive, nor when
/// garbage is collected.
#[track_caller]
fn typed_on(board: &'static Board, keys: &str) -> String {
    let [whole, bytewise] = [(keys.len(), false), (1, true)].map(|(size, collect_always)| {
        let input = keys.as_bytes().chunks(size).map(|piece| Input::Bytes(piece.to_vec())).collect();
        let options = RunOptions { collect_always, ..options(board, "") };
        serve(&options, TestHost { input, ..TestHost::default() }).1
    });
    assert_eq!(whole, bytewise);
    whole.strip_suffix(">>> \n").unwrap_or(&whole).to_owned()
}

#[track_caller]
fn typed(keys: &str) -> String {
    typed_on(&PICO, keys)
}

/// The last line of output.
#[track_caller]
fn answer(keys: &str) -> String {
    typed(keys).lines().last().unwrap().to_owned()
}

fn values_are_shown_and_kept() {
    assert_eq!(
        typed("'a' * 2\r\nNone\n\r_ + 'b'"),
        ">>> 'a' * 2\n'aa'\n>>> None\n>>> \n>>> _ + 'b'\n'aab'\n"
    );
    assert_eq!(answer("__name__, '__file__' in dir()\r"), "('__main__', False)");
}

fn errors_come_from_stdin() {
    let heading = "Traceback (most recent call last):\n  File \"<stdin>\", line 1";
    assert_eq!(
        typed("1 // 0\r"),
        format!(">>> 1 // 0\n{heading}, in <module>\nZeroDivisionError: divide by zero\n")
    );
    assert_eq!(typed("1 +\r2\r"), format!(">>> 1 +\n{heading}\nSyntaxError: invalid syntax\n>>> 2\n2\n"));
}

fn open_brackets_strings_and_blocks_ask_for_more() {
    let continues = |line: &str| typed(&format!("{line}\r\x03")).contains("\n... ");
    for line in
        ["[1,", "f({", "'''a", "1 + \\", "if 1: pass", "@f", "async def f(): pass", "'\\'' + (", "1 # ("]
    {
        assert!(continues(line), "{line}");
    }
    for line in ["'('", "('", "\"\"\"'''\"\"\"", "iffy = 1", " if 1:", "else:", "())", "'\\\\'"] {
        assert!(!continues(line), "{line}");
    }
    assert_eq!(answer("'''a\r\rb'''\r"), "'a\\n\\nb'");
    assert_eq!(answer("if 1: 5\r\x04"), "... 5");
    assert_eq!(answer("if 1: 5\r"), "5");
}

fn blocks_are_indented_unless_the_text_brings_its_own() {
    assert_eq!(typed("if 1:\r7\r\r\r\r"), ">>> if 1:\n...     7\n...     \n...     \n... \n7\n");
    assert_eq!(answer("if 0:\r1\r\x7felse:\r2\r\x7f\r"), "2");
    for indent in ["  ", "    ", "\t"] {
        let keys = format!("def f():\r{indent}if 0:\r{indent}{indent}return 1\r{indent}return 2\r\rf()\r");
        assert_eq!(answer(&keys), "2");
    }
}

fn the_prompts_can_be_changed() {
    let text = typed("import sys\rsys.ps1, sys.ps2 = 'a>', 'b>'\r(1,\r)\rsys.ps1 = 3\r4\r");
    assert!(text.ends_with("\na>(1,\nb>)\n(1,)\na>sys.ps1 = 3\n4\n4\n\n"), "{text}");
}

fn keys_edit_the_line() {
    for (keys, value) in [
        ("13\x1b[D2\x1b[C4", "1234"),
        ("13\x022\x064", "1234"),
        ("2\x1b[H1\x1b[F3\x1bOH9\x1b[4~4\x01\x1b[3~", "1234"),
        ("1239\x08\x01\x054", "1234"),
        ("9912\x02\x02\x15\x05349\x02\x0b", "1234"),
        ("192\x02\x02\x04", "12"),
        ("1 + 22 + 33\x17\x174", "5"),
        ("1 + 2\x1bb\x1b[1;5D\x1bd7\x1bf0", "27"),
        ("1é\x1b[15~\x1b[1;2A\0", "1"),
        ("1\r2\r2\r\x1b[A\x1b[A\x1b[A", "1"),
        ("1\r2\r\x10\x10\x0e", "2"),
        ("1\r\x1b[A\x1b[B\x1b[B3", "3"),
        ("input()\rac\x1b[Db", "'abc'"),
    ] {
        assert_eq!(answer(&format!("{keys}\r")), value, "{keys:?}");
    }
}

fn the_line_is_redrawn_as_on_the_board() {
    assert_eq!(typed("123456\x01\x06\x7f9\x03"), ">>> 123456\x1b[6D1\x08\x1b[K23456\x1b[5D923456\x1b[5D\n");
}

fn tab_completes() {
    let setup = "class Lamp:\rlight_on = 1\rlight_off = 2\r_own = 3\r\x7f\rlamp = Lamp()\r";
    let completed =
        |keys: &str| typed(&format!("{setup}{keys}\x03")).split_once("Lamp()\n").unwrap().1.to_owned();
    assert_eq!(completed("1 + la\t.l\t"), ">>> 1 + lamp.light_o\n");
    assert_eq!(completed("lamp.\t\t"), ">>> lamp.light_o\nlight_on        light_off\n>>> lamp.light_o\n");
    assert_eq!(completed("lamp._o\t.to_b\t"), ">>> lamp._own.to_bytes\n");
    assert_eq!(completed("im\tmicrop\t"), ">>> import micropython\n");
    assert_eq!(completed("nothing.a\t..\t \t"), ">>> nothing.a..     \n");
    assert_eq!(answer("class A:\rabc = property(lambda s: 1 // 0)\rabd = 4\r\x7f\ra = A()\ra.ab\t\r"), "4");
}

fn paste_mode_takes_text_as_it_is() {
    let heading = ">>> \npaste mode; Ctrl-C to cancel, Ctrl-D to finish\n=== ";
    let text = typed("\x05def f():\r\n\r\treturn 'é'\nlen(f())\r__file__\x04");
    let echo = "def f():\n=== \n=== \treturn 'é'\n=== len(f())\n=== __file__\n";
    assert_eq!(text, format!("{heading}{echo}1\n'<stdin>'\n"));
    assert_eq!(typed("\x051\x03"), format!("{heading}1\n"));
}

fn ctrl_c_cancels_or_interrupts() {
    assert_eq!(typed("ab\x03(1,\r\x1b\x032\r"), ">>> ab\n>>> (1,\n... \n>>> 2\n2\n");
    let input = ["x = 5\rwhile True: pass\r\rdropped", "x\r"].map(|keys| Input::Bytes(keys.into())).into();
    let interrupt_after = Some(BANNER.len() + ">>> x = 5\n>>> while".len());
    let (_, text) = serve(&options(&PICO, ""), TestHost { input, interrupt_after, ..TestHost::default() });
    assert!(text.ends_with("KeyboardInterrupt: \n>>> x\n5\n>>> \n"), "{text}");
}

fn a_soft_reset_forgets_all_but_the_files() {
    assert_eq!(typed("\x04\x02"), format!(">>> \nMPY: soft reboot\n{BANNER}>>> \n{BANNER}"));
    for reset in ["\x04", "raise SystemExit(3)\r", "import machine; machine.soft_reset()\r"] {
        let before = "import os; os.mkdir('d'); os.chdir('d'); open('f', 'w').write('kept')\r";
        assert_eq!(answer(&format!("{before}{reset}'os' in dir(), open('d/f').read()\r")), "(False, 'kept')");
    }
}

fn the_unix_board_leaves() {
    assert_eq!(typed_on(&UNIX, "\x041\r"), "");
    let input =
        [Input::Bytes(b"import sys; sys.atexit(lambda: print('bye')); sys.exit(4)\r1\r".into())].into();
    let (outcome, text) = serve(&options(&UNIX, ""), TestHost { input, ..TestHost::default() });
    assert!(outcome == Outcome::Exited(4) && text.ends_with("\nbye\n"), "{text}");
}

fn a_locked_or_full_heap_does_not_end_it() {
    assert_eq!(answer("import micropython\rmicropython.heap_lock()\r[1]\r"), "[1]");
    let input = [Input::Bytes([&[b' '; 20_000][..], b"\x032\r"].concat())].into();
    let small = RunOptions { heap_bytes: 16 << 10, ..options(&PICO, "") };
    let (_, text) = serve(&small, TestHost { input, ..TestHost::default() });
    assert!(text.contains("MemoryError") && text.ends_with(">>> 2\n2\n>>> \n"));
}

fn any_keys_are_survived() {
    let keys = "([\\x00-\\x1f\\x7f]|\\x1b\\[[A-H]|\\x1b[bdf\\x7f]|[ (\\]'\"\\\\:.a1é]|if 1:\\r|    ){0,60}";
    let survives = |keys: String| {
        let input = [Input::Bytes(format!("{keys}\x036 * 7\r").into())].into();
        let (_, text) = serve(&options(&PICO, ""), TestHost { input, ..TestHost::default() });
        prop_assert!(text.ends_with("\n42\n>>> \n"), "{text}");
        Ok(())
    };
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    TestRunner::new(config).run(&keys, survives).unwrap();
}
