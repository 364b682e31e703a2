//! Help for a name or an attribute that is not there: what to import, or what was probably meant.

use ferrule_boards::BOARDS;
use ferrule_compiler::scope::{NameKind, Occurrence, ScopeKind};
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::Ident;

use super::context::firmware_of;
use super::{Context, fixes};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Fix};
use crate::dialects::PIO_NAMES;
use crate::imports::{self, Imported};
use crate::types::{self, Type};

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

#[derive(Default)]
pub struct Suggestion {
    help: Option<String>,
    fix: Option<Fix>,
}

impl Suggestion {
    fn advice(help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), fix: None }
    }

    pub fn meant(range: TextRange, text: &str) -> Self {
        Self { help: Some(format!("did you mean `{text}`?")), fix: Some(fixes::change_to(range, text)) }
    }

    fn import(code: &Code<'_>, module: &str, member: Option<&str>, range: TextRange) -> Self {
        let fix = fixes::import(code, module, member, range.start());
        Self { help: Some(fix.title.replacen('A', "a", 1)), fix: Some(fix) }
    }

    /// The text that was probably meant.
    pub fn replacement(&self) -> Option<&str> {
        Some(&self.fix.as_ref()?.edits.first()?.text)
    }

    pub fn attach(self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { help: self.help, ..diagnostic }.with_fixes(self.fix)
    }
}

pub fn for_name(cx: &Context<'_>, occurrence: &Occurrence) -> Option<Suggestion> {
    let (code, name) = (&cx.code, cx.code.tree.text(occurrence.name));
    if code.scopes.constants.iter().any(|constant| constant.name == occurrence.name) {
        return Some(Suggestion::advice("move its `const()` above this line"));
    }
    in_place_of_cpython(name)
        .or_else(|| through_self(code, occurrence))
        .or_else(|| import(cx, occurrence))
        .or_else(|| {
            let visible = cx.types.names(occurrence.scope);
            let constants = ["True", "False", "None"].into_iter().filter(|it| it.eq_ignore_ascii_case(name));
            let names = visible.iter().map(|it| it.name()).chain(constants);
            closest(name, names).map(|it| Suggestion::meant(occurrence.range, it))
        })
}

pub fn in_pio_program(name: &str, range: TextRange, is_global: bool) -> Option<Suggestion> {
    match is_global {
        true => Some(Suggestion::advice("declare it with `const()`, above the program")),
        false => closest(name, PIO_NAMES.iter().copied()).map(|it| Suggestion::meant(range, it)),
    }
}

pub fn for_member<'db>(cx: &Context<'db>, owner: &Type<'db>, name: Ident) -> Option<Suggestion> {
    let text = cx.code.tree.text(name.name);
    let elsewhere = owner.alternatives().iter().find_map(firmware_of).and_then(|(module, class)| {
        member_in_place_of_cpython(class.unwrap_or(module), text).or_else(|| {
            let having = BOARDS.iter().filter(|it| types::firmware_has(it, module, class, text));
            let names: Vec<_> = having.map(|it| it.name).collect();
            (!names.is_empty())
                .then(|| Suggestion::advice(format!("these boards have it: {}", names.join(", "))))
        })
    });
    elsewhere.or_else(|| {
        closest(text, cx.types.members(owner).iter().map(|it| it.name()))
            .map(|it| Suggestion::meant(name.range, it))
    })
}

fn member_in_place_of_cpython(owner: &str, name: &str) -> Option<Suggestion> {
    let instead = match (owner, name) {
        ("str", "ljust" | "rjust" | "zfill") => "use a format such as `{:<10}`, `{:>10}` or `{:010}`",
        ("str" | "bytes", "removeprefix" | "removesuffix") => "use `startswith` or `endswith`, and a slice",
        ("int", "bit_length") => "use `len(bin(n)) - 2`",
        ("time", "monotonic" | "perf_counter") => "use `ticks_ms` and `ticks_diff`",
        ("time", "strftime") => "format the fields of `localtime()`, or install `time` with mip",
        ("os", "path") => "use `os.stat`, or install `os-path` with mip",
        ("asyncio", "Queue") => "use a `deque` with an `asyncio.Event`",
        (_, "hexdigest") => "use `digest().hex()`",
        _ => return None,
    };
    Some(Suggestion::advice(format!("MicroPython lacks it, so {instead}")))
}

fn in_place_of_cpython(name: &str) -> Option<Suggestion> {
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
    Some(Suggestion::advice(format!("MicroPython lacks it, so {instead}")))
}

/// A method does not see the names in its class's body.
fn through_self(code: &Code<'_>, occurrence: &Occurrence) -> Option<Suggestion> {
    let method = &code.scopes[occurrence.scope];
    let class = method.parent.filter(|&it| matches!(code.scopes[it].kind, ScopeKind::Class(_)))?;
    let ScopeKind::Function(function) = method.kind else { return None };
    let name = code.tree.text(occurrence.name);
    if name == "self" {
        return Some(Suggestion::advice("make `self` the method's first parameter"));
    }
    code.scopes.name(class, occurrence.name).filter(|it| it.kind == NameKind::Member)?;
    let first =
        code.tree[function.params].first().and_then(|param| param.name).map(|it| code.tree.text(it.name));
    let owner =
        first.filter(|it| matches!(*it, "self" | "cls")).unwrap_or(code.tree.text(code.scopes[class].name));
    Some(Suggestion::meant(occurrence.range, &format!("{owner}.{name}")))
}

fn import(cx: &Context<'_>, occurrence: &Occurrence) -> Option<Suggestion> {
    let (code, name, range) = (&cx.code, cx.code.tree.text(occurrence.name), occurrence.range);
    let is_module = match imports::guess(code.db, code.module, name) {
        Some(Imported::Firmware(_) | Imported::Opaque) => true,
        Some(found) => found.file(code.db).is_some_and(|file| file != code.module.file),
        None => false,
    };
    if is_module {
        return Some(Suggestion::import(code, name, None, range));
    }
    let mut modules = COMMON_MODULES.iter().filter_map(|module| code.board.module(module));
    let module = modules.find(|module| name.len() > 1 && module.members().any(|member| member == name))?.name;
    Some(match code.tree.symbols.find(module).is_some_and(|it| cx.globals().contains(&it)) {
        true => Suggestion::meant(range, &format!("{module}.{name}")),
        false => Suggestion::import(code, module, Some(name), range),
    })
}

/// A name within one slip for every four letters. A wrong case costs less than any slip.
pub fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > MAX_COMPARED_BYTES {
        return None;
    }
    let allowed = if name.len() < 3 { 0 } else { (name.len() / 4).clamp(1, 3) };
    let lower = name.to_ascii_lowercase();
    // A slip adds at most one letter to those in use, and removes at most one, so most names need no comparing.
    let letters = |text: &str| text.bytes().fold(0u32, |set, byte| set | 1 << (byte % 32));
    let own_letters = letters(name);
    let (_, best) = candidates
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .filter(|&candidate| (letters(candidate) ^ own_letters).count_ones() as usize <= 2 * allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)?;
    Some(best)
}
