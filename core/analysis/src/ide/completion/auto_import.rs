//! Names that are not in scope yet, each with the import that brings it in.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use text_size::TextRange;

use super::{Completion, CompletionKind, Subject};
use crate::TextEdit;
use crate::checks::fixes;
use crate::code::Code;
use crate::ide::cursor::is_identifier;
use crate::ide::{NameRole, SymbolKind};
use crate::imports::{self, ImportPath};
use crate::types::Types;

/// With fewer letters, half the firmware would match.
const MIN_PREFIX: usize = 2;

/// A public name at the top of one of the project's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub path: PathBuf,
    pub name: String,
    pub kind: SymbolKind,
}

/// Gives those that start with a prefix, in either case.
pub type Exports<'a> = &'a dyn Fn(&str) -> Vec<Export>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutoImport {
    /// Dotted. The same as the label, if that is a module.
    pub module: String,
    pub statement: String,
    pub edit: TextEdit,
}

pub fn completions(
    code: &Code<'_>,
    word: TextRange,
    exports: Exports<'_>,
    in_scope: &FxHashSet<String>,
) -> Vec<Completion> {
    let prefix = code.excerpt(word);
    if prefix.len() < MIN_PREFIX {
        return Vec::new();
    }
    let matches = |name: &str| name.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(&prefix));
    let mut found = Vec::new();
    let mut offer = |module: &str, member: Option<&str>, kind| {
        let label = member.unwrap_or(module);
        if in_scope.contains(label) {
            return;
        }
        let statement =
            member.map_or_else(|| format!("import {module}"), |it| format!("from {module} import {it}"));
        let edit = fixes::import(code, module, member, word.start()).edits.pop();
        let import = edit.map(|edit| AutoImport { module: module.to_owned(), statement, edit });
        found.push(Completion { label: label.to_owned(), kind, rank: 9, import });
    };

    for module in code.board.modules().filter(|it| it.name != "builtins") {
        if matches(module.name) && !module.name.contains('.') {
            offer(module.name, None, CompletionKind::Name(NameRole::Module));
        }
        for member in module.members().filter(|it| matches(it)) {
            offer(module.name, Some(member), kind_by_spelling(member));
        }
    }
    let folders = imports::search_folders(code.db, code.module);
    for Export { path, name, kind } in exports(&prefix) {
        let is_own = code.module.file.path(code.db).as_ref() == Some(&path);
        if let Some(module) = module_name(code, &folders, &path).filter(|_| !is_own) {
            let kind = match kind {
                SymbolKind::Class => CompletionKind::Name(NameRole::Class),
                SymbolKind::Function => CompletionKind::Name(NameRole::Function),
                SymbolKind::Constant => CompletionKind::Constant,
                _ => CompletionKind::Name(NameRole::Variable),
            };
            offer(&module, Some(&name), kind);
        }
    }
    found
}

/// Good enough for an icon, and it saves reading every stub.
fn kind_by_spelling(name: &str) -> CompletionKind {
    match (name.starts_with(char::is_uppercase), name.contains(char::is_lowercase)) {
        (true, true) => CompletionKind::Name(NameRole::Class),
        (true, false) => CompletionKind::Constant,
        (false, _) => CompletionKind::Name(NameRole::Function),
    }
}

/// The shortest name that imports the file. Importing `main.py` or `boot.py` would run it again.
fn module_name(code: &Code<'_>, folders: &[PathBuf], path: &Path) -> Option<String> {
    let module =
        if path.ends_with("__init__.py") { path.parent()?.to_owned() } else { path.with_extension("") };
    let relative = folders
        .iter()
        .filter_map(|folder| module.strip_prefix(folder).ok())
        .min_by_key(|it| it.iter().count())?;
    let parts: Vec<_> =
        relative.iter().map(|part| part.to_str().filter(|it| is_identifier(it))).collect::<Option<_>>()?;
    let is_hidden =
        code.board.module(parts.first()?).is_some_and(|it| it.kind == ferrule_boards::ModuleKind::BuiltIn);
    (!is_hidden && !matches!(parts[..], ["main" | "boot"])).then(|| parts.join("."))
}

pub fn subject<'db>(types: &Types<'db>, module: &str, label: &str) -> Option<Subject<'db>> {
    let path = ImportPath { level: 0, parts: module.split('.').map(str::to_owned).collect() };
    let member = types.member(&types.module(&path), label).definitions().into_iter().next();
    match member.filter(|_| module != label) {
        Some(member) => Some(Subject::Definition(types.through_imports(member))),
        None => (module == label).then_some(Subject::Module(path)),
    }
}
