//! `ferrule run --profile`.

use serde_json::Value;

use crate::support::Project;

const MAIN: &str = "import store\r\nprint('on')\r\nwhile True:\r\n    store.add()\r\n";
const STORE: &str = "kept = []\ndef add():\n    kept.append(bytearray(9000))  # \x1b[2J\n";

#[test]
fn a_profile_follows_the_traceback_and_leaves_stdout_alone() {
    let project = Project::new(&[("main.py", MAIN), ("store.py", STORE)]);
    let outcome = project.ferrule(&["run", "main.py", "--profile", "--profile-json", "out.json"]);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(1), "on\n"));
    let (_, explanation) = outcome.stderr.split_once("\nMemoryError at store.py:3: 9000 bytes").unwrap();
    assert!(explanation.contains("The cause is size"), "{explanation}");
    assert!(explanation.contains("store.py:3  kept.append(bytearray(9000))  #  [2J\n"), "{explanation}");
    assert!(outcome.stderr.contains("main.py:4   store.add()\n"), "{}", outcome.stderr);

    let profile: Value = serde_json::from_slice(&std::fs::read(project.path("out.json")).unwrap()).unwrap();
    assert_eq!(profile["memoryErrors"][0]["holders"][0]["at"]["function"], "add");
}

#[test]
fn what_cannot_be_profiled_is_refused_before_the_run() {
    let project = Project::new(&[("main.py", MAIN), ("store.py", STORE), ("init.lua", "print(1)")]);
    let cases: [(&[&str], _); 3] = [
        (&["run", "init.lua", "--profile"], "not for Lua"),
        (&["run", "--profile-json", "store.py", "main.py"], "must end in .json"),
        (&["run", "main.py", "--profile-json", "missing/out.json"], "cannot write the profile"),
    ];
    for (args, reason) in cases {
        let outcome = project.ferrule(args);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""));
        assert!(outcome.stderr.contains(reason), "{}", outcome.stderr);
    }
    assert_eq!(std::fs::read_to_string(project.path("store.py")).unwrap(), STORE);
}
