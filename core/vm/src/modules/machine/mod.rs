//! The `machine` module.

pub(crate) mod irq;
pub(crate) mod memory;
pub(crate) mod pin;
pub(crate) mod signal;
pub(crate) mod timer;

use std::time::Duration;

use ferrule_boards::Board;
use ferrule_machine::USB_HZ;

use crate::native::{Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Every simulated board has the same one.
const UNIQUE_ID: &[u8; 8] = b"\xe6Ferrule";

pub(super) const MEMBERS: Members = &[&[
    Member::built(q!(mem8), |vm| memory::new(vm, 8)),
    Member::built(q!(mem16), |vm| memory::new(vm, 16)),
    Member::built(q!(mem32), |vm| memory::new(vm, 32)),
    Member::function(q!(soft_reset), 0..=1, super::sys::exit),
    Member::function(q!(unique_id), 0..=0, |vm, _| vm.new_bytes(UNIQUE_ID))
        .only_on(|board| board.has_any("rp2")),
    Member::function(q!(idle), 0..=0, |vm, _| {
        // A board waits for an event, or for a millisecond. The desktop port only yields.
        vm.sleep(Duration::from_millis((!vm.board.hosted).into())).map(|()| Value::NONE)
    }),
    Member::function(q!(freq), 0..=2, frequency)
        .only_on(|board| board.has_any("rp2") && !board.has_any("rp2350")),
    Member::constant(q!(Pin), types::PIN).only_on(|board| board.gpio_count > 0),
    Member::constant(q!(PinBase), types::PIN_BASE).only_on(|board| board.hosted),
    Member::constant(q!(Signal), types::SIGNAL).only_on(|board| board.hosted || board.gpio_count > 0),
    Member::function(q!(time_pulse_us), 2..=3, signal::time_pulse)
        .only_on(|board| board.hosted || board.gpio_count > 0),
    Member::function(q!(disable_irq), 0..=0, irq::disable).only_on(is_rp2),
    Member::function(q!(enable_irq), 1..=1, irq::enable).only_on(is_rp2),
    Member::constant(q!(Timer), types::TIMER).only_on(is_rp2),
]];

fn is_rp2(board: &Board) -> bool {
    board.has_any("rp2")
}

impl Vm {
    /// An argument that may be left out.
    pub(crate) fn int_or(&mut self, argument: Value, default: i32) -> Res<i32> {
        argument.present().map_or(Ok(default), |argument| self.to_int(argument))
    }

    pub(crate) fn truth_or(&mut self, argument: Value, default: bool) -> Res<bool> {
        argument.present().map_or(Ok(default), |argument| self.truth(argument))
    }

    fn has_peripheral(&self, class: &str, id: i32) -> bool {
        self.board.peripheral(class).is_some_and(|peripheral| peripheral.has_id(id.into()))
    }
}

fn frequency(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&hertz) = args.first() else { return vm.new_int(vm.machine.frequency().into()) };
    let hertz = vm.to_int(hertz)? as u32;
    if !vm.machine.set_frequency(hertz) {
        return Err(vm.value_error("cannot change frequency"));
    }
    if let Some(&peripherals) = args.get(1)
        && ![USB_HZ, hertz].contains(&(vm.to_int(peripherals)? as u32))
    {
        return Err(vm.value_error("peripheral freq must be 48_000_000 or the same as the MCU freq"));
    }
    Ok(Value::NONE)
}
