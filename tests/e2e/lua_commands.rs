//! `check`, `build` and `dis` on Lua.

use std::fs;

use serde_json::{Value, json};

use crate::support::Project;

#[test]
fn check_takes_both_languages_and_quotes_luac() {
    let project =
        Project::new(&[("a.lua", "if x != 1 then\nend\n"), ("b.py", "print(y)\n"), ("c.lua", "prnt(1)\n")]);
    let outcome = project.ferrule(&["check", "--format", "json"]);
    let found: Vec<Value> = serde_json::from_str(&outcome.stdout).unwrap();
    let codes = Vec::from_iter(found.iter().map(|it| it["code"].as_str().unwrap()));
    assert_eq!((outcome.code, codes), (Some(1), vec!["syntax", "undefined-name", "undefined-global"]));
    assert_eq!(found[0]["device"], json!({ "line": 1, "message": "'then' expected near '!'" }));
}

#[test]
fn only_json_lists_each_use_of_a_global() {
    let project = Project::new(&[("a.lua", "n = 1 print(n)\n"), ("b.lua", "print(n)\n")]);
    assert_eq!(project.ferrule(&["check"]).stdout, "Checked 2 files: no problems\n");
    let found: Vec<Value> =
        serde_json::from_str(&project.ferrule(&["check", "--format", "json"]).stdout).unwrap();
    let codes = Vec::from_iter(found.iter().map(|it| it["code"].as_str().unwrap()));
    assert_eq!(codes, ["accidental-global", "global-use", "undefined-global"]);
}

#[test]
fn the_board_decides_which_modules_there_are() {
    let project = Project::new(&[("init.lua", "gpio.mode(4, gpio.OUTPUT)\n")]);
    let codes = ["esp8266", "esp32", "unix"].map(|board| project.ferrule(&["check", "--board", board]).code);
    assert_eq!(codes, [Some(0), Some(1), Some(1)]);
}

#[test]
fn a_built_chunk_lists_as_its_source_does() {
    let project = Project::new(&[("a.lua", "local n = 1\nreturn function() return n + 2 end\n")]);
    assert_eq!(project.ferrule(&["build", "a.lua"]).code, Some(0));
    let listing = project.ferrule(&["dis", "a.lua"]).stdout;
    assert!(
        listing.contains("upvalue n: index 0") && listing.contains("ADD        0 0 -1       ; 2"),
        "{listing}"
    );
    assert_eq!(project.ferrule(&["dis", "a.luac"]).stdout, listing);

    let chunk = fs::read(project.path("a.luac")).unwrap();
    project.write("a.luac", &chunk[..chunk.len() - 1]);
    assert!(project.ferrule(&["dis", "a.luac"]).stderr.contains("unexpected end in precompiled chunk"));
}

#[test]
fn build_writes_nothing_that_would_not_load() {
    let project = Project::new(&[("bad.lua", "x = = 1\n"), ("good.lua", "")]);
    let refused = project.ferrule(&["build", "bad.lua"]);
    assert!(
        refused.code == Some(1) && refused.stderr.contains("luac says: unexpected symbol near '='"),
        "{refused:?}"
    );
    assert!(project.ferrule(&["build", "--board", "esp8266", "good.lua"]).stderr.contains("node.compile"));
    assert!(!project.path("bad.luac").exists() && !project.path("good.luac").exists());
}

#[test]
fn a_folder_is_built_without_the_lua_that_nodemcu_could_not_load() {
    let project = Project::new(&[("a.lua", ""), ("b.py", "")]);
    assert_eq!(project.ferrule(&["build", ".", "--board=esp32"]).code, Some(0));
    assert_eq!(["a.luac", "b.mpy"].map(|name| project.path(name).exists()), [false, true]);
    assert_eq!(project.ferrule(&["build", "a.lua", "--board=esp32"]).code, Some(2));
}
