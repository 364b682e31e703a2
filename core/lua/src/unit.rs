//! One source, parsed and with its names resolved.

use ferrule_syntax::MAX_SOURCE_BYTES;

use crate::ast::Tree;
use crate::error::{Error, Stage};
use crate::proto::Proto;
use crate::scope::Scopes;
use crate::{codegen, parser, skip_shebang};

#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub tree: Tree,
    pub scopes: Scopes,
}

impl Unit {
    /// Takes a first line that starts with `#` for a comment.
    pub fn of_file(source: &[u8]) -> Self {
        Self::new(source, source.len() - skip_shebang(source).len())
    }

    pub fn of_string(source: &[u8]) -> Self {
        Self::new(source, 0)
    }

    fn new(source: &[u8], start: usize) -> Self {
        let tree = if source.len() > MAX_SOURCE_BYTES { too_large() } else { parser::parse(source, start) };
        Self { scopes: Scopes::of(&tree), tree }
    }

    /// There is at least one error in an `Err`, and the first is where luac stops.
    pub fn compile(&self, source: &[u8], chunk_name: &[u8]) -> Result<Proto, Vec<Error>> {
        let mut errors = self.tree.errors.clone();
        match codegen::generate(source, &self.tree, &self.scopes, chunk_name) {
            Ok(proto) if errors.is_empty() => return Ok(proto),
            // Past a syntax error, the tree is only a guess.
            Err(limit)
                if errors
                    .first()
                    .is_none_or(|it| (limit.found_at, limit.stage) < (it.found_at, it.stage)) =>
            {
                errors.insert(0, limit);
            }
            _ => {}
        }
        Err(errors)
    }
}

fn too_large() -> Tree {
    let explanation = format!("the source is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
    let (text, range) = (explanation.clone().into(), Default::default());
    let error =
        Error { line: 0, text, range, explanation, replacement: None, stage: Stage::Size, found_at: 0 };
    Tree { errors: vec![error], abandoned: true, ..parser::parse(b"", 0) }
}
