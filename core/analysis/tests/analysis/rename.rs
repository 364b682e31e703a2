//! In a project that can be renamed, each place that must change is written `OLD`, and every other as `old`.

use crate::fixture::Fixture;

fn rename(project: &str, name: &str) -> Result<Vec<String>, String> {
    let fixture = Fixture::new(&project.replace("OLD", "old"));
    let found = fixture.snapshot().rename(fixture.module, fixture.cursor, name, fixture.files()).unwrap();
    let mut places: Vec<_> =
        found.map_err(|it| it.0)?.iter().map(|it| fixture.place(it.source, it.range)).collect();
    places.sort();
    Ok(places)
}

#[track_caller]
fn check(project: &str) {
    let (mut expected, mut file, mut line) = (Vec::new(), "main", 0);
    for text in project.lines() {
        line += 1;
        if let Some(path) = text.strip_prefix("#- ") {
            (file, line) = (path.trim_end_matches(".py"), 0);
        }
        expected.extend(text.matches("OLD").map(|_| format!("{file}:{line}")));
    }
    expected.sort();
    assert_eq!(rename(project, "new"), Ok(expected), "{project}");
}

/// Each is a project, and a part of the reason.
#[track_caller]
fn refused(name: &str, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = (cases.iter().map(|&(project, reason)| (project, reason, rename(project, name))))
        .filter(|(_, reason, outcome)| !outcome.as_ref().is_err_and(|it| it.contains(reason)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn variables() {
    check("old = 1\ndef f():\n  $0OLD = 2\n  def g():\n    nonlocal OLD\n    return f'{OLD}', 'old'");
    check("$0OLD = 1\ndef f():\n  global OLD\n  OLD += 1\ndef g(old, new): return old");
    check("_N = 1\nOLD = const(2)\ndef f(): return $0OLD");
    check("import time as $0OLD\nOLD.sleep(1)");
    check("def f(new): pass\ndef g():\n  try: pass\n  except OSError as $0OLD: print(OLD)");
}

#[test]
fn across_files() {
    check(
        "#- a.py\nfrom m import OLD as x, OLD\nOLD()\n#- b.py\nimport m\nm.OLD()\ndef old(): pass\n#- c.py\nfrom a import *\nOLD()\n#- m.py\ndef $0OLD(): pass",
    );
    check(
        "#- a.py\nOLD = 1\n#- b.py\nOLD = 2\n#- main.py\ntry: from a import OLD\nexcept ImportError: from b import OLD\n$0OLD",
    );
    check("#- a.py\nfrom time import sleep as OLD\n#- main.py\nfrom a import $0OLD");
    check("#- boot.py\nOLD = 1\n#- main.py\nprint($0OLD)");
}

#[test]
fn parameters_with_their_keywords() {
    check(
        "#- a.py\nfrom main import f\nf(OLD=1)\ndict(old=2)\n#- main.py\ndef f($0OLD): return OLD\ndef g(old): pass\ng(old=1)",
    );
    check("class A:\n  def __init__(self, OLD): self.old = OLD\nA($0OLD=1)");
}

#[test]
fn members() {
    check(
        "class A:\n  def $0OLD(self): self.OLD()\nclass B(A): pass\nB().OLD()\nclass C:\n  def old(self): pass\nC().old()",
    );
    check(
        "#- b.py\nfrom main import A\nclass B(A):\n  def f(self): self.OLD += 1\n#- main.py\nclass A:\n  def __init__(self): self.$0OLD = 1",
    );
    check(
        "class A:\n  @property\n  def OLD(self): return 1\n  @OLD.setter\n  def OLD(self, v): pass\nA().$0OLD = 2",
    );
}

#[test]
fn refuses_what_is_no_name() {
    for name in ["", "1a", "a b", "a.b", "class", "None", "a\u{a0}b"] {
        refused(name, &[("$0old = 1", "cannot be a name")]);
    }
    refused("__len__", &[("class A:\n  def $0old(self): pass", "meaning of its own")]);
}

#[test]
fn refuses_what_is_not_the_projects() {
    refused(
        "new",
        &[
            ("$0print(1)", "firmware"),
            ("from machine import Pin\n$0Pin(1)", "firmware"),
            ("import machine\nmachine.Pin(1, $0value=1)", "firmware"),
            ("try: from time import ticks_ms\nexcept ImportError:\n  def $0ticks_ms(): pass", "firmware"),
            ("#- a.py\n#- main.py\nimport $0a", "is a module"),
            ("from far import $0old", "not in the project"),
            ("#- a.pyi\nold: int\n#- main.py\nfrom a import $0old", ".pyi"),
            ("$0lost", "not known"),
            ("1 + $02", "no name here"),
            ("class A:\n  def $0__init__(self): pass", "meaning of its own"),
            ("@rp2.asm_pio()\ndef p(): set($0x, 1)", "assembler"),
            ("@micropython.asm_thumb\ndef f($0r0): nop()", "assembler"),
            ("$0old = 1\nprint(old", "syntax error"),
        ],
    );
}

#[test]
fn refuses_collisions_and_shadowing() {
    refused(
        "new",
        &[
            ("$0old = 1\nnew = 2", "already uses"),
            ("def f($0old, new): pass", "already uses"),
            ("new = 1\ndef f($0old): return new", "already uses"),
            ("$0old = 1\ndef f(new): return old", "already uses"),
            ("def f():\n  $0old = 1\n  def g():\n    global new\n    return old", "already uses"),
            ("def f():\n  $0old = 1\n  return [old for new in ()]", "already uses"),
            ("$0old = const(1)\ndef f(new): pass", "already uses"),
            ("#- a.py\nfrom m import *\nnew = 1\n#- m.py\n$0old = 1", "already uses"),
            ("#- a.py\nnew = 1\n#- main.py\n$0old = 1\nfrom a import *", "already means"),
            ("$0old = 1\nclass A:\n  old = old", "either"),
            ("$0print = print", "built-in"),
        ],
    );
    refused("len", &[("$0old = 1", "already means"), ("def f($0old): return len(old)", "already uses")]);
    refused("_new", &[("#- a.py\nold = 1\n#- main.py\nfrom a import *\n$0old", "starts with `_`")]);
}

#[test]
fn refuses_names_in_strings() {
    refused(
        "new",
        &[
            ("__all__ = ['old']\n$0old = 1", "in a string"),
            ("$0old = 1\nprint(globals()['old'])", "as strings"),
            ("$0old = 1\neval('old')", "as strings"),
            ("#- a.py\nimport m\ngetattr(m, 'old')\n#- m.py\n$0old = 1", "as strings"),
            ("class A:\n  def $0old(self): pass\nhasattr(A(), 'old')", "as strings"),
            ("class A:\n  def $0old(self): pass\n  def f(self, n): getattr(self, 'o' + n)()", "as strings"),
            ("class A:\n  def f(self): self.$0old = 1\nprint(A().__dict__)", "as strings"),
            ("class A:\n  def __setattr__(self, n, v): pass\n  def f(self): self.$0old = 1", "as strings"),
            ("def $0old(): pass\nprint(old.__name__)", "as strings"),
            ("class $0old: pass\nprint(1, old)", "into text"),
            (
                "#- a.py\ndef get(it, n): getattr(it, n)\n#- main.py\nimport a\nclass A: $0old = 1\na.get(A, 'old')",
                "as strings",
            ),
            ("def f($0old): print(f'{old=}')", "into text"),
        ],
    );
}

#[test]
fn refuses_members_that_may_be_used_unseen() {
    let method = "class A:\n  def $0old(self): pass\n";
    for (rest, reason) in [
        ("def f(it): it.old()", "unknown type"),
        ("class B(A):\n  def old(self): pass", "override"),
        ("class B:\n  def old(self): pass\nclass C(B, A): pass", "override"),
        ("class B(A):\n  def f(self): self.new = 1", "already uses"),
        ("class Fake:\n  def old(self): pass\ndef f(it: A): it.old()\nf(Fake())", "another class"),
        ("import far\nclass B(A, far.Base): pass", "cannot see"),
    ] {
        refused("new", &[(&format!("{method}{rest}"), reason)]);
    }
    refused(
        "new",
        &[
            ("class A(list):\n  def $0append(self, x): pass", "firmware's base class"),
            ("class Disk:\n  def $0readblocks(self, n, b): pass", "firmware may call"),
            ("#- a.py\nimport m\ndef f(it): it.old\nf(m)\n#- m.py\n$0old = 1", "unknown type"),
        ],
    );
}

#[test]
fn refuses_keywords_that_cannot_be_traced() {
    refused(
        "new",
        &[
            ("def f($0old): pass\nf(**{'old': 1})", "`**`"),
            ("def f($0old): pass\ndef g(call): call(old=1)\ng(f)", "may be this function"),
            ("def f($0old, **more): pass\nf(1, new=2)", "already uses"),
            (
                "class A:\n  def f(self, $0old): self.f(old=1)\nclass B(A):\n  def f(self, old): pass",
                "override",
            ),
        ],
    );
}
