//! All that inference knows of an expression, as text. The tests of inference are written in these words.

use ferrule_syntax::TextRange;
use ferrule_syntax::ast::{ExprId, ExprKind, StmtKind, TrailerKind};

use super::{Literal, Lookup, Types};

impl Types<'_> {
    /// Describes each statement that is an expression and starts within `range`, in the order of the text.
    pub fn reveal(&self, range: TextRange) -> Vec<(TextRange, String)> {
        let statements = self.code.tree.stmts().iter().filter(|it| range.contains(it.range.start()));
        let mut found: Vec<_> = statements
            .filter_map(|it| if let StmtKind::Expr(value) = it.kind { Some((it.range, value)) } else { None })
            .collect();
        found.sort_by_key(|it| it.0.start());
        found.into_iter().map(|(range, value)| (range, self.describe(value))).collect()
    }

    fn describe(&self, expr: ExprId) -> String {
        let range = self.code.tree[expr].range;
        let mut text = match self.constant(expr) {
            Some(Literal::Int(value)) => value.to_string(),
            Some(Literal::Str(value)) => format!("{value:?}"),
            Some(Literal::Bool(value)) => if value { "True" } else { "False" }.to_owned(),
            _ => self.fault(expr).unwrap_or_else(|| self.display(&self.of(expr))),
        };
        let notes = [(!self.is_reachable(range), "unreachable"), (self.is_guarded(range), "guarded")];
        text.extend(notes.iter().filter(|it| it.0).flat_map(|it| [", ", it.1]));
        text
    }

    /// What is wrong with the last step of a chain.
    fn fault(&self, expr: ExprId) -> Option<String> {
        let tree = self.code.tree;
        let ExprKind::Chain { trailers, .. } = tree[expr].kind else { return None };
        let subject = self.before_trailer(expr, trailers.len() - 1);
        match tree[trailers].last()?.kind {
            TrailerKind::Attribute(it) => match self.member(&subject, tree.text(it.name)) {
                Lookup::Absent => Some("absent".to_owned()),
                Lookup::Unseen => Some("unseen".to_owned()),
                Lookup::Found(_) | Lookup::Unknown => None,
            },
            TrailerKind::Call(args) => {
                let signatures = self.signatures(&subject)?;
                let faults =
                    signatures.iter().map(|it| it.matching(tree, &tree[args]).mismatches.first().copied());
                let faults = faults.collect::<Option<Vec<_>>>()?;
                Some(faults.first().map_or("not callable".to_owned(), |it| format!("{it:?}")))
            }
            TrailerKind::Index(_) => None,
        }
    }
}
