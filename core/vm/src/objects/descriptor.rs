//! `staticmethod`, `classmethod`, `property` and `super`: the types that change how members are read.

use super::instance::BUILD_NATIVE_PART;
use crate::native::{Args, Member};
use crate::protocol::{Attribute, Style};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef, field};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The function.
pub(crate) const STATIC_METHOD: TypeDef =
    TypeDef { construct: Some(wrap), ..TypeDef::named(q!(staticmethod)) };
pub(crate) const CLASS_METHOD: TypeDef = TypeDef { construct: Some(wrap), ..TypeDef::named(q!(classmethod)) };

/// The getter, the setter and the deleter, each of which may be `None`.
pub(crate) const PROPERTY: TypeDef = TypeDef {
    construct: Some(new_property),
    members: &[&[
        Member::function(q!(getter), 2..=2, with_accessor::<1>),
        Member::function(q!(setter), 2..=2, with_accessor::<2>),
        Member::function(q!(deleter), 2..=2, with_accessor::<3>),
    ]],
    ..TypeDef::named(q!(property))
};

/// The class whose bases are searched, and the instance or subclass.
pub(crate) const SUPER: TypeDef = TypeDef {
    construct: Some(new_super),
    print: Some(print_super),
    attribute: Some(|vm, this, name| vm.super_attribute(vm.mem.field(this, 1), vm.mem.field(this, 2), name)),
    ..TypeDef::named(q!("super"))
};

fn wrap(vm: &mut Vm, wrapper: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 1..=1)?;
    vm.new_object([wrapper, args[0]])
}

fn new_property(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let given = args.parse(vm, [q!(""), q!(""), q!(""), q!(doc)], 0, 4)?;
    let [get, set, delete, _] = given.map(|accessor| accessor.present().unwrap_or(Value::NONE));
    vm.new_object([types::PROPERTY, get, set, delete])
}

fn with_accessor<const FIELD: usize>(vm: &mut Vm, args: &[Value]) -> Res {
    let mut words = [0, 1, 2, 3].map(|field| vm.mem.field(args[0], field));
    words[FIELD] = args[1];
    vm.new_object(words)
}

fn new_super(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 2..=2)?;
    let (class, object) = (args[0], args[1]);
    if !vm.is_object(class, types::TYPE) {
        return Err(vm.type_error("issubclass() arg 2 must be a class or a tuple of classes"));
    }
    if !vm.is_subclass(if vm.is_object(object, types::TYPE) { object } else { vm.type_of(object) }, class) {
        return Err(vm.bare_error(types::TYPE_ERROR));
    }
    vm.new_object([types::SUPER, class, object])
}

fn print_super(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    for (before, field) in [("<super: ", 1), (", ", 2)] {
        out.extend_from_slice(before.as_bytes());
        vm.print(out, vm.mem.field(this, field), Style::Str)?;
    }
    out.push(b'>');
    Ok(())
}

impl Vm {
    /// `super(class, object).name`. Only the bases of `class` are searched, whatever else `object` derives from.
    pub(crate) fn super_attribute(
        &mut self,
        class: Value,
        object: Value,
        name: Qstr,
    ) -> Res<Option<Attribute>> {
        let bases = self.mem.field(class, field::BASES);
        let lookup = self.lookup(bases, name);
        let found = if self.is_object(object, types::TYPE) {
            let member = lookup.entry.map(|entry| self.bind(entry.value(self), object, object));
            match self.mem.field(class, field::NATIVE_BASE).present().filter(|_| member.is_none()) {
                Some(base) => {
                    self.built_in_attribute(self.mem.field(base, field::SLOTS), name, Value::NULL, object)?
                }
                None => member,
            }
        } else if lookup.native_first && name == q!(__init__) {
            Some(Attribute { value: self.native_object(&BUILD_NATIVE_PART)?, receiver: object })
        } else if self.is_class_instance(object) {
            self.inherited_attribute(object, lookup, name)?
        } else {
            None
        };
        match found {
            None => self.built_in_attribute(types::OBJECT, name, object, self.type_of(object)),
            found => Ok(found),
        }
    }
}
