//! `rp2.StateMachine`.

use std::io::Write;

use ferrule_machine::pio::{
    Block, Config, FUNCTIONS, MACHINES_PER_BLOCK, MAX_DIVIDER, PARTS_PER_CYCLE, PinGroup, StateMachine,
};
use ferrule_machine::{Machine, PinMode, Source};

use super::program::{EXECCTRL, PIN_STATES, Program, SHIFTCTRL};
use super::{exported, id_of, object};
use crate::heap::Span;
use crate::interpreter::Wait;
use crate::modules::machine::pin::to_gpio;
use crate::native::{Args, MANY, Member};
use crate::types::{self, Buffer, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// To move one word to or from a FIFO, in the units of `clock`.
const WORD_COST: i32 = 5;

pub(crate) const STATE_MACHINE: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        args.check_count(vm, 1..=MANY)?;
        let id = vm.to_int(args.positional[0])?;
        open(vm, id, args.skip(1))
    }),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "StateMachine({})", Id::of(vm, this).0);
        Ok(())
    }),
    members: &[MEMBERS],
    ..TypeDef::named(q!(StateMachine))
};

const MEMBERS: &[Member] = &[
    Member::keywords(q!(init), 1..=MANY, |vm, args| init(vm, Id::of(vm, args.positional[0]), args.skip(1))),
    Member::function(q!(active), 1..=2, active),
    Member::function(q!(restart), 1..=1, |vm, args| {
        Id::of(vm, args[0]).edit(vm, Block::restart).map(|()| Value::NONE)
    }),
    Member::function(q!(exec), 2..=2, exec),
    Member::function(q!(get), 1..=3, get),
    Member::function(q!(put), 2..=3, put),
    Member::function(q!(rx_fifo), 1..=1, |vm, args| {
        Id::of(vm, args[0]).read(vm, |it| Value::small(it.receive().level() as i32))
    }),
    Member::function(q!(tx_fifo), 1..=1, |vm, args| {
        Id::of(vm, args[0]).read(vm, |it| Value::small(it.transmit().level() as i32))
    }),
    Member::keywords(q!(irq), 1..=MANY, |vm, args| {
        let id = Id::of(vm, args.positional[0]);
        super::irq(vm, args, Source::StateMachine(id.0 as u8), id.block(), 1)
    }),
];

/// Counts through all blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id(usize);

/// What a blocking `get` or `put` waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Awaited {
    Word(Id),
    Room(Id),
}

impl Awaited {
    pub(crate) fn is_there(self, hardware: &Machine) -> bool {
        match self {
            Self::Word(id) => id.find(hardware).is_some_and(|it| it.receive().level() > 0),
            Self::Room(id) => id.find(hardware).is_some_and(|it| !it.transmit().is_full()),
        }
    }
}

impl Id {
    fn of(vm: &Vm, this: Value) -> Self {
        Self(id_of(vm, types::STATE_MACHINE, this))
    }

    fn block(self) -> usize {
        self.0 / MACHINES_PER_BLOCK
    }

    fn find(self, hardware: &Machine) -> Option<&StateMachine> {
        Some(hardware.pio.block(self.block())?.machine(self.0 % MACHINES_PER_BLOCK))
    }

    fn read<T>(self, vm: &mut Vm, look: impl FnOnce(&StateMachine) -> T) -> Res<T> {
        vm.with_hardware(|hardware, _| self.find(hardware).map(look))?.ok_or_else(|| vm.corrupt())
    }

    fn edit<T>(self, vm: &mut Vm, change: impl FnOnce(&mut Block, usize) -> T) -> Res<T> {
        super::edit(vm, self.block(), |block| change(block, self.0 % MACHINES_PER_BLOCK))
    }
}

/// The machine of a number, which is set up if there are `args`.
pub(super) fn open(vm: &mut Vm, id: i32, args: Args<'_>) -> Res {
    let this = object(vm, types::STATE_MACHINE, id)?;
    if !args.positional.is_empty() || !args.keywords.is_empty() {
        init(vm, Id::of(vm, this), args)?;
    }
    Ok(this)
}

/// Pins that a program writes, and how they begin.
#[derive(Clone, Copy, Default)]
struct Claim {
    pins: PinGroup,
    levels: u32,
    directions: u32,
}

/// `states` is `None`, one of the constants such as `OUT_LOW`, or several.
fn claim(vm: &mut Vm, states: Value, base: Value) -> Res<Option<Claim>> {
    let states = match states.given() {
        None => Vec::new(),
        Some(state) if vm.is_int(state) => vec![state],
        Some(states) => vm.to_items(states)?.values(vm).iter().copied().take(32).collect(),
    };
    let mut claim = Claim::default();
    for state in states {
        let state = vm.to_int(state)? as u32;
        claim.levels |= (state & 1) << claim.pins.count;
        claim.directions |= state >> 1 << claim.pins.count;
        claim.pins.count += 1;
    }
    let Some(base) = base.given() else { return Ok(None) };
    claim.pins.base = to_gpio(vm, base)?;
    Ok(Some(claim))
}

fn divider(vm: &mut Vm, hertz: i32) -> Res<u64> {
    match hertz {
        ..0 => Ok(PARTS_PER_CYCLE),
        0 => Ok(MAX_DIVIDER),
        _ => Some(u64::from(vm.machine.frequency()) * PARTS_PER_CYCLE / hertz as u64)
            .filter(|divider| (PARTS_PER_CYCLE..=MAX_DIVIDER).contains(divider))
            .ok_or_else(|| vm.value_error("freq out of range")),
    }
}

fn init(vm: &mut Vm, id: Id, args: Args<'_>) -> Res {
    let names = [
        q!(prog),
        q!(freq),
        q!(in_base),
        q!(jmp_pin),
        q!(out_base),
        q!(set_base),
        q!(sideset_base),
        q!(in_shiftdir),
        q!(out_shiftdir),
        q!(push_thresh),
        q!(pull_thresh),
    ];
    let [program, hertz, in_base, jump_pin, out_base, set_base, side_base, shifting @ ..] =
        args.parse(vm, names, 1, 2)?;
    let (hertz, program) = (vm.int_or(hertz, -1)?, Program::of(vm, program)?);
    let offset = program.offset(vm, id.block())?.map_or_else(|| program.load(vm, id.block()), Ok)?;
    let mut claims = [None; 3];
    let divider = divider(vm, hertz)?;
    for (place, base) in [out_base, set_base, side_base].into_iter().enumerate() {
        claims[place] = claim(vm, program.items[PIN_STATES + place], base)?;
    }
    let [out_pins, set_pins, side_pins] = claims.map(|claim| claim.map(|claim| claim.pins));
    let mut config = Config {
        divider,
        execution: vm.to_wrapped_int(program.items[EXECCTRL])? as u32,
        shifting: vm.to_wrapped_int(program.items[SHIFTCTRL])? as u32,
        in_base: in_base.given().map_or(Ok(0), |pin| to_gpio(vm, pin))?,
        out_pins: out_pins.unwrap_or_default(),
        set_pins: set_pins.unwrap_or_default(),
        side_pins,
    };
    config.move_wrap(offset);
    if let Some(pin) = jump_pin.given() {
        config.set_jump_pin(to_gpio(vm, pin)?);
    }
    let mut overrides = [None; 4];
    for (target, value) in overrides.iter_mut().zip(shifting) {
        *target = value.given().map(|value| vm.to_int(value)).transpose()?.map(|value| value as u32);
    }
    config.override_shifting(overrides);
    id.edit(vm, |block, number| block.configure(number, config, offset))?;
    for Claim { pins, levels, directions } in claims.into_iter().flatten() {
        vm.with_hardware(|hardware, host| {
            hardware.edit_pio(host, id.block(), |block| block.set_pins(pins, levels, directions));
            let mode = PinMode::Alternate(FUNCTIONS[id.block()]);
            pins.gpios().for_each(|gpio| hardware.edit_pin(host, gpio, |pin| pin.set_mode(mode, None)));
        })?;
    }
    Ok(Value::NONE)
}

fn active(vm: &mut Vm, args: &[Value]) -> Res {
    let id = Id::of(vm, args[0]);
    if let Some(&enabled) = args.get(1) {
        let enabled = vm.truth(enabled)?;
        id.edit(vm, |block, number| block.set_enabled(number, enabled))?;
    }
    id.read(vm, |it| it.is_enabled().into())
}

fn exec(vm: &mut Vm, args: &[Value]) -> Res {
    let id = Id::of(vm, args[0]);
    let word = match vm.try_to_int(args[1])? {
        Some(word) => word,
        None => {
            let (config, encode) = (id.read(vm, |it| *it.config())?, exported(vm, q!(asm_pio_encode))?);
            let [bits, optional] =
                [config.side_set_bits() as i32, config.side_set_is_optional().into()].map(Value::small);
            let word = vm.call(encode, &[args[1], bits, optional])?;
            vm.to_int(word)?
        }
    };
    id.edit(vm, |block, number| block.execute(number, word as u16)).map(|()| Value::NONE)
}

/// The board's shifts use the count's low byte.
fn shift_count(vm: &mut Vm, args: &[Value]) -> Res<u32> {
    Ok(vm.int_or(args.get(2).copied().unwrap_or_default(), 0)? as u32 & 0xff)
}

/// Where each item of a buffer is. `typecodes` are those that may have one, two and four bytes.
fn places(vm: &mut Vm, buffer: Buffer, typecodes: [&[u8]; 3]) -> Res<impl Iterator<Item = Span> + use<>> {
    let size = match typecodes.iter().position(|codes| codes.contains(&buffer.typecode)) {
        Some(power) => 1 << power,
        None if buffer.span.len == 0 => 1,
        None => return Err(vm.value_error("unsupported buffer type")),
    };
    let starts = (0..buffer.span.len as usize).step_by(size);
    Ok(starts.map(move |start| buffer.span.part(start, start + size)))
}

fn receive(vm: &mut Vm, id: Id) -> Res<u32> {
    loop {
        vm.charge(WORD_COST)?;
        match id.edit(vm, Block::get)? {
            Some(word) => return Ok(word),
            None => vm.wait_here(Wait::Fifo(Awaited::Word(id)))?,
        }
    }
}

fn get(vm: &mut Vm, args: &[Value]) -> Res {
    let (id, shift) = (Id::of(vm, args[0]), shift_count(vm, args)?);
    let Some(target) = args.get(1).and_then(|target| target.given()) else {
        let word = receive(vm, id)?.unbounded_shr(shift);
        return vm.new_int(word.into());
    };
    let buffer = Buffer { span: vm.to_writable(target)?, ..vm.to_buffer(target)? };
    for place in places(vm, buffer, [b"bB", b"hH", b"iI"])? {
        let bytes = receive(vm, id)?.unbounded_shr(shift).to_le_bytes();
        vm.mem.write_bytes(place.address, &bytes[..place.len as usize]);
    }
    Ok(target)
}

fn transmit(vm: &mut Vm, id: Id, word: u32) -> Res<()> {
    while !id.edit(vm, |block, number| block.put(number, word))? {
        vm.wait_here(Wait::Fifo(Awaited::Room(id)))?;
    }
    vm.charge(WORD_COST)
}

fn put(vm: &mut Vm, args: &[Value]) -> Res {
    let (id, shift) = (Id::of(vm, args[0]), shift_count(vm, args)?);
    let Some(buffer) = vm.buffer_of(args[1]) else {
        let word = vm.to_wrapped_int(args[1])? as u32;
        return transmit(vm, id, word.unbounded_shl(shift)).map(|()| Value::NONE);
    };
    for place in places(vm, buffer, [b"B", b"H", b"I"])? {
        let word = vm.mem.bytes(place).iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        transmit(vm, id, word.unbounded_shl(shift))?;
    }
    Ok(Value::NONE)
}
