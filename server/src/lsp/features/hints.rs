//! `textDocument/inlayHint`

use ferrule_analysis::HintKind;
use lsp_types::{InlayHint, InlayHintKind, Range};

use super::{Answer, Context};

pub fn hints(cx: &Context, range: Range) -> Answer<Vec<InlayHint>> {
    let found = cx.snapshot.hints(cx.view.module, cx.view.text.span(range))?;
    let hints = found.into_iter().map(|hint| InlayHint {
        position: cx.view.text.position(hint.offset),
        label: hint.label.into(),
        kind: Some(match hint.kind {
            HintKind::Parameter => InlayHintKind::PARAMETER,
            HintKind::Type => InlayHintKind::TYPE,
        }),
        text_edits: None,
        tooltip: None,
        padding_left: None,
        padding_right: (hint.kind == HintKind::Parameter).then_some(true),
        data: None,
    });
    Ok(Some(hints.collect()))
}
