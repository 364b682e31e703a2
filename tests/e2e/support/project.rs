//! A scratch folder to run `ferrule` in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use lsp_types::Url;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
}

/// What a finished command left behind.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// Takes pairs of a relative path and its text. The folder's name needs escaping in a URI.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: TempDir::with_prefix("my café #").unwrap() };
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.path(name)).unwrap().into()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// `ferrule` with these arguments, ready to start in the project's folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ferrule"));
        command.args(args).current_dir(self.folder.path()).env("NO_COLOR", "1");
        command.env("XDG_CACHE_HOME", self.path(".cache"));
        command
    }

    /// Runs `ferrule` to its end, with no input.
    pub fn ferrule(&self, args: &[&str]) -> Outcome {
        let output = self.command(args).output().unwrap();
        Outcome {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
