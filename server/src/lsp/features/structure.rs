//! Folding and selection ranges.

use ferrule_analysis::FoldKind;
use lsp_types::{FoldingRange, FoldingRangeKind, Position, SelectionRange};

use super::{Answer, Context};

/// JSON readers refuse deep nesting, many of them past 128 levels.
const MAX_SELECTION_DEPTH: usize = 64;

pub fn folds(cx: &Context) -> Answer<Vec<FoldingRange>> {
    let folds = cx.snapshot.folds(cx.view.module)?.into_iter().map(|fold| FoldingRange {
        start_line: fold.first_line,
        end_line: fold.last_line,
        kind: match fold.kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Imports => Some(FoldingRangeKind::Imports),
            FoldKind::Region => Some(FoldingRangeKind::Region),
        },
        ..Default::default()
    });
    Ok(Some(folds.collect()))
}

pub fn selections(cx: &Context, positions: &[Position]) -> Answer<Vec<SelectionRange>> {
    let mut selections = Vec::new();
    for &position in positions {
        let ranges = cx.snapshot.selections(cx.view.module, cx.offset(position))?;
        selections.extend(ranges.into_iter().take(MAX_SELECTION_DEPTH).rfold(None, |parent, range| {
            Some(SelectionRange { range: cx.view.text.range(range), parent: parent.map(Box::new) })
        }));
    }
    Ok(Some(selections))
}
