//! Bytecode and `.mpy` files. The expected bytes are what mpy-cross 1.29 writes.

use ferrule_boards::PICO;
use ferrule_compiler::bytecode::{self, BinaryOp, Instruction as I};
use ferrule_compiler::{CodeKind, CompiledModule, Constant, Mode, Profile, RawCode, compile, mpy};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn for_pico(source: &str, mode: Mode) -> CompiledModule {
    compile(source.as_bytes(), "a.py", &Profile::for_board(&PICO), mode).unwrap()
}

fn instructions(code: &RawCode) -> Vec<I> {
    bytecode::decode(code).unwrap().instructions.iter().map(|located| located.instruction).collect()
}

/// The value that an expression folds to on a Pico.
fn folded(expression: &str) -> Option<Constant> {
    let mut module = for_pico(expression, Mode::Eval);
    match instructions(&module.root)[..] {
        [I::LoadConstSmallInt(value), I::ReturnValue] => Some(Constant::Int(value.into())),
        [I::LoadConstObj(0), I::ReturnValue] => module.constants.pop(),
        _ => None,
    }
}

#[test]
fn folds_what_the_board_folds() {
    let int = |value: i128| Some(Constant::Int(value.into()));
    assert_eq!(folded("-7 // 2 + -7 % 3"), int(-2));
    assert_eq!(folded("~(1 << 70) >> 2 ^ 1"), int(!(1 << 70) >> 2 ^ 1));
    assert_eq!(folded("0 or () or errno.ENOENT"), int(2));
    assert_eq!(folded("2 ** -1"), Some(Constant::Float(0.5)));
    assert_eq!(folded("1 / 3"), Some(Constant::Float(f64::from(1f32 / 3.0))));
    assert_eq!(folded("(None, ())"), Some(Constant::Tuple(vec![Constant::None, Constant::Tuple(vec![])])));
    for unfolded in
        ["1 // 0", "1 << -1", "(-1) ** 0.5", "1.0 | 1", "-True", "1 < 2", "'a' + 'b'", "1 + 2 + a"]
    {
        assert_eq!(folded(unfolded), None, "{unfolded}");
    }
}

#[test]
fn decodes_the_prelude_lines_and_jumps() {
    let module =
        for_pico("def f(a, b=1, *c, d):\n  'Dropped.'\n\n  while a:\n    yield lambda: b", Mode::File);
    let decoded = bytecode::decode(&module.root.children[0]).unwrap();
    let prelude = &decoded.prelude;
    let names: Vec<_> = prelude.arg_names.iter().map(|&name| &*module.qstrs[name as usize]).collect();
    assert_eq!(names, [b"a", b"b", b"d"]);
    assert_eq!(
        (prelude.n_state, prelude.n_pos_args, prelude.n_kwonly_args, prelude.n_def_pos_args),
        (5, 2, 1, 1)
    );
    assert!(prelude.flags.generator && prelude.flags.var_args && prelude.cells == [1]);
    let listing: Vec<_> =
        decoded.instructions.iter().map(|it| (it.offset, it.line, it.instruction)).collect();
    assert_eq!(listing[..3], [(0, 4, I::Jump(8)), (2, 5, I::LoadFast(1)), (3, 5, I::MakeClosure(0, 1))]);
    assert_eq!(listing[6], (9, 5, I::PopJumpIfTrue(2)));
}

#[test]
fn the_lowest_small_integer_is_big_if_it_is_written_negated() {
    assert_eq!(instructions(&for_pico("-1073741824", Mode::Eval).root)[0], I::LoadConstObj(0));
    assert_eq!(instructions(&for_pico("-1 << 30", Mode::Eval).root)[0], I::LoadConstSmallInt(-1 << 30));
}

#[test]
fn the_prompt_prints_values() {
    let module = for_pico("1", Mode::Single);
    assert_eq!(instructions(&module.root)[..2], [I::LoadName(2), I::LoadConstSmallInt(1)]);
    assert_eq!(&*module.qstrs[2], b"__repl_print__");
}

#[test]
fn a_long_string_is_a_qstr_only_if_it_is_one_already() {
    let is_interned = |text: &[u8]| text == b"interned by the VM";
    let profile = Profile { is_interned: &is_interned, ..Profile::for_board(&PICO) };
    let source = b"f('a_later_name', a_later_name, 'interned by the VM', an_earlier_name, 'an_earlier_name')";
    let module = compile(source, "a.py", &profile, Mode::File).unwrap();
    assert_eq!(module.constants, [Constant::Str(b"a_later_name"[..].into())]);
}

#[test]
fn native_functions_carry_bytecode_but_are_not_written() {
    let module = for_pico("@micropython.native\ndef add(a): return a + 1", Mode::File);
    let function = &module.root.children[0];
    assert_eq!((function.kind, instructions(function)[2]), (CodeKind::Native, I::Binary(BinaryOp::Add)));
    assert_eq!(mpy::write(&module, &Profile::mpy_cross()).unwrap_err().function, "add");
}

#[test]
fn writes_the_bytes_of_mpy_cross() {
    let cases = [
        (
            "_A = const(3)\nx = _A << 40, 1.5, 2j, b'a', ...",
            0,
            "4d06001f030108612e7079000f0278000a05070d333239383533343838333332380803312e350902326a06016100\
             045000040120230016025163",
        ),
        ("assert a\nb = __debug__", 3, "4d06001f030008612e7079000f026200400002015016025163"),
        (
            "for i in range(a, 0, -2):\n  try: break\n  except E as e: continue\n  finally: i\nelse: a",
            0,
            "4d06001f060008612e7079000f0261000269000245000265008408b4020a0127312d2c11024267571603491c4803\
             406902571104df444f16054903404f0351160519055d4a015d511103595d7ee55780d84314591102594241595163",
        ),
        (
            "class A(B):\n  async def f(s):\n    async with s as t: super().f(*t, k=1)",
            0,
            "4d06001f100008612e7079000f024100026600145f5f61656e7465725f5f00026b0043125f5f61657869745f5f00\
             150242002f2d350b027300823581041802015432001002110934031602516301812c0805022800110a160b100216\
             0cb02000011603b063018520e64008030d0e40b157140436005e5168c24914120f2500b11503b210058181378201\
             59515a425f571206df4457575b5a14075b5b5713085a5136035e516844515951424d5b5b140751575736035e5168\
             595d5163",
        ),
        (
            "x = {a: f'{b=}' for a in c if not a or 0 < b < 9}",
            0,
            "4d06001f090008612e7079000f143c64696374636f6d703e0008623d7b7d0081290263000278000b0262006c0802\
             0132001105340116065163018260490402072c00b05f4b21c1b14450801208575bd7460489d742425a59442a1003\
             140412083601b12f19421d63",
        ),
        (
            "rt'\\{a!r:>{b}}'",
            0,
            "4d06001f080108612e7079000f026100027200063e7b7d008129185f5f74656d706c6174655f5f000262000a0205\
             015c0005000081503802011106230011021002100310041405110736013405595163",
        ),
    ];
    for (source, optimize, expected) in cases {
        let profile = Profile { optimize, ..Profile::mpy_cross() };
        let bytes =
            mpy::write(&compile(source.as_bytes(), "a.py", &profile, Mode::File).unwrap(), &profile).unwrap();
        assert_eq!(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), expected, "{source}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn small_integers_survive_encoding(value in -(1i64 << 30)..1 << 30, shift in 0u32..31) {
        let value: i64 = value >> shift;
        prop_assert_eq!(folded(&value.to_string()), Some(Constant::Int(value.into())));
    }

    #[test]
    fn jumps_of_any_length_land_on_their_instruction(inner in 0usize..60, outer in 0usize..60) {
        let source = format!("while a:\n if b:\n  pass\n{}{}", "  c\n".repeat(inner), " c\n".repeat(outer));
        let code = bytecode::decode(&for_pico(&source, Mode::File).root).unwrap().instructions;
        let index_of = |target| code.iter().position(|it| it.offset == target);
        let targets: Vec<_> = code.iter().filter_map(|it| it.instruction.target()).map(index_of).collect();
        prop_assert_eq!(targets, [Some(3 + 2 * (inner + outer)), Some(3 + 2 * inner), Some(1)]);
    }

    #[test]
    fn any_bytes_decode_in_order_or_are_refused(bytecode in prop::collection::vec(any::<u8>(), 0..12)) {
        let bytecode = [&[0, 2, 0][..bytecode.len() % 2 * 3], &bytecode].concat();
        if let Ok(decoded) = bytecode::decode(&RawCode { bytecode, ..RawCode::default() }) {
            prop_assert!(decoded.instructions.is_sorted_by(|a, b| a.offset < b.offset));
        }
    }
}
