//! The ops that look up variables and attributes, and what they cache for the next time.

use crate::code::op::{Op, Reg};
use crate::objects::table::{self, Entry};
use crate::protocol::Attribute;
use crate::qstr::Qstr;
use crate::types::{self, field, flag};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

impl Vm {
    /// The globals of the running function. A thread or an exit function that is a built-in has none.
    pub(crate) fn globals(&self) -> Value {
        self.frames.list.iter().rev().find_map(|frame| frame.code.globals.present()).unwrap_or(self.locals)
    }

    pub(crate) fn built_in(&self, name: Qstr) -> Option<Value> {
        self.module_entry(self.modules.builtins, name).map(|entry| entry.value(self))
    }

    fn global_entry(&mut self, name: Qstr) -> Res<Entry> {
        let entry = table::map(self.globals())
            .find_name(self, name)
            .or_else(|| self.module_entry(self.modules.builtins, name));
        entry.ok_or_else(|| {
            self.error(types::NAME_ERROR, format!("name '{}' isn't defined", self.qstr_text(name)))
        })
    }

    pub(super) fn load_global(&mut self, dst: Reg, name: Qstr) -> Res {
        let entry = self.global_entry(name)?;
        self.cache_in_op(Op::LoadGlobal { dst, name, slot: entry.value_address() }, Value::NULL);
        Ok(entry.value(self))
    }

    pub(super) fn store_global(&mut self, src: Reg, name: Qstr) -> Res {
        let globals = table::map(self.globals());
        match globals.find_name(self, name) {
            Some(entry) if !globals.has(self, table::flag::FIXED | table::flag::HOLDS_METHODS) => {
                self.cache_in_op(Op::StoreGlobal { src, name, slot: entry.value_address() }, Value::NULL);
                entry.set_value(self, self.register(src));
                Ok(Value::NONE)
            }
            _ => self.store_variable(globals.0, name, self.register(src)),
        }
    }

    pub(super) fn load_name(&mut self, name: Qstr) -> Res {
        match table::map(self.locals).get_name(self, name) {
            Some(value) => Ok(value),
            None => Ok(self.global_entry(name)?.value(self)),
        }
    }

    /// A null value deletes.
    pub(crate) fn store_variable(&mut self, dict: Value, name: Qstr, value: Value) -> Res {
        let variables = table::map(dict);
        if variables.has(self, table::flag::FIXED) {
            return Err(self.bare_error(types::TYPE_ERROR));
        }
        if value != Value::NULL {
            variables.set(self, name.into(), value)?;
        } else if variables.remove(self, name.into())?.is_none() {
            return Err(self.error_with(types::KEY_ERROR, name.into()));
        }
        Ok(Value::NONE)
    }

    #[cold]
    pub(super) fn unbound_local(&mut self) -> Raised {
        self.error(types::NAME_ERROR, "local variable referenced before assignment")
    }

    /// Where a module or a class keeps `name`, if reading it from there gives just that value.
    fn static_entry(&mut self, owner: Value, name: Qstr) -> Option<Entry> {
        if matches!(name, q!(__class__) | q!(__name__) | q!(__dict__) | q!(__bases__)) {
            return None;
        }
        match self.type_of(owner) {
            types::MODULE => self.module_entry(owner, name),
            types::TYPE => {
                let lookup = self.lookup(owner, name);
                let is_wrapped =
                    |member| matches!(self.type_of(member), types::STATIC_METHOD | types::CLASS_METHOD);
                lookup.entry.filter(|entry| !lookup.native_first && !is_wrapped(entry.value(self)))
            }
            _ => None,
        }
    }

    pub(super) fn load_attribute(&mut self, dst: Reg, object: Reg, name: Qstr) -> Res {
        let owner = self.register(object);
        if self.is_class_instance(owner) {
            let attributes = table::map(owner);
            let may_have = self.qstrs.get(name).names_attribute && name != q!(__class__);
            if let Some(entry) = may_have.then(|| attributes.find_name(self, name)).flatten() {
                self.frames.top().replace_op(Op::LoadAttr {
                    dst,
                    object,
                    name,
                    place: attributes.place_of(self, entry),
                });
                return Ok(entry.value(self));
            }
        }
        if let Some(entry) = self.static_entry(owner, name) {
            self.cache_in_op(
                Op::LoadStatic { is_method: false, dst, object, name, owner, slot: entry.value_address() },
                owner,
            );
            return Ok(entry.value(self));
        }
        self.begin_attribute(owner, name)
    }

    pub(super) fn store_attribute(&mut self, object: Reg, src: Reg, name: Qstr) -> Res {
        let (owner, value) = (self.register(object), self.register(src));
        if value == Value::NULL
            || !self.is_class_instance(owner)
            || self.has_flag(self.type_of(owner), flag::ACCESSORS)
        {
            return self.begin_set_attribute(owner, name, value);
        }
        let entry = self.add_own_attribute(owner, name, value)?;
        self.frames.top().replace_op(Op::StoreAttr {
            object,
            src,
            name,
            place: table::map(owner).place_of(self, entry),
        });
        Ok(Value::NONE)
    }

    /// Sets the receiver, and gives the function.
    pub(super) fn load_method(&mut self, dst: Reg, object: Reg, name: Qstr, may_cache: bool) -> Res {
        let owner = self.register(object);
        if may_cache && let Some(entry) = self.static_entry(owner, name) {
            self.cache_in_op(
                Op::LoadStatic { is_method: true, dst, object, name, owner, slot: entry.value_address() },
                owner,
            );
            return self.place_receiver(dst, entry.value(self).into());
        }
        let method = self.begin_method(owner, name)?;
        let class = self.type_of(owner);
        if may_cache && method.receiver == owner && self.is_method_of(class, name, method.value)? {
            self.cache_in_op(Op::LoadMethod { dst, object, name, class, function: method.value }, class);
        }
        // A getter's frame may be on top by now, and `complete` clears the receiver when it ends.
        if method.value == Value::PENDING { Ok(method.value) } else { self.place_receiver(dst, method) }
    }

    /// Whether all objects of `class` have this method.
    fn is_method_of(&mut self, class: Value, name: Qstr, function: Value) -> Res<bool> {
        if self.has_flag(class, flag::CLASS) {
            let member = self.lookup(class, name).entry.map(|entry| entry.value(self));
            return Ok(member == Some(function) && !self.qstrs.get(name).names_attribute);
        }
        Ok(self.built_in_member(self.mem.field(class, field::SLOTS), name)? == Some(function))
    }

    /// Stores a method in `dst` and the next register, and goes on to the next op.
    pub(super) fn place_receiver(&mut self, dst: Reg, method: Attribute) -> Res {
        self.set_register(dst, method.value);
        self.set_register(dst + 1, method.receiver);
        self.frames.top_mut().advance(1);
        self.signal(Value::PENDING)
    }
}
