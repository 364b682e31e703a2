//! Variables, attributes and items.

use ferrule_native::{Cell, Condition, Operator, Val};

use super::memory::Host;
use super::{Kind, Lowering, Operand};
use crate::code::op::{Op, Reg};
use crate::interpreter::compiled::runtime::{self, tag_of};
use crate::interpreter::compiled::site::{Case, Sequence};
use crate::objects::{array, list, table, tuple};
use crate::qstr::Qstr;
use crate::types::{self, flag};
use crate::value::Value;

/// An op of one variant, and where in it some of its fields are.
macro_rules! layout {
    ($variant:ident { $($field:ident: $value:expr),* } => $($wanted:ident),*) => {{
        let op = Op::$variant { $($field: $value),* };
        let Op::$variant { $($wanted,)* .. } = &op else { unreachable!() };
        (tag_of(&op), [$((std::ptr::from_ref($wanted).addr() - std::ptr::from_ref(&op).addr()) as i32),*])
    }};
}

/// A sequence whose type has been checked.
#[derive(Clone, Copy)]
pub(super) struct Items {
    sequence: Sequence,
    object: Host,
    pub(super) len: Val,
}

impl Lowering<'_> {
    pub(super) fn object_case(&mut self, op: Op, case: Case) -> bool {
        match (op, case) {
            (Op::LoadCell { dst, cell }, _) => {
                let cell = self.typed(cell, types::CELL);
                let value = self.field(cell, 1);
                self.guard(value);
                self.set(dst, value, Kind::Object);
            }
            (Op::StoreCell { cell, src }, _) => {
                let (cell, value) = (self.typed(cell, types::CELL), self.get(src));
                self.set_field(cell, 1, value);
            }
            (Op::LoadGlobal { dst, name, .. }, _) => {
                let slot = self.global(layout!(LoadGlobal { dst: 0, name: name, slot: 0 } => slot));
                self.load_from(slot, 0, dst);
            }
            (Op::StoreGlobal { src, name, .. }, _) => {
                let slot = self.global(layout!(StoreGlobal { src: 0, name: name, slot: 0 } => slot));
                let value = self.get(src);
                self.set_field(slot, 0, value);
            }
            (Op::StoreAttr { object, src, name, .. }, Case::Attribute(place)) => {
                let (entry, value) = (self.attribute(object, name, place, flag::ACCESSORS), self.get(src));
                self.guard(value);
                self.set_field(entry, 1, value);
            }
            (
                Op::LoadAttr { dst, object, name, .. }
                | Op::LoadStatic { is_method: false, dst, object, name, .. },
                _,
            ) => {
                self.member(dst, object, name, case, false);
            }
            (Op::LoadMethod { dst, object, name, .. } | Op::LoadStatic { dst, object, name, .. }, _) => {
                self.member(dst, object, name, case, true);
            }

            (Op::LoadItem { dst, object, index }, _) => {
                self.load_item(dst, object, Operand::Reg(index), case)
            }
            (Op::LoadItemConst { dst, object, index }, _) => {
                self.load_item(dst, object, Operand::Const(index), case)
            }
            (Op::StoreItem { object, index, src }, _) => self.store_item(object, index, src, case),
            (Op::UnpackInto { count, src, targets }, Case::Item(sequence)) => {
                let items = self.items(src, sequence);
                self.guard_with(items.len, Condition::Equal, count.into());
                let values = Vec::from_iter((0..count.into()).map(|place| {
                    let place = self.out.word(place);
                    self.item(items, place).0
                }));
                targets
                    .into_iter()
                    .zip(values)
                    .for_each(|(target, value)| self.set(target, value, Kind::Object));
            }
            (Op::NewTuple { dst, first, .. }, _) => {
                let [first, second] = [first, first + 1].map(|register| self.get(register));
                let pair = self.new_pair(first, second);
                self.set(dst, pair, Kind::Object);
            }
            (Op::Insert { into, item, .. }, _) => self.append(into, item),
            _ => return false,
        }
        true
    }

    pub(super) fn typed(&mut self, register: Reg, of_type: Value) -> Host {
        let value = self.get(register);
        self.object_of(value, of_type)
    }

    fn load_from(&mut self, object: Host, field: u8, dst: Reg) {
        let value = self.field(object, field);
        self.set(dst, value, Kind::Object);
    }

    /// Fields of the op in hand, which must be this variant. The interpreter fills and drops the caches in them.
    fn cached<const N: usize>(&mut self, (tag, offsets): (u8, [i32; N])) -> [Val; N] {
        let op = self.out.long(self.code.body.ops[self.position].as_ptr().expose_provenance() as u64);
        // The op of a global is never replaced by another variant.
        if N > 1 {
            let found = self.out.load(Cell::U8, op, 0);
            self.guard_with(found, Condition::Equal, tag.into());
        }
        offsets.map(|offset| self.out.load(Cell::Word, op, offset))
    }

    fn global(&mut self, layout: (u8, [i32; 1])) -> Host {
        let [slot] = self.cached(layout);
        self.guard(slot);
        self.word_at(slot)
    }

    /// The entry of an instance that has the attribute at `place`, and whose class has none of the flags `unless`.
    fn attribute(&mut self, object: Reg, name: Qstr, place: u32, unless: u32) -> Host {
        let object = self.get(object);
        let object = self.object(object);
        let class = self.field(object, 0);
        let class = self.word_at(class);
        let flags = self.field(class, types::field::FLAGS);
        let flags = self.out.with(Operator::And, flags, flag::CLASS | unless);
        self.guard_with(flags, Condition::Equal, flag::CLASS);
        let capacity = self.field(object, table::CAPACITY);
        self.guard_with(capacity, Condition::Above, place);
        let entries = self.field(object, table::ENTRIES);
        let entry = self.out.with(Operator::Add, entries, place.wrapping_mul(8));
        let entry = self.word_at(entry);
        let key = self.field(entry, 0);
        self.guard_with(key, Condition::Equal, Value::qstr(name).0);
        entry
    }

    fn member(&mut self, dst: Reg, object: Reg, name: Qstr, case: Case, is_method: bool) {
        let (receiver, null) = (self.get(object), Value::NULL);
        match case {
            Case::Attribute(place) => {
                let entry = self.attribute(object, name, place, 0);
                self.load_from(entry, 1, dst);
            }
            Case::Method => {
                let [class, function] = self.cached(
                    layout!(LoadMethod { dst: 0, object: 0, name: name, class: null, function: null } => class, function),
                );
                let object = self.object(receiver);
                let found = self.field(object, 0);
                self.guard_that(found, Condition::Equal, class);
                self.set(dst, function, Kind::Object);
                self.set(dst + 1, receiver, Kind::Object);
            }
            _ => {
                let [owner, slot] = self.cached(
                    layout!(LoadStatic { is_method: false, dst: 0, object: 0, name: name, owner: null, slot: 0 } => owner, slot),
                );
                self.guard_that(receiver, Condition::Equal, owner);
                let (slot, null) = (self.word_at(slot), self.out.word(0));
                self.load_from(slot, 0, dst);
                if is_method {
                    self.set(dst + 1, null, Kind::Scalar);
                }
            }
        }
    }

    pub(super) fn len_of(&mut self, object: Host, of_type: Value) -> Val {
        const { assert!(list::LEN == array::LEN && list::ITEMS == array::ITEMS) };
        self.field(object, if of_type == types::TUPLE { tuple::LEN } else { list::LEN })
    }

    pub(super) fn items(&mut self, register: Reg, sequence: Sequence) -> Items {
        let value = self.get(register);
        self.items_of(value, sequence)
    }

    pub(super) fn items_of(&mut self, value: Val, sequence: Sequence) -> Items {
        let object = self.object_of(value, sequence.of_type());
        if let Sequence::Packed(_, item) = sequence {
            let shape = self.field(object, array::SHAPE);
            let typecode = self.out.with(Operator::And, shape, array::READ_ONLY - 1);
            self.guard_with(typecode, Condition::Equal, item.typecode().into());
        }
        Items { sequence, object, len: self.len_of(object, sequence.of_type()) }
    }

    /// The place that an index means. Few count from the end, so that is left to an op that has missed.
    fn index(&mut self, items: Items, index: Operand) -> Val {
        let int = self.int(index);
        let mut place = self.untag(int);
        let may_be_negative = match index {
            Operand::Const(index) => index.as_small().is_some_and(|index| index < 0),
            Operand::Reg(_) => self.sites[self.position].often_misses(),
        };
        if may_be_negative {
            let sign = self.out.with(Operator::ShiftRight, place, 31);
            let added = self.out.binary(Operator::And, sign, items.len);
            place = self.out.binary(Operator::Add, place, added);
        }
        self.guard_that(place, Condition::Below, items.len);
        place
    }

    /// What an item is, and the host's address of it.
    fn locate(&mut self, Items { sequence, object, .. }: Items, mut place: Val) -> (Cell, Val) {
        let (cell, size) = match sequence {
            Sequence::List | Sequence::Tuple => (Cell::Word, 4),
            Sequence::Bytes(_) => (Cell::U8, 1),
            Sequence::Packed(_, item) => (item.cell().unwrap_or(Cell::U8), item.size() as u32),
        };
        if sequence.of_type() == types::MEMORYVIEW {
            let shape = self.field(object, array::SHAPE);
            let offset = self.out.with(Operator::ShiftRightUnsigned, shape, 8);
            place = self.out.binary(Operator::Add, place, offset);
        }
        let first = match sequence {
            Sequence::Tuple => self.out.with(Operator::Add, object.1, tuple::HEADER_BYTES),
            _ => self.field(object, list::ITEMS),
        };
        let distance = self.out.with(Operator::ShiftLeft, place, size.ilog2());
        let address = self.out.binary(Operator::Add, first, distance);
        (cell, self.byte_at(address))
    }

    pub(super) fn item(&mut self, items: Items, place: Val) -> (Val, Kind) {
        let (cell, address) = self.locate(items, place);
        let loaded = self.out.load(cell, address, 0);
        match items.sequence {
            Sequence::List | Sequence::Tuple => (loaded, Kind::Object),
            Sequence::Packed(_, item) if item.is_float() => (self.new_float(loaded), Kind::Scalar),
            Sequence::Packed(_, item) if cell == Cell::Word => {
                (self.tag_checked(loaded, item.typecode().is_ascii_lowercase()), Kind::Int)
            }
            _ => (self.tag(loaded), Kind::Int),
        }
    }

    fn load_item(&mut self, dst: Reg, object: Reg, index: Operand, case: Case) {
        let (value, kind) = if let Case::Item(sequence) = case {
            let items = self.items(object, sequence);
            let place = self.index(items, index);
            self.item(items, place)
        } else {
            let arguments = [self.get(object), self.value(index)];
            (self.free_shortcut(runtime::item, &arguments), Kind::Object)
        };
        self.set(dst, value, kind);
    }

    fn store_item(&mut self, object: Reg, index: Reg, src: Reg, case: Case) {
        let Case::Item(sequence) = case else {
            let arguments = [object, index, src].map(|register| self.get(register));
            self.free_shortcut(runtime::set_item, &arguments);
            return;
        };
        let (items, value) = (self.items(object, sequence), self.get(src));
        let place = self.index(items, Operand::Reg(index));
        if sequence.of_type() == types::MEMORYVIEW {
            let shape = self.field(items.object, array::SHAPE);
            let is_read_only = self.out.with(Operator::And, shape, array::READ_ONLY);
            self.guard_not(is_read_only);
        }
        let stored = match sequence {
            Sequence::List => {
                self.guard(value);
                value
            }
            Sequence::Packed(_, item) if item.is_float() => self.number_in(value),
            _ => {
                let int = self.int(Operand::Reg(src));
                self.untag(int)
            }
        };
        if let Sequence::Bytes(_) = sequence {
            self.guard_with(stored, Condition::BelowEqual, u8::MAX.into());
        }
        let (cell, address) = self.locate(items, place);
        self.out.store(cell, address, 0, stored);
    }

    pub(super) fn append(&mut self, list: Reg, item: Reg) {
        let items = self.items(list, Sequence::List);
        let capacity = self.field(items.object, list::CAPACITY);
        self.guard_that(items.len, Condition::Below, capacity);
        let ((cell, address), item) = (self.locate(items, items.len), self.get(item));
        self.out.store(cell, address, 0, item);
        let len = self.out.with(Operator::Add, items.len, 1);
        self.set_field(items.object, list::LEN, len);
    }
}
