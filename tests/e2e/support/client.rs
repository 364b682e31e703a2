//! A language client that talks to a real `ferrule lsp` over its standard input and output.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};

use super::Project;

/// Reached only when a test is failing.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    server: Child,
    input: Option<ChildStdin>,
    incoming: Receiver<Value>,
    /// Messages that came while the test was waiting for another.
    backlog: Vec<Value>,
    last_id: u64,
    versions: HashMap<String, i64>,
    /// From the answer to `initialize`.
    pub capabilities: Value,
}

pub fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({
        "start": { "line": start.0, "character": start.1 },
        "end": { "line": end.0, "character": end.1 },
    })
}

/// The parameters of a request about a place.
pub fn at(uri: &str, line: u32, character: u32) -> Value {
    json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } })
}

impl Client {
    /// A server that has not been sent anything.
    pub fn spawn(project: &Project, args: &[&str]) -> Self {
        let mut command = project.command(&["lsp"]);
        let mut server = command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, incoming) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            while let Some(message) = read_message(&mut output) {
                let _ = sender.send(message);
            }
        });
        let input = server.stdin.take();
        let (backlog, versions, capabilities) = Default::default();
        Self { server, input, incoming, backlog, last_id: 0, versions, capabilities }
    }

    /// An initialized server, with the project as its workspace.
    pub fn start(project: &Project) -> Self {
        Self::spawn(project, &[]).initialize(project, json!({}))
    }

    /// Each key of `params` replaces that of an ordinary editor's `initialize`.
    pub fn initialize(mut self, project: &Project, params: Value) -> Self {
        let mut all = json!({
            "workspaceFolders": [{ "uri": project.uri(""), "name": "project" }],
            "capabilities": { "textDocument": {
                "hover": { "contentFormat": ["markdown", "plaintext"] },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            } },
        });
        all.as_object_mut().unwrap().extend(params.as_object().unwrap().clone());
        self.capabilities = self.request("initialize", all)["capabilities"].take();
        self.notify("initialized", json!({}));
        self
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// Sends anything at all, under a right header.
    pub fn send_body(&mut self, body: &[u8]) {
        self.send_raw(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(
            json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().as_bytes(),
        );
    }

    /// Sends a request without waiting, and gives its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.send_body(request.to_string().as_bytes());
        self.last_id
    }

    /// The whole response to a request, with its `result` or `error`.
    pub fn response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The result of a request that must succeed.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let mut response = self.response(id);
        assert!(response.get("error").is_none(), "{method} failed: {response}");
        response["result"].take()
    }

    /// Takes the oldest message that is wanted.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.backlog.iter().position(&wanted) {
            return self.backlog.remove(index);
        }
        loop {
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) if wanted(&message) => return message,
                Ok(message) => self.backlog.push(message),
                Err(error) => panic!("{error}; the server sent only {:#?}", self.backlog),
            }
        }
    }

    /// The parameters of the server's next notification or request with this method.
    pub fn notification(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)["params"].take()
    }

    /// The next diagnostics that are pushed for a document, whichever version they are for.
    pub fn next_diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.pushed(uri, None)
    }

    /// The next diagnostics that are pushed for a document's newest version.
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.pushed(uri, Some(self.versions[uri]))
    }

    fn pushed(&mut self, uri: &str, version: Option<i64>) -> Vec<Value> {
        let message = self.wait_for(|message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
                && version.is_none_or(|version| message["params"]["version"] == version)
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// Answers the server's next request with this method, and gives its parameters.
    pub fn accept(&mut self, method: &str) -> Value {
        let mut request = self.wait_for(|message| message["method"] == method);
        self.send_body(
            json!({ "jsonrpc": "2.0", "id": request["id"], "result": null }).to_string().as_bytes(),
        );
        request["params"].take()
    }

    /// Whether a message with this method has come and not been taken.
    pub fn has_received(&self, method: &str) -> bool {
        self.backlog.iter().any(|message| message["method"] == method)
    }

    /// Opens a document and gives its first diagnostics.
    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.open_quietly(uri, text);
        self.diagnostics(uri)
    }

    /// Waits for nothing.
    pub fn open_quietly(&mut self, uri: &str, text: &str) {
        self.versions.insert(uri.to_owned(), 1);
        let document = json!({ "uri": uri, "languageId": "python", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces a [`range`], or with `Value::Null` the whole text.
    pub fn edit(&mut self, uri: &str, range: Value, text: &str) {
        let version = self.versions.get_mut(uri).unwrap();
        *version += 1;
        let document = json!({ "uri": uri, "version": version });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end by itself.
    pub fn exit_code(&mut self) -> Option<i32> {
        loop {
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) => self.backlog.push(message),
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server is still running"),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub(super) fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&count| count > 0)?;
    }
    let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
