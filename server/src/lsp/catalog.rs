//! The outlines of all the files under one folder. It keeps names and places, and no text or trees.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use ferrule_analysis::{Analysis, Export, Language, Module, Symbol, SymbolKind};
use lsp_types::Range;
use ropey::Rope;
use rustc_hash::FxHashMap;

use super::convert::Text;
use super::progress::Progress;
use crate::check::files::source_files;
use crate::position::Unit;

/// Past this many, a folder is someone's whole disk rather than a project.
const MAX_FILES: usize = 50_000;

#[derive(Default)]
pub struct Catalog {
    pub files: Vec<Arc<Outline>>,
    /// The file and the entry of each public, top-level Python name, sorted by that name in lower case.
    exports: Vec<(u32, u32)>,
}

pub struct Outline {
    pub path: PathBuf,
    /// When the file was last changed, and its size.
    stamp: Option<(SystemTime, u64)>,
    pub entries: Box<[Entry]>,
}

pub struct Entry {
    pub name: Box<str>,
    pub kind: SymbolKind,
    pub range: Range,
    /// The class or function that it is in, among the same entries.
    pub container: Option<u32>,
}

impl Catalog {
    /// Reads only the files that have changed since `self` was made.
    pub fn updated(&self, root: &Path, unit: Unit, progress: &mut Progress<'_>) -> Self {
        let known: FxHashMap<_, _> = self.files.iter().map(|it| (&it.path, it)).collect();
        let mut reader = Reader::new();
        let outline = |path: PathBuf| {
            let stamp = path.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok();
            if let Some(&same) = known.get(&path).filter(|it| it.stamp == stamp) {
                return same.clone();
            }
            progress.count_file();
            let source = ferrule_analysis::read_source(&path).unwrap_or_default();
            let text = Text { rope: Rope::from(ferrule_analysis::displayable(&source)), unit };
            Arc::new(Outline { entries: reader.entries(Language::of(&path), &text), path, stamp })
        };
        let mut files: Vec<_> = source_files(root).take(MAX_FILES).map(outline).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));

        let mut exports = Vec::new();
        for (file, outline) in (0..).zip(&files).filter(|(_, it)| Language::of(&it.path) == Language::Python)
        {
            let public = (0..)
                .zip(&outline.entries)
                .filter(|(_, it)| it.container.is_none() && !it.name.starts_with('_'));
            exports.extend(public.map(|(entry, _)| (file, entry)));
        }
        let name = |&(file, entry): &(u32, u32)| lower(&files[file as usize].entries[entry as usize].name);
        exports.sort_by(|a, b| name(a).cmp(name(b)));
        Self { files, exports }
    }

    /// The first `limit` names that other files could import and that start with `prefix`, in either case.
    pub fn exports(&self, prefix: &str, limit: usize) -> Vec<Export> {
        let at = |&(file, entry): &(u32, u32)| {
            let outline = &self.files[file as usize];
            (&outline.path, &outline.entries[entry as usize])
        };
        let first = self.exports.partition_point(|it| lower(&at(it).1.name).lt(lower(prefix)));
        let found = self.exports[first..].iter().map(at).take(limit);
        found
            .take_while(|(_, entry)| lower(&entry.name).take(prefix.len()).eq(lower(prefix)))
            .map(|(path, entry)| Export {
                path: path.clone(),
                name: entry.name.to_string(),
                kind: entry.kind,
            })
            .collect()
    }
}

fn lower(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().map(|byte| byte.to_ascii_lowercase())
}

/// Outlines one text after another in a database of its own, which forgets each and holds up no edit.
pub struct Reader {
    analysis: Analysis,
    python: Module,
    lua: Module,
}

impl Reader {
    pub fn new() -> Self {
        let mut analysis = Analysis::default();
        let [python, lua] = [Language::Python, Language::Lua].map(|language| {
            let file = analysis.open_untitled(language, Vec::new());
            analysis.module(file, Path::new(""), ferrule_boards::BOARDS[0])
        });
        Self { analysis, python, lua }
    }

    pub fn entries(&mut self, language: Language, text: &Text) -> Box<[Entry]> {
        let module = if language == Language::Lua { self.lua } else { self.python };
        self.analysis.edit(module.file, String::from(&text.rope).into_bytes());
        let mut entries = Vec::new();
        flatten(text, self.analysis.snapshot().symbols(module).unwrap_or_default(), None, &mut entries);
        entries.into()
    }
}

fn flatten(text: &Text, symbols: Vec<Symbol>, container: Option<u32>, entries: &mut Vec<Entry>) {
    for Symbol { name, kind, name_range, children, .. } in symbols {
        entries.push(Entry { name: name.into(), kind, range: text.range(name_range), container });
        flatten(text, children, Some(entries.len() as u32 - 1), entries);
    }
}
