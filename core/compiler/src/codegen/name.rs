//! Loading, storing and declaring names.

use ferrule_syntax::Symbol;
use ferrule_syntax::ast::{Ident, List, Stmt};

use super::{Generator, Pass};
use crate::bytecode::Instruction as I;
use crate::emit::Note;
use crate::scope::{Access, Conflict, NameKind, Occurrence, ScopeId};

impl Generator<'_, '_> {
    /// Loads, stores or deletes a name that the text mentions.
    #[inline]
    pub(super) fn access(&mut self, ident: Ident, access: Access) {
        self.mention(ident, access);
        self.note(Note::Name(ident));
        self.access_unwritten(ident.name, access);
    }

    #[inline]
    pub(super) fn mention(&mut self, Ident { name, range }: Ident, access: Access) {
        if self.unit.for_editor && self.pass == Pass::Scope && name != Symbol::EMPTY {
            let (scope, evaluated) = (self.scope, !self.skipping);
            self.unit.scopes.occurrences.push(Occurrence {
                name,
                range,
                scope,
                owner: scope,
                access,
                evaluated,
            });
        }
    }

    pub(super) fn access_unwritten(&mut self, symbol: Symbol, access: Access) {
        if self.pass == Pass::Scope {
            // What kind the name is may yet change. Any instruction serves to count it.
            self.emit(I::LoadNull);
            if self.skipping {
                return;
            } else if access == Access::Load {
                self.unit.scopes.enter(self.scope, symbol, NameKind::Lookup);
            } else {
                self.unit.scopes.assign(self.scope, symbol);
            }
            return;
        }
        let name = *self.unit.scopes.name(self.scope, symbol).expect("the scope pass has entered every name");
        let [load, store, delete]: [fn(u32) -> I; 3] = match name.kind {
            NameKind::Local => [I::LoadFast, I::StoreFast, I::DeleteFast],
            NameKind::Cell | NameKind::Free => [I::LoadDeref, I::StoreDeref, I::DeleteDeref],
            NameKind::Global => [I::LoadGlobal, I::StoreGlobal, I::DeleteGlobal],
            NameKind::Member | NameKind::Lookup => [I::LoadName, I::StoreName, I::DeleteName],
        };
        let instruction = match access {
            Access::Load => load,
            Access::Delete => delete,
            _ => store,
        };
        match name.kind {
            NameKind::Local | NameKind::Cell | NameKind::Free => self.emit(instruction(name.slot)),
            _ => self.emit_named(instruction, symbol),
        }
    }

    /// A `global` or `nonlocal` statement.
    pub(super) fn declare(&mut self, stmt: &Stmt, names: List<Ident>, access: Access) {
        self.tree[names].iter().for_each(|&ident| self.mention(ident, access));
        if self.describing().is_none() {
            return;
        }
        if access == Access::Nonlocal && self.scope == ScopeId::MODULE {
            let text = "can't declare nonlocal in outer code";
            return self.error(stmt.range, stmt.line, text, "`nonlocal` is not inside a function");
        }
        for &ident in &self.tree[names] {
            let (result, keyword) = match access {
                Access::Global => (self.unit.scopes.declare_global(self.scope, ident.name), "global"),
                _ => (self.unit.scopes.declare_nonlocal(self.scope, ident.name), "nonlocal"),
            };
            let Err(conflict) = result else { continue };
            let name = self.tree.text(ident.name);
            let message = match conflict {
                Conflict::NoBinding => format!("no enclosing function has a variable `{name}`"),
                Conflict::AlreadyUsed => {
                    format!("`{name}` is used before this `{keyword}`, or is a parameter")
                }
            };
            self.error(ident.range, stmt.line, &device_text(conflict, keyword), message);
        }
    }

    /// Binds the target of a `:=` that stands in a comprehension.
    pub(super) fn bind_outside_comprehension(&mut self, target: Ident) {
        let Err(conflict) = self.unit.scopes.assign_in_parent(self.scope, target.name) else { return };
        let keyword = if self.current().parent == Some(ScopeId::MODULE) { "global" } else { "nonlocal" };
        let name = self.tree.text(target.name);
        let message = match conflict {
            Conflict::NoBinding => "`:=` cannot stand in a comprehension in a class's body".to_owned(),
            Conflict::AlreadyUsed => {
                format!("`:=` cannot assign `{name}`, which this comprehension has used")
            }
        };
        self.error(target.range, 0, &device_text(conflict, keyword), message);
    }
}

fn device_text(conflict: Conflict, keyword: &str) -> String {
    match conflict {
        Conflict::NoBinding => "no binding for nonlocal found".to_owned(),
        Conflict::AlreadyUsed => format!("identifier redefined as {keyword}"),
    }
}
