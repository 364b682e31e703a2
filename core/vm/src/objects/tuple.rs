//! `tuple`: type, length and the items.

use ferrule_compiler::bytecode::BinaryOp;

use super::{sequence, slice};
use crate::native::{Args, Member};
use crate::protocol::{Items, Unary};
use crate::types::{self, TypeDef, field};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const LEN: u8 = 1;
pub(crate) const HEADER_BYTES: u32 = 8;
/// The room that `tuple(iterable)` starts with.
const FIRST_CAPACITY: u32 = 4;

pub(crate) const TUPLE: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, tuple, _| {
        sequence::print(vm, out, "(", tuple, if items(vm, tuple).len == 1 { ",)" } else { ")" })
    }),
    reflected: Some(sequence::reflected),
    members: &[&[
        Member::function(q!(count), 2..=2, sequence::count),
        Member::function(q!(index), 2..=4, sequence::index),
    ]],
    ..ANY_TUPLE
};

/// The slots that tuples with named fields have too.
pub(super) const ANY_TUPLE: TypeDef = TypeDef {
    unary: Some(unary),
    binary: Some(binary),
    item: Some(item),
    iter: Some(|_, tuple| [types::TUPLE_ITERATOR, tuple, Value(0), Value::NULL]),
    ..TypeDef::named(q!(tuple))
};

/// The tuple, and the next index as a plain number. The interpreter steps it directly too.
pub(crate) const ITERATOR: TypeDef = TypeDef { next: Some(sequence::next), ..TypeDef::named(q!(iterator)) };

#[inline(always)]
pub(crate) fn items(vm: &Vm, tuple: Value) -> Items {
    Items { address: tuple.0.wrapping_add(HEADER_BYTES), len: vm.mem.count(tuple, LEN, 4) }
}

fn size(len: usize) -> usize {
    len.saturating_mul(4).saturating_add(HEADER_BYTES as usize)
}

/// An object laid out as a tuple of `len` null items, with `spare` words after them.
pub(super) fn allocate(vm: &mut Vm, of_type: Value, len: usize, spare: usize) -> Res {
    let address = vm.alloc(size(len.saturating_add(spare)))?;
    vm.mem.write(address, [of_type, Value(len as u32)]);
    Ok(Value(address))
}

fn new_blank(vm: &mut Vm, len: usize) -> Res {
    if len == 0 { Ok(vm.rom.empty_tuple) } else { allocate(vm, types::TUPLE, len, 0) }
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let iterable = args.only_positional(vm, 0..=1)?.first().copied().unwrap_or(vm.rom.empty_tuple);
    if vm.is_object(iterable, types::TUPLE) {
        return Ok(iterable);
    }
    // The board gathers the items as a list would, with the list's own words on its stack.
    let room = Value(vm.alloc(FIRST_CAPACITY as usize * 4)?);
    vm.with_stack_object([types::LIST, Value(FIRST_CAPACITY), Value(0), room], |vm, list| {
        vm.consume(iterable, |vm, item| vm.list_push(list, item))?;
        let gathered = sequence::items(vm, list);
        let tuple = sequence::join(vm, new_blank, [gathered.span()])?;
        vm.free(gathered.address);
        Ok(tuple)
    })
}

fn unary(vm: &mut Vm, op: Unary, tuple: Value) -> Res {
    let items = items(vm, tuple);
    if op != Unary::Hash {
        return sequence::sized(op, items.len);
    }
    let mut hash = vm.rom.empty_tuple.0 as i32;
    for index in 0..items.len {
        vm.tick()?;
        hash = hash.wrapping_add(vm.hash(vm.mem.item(items.address, index))?);
    }
    Ok(Value::small(hash))
}

fn binary(vm: &mut Vm, op: BinaryOp, tuple: Value, operand: Value) -> Res {
    let other = vm.native_part(operand);
    let kinds = [tuple, other].map(|value| vm.mem.field(vm.type_of(value), field::SLOTS));
    match op {
        BinaryOp::In => sequence::contains(vm, tuple, operand),
        BinaryOp::Multiply => sequence::repeat(vm, new_blank, tuple, operand),
        _ if vm.tuple_items(other).is_none() => Ok(Value::NOT_IMPLEMENTED),
        BinaryOp::Add => sequence::join(vm, new_blank, [tuple, other].map(|part| items(vm, part).span())),
        // Only a named tuple compares itself with other types. A subclass gets its own turn.
        BinaryOp::Equal if kinds[0] != types::NAMED_TUPLE && (kinds[0] != kinds[1] || other != operand) => {
            Ok(Value::NOT_IMPLEMENTED)
        }
        _ => sequence::compare(vm, op, tuple, other),
    }
}

fn item(vm: &mut Vm, tuple: Value, index: Value) -> Res {
    if !vm.is_object(index, types::SLICE) {
        return sequence::item_at(vm, tuple, index);
    }
    let bounds = slice::bounds(vm, index, items(vm, tuple).len as usize)?;
    if bounds.step != 1 {
        return Err(
            vm.error(types::NOT_IMPLEMENTED_ERROR, "only slices with step=1 (aka None) are supported")
        );
    }
    sequence::join(vm, new_blank, [sequence::part(vm, tuple, bounds)])
}

impl Vm {
    #[inline]
    pub(crate) fn try_new_tuple(&mut self, values: &[Value]) -> Option<Value> {
        if values.is_empty() {
            return Some(self.rom.empty_tuple);
        }
        let address = self.try_alloc(size(values.len()))?;
        self.mem.write(address, [types::TUPLE, Value(values.len() as u32)]);
        self.mem.write_values(address + HEADER_BYTES, values);
        Some(Value(address))
    }

    #[inline]
    pub(crate) fn new_tuple(&mut self, values: &[Value]) -> Res {
        self.try_new_tuple(values).ok_or_else(|| self.out_of_memory(size(values.len())))
    }

    #[inline]
    pub(crate) fn new_pair(&mut self, first: Value, second: Value) -> Res {
        self.new_object([types::TUPLE, Value(2), first, second])
    }

    /// The items, if `value` is a tuple, with or without named fields.
    pub(crate) fn tuple_items(&self, value: Value) -> Option<Items> {
        let kind = self.mem.field(self.type_of(value), field::SLOTS);
        matches!(kind, types::TUPLE | types::ATTR_TUPLE | types::NAMED_TUPLE).then(|| items(self, value))
    }
}
