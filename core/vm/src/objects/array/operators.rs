//! Printing, joining, searching and comparing arrays.

use std::io::Write;

use ferrule_compiler::bytecode::BinaryOp;

use super::Array;
use crate::objects::text;
use crate::protocol::{Style, Unary, holds};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) fn print_bytearray(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    out.extend_from_slice(b"bytearray(b");
    text::print_quoted(out, vm.mem.bytes(Array(this).span(vm)), true);
    out.push(b')');
    Ok(())
}

pub(super) fn print_array(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let array = Array(this);
    _ = write!(out, "array('{}'", char::from(array.item(vm).0));
    let mut index = 0;
    while index < array.len(vm) {
        out.extend_from_slice(if index == 0 { b", [" } else { b", " });
        vm.scoped(|vm| array.get(vm, index).and_then(|item| vm.print(out, item, Style::Repr)))?;
        index += 1;
    }
    out.extend_from_slice(if index == 0 { b")" } else { b"])" });
    Ok(())
}

pub(super) fn unary(vm: &mut Vm, op: Unary, this: Value) -> Res {
    Ok(if op == Unary::Len { Value::small(Array(this).len(vm) as i32) } else { Value::NOT_IMPLEMENTED })
}

pub(super) fn in_place(vm: &mut Vm, op: BinaryOp, this: Value, other: Value) -> Res {
    if op == BinaryOp::Add {
        Array(this).extend(vm, other).map(|()| this)
    } else {
        Ok(Value::NOT_IMPLEMENTED)
    }
}

pub(super) fn binary(vm: &mut Vm, op: BinaryOp, this: Value, other: Value) -> Res {
    let array = Array(this);
    match op {
        BinaryOp::Add if !array.is_view(vm) => concatenate(vm, array, other),
        BinaryOp::In => contains(vm, array, other),
        BinaryOp::Equal if array.of_type(vm) == types::ARRAY && !vm.is_object(other, types::ARRAY) => {
            Ok(Value::NOT_IMPLEMENTED)
        }
        BinaryOp::Equal | BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::More | BinaryOp::MoreEqual => {
            compare(vm, op, array, other)
        }
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

fn concatenate(vm: &mut Vm, array: Array, other: Value) -> Res {
    let (left, right, item) = (array.span(vm), vm.to_buffer(other)?.span, array.item(vm));
    let sum = Array::new(vm, array.of_type(vm), item, array.len(vm) + right.len as usize / item.size())?;
    let added = sum.part(vm, array.len(vm), sum.len(vm));
    vm.mem.copy(left, sum.span(vm).address);
    vm.mem.copy(right.part(0, added.len as usize), added.address);
    Ok(sum.0)
}

fn contains(vm: &mut Vm, array: Array, wanted: Value) -> Res {
    match vm.buffer_of(wanted) {
        Some(part) if array.of_type(vm) == types::BYTEARRAY => {
            vm.contains_bytes(array.span(vm), part.span).map(Value::from)
        }
        _ if matches!(vm.type_of(wanted), types::INT | types::FLOAT) => {
            Err(vm.bare_error(types::NOT_IMPLEMENTED_ERROR))
        }
        _ => Ok(Value::FALSE),
    }
}

/// The board compares the bytes, and refuses the types for which that is most clearly wrong.
fn compare(vm: &mut Vm, op: BinaryOp, array: Array, other: Value) -> Res {
    let Some(other) = vm.buffer_of(other) else { return Ok(Value::FALSE) };
    let (left, right) = (array.item(vm).0, other.typecode);
    let is_ordered = op == BinaryOp::Equal || left.is_ascii_uppercase() || right.is_ascii_uppercase();
    if !left.eq_ignore_ascii_case(&right) || matches!(left, b'f' | b'd') || !is_ordered {
        return Err(vm.bare_error(types::NOT_IMPLEMENTED_ERROR));
    }
    Ok(holds(op, Some(vm.mem.bytes(array.span(vm)).cmp(vm.mem.bytes(other.span)))))
}
