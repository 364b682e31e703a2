//! `dht`: sensors of temperature and humidity.

use std::time::Duration;

use ferrule_machine::PinMode;

use super::gpio::{esp32, esp8266};
use super::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

const OK: i32 = 0;
const BAD_CHECKSUM: i32 = -1;
const TIMEOUT: i32 = -2;
const NO_READING: i32 = -999;
const START_TIME: Duration = Duration::from_millis(18);

pub(super) const COMMON: &[Module] = &[Module {
    path: "dht",
    functions: &[("read11", |vm| read(vm, dht11))],
    constants: &[("OK", OK), ("ERROR_CHECKSUM", BAD_CHECKSUM), ("ERROR_TIMEOUT", TIMEOUT)],
}];

pub(super) const ESP8266: &[Module] = &[Module {
    path: "dht",
    functions: &[("read", |vm| read(vm, dht22)), ("readxx", |vm| read(vm, dht22))],
    constants: &[],
}];

pub(super) const ESP32: &[Module] =
    &[Module { path: "dht", functions: &[("read2x", |vm| read(vm, dht22))], constants: &[] }];

/// Each gives the temperature and the humidity.
fn dht11([humidity, humidity_tenths, degrees, tenths]: [u8; 4]) -> [f64; 2] {
    [(degrees, tenths & 15), (humidity, humidity_tenths)]
        .map(|(whole, tenths)| f64::from(whole) + f64::from(tenths) * 0.1)
}

fn dht22([first, second, third, fourth]: [u8; 4]) -> [f64; 2] {
    let [degrees, humidity] =
        [[third & 0x7f, fourth], [first, second]].map(|it| f64::from(u16::from_be_bytes(it)) * 0.1);
    [if third < 0x80 { degrees } else { -degrees }, humidity]
}

fn pin(vm: &mut Vm) -> Res<u8> {
    if !vm.is_esp8266() {
        return esp32::among(vm.board.pins.output, vm.int_arg(1)?)
            .ok_or_else(|| vm.argument_error(1, "invalid gpio"));
    }
    Some(esp8266::pin(vm, 1, "dht")?)
        .filter(|&gpio| gpio != esp8266::D0)
        .ok_or_else(|| vm.error("dht 0 does not exist"))
}

fn read(vm: &mut Vm, convert: fn([u8; 4]) -> [f64; 2]) -> Res<usize> {
    let gpio = pin(vm)?;
    vm.edit_pin(gpio, |pin| {
        pin.pull_up = true;
        pin.set_mode(PinMode::OpenDrain, Some(false));
    });
    vm.busy_wait(START_TIME)?;
    let (status, readings) = match vm.hardware(|machine, host| machine.read_dht(host, gpio)) {
        Some([bytes @ .., sum]) => {
            let is_intact = bytes.into_iter().fold(0, u8::wrapping_add) == sum;
            (if is_intact { OK } else { BAD_CHECKSUM }, convert(bytes))
        }
        None if vm.is_esp8266() => (TIMEOUT, [NO_READING.into(); 2]),
        None => return vm.give(TIMEOUT),
    };
    let thousandths = readings.map(|reading| Value::from((reading.fract() * 1000.0) as i32));
    vm.give_each([status.into()].into_iter().chain(readings.map(Value::from)).chain(thousandths))
}
