//! Assigning to, updating and deleting targets.

use ferrule_syntax::ast::*;

use super::Generator;
use crate::bytecode::{self, Instruction as I};
use crate::emit::Note;
use crate::fold::Fold;
use crate::scope::Access;

/// A target that holds one value. The operands of its instructions are on the stack.
#[derive(Clone, Copy)]
enum Place {
    Name(Ident),
    Attribute(Ident),
    Item,
}

impl Generator<'_, '_> {
    /// Evaluates all of the target but its last step. Gives `None`, and does nothing, for other targets.
    fn locate(&mut self, target: ExprId) -> Option<Place> {
        let expr = &self.tree[target];
        let (base, trailers) = match expr.kind {
            _ if self.folded.get(target) != Fold::No => return None,
            ExprKind::Name(name) => return Some(Place::Name(Ident { name, range: expr.range })),
            ExprKind::Chain { base, trailers } => (base, &self.tree[trailers]),
            _ => return None,
        };
        let (last, before) =
            trailers.split_last().filter(|(last, _)| !matches!(last.kind, TrailerKind::Call(_)))?;
        self.expression(base);
        before.iter().for_each(|trailer| self.trailer(trailer));
        match last.kind {
            TrailerKind::Attribute(attribute) => Some(Place::Attribute(attribute)),
            TrailerKind::Index(index) => {
                self.expression(index);
                Some(Place::Item)
            }
            TrailerKind::Call(_) => None,
        }
    }

    fn store_in(&mut self, place: Place) {
        match place {
            Place::Name(ident) => self.access(ident, Access::Store),
            Place::Attribute(attribute) => self.emit_named(I::StoreAttr, attribute.name),
            Place::Item => self.emit(I::StoreSubscr),
        }
    }

    /// Moves the top of the stack below the operands of `place`.
    fn sink(&mut self, place: Place) {
        match place {
            Place::Name(_) => {}
            Place::Attribute(_) => self.emit(I::RotTwo),
            Place::Item => self.emit(I::RotThree),
        }
    }

    /// Pops a value into the target.
    pub(super) fn store(&mut self, target: ExprId) {
        let target = self.resolve(target);
        if let Some(place) = self.locate(target) {
            return self.store_in(place);
        }
        match self.tree[target].kind {
            ExprKind::Tuple { items, .. } if self.folded.value(target).is_none() => {
                self.unpack(target, &self.tree[items])
            }
            ExprKind::List(items) => self.unpack(target, &self.tree[items]),
            _ => self.cannot_assign(target),
        }
    }

    fn unpack(&mut self, whole: ExprId, targets: &[ExprId]) {
        let tree = self.tree;
        let starred = |target: ExprId| {
            if let ExprKind::Starred(inner) = tree[target].kind { Some(inner) } else { None }
        };
        let mut stars = (0..targets.len()).filter(|&index| starred(targets[index]).is_some());
        match stars.next().map(|index| (u8::try_from(index), u8::try_from(targets.len() - index - 1))) {
            None => self.emit(I::UnpackSequence(targets.len() as u32)),
            Some((Ok(before), Ok(after))) => self.emit(I::UnpackEx((before, after))),
            Some(_) => self.refuse(tree[whole].range, "255 targets on each side of a starred one"),
        }
        if let Some(second) = stars.next().map(|index| &tree[targets[index]]) {
            self.error(
                second.range,
                second.line,
                "multiple *x in assignment",
                "only one target can have a `*`",
            );
        }
        targets.iter().for_each(|&target| self.store(starred(target).unwrap_or(target)));
    }

    pub(super) fn augment(&mut self, target: ExprId, op: bytecode::BinaryOp, value: ExprId) {
        let target = self.resolve(target);
        let Some(place) = self.locate(target) else {
            self.cannot_assign(target);
            return self.expression(value);
        };
        match place {
            Place::Name(ident) => self.access(ident, Access::Load),
            Place::Attribute(attribute) => {
                self.emit(I::DupTop);
                self.emit_named(I::LoadAttr, attribute.name);
            }
            Place::Item => self.emit_all([I::DupTopTwo, I::LoadSubscr]),
        }
        self.note(Note::Value(self.tree[target].range));
        self.expression(value);
        self.emit(I::Binary(op));
        self.sink(place);
        self.store_in(place);
    }

    pub(super) fn delete(&mut self, target: ExprId) {
        let target = self.resolve(target);
        match (self.locate(target), self.tree[target].kind) {
            (Some(Place::Name(ident)), _) => self.access(ident, Access::Delete),
            (Some(place), _) => {
                self.emit(I::LoadNull);
                self.sink(place);
                self.store_in(place);
            }
            (None, ExprKind::Tuple { items, .. }) if self.folded.value(target).is_none() => {
                self.tree[items].iter().for_each(|&item| self.delete(item));
            }
            (None, _) => self.bad_target(target, "can't delete expression", "deleted"),
        }
    }

    pub(super) fn cannot_assign(&mut self, target: ExprId) {
        self.bad_target(target, "can't assign to expression", "assigned to");
    }

    fn bad_target(&mut self, target: ExprId, text: &str, verb: &str) {
        let expr = &self.tree[target];
        let what = match expr.kind {
            ExprKind::Name(name) => format!("`{}` is declared with `const()`, so it", self.tree.text(name)),
            ExprKind::Chain { .. } if self.folded.value(target).is_some() => "a module's constant".to_owned(),
            _ if self.folded.value(target).is_some() => "a constant".to_owned(),
            ExprKind::Chain { .. } => "the result of a call".to_owned(),
            ExprKind::Starred(_) => "a starred name outside a list of targets".to_owned(),
            ExprKind::Tuple { .. } | ExprKind::List(_) => "here, a list of targets".to_owned(),
            _ => "this expression".to_owned(),
        };
        self.error(expr.range, self.folded.line(target), text, format!("{what} cannot be {verb}"));
        self.skip(target);
    }
}
