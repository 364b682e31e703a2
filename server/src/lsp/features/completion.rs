//! Completion. The list is bare, and an item gets its docs when the editor shows them.

use ferrule_analysis::{Completion, CompletionKind as Kind, Description, Language, NameRole as Role};
use lsp_types::*;
use serde_json::Value;

use super::{Answer, Context, markup};

/// The editor asks again with each letter, so a longer list would only be slower.
const MAX_PROJECT_IMPORTS: usize = 100;

pub fn complete(cx: &Context, position: Position, trigger: Option<&str>) -> Answer<CompletionResponse> {
    // In Python a colon ends a line, and a list there would swallow the Enter that follows.
    if trigger == Some(":") && cx.view.language != Language::Lua {
        return Ok(None);
    }
    let exports = |prefix: &str| cx.index.so_far(&cx.view.project.root).exports(prefix, MAX_PROJECT_IMPORTS);
    let found = cx.snapshot.completions(cx.view.module, cx.offset(position), &exports)?;
    let items = found.items.into_iter().map(|it| item(cx, it)).collect();
    Ok(Some(CompletionList { is_incomplete: found.depends_on_prefix, items }.into()))
}

fn item(cx: &Context, Completion { label, kind, rank, import }: Completion) -> CompletionItem {
    let kind = match kind {
        Kind::Keyword => CompletionItemKind::KEYWORD,
        Kind::Name(Role::Module) => CompletionItemKind::MODULE,
        Kind::Name(Role::Class) => CompletionItemKind::CLASS,
        Kind::Name(Role::Function | Role::Instruction) => CompletionItemKind::FUNCTION,
        Kind::Name(Role::Method) => CompletionItemKind::METHOD,
        Kind::Name(Role::Operand) => CompletionItemKind::ENUM_MEMBER,
        Kind::Name(Role::Variable | Role::Parameter) => CompletionItemKind::VARIABLE,
        Kind::Name(Role::Attribute) => CompletionItemKind::FIELD,
        Kind::Constant => CompletionItemKind::CONSTANT,
        Kind::Pin => CompletionItemKind::VALUE,
    };
    let mut item = CompletionItem {
        sort_text: Some(format!("{rank}{label}")),
        label,
        kind: Some(kind),
        ..Default::default()
    };
    if let Some(import) = import {
        item.label_details =
            Some(CompletionItemLabelDetails { detail: None, description: Some(import.module.clone()) });
        item.detail = Some(import.statement);
        item.additional_text_edits = Some(vec![cx.view.text.edit(&import.edit)]);
        item.data = Some(import.module.into());
    }
    item
}

/// `position` is where the list with this item was asked for.
pub fn resolve(cx: &Context, position: Position, mut item: CompletionItem) -> Answer<CompletionItem> {
    let module = item.data.as_ref().and_then(Value::as_str);
    let found = cx.snapshot.describe_completion(cx.view.module, cx.offset(position), &item.label, module)?;
    if let Some(Description { signature, summary, docstring }) = found {
        let signature = match item.detail {
            Some(_) => Some(signature),
            None => item.detail.replace(signature),
        };
        let docs = markup(cx, cx.editor.can().markdown_completion, signature, Some(summary), docstring);
        item.documentation = Some(Documentation::MarkupContent(docs));
    }
    Ok(Some(item))
}
