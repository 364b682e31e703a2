//! `textDocument/hover`

use ferrule_analysis::Description;
use lsp_types::{Hover, HoverContents, Position};

use super::{Answer, Context, markup};

pub fn hover(cx: &Context, position: Position) -> Answer<Hover> {
    Ok(cx.snapshot.hover(cx.view.module, cx.offset(position))?.map(|found| {
        let Description { signature, summary, docstring } = found.description;
        let contents = markup(cx, cx.editor.can().markdown_hover, Some(signature), Some(summary), docstring);
        Hover { contents: HoverContents::Markup(contents), range: Some(cx.view.text.range(found.range)) }
    }))
}
