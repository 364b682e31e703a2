//! The `heapq` module. A comparison may change the list, so each access checks its length.

use ferrule_compiler::bytecode::BinaryOp;

use crate::native::{Member, Members};
use crate::objects::list;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(heappush), 2..=2, push),
    Member::function(q!(heappop), 1..=1, pop),
    Member::function(q!(heapify), 1..=1, heapify),
]];

#[derive(Clone, Copy)]
struct Heap(Value);

impl Heap {
    fn new(vm: &mut Vm, list: Value) -> Res<Self> {
        if vm.is_object(list, types::LIST) {
            Ok(Self(list))
        } else {
            Err(vm.type_error("heap must be a list"))
        }
    }

    fn len(self, vm: &Vm) -> u32 {
        list::items(vm, self.0).len
    }

    #[inline]
    fn get(self, vm: &mut Vm, index: u32) -> Res {
        let item = list::items(vm, self.0).get(vm, index);
        item.ok_or_else(|| vm.error(types::RUNTIME_ERROR, "list changed size during iteration"))
    }

    #[inline]
    fn set(self, vm: &mut Vm, index: u32, item: Value) -> Res<()> {
        self.get(vm, index).map(|_| vm.mem.set_item(list::items(vm, self.0).address, index, item))
    }

    /// Puts `item` at the vacant `index`, or as far up towards `top` as it belongs.
    fn raise(self, vm: &mut Vm, top: u32, mut index: u32, item: Value) -> Res<()> {
        while index > top {
            let above = (index - 1) / 2;
            let parent = self.get(vm, above)?;
            if vm.order(BinaryOp::Less, item, parent)? != Value::TRUE {
                break;
            }
            self.set(vm, index, parent)?;
            index = above;
        }
        self.set(vm, index, item)
    }

    /// Moves the vacancy at `top` down to a leaf, and lets `item` rise from there.
    fn sink(self, vm: &mut Vm, top: u32, item: Value) -> Res<()> {
        vm.keep(item);
        let (len, mut index) = (self.len(vm), top);
        while index < len / 2 {
            let mut child = 2 * index + 1;
            if child + 1 < len {
                let (left, right) = (self.get(vm, child)?, self.get(vm, child + 1)?);
                child += u32::from(vm.order(BinaryOp::Less, left, right)? == Value::FALSE);
            }
            let smaller = self.get(vm, child)?;
            self.set(vm, index, smaller)?;
            index = child;
        }
        self.raise(vm, top, index, item)
    }
}

fn push(vm: &mut Vm, args: &[Value]) -> Res {
    let heap = Heap::new(vm, args[0])?;
    let index = heap.len(vm);
    vm.list_push(heap.0, args[1])?;
    heap.raise(vm, 0, index, args[1]).map(|()| Value::NONE)
}

fn pop(vm: &mut Vm, args: &[Value]) -> Res {
    let heap = Heap::new(vm, args[0])?;
    let Some(len) = heap.len(vm).checked_sub(1) else {
        return Err(vm.error(types::INDEX_ERROR, "empty heap"));
    };
    let (smallest, last) = (heap.get(vm, 0)?, heap.get(vm, len)?);
    vm.keep(smallest);
    heap.set(vm, 0, last)?;
    list::truncate(vm, heap.0, len);
    if len > 0 {
        heap.sink(vm, 0, last)?;
    }
    Ok(smallest)
}

fn heapify(vm: &mut Vm, args: &[Value]) -> Res {
    let heap = Heap::new(vm, args[0])?;
    for top in (0..heap.len(vm) / 2).rev() {
        let item = heap.get(vm, top)?;
        vm.scoped(|vm| heap.sink(vm, top, item))?;
    }
    Ok(Value::NONE)
}
