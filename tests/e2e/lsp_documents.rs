//! Keeping documents in step, and when diagnostics are pushed.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{Client, Project, at, range};

fn with_encoding(project: &Project, encoding: &str) -> Client {
    let capabilities = json!({ "general": { "positionEncodings": [encoding] } });
    let client = Client::spawn(project, &[]).initialize(project, json!({ "capabilities": capabilities }));
    assert_eq!(client.capabilities["positionEncoding"], encoding);
    client
}

#[test]
fn errors_come_and_go_as_the_user_types() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::start(&project), project.uri("main.py"));
    assert_eq!(client.open(&uri, "count = 1\nprint(count)\n").len(), 0);

    client.edit(&uri, range((1, 9), (1, 10)), "");
    let expected = json!({
        "range": range((1, 6), (1, 10)),
        "severity": 1,
        "code": "undefined-name",
        "source": "ferrule",
        "message": "`cout` is not defined; did you mean `count`?",
    });
    assert_eq!(client.diagnostics(&uri), [expected]);

    for (text, code) in [("if x\n", "syntax"), ("break\n", "compile")] {
        client.edit(&uri, Value::Null, text);
        assert!(client.diagnostics(&uri).iter().any(|it| it["code"] == code), "{text}");
    }
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    assert_eq!(client.next_diagnostics(&uri).len(), 0);
}

#[test]
fn on_save_holds_diagnostics_back_until_then() {
    let project = Project::new(&[]);
    let options = json!({ "initializationOptions": { "diagnostics": "onSave" } });
    let (mut client, uri) = (Client::spawn(&project, &[]).initialize(&project, options), project.uri("a.py"));
    assert_eq!(client.open(&uri, "one\n").len(), 1);

    client.edit(&uri, Value::Null, "one, two\n");
    // Had that edit been checked, its diagnostics would be out before those of a later document.
    client.open(&project.uri("later.py"), "");
    client.edit(&uri, Value::Null, "one, two, three\n");
    client.notify("textDocument/didSave", json!({ "textDocument": { "uri": uri } }));
    assert_eq!(client.next_diagnostics(&uri).len(), 3);

    let settings = json!({ "ferrule": { "diagnostics": "onType" } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    client.edit(&uri, Value::Null, "");
    assert_eq!(client.diagnostics(&uri).len(), 0);
}

#[test]
fn columns_are_in_the_agreed_encoding() {
    let project = Project::new(&[]);
    let uri = project.uri("main.py");
    for (encoding, column) in [("utf-16", 7), ("utf-8", 10)] {
        let mut client = with_encoding(&project, encoding);
        let name = range((2, column), (2, column + 4));
        assert_eq!(client.open(&uri, "#\x0c\u{2028}\r\n\r'é😀', lost\n")[0]["range"], name);
        client.edit(&uri, name, "None");
        assert_eq!(client.diagnostics(&uri).len(), 0);
    }
}

#[test]
fn edits_out_of_range_are_clamped() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::start(&project), project.uri("main.py"));
    client.open(&uri, "a = 1\r\nb = 2\r\n");
    client.edit(&uri, range((0, 99), (0, u32::MAX)), " + one");
    client.edit(&uri, range((70, 0), (80, 5)), "two");
    client.edit(&uri, range((1, 5), (1, 4)), "three");
    let ranges: Vec<_> = client.diagnostics(&uri).iter().map(|it| it["range"].clone()).collect();
    assert_eq!(ranges, [range((0, 8), (0, 11)), range((1, 4), (1, 9)), range((2, 0), (2, 3))]);
}

#[test]
fn any_uri_can_be_a_document() {
    let project = Project::new(&[("helper.py", "def blink(): pass\n")]);
    let mut client = Client::start(&project);
    for uri in ["untitled:Untitled-1", "file:///c%3A/My%20Files/main.py", "file://nas/share/main.py"] {
        assert_eq!(client.open(uri, "led = 1\nled, lost\n").len(), 1);
        assert_eq!(client.request("textDocument/definition", at(uri, 1, 0))[0]["uri"], uri);
    }
    client.edit("untitled:Untitled-1", Value::Null, "from helper import blink\n");
    let found = client.request("textDocument/definition", at("untitled:Untitled-1", 0, 20));
    assert_eq!(found[0]["uri"], project.uri("helper.py"));
}

#[test]
fn importers_follow_the_disk_and_the_editor() {
    let project = Project::new(&[("pins.py", "LED = 25\n")]);
    let (mut client, main, pins) = (Client::start(&project), project.uri("main.py"), project.uri("pins.py"));
    assert_eq!(client.open(&main, "from pins import *\nLED, BUTTON\n").len(), 1);

    project.write("pins.py", "");
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": pins, "type": 2 }] }));
    assert_eq!(client.diagnostics(&main).len(), 2);

    client.open(&pins, "LED = BUTTON = 1\n");
    assert_eq!(client.diagnostics(&main).len(), 0);
    // One close undoes any number of opens.
    client.open(&pins, "LED = BUTTON = 2\n");

    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": pins } }));
    assert_eq!(client.diagnostics(&main).len(), 2);
}

#[test]
fn text_past_the_limits_is_refused_and_the_server_goes_on() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::start(&project), project.uri("main.py"));
    let nested = |depth: usize| format!("x = {}1{}\n", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(client.open(&uri, &nested(190)).len(), 0);
    for (text, limit) in [(nested(100_000), "200"), ("#".repeat(17 << 20), "16 MiB")] {
        client.edit(&uri, Value::Null, &text);
        let message = json!(client.diagnostics(&uri)).to_string();
        assert!(message.contains(limit), "{message}");
    }
}

const PROGRAM: &str = "from pins import *\n\nclass Led:\n    'Blinks.'\n    def on(self, n):\n        \
                       return [i for i in range(n)], LED\n\nled = Led()\nled.on(é)\n";
const PIECES: &[&str] = &[
    "",
    "\n",
    "\r\n",
    "\r",
    "    ",
    "\t",
    "é",
    "😀",
    "led",
    "(",
    ")",
    "'",
    "\"\"\"",
    ":",
    "def f(a):",
    "x = ",
    "import pins",
    "global led",
    "#",
    "\\",
    ".",
    "lambda: ",
    "N = const(2)",
];

/// The position of a byte offset, worked out with nothing that the server uses.
fn position(text: &str, offset: usize, encoding: &str) -> (u32, u32) {
    let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
    let line = before.rsplit('\n').next().unwrap();
    let column = if encoding == "utf-8" { line.len() } else { line.encode_utf16().count() };
    (before.matches('\n').count() as u32, column as u32)
}

/// The offsets at which an editor's cursor can be.
fn cursors(text: &str) -> Vec<usize> {
    let splits_crlf = |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
    (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !splits_crlf(at)).collect()
}

fn answers(client: &mut Client, uri: &str, text: &str, encoding: &str) -> Vec<Value> {
    let document = json!({ "textDocument": { "uri": uri } });
    // Completion offers the project's names only once they are indexed.
    client.request("workspace/symbol", json!({ "query": "" }));
    let about_all = ["documentSymbol", "semanticTokens/full", "foldingRange", "codeLens"];
    let mut ids =
        Vec::from(about_all.map(|it| client.begin(&format!("textDocument/{it}"), document.clone())));
    for offset in cursors(text).into_iter().step_by(7) {
        let (line, column) = position(text, offset, encoding);
        for feature in ["hover", "definition", "signatureHelp", "documentHighlight", "completion"] {
            ids.push(client.begin(&format!("textDocument/{feature}"), at(uri, line, column)));
        }
    }
    let result = |mut response: Value| response.get_mut("result").expect("a request failed").take();
    ids.into_iter().map(|id| result(client.response(id))).collect()
}

#[test]
fn after_any_edits_the_answers_are_those_of_a_fresh_server() {
    let project = Project::new(&[("pins.py", "LED = 25\n")]);
    let uri = project.uri("main.py");
    let edits = prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 1..12);
    let config =
        Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let cases = (select(&["utf-8", "utf-16"][..]), edits);
    let outcome = TestRunner::new(config).run(&cases, |(encoding, edits)| {
        let (mut edited, mut text) = (with_encoding(&project, encoding), PROGRAM.to_owned());
        edited.open(&uri, &text);
        for (place, length, piece) in edits {
            let cursors = cursors(&text);
            let first = place.index(cursors.len());
            let (start, end) = (cursors[first], cursors[(first + length).min(cursors.len() - 1)]);
            edited.edit(&uri, range(position(&text, start, encoding), position(&text, end, encoding)), piece);
            text.replace_range(start..end, piece);
        }
        let mut fresh = with_encoding(&project, encoding);
        prop_assert_eq!(edited.diagnostics(&uri), fresh.open(&uri, &text));
        prop_assert_eq!(
            answers(&mut edited, &uri, &text, encoding),
            answers(&mut fresh, &uri, &text, encoding)
        );
        Ok(())
    });
    outcome.unwrap();
}
