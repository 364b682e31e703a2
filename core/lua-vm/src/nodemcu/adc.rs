//! `adc`, and the ESP32's `dac`.

use ferrule_machine::{Function, SUPPLY_VOLTS};

use super::modules::Module;
use crate::vm::{Res, Vm};

const MEASURES_SUPPLY: i32 = 0xff;
/// What the ESP8266 gives for the input that it is not set to measure.
const NOT_MEASURED: u32 = 0xffff;
/// The GPIOs of the channels of an ESP32's first converter.
const CHANNELS: [u8; 8] = [36, 37, 38, 39, 32, 33, 34, 35];
const DAC_PINS: [u8; 2] = [25, 26];

pub(super) const ESP8266: &[Module] = &[Module {
    path: "adc",
    functions: &[("read", read_pin), ("readvdd33", read_supply), ("force_init_mode", force_mode)],
    constants: &[("INIT_ADC", 0), ("INIT_VDD33", MEASURES_SUPPLY)],
}];

pub(super) const ESP32: &[Module] = &[
    Module {
        path: "adc",
        functions: &[
            ("setwidth", set_width),
            ("setup", setup),
            ("read", read_channel),
            ("read_hall_sensor", |vm| Err(vm.error("ADC hall sensor no longer supported in IDF, sorry"))),
        ],
        constants: &[("ADC1", 1), ("ATTEN_0db", 0), ("ATTEN_2_5db", 1), ("ATTEN_6db", 2), ("ATTEN_11db", 3)],
    },
    Module {
        path: "dac",
        functions: &[
            ("enable", |vm| enable(vm, true)),
            ("disable", |vm| enable(vm, false)),
            ("write", write),
        ],
        constants: &[("CHANNEL_1", 0), ("CHANNEL_2", 1)],
    },
];

#[derive(Default)]
pub(super) struct Analog {
    /// As the ESP8266 found it in its flash when it started.
    pub measures_supply: bool,
    /// Of an ESP32's twelve.
    dropped_bits: i32,
    attenuations: [usize; CHANNELS.len()],
    /// Whether each of the DAC's channels is on, and its level.
    outputs: [(bool, u8); 2],
}

fn read_pin(vm: &mut Vm) -> Res<usize> {
    vm.id_arg(1, "adc", 1)?;
    let sample = vm.hardware(|machine, _| machine.read_adc(0)).into();
    vm.give(if vm.firmware.analog.measures_supply { NOT_MEASURED } else { sample })
}

fn read_supply(vm: &mut Vm) -> Res<usize> {
    let millivolts = (SUPPLY_VOLTS * 1000.0).round() as u32;
    vm.give(if vm.firmware.analog.measures_supply { millivolts } else { NOT_MEASURED })
}

fn force_mode(vm: &mut Vm) -> Res<usize> {
    let mode = vm.int_arg(1)?;
    vm.require(matches!(mode, 0 | MEASURES_SUPPLY), 1, "Invalid mode")?;
    let wanted = mode == MEASURES_SUPPLY;
    let before = std::mem::replace(&mut vm.machine.retained.measures_supply, wanted);
    vm.give(before != wanted)
}

fn check_unit(vm: &mut Vm) -> Res<()> {
    let unit = vm.int_arg(1)?;
    if unit == 1 { Ok(()) } else { Err(vm.error(format!("adc {unit} does not exist"))) }
}

fn channel(vm: &mut Vm) -> Res<usize> {
    check_unit(vm)?;
    let number = vm.int_arg(2)?;
    let channel = usize::try_from(number).ok().filter(|&channel| channel < CHANNELS.len());
    channel.ok_or_else(|| vm.error(format!("channel {number} does not exist in ADC1")))
}

fn set_width(vm: &mut Vm) -> Res<usize> {
    check_unit(vm)?;
    let bits = Some(vm.int_arg(2)?).filter(|bits| (9..=12).contains(bits));
    vm.firmware.analog.dropped_bits = 12 - bits.ok_or_else(|| vm.error("adc_set_width failed"))?;
    Ok(0)
}

fn setup(vm: &mut Vm) -> Res<usize> {
    let (channel, attenuation) = (channel(vm)?, vm.int_arg(3)?);
    if !(0..=3).contains(&attenuation) {
        return Err(vm.error("adc_setup failed"));
    }
    vm.firmware.analog.attenuations[channel] = attenuation as usize;
    vm.edit_pin(CHANNELS[channel], |pin| pin.select(Function::Analog));
    Ok(0)
}

fn read_channel(vm: &mut Vm) -> Res<usize> {
    let channel = channel(vm)?;
    let attenuation = vm.firmware.analog.attenuations[channel];
    let (sample, _) = vm.hardware(|machine, _| machine.read_attenuated(CHANNELS[channel], attenuation));
    vm.give(i32::from(sample) >> vm.firmware.analog.dropped_bits)
}

fn edit_output(vm: &mut Vm, edit: impl FnOnce(&mut (bool, u8))) -> Res<usize> {
    let channel = vm.int_arg(1)? as usize;
    vm.require(channel < DAC_PINS.len(), 1, "invalid channel")?;
    edit(&mut vm.firmware.analog.outputs[channel]);
    let ((is_on, level), gpio) = (vm.firmware.analog.outputs[channel], DAC_PINS[channel]);
    if is_on {
        vm.hardware(|machine, host| machine.write_dac(host, gpio, f64::from(level) / 255.0));
    } else {
        vm.edit_pin(gpio, |pin| pin.drive(Function::Analog, None));
    }
    Ok(0)
}

fn enable(vm: &mut Vm, is_on: bool) -> Res<usize> {
    edit_output(vm, |output| output.0 = is_on)
}

fn write(vm: &mut Vm) -> Res<usize> {
    let level = u8::try_from(vm.int_arg(2)?).map_err(|_| vm.argument_error(2, "out of range"))?;
    edit_output(vm, |output| output.1 = level)
}
