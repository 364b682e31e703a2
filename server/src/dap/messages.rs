//! The protocol's envelopes, and the arguments of its requests as far as they are used.

use std::sync::Mutex;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::lsp::transport;

/// The body of a response, or why the request failed.
pub type Answer = Result<Value, String>;

#[derive(Clone)]
pub struct Request {
    seq: u64,
    pub command: String,
    pub arguments: Value,
}

impl Request {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        let empty = json!({});
        T::deserialize(if self.arguments.is_null() { &empty } else { &self.arguments })
            .map_err(|error| format!("`{}` has bad arguments: {error}", self.command))
    }

    pub fn answer(&self, answer: Answer) {
        let mut response = json!({
            "type": "response", "request_seq": self.seq, "command": self.command, "success": answer.is_ok(),
        });
        match answer {
            Ok(Value::Null) => {}
            Ok(body) => response["body"] = body,
            Err(message) => (response["message"], response["body"]) = (json!(message), json!({})),
        }
        send(response);
    }
}

/// Takes `None` for what is not JSON. Tells the editor what is wrong with anything but a request.
pub fn to_request(message: Option<Value>) -> Option<Request> {
    let mut message = message.filter(Value::is_object).unwrap_or_else(|| json!({}));
    let (seq, command) = (message["seq"].as_u64(), message["command"].as_str().map(str::to_owned));
    match (seq, command) {
        _ if message["type"] == "response" || message["type"] == "event" => {}
        (Some(seq), Some(command)) => {
            return Some(Request { seq, command, arguments: message["arguments"].take() });
        }
        (Some(seq), None) => {
            let request = Request { seq, command: String::new(), arguments: Value::Null };
            request.answer(Err("a request needs a `command`".into()));
        }
        (None, _) => note("Ignored a message that is not a request in JSON with a `seq`."),
    }
    None
}

/// The protocol has optional properties, but hardly any that may be null.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(properties) => {
            properties.retain(|_, value| !value.is_null());
            properties.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn send(mut message: Value) {
    static LAST_SEQ: Mutex<u64> = Mutex::new(0);
    if message["event"] != RUN_EVENT {
        drop_nulls(&mut message);
    }
    let mut seq = LAST_SEQ.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    *seq += 1;
    message["seq"] = json!(*seq);
    transport::send(&message);
}

/// Its body is that of the language server's notification.
pub const RUN_EVENT: &str = "ferrule/runEvent";

pub fn event(name: &str, body: Value) {
    send(json!({ "type": "event", "event": name, "body": body }));
}

pub fn output(category: &str, text: &str) {
    event("output", json!({ "category": category, "output": text }));
}

/// A line from the debugger itself.
pub fn note(line: &str) {
    output("console", &format!("{line}\n"));
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    pub lines_start_at1: Option<bool>,
    pub columns_start_at1: Option<bool>,
    pub path_format: Option<String>,
}

#[derive(Deserialize)]
pub struct Source {
    pub path: Option<String>,
}

#[derive(Deserialize)]
pub struct SetBreakpoints {
    pub source: Source,
    pub breakpoints: Option<Vec<Breakpoint>>,
    /// From clients older than `breakpoints`.
    pub lines: Option<Vec<i64>>,
}

#[derive(Deserialize)]
pub struct SetFunctionBreakpoints {
    pub breakpoints: Vec<Breakpoint>,
}

/// Of a line or of a function.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Breakpoint {
    pub line: Option<i64>,
    pub name: Option<String>,
    pub condition: Option<String>,
    pub hit_condition: Option<String>,
    pub log_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetExceptionBreakpoints {
    pub filters: Option<Vec<String>>,
    pub filter_options: Option<Vec<FilterOption>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FilterOption {
    pub filter_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BreakpointLocations {
    pub source: Source,
    pub line: i64,
    pub end_line: Option<i64>,
}

/// Of the requests that are about one thread.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OnThread {
    pub thread_id: Option<i64>,
    pub start_frame: Option<usize>,
    pub levels: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scopes {
    pub frame_id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Variables {
    pub variables_reference: i64,
    pub filter: Option<String>,
    pub start: Option<usize>,
    pub count: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetVariable {
    pub variables_reference: i64,
    pub name: String,
    pub value: String,
}

/// Of `setExpression` too, which has a `value`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluate {
    pub expression: String,
    pub frame_id: Option<i64>,
    pub context: Option<String>,
    pub value: Option<String>,
}
