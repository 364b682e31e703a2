//! `_rp2`, the built-in part of `rp2`. The assembler is in `frozen/rp2.py`.

pub(crate) mod pio;
mod program;
pub(crate) mod state_machine;

use ferrule_machine::Source;
use ferrule_machine::pio::{Block, FUNCTIONS, MACHINES_PER_BLOCK};

use crate::import;
use crate::native::{Args, Member, Members};
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!(PIO), types::PIO),
    Member::constant(q!(StateMachine), types::STATE_MACHINE),
    Member::function(q!(bootsel_button), 0..=0, |_, _| Ok(Value::small(0))),
]];

/// The `rp2` that the start-up code leaves in the globals. It imports the real one when it is used.
pub(super) fn new_deferred(vm: &mut Vm) -> Res {
    const FORWARD: Members = &[&[Member::function(q!(__getattr__), 1..=1, |vm, args| {
        let name = vm.to_name(args[0])?;
        exported(vm, name)
    })]];
    let globals = vm.build_members(&[[q!(__name__).into(), q!(rp2).into()]], FORWARD, &[])?;
    vm.in_rom(|vm| vm.new_object([types::MODULE, globals, Value::NULL]))
}

fn exported(vm: &mut Vm, name: Qstr) -> Res {
    let started = import::import(vm, &[q!(rp2).into()]);
    let module = vm.finish(started)?;
    vm.attribute(module, name)
}

fn count_per_block(of_type: Value) -> usize {
    if of_type == types::PIO { 1 } else { MACHINES_PER_BLOCK }
}

/// The `PIO` or the `StateMachine` of a number.
fn object(vm: &mut Vm, of_type: Value, id: i32) -> Res {
    let block = id as usize / count_per_block(of_type);
    if block == FUNCTIONS.len() && vm.board.has_any("rp2350") {
        return Err(vm.not_simulated("the RP2350's third PIO block"));
    }
    if block >= FUNCTIONS.len() {
        let name = vm.qstr_text(vm.name_of_type(of_type));
        return Err(vm.value_error(format!("invalid {name}")));
    }
    edit(vm, block, |_| ())?;
    vm.peripheral_object(of_type, id as u8, &[])
}

fn id_of(vm: &Vm, of_type: Value, object: Value) -> usize {
    usize::from(vm.peripheral_id(object)) % (count_per_block(of_type) * FUNCTIONS.len())
}

fn edit<T>(vm: &mut Vm, block: usize, change: impl FnOnce(&mut Block) -> T) -> Res<T> {
    vm.with_hardware(|machine, host| machine.edit_pio(host, block, change))
}

/// The `irq` method of either type. `args` begin with the object.
fn irq(vm: &mut Vm, args: Args<'_>, source: Source, block: usize, default_trigger: i32) -> Res {
    let [handler, trigger, hard] = args.skip(1).parse(vm, [q!(handler), q!(trigger), q!(hard)], 0, 3)?;
    let (trigger, is_hard) = (vm.int_or(trigger, default_trigger)?, vm.truth_or(hard, false)?);
    let irq = vm.irq_object(source, vm.native_part(args.positional[0]))?;
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        vm.set_handler(irq, handler.present().unwrap_or(Value::NONE), trigger as u32, is_hard)?;
        // A flag that is already set interrupts now.
        edit(vm, block, |_| ())?;
    }
    Ok(irq)
}
