//! Reading `.mpy` files, sound or not, and listing them.

use ferrule_boards::{PICO, UNIX};
use ferrule_compiler::mpy::{self, ReadError};
use ferrule_compiler::{CompiledModule, Constant, Listing, Mode, Profile, RawCode, compile};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const SOURCE: &str = r#"
VALUES = (None, True, False, ..., -1 << 70, 0.1, 2j, "a rather long string", b"\0", ((), (1,)))
class Counter:
    def count(self, limit=3, *rest, step=1):
        for i in range(0, limit, step):
            try:
                yield lambda: i + step
            finally:
                print(i, end="")
"#;

fn compiled(source: &str) -> CompiledModule {
    compile(source.as_bytes(), "a.py", &Profile::mpy_cross(), Mode::File).unwrap()
}

fn written(module: &CompiledModule) -> Vec<u8> {
    mpy::write(module, &Profile::mpy_cross()).unwrap()
}

fn on_pico(file: &[u8]) -> Result<CompiledModule, ReadError> {
    mpy::read(file, &Profile::for_board(&PICO))
}

#[test]
fn reads_what_was_written() {
    let module = compiled(SOURCE);
    assert_eq!(mpy::read(&written(&module), &Profile::for_board(&UNIX)), Ok(module));
}

#[test]
fn reads_floats_at_the_boards_width() {
    let constants = on_pico(&written(&compiled("a = 0.1; b = 1e300"))).unwrap().constants;
    assert_eq!(constants, [Constant::Float(0.1f32.into()), Constant::Float(f64::INFINITY)]);
}

#[test]
fn every_cut_is_noticed() {
    let file = written(&compiled(SOURCE));
    for length in 0..file.len() {
        assert_eq!(on_pico(&file[..length]), Err(ReadError::CutOff), "at {length}");
    }
}

#[test]
fn refuses_files_for_other_boards() {
    let body = &written(&compiled("a = 1"))[4..];
    for (header, error, text) in [
        (*b"C\x06\x00\x1f", ReadError::NotMpy, "incompatible .mpy file"),
        (*b"M\x05\x00\x1f", ReadError::Version(5), "incompatible .mpy file"),
        (*b"M\x06\x00\x3f", ReadError::SmallIntBits(63), "incompatible .mpy file"),
        (*b"M\x06\x12\x1f", ReadError::NativeVersion, "incompatible .mpy file"),
        (*b"M\x06\x0b\x1f", ReadError::Architecture("x64"), "incompatible .mpy arch"),
        (*b"M\x06\x17\x1f", ReadError::Architecture("armv7m"), "incompatible .mpy arch"),
        (*b"M\x06\x13\x1f", ReadError::Native, "Ferrule cannot load native code from a .mpy file"),
    ] {
        assert_eq!(error.device_text(), text);
        assert_eq!(on_pico(&[&header, body].concat()), Err(error));
    }
    assert!(on_pico(&[b"M\x06\x03\x10", body].concat()).is_ok(), "bytecode needs no minor version");
}

#[test]
fn a_false_count_reserves_no_memory() {
    let most = b"\x8f\xff\xff\xff\x7f".as_slice();
    for body in [[most, b"\x00"], [b"\x00", most], [b"\x00\x01\x0a", most], [b"\x00\x00\x04", most]] {
        assert_eq!(on_pico(&[b"M\x06\x00\x1f", body[0], body[1]].concat()), Err(ReadError::CutOff));
    }
}

#[test]
fn refuses_deep_nesting() {
    for (counts, level) in [(b"\x00\x01", b"\x0a\x01"), (b"\x00\x00", b"\x04\x01")] {
        let file = [b"M\x06\x00\x1f".as_slice(), counts, &level.repeat(100_000)].concat();
        assert_eq!(on_pico(&file), Err(ReadError::TooDeep));
    }
}

#[test]
fn refuses_a_number_that_would_take_long_to_read() {
    let file = [b"M\x06\x00\x1f\x00\x01\x07\x84\x80\x80\x00".as_slice(), &vec![b'7'; 1 << 23]].concat();
    assert_eq!(on_pico(&file), Err(ReadError::LongNumber));
}

#[test]
fn refuses_operands_that_lead_nowhere() {
    let with_code = |code: &[u8]| {
        let root = RawCode { bytecode: [b"\x08\x02\x00", code, b"\x63"].concat(), ..RawCode::default() };
        on_pico(&written(&CompiledModule { root, ..compiled("") }))
    };
    assert!(with_code(b"\x11\x01\xb1\x42\x40").is_ok());
    for (what, code) in [
        ("a name", b"\x11\x02".as_slice()),
        ("a constant", b"\x23\x00"),
        ("a function", b"\x32\x00"),
        ("a local", b"\xb2"),
        ("a jump past the end", b"\x42\x41"),
        ("a jump into an instruction", b"\x42\x3f"),
        ("an opcode", b"\x01"),
        ("a small integer", b"\x22\x84\x80\x80\x80\x00"),
    ] {
        assert!(matches!(with_code(code), Err(ReadError::Corrupt(_))), "{what}");
    }
}

#[test]
fn lists_scopes_sizes_and_lines() {
    let source = "def scale(x):\r\n\tk = 2.5\r\n\treturn lambda: x * k if x else n\r\n";
    let listing = Listing::of_source(source.as_bytes(), "a.py", &Profile::mpy_cross()).unwrap().to_string();
    let size = written(&compiled(source)).len();
    assert!(listing.starts_with(&format!("a.py: {size} bytes as a .mpy file\n")), "{listing}");
    assert!(listing.contains("     1  '<module>' (built in)\n     2  'scale'\n"), "{listing}");
    assert!(listing.contains("Constants: 1\n     0  2.5\n"), "{listing}");
    let lambda = "\
== <lambda>, in scale
Stack size: 4 with the locals; exception blocks: 0
Code size: 20 bytes, of which 6 are the prelude
Scope:
     0  x  free
     1  k  free
        n  global
Line 3: return lambda: x * k if x else n
     0  LOAD_DEREF             0 (x)
     2  POP_JUMP_IF_FALSE      to 11
     4  LOAD_DEREF             0 (x)
     6  LOAD_DEREF             1 (k)
     8  BINARY                 multiply
     9  JUMP                   to 13
>   11  LOAD_GLOBAL            n
>   13  RETURN_VALUE
";
    assert!(listing.ends_with(lambda), "{listing}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_is_a_module(
        edits in prop::collection::vec((any::<Index>(), 0..3usize, prop::option::of(any::<u8>())), 1..4),
    ) {
        let mut file = written(&compiled(SOURCE));
        for (place, removed, added) in edits {
            let at = place.index(file.len() - 2);
            file.splice(at..at + removed, added);
        }
        if let Ok(module) = mpy::read(&file, &Profile::mpy_cross()) {
            prop_assert_eq!(mpy::read(&written(&module), &Profile::mpy_cross()), Ok(module));
            let listing = Listing::of_mpy(&file).unwrap().to_string();
            prop_assert!(!listing.contains(|it: char| it.is_control() && it != '\n'), "{listing:?}");
        }
    }
}
