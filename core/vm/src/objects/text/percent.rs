//! Formatting with the `%` operator.

use ferrule_numbers::{Spec, take_count};

use super::Text;
use super::format::{Pattern, take_if, take_until};
use crate::objects::table;
use crate::protocol::{Items, Style};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The right operand, and how many of its values have been used.
struct Operand {
    whole: Value,
    items: Option<Items>,
    used: u32,
}

impl Operand {
    fn len(&self) -> u32 {
        self.items.map_or(1, |items| items.len)
    }

    fn next(&mut self, vm: &mut Vm) -> Res {
        if self.used >= self.len() {
            return Err(vm.type_error("format string needs more arguments"));
        }
        self.used += 1;
        Ok(self.items.map_or(self.whole, |items| vm.mem.item(items.address, self.used - 1)))
    }

    /// Takes `key)` off the start of `rest`, and gives the dict's value for it.
    fn by_key(&mut self, vm: &mut Vm, rest: &mut &[u8]) -> Res {
        if !vm.is_object(self.whole, types::DICT) {
            return Err(vm.type_error("format needs a dict"));
        }
        self.used = 1;
        let key = take_until(rest, |byte| byte == b')');
        if !take_if(rest, b')') {
            return Err(vm.value_error("incomplete format key"));
        }
        let key = vm.intern(key)?.into();
        let value =
            table::map(self.whole).get(vm, key)?.ok_or_else(|| vm.error_with(types::KEY_ERROR, key))?;
        Ok(vm.keep(value))
    }

    /// Takes a width or a precision off the start of `rest`. One from a negative `*` counts as none.
    fn count(&mut self, vm: &mut Vm, rest: &mut &[u8]) -> Res<Option<usize>> {
        if !take_if(rest, b'*') {
            return Ok(take_count(rest).or(Some(0)));
        }
        let count = self.next(vm)?;
        Ok(vm.to_int(count)?.try_into().ok())
    }

    fn spec(&mut self, vm: &mut Vm, rest: &mut &[u8]) -> Res<Spec> {
        let mut spec = Spec::default();
        take_until(rest, |byte| !spec.set_flag(byte));
        spec.width = self.count(vm, rest)?.unwrap_or(0);
        if take_if(rest, b'.') {
            spec.precision = self.count(vm, rest)?;
        }
        spec.kind = Some(*rest.split_off_first().ok_or_else(|| vm.value_error("incomplete format"))?);
        Ok(spec)
    }
}

pub(super) fn format(vm: &mut Vm, text: Text, operand: Value) -> Res {
    let mut operand = Operand { whole: operand, items: vm.tuple_items(operand), used: 0 };
    let pattern = Pattern::from_slice(text.bytes(vm));
    vm.build_text(text.of_type, |vm, out| {
        let mut rest = pattern.as_slice();
        loop {
            out.extend_from_slice(take_until(&mut rest, |byte| byte == b'%'));
            if !take_if(&mut rest, b'%') {
                break;
            }
            if take_if(&mut rest, b'%') {
                out.push(b'%');
                continue;
            }
            vm.tick()?;
            let keyed = take_if(&mut rest, b'(').then(|| operand.by_key(vm, &mut rest)).transpose()?;
            let spec = operand.spec(vm, &mut rest)?;
            let value = keyed.map_or_else(|| operand.next(vm), Ok)?;
            present(vm, out, value, &spec, text, pattern.len() - rest.len() - 1)?;
        }
        if operand.used != operand.len() && !vm.is_object(operand.whole, types::DICT) {
            return Err(vm.type_error("format string didn't convert all arguments"));
        }
        Ok(())
    })
}

/// `offset` is where the conversion's letter stands in `pattern`.
fn present(
    vm: &mut Vm,
    out: &mut Vec<u8>,
    value: Value,
    spec: &Spec,
    pattern: Text,
    offset: usize,
) -> Res<()> {
    let (start, spaced) = (out.len(), Spec { fill: b' ', ..*spec });
    match spec.kind.unwrap_or_default() {
        b'd' | b'i' | b'u' if vm.is_object(value, types::FLOAT) => {
            let whole = vm.float_to_int(vm.mem.double(value))?;
            vm.present_int(out, whole, spec)
        }
        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => vm.present_int(out, value, spec),
        b'e'..=b'g' | b'E'..=b'G' => vm.present_float(out, value, spec),
        b's' if !pattern.is_str() && vm.is_object(value, types::BYTES) => {
            out.extend_from_slice(vm.mem.bytes(vm.text_span(value)));
            vm.present_end(out, start, &spaced)
        }
        kind @ (b's' | b'r') => {
            vm.print_directly(out, value, if kind == b's' { Style::Str } else { Style::Repr })?;
            vm.present_end(out, start, &spaced)
        }
        b'c' if vm.is_int_or_bool(value) => vm.present_character(out, value, &spaced),
        b'c' if vm.is_str(value) => match *vm.mem.bytes(vm.text_span(value)) {
            [byte] => vm.present_character(out, Value::small(byte.into()), &spaced),
            _ => Err(vm.type_error("%c needs int or char")),
        },
        b'c' => Err(vm.type_error("integer needed")),
        kind => Err(vm.value_error(format!(
            "unsupported format character '{}' (0x{kind:x}) at index {offset}",
            char::from(kind)
        ))),
    }
}
