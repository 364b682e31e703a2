//! The server follows a workspace that changes under it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Project, at, range};

fn start_with(project: &Project, capabilities: Value) -> Client {
    Client::spawn(project, &[]).initialize(project, json!({ "capabilities": capabilities }))
}

fn report_changes(client: &mut Client, project: &Project, names: &[&str]) {
    let changes: Vec<_> = names.iter().map(|name| json!({ "uri": project.uri(name), "type": 2 })).collect();
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
}

fn symbols(client: &mut Client, query: &str) -> Vec<String> {
    let found = client.request("workspace/symbol", json!({ "query": query }));
    found.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn symbols_are_searched_in_the_users_own_files() {
    let project = Project::new(&[
        ("lib/a.py", "class Strip:\n  def set_led(self): pass\nLED = const(1)\nloud_end = 1\nother = 2\n"),
        (".hidden/a.py", "led_hidden = 1"),
        ("env/pyvenv.cfg", ""),
        ("env/a.py", "led_in_env = 1"),
        ("conda/conda-meta/history", ""),
        ("conda/a.py", "led_in_conda = 1"),
        (".git/HEAD", ""),
        (".gitignore", "build/"),
        ("build/a.py", "led_ignored = 1"),
        ("main.py", "led_on_disk = 1"),
    ]);
    let mut client = Client::start(&project);
    client.open(&project.uri("main.py"), "led_unsaved = 1");
    assert_eq!(symbols(&mut client, "led"), ["LED", "led_unsaved", "set_led", "loud_end"]);
    let location = json!({ "uri": project.uri("lib/a.py"), "range": range((1, 6), (1, 13)) });
    let expected = json!([{ "name": "set_led", "kind": 6, "containerName": "Strip", "location": location }]);
    assert_eq!(client.request("workspace/symbol", json!({ "query": "set_l" })), expected);
}

#[test]
fn each_root_has_its_own_board_and_roots_come_and_go() {
    let first = Project::new(&[("a.py", "in_first = 1")]);
    let second = Project::new(&[("a.py", "in_second = 1"), ("ferrule.toml", "board = 'pico_w'")]);
    let mut client = Client::start(&first);
    let mut change = |added: &[&Project], removed: &[&Project]| {
        let folders =
            |all: &[&Project]| Vec::from_iter(all.iter().map(|it| json!({ "uri": it.uri(""), "name": "" })));
        let event = json!({ "added": folders(added), "removed": folders(removed) });
        client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
        let mut names = symbols(&mut client, "in_");
        names.sort();
        names
    };
    assert_eq!(change(&[&second], &[]), ["in_first", "in_second"]);
    assert_eq!(change(&[], &[&first]), ["in_second"]);
    change(&[&first], &[]);
    let text = "import network\nprint(network)\n";
    assert_eq!(codes(&client.open(&first.uri("main.py"), text)), ["unresolved-import"]);
    assert_eq!(codes(&client.open(&second.uri("main.py"), text)), [""; 0]);
}

#[test]
fn files_and_folders_are_made_moved_and_deleted() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::start(&project), project.uri("main.py"));
    assert_eq!(codes(&client.open(&uri, "from parts.leds import on\non()\n")), ["unresolved-import"]);
    assert_eq!(symbols(&mut client, "on"), [""; 0]);

    project.write("parts/leds.py", "def on(): pass\n");
    report_changes(&mut client, &project, &["parts/leds.py"]);
    assert_eq!(codes(&client.diagnostics(&uri)), [""; 0]);
    assert_eq!(symbols(&mut client, "on"), ["on"]);

    fs::create_dir(project.path("lib")).unwrap();
    fs::rename(project.path("parts"), project.path("lib/parts")).unwrap();
    report_changes(&mut client, &project, &["parts", "lib"]);
    assert_eq!(
        client.request("textDocument/definition", at(&uri, 1, 0))[0]["uri"],
        project.uri("lib/parts/leds.py")
    );

    project.write("lib/parts/leds.py", "def on(level): pass\n");
    report_changes(&mut client, &project, &["lib/parts/leds.py"]);
    assert_eq!(codes(&client.diagnostics(&uri)), ["bad-call"]);

    fs::remove_dir_all(project.path("lib")).unwrap();
    report_changes(&mut client, &project, &["lib"]);
    assert_eq!(codes(&client.diagnostics(&uri)), ["unresolved-import"]);
    assert_eq!(symbols(&mut client, "on"), [""; 0]);
}

#[test]
fn a_new_board_takes_effect_at_once() {
    let project = Project::new(&[]);
    let watching = json!({ "dynamicRegistration": true });
    let workspace =
        json!({ "didChangeWatchedFiles": watching, "semanticTokens": { "refreshSupport": true } });
    let (mut client, uri) = (start_with(&project, json!({ "workspace": workspace })), project.uri("main.py"));
    assert!(client.accept("client/registerCapability").to_string().contains("**/ferrule.toml"));
    assert_eq!(codes(&client.open(&uri, "import network\nprint(network)\n")), ["unresolved-import"]);
    project.write("ferrule.toml", "board = 'esp32'");
    report_changes(&mut client, &project, &["ferrule.toml"]);
    assert_eq!(codes(&client.diagnostics(&uri)), [""; 0]);
    client.accept("workspace/semanticTokens/refresh");
}

#[test]
fn an_editor_that_pulls_is_never_pushed_to() {
    let project = Project::new(&[]);
    let pulling = json!({ "textDocument": { "diagnostic": {} }, "workspace": { "diagnostics": { "refreshSupport": true } } });
    let mut client = start_with(&project, pulling);
    assert_eq!(client.capabilities["diagnosticProvider"]["interFileDependencies"], true);
    let (main, pins) = (project.uri("main.py"), project.uri("pins.py"));
    let pull = |client: &mut Client, uri: &str| {
        let report = client.request("textDocument/diagnostic", json!({ "textDocument": { "uri": uri } }));
        codes(report["items"].as_array().unwrap()).join(" ")
    };
    client.open_quietly(&pins, "LED = 1\n");
    client.open_quietly(&main, "from pins import *\nprint(LED)\n");
    assert_eq!(pull(&mut client, &main), "");

    client.edit(&pins, Value::Null, "LAMP = 1\n");
    client.accept("workspace/diagnostic/refresh");
    assert_eq!(pull(&mut client, &main), "undefined-name");
    client.edit(&main, range((1, 6), (1, 9)), "LAMP");
    assert_eq!(pull(&mut client, &main), "");
    assert!(!client.has_received("textDocument/publishDiagnostics"));
}

#[test]
fn an_editor_that_cannot_be_told_to_pull_again_is_pushed_to() {
    let project = Project::new(&[]);
    let mut client = start_with(&project, json!({ "textDocument": { "diagnostic": {} } }));
    assert_eq!(client.capabilities.get("diagnosticProvider"), None);
    assert_eq!(codes(&client.open(&project.uri("main.py"), "lost\n")), ["undefined-name"]);
}

fn many_files() -> Project {
    let project = Project::new(&[("shared.py", "def f(): pass\n")]);
    for number in 0..400 {
        project.write(&format!("m{number}.py"), "from shared import f\n".to_owned() + &"f()\n".repeat(50));
    }
    project
}

#[test]
fn long_indexing_shows_progress_and_waits_until_it_is_needed() {
    let project = many_files();
    let (mut client, uri) =
        (start_with(&project, json!({ "window": { "workDoneProgress": true } })), project.uri("main.py"));
    client.open(&uri, "import shared\nshared.f\n");
    client.request("textDocument/completion", at(&uri, 1, 7));
    assert!(!client.has_received("window/workDoneProgress/create"));

    assert_eq!(symbols(&mut client, "f"), ["f"]);
    let token = client.accept("window/workDoneProgress/create")["token"].take();
    assert_eq!(
        client.notification("$/progress"),
        json!({ "token": token, "value": { "kind": "begin", "title": "Indexing" } })
    );
    client.wait_for(|it| it["params"] == json!({ "token": token, "value": { "kind": "end" } }));
}

#[test]
fn a_search_can_be_cancelled() {
    let project = many_files();
    let (mut client, uri) = (Client::start(&project), project.uri("shared.py"));
    client.open(&uri, "def f(): pass\n");
    let mut params = at(&uri, 0, 4);
    params["context"] = json!({ "includeDeclaration": false });
    let request =
        json!({ "jsonrpc": "2.0", "id": 99, "method": "textDocument/references", "params": params });
    let cancel = json!({ "jsonrpc": "2.0", "method": "$/cancelRequest", "params": { "id": 99 } });
    // In one write, so that the search cannot end in between.
    let both = [request, cancel].map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.to_string().len()));
    client.send_raw(both.concat().as_bytes());
    assert_eq!(client.response(99)["error"]["code"], -32800);
    assert_eq!(client.request("textDocument/references", params).as_array().unwrap().len(), 400 * 50);
}
