//! ## `bad-call`
//!
//! A call that raises `TypeError`: too many or too few arguments, a keyword that the function lacks, or
//! something that cannot be called. An error. Many of the firmware's functions take no keywords at all, and
//! some take other ones on other boards.
//!
//! ```python
//! number = int.from_bytes(b"\x01\x02", byteorder="big")
//! ```
//!
//! ```python
//! number = int.from_bytes(b"\x01\x02", "big")
//! ```
//!
//! For the firmware's functions it also reports a float or a string where an integer is needed, a handler
//! that cannot take the arguments that it will get, a handler that is called instead of passed, a function
//! given to `asyncio` in place of its coroutine, `hard=True` where the board refuses it, and `await` of a
//! function that returns `None`. Nothing is reported under `except TypeError`.

use ferrule_boards::Hardness;
use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{ArgKind, ExprId, ExprKind};

use super::board_title;
use super::call::{Call, callback_arity};
use super::context::builtin_class;
use super::{Context, fixes, suggestions};
use crate::diagnostic::{Diagnostic, Fix};
use crate::types::{FunctionKind, Literal, Mismatch, ParameterKind, Signature, Type};

pub const CODE: &str = "bad-call";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for call in cx.calls() {
        let is_excused = || {
            cx.is_excused(call.range, "TypeError")
                || cx.installed().replaces(&call.callee)
                || cx.types.may_be_overridden(&call.callee)
        };
        found.extend(fault(cx, call).filter(|_| !is_excused()));
    }
    for (_, expr) in cx.code.tree.exprs() {
        if let ExprKind::Await(awaited) = expr.kind
            && let Some(call) = cx.call(awaited)
            && call.firmware().is_some_and(|(module, ..)| module != "builtins")
            && call.result(cx).literal() == Some(&Literal::None)
            && !cx.is_excused(expr.range, "TypeError")
        {
            let message = format!("{} returns `None`, which cannot be awaited", call.label(&cx.code));
            found.push(Diagnostic::error(CODE, expr.range, message));
        }
    }
}

fn fault<'db>(cx: &Context<'db>, call: &Call<'db>) -> Option<Diagnostic> {
    let signatures = cx.types.signatures(&call.callee)?;
    let mut fewest: Option<(&Signature<'db>, Vec<Mismatch>)> = None;
    for signature in &signatures {
        let mismatches = signature.matching(cx.code.tree, call.args).mismatches;
        if mismatches.is_empty() {
            return call.firmware().and_then(|_| wrong_argument(cx, call));
        }
        if fewest.as_ref().is_none_or(|(_, least)| mismatches.len() <= least.len()) {
            fewest = Some((signature, mismatches));
        }
    }
    match fewest {
        Some((signature, mismatches)) => Some(mismatch(cx, call, signature, &mismatches)),
        None => not_callable(cx, call),
    }
}

fn not_callable<'db>(cx: &Context<'db>, call: &Call<'db>) -> Option<Diagnostic> {
    let kind = match &call.callee {
        Type::Module(_) => "a module".to_owned(),
        Type::Instance(it) if it.is_exact => format!("of type `{}`", it.class.name()),
        other => format!("of type `{}`", builtin_class(other)?),
    };
    let message = format!("{} is {kind}, and cannot be called", call.label(&cx.code));
    Some(Diagnostic::error(CODE, call.name_range(), message))
}

fn mismatch<'db>(
    cx: &Context<'db>,
    call: &Call<'db>,
    signature: &Signature<'db>,
    all: &[Mismatch],
) -> Diagnostic {
    let (code, label, parameters) = (&cx.code, call.label(&cx.code), signature.parameters);
    let keyword = |argument: usize| match call.args[argument].kind {
        ArgKind::Keyword(it) => (code.name(it).unwrap_or_default(), code.tree[it].range),
        _ => ("", call.args[argument].range),
    };
    match all[0] {
        Mismatch::TooMany { argument } => {
            let (most, given) =
                (argument, call.args.iter().filter(|it| it.kind == ArgKind::Positional).count());
            let message = match most {
                0 => format!("{label} takes no positional arguments"),
                1 => format!("{label} takes 1 positional argument, not {given}"),
                _ => format!("{label} takes {most} positional arguments, not {given}"),
            };
            let named = parameters.iter().find(|it| it.kind == ParameterKind::KeywordOnly);
            let help = named.map(|it| format!("the others are given by keyword, as in `{}=`", it.name));
            Diagnostic { help, ..Diagnostic::error(CODE, call.args[argument].range, message) }
        }
        Mismatch::UnknownKeyword { argument } => {
            let (name, range) = keyword(argument);
            let by_name = parameters
                .iter()
                .filter(|it| matches!(it.kind, ParameterKind::Plain | ParameterKind::KeywordOnly));
            let names: Vec<_> = by_name.map(|it| &*it.name).collect();
            let place = signature
                .function
                .firmware()
                .map(|_| format!(" on the {}", board_title(code.board)))
                .unwrap_or_default();
            let diagnostic =
                Diagnostic::error(CODE, range, format!("{label} has no keyword `{name}`{place}"));
            match suggestions::closest(name, names.iter().copied()) {
                Some(meant) => suggestions::Suggestion::meant(range, meant).attach(diagnostic),
                None if names.is_empty() => diagnostic.with_help("it takes no keywords".to_owned()),
                None => diagnostic.with_help(format!("it takes `{}`", names.join("`, `"))),
            }
        }
        Mismatch::PositionalOnly { argument } => {
            let (name, range) = keyword(argument);
            let in_place = parameters.get(argument).is_some_and(|it| *it.name == *name);
            let arg = call.args[argument];
            // The value's own range leaves out any brackets around it.
            let value = code.tree.tokens_in(arg.range).get(2).map(|it| it.range.start());
            let fix = value
                .filter(|_| in_place && call.positional(argument.max(1) - 1).is_some() == (argument > 0));
            let fix = fix.map(|end| {
                fixes::replace(format!("Remove `{name}=`"), TextRange::new(range.start(), end), "")
            });
            Diagnostic::error(CODE, range, format!("{label} takes `{name}` by position only")).with_fixes(fix)
        }
        Mismatch::Repeated { argument } => {
            let (name, range) = keyword(argument);
            Diagnostic::error(CODE, range, format!("{label} is given `{name}` twice"))
        }
        Mismatch::Missing { .. } => {
            let names = all.iter().filter_map(|it| match *it {
                Mismatch::Missing { parameter } => Some(&*parameters[parameter].name),
                _ => None,
            });
            let message = format!("{label} needs a value for `{}`", names.collect::<Vec<_>>().join("`, `"));
            Diagnostic::error(CODE, call.name_range(), message)
        }
    }
}

fn wrong_argument<'db>(cx: &Context<'db>, call: &Call<'db>) -> Option<Diagnostic> {
    if let Some(("_thread", "", "start_new_thread")) = call.firmware()
        && call.args.len() == 2
        && let Type::Tuple(items) = cx.types.of(call.positional(1)?)
    {
        return wrong_handler(cx, call.positional(0)?, items.len());
    }
    call.bound(cx).into_iter().find_map(|(parameter, value)| {
        if let Some(count) = callback_arity(parameter) {
            return wrong_handler(cx, value, count);
        }
        if matches!(&*parameter.name, "coro" | "aw" | "aws")
            && matches!(call.firmware(), Some(("asyncio", ..)))
        {
            return uncalled(cx, value);
        }
        if &*parameter.name == "hard" && call.handler_rule(&cx.code)?.hardness == Hardness::Never {
            let message = format!("on the {}, this handler cannot be hard", board_title(cx.code.board));
            let is_asked = cx.types.constant(value)?.truth()? && !cx.is_excused(call.range, "ValueError");
            return is_asked.then(|| Diagnostic::error(CODE, cx.code.tree[value].range, message));
        }
        parameter.annotation_text.as_deref().filter(|&it| it == "int")?;
        let class = builtin_class(&cx.types.of(value)).filter(|it| matches!(*it, "float" | "str"))?;
        let message = format!(
            "{} needs an integer for `{}`, and this is a `{class}`",
            call.label(&cx.code),
            parameter.name
        );
        let range = cx.code.tree[value].range;
        let edits = vec![fixes::insert(range.start(), "int("), fixes::insert(range.end(), ")")];
        let fix = Fix { title: "Convert with `int`".to_owned(), edits };
        Some(Diagnostic::error(CODE, range, message).with_fixes(Some(fix)))
    })
}

fn wrong_handler(cx: &Context<'_>, handler: ExprId, count: usize) -> Option<Diagnostic> {
    let (range, ty) = (cx.code.tree[handler].range, cx.types.of(handler));
    if let Some(call) = cx.call(handler).filter(|it| it.callee.function().is_some())
        && ty.literal() == Some(&Literal::None)
    {
        let message =
            format!("this calls {} now, and makes its result `None` the handler", call.label(&cx.code));
        return Some(
            Diagnostic::warning(CODE, range, message).with_help("leave out the brackets".to_owned()),
        );
    }
    let signatures = cx.types.signatures(&ty).filter(|it| !it.is_empty())?;
    let message = match count {
        1 => "this function will be called with 1 argument, which it cannot take".to_owned(),
        _ => format!("this function will be called with {count} arguments, which it cannot take"),
    };
    (!signatures.iter().any(|it| it.takes(count))).then(|| Diagnostic::error(CODE, range, message))
}

fn uncalled(cx: &Context<'_>, value: ExprId) -> Option<Diagnostic> {
    let (range, ty) = (cx.code.tree[value].range, cx.types.of(value));
    if ty.literal() == Some(&Literal::None) {
        let call = cx.call(value)?;
        let message = format!("{} is not an `async def`, so this is no coroutine", call.label(&cx.code));
        return Some(Diagnostic::error(CODE, range, message));
    }
    ty.function().filter(|it| it.kind() == FunctionKind::Coroutine)?;
    let can_call = cx.types.signatures(&ty)?.iter().any(|it| it.takes(0));
    let fix =
        can_call.then(|| Fix { title: "Call it".to_owned(), edits: vec![fixes::insert(range.end(), "()")] });
    let message = "this is a function, and `asyncio` needs the coroutine that calling it gives".to_owned();
    Some(Diagnostic::error(CODE, range, message).with_fixes(fix))
}
