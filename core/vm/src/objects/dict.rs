//! `dict` and `OrderedDict`, and the views of their keys, values and items.

use ferrule_compiler::bytecode::BinaryOp;

use super::sequence;
use super::table::{Map, flag, map};
use crate::native::{Args, MANY, Member};
use crate::protocol::{Style, Unary};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// What a view or an iterator gives of each entry.
pub(super) const KEYS: Value = Value::small(0);
pub(super) const VALUES: Value = Value::small(1);
const ITEMS: Value = Value::small(2);

pub(crate) const DICT: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    unary: Some(|vm, op, dict| sequence::sized(op, map(dict).len(vm))),
    binary: Some(binary),
    in_place: Some(|vm, op, dict, other| match op {
        BinaryOp::Or => update(vm, Args::of(&[dict, other])).map(|_| dict),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }),
    item: Some(item),
    set_item: Some(|vm, dict, key, value| set_item(vm, dict, key, value).map(|_| true)),
    iter: Some(|_, dict| [types::DICT_ITERATOR, dict, Value(0), KEYS]),
    members: &[&[
        Member::function(q!(clear), 1..=1, |vm, args| {
            changeable(vm, args[0])?.clear(vm);
            Ok(Value::NONE)
        }),
        Member::function(q!(copy), 1..=1, |vm, args| copy(vm, args[0])),
        Member::function(q!(fromkeys), 2..=3, from_keys).class_method(),
        Member::function(q!(get), 2..=3, |vm, args| {
            Ok(map(args[0]).get(vm, args[1])?.unwrap_or(default(args)))
        }),
        Member::function(q!(items), 1..=1, |vm, args| vm.new_object([types::DICT_VIEW, args[0], ITEMS])),
        Member::function(q!(keys), 1..=1, |vm, args| vm.new_object([types::DICT_VIEW, args[0], KEYS])),
        Member::function(q!(pop), 2..=3, pop),
        Member::function(q!(popitem), 1..=1, pop_item),
        Member::function(q!(setdefault), 2..=3, set_default),
        Member::keywords(q!(update), 1..=MANY, update),
        Member::function(q!(values), 1..=1, |vm, args| vm.new_object([types::DICT_VIEW, args[0], VALUES])),
        Member::function(q!(__getitem__), 2..=2, |vm, args| item(vm, args[0], args[1])),
        Member::function(q!(__setitem__), 3..=3, |vm, args| set_item(vm, args[0], args[1], args[2])),
        Member::function(q!(__delitem__), 2..=2, |vm, args| set_item(vm, args[0], args[1], Value::NULL)),
    ]],
    ..TypeDef::named(q!(dict))
};

pub(crate) const ORDERED_DICT: TypeDef = TypeDef { name: q!(OrderedDict), base: types::DICT, ..DICT };

/// The dict, and what it gives of each entry.
pub(crate) const VIEW: TypeDef = TypeDef {
    print: Some(print_view),
    unary: Some(|vm, op, view| match (op, vm.mem.field(view, 2)) {
        (Unary::Hash, VALUES) => Ok(Value::small(view.0 as i32)),
        _ => sequence::sized(op, map(vm.mem.field(view, 1)).len(vm)),
    }),
    binary: Some(|vm, op, view, key| match (op, vm.mem.field(view, 2)) {
        (BinaryOp::In, KEYS) => binary(vm, op, vm.mem.field(view, 1), key),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }),
    iter: Some(|vm, view| [types::DICT_ITERATOR, vm.mem.field(view, 1), Value(0), vm.mem.field(view, 2)]),
    ..TypeDef::named(q!(dict_view))
};

/// The dict, the next place in its table, and what it gives of each entry.
pub(crate) const ITERATOR: TypeDef = TypeDef { next: Some(next), ..TypeDef::named(q!(iterator)) };

#[inline]
fn changeable(vm: &mut Vm, dict: Value) -> Res<Map> {
    if map(dict).has(vm, flag::FIXED) { Err(vm.bare_error(types::TYPE_ERROR)) } else { Ok(map(dict)) }
}

/// The optional last argument of `get` and its like.
fn default(args: &[Value]) -> Value {
    args.get(2).copied().unwrap_or(Value::NONE)
}

/// Whether all entries pass `test`, which gets each key and value and may change the dict.
fn all_entries(
    vm: &mut Vm,
    dict: Value,
    mut test: impl FnMut(&mut Vm, Value, Value) -> Res<bool>,
) -> Res<bool> {
    let mut place = 0;
    while let Some(entry) = map(dict).next_entry(vm, &mut place) {
        vm.tick()?;
        let (key, value) = (entry.key(vm), entry.value(vm));
        let passes = vm.scoped(|vm| {
            vm.keep(key);
            vm.keep(value);
            test(vm, key, value)
        })?;
        if !passes {
            return Ok(false);
        }
    }
    Ok(true)
}

fn construct(vm: &mut Vm, of_type: Value, args: Args<'_>) -> Res {
    let dict = Map::new(vm, of_type, 0)?;
    if of_type == types::ORDERED_DICT {
        dict.add_flag(vm, flag::ORDERED);
    }
    fill(vm, dict, args).map(|()| dict.0)
}

fn update(vm: &mut Vm, args: Args<'_>) -> Res {
    let dict = changeable(vm, args.positional[0])?;
    fill(vm, dict, args.skip(1)).map(|()| Value::NONE)
}

fn fill(vm: &mut Vm, dict: Map, args: Args<'_>) -> Res<()> {
    match *args.positional {
        [] => {}
        [source] if source == dict.0 => {}
        [source] if vm.is_dict(source) => {
            all_entries(vm, source, |vm, key, value| dict.set(vm, key, value).map(|()| true))?;
        }
        [source] => vm.consume(source, |vm, pair| {
            let pair = vm.new_iterator(pair)?;
            match [vm.next(pair)?, vm.next(pair)?, vm.next(pair)?] {
                [Some(key), Some(value), None] => dict.set(vm, key, value),
                _ => Err(vm.value_error("dict update sequence has wrong length")),
            }
        })?,
        // The board counts the dict among the arguments.
        _ => Args::of(&[&[dict.0], args.positional].concat()).check_count(vm, 1..=2)?,
    }
    args.keywords.iter().try_for_each(|&[key, value]| dict.set(vm, key, value))
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, dict: Value, _: Style) -> Res<()> {
    let (open, close) = if vm.is_object(dict, types::DICT) { ("{", "}") } else { ("OrderedDict({", "})") };
    out.extend_from_slice(open.as_bytes());
    let mut separator = "";
    all_entries(vm, dict, |vm, key, value| {
        out.extend_from_slice(std::mem::replace(&mut separator, ", ").as_bytes());
        vm.print(out, key, Style::Repr)?;
        out.extend_from_slice(b": ");
        vm.print(out, value, Style::Repr).map(|()| true)
    })?;
    out.extend_from_slice(close.as_bytes());
    Ok(())
}

fn print_view(vm: &mut Vm, out: &mut Vec<u8>, view: Value, _: Style) -> Res<()> {
    let open = match vm.mem.field(view, 2) {
        KEYS => "dict_keys([",
        VALUES => "dict_values([",
        _ => "dict_items([",
    };
    sequence::print(vm, out, open, view, "])")
}

fn binary(vm: &mut Vm, op: BinaryOp, dict: Value, other: Value) -> Res {
    match op {
        BinaryOp::In => Ok(map(dict).find(vm, other)?.is_some().into()),
        BinaryOp::Equal if vm.type_of(other) == vm.type_of(dict) => equal(vm, dict, other).map(Value::from),
        BinaryOp::Or => {
            let merged = copy(vm, dict)?;
            fill(vm, map(merged), Args::of(&[other])).map(|()| merged)
        }
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

fn equal(vm: &mut Vm, dict: Value, other: Value) -> Res<bool> {
    if map(dict).len(vm) != map(other).len(vm) {
        return Ok(false);
    }
    let (in_order, mut place) = (vm.is_object(dict, types::ORDERED_DICT), 0);
    all_entries(vm, dict, |vm, key, value| {
        let entry =
            if in_order { map(other).next_entry(vm, &mut place) } else { map(other).find(vm, key)? };
        let Some(entry) = entry else { return Ok(false) };
        let other_value = vm.keep(entry.value(vm));
        Ok((!in_order || vm.equal(key, entry.key(vm))?) && vm.equal(value, other_value)?)
    })
}

fn item(vm: &mut Vm, dict: Value, key: Value) -> Res {
    map(dict).get(vm, key)?.ok_or_else(|| vm.error_with(types::KEY_ERROR, key))
}

fn set_item(vm: &mut Vm, dict: Value, key: Value, value: Value) -> Res {
    match value {
        Value::NULL => _ = pop(vm, &[dict, key])?,
        _ => changeable(vm, dict)?.set(vm, key, value)?,
    }
    Ok(Value::NONE)
}

fn copy(vm: &mut Vm, dict: Value) -> Res {
    Ok(map(dict).copy(vm, vm.type_of(dict))?.0)
}

/// Gives a plain dict, whichever class it is called on.
fn from_keys(vm: &mut Vm, args: &[Value]) -> Res {
    let keys = vm.new_iterator(args[1])?;
    let capacity = vm.try_len(args[1])?.unwrap_or(0);
    let dict = vm.new_dict(capacity)?;
    vm.drain(keys, |vm, key| map(dict).set(vm, key, default(args))).map(|()| dict)
}

fn pop(vm: &mut Vm, args: &[Value]) -> Res {
    let value = changeable(vm, args[0])?.remove(vm, args[1])?;
    value.or(args.get(2).copied()).ok_or_else(|| vm.error_with(types::KEY_ERROR, args[1]))
}

fn pop_item(vm: &mut Vm, args: &[Value]) -> Res {
    let dict = changeable(vm, args[0])?;
    let mut place = if dict.has(vm, flag::ORDERED) { dict.len(vm).saturating_sub(1) } else { 0 };
    let Some(entry) = dict.next_entry(vm, &mut place) else {
        return Err(vm.error(types::KEY_ERROR, "popitem(): dictionary is empty"));
    };
    let pair = vm.new_pair(entry.key(vm), entry.value(vm))?;
    dict.remove_entry(vm, entry);
    Ok(pair)
}

fn set_default(vm: &mut Vm, args: &[Value]) -> Res {
    let entry = changeable(vm, args[0])?.insert(vm, args[1])?;
    if entry.value(vm) == Value::NULL {
        entry.set_value(vm, default(args));
    }
    Ok(entry.value(vm))
}

fn next(vm: &mut Vm, iterator: Value) -> Res {
    let Some(entry) = map(vm.mem.field(iterator, 1)).step(vm, iterator) else { return Ok(Value::DONE) };
    match vm.mem.field(iterator, 3) {
        KEYS => Ok(entry.key(vm)),
        VALUES => Ok(entry.value(vm)),
        _ => vm.new_pair(entry.key(vm), entry.value(vm)),
    }
}

impl Vm {
    pub(crate) fn new_dict(&mut self, capacity: usize) -> Res {
        Ok(Map::new(self, types::DICT, capacity)?.0)
    }

    pub(crate) fn is_dict(&self, value: Value) -> bool {
        matches!(self.type_of(value), types::DICT | types::ORDERED_DICT)
    }
}
