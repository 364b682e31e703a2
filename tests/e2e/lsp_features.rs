//! Symbols, hover and definitions as the protocol carries them. The analysis's own tests cover the cases.

use serde_json::{Value, json};

use crate::support::{Client, Project, at, range};

const LED: &str = "class Led:\n    def on(self, level=1):\n        'Use *care*: ```<b>```'\n";

fn plain_client(project: &Project) -> Client {
    Client::spawn(project, &[]).initialize(project, json!({ "capabilities": {} }))
}

fn symbols(mut client: Client, uri: &str) -> Value {
    client.open(uri, LED);
    client.request("textDocument/documentSymbol", json!({ "textDocument": { "uri": uri } }))
}

#[test]
fn symbols_nest() {
    let project = Project::new(&[]);
    let method = json!({
        "name": "on",
        "detail": "(self, level=1)",
        "kind": 6,
        "range": range((1, 4), (2, 31)),
        "selectionRange": range((1, 8), (1, 10)),
    });
    let found = symbols(Client::start(&project), &project.uri("led.py"));
    assert_eq!((&found[0]["name"], &found[0]["kind"]), (&json!("Led"), &json!(5)));
    assert_eq!(found[0]["children"], json!([method]));
}

#[test]
fn symbols_are_flat_for_an_editor_that_cannot_nest_them() {
    let project = Project::new(&[]);
    let found = symbols(plain_client(&project), &project.uri("led.py"));
    assert_eq!((&found[1]["name"], &found[1]["containerName"]), (&json!("on"), &json!("Led")));
}

#[test]
fn hover_keeps_a_docstring_as_text() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::start(&project), project.uri("led.py"));
    client.open(&uri, LED);
    let value =
        "```python\ndef on(self, level=1)\n```\n\nMethod of `Led`\n\n````text\nUse *care*: ```<b>```\n````";
    let expected =
        json!({ "contents": { "kind": "markdown", "value": value }, "range": range((1, 8), (1, 10)) });
    assert_eq!(client.request("textDocument/hover", at(&uri, 1, 9)), expected);

    let mut client = plain_client(&project);
    client.open(&uri, LED);
    let value = "def on(self, level=1)\n\nMethod of `Led`\n\nUse *care*: ```<b>```";
    let contents = client.request("textDocument/hover", at(&uri, 1, 9))["contents"].take();
    assert_eq!(contents, json!({ "kind": "plaintext", "value": value }));
}

#[test]
fn definitions_reach_files_that_are_not_open() {
    let project = Project::new(&[("lib/leds.py", "'😀'; pin = 1\r\n")]);
    let (mut client, uri) = (Client::start(&project), project.uri("app/main.py"));
    client.open(&uri, "import leds\nleds.pin\n");
    let expected = json!([{ "uri": project.uri("lib/leds.py"), "range": range((0, 6), (0, 9)) }]);
    assert_eq!(client.request("textDocument/definition", at(&uri, 1, 6)), expected);
}
