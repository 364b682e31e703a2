//! `ferrule build` against the real mpy-cross, on the project's own Python files.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::Project;

#[test]
fn builds_the_same_bytes_as_mpy_cross() {
    let Ok(version) = Command::new("mpy-cross").arg("--version").output() else {
        let reason = "mpy-cross is not on PATH (pip install 'mpy-cross==1.29.*')";
        assert!(env::var("CI").as_deref() != Ok("true"), "{reason}");
        // Not `eprintln!`, which the test runner hides when a test passes.
        return writeln!(io::stderr(), "SKIPPED builds_the_same_bytes_as_mpy_cross: {reason}").unwrap();
    };

    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut walk = ignore::WalkBuilder::new(repository.join("tests/programs"));
    let files = walk.add(repository.join("examples")).build().map(|entry| entry.unwrap().into_path());
    let sources: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "py")).collect();
    let project = Project::new(&[]);
    let (mut same, mut different) = (0, Vec::new());
    for source in &sources {
        project.write("a.py", fs::read(source).unwrap());
        for level in ["-O0", "-O3"] {
            let mut theirs = Command::new("mpy-cross");
            theirs.current_dir(project.path(""));
            // Without -march it refuses native code, as `ferrule build` does.
            let [ours, theirs] = [project.command(&["build"]), theirs].map(|mut command| {
                let built = command.args([level, "-o", "a.mpy", "a.py"]).output().unwrap().status.success();
                let file = built.then(|| fs::read(project.path("a.mpy")).unwrap());
                fs::remove_file(project.path("a.mpy")).ok().and(file)
            });
            if ours == theirs {
                same += usize::from(ours.is_some());
            } else {
                different.push(format!("{} at {level}", source.display()));
            }
        }
    }
    let version = String::from_utf8_lossy(&version.stdout);
    assert_eq!(different, [""; 0], "Ferrule follows MicroPython 1.29, and compared with {version}");
    assert!(same > sources.len(), "only {same} builds of {} files succeeded", sources.len());
}
