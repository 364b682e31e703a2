//! Each feature as the protocol carries it. The analysis's own tests cover the cases.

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
    let value = "```python\ndef on(self, level=1) -> None\n```\n\nMethod of `Led`\n\n````text\nUse *care*: ```<b>```\n````";
    let expected =
        json!({ "contents": { "kind": "markdown", "value": value }, "range": range((1, 8), (1, 10)) });
    assert_eq!(client.request("textDocument/hover", at(&uri, 1, 9)), expected);

    let mut client = plain_client(&project);
    client.open(&uri, LED);
    let value = "def on(self, level=1) -> None\n\nMethod of `Led`\n\nUse *care*: ```<b>```";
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

/// `main.py` is open, and uses `leds.py`, which is not.
struct Session {
    project: Project,
    client: Client,
    uri: String,
}

impl Session {
    fn new(text: &str) -> Self {
        let project =
            Project::new(&[("leds.py", "def blink(pin, times=3):\n    'Flash *it*.'\n    print(pin)\n")]);
        let (mut client, uri) = (Client::start(&project), project.uri("main.py"));
        client.open(&uri, text);
        Self { project, client, uri }
    }

    /// `more` is added to the parameters.
    fn params(&self, line: u32, character: u32, more: Value) -> Value {
        let mut params = at(&self.uri, line, character);
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        params
    }

    fn ask(&mut self, feature: &str, line: u32, character: u32, more: Value) -> Value {
        self.client.request(&format!("textDocument/{feature}"), self.params(line, character, more))
    }
}

const BLINK: &str = "from leds import blink\ndef run():\n    '😀'; blink(1, 2)\n";

fn find<'a>(list: &'a Value, label: &str) -> &'a Value {
    list["items"].as_array().unwrap().iter().find(|it| it["label"] == label).unwrap()
}

#[test]
fn completion_items_get_their_docs_when_resolved() {
    let mut session = Session::new("import leds\nleds.");
    let list = session.ask("completion", 1, 5, Value::Null);
    let item = find(&list, "blink");
    assert_eq!((&item["kind"], item.get("documentation")), (&json!(3), None));
    let resolved = session.client.request("completionItem/resolve", item.clone());
    assert_eq!(resolved["detail"], "def blink(pin, times=3) -> None");
    assert_eq!(resolved["documentation"]["value"], "Global function, in `leds.py`\n\nFlash *it*.");
}

#[test]
fn completion_imports_from_the_project() {
    let mut session = Session::new("x = bli");
    session.client.request("workspace/symbol", json!({ "query": "" }));
    let list = session.ask("completion", 0, 7, Value::Null);
    let edit = json!({ "range": range((0, 0), (0, 0)), "newText": "from leds import blink\n" });
    assert_eq!(
        (&list["isIncomplete"], &find(&list, "blink")["additionalTextEdits"]),
        (&json!(true), &json!([edit]))
    );
    let resolved = session.client.request("completionItem/resolve", find(&list, "blink").clone());
    assert!(resolved["documentation"]["value"].as_str().unwrap().starts_with("def blink(pin"));
}

#[test]
fn signature_help_marks_the_parameter() {
    let help = Session::new(BLINK).ask("signatureHelp", 2, 19, Value::Null);
    assert_eq!(help["signatures"][0]["label"], "blink(pin, times=3) -> None");
    assert_eq!(help["signatures"][0]["parameters"][1]["label"], json!([11, 18]));
    assert_eq!(help["activeParameter"], 1);
}

#[test]
fn the_boards_api_is_a_read_only_file_that_can_be_explored() {
    let mut session = Session::new("from machine import Pin\n");
    let found = session.ask("definition", 0, 21, Value::Null);
    let (uri, start) = (found[0]["uri"].as_str().unwrap(), &found[0]["range"]["start"]);
    let path = lsp_types::Url::parse(uri).unwrap().to_file_path().unwrap();
    assert!(
        path.ends_with("ferrule/api/pico/machine.pyi") && path.metadata().unwrap().permissions().readonly()
    );
    let (text, line) = (std::fs::read_to_string(&path).unwrap(), start["line"].as_u64().unwrap() as u32);
    assert_eq!(text.lines().nth(line as usize), Some("class Pin:"));

    assert_eq!(session.client.open(uri, &text), [Value::Null; 0]);
    let hover = session.client.request("textDocument/hover", at(uri, line, 7));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("class Pin"));
}

#[test]
fn references_and_highlights() {
    let mut session = Session::new(BLINK);
    let (uri, leds) = (session.uri.clone(), session.project.uri("leds.py"));
    let places =
        [(&uri, range((0, 17), (0, 22))), (&uri, range((2, 10), (2, 15))), (&leds, range((0, 4), (0, 9)))];
    let [import, call, definition] = places.map(|(uri, range)| json!({ "uri": uri, "range": range }));
    let mut references =
        |all| session.ask("references", 2, 11, json!({ "context": { "includeDeclaration": all } }));
    assert_eq!(references(true), json!([import, call, definition]));
    assert_eq!(references(false), json!([call]));
    let highlights = json!([{ "range": import["range"], "kind": 3 }, { "range": call["range"], "kind": 2 }]);
    assert_eq!(session.ask("documentHighlight", 2, 11, Value::Null), highlights);
}

#[test]
fn rename_edits_every_file_or_says_why_not() {
    let mut session = Session::new(BLINK);
    assert_eq!(session.ask("prepareRename", 2, 11, Value::Null), range((2, 10), (2, 15)));
    let changes = session.ask("rename", 2, 11, json!({ "newName": "flash" }))["changes"].take();
    assert_eq!(
        changes[session.project.uri("leds.py")],
        json!([{ "range": range((0, 4), (0, 9)), "newText": "flash" }])
    );
    assert_eq!(changes[&session.uri].as_array().unwrap().len(), 2);

    // The editor says nothing of this file, which the server has read before.
    session.project.write("leds.py", "def blink(): pass\n__all__ = ['blink']\n");
    let id =
        session.client.begin("textDocument/rename", session.params(2, 11, json!({ "newName": "flash" })));
    let expected = "Cannot rename: line 2 of leds.py has the name in a string, as for `__all__`";
    assert_eq!(session.client.response(id)["error"]["message"], expected);
}

#[test]
fn edits_carry_versions_for_an_editor_that_takes_them() {
    let project = Project::new(&[]);
    let capabilities =
        json!({ "capabilities": { "workspace": { "workspaceEdit": { "documentChanges": true } } } });
    let (mut client, uri) =
        (Client::spawn(&project, &[]).initialize(&project, capabilities), project.uri("a.py"));
    client.open(&uri, "x = 1");
    let mut params = at(&uri, 0, 0);
    params["newName"] = "y".into();
    let edit = client.request("textDocument/rename", params);
    assert_eq!(edit["documentChanges"][0]["textDocument"], json!({ "uri": uri, "version": 1 }));
}

#[test]
fn the_call_hierarchy_goes_through_files_that_are_not_open() {
    let mut session = Session::new(BLINK);
    session.project.write("main.py", BLINK);
    let blink = session.ask("prepareCallHierarchy", 2, 11, Value::Null)[0].take();
    assert_eq!(blink["uri"], session.project.uri("leds.py"));
    let mut calls = |direction: &str, item: &Value| {
        session.client.request(&format!("callHierarchy/{direction}Calls"), json!({ "item": item }))[0].take()
    };
    let caller = calls("incoming", &blink);
    assert_eq!(
        (&caller["from"]["name"], &caller["fromRanges"]),
        (&json!("run"), &json!([range((2, 10), (2, 15))]))
    );
    let print = calls("outgoing", &blink)["to"].take();
    assert_eq!((&print["name"], &print["detail"]), (&json!("print"), &json!("builtins")));
    assert_eq!(calls("incoming", &print)["from"]["name"], "blink");
}

#[test]
fn semantic_tokens_are_relative_and_follow_the_legend() {
    let mut session = Session::new(BLINK);
    let legend = session.client.capabilities["semanticTokensProvider"]["legend"].clone();
    assert_eq!(
        (&legend["tokenTypes"][2], &legend["tokenModifiers"][0]),
        (&json!("function"), &json!("declaration"))
    );
    let expected = [[0, 5, 4, 0, 0], [0, 12, 5, 2, 0], [1, 4, 3, 2, 1], [1, 10, 5, 2, 0]].concat();
    assert_eq!(session.ask("semanticTokens/full", 0, 0, Value::Null)["data"], json!(expected));
    let last_line = json!({ "range": range((2, 0), (3, 0)) });
    assert_eq!(session.ask("semanticTokens/range", 0, 0, last_line)["data"], json!([2, 10, 5, 2, 0]));
}

#[test]
fn inlay_hints() {
    let hints = Session::new(BLINK).ask("inlayHint", 0, 0, json!({ "range": range((2, 18), (9, 0)) }));
    let position = json!({ "line": 2, "character": 19 });
    assert_eq!(hints, json!([{ "position": position, "label": "times:", "kind": 2, "paddingRight": true }]));
}

#[test]
fn folding_and_selection_ranges() {
    let mut session = Session::new(BLINK);
    assert_eq!(session.ask("foldingRange", 0, 0, Value::Null), json!([{ "startLine": 1, "endLine": 2 }]));
    let found = session.ask("selectionRange", 0, 0, json!({ "positions": [{ "line": 2, "character": 16 }] }));
    assert_eq!(
        (&found[0]["range"], &found[0]["parent"]["range"]),
        (&range((2, 16), (2, 17)), &range((2, 16), (2, 20)))
    );
}

#[test]
fn code_actions_are_the_fixes_of_the_diagnostics_in_range() {
    let mut session = Session::new("count = 1\nprint(cuont)\n");
    let mut actions = |line, only: Value| {
        let more =
            json!({ "range": range((line, 7), (line, 7)), "context": { "diagnostics": [], "only": only } });
        session.ask("codeAction", 0, 0, more)
    };
    assert_eq!((actions(0, Value::Null), actions(1, json!(["refactor"]))), (json!([]), json!([])));
    let fix = actions(1, Value::Null)[0].take();
    assert_eq!(
        (&fix["kind"], &fix["diagnostics"][0]["code"]),
        (&json!("quickfix"), &json!("undefined-name"))
    );
    assert_eq!(
        fix["edit"]["changes"][&session.uri],
        json!([{ "range": range((1, 6), (1, 11)), "newText": "count" }])
    );
}

#[test]
fn a_lens_has_the_size_that_dis_lists() {
    let mut session = Session::new(BLINK);
    let lens = session.ask("codeLens", 0, 0, Value::Null)[1].take();
    let bytes = lens["command"]["title"].as_str().unwrap().strip_suffix(" bytes of bytecode").unwrap();
    session.project.write("main.py", BLINK);
    let listing = session.project.ferrule(&["dis", "main.py"]).stdout;
    assert!(
        listing.rsplit("Code size: ").next().unwrap().starts_with(&format!("{bytes} bytes")),
        "{listing}"
    );
    assert_eq!(lens["range"], range((1, 4), (1, 7)));
}
