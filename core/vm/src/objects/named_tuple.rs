//! Tuples whose items have names: those of `collections.namedtuple`, whose type holds the names, and the
//! firmware's own, such as `os.uname()`, which point to them from the word after their items.

use super::tuple;
use crate::native::Args;
use crate::protocol::{Attribute, Items, Style};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The word of a named tuple's type that counts the names, which follow it.
const NAME_COUNT: u8 = 13;
const NAMES_OFFSET: u32 = 4 * (NAME_COUNT as u32 + 1);

pub(crate) const ATTR_TUPLE: TypeDef =
    TypeDef { print: Some(print), attribute: Some(attribute), ..tuple::ANY_TUPLE };

/// The slots that the types made by `namedtuple` share.
pub(crate) const NAMED_TUPLE: TypeDef = TypeDef {
    construct: Some(construct),
    set_attribute: Some(|vm, _, _, _| Err(vm.error(types::ATTRIBUTE_ERROR, "can't set attribute"))),
    ..ATTR_TUPLE
};

/// `namedtuple(name, fields)`.
pub(crate) fn new_type(vm: &mut Vm, args: &[Value]) -> Res {
    let name = vm.to_name(args[0])?;
    let fields = if vm.is_str(args[1]) { vm.call_method(args[1], q!(split), &[])? } else { args[1] };
    let fields = vm.to_items(fields)?;
    let class = Value(vm.alloc(NAMES_OFFSET as usize + fields.len as usize * 4)?);
    for index in 0..fields.len {
        let field = vm.to_name(vm.mem.item(fields.address, index))?;
        vm.mem.set_item(class.0 + NAMES_OFFSET, index, field.into());
    }
    vm.mem
        .write(class.0, [types::TYPE, Value(0), name.into(), types::NAMED_TUPLE, Value::NULL, types::TUPLE]);
    vm.mem.set_word(class, NAME_COUNT, fields.len);
    // A class that was collected may have had this address.
    vm.forget_lookups();
    Ok(class)
}

fn names_in_type(vm: &Vm, class: Value) -> Items {
    Items { address: class.0.wrapping_add(NAMES_OFFSET), len: vm.mem.count(class, NAME_COUNT, 4) }
}

fn names(vm: &Vm, this: Value) -> Items {
    match vm.type_of(this) {
        types::ATTR_TUPLE => tuple::items(vm, vm.mem.item(tuple::items(vm, this).span().end(), 0)),
        class => names_in_type(vm, class),
    }
}

/// The names of a tuple's fields, if it has any.
pub(crate) fn fields(vm: &Vm, value: Value) -> &[Value] {
    let slots = vm.mem.field(vm.type_of(value), types::field::SLOTS);
    if matches!(slots, types::ATTR_TUPLE | types::NAMED_TUPLE) { names(vm, value).values(vm) } else { &[] }
}

fn position(vm: &Vm, names: Items, name: Value) -> Option<u32> {
    names.values(vm).iter().position(|&known| known == name).map(|index| index as u32)
}

fn construct(vm: &mut Vm, class: Value, args: Args<'_>) -> Res {
    let (names, given) = (names_in_type(vm, class), args.positional.len() + args.keywords.len());
    if given != names.len as usize {
        let callee = match vm.has_detailed_errors() {
            true => format!("{}()", vm.qstr_text(vm.name_of_type(class))),
            false => "function".to_owned(),
        };
        let message = format!("{callee} takes {} positional arguments but {given} were given", names.len);
        return Err(vm.type_error(message));
    }
    let this = tuple::allocate(vm, class, given, 0)?;
    let items = tuple::items(vm, this).address;
    vm.mem.write_values(items, args.positional);
    for &[name, value] in args.keywords {
        let problem = match position(vm, names, name) {
            Some(index) if vm.mem.item(items, index) == Value::NULL => {
                vm.mem.set_item(items, index, value);
                continue;
            }
            Some(_) => "function got multiple values for argument",
            None => "unexpected keyword argument",
        };
        let name = vm.to_string(name)?;
        return Err(vm.type_error(format!("{problem} '{name}'")));
    }
    Ok(this)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    if !vm.is_object(this, types::ATTR_TUPLE) {
        out.extend_from_slice(vm.type_name(this).as_bytes());
    }
    out.push(b'(');
    let (names, items) = (names(vm, this), tuple::items(vm, this));
    for index in 0..items.len.min(names.len) {
        out.extend_from_slice(if index == 0 { b"" } else { b", " });
        vm.print(out, vm.mem.item(names.address, index), Style::Str)?;
        out.push(b'=');
        vm.print(out, vm.mem.item(items.address, index), Style::Repr)?;
    }
    out.push(b')');
    Ok(())
}

fn attribute(vm: &mut Vm, this: Value, name: Qstr) -> Res<Option<Attribute>> {
    let index = position(vm, names(vm, this), name.into());
    Ok(index.and_then(|index| tuple::items(vm, this).get(vm, index)).map(Attribute::from))
}

impl Vm {
    pub(crate) fn new_attr_tuple(&mut self, names: &'static [Qstr], values: &[Value]) -> Res {
        let known = match self.rom.field_names.get(names) {
            Some(&known) => known,
            None => {
                self.in_rom(|vm| vm.new_tuple(&Vec::from_iter(names.iter().copied().map(Value::qstr))))?
            }
        };
        self.rom.field_names.insert(names, known);
        let this = tuple::allocate(self, types::ATTR_TUPLE, values.len(), 1)?;
        let items = tuple::items(self, this);
        self.mem.write_values(items.address, values);
        self.mem.set_item(items.address, items.len, known);
        Ok(this)
    }
}
