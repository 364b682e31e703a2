//! `ferrule device upload`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use ferrule_boards::Board;
use ferrule_compiler::{Mode, Profile, mpy};
use ferrule_machine::with_slashes;

use super::flash::{Flash, Kind, MAX_BYTES};
use super::progress::Progress;
use super::{printable, tell, with_compiler_stack};
use crate::check::files;
use crate::config::{self, Project};

/// The firmware runs these only as source.
const STARTUP_FILES: [&str; 2] = ["boot.py", "main.py"];
/// The format that the compiler writes.
const MPY_VERSION: u8 = 6;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of the project. With no configuration, it is the project
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Send modules as .mpy files, but for boot.py, main.py and those with native code
    #[arg(long)]
    mpy: bool,

    /// Delete each .py file on the board that would be imported in place of its new .mpy file
    #[arg(long, requires = "mpy")]
    delete_sources: bool,
}

struct File {
    contents: Vec<u8>,
    /// The name of the source, if this was compiled for the upload.
    compiled_from: Option<String>,
}

pub fn run(args: &Args, device: &str, board: Option<&'static Board>) -> anyhow::Result<()> {
    ensure!(args.folder.is_dir(), "{} is not a folder", args.folder.display());
    let folder = files::absolute(&args.folder)?;
    let project = config::project_in(&folder, &folder, board)?;
    let mut files = Vec::from_iter(with_compiler_stack(|| collect(&project, args.mpy))?);
    ensure!(!files.is_empty(), "{} has no file to upload", project.root.display());
    // A new program should not start before its modules are there.
    files.sort_by_key(|(path, _)| STARTUP_FILES.contains(&path.as_str()));

    let mut flash = Flash::open(device)?;
    let identity = flash.session.identify()?;
    identity.warn_unless(project.board);
    ensure!(
        !args.mpy || identity.mpy_version == MPY_VERSION,
        "this firmware does not load .mpy files of version {MPY_VERSION}: update it, or leave out --mpy"
    );
    tell(&format!("Uploading {} to {}", project.root.display(), identity.machine));
    let mut changed = Vec::new();
    for (path, file) in &files {
        if !flash.holds(path, &file.contents)? {
            changed.push((path, &file.contents));
        }
    }
    for (index, (path, contents)) in changed.iter().enumerate() {
        let progress = Progress::begin(index, changed.len(), path, contents.len() as u64);
        let written = flash.write(path, contents, |done| progress.show(done));
        written.with_context(|| format!("cannot upload {}", printable(path)))?;
    }
    for source in files.iter().filter_map(|(_, file)| file.compiled_from.as_ref()) {
        match flash.kind(source)? {
            Kind::File(_) if args.delete_sources => {
                flash.remove(source)?;
                tell(&format!("Deleted {source} from the board"));
            }
            Kind::File(_) => tell(&format!(
                "warning: the board imports its old {source} in place of the .mpy file: --delete-sources \
                 removes it"
            )),
            Kind::Folder | Kind::Missing => {}
        }
    }
    tell(&format!("{} uploaded, {} unchanged", changed.len(), files.len() - changed.len()));
    Ok(())
}

/// The files by their paths on the board. Whatever is wrong with one is found before the port is opened.
fn collect(project: &Project, as_mpy: bool) -> anyhow::Result<BTreeMap<String, File>> {
    let mut files = BTreeMap::new();
    let mut total_bytes = 0;
    for entry in files::walk(&project.root) {
        let entry = entry.context("cannot search the project")?;
        let (path, relative) = (entry.path(), entry.path().strip_prefix(&project.root)?);
        if !path.is_file() || is_for_this_computer(relative) {
            continue;
        }
        ensure!(
            relative.to_str().is_some(),
            "the name {relative:?} is not UTF-8, as a board needs: rename it"
        );
        let name = with_slashes(relative);
        let refusal = || format!("cannot read {}", printable(&name));
        total_bytes += fs::metadata(path).with_context(refusal)?.len();
        ensure!(
            total_bytes <= MAX_BYTES,
            "{} holds over {} MiB: list what the board does not need in a file named .ignore",
            project.root.display(),
            MAX_BYTES >> 20
        );
        let contents = fs::read(path).with_context(refusal)?;
        let is_module = name.ends_with(".py") && !STARTUP_FILES.contains(&name.as_str());
        if as_mpy
            && is_module
            && let Some(contents) = compile(&name, &contents, project.board)?
        {
            let compiled = with_slashes(&relative.with_extension("mpy"));
            files.insert(compiled, File { contents, compiled_from: Some(name) });
        } else {
            // An earlier build in the project gives way to a fresh one.
            files.entry(name).or_insert(File { contents, compiled_from: None });
        }
    }
    Ok(files)
}

fn is_for_this_computer(relative: &Path) -> bool {
    config::FILE_NAMES.iter().any(|name| relative == *name) || relative.iter().any(|it| it == "__pycache__")
}

/// Gives `None` for a module with native code, which the board must compile itself.
fn compile(name: &str, source: &[u8], board: &Board) -> anyhow::Result<Option<Vec<u8>>> {
    let profile = Profile { native_arch: Some(board.native_arch), ..Profile::mpy_cross() };
    let module = ferrule_compiler::compile(source, name, &profile, Mode::File).map_err(|error| {
        anyhow!("cannot compile {}: {}. `ferrule check` shows where", printable(name), error.message)
    })?;
    Ok(mpy::write(&module, &profile).ok())
}
