//! `ferrule.run` and `ferrule.stop`: one program at a time, in a child process.
//!
//! A thread of its own owns the run, so that neither analysis nor the program can hold up a stop.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc;

use ferrule_analysis::Language;
use ferrule_vm::profiling::Profile;
use lsp_types::{
    ClientCapabilities, CodeLens, Command, Diagnostic, DiagnosticSeverity, ExecuteCommandParams,
    NumberOrString, Range, Url,
};
use serde_json::{Value, json};
use text_size::{TextRange, TextSize};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

use super::convert::request_failed;
use super::lane::Lane;
use super::run_events::{Audience, Started};
use super::run_process::{Finding, Process};
use super::state::View;
use super::workspace::Workspace;
use crate::position;
use crate::run::files::Files;
use crate::run::profile::{self, table};
use crate::run::protocol::{Job, RunInput, Uncaught};

const RUN_COMMAND: &str = "ferrule.run";
const STOP_COMMAND: &str = "ferrule.stop";
pub const COMMANDS: [&str; 2] = [RUN_COMMAND, STOP_COMMAND];
pub const INPUT_METHOD: &str = "ferrule/runInput";

pub struct Runner {
    lane: Lane<Runs>,
    workspace: Workspace,
}

struct Runs {
    workspace: Workspace,
    has_terminal: bool,
    process: Option<Process>,
}

impl Runner {
    pub fn spawn(workspace: Workspace) -> Self {
        let runs = Runs { workspace: workspace.clone(), has_terminal: false, process: None };
        Self { lane: Lane::spawn("run", |_| runs, |_| {}), workspace }
    }

    pub fn adapt_to(&self, editor: &ClientCapabilities) {
        let has_terminal = editor.experimental.as_ref().is_some_and(|it| it["ferruleRunTerminal"] == true);
        self.lane.queue(move |runs| runs.has_terminal = has_terminal);
    }

    /// Answers once the program has started, or has been stopped.
    pub async fn execute(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let (reply, answer) = oneshot::channel();
        match params.command.as_str() {
            RUN_COMMAND => {
                let uri = params.arguments.first().and_then(|uri| Url::parse(uri.as_str()?).ok());
                let uri = uri.ok_or_else(|| Error::invalid_params("`ferrule.run` takes a document's URI"))?;
                let profile = params.arguments.get(1).is_some_and(|options| options["profile"] == true);
                // Both are queued now: the run sees just the edits before it, and a later stop finds it.
                let (send_views, views) = mpsc::channel();
                self.workspace
                    .update(move |state| drop(send_views.send((state.views(), state.settings.network))));
                self.lane.queue(move |runs| {
                    drop(reply.send(runs.start(&uri, profile, views.recv().unwrap_or_default())))
                });
            }
            STOP_COMMAND => self.lane.queue(move |runs| {
                runs.process = None;
                let _ = reply.send(Ok(()));
            }),
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        }
        answer.await.map_err(|_| Error::internal_error())?.map(|()| None)
    }

    pub fn send_input(&self, input: RunInput) {
        self.lane.queue(move |runs| {
            if let Some(process) = &runs.process {
                process.send(&input);
            }
        });
    }
}

/// "Run", above a document's first line.
pub fn lens(uri: Url) -> CodeLens {
    let title = "Run on the simulated board".into();
    let command = Command { title, command: RUN_COMMAND.into(), arguments: Some(vec![json!(uri)]) };
    CodeLens { range: Range::default(), command: Some(command), data: None }
}

impl Runs {
    fn start(&mut self, uri: &Url, profile: bool, (views, network): (Vec<View>, bool)) -> Result<()> {
        let script = views.iter().find(|view| view.uri == *uri).cloned();
        let script = script.ok_or_else(|| Error::invalid_params(format!("open {uri} to run it")))?;
        // A run tells the language by the name.
        let untitled = match script.language {
            Language::Lua if Language::of(Path::new(uri.path())) != Language::Lua => {
                format!("{}.lua", uri.path())
            }
            _ => uri.path().to_owned(),
        };
        if profile {
            profile::check_language(Path::new(&untitled))
                .map_err(|error| request_failed(error.to_string()))?;
        }
        self.process = None;
        for view in &views {
            self.workspace.clear_added(view.uri.clone());
        }

        let project = &script.project;
        let folder = script.path.as_deref().and_then(Path::parent).unwrap_or(&project.root).to_owned();
        let files = Files::new(project, folder.clone());
        let script_name = script.path.as_ref().map_or(untitled, |path| files.name_of(path));
        let text = |view: &View| String::from(&view.text.rope);
        let job = Job {
            board: project.board.name.into(),
            root: project.root.clone(),
            folder,
            script_name: script_name.clone(),
            source: text(&script),
            network,
            profile,
            parts: project.parts.clone(),
            buffers: views.iter().filter_map(|view| Some((view.path.clone()?, text(view)))).collect(),
        };
        let started = Started {
            uri: uri.clone(),
            script: script_name.clone(),
            board_title: project.board.title,
            folder: files.disk.base().to_string_lossy().into_owned(),
            hosted: project.board.hosted,
        };
        let sources = Sources { files, script_name, script, views };
        let workspace = self.workspace.clone();
        let mark = move |finding, audience: &mut Audience| match finding {
            Finding::Uncaught(uncaught) => sources.mark(&uncaught, &workspace),
            Finding::Profile(profile) => sources.show_profile(&profile, audience),
        };
        let process = Process::start(&job, Audience::new(self.has_terminal, started), mark)
            .map_err(|error| request_failed(format!("cannot start the program: {error}")))?;
        self.process = Some(process);
        Ok(())
    }
}

/// The open documents as they were when a run began.
struct Sources {
    files: Files,
    script_name: String,
    script: View,
    views: Vec<View>,
}

impl Sources {
    /// Puts a diagnostic on the innermost line of the traceback that is in an open document.
    fn mark(&self, Uncaught { frames, message }: &Uncaught, workspace: &Workspace) {
        // The user asked for that one.
        if message.starts_with("KeyboardInterrupt") {
            return;
        }
        let mut innermost_first = frames.iter().rev().enumerate();
        let found =
            innermost_first.find_map(|(depth, (file, line))| Some((depth, self.view_of(file)?, *line)));
        let Some((depth, view, line)) = found else { return };
        let message = match frames.last() {
            Some((file, line)) if depth > 0 => format!("{message} (raised in {file}, line {line})"),
            _ => message.clone(),
        };
        let diagnostic = Diagnostic {
            range: code_on_line(view, line),
            severity: Some(DiagnosticSeverity::ERROR),
            code: Some(NumberOrString::String("uncaught-exception".into())),
            source: Some("ferrule".into()),
            message,
            ..Default::default()
        };
        workspace.add_until_edit(view.uri.clone(), view.version, diagnostic);
    }

    fn show_profile(&self, profile: &Profile, audience: &mut Audience) {
        let path = |file: &str| self.files.disk.locate(file).filter(|path| path.is_file());
        let uri = |file| match self.view_of(file) {
            Some(view) => Some(view.uri.clone()),
            None => Url::from_file_path(ferrule_analysis::normalize(&path(file)?)).ok(),
        };
        let text = |file: &str| match self.view_of(file) {
            Some(view) => Some(String::from(&view.text.rope)),
            None => String::from_utf8(crate::source::read(&path(file)?).ok()?).ok(),
        };
        let names = BTreeSet::from_iter(profile.lines.iter().map(|line| line.at.file.as_str()));
        let files = names.into_iter().filter_map(|file| Some((file, uri(file)?))).collect();
        audience.profile(profile, &files, &table::render(profile, text));
    }

    fn view_of(&self, file: &str) -> Option<&View> {
        if file == self.script_name {
            return Some(&self.script);
        }
        let path = ferrule_analysis::normalize(&self.files.disk.locate(file)?);
        self.views.iter().find(|view| view.path.as_ref() == Some(&path))
    }
}

/// A line, counted from 1, without its indentation.
fn code_on_line(view: &View, line: u32) -> Range {
    let rope = &view.text.rope;
    let line = (line as usize).clamp(1, rope.len_lines()) - 1;
    let indent = rope.line(line).chars().take_while(|c| matches!(c, ' ' | '\t')).count();
    let [start, end] = [rope.line_to_char(line) + indent, position::line_end(rope, line)]
        .map(|index| TextSize::new(rope.char_to_byte(index) as u32));
    view.text.range(TextRange::new(start, end))
}
