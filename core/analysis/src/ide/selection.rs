//! The ever larger pieces of code around a place, for "expand selection".

use ferrule_syntax::ast::{Block, ExprId, ExprKind, StmtKind, TrailerKind};
use ferrule_syntax::{Child, TextRange, TextSize, TokenKind};

use crate::code::Code;

/// From the smallest to the whole file. Each holds the one before it.
pub fn selections(code: Code<'_>, offset: TextSize) -> Vec<TextRange> {
    let mut around = Around { code, offset, ranges: Vec::new() };
    around.block(code.tree.body);
    let token = code.token_at(offset).filter(|it| it.kind != TokenKind::Newline && !it.kind.is_closer());
    around.ranges.extend(token.or_else(|| code.tokens_before(offset).next()).map(|it| it.range));

    nested_ranges(code.source, offset, around.ranges)
}

/// Those that hold the offset and nest in one another, from the smallest to the whole source.
pub(crate) fn nested_ranges(source: &[u8], offset: TextSize, mut ranges: Vec<TextRange>) -> Vec<TextRange> {
    ranges.retain(|it| it.contains_inclusive(offset));
    ranges.sort_by_key(|it| std::cmp::Reverse(it.len()));
    let mut nested = vec![TextRange::up_to(TextSize::new(source.len() as u32))];
    for range in ranges {
        if nested.last().is_some_and(|&outer| outer != range && outer.contains_range(range)) {
            nested.push(range);
        }
    }
    nested.reverse();
    nested
}

struct Around<'db> {
    code: Code<'db>,
    offset: TextSize,
    ranges: Vec<TextRange>,
}

impl Around<'_> {
    fn block(&mut self, block: Block) {
        let tree = self.code.tree;
        self.ranges.extend(tree[block].iter().map(|it| it.range).reduce(TextRange::cover));
        let Some(stmt) = tree[block].iter().find(|it| it.range.contains_inclusive(self.offset)) else {
            return;
        };
        self.ranges.push(stmt.range);
        if let StmtKind::Function(function) = stmt.kind {
            self.list(tree[function.params].iter().map(|it| it.range));
        }
        tree.each_child_of_stmt(stmt, |child| match child {
            Child::Expr(expr) => self.expr(expr),
            Child::Block(inner) => self.block(inner),
        });
    }

    fn expr(&mut self, expr: ExprId) {
        let tree = self.code.tree;
        let range = tree[expr].range;
        if !range.contains_inclusive(self.offset) {
            return;
        }
        self.ranges.push(range);
        if let ExprKind::Chain { trailers, .. } = tree[expr].kind {
            for trailer in &tree[trailers] {
                self.ranges.push(TextRange::empty(range.start()).cover(trailer.range));
                if let TrailerKind::Call(args) = trailer.kind {
                    self.list(tree[args].iter().map(|it| it.range));
                }
            }
        }
        tree.each_child_of_expr(expr, |part| self.expr(part));
    }

    /// Each item, and all of them together.
    fn list(&mut self, items: impl Iterator<Item = TextRange> + Clone) {
        self.ranges.extend(items.clone().reduce(TextRange::cover).into_iter().chain(items));
    }
}
