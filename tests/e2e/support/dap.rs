//! A debugging client that talks to a real `ferrule dap` over its standard input and output.
//!
//! With `DAP_TRANSCRIPT=FILE`, each message of the adapter's is added to that file, for a check against the schema.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use super::Project;
use super::client::{PATIENCE, read_message};

pub struct Debugger {
    pub project: Project,
    adapter: Child,
    input: Option<ChildStdin>,
    incoming: Receiver<Value>,
    /// Every event so far, and how many of them have been waited past.
    pub events: Vec<Value>,
    passed: usize,
    last_seq: u64,
    /// Of the last stop.
    pub thread: Value,
}

fn transcribe(message: &Value) {
    if let Some(path) = std::env::var_os("DAP_TRANSCRIPT") {
        let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
        file.write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

pub fn items(list: &Value) -> Vec<Value> {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).clone()
}

impl Debugger {
    /// An adapter that has not been sent anything.
    pub fn spawn(files: &[(&str, &str)]) -> Self {
        let project = Project::new(files);
        let mut adapter =
            project.command(&["dap"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, incoming) = mpsc::channel();
        let mut output = BufReader::new(adapter.stdout.take().unwrap());
        std::thread::spawn(move || {
            while let Some(message) = read_message(&mut output) {
                transcribe(&message);
                let _ = sender.send(message);
            }
        });
        let input = adapter.stdin.take();
        Self {
            project,
            adapter,
            input,
            incoming,
            events: Vec::new(),
            passed: 0,
            last_seq: 0,
            thread: json!(1),
        }
    }

    /// `main.py` is launched, and waits for `configurationDone`.
    pub fn launch(files: &[(&str, &str)], mut arguments: Value) -> Self {
        let mut debugger = Self::spawn(files);
        debugger.request("initialize", json!({ "adapterID": "ferrule" }));
        debugger.event("initialized");
        arguments["program"] = json!(debugger.project.path("main.py"));
        debugger.request("launch", arguments);
        debugger
    }

    /// Stopped at the first breakpoint. There is one on each line with `#!`.
    pub fn at_mark(source: &str, arguments: Value) -> Self {
        let mut debugger = Self::launch(&[("main.py", source)], arguments);
        let lines = (1..).zip(source.lines()).filter(|(_, line)| line.contains("#!"));
        debugger.break_at("main.py", lines.map(|(line, _)| json!({ "line": line })).collect());
        debugger.start();
        assert_eq!(debugger.stop()["reason"], "breakpoint");
        debugger
    }

    pub fn start(&mut self) {
        self.request("configurationDone", json!({}));
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_raw(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    fn receive(&mut self) -> Value {
        let message = self.incoming.recv_timeout(PATIENCE);
        let message = message.unwrap_or_else(|error| panic!("{error}, after {:?}", self.events.last()));
        self.events.extend((message["type"] == "event").then(|| message.clone()));
        message
    }

    pub fn next_response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|message| message["type"] == "response").unwrap()
    }

    fn response(&mut self, command: &str, arguments: Value) -> Value {
        self.last_seq += 1;
        let request =
            json!({ "seq": self.last_seq, "type": "request", "command": command, "arguments": arguments });
        self.send_body(&request.to_string());
        let response = self.next_response();
        assert_eq!((&response["request_seq"], &response["command"]), (&request["seq"], &request["command"]));
        response
    }

    /// The body of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.response(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    /// The message of a request that must fail.
    #[track_caller]
    pub fn refusal(&mut self, command: &str, arguments: Value) -> String {
        let response = self.response(command, arguments);
        assert_eq!(response["success"], false, "{response}");
        text(&response["message"])
    }

    /// The body of the next event that `is_wanted`.
    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            while self.passed == self.events.len() {
                self.receive();
            }
            let event = &self.events[self.passed];
            self.passed += 1;
            if is_wanted(event) {
                return event["body"].clone();
            }
            let is_surprise = event["event"] == "stopped" || event["event"] == "terminated";
            assert!(!is_surprise, "did not expect {event}, after {:?}", self.output("stderr"));
        }
    }

    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        self.wait_for(|event| event["event"] == name)
    }

    #[track_caller]
    pub fn run_event(&mut self, kind: &str) -> Value {
        self.wait_for(|event| event["event"] == "ferrule/runEvent" && event["body"]["kind"] == kind)
    }

    #[track_caller]
    pub fn stop(&mut self) -> Value {
        let stop = self.event("stopped");
        self.thread = stop["threadId"].clone();
        stop
    }

    /// All that has come so far.
    pub fn output(&self, category: &str) -> String {
        let bodies = self.events.iter().map(|event| &event["body"]);
        bodies.filter(|body| body["category"] == category).map(|body| text(&body["output"])).collect()
    }

    #[track_caller]
    pub fn break_at(&mut self, file: &str, breakpoints: Value) -> Vec<Value> {
        let source = json!({ "path": self.project.path(file) });
        items(
            &self.request("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints }))["breakpoints"],
        )
    }

    #[track_caller]
    pub fn order(&mut self, command: &str) {
        self.request(command, json!({ "threadId": self.thread }));
    }

    /// Gives the line at which it stops next.
    #[track_caller]
    pub fn go(&mut self, command: &str) -> u64 {
        self.order(command);
        self.stop();
        self.frames()[0]["line"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn walk(&mut self, command: &str, count: usize) -> Vec<u64> {
        (0..count).map(|_| self.go(command)).collect()
    }

    /// Runs to the end with no breakpoints in `main.py`, and gives the exit code.
    #[track_caller]
    pub fn finish(&mut self) -> Value {
        self.break_at("main.py", json!([]));
        self.order("continue");
        self.end()
    }

    #[track_caller]
    pub fn end(&mut self) -> Value {
        let code = self.event("exited")["exitCode"].take();
        self.event("terminated");
        code
    }

    pub fn frames(&mut self) -> Vec<Value> {
        self.frames_of(self.thread.clone())
    }

    pub fn frames_of(&mut self, thread: Value) -> Vec<Value> {
        items(&self.request("stackTrace", json!({ "threadId": thread }))["stackFrames"])
    }

    /// Such as `inner:3 <module>:7`.
    pub fn stack_of(&mut self, thread: Value) -> String {
        let frames = self.frames_of(thread).into_iter();
        Vec::from_iter(frames.map(|frame| format!("{}:{}", text(&frame["name"]), frame["line"]))).join(" ")
    }

    pub fn stack(&mut self) -> String {
        self.stack_of(self.thread.clone())
    }

    pub fn threads(&mut self) -> Vec<Value> {
        items(&self.request("threads", json!({}))["threads"])
    }

    pub fn scopes(&mut self, frame: &Value) -> Vec<Value> {
        items(&self.request("scopes", json!({ "frameId": frame["id"] }))["scopes"])
    }

    /// Follows names from a scope of the top frame.
    #[track_caller]
    pub fn find(&mut self, path: &[&str]) -> Value {
        let frame = self.frames().remove(0);
        let mut choices = self.scopes(&frame);
        for (depth, name) in (1..).zip(path) {
            let found = choices.iter().find(|it| it["name"] == *name).cloned();
            let found = found.unwrap_or_else(|| panic!("no {name} in {choices:?}"));
            if depth == path.len() {
                return found;
            }
            choices = self.children(&found, json!({}));
        }
        panic!("the path is empty")
    }

    pub fn children(&mut self, parent: &Value, mut arguments: Value) -> Vec<Value> {
        arguments["variablesReference"] = parent["variablesReference"].clone();
        items(&self.request("variables", arguments)["variables"])
    }

    pub fn values_in(&mut self, parent: &Value) -> BTreeMap<String, String> {
        self.children(parent, json!({})).iter().map(|it| (text(&it["name"]), text(&it["value"]))).collect()
    }

    /// Such as `a=1 b='x'`, by name.
    #[track_caller]
    pub fn show(&mut self, path: &[&str]) -> String {
        let parent = self.find(path);
        Vec::from_iter(self.values_in(&parent).iter().map(|(name, value)| format!("{name}={value}")))
            .join(" ")
    }

    /// The result in the top frame, or `error: ` and the message.
    pub fn evaluate(&mut self, context: &str, expression: &str) -> String {
        let frame = self.frames()[0]["id"].take();
        let response = self
            .response("evaluate", json!({ "expression": expression, "frameId": frame, "context": context }));
        match response["success"] == true {
            true => text(&response["body"]["result"]),
            false => format!("error: {}", text(&response["message"])),
        }
    }

    pub fn watch(&mut self, expression: &str) -> String {
        self.evaluate("watch", expression)
    }

    /// The arguments of `setVariable`.
    pub fn assignment(&mut self, parent: &[&str], name: &str, value: &str) -> Value {
        json!({ "variablesReference": self.find(parent)["variablesReference"], "name": name, "value": value })
    }

    #[track_caller]
    pub fn set(&mut self, parent: &[&str], name: &str, value: &str) -> String {
        let arguments = self.assignment(parent, name, value);
        text(&self.request("setVariable", arguments)["value"])
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the adapter to end by itself.
    pub fn exit_code(&mut self) -> Option<i32> {
        let end = std::iter::repeat_with(|| self.incoming.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(mpsc::RecvTimeoutError::Disconnected));
        self.adapter.wait().unwrap().code()
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        let _ = self.adapter.kill();
        let _ = self.adapter.wait();
    }
}
