//! What can go wrong with a module's variable: importers that we cannot follow, star imports and the built-ins.

use std::rc::Rc;

use ferrule_compiler::scope::ScopeId;
use ferrule_syntax::ast::StmtKind;

use super::{Refusal, Renaming, Use, Verdict, reflection, refuse_any, refuse_at, scopes};
use crate::code::Code;
use crate::ide::mention::{MentionKind, imported_parts};
use crate::types::{Lookup, Type, Types};

/// They work on the globals of the module that calls them.
const OWN_GLOBALS: &[&str] =
    &["globals", "locals", "eval", "exec", "execfile", "compile", "dir", "__globals__"];
/// They give a module that no import statement shows.
const ANY_MODULE: &[&str] = &["__import__", "modules", "__main__"];

pub fn check<'db>(renaming: &Renaming<'_, 'db, '_>, types: &Rc<Types<'db>>) -> Verdict {
    let (code, Renaming { old, new, .. }) = (&types.code, renaming);
    reflection::forbid(code, OWN_GLOBALS)?;
    reflection::check_name_queries(renaming, types)?;
    if code.tree.symbols.find("__all__").or(code.tree.symbols.find("__getattr__")).is_some()
        && let Some(range) = [old, new].into_iter().find_map(|name| reflection::string(code, name))
    {
        return refuse_at(code, range, "has the name in a string, as for `__all__`");
    }
    match types.name(ScopeId::MODULE, new) {
        Lookup::Absent => {}
        Lookup::Found(_) => {
            return Err(Refusal(format!("`{new}` already means something in {}", file_name(code))));
        }
        _ => {
            return Err(Refusal(format!(
                "{} gets names that we cannot see, as from a star import",
                file_name(code)
            )));
        }
    }
    let symbol = code.tree.symbols.find(old);
    if matches!(types.global_from_elsewhere(old), Lookup::Found(_))
        && types.star_imported(old).is_empty()
        && symbol.is_some_and(|it| !scopes::is_surely_bound(code, ScopeId::MODULE, it))
    {
        return Err(Refusal(format!("`{old}` may also mean the built-in of that name")));
    }
    if old.starts_with('_') != new.starts_with('_') {
        let is_constant = code.scopes.constants.iter().any(|it| Some(it.name) == symbol);
        let needs_export = |it: &&Use<'db>| {
            let is_elsewhere = it.code().module != code.module || it.mention.occurrence().is_none();
            is_constant && is_elsewhere || !it.types.star_imported(old).is_empty()
        };
        refuse_any(
            renaming.renamed.iter().filter(needs_export),
            "could not get a name that starts with `_`",
        )?;
    }

    let importers = importers(renaming, types);
    for importer in &importers {
        check_importer(renaming, importer, code)?;
    }
    if importers.is_empty() {
        return Ok(());
    }
    // The module may have been handed on, as a value, to any file.
    let unknown = |it: &&Use<'db>| {
        matches!(it.mention.kind, MentionKind::Attribute(..))
            && it.mention.receiver(&it.types).is_some_and(|it| it.has_unknown())
    };
    let all = renaming.renamed.iter().chain(&renaming.others);
    refuse_any(
        all.filter(unknown),
        &format!("uses `.{old}` on a value of unknown type, which may be the module"),
    )
}

fn file_name<'db>(code: &Code<'db>) -> &'db str {
    code.file_name().unwrap_or("this file")
}

/// The files that may get at the module, itself included if it can.
fn importers<'db>(renaming: &Renaming<'_, 'db, '_>, types: &Rc<Types<'db>>) -> Vec<Rc<Types<'db>>> {
    let code = &types.code;
    let path = code.module.file.path(code.db).as_deref();
    let named = path.and_then(|path| if path.ends_with("__init__.py") { path.parent() } else { Some(path) });
    let stem = named.and_then(|path| path.file_stem()?.to_str());
    let imports_it = |other: &Code<'_>, stem: &str| {
        imported_parts(other).iter().any(|it| other.tree.text(it.name) == stem)
            || other.tree.symbols.find("__import__").is_some() && reflection::string(other, stem).is_some()
    };
    let mut found = Vec::new();
    if let Some(stem) = stem {
        found.extend(renaming.search.files_with(stem).into_iter().filter(|it| imports_it(&it.code, stem)));
    }
    if stem == Some("boot") {
        let main = path.map(|path| path.with_file_name("main.py"));
        found.extend(
            main.and_then(|it| crate::imports::source_at(code.db, &it)).map(|it| renaming.search.load(it)),
        );
    }
    found.extend(reflection::forbid(code, ANY_MODULE).is_err().then(|| types.clone()));
    found
}

fn check_importer<'db>(
    renaming: &Renaming<'_, 'db, '_>,
    importer: &Rc<Types<'db>>,
    module: &Code<'_>,
) -> Verdict {
    let code = &importer.code;
    let may_be_module = |ty: &Type<'db>| match ty {
        Type::Module(imported) => imported.file(code.db) == Some(module.module.file),
        other => *other == Type::Unknown,
    };
    reflection::check(renaming, importer, may_be_module)?;
    reflection::check_name_queries(renaming, importer)?;

    let is_lost = |it: &&Use<'db>| {
        it.code().module == code.module
            && !matches!(it.mention.kind, MentionKind::Keyword(..) | MentionKind::Attribute(..))
            && (!it.is_resolved
                || it.keys.iter().any(|key| matches!(key, crate::ide::search::Key::Unresolved(_))))
    };
    refuse_any(renaming.others.iter().filter(is_lost), "gets the name by an import that cannot be followed")?;

    let has_star =
        |stmt: &ferrule_syntax::ast::Stmt| matches!(stmt.kind, StmtKind::ImportFrom { star: Some(_), .. });
    let takes_all = code.tree.stmts().iter().any(has_star) || module.file_name() == Some("boot.py");
    if takes_all {
        reflection::forbid(code, OWN_GLOBALS)?;
    }
    let collides = |it: &&Use<'db>| match it.mention.kind {
        MentionKind::Variable(occurrence) => {
            (takes_all || !it.is_resolved) && occurrence.owner == ScopeId::MODULE
        }
        MentionKind::Attribute(..) => it
            .mention
            .receiver(importer)
            .is_some_and(|it| matches!(it, Type::Module(_)) && may_be_module(&it)),
        MentionKind::Keyword(..) | MentionKind::Imported => false,
    };
    refuse_any(Use::all(importer, renaming.new).iter().filter(collides), &renaming.collision())
}
