//! The handlers' way to the thread that owns the documents and the database.
//!
//! Everything goes through one queue, so each request sees exactly the edits that were sent before it. A
//! handler must therefore call these methods before it waits for anything else.

use ferrule_analysis::{Cancelled, Snapshot};
use ferrule_boards::Board;
use lsp_types::{Diagnostic, Url};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

use super::lane::Lane;
use super::state::{State, View};

/// What a query on a snapshot gives.
pub type Answer<T> = std::result::Result<Option<T>, Cancelled>;

#[derive(Clone)]
pub struct Workspace {
    owner: Lane<State>,
    requests: Lane<()>,
}

impl Workspace {
    pub fn spawn(board_flag: Option<&'static Board>) -> Self {
        Self {
            owner: Lane::spawn("workspace", move |lane| State::new(lane, board_flag), State::start_checks),
            requests: Lane::spawn("requests", |_| (), |()| {}),
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut State) + Send + 'static) {
        self.owner.queue(change);
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.update(move |state| drop(reply.send(question(state))));
        answer.await.map_err(|_| Error::internal_error())
    }

    /// An open document's text, version, path, root and board. `None` if it is not open.
    pub async fn document(&self, uri: Url) -> Result<Option<View>> {
        self.ask(move |state| state.view(&uri)).await
    }

    /// Shows a diagnostic until the document is next edited; not at all if it has moved on from `version`.
    pub fn add_until_edit(&self, uri: Url, version: i32, diagnostic: Diagnostic) {
        self.update(move |state| state.add_until_edit(&uri, version, diagnostic));
    }

    /// Takes away what [`Self::add_until_edit`] showed.
    pub fn clear_added(&self, uri: Url) {
        self.update(move |state| state.clear_added(&uri));
    }

    /// Answers from the document alone, on the requests' thread. With no snapshot, it holds up no edit.
    pub async fn compute<T: Send + 'static>(&self, uri: Url, work: fn(&View) -> T) -> Result<Option<T>> {
        let view = self.document(uri).await?;
        let (reply, answer) = oneshot::channel();
        self.requests.queue(move |()| {
            if !reply.is_closed() {
                let _ = reply.send(view.as_ref().map(work));
            }
        });
        answer.await.map_err(|_| Error::internal_error())
    }

    /// Answers from a snapshot, on the requests' thread. `None` if the document is not open.
    ///
    /// Any write cancels the query. It is tried again unless that write was to the document itself.
    pub async fn query<T: Send + 'static>(
        &self,
        uri: &Url,
        query: impl FnOnce(&Snapshot, &View) -> Answer<T> + Clone + Send + 'static,
    ) -> Result<Option<T>> {
        let mut asked_version = None;
        loop {
            let (reply, answer) = oneshot::channel();
            let (uri, query, requests) = (uri.clone(), query.clone(), self.requests.clone());
            self.update(move |state| match state.view(&uri) {
                None => drop(reply.send(Ok(None))),
                Some(view) => {
                    let snapshot = state.snapshot();
                    let stale = asked_version.is_some_and(|version| version != view.version);
                    requests.queue(move |()| {
                        // `$/cancelRequest` drops the handler, and with it the other end.
                        if !reply.is_closed() {
                            let result = if stale { Err(Cancelled) } else { query(&snapshot, &view) };
                            let _ = reply.send(result.map_err(|Cancelled| view.version));
                        }
                    });
                }
            });
            match answer.await.map_err(|_| Error::internal_error())? {
                Ok(found) => return Ok(found),
                Err(version) if *asked_version.get_or_insert(version) == version => {}
                Err(_) => return Err(Error::content_modified()),
            }
        }
    }
}
