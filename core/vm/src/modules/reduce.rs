//! The built-ins that make one value of an iterable: `all`, `any`, `max`, `min`, `sorted` and `sum`.

use std::ops::ControlFlow;

use ferrule_compiler::bytecode::BinaryOp;

use crate::clock::BUILT_IN_STEP_COST;
use crate::native::Args;
use crate::objects::sort;
use crate::protocol::Items;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) fn all(vm: &mut Vm, args: &[Value]) -> Res {
    Ok((!vm.any_item(args[0], |vm, item| Ok(!vm.truth(item)?))?).into())
}

pub(super) fn any(vm: &mut Vm, args: &[Value]) -> Res {
    vm.any_item(args[0], Vm::truth).map(Value::from)
}

pub(super) fn max(vm: &mut Vm, args: Args<'_>) -> Res {
    extreme(vm, args, BinaryOp::More)
}

pub(super) fn min(vm: &mut Vm, args: Args<'_>) -> Res {
    extreme(vm, args, BinaryOp::Less)
}

/// The board ignores keywords that it does not know here.
#[inline(always)]
fn extreme(vm: &mut Vm, args: Args<'_>, beats: BinaryOp) -> Res {
    let key = args.keyword(q!(key));
    let best = match *args.positional {
        [first, second] if key.is_none() => {
            Some(if vm.order(beats, second, first)? == Value::TRUE { second } else { first })
        }
        [iterable]
            if key.is_none()
                && let Some(ints) = small_ints(vm, iterable)? =>
        {
            let words = ints.values(vm).iter().map(|int| int.0 as i32);
            (if beats == BinaryOp::More { words.max() } else { words.min() }).map(|word| Value(word as u32))
        }
        [iterable] => vm.with_iterator(iterable, |vm, items| best_of(vm, key, beats, |vm| vm.next(items)))?,
        _ => {
            let mut items = args.positional.iter().copied();
            best_of(vm, key, beats, |_| Ok(items.next()))?
        }
    };
    best.or_else(|| args.keyword(q!(default))).ok_or_else(|| vm.value_error("arg is an empty sequence"))
}

/// The items of a list or a tuple that holds only small ints. The run pays here for going through them.
fn small_ints(vm: &mut Vm, sequence: Value) -> Res<Option<Items>> {
    let ints = vm.items_of(sequence).filter(|items| items.values(vm).iter().all(|item| item.is_small()));
    vm.charge(ints.map_or(0, |ints| (ints.len as i32).saturating_mul(BUILT_IN_STEP_COST))).map(|()| ints)
}

/// The first of the items whose key no other beats.
#[inline]
fn best_of(
    vm: &mut Vm,
    key: Option<Value>,
    beats: BinaryOp,
    mut next: impl FnMut(&mut Vm) -> Res<Option<Value>>,
) -> Res<Option<Value>> {
    let (mut best, mut best_rank) = (Value::NULL, Value::NULL);
    while vm.scoped(|vm| {
        vm.keep(best);
        vm.keep(best_rank);
        let Some(item) = next(vm)? else { return Ok(false) };
        let rank = key.map_or(Ok(item), |key| vm.nested(|vm| vm.call(key, &[item])))?;
        if best == Value::NULL || vm.order(beats, rank, best_rank)? == Value::TRUE {
            (best, best_rank) = (item, rank);
        }
        Ok(true)
    })? {}
    Ok(vm.keep(best).present())
}

pub(super) fn sorted(vm: &mut Vm, args: Args<'_>) -> Res {
    let &[iterable] = args.positional else {
        return Err(vm.type_error("must use keyword argument for key function"));
    };
    let list = vm.new_list_of(iterable)?;
    sort::sort(vm, list, args.skip(1)).map(|()| list)
}

pub(super) fn sum(vm: &mut Vm, args: &[Value]) -> Res {
    let start = args.get(1).copied().unwrap_or(Value::small(0));
    if let Some(start) = start.as_small()
        && let Some(ints) = small_ints(vm, args[0])?
    {
        let total = ints.values(vm).iter().map(|int| i64::from(int.0 as i32 >> 1)).sum::<i64>();
        return vm.new_int(total + i64::from(start));
    }
    vm.try_fold(args[0], start, |vm, total, item| add(vm, total, item).map(ControlFlow::Continue))
}

#[inline(always)]
fn add(vm: &mut Vm, left: Value, right: Value) -> Res {
    if let (Some(left), Some(right)) = (left.as_small(), right.as_small()) {
        vm.new_int((left + right).into())
    } else if vm.is_object(left, types::FLOAT) && vm.is_object(right, types::FLOAT) {
        vm.new_float(vm.mem.double(left) + vm.mem.double(right))
    } else {
        vm.binary(BinaryOp::Add, left, right)
    }
}
