//! Files and lines as the editor writes them. The debugger knows a file by its canonical path.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ferrule_analysis::normalize;
use lsp_types::Url;
use serde_json::{Value, json};

use super::messages::Initialize;

#[derive(Clone, Default)]
pub struct Sources {
    lines_start_at_0: bool,
    columns_start_at_0: bool,
    has_uris: bool,
    /// The path by which the editor knows each file, so that it opens no second copy.
    spellings: Rc<RefCell<HashMap<PathBuf, PathBuf>>>,
}

/// Takes a path or a `file:` URI.
pub fn to_path(text: &str) -> PathBuf {
    let uri = Url::parse(text).ok().filter(|uri| uri.scheme() == "file");
    uri.and_then(|uri| uri.to_file_path().ok()).unwrap_or_else(|| text.into())
}

impl Sources {
    pub fn adapt_to(&mut self, editor: &Initialize) {
        self.lines_start_at_0 = editor.lines_start_at1 == Some(false);
        self.columns_start_at_0 = editor.columns_start_at1 == Some(false);
        self.has_uris = editor.path_format.as_deref() == Some("uri");
    }

    /// `None` if there is no such file. The first spelling stays.
    pub fn identify(&self, path: &Path) -> Option<PathBuf> {
        let file = path.canonicalize().ok()?;
        let spelling = normalize(&std::path::absolute(path).ok()?);
        self.spellings.borrow_mut().entry(file.clone()).or_insert(spelling);
        Some(file)
    }

    pub fn describe(&self, file: &Path) -> Value {
        let spellings = self.spellings.borrow();
        let path = spellings.get(file).map_or(file, PathBuf::as_path);
        let uri = Url::from_file_path(path).ok().filter(|_| self.has_uris);
        json!({
            "name": path.file_name().map(|name| name.to_string_lossy()),
            "path": uri.map_or_else(|| path.to_string_lossy().into_owned(), String::from),
        })
    }

    pub fn own_line(&self, line: i64) -> u32 {
        line.saturating_add(self.lines_start_at_0.into()).clamp(0, u32::MAX.into()) as u32
    }

    pub fn editors_line(&self, line: u32) -> u32 {
        line.saturating_sub(self.lines_start_at_0.into())
    }

    pub fn first_column(&self) -> u32 {
        (!self.columns_start_at_0).into()
    }
}
