//! `_onewire` and `machine.dht_readinto`: the firmware's timing for sensors on one wire.

use std::time::Duration;

use ferrule_machine::{PinMode, crc8};

use super::pin;
use crate::modules::errno::ETIMEDOUT;
use crate::native::{Member, Members};
use crate::value::{Res, Value};
use crate::vm::Vm;

const DHT_BYTES: usize = 5;

pub(crate) const MEMBERS: Members = &[&[
    Member::function(q!(reset), 1..=1, |vm, args| {
        on_wire(vm, args[0], |vm, gpio| Ok((!slot(vm, gpio, [480, 70, 410])?).into()))
    }),
    Member::function(q!(readbit), 1..=1, |vm, args| read(vm, args[0], 1)),
    Member::function(q!(readbyte), 1..=1, |vm, args| read(vm, args[0], 8)),
    Member::function(q!(writebit), 2..=2, |vm, args| {
        let bit = vm.to_int(args[1])? != 0;
        write(vm, args[0], bit.into(), 1)
    }),
    Member::function(q!(writebyte), 2..=2, |vm, args| {
        let byte = vm.to_int(args[1])?;
        write(vm, args[0], byte, 8)
    }),
    Member::function(q!(crc8), 1..=1, |vm, args| {
        let bytes = vm.to_buffer(args[0])?.span;
        Ok(Value::small(crc8(vm.mem.bytes(bytes)).into()))
    }),
]];

fn on_wire(vm: &mut Vm, pin: Value, work: impl FnOnce(&mut Vm, u8) -> Res) -> Res {
    let gpio = pin::to_gpio(vm, pin)?;
    vm.poll()?;
    vm.without_interrupts(|vm| work(vm, gpio))
}

fn set(vm: &mut Vm, gpio: u8, high: bool) -> Res<()> {
    vm.edit_pin(gpio, |pin| pin.set_mode(PinMode::OpenDrain, Some(high)))
}

/// Holds the wire low, lets go, reads it and rests, with these microseconds between.
fn slot(vm: &mut Vm, gpio: u8, micros: [u64; 3]) -> Res<bool> {
    let [low, until_read, rest] = micros.map(Duration::from_micros);
    for (high, time) in [(false, low), (true, until_read)] {
        set(vm, gpio, high)?;
        vm.machine.clock.compute(time);
    }
    let high = vm.read_pin(gpio)?;
    vm.machine.clock.compute(rest);
    Ok(high)
}

fn read(vm: &mut Vm, pin: Value, count: u8) -> Res {
    on_wire(vm, pin, |vm, gpio| {
        let bits = (0..count).map(|bit| Ok(i32::from(slot(vm, gpio, [6, 9, 55])?) << bit));
        bits.sum::<Res<i32>>().map(Value::small)
    })
}

fn write(vm: &mut Vm, pin: Value, bits: i32, count: u8) -> Res {
    on_wire(vm, pin, |vm, gpio| {
        for bit in 0..count {
            slot(vm, gpio, if bits >> bit & 1 != 0 { [6, 54, 10] } else { [60, 0, 10] })?;
        }
        Ok(Value::NONE)
    })
}

pub(super) fn read_dht(vm: &mut Vm, args: &[Value]) -> Res {
    let gpio = pin::to_gpio(vm, args[0])?;
    if (vm.to_writable(args[1])?.len as usize) < DHT_BYTES {
        return Err(vm.value_error("buffer too small"));
    }
    for (high, millis) in [(true, 250), (false, 18)] {
        set(vm, gpio, high)?;
        vm.scoped(|vm| vm.sleep(Duration::from_millis(millis)))?;
    }
    let bytes = vm.without_interrupts(|vm| vm.with_hardware(|machine, host| machine.read_dht(host, gpio)))?;
    let bytes = bytes.ok_or_else(|| vm.errno_error(ETIMEDOUT))?;
    // A handler may have resized the buffer meanwhile.
    let target = vm.to_writable(args[1])?;
    vm.mem.bytes_mut(target).iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    Ok(Value::NONE)
}
