//! A project's Lua files, and how they load one another.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::Script;
use crate::db::{Db, File, Kind, Project};

/// Past these, a folder is someone's whole disk rather than a project. The files nearest the root count.
const MAX_FOLDERS: usize = 1000;
const MAX_FILES: usize = 5000;

#[salsa::tracked]
pub fn lua_files(db: &dyn Db, project: Project) -> Vec<File> {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([project.root(db).as_path()]));
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        let (inner, paths) = db.listing(folder).lua(db);
        folders.extend(inner.iter().map(PathBuf::as_path));
        files.extend(paths.iter().take(MAX_FILES - files.len()).map(|path| db.file_at(path)));
    }
    files
}

impl<'db> Script<'db> {
    pub(super) fn folder_of(&self, file: File) -> Option<&'db Path> {
        file.path(self.db).as_deref().and_then(Path::parent)
    }

    /// The file's own folder, those above it up to the root, and `lib/`.
    fn search_path(&self) -> Vec<PathBuf> {
        let root = self.module.project.root(self.db);
        let own = self.folder_of(self.file());
        let above =
            own.into_iter().flat_map(|it| it.ancestors().skip(1)).take_while(|it| it.starts_with(root));
        let mut folders: Vec<_> =
            own.into_iter().chain(above).chain([root.as_path()]).map(Path::to_owned).collect();
        folders.dedup();
        folders.push(root.join("lib"));
        folders
    }

    /// What `require` loads.
    pub(super) fn required(&self, name: &str) -> Option<File> {
        let path = name.replace('.', "/");
        self.loaded(&format!("{path}.lua")).or_else(|| self.loaded(&format!("{path}/init.lua")))
    }

    /// What `dofile` runs. A compiled `.lc` file leads to its source.
    pub(super) fn loaded(&self, path: &str) -> Option<File> {
        let path = Path::new(path.trim_start_matches('/')).with_extension("lua");
        self.search_path().into_iter().find_map(|folder| {
            let path = crate::normalize(&folder.join(&path));
            // A listing comes first, so that names which are being typed leave no inputs behind.
            let is_listed = self.db.listing(path.parent()?).lua(self.db).1.binary_search(&path).is_ok();
            let file = if is_listed { self.db.file_at(&path) } else { self.db.known_file(&path)? };
            (file.kind(self.db) == Kind::Source).then_some(file)
        })
    }

    /// The paths of the project's other files, as `dofile` would take them from this one.
    pub(super) fn loadable(&self) -> Vec<String> {
        let folders = self.search_path();
        let others = lua_files(self.db, self.module.project).iter().filter(|&&it| it != self.file());
        let relative = |path: &'db PathBuf| folders.iter().rev().find_map(|it| path.strip_prefix(it).ok());
        others
            .filter_map(|it| Some(relative(it.path(self.db).as_ref()?)?.to_str()?.replace('\\', "/")))
            .collect()
    }
}
