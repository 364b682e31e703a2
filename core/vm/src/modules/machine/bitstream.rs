//! `machine.bitstream`, which sends each bit as a high and a low time, as NeoPixels take them.

use std::time::Duration;

use ferrule_machine::PinMode;

use super::pin;
use crate::value::{Res, Value};
use crate::vm::Vm;

const HIGH_LOW: i32 = 0;

pub(super) fn send(vm: &mut Vm, args: &[Value]) -> Res {
    let (gpio, encoding, bytes) =
        (pin::to_gpio(vm, args[0])?, vm.to_int(args[1])?, vm.to_buffer(args[3])?.span);
    if encoding != HIGH_LOW {
        return Err(vm.value_error("encoding"));
    }
    let timing = vm.to_array(args[2])?;
    let timing = vm.ints_or(timing, [0; 4])?.map(|nanos| Duration::from_nanos((nanos as u32).into()));
    vm.edit_pin(gpio, |pin| pin.set_mode(PinMode::Output, None))?;

    let send_byte = |vm: &mut Vm, address| {
        let byte = vm.mem.byte(address);
        vm.with_hardware(|machine, host| machine.send_pulses(host, gpio, byte, timing))?;
        vm.poll()
    };
    vm.without_interrupts(|vm| (bytes.address..bytes.end()).try_for_each(|address| send_byte(vm, address)))
        .map(|()| Value::NONE)
}
