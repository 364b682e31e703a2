//! Asks the analysis about a document, and puts its answers in the protocol's terms.

pub mod actions;
pub mod calls;
pub mod completion;
pub mod hints;
pub mod hover;
pub mod lenses;
pub mod navigation;
pub mod rename;
pub mod signature;
pub mod structure;
pub mod symbols;
pub mod tokens;

use std::path::PathBuf;

use ferrule_analysis::{Cancelled, LUA_API_FILE, Snapshot, Source};
use lsp_types::{MarkupContent, MarkupKind, Position, Url};
use ropey::Rope;
use text_size::TextSize;

use super::api_files;
use super::convert::Text;
use super::editor::Editor;
use super::index::Index;
use super::progress::Progress;
use super::state::{View, show_error};
use crate::check::files::source_files;

/// What a query on a snapshot gives.
pub type Answer<T> = Result<Option<T>, Cancelled>;

/// All that a request may look at.
pub struct Context {
    pub snapshot: Snapshot,
    /// The document that was asked about.
    pub view: View,
    pub open: Vec<View>,
    pub editor: Editor,
    pub index: Index,
}

/// A file that an answer points into.
struct Target {
    uri: Url,
    text: Text,
    /// `None` unless it is open.
    version: Option<i32>,
}

impl Context {
    fn offset(&self, position: Position) -> TextSize {
        self.view.text.offset(position)
    }

    /// `None` if an editor has no way to show the file.
    fn target(&self, source: Source) -> Answer<Target> {
        let open = self
            .open
            .iter()
            .filter(|it| Source::File(it.module.file) == source)
            .min_by_key(|it| it.uri != self.view.uri);
        if let Some(View { uri, text, version, .. }) = open {
            return Ok(Some(Target { uri: uri.clone(), text: text.clone(), version: Some(*version) }));
        }
        let (text, path) = match source {
            Source::File(file) => (self.snapshot.text(file)?, self.snapshot.path(file)?),
            Source::Firmware(module) => {
                let board = self.view.project.board;
                let (text, name) = match module {
                    LUA_API_FILE => (board.lua().reference(), module.to_owned()),
                    _ => (board.stub(module).unwrap_or_default().into_owned(), format!("{module}.pyi")),
                };
                let complain =
                    |error: &_| show_error(&format!("cannot put `{name}` in the cache folder: {error}"));
                let path = api_files::write(board, &name, &text).inspect_err(complain).ok();
                (text, path)
            }
        };
        let text = Text { rope: Rope::from(text), unit: self.view.text.unit };
        Ok(path.and_then(|path| Url::from_file_path(path).ok()).map(|uri| Target {
            uri,
            text,
            version: None,
        }))
    }

    /// The files that could use what the document uses. The disk is searched only as they are taken.
    fn project_files(&self, title: &'static str) -> impl Iterator<Item = PathBuf> {
        let root = &self.view.project.root;
        let mut progress = Progress::new(&self.editor, title);
        let open = self.open.iter().filter_map(|it| it.path.clone()).filter(move |it| it.starts_with(root));
        open.chain(std::iter::once(root).flat_map(|root| source_files(root)))
            .inspect(move |_| progress.count_file())
    }
}

/// Code, words of our own and the user's text, of which only our own may be read as Markdown.
fn markup(
    cx: &Context,
    markdown: bool,
    code: Option<String>,
    own: Option<String>,
    text: Option<String>,
) -> MarkupContent {
    let verbatim = |language, text| if markdown { fenced(language, text) } else { text };
    let parts =
        [code.map(|it| verbatim(cx.view.language.id(), it)), own, text.map(|it| verbatim("text", it))];
    let kind = if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    MarkupContent { kind, value: parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n") }
}

/// A code block that nothing in the text can end.
fn fenced(language: &str, text: String) -> String {
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{language}\n{text}\n{fence}")
}
