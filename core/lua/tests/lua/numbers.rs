//! The expected texts and values are what Lua 5.1.5 gives on Linux.

use ferrule_lua::number::{parse, to_string};

#[test]
fn numbers_print_with_14_digits() {
    let numbers = [
        0.0,
        -0.0,
        0.1,
        1.0 / 3.0,
        1e14,
        99999999999999.0,
        1e-4,
        1e-5,
        -1234.5,
        2f64.powi(53),
        1e100,
        -f64::INFINITY,
    ];
    let expected =
        "0 -0 0.1 0.33333333333333 1e+14 99999999999999 0.0001 1e-05 -1234.5 9.007199254741e+15 1e+100 -inf";
    assert_eq!(numbers.map(to_string).join(" "), expected);
}

#[test]
fn strings_are_read_as_tonumber_does() {
    for (text, value) in
        [(" 1e2\n", 100.0), ("-0x10", -16.0), ("0x.8p1", 1.0), ("5.", 5.0), ("+.5", 0.5), ("1\0x", 1.0)]
    {
        assert_eq!(parse(text.as_bytes()), Some(value), "{text:?}");
    }
    for text in ["", " ", ".", "1e", "0x", "1 2", "- 1", "1_0", "0x1p"] {
        assert_eq!(parse(text.as_bytes()), None, "{text:?}");
    }
}
