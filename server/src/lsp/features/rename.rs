//! Renaming. A refusal is an error, since that is what editors show.

use ferrule_analysis::Refusal;
use lsp_types::*;

use super::{Answer, Context};

pub fn prepare(cx: &Context, position: Position) -> Answer<Result<PrepareRenameResponse, Refusal>> {
    let found = cx.snapshot.prepare_rename(cx.view.module, cx.offset(position))?;
    Ok(Some(found.map(|range| PrepareRenameResponse::Range(cx.view.text.range(range)))))
}

pub fn rename(cx: &Context, position: Position, name: &str) -> Answer<Result<WorkspaceEdit, Refusal>> {
    let files = cx.project_files("Renaming");
    let places = match cx.snapshot.rename(cx.view.module, cx.offset(position), name, files)? {
        Ok(places) => places,
        Err(refusal) => return Ok(Some(Err(refusal))),
    };
    let mut changes = Vec::new();
    for same_file in places.chunk_by(|a, b| a.source == b.source) {
        let Some(target) = cx.target(same_file[0].source)? else {
            return Ok(Some(Err(Refusal(
                "a file that uses the name has a path that cannot be a URI".into(),
            ))));
        };
        let edits = same_file.iter().map(|it| TextEdit::new(target.text.range(it.range), name.to_owned()));
        changes.push((target.uri.clone(), target.version, edits.collect()));
    }
    Ok(Some(Ok(workspace_edit(cx, changes))))
}

/// With versions, an editor refuses the edit if a document has changed meanwhile.
pub(super) fn workspace_edit(cx: &Context, changes: Vec<(Url, Option<i32>, Vec<TextEdit>)>) -> WorkspaceEdit {
    if !cx.editor.can().versioned_edits {
        return WorkspaceEdit::new(changes.into_iter().map(|(uri, _, edits)| (uri, edits)).collect());
    }
    let documents = changes.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(documents.collect())),
        ..Default::default()
    }
}
