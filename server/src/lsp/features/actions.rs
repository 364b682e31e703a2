//! Code actions: the quick fixes of the diagnostics in a range.

use lsp_types::{CodeAction, CodeActionKind, CodeActionResponse, Range};

use super::rename::workspace_edit;
use super::{Answer, Context};
use crate::lsp::{convert, install};

pub fn quick_fixes(
    cx: &Context,
    range: Range,
    only: Option<&[CodeActionKind]>,
) -> Answer<CodeActionResponse> {
    let is_wanted = |kind: &CodeActionKind| [CodeActionKind::EMPTY, CodeActionKind::QUICKFIX].contains(kind);
    if only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Ok(Some(Vec::new()));
    }
    let (view, asked) = (&cx.view, cx.view.text.span(range));
    let mut actions = Vec::new();
    for diagnostic in
        cx.snapshot.diagnostics(view.module)?.iter().filter(|it| it.range.intersect(asked).is_some())
    {
        for (rank, fix) in diagnostic.fixes.iter().enumerate() {
            let edits = fix.edits.iter().map(|edit| view.text.edit(edit)).collect();
            let action = CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![convert::diagnostic(&view.text, diagnostic)]),
                edit: Some(workspace_edit(cx, vec![(view.uri.clone(), Some(view.version), edits)])),
                is_preferred: Some(rank == 0),
                ..Default::default()
            };
            actions.push(action.into());
        }
        if let Some(package) = diagnostic.package {
            let solved = convert::diagnostic(&view.text, diagnostic);
            actions.push(install::quick_fix(&view.uri, package, solved).into());
        }
    }
    Ok(Some(actions))
}
