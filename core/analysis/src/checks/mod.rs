//! The checks, one to a file. To add one, write its `check` and list it here.

mod compiler_errors;
mod encoding;
mod suggestions;
mod undefined_name;

use crate::code::Code;
use crate::db::{Db, File, Module, Project};
use crate::diagnostic::Diagnostic;

type Check = fn(&Code<'_>, &mut Vec<Diagnostic>);

const CHECKS: &[Check] = &[compiler_errors::check, encoding::check, undefined_name::check];

#[salsa::tracked]
pub fn diagnostics(db: &dyn Db, file: File, project: Project) -> Vec<Diagnostic> {
    let code = Code::of(db, Module { file, project });
    let mut found = Vec::new();
    for check in CHECKS {
        db.unwind_if_revision_cancelled();
        check(&code, &mut found);
    }
    found.sort_by_key(|diagnostic| diagnostic.range.start());
    found
}
