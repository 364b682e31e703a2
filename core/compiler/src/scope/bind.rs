//! Deciding what kind each name is, and numbering the slots of each frame.

use ferrule_syntax::Symbol;
use ferrule_syntax::ast::ParamKind;

use super::{Name, NameKind, Scope, ScopeId, ScopeKind, Scopes};

/// Why a `global` or `nonlocal` cannot stand.
pub(crate) enum Conflict {
    AlreadyUsed,
    NoBinding,
}

impl Scopes {
    pub(crate) fn next_id(&self) -> ScopeId {
        ScopeId(self.scopes.len() as u32)
    }

    pub(crate) fn push(&mut self, scope: Scope) {
        self.scopes.push(scope);
    }

    pub(crate) fn get_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id.index()]
    }

    /// The name's entry, which is made with `kind` if there is none.
    #[inline]
    pub(crate) fn enter(&mut self, scope: ScopeId, symbol: Symbol, kind: NameKind) -> &mut Name {
        let names = &mut self.scopes[scope.index()].names;
        let position = *self.positions.entry((scope, symbol)).or_insert_with(|| {
            names.push(Name { symbol, kind, param: None, slot: 0 });
            names.len() as u32 - 1
        });
        &mut names[position as usize]
    }

    pub(super) fn assigned_kind(&self, scope: ScopeId) -> NameKind {
        if self[scope].kind.has_locals() { NameKind::Local } else { NameKind::Member }
    }

    pub(crate) fn assign(&mut self, scope: ScopeId, symbol: Symbol) -> NameKind {
        let assigned = self.assigned_kind(scope);
        let name = self.enter(scope, symbol, assigned);
        if name.kind == NameKind::Lookup {
            name.kind = assigned;
        }
        name.kind
    }

    pub(crate) fn declare_global(&mut self, scope: ScopeId, symbol: Symbol) -> Result<(), Conflict> {
        if self.enter(scope, symbol, NameKind::Global).kind != NameKind::Global {
            return Err(Conflict::AlreadyUsed);
        }
        if self.name(ScopeId::MODULE, symbol).is_some() {
            self.enter(ScopeId::MODULE, symbol, NameKind::Global).kind = NameKind::Global;
        }
        Ok(())
    }

    pub(crate) fn declare_nonlocal(&mut self, scope: ScopeId, symbol: Symbol) -> Result<(), Conflict> {
        match self.name(scope, symbol).map(|name| name.kind) {
            Some(NameKind::Free) => Ok(()),
            Some(_) => Err(Conflict::AlreadyUsed),
            None => self.capture(scope, symbol).then_some(()).ok_or(Conflict::NoBinding),
        }
    }

    /// Binds the target of a comprehension's `:=` in the scope around the comprehension.
    pub(crate) fn assign_in_parent(&mut self, scope: ScopeId, symbol: Symbol) -> Result<(), Conflict> {
        let parent = self[scope].parent.unwrap_or(ScopeId::MODULE);
        if self.assign(parent, symbol) == NameKind::Global {
            self.enter(scope, symbol, NameKind::Global);
            Ok(())
        } else if parent == ScopeId::MODULE {
            self.declare_global(scope, symbol)
        } else if self.name(scope, symbol).is_some_and(|name| name.kind == NameKind::Lookup) {
            self.capture(scope, symbol).then_some(()).ok_or(Conflict::NoBinding)
        } else {
            self.declare_nonlocal(scope, symbol)
        }
    }

    /// Makes the name free, if the nearest enclosing scope that knows it has it in a slot.
    fn capture(&mut self, scope: ScopeId, symbol: Symbol) -> bool {
        let mut holder = scope;
        let kind = loop {
            let Some(parent) = self[holder].parent.filter(|&parent| parent != ScopeId::MODULE) else {
                return false;
            };
            holder = parent;
            if let Some(name) = self.name(holder, symbol) {
                break name.kind;
            }
        };
        match kind {
            NameKind::Local => self.enter(holder, symbol, kind).kind = NameKind::Cell,
            NameKind::Cell | NameKind::Free => {}
            _ => return false,
        }
        let mut between = Some(scope);
        while let Some(inner) = between.filter(|&inner| inner != holder) {
            self.enter(inner, symbol, NameKind::Free).kind = NameKind::Free;
            between = self[inner].parent;
        }
        true
    }

    /// Ends the scope pass over one scope: what it only reads may belong to a function around it.
    pub(crate) fn capture_lookups(&mut self, scope: ScopeId) {
        if self[scope].parent.is_none_or(|parent| parent == ScopeId::MODULE) {
            return;
        }
        for position in 0..self[scope].names.len() {
            let name = self[scope].names[position];
            if name.kind == NameKind::Lookup {
                self.capture(scope, name.symbol);
            }
        }
    }

    /// Numbers the slots: free variables, then parameters and locals, then cells. The parent must be done.
    pub(crate) fn lay_out(&mut self, id: ScopeId) {
        self.move_star_param_last(id);
        let in_parent = |(position, name): (usize, &Name)| {
            let parent = self[id].parent.filter(|_| name.kind == NameKind::Free)?;
            let order = *self.positions.get(&(parent, name.symbol))?;
            Some((order, position, self[parent].names[order as usize].slot))
        };
        let mut free: Vec<_> = self[id].names.iter().enumerate().filter_map(in_parent).collect();
        free.sort_unstable();

        let Scope { kind, names, frame, .. } = self.get_mut(id);
        let mut number = |name: &mut Name| {
            name.slot = frame.locals;
            frame.locals += 1;
        };
        free.iter().for_each(|&(_, position, _)| number(&mut names[position]));
        // A class has a slot for `__class__` only if a method needs it.
        let is_class = matches!(kind, ScopeKind::Class(_));
        names
            .iter_mut()
            .filter(|it| it.kind == NameKind::Local && !is_class || it.param.is_some())
            .for_each(&mut number);
        names.iter_mut().filter(|it| it.kind == NameKind::Cell && it.param.is_none()).for_each(&mut number);
        frame.positional += free.len() as u32;
        frame.captured = free.into_iter().map(|(_, _, slot)| slot).collect();
        if kind.has_locals() {
            names
                .iter_mut()
                .filter(|it| it.kind == NameKind::Lookup)
                .for_each(|it| it.kind = NameKind::Global);
        }
    }

    /// `*args` changes places with the last keyword-only parameter.
    fn move_star_param_last(&mut self, id: ScopeId) {
        let names = &mut self.scopes[id.index()].names;
        let last = |kind| names.iter().rposition(|name| name.param == Some(kind));
        if let Some(star) = last(ParamKind::Star)
            && let Some(plain) = last(ParamKind::Plain).filter(|&plain| plain > star)
        {
            names.swap(star, plain);
            self.positions
                .extend([star, plain].map(|position| ((id, names[position].symbol), position as u32)));
        }
    }
}
