//! Finds the module that an import means, searching as the board does.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ferrule_boards::ModuleKind;
use ferrule_syntax::Tree;
use ferrule_syntax::ast::Ident;

use crate::db::{Db, File, Kind, Module};

/// What follows `import` or `from`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImportPath {
    /// The number of leading dots.
    pub level: u32,
    pub parts: Vec<String>,
}

impl ImportPath {
    pub fn new(tree: &Tree, level: u32, parts: &[Ident]) -> Self {
        Self { level, parts: parts.iter().map(|part| tree.text(part.name).to_owned()).collect() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Imported {
    File(File),
    /// Any folder is a package, with or without an `__init__.py`.
    Package(PathBuf),
    /// A `.mpy` file, or a source that cannot be read.
    Opaque,
    Firmware(ferrule_boards::Module),
}

impl Imported {
    /// The source that runs when the module is imported.
    pub fn file(&self, db: &dyn Db) -> Option<File> {
        match self {
            Self::File(file) => Some(*file),
            Self::Package(folder) => {
                ["__init__.pyi", "__init__.py"].iter().find_map(|it| source_at(db, &folder.join(it)))
            }
            Self::Opaque | Self::Firmware(_) => None,
        }
    }

    /// Whether importing it runs code that cannot be read, such as a package's `__init__.mpy`.
    pub fn is_opaque(&self, db: &dyn Db) -> bool {
        match self {
            Self::Package(folder) => in_folder(db, folder, "__init__") == Some(Self::Opaque),
            other => *other == Self::Opaque,
        }
    }

    pub fn submodule(&self, db: &dyn Db, importer: Module, name: &str) -> Option<Self> {
        match self {
            Self::Package(folder) => in_folder(db, folder, name),
            Self::Firmware(parent) => {
                importer.project.board(db).module(&format!("{}.{name}", parent.name)).map(Self::Firmware)
            }
            Self::File(_) | Self::Opaque => None,
        }
    }
}

/// `None` means not found here. The module may yet be on the board.
pub fn resolve(db: &dyn Db, importer: Module, path: &ImportPath) -> Option<Imported> {
    let mut parts = path.parts.iter();
    let start = match path.level {
        0 => top_level(db, importer, parts.next()?)?,
        level => {
            let file = importer.file.path(db).as_deref()?;
            Imported::Package(file.ancestors().nth(level as usize)?.to_owned())
        }
    };
    parts.try_fold(start, |parent, name| parent.submodule(db, importer, name))
}

pub fn top_level(db: &dyn Db, importer: Module, name: &str) -> Option<Imported> {
    let firmware = importer.project.board(db).module(name);
    let firmware_if = |kind| firmware.filter(|it| it.kind == kind).map(Imported::Firmware);
    let folders = || script_folder(db, importer).into_iter().chain([importer.project.root(db).as_path()]);
    // A folder of scripts, such as `bluetooth/`, is not on the board to hide the module that they are about.
    let only_holds_importer = |found: &Imported| {
        let holds = |folder: &Path| importer.file.path(db).as_ref().is_some_and(|it| it.starts_with(folder));
        firmware.is_some() && matches!(found, Imported::Package(it) if holds(it) && found.file(db).is_none())
    };
    firmware_if(ModuleKind::BuiltIn)
        .or_else(|| folders().find_map(|it| in_folder(db, it, name).filter(|it| !only_holds_importer(it))))
        .or_else(|| firmware_if(ModuleKind::Frozen))
        .or_else(|| folders().find_map(|folder| in_folder(db, &folder.join("lib"), name)))
        .or_else(|| firmware_if(ModuleKind::Extensible))
}

/// [`top_level`] for a name that is seldom a module, such as one half typed. A path that is tried stays in the
/// database for good, so this tries only names that are in a folder.
pub fn guess(db: &dyn Db, importer: Module, name: &str) -> Option<Imported> {
    let is_listed = |folder: &PathBuf| db.listing(folder).stems(db).contains(OsStr::new(name));
    let may_exist = importer.project.board(db).module(name).is_some()
        || search_folders(db, importer).iter().any(is_listed);
    may_exist.then(|| top_level(db, importer, name))?
}

/// The folders that [`top_level`] looks in.
pub fn search_folders(db: &dyn Db, importer: Module) -> Vec<PathBuf> {
    let folders = script_folder(db, importer).into_iter().chain([importer.project.root(db).as_path()]);
    folders.flat_map(|folder| [folder.to_owned(), folder.join("lib")]).collect()
}

/// Where a script that is, or that imports, this file would most likely be: outside any package.
fn script_folder(db: &dyn Db, module: Module) -> Option<&Path> {
    let mut folders = module.file.path(db).as_deref()?.ancestors().skip(1);
    folders.find(|folder| source_at(db, &folder.join("__init__.py")).is_none())
}

fn in_folder(db: &dyn Db, folder: &Path, name: &str) -> Option<Imported> {
    if name.is_empty() {
        return None;
    }
    let at = |suffix: &str| db.file_at(&folder.join(format!("{name}{suffix}")));
    if at("").kind(db) == Kind::Folder {
        return Some(Imported::Package(folder.join(name)));
    }
    if at(".pyi").kind(db) == Kind::Source {
        return Some(Imported::File(at(".pyi")));
    }
    match at(".py").kind(db) {
        Kind::Source => Some(Imported::File(at(".py"))),
        Kind::Unreadable => Some(Imported::Opaque),
        Kind::Missing | Kind::Folder => (at(".mpy").kind(db) != Kind::Missing).then_some(Imported::Opaque),
    }
}

pub fn source_at(db: &dyn Db, path: &Path) -> Option<File> {
    Some(db.file_at(path)).filter(|file| file.kind(db) == Kind::Source)
}
