//! `pyb.I2C` and `pyb.SPI`, as controllers. Their objects have the fields of `machine`'s.

use std::io::Write;

use crate::heap::Span;
use crate::modules::errno::EIO;
use crate::modules::machine::i2c::{self, Bus};
use crate::modules::machine::ports::{is_stm32, numbers};
use crate::modules::machine::spi;
use crate::native::{Args, MANY, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const I2C_CONTROLLER: i32 = 0;
const SPI_CONTROLLER: i32 = 0x104;
const I2C_MAX_HERTZ: i32 = 400_000;
const I2C_TIMEOUT_MICROS: i32 = 25_000;
const SPI_BAUDRATE: i32 = 328_125;

pub(crate) const I2C: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        args.check_count(vm, 1..=MANY)?;
        let this = i2c::hardware_object(vm, types::PYB_I2C, "pyb.I2C", args.positional[0])?;
        init_if_asked(vm, this, args, init_i2c)
    }),
    print: Some(|vm, out, this, _| {
        _ = match (vm.peripheral_id(this), Bus::of(vm, this).hertz) {
            (id, 0) => write!(out, "I2C({id})"),
            (id, hertz) => write!(out, "I2C({id}, I2C.CONTROLLER, baudrate={hertz})"),
        };
        Ok(())
    }),
    members: &[
        &[
            Member::keywords(q!(init), 1..=MANY, |vm, args| {
                init_i2c(vm, vm.native_part(args.positional[0]), args.skip(1))
            }),
            Member::function(q!(deinit), 1..=1, |vm, args| {
                i2c::start(vm, vm.native_part(args[0]), 0, 0).map(|()| Value::NONE)
            }),
            Member::function(q!(is_ready), 2..=2, |vm, args| {
                towards(vm, args[0], args[1])?.finds(vm).map(Value::bool)
            }),
            Member::function(q!(scan), 1..=1, |vm, args| {
                towards(vm, args[0], Value::small(0)).and_then(|_| i2c::scan(vm, args))
            }),
            Member::keywords(q!(send), 1..=MANY, |vm, args| {
                let [data, address, _] = args.skip(1).parse(vm, [q!(send), q!(addr), q!(timeout)], 1, 2)?;
                let (bus, bytes) = (towards(vm, args.positional[0], address)?, to_sent(vm, data)?);
                let bytes = vm.mem.bytes(bytes).to_vec();
                bus.write_to(vm, &bytes, true).map(|_| Value::NONE)
            }),
            Member::keywords(q!(recv), 1..=MANY, |vm, args| {
                let [data, address, _] = args.skip(1).parse(vm, [q!(recv), q!(addr), q!(timeout)], 1, 2)?;
                let bus = towards(vm, args.positional[0], address)?;
                receive(vm, data, |vm, target| bus.read_from(vm, target, true))
            }),
            Member::keywords(q!(mem_read), 1..=MANY, |vm, args| {
                let (bus, place, data) = memory_access(vm, args)?;
                receive(vm, data, |vm, target| {
                    bus.write_to(vm, &place, false).and_then(|_| bus.read_from(vm, target, true))
                })
            }),
            Member::keywords(q!(mem_write), 1..=MANY, |vm, args| {
                let (bus, place, data) = memory_access(vm, args)?;
                let bytes = to_sent(vm, data)?;
                let bytes = [&place, vm.mem.bytes(bytes)].concat();
                bus.write_to(vm, &bytes, true).map(|_| Value::NONE)
            }),
        ],
        numbers![is_stm32; q!(CONTROLLER) => I2C_CONTROLLER, q!(MASTER) => I2C_CONTROLLER, q!(PERIPHERAL) => 1, q!(SLAVE) => 1,],
    ],
    ..TypeDef::named(q!(I2C))
};

pub(crate) const SPI: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        args.check_count(vm, 1..=MANY)?;
        let this = spi::hardware_object(vm, types::PYB_SPI, "pyb.SPI", args.positional[0])?;
        init_if_asked(vm, this, args, init_spi)
    }),
    print: Some(|vm, out, this, _| {
        let id = vm.peripheral_id(this);
        let settings = spi::baudrate(vm, this).map(|rate| {
            let (prescaler, clocking) =
                (vm.machine.spi_source(id) / rate.max(1), spi::clocking_text(vm, this));
            format!(", SPI.CONTROLLER, baudrate={rate}, prescaler={prescaler}, {clocking}")
        });
        _ = write!(out, "SPI({id}{})", settings.unwrap_or_default());
        Ok(())
    }),
    members: &[
        &[
            Member::keywords(q!(init), 1..=MANY, |vm, args| {
                init_spi(vm, vm.native_part(args.positional[0]), args.skip(1))
            }),
            Member::function(q!(deinit), 1..=1, spi::deinit),
            Member::keywords(q!(send), 1..=MANY, |vm, args| {
                let [data, _] = args.skip(1).parse(vm, [q!(send), q!(timeout)], 1, 1)?;
                to_sent(vm, data)
                    .and_then(|bytes| spi::transfer(vm, args.positional[0], bytes, Span::default()))
            }),
            Member::keywords(q!(recv), 1..=MANY, |vm, args| {
                let [data, _] = args.skip(1).parse(vm, [q!(recv), q!(timeout)], 1, 1)?;
                receive(vm, data, |vm, target| {
                    spi::transfer(vm, args.positional[0], target, target).map(drop)
                })
            }),
            Member::keywords(q!(send_recv), 1..=MANY, exchange),
        ],
        spi::TRANSFERS,
        spi::ORDERS,
        numbers![is_stm32; q!(CONTROLLER) => SPI_CONTROLLER, q!(MASTER) => SPI_CONTROLLER, q!(PERIPHERAL) => 0, q!(SLAVE) => 0,],
    ],
    ..TypeDef::named(q!(SPI))
};

/// A constructor with only an id leaves the bus as it is.
fn init_if_asked(vm: &mut Vm, this: Value, args: Args<'_>, init: fn(&mut Vm, Value, Args<'_>) -> Res) -> Res {
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        init(vm, this, args.skip(1))?;
    }
    Ok(this)
}

/// A buffer's bytes, or a number as one byte.
fn to_sent(vm: &mut Vm, data: Value) -> Res<Span> {
    let buffer = data.as_small().map_or(Ok(data), |byte| vm.new_bytes(&[byte as u8]))?;
    Ok(vm.to_buffer(buffer)?.span)
}

/// Gives the buffer that it filled, or for a number that many bytes.
fn receive(vm: &mut Vm, data: Value, fill: impl FnOnce(&mut Vm, Span) -> Res<()>) -> Res {
    let target = if data.is_small() { vm.alloc_reply(data)? } else { vm.to_writable(data)? };
    fill(vm, target)?;
    if data.is_small() { vm.finish_text(types::BYTES, target) } else { Ok(data) }
}

fn init_i2c(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, hertz, ..] = args.parse(vm, [q!(mode), q!(baudrate), q!(addr), q!(gencall), q!(dma)], 0, 1)?;
    let [mode, hertz] = vm.ints_or([mode, hertz], [I2C_CONTROLLER, I2C_MAX_HERTZ])?;
    if mode != I2C_CONTROLLER {
        return Err(vm.not_simulated("I2C.PERIPHERAL"));
    }
    i2c::start(vm, this, hertz.clamp(1, I2C_MAX_HERTZ) as u32, I2C_TIMEOUT_MICROS).map(|()| Value::NONE)
}

fn towards(vm: &mut Vm, this: Value, address: Value) -> Res<Bus> {
    let bus = Bus::of(vm, this);
    if bus.hertz == 0 {
        return Err(vm.type_error("I2C must be a controller"));
    }
    let address = address.present().ok_or_else(|| vm.type_error("addr argument required"))?;
    Ok(bus.towards(vm.to_int(address)?).refused_with(EIO))
}

/// The bus, the address within the device, and the data.
fn memory_access(vm: &mut Vm, args: Args<'_>) -> Res<(Bus, Vec<u8>, Value)> {
    let [data, device, address, bits, _] =
        args.skip(1).parse(vm, [q!(data), q!(addr), q!(memaddr), q!(addr_size), q!(timeout)], 3, 3)?;
    let [address, bits] = vm.ints_or([address, bits], [0, 8])?;
    let place = address.to_be_bytes()[if bits == 8 { 3 } else { 2 }..].to_vec();
    Ok((towards(vm, args.positional[0], device)?, place, data))
}

fn init_spi(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    #[rustfmt::skip]
    let names = [
        q!(mode), q!(baudrate), q!(prescaler), q!(polarity), q!(phase), q!(bits), q!(firstbit),
        q!(crc), q!(dir), q!(nss), q!(ti),
    ];
    let [numbers @ .., crc, _, _, _] = args.parse(vm, names, 1, 2)?;
    let [mode, baudrate, prescaler, polarity, phase, bits, first] =
        vm.ints_or(numbers, [0, SPI_BAUDRATE, 0, 1, 0, 8, 0])?;
    if mode != SPI_CONTROLLER || crc.given().is_some() {
        return Err(vm.not_simulated(if mode == SPI_CONTROLLER { "SPI's CRC" } else { "SPI.PERIPHERAL" }));
    }
    let divided =
        (prescaler > 0).then(|| vm.machine.spi_source(vm.peripheral_id(this)).div_ceil(prescaler as u32));
    let settings = [divided.map_or(baudrate, u32::cast_signed), polarity, phase, bits, first];
    spi::configure(vm, this, settings.map(Some)).map(|()| Value::NONE)
}

fn exchange(vm: &mut Vm, args: Args<'_>) -> Res {
    let [data, reply, _] = args.skip(1).parse(vm, [q!(send), q!(recv), q!(timeout)], 1, 2)?;
    let source = to_sent(vm, data)?;
    receive(vm, reply.given().unwrap_or(Value::small(source.len as i32)), |vm, target| {
        if source.len != target.len {
            return Err(vm.value_error("recv must be same length as send"));
        }
        spi::transfer(vm, args.positional[0], source, target).map(drop)
    })
}
