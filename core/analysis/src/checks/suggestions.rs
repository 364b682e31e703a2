//! Help for a name that is not defined: what to import, or what was probably meant.

use ferrule_compiler::scope::{NameKind, Occurrence, ScopeId, ScopeKind};

use crate::code::Code;
use crate::dialects::PIO_NAMES;
use crate::imports::{self, Imported};
use crate::namespace::Inherited;

/// Modules whose members people use bare. Where two have a name, the earlier is the likelier.
const COMMON_MODULES: &[&str] =
    &["machine", "time", "micropython", "rp2", "neopixel", "framebuf", "collections", "random", "math"];

/// CPython's subclasses of `OSError`.
#[rustfmt::skip]
const OS_ERRORS: &[&str] = &[
    "BlockingIOError", "BrokenPipeError", "ConnectionAbortedError", "ConnectionError",
    "ConnectionRefusedError", "ConnectionResetError", "FileExistsError", "FileNotFoundError", "IOError",
    "InterruptedError", "IsADirectoryError", "NotADirectoryError", "PermissionError", "TimeoutError",
];

/// Comparing two names takes the product of their lengths.
const MAX_COMPARED_BYTES: usize = 64;

pub fn for_name(code: &Code<'_>, inherited: &Inherited<'_>, occurrence: &Occurrence) -> Option<String> {
    let name = code.tree.text(occurrence.name);
    if code.scopes.constants.iter().any(|constant| constant.name == occurrence.name) {
        return Some("move its `const()` above this line".to_owned());
    }
    in_place_of_cpython(name)
        .or_else(|| through_self(code, occurrence))
        .or_else(|| import(code, name))
        .or_else(|| closest(name, visible_names(code, occurrence.scope).into_iter().chain(inherited.names())))
}

pub fn in_pio_program(name: &str, is_global: bool) -> Option<String> {
    match is_global {
        true => Some("declare it with `const()`, above the program".to_owned()),
        false => closest(name, PIO_NAMES.iter().copied()),
    }
}

fn in_place_of_cpython(name: &str) -> Option<String> {
    let instead = match name {
        "ModuleNotFoundError" => "use `ImportError`",
        "RecursionError" => "use `RuntimeError`",
        "UnicodeDecodeError" | "UnicodeEncodeError" => "use `UnicodeError`",
        "exit" | "quit" => "use `sys.exit`",
        "format" => "use `str.format` or an f-string",
        "vars" => "use the object's `__dict__`",
        _ if OS_ERRORS.contains(&name) => "use `OSError` and test its `errno`",
        _ => return None,
    };
    Some(format!("MicroPython lacks it, so {instead}"))
}

/// A method does not see the names in its class's body.
fn through_self(code: &Code<'_>, occurrence: &Occurrence) -> Option<String> {
    let method = &code.scopes[occurrence.scope];
    let class = method.parent.filter(|&it| matches!(code.scopes[it].kind, ScopeKind::Class(_)))?;
    let ScopeKind::Function(function) = method.kind else { return None };
    let name = code.tree.text(occurrence.name);
    if name == "self" {
        return Some("make `self` the method's first parameter".to_owned());
    }
    code.scopes.name(class, occurrence.name).filter(|it| it.kind == NameKind::Member)?;
    let first =
        code.tree[function.params].first().and_then(|param| param.name).map(|it| code.tree.text(it.name));
    let owner =
        first.filter(|it| matches!(*it, "self" | "cls")).unwrap_or(code.tree.text(code.scopes[class].name));
    Some(format!("did you mean `{owner}.{name}`?"))
}

fn import(code: &Code<'_>, name: &str) -> Option<String> {
    let is_module = match imports::top_level(code.db, code.module, name) {
        Some(Imported::Firmware(_) | Imported::Opaque) => true,
        Some(found) => found.file(code.db).is_some_and(|file| file != code.module.file),
        None => false,
    };
    if is_module {
        return Some(format!("add `import {name}`"));
    }
    let mut modules = COMMON_MODULES.iter().filter_map(|module| code.board.module(module));
    let module = modules.find(|module| name.len() > 1 && module.members().any(|member| member == name))?.name;
    Some(match code.globals().any(|global| code.tree.text(global) == module) {
        true => format!("did you mean `{module}.{name}`?"),
        false => format!("add `from {module} import {name}`"),
    })
}

/// The nearest come first.
fn visible_names<'db>(code: &Code<'db>, scope: ScopeId) -> Vec<&'db str> {
    let locals = std::iter::successors(Some(scope), |&it| code.scopes[it].parent)
        .filter(|&it| it != ScopeId::MODULE && (it == scope || code.scopes[it].kind.has_locals()))
        .flat_map(|it| &code.scopes[it].names)
        .filter(|name| matches!(name.kind, NameKind::Local | NameKind::Cell | NameKind::Member));
    let own = locals.map(|name| name.symbol).chain(code.globals()).map(|name| code.tree.text(name));
    own.chain(["True", "False", "None"]).chain(code.board.builtins.iter().map(|it| it.name)).collect()
}

/// A name within one slip for every four letters. A wrong case costs less than any slip.
fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    if name.len() > MAX_COMPARED_BYTES {
        return None;
    }
    let allowed = if name.len() < 3 { 0 } else { (name.len() / 4).clamp(1, 3) };
    let lower = name.to_ascii_lowercase();
    let (_, best) = candidates
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)?;
    Some(format!("did you mean `{best}`?"))
}
