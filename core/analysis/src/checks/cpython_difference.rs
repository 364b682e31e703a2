//! ## `cpython-difference`
//!
//! Code that works on a computer's Python, and on the board fails (an error) or quietly does something else
//! (a warning).
//!
//! ```python
//! mirrored = "0011"[::-1]
//! ```
//!
//! ```python
//! mirrored = "".join(reversed("0011"))
//! ```
//!
//! | in | MicroPython |
//! |---|---|
//! | slices | has no step for `str`, `bytes`, `tuple`, `bytearray`, `array` and `memoryview`, nor to assign or delete in a `list` |
//! | assigning to a slice | needs a list or tuple for a `list`, and bytes for a `bytearray` |
//! | `bytearray`, `array` | cannot `del` items, or look for a number with `in` |
//! | `encode`, `decode`, `str`, `bytes` | knows only `utf-8`, `utf8` and `ascii`, in lower case |
//! | `re` | has no `{n}`, `\b`, `\A`, `\Z`, back-references, named groups, lookarounds, or `\n` in a raw string |
//! | `struct` | refuses spaces, `=`, `?`, `c`, `n` and `p`, and `pack` does not count its values |
//! | `str.format` | has no `{a.b}` or `{a[0]}` |
//! | f-strings | takes the braces of an adjacent plain string for fields |
//! | `rsplit(None, n)` | is not implemented |
//! | `keys()`, `items()` | gives no sets |
//! | `random.getrandbits` | gives at most 32 bits |
//! | `asyncio.sleep` | gives no coroutine, so `gather`, `create_task`, `wait_for` and `run` refuse it |
//! | classes | never calls `__del__` or `__init_subclass__`, takes no `metaclass=`, and gives the property itself for `super().name` |
//! | `Exception.__init__(self)` | finds a built-in class's `__init__` only through `super()` |
//! | attributes | cannot set them on functions, built-in exceptions, and `sys.stdin`, `stdout` and `stderr` |
//! | `locals()` | gives the globals in a function |

use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{ArgKind, BinaryOp, CompareOp, ExprId, ExprKind, Ident, StmtKind, TrailerKind};

use super::call::Call;
use super::context::{Chain, builtin_class};
use super::syntax::scope_at;
use super::{Context, fixes, notations};
use crate::code::attribute;
use crate::diagnostic::Diagnostic;
use crate::imports::Imported;
use crate::types::{Literal, Lookup, Type};

pub const CODE: &str = "cpython-difference";

/// A diagnostic, and the exception that code which expects the difference would catch.
type Found = Option<(Diagnostic, &'static str)>;

const NOT_IMPLEMENTED: &str = "NotImplementedError";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let tree = cx.code.tree;
    let mut add = |fault: Found| {
        found.extend(fault.filter(|(it, exception)| !cx.is_excused(it.range, exception)).map(|(it, _)| it));
    };
    for call in cx.calls() {
        add(encoding(cx, call)
            .or_else(|| in_call(cx, call))
            .filter(|_| !cx.installed().replaces(&call.callee)));
    }
    for chain in cx.chains() {
        (0..chain.trailers.len()).for_each(|position| add(in_trailer(cx, chain, position)));
    }
    tree.exprs().for_each(|(id, _)| add(in_operator(cx, id)));
    for stmt in tree.stmts() {
        match stmt.kind {
            StmtKind::Assign { targets, value } => {
                tree[targets].iter().for_each(|&it| add(in_store(cx, it, value)))
            }
            StmtKind::Delete(targets) => cx.code.each_item(targets, &mut |it| add(in_delete(cx, it))),
            StmtKind::Class(class) => {
                let keyword = tree[class.bases].iter().find(|it| matches!(it.kind, ArgKind::Keyword(_)));
                add(keyword
                    .and_then(|it| fails(it.range, "a class takes no keywords in MicroPython", "TypeError")));
                for member in &tree[class.body] {
                    if let StmtKind::Function(method) = member.kind {
                        add(never_called(cx, method.name));
                    }
                }
            }
            _ => {}
        }
    }
}

fn fails(range: TextRange, message: impl Into<String>, exception: &'static str) -> Found {
    Some((Diagnostic::error(CODE, range, message.into()), exception))
}

fn differs(range: TextRange, message: impl Into<String>) -> Found {
    Some((Diagnostic::warning(CODE, range, message.into()), ""))
}

fn encoding<'db>(cx: &Context<'db>, call: &Call<'db>) -> Found {
    let is_unknown_text =
        || matches!(call.method(&cx.code), Some("encode" | "decode")) && call.callee.has_unknown();
    let argument = match call.firmware() {
        Some(("builtins", "str" | "bytes", "__init__")) => call.positional(1)?,
        Some(("builtins", _, "encode" | "decode")) => call.positional(0)?,
        None if is_unknown_text() => call.positional(0)?,
        _ => return None,
    };
    let name = cx.text(argument).filter(|it| !matches!(it.as_str(), "utf-8" | "utf8" | "ascii"))?;
    let plain = name.to_ascii_lowercase().replace(['-', '_'], "");
    let families = [
        "utf",
        "ascii",
        "usascii",
        "latin",
        "iso8859",
        "cp",
        "windows12",
        "gb",
        "shiftjis",
        "idna",
        "unicodeescape",
    ];
    if call.firmware().is_none() && !families.iter().any(|it| plain.starts_with(it)) {
        return None;
    }
    let range = cx.code.tree[argument].range;
    let fix = match plain.as_str() {
        "utf8" => Some(fixes::change_to(range, "\"utf-8\"")),
        "ascii" | "usascii" => Some(fixes::change_to(range, "\"ascii\"")),
        _ => None,
    };
    let message = format!("MicroPython knows the encodings `utf-8`, `utf8` and `ascii`, and not {name:?}");
    Some((Diagnostic::error(CODE, range, message).with_fixes(fix), "LookupError"))
}

fn in_call<'db>(cx: &Context<'db>, call: &Call<'db>) -> Found {
    let range_of = |expr: ExprId| cx.code.tree[expr].range;
    let first = call.positional(0);
    match call.firmware()? {
        ("re", "", _) => {
            let flaw = notations::in_pattern(&cx.text(first?)?)?;
            Some((Diagnostic::new(flaw.severity, CODE, range_of(first?), flaw.message), "ValueError"))
        }
        ("struct", "", name) => match (notations::struct_values(&cx.text(first?)?), name) {
            (Err(refused), _) => fails(
                range_of(first?),
                format!("MicroPython's `struct` refuses {refused:?} in a format"),
                "ValueError",
            ),
            (Ok(needed), "pack" | "pack_into") if !call.has_spread() => {
                let given = call.args.len().checked_sub(if name == "pack" { 1 } else { 3 })? as u64;
                let message = format!(
                    "the format has {needed} values and gets {given}, which MicroPython does not notice"
                );
                differs(call.range, message).filter(|_| given != needed)
            }
            _ => None,
        },
        ("builtins", _, "format") => {
            let Type::Literal(Literal::Str(template)) = call.receiver(cx)? else { return None };
            let name = notations::field_names(&template).into_iter().find(|it| it.contains(['.', '[']))?;
            fails(
                call.callee_range(),
                format!("MicroPython's `format` cannot look up `{name}`: pass the value itself"),
                NOT_IMPLEMENTED,
            )
        }
        ("builtins", _, "rsplit")
            if cx.types.constant(first?)? == Literal::None && cx.int(call.positional(1)?)? >= 0 =>
        {
            fails(
                range_of(first?),
                "MicroPython's `rsplit` needs a separator if it has a limit",
                NOT_IMPLEMENTED,
            )
        }
        ("builtins", "", "locals") if cx.code.scopes[scope_at(&cx.code, call.range)?].kind.has_locals() => {
            // `__import__` is given them by custom, and does not look.
            differs(call.range, "in MicroPython, `locals()` in a function gives the globals")
                .filter(|_| cx.code.tree.symbols.find("__import__").is_none())
        }
        ("random", "", "getrandbits") if cx.int(first?)? > 32 => {
            fails(range_of(first?), "MicroPython's `getrandbits` gives at most 32 bits", "ValueError")
        }
        (
            "asyncio",
            _,
            "gather" | "create_task" | "wait_for" | "wait_for_ms" | "run" | "run_until_complete",
        ) => {
            let is_sleep = |it: &ExprId| {
                matches!(
                    cx.types
                        .origin(cx.types.value(*it))
                        .and_then(|it| super::call::Firmware::of(&it.callee))
                        .map(|it| it.path()),
                    Some(("asyncio", "", "sleep" | "sleep_ms"))
                )
            };
            let sleep = call.args.iter().map(|it| it.value).find(is_sleep)?;
            fails(
                range_of(sleep),
                "MicroPython's sleep is not a coroutine: await it in an `async def`, and pass that",
                "TypeError",
            )
        }
        _ => None,
    }
}

fn in_trailer<'db>(cx: &Context<'db>, chain: &Chain<'db>, position: usize) -> Found {
    let (tree, trailer) = (cx.code.tree, chain.trailers[position]);
    let subject = || cx.types.before_trailer(chain.id, position);
    match trailer.kind {
        TrailerKind::Index(index) if has_step(cx, index) => {
            let is_assigned = position + 1 == chain.trailers.len() && cx.is_target(chain.id);
            let message = match builtin_class(&subject())? {
                "list" if is_assigned => "MicroPython cannot assign to a slice with a step".to_owned(),
                class @ ("str" | "bytes" | "tuple" | "bytearray" | "array" | "memoryview") => {
                    format!(
                        "MicroPython cannot slice a `{class}` with a step: use `reversed`, `range` or a list"
                    )
                }
                _ => return None,
            };
            fails(trailer.range, message, NOT_IMPLEMENTED)
        }
        TrailerKind::Attribute(name) if tree.text(name.name) == "__init__" => {
            let Type::Class(class) = subject() else { return None };
            class.firmware().filter(|&it| it == "builtins" && class.name() != "object")?;
            let message = format!("MicroPython has no `{}.__init__`: use `super().__init__`", class.name());
            fails(name.range, message, "AttributeError")
        }
        TrailerKind::Attribute(name) if position == 1 && cx.code.name(chain.base) == Some("super") => {
            let Lookup::Found(member) = cx.types.member(&subject(), tree.text(name.name)) else {
                return None;
            };
            member.definitions.iter().find(|it| matches!(cx.types.of_definition(it), Type::Property(_)))?;
            differs(name.range, "through `super()`, MicroPython gives the property itself and not its value")
                .filter(|_| {
                    !chain
                        .trailers
                        .get(2)
                        .and_then(|it| attribute(it.kind))
                        .is_some_and(|it| tree.text(it.name).ends_with("etter"))
                })
        }
        _ => None,
    }
}

fn has_step(cx: &Context<'_>, index: ExprId) -> bool {
    let ExprKind::Slice { step: Some(step), .. } = cx.code.tree[index].kind else { return false };
    cx.int(step).is_some_and(|it| it != 1)
}

/// What the last step of an expression applies to, and that step.
fn last_step<'db>(cx: &Context<'db>, expr: ExprId) -> Option<(Type<'db>, TrailerKind)> {
    let chain = cx.chain(expr)?;
    Some((cx.types.before_trailer(expr, chain.trailers.len() - 1), chain.trailers.last()?.kind))
}

fn in_store(cx: &Context<'_>, target: ExprId, value: ExprId) -> Found {
    let tree = cx.code.tree;
    let (subject, step) = last_step(cx, target)?;
    match step {
        TrailerKind::Index(index) if matches!(tree[index].kind, ExprKind::Slice { .. }) => {
            let given = cx.types.of(value);
            let given =
                if matches!(given, Type::Generator(_)) { "generator" } else { builtin_class(&given)? };
            let (needed, exception) = match (builtin_class(&subject)?, given) {
                ("list", "list" | "tuple") => return None,
                ("list", _) => ("a list or a tuple", "TypeError"),
                ("bytearray", "list" | "tuple" | "range" | "generator") => ("bytes", NOT_IMPLEMENTED),
                _ => return None,
            };
            fails(
                tree[value].range,
                format!("MicroPython needs {needed} to assign to this slice, not a `{given}`"),
                exception,
            )
        }
        TrailerKind::Attribute(name) => {
            let what = match &subject {
                Type::Function(_) => "a function",
                Type::Instance(it)
                    if it.is_exact
                        && it.class.firmware() == Some("builtins")
                        && tree.text(name.name) != "__traceback__" =>
                {
                    let class = it.class.name();
                    (class.ends_with("Error") || class.ends_with("Exception"))
                        .then_some("a built-in exception")?
                }
                Type::Module(module) if tree.text(name.name).starts_with("std") => {
                    let is_sys = matches!(**module, Imported::Firmware(it) if it.name == "sys");
                    return fails(
                        name.range,
                        "MicroPython cannot replace the standard streams: see `os.dupterm`",
                        "AttributeError",
                    )
                    .filter(|_| is_sys);
                }
                _ => return None,
            };
            fails(name.range, format!("MicroPython cannot set an attribute of {what}"), "AttributeError")
        }
        _ => None,
    }
}

fn in_delete(cx: &Context<'_>, target: ExprId) -> Found {
    let (subject, TrailerKind::Index(index)) = last_step(cx, target)? else { return None };
    let range = cx.code.tree[target].range;
    match builtin_class(&subject)? {
        "list" if has_step(cx, index) => {
            fails(range, "MicroPython cannot delete a slice with a step", NOT_IMPLEMENTED)
        }
        class @ ("bytearray" | "array") => fails(
            range,
            format!("MicroPython cannot delete from a `{class}`: assign an empty one to the slice"),
            "TypeError",
        ),
        _ => None,
    }
}

fn in_operator(cx: &Context<'_>, id: ExprId) -> Found {
    let (tree, range) = (cx.code.tree, cx.code.tree[id].range);
    match tree[id].kind {
        ExprKind::Compare { first, rest } if matches!(tree[rest][0].op, CompareOp::In | CompareOp::NotIn) => {
            let class = builtin_class(&cx.types.of(tree[rest][0].value))
                .filter(|it| matches!(*it, "bytearray" | "array" | "memoryview"))?;
            builtin_class(&cx.types.of(first)).filter(|&it| it == "int")?;
            fails(range, format!("MicroPython cannot look for a number in a `{class}`"), NOT_IMPLEMENTED)
        }
        ExprKind::Binary { first, rest }
            if matches!(
                tree[rest][0].op,
                BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Subtract
            ) =>
        {
            let is_view = |it: &ExprId| {
                cx.call(*it).is_some_and(|call| {
                    matches!(call.firmware(), Some(("builtins", "dict", "keys" | "items")))
                })
            };
            let view = [first, tree[rest][0].value].into_iter().find(is_view)?;
            fails(tree[view].range, "in MicroPython this is not a set: pass it to `set` first", "TypeError")
        }
        ExprKind::FString { template, fields }
            if notations::field_names(tree.text(template)).len() > fields.len() && !tree.is_broken(range) =>
        {
            fails(
                range,
                "MicroPython takes the braces of a string next to an f-string for a field: join them with `+`",
                "IndexError",
            )
        }
        _ => None,
    }
}

fn never_called(cx: &Context<'_>, method: Ident) -> Found {
    let name =
        Some(cx.code.tree.text(method.name)).filter(|it| matches!(*it, "__del__" | "__init_subclass__"))?;
    cx.suggest(|| cx.calls().iter().all(|it| it.method(&cx.code) != Some(name)).then_some(()))?;
    differs(method.range, format!("MicroPython never calls `{name}`"))
}
