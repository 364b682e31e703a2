//! `range`: type, start, stop and step, each a plain `i32`.

use std::io::Write;

use ferrule_compiler::bytecode::BinaryOp;

use super::slice::{self, Bounds};
use crate::native::Args;
use crate::protocol::{Attribute, Style, Unary};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const RANGE: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    unary: Some(unary),
    binary: Some(binary),
    attribute: Some(attribute),
    item: Some(item),
    iter: Some(|vm, range| words(types::RANGE_ITERATOR, numbers(vm, range))),
    ..TypeDef::named(q!(range))
};

/// The next number, the stop and the step, each a plain `i32`. The interpreter steps it directly too.
pub(crate) const ITERATOR: TypeDef = TypeDef { next: Some(next), ..TypeDef::named(q!(iterator)) };

#[inline]
fn numbers(vm: &Vm, range: Value) -> Bounds {
    let [start, stop, step] = [1, 2, 3].map(|field| vm.mem.word(range, field) as i32);
    Bounds { start, stop, step }
}

#[inline]
fn words(of_type: Value, Bounds { start, stop, step }: Bounds) -> [Value; 4] {
    [of_type, Value(start as u32), Value(stop as u32), Value(step as u32)]
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 1..=3)?;
    let mut numbers = [0, 0, 1];
    for (number, &given) in numbers[usize::from(args.len() == 1)..].iter_mut().zip(args) {
        *number = vm.to_int(given)?;
    }
    let [start, stop, step] = numbers;
    if step == 0 {
        return Err(vm.value_error("zero step"));
    }
    vm.new_object(words(types::RANGE, Bounds { start, stop, step }))
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, range: Value, _: Style) -> Res<()> {
    _ = match numbers(vm, range) {
        Bounds { start, stop, step: 1 } => write!(out, "range({start}, {stop})"),
        Bounds { start, stop, step } => write!(out, "range({start}, {stop}, {step})"),
    };
    Ok(())
}

fn unary(vm: &mut Vm, op: Unary, range: Value) -> Res {
    let len = numbers(vm, range).count();
    match op {
        Unary::Bool => Ok((len != 0).into()),
        Unary::Len => vm.new_int(len as i64),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

/// Only a shortcut: other items are searched for one by one, and ranges are equal only to themselves.
fn binary(vm: &mut Vm, op: BinaryOp, range: Value, other: Value) -> Res {
    let (BinaryOp::In, Some(number)) = (op, other.as_small()) else { return Ok(Value::NOT_IMPLEMENTED) };
    let range = numbers(vm, range);
    let turn = Bounds { stop: number, ..range }.count();
    Ok((turn < range.count() && range.nth(turn as i32) == number).into())
}

fn attribute(vm: &mut Vm, range: Value, name: Qstr) -> Res<Option<Attribute>> {
    let range = numbers(vm, range);
    let number = match name {
        q!(start) => range.start,
        q!(stop) => range.stop,
        q!(step) => range.step,
        _ => return Ok(None),
    };
    Ok(Some(vm.new_int(number.into())?.into()))
}

fn item(vm: &mut Vm, range: Value, index: Value) -> Res {
    let range = numbers(vm, range);
    if !vm.is_object(index, types::SLICE) {
        let turn = vm.to_index(types::RANGE, range.count(), index)?;
        return vm.new_int(range.nth(turn as i32).into());
    }
    let Bounds { start, stop, step } = slice::bounds(vm, index, range.count())?;
    let part =
        Bounds { start: range.nth(start), stop: range.nth(stop), step: step.saturating_mul(range.step) };
    vm.new_object(words(types::RANGE, part))
}

fn next(vm: &mut Vm, iterator: Value) -> Res {
    let Bounds { start, stop, step } = numbers(vm, iterator);
    if if step > 0 { start >= stop } else { start <= stop } {
        return Ok(Value::DONE);
    }
    vm.mem.set_word(iterator, 1, start.saturating_add(step) as u32);
    vm.new_int(start.into())
}
