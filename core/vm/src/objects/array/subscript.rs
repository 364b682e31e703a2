//! Reading and assigning items and slices of arrays.

use std::ops::Range;

use super::{Array, Item, MAX_EXTRA, construct};
use crate::objects::slice;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// The items that a slice picks from text or an array, which the board allows only in steps of one.
#[inline]
pub(crate) fn slice_range(vm: &mut Vm, slice: Value, len: usize) -> Res<Range<usize>> {
    let bounds = slice::bounds(vm, slice, len)?;
    if bounds.step != 1 {
        return Err(unsupported_step(vm));
    }
    Ok(bounds.start as usize..bounds.stop.max(bounds.start) as usize)
}

#[cold]
pub(crate) fn unsupported_step(vm: &mut Vm) -> Raised {
    vm.error(types::NOT_IMPLEMENTED_ERROR, "only slices with step=1 (aka None) are supported")
}

#[inline(always)]
fn to_index(vm: &mut Vm, array: Array, index: Value) -> Res<usize> {
    match index.as_small() {
        Some(index) if (index as usize) < array.len(vm) => Ok(index as usize),
        _ => vm.to_index(array.of_type(vm), array.len(vm), index),
    }
}

pub(super) fn item(vm: &mut Vm, this: Value, index: Value) -> Res {
    let array = Array(this);
    if vm.is_object(index, types::SLICE) {
        return Ok(get_slice(vm, array, index)?.0);
    }
    let index = to_index(vm, array, index)?;
    array.get(vm, index)
}

fn get_slice(vm: &mut Vm, array: Array, slice: Value) -> Res<Array> {
    let range = slice_range(vm, slice, array.len(vm))?;
    if !array.is_view(vm) {
        return Array::copied(vm, array.of_type(vm), array.item(vm), array.part(vm, range.start, range.end));
    }
    let offset = array.extra(vm) + range.start;
    if offset > MAX_EXTRA {
        return Err(vm.error(types::OVERFLOW_ERROR, "memoryview offset too large"));
    }
    let view = construct::copy_view(vm, array)?;
    view.set_extent(vm, range.len(), offset);
    Ok(view)
}

pub(super) fn set_item(vm: &mut Vm, this: Value, index: Value, value: Value) -> Res<bool> {
    let array = Array(this);
    if value == Value::NULL {
        return Ok(false);
    }
    if vm.is_object(index, types::SLICE) {
        return set_slice(vm, array, index, value);
    }
    let index = to_index(vm, array, index)?;
    if !array.is_writable(vm) {
        return Ok(false);
    }
    let bits = array.item(vm).encode(vm, value)?;
    array.store(vm, index, bits);
    Ok(true)
}

fn set_slice(vm: &mut Vm, array: Array, slice: Value, value: Value) -> Res<bool> {
    const MISMATCH: &str = "lhs and rhs should be compatible";
    let range = slice_range(vm, slice, array.len(vm))?;
    let (source, item) = match vm.type_of(value) {
        types::BYTES => (vm.text_span(value), Item::BYTE),
        types::ARRAY | types::BYTEARRAY | types::MEMORYVIEW => (Array(value).span(vm), Array(value).item(vm)),
        _ => return Err(vm.error(types::NOT_IMPLEMENTED_ERROR, "array/bytes required on right side")),
    };
    let target = array.part(vm, range.start, range.end);
    if item.size() != array.item(vm).size() {
        return Err(vm.value_error(MISMATCH));
    } else if !array.is_writable(vm) {
        return Ok(false);
    } else if source.len == target.len {
        vm.mem.copy(source, target.address);
    } else if array.is_view(vm) {
        return Err(vm.value_error(MISMATCH));
    } else {
        array.splice(vm, range, source)?;
    }
    Ok(true)
}
