//! How the board and the project's root are chosen.

use serde_json::{Value, json};

use crate::support::{Client, Project};

const UNIX: &str = "board = \"unix\"\n";
const PYPROJECT_UNIX: &str = "[project]\nname = \"x\"\n\n[tool.ferrule]\nboard = \"unix\"\n";

fn board(client: &mut Client, project: &Project, file: &str) -> Value {
    client.request("ferrule/boards", json!({ "uri": project.uri(file) }))["current"].take()
}

fn board_with(files: &[(&str, &str)]) -> Value {
    let project = Project::new(files);
    board(&mut Client::start(&project), &project, "app/main.py")
}

#[test]
fn lists_the_boards_for_a_picker() {
    let project = Project::new(&[("ferrule.toml", UNIX)]);
    let answer = Client::start(&project).request("ferrule/boards", json!({}));
    assert_eq!(answer["current"], "unix");
    assert_eq!([&answer["boards"][0]["name"], &answer["boards"][0]["title"]], ["pico", "Raspberry Pi Pico"]);
}

#[test]
fn each_boards_starter_program_checks_clean_and_runs() {
    let answer = Client::start(&Project::new(&[])).request("ferrule/boards", json!({}));
    for (board, listed) in ferrule_boards::BOARDS.iter().zip(answer["boards"].as_array().unwrap()) {
        let project = Project::new(&[("main.py", listed["starter"].as_str().unwrap())]);
        let checked = project.ferrule(&["check", "--format=json", "--board", board.name]);
        assert_eq!(checked.stdout.trim(), "[]", "{}", board.name);
        let run = project.ferrule(&["run", "main.py", "--for=3s", "--board", board.name]);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{}", board.name);
    }
}

#[test]
fn each_lua_starter_checks_clean_and_blinks_gpio_2() {
    let answer = Client::start(&Project::new(&[])).request("ferrule/boards", json!({}));
    let boards = answer["boards"].as_array().unwrap().iter();
    let starters = Vec::from_iter(boards.filter_map(|it| it["name"].as_str().zip(it["luaStarter"].as_str())));
    assert_eq!(Vec::from_iter(starters.iter().map(|it| it.0)), ["esp32", "esp8266"]);
    for (board, starter) in starters {
        let project = Project::new(&[("init.lua", starter)]);
        let checked = project.ferrule(&["check", "--format=json", "--board", board]);
        assert_eq!(checked.stdout.trim(), "[]", "{board}");
        let run = project.ferrule(&["run", "init.lua", "--for=3s", "--trace=pins.vcd", "--board", board]);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{board}");
        let trace = std::fs::read_to_string(project.path("pins.vcd")).unwrap();
        assert!(
            trace.contains(" GPIO2 ") && trace.lines().filter(|it| it.starts_with('#')).count() > 5,
            "{trace}"
        );
    }
}

#[test]
fn the_nearest_configuration_wins() {
    assert_eq!(board_with(&[]), "pico");
    assert_eq!(board_with(&[("ferrule.toml", UNIX)]), "unix");
    assert_eq!(board_with(&[("pyproject.toml", PYPROJECT_UNIX)]), "unix");
    assert_eq!(board_with(&[("ferrule.toml", UNIX), ("app/ferrule.toml", "")]), "pico");
    assert_eq!(board_with(&[("ferrule.toml", "board = 'pico'"), ("pyproject.toml", PYPROJECT_UNIX)]), "pico");
}

#[test]
fn a_pyproject_for_other_tools_is_passed_over() {
    assert_eq!(board_with(&[("ferrule.toml", UNIX), ("app/pyproject.toml", "[tool.ruff]\n")]), "unix");
    assert_eq!(board_with(&[("ferrule.toml", UNIX), ("app/pyproject.toml", "[broken")]), "unix");
}

#[test]
fn a_configuration_saved_on_windows_reads_the_same() {
    assert_eq!(board_with(&[("ferrule.toml", "\u{feff}# mine\r\nboard = \"unix\"\r\n")]), "unix");
}

#[test]
fn the_flag_beats_the_setting_which_beats_the_file() {
    let project = Project::new(&[("ferrule.toml", UNIX)]);
    let pico = json!({ "initializationOptions": { "board": "pico" } });
    let mut flagged = Client::spawn(&project, &["--board", "unix"]).initialize(&project, pico.clone());
    assert_eq!(board(&mut flagged, &project, "main.py"), "unix");

    let mut client = Client::spawn(&project, &[]).initialize(&project, pico);
    assert_eq!(board(&mut client, &project, "main.py"), "pico");
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "python": {} } }));
    assert_eq!(board(&mut client, &project, "main.py"), "pico");
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "ferrule": { "board": "" } } }));
    assert_eq!(board(&mut client, &project, "main.py"), "unix");
}

#[test]
fn an_unknown_board_flag_lists_the_boards() {
    let outcome = Project::new(&[]).ferrule(&["check", "--board", "uno"]);
    assert_eq!(outcome.code, Some(2));
    assert!(outcome.stderr.contains("'uno'") && outcome.stderr.contains("pico"), "{outcome:?}");
}

#[test]
fn a_bad_configuration_is_pointed_at() {
    for (file, text, place, message) in [
        ("ferrule.toml", "\nboard = \"uno\"\n", ":2:9", "unknown board `uno`: the boards are pico"),
        ("ferrule.toml", "bord = \"pico\"\n", ":1:1", "unknown field `bord`"),
        ("ferrule.toml", "board = pico\n", ":1:9", "quoted"),
        ("ferrule.toml", "board =\u{a0}\"pico\"\n", ":1:8", "U+00A0"),
        ("ferrule.toml", "board = 2\n", ":1:9", "expected a string"),
        ("ferrule.toml", "ignore = ['pio', 'bad-pins']", ":1:18", "did you mean `bad-pin`?"),
        ("ferrule.toml", "ignore = ['E501']", ":1:11", "the checks are unresolved-import,"),
        ("ferrule.toml", "ignore = ['syntax']", ":1:11", "cannot be ignored"),
        ("ferrule.toml", "ignore = 'pio'", ":1:10", "expected a sequence"),
        ("ferrule.toml", "installed = ['os-path']", ":1:14", "not a module's name"),
        ("ferrule.toml", "b\0o\0", "", "not UTF-8"),
        ("pyproject.toml", "[tool.ferrule]\nboard = \"uno\"\n", ":2:9", "unknown board `uno`"),
    ] {
        let outcome = Project::new(&[(file, text), ("main.py", "")]).ferrule(&["check"]);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{outcome:?}");
        assert!(outcome.stderr.contains(&format!("{file}{place}")), "{outcome:?}");
        assert!(outcome.stderr.contains(message), "{outcome:?}");
    }
}

#[test]
fn the_configuration_silences_checks() {
    let script = ("main.py", "import ssd1306\nlost\n");
    let settings = "ignore = ['undefined-name']\ninstalled = ['ssd1306']\n";
    assert_eq!(Project::new(&[script]).ferrule(&["check"]).code, Some(1));
    for file in [("ferrule.toml", settings), ("pyproject.toml", &format!("[tool.ferrule]\n{settings}"))] {
        let project = Project::new(&[script, file]);
        assert_eq!(project.ferrule(&["check"]).code, Some(0));
        assert_eq!(Client::start(&project).open(&project.uri("main.py"), "lost").len(), 0);
    }
}

#[test]
fn the_server_shows_a_bad_configuration_and_goes_on() {
    let project = Project::new(&[("ferrule.toml", "board = \"uno\"\n")]);
    let mut client = Client::start(&project);
    assert_eq!(client.open(&project.uri("main.py"), "lost").len(), 1);
    let shown = client.notification("window/showMessage")["message"].to_string();
    assert!(shown.contains("ferrule.toml:1:9: unknown board `uno`"), "{shown}");

    for text in ["", "board = \"uno\"\n"] {
        project.write("ferrule.toml", text);
        assert_eq!(board(&mut client, &project, "main.py"), "pico");
    }
    assert_eq!(
        client.notification("window/showMessage")["message"].to_string(),
        shown,
        "mended, then broken"
    );

    client
        .notify("workspace/didChangeConfiguration", json!({ "settings": { "ferrule": { "board": "due" } } }));
    let shown = client.notification("window/showMessage")["message"].to_string();
    assert!(shown.contains("`ferrule.board` names an unknown board `due`"), "{shown}");
    assert_eq!(board(&mut client, &project, "main.py"), "pico");
}

#[test]
fn a_change_to_the_configuration_checks_open_files_again() {
    let project = Project::new(&[]);
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut client = Client::spawn(&project, &[]).initialize(&project, json!({ "capabilities": watching }));
    let watchers = client.notification("client/registerCapability")["registrations"][0].to_string();
    assert!(watchers.contains("**/ferrule.toml") && watchers.contains("**/*.{py,"), "{watchers}");

    let uri = project.uri("main.py");
    assert_eq!(client.open(&uri, "from machine import *\nPWM\n").len(), 0);
    project.write("ferrule.toml", UNIX);
    let changes = json!([{ "uri": project.uri("ferrule.toml"), "type": 1 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert_eq!(client.diagnostics(&uri).len(), 1);
}
