//! The arguments of `launch`, and the run that they ask for.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use ferrule_analysis::normalize;
use ferrule_boards::Board;
use ferrule_vm::{NativeCode, RunOptions};
use lsp_types::Url;
use serde::Deserialize;
use serde_json::Value;

use super::sources::to_path;
use crate::config::{self, Project};
use crate::lsp::run_events::Started;
use crate::run::files::Files;
use crate::run::{MemoryArgs, parse_heap, parse_time};
use crate::source;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    program: Option<String>,
    cwd: Option<String>,
    workspace: Option<String>,
    args: Option<Vec<String>>,
    board: Option<String>,
    stop_on_entry: Option<bool>,
    no_debug: Option<bool>,
    /// This and `for` are texts as on the command line, or numbers.
    heap: Option<Value>,
    #[serde(rename = "for")]
    time_limit: Option<Value>,
    fast: Option<bool>,
    ticks_near_wrap: Option<bool>,
    flash: Option<String>,
    net: Option<bool>,
}

pub struct Launch {
    pub program: PathBuf,
    pub source: Vec<u8>,
    pub options: RunOptions,
    pub files: Files,
    pub project: Project,
    pub working_folder: PathBuf,
    pub stops_on_entry: bool,
    pub is_watched: bool,
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Arguments {
    pub fn prepare(&self, board_flag: Option<&'static Board>) -> anyhow::Result<Launch> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let program = to_path(&given(&self.program).context("`launch` needs a `program`: the file to run")?);
        let cwd = given(&self.cwd).map(|cwd| std::path::absolute(to_path(&cwd))).transpose()?;
        let program = normalize(&std::path::absolute(cwd.clone().unwrap_or_default().join(program))?);
        let folder = program.parent().unwrap_or(&program).to_owned();
        ensure!(
            program.extension().is_none_or(|extension| extension != "lua"),
            "the debugger is for MicroPython: run {} with `ferrule run`",
            program.display()
        );
        let source = source::read(&program).with_context(|| format!("cannot run {}", program.display()))?;
        let working_folder = normalize(&cwd.unwrap_or(folder.clone()));
        ensure!(working_folder.is_dir(), "`cwd` is not a folder: {}", working_folder.display());

        let chosen = given(&self.board).map(|name| config::board_named(&name)).transpose();
        let workspace = given(&self.workspace).map(|it| normalize(&to_path(&it)));
        let root = folder.ancestors().find(|it| Some(*it) == workspace.as_deref()).unwrap_or(&folder);
        let project = config::project_in(&folder, root, chosen.map_err(anyhow::Error::msg)?.or(board_flag))?;
        let heap = self.heap.as_ref().map(|heap| parse_heap(&text_of(heap))).transpose();
        let time_limit = self.time_limit.as_ref().map(|time| parse_time(&text_of(time))).transpose();
        let time_limit = time_limit.map_err(|error| anyhow!("`for`: {error}"))?;
        let memory = MemoryArgs {
            heap: heap.map_err(|error| anyhow!("`heap`: {error}"))?,
            flash: given(&self.flash).map(|flash| working_folder.join(flash)),
            net: self.net == Some(true),
        };
        let files = memory.files(&project, working_folder.clone())?;
        let (script_name, is_watched) = (files.name_of(&program), self.no_debug != Some(true));
        let options = RunOptions {
            board: project.board,
            argv: [script_name.clone()].into_iter().chain(self.args.iter().flatten().cloned()).collect(),
            script_name,
            search_path: files.search_path(&folder),
            heap_bytes: memory.heap_bytes(project.board),
            fast: self.fast == Some(true) || time_limit.is_some(),
            time_limit,
            ticks_near_wrap: self.ticks_near_wrap == Some(true),
            collect_always: false,
            native_code: NativeCode::default(),
            parts: project.parts.clone(),
        };
        let stops_on_entry = is_watched && self.stop_on_entry == Some(true);
        Ok(Launch { program, source, options, files, project, working_folder, stops_on_entry, is_watched })
    }
}

impl Launch {
    pub fn started(&self) -> Started {
        Started {
            uri: Url::from_file_path(&self.program).expect("the path is absolute"),
            script: self.options.script_name.clone(),
            board_title: self.project.board.title,
            folder: self.files.disk.base().to_string_lossy().into_owned(),
            hosted: self.project.board.hosted,
        }
    }
}
