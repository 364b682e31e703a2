//! Running `.mpy` files whose bytecode no compiler would write.

use std::time::Duration;

use ferrule_boards::PICO;
use ferrule_compiler::{CompiledModule, Mode, Profile, RawCode, compile, mpy};
use ferrule_vm::{Outcome, RunOptions};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::host::{TestHost, options};

tests! {
    code_that_breaks_the_stacks_rules_is_refused,
    a_short_file_cannot_ask_for_a_long_translation,
    a_finally_that_returns_to_itself_runs_out_of_time,
    operands_of_the_wrong_type_raise,
    damaged_files_end_in_time,
}

const REFUSED: &str = "ValueError: incompatible .mpy file";
const RETURN_NONE: &[u8] = b"\x51\x63";
/// Preludes that declare 16 slots, and 16 million.
const SMALL_FRAME: &[u8] = b"\x78\x02\x00";
const HUGE_FRAME: &[u8] = b"\xf8\xb0\xb0\xb0\xb0\xb0\xb0\xb0\xb0\xb0\x30\x02\x00";

fn compiled(source: &str) -> CompiledModule {
    compile(source.as_bytes(), "a.py", &Profile::mpy_cross(), Mode::File).unwrap()
}

/// The last line of the traceback, if there is one.
fn run(module: &CompiledModule) -> Option<String> {
    let file = mpy::write(module, &Profile::mpy_cross()).unwrap();
    let options = RunOptions { time_limit: Some(Duration::from_millis(20)), ..options(&PICO, "a.mpy") };
    match TestHost::default().run(&options, file).0 {
        Outcome::Raised(uncaught) => Some(uncaught.message),
        _ => None,
    }
}

/// Runs these bytes as the top level of a module, whose one function has a default argument.
fn run_code(parts: &[&[u8]]) -> Option<String> {
    let mut module = compiled("def f(a=1): pass");
    module.root.bytecode = parts.concat();
    run(&module)
}

fn code_that_breaks_the_stacks_rules_is_refused() {
    assert_eq!(run_code(&[SMALL_FRAME, &[0x51; 15], RETURN_NONE]), None);
    for (what, code) in [
        ("popping from an empty stack", b"\x59\x51\x63".as_slice()),
        ("a call without its arguments", b"\x51\x34\x01\x63"),
        ("running off the end", b"\x51\x59"),
        ("no code", b""),
        ("a loop that grows the stack", b"\x51\x42\x3d"),
        ("a stack larger than declared", b"\x51\x30\x11\x63"),
        ("a stack of four billion", b"\x51\x30\x8f\xff\xff\xff\x7f\x63"),
        ("the end of no block", b"\x51\x5d\x51\x63"),
        ("a break out of no block", b"\x40\x41\x01\x51\x63"),
        ("a yield in no generator", b"\x51\x67\x63"),
        ("a slice of one value", b"\x51\x2e\x01\x63"),
    ] {
        assert_eq!(run_code(&[SMALL_FRAME, code]).as_deref(), Some(REFUSED), "{what}");
    }
}

fn a_short_file_cannot_ask_for_a_long_translation() {
    // Unpacks 100,000 values and packs them again.
    let repack =
        |times| run_code(&[HUGE_FRAME, b"\x51", &b"\x30\x86\x8d\x20\x2a\x86\x8d\x20".repeat(times), b"\x63"]);
    assert_eq!(repack(1).unwrap(), "TypeError: 'NoneType' object isn't iterable");
    assert_eq!(repack(5000).unwrap(), REFUSED);

    // Each `return` must run every `finally` around it.
    let nested_returns = |count: usize| {
        let levels = 900;
        let body = b"\x52\x44\x42\x51\x63".repeat(count);
        let setup = |inner: usize| {
            let distance = 3 * inner + body.len() + 2 * inner + 1;
            [0x49, distance as u8 | 0x80, (distance >> 7) as u8]
        };
        let setups: Vec<u8> = (0..levels).rev().flat_map(setup).collect();
        run_code(&[SMALL_FRAME, &setups, &body, &b"\x51\x5d".repeat(levels), RETURN_NONE])
    };
    assert_eq!(nested_returns(2), None);
    assert_eq!(nested_returns(4000).unwrap(), REFUSED);
}

fn a_finally_that_returns_to_itself_runs_out_of_time() {
    assert_eq!(run_code(&[SMALL_FRAME, b"\x49\x01\x81\x5d\x64"]), None);
}

fn operands_of_the_wrong_type_raise() {
    for (what, code) in [
        ("reading a cell", b"\x81\xc0\x25\x00".as_slice()),
        ("writing a cell", b"\x2b\x00\xc0\x81\x27\x00"),
        ("appending", b"\x2c\x00\x81\x2f\x04"),
        ("adding to a set", b"\x2b\x00\x81\x2f\x06"),
        ("adding to a dict", b"\x2b\x00\x81\x81\x62"),
        ("a function without its defaults", b"\x32\x00"),
    ] {
        let message = run_code(&[SMALL_FRAME, code, RETURN_NONE]);
        assert_eq!(message.as_deref(), Some("RuntimeError: the program's memory is corrupt"), "{what}");
    }
}

const VARIED: &str = r#"
class Guard:
    def __enter__(self): return self
    def __exit__(self, *details): return True
def numbers(limit, *, step=1):
    for i in range(0, limit, step):
        try:
            yield i
        finally:
            if i > 2: break
def collect(*items, **named):
    total = 0.5
    def add(x=1):
        nonlocal total
        total += x
    with Guard():
        a, *b = [x for x in numbers(5)]
        add(*b[:1])
        raise ValueError(a)
    try:
        return {k: v for k, v in named.items()}[items[0]]
    except KeyError as error:
        return {total, str(error)}
assert collect("a", b=1 << 40) == {1.5, "a"}
"#;

fn functions(code: &mut RawCode) -> Vec<&mut Vec<u8>> {
    [&mut code.bytecode].into_iter().chain(code.children.iter_mut().flat_map(functions)).collect()
}

fn damaged_files_end_in_time() {
    let sound = compiled(VARIED);
    assert_eq!(run(&sound), None);
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() };
    let mut runner = TestRunner::new(config);
    let edits = prop::collection::vec(any::<(Index, Index, u8)>(), 1..3);
    let (mut refused, mut started) = (0, 0);
    for _ in 0..600 {
        let mut module = sound.clone();
        for (function, place, byte) in edits.new_tree(&mut runner).unwrap().current() {
            let mut functions = functions(&mut module.root);
            *place.get_mut(function.get_mut(&mut functions).as_mut_slice()) = byte;
        }
        *if run(&module).as_deref() == Some(REFUSED) { &mut refused } else { &mut started } += 1;
    }
    assert!(refused > 50 && started > 50, "{refused} refused, {started} started");
}
