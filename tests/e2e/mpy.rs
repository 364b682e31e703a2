//! Importing, running and listing `.mpy` files.

use std::fs;

use serde_json::json;

use crate::support::{Client, Project, range};

/// A project in which these sources exist only as `.mpy` files.
fn built(sources: &[(&str, &str)]) -> Project {
    let project = Project::new(sources);
    assert_eq!(project.ferrule(&["build", "."]).code, Some(0));
    sources.iter().for_each(|(name, _)| fs::remove_file(project.path(name)).unwrap());
    project
}

#[test]
fn imports_take_a_folder_then_source_then_mpy() {
    let project = built(&[
        ("both.py", "print('stale')"),
        ("lib/sensor.py", "print(__file__)"),
        ("early.py", "print(__file__)"),
        ("kit.py", "print('hidden by the folder')"),
        ("kit/__init__.py", "print(__file__)\nfrom . import part"),
        ("kit/part.py", "print(__name__)"),
    ]);
    project.write("both.py", "print(__file__)");
    project.write("lib/early.py", "print('later on the path')");
    project.write("main.py", "import both, sensor, early, kit");
    let outcome = project.ferrule(&["run", "main.py"]);
    assert_eq!(
        outcome.stdout, "both.py\n/lib/sensor.mpy\nearly.mpy\nkit/__init__.mpy\nkit.part\n",
        "{outcome:?}"
    );
}

#[test]
fn a_mpy_file_runs_with_the_boards_numbers_and_its_sources_lines() {
    let project =
        built(&[("main.py", "print(__name__, 1234567.125 + 2**-20, 1 << 30, (1 << 40) + 1)\n\n1 // 0")]);
    let outcome = project.ferrule(&["run", "main.mpy"]);
    assert_eq!(outcome.stdout, "__main__ 1234567.1 1073741824 1099511627777\n");
    assert!(
        outcome.stderr.contains("File \"main.py\", line 3, in <module>\nZeroDivisionError"),
        "{outcome:?}"
    );
    let outcome = project.ferrule(&["run", "main.mpy", "--board", "unix"]);
    assert!(outcome.stdout.contains(" 1234567.1250009537 "), "{outcome:?}");
}

#[test]
fn a_bad_file_raises_and_is_explained() {
    let project = built(&[("old.py", "print('ran')")]);
    let mut file = fs::read(project.path("old.mpy")).unwrap();
    file[1] = 5;
    project.write("old.mpy", file);
    project.write(
        "main.py",
        "import sys\ntry: import old\nexcept ValueError as e: print(e, 'old' in sys.modules)",
    );
    assert_eq!(project.ferrule(&["run", "main.py"]).stdout, "incompatible .mpy file False\n");

    let outcome = project.ferrule(&["run", "old.mpy"]);
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.starts_with("ValueError: incompatible .mpy file\n"), "{outcome:?}");
    assert!(outcome.stderr.contains("cannot load old.mpy: it has version 5"), "{outcome:?}");
    let outcome = project.ferrule(&["dis", "old.mpy"]);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(1), ""));
    assert!(outcome.stderr.contains("it has version 5"), "{outcome:?}");
}

#[test]
fn check_knows_a_module_that_is_only_compiled() {
    let project = built(&[("lib/driver.py", "PIN = 1"), ("kit/__init__.py", "LED = 2")]);
    project.write("broken.mpy", "not Python (");
    project.write("main.py", "from driver import *\nfrom kit import LED\nprint(PIN, LED)\n");
    let outcome = project.ferrule(&["check", ".", "--format", "json"]);
    assert_eq!((outcome.code, outcome.stdout.trim()), (Some(0), "[]"));
}

#[test]
fn dis_lists_the_same_code_for_a_source_and_its_mpy_file() {
    let project = Project::new(&[("a.py", "def twice(x):\n    assert x\n    return x * 2\n")]);
    project.ferrule(&["build", "a.py"]);
    let size = fs::metadata(project.path("a.mpy")).unwrap().len();
    for (file, line) in [("a.py", "Line 3: return x * 2\n"), ("a.mpy", "Line 3:\n")] {
        let listing = project.ferrule(&["dis", file]).stdout;
        assert!(listing.starts_with(&format!("a.py: {size} bytes as a .mpy file\n")), "{listing}");
        assert!(listing.contains("Scope:\n     0  x"), "{listing}");
        assert!(listing.contains(&format!("{line}>    6  LOAD_FAST              0 (x)\n")), "{listing}");
    }
    assert!(!project.ferrule(&["dis", "a.py", "-O1"]).stdout.contains("AssertionError"));
}

#[test]
fn dis_says_what_it_cannot_list_or_size() {
    let project = Project::new(&[
        ("bad.py", "break\n"),
        ("board.py", "import errno\nMISSING = const(errno.ENOENT)\n"),
        ("fast.py", "@micropython.viper\ndef f(): pass\n"),
    ]);
    let outcome = project.ferrule(&["dis", "bad.py"]);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("bad.py:1:1"), "{outcome:?}");
    assert!(project.ferrule(&["dis", "board.py"]).stdout.starts_with("board.py: no .mpy size, since only"));
    assert!(project.ferrule(&["dis", "fast.py"]).stdout.starts_with("fast.py: no .mpy size, since `f`"));
    assert_eq!(project.ferrule(&["dis", "missing.py"]).code, Some(2));
}

#[test]
fn the_editor_gets_the_listing_of_its_buffer() {
    let project = Project::new(&[("a.py", "x = 1\n")]);
    let (mut client, uri) = (Client::start(&project), project.uri("a.py"));
    let ask = |client: &mut Client| client.request("ferrule/bytecode", json!({ "uri": uri }));
    assert_eq!(ask(&mut client), json!(null));
    client.open(&uri, "x = 1\n");
    assert_eq!(ask(&mut client), json!({ "listing": project.ferrule(&["dis", "a.py"]).stdout }));
    client.edit(&uri, range((1, 0), (1, 0)), "break");
    assert_eq!(ask(&mut client), json!({ "error": "`break` is not inside a loop", "line": 1 }));
}
