//! The handlers' way to the thread that owns the documents and the database.
//!
//! Everything goes through one queue, so each request sees exactly the edits that were sent before it. A
//! handler must therefore call these methods before it waits for anything else.

use ferrule_analysis::{Cancelled, Canceller};
use ferrule_boards::Board;
use lsp_types::{Diagnostic, Url};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

use super::editor::Editor;
use super::features::{Answer, Context};
use super::lane::Lane;
use super::state::{State, View};

pub trait Query<T>: FnOnce(&Context) -> Answer<T> + Clone + Send + 'static {}
impl<T, F: FnOnce(&Context) -> Answer<T> + Clone + Send + 'static> Query<T> for F {}

#[derive(Clone)]
pub struct Workspace {
    owner: Lane<State>,
    requests: Lane<()>,
    /// For requests that read many files, so that the quick ones do not wait behind them.
    searches: Lane<()>,
}

/// `$/cancelRequest` drops the handler, and with it this.
struct CancelOnDrop(Canceller);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Workspace {
    pub fn spawn(editor: Editor, board_flag: Option<&'static Board>) -> Self {
        Self {
            owner: Lane::spawn_tidy(
                "workspace",
                move |lane| State::new(lane, editor, board_flag),
                State::start_checks,
                State::tidy,
            ),
            requests: Lane::spawn("requests", |_| (), |()| {}),
            searches: Lane::spawn("searches", |_| (), |()| {}),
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

    /// Shows a diagnostic until the document is next edited; not at all if it has moved on from `version`.
    pub fn add_until_edit(&self, uri: Url, version: i32, diagnostic: Diagnostic) {
        self.update(move |state| state.add_until_edit(&uri, version, diagnostic));
    }

    /// Takes away what [`Self::add_until_edit`] showed.
    pub fn clear_added(&self, uri: Url) {
        self.update(move |state| state.clear_added(&uri));
    }

    /// A document's diagnostics, once no edit has cut off its check.
    pub async fn pull(&self, uri: Url) -> Result<Vec<Diagnostic>> {
        loop {
            let ((reply, answer), uri) = (oneshot::channel(), uri.clone());
            self.update(move |state| state.pull(uri, reply));
            if let Ok(diagnostics) = answer.await.map_err(|_| Error::internal_error())? {
                return Ok(diagnostics);
            }
        }
    }

    /// Answers from the document alone, on the requests' thread. With no snapshot, it holds up no edit.
    pub async fn compute<T: Send + 'static>(&self, uri: Url, work: fn(&View) -> T) -> Result<Option<T>> {
        let view = self.ask(move |state| state.view(&uri)).await?;
        let (reply, answer) = oneshot::channel();
        self.requests.queue(move |()| {
            if !reply.is_closed() {
                let _ = reply.send(view.as_ref().map(work));
            }
        });
        answer.await.map_err(|_| Error::internal_error())
    }

    /// Answers from a snapshot. `None` if the document is not open.
    pub async fn query<T: Send + 'static>(&self, uri: &Url, query: impl Query<T>) -> Result<Option<T>> {
        self.answer(&self.requests, |state, uri| state.view(uri), uri, query).await
    }

    /// Like [`Self::query`], for a request that may read the whole project. Its document need not be open.
    pub async fn search<T: Send + 'static>(&self, uri: &Url, query: impl Query<T>) -> Result<Option<T>> {
        self.answer(&self.searches, State::view_for_search, uri, query).await
    }

    /// Any write cancels the query. It is tried again unless that write was to the document itself.
    async fn answer<T: Send + 'static>(
        &self,
        lane: &Lane<()>,
        view: fn(&mut State, &Url) -> Option<View>,
        uri: &Url,
        query: impl Query<T>,
    ) -> Result<Option<T>> {
        let mut asked_version = None;
        loop {
            let (reply, answer) = oneshot::channel();
            // The guard waits in this channel, which ends when the handler does.
            let (hand_over, _guard) = oneshot::channel();
            let (uri, query, lane) = (uri.clone(), query.clone(), lane.clone());
            self.update(move |state| match view(state, &uri) {
                None => drop(reply.send(Ok(None))),
                Some(view) if asked_version.is_some_and(|version| version != view.version) => {
                    drop(reply.send(Err(view.version)));
                }
                Some(view) => {
                    let context = state.context(view);
                    let _ = hand_over.send(CancelOnDrop(context.snapshot.canceller()));
                    lane.queue(move |()| {
                        if !reply.is_closed() {
                            let _ = reply.send(query(&context).map_err(|Cancelled| context.view.version));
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
