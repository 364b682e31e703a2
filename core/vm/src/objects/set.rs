//! `set` and `frozenset`.

use ferrule_compiler::bytecode::BinaryOp;

use super::sequence;
use super::table::{Keys, keys};
use crate::native::{Args, MANY, Member};
use crate::protocol::{Style, Unary};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const SET: TypeDef = TypeDef {
    name: q!(set),
    in_place: Some(in_place),
    members: &[CHANGING_METHODS, READING_METHODS],
    ..FROZENSET
};

pub(crate) const FROZENSET: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    unary: Some(unary),
    binary: Some(binary),
    iter: Some(|_, set| [types::SET_ITERATOR, set, Value(0), Value::NULL]),
    members: &[READING_METHODS],
    ..TypeDef::named(q!(frozenset))
};

/// The set, and the next place in its table.
pub(crate) const ITERATOR: TypeDef = TypeDef {
    next: Some(|vm, iterator| {
        let entry = keys(vm.mem.field(iterator, 1)).step(vm, iterator);
        Ok(entry.map_or(Value::DONE, |entry| entry.key(vm)))
    }),
    ..TypeDef::named(q!(iterator))
};

const READING_METHODS: &[Member] = &[
    Member::function(q!(copy), 1..=1, |vm, args| changed_copy(vm, args[0], &[], add_all)),
    Member::function(q!(difference), 1..=MANY, |vm, args| changed_copy(vm, args[0], &args[1..], remove_all)),
    Member::function(q!(intersection), 2..=2, |vm, args| intersection(vm, args[0], args[1])),
    Member::function(q!(isdisjoint), 2..=2, |vm, args| {
        Ok((!vm.any_item(args[1], |vm, item| contains(vm, args[0], item))?).into())
    }),
    Member::function(q!(issubset), 2..=2, |vm, args| is_subset(vm, args[0], args[1]).map(Value::from)),
    Member::function(q!(issuperset), 2..=2, |vm, args| is_subset(vm, args[1], args[0]).map(Value::from)),
    Member::function(q!(symmetric_difference), 2..=2, |vm, args| {
        changed_copy(vm, args[0], &args[1..], toggle_all)
    }),
    Member::function(q!(union), 2..=2, |vm, args| changed_copy(vm, args[0], &args[1..], add_all)),
    Member::function(q!(__contains__), 2..=2, |vm, args| contains(vm, args[0], args[1]).map(Value::from)),
];

const CHANGING_METHODS: &[Member] = &[
    Member::function(q!(add), 2..=2, |vm, args| keys(args[0]).insert(vm, args[1]).map(|_| Value::NONE)),
    Member::function(q!(clear), 1..=1, |vm, args| {
        keys(args[0]).clear(vm);
        Ok(Value::NONE)
    }),
    Member::function(q!(discard), 2..=2, |vm, args| discard(vm, args[0], args[1]).map(|_| Value::NONE)),
    Member::function(q!(difference_update), 1..=MANY, |vm, args| change(vm, args[0], &args[1..], remove_all)),
    Member::function(q!(intersection_update), 2..=2, |vm, args| change(vm, args[0], &args[1..], keep_only)),
    Member::function(q!(pop), 1..=1, pop),
    Member::function(q!(remove), 2..=2, |vm, args| match discard(vm, args[0], args[1])? {
        true => Ok(Value::NONE),
        false => Err(vm.error_with(types::KEY_ERROR, args[1])),
    }),
    Member::function(q!(symmetric_difference_update), 2..=2, |vm, args| {
        change(vm, args[0], &args[1..], toggle_all)
    }),
    Member::function(q!(update), 1..=MANY, |vm, args| change(vm, args[0], &args[1..], add_all)),
];

/// Changes a set by the items of an iterable.
type Change = fn(&mut Vm, Value, Value) -> Res<()>;

fn is_set(vm: &Vm, value: Value) -> bool {
    matches!(vm.type_of(value), types::SET | types::FROZENSET)
}

fn construct(vm: &mut Vm, of_type: Value, args: Args<'_>) -> Res {
    let sources = args.only_positional(vm, 0..=1)?;
    let set = Keys::new(vm, of_type, 0)?.0;
    change(vm, set, sources, add_all).map(|_| set)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, set: Value, _: Style) -> Res<()> {
    let (open, close) = match (vm.is_object(set, types::SET), keys(set).len(vm)) {
        (true, 0) => ("set(", ")"),
        (true, _) => ("{", "}"),
        (false, 0) => ("frozenset(", ")"),
        (false, _) => ("frozenset({", "})"),
    };
    sequence::print(vm, out, open, set, close)
}

fn unary(vm: &mut Vm, op: Unary, set: Value) -> Res {
    if op != Unary::Hash || !vm.is_object(set, types::FROZENSET) {
        return sequence::sized(op, keys(set).len(vm));
    }
    let mut hash = types::FROZENSET.0 as i32;
    vm.for_each(set, |vm, item| vm.hash(item).map(|part| hash = hash.wrapping_add(part)))?;
    Ok(Value::small(hash))
}

fn change_of(op: BinaryOp) -> Option<Change> {
    Some(match op {
        BinaryOp::Or => add_all,
        BinaryOp::Xor => toggle_all,
        BinaryOp::And => keep_only,
        BinaryOp::Subtract => remove_all,
        _ => return None,
    })
}

fn binary(vm: &mut Vm, op: BinaryOp, set: Value, other: Value) -> Res {
    if op == BinaryOp::In {
        return contains(vm, set, other).map(Value::from);
    }
    if !is_set(vm, other) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    let same_len = keys(set).len(vm) == keys(other).len(vm);
    Ok(Value::from(match op {
        BinaryOp::Equal => same_len && is_subset(vm, set, other)?,
        BinaryOp::Less => !same_len && is_subset(vm, set, other)?,
        BinaryOp::More => !same_len && is_subset(vm, other, set)?,
        BinaryOp::LessEqual => is_subset(vm, set, other)?,
        BinaryOp::MoreEqual => is_subset(vm, other, set)?,
        BinaryOp::And => return intersection(vm, set, other),
        _ => {
            return change_of(op)
                .map_or(Ok(Value::NOT_IMPLEMENTED), |by| changed_copy(vm, set, &[other], by));
        }
    }))
}

fn in_place(vm: &mut Vm, op: BinaryOp, set: Value, other: Value) -> Res {
    match change_of(op) {
        Some(by) if is_set(vm, other) => by(vm, set, other).map(|()| set),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

#[inline]
fn contains(vm: &mut Vm, set: Value, item: Value) -> Res<bool> {
    Ok(keys(set).find(vm, item)?.is_some())
}

/// Whether the item was there.
fn discard(vm: &mut Vm, set: Value, item: Value) -> Res<bool> {
    Ok(keys(set).find(vm, item)?.map(|entry| keys(set).remove_entry(vm, entry)).is_some())
}

fn pop(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(entry) = keys(args[0]).next_entry(vm, &mut 0) else {
        return Err(vm.error(types::KEY_ERROR, "pop from an empty set"));
    };
    let item = entry.key(vm);
    keys(args[0]).remove_entry(vm, entry);
    Ok(item)
}

fn change(vm: &mut Vm, set: Value, sources: &[Value], by: Change) -> Res {
    sources.iter().try_for_each(|&source| by(vm, set, source)).map(|()| Value::NONE)
}

fn changed_copy(vm: &mut Vm, set: Value, sources: &[Value], by: Change) -> Res {
    let copy = keys(set).copy(vm, vm.type_of(set))?.0;
    change(vm, copy, sources, by).map(|_| copy)
}

fn add_all(vm: &mut Vm, set: Value, source: Value) -> Res<()> {
    vm.consume(source, |vm, item| keys(set).insert(vm, item).map(drop))
}

fn remove_all(vm: &mut Vm, set: Value, source: Value) -> Res<()> {
    if set == source {
        keys(set).clear(vm);
        return Ok(());
    }
    vm.consume(source, |vm, item| discard(vm, set, item).map(drop))
}

fn toggle_all(vm: &mut Vm, set: Value, source: Value) -> Res<()> {
    vm.consume(
        source,
        |vm, item| if discard(vm, set, item)? { Ok(()) } else { keys(set).insert(vm, item).map(drop) },
    )
}

fn keep_only(vm: &mut Vm, set: Value, source: Value) -> Res<()> {
    if set != source {
        let common = intersection(vm, set, source)?;
        keys(set).take_entries(vm, keys(common));
    }
    Ok(())
}

/// On the board this is a `set` even for two different frozen sets.
fn intersection(vm: &mut Vm, set: Value, source: Value) -> Res {
    if set == source {
        return changed_copy(vm, set, &[], add_all);
    }
    let common = Keys::new(vm, types::SET, 0)?;
    vm.consume(
        source,
        |vm, item| if contains(vm, set, item)? { common.insert(vm, item).map(drop) } else { Ok(()) },
    )?;
    Ok(common.0)
}

/// Either may be any iterable.
fn is_subset(vm: &mut Vm, part: Value, whole: Value) -> Res<bool> {
    let as_set = |vm: &mut Vm, value| {
        if is_set(vm, value) { Ok(value) } else { construct(vm, types::SET, Args::of(&[value])) }
    };
    let sets = [as_set(vm, part)?, as_set(vm, whole)?];
    let lacks_one = vm.any_item(sets[0], |vm, item| Ok(!contains(vm, sets[1], item)?))?;
    for made in sets.into_iter().filter(|&set| set != part && set != whole) {
        keys(made).clear(vm);
    }
    Ok(!lacks_one)
}

impl Vm {
    /// What a set display makes.
    pub(crate) fn new_set(&mut self, values: &[Value]) -> Res {
        let set = Keys::new(self, types::SET, values.len())?;
        values.iter().try_for_each(|&value| set.insert(self, value).map(drop))?;
        Ok(set.0)
    }
}
