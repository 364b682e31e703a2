//! Each line that should get a diagnostic says so in a comment: `# error: part of the message`.

mod asynchrony;
mod calls;
mod differences;
mod examples;
mod hardware;
mod imports;
mod interrupts;
mod names;
mod silence;

use std::ops::Range;

use ferrule_analysis::{Diagnostic, Fix, Severity};

use crate::fixture::Fixture;

fn diagnostics(fixture: &Fixture) -> Vec<Diagnostic> {
    fixture.snapshot().diagnostics(fixture.module).unwrap()
}

/// Leaves hints aside.
#[track_caller]
fn check(project: &str) {
    check_down_to(Severity::Info, project);
}

#[track_caller]
fn check_all(project: &str) {
    check_down_to(Severity::Hint, project);
}

#[track_caller]
fn check_down_to(least: Severity, project: &str) {
    let mut fixture = Fixture::new(project);
    let shown = diagnostics(&fixture).into_iter().filter(|it| it.severity <= least);
    let found: Vec<_> = shown
        .map(|it| (line_of(&fixture.text, &it), format!("{:?}", it.severity).to_lowercase(), it.summary()))
        .collect();
    let marks = fixture.text.lines().enumerate().filter_map(|(line, text)| {
        let (severity, part) = text.rsplit_once("  # ")?.1.split_once(": ")?;
        ["error", "warning", "info", "hint"].contains(&severity).then_some((line, severity, part))
    });
    let expected: Vec<_> = marks.collect();
    let agrees =
        |a: &(usize, String, String), b: &(usize, &str, &str)| a.0 == b.0 && a.1 == b.1 && a.2.contains(b.2);
    let missed: Vec<_> = expected.iter().filter(|b| !found.iter().any(|a| agrees(a, b))).collect();
    let extra: Vec<_> = found.iter().filter(|a| !expected.iter().any(|b| agrees(a, b))).collect();
    assert!(missed.is_empty() && extra.is_empty(), "missed {missed:?}\nextra {extra:?}");
    assert_eq!(found.len(), expected.len(), "{found:?}");
    check_fixes(&mut fixture);
}

fn line_of(text: &str, diagnostic: &Diagnostic) -> usize {
    text[..diagnostic.range.start().into()].matches('\n').count()
}

/// Each fix must remove its diagnostic, and bring no new error or warning.
#[track_caller]
fn check_fixes(fixture: &mut Fixture) {
    let faults = |fixture: &Fixture| {
        Vec::from_iter(diagnostics(fixture).into_iter().filter(|it| it.severity < Severity::Hint))
    };
    let before = faults(fixture);
    for diagnostic in &before {
        for fix in &diagnostic.fixes {
            let text = apply(&fixture.text, fix);
            fixture.analysis.edit(fixture.module.file, text.clone().into_bytes());
            let after = faults(fixture);
            let count = |all: &[Diagnostic], like: &Diagnostic| {
                all.iter().filter(|it| it.message == like.message).count()
            };
            let is_cured = count(&after, diagnostic) < count(&before, diagnostic);
            let is_harmless = after.iter().all(|it| count(&after, it) <= count(&before, it));
            assert!(
                is_cured && is_harmless,
                "{} gives\n{text}\nwith {:?}",
                fix.title,
                Vec::from_iter(after.iter().map(Diagnostic::summary))
            );
        }
    }
}

fn apply(text: &str, fix: &Fix) -> String {
    assert!(fix.edits.is_sorted_by(|a, b| a.range.end() <= b.range.start()));
    let mut text = text.to_owned();
    fix.edits.iter().rev().for_each(|edit| text.replace_range(Range::<usize>::from(edit.range), &edit.text));
    text
}

/// The text after the first fix.
#[track_caller]
fn fixed(project: &str) -> String {
    let fixture = Fixture::new(project);
    apply(&fixture.text, diagnostics(&fixture).iter().flat_map(|it| &it.fixes).next().expect("a fix"))
}
