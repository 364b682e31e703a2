//! `ferrule install`: copies a package of micropython-lib from mip's index into the project's `lib/`.

mod index;
mod library;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ferrule_boards::Board;

use self::index::Index;
use self::library::Library;
use crate::config;

pub const DEFAULT_INDEX: &str = "https://micropython.org/pi/v2";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A package of micropython-lib, such as umqtt.simple or ssd1306@0.1.0
    #[arg(value_name = "NAME[@VERSION]")]
    package: String,

    /// Where to get it
    #[arg(long, value_name = "URL", default_value = DEFAULT_INDEX)]
    index: String,
}

pub fn run(args: &Args, board: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    let current = std::env::current_dir()?;
    let project = config::project_in(&current, &current, board)?;
    let installed = install(&args.package, &args.index, &project.root)?;
    let files: String = installed.written.iter().map(|path| format!("  lib/{path}\n")).collect();
    // The work is done, even if nobody reads this.
    _ = write!(io::stdout(), "{}\n{files}", installed.summary);
    Ok(ExitCode::SUCCESS)
}

pub struct Installed {
    pub summary: String,
    /// Within `lib/`.
    pub written: Vec<String>,
}

/// `package` is a name, and may go on with `@` and a version.
pub fn install(package: &str, index: &str, root: &Path) -> anyhow::Result<Installed> {
    let (name, version) = package.split_once('@').unwrap_or((package, index::LATEST));
    let installed = Index::at(index).and_then(|index| update(&index, name, version, &Library::of(root)));
    installed.with_context(|| format!("cannot install {package}"))
}

fn update(index: &Index, name: &str, version: &str, library: &Library) -> anyhow::Result<Installed> {
    let package = index.resolve(name, version)?;
    let (mut changes, mut edited) = (Vec::new(), Vec::new());
    for (path, hash) in package.files {
        let old = library.read(&path)?;
        let new = index.file(&hash)?.with_context(|| format!("the index lacks its file {path}"))?;
        match old.as_deref().map(with_line_feeds) {
            Some(old) if old == with_line_feeds(&new) => {}
            Some(old) if !index.has_published(&old, hash.len())? => edited.push(format!("lib/{path}")),
            _ => changes.push((path, new)),
        }
    }
    ensure!(
        edited.is_empty(),
        "it would overwrite what you wrote in {}. Move that away, and try again",
        edited.join(", ")
    );
    library.write(&changes)?;
    let title = package.title;
    let summary =
        if changes.is_empty() { format!("{title} is already in lib/") } else { format!("Installed {title}") };
    Ok(Installed { summary, written: changes.into_iter().map(|(path, _)| path).collect() })
}

/// Git may check a file out with CR LF, which is no edit.
fn with_line_feeds(text: &[u8]) -> Vec<u8> {
    let is_kept = |&place: &usize| !text[place..].starts_with(b"\r\n");
    (0..text.len()).filter(is_kept).map(|place| text[place]).collect()
}
