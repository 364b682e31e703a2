//! In an import statement: the modules that can be imported, and what they hold.

use std::path::Path;

use ferrule_syntax::{Token, TokenKind};

use super::{Candidate, CompletionKind, Spot, Subject};
use crate::ide::NameRole;
use crate::ide::cursor::is_identifier;
use crate::imports::{self, ImportPath, Imported};
use crate::types::{Type, Types};

/// `None` outside an import.
pub fn candidates<'db>(spot: &Spot<'_, 'db>) -> Option<Vec<Candidate<'db>>> {
    use TokenKind::{As, Colon, Comma, Dot, Ellipsis, From, Import, Name, OpenParen};
    let types = spot.types;
    let statement = spot.before.rsplit(|it| it.kind == Colon).next()?;
    let (first, rest) = statement.split_first().filter(|(it, _)| matches!(it.kind, From | Import))?;
    let import = rest.iter().position(|it| it.kind == Import);
    Some(match (first.kind, import, statement.last()?.kind) {
        (From, None, Name) => vec![Candidate::keyword("import")],
        (_, _, Name) => vec![Candidate::keyword("as")],
        (_, _, As) => Vec::new(),
        (Import, ..) => modules(types, &path(types, rest.rsplit(|it| it.kind == Comma).next()?)),
        (_, None, From | Dot | Ellipsis) => modules(types, &path(types, rest)),
        (_, Some(import), Import | Comma | OpenParen) => {
            let module = path(types, &rest[..import]);
            let members =
                types.members(&types.module(&module)).into_iter().map(|it| Candidate::of(types, it, 1));
            let listed = |name: &str| {
                rest[import..].iter().any(|it| it.kind == Name && types.code.tree.text(it.symbol()) == name)
            };
            members.chain(modules(types, &module)).filter(|it| !listed(&it.item.label)).collect()
        }
        _ => Vec::new(),
    })
}

fn path(types: &Types<'_>, tokens: &[&Token]) -> ImportPath {
    let dots = tokens.iter().take_while(|it| it.kind != TokenKind::Name);
    let names = tokens.iter().filter(|it| it.kind == TokenKind::Name);
    ImportPath {
        level: dots.map(|it| u32::from(it.range.len())).sum(),
        parts: names.map(|it| types.code.tree.text(it.symbol()).to_owned()).collect(),
    }
}

/// Those directly in `parent`, or if that is empty those at the top.
fn modules<'db>(types: &Types<'db>, parent: &ImportPath) -> Vec<Candidate<'db>> {
    let code = &types.code;
    let folders = match &types.module(parent) {
        _ if parent.level == 0 && parent.parts.is_empty() => imports::search_folders(code.db, code.module),
        Type::Module(module) if let Imported::Package(folder) = &**module => vec![folder.clone()],
        _ => Vec::new(),
    };
    let own_path = code.module.file.path(code.db).as_deref();
    let mut names: Vec<_> = folders.iter().flat_map(|folder| in_folder(folder, own_path)).collect();
    names.sort();
    let prefix: String = parent.parts.iter().map(|part| format!("{part}.")).collect();
    let firmware =
        code.board.modules().filter_map(|it| it.name.strip_prefix(&prefix)).filter(|it| !it.contains('.'));
    names.extend(firmware.filter(|_| parent.level == 0).map(str::to_owned));

    let candidate = |name: String| {
        let path = ImportPath {
            level: parent.level,
            parts: [&parent.parts[..], std::slice::from_ref(&name)].concat(),
        };
        let rank = 1 + u8::from(name.starts_with('_'));
        Candidate::new(name, CompletionKind::Name(NameRole::Module), rank, Subject::Module(path))
    };
    names.into_iter().map(candidate).collect()
}

/// Listed from the disk each time, since the database knows only the paths that it was asked about.
fn in_folder(folder: &Path, own_path: Option<&Path>) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let name = |path: std::path::PathBuf| {
        let is_module = match path.extension() {
            Some(extension) => ["py", "pyi", "mpy"].iter().any(|it| extension == *it),
            None => path.is_dir() && !path.join("pyvenv.cfg").exists(),
        };
        let stem = path.file_stem()?.to_str().filter(|it| is_identifier(it) && !it.starts_with("__"))?;
        (is_module && Some(&*path) != own_path).then(|| stem.to_owned())
    };
    entries.filter_map(name).collect()
}
