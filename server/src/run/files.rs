//! The files that a program sees.
//!
//! A hosted board sees this computer's. On a simulated board `/` is the project's root, and nothing outside
//! it can be reached.

use std::io;
use std::path::{Component, Path, PathBuf};

use ferrule_analysis::{normalize, read_source};
use ferrule_machine::FileKind;
use rustc_hash::FxHashMap;

use crate::config::Project;

/// Where the firmware's own modules stand in `sys.path`.
const FROZEN: &str = ".frozen";

pub struct Files {
    hosted: bool,
    /// Where relative paths start, and on a simulated board absolute ones too.
    base: PathBuf,
    /// Editors' texts, which stand in for the files at these normalised paths.
    pub buffers: FxHashMap<PathBuf, String>,
}

impl Files {
    /// Only a hosted board has a `working_folder`.
    pub fn new(project: &Project, working_folder: PathBuf) -> Self {
        let hosted = project.board.hosted;
        let base = if hosted { working_folder } else { project.root.clone() };
        Self { hosted, base, buffers: FxHashMap::default() }
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    /// `sys.path` for a script in an absolute `folder`.
    pub fn search_path(&self, folder: &Path) -> Vec<String> {
        if self.hosted {
            let rest = match std::env::var_os("MICROPYPATH") {
                Some(list) => std::env::split_paths(&list).map(expand_home).collect(),
                None => vec![FROZEN.into(), folder.join("lib")],
            };
            return std::iter::once(folder.to_owned()).chain(rest).map(|path| with_slashes(&path)).collect();
        }
        let subfolder = Some(self.name_of(folder)).filter(|name| !name.is_empty());
        subfolder
            .map(|name| format!("/{name}"))
            .into_iter()
            .chain(["", FROZEN, "/lib"].map(String::from))
            .collect()
    }

    /// What a program would call the file at an absolute path.
    pub fn name_of(&self, path: &Path) -> String {
        with_slashes(path.strip_prefix(&self.base).unwrap_or(path))
    }

    /// Where a program's path leads on this computer, before links are followed.
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        if self.hosted {
            return Some(self.base.join(path));
        }
        let mut inside = PathBuf::new();
        for name in path.split('/') {
            match name {
                "" | "." => {}
                // As on a board, the root is its own parent.
                ".." => drop(inside.pop()),
                // On Windows, `C:` and `a\..` are more than names.
                _ if Path::new(name).components().eq([Component::Normal(name.as_ref())]) => inside.push(name),
                _ => return None,
            }
        }
        Some(self.base.join(inside))
    }

    pub fn kind(&self, path: &str) -> Option<FileKind> {
        if self.buffer(path).is_some() {
            return Some(FileKind::File);
        }
        let facts = self.on_disk(path)?.metadata().ok()?;
        // A pipe or a device could block the VM where Ctrl-C does not reach it.
        if facts.is_dir() { Some(FileKind::Folder) } else { facts.is_file().then_some(FileKind::File) }
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.buffer(path) {
            Some(text) => Ok(text.clone().into_bytes()),
            None => {
                read_source(&self.on_disk(path).filter(|path| path.is_file()).ok_or(io::ErrorKind::NotFound)?)
            }
        }
    }

    fn buffer(&self, path: &str) -> Option<&String> {
        self.buffers.get(&normalize(&self.locate(path)?))
    }

    fn on_disk(&self, path: &str) -> Option<PathBuf> {
        let located = self.locate(path)?;
        if self.hosted {
            return Some(located);
        }
        let real = located.canonicalize().ok()?;
        real.starts_with(self.base.canonicalize().ok()?).then_some(real)
    }
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use ferrule_boards::PICO;
    use tempfile::TempDir;

    use super::*;

    /// A project with `lib/a.py`, and `outside.py` beside it.
    fn project() -> (TempDir, Files) {
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("my project");
        fs::create_dir_all(root.join("lib")).unwrap();
        fs::write(root.join("lib/a.py"), "inside").unwrap();
        fs::write(folder.path().join("outside.py"), "outside").unwrap();
        let files = Files::new(&Project { root, board: &PICO }, folder.path().to_owned());
        (folder, files)
    }

    #[test]
    fn the_root_is_the_project() {
        let (folder, files) = project();
        for path in ["/lib/a.py", "lib/a.py", "./lib//a.py", "/../../lib/../lib/a.py"] {
            assert_eq!(files.read(path).unwrap(), b"inside", "{path}");
        }
        assert_eq!(files.kind("/lib"), Some(FileKind::Folder));
        let absolute = with_slashes(&folder.path().join("outside.py"));
        for path in
            ["outside.py", "../outside.py", "/lib/../../outside.py", "..\\outside.py", &absolute, "a\0"]
        {
            assert_eq!(files.kind(path), None, "{path}");
            assert!(files.read(path).is_err(), "{path}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_only_inside_the_project() {
        let (_folder, files) = project();
        for (link, target) in
            [("near.py", "lib/a.py"), ("far.py", "../outside.py"), ("up", ".."), ("loop", "loop")]
        {
            std::os::unix::fs::symlink(target, files.base.join(link)).unwrap();
        }
        assert_eq!(files.read("near.py").unwrap(), b"inside");
        for path in ["far.py", "up", "up/outside.py", "loop"] {
            assert_eq!(files.kind(path), None, "{path}");
            assert!(files.read(path).is_err(), "{path}");
        }
    }

    #[test]
    fn a_script_in_a_subfolder_finds_its_neighbours_first() {
        let (_folder, files) = project();
        assert_eq!(files.search_path(&files.base), ["", ".frozen", "/lib"]);
        assert_eq!(files.search_path(&files.base.join("a").join("b")), ["/a/b", "", ".frozen", "/lib"]);
    }
}
