//! The scope table that editors read.

use ferrule_boards::PICO;
use ferrule_compiler::{Checked, Constant, Mode, Profile, check};
use ferrule_syntax::Tree;

fn checked(source: &str) -> (Tree, Checked) {
    let profile = Profile::for_board(&PICO);
    let tree = ferrule_syntax::parse(source, profile.parse_options(Mode::File));
    let checked = check(&tree, &profile);
    (tree, checked)
}

/// Each scope with the kinds of its names, but for those that the compiler adds.
fn kinds(source: &str) -> Vec<String> {
    let (tree, checked) = checked(source);
    let describe = |(_, scope): (_, &ferrule_compiler::scope::Scope)| {
        let written = scope.names.iter().filter(|name| tree.text(name.symbol).len() == 1);
        let names: String =
            written.map(|name| format!(" {}:{:?}", tree.text(name.symbol), name.kind)).collect();
        format!("{}{names}", tree.text(scope.name))
    };
    checked.scopes.iter().map(describe).collect()
}

/// Each occurrence with its owner, in parentheses if it is not evaluated.
fn occurrences(source: &str) -> String {
    let (tree, Checked { scopes, .. }) = checked(source);
    let described = scopes.occurrences.iter().map(|it| {
        let text = format!("{:?} {} in {}", it.access, &source[it.range], tree.text(scopes[it.owner].name));
        if it.evaluated { text } else { format!("({text})") }
    });
    described.collect::<Vec<_>>().join(", ")
}

#[test]
fn closures_make_cells_and_free_names() {
    assert_eq!(
        kinds("def f(a):\n b = c\n def g():\n  global d\n  return lambda: a"),
        ["<module> f:Member", "f a:Cell c:Global b:Local g:Local", "g d:Global a:Free", "<lambda> a:Free"]
    );
}

#[test]
fn methods_do_not_see_the_class_body() {
    assert_eq!(
        kinds("class A:\n a = b\n def f(s): a"),
        ["<module> A:Member", "A b:Lookup a:Member f:Member", "f s:Local a:Global"]
    );
}

#[test]
fn a_walrus_binds_outside_its_comprehension() {
    assert_eq!(
        kinds("def f():\n [a := b for b in c]")[1..],
        ["f c:Global a:Cell", "<listcomp> b:Local a:Free"]
    );
}

#[test]
fn defaults_and_annotations_belong_to_the_outer_scope() {
    assert_eq!(
        occurrences("def f(a: a = a):\n a += f'{b}'"),
        "Store f in <module>, Parameter a in f, (Load a in <module>), Load a in <module>, \
         Load a in f, Store a in f, Load b in <module>"
    );
}

#[test]
fn skipped_code_keeps_its_names() {
    assert_eq!(
        occurrences("if 0 and a:\n def f(b):\n  c = b\n  return lambda: c"),
        "(Load a in <module>), (Store f in <module>), (Parameter b in f), (Store c in f), (Load b in f), (Load c in f)"
    );
}

#[test]
fn a_constant_reaches_past_its_scope() {
    let source = "class A:\n _B = const(1 << 4)\n def f(s): return _B + 1";
    assert!(occurrences(source).ends_with(
        "(Store _B in A), (Load const in <module>), Store f in A, Parameter s in f, (Load _B in A)"
    ));
    assert_eq!(checked(source).1.scopes.constants[0].value, Constant::Int(16.into()));
}

#[test]
fn a_broken_line_keeps_what_precedes_the_error() {
    assert_eq!(
        occurrences("a = f(b,\nc = 1 +"),
        "Store a in <module>, Load f in <module>, Load b in <module>, Store c in <module>"
    );
}
