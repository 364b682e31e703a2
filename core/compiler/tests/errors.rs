//! Compile errors and limits. The board's lines and texts are those of mpy-cross 1.29.

use ferrule_boards::PICO;
use ferrule_compiler::{CompileError, Mode, Profile, STACK_BYTES, check, compile};
use ferrule_syntax::MAX_NESTING;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// All errors on a Pico, having checked that `compile` stops at the one with the board's text.
fn errors(source: &str) -> Vec<CompileError> {
    let profile = Profile::for_board(&PICO);
    let errors = check(&ferrule_syntax::parse(source, profile.parse_options(Mode::File)), &profile).errors;
    let stop =
        compile(source.as_bytes(), "main.py", &profile, Mode::File).err().and_then(|error| error.device);
    assert_eq!(
        errors.iter().flat_map(|error| error.device.clone()).collect::<Vec<_>>(),
        Vec::from_iter(stop)
    );
    errors
}

fn marked(source: &str) -> Vec<&str> {
    errors(source).iter().map(|error| &source[error.range]).collect()
}

#[test]
fn each_error_has_our_range_and_the_boards_line_and_text() {
    for (source, text, line, expected) in [
        ("while a:\n def f():\n  break", "break", 3, "'break'/'continue' outside loop"),
        ("class A:\n return 1", "return", 2, "'return' outside function"),
        ("def f():\n [(yield) for a in b]", "yield", 2, "'yield' outside function"),
        ("await a", "await", 1, "'await' outside function"),
        ("def f():\n async with a: b", "async", 2, "async for/with outside async function"),
        ("def f():\n from a import *", "*", 2, "import * not at module level"),
        ("def f(a):\n global a", "a", 2, "identifier redefined as global"),
        ("def f():\n a = 1\n nonlocal a", "a", 3, "identifier redefined as nonlocal"),
        ("a = 1\ndef f():\n nonlocal a", "a", 3, "no binding for nonlocal found"),
        ("nonlocal a", "nonlocal a", 1, "can't declare nonlocal in outer code"),
        ("f() = 1", "f()", 1, "can't assign to expression"),
        ("A = const(1)\nA = 2", "A", 2, "can't assign to expression"),
        ("for 1 in a:\n b\n c", "1", 2, "can't assign to expression"),
        ("if 1: 1 = a\nelse:\n b\n c", "1", 1, "can't assign to expression"),
        ("del [a]", "[a]", 1, "can't delete expression"),
        ("*a, *b = c", "*b", 1, "multiple *x in assignment"),
        ("[1,\n *a]", "*a", 2, "*x must be assignment target"),
        ("f(a=1,\n 2)", "2", 1, "positional arg after keyword arg"),
        ("f(a=1,\n b.c)", "b.c", 2, "positional arg after keyword arg"),
        ("f(**a, b)", "b", 1, "positional arg after **"),
        ("f(**a, *b)", "*b", 1, "* arg after **"),
        ("f(a=1, *b)", "*b", 1, "* arg after kwarg"),
        ("f(a.b=1)", "a.b=1", 1, "LHS of keyword arg must be an id"),
        ("def f(a=1, b): pass", "b", 1, "non-default argument follows default argument"),
        ("def f(a, a): pass", "a", 1, "argument name reused"),
        ("def f(**a, b): pass", "b", 1, "invalid syntax"),
        ("def f():\n super().f()", "()", 2, "super() can't find self"),
        ("try: a\nexcept: b\nexcept E: c", "except", 2, "default 'except' must be last"),
        ("{1: 2,\n 3}", "3", 1, "expecting key:value for dict"),
        ("{1, 2: 3}", "2", 1, "expecting just a value for set"),
        ("@micropython.fast\ndef f(): pass", "micropython.fast", 1, "invalid micropython decorator"),
        ("A = const(b)", "const(b)", 1, "not a constant"),
        ("A = const(1,)", "const(1,)", 1, "not a constant"),
    ] {
        let [error] = &errors(source)[..] else { panic!("{source:?} gives {:?}", errors(source)) };
        let device = error.device.as_ref().unwrap();
        assert_eq!(
            (&source[error.range], device.line, device.text.as_str()),
            (text, line, expected),
            "{source:?}"
        );
    }
}

#[test]
fn the_board_meets_outer_scopes_first_and_const_before_later_syntax() {
    let stops = |source| errors(source).iter().map(|error| error.device.is_some()).collect::<Vec<_>>();
    assert_eq!(stops("def f():\n break\nreturn"), [false, true]);
    assert_eq!(stops("break\nx = )"), [false, true]);
    assert_eq!(stops("A = const(b)\nx = )"), [true, false]);
    assert_eq!(stops("f(1,\nA = const(b)\nc = 2"), [true, false]);
    assert_eq!(stops("f(1,\n**a,\nb c"), [true, false, false]);
}

#[test]
fn one_slip_causes_no_other_errors() {
    assert_eq!(marked("df f():\n  return 1\n"), ["f"]);
    assert_eq!(marked("def f(): :\n  yield 1\n"), [":"]);
    assert_eq!(marked("A = const(1\nB = const(A + 1)\nC = const(B)\n"), ["("]);
}

#[test]
fn code_that_the_board_skips_has_no_errors() {
    assert_eq!(errors("DEBUG = const(0)\nif DEBUG:\n  break\n  def f(a, a): pass\n"), []);
}

#[test]
fn boards_and_mpy_cross_differ() {
    let accepts = |source: &str| {
        [Profile::for_board(&PICO), Profile::mpy_cross()]
            .map(|it| compile(source.as_bytes(), "a.py", &it, Mode::File).is_ok())
    };
    assert_eq!(accepts("A = const(errno.ENOENT | uctypes.UINT8)"), [true, false]);
    assert_eq!(accepts("t'{a}'"), [false, true]);
    assert_eq!(accepts("A = const(math.pi / 2)"), [true, true]);
    assert_eq!(accepts("@micropython.asm_rv32\ndef f(): pass"), [false, false]);
}

#[test]
fn vast_constants_are_left_unfolded() {
    assert_eq!(
        marked("a = 9 ** 9 ** 9\nb = 1 << 10 ** 30\nc = 1 ** 10 ** 30, 0 << 10 ** 30"),
        ["9 ** 9 ** 9", "1 << 10 ** 30"]
    );
    let doubling: String = (0..100).map(|n| format!("A{} = const((A{n}, A{n}))\n", n + 1)).collect();
    assert_eq!(errors(&format!("A0 = const(0)\n{doubling}")).len(), 1);
}

#[test]
fn counts_that_overflow_the_bytecode_are_refused() {
    assert!(errors(&format!("f({})", "a, ".repeat(256)))[0].message.contains("at most 255 positional"));
    let device = errors(&format!("while a:\n{}", " b()\n".repeat(4000))).remove(0).device.unwrap();
    assert_eq!((device.line, device.to_string().as_str()), (0, "RuntimeError: bytecode overflow"));
}

fn with_stack(bytes: usize, test: fn()) {
    std::thread::Builder::new().stack_size(bytes).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    with_stack(STACK_BYTES, || {
        let kinds: [fn(usize) -> String; 6] = [
            |depth| format!("{}a{}", "[".repeat(depth), "]".repeat(depth)),
            |depth| {
                format!(
                    "{}a{}",
                    "a or a and a < a | a ^ a & a << a + a * f(".repeat(depth),
                    ")".repeat(depth)
                )
            },
            |depth| format!("{}a", "lambda: ".repeat(depth)),
            |depth| format!("{}a", "-".repeat(depth)),
            |depth| format!("{}a{}", "f'{".repeat(depth), "}'".repeat(depth)),
            |depth| {
                (0..depth).map(|level| format!("{:level$}if a:\n", "")).collect::<String>()
                    + &" ".repeat(depth)
                    + "a"
            },
        ];
        for nested in kinds {
            assert_eq!(errors(&nested(MAX_NESTING as usize)), []);
            for depth in [MAX_NESTING as usize + 1, 2000] {
                let messages: Vec<_> =
                    errors(&nested(depth)).into_iter().map(|error| error.message).collect();
                assert_eq!(messages, ["the code nests deeper than the limit of 200 levels"]);
            }
        }
    });
}

#[test]
fn flat_code_needs_no_deep_stack() {
    with_stack(256 << 10, || {
        for (start, part, end) in
            [("a", " + a", ""), ("[", "a, ", "]"), ("a", ".b()", ""), ("if 0: a\n", "elif 0: a\n", "")]
        {
            assert_eq!(errors(&format!("{start}{}{end}", part.repeat(10_000))), []);
        }
    });
}

const PIECES: &str = "a|a|b|1|0|'s'|f'{a}'|const(|super()|range(|(|)|)|[|]|{|}|,|:|.|=|:=|+=|*|**|-| |\n|\n|\n |\n  |:\n |\
    if |elif |else| for a in |while |try|except |finally|with | as |def f(a):\n |class A:\n |lambda |async |await |\
    yield |return |not | and | or |import |del |global |nonlocal |break|@micropython.";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn checking_and_compiling_agree_on_any_text(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..20),
    ) {
        errors(&pieces.concat());
    }
}
