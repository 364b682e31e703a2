//! The protocol's methods. Each one only queues its work: see [`Workspace`].

use std::sync::OnceLock;

use ferrule_boards::{BOARDS, Board};
use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::*;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::{Client, LanguageServer};

use super::features;
use super::run::{self, Runner};
use super::workspace::Workspace;
use super::{bytecode, convert};
use crate::config;
use crate::position::Unit;
use crate::run::protocol::RunInput;

pub const BOARDS_METHOD: &str = "ferrule/boards";

pub struct Backend {
    client: Client,
    workspace: Workspace,
    runner: Runner,
    editor: OnceLock<EditorFeatures>,
}

/// What the editor said that it can do.
#[derive(Clone, Copy, Default)]
struct EditorFeatures {
    utf8: bool,
    watches_files: bool,
    markdown: bool,
    nested_symbols: bool,
}

impl EditorFeatures {
    fn of(offered: &ClientCapabilities) -> Self {
        let encodings = offered.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let watching = offered.workspace.as_ref().and_then(|it| it.did_change_watched_files);
        let documents = offered.text_document.as_ref();
        let formats = documents.and_then(|it| it.hover.as_ref()?.content_format.as_ref());
        let nesting =
            documents.and_then(|it| it.document_symbol.as_ref()?.hierarchical_document_symbol_support);
        Self {
            markdown: formats.is_some_and(|it| it.contains(&MarkupKind::Markdown)),
            nested_symbols: nesting.unwrap_or(false),
            utf8: encodings.is_some_and(|it| it.contains(&PositionEncodingKind::UTF8)),
            watches_files: watching.and_then(|it| it.dynamic_registration).unwrap_or(false),
        }
    }
}

#[derive(Deserialize)]
pub struct BoardsParams {
    uri: Option<Url>,
}

impl Backend {
    pub fn new(client: Client, board_flag: Option<&'static Board>) -> Self {
        let workspace = Workspace::spawn(board_flag);
        Self { client, runner: Runner::spawn(workspace.clone()), workspace, editor: OnceLock::new() }
    }

    /// Every board, and the one in force for a document or else for the workspace.
    pub async fn boards(&self, params: BoardsParams) -> Result<Value> {
        let path = params.uri.as_ref().and_then(convert::path);
        let project = self.workspace.ask(move |state| state.project_at(path.as_deref())).await?;
        let boards: Vec<_> = BOARDS.iter().map(|it| json!({ "name": it.name, "title": it.title })).collect();
        Ok(json!({ "current": project.board.name, "boards": boards }))
    }

    pub async fn bytecode(&self, params: bytecode::Params) -> Result<Option<bytecode::Answer>> {
        self.workspace.compute(params.uri, bytecode::list).await
    }

    pub async fn run_input(&self, input: RunInput) {
        self.runner.send_input(input);
    }

    fn editor(&self) -> EditorFeatures {
        self.editor.get().copied().unwrap_or_default()
    }
}

fn capabilities(encoding: PositionEncodingKind) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        position_encoding: Some(encoding),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: run::COMMANDS.map(String::from).into(),
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

fn folder_paths(folders: &[WorkspaceFolder]) -> Vec<std::path::PathBuf> {
    folders.iter().filter_map(|folder| convert::path(&folder.uri)).collect()
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let editor = self.editor.get_or_init(|| EditorFeatures::of(&params.capabilities));
        self.runner.adapt_to(&params.capabilities);
        let (unit, encoding) = match editor.utf8 {
            true => (Unit::Utf8, PositionEncodingKind::UTF8),
            false => (Unit::Utf16, PositionEncodingKind::UTF16),
        };
        let folders = match &params.workspace_folders {
            Some(folders) => folder_paths(folders),
            None => params.root_uri.iter().filter_map(convert::path).collect(),
        };
        self.workspace.update(move |state| {
            state.set_unit(unit);
            state.change_folders(folders, &[]);
            state.configure(&params.initialization_options.unwrap_or_default());
        });
        let server_info =
            ServerInfo { name: "ferrule".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: capabilities(encoding), server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        if !self.editor().watches_files {
            return;
        }
        let names = config::FILE_NAMES.into_iter().chain(["*.py", "*.mpy"]);
        let watchers: Vec<_> = names.map(|name| json!({ "globPattern": format!("**/{name}") })).collect();
        let registration = Registration {
            id: "ferrule-files".into(),
            method: DidChangeWatchedFiles::METHOD.into(),
            register_options: Some(json!({ "watchers": watchers })),
        };
        if let Err(error) = self.client.register_capability(vec![registration]).await {
            tracing::warn!("the editor will not watch files: {error}");
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let markdown = self.editor().markdown;
        self.workspace
            .query(&text_document.uri, move |db, view| features::hover(db, view, position, markdown))
            .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.workspace
            .query(&text_document.uri, move |db, view| features::definition(db, view, position))
            .await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let nested = self.editor().nested_symbols;
        self.workspace
            .query(&params.text_document.uri, move |db, view| features::symbols(db, view, nested))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(self.workspace.document(params.text_document.uri).await?.map(|view| vec![run::lens(view.uri)]))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.runner.execute(params).await
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        // Editors also send this with other tools' settings, or with none.
        if let Some(settings) = params.settings.get("ferrule").cloned() {
            self.workspace.update(move |state| state.configure(&settings));
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (folder_paths(&params.event.added), folder_paths(&params.event.removed));
        self.workspace.update(move |state| state.change_folders(added, &removed));
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.workspace.update(|state| state.disk_changed());
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.workspace.update(move |state| state.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.workspace.update(move |state| state.edit(&uri, version, &params.content_changes));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.workspace.update(move |state| state.save(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.workspace.update(move |state| state.close(params.text_document.uri));
    }
}
