//! `collections.deque`: a ring with one place more than it can hold items.

use super::sequence;
use crate::native::{Args, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const PLACES: u8 = 1;
/// The place of the first item.
const FRONT: u8 = 2;
/// The place after the last item.
const BACK: u8 = 3;
const ITEMS: u8 = 4;
const FLAGS: u8 = 5;
/// The flag that makes a full deque raise, rather than drop an item from its other end.
const REFUSES_OVERFLOW: u32 = 1;

pub(crate) const DEQUE: TypeDef = TypeDef {
    construct: Some(construct),
    unary: Some(|vm, op, deque| sequence::sized(op, Ring::of(vm, deque).len())),
    item: Some(|vm, deque, index| {
        let place = place_of(vm, deque, index)?;
        Ok(Ring::of(vm, deque).get(vm, place))
    }),
    set_item: Some(set_item),
    iter: Some(|vm, deque| [types::DEQUE_ITERATOR, deque, vm.mem.field(deque, FRONT), Value::NULL]),
    members: &[&[
        Member::function(q!(append), 2..=2, |vm, args| append(vm, args[0], args[1]).map(|()| Value::NONE)),
        Member::function(q!(appendleft), 2..=2, append_left),
        Member::function(q!(extend), 2..=2, |vm, args| extend(vm, args[0], args[1]).map(|()| Value::NONE)),
        Member::function(q!(pop), 1..=1, |vm, args| {
            let ring = Ring::of(vm, args[0]);
            take(vm, args[0], ring.before(ring.back), BACK, ring.before(ring.back))
        }),
        Member::function(q!(popleft), 1..=1, |vm, args| {
            let ring = Ring::of(vm, args[0]);
            take(vm, args[0], ring.front, FRONT, ring.after(ring.front))
        }),
    ]],
    ..TypeDef::named(q!(deque))
};

/// The deque, and the next place.
pub(crate) const ITERATOR: TypeDef = TypeDef { next: Some(next), ..TypeDef::named(q!(iterator)) };

#[derive(Clone, Copy)]
struct Ring {
    places: u32,
    front: u32,
    back: u32,
    items: u32,
}

impl Ring {
    fn of(vm: &Vm, deque: Value) -> Self {
        let [places, front, back, items] =
            [PLACES, FRONT, BACK, ITEMS].map(|field| vm.mem.word(deque, field));
        Self { places, front, back, items }
    }

    fn len(self) -> u32 {
        self.back.wrapping_sub(self.front).wrapping_add(if self.back < self.front { self.places } else { 0 })
    }

    fn after(self, place: u32) -> u32 {
        Some(place.wrapping_add(1)).filter(|&next| next < self.places).unwrap_or(0)
    }

    fn before(self, place: u32) -> u32 {
        (if place == 0 { self.places } else { place }).wrapping_sub(1)
    }

    /// An iterator that the deque has overtaken can reach an empty place.
    fn get(self, vm: &Vm, place: u32) -> Value {
        vm.mem.item(self.items, place).present().unwrap_or(Value::NONE)
    }
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 2..=3)?;
    let Ok(limit) = u32::try_from(vm.to_int(args[1])?) else { return Err(vm.bare_error(types::VALUE_ERROR)) };
    let flags = args.get(2).map_or(Ok(0), |&flags| vm.to_int(flags))?;
    let deque = vm.new_object([
        types::DEQUE,
        Value(limit + 1),
        Value(0),
        Value(0),
        Value::NULL,
        Value(flags as u32),
    ])?;
    let items = vm.alloc((limit as usize + 1) * 4)?;
    vm.mem.set_word(deque, ITEMS, items);
    extend(vm, deque, args[0]).map(|()| deque)
}

fn place_of(vm: &mut Vm, deque: Value, index: Value) -> Res<u32> {
    let ring = Ring::of(vm, deque);
    let place = ring.front.wrapping_add(vm.to_index(types::DEQUE, ring.len() as usize, index)? as u32);
    Ok(place.checked_sub(ring.places).unwrap_or(place))
}

fn set_item(vm: &mut Vm, deque: Value, index: Value, value: Value) -> Res<bool> {
    if value != Value::NULL {
        let place = place_of(vm, deque, index)?;
        vm.mem.set_item(vm.mem.word(deque, ITEMS), place, value);
    }
    Ok(value != Value::NULL)
}

/// If the ring is full, moves one `end` to `place`, which drops the item there.
fn make_room(vm: &mut Vm, deque: Value, ring: Ring, end: u8, place: u32) -> Res<()> {
    if ring.after(ring.back) != ring.front {
        return Ok(());
    }
    if vm.mem.word(deque, FLAGS) & REFUSES_OVERFLOW != 0 {
        return Err(vm.error(types::INDEX_ERROR, "full"));
    }
    vm.mem.set_word(deque, end, place);
    Ok(())
}

fn append(vm: &mut Vm, deque: Value, item: Value) -> Res<()> {
    let ring = Ring::of(vm, deque);
    make_room(vm, deque, ring, FRONT, ring.after(ring.front))?;
    vm.mem.set_item(ring.items, ring.back, item);
    vm.mem.set_word(deque, BACK, ring.after(ring.back));
    Ok(())
}

fn append_left(vm: &mut Vm, args: &[Value]) -> Res {
    let ring = Ring::of(vm, args[0]);
    make_room(vm, args[0], ring, BACK, ring.before(ring.back))?;
    vm.mem.set_item(ring.items, ring.before(ring.front), args[1]);
    vm.mem.set_word(args[0], FRONT, ring.before(ring.front));
    Ok(Value::NONE)
}

fn extend(vm: &mut Vm, deque: Value, iterable: Value) -> Res<()> {
    vm.for_each(iterable, |vm, item| append(vm, deque, item))
}

/// Removes the item at `place`, and moves that `end` to `new_end`.
fn take(vm: &mut Vm, deque: Value, place: u32, end: u8, new_end: u32) -> Res {
    let ring = Ring::of(vm, deque);
    if ring.front == ring.back {
        return Err(vm.error(types::INDEX_ERROR, "empty"));
    }
    let item = ring.get(vm, place);
    vm.mem.set_item(ring.items, place, Value::NULL);
    vm.mem.set_word(deque, end, new_end);
    Ok(item)
}

fn next(vm: &mut Vm, iterator: Value) -> Res {
    let (ring, place) = (Ring::of(vm, vm.mem.field(iterator, 1)), vm.mem.word(iterator, 2));
    if place == ring.back {
        return Ok(Value::DONE);
    }
    vm.mem.set_word(iterator, 2, ring.after(place));
    Ok(ring.get(vm, place))
}
