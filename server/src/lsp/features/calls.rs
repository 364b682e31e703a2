//! The call hierarchy. An item is found again by the place of its name, or if it is the firmware's, of a use.

use ferrule_analysis::{Callable, Source};
use lsp_types::*;
use serde_json::json;

use super::{Answer, Context, Target, symbols};

pub fn prepare(cx: &Context, position: Position) -> Answer<Vec<CallHierarchyItem>> {
    let Some(found) = cx.snapshot.callable(cx.view.module, cx.offset(position))? else { return Ok(None) };
    Ok(cx.target(found.source)?.map(|target| vec![used_item(cx, &target, &found, position)]))
}

pub fn incoming(cx: &Context, position: Option<Position>) -> Answer<Vec<CallHierarchyIncomingCall>> {
    let Some(position) = position else { return Ok(Some(Vec::new())) };
    let found =
        cx.snapshot.callers(cx.view.module, cx.offset(position), cx.project_files("Finding calls"))?;
    let mut calls = Vec::new();
    for same_file in found.chunk_by(|a, b| a.other.source == b.other.source) {
        let Some(target) = cx.target(same_file[0].other.source)? else { continue };
        calls.extend(same_file.iter().map(|it| CallHierarchyIncomingCall {
            from: item(&target, &it.other),
            from_ranges: it.sites.iter().map(|&site| target.text.range(site)).collect(),
        }));
    }
    Ok(Some(calls))
}

pub fn outgoing(cx: &Context, position: Option<Position>) -> Answer<Vec<CallHierarchyOutgoingCall>> {
    let mut calls = Vec::new();
    for found in cx.snapshot.callees(cx.view.module, position.map(|it| cx.offset(it)))? {
        calls.extend(cx.target(found.other.source)?.map(|target| CallHierarchyOutgoingCall {
            to: used_item(cx, &target, &found.other, cx.view.text.position(found.sites[0].start())),
            from_ranges: found.sites.iter().map(|&site| cx.view.text.range(site)).collect(),
        }));
    }
    Ok(Some(calls))
}

/// Where to ask about an item. A module has no position.
pub fn place(item: CallHierarchyItem) -> (Url, Option<Position>) {
    let used_at = item.data.and_then(|data| serde_json::from_value(data).ok());
    used_at.unwrap_or((item.uri, (item.kind != SymbolKind::MODULE).then_some(item.selection_range.start)))
}

fn used_item(cx: &Context, target: &Target, callable: &Callable, used_at: Position) -> CallHierarchyItem {
    let data = matches!(callable.source, Source::Firmware(_)).then(|| json!([cx.view.uri, used_at]));
    CallHierarchyItem { data, ..item(target, callable) }
}

fn item(target: &Target, callable: &Callable) -> CallHierarchyItem {
    CallHierarchyItem {
        name: callable.name.clone(),
        kind: callable.kind.map_or(SymbolKind::MODULE, symbols::kind),
        tags: None,
        detail: callable.container.clone(),
        uri: target.uri.clone(),
        range: target.text.range(callable.range),
        selection_range: target.text.range(callable.name_range),
        data: None,
    }
}
