//! Finds the project that a file belongs to: its root folder, its board and its settings for the checks.
//!
//! A board chosen by `--board` or in the editor beats `ferrule.toml`, which beats `[tool.ferrule]` in a
//! `pyproject.toml` beside it. The nearest folder with either one is the root.

mod parts;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ferrule_analysis::{Analysis, CheckSettings, File, Module};
use ferrule_boards::{BOARDS, Board};
use ferrule_machine::PartSpec;
use ropey::Rope;
use serde::Deserialize;
use toml::Spanned;

use crate::excerpt::{self, Excerpt, Level};
use crate::position::{self, Unit};

const OWN_FILE: &str = "ferrule.toml";
const SHARED_FILE: &str = "pyproject.toml";
pub const FILE_NAMES: [&str; 2] = [OWN_FILE, SHARED_FILE];

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    /// An absolute path.
    pub root: PathBuf,
    pub board: &'static Board,
    pub checks: CheckSettings,
    pub parts: Vec<PartSpec>,
}

impl Project {
    /// With no settings.
    pub fn new(root: PathBuf, board: &'static Board) -> Self {
        Self { root, board, checks: CheckSettings::default(), parts: Vec::new() }
    }

    /// A file as a part of this project.
    pub fn module(&self, analysis: &mut Analysis, file: File) -> Module {
        let module = analysis.module(file, &self.root, self.board);
        analysis.configure_checks(module, &self.checks);
        module
    }
}

/// The project of a file named on the command line. With no configuration its folder is the root.
pub fn project_of(file: &Path, chosen: Option<&'static Board>) -> anyhow::Result<Project> {
    let file = ferrule_analysis::normalize(&std::path::absolute(file)?);
    let folder = file.parent().unwrap_or(&file);
    Ok(project_in(folder, folder, chosen)?)
}

/// The project of the files in an absolute `folder`. With no configuration the root is `default_root`.
pub fn project_in(
    folder: &Path,
    default_root: &Path,
    chosen: Option<&'static Board>,
) -> Result<Project, Box<ConfigError>> {
    let project = |root: &Path, config: Config| Project {
        root: root.to_owned(),
        board: chosen.or(config.board).unwrap_or(BOARDS[0]),
        checks: config.checks,
        parts: config.parts,
    };
    for root in folder.ancestors() {
        for path in FILE_NAMES.map(|name| root.join(name)).into_iter().filter(|path| path.is_file()) {
            match read(&path, chosen) {
                Ok(Some(config)) => return Ok(project(root, config)),
                Ok(None) => {}
                Err(fault) => {
                    let fallback = project(root, Config::default());
                    return Err(Box::new(ConfigError { path, fault, fallback }));
                }
            }
        }
    }
    Ok(project(default_root, Config::default()))
}

/// The error lists the boards that there are.
pub fn board_named(name: &str) -> Result<&'static Board, String> {
    ferrule_boards::find(name).ok_or_else(|| {
        let names: Vec<_> = BOARDS.iter().map(|board| board.name).collect();
        format!("unknown board `{name}`: the boards are {}", names.join(", "))
    })
}

/// The name of a module at the top level, as `import` takes it.
fn module_named(name: &str) -> Result<String, String> {
    let is_name = name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    match is_name && !name.is_empty() {
        true => Ok(name.to_owned()),
        false => Err(format!("`{name}` is not a module's name: write the first word that follows `import`")),
    }
}

#[derive(Default)]
struct Config {
    board: Option<&'static Board>,
    checks: CheckSettings,
    parts: Vec<PartSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
struct Table {
    board: Option<Spanned<String>>,
    #[serde(default)]
    ignore: Vec<Spanned<String>>,
    #[serde(default)]
    installed: Vec<Spanned<String>>,
    #[serde(default)]
    parts: Vec<PartSpec>,
}

#[derive(Deserialize)]
struct PyProject {
    tool: Option<Tools>,
}

#[derive(Deserialize)]
struct Tools {
    ferrule: Option<Table>,
}

/// Gives `None` for a `pyproject.toml` that is only about other tools, even a broken one.
fn read(path: &Path, chosen: Option<&'static Board>) -> Result<Option<Config>, Fault> {
    let shared = path.ends_with(SHARED_FILE);
    let bytes = std::fs::read(path).map_err(|error| Fault::unplaced(format!("cannot read it: {error}")))?;
    // Without its zero bytes, UTF-16 shows the word too.
    if shared && !String::from_utf8_lossy(&bytes).replace('\0', "").contains("ferrule") {
        return Ok(None);
    }
    let text = String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
        .ok_or_else(|| Fault::unplaced("it is not UTF-8 text: save it with the encoding UTF-8".into()))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let fault = |message: &str, span: Option<Range<usize>>| Fault {
        message: message.to_owned(),
        place: span.map(|span| (Rope::from_str(&text), span)),
    };

    let table = if shared {
        toml::from_str::<PyProject>(&text).map(|project| project.tool.and_then(|tools| tools.ferrule))
    } else {
        toml::from_str::<Table>(&text).map(Some)
    };
    let table = table.map_err(|error| {
        // A no-break space or a curly quote looks right in the excerpt.
        let culprit = error.span().and_then(|span| text.get(span.start..)?.chars().next());
        let hint = culprit
            .filter(|it| !it.is_ascii())
            .map(|it| format!(" (found U+{:04X}, which is not ASCII)", it as u32));
        fault(&format!("{}{}", error.message(), hint.unwrap_or_default()), error.span())
    });
    let Some(table) = table? else { return Ok(None) };
    let config = table.config().map_err(|(message, span)| fault(&message, Some(span)))?;
    let tables: &[&str] = if shared { &["tool", "ferrule"] } else { &[] };
    // Parts that suit the project's own board are only left out of another. Without one, they may be for the chosen.
    let check_on = |board| parts::check(&config.parts, board, &text, tables);
    check_on(config.board.unwrap_or(BOARDS[0]))
        .or_else(|refusal| chosen.filter(|_| config.board.is_none()).map_or(Err(refusal), check_on))
        .map_err(|(message, span)| fault(&message, span))?;
    Ok(Some(config))
}

impl Table {
    fn config(&self) -> Result<Config, (String, Range<usize>)> {
        fn each<'a, T>(
            names: impl IntoIterator<Item = &'a Spanned<String>>,
            meaning: fn(&str) -> Result<T, String>,
        ) -> Result<Vec<T>, (String, Range<usize>)> {
            names
                .into_iter()
                .map(|it| meaning(it.get_ref()).map_err(|message| (message, it.span())))
                .collect()
        }
        let board = each(&self.board, board_named)?.pop();
        let ignored = each(&self.ignore, ferrule_analysis::ignorable_code)?;
        Ok(Config {
            board,
            parts: self.parts.clone(),
            checks: CheckSettings { ignored, installed: each(&self.installed, module_named)? },
        })
    }
}

#[derive(Debug)]
struct Fault {
    message: String,
    place: Option<(Rope, Range<usize>)>,
}

impl Fault {
    fn unplaced(message: String) -> Self {
        Self { message, place: None }
    }
}

#[derive(Debug)]
pub struct ConfigError {
    path: PathBuf,
    fault: Fault,
    /// The project as if the faulty file were empty, for a caller that must go on.
    pub fallback: Project,
}

impl ConfigError {
    /// The error for a terminal, with the line at fault.
    pub fn render(&self) -> String {
        let Some((source, range)) = &self.fault.place else { return excerpt::plain_error(&self.to_string()) };
        Excerpt {
            level: Level::ERROR,
            code: None,
            message: &self.fault.message,
            path: &self.path.to_string_lossy(),
            source,
            range: range.clone(),
            footers: Vec::new(),
        }
        .render()
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some((source, range)) = &self.fault.place {
            let place = position::locate(source, range.start, Unit::Char);
            write!(f, ":{}:{}", place.line + 1, place.column + 1)?;
        }
        write!(f, ": {}", self.fault.message)
    }
}

impl std::error::Error for ConfigError {}
