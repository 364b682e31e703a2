//! `machine.ADC`, and the ESP32's `DAC`.

use std::io::Write;
use std::time::Duration;

use ferrule_boards::Port;
use ferrule_machine::{Function, TEMPERATURE_CHANNEL};

use super::peripheral::FIRST_FIELD;
use super::pin;
use super::ports::{
    ABSENT, ESP_INVALID_STATE, by_port, is_esp, is_esp32, is_rp2, is_stm32, numbers, unsimulated,
};
use crate::modules::errno::EPERM;
use crate::native::{Args, MANY, Member};
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// An object's second word. On an ESP32 that is its pin.
const CHANNEL: u8 = 1;
const ATTENUATION: u8 = FIRST_FIELD;
/// An ESP32's pins belong to two converters. The object of each holds its width, or zero while it is off.
const FIRST_CONVERTER: u8 = 0x80;
const WIDTH: u8 = FIRST_FIELD;
const FULL_WIDTH: i32 = 12;
const MOST_ATTENUATION: i32 = 3;

/// The pyboard's numbers for the inputs inside the chip.
const REFERENCE: i32 = 256;
const TEMPERATURE: i32 = 257;
const BATTERY: i32 = 258;
const FULL_SCALE: i32 = 0xffff;

const CONVERSION_MICROS: [u64; 4] = [2, 40, 100, 2];

pub(crate) const ADC: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    members: &[
        &[
            Member::function(q!(read_u16), 1..=1, read_u16),
            Member::function(q!(read), 1..=1, |vm, args| Ok(Value::small(read(vm, args[0])?.0)))
                .only_on(is_esp),
            Member::function(q!(read_uv), 1..=1, |vm, args| {
                read_attenuated(vm, args[0])
                    .map(|(.., volts)| Value::small((volts * 1e3).round() as i32 * 1000))
            })
            .only_on(is_esp32),
            Member::keywords(q!(init), 1..=MANY, |vm, args| init(vm, args.positional[0], args.skip(1)))
                .only_on(is_esp32),
            Member::function(q!(deinit), 1..=1, |vm, args| store_width(vm, args[0], 0)).only_on(is_esp32),
            Member::function(q!(atten), 2..=2, |vm, args| set_attenuation(vm, args[0], args[1]))
                .only_on(is_esp32),
            Member::function(q!(width), 2..=2, |vm, args| match vm.to_int(args[1])? {
                FULL_WIDTH => store_width(vm, args[0], FULL_WIDTH),
                bits @ 9..FULL_WIDTH if vm.board.has_any("esp32-original") => store_width(vm, args[0], bits),
                _ => Err(vm.value_error("invalid bit-width")),
            })
            .only_on(is_esp32),
            unsimulated!(q!(block), "ADC.block").only_on(is_esp32),
        ],
        by_port![q!(CORE_TEMP) => [TEMPERATURE_CHANNEL as i32, ABSENT, ABSENT, TEMPERATURE],],
        numbers![is_stm32; q!(VREF) => FULL_SCALE, q!(CORE_VREF) => REFERENCE, q!(CORE_VBAT) => BATTERY,],
        numbers![is_esp32;
            q!(ATTN_0DB) => 0, q!(ATTN_2_5DB) => 1, q!(ATTN_6DB) => 2, q!(ATTN_11DB) => 3, q!(WIDTH_12BIT) => 12,
        ],
        numbers![|board| board.has_any("esp32-original");
            q!(WIDTH_9BIT) => 9, q!(WIDTH_10BIT) => 10, q!(WIDTH_11BIT) => 11,
        ],
    ],
    ..TypeDef::named(q!(ADC))
};

pub(crate) const DAC: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let pin = args.only_positional(vm, 1..=1)?[0];
        let gpio = pin::to_gpio(vm, pin)?;
        if !vm.board.pins.dac.contains(gpio) {
            return Err(vm.value_error("invalid Pin for DAC"));
        }
        // The firmware never gives a channel back.
        if vm.modules.peripherals.contains_key(&(types::DAC, gpio)) {
            return Err(vm.esp_error(ESP_INVALID_STATE));
        }
        vm.with_hardware(|machine, host| machine.write_dac(host, gpio, 0.0))?;
        vm.peripheral_object(types::DAC, gpio, &[])
    }),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "DAC(Pin({}))", vm.peripheral_id(this));
        Ok(())
    }),
    members: &[&[Member::function(q!(write), 2..=2, |vm, args| {
        let (gpio, level) = (vm.peripheral_id(args[0]), vm.to_int(args[1])?);
        let level = u8::try_from(level).map_err(|_| vm.value_error("value out of range"))?;
        vm.with_hardware(|machine, host| machine.write_dac(host, gpio, f64::from(level) / 255.0))?;
        Ok(Value::NONE)
    })]],
    ..TypeDef::named(q!(DAC))
};

/// A channel's number leaves its pin as it is.
fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    if is_esp32(vm.board) {
        args.check_count(vm, 1..=MANY)?;
        let gpio = pin::to_gpio(vm, args.positional[0])?;
        connect(vm, gpio, "invalid pin".into())?;
        let this = vm.peripheral_object(types::ADC, gpio, &[0])?;
        return init(vm, this, args.skip(1)).map(|_| this);
    }
    let source = args.only_positional(vm, 1..=1)?[0];
    let is_channel = |number: &i32| (0..vm.board.pins.adc_channels.into()).contains(number);
    let channel = match (vm.board.port, source.as_small()) {
        (_, Some(number)) if is_channel(&number) || is_stm32(vm.board) => number,
        (Port::Esp8266, _) => {
            let number = vm.to_int(source)?;
            return Err(vm.value_error(format!("ADC({number}) doesn't exist")));
        }
        _ => {
            let gpio = pin::to_any_gpio(vm, source)?;
            let refusal = match is_rp2(vm.board) {
                true => "Pin doesn't have ADC capabilities".to_owned(),
                false => format!("Pin({}) does not have ADC capabilities", vm.pin_text(gpio)),
            };
            connect(vm, gpio, refusal)?
        }
    };
    vm.new_object([types::ADC, Value(channel as u32)])
}

/// Gives a pin to the ADC, and tells its place among those that can be.
pub(crate) fn connect(vm: &mut Vm, gpio: u8, refusal: String) -> Res<i32> {
    let channel =
        vm.board.pins.adc.iter().position(|pin| pin == gpio).ok_or_else(|| vm.value_error(refusal))?;
    let function = if is_rp2(vm.board) { Function::Unconnected } else { Function::Analog };
    vm.edit_pin(gpio, |pin| {
        pin.select(function);
        (pin.pull_up, pin.pull_down) = (false, false);
    })?;
    Ok(channel as i32)
}

/// Takes the time of a conversion.
pub(crate) fn read_channel(vm: &mut Vm, channel: u8) -> Res<i32> {
    vm.busy_wait(Duration::from_micros(vm.board.pick(CONVERSION_MICROS)))?;
    vm.with_hardware(|machine, _| machine.read_adc(channel).into())
}

/// The reading, and its bits.
fn read(vm: &mut Vm, this: Value) -> Res<(i32, i32)> {
    let channel = match vm.mem.word(vm.native_part(this), CHANNEL) as i32 {
        _ if is_esp32(vm.board) => {
            return read_attenuated(vm, this).map(|(reading, bits, _)| (reading, bits));
        }
        FULL_SCALE => return Ok((0xfff, FULL_WIDTH)),
        TEMPERATURE => 16,
        REFERENCE => 17,
        BATTERY => 18,
        channel => channel as u8,
    };
    Ok((read_channel(vm, channel)?, FULL_WIDTH))
}

fn read_u16(vm: &mut Vm, args: &[Value]) -> Res {
    let (reading, bits) = read(vm, args[0])?;
    Ok(Value::small(match vm.board.port {
        Port::Esp8266 => reading * 0xffff / 1024,
        _ => reading << (16 - bits) | reading >> (2 * bits - 16),
    }))
}

/// The reading, its bits, and the volts.
fn read_attenuated(vm: &mut Vm, this: Value) -> Res<(i32, i32, f64)> {
    let (gpio, attenuation) = (vm.peripheral_id(this), vm.mem.word(vm.native_part(this), ATTENUATION));
    let converter = converter(vm, this)?;
    let bits @ 9..=FULL_WIDTH = vm.mem.word(converter, WIDTH) as i32 else {
        return Err(vm.errno_error(EPERM));
    };
    vm.busy_wait(Duration::from_micros(vm.board.pick(CONVERSION_MICROS)))?;
    let (reading, volts) =
        vm.with_hardware(|machine, _| machine.read_attenuated(gpio, attenuation as usize))?;
    Ok((i32::from(reading) >> (FULL_WIDTH - bits), bits, volts))
}

fn converter(vm: &mut Vm, this: Value) -> Res {
    let second_from =
        [("esp32-original", 32), ("esp32s3", 11)].into_iter().find(|(chip, _)| vm.board.has_any(chip));
    let is_upper = vm.peripheral_id(this) >= second_from.map_or(5, |(_, gpio)| gpio);
    vm.peripheral_object(types::ADC, FIRST_CONVERTER + u8::from(is_upper), &[0])
}

fn store_width(vm: &mut Vm, this: Value, bits: i32) -> Res {
    let converter = converter(vm, this)?;
    vm.mem.set_word(converter, WIDTH, bits as u32);
    Ok(Value::NONE)
}

fn set_attenuation(vm: &mut Vm, this: Value, given: Value) -> Res {
    let attenuation @ 0..=MOST_ATTENUATION = vm.int_or(given, MOST_ATTENUATION)? else {
        return Err(vm.value_error("invalid attenuation"));
    };
    vm.mem.set_word(vm.native_part(this), ATTENUATION, attenuation as u32);
    Ok(Value::NONE)
}

fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [attenuation] = args.parse(vm, [q!(atten)], 0, 0)?;
    set_attenuation(vm, this, attenuation)?;
    store_width(vm, this, FULL_WIDTH)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let channel = vm.mem.word(this, CHANNEL);
    _ = match vm.board.port {
        Port::Esp32 => write!(out, "ADC(Pin({channel}), atten={})", vm.mem.word(this, ATTENUATION)),
        Port::Esp8266 => write!(out, "ADC({channel})"),
        Port::Stm32 => write!(out, "<ADC1 channel={channel}>"),
        Port::Rp2 | Port::Unix => write!(out, "<ADC channel={channel}>"),
    };
    Ok(())
}
