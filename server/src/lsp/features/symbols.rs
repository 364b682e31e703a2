//! The symbols of a document, and a search among those of the workspace.
#![expect(deprecated, reason = "the field `deprecated` must be given")]

use std::sync::Arc;

use ferrule_analysis::{Symbol, SymbolKind as Kind};
use lsp_types::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind, Url};

use super::{Answer, Context};
use crate::lsp::catalog::{Catalog, Entry, Reader};
use crate::lsp::convert::Text;
use crate::lsp::state::View;

/// The editor asks again with each letter.
const MAX_MATCHES: usize = 256;

pub(super) fn kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Class => SymbolKind::CLASS,
        Kind::Function => SymbolKind::FUNCTION,
        Kind::Method => SymbolKind::METHOD,
        Kind::Property => SymbolKind::PROPERTY,
        Kind::Variable => SymbolKind::VARIABLE,
        Kind::Field => SymbolKind::FIELD,
        Kind::Constant => SymbolKind::CONSTANT,
    }
}

pub fn in_document(cx: &Context) -> Answer<DocumentSymbolResponse> {
    let symbols = nest(&cx.view.text, cx.snapshot.symbols(cx.view.module)?);
    if cx.editor.can().nested_symbols {
        return Ok(Some(symbols.into()));
    }
    let mut flat = Vec::new();
    flatten(&cx.view.uri, None, symbols, &mut flat);
    Ok(Some(flat.into()))
}

fn nest(text: &Text, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: symbol.name,
        detail: symbol.detail,
        kind: kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: text.range(symbol.range),
        selection_range: text.range(symbol.name_range),
        children: Some(nest(text, symbol.children)).filter(|children| !children.is_empty()),
    };
    symbols.into_iter().map(convert).collect()
}

fn flatten(
    uri: &Url,
    container: Option<&str>,
    symbols: Vec<DocumentSymbol>,
    flat: &mut Vec<SymbolInformation>,
) {
    for DocumentSymbol { name, kind, range, children, .. } in symbols {
        flat.push(information(&name, kind, Location::new(uri.clone(), range), container));
        flatten(uri, Some(&name), children.unwrap_or_default(), flat);
    }
}

fn information(
    name: &str,
    kind: SymbolKind,
    location: Location,
    container: Option<&str>,
) -> SymbolInformation {
    let container_name = container.map(str::to_owned);
    SymbolInformation { name: name.to_owned(), kind, tags: None, deprecated: None, location, container_name }
}

/// The best matches first. An open document stands in for its file.
pub fn search(query: &str, catalogs: &[Arc<Catalog>], open: &[View]) -> Vec<SymbolInformation> {
    let mut reader = Reader::new();
    let edited: Vec<_> = open.iter().map(|view| reader.entries(view.language, &view.text)).collect();
    let closed: Vec<_> = catalogs
        .iter()
        .flat_map(|catalog| &catalog.files)
        .filter(|file| open.iter().all(|view| view.path.as_ref() != Some(&file.path)))
        .collect();
    let outlines: Vec<_> = edited.iter().chain(closed.iter().map(|file| &file.entries)).collect();

    let query = query.trim().to_lowercase();
    let mut matches: Vec<_> = (outlines.iter().enumerate())
        .flat_map(|(file, entries)| entries.iter().map(move |entry| (file, entry)))
        .filter_map(|(file, entry)| Some((distance(&query, &entry.name.to_lowercase())?, file, entry)))
        .collect();
    matches.sort_by_key(|&(distance, _, entry)| (distance, entry.name.len()));

    let describe = |(_, file, entry): (_, usize, &Entry)| {
        let uri = match open.get(file) {
            Some(view) => view.uri.clone(),
            None => Url::from_file_path(&closed[file - open.len()].path).ok()?,
        };
        let container = entry.container.map(|index| &*outlines[file][index as usize].name);
        Some(information(&entry.name, kind(entry.kind), Location::new(uri, entry.range), container))
    };
    matches.into_iter().take(MAX_MATCHES).filter_map(describe).collect()
}

/// `None` unless the name has the query's letters in order.
fn distance(query: &str, name: &str) -> Option<u8> {
    let mut letters = name.chars();
    match name.find(query) {
        Some(0) => Some(0),
        Some(_) => Some(1),
        None => query.chars().all(|wanted| letters.any(|it| it == wanted)).then_some(2),
    }
}
