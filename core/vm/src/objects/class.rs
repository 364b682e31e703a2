//! `type`: making classes, and searching them and their bases.

use std::io::Write;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::table::{self, Entry};
use crate::native::Args;
use crate::protocol::{Attribute, Style};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef, field, flag};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const TYPE: TypeDef = TypeDef {
    construct: Some(construct),
    call: Some(call),
    print: Some(print),
    attribute: Some(attribute),
    set_attribute: Some(set_attribute),
    ..TypeDef::named(q!("type"))
};

/// The size of a class on the board.
const CLASS_BYTES: usize = 64;
/// Ends the search of a tangle of diamonds, which has exponentially many paths.
const MAX_ANCESTORS: usize = 1 << 16;

/// Where a name was found among a class and its bases.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookup {
    /// The first that a class, rather than a built-in type, has.
    pub(crate) entry: Option<Entry>,
    /// Whether the built-in base comes before that.
    pub(crate) native_first: bool,
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    match *args.only_positional(vm, 1..=3)? {
        [value] => Ok(vm.shown_type(value)),
        [name, bases, members] => {
            let name = vm.to_name(name)?;
            vm.new_class(name, bases, members)
        }
        _ => Err(vm.type_error("type takes 1 or 3 arguments")),
    }
}

fn call(vm: &mut Vm, class: Value, args: Args<'_>) -> Res {
    match vm.slots(class).construct {
        Some(construct) => construct(vm, class, args),
        None => {
            Err(vm.type_error(format!("can't create '{}' instances", vm.qstr_text(vm.name_of_type(class)))))
        }
    }
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, class: Value, _: Style) -> Res<()> {
    _ = write!(out, "<class '{}'>", vm.qstr_text(vm.name_of_type(class)));
    Ok(())
}

fn attribute(vm: &mut Vm, class: Value, name: Qstr) -> Res<Option<Attribute>> {
    let value = match name {
        q!(__name__) => vm.name_of_type(class).into(),
        q!(__dict__) => {
            let members = vm.members_of(class)?;
            if table::map(members).has(vm, table::flag::FIXED) {
                members
            } else {
                vm.read_only_copy(members)?
            }
        }
        q!(__bases__) => match vm.mem.field(class, field::BASES) {
            _ if class == types::OBJECT => vm.rom.empty_tuple,
            bases if vm.is_object(bases, types::TUPLE) => bases,
            base => vm.new_tuple(&[base.present().unwrap_or(types::OBJECT)])?,
        },
        _ => return vm.class_attribute(class, name),
    };
    Ok(Some(value.into()))
}

fn set_attribute(vm: &mut Vm, class: Value, name: Qstr, value: Value) -> Res<bool> {
    let members = table::map(vm.mem.field(class, field::MEMBERS));
    if !vm.has_flag(class, flag::CLASS) || members.has(vm, table::flag::FIXED) {
        return Ok(false);
    }
    if value == Value::NULL {
        return Ok(members.remove(vm, name.into())?.is_some());
    }
    if !vm.has_flag(class, flag::ACCESSORS) && vm.is_accessor(name.into(), value) {
        if vm.has_flag(class, flag::SUBCLASSED) {
            return Err(
                vm.error(types::ATTRIBUTE_ERROR, "can't add special method to already-subclassed class")
            );
        }
        vm.add_type_flag(class, flag::ACCESSORS);
        vm.forget_lookups();
    }
    members.set(vm, name.into(), value)?;
    Ok(true)
}

/// `__build_class__(body, name, *bases)`.
pub(crate) fn build(vm: &mut Vm, args: &[Value]) -> Res {
    let members = vm.new_dict(0)?;
    let bases = vm.new_tuple(&args[2..])?;
    let started = vm.begin_with_locals(args[0], members);
    vm.and_then(started, [args[1], bases, members], |vm, cell, parts| {
        let meta = vm.one_of(parts[1], 0).map_or(types::TYPE, |base| vm.type_of(base));
        let class = vm.call(meta, &parts)?;
        if vm.is_object(cell, types::CELL) {
            vm.mem.set_field(cell, 1, class);
        }
        Ok(class)
    })
}

impl Vm {
    /// The items of a tuple one by one, or any other value once.
    #[inline]
    pub(crate) fn one_of(&self, choices: Value, place: u32) -> Option<Value> {
        if self.is_object(choices, types::TUPLE) {
            super::tuple::items(self, choices).get(self, place)
        } else {
            choices.present().filter(|_| place == 0)
        }
    }

    /// Visits `first`, a type or a tuple of them, and their bases: depth first, left to right, without `object`.
    #[inline]
    pub(crate) fn search_types<T>(
        &self,
        first: Value,
        mut visit: impl FnMut(Value) -> ControlFlow<T>,
    ) -> Option<T> {
        let mut waiting = SmallVec::<[Value; 8]>::new();
        let mut next = first;
        for _ in 0..MAX_ANCESTORS {
            next = if next != types::OBJECT && self.is_object(next, types::TYPE) {
                if let ControlFlow::Break(found) = visit(next) {
                    return Some(found);
                }
                self.mem.field(next, field::BASES)
            } else {
                if self.is_object(next, types::TUPLE) {
                    let bases = super::tuple::items(self, next).values(self);
                    waiting.extend(bases.iter().take(MAX_ANCESTORS - waiting.len()).rev().copied());
                }
                waiting.pop()?
            };
        }
        None
    }

    #[inline]
    pub(crate) fn is_subclass(&self, class: Value, base: Value) -> bool {
        let is_base =
            |ancestor| if ancestor == base { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        class == base || base == types::OBJECT || self.search_types(class, is_base).is_some()
    }

    #[inline]
    pub(crate) fn is_instance(&self, value: Value, class: Value) -> bool {
        self.is_subclass(self.type_of(value), class)
    }

    /// Searches `first`, a type or a tuple of them, with no cache.
    pub(crate) fn search_members(&self, first: Value, name: Qstr) -> Lookup {
        let mut native_first = false;
        let entry = self.search_types(first, |class| {
            if !self.has_flag(class, flag::CLASS) {
                native_first = true;
                return ControlFlow::Continue(());
            }
            let members = table::map(self.mem.field(class, field::MEMBERS));
            members.find_name(self, name).map_or(ControlFlow::Continue(()), ControlFlow::Break)
        });
        Lookup { entry, native_first }
    }

    /// An attribute that a type, or one of its bases, has.
    pub(crate) fn class_attribute(&mut self, class: Value, name: Qstr) -> Res<Option<Attribute>> {
        if !self.has_flag(class, flag::CLASS) {
            return self.built_in_attribute(self.mem.field(class, field::SLOTS), name, Value::NULL, class);
        }
        let lookup = self.lookup(class, name);
        if lookup.native_first {
            let built_in = self.mem.field(self.mem.field(class, field::NATIVE_BASE), field::SLOTS);
            if let found @ Some(_) = self.built_in_attribute(built_in, name, Value::NULL, class)? {
                return Ok(found);
            }
        }
        Ok(lookup.entry.map(|entry| self.bind(entry.value(self), Value::NULL, class)))
    }

    /// A copy of a dict, or of an instance's attributes, as `__dict__` gives it.
    pub(crate) fn read_only_copy(&mut self, owner: Value) -> Res {
        let of_type =
            if self.is_object(owner, types::ORDERED_DICT) { types::ORDERED_DICT } else { types::DICT };
        let copy = table::map(owner).copy(self, of_type)?;
        copy.add_flag(self, table::flag::FIXED);
        Ok(copy.0)
    }

    fn add_type_flag(&mut self, class: Value, flag: u32) {
        self.mem.set_word(class, field::FLAGS, self.mem.word(class, field::FLAGS) | flag);
    }

    /// Whether a class member takes part in reading or changing its instances' attributes.
    fn is_accessor(&mut self, name: Value, member: Value) -> bool {
        matches!(name.as_qstr(), Some(q!(__setattr__) | q!(__delattr__)))
            || self.is_object(member, types::PROPERTY)
            || matches!(self.slots_of(member).name, q!(instance) | q!("type") | q!(module))
                && [q!(__get__), q!(__set__), q!(__delete__)]
                    .into_iter()
                    .any(|method| matches!(self.find_attribute(member, method), Ok(Some(_))))
    }

    fn new_class(&mut self, name: Qstr, bases: Value, members: Value) -> Res {
        if !self.is_object(bases, types::TUPLE) || !self.is_dict(members) {
            return Err(self.bare_error(types::TYPE_ERROR));
        }
        let parents = self.collect_items(bases)?;
        let (mut flags, mut native_bases) = (flag::CLASS, Vec::new());
        for &parent in &parents {
            if !self.is_object(parent, types::TYPE) {
                self.check_simulated(parent)?;
                return Err(self.bare_error(types::TYPE_ERROR));
            }
            if self.slots(parent).construct.is_none() {
                let name = self.qstr_text(self.name_of_type(parent));
                return Err(self.type_error(format!("type '{name}' isn't an acceptable base type")));
            }
            flags |= self.mem.word(parent, field::FLAGS) & (flag::ACCESSORS | flag::EXCEPTION);
            if self.has_flag(parent, flag::CLASS) {
                self.add_type_flag(parent, flag::SUBCLASSED);
                native_bases.extend(self.mem.field(parent, field::NATIVE_BASE).present());
            } else if parent != types::OBJECT {
                native_bases.push(parent);
            }
        }
        if native_bases.len() > 1 {
            return Err(self.type_error("multiple bases have instance lay-out conflict"));
        }
        let bases = if parents.len() > 1 { bases } else { parents.first().copied().unwrap_or_default() };
        let native_base = native_bases.pop().unwrap_or_default();
        let class = Value(self.alloc(CLASS_BYTES)?);
        self.mem.write(
            class.0,
            [types::TYPE, Value(flags), name.into(), types::INSTANCE, members, bases, native_base],
        );
        table::map(members).add_flag(self, table::flag::WATCHED | table::flag::HOLDS_METHODS);
        // A class that was collected may have had this address.
        self.forget_lookups();
        self.adopt_members(class, table::map(members))?;
        Ok(class)
    }

    fn adopt_members(&mut self, class: Value, members: table::Map) -> Res<()> {
        let mut to_name = Vec::new();
        let mut place = 0;
        while let Some(entry) = members.next_entry(self, &mut place) {
            let (name, member) = (self.keep(entry.key(self)), self.keep(entry.value(self)));
            if name == q!(__new__).into() && self.is_object(member, types::FUNCTION) {
                let wrapped = self.new_object([types::STATIC_METHOD, member])?;
                entry.set_value(self, wrapped);
            }
            if self.is_accessor(name, member) {
                self.add_type_flag(class, flag::ACCESSORS);
            }
            let set_name = self.find_attribute(member, q!(__set_name__))?;
            to_name.extend(
                set_name.filter(|method| method.receiver != Value::NULL).map(|method| (method, name)),
            );
        }
        to_name
            .into_iter()
            .try_for_each(|(method, name)| self.call_attribute(method, &[class, name]).map(drop))
    }
}
