//! The global names that a module gets from elsewhere than its own assignments.

use std::collections::BTreeSet;

use ferrule_compiler::scope::ScopeId;
use ferrule_syntax::ast::{ExprKind, StmtKind, Trailer, TrailerKind};
use rustc_hash::FxHashSet;

use crate::code::{Code, attribute};
use crate::db::{Db, File, Module, Project};
use crate::imports::{self, ImportPath, Imported};

/// All that other modules can tell of a module. It holds no offsets, so most edits leave it equal, and then
/// no importer is checked again.
#[derive(PartialEq, Eq)]
struct Exports {
    names: BTreeSet<String>,
    stars: Vec<ImportPath>,
    /// Whether the module can have names beyond these.
    open: bool,
}

#[salsa::tracked]
fn exports(db: &dyn Db, file: File, project: Project) -> Exports {
    let code = Code::of(db, Module { file, project });
    let names: BTreeSet<_> = code.globals().map(|name| code.tree.text(name).to_owned()).collect();
    let lazy = names.contains("__all__") && names.contains("__getattr__");
    let open = lazy || !code.tree.errors.is_empty() || makes_globals_at_run_time(&code);
    Exports { names, stars: star_imports(&code), open }
}

/// What `from … import *` brings in, and what `boot.py` leaves for `main.py`.
pub struct Inherited<'db> {
    files: Vec<Provider<'db>>,
    firmware: Vec<ferrule_boards::Module>,
    /// Whether every global name of the module is either assigned in it or found here.
    pub is_complete: bool,
}

struct Provider<'db> {
    file: File,
    names: &'db BTreeSet<String>,
    /// Whether names that start with an underscore come along.
    private_too: bool,
}

impl<'db> Inherited<'db> {
    pub fn of(code: &Code<'db>) -> Self {
        let Code { db, module, .. } = *code;
        let is_complete = !makes_globals_at_run_time(code);
        let mut found = Self { files: Vec::new(), firmware: Vec::new(), is_complete };
        let boot = boot_script(code);
        let mut pending: Vec<_> = boot.map(|file| Some(Imported::File(file))).into_iter().collect();
        pending.extend(star_imports(code).iter().map(|path| imports::resolve(db, module, path)));

        let mut seen = FxHashSet::from_iter([module.file]);
        while let Some(imported) = pending.pop() {
            if let Some(Imported::Firmware(firmware)) = imported {
                if !found.firmware.contains(&firmware) {
                    found.firmware.push(firmware);
                }
                continue;
            }
            let Some(file) = imported.and_then(|it| it.file(db)) else {
                found.is_complete = false;
                continue;
            };
            if seen.insert(file) {
                let Exports { names, stars, open } = exports(db, file, module.project);
                let private_too = Some(file) == boot || names.contains("__all__");
                found.files.push(Provider { file, names, private_too });
                found.is_complete &= !open;
                pending
                    .extend(stars.iter().map(|path| imports::resolve(db, Module { file, ..module }, path)));
            }
        }
        found
    }

    /// The module that has the name.
    pub fn provider(&self, name: &str) -> Option<Imported> {
        let is_public = !name.starts_with('_');
        let file = self.files.iter().find(|it| (is_public || it.private_too) && it.names.contains(name));
        let firmware = || self.firmware.iter().find(|it| it.members().any(|member| member == name));
        file.map(|it| Imported::File(it.file)).or_else(|| firmware().copied().map(Imported::Firmware))
    }

    /// The public names.
    pub fn names(&self) -> impl Iterator<Item = &'db str> {
        let from_files = self.files.iter().flat_map(|it| it.names).map(String::as_str);
        let from_firmware = self.firmware.iter().flat_map(|it| it.members()).map(|name| name as &'db str);
        from_files.chain(from_firmware).filter(|name| !name.starts_with('_'))
    }
}

fn star_imports(code: &Code<'_>) -> Vec<ImportPath> {
    let paths = code.tree.stmts().iter().filter_map(|stmt| match stmt.kind {
        StmtKind::ImportFrom { level, module, star: Some(_), .. } => {
            Some(ImportPath::new(code.tree, level, &code.tree[module.parts]))
        }
        _ => None,
    });
    // Sorted, so that moving an import changes nothing, and each only once.
    paths.collect::<BTreeSet<_>>().into_iter().collect()
}

/// A board runs `boot.py` and then `main.py` in one namespace.
fn boot_script(code: &Code<'_>) -> Option<File> {
    if code.board.hosted || code.file_name() != Some("main.py") {
        return None;
    }
    imports::source_at(code.db, &code.module.file.path(code.db).as_ref()?.with_file_name("boot.py"))
}

/// Whether the code can make a global whose name is not in its text.
fn makes_globals_at_run_time(code: &Code<'_>) -> bool {
    let tree = code.tree;
    let is_attribute = |trailer: &Trailer, names: &[&str]| {
        attribute(trailer.kind).is_some_and(|it| names.contains(&tree.text(it.name)))
    };
    let only_read = |rest: &[Trailer]| {
        rest.first().is_some_and(|it| is_attribute(it, &["get", "keys", "items", "values", "copy"]))
    };
    let is_own_module = |pair: &[Trailer]| {
        matches!(pair[1].kind, TrailerKind::Index(key) if code.name(key) == Some("__name__"))
            && is_attribute(&pair[0], &["modules"])
    };
    tree.exprs().any(|(_, expr)| {
        let ExprKind::Chain { base, trailers } = expr.kind else { return false };
        let [Trailer { kind: TrailerKind::Call(args), .. }, ref rest @ ..] = tree[trailers] else {
            return tree[trailers].windows(2).any(is_own_module);
        };
        let argument = |index: usize| tree[args].get(index).map(|arg| arg.value);
        let at_top =
            || code.occurrence_at(tree[base].range.start()).is_some_and(|it| it.scope == ScopeId::MODULE);
        match code.name(base) {
            Some("globals") => !only_read(rest),
            Some("locals") => !only_read(rest) && at_top(),
            Some("exec" | "execfile") => argument(1).is_none_or(|it| tree[it].kind == ExprKind::None),
            Some("__import__") => argument(0).is_some_and(|it| code.name(it) == Some("__name__")),
            Some("setattr") => {
                argument(0).is_some_and(|it| matches!(code.name(it), Some("builtins" | "__main__")))
            }
            _ => false,
        }
    })
}
