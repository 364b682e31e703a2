//! The protocol's methods. Each one only queues its work: see [`Workspace`].

use std::sync::{Mutex, PoisonError};

use ferrule_analysis::Refusal;
use ferrule_boards::{BOARDS, Board};
use lsp_types::*;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::{Client, LanguageServer};

use super::editor::Editor;
use super::features::{
    Answer, Context, actions, calls, completion, hints, hover, lenses, navigation, rename, signature,
    structure, symbols, tokens,
};
use super::run::Runner;
use super::workspace::Workspace;
use super::{bytecode, capabilities, convert, install};
use crate::run::protocol::RunInput;

pub const BOARDS_METHOD: &str = "ferrule/boards";

pub struct Backend {
    editor: Editor,
    workspace: Workspace,
    runner: Runner,
    /// Where the newest list of completions is for, which saves saying so in each of its items.
    last_completion: Mutex<Option<TextDocumentPositionParams>>,
}

#[derive(Deserialize)]
pub struct BoardsParams {
    uri: Option<Url>,
}

impl Backend {
    pub fn new(client: Client, board_flag: Option<&'static Board>) -> Self {
        let editor = Editor::new(client);
        let workspace = Workspace::spawn(editor.clone(), board_flag);
        Self {
            editor,
            runner: Runner::spawn(workspace.clone()),
            workspace,
            last_completion: Mutex::default(),
        }
    }

    /// Every board, and the one in force for a document or else for the workspace.
    pub async fn boards(&self, params: BoardsParams) -> Result<Value> {
        let path = params.uri.as_ref().and_then(convert::path);
        let project = self.workspace.ask(move |state| state.project_at(path.as_deref())).await?;
        let boards: Vec<_> = BOARDS
            .iter()
            .map(|it| {
                let (starter, lua) = (crate::starter::program(it), crate::starter::lua_program(it));
                json!({ "name": it.name, "title": it.title, "starter": starter, "luaStarter": lua })
            })
            .collect();
        Ok(json!({ "current": project.board.name, "boards": boards }))
    }

    pub async fn bytecode(&self, params: bytecode::Params) -> Result<Option<bytecode::Answer>> {
        self.workspace.compute(params.uri, bytecode::list).await
    }

    pub async fn run_input(&self, input: RunInput) {
        self.runner.send_input(input);
    }

    async fn at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        feature: impl Fn(&Context, Position) -> Answer<T> + Clone + Send + 'static,
    ) -> Result<Option<T>> {
        self.workspace.query(&place.text_document.uri, move |cx| feature(cx, place.position)).await
    }
}

fn folder_paths(folders: &[WorkspaceFolder]) -> Vec<std::path::PathBuf> {
    folders.iter().filter_map(|folder| convert::path(&folder.uri)).collect()
}

fn unless_refused<T>(answer: Option<std::result::Result<T, Refusal>>) -> Result<Option<T>> {
    answer.transpose().map_err(|Refusal(reason)| convert::request_failed(format!("Cannot rename: {reason}")))
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let capabilities = capabilities::offered_to(self.editor.introduce(&params.capabilities));
        self.runner.adapt_to(&params.capabilities);
        let folders = match &params.workspace_folders {
            Some(folders) => folder_paths(folders),
            None => params.root_uri.iter().filter_map(convert::path).collect(),
        };
        self.workspace.update(move |state| {
            state.change_folders(folders, &[]);
            state.configure(&params.initialization_options.unwrap_or_default());
        });
        let server_info =
            ServerInfo { name: "ferrule".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.editor.watch_files().await;
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items = self.workspace.pull(params.text_document.uri).await?;
        let report = RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: FullDocumentDiagnosticReport { result_id: None, items },
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let place = params.text_document_position;
        *self.last_completion.lock().unwrap_or_else(PoisonError::into_inner) = Some(place.clone());
        let trigger = params.context.and_then(|it| it.trigger_character);
        self.at(place, move |cx, position| completion::complete(cx, position, trigger.as_deref())).await
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        let last = self.last_completion.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let Some(TextDocumentPositionParams { text_document, position }) = last else { return Ok(item) };
        let bare = item.clone();
        let resolved =
            self.workspace.query(&text_document.uri, move |cx| completion::resolve(cx, position, bare));
        Ok(resolved.await?.unwrap_or(item))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.at(params.text_document_position_params, hover::hover).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.at(params.text_document_position_params, signature::help).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.at(params.text_document_position_params, navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let declarations = params.context.include_declaration;
        self.workspace
            .search(&text_document.uri, move |cx| navigation::references(cx, position, declarations))
            .await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.at(params.text_document_position_params, navigation::highlights).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        unless_refused(self.at(params, rename::prepare).await?)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let rename = move |cx: &Context| rename::rename(cx, position, &params.new_name);
        unless_refused(self.workspace.search(&text_document.uri, rename).await?)
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.workspace.query(&params.text_document.uri, symbols::in_document).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        let found = self.workspace.ask(move |state| {
            let open = state.views();
            state
                .index
                .when_ready(state.roots(), move |catalogs| symbols::search(&params.query, catalogs, &open))
        });
        found.await?.await.map(Some).map_err(|_| Error::internal_error())
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.at(params.text_document_position_params, calls::prepare).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        let (uri, position) = calls::place(params.item);
        self.workspace.search(&uri, move |cx| calls::incoming(cx, position)).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        let (uri, position) = calls::place(params.item);
        self.workspace.search(&uri, move |cx| calls::outgoing(cx, position)).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        Ok(self
            .workspace
            .query(&params.text_document.uri, |cx| tokens::tokens(cx, None))
            .await?
            .map(Into::into))
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let range = Some(params.range);
        Ok(self
            .workspace
            .query(&params.text_document.uri, move |cx| tokens::tokens(cx, range))
            .await?
            .map(Into::into))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.workspace.query(&params.text_document.uri, move |cx| hints::hints(cx, params.range)).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.workspace.query(&params.text_document.uri, structure::folds).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.workspace
            .query(&params.text_document.uri, move |cx| structure::selections(cx, &params.positions))
            .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let fixes =
            move |cx: &Context| actions::quick_fixes(cx, params.range, params.context.only.as_deref());
        self.workspace.query(&params.text_document.uri, fixes).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.workspace.query(&params.text_document.uri, lenses::lenses).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        if params.command == install::COMMAND {
            return install::execute(params.arguments, &self.workspace, &self.editor).await;
        }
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

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths: Vec<_> = params.changes.iter().filter_map(|change| convert::path(&change.uri)).collect();
        self.workspace.update(move |state| state.disk_changed(Some(&paths)));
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
