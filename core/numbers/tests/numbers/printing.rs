use ferrule_numbers::FloatWidth::{Double, Single};
use ferrule_numbers::*;
use num_bigint::BigInt;

use crate::{complex_repr, read, repr, text};

const LIMIT: usize = 1000;

/// Reads a `%` conversion, or else a `str.format` specification.
fn spec(source: &str) -> Spec {
    let Some(mut rest) = source.as_bytes().strip_prefix(b"%") else {
        return Spec::parse(source.as_bytes(), true).unwrap();
    };
    let mut spec = Spec::default();
    while spec.set_flag(rest[0]) {
        rest = &rest[1..];
    }
    spec.width = take_count(&mut rest).unwrap_or(0);
    spec.precision = rest.strip_prefix(b".").and_then(|mut digits| take_count(&mut digits));
    Spec { kind: rest.last().copied(), ..spec }
}

fn check_floats(width: FloatWidth, cases: &[(&str, &str, &str)]) {
    for (format, value, shown) in cases {
        let actual = text(|out| format_float(out, read(value, width), width, &spec(format), LIMIT).unwrap());
        assert_eq!(actual, *shown, "{format} of {value}");
    }
}

#[test]
fn repr_switches_notation_where_the_firmware_does() {
    for width in [Single, Double] {
        for shown in ["0.1", "-0.0", "100.0", "1000000000000000.0", "1e+16", "0.0001", "1e-05", "nan", "-inf"]
        {
            assert_eq!(repr(read(shown, width), width), shown);
        }
    }
}

#[test]
fn repr_is_not_always_the_shortest() {
    assert_eq!(repr(5e-324, Double), "4.940656458412465e-324");
    assert_eq!(repr(0.1 + 0.2, Double), "0.30000000000000004");
    assert_eq!(repr(0.5f32.sqrt().into(), Single), "0.707106736");
    assert_eq!(complex_repr(Complex::new(0.1, -1.0 / 3.0), Single), "(0.1-0.33333334j)");
}

#[test]
fn presents_floats_as_a_pico_does() {
    check_floats(
        Single,
        &[
            ("%f", "1234.5678", "1234.567800"),
            ("%.10f", "0.1", "0.1000000000"),
            ("%e", "1234.5678", "1.234568e+03"),
            ("%g", "1234.5678", "1234.57"),
            ("%.10g", "1234.5678", "1234.5678"),
            ("%-8.1f", "1234.5678", "1234.6  "),
            (".0f", "2.5", "3"),
            (".0f", "-0.125", "-0"),
            ("+08.2f", "-0.125", "-0000.13"),
            (".1%", "98765.4321", "9876544.0%"),
            (",.2f", "98765.4321", "98765.44"),
        ],
    );
}

#[test]
fn presents_doubles() {
    check_floats(
        Double,
        &[
            (".2f", "9.999", "10.00"),
            (".1E", "9.99", "1.0E+01"),
            (".5f", "0.000099999", "0.00010"),
            ("f", "1e100", "1e+100"),
            (".50f", "0.5", "0.50000000000000000000000000000"),
            ("08F", "-inf", "-0000INF"),
            ("012,.1f", "1234.5", "0,000,01234.5"),
            ("*^7", "1.0", "***1***"),
        ],
    );
}

#[test]
fn presents_integers() {
    for (format, value, shown) in [
        (",", -1234567, "-1,234,567"),
        ("08,", 1234, "0,001,234"),
        ("#_X", 0xabcdef, "0XAB_CDEF"),
        ("+#010b", 5, "+0b0000101"),
        ("*^#8o", -8, "*-0o10**"),
        ("=5", -3, "-   3"),
        ("%#8.3x", 10, "   0x00a"),
        ("%-6.3d", -7, "-007  "),
        ("% 05d", 42, " 0042"),
        ("d", i64::MIN, "-9223372036854775808"),
    ] {
        assert_eq!(text(|out| format_int(out, value, &spec(format), LIMIT).unwrap()), shown);
        let mut paced = Paced { step: 1, pace: |_| Ok::<_, ()>(()) };
        assert_eq!(
            text(|out| paced.format(out, &BigInt::from(value), &spec(format), LIMIT).unwrap().unwrap()),
            shown
        );
    }
}

#[test]
fn pads_and_cuts_strings() {
    for (format, value, shown) in
        [("5", "ab", "ab   "), ("->5.2", "abc", "---ab"), ("04", "a", "a000"), ("0,", "", "0")]
    {
        let spec = Spec::parse(format.as_bytes(), false).unwrap();
        assert_eq!(text(|out| format_str(out, value.as_bytes(), &spec, LIMIT).unwrap()), shown);
    }
}

#[test]
fn refuses_bad_specifications() {
    assert_eq!(Spec::parse(b"5q", true), Err(SpecError::Invalid));
    assert_eq!(Spec::parse(b"+s", false), Err(SpecError::SignOnString));
    assert_eq!(Spec::parse(b" c", true), Err(SpecError::SignOnCharacter));
    assert_eq!(Spec::parse(b"=5", false), Err(SpecError::SignFirstOnString));
}

#[test]
fn refuses_to_grow_past_the_limit() {
    let mut out = b"ab".to_vec();
    let too_long = Err(TooLong { size: i32::MAX as usize + 2 });
    assert_eq!(format_int(&mut out, 1, &spec("%.99999999999d"), LIMIT), too_long);
    assert_eq!(format_float(&mut out, 1.0, Single, &spec("99999999999.99999999999f"), LIMIT), too_long);
    assert_eq!(format_str(&mut out, b"c", &spec("3"), 4), Err(TooLong { size: 5 }));
    assert_eq!(format_str(&mut out, b"c", &spec("3"), 5), Ok(()));
    assert_eq!(out, b"ab  c");
}
