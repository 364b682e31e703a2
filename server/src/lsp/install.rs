//! The command `ferrule.install`, and the quick fix that offers it.

use lsp_types::{CodeAction, CodeActionKind, Command, Diagnostic, MessageType, Url};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::convert::{self, request_failed};
use super::editor::Editor;
use super::workspace::Workspace;
use crate::install::{DEFAULT_INDEX, install};

pub const COMMAND: &str = "ferrule.install";

/// A document of the project, a package, and perhaps an index.
#[derive(Deserialize)]
struct Arguments(Url, String, #[serde(default)] Option<String>);

/// It is never the preferred one, which editors may apply without showing it.
pub fn quick_fix(uri: &Url, package: &str, diagnostic: Diagnostic) -> CodeAction {
    let title = format!("Install `{package}` from micropython-lib into lib/");
    let arguments = Some(vec![json!(uri), json!(package)]);
    CodeAction {
        command: Some(Command { title: title.clone(), command: COMMAND.into(), arguments }),
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic]),
        ..Default::default()
    }
}

pub async fn execute(arguments: Vec<Value>, workspace: &Workspace, editor: &Editor) -> Result<Option<Value>> {
    let Arguments(uri, package, index) = serde_json::from_value(arguments.into()).map_err(|_| {
        Error::invalid_params(format!("`{COMMAND}` takes a document's URI and a package's name"))
    })?;
    let path =
        convert::path(&uri).ok_or_else(|| request_failed("Save the file in a folder first".to_owned()))?;
    let root = workspace.ask(move |state| state.project_at(Some(&path))).await?.root;
    let work = move || install(&package, index.as_deref().unwrap_or(DEFAULT_INDEX), &root);
    let installed = tokio::task::spawn_blocking(work).await.map_err(|_| Error::internal_error())?;
    let installed = installed.map_err(|error| request_failed(format!("{error:#}")))?;
    // Not every editor watches files.
    workspace.update(|state| state.disk_changed(None));
    editor.client.show_message(MessageType::INFO, installed.summary).await;
    Ok(None)
}
