//! ## `unknown-attribute`
//!
//! An attribute that a module, class or object lacks, which raises `AttributeError`. An error. MicroPython's
//! built-in types have fewer methods than CPython's, and boards differ: the help says which boards have it,
//! or what to use instead.
//!
//! ```python
//! label = "volts".ljust(10)
//! ```
//!
//! ```python
//! label = "{:<10}".format("volts")
//! ```
//!
//! It also reports assigning to a method of the firmware, as in `led.value = 1`. Where a subclass could
//! supply the attribute, as on `self` or an annotated parameter, it is a warning, and only if it looks like a
//! slip for another one, the class is the firmware's, or the file makes instances of that class. Nothing is
//! reported under `except AttributeError`, for a name that the file tests with `hasattr`, or on a class with
//! `__getattr__` or an unknown base.

use ferrule_syntax::ast::Ident;
use rustc_hash::FxHashSet;

use super::context::builtin_class;
use super::{Context, suggestions};
use crate::code::attribute;
use crate::diagnostic::{Diagnostic, Severity};
use crate::imports::Imported;
use crate::types::{Literal, Lookup, Type};

pub const CODE: &str = "unknown-attribute";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let explained: FxHashSet<_> = found.iter().map(|it| it.range).collect();
    for chain in cx.chains() {
        for (position, trailer) in chain.trailers.iter().enumerate() {
            let Some(name) = attribute(trailer.kind) else { continue };
            let owner = cx.types.before_trailer(chain.id, position);
            if owner.has_unknown() {
                continue;
            }
            let is_assigned = position + 1 == chain.trailers.len() && cx.is_target(chain.id);
            let fault = if is_assigned { unassignable(cx, &owner, name) } else { missing(cx, &owner, name) };
            found.extend(fault.filter(|it| !explained.contains(&it.range)));
        }
    }
}

fn is_excused(cx: &Context<'_>, name: Ident) -> bool {
    cx.is_excused(name.range, "AttributeError") || cx.types.is_probed(cx.code.tree.text(name.name))
}

fn missing<'db>(cx: &Context<'db>, owner: &Type<'db>, name: Ident) -> Option<Diagnostic> {
    let text = cx.code.tree.text(name.name);
    let is_certain = match cx.types.member(owner, text) {
        Lookup::Absent => true,
        Lookup::Unseen => false,
        Lookup::Found(_) | Lookup::Unknown => return None,
    };
    let subject = describe(owner).filter(|_| !is_excused(cx, name) && !cx.installed().replaces(owner))?;
    let suggestion = cx.suggest(|| suggestions::for_member(cx, owner, name));
    let is_slip =
        |meant: &str| matches!(strsim::osa_distance(&meant.replace('_', ""), &text.replace('_', "")), 1 | 2);
    let is_likely = || match owner {
        Type::Module(_) => false,
        _ => {
            builtin_class(owner).is_some()
                || suggestion.as_ref().and_then(|it| it.replacement()).is_some_and(is_slip)
                || is_made_here(cx, owner)
        }
    };
    let severity = match is_certain {
        true if cx.installed().may_extend(owner) => Severity::Info,
        true => Severity::Error,
        false if is_likely() => Severity::Warning,
        false => return None,
    };
    Some(suggestion.unwrap_or_default().attach(Diagnostic::new(
        severity,
        CODE,
        name.range,
        format!("{subject} has no `{text}`"),
    )))
}

/// Whether the file makes instances of the very class, so that no subclass can help them.
fn is_made_here<'db>(cx: &Context<'db>, owner: &Type<'db>) -> bool {
    let Type::Instance(instance) = owner else { return false };
    cx.suggest(|| cx.calls().iter().find(|call| call.callee == Type::Class(instance.class))).is_some()
}

/// `None` for a value that is likely a placeholder, or that another check explains.
fn describe(owner: &Type<'_>) -> Option<String> {
    let value = owner.alternatives().iter().find(|it| it.literal() != Some(&Literal::None))?;
    Some(match value {
        Type::Module(module) => match &**module {
            Imported::Firmware(module) => format!("the module `{}`", module.name),
            _ => "this module".to_owned(),
        },
        Type::Class(class) => format!("the class `{}`", class.name()),
        Type::Super(class) => format!("what `{}` inherits from", class.name()),
        Type::Instance(it) if it.class.name().starts_with('_') && it.class.firmware().is_some() => {
            "this object".to_owned()
        }
        Type::Instance(it) => format!("`{}`", it.class.name()),
        other => format!("`{}`", builtin_class(other)?),
    })
}

fn unassignable<'db>(cx: &Context<'db>, owner: &Type<'db>, name: Ident) -> Option<Diagnostic> {
    let Type::Instance(instance) = owner else { return None };
    instance.class.firmware().filter(|it| instance.is_exact && matches!(*it, "machine" | "pyb" | "_rp2"))?;
    let (class, text) = (instance.class.name(), cx.code.tree.text(name.name));
    let described = cx.types.member(&Type::Class(instance.class), text);
    let help = match described {
        Lookup::Found(member) => {
            Some(member.ty.function().map(|_| format!("it is a method: call `{text}(…)`"))?)
        }
        _ => None,
    };
    let message = format!("`{text}` cannot be assigned on a `{class}`");
    (!is_excused(cx, name)).then(|| Diagnostic { help, ..Diagnostic::error(CODE, name.range, message) })
}
