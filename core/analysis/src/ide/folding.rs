//! The stretches of a file that an editor can fold away.

use ferrule_syntax::ast::{Block, Stmt, StmtKind};
use ferrule_syntax::{Child, LineIndex, TextRange, TextSize, TokenKind};

use crate::checks::fixes::margin;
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
    let mut folder = Folder { code, folds: Folds::new(code.source) };
    folder.block(code.tree.body);
    folder.tokens();
    folder.folds.add_comments(code.source, &code.tree.comments, '#');
    folder.folds.finish()
}

/// Gathers the folds of a source in any language.
pub(crate) struct Folds {
    lines: LineIndex,
    folds: Vec<Fold>,
}

impl Folds {
    pub fn new(source: &[u8]) -> Self {
        Self { lines: LineIndex::new(source), folds: Vec::new() }
    }

    pub fn add(&mut self, kind: FoldKind, start: TextSize, end: TextSize) {
        self.add_lines(kind, self.lines.line(start), self.lines.line(end));
    }

    pub fn add_enclosed(&mut self, opener: TextSize, closer: TextSize, closer_stays_in_sight: bool) {
        let last = self.lines.line(closer).saturating_sub(closer_stays_in_sight.into());
        self.add_lines(FoldKind::Code, self.lines.line(opener), last);
    }

    fn add_lines(&mut self, kind: FoldKind, first_line: u32, last_line: u32) {
        if first_line < last_line {
            self.folds.push(Fold { first_line, last_line, kind });
        }
    }

    pub fn add_comments(&mut self, source: &[u8], comments: &[TextRange], marker: char) {
        let mut regions = Vec::new();
        let mut plain = Vec::new();
        for &comment in comments.iter().filter(|it| margin(source, it.start()).is_some()) {
            let text = String::from_utf8_lossy(&source[std::ops::Range::from(comment)]);
            match text.trim_start_matches([marker, '#']).split_whitespace().next() {
                Some("region") => regions.push(comment),
                Some("endregion") => {
                    if let Some(start) = regions.pop() {
                        self.add(FoldKind::Region, start.start(), comment.start());
                    }
                }
                _ => plain.push([comment.start(), comment.end()].map(|it| self.lines.line(it))),
            }
        }
        for run in plain.chunk_by(|a, b| a[1] + 1 == b[0]) {
            self.add_lines(FoldKind::Comment, run[0][0], run[run.len() - 1][1]);
        }
    }

    pub fn finish(mut self) -> Vec<Fold> {
        self.folds.sort_by_key(|it| (it.first_line, std::cmp::Reverse(it.last_line)));
        self.folds.dedup_by_key(|it| it.first_line);
        self.folds
    }
}

struct Folder<'db> {
    code: Code<'db>,
    folds: Folds,
}

impl Folder<'_> {
    fn block(&mut self, block: Block) {
        let tree = self.code.tree;
        let is_import = |it: &Stmt| matches!(it.kind, StmtKind::Import(_) | StmtKind::ImportFrom { .. });
        for run in tree[block].chunk_by(|a, b| is_import(a) && is_import(b)) {
            if let [first, .., last] = run {
                self.folds.add(FoldKind::Imports, first.range.start(), last.range.end());
            }
        }
        for stmt in &tree[block] {
            tree.each_child_of_stmt(stmt, |child| {
                let Child::Block(inner) = child else { return };
                let Some((first, last)) = tree[inner].first().zip(tree[inner].last()) else { return };
                if let Some(colon) = self.code.tokens_before(first.range.start()).next() {
                    self.folds.add(FoldKind::Code, colon.range.start(), last.range.end());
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
                    self.folds.add(FoldKind::Code, token.range.start(), token.range.end());
                }
                kind if kind.closer().is_some() => open.push(token),
                kind => {
                    if let Some(opener) = open.pop_if(|it| it.kind.closer() == Some(kind)) {
                        let closer = token.range.start();
                        self.folds.add_enclosed(opener.range.start(), closer, self.code.starts_line(closer));
                    }
                }
            }
        }
    }
}
