//! `i2c`, as a master in software.

use std::collections::BTreeMap;
use std::time::Duration;

use ferrule_machine::PinMode;

use super::gpio::{esp32, esp8266};
use super::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

const SLOW: i32 = 100_000;
const ESP8266_BUSES: usize = 10;
const OUT_OF_RANGE: &str = "wrong arg range";

pub(super) const COMMON: &[Module] = &[Module {
    path: "i2c",
    functions: &[
        ("setup", setup),
        ("start", |vm| this(vm).and_then(|bus| bus.signal(vm, true))),
        ("stop", |vm| this(vm).and_then(|bus| bus.signal(vm, false))),
        ("address", address),
        ("write", write),
        ("read", read),
    ],
    constants: &[
        ("SLOW", SLOW),
        ("FAST", 400_000),
        ("FASTPLUS", 1_000_000),
        ("TRANSMITTER", 0),
        ("RECEIVER", 1),
    ],
}];

pub(super) const ESP32: &[Module] =
    &[Module { path: "i2c", functions: &[], constants: &[("SW", 0), ("HW0", 1), ("HW1", 2)] }];

pub(super) type Buses = BTreeMap<usize, Bus>;

#[derive(Clone, Copy)]
pub(super) struct Bus {
    /// SCL and SDA.
    pins: [u8; 2],
    bit_time: Duration,
}

impl Bus {
    fn signal(self, vm: &mut Vm, starts: bool) -> Res<usize> {
        vm.hardware(
            |machine, _| if starts { machine.i2c_start(self.pins) } else { machine.i2c_stop(self.pins) },
        );
        vm.busy_wait(self.bit_time).map(|()| 0)
    }

    /// Says whether the byte was acknowledged.
    fn write(self, vm: &mut Vm, byte: u8) -> Res<bool> {
        vm.busy_wait(self.bit_time * 9)?;
        Ok(vm.hardware(|machine, _| machine.i2c_write(self.pins, byte)))
    }

    fn read(self, vm: &mut Vm) -> Res<u8> {
        vm.busy_wait(self.bit_time * 9)?;
        Ok(vm.hardware(|machine, _| machine.i2c_read(self.pins)))
    }
}

fn id(vm: &mut Vm) -> Res<usize> {
    match vm.int_arg(1)? {
        _ if vm.is_esp8266() => vm.id_arg(1, "i2c", ESP8266_BUSES),
        0 => Ok(0),
        1 | 2 => Err(vm.not_simulated("a hardware I2C bus, unlike i2c.SW,")),
        _ => Err(vm.argument_error(1, "invalid i2c interface id")),
    }
}

fn this(vm: &mut Vm) -> Res<Bus> {
    let id = id(vm)?;
    vm.firmware.buses.get(&id).copied().ok_or_else(|| vm.error(format!("i2c {id} is not configured")))
}

fn pin(vm: &mut Vm, argument: usize) -> Res<u8> {
    if vm.is_esp8266() {
        return esp8266::pin(vm, argument, "gpio");
    }
    let number = vm.int_arg(argument)?;
    esp32::among(vm.board.pins.output, number)
        .ok_or_else(|| vm.error(format!("gpio {number} does not exist")))
}

fn setup(vm: &mut Vm) -> Res<usize> {
    let (id, sda, scl, speed) = (id(vm)?, pin(vm, 2)?, pin(vm, 3)?, vm.int_arg(4)?);
    if vm.is_esp8266() && sda == esp8266::D0 {
        return Err(vm.error("i2c SDA on D0 is not supported"));
    } else if speed <= 0 {
        return Err(vm.error(OUT_OF_RANGE));
    }
    vm.require(vm.is_esp8266() || speed <= SLOW, 4, "i2c speed too high for i2c.SW interface")?;
    for gpio in [scl, sda] {
        vm.edit_pin(gpio, |pin| {
            pin.set_mode(PinMode::OpenDrain, Some(true));
            pin.pull_up = true;
        });
    }
    vm.firmware.buses.insert(id, Bus { pins: [scl, sda], bit_time: Duration::from_secs(1) / speed as u32 });
    vm.give(speed)
}

fn address(vm: &mut Vm) -> Res<usize> {
    let (bus, address, direction) = (this(vm)?, vm.int_arg(2)?, vm.int_arg(3)?);
    if !(0..=127).contains(&address) {
        return Err(vm.error(OUT_OF_RANGE));
    }
    let answers = bus.write(vm, (address as u8) << 1 | u8::from(direction != 0))?;
    vm.give(answers)
}

/// It stops at a byte that is not acknowledged, unless an ESP32 is told not to by a last `false`.
fn write(vm: &mut Vm) -> Res<usize> {
    let (bus, mut bytes, mut last) = (this(vm)?, Vec::new(), vm.args().len());
    let checks = vm.is_esp8266() || vm.arg(last) != Value::FALSE;
    last -= usize::from(!vm.is_esp8266() && [Value::TRUE, Value::FALSE].contains(&vm.arg(last)));
    if last < 2 {
        return Err(vm.error("wrong arg type"));
    }
    for argument in 2..=last {
        let numbers = match vm.arg(argument).table() {
            Some(list) => Vec::from_iter((1..=list.length()).map(|place| list.get_item(place as i64))),
            None if vm.arg(argument).is_number() => vec![vm.arg(argument)],
            None => Vec::from_iter(vm.bytes_arg(argument)?.iter().map(|&byte| byte.into())),
        };
        for number in numbers {
            bytes.push(u8::try_from(vm.to_int(number, argument)?).map_err(|_| vm.error(OUT_OF_RANGE))?);
        }
    }
    let mut written = 0;
    while written < bytes.len() && (bus.write(vm, bytes[written])? || !checks) {
        written += 1;
    }
    vm.give(written)
}

fn read(vm: &mut Vm) -> Res<usize> {
    let (bus, count) = (this(vm)?, vm.int_arg(2)? as u32);
    vm.make_room(count as usize)?;
    let bytes = (0..count).map(|_| bus.read(vm)).collect::<Res<Vec<_>>>()?;
    if bytes.is_empty() { Ok(0) } else { vm.give_string(bytes) }
}
