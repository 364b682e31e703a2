//! The files that a program sees, and whether it sees the network.
//!
//! A hosted board sees this computer's. On a simulated board `/` is the project's root, and nothing outside
//! it can be reached.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ferrule_machine::{Disk, FlashFolder, Network, with_slashes};

use crate::config::Project;

/// Where the firmware's own modules stand in `sys.path`.
const FROZEN: &str = ".frozen";

pub struct Files {
    hosted: bool,
    pub disk: Disk,
    pub flash_folder: Option<FlashFolder>,
    pub network: Option<Network>,
}

impl Files {
    /// Only a hosted board has a `working_folder`.
    pub fn new(project: &Project, working_folder: PathBuf) -> Self {
        let hosted = project.board.hosted;
        Self {
            hosted,
            flash_folder: None,
            network: hosted.then_some(Network::Whole),
            disk: if hosted { Disk::whole(working_folder) } else { Disk::confined(project.root.clone()) },
        }
    }

    /// A hosted board has the network in any case.
    pub fn allow_network(&mut self, is_allowed: bool) {
        self.network = self.network.or(is_allowed.then_some(Network::ServingLoopback));
    }

    /// Keeps a simulated board's writes in a folder.
    pub fn keep_writes(&mut self, folder: &Path, project: &Project) -> anyhow::Result<()> {
        let refusal = || format!("cannot use {} for --flash", folder.display());
        ensure!(
            !self.hosted,
            "{}: the {} board writes this computer's own files",
            refusal(),
            project.board.name
        );
        let root = project.root.canonicalize()?;
        let holds_project = folder.canonicalize().is_ok_and(|folder| root.starts_with(folder));
        ensure!(!holds_project, "{}: it holds the project, which a program must not change", refusal());
        self.flash_folder = Some(FlashFolder::open(folder, project.board.flash_bytes).with_context(refusal)?);
        Ok(())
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

    /// The folders of `package.path`: the current one, as in `lua5.1`, then the script's own and `lib`.
    pub fn lua_search_path(&self, folder: &Path) -> Vec<String> {
        let own = Some(self.name_of(folder)).filter(|name| !name.is_empty());
        std::iter::once(String::new()).chain(own).chain((!self.hosted).then(|| "lib".into())).collect()
    }

    /// What a program would call the file at an absolute path.
    pub fn name_of(&self, path: &Path) -> String {
        with_slashes(path.strip_prefix(self.disk.base()).unwrap_or(path))
    }
}

fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use ferrule_boards::PICO;

    use super::*;

    #[test]
    fn a_script_in_a_subfolder_finds_its_neighbours_first() {
        let root = std::env::temp_dir();
        let files = Files::new(&Project::new(root.clone(), &PICO), PathBuf::new());
        assert_eq!(files.search_path(&root), ["", ".frozen", "/lib"]);
        assert_eq!(files.search_path(&root.join("a").join("b")), ["/a/b", "", ".frozen", "/lib"]);
    }
}
