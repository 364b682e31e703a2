//! `rp2.PIO`.

use std::io::Write;

use ferrule_machine::Source;
use ferrule_machine::pio::{MACHINES_PER_BLOCK, MEMORY_WORDS};

use super::program::Program;
use super::{edit, id_of, object, state_machine};
use crate::native::{Args, MANY, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const ALL_FLAGS: i32 = 0xf00;

pub(crate) const PIO: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let id = args.only_positional(vm, 1..=1)?[0];
        let id = vm.to_int(id)?;
        object(vm, types::PIO, id)
    }),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "PIO({})", block(vm, this));
        Ok(())
    }),
    members: &[MEMBERS],
    ..TypeDef::named(q!(PIO))
};

const MEMBERS: &[Member] = &[
    Member::function(q!(add_program), 2..=2, |vm, args| {
        Program::of(vm, args[1])?.load(vm, block(vm, args[0])).map(|_| Value::NONE)
    }),
    Member::function(q!(remove_program), 1..=2, remove_program),
    Member::keywords(q!(state_machine), 2..=MANY, state_machine),
    Member::keywords(q!(irq), 1..=MANY, |vm, args| {
        let block = block(vm, args.positional[0]);
        super::irq(vm, args, Source::Pio(block as u8), block, ALL_FLAGS)
    }),
    Member::constant(q!(IN_LOW), Value::small(0)),
    Member::constant(q!(IN_HIGH), Value::small(1)),
    Member::constant(q!(OUT_LOW), Value::small(2)),
    Member::constant(q!(OUT_HIGH), Value::small(3)),
    Member::constant(q!(SHIFT_LEFT), Value::small(0)),
    Member::constant(q!(SHIFT_RIGHT), Value::small(1)),
    Member::constant(q!(JOIN_NONE), Value::small(0)),
    Member::constant(q!(JOIN_TX), Value::small(1)),
    Member::constant(q!(JOIN_RX), Value::small(2)),
    Member::constant(q!(IRQ_SM0), Value::small(0x100)),
    Member::constant(q!(IRQ_SM1), Value::small(0x200)),
    Member::constant(q!(IRQ_SM2), Value::small(0x400)),
    Member::constant(q!(IRQ_SM3), Value::small(0x800)),
];

fn block(vm: &Vm, this: Value) -> usize {
    id_of(vm, types::PIO, this)
}

/// Without a program it frees all the memory, though each program's list still says that it is loaded.
fn remove_program(vm: &mut Vm, args: &[Value]) -> Res {
    let block = block(vm, args[0]);
    match args.get(1) {
        Some(&program) => Program::of(vm, program)?.unload(vm, block)?,
        None => edit(vm, block, |block| block.unload(0, MEMORY_WORDS))?,
    }
    Ok(Value::NONE)
}

fn state_machine(vm: &mut Vm, args: Args<'_>) -> Res {
    let (count, number) = (MACHINES_PER_BLOCK as i32, vm.to_int(args.positional[1])?);
    if !(0..count).contains(&number) {
        return Err(vm.value_error("invalid StateMachine"));
    }
    let id = block(vm, args.positional[0]) as i32 * count + number;
    state_machine::open(vm, id, args.skip(2))
}
