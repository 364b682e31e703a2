//! What the language server and a run's child process say to each other: one JSON value a line.
//!
//! The server sends a [`Job`], then any number of [`RunInput`]s. The child answers with [`Report`]s. Pipes
//! work alike on every system, which signals do not.

use std::io::BufRead;
use std::path::PathBuf;

use ferrule_machine::{Input, PartInput};
use ferrule_vm::profiling::Profile;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::inbox::Inbox;
use super::panel::Frame;
use super::pins::Pin;

#[derive(Deserialize, Serialize)]
pub struct Job {
    pub board: String,
    pub root: PathBuf,
    /// The script's folder.
    pub folder: PathBuf,
    pub script_name: String,
    pub source: String,
    pub network: bool,
    pub profile: bool,
    pub parts: Vec<ferrule_machine::PartSpec>,
    /// The editor's other open files, so that imports see unsaved changes too.
    pub buffers: FxHashMap<PathBuf, String>,
}

/// Editors send these as they are, in `ferrule/runInput`.
#[derive(Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum RunInput {
    Text {
        text: String,
    },
    End,
    Interrupt,
    /// Ends the run in good order, so that its profile is not lost.
    Stop,
    Part {
        input: PartInput,
    },
}

impl RunInput {
    pub fn deliver(self, inbox: &Inbox, has_parts: bool) {
        match self {
            Self::Text { text } => inbox.deliver(Input::Bytes(text.into_bytes())),
            Self::End => inbox.deliver(Input::End),
            Self::Interrupt => inbox.deliver(Input::Interrupted),
            Self::Stop => inbox.end_run(),
            Self::Part { input } if has_parts => inbox.deliver_to_part(input),
            // The VM would never take it, so it would cut every sleep short.
            Self::Part { .. } => {}
        }
    }
}

#[derive(Deserialize, Serialize)]
pub enum Report {
    Output {
        stderr: bool,
        text: String,
    },
    Pins(Vec<Pin>),
    Board(Frame),
    /// The program waits for input.
    Reading,
    /// Just before `Ended`.
    Profile(Box<Profile>),
    Ended {
        exit_code: u8,
        uncaught: Option<Uncaught>,
    },
}

#[derive(Deserialize, Serialize)]
pub struct Uncaught {
    /// Files and lines, outermost first.
    pub frames: Vec<(String, u32)>,
    pub message: String,
}

pub fn encode(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// `None` once the other side has gone, even in the middle of a line.
pub fn receive<T: DeserializeOwned>(pipe: &mut impl BufRead) -> Option<T> {
    let mut line = String::new();
    pipe.read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}
