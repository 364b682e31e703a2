//! Modules that are on the board though not in the project. One that shares a name with the firmware's
//! replaces it.

use ferrule_boards::mip_package;
use ferrule_syntax::ast::{ExprKind, TrailerKind};

use super::context::firmware_of;
use crate::code::Code;
use crate::db::{Db, File, Module, Project};
use crate::imports::source_at;
use crate::types::Type;

pub struct Installed<'db> {
    configured: &'db [String],
    /// By the nearest `manifest.py` up to the root.
    required: &'db [String],
}

impl<'db> Installed<'db> {
    pub fn of(code: &Code<'db>) -> Self {
        let Module { file, project } = code.module;
        let (db, root) = (code.db, project.root(code.db));
        let folders = file.path(db).iter().flat_map(|path| path.ancestors().skip(1));
        let mut folders = folders.take_while(|folder| folder.starts_with(root));
        let manifest = folders.find_map(|folder| source_at(db, &folder.join("manifest.py")));
        let required =
            manifest.map(|manifest| required(db, manifest, project).as_slice()).unwrap_or_default();
        Self { configured: &project.checks(db).installed, required }
    }

    /// Takes a top-level name.
    pub fn has(&self, module: &str) -> bool {
        self.configured.iter().chain(self.required).any(|it| it == module)
    }

    /// Whether a value is from a module of the firmware that is replaced.
    pub fn replaces(&self, ty: &Type<'_>) -> bool {
        ty.alternatives().iter().filter_map(firmware_of).any(|(module, _)| self.has(module))
    }

    /// Whether a required package may in turn require one that extends the firmware's module.
    pub fn may_extend(&self, ty: &Type<'_>) -> bool {
        !self.required.is_empty() && firmware_of(ty).is_some_and(|(module, _)| mip_package(module).is_some())
    }
}

/// A package is named after its module, as `os-path` and `umqtt.simple` are.
#[salsa::tracked]
fn required(db: &dyn Db, file: File, project: Project) -> Vec<String> {
    let code @ Code { tree, .. } = Code::of(db, Module { file, project });
    let names = tree.exprs().filter_map(|(_, expr)| {
        let ExprKind::Chain { base, trailers } = expr.kind else { return None };
        let (Some("require"), TrailerKind::Call(args)) = (code.name(base), tree[trailers][0].kind) else {
            return None;
        };
        let ExprKind::Str(package) = tree[tree[args].first()?.value].kind else { return None };
        tree.text(package).split(['-', '.']).next().map(str::to_owned)
    });
    names.collect()
}
