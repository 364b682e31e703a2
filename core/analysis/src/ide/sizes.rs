//! How much bytecode each function compiles to.

use ferrule_compiler::scope::ScopeKind;
use ferrule_compiler::{CodeKind, Profile};
use rustc_hash::FxHashMap;
use text_size::TextRange;

use crate::code::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionSize {
    pub name_range: TextRange,
    /// Without the functions inside it. `None` while the file does not compile.
    pub bytes: Option<usize>,
}

/// In the order of the text. Leaves out what becomes machine code, and what the board skips.
pub fn function_sizes(code: Code<'_>) -> Vec<FunctionSize> {
    let compiled = ferrule_compiler::code_sizes(code.tree, &Profile::for_board(code.board));
    let bytes: FxHashMap<_, _> = compiled.into_iter().flatten().collect();
    let bytecode = code.scopes.iter().filter(|(_, it)| it.compiled && it.code == CodeKind::Bytecode);
    let mut sizes: Vec<_> = bytecode
        .filter_map(|(_, scope)| match scope.kind {
            ScopeKind::Function(function) => Some(FunctionSize {
                name_range: function.name.range,
                bytes: bytes.get(&scope.range).copied(),
            }),
            _ => None,
        })
        .collect();
    sizes.sort_by_key(|it| it.name_range.start());
    sizes.dedup();
    sizes
}
