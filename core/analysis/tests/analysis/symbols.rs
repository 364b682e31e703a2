//! An outline is written as one line for each symbol, indented under its parent.

use ferrule_analysis::Symbol;

use crate::fixture::Fixture;

fn outline(project: &str) -> Vec<String> {
    fn write(symbols: &[Symbol], indent: &str, lines: &mut Vec<String>) {
        for Symbol { name, kind, detail, children, .. } in symbols {
            let line = format!("{indent}{kind:?} {name} {}", detail.as_deref().unwrap_or_default());
            lines.push(line.trim_end().to_owned());
            write(children, &format!("{indent}  "), lines);
        }
    }
    let (fixture, mut lines) = (Fixture::new(project), Vec::new());
    write(&fixture.snapshot().symbols(fixture.module).unwrap(), "", &mut lines);
    lines
}

#[test]
fn lists_what_a_module_defines() {
    let source = "
        import time
        _RATE = const(8 * 1200)
        rx, tx = 0, 1
        rx = 2
        class Port:
            opened: int = 0
            def __init__(self, rate=_RATE):
                local = 1
                def helper(): pass
            @property
            def busy(self) -> bool: pass
        try:
            async def main(): pass
        except OSError:
            failed = True
        ";
    let expected = [
        "Constant _RATE 9600",
        "Variable rx",
        "Variable tx",
        "Class Port",
        "  Field opened",
        "  Method __init__ (self, rate=_RATE)",
        "    Function helper ()",
        "  Property busy (self) -> bool",
        "Function main ()",
        "Variable failed",
    ];
    assert_eq!(outline(source), expected);
}

#[test]
fn survives_half_typed_code() {
    let source = "class A:\n  def f(self, :\n    pass\n  def \n  def g(self): pass";
    assert_eq!(outline(source), ["Class A", "  Method f (self)", "  Method g (self)"]);
}
