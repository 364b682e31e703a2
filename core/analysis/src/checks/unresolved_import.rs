//! ## `unresolved-import`
//!
//! An import of a module that is in neither the firmware nor the project, or of a name that a module lacks.
//! The message says if the module is another board's, is CPython's alone, or can be installed with `mip`.
//!
//! ```python
//! from typing import Optional
//! ```
//!
//! A board never evaluates annotations, so guard what only they need:
//!
//! ```python
//! try:
//!     from typing import Optional
//! except ImportError:
//!     pass
//! ```
//!
//! A missing name, or a module of another board's firmware, is an error. Any other module may be on the board
//! already, so it is a warning, and an info if the file changes `sys.path`. List such modules under
//! `installed` in the [configuration](configuration.md#checks), or `require` them in a `manifest.py`. What
//! comes from them causes no other diagnostics.

use ferrule_boards::{boards_with, is_cpython_only, mip_package};
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{DottedName, Ident, StmtKind};

use super::Context;
use super::board_title;
use super::suggestions::{self, Suggestion};
use crate::diagnostic::{Diagnostic, Severity};
use crate::imports::{self, ImportPath, Imported};
use crate::types::Lookup;

pub const CODE: &str = "unresolved-import";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (tree, types) = (cx.code.tree, &cx.types);
    let is_import = |kind| matches!(kind, StmtKind::Import(_) | StmtKind::ImportFrom { .. });
    for stmt in tree.stmts().iter().filter(|it| is_import(it.kind)) {
        if tree.is_broken(stmt.range)
            || types.is_guarded(stmt.range)
            || types.is_caught(stmt.range, "ImportError")
        {
            continue;
        }
        match stmt.kind {
            StmtKind::Import(modules) => {
                found.extend(tree[modules].iter().filter_map(|it| missing_module(cx, 0, it.module)))
            }
            StmtKind::ImportFrom { level, module, names, .. } => {
                found.extend(missing_module(cx, level, module));
                found.extend(tree[names].iter().filter_map(|it| missing_name(cx, level, module, it.name)));
            }
            _ => {}
        }
    }
}

fn is_installed(cx: &Context<'_>, path: &ImportPath) -> bool {
    let package = || {
        cx.code
            .module
            .file
            .path(cx.code.db)
            .as_ref()?
            .ancestors()
            .nth(path.level as usize)?
            .file_name()?
            .to_str()
    };
    let name = if path.level == 0 { path.parts.first().map(String::as_str) } else { package() };
    name.is_some_and(|it| cx.installed().has(it))
}

fn missing_module(cx: &Context<'_>, level: u32, module: DottedName) -> Option<Diagnostic> {
    let (code, parts) = (&cx.code, &cx.code.tree[module.parts]);
    let path = |length| ImportPath::new(code.tree, level, &parts[..length]);
    let resolve = |length| imports::resolve(code.db, code.module, &path(length));
    if parts.is_empty()
        || resolve(parts.len()).is_some()
        || is_installed(cx, &path(1))
        || cx.code.file_name().is_none() && level > 0
    {
        return None;
    }
    if parts.len() > 1 && resolve(1) == Some(Imported::Opaque) {
        return None;
    }
    let (name, board) = (code.tree.text(module.whole), code.board);
    let range = TextRange::new(parts[0].range.start(), parts[parts.len() - 1].range.end());
    if level > 0 {
        return Some(Diagnostic::warning(CODE, range, format!("the package has no module `{name}`")));
    }

    let boards: Vec<_> = boards_with(name).map(|it| it.name).collect();
    let lacks = format!("the {} has no module `{name}`", board_title(board));
    let mut diagnostic = if let Some(package) = mip_package(name) {
        Diagnostic { package: Some(package), ..Diagnostic::warning(CODE, range, lacks) }
            .with_help(format!("get it with `ferrule install {package}` or `mpremote mip install {package}`"))
    } else if !boards.is_empty() {
        return Some(
            Diagnostic::error(CODE, range, lacks)
                .with_help(format!("these boards have it: {}", boards.join(", "))),
        );
    } else if is_cpython_only(name) {
        Diagnostic::warning(CODE, range, format!("`{name}` is a module of CPython, which MicroPython lacks"))
    } else {
        let diagnostic = Diagnostic::warning(
            CODE,
            range,
            format!("`{name}` is not in the project, nor in the {}'s firmware", board_title(board)),
        );
        match cx.suggest(|| suggestions::closest(name, board.modules().map(|it| it.name))) {
            Some(meant) => Suggestion::meant(range, meant).attach(diagnostic),
            None => diagnostic.with_help(
                "put it in `lib/`, or if it is on the board, under `installed` in ferrule.toml".to_owned(),
            ),
        }
    };
    if cx.changes_search_path() {
        diagnostic.severity = Severity::Info;
    }
    Some(diagnostic)
}

fn missing_name(cx: &Context<'_>, level: u32, module: DottedName, name: Ident) -> Option<Diagnostic> {
    let tree = cx.code.tree;
    let path = ImportPath::new(tree, level, &tree[module.parts]);
    let (ty, text) = (cx.types.module(&path), tree.text(name.name));
    let severity = match cx.types.member(&ty, text) {
        _ if is_installed(cx, &path) => return None,
        Lookup::Absent if cx.installed().may_extend(&ty) => Severity::Info,
        Lookup::Absent => Severity::Error,
        Lookup::Unseen => Severity::Warning,
        Lookup::Found(_) | Lookup::Unknown => return None,
    };
    let owner = match tree.text(module.whole) {
        "" => "the package".to_owned(),
        module => format!("`{module}`"),
    };
    let diagnostic = Diagnostic::new(severity, CODE, name.range, format!("{owner} has no `{text}`"));
    Some(cx.suggest(|| suggestions::for_member(cx, &ty, name)).unwrap_or_default().attach(diagnostic))
}
