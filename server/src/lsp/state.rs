//! What the server knows: open documents, settings and the database. Only the workspace thread touches it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ferrule_analysis::{Analysis, Module, Snapshot};
use ferrule_boards::{BOARDS, Board};
use lsp_types::notification::ShowMessage;
use lsp_types::{
    Diagnostic, MessageType, ShowMessageParams, TextDocumentContentChangeEvent, TextDocumentItem, Url,
};
use ropey::Rope;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::convert::{self, Text};
use super::lane::Lane;
use super::publisher::{Due, Publisher};
use super::settings::{CheckOn, Settings};
use super::transport;
use crate::config::{self, Project};
use crate::position::Unit;

/// An open document at one moment. Cheap to clone.
#[derive(Clone)]
pub struct View {
    pub uri: Url,
    /// `None` for an untitled buffer.
    pub path: Option<PathBuf>,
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
    settings: Settings,
    unit: Unit,
    /// For each root, the fault in its configuration that the user has been told of.
    complaints: FxHashMap<PathBuf, String>,
    own_lane: Lane<Self>,
    publisher: Lane<Publisher>,
}

impl State {
    pub fn new(own_lane: Lane<Self>, board_flag: Option<&'static Board>) -> Self {
        Self {
            analysis: Analysis::default(),
            documents: BTreeMap::new(),
            folders: Vec::new(),
            board_flag,
            settings: Settings::default(),
            unit: Unit::Utf16,
            complaints: FxHashMap::default(),
            own_lane,
            publisher: Lane::spawn("diagnostics", |_| Publisher::default(), |_| {}),
        }
    }

    pub fn set_unit(&mut self, unit: Unit) {
        self.unit = unit;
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
        self.reload_projects();
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let path = convert::path(&uri);
        let project = self.project_at(path.as_deref());
        let rope = Rope::from_str(&text);
        let file = self.analysis.open(path.as_deref(), text.into_bytes());
        let module = self.analysis.module(file, &project.root, project.board);
        let view = View { uri, path, version, text: Text { rope, unit: self.unit }, project, module };
        let document = Document { view, unsaved: false, added: Vec::new(), need: Need::Publish };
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
            self.clear_added(uri);
        }
        if self.settings.check_on == CheckOn::Type {
            self.require(uri, Need::Publish);
            self.recheck_all();
        }
    }

    pub fn save(&mut self, uri: &Url) {
        if let Some(document) = self.documents.get_mut(uri) {
            document.unsaved = false;
        }
        self.require(uri, Need::Publish);
        // Not every editor watches files.
        self.disk_changed();
    }

    pub fn close(&mut self, uri: Url) {
        let Some(document) = self.documents.remove(&uri) else { return };
        self.analysis.close(document.view.module.file);
        self.publisher.queue(move |publisher| publisher.close(&uri));
        self.recheck_all();
    }

    /// Looks again at every file that was read. An event may name only a folder, so its paths do not tell which.
    pub fn disk_changed(&mut self) {
        self.analysis.refresh();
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

    pub fn snapshot(&self) -> Snapshot {
        self.analysis.snapshot()
    }

    /// The project of a file, open or not. With no path, that of the first workspace folder.
    pub fn project_at(&mut self, path: Option<&Path>) -> Project {
        let chosen = self.board_flag.or(self.settings.board);
        let folder = path.and_then(Path::parent).or(self.folders.first().map(PathBuf::as_path));
        let Some(folder) = folder.map(Path::to_owned).or_else(|| std::env::current_dir().ok()) else {
            return Project { root: PathBuf::new(), board: chosen.unwrap_or(BOARDS[0]) };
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
        let mut documents = std::mem::take(&mut self.documents);
        for Document { view, need, .. } in documents.values_mut() {
            let project = self.project_at(view.path.as_deref());
            if project != view.project {
                view.module = self.analysis.module(view.module.file, &project.root, project.board);
                view.project = project;
                *need = Need::Publish;
            }
        }
        self.documents = documents;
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
        let mut due = Vec::new();
        for document in self.documents.values_mut().filter(|it| it.need != Need::Nothing) {
            due.push(Due { view: document.view.clone(), always: document.need == Need::Publish });
            document.need = Need::Nothing;
        }
        if due.is_empty() {
            return;
        }
        due.sort_by_key(|it| !it.always);
        let (snapshot, own_lane) = (self.snapshot(), self.own_lane.clone());
        self.publisher.queue(move |publisher| {
            for Due { view, always } in publisher.check(&snapshot, due) {
                let need = if always { Need::Publish } else { Need::Check };
                own_lane.queue(move |state| state.require(&view.uri, need));
            }
        });
    }
}

fn show_error(message: &str) {
    let message = format!("Ferrule: {message}");
    transport::notify::<ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message });
}
