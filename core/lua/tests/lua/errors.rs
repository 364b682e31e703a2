//! Our own ranges, words and repairs.

use ferrule_lua::{Error, Unit};

fn errors(source: &[u8]) -> Vec<Error> {
    Unit::of_file(source).compile(source, b"=a").err().unwrap_or_default()
}

#[test]
fn a_fault_gets_one_error_at_its_cause() {
    for (source, place, words) in [
        ("goto done", "goto", "5.2"),
        ("::done::", "::", "5.2"),
        ("while a do\n  continue\nend", "continue", "no `continue`"),
        ("x = a // 2", "//", "math.floor"),
        ("x = a & 1", "&", "bitwise"),
        ("x = a << 1", "<<", "bitwise"),
        ("x = [1, 2]", "[", "braces"),
        ("print(1\nlocal x = 2", "(", "never closed"),
        ("function f()\n  if a then\n    g()\nend\n", "if", "never closed"),
        ("f()\nend\ng()", "end", "no block"),
        ("print('a)\nprint(1)", "'a)", "no closing"),
        ("function f() return 1 g() end", "g", "nothing can follow `return`"),
        ("t.end = 1", "end", "keyword"),
        ("if a then break end", "break", "not inside a loop"),
        ("print(\u{201c}a\u{201d})", "\u{201c}", "curly quote"),
        ("x\0 \0=\0 \x001\0", "", "UTF-16"),
    ] {
        let found = errors(source.as_bytes());
        assert_eq!(found.len(), 1, "{source}: {found:?}");
        assert_eq!(&source[found[0].range], place, "{source}");
        assert!(found[0].explanation.contains(words), "{source}: {}", found[0].explanation);
    }
}

#[test]
fn repairs_compile() {
    for (source, repaired) in [
        ("if a != b then end", "if a ~= b then end"),
        ("x = a&&b", "x = a and b"),
        ("x = !a", "x = not a"),
        ("t.n += 1", "t.n = t.n + 1"),
        ("if a = 1 then end", "if a == 1 then end"),
        ("if a\n  f()\nend", "if a then\n  f()\nend"),
        ("t = {\n  a = 1\n  b = 2\n}", "t = {\n  a = 1,\n  b = 2\n}"),
        ("if a then\nelse if b then\nend", "if a then\nelseif b then\nend"),
        ("\u{feff}x = 1", "x = 1"),
    ] {
        let (error, mut text) = (errors(source.as_bytes()).remove(0), source.to_owned());
        text.replace_range(std::ops::Range::<usize>::from(error.range), &error.replacement.expect(source));
        assert_eq!((text.as_str(), errors(text.as_bytes())), (repaired, vec![]));
    }
}

#[test]
fn later_errors_are_found_too() {
    let found = errors(b"x = = 1\nlocal y = 2\nif y != 1 then\n  print(y,)\nend\n");
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.line)), [1, 3, 4]);
}

#[test]
fn a_file_may_have_a_shebang_and_any_bytes_in_its_strings() {
    assert_eq!(errors(b"#!/usr/bin/lua\r\nprint('\xff') -- \xfe\r"), []);
    assert_eq!(errors(b"#!lua\n\nx = ")[0].line, 3);
}
