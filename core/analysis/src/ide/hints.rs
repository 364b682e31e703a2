//! Inlay hints: which parameter an argument is for, and the types of viper's locals.

use ferrule_syntax::ast::{Arg, ArgKind, ExprKind, TrailerKind};
use text_size::{TextRange, TextSize};

use crate::code::Code;
use crate::types::{ParameterKind, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    Parameter,
    Type,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: TextSize,
    pub label: String,
    pub kind: HintKind,
}

/// In the order of the text.
pub fn hints(code: Code<'_>, within: TextRange) -> Vec<Hint> {
    let (types, tree) = (Types::new(code), code.tree);
    let mut hints = Vec::new();
    for (chain, expr) in tree.exprs().filter(|(_, expr)| expr.range.intersect(within).is_some()) {
        let ExprKind::Chain { trailers, .. } = expr.kind else { continue };
        code.db.unwind_if_revision_cancelled();
        for (position, trailer) in tree[trailers].iter().enumerate() {
            if let TrailerKind::Call(args) = trailer.kind {
                hints.extend(
                    parameter_names(&types, &types.before_trailer(chain, position), &tree[args])
                        .into_iter()
                        .flatten(),
                );
            }
        }
    }
    for local in code.viper_types.iter().flat_map(|(_, function)| &function.locals) {
        let Some((ty, name)) = local.ty.zip(local.typed_at) else { continue };
        let is_annotated =
            code.token_at(name.end()).is_some_and(|it| it.kind == ferrule_syntax::TokenKind::Colon);
        if !is_annotated {
            hints.push(Hint { offset: name.end(), label: format!(": {ty}"), kind: HintKind::Type });
        }
    }
    hints.retain(|it| within.contains_inclusive(it.offset));
    hints.sort_by_key(|it| it.offset);
    hints
}

/// None where they would be noise: for a lone parameter, for the built-ins, or if the argument says it already.
fn parameter_names<'db>(types: &Types<'db>, callee: &Type<'db>, args: &[Arg]) -> Option<Vec<Hint>> {
    let code = &types.code;
    let (signature, matching) = (types.signatures(callee)?.into_iter())
        .map(|signature| (signature.matching(code.tree, args), signature))
        .find_map(|(matching, signature)| matching.mismatches.is_empty().then_some((signature, matching)))?;
    if signature.parameters.len() < 2 || signature.function.firmware() == Some("builtins") {
        return None;
    }
    let hint = |(arg, position): (&Arg, Option<usize>)| {
        let parameter = &signature.parameters[position?];
        let last_word = code.excerpt(code.word_before(arg.range.end())).to_lowercase();
        let is_said = last_word.rsplit('_').next() == parameter.name.rsplit('_').next();
        let is_useful = arg.kind == ArgKind::Positional && parameter.kind != ParameterKind::Star && !is_said;
        is_useful.then(|| Hint {
            offset: arg.range.start(),
            label: format!("{}:", parameter.name),
            kind: HintKind::Parameter,
        })
    };
    Some(args.iter().zip(matching.parameters).filter_map(hint).collect())
}
