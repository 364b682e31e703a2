//! The checks, one to a file. To add one, write its `check` and list it here.
//!
//! A file whose documentation starts with a heading is a section of `docs/checks.md`.

mod allocation;
mod bad_call;
mod bad_pin;
mod blocking_in_async;
mod call;
pub mod compiler_errors;
mod context;
mod cpython_difference;
mod encoding;
pub mod fixes;
mod flow;
mod installed;
mod isr_allocation;
mod missing_await;
mod missing_global;
mod notations;
mod pio;
pub mod suggestions;
pub mod suppression;
mod syntax;
mod ticks_arithmetic;
mod too_large;
mod unbound_local;
mod undefined_name;
mod unknown_attribute;
mod unresolved_import;
pub mod unused_name;

use ferrule_boards::Board;

use self::context::Context;
pub use self::suppression::ignorable_code;
use crate::code::Code;
use crate::db::{Db, File, Module, Project};
use crate::diagnostic::Diagnostic;

/// What a project's configuration says about checking.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckSettings {
    /// Codes from [`ignorable_code`].
    pub ignored: Vec<&'static str>,
    /// Top-level modules that are on the board, though not in the project.
    pub installed: Vec<String>,
}

type Check = fn(&Context<'_>, &mut Vec<Diagnostic>);

/// A check sees what those before it have found, and need not report the same fault again.
const CHECKS: &[(&str, Check)] = &[
    (unresolved_import::CODE, unresolved_import::check),
    (undefined_name::CODE, undefined_name::check),
    (unbound_local::CODE, unbound_local::check),
    (missing_global::CODE, missing_global::check),
    (cpython_difference::CODE, cpython_difference::check),
    (unknown_attribute::CODE, unknown_attribute::check),
    (bad_call::CODE, bad_call::check),
    (bad_pin::CODE, bad_pin::check),
    (isr_allocation::CODE, isr_allocation::check),
    (ticks_arithmetic::CODE, ticks_arithmetic::check),
    (missing_await::CODE, missing_await::check),
    (blocking_in_async::CODE, blocking_in_async::check),
    (pio::CODE, pio::check),
    (unused_name::CODE, unused_name::check),
];

/// Checks of the whole text, whether or not it runs.
const TEXT_CHECKS: &[(&str, Check)] =
    &[(encoding::CODE, encoding::check), (too_large::CODE, too_large::check)];

/// For a message, after "the".
fn board_title(board: &Board) -> &'static str {
    if board.hosted { "desktop port" } else { board.title }
}

fn ignorable_codes() -> impl Iterator<Item = &'static str> {
    CHECKS
        .iter()
        .chain(TEXT_CHECKS)
        .map(|&(code, _)| code)
        .chain([suppression::CODE])
        .chain(crate::lua::checks::CODES)
}

#[salsa::tracked]
pub fn diagnostics(db: &dyn Db, file: File, project: Project) -> Vec<Diagnostic> {
    if file.language(db) == crate::Language::Lua {
        return crate::lua::checks::diagnostics(db, Module { file, project });
    }
    let cx = Context::new(Code::of(db, Module { file, project }));
    let ignored = &project.checks(db).ignored;
    let run = |checks: &[(&str, Check)], found: &mut Vec<Diagnostic>| {
        for (_, check) in checks.iter().filter(|(code, _)| !ignored.contains(code)) {
            db.unwind_if_revision_cancelled();
            check(&cx, found);
        }
    };
    let mut found = Vec::new();
    run(CHECKS, &mut found);
    let skipped_tests = syntax::bodies_decorated_with(&cx.code, "skip");
    found.retain(|it| cx.types.is_reachable(it.range) && !skipped_tests.contains(it.range));
    run(TEXT_CHECKS, &mut found);
    suppression::apply(&cx.code, &mut found);
    found.retain(|it| !ignored.contains(&it.code));
    compiler_errors::check(&cx.code, &mut found);
    found.sort_by_key(|diagnostic| diagnostic.range.start());
    found
}
