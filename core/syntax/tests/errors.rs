//! Syntax errors and recovery. The board's lines and texts are those of mpy-cross 1.29.

use ferrule_syntax::ast::*;
use ferrule_syntax::*;

/// The only error's text, its message, and the board's line and text.
#[track_caller]
fn only_error(source: &str) -> (&str, String, String) {
    let tree = parse(source, Options::default());
    let [error] = &tree.errors[..] else { panic!("{source:?} gives {:#?}", tree.errors) };
    let device = error.device.as_ref().map(|device| format!("{} {device}", device.line));
    (&source[error.range], error.message.clone(), device.unwrap_or_default())
}

#[test]
fn says_what_the_board_says() {
    for (source, expected) in [
        ("f(1,\nx = 2\ny = 3\n", "3 SyntaxError: invalid syntax"),
        ("x = [1,\n\n", "3 SyntaxError: invalid syntax"),
        ("if a:\n\nb", "3 SyntaxError: invalid syntax"),
        ("x = 1\\\n", "2 SyntaxError: invalid syntax"),
        ("x = 1\n\n  y", "3 IndentationError: unexpected indent"),
        ("try: a\n  except: b", "2 IndentationError: unexpected indent"),
        ("if a:\n    b\n\n  c", "2 IndentationError: unindent doesn't match any outer indent level"),
        ("x = 01", "1 SyntaxError: invalid syntax for integer with base 0"),
        ("x = 1.2.3", "1 SyntaxError: invalid syntax for number"),
        ("x 1e", "1 SyntaxError: invalid syntax"),
        ("f'{}'", "1 SyntaxError: malformed f-string"),
        ("f'''{\na}'''\n)", "4 SyntaxError: invalid syntax"),
        ("'\\N{DEGREE SIGN}'", "0 NotImplementedError: unicode name escapes"),
    ] {
        assert_eq!(only_error(source).2, expected, "{source:?}");
    }
}

#[test]
fn points_at_the_cause() {
    for (source, text, message) in [
        ("f(1,\nx = 2\ny = 3\n", "(", "this `(` is never closed"),
        ("def f(a, b:\n    return a\n", "(", "this `(` is never closed"),
        ("x = f([1, 2)\ny = 1", ")", "this `)` does not match the opening `[`"),
        ("print('a)\nb = 1", "'a)", "this string is never closed"),
        ("def f():\n  '''Two\n  words here\n", "'''", "this triple-quoted string is never closed"),
        ("f'{a'\nb = {1: 2}", "{", "this `{` is never closed: write `{{` for a plain brace"),
        ("if a = 1:\n  b\nelse:\n  c", "=", "`=` assigns: write `==` to compare"),
        ("while a\n  b", "a", "expected `:`, found the end of the line"),
        ("x = [\n1\n2\n+ 3]", "2", "expected `,` or `]`, found a number"),
        ("f(1 2)", "2", "expected `,` or `)`, found a number"),
        ("x = 1\nelse:\n  y", "else", "this `else` has no `if` to belong to at its indentation"),
        ("a.class = 1", "class", "`class` is a keyword and cannot be used as a name"),
        ("'C:\\Users'", "\\U", "`\\U` needs 8 hex digits: write `\\\\` for a backslash"),
    ] {
        let (found, said, _) = only_error(source);
        assert_eq!((found, said.as_str()), (text, message), "{source:?}");
    }
}

#[test]
fn names_what_only_cpython_has() {
    for (source, words) in [
        ("match a:\n  case 1:\n    b\n  case [c, d]:\n    e\n", "no `match` statement"),
        ("def f(a, /, b): pass", "no positional-only"),
        ("try: a\nexcept* E: b", "no `except*`"),
        ("{**a, 1: 2}", "no `**` in a dict"),
        ("{1, *a}", "unpacks with `*` only"),
        ("with (a as b, c as d):\n  e", "no parentheses around the items"),
        ("type A = int", "no `type` statement"),
        ("def f[T](a): pass", "no type parameters"),
        ("[a async for a in b]", "no `async for` in comprehensions"),
        ("@a[0]\ndef f(): pass", "a decorator is a dotted name"),
        ("t'{a}'", "no t-strings"),
        ("F'{a}'", "lower case only"),
    ] {
        let message = only_error(source).1;
        assert!(message.contains(words), "{source:?}: {message}");
    }
}

#[test]
fn names_the_encoding_or_the_lookalike() {
    for (source, text, words) in [
        ("\u{feff}import os", "\u{feff}", "byte-order mark"),
        ("if a:\n\u{a0}\u{a0}b", "\u{a0}", "no-break space"),
        ("print(“a b”)", "“", "curly quote"),
        ("i\0m\0p\0o\0r\0t\0 \0a\0\n\0b\0\n\0", "", "UTF-16"),
        ("\x7fELF\x02\x01\x01\0\0\0\0\0\0\n\0\0", "", "binary file"),
    ] {
        let (found, message, _) = only_error(source);
        assert!(found == text && message.contains(words), "{source:?}: {message}");
    }
    // The board compiles this one, and fails when it runs.
    let tree = parse("print(“a”)", Options::default());
    assert_eq!((tree.errors.len(), tree.lookalikes.len(), tree.lookalikes[0].replacement), (0, 2, "\""));
}

#[test]
fn the_rest_of_the_file_keeps_its_tree() {
    for slip in ["f(1,", "x = [", "x = 'a", "x.", "if x", "def g(a b):", "x = )", "for in y:", "@", "x = f'{"]
    {
        let source = format!("class A:\n  def f(self):\n    {slip}\n    y = 1\n  def h(self): pass\nz = 2\n");
        let tree = parse(&source, Options::default());
        assert_eq!(tree.errors.len(), 1, "{slip}: {:?}", tree.errors);
        let [Stmt { kind: StmtKind::Class(class), .. }, last] = tree[tree.body] else { panic!("{slip}") };
        let [Stmt { kind: StmtKind::Function(f), .. }, h] = tree[class.body] else { panic!("{slip}") };
        let texts = [tree[f.body][f.body.len() - 1], h, last].map(|stmt| &source[stmt.range]);
        assert_eq!(texts, ["y = 1", "def h(self): pass", "z = 2"], "{slip}");
    }
}

#[test]
fn separate_slips_each_get_an_error() {
    let tree = parse("a = (1\nb = 2 +\ndef f():\n  c\n    d\n", Options::default());
    assert_eq!(
        tree.errors.iter().map(|error| error.device.is_some()).collect::<Vec<_>>(),
        [true, false, false]
    );
}
