//! `machine.SPI` and `SoftSPI`. No device is attached, so what is read is the level at which MISO rests.

use std::io::Write;
use std::time::Duration;

use ferrule_machine::{Function, PinMode};

use super::peripheral::FIRST_FIELD;
use super::pin;
use crate::heap::Span;
use crate::native::{Args, MANY, Member};
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const SCK: u8 = FIRST_FIELD;
const MOSI: u8 = SCK + 1;
const MISO: u8 = SCK + 2;
const BAUDRATE: u8 = SCK + 3;
const POLARITY: u8 = SCK + 4;
const PHASE: u8 = SCK + 5;
/// The hardware takes a word's size, and a soft bus the order of its bits.
const FORMAT: u8 = SCK + 6;

const CLASS: &str = "machine.SPI";
/// SCK, MOSI and MISO of each bus.
const DEFAULT_PINS: [[u32; 3]; 2] = [[18, 19, 16], [10, 11, 8]];
const NO_PIN: u32 = 0xff;
const LSB: i32 = 0;
const MSB: i32 = 1;
/// A soft bus waits whole microseconds, twice for each bit.
const SOFT_MAX_BAUDRATE: u32 = 500_000;

pub(crate) const SPI: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    members: &[MEMBERS],
    ..TypeDef::named(q!(SPI))
};

pub(crate) const SOFT_SPI: TypeDef = TypeDef {
    construct: Some(construct_soft),
    print: Some(print),
    members: &[MEMBERS],
    ..TypeDef::named(q!(SoftSPI))
};

const MEMBERS: &[Member] = &[
    Member::keywords(q!(init), 1..=MANY, |vm, args| {
        init(vm, vm.native_part(args.positional[0]), args.skip(1))
    }),
    // The firmware's does nothing either.
    Member::function(q!(deinit), 1..=1, |_, _| Ok(Value::NONE)),
    Member::function(q!(read), 2..=3, |vm, args| {
        let target = vm.alloc_reply(args[1])?;
        read(vm, args, target)?;
        vm.finish_text(types::BYTES, target)
    }),
    Member::function(q!(readinto), 2..=3, |vm, args| {
        vm.to_writable(args[1]).and_then(|target| read(vm, args, target))
    }),
    Member::function(q!(write), 2..=2, |vm, args| {
        let source = vm.to_buffer(args[1])?.span;
        transfer(vm, args[0], source, Span::default())
    }),
    Member::function(q!(write_readinto), 3..=3, |vm, args| {
        let (source, target) = (vm.to_buffer(args[1])?.span, vm.to_writable(args[2])?);
        if source.len != target.len {
            return Err(vm.value_error("buffers must be the same length"));
        }
        transfer(vm, args[0], source, target)
    }),
    Member::constant(q!(MSB), Value::small(MSB)),
    Member::constant(q!(LSB), Value::small(LSB)),
];

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let names =
        [q!(id), q!(baudrate), q!(polarity), q!(phase), q!(bits), q!(firstbit), q!(sck), q!(mosi), q!(miso)];
    let [id, settings @ .., sck, mosi, miso] = args.parse(vm, names, 0, 2)?;
    let settings = vm.ints_or(settings, [1_000_000, 0, 0, 8, MSB])?;
    let id = vm.to_peripheral_id(CLASS, id)?;
    let this =
        vm.peripheral_object(types::SPI, id, &[&DEFAULT_PINS[usize::from(id)][..], &[0; 4]].concat())?;
    let miso = if miso == Value::small(-1) { Value::NULL } else { miso };
    vm.choose_pins(CLASS, this, &[("sck", SCK, sck), ("mosi", MOSI, mosi), ("miso", MISO, miso)])?;
    if miso == Value::NONE {
        vm.mem.set_word(this, MISO, NO_PIN);
    }
    // An id alone gives the bus as it was last set up.
    if args.positional.len() > 1 || !args.keywords.is_empty() || vm.mem.word(this, BAUDRATE) == 0 {
        configure(vm, this, settings.map(Some))?;
        for line in [SCK, MOSI, MISO] {
            vm.give_pin(vm.mem.word(this, line) as u8, Function::Spi)?;
        }
        rest_clock(vm, this)?;
    }
    Ok(this)
}

fn configure(
    vm: &mut Vm,
    this: Value,
    [baudrate, polarity, phase, bits, first]: [Option<i32>; 5],
) -> Res<()> {
    let baudrate = baudrate.map(|wanted| vm.machine.spi_rate(wanted as u32) as i32);
    vm.set_fields(this, &[(BAUDRATE, baudrate), (POLARITY, polarity), (PHASE, phase), (FORMAT, bits)]);
    if first == Some(LSB) { Err(vm.error(types::NOT_IMPLEMENTED_ERROR, "LSB")) } else { Ok(()) }
}

fn rest_clock(vm: &mut Vm, this: Value) -> Res<()> {
    let high = vm.mem.word(this, POLARITY) != 0;
    vm.edit_pin(vm.mem.word(this, SCK) as u8, |pin| pin.drive(Function::Spi, Some(high)))
}

fn construct_soft(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let names = [q!(baudrate), q!(polarity), q!(phase), q!(bits), q!(firstbit), q!(sck), q!(mosi), q!(miso)];
    let [settings @ .., sck, mosi, miso] = args.parse(vm, names, 0, 1)?;
    let [baudrate, polarity, phase, bits, first] = vm.ints_or(settings, [500_000, 0, 0, 8, MSB])?;
    let this = Value(vm.alloc(usize::from(FORMAT + 1) * 4)?);
    vm.mem.set_field(this, 0, types::SOFT_SPI);
    if bits != 8 {
        return Err(vm.value_error("bits must be 8"));
    }
    if [sck, mosi, miso].contains(&Value::NULL) {
        return Err(vm.value_error("must specify all of sck/mosi/miso"));
    }
    configure_soft(vm, this, [baudrate, polarity, phase, first].map(Some), [sck, mosi, miso]).map(|()| this)
}

fn configure_soft(vm: &mut Vm, this: Value, settings: [Option<i32>; 4], pins: [Value; 3]) -> Res<()> {
    let [baudrate, polarity, phase, first] = settings;
    let half_bit = baudrate.map(|wanted| SOFT_MAX_BAUDRATE.div_ceil((wanted as u32).max(1)));
    let baudrate = half_bit.map(|half_bit| (SOFT_MAX_BAUDRATE / half_bit) as i32);
    vm.set_fields(this, &[(BAUDRATE, baudrate), (POLARITY, polarity), (PHASE, phase), (FORMAT, first)]);
    for (line, given) in [SCK, MOSI, MISO].into_iter().zip(pins).filter(|(_, given)| *given != Value::NULL) {
        let gpio = pin::to_gpio(vm, given)?;
        vm.mem.set_word(this, line, gpio.into());
    }
    let clock = Some(vm.mem.word(this, POLARITY) != 0);
    [(SCK, PinMode::Output, clock), (MOSI, PinMode::Output, None), (MISO, PinMode::Input, None)]
        .into_iter()
        .try_for_each(|(line, mode, level)| {
            vm.edit_pin(vm.mem.word(this, line) as u8, |pin| pin.set_mode(mode, level))
        })
}

fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    if vm.is_object(this, types::SOFT_SPI) {
        let names = [q!(baudrate), q!(polarity), q!(phase), q!(firstbit), q!(sck), q!(mosi), q!(miso)];
        let [settings @ .., sck, mosi, miso] = args.parse(vm, names, 0, 3)?;
        let settings = vm.settings(settings)?;
        configure_soft(vm, this, settings, [sck, mosi, miso])?;
    } else {
        let settings =
            args.parse(vm, [q!(baudrate), q!(polarity), q!(phase), q!(bits), q!(firstbit)], 0, 0)?;
        let settings = vm.settings(settings)?;
        configure(vm, this, settings)?;
        rest_clock(vm, this)?;
    }
    Ok(Value::NONE)
}

/// Sends one byte over and over, which is the argument after the target's.
fn read(vm: &mut Vm, args: &[Value], target: Span) -> Res {
    let filler = vm.int_or(args.get(2).copied().unwrap_or_default(), 0)?;
    vm.mem.bytes_mut(target).fill(filler as u8);
    transfer(vm, args[0], target, target)
}

fn transfer(vm: &mut Vm, this: Value, source: Span, target: Span) -> Res {
    let this = vm.native_part(this);
    let bits = if vm.is_object(this, types::SOFT_SPI) { 8 } else { vm.mem.word(this, FORMAT) as u8 };
    vm.busy_wait(
        Duration::from_secs(u64::from(source.len) * u64::from(bits)) / vm.mem.word(this, BAUDRATE).max(1),
    )?;
    vm.fill_from_pin(target, vm.mem.word(this, MISO) as u8).map(|()| Value::NONE)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let [baudrate, polarity, phase, format, sck, mosi, miso] =
        [BAUDRATE, POLARITY, PHASE, FORMAT, SCK, MOSI, MISO].map(|field| vm.mem.word(this, field));
    let (opening, format_name) = match vm.is_object(this, types::SOFT_SPI) {
        true => ("SoftSPI(".to_owned(), "firstbit"),
        false => (format!("SPI({}, ", vm.peripheral_id(this)), "bits"),
    };
    let miso = if miso == NO_PIN { "None".to_owned() } else { miso.to_string() };
    _ = write!(
        out,
        "{opening}baudrate={baudrate}, polarity={polarity}, phase={phase}, {format_name}={format}, "
    );
    _ = write!(out, "sck={sck}, mosi={mosi}, miso={miso})");
    Ok(())
}
