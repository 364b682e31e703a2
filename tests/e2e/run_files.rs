//! `ferrule run` and the files that a program writes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::Project;

fn project(source: &str) -> Project {
    let show = "print(open('settings').read(), open('log').read())";
    Project::new(&[("main.py", source), ("show.py", show), ("settings", "old"), ("log", "0")])
}

#[test]
fn a_killed_run_keeps_what_it_added_and_spoils_nothing() {
    let project = project(
        "with open('log', 'a') as log: log.write('1')\nlog = open('log', 'a')\nlog.write('2')\n\
         settings = open('settings', 'w')\nsettings.write('half')\nprint()\nwhile True: pass",
    );
    let mut child =
        project.command(&["run", "main.py", "--flash", "flash"]).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(project.ferrule(&["run", "show.py", "--flash", "flash"]).stdout, "old 012\n");
    assert_eq!(project.ferrule(&["run", "show.py"]).stdout, "old 0\n");
}

#[test]
fn refuses_a_flash_folder_that_would_do_harm() {
    let large = "x".repeat(2 << 20);
    let project = Project::new(&[("main.py", "print('ran')"), ("large/data", &large)]);
    for (args, cause) in [
        (["--flash", ".", "--board", "pico"], "it holds the project"),
        (["--flash", "large", "--board", "pico"], "more than the board's flash"),
        (["--flash", "flash", "--board", "unix"], "this computer's own files"),
    ] {
        let outcome = project.ferrule(&[&["run", "main.py"][..], &args].concat());
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""));
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}
