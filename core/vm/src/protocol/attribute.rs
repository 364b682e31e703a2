//! Reading and changing attributes.

use crate::native::Native;
use crate::qstr::Qstr;
use crate::types::{self, field};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// An attribute before a method in it is bound, so that calling it allocates nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute {
    pub(crate) value: Value,
    /// The first argument of a method, or null.
    pub(crate) receiver: Value,
}

impl Attribute {
    pub(crate) fn receivers(&self) -> &[Value] {
        if self.receiver == Value::NULL { &[] } else { std::slice::from_ref(&self.receiver) }
    }
}

impl From<Value> for Attribute {
    fn from(value: Value) -> Self {
        Self { value, receiver: Value::NULL }
    }
}

static NEXT: Native = Native::new(1..=1, |vm, args| vm.begin_next_or_stop(args[0]));

impl Vm {
    /// Whether a class member takes `self` when it is read from an instance.
    #[inline]
    pub(crate) fn can_bind(&self, member: Value) -> bool {
        member.is_address()
            && matches!(
                self.mem.field(member, 0),
                types::FUNCTION
                    | types::GENERATOR_FUNCTION
                    | types::CLOSURE
                    | types::CHECKED_FUNCTION
                    | types::STATIC_METHOD
                    | types::CLASS_METHOD
            )
    }

    /// A member of `class`, as read from `object`, or from the class itself if that is null.
    #[inline]
    pub(crate) fn bind(&self, member: Value, object: Value, class: Value) -> Attribute {
        if !self.can_bind(member) {
            return member.into();
        }
        match self.mem.field(member, 0) {
            types::STATIC_METHOD => self.mem.field(member, 1).into(),
            types::CLASS_METHOD => Attribute { value: self.mem.field(member, 1), receiver: class },
            _ => Attribute { value: member, receiver: object },
        }
    }

    /// A member of a built-in type, as read from `object`, or from the type `class` if that is null.
    pub(crate) fn built_in_attribute(
        &mut self,
        built_in: Value,
        name: Qstr,
        object: Value,
        class: Value,
    ) -> Res<Option<Attribute>> {
        let Some(member) = self.built_in_member(built_in, name)? else { return Ok(None) };
        Ok(Some(if !self.is_object(member, types::BUILT_IN_FUNCTION) {
            self.bind(member, object, class)
        } else if object == Value::NULL && built_in != types::OBJECT {
            self.new_object([types::CHECKED_FUNCTION, built_in, member])?.into()
        } else {
            Attribute { value: member, receiver: object }
        }))
    }

    /// The attribute's value may be `PENDING`.
    pub(crate) fn begin_find_attribute(&mut self, object: Value, name: Qstr) -> Res<Option<Attribute>> {
        let class = self.type_of(object);
        let slots = self.slots(class);
        if name == q!(__class__) {
            return Ok(Some(self.shown_type(object).into()));
        }
        if name == q!(__next__) && slots.next.is_some() {
            return Ok(Some(Attribute { value: self.native_object(&NEXT)?, receiver: object }));
        }
        if let Some(attribute) = slots.attribute
            && let found @ Some(_) = attribute(self, object, name)?
        {
            return Ok(found);
        }
        if slots.members.is_empty() {
            return Ok(None);
        }
        self.built_in_attribute(self.mem.field(class, field::SLOTS), name, object, class)
    }

    pub(crate) fn begin_method(&mut self, object: Value, name: Qstr) -> Res<Attribute> {
        self.begin_find_attribute(object, name)?.ok_or_else(|| self.unreadable_attribute(object, name))
    }

    pub(crate) fn begin_attribute(&mut self, object: Value, name: Qstr) -> Res {
        let attribute = self.begin_method(object, name)?;
        self.attribute_value(attribute)
    }

    /// `None` if the object has no such attribute. An `AttributeError` from its own code still raises.
    pub(crate) fn find_attribute(&mut self, object: Value, name: Qstr) -> Res<Option<Attribute>> {
        let found = self.begin_find_attribute(object, name)?;
        found.map(|found| Ok(Attribute { value: self.finish(Ok(found.value))?, ..found })).transpose()
    }

    /// As `find_attribute`, with any `AttributeError` taken to mean `None`.
    pub(crate) fn probe_attribute(&mut self, object: Value, name: Qstr) -> Res<Option<Attribute>> {
        match self.find_attribute(object, name) {
            Err(raised) if self.is_instance(raised.0, types::ATTRIBUTE_ERROR) => Ok(None),
            found => found,
        }
    }

    pub(crate) fn method(&mut self, object: Value, name: Qstr) -> Res<Attribute> {
        self.find_attribute(object, name)?.ok_or_else(|| self.unreadable_attribute(object, name))
    }

    pub(crate) fn attribute(&mut self, object: Value, name: Qstr) -> Res {
        let started = self.begin_attribute(object, name);
        self.finish(started)
    }

    /// The attribute as one value: a bound method, if it has a receiver.
    pub(crate) fn attribute_value(&mut self, attribute: Attribute) -> Res {
        match attribute.receiver {
            Value::NULL => Ok(attribute.value),
            receiver => self.new_object([types::BOUND_METHOD, attribute.value, receiver]),
        }
    }

    /// A null value deletes. The result means nothing.
    pub(crate) fn begin_set_attribute(&mut self, object: Value, name: Qstr, value: Value) -> Res {
        let result = if self.is_class_instance(object) {
            self.begin_set_instance_attribute(object, name, value)?
        } else if let Some(set) = self.slots_of(object).set_attribute {
            set(self, object, name, value)?.then_some(Value::NONE)
        } else {
            None
        };
        result.ok_or_else(|| self.no_attribute(object, name))
    }

    pub(crate) fn set_attribute(&mut self, object: Value, name: Qstr, value: Value) -> Res<()> {
        let started = self.begin_set_attribute(object, name, value);
        self.finish(started).map(drop)
    }

    #[cold]
    fn no_attribute(&mut self, object: Value, name: Qstr) -> Raised {
        let message =
            format!("'{}' object has no attribute '{}'", self.type_name(object), self.qstr_text(name));
        self.error(types::ATTRIBUTE_ERROR, message)
    }

    #[cold]
    fn unreadable_attribute(&mut self, object: Value, name: Qstr) -> Raised {
        let (kind, owner) = match self.type_of(object) {
            types::TYPE => ("type object", self.qstr_text(self.name_of_type(object))),
            types::MODULE if self.has_detailed_errors() => ("module", self.module_name(object)),
            _ => return self.no_attribute(object, name),
        };
        self.error(
            types::ATTRIBUTE_ERROR,
            format!("{kind} '{owner}' has no attribute '{}'", self.qstr_text(name)),
        )
    }
}
