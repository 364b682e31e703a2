//! Tells the user about work on many files.

use std::sync::atomic::{AtomicU32, Ordering};

use lsp_types::request::WorkDoneProgressCreate;
use lsp_types::*;
use tokio::sync::watch;
use tower_lsp::Client;

use super::editor::Editor;

/// Fewer files than this are done before anyone could read a message.
const FILES_PER_REPORT: usize = 200;

/// Shows itself once the work turns out to be long, and ends when it is dropped.
pub struct Progress<'a> {
    editor: &'a Editor,
    title: &'static str,
    files: usize,
    shown: Option<watch::Sender<usize>>,
}

impl<'a> Progress<'a> {
    pub fn new(editor: &'a Editor, title: &'static str) -> Self {
        Self { editor, title, files: 0, shown: None }
    }

    pub fn count_file(&mut self) {
        self.files += 1;
        if !self.files.is_multiple_of(FILES_PER_REPORT) || !self.editor.can().progress {
            return;
        }
        if let Some(shown) = &self.shown {
            shown.send_replace(self.files);
        } else {
            let (sender, counts) = watch::channel(self.files);
            self.editor.runtime.spawn(show(self.editor.client.clone(), self.title, counts));
            self.shown = Some(sender);
        }
    }
}

async fn show(client: Client, title: &'static str, mut counts: watch::Receiver<usize>) {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    let token = ProgressToken::String(format!("ferrule/{}", SERIAL.fetch_add(1, Ordering::Relaxed)));
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |step| {
        let params = ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(step) };
        client.send_notification::<notification::Progress>(params)
    };
    send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title: title.into(), ..Default::default() })).await;
    while counts.changed().await.is_ok() {
        let message = Some(format!("{} files", *counts.borrow_and_update()));
        send(WorkDoneProgress::Report(WorkDoneProgressReport { message, ..Default::default() })).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
