//! The types `str` and `bytes`: their operators, subscripts and iterators.

use ferrule_compiler::bytecode::BinaryOp;

use super::{BINARY_METHODS, HEX_METHOD, METHODS, Text, encoding, percent, print_quoted, utf8};
use crate::heap::Span;
use crate::objects::array;
use crate::protocol::{Style, Unary, holds};
use crate::types::{self, Buffer, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const EITHER: TypeDef = TypeDef {
    print: Some(print),
    unary: Some(unary),
    binary: Some(binary),
    reflected: Some(|vm, op, this, other| match op {
        BinaryOp::Multiply => repeat(vm, Text::of(vm, this), other),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }),
    buffer: Some(|vm, this| Buffer { span: vm.text_span(this), typecode: b'B', writable: false }),
    ..TypeDef::named(q!(""))
};

pub(crate) const STR: TypeDef = TypeDef {
    name: q!(str),
    construct: Some(encoding::construct_str),
    item: Some(str_item),
    iter: Some(|_, this| [types::STR_ITERATOR, this, Value(0), Value::NULL]),
    members: &[METHODS, encoding::STR_METHODS],
    ..EITHER
};

pub(crate) const BYTES: TypeDef = TypeDef {
    name: q!(bytes),
    construct: Some(encoding::construct_bytes),
    item: Some(bytes_item),
    iter: Some(|_, this| [types::BYTES_ITERATOR, this, Value(0), Value::NULL]),
    members: &[HEX_METHOD, BINARY_METHODS, METHODS],
    ..EITHER
};

/// The fields of both iterators: the text, and the next byte offset as a plain number.
const ITERATED: u8 = 1;
const OFFSET: u8 = 2;

pub(crate) const STR_ITERATOR: TypeDef =
    TypeDef { next: Some(next_character), ..TypeDef::named(q!(iterator)) };
pub(crate) const BYTES_ITERATOR: TypeDef = TypeDef { next: Some(next_byte), ..TypeDef::named(q!(iterator)) };

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, style: Style) -> Res<()> {
    let text = Text::of(vm, this);
    if text.is_str() && style == Style::Str {
        out.extend_from_slice(text.bytes(vm));
    } else {
        out.extend((!text.is_str()).then_some(b'b'));
        print_quoted(out, text.bytes(vm), !text.is_str());
    }
    Ok(())
}

fn unary(vm: &mut Vm, op: Unary, this: Value) -> Res {
    let text = Text::of(vm, this);
    Ok(match op {
        Unary::Bool => (text.len() != 0).into(),
        Unary::Len => Value::small(text.index_at(vm, text.len())? as i32),
        Unary::Hash => Value::small(vm.text_hash(this).into()),
        _ => Value::NOT_IMPLEMENTED,
    })
}

fn binary(vm: &mut Vm, op: BinaryOp, this: Value, other: Value) -> Res {
    let text = Text::of(vm, this);
    let operand = match op {
        BinaryOp::Modulo => return percent::format(vm, text, other),
        BinaryOp::Multiply => return repeat(vm, text, other),
        _ if vm.type_of(other) == text.of_type => vm.text_span(other),
        BinaryOp::In if text.is_str() => return Err(vm.wrong_text_type(other)),
        BinaryOp::In if let Some(number) = other.as_small() => {
            return Ok(u8::try_from(number).is_ok_and(|byte| text.bytes(vm).contains(&byte)).into());
        }
        _ if op != BinaryOp::Equal
            && !text.is_str()
            && let Some(buffer) = vm.buffer_of(other) =>
        {
            buffer.span
        }
        _ => return Ok(Value::NOT_IMPLEMENTED),
    };
    match op {
        BinaryOp::Add if text.len() == 0 && vm.type_of(other) == text.of_type => Ok(other),
        BinaryOp::Add if operand.len == 0 => Ok(this),
        BinaryOp::Add => {
            let sum = vm.alloc_text(text.len() + operand.len as usize)?;
            vm.mem.copy(text.span, sum.address);
            vm.mem.copy(operand, sum.address + text.span.len);
            vm.finish_text(text.of_type, sum)
        }
        BinaryOp::In => vm.contains_bytes(text.span, operand).map(Value::from),
        _ => Ok(holds(op, Some(text.bytes(vm).cmp(vm.mem.bytes(operand))))),
    }
}

fn repeat(vm: &mut Vm, text: Text, times: Value) -> Res {
    let times = match vm.try_to_int(times)? {
        None => return Ok(Value::NOT_IMPLEMENTED),
        Some(..=0) => return Ok(vm.empty_text(text.of_type)),
        Some(times) => times as usize,
    };
    let product = vm.alloc_text(text.len().saturating_mul(times))?;
    vm.mem.copy(text.span, product.address);
    let mut done = text.span.len;
    while done < product.len {
        vm.mem.copy(product.part(0, done.min(product.len - done) as usize), product.address + done);
        done *= 2;
    }
    vm.finish_text(text.of_type, product)
}

impl Text {
    /// Where the character at `index` starts, if there is one.
    #[inline]
    fn character_offset(self, vm: &mut Vm, index: i32) -> Res<Option<usize>> {
        if self.is_indexed_by_byte(vm) {
            let from = if index < 0 { self.len() } else { 0 };
            return Ok(from.checked_add_signed(index as isize).filter(|&offset| offset < self.len()));
        }
        let mut starts = utf8::starts(self.bytes(vm));
        let offset = if index < 0 { starts.nth_back(!index as usize) } else { starts.nth(index as usize) };
        drop(starts);
        let passed = offset.map_or(self.len(), |offset| if index < 0 { self.len() - offset } else { offset });
        vm.charge_bytes(passed).map(|()| offset)
    }

    /// The byte offset for one end of a range, which is `default` if it is `None` or missing.
    #[inline]
    pub(super) fn bound(self, vm: &mut Vm, index: Option<&Value>, default: usize) -> Res<usize> {
        let Some(index) = index.and_then(|index| index.given()) else { return Ok(default) };
        if !self.is_str() {
            return vm.to_clamped_index(self.of_type, self.len(), index);
        }
        let index = to_str_index(vm, index)?;
        Ok(self.character_offset(vm, index)?.unwrap_or(if index < 0 { 0 } else { self.len() }))
    }
}

#[inline]
fn to_str_index(vm: &mut Vm, index: Value) -> Res<i32> {
    vm.try_to_int(index)?
        .ok_or_else(|| vm.type_error(format!("string indices must be integers, not {}", vm.type_name(index))))
}

fn str_item(vm: &mut Vm, this: Value, index: Value) -> Res {
    let text = Text::of(vm, this);
    if vm.is_object(index, types::SLICE) {
        let [start, stop, step] = [1, 2, 3].map(|field| vm.mem.field(index, field));
        if step != Value::NONE && step != Value::small(1) {
            return Err(array::unsupported_step(vm));
        }
        let (start, stop) = (text.bound(vm, Some(&start), 0)?, text.bound(vm, Some(&stop), text.len())?);
        return text.piece(vm, start, stop);
    }
    let index = to_str_index(vm, index)?;
    match text.character_offset(vm, index)?.and_then(|offset| character_at(vm, text.span, offset)) {
        Some(character) => vm.character(character),
        None => Err(vm.error(types::INDEX_ERROR, "string index out of range")),
    }
}

#[inline]
fn character_at(vm: &Vm, text: Span, offset: usize) -> Option<Span> {
    let rest = text.part(offset, usize::MAX);
    utf8::characters(vm.mem.bytes(rest)).next().map(|character| rest.part(0, character.len()))
}

fn bytes_item(vm: &mut Vm, this: Value, index: Value) -> Res {
    let text = Text::of(vm, this);
    if vm.is_object(index, types::SLICE) {
        let range = array::slice_range(vm, index, text.len())?;
        return text.piece(vm, range.start, range.end);
    }
    let offset = vm.to_index(types::BYTES, text.len(), index)?;
    Ok(Value::small(vm.mem.byte(text.span.address.wrapping_add(offset as u32)).into()))
}

fn next_character(vm: &mut Vm, iterator: Value) -> Res {
    let (text, offset) = (vm.text_span(vm.mem.field(iterator, ITERATED)), vm.mem.word(iterator, OFFSET));
    let Some(character) = character_at(vm, text, offset as usize) else { return Ok(Value::DONE) };
    vm.mem.set_word(iterator, OFFSET, offset + character.len);
    vm.character(character)
}

fn next_byte(vm: &mut Vm, iterator: Value) -> Res {
    let (text, offset) = (vm.text_span(vm.mem.field(iterator, ITERATED)), vm.mem.word(iterator, OFFSET));
    let Some(&byte) = vm.mem.bytes(text).get(offset as usize) else { return Ok(Value::DONE) };
    vm.mem.set_word(iterator, OFFSET, offset + 1);
    Ok(Value::small(byte.into()))
}
