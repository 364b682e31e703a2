//! The editor at the other end: what it can do, and the requests that any thread may send it.

use std::sync::{Arc, OnceLock};

use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, Request, SemanticTokensRefresh, WorkspaceDiagnosticRefresh,
};
use lsp_types::{ClientCapabilities, MarkupKind, PositionEncodingKind, Registration, WatchKind};
use serde_json::json;
use tokio::runtime::Handle;
use tower_lsp::Client;

use crate::config;
use crate::position::Unit;

/// What the editor said that it can do.
#[derive(Clone, Copy, Default)]
pub struct Abilities {
    utf8: bool,
    pub watches_files: bool,
    pub markdown_hover: bool,
    pub markdown_completion: bool,
    pub markdown_signature: bool,
    pub nested_symbols: bool,
    pub versioned_edits: bool,
    pub progress: bool,
    /// An editor that cannot be told to pull again would miss what changes in other files, so it is pushed to.
    pub pulls_diagnostics: bool,
    refreshes_tokens: bool,
    refreshes_hints: bool,
    refreshes_lenses: bool,
}

impl Abilities {
    pub fn unit(&self) -> Unit {
        if self.utf8 { Unit::Utf8 } else { Unit::Utf16 }
    }

    fn of(offered: &ClientCapabilities) -> Self {
        let general = offered.general.clone().unwrap_or_default();
        let workspace = offered.workspace.clone().unwrap_or_default();
        let document = offered.text_document.clone().unwrap_or_default();
        let markdown = |formats: Option<Vec<_>>| formats.is_some_and(|it| it.contains(&MarkupKind::Markdown));
        let yes = |flag: Option<bool>| flag == Some(true);
        Self {
            utf8: general.position_encodings.is_some_and(|it| it.contains(&PositionEncodingKind::UTF8)),
            watches_files: yes(workspace.did_change_watched_files.and_then(|it| it.dynamic_registration)),
            markdown_hover: markdown(document.hover.and_then(|it| it.content_format)),
            markdown_completion: markdown(
                document.completion.and_then(|it| it.completion_item?.documentation_format),
            ),
            markdown_signature: markdown(
                document.signature_help.and_then(|it| it.signature_information?.documentation_format),
            ),
            nested_symbols: yes(document
                .document_symbol
                .and_then(|it| it.hierarchical_document_symbol_support)),
            versioned_edits: yes(workspace.workspace_edit.and_then(|it| it.document_changes)),
            progress: yes(offered.window.as_ref().and_then(|it| it.work_done_progress)),
            pulls_diagnostics: document.diagnostic.is_some()
                && yes(workspace.diagnostic.and_then(|it| it.refresh_support)),
            refreshes_tokens: yes(workspace.semantic_tokens.and_then(|it| it.refresh_support)),
            refreshes_hints: yes(workspace.inlay_hint.and_then(|it| it.refresh_support)),
            refreshes_lenses: yes(workspace.code_lens.and_then(|it| it.refresh_support)),
        }
    }
}

#[derive(Clone)]
pub struct Editor {
    pub client: Client,
    pub runtime: Handle,
    abilities: Arc<OnceLock<Abilities>>,
}

impl Editor {
    pub fn new(client: Client) -> Self {
        Self { client, runtime: Handle::current(), abilities: Arc::default() }
    }

    pub fn introduce(&self, offered: &ClientCapabilities) -> Abilities {
        *self.abilities.get_or_init(|| Abilities::of(offered))
    }

    pub fn can(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
    }

    pub async fn watch_files(&self) {
        if !self.can().watches_files {
            return;
        }
        let names = config::FILE_NAMES.into_iter().chain([
            "*.{py,pyi,mpy,lua}",
            ".gitignore",
            ".ignore",
            ".luacheckrc",
        ]);
        let mut watchers: Vec<_> = names.map(|name| json!({ "globPattern": format!("**/{name}") })).collect();
        // When a folder comes or goes, editors report it and not the files in it.
        watchers.push(json!({ "globPattern": "**/*", "kind": WatchKind::Create | WatchKind::Delete }));
        let registration = Registration {
            id: "ferrule-files".into(),
            method: DidChangeWatchedFiles::METHOD.into(),
            register_options: Some(json!({ "watchers": watchers })),
        };
        if let Err(error) = self.client.register_capability(vec![registration]).await {
            tracing::warn!("the editor will not watch files: {error}");
        }
    }

    pub fn ask_to_pull_diagnostics(&self) {
        self.refresh::<WorkspaceDiagnosticRefresh>(true);
    }

    /// For a change that editors do not follow with requests of their own, such as one of board.
    pub fn refresh_decorations(&self) {
        self.refresh::<SemanticTokensRefresh>(self.can().refreshes_tokens);
        self.refresh::<InlayHintRefreshRequest>(self.can().refreshes_hints);
        self.refresh::<CodeLensRefresh>(self.can().refreshes_lenses);
    }

    fn refresh<R: Request<Params = (), Result = ()> + 'static>(&self, is_supported: bool) {
        if is_supported {
            let client = self.client.clone();
            self.runtime.spawn(async move {
                if let Err(error) = client.send_request::<R>(()).await {
                    tracing::debug!("the editor refused {}: {error}", R::METHOD);
                }
            });
        }
    }
}
