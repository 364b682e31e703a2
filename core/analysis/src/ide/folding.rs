//! The stretches of a file that an editor can fold away.

use ferrule_syntax::ast::{Block, Stmt, StmtKind};
use ferrule_syntax::{Child, LineIndex, TextRange, TextSize, TokenKind};

use crate::code::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FoldKind {
    Code,
    Comment,
    Imports,
    /// From `# region` to `# endregion`.
    Region,
}

/// Lines count from 0. The first stays in sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub kind: FoldKind,
}

/// In the order of their first lines, and at most one for each line.
pub fn folds(code: Code<'_>) -> Vec<Fold> {
    let mut folder = Folder { code, lines: LineIndex::new(code.source), folds: Vec::new() };
    folder.block(code.tree.body);
    folder.tokens();
    folder.comments();
    let mut folds = folder.folds;
    folds.sort_by_key(|it| (it.first_line, std::cmp::Reverse(it.last_line)));
    folds.dedup_by_key(|it| it.first_line);
    folds
}

struct Folder<'db> {
    code: Code<'db>,
    lines: LineIndex,
    folds: Vec<Fold>,
}

impl Folder<'_> {
    fn add(&mut self, kind: FoldKind, start: TextSize, end: TextSize) {
        self.add_lines(kind, self.lines.line(start), self.lines.line(end));
    }

    fn add_lines(&mut self, kind: FoldKind, first_line: u32, last_line: u32) {
        if first_line < last_line {
            self.folds.push(Fold { first_line, last_line, kind });
        }
    }

    fn block(&mut self, block: Block) {
        let tree = self.code.tree;
        let is_import = |it: &Stmt| matches!(it.kind, StmtKind::Import(_) | StmtKind::ImportFrom { .. });
        for run in tree[block].chunk_by(|a, b| is_import(a) && is_import(b)) {
            if let [first, .., last] = run {
                self.add(FoldKind::Imports, first.range.start(), last.range.end());
            }
        }
        for stmt in &tree[block] {
            tree.each_child_of_stmt(stmt, |child| {
                let Child::Block(inner) = child else { return };
                let Some((first, last)) = tree[inner].first().zip(tree[inner].last()) else { return };
                if let Some(colon) = self.code.tokens_before(first.range.start()).next() {
                    self.add(FoldKind::Code, colon.range.start(), last.range.end());
                }
                self.block(inner);
            });
        }
    }

    /// Brackets and long strings.
    fn tokens(&mut self) {
        let mut open = Vec::new();
        for token in &self.code.tree.tokens {
            match token.kind {
                TokenKind::Str | TokenKind::Bytes => {
                    self.add(FoldKind::Code, token.range.start(), token.range.end());
                }
                kind if kind.closer().is_some() => open.push(token),
                kind => {
                    if let Some(opener) = open.pop_if(|it| it.kind.closer() == Some(kind)) {
                        let [first, last] = [opener, token].map(|it| self.lines.line(it.range.start()));
                        let stays_in_sight = self.code.starts_line(token.range.start());
                        self.add_lines(FoldKind::Code, first, last.saturating_sub(stays_in_sight.into()));
                    }
                }
            }
        }
    }

    fn comments(&mut self) {
        let mut regions = Vec::new();
        let mut plain: Vec<(u32, TextRange)> = Vec::new();
        let code = self.code;
        for &comment in code.tree.comments.iter().filter(|it| code.starts_line(it.start())) {
            match code.excerpt(comment).trim_start_matches('#').split_whitespace().next() {
                Some("region") => regions.push(comment),
                Some("endregion") => {
                    if let Some(start) = regions.pop() {
                        self.add(FoldKind::Region, start.start(), comment.start());
                    }
                }
                _ => plain.push((self.lines.line(comment.start()), comment)),
            }
        }
        for run in plain.chunk_by(|a, b| a.0 + 1 == b.0) {
            self.add_lines(FoldKind::Comment, run[0].0, run[run.len() - 1].0);
        }
    }
}
