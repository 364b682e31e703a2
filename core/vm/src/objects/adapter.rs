//! The iterators that are made from other iterables: `enumerate`, `filter`, `map`, `reversed` and `zip`.

use crate::native::{Args, MANY};
use crate::protocol::Arguments;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The source, and the next number.
pub(crate) const ENUMERATE: TypeDef =
    TypeDef { construct: Some(new_enumerate), next: Some(next_numbered), ..TypeDef::named(q!(enumerate)) };

/// The test, and the source.
pub(crate) const FILTER: TypeDef =
    TypeDef { construct: Some(new_filter), next: Some(next_passing), ..TypeDef::named(q!(filter)) };

/// The count of sources, the function, and the sources.
pub(crate) const MAP: TypeDef =
    TypeDef { construct: Some(new_map), next: Some(next_mapped), ..TypeDef::named(q!(map)) };

/// The sequence, and how many items are left.
pub(crate) const REVERSED: TypeDef =
    TypeDef { construct: Some(new_reversed), next: Some(next_from_end), ..TypeDef::named(q!(reversed)) };

/// The count of sources, and the sources.
pub(crate) const ZIP: TypeDef =
    TypeDef { construct: Some(new_zip), next: Some(next_zipped), ..TypeDef::named(q!(zip)) };

fn new_enumerate(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let [iterable, start] = args.parse(vm, [q!(iterable), q!(start)], 1, 2)?;
    let start = start.present().map_or(Ok(0), |start| vm.to_int(start))?;
    let source = vm.new_iterator(iterable)?;
    vm.new_object([types::ENUMERATE, source, Value::small(start)])
}

fn next_numbered(vm: &mut Vm, this: Value) -> Res {
    let started = vm.nested(|vm| vm.begin_next(vm.mem.field(this, 1)));
    vm.and_then(started, [this], |vm, item, [this, ..]| {
        if item == Value::DONE {
            return Ok(item);
        }
        let number = vm.mem.field(this, 2);
        vm.mem.set_field(this, 2, Value::small(number.as_small().unwrap_or(0) + 1));
        vm.keep(item);
        vm.new_pair(number, item)
    })
}

fn new_filter(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 2..=2)?;
    let source = vm.new_iterator(args[1])?;
    vm.new_object([types::FILTER, args[0], source])
}

fn next_passing(vm: &mut Vm, this: Value) -> Res {
    let (test, source) = (vm.mem.field(this, 1).given(), vm.mem.field(this, 2));
    loop {
        let found = vm.scoped(|vm| {
            let Some(item) = vm.next(source)? else { return Ok(Some(Value::DONE)) };
            let verdict = test.map_or(Ok(item), |test| vm.nested(|vm| vm.call(test, &[item])))?;
            Ok(vm.truth(verdict)?.then_some(item))
        })?;
        if let Some(item) = found {
            return Ok(vm.keep(item));
        }
    }
}

/// An object of the type, the count of `iterables`, the words in `extra`, and an iterator for each iterable.
fn new_with_sources(vm: &mut Vm, of_type: Value, extra: &[Value], iterables: &[Value]) -> Res {
    let this = vm.alloc(4 * (2 + extra.len() + iterables.len()))?;
    vm.mem.write(this, [of_type, Value(iterables.len() as u32)]);
    vm.mem.write_values(this + 8, extra);
    for (index, &iterable) in (2 + extra.len() as u32..).zip(iterables) {
        let source = vm.new_iterator(iterable)?;
        vm.mem.set_item(this, index, source);
    }
    Ok(Value(this))
}

/// Takes an item from each source, the first of which is at the word `first`. False if one has run out.
#[inline]
fn next_of_each(vm: &mut Vm, this: Value, first: u32, items: &mut Arguments) -> Res<bool> {
    for index in 0..vm.mem.count(this, 1, 4) {
        let Some(item) = vm.next(vm.mem.item(this.0, first.wrapping_add(index)))? else { return Ok(false) };
        items.push(item);
    }
    Ok(!items.is_empty())
}

fn new_map(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 2..=MANY)?;
    new_with_sources(vm, types::MAP, &args[..1], &args[1..])
}

fn next_mapped(vm: &mut Vm, this: Value) -> Res {
    // The board gathers the arguments in the heap, and leaves them there as garbage.
    let gathered = vm.alloc(vm.mem.word(this, 1) as usize * 4)?;
    let mut items = Arguments::new();
    if !next_of_each(vm, this, 3, &mut items)? {
        vm.free(gathered);
        return Ok(Value::DONE);
    }
    vm.nested(|vm| vm.begin_call(vm.mem.field(this, 2), Args::of(&items)))
}

fn new_zip(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let iterables = args.only_positional(vm, 0..=MANY)?;
    new_with_sources(vm, types::ZIP, &[], iterables)
}

fn next_zipped(vm: &mut Vm, this: Value) -> Res {
    let mut items = Arguments::new();
    if next_of_each(vm, this, 2, &mut items)? { vm.new_tuple(&items) } else { Ok(Value::DONE) }
}

fn new_reversed(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let sequence = args.only_positional(vm, 1..=1)?[0];
    if let Some(method) = vm.find_attribute(sequence, q!(__reversed__))? {
        return vm.begin_call_attribute(method, &[]);
    }
    let len = vm.len(sequence)?;
    vm.new_object([types::REVERSED, sequence, Value(len as u32)])
}

fn next_from_end(vm: &mut Vm, this: Value) -> Res {
    let Some(index) = vm.mem.word(this, 2).checked_sub(1) else { return Ok(Value::DONE) };
    vm.mem.set_word(this, 2, index);
    let index = vm.new_int(index.into())?;
    vm.begin_item(vm.mem.field(this, 1), index)
}
