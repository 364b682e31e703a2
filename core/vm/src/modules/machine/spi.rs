//! `machine.SPI` and `SoftSPI`. What is read is what a wire brings back from MOSI, or the level at which MISO rests.

use std::io::Write;
use std::time::Duration;

use ferrule_boards::{NO_PIN, Port};
use ferrule_machine::{Function, PinMode};

use super::peripheral::FIRST_FIELD;
use super::pin;
use super::ports::{by_port, is_esp32, is_esp8266, is_rp2, is_stm32};
use crate::heap::Span;
use crate::modules::errno::EBUSY;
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
/// These two are only the hardware's.
const ORDER: u8 = SCK + 7;
const IS_ON: u8 = SCK + 8;

const CLASS: &str = "machine.SPI";
const LSB: [i32; 4] = [0, 1, 1, 0x80];
const MSB: [i32; 4] = [1, 0, 0, 0];
const USUAL_BAUDRATE: [i32; 4] = [1_000_000, 500_000, 80_000_000, 500_000];
/// A soft bus waits whole microseconds, twice for each bit.
const SOFT_MAX_BAUDRATE: u32 = 500_000;

pub(crate) const SPI: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    members: &[SETUP, TRANSFERS, ORDERS],
    ..TypeDef::named(q!(SPI))
};

pub(crate) const SOFT_SPI: TypeDef = TypeDef {
    construct: Some(|vm, _, args| construct_soft(vm, args)),
    print: Some(print),
    members: &[SETUP, TRANSFERS, ORDERS],
    ..TypeDef::named(q!(SoftSPI))
};

const SETUP: &[Member] = &[
    Member::keywords(q!(init), 1..=MANY, |vm, args| {
        init(vm, vm.native_part(args.positional[0]), args.skip(1))
    }),
    Member::function(q!(deinit), 1..=1, deinit),
];

pub(crate) const TRANSFERS: &[Member] = &[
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
];

pub(crate) const ORDERS: &[Member] = by_port![q!(MSB) => MSB, q!(LSB) => LSB,];

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    if let Some(args) = vm.soft_bus_arguments("SPI", args) {
        return construct_soft(vm, args);
    }
    if is_esp8266(vm.board) && args.positional.first() != Some(&Value::small(1)) {
        return Err(vm.bare_error(types::VALUE_ERROR));
    }
    vm.refuse_keywords(args, [&[], &[], &[q!(bits), q!(firstbit), q!(sck), q!(mosi), q!(miso)], &[]])?;
    let names =
        [q!(id), q!(baudrate), q!(polarity), q!(phase), q!(bits), q!(firstbit), q!(sck), q!(mosi), q!(miso)];
    let [id, settings @ .., sck, mosi, miso] =
        args.parse(vm, names, 0, if is_esp8266(vm.board) { 4 } else { 2 })?;
    let settings = vm.ints_or(settings, [vm.board.pick(USUAL_BAUDRATE), 0, 0, 8, vm.board.pick(MSB)])?;
    let this = hardware_object(vm, types::SPI, CLASS, id)?;
    if is_stm32(vm.board) && [sck, mosi, miso] != [Value::NULL; 3] {
        return Err(vm.value_error("explicit choice of sck/mosi/miso is not implemented"));
    }
    if is_esp32(vm.board) {
        let pins = vm.default_pins::<3>(CLASS, vm.peripheral_id(this));
        vm.set_fields(this, &[0, 1, 2].map(|line| (SCK + line, Some(pins[usize::from(line)] as i32))));
    }
    let miso = if miso == Value::small(-1) && is_rp2(vm.board) { Value::NULL } else { miso };
    choose_pins(vm, this, [sck, mosi, miso])?;
    // An id alone gives a Pico's bus as it was last set up.
    if args.positional.len() > 1
        || !args.keywords.is_empty()
        || !is_rp2(vm.board)
        || baudrate(vm, this).is_none()
    {
        configure(vm, this, settings.map(Some))?;
    }
    Ok(this)
}

/// The object of a bus, which is off until it is configured.
pub(crate) fn hardware_object(vm: &mut Vm, of_type: Value, class: &str, id: Value) -> Res {
    let id = vm.to_peripheral_id(class, id)?;
    vm.peripheral_object(of_type, id, &[&vm.default_pins::<3>(class, id)[..], &[0; 6]].concat())
}

/// `None` takes a line's pin away: on the Pico only MISO's.
fn choose_pins(vm: &mut Vm, this: Value, [sck, mosi, miso]: [Value; 3]) -> Res<()> {
    let lines = [("sck", SCK, sck), ("mosi", MOSI, mosi), ("miso", MISO, miso)];
    vm.choose_pins(CLASS, this, &lines)?;
    for (_, line, given) in lines {
        if given == Value::NONE && (line == MISO || is_esp32(vm.board)) {
            vm.mem.set_word(this, line, NO_PIN.into());
        }
    }
    if ![SCK, MOSI].into_iter().all(|line| vm.can_drive(vm.mem.word(this, line) as u8)) {
        return Err(vm.error(types::OS_ERROR, "invalid configuration"));
    }
    Ok(())
}

/// Starts the hardware, with the rate, the polarity, the phase, the bits and their order that are given.
pub(crate) fn configure(vm: &mut Vm, this: Value, settings: [Option<i32>; 5]) -> Res<()> {
    let [wanted, polarity, phase, bits, first] = settings;
    let baudrate = wanted.map(|wanted| vm.machine.spi_rate(vm.peripheral_id(this), wanted as u32));
    let baudrate =
        baudrate.map(|rate| rate.ok_or_else(|| vm.value_error("impossible baudrate"))).transpose()?;
    let bits = match (vm.board.port, bits) {
        (Port::Esp32, Some(..=0)) => return Err(vm.value_error("invalid bits")),
        (Port::Stm32, Some(bits)) if bits != 16 => Some(8),
        _ => bits,
    };
    let baudrate = baudrate.map(u32::cast_signed);
    vm.set_fields(
        this,
        &[(BAUDRATE, baudrate), (POLARITY, polarity), (PHASE, phase), (FORMAT, bits), (ORDER, first)],
    );
    if is_rp2(vm.board) && first == Some(vm.board.pick(LSB)) {
        return Err(vm.error(types::NOT_IMPLEMENTED_ERROR, "LSB"));
    }
    vm.mem.set_word(this, IS_ON, 1);
    for line in [SCK, MOSI, MISO] {
        vm.give_pin(vm.mem.word(this, line) as u8, Function::Spi)?;
    }
    if is_stm32(vm.board) {
        vm.edit_pin(vm.mem.word(this, MISO) as u8, |pin| (pin.pull_up, pin.pull_down) = (true, false))?;
    }
    let high = vm.mem.word(this, POLARITY) != 0;
    vm.edit_pin(vm.mem.word(this, SCK) as u8, |pin| pin.drive(Function::Spi, Some(high)))
}

/// The hardware's, while it is on.
pub(crate) fn baudrate(vm: &Vm, this: Value) -> Option<u32> {
    (vm.mem.word(this, IS_ON) != 0).then(|| vm.mem.word(this, BAUDRATE))
}

/// On the other ports, and for a soft bus, the firmware's does nothing.
pub(crate) fn deinit(vm: &mut Vm, args: &[Value]) -> Res {
    let this = vm.native_part(args[0]);
    if !vm.is_object(this, types::SOFT_SPI) && vm.board.pick([false, true, false, true]) {
        vm.mem.set_word(this, IS_ON, 0);
    }
    Ok(Value::NONE)
}

fn construct_soft(vm: &mut Vm, args: Args<'_>) -> Res {
    let names = [q!(baudrate), q!(polarity), q!(phase), q!(bits), q!(firstbit), q!(sck), q!(mosi), q!(miso)];
    let [settings @ .., sck, mosi, miso] = args.parse(vm, names, 0, 1)?;
    let [baudrate, polarity, phase, bits, first] =
        vm.ints_or(settings, [500_000, 0, 0, 8, vm.board.pick(MSB)])?;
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
        let (pins, format) = ([q!(sck), q!(mosi), q!(miso)], [q!(bits), q!(firstbit)]);
        vm.refuse_keywords(args, [&pins, &[], &[&pins[..], &format].concat(), &pins])?;
        let names =
            [q!(baudrate), q!(polarity), q!(phase), q!(bits), q!(firstbit), q!(sck), q!(mosi), q!(miso)];
        let [settings @ .., sck, mosi, miso] = args.parse(vm, names, 0, vm.board.pick([0, 1, 3, 0]))?;
        let settings = vm.settings(settings)?;
        choose_pins(vm, this, [sck, mosi, miso])?;
        configure(vm, this, settings)?;
    }
    Ok(Value::NONE)
}

/// Sends one byte over and over, which is the argument after the target's.
fn read(vm: &mut Vm, args: &[Value], target: Span) -> Res {
    let filler = vm.int_or(args.get(2).copied().unwrap_or_default(), 0)?;
    vm.mem.bytes_mut(target).fill(filler as u8);
    transfer(vm, args[0], target, target)
}

pub(crate) fn transfer(vm: &mut Vm, this: Value, source: Span, target: Span) -> Res {
    let this = vm.native_part(this);
    let is_soft = vm.is_object(this, types::SOFT_SPI);
    if !is_soft && baudrate(vm, this).is_none() {
        return Err(match vm.board.port {
            Port::Esp32 => vm.error(types::OS_ERROR, "transfer on deinitialized SPI"),
            _ => vm.errno_error(EBUSY),
        });
    }
    let bits = if is_soft || !is_rp2(vm.board) { 8 } else { vm.mem.word(this, FORMAT) as u8 };
    vm.busy_wait(
        Duration::from_secs(u64::from(source.len) * u64::from(bits)) / vm.mem.word(this, BAUDRATE).max(1),
    )?;
    let [mosi, miso] = [MOSI, MISO].map(|line| vm.mem.word(this, line) as u8);
    if vm.machine.are_joined(mosi, miso) {
        let sent = vm.mem.bytes(source).to_vec();
        vm.mem.bytes_mut(target).iter_mut().zip(sent).for_each(|(place, byte)| *place = byte);
    } else {
        vm.fill_from_pin(target, miso)?;
    }
    Ok(Value::NONE)
}

/// The polarity, the phase and the format, as a `repr` has them.
pub(crate) fn clocking_text(vm: &Vm, this: Value) -> String {
    let [polarity, phase, format] = [POLARITY, PHASE, FORMAT].map(|field| vm.mem.word(this, field));
    let format = match vm.is_object(this, types::SOFT_SPI) {
        true => format!(", firstbit={format}"),
        false if is_esp8266(vm.board) => String::new(),
        false => format!(", bits={format}"),
    };
    format!("polarity={polarity}, phase={phase}{format}")
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let [sck, mosi, miso] = [SCK, MOSI, MISO].map(|line| vm.pin_text(vm.mem.word(this, line) as u8));
    let (id, pins) = (vm.peripheral_id(this), format!("sck={sck}, mosi={mosi}, miso={miso}"));
    let settings = format!("baudrate={}, {}", vm.mem.word(this, BAUDRATE), clocking_text(vm, this));
    _ = match vm.board.port {
        _ if vm.is_object(this, types::SOFT_SPI) => write!(out, "SoftSPI({settings}, {pins})"),
        Port::Esp32 => write!(out, "SPI(id={id}, {settings}, firstbit={}, {pins})", vm.mem.word(this, ORDER)),
        Port::Esp8266 => write!(out, "HSPI(id={id}, {settings})"),
        Port::Stm32 if baudrate(vm, this).is_none() => write!(out, "SPI({id})"),
        Port::Stm32 => write!(out, "SPI({id}, {settings})"),
        Port::Rp2 | Port::Unix => write!(out, "SPI({id}, {settings}, {pins})"),
    };
    Ok(())
}
