//! Keeps a [`Catalog`] for each root, made in the background when it is first needed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tokio::sync::oneshot;

use super::catalog::Catalog;
use super::editor::Editor;
use super::lane::Lane;
use super::progress::Progress;

/// Long enough to index a small project, and too short to notice.
const BRIEF_WAIT: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Index {
    editor: Editor,
    lane: Lane<()>,
    roots: Arc<Mutex<FxHashMap<PathBuf, Root>>>,
}

#[derive(Default)]
struct Root {
    catalog: Arc<Catalog>,
    /// Whether an update has been queued since the disk last changed.
    is_current: bool,
}

impl Index {
    pub fn spawn(editor: Editor) -> Self {
        Self { editor, lane: Lane::spawn("index", |_| (), |()| {}), roots: Arc::default() }
    }

    pub fn disk_changed(&self) {
        self.roots().values_mut().for_each(|root| root.is_current = false);
    }

    pub fn forget(&self, folders: &[PathBuf]) {
        self.roots().retain(|root, _| !folders.iter().any(|folder| root.starts_with(folder)));
    }

    /// What is known now, or after a brief wait. It may be empty or out of date.
    pub fn so_far(&self, root: &Path) -> Arc<Catalog> {
        if let Some(done) = self.start_update(root) {
            let _ = done.recv_timeout(BRIEF_WAIT);
        }
        self.catalog(root)
    }

    /// Does `work` on the index's thread, once the catalogs of `roots` are up to date.
    pub fn when_ready<T: Send + 'static>(
        &self,
        roots: Vec<PathBuf>,
        work: impl FnOnce(&[Arc<Catalog>]) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        roots.iter().for_each(|root| drop(self.start_update(root)));
        let ((reply, answer), index) = (oneshot::channel(), self.clone());
        self.lane.queue(move |()| {
            if !reply.is_closed() {
                let catalogs: Vec<_> = roots.iter().map(|root| index.catalog(root)).collect();
                let _ = reply.send(work(&catalogs));
            }
        });
        answer
    }

    /// `None` if there is no need.
    fn start_update(&self, root: &Path) -> Option<mpsc::Receiver<()>> {
        let mut roots = self.roots();
        if std::mem::replace(&mut roots.entry(root.to_owned()).or_default().is_current, true) {
            return None;
        }
        let ((finished, done), index, root) = (mpsc::channel(), self.clone(), root.to_owned());
        self.lane.queue(move |()| {
            let mut progress = Progress::new(&index.editor, "Indexing");
            let catalog = index.catalog(&root).updated(&root, index.editor.can().unit(), &mut progress);
            index.roots().entry(root).and_modify(|root| root.catalog = Arc::new(catalog));
            let _ = finished.send(());
        });
        Some(done)
    }

    fn catalog(&self, root: &Path) -> Arc<Catalog> {
        self.roots().get(root).map(|root| root.catalog.clone()).unwrap_or_default()
    }

    fn roots(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Root>> {
        self.roots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
