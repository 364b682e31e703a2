//! Turns the paths on the command line into the files to check.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use ferrule_analysis::Language;
use ferrule_boards::Board;
use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashMap;

use crate::config::{self, Project};

pub struct Target {
    /// The path as the user would write it.
    pub shown: String,
    pub path: PathBuf,
    pub project: Project,
}

/// Each file once, sorted, and the folders that could not be searched. A bad configuration stops it all.
pub fn collect(
    arguments: &[PathBuf],
    board_flag: Option<&'static Board>,
) -> anyhow::Result<(Vec<Target>, Vec<anyhow::Error>)> {
    let mut targets = BTreeMap::new();
    let mut failures = Vec::new();
    for argument in arguments {
        if !argument.is_dir() {
            let project = config::project_of(argument, board_flag)?;
            let path = absolute(argument)?;
            targets.entry(path.clone()).or_insert(Target { shown: shown(argument), path, project });
            continue;
        }
        let default_root = absolute(argument)?;
        let mut projects: FxHashMap<PathBuf, Project> = FxHashMap::default();
        for entry in walk(argument) {
            let found = match entry {
                Ok(entry) if is_source(&entry) => entry.into_path(),
                Ok(_) => continue,
                Err(error) => {
                    failures.push(anyhow!("cannot search {error}"));
                    continue;
                }
            };
            let path = ferrule_analysis::normalize(&default_root.join(found.strip_prefix(argument)?));
            let folder = path.parent().unwrap_or(&default_root);
            if !projects.contains_key(folder) {
                projects.insert(folder.to_owned(), config::project_in(folder, &default_root, board_flag)?);
            }
            let project = projects[folder].clone();
            targets.entry(path.clone()).or_insert(Target { shown: shown(&found), path, project });
        }
    }
    Ok((targets.into_values().collect(), failures))
}

pub fn absolute(path: &Path) -> anyhow::Result<PathBuf> {
    let absolute = std::path::absolute(path).with_context(|| format!("cannot check {}", path.display()))?;
    Ok(ferrule_analysis::normalize(&absolute))
}

fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned()
}

/// The files that `ferrule check` would find in a folder, but for those that it cannot reach.
pub fn source_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walk(folder).flatten().filter(is_source).map(DirEntry::into_path)
}

/// Skips what is hidden, what the project's ignore files name, and other tools' packages.
pub fn walk(folder: &Path) -> ignore::Walk {
    let is_foreign = |entry: &DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && (entry.file_name() == "node_modules"
                || ["pyvenv.cfg", "conda-meta"].iter().any(|it| entry.path().join(it).exists()))
    };
    WalkBuilder::new(folder).git_global(false).filter_entry(move |entry| !is_foreign(entry)).build()
}

/// Links to files count. Links to folders are not followed, so there are no loops.
fn is_source(entry: &DirEntry) -> bool {
    Language::by_extension(entry.path()).is_some()
        && entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink() && entry.path().is_file())
}
