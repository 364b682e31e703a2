//! Finds the project's files that a program imports, directly or not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use ferrule_compiler::{Mode, Profile};
use ferrule_machine::with_slashes;
use ferrule_syntax::ast::StmtKind;

use crate::config::Project;

#[derive(Default)]
pub struct Imports {
    /// By their paths from the project's root.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The names of the modules and packages that were found.
    pub modules: BTreeSet<String>,
}

/// `script_folder` is absolute. Imports in functions and branches count, whether or not they will run.
pub fn of(source: &[u8], script_folder: &Path, project: &Project) -> anyhow::Result<Imports> {
    let search_path = [script_folder, &project.root, &project.root.join("lib")];
    let mut imports = Imports::default();
    let mut pending = named_in(source, &[], project);
    while let Some(parts) = pending.pop() {
        let Some(mut folder) =
            search_path.iter().map(PathBuf::from).find(|it| locate(it, &parts[0]).is_some())
        else {
            continue;
        };
        for (depth, part) in parts.iter().enumerate() {
            let Some(found) = locate(&folder, part) else { break };
            let is_package = found.is_dir();
            folder.push(part);
            let file = if is_package { locate(&found, "__init__") } else { Some(found) };
            if imports.modules.insert(parts[..=depth].join("."))
                && let Some(file) = file
            {
                let name = with_slashes(file.strip_prefix(&project.root)?);
                let contents = crate::source::read(&file).with_context(|| format!("cannot read {name}"))?;
                if name.ends_with(".py") {
                    pending.extend(named_in(&contents, &parts[..depth + usize::from(is_package)], project));
                }
                imports.files.insert(name, contents);
            }
        }
    }
    Ok(imports)
}

/// As on the board, a folder comes before a source, and that before a compiled file.
fn locate(folder: &Path, name: &str) -> Option<PathBuf> {
    let base = folder.join(name);
    let file = || ["py", "mpy"].map(|it| base.with_extension(it)).into_iter().find(|it| it.is_file());
    if base.is_dir() { Some(base.clone()) } else { file() }
}

/// The absolute names, split at their dots, of all that may be a module in the imports of a file.
fn named_in(source: &[u8], package: &[String], project: &Project) -> Vec<Vec<String>> {
    let tree = ferrule_syntax::parse(source, Profile::for_board(project.board).parse_options(Mode::File));
    let split = |name| tree.text(name).split('.').filter(|it| !it.is_empty()).map(String::from).collect();
    let mut names: Vec<Vec<String>> = Vec::new();
    for statement in tree.stmts() {
        match statement.kind {
            StmtKind::Import(modules) => names.extend(tree[modules].iter().map(|it| split(it.module.whole))),
            StmtKind::ImportFrom { level, module, names: members, .. } => {
                let kept = if level == 0 { 0 } else { (package.len() + 1).saturating_sub(level as usize) };
                let module = [package[..kept].to_vec(), split(module.whole)].concat();
                names.extend(tree[members].iter().map(|it| [module.clone(), split(it.name.name)].concat()));
                names.push(module);
            }
            _ => {}
        }
    }
    names.retain(|parts| !parts.is_empty());
    names
}
