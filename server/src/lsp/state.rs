//! What the server knows: open documents, settings and the database. Only the workspace thread touches it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ferrule_analysis::{Analysis, Cancelled, Language, Module};
use ferrule_boards::{BOARDS, Board};
use lsp_types::notification::ShowMessage;
use lsp_types::{
    Diagnostic, MessageType, ShowMessageParams, TextDocumentContentChangeEvent, TextDocumentItem, Url,
};
use ropey::Rope;
use rustc_hash::FxHashMap;
use serde_json::Value;
use tokio::sync::oneshot;

use super::convert::{self, Text};
use super::editor::Editor;
use super::features::Context;
use super::index::Index;
use super::lane::Lane;
use super::publisher::{Due, Publisher};
use super::settings::{CheckOn, Settings};
use super::{api_files, transport};
use crate::config::{self, Project};

/// An open document at one moment. Cheap to clone.
#[derive(Clone)]
pub struct View {
    pub uri: Url,
    /// `None` for an untitled buffer.
    pub path: Option<PathBuf>,
    pub language: Language,
    pub version: i32,
    pub text: Text,
    pub project: Project,
    pub module: Module,
}

struct Document {
    view: View,
    unsaved: bool,
    added: Vec<Diagnostic>,
    need: Need,
    /// The editor will pull its diagnostics, and has not since the last edit. Until then a check would be wasted.
    awaits_pull: bool,
}

/// What a document's diagnostics are waiting for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Nothing,
    /// Something that it may depend on has changed.
    Check,
    /// The user edited, opened or saved it.
    Publish,
}

pub struct State {
    analysis: Analysis,
    documents: BTreeMap<Url, Document>,
    folders: Vec<PathBuf>,
    board_flag: Option<&'static Board>,
    pub(super) settings: Settings,
    editor: Editor,
    pub index: Index,
    /// For each root, the fault in its configuration that the user has been told of.
    complaints: FxHashMap<PathBuf, String>,
    own_lane: Lane<Self>,
    publisher: Lane<Publisher>,
}

impl State {
    pub fn new(own_lane: Lane<Self>, editor: Editor, board_flag: Option<&'static Board>) -> Self {
        let publisher = Publisher::new(editor.clone());
        Self {
            analysis: Analysis::default(),
            documents: BTreeMap::new(),
            folders: Vec::new(),
            board_flag,
            settings: Settings::default(),
            index: Index::spawn(editor.clone()),
            editor,
            complaints: FxHashMap::default(),
            own_lane,
            publisher: Lane::spawn("diagnostics", |_| publisher, |_| {}),
        }
    }

    pub fn tidy(&mut self) {
        self.analysis.tidy();
    }

    pub fn configure(&mut self, object: &Value) {
        let (settings, complaints) = Settings::parse(object);
        complaints.iter().for_each(|complaint| show_error(complaint));
        self.settings = settings;
        self.reload_projects();
    }

    pub fn change_folders(&mut self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        self.index.forget(removed);
        self.reload_projects();
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, language_id }: TextDocumentItem) {
        let path = convert::path(&uri);
        let project = self.project_at(path.as_deref());
        let rope = Rope::from_str(&text);
        let untitled = if language_id == Language::Lua.id() { Language::Lua } else { Language::Python };
        let language = path.as_deref().map_or(untitled, Language::of);
        let file = match &path {
            Some(path) => self.analysis.open(Some(path), text.into_bytes()),
            None => self.analysis.open_untitled(language, text.into_bytes()),
        };
        let module = project.module(&mut self.analysis, file);
        let view = View {
            uri,
            path,
            language,
            version,
            text: Text { rope, unit: self.editor.can().unit() },
            project,
            module,
        };
        let document =
            Document { view, unsaved: false, added: Vec::new(), need: Need::Publish, awaits_pull: false };
        if let Some(replaced) = self.documents.insert(document.view.uri.clone(), document) {
            self.analysis.close(replaced.view.module.file);
        }
        self.recheck_all();
    }

    pub fn edit(&mut self, uri: &Url, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        let Some(document) = self.documents.get_mut(uri) else {
            return tracing::warn!("ignored a change to {uri}, which is not open");
        };
        let view = &mut document.view;
        for change in changes {
            view.text.replace(change.range, &change.text);
        }
        view.version = version;
        self.analysis.edit(view.module.file, String::from(&view.text.rope).into_bytes());
        // Editors also send a change with no content, when only the "modified" mark changes.
        if !changes.is_empty() {
            document.unsaved = true;
            document.awaits_pull = self.editor.can().pulls_diagnostics;
            self.clear_added(uri);
        }
        if self.settings.check_on == CheckOn::Type {
            self.require(uri, Need::Publish);
            self.recheck_all();
        }
    }

    pub fn save(&mut self, uri: &Url) {
        if let Some(document) = self.documents.get_mut(uri) {
            (document.unsaved, document.awaits_pull) = (false, false);
        }
        self.require(uri, Need::Publish);
        // Not every editor watches files, and none sees every change.
        self.disk_changed(None);
    }

    pub fn close(&mut self, uri: Url) {
        let Some(document) = self.documents.remove(&uri) else { return };
        self.analysis.close(document.view.module.file);
        self.publisher.queue(move |publisher| publisher.close(&uri));
        self.recheck_all();
    }

    /// Looks again at what was read in or under these paths, or with `None` anywhere.
    pub fn disk_changed(&mut self, paths: Option<&[PathBuf]>) {
        match paths {
            Some(paths) => self.analysis.refresh_paths(paths),
            None => self.analysis.refresh(),
        }
        self.index.disk_changed();
        self.reload_projects();
    }

    pub fn add_until_edit(&mut self, uri: &Url, version: i32, diagnostic: Diagnostic) {
        if let Some(document) = self.documents.get_mut(uri).filter(|it| it.view.version == version) {
            document.added.push(diagnostic);
            self.publish_added(uri);
        }
    }

    pub fn clear_added(&mut self, uri: &Url) {
        if let Some(document) = self.documents.get_mut(uri).filter(|it| !it.added.is_empty()) {
            document.added.clear();
            self.publish_added(uri);
        }
    }

    fn publish_added(&self, uri: &Url) {
        let Document { view, added, .. } = &self.documents[uri];
        let (uri, version, added) = (uri.clone(), view.version, added.clone());
        self.publisher.queue(move |publisher| publisher.set_added(&uri, version, added));
    }

    pub fn view(&self, uri: &Url) -> Option<View> {
        self.documents.get(uri).map(|document| document.view.clone())
    }

    pub fn views(&self) -> Vec<View> {
        self.documents.values().map(|document| document.view.clone()).collect()
    }

    /// Also of a file that is not open. A search must not go by a file that has changed unnoticed.
    pub fn view_for_search(&mut self, uri: &Url) -> Option<View> {
        self.disk_changed(None);
        self.view(uri).or_else(|| {
            let path = convert::path(uri)?;
            let project = self.project_at(Some(&path));
            let file = self.analysis.file(&path);
            let module = project.module(&mut self.analysis, file);
            let rope = self.analysis.snapshot().text(file).ok()?.into();
            let text = Text { rope, unit: self.editor.can().unit() };
            Some(View {
                uri: uri.clone(),
                language: Language::of(&path),
                path: Some(path),
                version: 0,
                text,
                project,
                module,
            })
        })
    }

    pub fn context(&self, view: View) -> Context {
        let (editor, index) = (self.editor.clone(), self.index.clone());
        Context { snapshot: self.analysis.snapshot(), view, open: self.views(), editor, index }
    }

    /// The workspace's folders, or without any the projects of the open documents. None is inside another.
    pub fn roots(&self) -> Vec<PathBuf> {
        let mut roots = self.folders.clone();
        if roots.is_empty() {
            roots.extend(self.views().into_iter().filter(|it| it.path.is_some()).map(|it| it.project.root));
        }
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        roots
    }

    /// The project of a file, open or not. With no path, that of the first workspace folder.
    pub fn project_at(&mut self, path: Option<&Path>) -> Project {
        let chosen = path.and_then(api_files::board_of).or(self.board_flag).or(self.settings.board);
        let folder = path.and_then(Path::parent).or(self.folders.first().map(PathBuf::as_path));
        let Some(folder) = folder.map(Path::to_owned).or_else(|| std::env::current_dir().ok()) else {
            return Project::new(PathBuf::new(), chosen.unwrap_or(BOARDS[0]));
        };
        let workspace = folder.ancestors().find(|ancestor| self.folders.iter().any(|it| it == ancestor));
        match config::project_in(&folder, workspace.unwrap_or(&folder), chosen) {
            Ok(project) => {
                self.complaints.remove(&project.root);
                project
            }
            Err(error) => {
                let message = error.to_string();
                if self.complaints.insert(error.fallback.root.clone(), message.clone()).as_ref()
                    != Some(&message)
                {
                    show_error(&message);
                }
                error.fallback
            }
        }
    }

    fn reload_projects(&mut self) {
        let (mut documents, mut has_changed) = (std::mem::take(&mut self.documents), false);
        for Document { view, need, .. } in documents.values_mut() {
            let project = self.project_at(view.path.as_deref());
            if project != view.project {
                view.module = project.module(&mut self.analysis, view.module.file);
                view.project = project;
                (*need, has_changed) = (Need::Publish, true);
            }
        }
        self.documents = documents;
        if has_changed {
            self.editor.refresh_decorations();
        }
        self.recheck_all();
    }

    fn require(&mut self, uri: &Url, need: Need) {
        if let Some(document) = self.documents.get_mut(uri) {
            document.need = document.need.max(need);
        }
    }

    /// For a document that did not depend on the change, the check is one look-up in the database.
    fn recheck_all(&mut self) {
        for document in self.documents.values_mut() {
            if self.settings.check_on == CheckOn::Type || !document.unsaved {
                document.need = document.need.max(Need::Check);
            }
        }
    }

    /// Called once the queue is empty, so that a burst of edits costs one check.
    pub fn start_checks(&mut self) {
        self.check(None);
    }

    pub fn pull(&mut self, uri: Url, reply: oneshot::Sender<Result<Vec<Diagnostic>, Cancelled>>) {
        if let Some(document) = self.documents.get_mut(&uri) {
            document.awaits_pull = false;
        }
        self.check(Some(&uri));
        self.publisher.queue(move |publisher| drop(reply.send(publisher.pull(&uri))));
    }

    fn check(&mut self, pulled: Option<&Url>) {
        let mut due = Vec::new();
        for document in self.documents.values_mut().filter(|it| it.need != Need::Nothing && !it.awaits_pull) {
            due.push(Due {
                view: document.view.clone(),
                always: document.need == Need::Publish,
                awaited: pulled == Some(&document.view.uri),
            });
            document.need = Need::Nothing;
        }
        if due.is_empty() {
            return;
        }
        due.sort_by_key(|it| !it.always);
        let (snapshot, own_lane) = (self.analysis.snapshot(), self.own_lane.clone());
        self.publisher.queue(move |publisher| {
            for Due { view, always, .. } in publisher.check(&snapshot, due) {
                let need = if always { Need::Publish } else { Need::Check };
                own_lane.queue(move |state| state.require(&view.uri, need));
            }
        });
    }
}

pub fn show_error(message: &str) {
    let message = format!("Ferrule: {message}");
    transport::notify::<ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message });
}
