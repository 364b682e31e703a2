//! The server's life, and messages that are wrong.

use serde_json::{Value, json};

use crate::support::{Client, Project, at, range};

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const NOT_INITIALIZED: i64 = -32002;
const CONTENT_MODIFIED: i64 = -32801;

fn assert_alive(client: &mut Client) {
    assert_eq!(client.request("ferrule/boards", Value::Null)["current"], "pico");
}

fn error_code(client: &mut Client, method: &str, params: Value) -> Value {
    let id = client.begin(method, params);
    client.response(id)["error"]["code"].take()
}

#[test]
fn exit_after_shutdown_succeeds_with_input_still_open() {
    let mut client = Client::start(&Project::new(&[]));
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn exit_without_shutdown_fails() {
    let mut client = Client::start(&Project::new(&[]));
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn ends_when_its_input_closes_even_within_a_message() {
    let mut client = Client::start(&Project::new(&[]));
    client.send_raw(b"Content-Length: 500\r\n\r\n{");
    client.close_input();
    assert_eq!(client.exit_code(), Some(1));
}

#[cfg(unix)]
#[test]
fn ends_when_the_editors_process_does() {
    let project = Project::new(&[]);
    let mut editor = project.command(&["lsp"]).stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut client = Client::spawn(&project, &[]).initialize(&project, json!({ "processId": editor.id() }));
    assert_alive(&mut client);
    editor.kill().unwrap();
    editor.wait().unwrap();
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn requests_before_initialize_are_refused() {
    let project = Project::new(&[]);
    let mut client = Client::spawn(&project, &["--stdio"]);
    assert_eq!(error_code(&mut client, "ferrule/boards", json!({})), NOT_INITIALIZED);
    assert_eq!(error_code(&mut client, "initialize", json!(7)), INVALID_PARAMS);
    assert_alive(&mut client.initialize(&project, json!({})));
}

#[test]
fn bad_bodies_get_an_error() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    let deep = "[".repeat(100_000);
    let bodies: [(&[u8], i64); 7] = [
        (b"{not json", PARSE_ERROR),
        (b"", PARSE_ERROR),
        (b"\xff\xfe\\", PARSE_ERROR),
        (deep.as_bytes(), PARSE_ERROR),
        (b"[1, 2]", INVALID_REQUEST),
        (b"{}", INVALID_REQUEST),
        (br#"{"jsonrpc": "1.0", "id": "mine", "method": "shutdown"}"#, INVALID_REQUEST),
    ];
    for (body, code) in bodies {
        client.send_body(body);
        assert_eq!(client.wait_for(|message| message.get("error").is_some())["error"]["code"], code);
        assert_alive(&mut client);
    }
}

#[test]
fn bad_headers_lose_only_their_own_message() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    let long = "x".repeat(100_000);
    for junk in [
        "Content-Length: many\r\n\r\n{}",
        "Content-Length: -1\r\n\r\n{}",
        "Content-Length: 99999999999999\r\n\r\n{}",
        "Content-Length: 2\r\n\r\n{\"longer\": \"than it said\"}",
        "Content-Type: text/plain\r\n\r\n{}",
        "hello\n\n\n",
        &long,
    ] {
        client.send_raw(junk.as_bytes());
        assert_alive(&mut client);
    }
}

#[test]
fn bad_methods_and_parameters_get_an_error() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    assert_eq!(error_code(&mut client, "no/such", json!({})), METHOD_NOT_FOUND);
    assert_eq!(error_code(&mut client, "textDocument/hover", json!({ "position": 3 })), INVALID_PARAMS);
    assert_eq!(client.request("textDocument/hover", at(&project.uri("closed.py"), 0, 0)), Value::Null);

    let document = json!({ "uri": project.uri("closed.py"), "version": 2 });
    client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [] }));
    client.notify("textDocument/didClose", json!({ "textDocument": document }));
    client.notify("textDocument/didOpen", json!("text"));
    client.send_body(br#"{"jsonrpc": "2.0", "id": 99, "result": null}"#);
    assert_alive(&mut client);
}

#[test]
fn half_a_surrogate_pair_keeps_the_document_in_step() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::start(&project), project.uri("main.py"));
    client.open(&uri, "'', lost");
    let change = json!({ "range": range((0, 1), (0, 1)), "text": "HALF" });
    let params = json!({ "textDocument": { "uri": uri, "version": 2 }, "contentChanges": [change] });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
    client.send_body(message.to_string().replace("HALF", r"\ud83d\ud83d\ude00").as_bytes());
    assert_eq!(client.next_diagnostics(&uri)[0]["range"], range((0, 7), (0, 11)));
}

#[test]
fn each_request_of_a_burst_sees_the_edits_before_it() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::start(&project), project.uri("main.py"));
    client.open(&uri, "");
    let mut ids = Vec::new();
    for line in 0..300 {
        client.edit(&uri, range((line, 0), (line, 0)), &format!("name{line} = 0\n"));
        ids.push(client.begin("textDocument/documentSymbol", json!({ "textDocument": { "uri": uri } })));
    }
    for (index, &id) in ids.iter().enumerate() {
        let response = client.response(id);
        let is_last = index == ids.len() - 1;
        if is_last || response["error"]["code"] != CONTENT_MODIFIED {
            assert_eq!(response["result"].as_array().map(Vec::len), Some(index + 1), "{response}");
        }
    }
}

#[test]
fn an_edit_to_another_document_does_not_fail_a_request() {
    let project = Project::new(&[]);
    let (mut client, asked, edited) = (Client::start(&project), project.uri("a.py"), project.uri("b.py"));
    client.open(&asked, &"x = 1\n".repeat(2000));
    client.open(&edited, "");
    for _ in 0..20 {
        client.edit(&asked, range((0, 0), (0, 0)), "\n");
        let id = client.begin("textDocument/documentSymbol", json!({ "textDocument": { "uri": asked } }));
        client.edit(&edited, range((0, 0), (0, 0)), "\n");
        assert_eq!(client.response(id)["result"][0]["name"], "x");
    }
}
