//! `machine.mem8`, `mem16` and `mem32`: the board's memory by address.

use std::io::Write;

use ferrule_machine::Register;

use crate::heap::Span;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// ROM, flash and RAM lie below.
const HARDWARE_START: u32 = 0x4000_0000;

/// The width of an access is two to the power of this field, in bytes.
const WIDTH: u8 = 1;

pub(crate) const MEM: TypeDef = TypeDef {
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<{}-bit memory>", 8 * width(vm, this));
        Ok(())
    }),
    item: Some(|vm, this, address| {
        if let Some(register) = register_at(vm, this, address)? {
            let word = vm.with_hardware(|machine, _| machine.read_register(register))?;
            return vm.new_int(word.into());
        }
        let place = locate(vm, this, address)?;
        let word = vm.mem.bytes(place).iter().rfold(0, |word, &byte| word << 8 | i32::from(byte));
        vm.new_int(word.into())
    }),
    set_item: Some(|vm, this, address, value| {
        if value == Value::NULL {
            return Ok(false);
        }
        let word = vm.to_wrapped_int(value)?;
        if let Some(register) = register_at(vm, this, address)? {
            if !vm.with_hardware(|machine, host| machine.write_register(host, register, word as u32))? {
                return Err(vm.not_simulated(&format!("0x{word:08x} in a pin's control register")));
            }
        } else {
            let place = locate(vm, this, address)?;
            vm.mem.write_bytes(place.address, &word.to_le_bytes()[..place.len as usize]);
        }
        Ok(true)
    }),
    ..TypeDef::named(q!(mem))
};

pub(super) fn new(vm: &mut Vm, bits: u32) -> Res {
    vm.new_object([types::MEM, Value((bits / 8).ilog2())])
}

fn width(vm: &Vm, this: Value) -> u32 {
    1 << vm.mem.word(this, WIDTH).min(2)
}

/// Only whole words of the GPIO registers are simulated.
fn register_at(vm: &mut Vm, this: Value, address: Value) -> Res<Option<Register>> {
    let address = vm.to_wrapped_int(address)? as u32;
    Ok(vm.machine.register(address).filter(|_| super::is_rp2(vm.board) && width(vm, this) == 4))
}

fn locate(vm: &mut Vm, this: Value, address: Value) -> Res<Span> {
    let (address, len) = (vm.to_wrapped_int(address)? as u32, width(vm, this));
    if !address.is_multiple_of(len) {
        return Err(vm.value_error(format!("address {address:08x} is not aligned to {len} bytes")));
    }
    Ok(Span { address: vm.to_memory_address(address)?, len })
}

impl Vm {
    /// Refuses the address of a hardware register, which the VM would take for a place in RAM.
    pub(crate) fn to_memory_address(&mut self, address: u32) -> Res<u32> {
        if address < HARDWARE_START || self.board.hosted {
            Ok(address)
        } else {
            Err(self.not_simulated(&format!("the hardware at 0x{address:08x}")))
        }
    }
}
