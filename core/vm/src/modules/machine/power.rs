//! Resets, their causes, and the watchdog.

use std::time::Duration;

use ferrule_boards::Port;
use ferrule_machine::ResetCause;

use super::ports::ABSENT;
use crate::RunOptions;
use crate::native::{Args, Member};
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

pub(super) const POWER_ON_RESET: [i32; 4] = [1, 1, 0, 1];
pub(super) const HARD_RESET: [i32; 4] = [ABSENT, 2, 6, 2];
pub(super) const WATCHDOG_RESET: [i32; 4] = [3, 3, 1, 3];
pub(super) const DEEP_SLEEP_RESET: [i32; 4] = [ABSENT, 4, 5, 4];
pub(super) const SOFT_RESET: [i32; 4] = [ABSENT, 5, 4, 0];
/// `WDT` is the watchdog of the ESP8266's software, and `machine` has no name for its cause.
const SOFTWARE_WATCHDOG_RESET: i32 = 3;

const USUAL_TIMEOUT_MS: i32 = 5000;
const ESP8266_TIMEOUT_MS: i32 = 3200;

pub(crate) const WDT: TypeDef = TypeDef {
    construct: Some(start_watchdog),
    members: &[&[Member::function(q!(feed), 1..=1, |vm, _| {
        vm.with_hardware(|machine, _| machine.feed_watchdog()).map(|()| Value::NONE)
    })]],
    ..TypeDef::named(q!(WDT))
};

fn start_watchdog(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let [id, timeout] = args.parse(vm, [q!(id), q!(timeout)], 0, 2)?;
    let ([id, timeout], most) =
        (vm.ints_or([id, timeout], [0, USUAL_TIMEOUT_MS])?, vm.machine.chip.max_watchdog_ms);
    let timeout = match vm.board.port {
        Port::Esp32 | Port::Esp8266 if id != 0 => Err(vm.bare_error(types::VALUE_ERROR)),
        _ if id != 0 => Err(vm.value_error(format!("WDT({id}) doesn't exist"))),
        Port::Esp8266 if timeout == USUAL_TIMEOUT_MS => Ok(ESP8266_TIMEOUT_MS),
        Port::Esp8266 => Err(vm.bare_error(types::VALUE_ERROR)),
        Port::Esp32 | Port::Stm32 if timeout <= 0 => Err(vm.value_error("WDT timeout too short")),
        Port::Stm32 if timeout as u32 > most => Err(vm.value_error("WDT timeout too long")),
        _ if timeout as u32 > most => Err(vm.value_error(format!("timeout exceeds {most}"))),
        _ => Ok(timeout),
    }?;
    vm.with_hardware(|machine, _| machine.start_watchdog(Duration::from_millis(timeout as u64)))?;
    vm.peripheral_object(types::WDT, 0, &[])
}

pub(crate) fn reset(vm: &mut Vm, _: &[Value]) -> Res {
    restart(vm, ResetCause::Requested)
}

pub(super) fn restart(vm: &mut Vm, cause: ResetCause) -> Res {
    // Ctrl-C must reach a program that does nothing else.
    vm.poll()?;
    vm.advance_hardware();
    vm.machine.request_reset(cause);
    Err(Raised::HALT)
}

pub(super) fn reset_cause(vm: &mut Vm, _: &[Value]) -> Res {
    let row = match (vm.board.port, vm.machine.reset_cause) {
        (Port::Esp32 | Port::Stm32, _) if vm.machine.was_soft_reset => SOFT_RESET,
        (_, ResetCause::PowerOn) => POWER_ON_RESET,
        (Port::Esp8266, ResetCause::Watchdog) => return Ok(Value::small(SOFTWARE_WATCHDOG_RESET)),
        // The Pico resets itself by its watchdog.
        (Port::Rp2, _) | (_, ResetCause::Watchdog) => WATCHDOG_RESET,
        (Port::Esp8266, ResetCause::Requested) => SOFT_RESET,
        (_, ResetCause::Requested) => HARD_RESET,
        (_, ResetCause::DeepSleep) => DEEP_SLEEP_RESET,
    };
    Ok(Value::small(vm.board.pick(row)))
}

impl Vm {
    /// The board after a reset, before it boots.
    pub(crate) fn hard_reset(mut self, options: &RunOptions) -> Self {
        self.end_slice();
        self.codes.iter().for_each(|code| code.unlink());
        let Self { mut host, machine, modules, profiler, debugger, .. } = self;
        let mut vm =
            Self { machine: machine.hard_reset(host.as_mut()), profiler, ..Self::new(options, host) };
        (vm.modules.console, vm.debugger) = (modules.console, debugger);
        vm
    }
}
