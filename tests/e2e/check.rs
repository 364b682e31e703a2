//! `ferrule check`, and the command line in general.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Project;

fn found(project: &Project, paths: &[&str]) -> Vec<Value> {
    let outcome = project.ferrule(&[&["check", "--format", "json"], paths].concat());
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

fn found_in(source: impl AsRef<[u8]>) -> Vec<Value> {
    let project = Project::new(&[]);
    project.write("main.py", source);
    found(&project, &[])
}

#[test]
fn has_help_and_a_version() {
    let project = Project::new(&[]);
    assert_eq!(project.ferrule(&["--version"]).stdout, format!("ferrule {}\n", env!("CARGO_PKG_VERSION")));
    let help = project.ferrule(&["--help"]).stdout;
    assert!(["check", "lsp", "--board"].iter().all(|word| help.contains(word)), "{help}");
    assert_eq!(project.ferrule(&[]).code, Some(2));
}

#[test]
fn a_clean_project_passes() {
    let project = Project::new(&[("main.py", "print(1)\n"), ("empty.py", "")]);
    for (format, output) in [("text", "Checked 2 files: no problems\n"), ("json", "[]\n"), ("github", "")] {
        let outcome = project.ferrule(&["check", "--format", format]);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), output));
    }
}

#[test]
fn text_shows_the_source() {
    let outcome = Project::new(&[("main.py", "pass\r\ntime.sleep(1)\r\n")]).ferrule(&["check"]);
    let expected = "\
error[undefined-name]: `time` is not defined
 --> main.py:2:1
  |
2 | time.sleep(1)
  | ^^^^
  |
  = help: add `import time`

Checked 1 file: 1 error
";
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(1), expected));
}

#[test]
fn json_has_our_message_and_the_boards() {
    let expected = json!({
        "path": "main.py", "line": 2, "column": 10, "end_line": 2, "end_column": 15,
        "severity": "error", "code": "compile", "message": "`break` is not inside a loop",
        "device": { "line": 2, "message": "SyntaxError: 'break'/'continue' outside loop" },
    });
    assert_eq!(found_in("if 1:\n    '😀'; break\n"), [expected]);
}

#[test]
fn github_annotations_are_escaped() {
    let outcome = Project::new(&[("50%, off.py", "lost\n")]).ferrule(&["check", "--format", "github"]);
    let expected =
        "::error file=50%25%2C off.py,line=1,col=1,endLine=1,endColumn=5,title=undefined-name::`lost` is";
    assert!(outcome.stdout.starts_with(expected), "{outcome:?}");
}

#[test]
fn folders_are_searched_in_order_and_each_file_is_checked_once() {
    let files =
        ["b.py", "a/z.py", "notes.txt", ".hidden/x.py", "env/x.py", "build/x.py"].map(|it| (it, "lost"));
    let project = Project::new(&files);
    project.write("env/pyvenv.cfg", "");
    project.write(".ignore", "build/\n");
    let paths = |arguments: &[&str]| -> Vec<_> {
        found(&project, arguments).iter().map(|it| it["path"].as_str().unwrap().replace('\\', "/")).collect()
    };
    assert_eq!(paths(&[]), ["a/z.py", "b.py"]);
    assert_eq!(
        paths(&["notes.txt", "b.py", ".", "build/x.py"]),
        ["a/z.py", "b.py", "build/x.py", "notes.txt"]
    );
}

#[test]
fn a_file_that_cannot_be_checked_does_not_stop_the_others() {
    let project = Project::new(&[("main.py", "lost\n")]);
    project.write("huge.py", vec![b'#'; (16 << 20) + 1]);
    for (name, reason) in
        [("missing.py", "os error"), ("huge.py", "limit of 16 MiB"), ("missing.lua", "os error")]
    {
        let outcome = project.ferrule(&["check", name, "main.py"]);
        assert_eq!(outcome.code, Some(2));
        assert!(outcome.stderr.starts_with(&format!("error: cannot check {name}: ")), "{outcome:?}");
        assert!(outcome.stderr.contains(reason) && outcome.stdout.contains("`lost`"), "{outcome:?}");
    }
}

#[test]
fn files_that_are_not_utf8_text_get_one_message_with_the_cause() {
    let utf16: Vec<u8> = "\u{feff}print(1)\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sources: [(&[u8], &str); 4] = [
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x3e\0\n\xff(\n", "binary"),
        (&utf16, "UTF-16"),
        (b"\xef\xbb\xbfprint(1)\n", "byte-order mark"),
        (b"print('20 \xb0C')\n", "not UTF-8"),
    ];
    for (source, cause) in sources {
        let found = found_in(source);
        assert!(found.len() == 1 && found[0]["message"].to_string().contains(cause), "{cause}: {found:?}");
    }
    assert_eq!(found_in(b"# 20 \xb0C\nprint(1)\n").len(), 0);
}

#[test]
fn line_endings_do_not_change_the_result() {
    let source = "def f():\n\treturn lost\n\nbreak\n";
    let expected = found_in(source);
    assert_eq!(expected.len(), 2);
    assert_eq!(found_in(source.replace('\n', "\r\n")), expected);
    assert_eq!(found_in(source.replace('\n', "\r")), expected);
}

#[test]
fn a_very_long_line_gets_a_short_excerpt() {
    let half = "1, ".repeat(50_000);
    let project = Project::new(&[("main.py", &format!("x = [{half}lost, {half}]\n"))]);
    let outcome = project.ferrule(&["check", "--board", "unix"]);
    let lines: Vec<_> = outcome.stdout.lines().collect();
    assert_eq!(lines[1], " --> main.py:1:150006");
    assert_eq!(lines[3].find("lost"), lines[4].find("^^^^"));
    assert!(lines[3].len() < 140 && lines[3].ends_with("..."), "{outcome:?}");
}

#[test]
fn a_huge_power_is_not_worked_out() {
    assert!(found_in("x = 9 ** 9 ** 9\nlost\n").iter().any(|it| it["code"] == "undefined-name"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(&[("main.py", &"lost\n".repeat(5000))]);
    let mut child =
        project.command(&["check"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout = None;
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}
