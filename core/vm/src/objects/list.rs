//! `list`: type, capacity, length and the address of the items.

use ferrule_compiler::bytecode::BinaryOp;

use super::{sequence, slice, sort};
use crate::native::{Args, MANY, Member};
use crate::protocol::Items;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const CAPACITY: u8 = 1;
pub(crate) const LEN: u8 = 2;
pub(crate) const ITEMS: u8 = 3;
const LEAST_CAPACITY: usize = 4;

pub(crate) const LIST: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, list, _| sequence::print(vm, out, "[", list, "]")),
    unary: Some(|vm, op, list| sequence::sized(op, items(vm, list).len)),
    binary: Some(binary),
    in_place: Some(|vm, op, list, other| match op {
        BinaryOp::Add => extend(vm, list, other).map(|()| list),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }),
    reflected: Some(sequence::reflected),
    item: Some(item),
    set_item: Some(|vm, list, index, value| set_item(vm, list, index, value).map(|()| true)),
    iter: Some(|_, list| [types::LIST_ITERATOR, list, Value(0), Value::NULL]),
    members: &[&[
        Member::function(q!(append), 2..=2, |vm, args| vm.list_push(args[0], args[1]).map(|()| Value::NONE)),
        Member::function(q!(clear), 1..=1, clear),
        Member::function(q!(copy), 1..=1, |vm, args| {
            sequence::join(vm, new_blank, [items(vm, args[0]).span()])
        }),
        Member::function(q!(count), 2..=2, sequence::count),
        Member::function(q!(extend), 2..=2, |vm, args| extend(vm, args[0], args[1]).map(|()| Value::NONE)),
        Member::function(q!(index), 2..=4, sequence::index),
        Member::function(q!(insert), 3..=3, insert),
        Member::function(q!(pop), 1..=2, |vm, args| match *args {
            [list, index] => pop(vm, list, index),
            _ => take(vm, args[0], items(vm, args[0]).len.wrapping_sub(1) as usize),
        }),
        Member::function(q!(remove), 2..=2, remove),
        Member::function(q!(reverse), 1..=1, reverse),
        Member::keywords(q!(sort), 1..=MANY, |vm, args| {
            sort::sort(vm, args.positional[0], args.skip(1)).map(|()| Value::NONE)
        }),
    ]],
    ..TypeDef::named(q!(list))
};

/// The list, and the next index as a plain number. The interpreter steps it directly too.
pub(crate) const ITERATOR: TypeDef = TypeDef { next: Some(sequence::next), ..TypeDef::named(q!(iterator)) };

#[inline(always)]
pub(crate) fn items(vm: &Vm, list: Value) -> Items {
    Items { address: vm.mem.word(list, ITEMS), len: vm.mem.count(list, LEN, 4) }
}

fn capacity(vm: &Vm, list: Value) -> usize {
    vm.mem.word(list, CAPACITY) as usize
}

#[inline]
fn new_blank(vm: &mut Vm, len: usize) -> Res {
    let capacity = len.max(LEAST_CAPACITY);
    let list = vm.new_object([types::LIST, Value::NULL, Value::NULL, Value::NULL])?;
    let items = vm.alloc(capacity.saturating_mul(4))?;
    vm.mem.write(list.0, [types::LIST, Value(capacity as u32), Value(len as u32), Value(items)]);
    Ok(list)
}

fn set_capacity(vm: &mut Vm, list: Value, capacity: usize) -> Res<()> {
    let items = vm.realloc(vm.mem.word(list, ITEMS), capacity * 4)?;
    vm.mem.set_word(list, ITEMS, items);
    vm.mem.set_word(list, CAPACITY, capacity as u32);
    Ok(())
}

/// Forgets the items from `len` on, so that they can be collected.
pub(crate) fn truncate(vm: &mut Vm, list: Value, len: u32) {
    vm.mem.bytes_mut(items(vm, list).span().part(len as usize * 4, usize::MAX)).fill(0);
    vm.mem.set_word(list, LEN, len);
}

/// Moves the items from the index `from` on, so that they start at `to`.
fn shift(vm: &mut Vm, items: Items, from: usize, to: usize) {
    vm.mem.copy(items.span().part(from * 4, usize::MAX), items.address.wrapping_add((to * 4) as u32));
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    match args.only_positional(vm, 0..=1)?.first() {
        Some(&iterable) => vm.new_list_of(iterable),
        None => new_blank(vm, 0),
    }
}

fn binary(vm: &mut Vm, op: BinaryOp, list: Value, other: Value) -> Res {
    match op {
        BinaryOp::In => sequence::contains(vm, list, other),
        BinaryOp::Multiply => sequence::repeat(vm, new_blank, list, other),
        _ if !vm.is_object(other, types::LIST) => Ok(Value::NOT_IMPLEMENTED),
        BinaryOp::Add => sequence::join(vm, new_blank, [list, other].map(|part| items(vm, part).span())),
        _ => sequence::compare(vm, op, list, other),
    }
}

fn item(vm: &mut Vm, list: Value, index: Value) -> Res {
    if !vm.is_object(index, types::SLICE) {
        return sequence::item_at(vm, list, index);
    }
    let bounds = slice::bounds(vm, index, items(vm, list).len as usize)?;
    if bounds.step == 1 {
        return sequence::join(vm, new_blank, [sequence::part(vm, list, bounds)]);
    }
    let picked = new_blank(vm, 0)?;
    for index in bounds.indices() {
        let Some(item) = items(vm, list).get(vm, index as u32) else { break };
        vm.list_push(picked, item)?;
    }
    Ok(picked)
}

fn set_item(vm: &mut Vm, list: Value, index: Value, value: Value) -> Res<()> {
    if vm.is_object(index, types::SLICE) {
        return replace_slice(vm, list, index, value.present().unwrap_or(vm.rom.empty_tuple));
    }
    if value == Value::NULL {
        return pop(vm, list, index).map(drop);
    }
    let index = vm.to_index(types::LIST, items(vm, list).len as usize, index)? as u32;
    if index < items(vm, list).len {
        vm.mem.set_item(items(vm, list).address, index, value);
    }
    Ok(())
}

fn replace_slice(vm: &mut Vm, list: Value, slice: Value, source: Value) -> Res<()> {
    let bounds = slice::bounds(vm, slice, items(vm, list).len as usize)?;
    if bounds.step != 1 {
        return Err(vm.bare_error(types::NOT_IMPLEMENTED_ERROR));
    }
    let (len, added) = (items(vm, list).len as usize, vm.to_items(source)?.len as usize);
    let start = (bounds.start as usize).min(len);
    let stop = (start + bounds.count()).min(len);
    let new_len = len - (stop - start) + added;
    if new_len > capacity(vm, list) {
        set_capacity(vm, list, new_len)?;
    }
    // The source may be the list itself. It then grows, and the shift writes only past the old items.
    let (target, source) = (items(vm, list), vm.to_items(source)?);
    shift(vm, target, stop, start + added);
    vm.mem.copy(source.span(), target.address.wrapping_add((start * 4) as u32));
    truncate(vm, list, new_len as u32);
    Ok(())
}

fn extend(vm: &mut Vm, list: Value, source: Value) -> Res<()> {
    if !vm.is_object(source, types::LIST) {
        return push_each(vm, list, source);
    }
    let len = items(vm, list).len as usize + items(vm, source).len as usize;
    if len > capacity(vm, list) {
        set_capacity(vm, list, len + LEAST_CAPACITY)?;
    }
    vm.mem.copy(items(vm, source).span(), items(vm, list).span().end());
    vm.mem.set_word(list, LEN, len as u32);
    Ok(())
}

fn push_each(vm: &mut Vm, list: Value, iterable: Value) -> Res<()> {
    let iterator = vm.new_iterator(iterable)?;
    if vm.items_of(iterable).is_none() {
        return vm.drain(iterator, |vm, item| vm.list_push(list, item));
    }
    for index in 0..sequence::items(vm, iterable).len {
        vm.tick()?;
        let Some(item) = sequence::items(vm, iterable).get(vm, index) else { break };
        vm.list_push(list, item)?;
    }
    Ok(())
}

fn clear(vm: &mut Vm, args: &[Value]) -> Res {
    truncate(vm, args[0], 0);
    set_capacity(vm, args[0], LEAST_CAPACITY).map(|()| Value::NONE)
}

fn insert(vm: &mut Vm, args: &[Value]) -> Res {
    let list = args[0];
    let index = vm.to_clamped_index(types::LIST, items(vm, list).len as usize, args[1])?;
    let len = items(vm, list).len;
    let index = index.min(len as usize);
    vm.list_push(list, Value::NONE)?;
    let earlier = Items { len, ..items(vm, list) };
    shift(vm, earlier, index, index + 1);
    vm.mem.set_item(earlier.address, index as u32, args[2]);
    Ok(Value::NONE)
}

fn pop(vm: &mut Vm, list: Value, index: Value) -> Res {
    let len = items(vm, list).len as usize;
    let index = if len == 0 { 0 } else { vm.to_index(types::LIST, len, index)? };
    take(vm, list, index)
}

#[inline(always)]
fn take(vm: &mut Vm, list: Value, index: usize) -> Res {
    let items = items(vm, list);
    let Some(item) = items.get(vm, index as u32) else {
        return Err(vm.error(types::INDEX_ERROR, "pop from empty list"));
    };
    let len = items.len - 1;
    if index < len as usize {
        shift(vm, items, index + 1, index);
    }
    vm.mem.set_item(items.address, len, Value::NULL);
    vm.mem.set_word(list, LEN, len);
    let capacity = capacity(vm, list);
    if capacity > LEAST_CAPACITY.max(2 * len as usize) {
        vm.keep(item);
        set_capacity(vm, list, capacity / 2)?;
    }
    Ok(item)
}

fn remove(vm: &mut Vm, args: &[Value]) -> Res {
    let index = sequence::index(vm, args)?;
    pop(vm, args[0], index).map(|_| Value::NONE)
}

fn reverse(vm: &mut Vm, args: &[Value]) -> Res {
    let items = items(vm, args[0]);
    vm.mem.values_mut(items.address, items.len).reverse();
    Ok(Value::NONE)
}

impl Vm {
    pub(crate) fn new_list(&mut self, values: &[Value]) -> Res {
        let list = new_blank(self, values.len())?;
        self.mem.write_values(items(self, list).address, values);
        Ok(list)
    }

    /// `list(iterable)`.
    pub(crate) fn new_list_of(&mut self, iterable: Value) -> Res {
        let list = new_blank(self, 0)?;
        push_each(self, list, iterable).map(|()| list)
    }

    #[inline]
    pub(crate) fn list_push(&mut self, list: Value, value: Value) -> Res<()> {
        let len = items(self, list).len;
        if len >= self.mem.word(list, CAPACITY) {
            set_capacity(self, list, (len as usize * 2).max(LEAST_CAPACITY))?;
        }
        self.mem.set_item(self.mem.word(list, ITEMS), len, value);
        self.mem.set_word(list, LEN, len + 1);
        Ok(())
    }
}
