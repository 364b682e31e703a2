//! Instances of classes, and `object`. An instance is a table of attributes, followed by its
//! built-in part if its class derives from a built-in type.

use super::class::Lookup;
use super::table;
use crate::native::{Args, MANY, Member, Native};
use crate::protocol::Attribute;
use crate::qstr::Qstr;
use crate::types::{self, TypeDef, field, flag};
use crate::value::{Res, Value};
use crate::vm::Vm;

const NATIVE_PART: u8 = 4;
/// What the board's C stack holds between a class being called and its `__init__`.
pub(crate) const CONSTRUCTOR_STACK_BYTES: u32 = 128;

/// The slots that all classes share.
pub(crate) const INSTANCE: TypeDef =
    TypeDef { construct: Some(construct), attribute: Some(attribute), ..TypeDef::named(q!(instance)) };

pub(crate) const OBJECT: TypeDef = TypeDef {
    construct: Some(|vm, class, args| {
        args.only_positional(vm, 0..=0)?;
        vm.new_object([class])
    }),
    members: &[&[
        Member::function(q!(__init__), 1..=1, |_, _| Ok(Value::NONE)),
        Member::function(q!(__new__), 1..=1, object_new).static_method(),
        Member::function(q!(__setattr__), 3..=3, object_set_attribute),
        Member::function(q!(__delattr__), 2..=2, object_set_attribute),
    ]],
    ..TypeDef::named(q!(object))
};

/// Iterates by `__getitem__`: the function, its receiver and the next index.
pub(crate) const INDEXING_ITERATOR: TypeDef =
    TypeDef { next: Some(next_by_index), ..TypeDef::named(q!(iterator)) };

/// What `super().__init__` is where the base is a built-in type.
pub(crate) static BUILD_NATIVE_PART: Native = Native::with_keywords(1..=MANY, |vm, args| {
    vm.build_native_part(args.positional[0], args.skip(1))?;
    Ok(Value::NONE)
});

fn construct(vm: &mut Vm, class: Value, args: Args<'_>) -> Res {
    let instance = match vm.lookup(class, q!(__new__)) {
        Lookup { entry: Some(entry), native_first: false } => {
            let new = vm.bind(entry.value(vm), Value::NULL, class).value;
            let started = vm.nested(|vm| vm.begin_call_with(new, &[class], args));
            let made = vm.finish(started)?;
            if vm.type_of(made) != class {
                return Ok(made);
            }
            made
        }
        _ => vm.new_instance(class)?,
    };
    let Some(entry) = vm.lookup(class, q!(__init__)).entry else {
        return vm.complete_instance(instance, args);
    };
    let init = vm.bind(entry.value(vm), instance, class);
    let started = vm.nested(|vm| vm.begin_call_with(init.value, init.receivers(), args));
    if vm.genuine(started)? == Value::PENDING {
        vm.frames.deepen_top(CONSTRUCTOR_STACK_BYTES);
    }
    let started = vm.and_then(started, [instance], |vm, result, [instance, ..]| match result {
        Value::NONE => Ok(instance),
        _ => Err(vm.type_error(format!("__init__() should return None, not '{}'", vm.type_name(result)))),
    });
    if vm.mem.field(class, field::NATIVE_BASE) == Value::NULL {
        return started;
    }
    // The arguments are needed again if `__init__` leaves the built-in part unmade.
    let instance = vm.finish(started)?;
    vm.complete_instance(instance, args)
}

fn attribute(vm: &mut Vm, instance: Value, name: Qstr) -> Res<Option<Attribute>> {
    if vm.qstrs.get(name).names_attribute
        && let Some(value) = table::map(instance).get_name(vm, name)
    {
        return Ok(Some(value.into()));
    }
    if name == q!(__dict__) {
        return Ok(Some(vm.read_only_copy(instance)?.into()));
    }
    let class = vm.type_of(instance);
    let lookup = vm.lookup(class, name);
    if let Some(found) = vm.inherited_attribute(instance, lookup, name)? {
        let is_plain = found.receiver != Value::NULL || !vm.has_flag(class, flag::ACCESSORS);
        return Ok(Some(if is_plain { found } else { vm.begin_get_through(found.value, instance)?.into() }));
    }
    let is_never_computed = matches!(
        name,
        q!(__getattr__)
            | q!(__setattr__)
            | q!(__delattr__)
            | q!(__get__)
            | q!(__set__)
            | q!(__delete__)
            | q!(__set_name__)
    );
    match if is_never_computed { None } else { attribute(vm, instance, q!(__getattr__))? } {
        Some(compute) => {
            let compute = Attribute { value: vm.finish(Ok(compute.value))?, ..compute };
            Ok(Some(vm.begin_call_attribute(compute, &[name.into()])?.into()))
        }
        None => Ok(None),
    }
}

fn object_new(vm: &mut Vm, args: &[Value]) -> Res {
    if !vm.is_object(args[0], types::TYPE) || !vm.has_flag(args[0], flag::CLASS) {
        return Err(vm.type_error("arg must be user-type"));
    }
    vm.new_instance(args[0])
}

fn object_set_attribute(vm: &mut Vm, args: &[Value]) -> Res {
    if !vm.is_class_instance(args[0]) {
        return Err(vm.type_error("arg must be user-type"));
    }
    if !vm.is_str(args[1]) {
        return Err(vm.bare_error(types::TYPE_ERROR));
    }
    let name = vm.to_name(args[1])?;
    if vm.set_own_attribute(args[0], name, args.get(2).copied().unwrap_or_default())? {
        Ok(Value::NONE)
    } else {
        Err(vm.error(types::ATTRIBUTE_ERROR, "no such attribute"))
    }
}

fn next_by_index(vm: &mut Vm, iterator: Value) -> Res {
    let get = Attribute { value: vm.mem.field(iterator, 1), receiver: vm.mem.field(iterator, 2) };
    let started = vm.begin_call_attribute(get, &[vm.mem.field(iterator, 3)]);
    vm.finally(started, [iterator], |vm, result, [iterator, ..]| match result {
        Err(raised) if matches!(vm.type_of(raised.0), types::STOP_ITERATION | types::INDEX_ERROR) => {
            Ok(Value::DONE)
        }
        result => {
            let index = vm.mem.field(iterator, 3).as_small().unwrap_or(0);
            vm.mem.set_field(iterator, 3, Value::small(index + i32::from(result.is_ok())));
            result
        }
    })
}

impl Vm {
    /// The built-in part of an instance of a subclass. Any other value is its own.
    #[inline]
    pub(crate) fn native_part(&self, value: Value) -> Value {
        let has_part = self.is_class_instance(value)
            && self.mem.field(self.type_of(value), field::NATIVE_BASE) != Value::NULL;
        if has_part { self.mem.field(value, NATIVE_PART) } else { value }
    }

    #[inline]
    fn new_instance(&mut self, class: Value) -> Res {
        const EMPTY: Value = Value::NULL;
        match self.mem.field(class, field::NATIVE_BASE) {
            Value::NULL => self.new_object([class, EMPTY, EMPTY, EMPTY]),
            _ => self.new_object([class, EMPTY, EMPTY, EMPTY, Value::UNBUILT]),
        }
    }

    fn complete_instance(&mut self, instance: Value, args: Args<'_>) -> Res {
        if self.native_part(instance) == Value::UNBUILT {
            self.build_native_part(instance, args)?;
        }
        Ok(instance)
    }

    fn build_native_part(&mut self, instance: Value, args: Args<'_>) -> Res<()> {
        if self.native_part(instance) == instance {
            return Err(self.type_error("arg must be user-type"));
        }
        let started = self.begin_call(self.mem.field(self.type_of(instance), field::NATIVE_BASE), args);
        let part = self.finish(started)?;
        self.mem.set_field(instance, NATIVE_PART, part);
        Ok(())
    }

    /// What an instance gets from the classes and the built-in base that `lookup` searched.
    pub(super) fn inherited_attribute(
        &mut self,
        instance: Value,
        lookup: Lookup,
        name: Qstr,
    ) -> Res<Option<Attribute>> {
        let class = self.type_of(instance);
        if lookup.native_first {
            let part = self.native_part(instance);
            let built_in = self.mem.field(self.mem.field(class, field::NATIVE_BASE), field::SLOTS);
            if part == Value::UNBUILT {
                if self.built_in_member(built_in, name)?.is_some() {
                    return Err(self.error(types::ATTRIBUTE_ERROR, "call super().__init__() first"));
                }
            } else if let found @ Some(_) = self.nested(|vm| vm.find_attribute(part, name))? {
                return Ok(found);
            } else if built_in == types::NAMED_TUPLE
                // A named tuple has no methods, but its subclasses find those of `tuple`.
                && let found @ Some(_) = self.built_in_attribute(types::TUPLE, name, part, class)?
            {
                return Ok(found);
            }
        }
        Ok(lookup.entry.map(|entry| self.bind(entry.value(self), instance, class)))
    }

    /// Reads a class member that may be a property or a descriptor.
    fn begin_get_through(&mut self, member: Value, instance: Value) -> Res {
        if self.is_object(member, types::PROPERTY) {
            return match self.mem.field(member, 1) {
                Value::NONE => Err(self.error(types::ATTRIBUTE_ERROR, "unreadable attribute")),
                getter => self.begin_call(getter, Args::of(&[instance])),
            };
        }
        match self.nested(|vm| vm.find_attribute(member, q!(__get__)))? {
            Some(get) => self.begin_call_attribute(get, &[instance, self.type_of(instance)]),
            None => Ok(member),
        }
    }

    /// A null value deletes. `None` means that there is no such attribute to change.
    pub(crate) fn begin_set_instance_attribute(
        &mut self,
        instance: Value,
        name: Qstr,
        value: Value,
    ) -> Res<Option<Value>> {
        let class = self.type_of(instance);
        if self.has_flag(class, flag::ACCESSORS) {
            let (accessor, method, hook, count) = match value {
                Value::NULL => (3, q!(__delete__), q!(__delattr__), 1),
                _ => (2, q!(__set__), q!(__setattr__), 2),
            };
            if let Some(member) = self.lookup(class, name).entry.map(|entry| entry.value(self)) {
                let args = &[instance, value][..count];
                if self.is_object(member, types::PROPERTY) {
                    let accessor = self.mem.field(member, accessor).given();
                    return accessor.map(|accessor| self.begin_call(accessor, Args::of(args))).transpose();
                }
                if let Some(method) = self.find_attribute(member, method)? {
                    return self.begin_call_attribute(method, args).map(Some);
                }
            }
            if let Some(hook) = self.find_attribute(instance, hook)? {
                return self.begin_call_attribute(hook, &[name.into(), value][..count]).map(Some);
            }
        }
        Ok(self.set_own_attribute(instance, name, value)?.then_some(Value::NONE))
    }

    #[inline]
    fn set_own_attribute(&mut self, instance: Value, name: Qstr, value: Value) -> Res<bool> {
        if value == Value::NULL {
            return Ok(table::map(instance).remove(self, name.into())?.is_some());
        }
        self.add_own_attribute(instance, name, value).map(|_| true)
    }

    #[inline]
    pub(crate) fn add_own_attribute(
        &mut self,
        instance: Value,
        name: Qstr,
        value: Value,
    ) -> Res<table::Entry> {
        if self.qstrs.note_attribute(name) {
            self.forget_lookups();
        }
        let entry = table::map(instance).insert(self, name.into())?;
        entry.set_value(self, value);
        Ok(entry)
    }
}
