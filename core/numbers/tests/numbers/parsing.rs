use ferrule_numbers::FloatWidth::{Double, Single};
use ferrule_numbers::*;
use num_bigint::BigInt;

use crate::{complex_repr, read, repr};

#[test]
fn reads_integers() {
    for (source, base, value) in [
        (" \x0b-1_000\n", 10, -1000),
        ("0XfF", 0, 255),
        ("0b11", 16, 0xb11),
        ("+0o17", 8, 15),
        ("00", 0, 0),
        ("_", 10, 0),
        ("zz", 36, 1295),
        ("-9223372036854775808", 10, i64::MIN),
    ] {
        assert_eq!(parse_int(source.as_bytes(), base), Ok(Int::Small(value)), "{source}");
    }
    assert_eq!(parse_int(b"9_223372036854775808", 0), Ok(Int::Big(BigInt::from(1) << 63)));
}

#[test]
fn says_what_is_wrong_with_an_integer() {
    for (source, asked, base, digits_start) in
        [("", 0, 10, 0), ("01", 0, 0, 0), (" -0xg", 0, 16, 4), ("1 2", 10, 10, 0), ("0b", 2, 2, 2)]
    {
        assert_eq!(parse_int(source.as_bytes(), asked), Err(ParseIntError::Syntax { base, digits_start }));
    }
    for base in [-1, 1, 37] {
        assert_eq!(parse_int(b"0", base), Err(ParseIntError::Base));
    }
}

#[test]
fn int_refuses_underscores_beyond_a_small_int() {
    assert_eq!(parse_int_argument(b"1_073_741_823", 10), Ok(Int::Small((1 << 30) - 1)));
    assert_eq!(parse_int_argument(b"1073741824", 10), Ok(Int::Small(1 << 30)));
    assert!(parse_int_argument(b"1_073_741_824", 10).is_err());
}

#[test]
fn a_pico_reads_floats_approximately() {
    for (source, shown) in [
        ("3.14159265358979", "3.1415924"),
        ("16777217.0", "16777216.0"),
        ("0.30000001192092896", "0.3"),
        ("3.4028235e38", "3.4028236e+38"),
        ("1.17549435e-38", "1.1755e-38"),
        ("1e39", "inf"),
        ("1e-40", "0.0"),
        ("1e-46", "0.0"),
        (" 12.5 ", "12.5"),
        ("1_0.5", "10.5"),
    ] {
        assert_eq!(repr(read(source, Single), Single), shown, "{source}");
    }
}

#[test]
fn reads_odd_floats_and_refuses_bad_ones() {
    for (source, value) in [
        (".", 0.0),
        ("e5", 0.0),
        ("-InFinity", f64::NEG_INFINITY),
        ("1e99999999999999999999", f64::INFINITY),
        ("1e-99999999999999999999", 0.0),
        ("5e-324", 5e-324),
        ("1.7976931348623157e308", f64::MAX),
    ] {
        assert_eq!(read(source, Double), value, "{source}");
    }
    for source in ["", "-", "1e", "1e+", "1.2.3", "1j", "infi", "0x1"] {
        assert_eq!(parse_float(source.as_bytes(), Double), Err(ParseFloatError), "{source}");
    }
}

#[test]
fn reads_complex_numbers() {
    for (source, shown) in [("j", "1j"), ("2", "(2+0j)"), (" 1.5 -2J ", "(1.5-2j)"), ("1+nanj", "(1+nanj)")] {
        assert_eq!(complex_repr(parse_complex(source.as_bytes(), Double).unwrap(), Double), shown);
    }
    for source in ["1+2", "1j+2", "(1+2j)"] {
        assert_eq!(parse_complex(source.as_bytes(), Double), Err(ParseFloatError), "{source}");
    }
    assert_eq!(parse_float_literal(b"2.5j", Single), Ok(Number::Complex(Complex::new(0.0, 2.5))));
}
