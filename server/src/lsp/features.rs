//! Asks the analysis about a document, and puts its answers in the protocol's terms.

use ferrule_analysis::{Snapshot, Symbol, SymbolKind as Kind};
use lsp_types::*;
use ropey::Rope;

use super::convert::Text;
use super::state::View;
use super::workspace::Answer;

pub fn hover(snapshot: &Snapshot, view: &View, position: Position, markdown: bool) -> Answer<Hover> {
    let Some(found) = snapshot.hover(view.module, view.text.offset(position))? else { return Ok(None) };
    let verbatim = |language, text| if markdown { fenced(language, text) } else { text };
    let mut parts = vec![verbatim("python", found.signature), found.description];
    parts.extend(found.docstring.map(|text| verbatim("text", text)));
    let kind = if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let contents = HoverContents::Markup(MarkupContent { kind, value: parts.join("\n\n") });
    Ok(Some(Hover { contents, range: Some(view.text.range(found.range)) }))
}

/// A code block that nothing in the text can end.
fn fenced(language: &str, text: String) -> String {
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{language}\n{text}\n{fence}")
}

pub fn definition(snapshot: &Snapshot, view: &View, position: Position) -> Answer<GotoDefinitionResponse> {
    let Some(found) = snapshot.definition(view.module, view.text.offset(position))? else { return Ok(None) };
    let location = if found.file == view.module.file {
        Some(Location::new(view.uri.clone(), view.text.range(found.range)))
    } else {
        let text = Text { rope: Rope::from(snapshot.text(found.file)?), unit: view.text.unit };
        let uri = found.path.and_then(|path| Url::from_file_path(path).ok());
        uri.map(|uri| Location::new(uri, text.range(found.range)))
    };
    Ok(location.map(|location| vec![location].into()))
}

pub fn symbols(snapshot: &Snapshot, view: &View, nested: bool) -> Answer<DocumentSymbolResponse> {
    let symbols = nest(&view.text, snapshot.symbols(view.module)?);
    if nested {
        return Ok(Some(symbols.into()));
    }
    let mut flat = Vec::new();
    flatten(&view.uri, None, symbols, &mut flat);
    Ok(Some(flat.into()))
}

#[expect(deprecated, reason = "the field `deprecated` must be given")]
fn nest(text: &Text, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: symbol.name,
        detail: symbol.detail,
        kind: match symbol.kind {
            Kind::Class => SymbolKind::CLASS,
            Kind::Function => SymbolKind::FUNCTION,
            Kind::Method => SymbolKind::METHOD,
            Kind::Property => SymbolKind::PROPERTY,
            Kind::Variable => SymbolKind::VARIABLE,
            Kind::Field => SymbolKind::FIELD,
            Kind::Constant => SymbolKind::CONSTANT,
        },
        tags: None,
        deprecated: None,
        range: text.range(symbol.range),
        selection_range: text.range(symbol.name_range),
        children: Some(nest(text, symbol.children)).filter(|children| !children.is_empty()),
    };
    symbols.into_iter().map(convert).collect()
}

#[expect(deprecated, reason = "the field `deprecated` must be given")]
fn flatten(
    uri: &Url,
    container: Option<&str>,
    symbols: Vec<DocumentSymbol>,
    flat: &mut Vec<SymbolInformation>,
) {
    for DocumentSymbol { name, kind, range, children, .. } in symbols {
        flat.push(SymbolInformation {
            name: name.clone(),
            kind,
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), range),
            container_name: container.map(str::to_owned),
        });
        flatten(uri, Some(&name), children.unwrap_or_default(), flat);
    }
}
