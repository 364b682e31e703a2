//! A project written as one text.
//!
//! A line `#- path` starts a file, and text before any such line is `main.py`. The last file is the one that
//! is asked about, at `$0` if it has that mark. A line `#- board: name` picks the board.

use std::fs;
use std::path::PathBuf;

use ferrule_analysis::{Analysis, Module, Snapshot, Source};
use tempfile::TempDir;
use text_size::{TextRange, TextSize};

pub struct Fixture {
    pub analysis: Analysis,
    pub module: Module,
    pub text: String,
    pub cursor: TextSize,
    pub folder: TempDir,
    paths: Vec<PathBuf>,
}

impl Fixture {
    pub fn new(project: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut board = ferrule_boards::BOARDS[0];
        let mut files: Vec<(&str, String)> = Vec::new();
        let lines = || project.lines().skip_while(|line| line.is_empty());
        let margin = lines().next().map_or(0, |line| line.len() - line.trim_start_matches(' ').len());
        for line in lines().map(|line| line.get(margin..).unwrap_or_default()) {
            if let Some(name) = line.strip_prefix("#- board: ") {
                board = ferrule_boards::find(name).unwrap();
            } else if let Some(path) = line.strip_prefix("#- ") {
                files.push((path, String::new()));
            } else if let Some((_, text)) = files.last_mut() {
                *text += &format!("{line}\n");
            } else {
                files.push(("main.py", format!("{line}\n")));
            }
        }
        for (path, text) in &files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }

        let paths = files.iter().map(|(path, _)| folder.path().join(path)).collect();
        let (path, text) = files.pop().unwrap();
        let cursor = TextSize::new(text.find("$0").unwrap_or(0) as u32);
        let text = text.replace("$0", "");
        let mut analysis = Analysis::default();
        let file = analysis.open(Some(&folder.path().join(path)), text.clone().into_bytes());
        let module = analysis.module(file, folder.path(), board);
        Self { analysis, module, text, cursor, folder, paths }
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.paths.iter().cloned()
    }

    /// Such as `main:3`: a file without its extension, and a line.
    pub fn place(&self, source: Source, range: TextRange) -> String {
        let Source::File(file) = source else { panic!("in {source:?}") };
        let (text, path) =
            (self.snapshot().text(file).unwrap(), self.snapshot().path(file).unwrap().unwrap());
        let line = text[..range.start().into()].matches('\n').count() + 1;
        format!("{}:{line}", path.file_stem().unwrap().display())
    }

    pub fn snapshot(&self) -> Snapshot {
        self.analysis.snapshot()
    }
}
