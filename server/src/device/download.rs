//! `ferrule device download`. The board chooses the names, so none is trusted.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::flash::Flash;
use super::progress::Progress;
use super::{printable, tell};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file or folder on the board [default: everything]
    path: Option<String>,

    /// The folder to copy into. Each file keeps the path that it has on the board
    #[arg(long, value_name = "DIR", default_value = ".")]
    to: PathBuf,

    /// Replace local files that differ from the board's
    #[arg(long)]
    overwrite: bool,
}

/// Fails if it had to leave a file out.
pub fn run(args: &Args, device: &str) -> anyhow::Result<ExitCode> {
    let asked = args.path.as_deref().unwrap_or_default();
    let mut flash = Flash::open(device)?;
    let mut wanted = Vec::new();
    let (mut unchanged, mut left_out) = (0, 0);
    for entry in flash.walk(asked)? {
        let Some(size) = entry.size else { continue };
        // Such names as `.git` and `.vscode` mean something to this computer's tools.
        if entry.path[asked.len()..].split('/').any(|name| name.starts_with('.')) {
            tell(&format!("Skipped the hidden {}: name it to download it", entry.path));
            continue;
        }
        let refusal = match place(&args.to, &entry.path).and_then(|local| Ok((existing(&local)?, local))) {
            Ok((Some(contents), _)) if flash.holds(&entry.path, &contents)? => {
                unchanged += 1;
                continue;
            }
            Ok((Some(_), _)) if !args.overwrite => anyhow!("the local file differs. --overwrite replaces it"),
            Ok((_, local)) => {
                wanted.push((entry.path, size, local));
                continue;
            }
            Err(error) => error,
        };
        left_out += 1;
        tell(&format!("warning: left out {}: {refusal:#}", entry.path));
    }
    for (index, (path, size, local)) in wanted.iter().enumerate() {
        let failure = || format!("cannot download {}", printable(path));
        let progress = Progress::begin(index, wanted.len(), path, *size);
        let contents = flash.read(path, |done| progress.show(done)).with_context(failure)?;
        // Two of the board's names may be one here, where the case of letters does not count.
        ensure!(args.overwrite || !local.exists(), "{}: {} exists now", failure(), local.display());
        crate::build::write_whole(local, &contents).with_context(failure)?;
    }
    tell(&format!("{} downloaded, {unchanged} unchanged, {left_out} left out", wanted.len()));
    Ok(ExitCode::from(u8::from(left_out > 0)))
}

fn existing(local: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match fs::metadata(local) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        metadata => {
            ensure!(metadata?.is_file(), "{} is not a file", local.display());
            Ok(Some(fs::read(local)?))
        }
    }
}

/// Where a board's file belongs in `folder`.
fn place(folder: &Path, path: &str) -> anyhow::Result<PathBuf> {
    let mut local = folder.to_owned();
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        let is_one_name = Path::new(name).file_name().is_some_and(|it| it == name);
        ensure!(is_one_name && !(cfg!(windows) && is_special_on_windows(name)), "its name is not safe here");
        local.push(name);
        ensure!(!local.is_symlink(), "{} is a link, which may lead out of the folder", local.display());
    }
    Ok(local)
}

/// A stream, a device, or a name that Windows would shorten.
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let is_numbered = matches!(stem.strip_suffix(char::is_numeric), Some("COM" | "LPT"));
    name.contains(':')
        || name.ends_with(['.', ' '])
        || is_numbered
        || matches!(stem.as_str(), "CON" | "CONIN$" | "CONOUT$" | "PRN" | "AUX" | "NUL")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        assert_eq!(place(folder, "/lib//a b.py").unwrap(), folder.join("lib").join("a b.py"));
        for path in ["..", "../a", "a/../../b", "/../a"] {
            assert!(place(folder, path).is_err(), "{path}");
        }
        for name in ["C:a", "a:stream", ".. ", "nul.txt", "COM1"] {
            assert!(is_special_on_windows(name), "{name}");
        }
        assert!(!is_special_on_windows("common.py"));
    }
}
