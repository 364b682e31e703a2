//! `TaskQueue`: tasks in the order of their times, and of their arrival among equals.
//!
//! It is a treap whose links are in the tasks, so that scheduling takes no heap. A task's priority is a hash
//! of its address. The queue stands above the root, which is its `EARLIER` child.

use super::{DATA, EARLIER, KEY, LATER, PARENT, to_task};
use crate::modules::time::ticks_between;
use crate::native::Member;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// No sound tree comes near this depth.
const MAX_DEPTH: u32 = 256;

pub(crate) const TASK_QUEUE: TypeDef = TypeDef {
    construct: Some(|vm, _, args| args.only_positional(vm, 0..=0).and_then(|_| new(vm))),
    members: &[&[
        Member::function(q!(peek), 1..=1, |vm, args| Ok(first(vm, args[0]).unwrap_or(Value::NONE))),
        Member::function(q!(push), 2..=3, |vm, args| {
            let task = to_task(vm, args[1])?;
            let key = args.get(2).copied().unwrap_or_else(|| vm.ticks_ms());
            push(vm, args[0], task, key).map(|()| Value::NONE)
        }),
        Member::function(q!(pop), 1..=1, |vm, args| {
            let task = first(vm, args[0]).ok_or_else(|| vm.error(types::INDEX_ERROR, "empty heap"))?;
            unlink(vm, task).map(|()| task)
        }),
        Member::function(q!(remove), 2..=2, |vm, args| {
            let task = to_task(vm, args[1])?;
            unlink(vm, task).map(|()| Value::NONE)
        }),
    ]],
    ..TypeDef::named(q!(TaskQueue))
};

pub(super) fn new(vm: &mut Vm) -> Res {
    vm.new_object([types::TASK_QUEUE, Value::NULL])
}

#[inline]
fn priority(task: Value) -> u32 {
    let mixed = task.0.wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

#[inline]
fn attach(vm: &mut Vm, parent: Value, side: u8, child: Value) {
    vm.mem.set_field(parent, side, child);
    if child != Value::NULL {
        vm.mem.set_field(child, PARENT, parent);
    }
}

#[inline]
fn side_of(vm: &Vm, parent: Value, child: Value) -> u8 {
    if vm.mem.field(parent, EARLIER) == child { EARLIER } else { LATER }
}

/// Swaps a task with its parent, keeping the order.
#[inline]
fn lift(vm: &mut Vm, task: Value) {
    let parent = vm.mem.field(task, PARENT);
    let (above, side) = (vm.mem.field(parent, PARENT), side_of(vm, parent, task));
    let other_side = EARLIER + LATER - side;
    attach(vm, above, side_of(vm, above, parent), task);
    attach(vm, parent, side, vm.mem.field(task, other_side));
    attach(vm, task, other_side, parent);
}

#[inline]
pub(super) fn first(vm: &Vm, queue: Value) -> Option<Value> {
    let earlier = |&node: &Value| vm.mem.field(node, EARLIER).present();
    std::iter::successors(earlier(&vm.native_part(queue)), earlier).take(MAX_DEPTH as usize).last()
}

/// Takes a task out of the queue that it is in, if any.
#[inline]
pub(super) fn unlink(vm: &mut Vm, task: Value) -> Res<()> {
    for _ in 0..MAX_DEPTH {
        let Some(parent) = vm.mem.field(task, PARENT).present() else { return Ok(()) };
        match [EARLIER, LATER].map(|side| vm.mem.field(task, side)) {
            [Value::NULL, heir] | [heir, Value::NULL] => {
                attach(vm, parent, side_of(vm, parent, task), heir);
                [EARLIER, LATER, PARENT]
                    .into_iter()
                    .for_each(|link| vm.mem.set_field(task, link, Value::NULL));
                vm.keep(task);
                return Ok(());
            }
            [earlier, later] => lift(vm, if priority(earlier) > priority(later) { earlier } else { later }),
        }
    }
    Err(vm.corrupt())
}

/// Queues a task for the time `key`, and clears its `data`.
pub(super) fn push(vm: &mut Vm, queue: Value, task: Value, key: Value) -> Res<()> {
    unlink(vm, task)?;
    vm.mem.set_field(task, DATA, Value::NONE);
    vm.mem.set_field(task, KEY, key);
    let (mut parent, mut side, mut depth) = (vm.native_part(queue), EARLIER, 0);
    while let Some(node) = vm.mem.field(parent, side).present() {
        side = if ticks_between(vm.mem.field(node, KEY), key) < 0 { EARLIER } else { LATER };
        (parent, depth) = (node, depth + 1);
        if depth == MAX_DEPTH {
            return Err(vm.corrupt());
        }
    }
    attach(vm, parent, side, task);
    while depth > 0 && priority(task) > priority(vm.mem.field(task, PARENT)) {
        lift(vm, task);
        depth -= 1;
    }
    Ok(())
}
