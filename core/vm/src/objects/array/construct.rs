//! Calling `array`, `bytearray` and `memoryview`.

use super::{Array, ITEMS, Item, LEN, READ_ONLY, SHAPE};
use crate::native::Args;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) fn array(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 1..=2)?;
    let typecode = vm.to_text(args[0])?;
    let item = vm.mem.bytes(typecode).first().copied().and_then(Item::of).ok_or_else(|| vm.bad_typecode())?;
    let array = match args.get(1) {
        None => Array::new(vm, types::ARRAY, item, 0),
        Some(&raw) if matches!(vm.type_of(raw), types::BYTES | types::BYTEARRAY) => {
            Array::copied(vm, types::ARRAY, item, vm.text_span(raw))
        }
        Some(&iterable) => of_items(vm, types::ARRAY, item, iterable),
    };
    Ok(array?.0)
}

pub(super) fn bytearray(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let len = match *args.only_positional(vm, 0..=3)? {
        [] => 0,
        // The board takes the length as unsigned.
        [len, ..] if vm.type_of(len) == types::INT => vm.to_int(len)? as u32,
        [text] if vm.is_str(text) => return Err(vm.type_error("string argument without an encoding")),
        [source, ..] if let Some(buffer) = vm.buffer_of(source) => return vm.new_bytearray_from(buffer.span),
        [iterable, ..] => return Ok(of_items(vm, types::BYTEARRAY, Item::BYTE, iterable)?.0),
    };
    Ok(Array::new(vm, types::BYTEARRAY, Item::BYTE, len as usize)?.0)
}

fn of_items(vm: &mut Vm, of_type: Value, item: Item, iterable: Value) -> Res<Array> {
    let len = vm.try_len(iterable)?.unwrap_or(0);
    let array = Array::new(vm, of_type, item, len)?;
    array.fill(vm, 0, iterable)?;
    Ok(array)
}

pub(super) fn memoryview(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let source = args.only_positional(vm, 1..=1)?[0];
    if vm.is_object(vm.native_part(source), types::MEMORYVIEW) {
        return Ok(copy_view(vm, Array(vm.native_part(source)))?.0);
    }
    let buffer = vm.to_buffer(source)?;
    let len = buffer.span.len / Item(buffer.typecode).size() as u32;
    let shape = u32::from(buffer.typecode) | if buffer.writable { 0 } else { READ_ONLY };
    vm.new_object([types::MEMORYVIEW, Value(shape), Value(len), Value(buffer.span.address)])
}

pub(super) fn copy_view(vm: &mut Vm, view: Array) -> Res<Array> {
    vm.new_object([0, SHAPE, LEN, ITEMS].map(|field| vm.mem.field(view.0, field))).map(Array)
}
