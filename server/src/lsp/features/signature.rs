//! `textDocument/signatureHelp`

use ferrule_analysis::CallForm;
use lsp_types::*;

use super::{Answer, Context, markup};

pub fn help(cx: &Context, position: Position) -> Answer<SignatureHelp> {
    Ok(cx.snapshot.signature_help(cx.view.module, cx.offset(position))?.map(|found| {
        let signatures: Vec<_> = found.forms.into_iter().map(|form| signature(cx, form)).collect();
        let active_parameter = signatures[found.active].active_parameter;
        SignatureHelp { signatures, active_signature: Some(found.active as u32), active_parameter }
    }))
}

fn signature(
    cx: &Context,
    CallForm { label, parameters, active, summary, docstring }: CallForm,
) -> SignatureInformation {
    // Offsets into a label are in UTF-16, whatever positions are in.
    let offset = |byte: usize| label[..byte].encode_utf16().count() as u32;
    let parameter = |range: &std::ops::Range<usize>| ParameterInformation {
        label: ParameterLabel::LabelOffsets([offset(range.start), offset(range.end)]),
        documentation: None,
    };
    let docs = markup(cx, cx.editor.can().markdown_signature, None, summary, docstring);
    SignatureInformation {
        parameters: Some(parameters.iter().map(parameter).collect()),
        // Left out, it would mean the first.
        active_parameter: Some(active.unwrap_or(parameters.len()) as u32),
        documentation: Some(docs).filter(|it| !it.value.is_empty()).map(Documentation::MarkupContent),
        label,
    }
}
