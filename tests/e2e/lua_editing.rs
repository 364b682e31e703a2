//! Lua through the protocol. The analysis's own tests cover the cases.

use serde_json::{Value, json};

use crate::support::{Client, Project, at, range};

#[test]
fn features_answer_in_lua() {
    let project = Project::new(&[
        ("ferrule.toml", "board = 'esp8266'"),
        ("led.lua", "return {blink = function(n) end}"),
    ]);
    let (mut client, uri) = (Client::start(&project), project.uri("init.lua"));
    assert_eq!(client.open(&uri, "require('led').blink(1)\ngpio.write(4, 1)\n"), [Value::Null; 0]);
    let document = json!({ "textDocument": { "uri": uri } });

    let hover = client.request("textDocument/hover", at(&uri, 1, 6));
    assert!(
        hover["contents"]["value"].as_str().unwrap().starts_with("```lua\ngpio.write(pin, level)"),
        "{hover}"
    );
    let found = client.request("textDocument/definition", at(&uri, 0, 16));
    assert_eq!(found, json!([{ "uri": project.uri("led.lua"), "range": range((0, 8), (0, 13)) }]));
    let found = client.request("textDocument/definition", at(&uri, 1, 6));
    assert!(found[0]["uri"].as_str().unwrap().ends_with("/esp8266/api.lua"), "{found}");
    assert_eq!(client.request("workspace/symbol", json!({ "query": "blink" }))[0]["name"], "blink");
    assert_eq!(client.request("textDocument/codeLens", document)[0]["command"]["command"], "ferrule.run");
    assert_eq!(client.request("textDocument/prepareCallHierarchy", at(&uri, 0, 16)), Value::Null);
    assert!(
        client.request("ferrule/bytecode", json!({ "uri": uri }))["listing"]
            .as_str()
            .unwrap()
            .contains("GETGLOBAL")
    );
}

#[test]
fn a_global_follows_edits_to_the_file_that_defines_it() {
    let project = Project::new(&[("a.lua", ""), ("b.lua", "")]);
    let (mut client, a, b) = (Client::start(&project), project.uri("a.lua"), project.uri("b.lua"));
    assert_eq!(client.open(&a, "helper()")[0]["severity"], 1);
    client.open(&b, "function helper() end");
    assert_eq!(client.next_diagnostics(&a), [Value::Null; 0]);
}

#[test]
fn hints_do_not_crowd_out_an_error() {
    let project = Project::new(&[]);
    let found =
        Client::start(&project).open(&project.uri("a.lua"), &("do local a end\n".repeat(1100) + "prnt()"));
    assert_eq!((found.len(), &found[999]["code"]), (1000, &json!("undefined-global")));
}

#[test]
fn an_untitled_buffer_is_in_the_language_that_the_editor_says() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    let document = json!({ "uri": "untitled:1", "languageId": "lua", "version": 1, "text": "local x = 1" });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(client.next_diagnostics("untitled:1")[0]["code"], "unused-name");
}

#[test]
fn a_colon_starts_completion_in_lua_only() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    let offers = [("a.lua", "(''):"), ("a.py", "if 1:")].map(|(name, text)| {
        client.open(&project.uri(name), text);
        let mut params = at(&project.uri(name), 0, 5);
        params["context"] = json!({ "triggerKind": 2, "triggerCharacter": ":" });
        client.request("textDocument/completion", params)["items"].as_array().is_some_and(|it| !it.is_empty())
    });
    assert_eq!(offers, [true, false]);
}
