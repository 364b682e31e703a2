//! Completing the scope table for an editor, once the compiler has no more use for it.

use ferrule_syntax::ast::Ident;
use rustc_hash::FxHashMap;

use super::{Access, NameKind, NamedConstant, ScopeId, Scopes};
use crate::Constant;

impl Scopes {
    pub(crate) fn resolve_occurrences(&mut self, constants: impl Iterator<Item = (Ident, Constant)>) {
        let mut occurrences = std::mem::take(&mut self.occurrences);
        occurrences.sort_by_key(|occurrence| occurrence.range.start());

        // Names that only skipped code binds get an entry too, though no slot.
        for skipped in occurrences.iter().filter(|occurrence| !occurrence.evaluated) {
            let kind = match skipped.access {
                Access::Load => continue,
                Access::Global => NameKind::Global,
                Access::Nonlocal => NameKind::Free,
                _ => self.assigned_kind(skipped.scope),
            };
            self.enter(skipped.scope, skipped.name, kind);
        }

        let declared = |(Ident { name, range }, value): (Ident, Constant)| {
            let at = occurrences.partition_point(|occurrence| occurrence.range.start() < range.start());
            let scope = occurrences.get(at).map_or(ScopeId::MODULE, |it| self.owner(it.scope, name));
            NamedConstant { name, range, scope, value }
        };
        self.constants = constants.map(declared).collect();
        let constants: FxHashMap<_, _> = self.constants.iter().map(|it| (it.name, it)).collect();
        for occurrence in &mut occurrences {
            let replaced = !occurrence.evaluated && occurrence.access == Access::Load;
            occurrence.owner = match replaced.then(|| constants.get(&occurrence.name)).flatten() {
                Some(constant) if constant.range.end() <= occurrence.range.start() => constant.scope,
                _ => self.owner(occurrence.scope, occurrence.name),
            };
        }
        self.occurrences = occurrences;
    }
}
