//! `Pin.irq`.

use ferrule_boards::{Board, Port};
use ferrule_machine::{EDGE_FALLING, EDGE_RISING, LEVEL_HIGH, LEVEL_LOW, Source};

use super::to_gpio;
use crate::modules::machine::irq::{HANDLER, PARENT};
use crate::modules::machine::ports::{is_esp32, is_stm32};
use crate::native::Args;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const RISING: [i32; 4] = [EDGE_RISING as i32, 1, 1, 0x1011_0000];
pub(crate) const FALLING: [i32; 4] = [EDGE_FALLING as i32, 2, 2, 0x1021_0000];
pub(super) const ESP_LOW: u32 = 4;
pub(super) const ESP_HIGH: u32 = 5;
/// Pins of an STM32 that have the same number within their ports share an interrupt.
pub(crate) const LINES: u8 = 16;

/// The hardware's events for a port's `trigger`.
pub(crate) fn to_events(board: &Board, trigger: u32) -> u32 {
    match (board.port, trigger) {
        (Port::Rp2, _) => trigger,
        (Port::Esp32 | Port::Esp8266, ESP_LOW) => LEVEL_LOW,
        (Port::Esp32 | Port::Esp8266, ESP_HIGH) => LEVEL_HIGH,
        _ => {
            let has = |row| trigger as i32 & board.pick::<i32>(row) == board.pick(row);
            u32::from(has(RISING)) * EDGE_RISING + u32::from(has(FALLING)) * EDGE_FALLING
        }
    }
}

pub(super) fn set(vm: &mut Vm, args: Args<'_>) -> Res {
    let this = vm.native_part(args.positional[0]);
    let (gpio, is_changed) = (to_gpio(vm, this)?, args.positional.len() > 1 || !args.keywords.is_empty());
    let last = if is_esp32(vm.board) { q!(wake) } else { q!(hard) };
    let [handler, trigger, last] = args.skip(1).parse(vm, [q!(handler), q!(trigger), last], 0, 3)?;
    let trigger = vm.int_or(trigger, vm.board.pick(RISING) | vm.board.pick(FALLING))? as u32;
    let is_hard = !is_esp32(vm.board) && vm.truth_or(last, false)?;
    let mut sets_handler = is_changed;
    match vm.board.port {
        Port::Esp32 if is_changed => sets_handler = !set_wake(vm, gpio, trigger, last)?,
        Port::Esp8266 if !vm.board.pins.irq.contains(gpio) => {
            return Err(vm.error(types::OS_ERROR, "pin does not have IRQ capabilities"));
        }
        Port::Esp8266 if is_hard => return Err(vm.value_error("hard IRQ not supported")),
        Port::Stm32 if is_changed => check_line(vm, gpio, this)?,
        _ => {}
    }
    let irq = vm.irq_object(Source::Pin(gpio), this)?;
    if sets_handler {
        vm.mem.set_field(irq, PARENT, this);
        vm.set_handler(irq, handler.present().unwrap_or(Value::NONE), trigger, is_hard)?;
    }
    Ok(if is_stm32(vm.board) { Value::NONE } else { irq })
}

/// Says whether the pin is to wake an ESP32, rather than to call the handler.
fn set_wake(vm: &mut Vm, gpio: u8, trigger: u32, wake: Value) -> Res<bool> {
    let Some(wake) = wake.given().filter(|_| matches!(trigger, ESP_LOW | ESP_HIGH)) else {
        vm.machine.wake_sources.single.take_if(|single| *single == gpio);
        return Ok(false);
    };
    if !matches!(wake.as_small(), Some(2..=7)) {
        return Err(vm.value_error("bad wake value"));
    }
    if !vm.board.pins.wake.contains(gpio) {
        return Err(vm.value_error("invalid pin for wake"));
    }
    if vm.board.has_any("esp32c3") {
        return Ok(true);
    }
    if *vm.machine.wake_sources.single.get_or_insert(gpio) != gpio {
        return Err(vm.value_error("no resources"));
    }
    vm.machine.wake_sources.single_level = trigger == ESP_HIGH;
    Ok(true)
}

/// The pin that has a handler on an STM32's interrupt line, and what that is called with.
pub(crate) fn owner_of_line(vm: &Vm, line: u8) -> Option<(u8, Value)> {
    (line..vm.board.gpio_count).step_by(LINES.into()).find_map(|gpio| {
        let irq = vm.modules.handlers.of(Source::Pin(gpio))?;
        (vm.mem.field(irq, HANDLER) != Value::NONE).then(|| (gpio, vm.mem.field(irq, PARENT)))
    })
}

fn check_line(vm: &mut Vm, gpio: u8, this: Value) -> Res<()> {
    let message = match owner_of_line(vm, gpio % LINES).filter(|&(_, owner)| owner != this) {
        None => return Ok(()),
        Some((_, owner)) if !vm.is_object(owner, types::PIN) => {
            format!("ExtInt vector {} is already in use", gpio % LINES)
        }
        Some((other, _)) => format!("IRQ resource already taken by Pin('{}')", vm.pin_text(other)),
    };
    Err(vm.error(types::OS_ERROR, message))
}
