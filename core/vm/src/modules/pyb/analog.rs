//! `pyb.ADC`, `pyb.ADCAll` and `pyb.DAC`.

use std::io::Write;
use std::time::Duration;

use ferrule_machine::SUPPLY_VOLTS;

use super::timer;
use crate::modules::machine::peripheral::FIRST_FIELD;
use crate::modules::machine::ports::unsimulated;
use crate::modules::machine::{adc, pin};
use crate::native::{Args, MANY, Member};
use crate::objects::array::Item;
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

// An `ADC`'s id is its channel, an `ADCAll`'s its bits, and a `DAC`'s its number.
/// What an `ADC` was made from.
const SOURCE: u8 = FIRST_FIELD;
const DAC_BITS: u8 = FIRST_FIELD;

const FULL_BITS: u8 = 12;
const TEMPERATURE: u8 = 16;
const REFERENCE: u8 = 17;
const HALF_BATTERY: u8 = 18;
/// The temperature sensor gives this at 25 °C, and that much more for each degree.
const VOLTS_AT_25: f64 = 0.76;
const VOLTS_PER_DEGREE: f64 = 0.0025;

pub(crate) const ADC: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let source = args.only_positional(vm, 1..=1)?[0];
        let channel = to_channel(vm, source)?;
        vm.new_object([types::PYB_ADC, Value(channel.into()), source])
    }),
    print: Some(|vm, out, this, _| {
        out.extend_from_slice(b"<ADC on ");
        vm.nested(|vm| vm.print(out, vm.mem.field(this, SOURCE), Style::Str))?;
        _ = write!(out, " channel={}>", vm.peripheral_id(this));
        Ok(())
    }),
    members: &[&[
        Member::function(q!(read), 1..=1, |vm, args| {
            adc::read_channel(vm, vm.peripheral_id(args[0])).map(Value::small)
        }),
        Member::function(q!(read_timed), 3..=3, |vm, args| {
            read_timed(vm, &[(args[0], args[1])], args[2])?;
            let len = vm.to_writable(args[1])?.len;
            vm.new_int(len.into())
        }),
        Member::function(q!(read_timed_multi), 3..=3, read_timed_multi).static_method(),
    ]],
    ..TypeDef::named(q!(ADC))
};

pub(crate) const ADC_ALL: TypeDef = TypeDef {
    construct: Some(construct_all),
    members: &[&[
        Member::function(q!(read_channel), 2..=2, |vm, args| {
            let channel = to_channel(vm, args[1])?;
            let dropped = FULL_BITS.saturating_sub(vm.peripheral_id(args[0]));
            Ok(Value::small(adc::read_channel(vm, channel)? >> dropped))
        }),
        Member::function(q!(read_core_temp), 1..=1, |vm, _| {
            read_volts(vm, TEMPERATURE, |volts| (volts - VOLTS_AT_25) / VOLTS_PER_DEGREE + 25.0)
        }),
        Member::function(q!(read_core_vbat), 1..=1, |vm, _| {
            read_volts(vm, HALF_BATTERY, |volts| 2.0 * volts)
        }),
        Member::function(q!(read_core_vref), 1..=1, |vm, _| read_volts(vm, REFERENCE, |volts| volts)),
        Member::function(q!(read_vref), 1..=1, |vm, _| read_volts(vm, REFERENCE, |_| SUPPLY_VOLTS)),
    ]],
    ..TypeDef::named(q!(ADCAll))
};

pub(crate) const DAC: TypeDef = TypeDef {
    construct: Some(construct_dac),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "DAC({}, bits={})", vm.peripheral_id(this), vm.mem.word(this, DAC_BITS));
        Ok(())
    }),
    members: &[&[
        Member::keywords(q!(init), 1..=MANY, |vm, args| {
            init_dac(vm, vm.native_part(args.positional[0]), args.skip(1))
        }),
        Member::function(q!(deinit), 1..=1, |vm, args| write_dac(vm, args[0], 0)),
        Member::function(q!(write), 2..=2, |vm, args| {
            vm.to_int(args[1]).and_then(|level| write_dac(vm, args[0], level))
        }),
        unsimulated!(q!(write_timed), "DAC.write_timed"),
        unsimulated!(q!(noise), "DAC.noise"),
        unsimulated!(q!(triangle), "DAC.triangle"),
        Member::constant(q!(NORMAL), Value::small(0)),
        Member::constant(q!(CIRCULAR), Value::small(0x100)),
    ]],
    ..TypeDef::named(q!(DAC))
};

/// Gives its pin, if it has one, to the ADC.
fn to_channel(vm: &mut Vm, source: Value) -> Res<u8> {
    let gpio = match source.as_small() {
        None => pin::to_gpio(vm, source)?,
        Some(channel) if !(0..vm.board.pins.adc_channels.into()).contains(&channel) => {
            return Err(vm.value_error(format!("not a valid ADC Channel: {channel}")));
        }
        Some(channel) => match vm.machine.adc_pin(channel as u8) {
            Some(gpio) => gpio,
            None => return Ok(channel as u8),
        },
    };
    let refusal = format!("Pin({}) doesn't have ADC capabilities", vm.pin_text(gpio));
    adc::connect(vm, gpio, refusal).map(|channel| channel as u8)
}

fn construct_all(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 1..=2)?;
    let (bits, mask) = (vm.to_int(args[0])?, args.get(1).map_or(Ok(-1), |&mask| vm.to_wrapped_int(mask))?);
    if ![6, 8, 10, 12].contains(&bits) {
        return Err(vm.value_error(format!("resolution {bits} not supported")));
    }
    for channel in (0..TEMPERATURE.into()).filter(|channel: &i32| mask >> channel & 1 != 0) {
        to_channel(vm, Value::small(channel))?;
    }
    vm.new_object([types::PYB_ADC_ALL, Value(bits as u32)])
}

fn read_volts(vm: &mut Vm, channel: u8, scale: fn(f64) -> f64) -> Res {
    let volts = f64::from(adc::read_channel(vm, channel)?) * SUPPLY_VOLTS / 4095.0;
    vm.new_float(scale(volts))
}

fn read_timed_multi(vm: &mut Vm, args: &[Value]) -> Res {
    let (adcs, buffers) =
        (vm.to_items(args[0])?.values(vm).to_vec(), vm.to_items(args[1])?.values(vm).to_vec());
    let shapes = buffers.iter().map(|&buffer| vm.to_buffer(buffer).map(|it| (it.span.len, it.typecode)));
    let shapes = shapes.collect::<Res<Vec<_>>>()?;
    let refusal = match () {
        _ if adcs.is_empty() => "need at least 1 ADC",
        _ if adcs.len() != buffers.len() => "length of ADC and buffer lists differ",
        _ if shapes.iter().any(|shape| *shape != shapes[0]) => "size and type of buffers must match",
        _ => {
            let pairs = Vec::from_iter(
                adcs.into_iter().zip(buffers).map(|(adc, buffer)| (vm.keep(adc), vm.keep(buffer))),
            );
            return read_timed(vm, &pairs, args[2]).map(|()| Value::TRUE);
        }
    };
    Err(vm.value_error(refusal))
}

/// Fills the buffer of each ADC, at a rate or with each period of a timer. A byte takes a reading's upper eight bits.
fn read_timed(vm: &mut Vm, pairs: &[(Value, Value)], pace: Value) -> Res<()> {
    let period = match pace.as_small() {
        Some(hertz) => Duration::from_secs(1) / hertz.max(1) as u32,
        None if vm.is_object(pace, types::PYB_TIMER) => {
            timer::with_counter(vm, timer::id_of(vm, pace), 0, |slice, _| slice.next_match(0).1)?
        }
        None => return Err(vm.value_error("need a Timer object")),
    };
    let first = vm.to_buffer(pairs[0].1)?;
    let (size, mut due) = (Item::of(first.typecode).map_or(1, Item::size), vm.uptime());
    for start in (0..first.span.len as usize).step_by(size) {
        due = due.saturating_add(period);
        let left = due.saturating_sub(vm.uptime());
        vm.busy_wait(left)?;
        for &(adc, buffer) in pairs {
            let reading =
                i64::from(adc::read_channel(vm, vm.peripheral_id(adc))?) >> if size == 1 { 4 } else { 0 };
            // A handler may have resized the buffer meanwhile.
            let target = vm.to_writable(buffer)?;
            let places = vm.mem.bytes_mut(target).iter_mut().skip(start).take(size);
            places.zip(reading.to_le_bytes()).for_each(|(place, byte)| *place = byte);
        }
    }
    Ok(())
}

fn construct_dac(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    args.check_count(vm, 1..=MANY)?;
    let id = match args.positional[0].as_small() {
        Some(id @ 1..=2) => id as u8,
        Some(id) => return Err(vm.value_error(format!("DAC({id}) doesn't exist"))),
        None => {
            let gpio = pin::to_gpio(vm, args.positional[0])?;
            let place = vm.board.pins.dac.iter().position(|pin| pin == gpio);
            1 + place.ok_or_else(|| {
                vm.value_error(format!("Pin({}) doesn't have DAC capabilities", vm.pin_text(gpio)))
            })? as u8
        }
    };
    let this = vm.peripheral_object(types::PYB_DAC, id, &[0])?;
    if vm.mem.word(this, DAC_BITS) == 0 || args.positional.len() > 1 || !args.keywords.is_empty() {
        init_dac(vm, this, args.skip(1))?;
    }
    Ok(this)
}

/// Buffering changes only how much current the pin can give.
fn init_dac(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [bits, _] = args.parse(vm, [q!(bits), q!(buffering)], 0, 1)?;
    let bits @ (8 | 12) = vm.int_or(bits, 8)? else { return Err(vm.value_error("unsupported bits")) };
    vm.mem.set_word(this, DAC_BITS, bits as u32);
    write_dac(vm, this, 0)
}

fn write_dac(vm: &mut Vm, this: Value, level: i32) -> Res {
    let shift = if vm.mem.word(vm.native_part(this), DAC_BITS) == 8 { 4 } else { 0 };
    let gpio = vm.board.pins.dac.iter().nth(usize::from(vm.peripheral_id(this) > 1)).unwrap_or(0);
    vm.with_hardware(|machine, host| {
        machine.write_dac(host, gpio, f64::from(level << shift & 0xfff) / 4095.0)
    })?;
    Ok(Value::NONE)
}
