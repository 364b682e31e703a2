//! Tells the editor about a run: by `ferrule/runEvent` if it has a terminal for runs, else in its log.

use std::collections::BTreeMap;

use ferrule_vm::profiling::Profile;
use lsp_types::notification::{LogMessage, Notification};
use lsp_types::{LogMessageParams, MessageType, Url};
use serde::Serialize;
use serde_json::{Value, json};

use super::transport;
use crate::run::panel::Frame;
use crate::run::pins::{self, Pin};

/// A line that grows past this is logged in parts.
const LONGEST_LOG_LINE: usize = 4096;

enum RunEvent {}

impl Notification for RunEvent {
    type Params = Value;
    const METHOD: &'static str = "ferrule/runEvent";
}

enum Profiled {}

impl Notification for Profiled {
    type Params = Value;
    const METHOD: &'static str = "ferrule/profile";
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "started", rename_all = "camelCase")]
pub struct Started {
    pub uri: Url,
    /// The script's name in tracebacks.
    pub script: String,
    pub board_title: &'static str,
    /// Where the relative paths in tracebacks start, and unless the board is `hosted` the absolute ones.
    pub folder: String,
    pub hosted: bool,
}

pub enum Ending {
    Exited(u8),
    Stopped,
    /// The child process died with no last word.
    Lost,
}

pub struct Audience {
    has_terminal: bool,
    tell: fn(Value),
    run: Started,
    pins: Vec<Pin>,
    /// A log shows each message as a line, so output waits here for its line break.
    unfinished_line: String,
}

impl Audience {
    pub fn new(has_terminal: bool, run: Started) -> Self {
        Self { has_terminal, ..Self::through(transport::notify::<RunEvent>, run) }
    }

    /// For an editor that has a terminal for runs, and gets the events in another protocol.
    pub fn through(tell: fn(Value), run: Started) -> Self {
        Self { has_terminal: true, tell, run, pins: Vec::new(), unfinished_line: String::new() }
    }

    pub fn started(&self) {
        if self.has_terminal {
            (self.tell)(json!(self.run));
        } else {
            log(MessageType::INFO, format!("Running {} on {}", self.run.script, self.run.board_title));
        }
    }

    pub fn output(&mut self, stderr: bool, text: &str) {
        if self.has_terminal {
            let stream = if stderr { "stderr" } else { "stdout" };
            return (self.tell)(json!({ "kind": "output", "stream": stream, "text": text }));
        }
        self.unfinished_line.push_str(text);
        if let Some((lines, rest)) = self.unfinished_line.rsplit_once('\n') {
            log(if stderr { MessageType::ERROR } else { MessageType::INFO }, lines.to_owned());
            self.unfinished_line = rest.to_owned();
        }
        if self.unfinished_line.len() > LONGEST_LOG_LINE {
            self.finish_line();
        }
    }

    pub fn pins(&mut self, pins: Vec<Pin>) {
        if self.has_terminal {
            (self.tell)(json!({ "kind": "pins", "pins": pins }));
        }
        self.pins = pins;
    }

    pub fn board(&self, frame: &Frame) {
        if self.has_terminal {
            (self.tell)(board_event(frame));
        }
    }

    /// `files` has the URIs of the profile's files, by their names.
    pub fn profile(&mut self, profile: &Profile, files: &BTreeMap<&str, Url>, table: &str) {
        transport::notify::<Profiled>(json!({ "uri": self.run.uri, "files": files, "profile": profile }));
        self.output(false, &format!("\n{table}"));
    }

    /// Tells whether the editor can answer.
    pub fn ask_for_input(&mut self) -> bool {
        if self.has_terminal {
            (self.tell)(json!({ "kind": "reading" }));
        } else {
            self.finish_line();
            log(MessageType::WARNING, "This editor cannot give a program input: use `ferrule run`.".into());
        }
        self.has_terminal
    }

    pub fn ended(&mut self, ending: Ending) {
        let (exit_code, mut summary) = match ending {
            Ending::Exited(0) => (Some(0), "Finished.".to_owned()),
            Ending::Exited(code) => (Some(code), format!("Ended with exit code {code}.")),
            Ending::Stopped => (None, "Stopped.".to_owned()),
            Ending::Lost => (None, "The program's process died. The server's log may say why.".to_owned()),
        };
        if !self.pins.is_empty() {
            summary = format!("{summary} {}", pins::describe(&self.pins));
        }
        if self.has_terminal {
            (self.tell)(json!({ "kind": "ended", "exitCode": exit_code, "summary": summary }));
        } else {
            self.finish_line();
            log(MessageType::INFO, summary);
        }
    }

    fn finish_line(&mut self) {
        if !self.unfinished_line.is_empty() {
            log(MessageType::INFO, std::mem::take(&mut self.unfinished_line));
        }
    }
}

pub fn board_event(frame: &Frame) -> Value {
    let mut event = json!(frame);
    event["kind"] = json!("board");
    event
}

fn log(typ: MessageType, message: String) {
    transport::notify::<LogMessage>(LogMessageParams { typ, message });
}
