//! Assembler that goes wrong, or never ends.

use std::time::Duration;

use ferrule_vm::{Outcome, RunOptions};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::host::{TestHost, options};

tests! {
    a_slip_ends_the_run_with_its_line_and_cause,
    a_fault_in_a_handler_or_a_thread_ends_the_run,
    an_endless_loop_can_be_stopped,
    other_processors_say_that_they_cannot_run,
    a_fault_at_the_prompt_resets_the_board,
    random_code_never_harms_the_host,
}

fn limited(board: &str, millis: u64) -> RunOptions {
    let board = ferrule_boards::find(board).unwrap();
    RunOptions { fast: true, time_limit: Some(Duration::from_millis(millis)), ..options(board, "main.py") }
}

/// The statements of `body` have semicolons between them, and start in line 3.
fn function(body: &str) -> String {
    format!("@micropython.asm_thumb\ndef f(r0){}\n", format!(":; {body}").replace("; ", "\n "))
}

fn a_slip_ends_the_run_with_its_line_and_cause() {
    let cases = [
        ("pico", "nop(); ldr(r0, [r0, 4])", "0", 4, "32-bit read from 0x00000004, which is outside"),
        ("pico", "strb(r0, [r0, 0])", "0x30000000", 3, "8-bit write to 0x30000000, which is outside"),
        ("pico", "strb(r0, [r0, 0])", "'print'", 3, "read-only"),
        ("pico", "ldr(r0, [r0, 0])", "0x40054028", 3, "no register that Ferrule simulates"),
        ("pico", "add(r0, 2); ldr(r0, [r0, 0])", "bytearray(8)", 4, "unaligned 32-bit read"),
        ("pyboard", "add(r0, 2); vldr(s0, [r0, 0])", "bytearray(8)", 4, "unaligned access"),
        (
            "pico",
            "label(a); str(r0, [r0, 0]); add(r0, 4); b(a)",
            "id(bytearray(200_000)) + 224_000",
            4,
            "outside",
        ),
        ("pico", "nop(); bx(r0)", "0x1235", 4, "jump to 0x00001234, where there is no code"),
        ("pico", "bx(r0)", "bytearray(4)", 3, "lowest bit must be 1"),
        ("pico", "add(r0, 1); bx(r0)", "b'\\0\\xde'", 4, "after a jump out of the function"),
        ("pico", "data(2, 0xfb90, 0xf0f1)", "0", 3, "0xfb90 0xf0f1 needs ARMv7-M"),
        ("pico", "data(2, 0xbf08); nop()", "0", 3, "0xbf08 needs ARMv7-M"),
        ("pico", "data(2, 0xee30, 0x0a20)", "0", 3, "needs a floating-point unit"),
        ("pyboard", "nop(); data(2, 0xde01)", "0", 4, "0xde01 is an undefined instruction"),
        ("pico", "data(2, 0xbe00)", "0", 3, "bkpt"),
        ("pico", "push({r0, r1}); nop()", "0", 4, "8 bytes more pushed than popped"),
        ("pico", "pop({r0}); nop()", "0", 4, "4 bytes more popped than pushed"),
        ("pico", "label(a); pop({r0}); b(a)", "0", 4, "unbalanced stack"),
        ("pico", "bx(lr); nop()", "0", 3, "returns with 24 bytes on the stack"),
        ("pico", "label(a); push({lr}); bl(a)", "0", 4, "stack overflow"),
        ("pico", "mov(sp, r0); push({r0})", "64", 4, "outside the stack"),
    ];
    for (board, body, argument, line, cause) in cases {
        let source =
            format!("{}try: f({argument})\nexcept: print('caught')\nfinally: print('on')", function(body));
        let (outcome, record) = TestHost::default().run(&limited(board, 1000), &source);
        let Outcome::Raised(fault) = outcome else { panic!("{body}: {outcome:?}") };
        let places = Vec::from_iter(fault.frames.iter().map(|it| (it.function.as_str(), it.line)));
        assert_eq!(places, [("<module>", source.lines().count() as u32 - 2), ("f", line)], "{body}");
        assert!(
            fault.message.starts_with("HardFault: ") && fault.message.contains(cause),
            "{}",
            fault.message
        );
        assert!(
            record.stdout.is_empty() && record.stderr.ends_with(format!("{}\n", fault.message).as_bytes())
        );
    }
    let source = function("mov(r0, 8)").replace("):", ") -> object:") + "f(0)";
    let (outcome, _) = TestHost::default().run(&limited("pico", 1000), source);
    assert!(matches!(outcome, Outcome::Raised(fault) if fault.message.contains("not an object")));
}

fn a_fault_in_a_handler_or_a_thread_ends_the_run() {
    let timer = "import machine\nmachine.Timer(period=1, callback=f";
    for start in [
        format!("{timer})"),
        format!("{timer}, hard=True)"),
        "import _thread\n_thread.start_new_thread(f, (0,))".into(),
    ] {
        for rest in ["", "\nwhile True: pass"] {
            let source = function("mov(r0, 0); ldr(r0, [r0, 0])") + &start + rest;
            let (outcome, _) = TestHost::default().run(&limited("pico", 1000), &source);
            assert!(
                matches!(outcome, Outcome::Raised(fault) if fault.frames.last().unwrap().line == 4),
                "{source}"
            );
        }
    }
}

fn an_endless_loop_can_be_stopped() {
    for body in ["cpsid(i); label(a); b(a)", "nop(); label(a); wfi(); b(a)"] {
        let source = function(body) + "f(0)";
        assert_eq!(TestHost::default().run(&limited("pico", 6), &source).0, Outcome::Finished);
        let host = TestHost { interrupt_period: Some(2), ..TestHost::default() };
        let Outcome::Raised(stopped) = host.run(&limited("pico", 1000), &source).0 else { panic!("{body}") };
        assert_eq!((stopped.message.as_str(), stopped.frames[1].line), ("KeyboardInterrupt: ", 5));
    }
}

fn other_processors_say_that_they_cannot_run() {
    let source = "@micropython.asm_xtensa\ndef f(a2):\n addi(a2, a2, 1)\nf(1)";
    let Outcome::Raised(error) = TestHost::default().run(&limited("esp8266", 10), source).0 else { panic!() };
    assert_eq!(
        error.message,
        "NotImplementedError: Ferrule checks asm_xtensa functions, but cannot run them"
    );
}

fn a_fault_at_the_prompt_resets_the_board() {
    let keys = format!("\x05{}f(0)\n\x04print('f' in globals())\r", function("ldr(r0, [r0, 0])"));
    let host = TestHost { input: [ferrule_machine::Input::Bytes(keys.into())].into(), ..TestHost::default() };
    let record = host.record.clone();
    assert_eq!(ferrule_vm::repl(&options(&ferrule_boards::PICO, ""), Box::new(host)), Outcome::Finished);
    let shown = String::from_utf8(record.take().stdout).unwrap();
    let (_, after) = shown.split_once("line 3, in f\nHardFault: ").expect(&shown);
    assert!(after.contains("This one resets.\nMicroPython") && after.contains("\nFalse\n"), "{shown}");
}

fn random_code_never_harms_the_host() {
    let config = ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    // Half are arithmetic, or few programs would get far.
    let halfwords = prop::collection::vec(prop_oneof![0..0x4400u16, any::<u16>()], 1..12);
    let run = |(code, board): (Vec<u16>, &str)| {
        let pointers = String::from_iter((1..8).map(|register| format!("mov(r{register}, r0); ")));
        let body =
            format!("{pointers}data(2{})", String::from_iter(code.iter().map(|half| format!(", {half}"))));
        let (outcome, _) = TestHost::default().run(&limited(board, 1), function(&body) + "f(bytearray(999))");
        prop_assert!(!matches!(outcome, Outcome::NotCompiled(_)));
        Ok(())
    };
    TestRunner::new(config).run(&(halfwords, prop_oneof![Just("pico"), Just("pico2")]), run).unwrap();
}
