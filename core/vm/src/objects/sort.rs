//! `list.sort`. The board's quicksort is not stable and calls `key` for every comparison, and a program
//! can see both, so this one compares the same items in the same order.

use ferrule_compiler::bytecode::BinaryOp;

use super::list;
use super::sequence::SEARCH_COST;
use crate::native::Args;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// `list.sort(*, key, reverse)`.
pub(crate) fn sort(vm: &mut Vm, list: Value, args: Args<'_>) -> Res<()> {
    let [key, reverse] = args.parse(vm, [q!(key), q!(reverse)], 0, 0)?;
    let reverse = reverse.present().map_or(Ok(false), |reverse| vm.truth(reverse))?;
    let items = list::items(vm, list);
    if key.given().is_some() || !sort_plain_values(vm, list) {
        return Quicksort { list, key: key.given(), in_order: (!reverse).into() }.sort(vm, 0, items.len);
    }
    if reverse {
        vm.mem.values_mut(items.address, items.len).reverse();
    }
    let comparisons = items.len.saturating_mul(items.len.max(1).ilog2());
    vm.charge(comparisons.saturating_mul(2 * SEARCH_COST as u32).min(i32::MAX as u32) as i32)
}

/// Sorts the list if equal items in it are interchangeable, so that any algorithm gives the board's result.
fn sort_plain_values(vm: &mut Vm, list: Value) -> bool {
    let items = list::items(vm, list);
    let values = items.values(vm);
    let is_plain_float = |&value: &Value| {
        let number = vm.mem.double(value);
        vm.is_object(value, types::FLOAT) && !number.is_nan() && number.to_bits() != (-0.0f64).to_bits()
    };
    let sorted = if values.iter().all(|value| value.is_small()) {
        vm.mem.values_mut(items.address, items.len).sort_unstable_by_key(|value| value.0 as i32);
        return true;
    } else if values.iter().all(is_plain_float) {
        sorted_by(values, |float| vm.mem.double(float), f64::total_cmp)
    } else if values.iter().all(|&value| vm.is_str(value)) {
        sorted_by(values, |text| vm.mem.bytes(vm.text_span(text)), Ord::cmp)
    } else {
        return false;
    };
    vm.mem.write_values(items.address, &sorted);
    true
}

fn sorted_by<Key>(
    values: &[Value],
    key: impl Fn(Value) -> Key,
    compare: impl Fn(&Key, &Key) -> std::cmp::Ordering,
) -> Vec<Value> {
    let mut keyed = Vec::from_iter(values.iter().map(|&value| (key(value), value)));
    keyed.sort_unstable_by(|(left, _), (right, _)| compare(left, right));
    keyed.into_iter().map(|(_, value)| value).collect()
}

#[derive(Clone, Copy)]
struct Quicksort {
    list: Value,
    key: Option<Value>,
    /// What `<` gives for two items that need not be exchanged.
    in_order: Value,
}

impl Quicksort {
    /// Recurses into the smaller side only, so it goes at most 32 calls deep.
    fn sort(self, vm: &mut Vm, mut start: u32, mut end: u32) -> Res<()> {
        while start + 1 < end {
            let (left_end, pivot) = vm.scoped(|vm| self.partition(vm, start, end - 1))?;
            if left_end - start < end - (pivot + 1) {
                self.sort(vm, start, left_end)?;
                start = pivot + 1;
            } else {
                self.sort(vm, pivot + 1, end)?;
                end = left_end;
            }
        }
        Ok(())
    }

    /// Splits the items around the one at `last`. Gives the end of the left side, and the pivot's new place.
    fn partition(self, vm: &mut Vm, mut low: u32, last: u32) -> Res<(u32, u32)> {
        let pivot = self.key_at(vm, last)?;
        vm.keep(pivot);
        let mut high = last;
        loop {
            while low < high && self.holds(vm, low, |key| (key, pivot))? {
                low += 1;
            }
            while low + 1 < high && self.holds(vm, high - 1, |key| (pivot, key))? {
                high -= 1;
            }
            if low + 1 >= high {
                // The left side includes the pivot if the scans met on one item, which is then sorted again.
                self.swap(vm, low, last)?;
                return Ok((high, low));
            }
            high -= 1;
            self.swap(vm, low, high)?;
            low += 1;
        }
    }

    #[inline(always)]
    fn holds(self, vm: &mut Vm, index: u32, operands: impl FnOnce(Value) -> (Value, Value)) -> Res<bool> {
        vm.scoped(|vm| {
            let (left, right) = operands(self.key_at(vm, index)?);
            Ok(vm.order(BinaryOp::Less, left, right)? == self.in_order)
        })
    }

    #[inline(always)]
    fn key_at(self, vm: &mut Vm, index: u32) -> Res {
        let item = self.item(vm, index)?;
        let Some(key) = self.key else { return Ok(item) };
        vm.keep(item);
        vm.nested(|vm| vm.call(key, &[item]))
    }

    #[inline(always)]
    fn item(self, vm: &mut Vm, index: u32) -> Res {
        list::items(vm, self.list).get(vm, index).ok_or_else(|| vm.value_error("list modified during sort"))
    }

    #[inline]
    fn swap(self, vm: &mut Vm, first: u32, second: u32) -> Res<()> {
        let address = list::items(vm, self.list).address;
        let values = (self.item(vm, first)?, self.item(vm, second)?);
        vm.mem.set_item(address, first, values.1);
        vm.mem.set_item(address, second, values.0);
        Ok(())
    }
}
