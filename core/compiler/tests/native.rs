//! Native, viper and assembler functions. The board's lines, texts and machine code are mpy-cross 1.29's.

use ferrule_boards::PICO;
use ferrule_compiler::asm::{Assembler, ThumbLevel};
use ferrule_compiler::bytecode::{BinaryOp, Instruction, LineStart, decode};
use ferrule_compiler::viper::Type;
use ferrule_compiler::{Checked, Mode, Profile, RawCode, check, compile};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const VIPER: &str = "@micropython.viper\ndef f(i: int, u: uint, o, p: ptr8) -> int:\n";
const THUMB: &str = "@micropython.asm_thumb\ndef f():\n";
const XTENSA: &str = "@micropython.asm_xtensa\ndef f():\n";
const RV32: &str = "@micropython.asm_rv32\ndef f():\n";

fn profile(arch: &str) -> Profile<'_> {
    Profile { native_arch: Some(arch), ..Profile::for_board(&PICO) }
}

fn with_body(head: &str, body: &str) -> String {
    body.lines().fold(head.to_owned(), |source, line| source + " " + line + "\n")
}

/// Checks a file, and that `compile` agrees.
fn checked(arch: &str, source: &str) -> Checked {
    let profile = profile(arch);
    let checked = check(&ferrule_syntax::parse(source, profile.parse_options(Mode::File)), &profile);
    let stop = compile(source.as_bytes(), "main.py", &profile, Mode::File).err();
    assert_eq!(stop.is_some(), !checked.errors.is_empty(), "{source}");
    let devices: Vec<_> = checked.errors.iter().flat_map(|error| error.device.clone()).collect();
    assert_eq!(devices, Vec::from_iter(stop.and_then(|error| error.device)), "{source}");
    checked
}

fn marked<'a>(arch: &str, source: &'a str) -> Vec<&'a str> {
    checked(arch, source).errors.iter().map(|error| &source[error.range]).collect()
}

fn on_board(arch: &str, source: &str) -> Option<(u32, String)> {
    checked(arch, source)
        .errors
        .into_iter()
        .find_map(|error| error.device)
        .map(|it| (it.line, it.to_string()))
}

fn function(arch: &str, source: &str) -> RawCode {
    compile(source.as_bytes(), "main.py", &profile(arch), Mode::File).unwrap().root.children.remove(0)
}

/// Each row has a body, the text of its one error, and the board's line and text.
fn assert_errors(arch: &str, head: &str, exception: &str, rows: &[(&str, &str, u32, &str)]) {
    for &(body, mark, line, text) in rows {
        let source = with_body(head, body);
        assert_eq!(marked(arch, &source), [mark], "{body}");
        assert_eq!(on_board(arch, &source), Some((line, format!("{exception}: {text}"))), "{body}");
    }
}

#[test]
fn viper_type_errors() {
    assert_errors(
        "armv6m",
        VIPER,
        "ViperTypeError",
        &[
            ("pass\nj = k\nk = 1", "k", 4, "local 'k' used before type known"),
            ("pass\ni = o", "i", 4, "local 'i' has type 'int' but source is 'object'"),
            ("o = None", "o", 2, "local 'o' has type 'object' but source is 'None'"),
            ("del i", "i", 2, "local 'i' has type 'int' but source is 'None'"),
            ("pass\ni + o", "o", 4, "can't do binary op between 'int' and 'object'"),
            ("i & 0x40000000", "0x40000000", 2, "can't do binary op between 'int' and 'object'"),
            ("o[0] += 1", "o[0]", 2, "can't do binary op between 'object' and 'int'"),
            ("o is None", "None", 2, "can't do binary op between 'object' and 'None'"),
            ("p + 1", "p", 2, "can't do binary op between 'ptr8' and 'int'"),
            ("i < u", "u", 2, "comparison of int and uint"),
            ("u // 2", "u", 2, "div/mod not implemented for uint"),
            ("i in i", "in", 2, "binary op  not implemented"),
            ("i = not i", "i", 2, "'not' not implemented"),
            ("-p", "p", 2, "can't do unary op of 'ptr8'"),
            ("i[0]", "i", 2, "can't load from 'int'"),
            ("ptr(o)[0] = 1", "ptr(o)", 2, "can't store to 'ptr'"),
            ("p[o]", "o", 2, "can't load with 'object' index"),
            ("p[o] = 1", "o", 2, "can't store with 'object' index"),
            ("p[0] = o", "o", 2, "can't store 'object'"),
            ("if p: pass", "p", 2, "can't implicitly convert 'ptr8' to 'bool'"),
            ("pass\nreturn u", "u", 4, "return expected 'int' but got 'uint'"),
            ("raise i", "i", 2, "must raise an object"),
            ("pass\nfor i in range(o): pass", "o", 4, "can't do binary op between 'int' and 'object'"),
            ("try: pass\nexcept A as e: pass", "e", 2, "local 'e' has type 'object' but source is 'None'"),
            (
                "0 < i < 9\ntry: pass\nexcept A: pass\nexcept B: pass",
                "B",
                4,
                "can't do binary op between 'bool' and 'object'",
            ),
            ("x = 1\nlambda: x", "x", 3, "local 'x' used before type known"),
            ("pass\nif i:\n pass\n i + o", "o", 6, "can't do binary op between 'int' and 'object'"),
        ],
    );
}

#[test]
fn what_native_code_lacks_has_no_line_on_the_board() {
    assert_errors(
        "armv6m",
        VIPER,
        "NotImplementedError",
        &[
            ("yield 1", "yield", 0, "native yield"),
            ("raise", "raise", 0, "native raise"),
            ("raise o from o", "raise", 0, "native raise"),
            ("isinstance(o, int)", "int", 0, "conversion to object"),
            ("print(ptr8(4))", "ptr8(4)", 0, "conversion to object"),
            ("int(uint)", "uint", 0, "casting"),
        ],
    );
    let native = "@micropython.native\ndef f(a):\n";
    assert_errors("xtensawin", native, "NotImplementedError", &[("raise", "raise", 0, "native raise")]);
    assert_eq!(marked("x86", &with_body(native, "a = 1 + a\na = None\nyield a[1:2]")), [""; 0]);
}

#[test]
fn a_type_leaks_from_viper_into_later_native_code() {
    let native = with_body("@micropython.native\ndef g():\n", "raise (yield)");
    let source = with_body(VIPER, "i and i") + &native;
    assert_eq!(on_board("armv6m", &source), Some((5, "ViperTypeError: must raise an object".to_owned())));
    assert_eq!(on_board("armv6m", &native), None);
}

#[test]
fn a_board_names_the_missing_operator() {
    let rows = [("i ** 2", "**", 2, "binary op __pow__ not implemented")];
    assert_errors("armv6m", VIPER, "ViperTypeError", &rows);
}

#[test]
fn a_frame_has_a_limit_on_arm_only() {
    let list = |items| with_body(VIPER, &format!("[{}]", "1,".repeat(items)));
    let text = "NotImplementedError: too many locals for native method";
    assert_eq!(on_board("armv6m", &list(255)), Some((0, text.to_owned())));
    assert_eq!(on_board("armv6m", &list(253)), None);
    assert_eq!(on_board("xtensawin", &list(255)), None);
}

#[test]
fn errors_in_a_signature() {
    for (source, marks, line, text) in [
        (
            "viper\ndef f(a: float, b: str):\n a\n b",
            &["float", "str"][..],
            3,
            "ViperTypeError: unknown type 'str'",
        ),
        ("viper\ndef f() -> None: pass", &["None"], 2, "SyntaxError: annotation must be an identifier"),
        (
            "asm_thumb\ndef f(r1): pass",
            &["r1"],
            2,
            "SyntaxError: parameters must be registers in sequence r0 to r3",
        ),
        ("asm_thumb\ndef f() -> ptr: pass", &["ptr"], 2, "SyntaxError: unknown type"),
        ("asm_thumb\nclass A: pass", &["A"], 2, "SyntaxError: inline assembler must be a function"),
    ] {
        let source = format!("@micropython.{source}\n");
        assert_eq!(marked("armv6m", &source), marks);
        assert_eq!(on_board("armv6m", &source), Some((line, text.to_owned())));
    }
}

#[test]
fn each_slip_gives_one_error_though_the_board_shows_what_follows_from_the_first() {
    let source = with_body(VIPER, "pass\ni = o + 1\nj = (o * 2) + i\nj += 1\np[o] += j")
        + "x = = 1\n"
        + &with_body(THUMB, "b(end)\nmov(r9, 300)\nfoo()");
    assert_eq!(marked("armv6m", &source), ["o", "o", "o", "=", "end", "r9", "300", "foo"]);
    let text = "ViperTypeError: local 'i' has type 'int' but source is 'object'";
    assert_eq!(
        on_board("armv6m", &with_body(VIPER, "pass\ni = o + 1\np[o] = 1")),
        Some((4, text.to_owned()))
    );
}

#[test]
fn code_that_the_board_compiles_wrongly_is_refused_without_its_words() {
    for (arch, head, body, mark) in [
        ("armv6m", VIPER, "o[o:5]", "5"),
        ("armv6m", VIPER, "{o: i}", "i"),
        ("armv6m", VIPER, "i.bit_length()", "i"),
        ("armv6m", VIPER, "int.from_bytes(o)", "int"),
        ("armv6m", VIPER, "del o[1]", "1"),
        ("armv6m", VIPER, "return int([o for x in y])", "o"),
        ("armv6m", THUMB, "align(0)", "0"),
        ("armv6m", THUMB, "data(1000000000, 1)", "1000000000"),
        ("xtensa", XTENSA, "label(top)\nbeqz(a2, end)\nj(top)\nlabel(end)", "end"),
    ] {
        let source = with_body(head, body);
        assert_eq!((marked(arch, &source), on_board(arch, &source)), (vec![mark], None));
    }
}

#[test]
fn types_go_with_the_bytecode() {
    let body = "for x in o:\n break\n i = 0\nq = ptr16(o)\ntry:\n return q[u] + 1\nfinally:\n pass";
    let source = with_body(VIPER, body);
    let code = function("armv6m", &source);
    let types = code.viper_types.as_ref().unwrap();
    let locals: Vec<_> = types.locals.iter().map(|it| format!("{}: {}", it.name, it.ty.unwrap())).collect();
    assert_eq!(locals, ["i: int", "u: uint", "o: object", "p: ptr8", "x: object", "q: ptr16"]);
    assert_eq!((types.returns, &source[types.locals[5].typed_at.unwrap()]), (Type::Int, "q"));
    assert_eq!(&checked("armv6m", &source).viper_types[0].1, types);

    let instructions = decode(&code).unwrap().instructions;
    let find = |is: fn(Instruction) -> bool| instructions.iter().position(|it| is(it.instruction)).unwrap();
    let stack = |index| types.stack(index).collect::<Vec<_>>();
    let call = find(|it| matches!(it, Instruction::CallFunction(_)));
    assert_eq!((stack(call), types.cast(call)), (vec![Type::Object, Type::Cast], Some(Type::Ptr16)));
    assert_eq!((stack(call + 1), types.cast(call + 1)), (vec![Type::Ptr16], None));
    assert_eq!(stack(find(|it| it == Instruction::LoadSubscr)), [Type::Uint, Type::Ptr16]);
    assert_eq!(stack(find(|it| it == Instruction::Binary(BinaryOp::Add))), [Type::Int, Type::Int]);
    let breaking = find(|it| it == Instruction::PopTop);
    assert_eq!([0, 1, 2, 3, 4].map(|step| stack(breaking + step).len()), [4, 3, 2, 1, 0]);
}

#[test]
fn thumb_errors() {
    assert_errors(
        "armv6m",
        THUMB,
        "SyntaxError",
        &[
            ("nop()\nx = 1", "x = 1", 4, "expecting an assembler instruction"),
            ("nop(); nop()", "nop()", 3, "expecting an assembler instruction"),
            ("label(1)", "label(1)", 3, "'label' requires 1 argument"),
            ("align(r0)", "align(r0)", 3, "'align' requires 1 argument"),
            ("data(4)", "data(4)", 3, "'data' requires at least 2 arguments"),
            ("data(4, 1, x)", "x", 3, "'data' requires integer arguments"),
            ("label(a)\nlabel(a)", "a", 4, "label redefined"),
            ("nop()\nb(a)", "a", 4, "label 'a' not defined"),
            ("b(1)", "1", 3, "'b' expects a label"),
            ("beq(a)\ndata(258, 0)\nlabel(a)", "a", 3, "branch not in range"),
            ("mov(r8, 1)", "r8", 3, "'mov' expects at most r7"),
            ("mov(r0, x)", "x", 3, "'mov' expects a register"),
            ("mov(r0, 256)", "256", 3, "'mov' integer 0x100 doesn't fit in mask 0xff"),
            ("mov(r0, -1)", "-1", 3, "'mov' integer 0xffffffff doesn't fit in mask 0xff"),
            ("lsl(r0, r0, r1)", "r1", 3, "'lsl' expects an integer"),
            ("add(r0, r1)", "add(r0, r1)", 3, "unsupported Thumb instruction 'add' with 2 arguments"),
            ("ldr(r0, [r1, 2])", "2", 3, "'ldr' integer 0x2 doesn't fit in mask 0x7c"),
            ("ldr(r0, [r1])", "[r1]", 3, "unsupported Thumb instruction 'ldr' with 2 arguments"),
            ("push(r0)", "r0", 3, "'push' expects {r0, r1, ...}"),
            ("push({r8})", "{r8}", 3, "unsupported Thumb instruction 'push' with 1 arguments"),
            ("sdiv(r0, r1, r2)", "sdiv", 3, "unsupported Thumb instruction 'sdiv' with 3 arguments"),
            ("movs(r0, 1)", "movs", 3, "unsupported Thumb instruction 'movs' with 2 arguments"),
        ],
    );
    assert_errors(
        "armv7emsp",
        THUMB,
        "SyntaxError",
        &[
            ("vadd(s0, s1, r2)", "r2", 3, "'vadd' expects an FPU register"),
            ("vneg(s32, s0)", "s32", 3, "'vneg' expects at most r31"),
            ("vldr(s0, r0)", "r0", 3, "'vldr' expects an address of the form [a, b]"),
            ("vmrs(r0, r1)", "r1", 3, "unsupported Thumb instruction 'vmrs' with 2 arguments"),
            ("mrs(r0, PRIMASK)", "PRIMASK", 3, "'mrs' expects a special register"),
            ("it(al)", "al", 3, "unsupported Thumb instruction 'it' with 1 arguments"),
        ],
    );
}

#[test]
fn xtensa_errors() {
    assert_errors(
        "xtensa",
        XTENSA,
        "SyntaxError",
        &[
            ("nop()\nadd(a2, a3, r0)", "r0", 2, "'add' expects a register"),
            ("addi(a2, a2, 128)", "128", 2, "'addi' integer 128 isn't within range -128..127"),
            ("l32i_n(a2, a2, 6)", "6", 2, "6 is not a multiple of 4"),
            ("add(a2)", "add(a2)", 2, "unsupported Xtensa instruction 'add' with 1 arguments"),
            ("nop()\nj(a)", "a", 4, "label 'a' not defined"),
        ],
    );
    assert_errors(
        "xtensa",
        XTENSA,
        "RuntimeError",
        &[
            ("bbci(a2, 0, a)\ndata(200, 0)\nlabel(a)", "a", 0, "ERROR: xtensa bit_branch out of range"),
            ("call0(a)\nnop()\nlabel(a)", "a", 0, "ERROR: call0 target not word-aligned"),
            ("align(4)\nlabel(a)\nnop()\nl32r(a2, a)", "a", 0, "ERROR: l32r location not word-aligned"),
        ],
    );
}

#[test]
fn rv32_errors() {
    assert_errors(
        "rv32imc",
        RV32,
        "SyntaxError",
        &[
            ("nop()", "nop", 3, "invalid RV32 instruction 'nop'"),
            ("add(a0, a1)", "add(a0, a1)", 3, "opcode 'add': expecting 3 arguments"),
            ("add(a0, a1, 1)", "1", 3, "opcode 'add' argument 3: expecting register"),
            ("c_and(a0, t0)", "t0", 3, "opcode 'c_and' argument 2: unknown register"),
            ("addi(a0, a0, 2048)", "2048", 3, "opcode 'addi' argument 3: out of range"),
            ("c_addi(a0, 0)", "0", 3, "opcode 'c_addi' argument 2: must not be zero"),
            ("lw(a0, a1)", "a1", 3, "opcode 'lw' argument 2: expecting offset"),
            ("lw(a0, -2049(a1))", "2049", 3, "opcode 'lw' argument 2: out of range"),
            ("lw(a0, 4(q))", "q", 3, "opcode 'lw' argument 3: expecting register"),
            ("data(300, 0)\nc_beqz(a0, a)\nlabel(a)", "a", 4, "opcode 'c_beqz' argument 2: out of range"),
            ("c_j(a)", "a", 3, "opcode 'c_j' argument 1: undefined label 'a'"),
            (
                "label(a)\nli(a0, 0x12345678)\ndata(250, 0)\nc_beqz(a0, a)",
                "a",
                6,
                "opcode 'c_beqz' argument 2: out of range",
            ),
        ],
    );
}

#[test]
fn thumb_encodings() {
    for (body, expected) in [
        ("nop()", "bf00"),
        ("cpsid(i)", "b672"),
        ("mov(r9, sp)", "46e9"),
        ("mov(r1, 200)", "21c8"),
        ("and_(r1, r2)", "4011"),
        ("mvn(r7, r3)", "43df"),
        ("lsr(r1, r2, 31)", "0fd1"),
        ("lsl(r0, r0, 0)", "0000"),
        ("add(r1, r2, r3)", "18d1"),
        ("sub(r1, r2, 7)", "1fd1"),
        ("ldr(r1, [r2, 124])", "6fd1"),
        ("strh(r1, [r2, 62])", "87d1"),
        ("ldrb(r1, [r2, 31])", "7fd1"),
        ("push({r4, lr})", "b510"),
        ("pop({r4, r8})", "e8bd 0110"),
        ("bx(lr)", "4770"),
        ("itet(ne)", "bf16"),
        ("itte(gt)", "bfc6"),
        ("clz(r1, r9)", "fab9 f189"),
        ("mrs(r1, BASEPRI)", "f3ef 8111"),
        ("movwt(r3, 0x89abcdef)", "f64c 53ef f6c8 13ab"),
        ("udiv(r1, r2, r3)", "fbb2 f1f3"),
        ("strex(r1, r2, [r3, 8])", "e843 2102"),
        ("vsub(s1, s2, s31)", "ee71 0a6f"),
        ("vcvt_s32_f32(s3, s4)", "eefd 1ac2"),
        ("vmov(r1, s3)", "ee11 1a90"),
        ("vmov(s3, r1)", "ee01 1a90"),
        ("vmrs(APSR_nzcv, FPSCR)", "eef1 fa10"),
        ("vstr(s5, [r1, 1020])", "edc1 2aff"),
        ("label(a)\nbl(a)\nbgt(a)\nble_w(a)\nb(a)", "f7ff fffe dcfc f77f affb e7f9"),
        ("bne(a)\ndata(1, 7)\nalign(4)\ndata(2, -2)\nlabel(a)", "d102 0007 0000 fffe"),
    ] {
        let code = function("armv7emsp", &with_body(THUMB, body)).machine_code.unwrap();
        let halfwords: Vec<_> =
            code.bytes.chunks(2).map(|it| format!("{:02x}{:02x}", it[1], it[0])).collect();
        assert_eq!(halfwords.join(" "), format!("b5f2 {expected} bdf2"), "{body}");
    }
}

#[test]
fn machine_code_has_its_signature_and_lines() {
    let source = "_N = const(3)\n@micropython.asm_thumb\ndef f(r0, r1) -> uint:\n 'doc'\n label(a)\n bl(a)\n add(r0, _N)";
    let code = function("armv6m", source).machine_code.unwrap();
    assert_eq!((code.arguments, code.returns, code.level), (2, Type::Uint, ThumbLevel::V6M));
    assert_eq!(code.lines, [(0, 3), (2, 6), (6, 7), (8, 3)].map(|(offset, line)| LineStart { offset, line }));
    let mentions = checked("armv6m", source).scopes.occurrences;
    assert_eq!(mentions.iter().filter(|it| &source[it.range] == "_N").count(), 2);
    assert_eq!(function("rv32imc", &with_body(RV32, "li(a0, 1)")).machine_code, None);
}

#[test]
fn completion_offers_what_the_processor_has() {
    let has = |arch, form: &str| {
        Assembler::for_arch(arch).unwrap().mnemonics().iter().any(|mnemonic| mnemonic.to_string() == form)
    };
    assert!(has("armv6m", "ldr(r0-r7, [r0-r7, 0..124 by 4])") && has("xtensa", "label(name)"));
    assert!(has("armv7m", "ite(condition)") && !has("armv6m", "ite(condition)"));
    assert!(has("armv7emsp", "vneg(s0-s31, s0-s31)") && !has("armv7m", "vneg(s0-s31, s0-s31)"));
    let counts = ["armv6m", "armv7m", "armv7emsp", "xtensa", "rv32imc"]
        .map(|arch| Assembler::for_arch(arch).unwrap().registers().len());
    assert_eq!(counts, [21, 23, 57, 16, 64]);
}

fn body_of(lines: &'static [&'static str], operands: &'static str) -> impl Strategy<Value = String> {
    let operand = proptest::sample::select(operands.split('|').collect::<Vec<_>>());
    let line = (proptest::sample::select(lines), [operand.clone(), operand.clone(), operand]);
    let fill =
        |(line, [a, b, c]): (&str, [&str; 3])| line.replace('A', a).replace('B', b).replace('C', c) + "\n";
    proptest::collection::vec(line.prop_map(fill), 1..6).prop_map(|lines| lines.concat())
}

const STATEMENTS: &[&str] = &[
    "A = B",
    "A[B] += C",
    "return A if B else C",
    "A(B) < C",
    "[A, B + C]",
    "del A",
    "for i in range(A): B and C",
    "with A as B: raise C",
    "try: A\nexcept B: C",
    "lambda: A",
    "class K: A",
];
const CALLS: &[&str] =
    &["label(A)", "b(A)", "data(A, B)", "align(A)", "add(A, B, C)", "beq(A, B, C)", "lw(A, B)", "push(A)"];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_viper_function_is_checked_as_it_is_compiled(body in body_of(STATEMENTS, "i|u|o|p|x|1|None|int|p[i]|(yield)")) {
        checked("armv6m", &with_body(VIPER, &body));
    }

    #[test]
    fn any_assembler_function_is_checked_as_it_is_compiled(
        body in body_of(CALLS, "r0|a2|x|y|0|3|-1|1 << 70|{r0}|4(a2)|*x"),
        (arch, head) in proptest::sample::select(&[("armv7m", THUMB), ("xtensa", XTENSA), ("rv32imc", RV32)][..]),
    ) {
        checked(arch, &with_body(head, &body));
    }
}
