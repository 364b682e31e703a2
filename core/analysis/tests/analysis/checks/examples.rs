//! The programs in `tests/cases`, and the examples in the checks' documentation.

use std::fs;
use std::path::{Path, PathBuf};

use ferrule_analysis::{Analysis, Severity};

use super::{check_fixes, diagnostics, line_of};
use crate::fixture::Fixture;

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(in_crate(folder)).unwrap();
    let mut files: Vec<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_file()).collect();
    files.sort();
    files
}

fn in_crate(path: &str) -> PathBuf {
    ferrule_analysis::normalize(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path))
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

#[test]
fn each_case_gets_what_it_expects() {
    let mut count = 0;
    for path in [files_in("../../tests/cases/bad"), files_in("../../tests/cases/good")].concat() {
        let text = read(&path);
        let Some(board) = text.lines().next().and_then(|it| it.strip_prefix("# board: ")) else { continue };
        let mut analysis = Analysis::default();
        let file = analysis.open(Some(&path), text.clone().into_bytes());
        let module = analysis.module(file, path.parent().unwrap(), ferrule_boards::find(board).unwrap());
        let found = analysis.snapshot().diagnostics(module).unwrap();
        let faults = found.iter().filter(|it| it.severity <= Severity::Warning);
        let mut found: Vec<_> = faults.map(|it| (line_of(&text, it), it.code)).collect();
        found.dedup();
        let marks = text.lines().enumerate().filter_map(|(line, text)| {
            let code = text.split_once("# expect: ")?.1.split(' ').next()?;
            Some((line, if code == "viper" { "compile" } else { code }))
        });
        assert_eq!(found, Vec::from_iter(marks), "{}", path.display());
        count += 1;
    }
    assert!(count > 60);
}

/// The documentation of each file that starts with a heading, by heading.
fn sections() -> Vec<String> {
    let documentation = |path: PathBuf| {
        let text = read(&path);
        let lines = text.lines().map_while(|line| line.strip_prefix("//!"));
        lines.map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect::<String>()
    };
    let mut all: Vec<_> =
        files_in("src/checks").into_iter().map(documentation).filter(|it| it.starts_with("## ")).collect();
    all.sort();
    all
}

#[test]
fn the_page_of_checks_is_their_documentation() {
    let path = in_crate("../../docs/checks.md");
    let page = read(&path);
    let introduction = page.split("## ").next().unwrap();
    let expected = format!("{introduction}{}", sections().join("\n"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert!(page == expected, "docs/checks.md is out of date: run this test with UPDATE_DOCS=1");
}

#[test]
fn every_check_that_can_be_ignored_is_documented() {
    let listed = ferrule_analysis::ignorable_code("?").unwrap_err();
    for code in listed.split_once("the checks are ").unwrap().1.split(", ") {
        let is_luas = read(&in_crate("../../docs/lua.md")).contains(&format!("| `{code}` |"));
        assert!(is_luas || sections().iter().any(|it| it.starts_with(&format!("## `{code}`"))), "{code}");
    }
}

#[test]
fn the_first_example_of_a_check_is_reported_and_the_second_is_clean() {
    for section in sections() {
        let heading = section.lines().next().unwrap();
        let examples = section.split("```python\n").skip(1).map(|it| it.split("```").next().unwrap());
        for (position, example) in examples.enumerate() {
            let mut fixture = Fixture::new(example);
            let found = diagnostics(&fixture);
            let is_reported = found.iter().any(|it| heading.contains(&format!("`{}`", it.code)));
            let is_clean = found.iter().all(|it| it.severity == Severity::Hint) && !is_reported;
            assert!(if position == 0 { is_reported } else { is_clean }, "{heading}\n{example}{found:?}");
            check_fixes(&mut fixture);
        }
    }
}
