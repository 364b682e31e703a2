//! The project's `lib/` folder. No link is followed, since it could lead anywhere.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::TempPath;

pub struct Library {
    folder: PathBuf,
}

impl Library {
    pub fn of(root: &Path) -> Self {
        Self { folder: root.join("lib") }
    }

    /// What is at `path` now. It fails if the place is not one to write a file to.
    pub fn read(&self, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        let target = self.folder.join(path);
        let steps: Vec<_> = target.ancestors().take_while(|step| step.starts_with(&self.folder)).collect();
        for step in steps.into_iter().rev() {
            let name = step.display();
            let kind = match step.symlink_metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                found => found.with_context(|| format!("cannot read {name}"))?.file_type(),
            };
            ensure!(!kind.is_symlink(), "{name} is a link, which could lead out of lib/");
            ensure!(step == target || kind.is_dir(), "{name} is not a folder");
            ensure!(step != target || kind.is_file(), "{name} is not a file");
        }
        fs::read(&target).map(Some).with_context(|| format!("cannot read {}", target.display()))
    }

    /// Takes paths that [`Self::read`] accepted. All files are on the disk before the first gets its name.
    pub fn write(&self, files: &[(String, Vec<u8>)]) -> anyhow::Result<()> {
        let failure = |path: &str| format!("cannot write lib/{path}");
        let mut staged = Vec::new();
        for (path, contents) in files {
            staged.push((path, self.stage(path, contents).with_context(|| failure(path))?));
        }
        for (path, temporary) in staged {
            temporary.persist(self.folder.join(path)).with_context(|| failure(path))?;
        }
        Ok(())
    }

    fn stage(&self, path: &str, contents: &[u8]) -> io::Result<TempPath> {
        let target = self.folder.join(path);
        let folder = target.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder)?;
        // Made in the ordinary way, for the ordinary permissions.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        Ok(file.into_temp_path())
    }
}
