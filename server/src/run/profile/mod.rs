//! `--profile` and `--profile-json`: where a run's profile goes.

pub mod table;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ferrule_vm::profiling::Profile;

#[derive(Debug, clap::Args)]
pub struct ProfileArgs {
    /// At the end, show on stderr which lines and functions took the heap and the time
    #[arg(long, conflicts_with = "device")]
    profile: bool,

    /// Write the whole profile to this file
    #[arg(long, value_name = "OUT.json", conflicts_with = "device")]
    profile_json: Option<PathBuf>,
}

impl ProfileArgs {
    pub fn is_wanted(&self) -> bool {
        self.profile || self.profile_json.is_some()
    }

    /// Refuses what cannot be done before the run, rather than after it.
    pub fn check(&self, script: &Path) -> anyhow::Result<()> {
        if self.is_wanted() {
            check_language(script)?;
        }
        let Some(path) = &self.profile_json else { return Ok(()) };
        // `--profile-json main.py other.py` must not overwrite a program.
        let is_named_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        ensure!(is_named_json, "{}: its name must end in .json", refusal(path));
        File::options().append(true).create(true).open(path).with_context(|| refusal(path)).map(drop)
    }

    /// `read` gives the text of a file by its name in tracebacks.
    pub fn deliver(&self, profile: &Profile, read: impl Fn(&str) -> Option<String>) -> anyhow::Result<()> {
        if self.profile {
            // With stderr closed there is nobody left to tell.
            let _ = write!(std::io::stderr(), "\n{}", table::render(profile, read));
        }
        let Some(path) = &self.profile_json else { return Ok(()) };
        std::fs::write(path, serde_json::to_string_pretty(profile)? + "\n").with_context(|| refusal(path))
    }
}

pub fn check_language(script: &Path) -> anyhow::Result<()> {
    let is_lua = script.extension().is_some_and(|it| it.eq_ignore_ascii_case("lua"));
    ensure!(!is_lua, "cannot profile {}: the profiler is for MicroPython, and not for Lua", script.display());
    Ok(())
}

fn refusal(path: &Path) -> String {
    format!("cannot write the profile to {}", path.display())
}
