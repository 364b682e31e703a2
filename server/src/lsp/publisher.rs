//! Pushes diagnostics, or keeps them for an editor that pulls. One thread does all of it, so that an old result
//! never overtakes a newer one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrule_analysis::{Cancelled, Snapshot};
use lsp_types::notification::PublishDiagnostics;
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};
use rustc_hash::FxHashMap;

use super::editor::Editor;
use super::state::View;
use super::{api_files, convert, transport};

/// More than anyone reads, and editors slow down under them.
const MAX_PER_DOCUMENT: usize = 1000;

pub struct Publisher {
    editor: Editor,
    shown: FxHashMap<Url, Shown>,
}

#[derive(Default)]
struct Shown {
    version: Option<i32>,
    analysed: Vec<Diagnostic>,
    /// From elsewhere than the analysis, such as a run.
    added: Vec<Diagnostic>,
    /// Whether an edit ended its last check early.
    is_cut_off: bool,
}

/// A document to check.
pub struct Due {
    pub view: View,
    /// Whether to publish even if nothing is new.
    pub always: bool,
    /// Whether a pull is waiting for the result.
    pub awaited: bool,
}

impl Publisher {
    pub fn new(editor: Editor) -> Self {
        Self { editor, shown: FxHashMap::default() }
    }

    /// Gives back the documents that an edit cut off.
    pub fn check(&mut self, snapshot: &Snapshot, mut documents: Vec<Due>) -> Vec<Due> {
        let (pulls, mut has_news) = (self.editor.can().pulls_diagnostics, false);
        documents.retain(|Due { view, always, awaited }| {
            let shown = self.shown.entry(view.uri.clone()).or_default();
            shown.is_cut_off = true;
            let found = match catch_unwind(AssertUnwindSafe(|| diagnostics(snapshot, view))) {
                Ok(Ok(found)) => found,
                Ok(Err(Cancelled)) => return true,
                // A panic is logged by its hook. Stale diagnostics would mislead.
                Err(_) => Vec::new(),
            };
            let analysed: Vec<_> =
                worth_showing(found).iter().map(|it| convert::diagnostic(&view.text, it)).collect();
            shown.is_cut_off = false;
            let is_new = shown.analysed != analysed;
            has_news |= is_new && !awaited;
            if *always || is_new {
                shown.version = Some(view.version);
                shown.analysed = analysed;
                shown.push(&self.editor, &view.uri);
            }
            false
        });
        if pulls && has_news {
            self.editor.ask_to_pull_diagnostics();
        }
        documents
    }

    pub fn pull(&self, uri: &Url) -> Result<Vec<Diagnostic>, Cancelled> {
        match self.shown.get(uri) {
            Some(shown) if shown.is_cut_off => Err(Cancelled),
            shown => Ok(shown.map(Shown::all).unwrap_or_default()),
        }
    }

    pub fn set_added(&mut self, uri: &Url, version: i32, added: Vec<Diagnostic>) {
        let shown = self.shown.entry(uri.clone()).or_default();
        // With a stale version, editors would ignore the message.
        shown.version = shown.version.filter(|&analysed| analysed == version);
        shown.added = added;
        shown.push(&self.editor, uri);
        if self.editor.can().pulls_diagnostics {
            self.editor.ask_to_pull_diagnostics();
        }
    }

    pub fn close(&mut self, uri: &Url) {
        self.shown.remove(uri);
        Shown::default().push(&self.editor, uri);
    }
}

fn diagnostics(snapshot: &Snapshot, view: &View) -> Result<Vec<ferrule_analysis::Diagnostic>, Cancelled> {
    match view.path.as_deref().and_then(api_files::board_of) {
        Some(_) => Ok(Vec::new()),
        None => snapshot.diagnostics(view.module),
    }
}

/// In the order of the text. Hints never crowd out errors.
fn worth_showing(mut found: Vec<ferrule_analysis::Diagnostic>) -> Vec<ferrule_analysis::Diagnostic> {
    found.retain(|it| !it.is_quiet);
    if found.len() > MAX_PER_DOCUMENT {
        found.sort_by_key(|it| it.severity);
        found.truncate(MAX_PER_DOCUMENT);
        found.sort_by_key(|it| it.range.start());
    }
    found
}

impl Shown {
    fn all(&self) -> Vec<Diagnostic> {
        [&self.analysed[..], &self.added[..]].concat()
    }

    fn push(&self, editor: &Editor, uri: &Url) {
        if editor.can().pulls_diagnostics {
            return;
        }
        transport::notify::<PublishDiagnostics>(PublishDiagnosticsParams {
            uri: uri.clone(),
            diagnostics: self.all(),
            version: self.version,
        });
    }
}
