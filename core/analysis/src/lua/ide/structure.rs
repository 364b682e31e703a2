//! Folding, and the ever larger pieces of code around a place.

use ferrule_lua::TokenKind as T;
use ferrule_lua::ast::{Block, ExprKind, Span, StmtKind, SuffixKind};
use text_size::{TextRange, TextSize};

use super::mention::Mention;
use crate::ide::{Folds, nested_ranges};
use crate::lua::Script;
use crate::lua::facts::suffixes;
use crate::{Fold, FoldKind};

fn blocks<'db>(script: Script<'db>) -> impl Iterator<Item = &'db Block> {
    let of_statements = script.tree.stmts().iter().flat_map(|it| match &it.kind {
        StmtKind::If { branches, otherwise } => {
            branches.iter().map(|(_, body)| body).chain(otherwise).collect()
        }
        StmtKind::Do(body)
        | StmtKind::While { body, .. }
        | StmtKind::Repeat { body, .. }
        | StmtKind::For { body, .. } => vec![body],
        _ => Vec::new(),
    });
    of_statements.chain(script.tree.exprs().filter_map(move |(id, _)| Some(&script.tree.function(id)?.body)))
}

/// What is between each pair of braces, and between the parentheses of each call.
fn bracketed(script: Script<'_>) -> impl Iterator<Item = Span> {
    let spans = script.tree.exprs().flat_map(|(_, expr)| match &expr.kind {
        ExprKind::Table(_) => vec![expr.span],
        ExprKind::Chain(_, suffixes) => {
            suffixes.iter().filter(|it| matches!(it.kind, SuffixKind::Call(_))).map(|it| it.span).collect()
        }
        _ => Vec::new(),
    });
    spans.filter(|it| it.end > it.start + 1).map(|it| Span { start: it.start + 1, end: it.end - 1 })
}

/// The line of an `end` or a closing bracket stays in sight, if that starts it.
pub fn folds(script: Script<'_>) -> Vec<Fold> {
    let mut folds = Folds::new(script.source);
    for inside in blocks(script).map(|it| it.span).chain(bracketed(script)) {
        let closer = script.tree.token(inside.end);
        folds.add_enclosed(
            script.range(inside.start.saturating_sub(1)).start(),
            closer.range.start(),
            closer.starts_line,
        );
    }
    for token in script.tree.tokens.iter().filter(|it| it.kind == T::String) {
        folds.add(FoldKind::Code, token.range.start(), token.range.end());
    }
    folds.add_comments(script.source, &script.tree.comments, '-');
    folds.finish()
}

pub fn selections(script: Script<'_>, offset: TextSize) -> Vec<TextRange> {
    let tree = script.tree;
    let exprs = tree.exprs().flat_map(|(id, expr)| {
        let prefixes = suffixes(tree, id).iter().map(|it| Span { end: it.span.end, ..expr.span });
        prefixes.chain([expr.span])
    });
    let token = Mention::at(script, offset).map_or(tree.token_from(offset), |it| it.token);
    let spans = tree
        .stmts()
        .iter()
        .map(|it| it.span)
        .chain(blocks(script).map(|it| it.span))
        .chain(bracketed(script));
    let ranges =
        spans.chain(exprs).chain([Span::of(token)]).filter(|it| it.start < it.end).map(|it| tree.range(it));
    nested_ranges(script.source, offset, ranges.collect())
}
