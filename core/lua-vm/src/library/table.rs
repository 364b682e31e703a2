//! `table`

use std::cell::Cell;

use crate::heap::Gc;
use crate::metamethods::write_text;
use crate::native::Entry;
use crate::table::Table;
use crate::value::Value;
use crate::vm::{Res, Vm};

pub(super) const FUNCTIONS: &[Entry] = &[
    Entry("concat", concat, None),
    Entry("foreach", for_each, None),
    Entry("foreachi", for_each_item, None),
    Entry("getn", |vm| vm.table_arg(1).and_then(|table| vm.give(table.length())), None),
    Entry("maxn", max_key, None),
    Entry("insert", insert, Some(append)),
    Entry("remove", remove, Some(pop)),
    Entry("setn", |vm| vm.table_arg(1).and_then(|_| Err(vm.error("'setn' is obsolete"))), None),
    Entry("sort", sort, None),
];

fn concat(vm: &mut Vm) -> Res<usize> {
    let separator = vm.optional(2, Vm::string_arg)?;
    let (table, first) = (vm.table_arg(1)?, i64::from(vm.optional(3, Vm::int_arg)?.unwrap_or(1)));
    let last = vm.optional(4, Vm::int_arg)?.map_or_else(|| table.length() as i64, i64::from);
    vm.give_built(|vm, out| {
        vm.spend((last - first).clamp(0, table.length() as i64) as usize / 16);
        for key in first..last + 1 {
            let item = table.get_item(key);
            if !write_text(out, item) {
                return Err(vm.error(format!(
                    "invalid value ({}) at index {key} in table for 'concat'",
                    item.type_name()
                )));
            }
            if let Some(separator) = separator.filter(|_| key < last) {
                write_text(out, separator.into());
            }
            vm.check_length(out)?;
        }
        Ok(())
    })
}

fn for_each(vm: &mut Vm) -> Res<usize> {
    let (table, function, hint) = (vm.table_arg(1)?, vm.function_arg(2)?, Cell::new(0));
    let mut key = Value::NIL;
    vm.charge(table.scan_cost())?;
    while let Some(entry) = table.next(key, &hint).map_err(|_| vm.runtime_error("invalid key to 'next'"))? {
        key = entry.0;
        vm.keep_args(2);
        vm.push(key);
        if let Some(result) = vm.call(function, &[key, entry.1])?.present() {
            return vm.give(result);
        }
    }
    Ok(0)
}

fn for_each_item(vm: &mut Vm) -> Res<usize> {
    let (table, function) = (vm.table_arg(1)?, vm.function_arg(2)?);
    for key in 1..=table.length() as i64 {
        if let Some(result) = vm.call(function, &[key.into(), table.get_item(key)])?.present() {
            return vm.give(result);
        }
    }
    Ok(0)
}

fn max_key(vm: &mut Vm) -> Res<usize> {
    let table = vm.table_arg(1)?;
    vm.charge(table.scan_cost())?;
    let largest = table.entries().filter_map(|(key, _)| key.number()).fold(0.0, f64::max);
    vm.give(largest)
}

#[inline(always)]
fn set_item(vm: &mut Vm, table: Gc<Table>, key: i64, value: Value) -> Res<()> {
    if (1..=table.array().len() as i64).contains(&key) {
        table.set_in_array(key as usize - 1, value);
        return Ok(());
    }
    vm.raw_set(table, key.into(), value)
}

fn insert(vm: &mut Vm) -> Res<usize> {
    let table = vm.table_arg(1)?;
    let end = table.length() as i64 + 1;
    let (position, value) = match vm.args().len() {
        2 => return set_item(vm, table, end, vm.arg(2)).map(|()| 0),
        3 => (i64::from(vm.int_arg(2)?), vm.arg(3)),
        _ => return Err(vm.error("wrong number of arguments to 'insert'")),
    };
    for key in (position + 1..=end).rev() {
        // After the first step, what is left to move may be a plain run of the array.
        if key < end
            && position > 0
            && let Some(items) = table.dense_items().filter(|items| key as usize <= items.len())
        {
            (position as usize..key as usize)
                .rev()
                .for_each(|index| items[index].set(items[index - 1].get()));
            vm.charge((key - position) as usize / 8)?;
            break;
        }
        set_item(vm, table, key, table.get_item(key - 1))?;
        vm.charge(1)?;
    }
    set_item(vm, table, position, value).map(|()| 0)
}

fn append(vm: &mut Vm, args: &[Value]) -> Option<Value> {
    let &[table, item] = args else { return None };
    let table = table.table().filter(|_| vm.takes_first_result)?;
    table.set_in_array(table.quick_length().filter(|&len| len < table.array().len())?, item);
    Some(Value::NIL)
}

fn pop(_: &mut Vm, args: &[Value]) -> Option<Value> {
    let table = if let [table] = args { table.table()? } else { return None };
    let last = table.quick_length()?.checked_sub(1)?;
    let item = table.array()[last].get();
    table.set_in_array(last, Value::NIL);
    Some(item)
}

fn remove(vm: &mut Vm) -> Res<usize> {
    let table = vm.table_arg(1)?;
    let last = table.length() as i64;
    let position = vm.optional(2, Vm::int_arg)?.map_or(last, i64::from);
    if !(1..=last).contains(&position) {
        return Ok(0);
    }
    vm.push(table.get_item(position));
    match table.dense_items() {
        Some(items) => items[position as usize - 1..].windows(2).for_each(|pair| pair[0].set(pair[1].get())),
        None => (position..last).try_for_each(|key| set_item(vm, table, key, table.get_item(key + 1)))?,
    }
    set_item(vm, table, last, Value::NIL)?;
    vm.charge((last - position) as usize / 8).map(|()| 1)
}

fn sort(vm: &mut Vm) -> Res<usize> {
    let (table, order) = (vm.table_arg(1)?, vm.optional(2, Vm::function_arg)?);
    let last = table.length() as i64;
    vm.keep_args(2);
    vm.keep_args(4);
    match order {
        Some(order) => {
            Sorter { table, is_less: |vm: &mut Vm, a, b| Ok(vm.call(order, &[a, b])?.is_truthy()) }
                .sort(vm, 1, last)
        }
        None => {
            let is_less = |vm: &mut Vm, a: Value, b: Value| match a.as_float().partial_cmp(&b.as_float()) {
                Some(order) => Ok(order.is_lt()),
                None => vm.compare(a, b, false),
            };
            Sorter { table, is_less }.sort(vm, 1, last)
        }
    }
    .map(|()| 0)
}

/// A quicksort that makes Lua 5.1's comparisons in its order, so ties end up as they do there. The order function may
/// change the table, so items are read anew after each comparison.
struct Sorter<F> {
    table: Gc<Table>,
    is_less: F,
}

impl<F: Fn(&mut Vm, Value, Value) -> Res<bool>> Sorter<F> {
    #[inline(always)]
    fn swap(&self, vm: &mut Vm, first: i64, second: i64) -> Res<()> {
        let (a, b) = (self.table.get_item(first), self.table.get_item(second));
        vm.set_arg(4, a);
        set_item(vm, self.table, first, b)?;
        set_item(vm, self.table, second, a)
    }

    /// Says whether it had to swap them.
    fn put_in_order(&self, vm: &mut Vm, first: i64, second: i64) -> Res<bool> {
        let is_reversed = (self.is_less)(vm, self.table.get_item(second), self.table.get_item(first))?;
        if is_reversed { self.swap(vm, first, second).map(|()| true) } else { Ok(false) }
    }

    /// Gives where the item from the middle ends up.
    fn partition(&self, vm: &mut Vm, low: i64, high: i64) -> Res<i64> {
        let pivot = self.table.get_item(low.midpoint(high));
        vm.set_arg(3, pivot);
        self.swap(vm, low.midpoint(high), high - 1)?;
        let (mut left, mut right) = (low + 1, high - 2);
        loop {
            while (self.is_less)(vm, self.table.get_item(left), pivot)? {
                (left <= high)
                    .then(|| left += 1)
                    .ok_or_else(|| vm.error("invalid order function for sorting"))?;
            }
            while (self.is_less)(vm, pivot, self.table.get_item(right))? {
                (right >= low)
                    .then(|| right -= 1)
                    .ok_or_else(|| vm.error("invalid order function for sorting"))?;
            }
            if right < left {
                return self.swap(vm, high - 1, left).map(|()| left);
            }
            self.swap(vm, left, right)?;
            (left, right) = (left + 1, right - 1);
        }
    }

    fn sort(&self, vm: &mut Vm, mut low: i64, mut high: i64) -> Res<()> {
        while low < high {
            vm.charge((high - low) as usize)?;
            self.put_in_order(vm, low, high)?;
            let middle = low.midpoint(high);
            if high - low > 1 && !self.put_in_order(vm, low, middle)? {
                self.put_in_order(vm, middle, high)?;
            }
            if high - low <= 2 {
                break;
            }
            // Recursing into the smaller part keeps the depth logarithmic.
            let pivot = self.partition(vm, low, high)?;
            if pivot - low < high - pivot {
                self.sort(vm, low, pivot - 1)?;
                low = pivot + 1;
            } else {
                self.sort(vm, pivot + 1, high)?;
                high = pivot - 1;
            }
        }
        Ok(())
    }
}
