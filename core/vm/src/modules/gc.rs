//! The `gc` module.

use crate::heap::BLOCK_BYTES;
use crate::native::{Member, Members};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(collect), 0..=0, collect),
    Member::function(q!(disable), 0..=0, |vm, _| set_manual(vm, true)),
    Member::function(q!(enable), 0..=0, |vm, _| set_manual(vm, false)),
    Member::function(q!(isenabled), 0..=0, |vm, _| Ok((!vm.heap.policy().manual).into())),
    Member::function(q!(mem_free), 0..=0, |vm, _| {
        let (used, total) = vm.heap.usage();
        Ok(Value::small((total - used) as i32))
    }),
    Member::function(q!(mem_alloc), 0..=0, |vm, _| Ok(Value::small(vm.heap.usage().0 as i32))),
    Member::function(q!(threshold), 0..=1, threshold),
]];

/// The desktop port says how many allocations it freed.
fn collect(vm: &mut Vm, _: &[Value]) -> Res {
    let before = vm.board.hosted.then(|| vm.heap.allocation_count());
    vm.collect();
    Ok(before.map_or(Value::NONE, |before| Value::small((before - vm.heap.allocation_count()) as i32)))
}

fn set_manual(vm: &mut Vm, manual: bool) -> Res {
    vm.heap.change_policy(|policy| policy.manual = manual);
    Ok(Value::NONE)
}

fn threshold(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&bytes) = args.first() else {
        return vm.new_int(vm.heap.policy().threshold.map_or(-1, |blocks| (blocks * BLOCK_BYTES).into()));
    };
    let blocks = u32::try_from(vm.to_int(bytes)?).ok().map(|bytes| bytes / BLOCK_BYTES);
    vm.heap.change_policy(|policy| policy.threshold = blocks);
    Ok(Value::NONE)
}
