//! What containers have in common: lengths, indexes and printing, and all that lists share with tuples.
//!
//! Comparing an item can run code that changes the list, so loops here fetch each item afresh.

use std::cmp::Ordering;

use ferrule_compiler::bytecode::BinaryOp;

use super::slice::Bounds;
use super::{list, tuple};
use crate::heap::Span;
use crate::protocol::{Items, Style, Unary, holds};
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// How far `plain_order` looks into tuples before it leaves them to the general path, which can be interrupted.
const PLAIN_DEPTH: u32 = 2;
const PLAIN_LEN: u32 = 16;

/// The items of a list or of any kind of tuple.
#[inline(always)]
pub(super) fn items(vm: &Vm, sequence: Value) -> Items {
    if vm.mem.field(sequence, 0) == types::LIST {
        list::items(vm, sequence)
    } else {
        tuple::items(vm, sequence)
    }
}

/// The `unary` slot of a container that has only a length.
#[inline]
pub(crate) fn sized(op: Unary, len: u32) -> Res {
    Ok(match op {
        Unary::Bool => (len != 0).into(),
        Unary::Len => Value::small(len as i32),
        _ => Value::NOT_IMPLEMENTED,
    })
}

/// Prints the `repr` of each item, with commas between them.
pub(super) fn print(vm: &mut Vm, out: &mut Vec<u8>, open: &str, iterable: Value, close: &str) -> Res<()> {
    out.extend_from_slice(open.as_bytes());
    let mut separator = "";
    vm.for_each(iterable, |vm, item| {
        out.extend_from_slice(std::mem::replace(&mut separator, ", ").as_bytes());
        vm.print(out, item, Style::Repr)
    })?;
    out.extend_from_slice(close.as_bytes());
    Ok(())
}

/// The `next` slot of an iterator that holds a sequence and an index.
pub(super) fn next(vm: &mut Vm, iterator: Value) -> Res {
    let index = vm.mem.word(iterator, 2);
    let Some(item) = items(vm, vm.mem.field(iterator, 1)).get(vm, index) else { return Ok(Value::DONE) };
    vm.mem.set_word(iterator, 2, index + 1);
    Ok(item)
}

pub(super) fn item_at(vm: &mut Vm, sequence: Value, index: Value) -> Res {
    let index = vm.to_index(vm.type_of(sequence), items(vm, sequence).len as usize, index)?;
    Ok(items(vm, sequence).get(vm, index as u32).unwrap_or(Value::NONE))
}

/// The bytes of the items that a slice of step 1 covers.
pub(super) fn part(vm: &Vm, sequence: Value, bounds: Bounds) -> Span {
    let start = bounds.start.max(0) as usize;
    items(vm, sequence).span().part(start * 4, (start + bounds.count()) * 4)
}

/// Allocates a list or a tuple of some length, whose items are still null.
pub(super) type NewBlank = fn(&mut Vm, usize) -> Res;

/// A new sequence of the items in `parts`.
#[inline]
pub(super) fn join<const N: usize>(vm: &mut Vm, new_blank: NewBlank, parts: [Span; N]) -> Res {
    let joined = new_blank(vm, parts.iter().map(|part| part.len as usize / 4).sum())?;
    let mut address = items(vm, joined).address;
    for part in parts {
        vm.mem.copy(part, address);
        address = address.wrapping_add(part.len);
    }
    Ok(joined)
}

pub(super) fn repeat(vm: &mut Vm, new_blank: NewBlank, sequence: Value, times: Value) -> Res {
    let Some(times) = vm.try_to_int(times)? else { return Ok(Value::NOT_IMPLEMENTED) };
    let source = items(vm, sequence);
    let repeated = new_blank(vm, (source.len as usize).saturating_mul(times.max(0) as usize))?;
    let target = items(vm, repeated).span();
    vm.mem.copy(source.span().part(0, target.len as usize), target.address);
    let mut filled = source.span().len;
    while filled < target.len {
        vm.mem.copy(target.part(0, filled.min(target.len - filled) as usize), target.address + filled);
        filled *= 2;
    }
    Ok(repeated)
}

/// The `reflected` slot, for `3 * sequence`.
pub(super) fn reflected(vm: &mut Vm, op: BinaryOp, sequence: Value, times: Value) -> Res {
    match vm.slots_of(sequence).binary {
        Some(binary) if op == BinaryOp::Multiply && matches!(vm.type_of(times), types::INT | types::BOOL) => {
            binary(vm, op, sequence, times)
        }
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

/// Gives `NOT_IMPLEMENTED` if `op` is no comparison.
pub(super) fn compare(vm: &mut Vm, op: BinaryOp, left: Value, right: Value) -> Res {
    // The board has only `>` and `>=` for sequences, which shows in the methods that it calls on their items.
    let (op, left, right) = match op {
        BinaryOp::Less => (BinaryOp::More, right, left),
        BinaryOp::LessEqual => (BinaryOp::MoreEqual, right, left),
        BinaryOp::Equal if items(vm, left).len != items(vm, right).len => return Ok(Value::FALSE),
        BinaryOp::Equal | BinaryOp::More | BinaryOp::MoreEqual => (op, left, right),
        _ => return Ok(Value::NOT_IMPLEMENTED),
    };
    let pair = |vm: &Vm, index| items(vm, left).get(vm, index).zip(items(vm, right).get(vm, index));
    let mut index = 0;
    while let Some((first, second)) = pair(vm, index) {
        if !vm.equal(first, second)? {
            return Ok((op != BinaryOp::Equal && vm.order(op, first, second)? == Value::TRUE).into());
        }
        index += 1;
    }
    Ok(holds(op, Some(items(vm, left).len.cmp(&items(vm, right).len))))
}

/// The first index from `start` up to `stop` of an item equal to `wanted`.
pub(super) fn find(vm: &mut Vm, sequence: Value, wanted: Value, start: u32, stop: u32) -> Res<Option<u32>> {
    let mut index = start;
    while index < stop
        && let Some(item) = items(vm, sequence).get(vm, index)
    {
        if if item.is_small() && wanted.is_small() { item == wanted } else { vm.equal(item, wanted)? } {
            break;
        }
        index += 1;
    }
    vm.charge(((index - start) as i32).saturating_mul(SEARCH_COST))?;
    Ok((index < stop.min(items(vm, sequence).len)).then_some(index))
}

/// What the board takes to pass over one item, in the units of `clock`.
pub(super) const SEARCH_COST: i32 = 10;

pub(super) fn contains(vm: &mut Vm, sequence: Value, wanted: Value) -> Res {
    Ok(find(vm, sequence, wanted, 0, u32::MAX)?.is_some().into())
}

/// `sequence.index(wanted, start, stop)`.
pub(super) fn index(vm: &mut Vm, args: &[Value]) -> Res {
    let (of_type, len) = (vm.type_of(args[0]), items(vm, args[0]).len as usize);
    let start = args.get(2).map_or(Ok(0), |&start| vm.to_clamped_index(of_type, len, start))?;
    let stop = args.get(3).map_or(Ok(len), |&stop| vm.to_clamped_index(of_type, len, stop))?;
    let found = find(vm, args[0], args[1], start as u32, stop as u32)?;
    found.map(|index| Value::small(index as i32)).ok_or_else(|| vm.value_error("object not in sequence"))
}

/// `sequence.count(wanted)`.
pub(super) fn count(vm: &mut Vm, args: &[Value]) -> Res {
    let (mut count, mut start, stop) = (0, 0, items(vm, args[0]).len);
    while let Some(found) = find(vm, args[0], args[1], start, stop)? {
        (count, start) = (count + 1, found + 1);
    }
    Ok(Value::small(count))
}

impl Vm {
    /// `len(value)`, or `None` if it has none.
    pub(crate) fn try_len(&mut self, value: Value) -> Res<Option<usize>> {
        self.try_unary(Unary::Len, value)?.map(|len| Ok(self.to_int(len)?.max(0) as usize)).transpose()
    }

    pub(crate) fn len(&mut self, value: Value) -> Res<usize> {
        let started = self.begin_unary(Unary::Len, value);
        let len = self.finish(started)?;
        Ok(self.to_int(len)?.max(0) as usize)
    }

    /// An index below `len`. A negative one counts from the end.
    #[inline]
    pub(crate) fn to_index(&mut self, of_type: Value, len: usize, index: Value) -> Res<usize> {
        let index = usize::try_from(self.index_from_start(of_type, len, index)?);
        index.ok().filter(|&index| index < len).ok_or_else(|| self.out_of_range(of_type))
    }

    /// An index from 0 to `len`, as for the ends of a search.
    pub(crate) fn to_clamped_index(&mut self, of_type: Value, len: usize, index: Value) -> Res<usize> {
        Ok((self.index_from_start(of_type, len, index)?.max(0) as usize).min(len))
    }

    #[inline]
    fn index_from_start(&mut self, of_type: Value, len: usize, index: Value) -> Res<i64> {
        let number = match index.as_small() {
            Some(number) => number,
            None => self.try_to_int(index)?.ok_or_else(|| self.not_an_index(of_type, index))?,
        };
        Ok(i64::from(number) + if number < 0 { len as i64 } else { 0 })
    }

    #[cold]
    fn not_an_index(&mut self, of_type: Value, index: Value) -> Raised {
        let name = self.qstr_text(self.name_of_type(of_type));
        self.type_error(format!("{name} indices must be integers, not {}", self.type_name(index)))
    }

    #[cold]
    fn out_of_range(&mut self, of_type: Value) -> Raised {
        let name = self.qstr_text(self.name_of_type(of_type));
        self.error(types::INDEX_ERROR, format!("{name} index out of range"))
    }

    /// What `<`, `>`, `<=` or `>=` gives, which need not be a bool. The result is not kept alive.
    #[inline]
    pub(crate) fn order(&mut self, op: BinaryOp, left: Value, right: Value) -> Res {
        self.tick()?;
        if let order @ Some(_) = self.plain_order(left, right) {
            return Ok(holds(op, order));
        }
        self.scoped(|vm| {
            vm.keep(left);
            vm.keep(right);
            vm.nested(|vm| vm.binary(op, left, right))
        })
    }

    /// The order of two small ints, two floats, two strs, or two short tuples that those decide.
    #[inline(always)]
    pub(crate) fn plain_order(&self, left: Value, right: Value) -> Option<Ordering> {
        self.order_within(PLAIN_DEPTH, left, right)
    }

    #[inline(always)]
    fn order_within(&self, depth: u32, left: Value, right: Value) -> Option<Ordering> {
        if left.is_small() && right.is_small() {
            return Some((left.0 as i32).cmp(&(right.0 as i32)));
        }
        self.order_of_objects(depth, left, right)
    }

    fn order_of_objects(&self, depth: u32, left: Value, right: Value) -> Option<Ordering> {
        match (self.type_of(left), self.type_of(right)) {
            (types::FLOAT, types::FLOAT) => self.mem.double(left).partial_cmp(&self.mem.double(right)),
            (types::STR, types::STR) => {
                Some(self.mem.bytes(self.text_span(left)).cmp(self.mem.bytes(self.text_span(right))))
            }
            (types::TUPLE, types::TUPLE) if depth > 0 && tuple::items(self, left).len <= PLAIN_LEN => {
                let [left, right] = [left, right].map(|tuple| tuple::items(self, tuple).values(self));
                for (&first, &second) in left.iter().zip(right) {
                    match self.order_within(depth - 1, first, second)? {
                        Ordering::Equal => {}
                        order => return Some(order),
                    }
                }
                Some(left.len().cmp(&right.len()))
            }
            _ => None,
        }
    }

    /// As `for_each`, for the built-ins whose iterator is in the heap on the board.
    #[inline]
    pub(crate) fn consume(
        &mut self,
        iterable: Value,
        visit: impl FnMut(&mut Self, Value) -> Res<()>,
    ) -> Res<()> {
        let iterator = self.new_iterator(iterable)?;
        self.drain(iterator, visit)
    }

    /// Visits what is left in an iterator. An item lives only for its turn.
    #[inline]
    pub(crate) fn drain(
        &mut self,
        iterator: Value,
        mut visit: impl FnMut(&mut Self, Value) -> Res<()>,
    ) -> Res<()> {
        while self.scoped(|vm| vm.next(iterator)?.map(|item| visit(vm, item)).transpose())?.is_some() {}
        Ok(())
    }
}
