//! `ferrule build`.

use std::fs;

use crate::support::Project;

/// What mpy-cross 1.29 writes for `x = 1` in `a.py`.
const COMPILED: &[u8] = b"M\x06\x00\x1f\x03\x00\x08a.py\x00\x0f\x02x\x00@\x00\x02\x01\x81\x16\x02Qc";

fn contains(project: &Project, file: &str, text: &str) -> bool {
    fs::read(project.path(file)).unwrap().windows(text.len()).any(|part| part == text.as_bytes())
}

#[test]
fn writes_beside_the_source_or_where_told() {
    let project = Project::new(&[("a.py", "x = 1\n"), ("b.py", "x = 1\n")]);
    assert_eq!(project.ferrule(&["build", "a.py"]).code, Some(0));
    assert_eq!(project.ferrule(&["build", "b.py", "-s", "a.py", "-o", "out/c.mpy"]).code, Some(0));
    assert_eq!(["a.mpy", "out/c.mpy"].map(|name| fs::read(project.path(name)).unwrap()), [COMPILED; 2]);
}

#[test]
fn mirrors_a_folder_and_goes_on_past_a_bad_file() {
    let project = Project::new(&[("src/bad.py", "break\n"), ("src/lib/good.py", ""), ("out/bad.mpy", "old")]);
    let outcome = project.ferrule(&["build", "src", "-o", "out"]);
    assert_eq!(outcome.code, Some(1));
    let excerpt = [
        "error: `break` is not inside a loop",
        " --> src/bad.py:1:1",
        "  |",
        "1 | break",
        "  | ^^^^^",
        "  |",
        "  = note: mpy-cross says: SyntaxError: 'break'/'continue' outside loop",
    ];
    assert_eq!(outcome.stderr.replace('\\', "/").trim_end(), excerpt.join("\n"));
    assert!(contains(&project, "out/lib/good.mpy", "src/lib/good.py"));
    assert_eq!(fs::read(project.path("out/bad.mpy")).unwrap(), b"old");
}

#[test]
fn takes_the_flags_of_mpy_cross() {
    let project = Project::new(&[("a.py", "assert checked\nx = 4294967296\n")]);
    project.ferrule(&["build", "a.py"]);
    assert!(contains(&project, "a.mpy", "checked") && contains(&project, "a.mpy", "4294967296"));
    project.ferrule(&["build", "-O1", "-march=x64", "-msmall-int-bits=63", "a.py"]);
    assert!(!contains(&project, "a.mpy", "checked") && !contains(&project, "a.mpy", "4294967296"));
    assert_eq!(project.ferrule(&["build", "-march=z80", "a.py"]).code, Some(2));
}

#[test]
fn refuses_native_code() {
    let project = Project::new(&[("a.py", "@micropython.native\ndef fast(): pass\n")]);
    let outcome = project.ferrule(&["build", "a.py"]);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("`fast` is native"), "{outcome:?}");
    assert!(!project.path("a.mpy").exists());
}

#[test]
fn refuses_to_overwrite_a_source_or_another_output() {
    let project = Project::new(&[("a.py", "x = 1\n"), ("lib/a.py", ""), ("empty/notes.txt", "")]);
    for (args, words) in [
        (&["a.py", "-o", "a.py"][..], "is the source itself"),
        (&["a.py", "lib/a.py", "-o", "out"], "would be written to"),
        (&["lib", "-s", "x.py"], "-s names one source"),
        (&["empty"], "no .py or .lua file"),
        (&["missing.py"], "cannot build missing.py"),
    ] {
        let outcome = project.ferrule(&[&["build"], args].concat());
        assert!(outcome.code == Some(2) && outcome.stderr.contains(words), "{outcome:?}");
    }
    assert_eq!(fs::read_to_string(project.path("a.py")).unwrap(), "x = 1\n");
}
