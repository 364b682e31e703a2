//! Pushes diagnostics. One thread does all of it, so that an old result never overtakes a newer one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrule_analysis::{Cancelled, Snapshot};
use lsp_types::notification::PublishDiagnostics;
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};
use rustc_hash::FxHashMap;

use super::state::View;
use super::{convert, transport};

/// More than anyone reads, and editors slow down under them.
const MAX_PER_DOCUMENT: usize = 1000;

#[derive(Default)]
pub struct Publisher {
    shown: FxHashMap<Url, Shown>,
}

#[derive(Default)]
struct Shown {
    version: Option<i32>,
    analysed: Vec<Diagnostic>,
    /// From elsewhere than the analysis, such as a run.
    added: Vec<Diagnostic>,
}

/// A document to check.
pub struct Due {
    pub view: View,
    /// Whether to publish even if nothing is new.
    pub always: bool,
}

impl Publisher {
    /// Gives back the documents that an edit cut off.
    pub fn check(&mut self, snapshot: &Snapshot, mut documents: Vec<Due>) -> Vec<Due> {
        documents.retain(|Due { view, always }| {
            let found = match catch_unwind(AssertUnwindSafe(|| snapshot.diagnostics(view.module))) {
                Ok(Ok(found)) => found,
                Ok(Err(Cancelled)) => return true,
                // A panic is logged by its hook. Stale diagnostics would mislead.
                Err(_) => Vec::new(),
            };
            let analysed: Vec<_> =
                found.iter().take(MAX_PER_DOCUMENT).map(|it| convert::diagnostic(&view.text, it)).collect();
            let shown = self.shown.entry(view.uri.clone()).or_default();
            if *always || shown.analysed != analysed {
                shown.version = Some(view.version);
                shown.analysed = analysed;
                shown.publish(&view.uri);
            }
            false
        });
        documents
    }

    pub fn set_added(&mut self, uri: &Url, version: i32, added: Vec<Diagnostic>) {
        let shown = self.shown.entry(uri.clone()).or_default();
        // With a stale version, editors would ignore the message.
        shown.version = shown.version.filter(|&analysed| analysed == version);
        shown.added = added;
        shown.publish(uri);
    }

    pub fn close(&mut self, uri: &Url) {
        self.shown.remove(uri);
        Shown::default().publish(uri);
    }
}

impl Shown {
    fn publish(&self, uri: &Url) {
        transport::notify::<PublishDiagnostics>(PublishDiagnosticsParams {
            uri: uri.clone(),
            diagnostics: [&self.analysed[..], &self.added[..]].concat(),
            version: self.version,
        });
    }
}
