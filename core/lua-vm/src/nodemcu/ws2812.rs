//! `ws2812`: strips of addressable LEDs.

use std::time::Duration;

use ferrule_machine::PinMode;

use super::gpio::esp32::among;
use super::modules::Module;
use super::pixels;
use crate::vm::{Res, Vm};

/// D4.
const ESP8266_PIN: u8 = 2;
/// The high and the low time of a 0, then those of a 1.
const BIT_NANOS: [u64; 4] = [350, 900, 900, 350];
const FRAME_END: Duration = Duration::from_micros(60);

pub(super) const ESP8266: &[Module] = &[Module {
    path: "ws2812",
    functions: &[("init", init), ("write", write_one)],
    constants: &[("MODE_SINGLE", 0), ("MODE_DUAL", 1), ("FADE_IN", 0), ("FADE_OUT", 1)],
}];

pub(super) const ESP32: &[Module] = &[Module {
    path: "ws2812",
    functions: &[("write", write_each)],
    constants: &[("FADE_OUT", 0), ("FADE_IN", 1)],
}];

fn take_pin(vm: &mut Vm, gpio: u8) -> Res<usize> {
    vm.edit_pin(gpio, |pin| pin.set_mode(PinMode::Output, Some(false)));
    vm.busy_wait(FRAME_END).map(|()| 0)
}

fn send(vm: &mut Vm, gpio: u8, bytes: &[u8]) -> Res<usize> {
    let timing = BIT_NANOS.map(Duration::from_nanos);
    vm.hardware(|machine, host| bytes.iter().for_each(|&byte| machine.send_pulses(host, gpio, byte, timing)));
    vm.busy_wait(FRAME_END).map(|()| 0)
}

fn init(vm: &mut Vm) -> Res<usize> {
    match vm.int_or(1, 0)? {
        0 => take_pin(vm, ESP8266_PIN),
        1 => Err(vm.not_simulated("ws2812.MODE_DUAL")),
        _ => Err(vm.argument_error(1, "ws2812.SINGLE or ws2812.DUAL expected")),
    }
}

fn write_one(vm: &mut Vm) -> Res<usize> {
    let colors =
        pixels::colors(vm.arg(1)).ok_or_else(|| vm.argument_error(1, "pixbuf or string expected"))?;
    send(vm, ESP8266_PIN, &colors)
}

fn write_each(vm: &mut Vm) -> Res<usize> {
    for argument in 1..=vm.args().len() {
        if vm.arg(argument).is_nil() {
            continue;
        }
        let gpio =
            vm.field_of(argument, "pin")?.number().and_then(|it| among(vm.board.pins.output, it as i32));
        let gpio = gpio.ok_or_else(|| vm.argument_error(argument, "invalid pin"))?;
        take_pin(vm, gpio)?;
        let colors = pixels::colors(vm.field_of(argument, "data")?);
        let colors = colors.ok_or_else(|| vm.argument_error(argument, "ws2812.buffer or string expected"))?;
        send(vm, gpio, &colors)?;
    }
    Ok(0)
}
