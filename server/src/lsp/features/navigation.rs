//! Definitions, references and highlights.

use lsp_types::{DocumentHighlight, DocumentHighlightKind, GotoDefinitionResponse, Location, Position};

use super::{Answer, Context};

pub fn definition(cx: &Context, position: Position) -> Answer<GotoDefinitionResponse> {
    let Some(found) = cx.snapshot.definition(cx.view.module, cx.offset(position))? else { return Ok(None) };
    Ok(cx.target(found.source)?.map(|it| vec![Location::new(it.uri, it.text.range(found.range))].into()))
}

pub fn references(cx: &Context, position: Position, with_declarations: bool) -> Answer<Vec<Location>> {
    let files = cx.project_files("Finding references");
    let mut found = cx.snapshot.references(cx.view.module, cx.offset(position), files)?;
    found.retain(|it| with_declarations || !it.is_declaration);
    let mut locations = Vec::new();
    for same_file in found.chunk_by(|a, b| a.source == b.source) {
        let Some(target) = cx.target(same_file[0].source)? else { continue };
        locations.extend(
            same_file.iter().map(|it| Location::new(target.uri.clone(), target.text.range(it.range))),
        );
    }
    Ok(Some(locations))
}

pub fn highlights(cx: &Context, position: Position) -> Answer<Vec<DocumentHighlight>> {
    let found = cx.snapshot.highlights(cx.view.module, cx.offset(position))?;
    let highlights = found.iter().map(|it| DocumentHighlight {
        range: cx.view.text.range(it.range),
        kind: Some(if it.is_write { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    });
    Ok(Some(highlights.collect()))
}
