//! Long and tangled code gets an answer. Work that grew faster than the text would make these hang.

use crate::fixture::Fixture;
use crate::reveal_all;

const COUNT: usize = 10_000;

fn repeated(line: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(line).collect()
}

fn last_revealed(text: String) -> String {
    let work = move || {
        let fixture = Fixture::new(&text);
        fixture.snapshot().diagnostics(fixture.module).unwrap();
        reveal_all(&fixture).pop().unwrap().1
    };
    std::thread::Builder::new().stack_size(ferrule_syntax::STACK_BYTES).spawn(work).unwrap().join().unwrap()
}

#[test]
fn long_chains_end_in_unknown() {
    assert!(last_revealed(format!("x = 1\n{}x\n", "x = (x, x)\n".repeat(COUNT))).contains("Unknown"));
    assert_eq!(last_revealed(format!("x = 'a'{}\nx\n", ".strip()".repeat(COUNT))), "Unknown");
    assert_eq!(
        last_revealed(repeated(|n| format!("def f{n}(): return f{}()\n", n + 1)) + "f0()\n"),
        "Unknown"
    );
    assert_eq!(
        last_revealed(repeated(|n| format!("class C{}(C{n}): pass\n", n + 1)) + "C999().x\n"),
        "Unknown"
    );
}

#[test]
fn many_branches() {
    let chain = repeated(|n| format!("elif x == {n}: y = {n}; v{n} = 1\n"));
    assert_eq!(last_revealed(format!("if x: y = 0\n{chain}else: y = 1\ny\n")), "int");
    let exits = repeated(|n| format!("    v{n} = 1.5\n    if x: break\n"));
    assert_eq!(last_revealed(format!("while x:\n{exits}v7\n")), "float");
}

#[test]
fn many_stores_to_one_attribute() {
    let methods = repeated(|n| format!("    def m{n}(self): self.x = self.x + {n}\n"));
    assert_eq!(last_revealed(format!("class A:\n    x = 0\n{methods}A().x\n")), "int");
}

#[test]
fn many_classes_with_one_attribute() {
    let classes = repeated(|n| format!("class C{n}:\n    def m(self): self.x = 1.5; self.x.y\n"));
    assert_eq!(last_revealed(classes + "C7().x\n"), "float");
}
