//! `machine.mem8`, `mem16` and `mem32`: the board's memory by address.

use std::io::Write;

use crate::address_space::{Access, Refusal, Width};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The width of an access is two to the power of this field, in bytes.
const WIDTH: u8 = 1;

pub(crate) const MEM: TypeDef = TypeDef {
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<{}-bit memory>", 8 * width(vm, this).bytes());
        Ok(())
    }),
    item: Some(|vm, this, address| {
        let word = access(vm, this, address, Value::NULL)?;
        vm.new_int(word.into())
    }),
    set_item: Some(|vm, this, address, value| {
        value.present().map_or(Ok(false), |value| access(vm, this, address, value).map(|_| true))
    }),
    ..TypeDef::named(q!(mem))
};

pub(super) fn new(vm: &mut Vm, bits: u32) -> Res {
    vm.new_object([types::MEM, Value((bits / 8).ilog2())])
}

fn width(vm: &Vm, this: Value) -> Width {
    [Width::Byte, Width::Half, Width::Word][vm.mem.word(this, WIDTH).min(2) as usize]
}

/// Stores `value`, or loads if it is null. It never faults: a real board has more memory and registers than are simulated.
fn access(vm: &mut Vm, this: Value, address: Value, value: Value) -> Res<i32> {
    let stored = value.present().map(|value| vm.to_wrapped_int(value)).transpose()?.map(i32::cast_unsigned);
    let (address, width) = (vm.to_wrapped_int(address)? as u32, width(vm, this));
    if !address.is_multiple_of(width.bytes()) {
        return Err(
            vm.value_error(format!("address {address:08x} is not aligned to {} bytes", width.bytes()))
        );
    }
    let access = Access { address, width, stored };
    let missing = match vm.access(access)? {
        Ok(word) => return Ok(word.cast_signed()),
        Err(Refusal::Hardware) => format!("the hardware at 0x{address:08x}"),
        Err(Refusal::PinControl) => format!("0x{:08x} in a pin's control register", stored.unwrap_or(0)),
        Err(Refusal::Outside | Refusal::ReadOnly | Refusal::Unaligned) => {
            return Ok(vm.access_memory(access).cast_signed());
        }
    };
    Err(vm.not_simulated(&missing))
}
