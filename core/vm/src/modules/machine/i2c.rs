//! `machine.I2C` and `SoftI2C`. The methods are made of four steps: a start, a stop, and bytes out and in.

use std::io::Write;
use std::time::Duration;

use ferrule_boards::Port;
use ferrule_machine::{Function, PinMode};

use super::peripheral::FIRST_FIELD;
use super::pin;
use super::ports::{is_esp32, is_rp2, is_stm32};
use crate::heap::Span;
use crate::modules::errno::{EIO, ENODEV, ETIMEDOUT};
use crate::native::{Args, MANY, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const SCL: u8 = FIRST_FIELD;
const SDA: u8 = SCL + 1;
const HERTZ: u8 = SCL + 2;
/// In microseconds.
const TIMEOUT: u8 = SCL + 3;

const CLASS: &str = "machine.I2C";
const DEFAULTS: [i32; 2] = [400_000, 50_000];
/// A soft bus waits whole microseconds, twice for each bit.
const SOFT_MAX_HERTZ: u32 = 500_000;
const MAX_VECTOR_BYTES: usize = 16 << 20;

pub(crate) const I2C: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, this, _| {
        let (id, Bus { scl, sda, hertz, timeout, .. }) = (vm.peripheral_id(this), Bus::of(vm, this));
        let (scl, sda) = (vm.pin_text(scl), vm.pin_text(sda));
        _ = match vm.board.port {
            Port::Esp32 => write!(out, "I2C({id}, scl={scl}, sda={sda}, freq={hertz}, timeout={timeout})"),
            Port::Stm32 => write!(out, "I2C({id}, scl={scl}, sda={sda}, freq={hertz})"),
            _ => write!(out, "I2C({id}, freq={hertz}, scl={scl}, sda={sda}, timeout={timeout})"),
        };
        Ok(())
    }),
    members: &[MEMBERS],
    ..TypeDef::named(q!(I2C))
};

pub(crate) const SOFT_I2C: TypeDef = TypeDef {
    construct: Some(|vm, _, args| construct_soft(vm, args)),
    print: Some(|vm, out, this, _| {
        let Bus { scl, sda, hertz, .. } = Bus::of(vm, this);
        _ = write!(out, "SoftI2C(scl={}, sda={}, freq={hertz})", vm.pin_text(scl), vm.pin_text(sda));
        Ok(())
    }),
    members: &[MEMBERS],
    ..TypeDef::named(q!(SoftI2C))
};

const MEMBERS: &[Member] = &[
    Member::keywords(q!(init), 1..=MANY, |vm, args| {
        Bus::soft(vm, args.positional[0])?;
        init_soft(vm, vm.native_part(args.positional[0]), args.skip(1))
    }),
    // The firmware's does nothing either.
    Member::function(q!(deinit), 1..=1, |_, _| Ok(Value::NONE)),
    Member::function(q!(scan), 1..=1, scan),
    Member::function(q!(start), 1..=1, |vm, args| Bus::soft(vm, args[0])?.start(vm).map(|()| Value::NONE)),
    Member::function(q!(stop), 1..=1, |vm, args| Bus::soft(vm, args[0])?.stop(vm).map(|()| Value::NONE)),
    Member::function(q!(readinto), 2..=3, |vm, args| {
        let (bus, target) = (Bus::soft(vm, args[0])?, vm.to_writable(args[1])?);
        bus.read(vm, target).map(|()| Value::NONE)
    }),
    Member::function(q!(write), 2..=2, |vm, args| {
        let (bus, bytes) = (Bus::soft(vm, args[0])?, vm.to_sent_bytes(args[1])?);
        bus.write(vm, &bytes).map(|count| Value::small(count as i32))
    }),
    Member::function(q!(readfrom), 3..=4, |vm, args| {
        let (bus, stops) = addressed(vm, args)?;
        let target = vm.alloc_reply(args[2])?;
        bus.read_from(vm, target, stops)?;
        vm.finish_text(types::BYTES, target)
    }),
    Member::function(q!(readfrom_into), 3..=4, |vm, args| {
        let ((bus, stops), target) = (addressed(vm, args)?, vm.to_writable(args[2])?);
        bus.read_from(vm, target, stops).map(|()| Value::NONE)
    }),
    Member::function(q!(writeto), 3..=4, |vm, args| {
        let ((bus, stops), bytes) = (addressed(vm, args)?, vm.to_sent_bytes(args[2])?);
        bus.write_to(vm, &bytes, stops)
    }),
    Member::function(q!(writevto), 3..=4, |vm, args| {
        let ((bus, stops), mut bytes) = (addressed(vm, args)?, Vec::new());
        for part in vm.to_items(args[2])?.values(vm).to_vec() {
            bytes.extend(vm.to_sent_bytes(part)?);
            if bytes.len() > MAX_VECTOR_BYTES {
                return Err(vm.not_simulated("an I2C transfer of more than 16 MB"));
            }
        }
        bus.write_to(vm, &bytes, stops)
    }),
    Member::keywords(q!(readfrom_mem), 1..=MANY, |vm, args| {
        let target = read_memory(vm, args, Vm::alloc_reply)?;
        vm.finish_text(types::BYTES, target)
    }),
    Member::keywords(q!(readfrom_mem_into), 1..=MANY, |vm, args| {
        read_memory(vm, args, Vm::to_writable).map(|_| Value::NONE)
    }),
    Member::keywords(q!(writeto_mem), 1..=MANY, |vm, args| {
        let (bus, place, bytes) = memory_access(vm, args, |vm, bytes| Ok(vm.to_buffer(bytes)?.span))?;
        let bytes = [&place, vm.mem.bytes(bytes)].concat();
        bus.write_to(vm, &bytes, true).map(|_| Value::NONE)
    }),
];

#[derive(Clone, Copy)]
pub(crate) struct Bus {
    is_soft: bool,
    scl: u8,
    sda: u8,
    pub(crate) hertz: u32,
    timeout: u32,
    /// The device that a whole transfer is for.
    address: u8,
    /// The error when no device answers.
    refusal: i32,
}

impl Bus {
    pub(crate) fn of(vm: &Vm, this: Value) -> Self {
        let this = vm.native_part(this);
        let [scl, sda, hertz, timeout] = [SCL, SDA, HERTZ, TIMEOUT].map(|field| vm.mem.word(this, field));
        let is_soft = vm.is_object(this, types::SOFT_I2C);
        Self {
            is_soft,
            scl: scl as u8,
            sda: sda as u8,
            hertz,
            timeout,
            address: 0,
            refusal: if is_rp2(vm.board) && !is_soft { EIO } else { ENODEV },
        }
    }

    pub(crate) fn towards(self, address: i32) -> Self {
        Self { address: address as u8, ..self }
    }

    pub(crate) fn refused_with(self, refusal: i32) -> Self {
        Self { refusal, ..self }
    }

    fn lines(self) -> [u8; 2] {
        [self.scl, self.sda]
    }

    /// Only a soft bus lets a program take the steps one by one.
    fn soft(vm: &mut Vm, this: Value) -> Res<Self> {
        let bus = Self::of(vm, this);
        if bus.is_soft { Ok(bus) } else { Err(vm.error(types::OS_ERROR, "I2C operation not supported")) }
    }

    /// A clock line that does not rise is waited for, in vain.
    fn rises(self, vm: &mut Vm) -> Res<bool> {
        Ok(vm.read_pin(self.scl)? && self.lines().into_iter().all(|gpio| vm.can_drive(gpio))
            || vm.busy_wait(Duration::from_micros(self.timeout.into())).map(|()| false)?)
    }

    /// Takes the time of some bits. A start and a stop count as one each.
    fn clock(self, vm: &mut Vm, bits: u32) -> Res<()> {
        if bits > 0 && !self.rises(vm)? {
            return Err(vm.errno_error(ETIMEDOUT));
        }
        vm.busy_wait(Duration::from_secs(bits.into()) / self.hertz.max(1))
    }

    fn start(self, vm: &mut Vm) -> Res<()> {
        self.clock(vm, 1).map(|()| vm.machine.i2c_start(self.lines()))
    }

    fn stop(self, vm: &mut Vm) -> Res<()> {
        self.clock(vm, 1).map(|()| vm.machine.i2c_stop(self.lines()))
    }

    /// Gives how many bytes were acknowledged.
    fn write(self, vm: &mut Vm, bytes: &[u8]) -> Res<usize> {
        let acknowledged = vm.with_hardware(|machine, _| {
            bytes.iter().take_while(|&&byte| machine.i2c_write(self.lines(), byte)).count()
        })?;
        self.clock(vm, (bytes.len().min(acknowledged + 1) as u32).saturating_mul(9))?;
        Ok(acknowledged)
    }

    fn read(self, vm: &mut Vm, target: Span) -> Res<()> {
        self.clock(vm, target.len.saturating_mul(9))?;
        vm.advance_hardware();
        vm.mem.bytes_mut(target).fill_with(|| vm.machine.i2c_read(self.lines()));
        Ok(())
    }

    /// A start and the address, and a stop unless it is acknowledged.
    fn answers(self, vm: &mut Vm, reads: bool) -> Res<bool> {
        self.start(vm)?;
        Ok(self.write(vm, &[self.address << 1 | u8::from(reads)])? == 1 || self.stop(vm).map(|()| false)?)
    }

    /// Whether a device is at the address.
    pub(crate) fn finds(self, vm: &mut Vm) -> Res<bool> {
        Ok(self.rises(vm)? && self.answers(vm, false)? && self.stop(vm).map(|()| true)?)
    }

    /// The Pico's hardware cannot send an address alone, so the firmware does that in software.
    fn begin(self, vm: &mut Vm, reads: bool, is_alone: bool) -> Res<()> {
        if !self.answers(vm, reads)? {
            return Err(vm.errno_error(if is_alone && is_rp2(vm.board) { ENODEV } else { self.refusal }));
        }
        Ok(())
    }

    fn end(self, vm: &mut Vm, stops: bool) -> Res<()> {
        if stops { self.stop(vm) } else { Ok(()) }
    }

    pub(crate) fn write_to(self, vm: &mut Vm, bytes: &[u8], stops: bool) -> Res {
        self.begin(vm, false, bytes.is_empty())?;
        let count = self.write(vm, bytes)?;
        self.end(vm, stops).map(|()| Value::small(count as i32))
    }

    pub(crate) fn read_from(self, vm: &mut Vm, target: Span, stops: bool) -> Res<()> {
        self.begin(vm, true, false)?;
        self.read(vm, target)?;
        self.end(vm, stops)
    }
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    // An ESP32 takes no id for bus 0.
    if !(is_esp32(vm.board) && args.positional.is_empty())
        && let Some(args) = vm.soft_bus_arguments("I2C", args)
    {
        return construct_soft(vm, args);
    }
    let names = [q!(id), q!(freq), q!(scl), q!(sda), q!(timeout)];
    let [id, hertz, scl, sda, timeout] = args.parse(vm, names, 0, if is_rp2(vm.board) { 2 } else { 1 })?;
    let [hertz, timeout] = vm.settings([hertz, timeout])?;
    let this = hardware_object(vm, types::I2C, CLASS, id)?;
    if is_stm32(vm.board) && [scl, sda] != [Value::NULL; 2] {
        return Err(vm.value_error("explicit choice of scl/sda is not implemented"));
    }
    vm.choose_pins(CLASS, this, &[("scl", SCL, scl), ("sda", SDA, sda)])?;
    let bus = Bus::of(vm, this);
    // An id alone gives a Pico's bus as it was last set up, and an ESP32 keeps whatever is not given.
    let is_alone = args.positional.len() <= 1 && args.keywords.is_empty();
    let keeps = bus.hertz != 0 && vm.board.pick([is_alone, true, false, false]);
    let [usual_hertz, usual_timeout] = if keeps { [bus.hertz as i32, bus.timeout as i32] } else { DEFAULTS };
    if !(keeps && is_rp2(vm.board)) {
        let hertz = vm.machine.i2c_rate(hertz.unwrap_or(usual_hertz) as u32);
        start(vm, this, hertz, timeout.unwrap_or(usual_timeout))?;
    }
    Ok(this)
}

/// The object of a bus, which is off until it is started.
pub(crate) fn hardware_object(vm: &mut Vm, of_type: Value, class: &str, id: Value) -> Res {
    let id = vm.to_peripheral_id(class, id)?;
    let [scl, sda] = vm.default_pins(class, id);
    vm.peripheral_object(of_type, id, &[scl, sda, 0, 0])
}

/// A rate of zero turns the bus off.
pub(crate) fn start(vm: &mut Vm, this: Value, hertz: u32, timeout: i32) -> Res<()> {
    vm.set_fields(this, &[(HERTZ, Some(hertz as i32)), (TIMEOUT, Some(timeout))]);
    Bus::of(vm, this).lines().into_iter().try_for_each(|gpio| {
        let pulls = !is_stm32(vm.board);
        vm.give_pin(gpio, Function::I2c)?;
        vm.edit_pin(gpio, |pin| (pin.pull_up, pin.pull_down) = (pulls, false))
    })
}

fn construct_soft(vm: &mut Vm, args: Args<'_>) -> Res {
    let zero = Value(0);
    let this = vm.new_object([types::SOFT_I2C, zero, zero, zero, zero, zero])?;
    init_soft(vm, this, args).map(|_| this)
}

/// Leaves the pulls as they are.
fn init_soft(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [scl, sda, hertz, timeout] = args.parse(vm, [q!(scl), q!(sda), q!(freq), q!(timeout)], 2, 2)?;
    let [hertz, timeout] = vm.ints_or([hertz, timeout], DEFAULTS)?;
    let half_bit = SOFT_MAX_HERTZ.checked_div(hertz as u32).unwrap_or(0).max(1);
    vm.set_fields(this, &[(HERTZ, Some((SOFT_MAX_HERTZ / half_bit) as i32)), (TIMEOUT, Some(timeout))]);
    for (field, gpio) in [(SCL, pin::to_gpio(vm, scl)?), (SDA, pin::to_gpio(vm, sda)?)] {
        vm.mem.set_word(this, field, gpio.into());
        vm.edit_pin(gpio, |pin| pin.set_mode(PinMode::OpenDrain, None))?;
    }
    Bus::of(vm, this).rises(vm).map(|_| Value::NONE)
}

pub(crate) fn scan(vm: &mut Vm, args: &[Value]) -> Res {
    let (bus, found) = (Bus::of(vm, args[0]), vm.new_list(&[])?);
    for address in 0x08..0x78 {
        if bus.towards(address).finds(vm)? {
            vm.list_push(found, Value::small(address))?;
        }
    }
    Ok(found)
}

/// The bus of `(self, addr, data, stop=True)`, and whether to stop.
fn addressed(vm: &mut Vm, args: &[Value]) -> Res<(Bus, bool)> {
    let address = vm.to_int(args[1])?;
    Ok((Bus::of(vm, args[0]).towards(address), vm.truth_or(args.get(3).copied().unwrap_or_default(), true)?))
}

type ToSpan = fn(&mut Vm, Value) -> Res<Span>;

/// The bus, the address within the device, and the data.
fn memory_access(vm: &mut Vm, args: Args<'_>, to_span: ToSpan) -> Res<(Bus, Vec<u8>, Span)> {
    let [device, address, data, bits] =
        args.skip(1).parse(vm, [q!(addr), q!(memaddr), q!(arg), q!(addrsize)], 3, 3)?;
    let [device, address, bits] = vm.ints_or([device, address, bits], [0, 0, 8])?;
    let (data, bits) = (to_span(vm, data)?, bits as u8);
    if !bits.is_multiple_of(8) || bits > 32 {
        return Err(vm.value_error("invalid addrsize"));
    }
    let place = address.to_be_bytes()[usize::from(4 - bits / 8)..].to_vec();
    Ok((Bus::of(vm, args.positional[0]).towards(device), place, data))
}

fn read_memory(vm: &mut Vm, args: Args<'_>, to_span: ToSpan) -> Res<Span> {
    let (bus, place, target) = memory_access(vm, args, to_span)?;
    bus.write_to(vm, &place, false)?;
    bus.read_from(vm, target, true).map(|()| target)
}
