//! How each port sets a pin up, and prints it.

use std::io::Write;

use ferrule_boards::Port;
use ferrule_machine::{Function, Pin, PinMode};

use super::{change, state, stm32};
use crate::modules::machine::ports::ABSENT;
use crate::native::Args;
use crate::protocol::Style;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const IN: [i32; 4] = [0, 1, 0, 0];
pub(super) const OUT: [i32; 4] = [1, 3, 1, 1];
pub(super) const OPEN_DRAIN: [i32; 4] = [2, 7, 2, 0x11];
pub(super) const ALT: [i32; 4] = [3, ABSENT, ABSENT, 2];
pub(super) const PULL_UP: [i32; 4] = [1, 2, 1, 1];
pub(super) const PULL_DOWN: [i32; 4] = [2, 1, ABSENT, 2];

/// The bits of an ESP32's mode.
const DRIVES: i32 = 2;
const ONLY_LOW: i32 = 4;
const USUAL_STRENGTH: u8 = 2;

pub(super) fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    match vm.board.port {
        Port::Rp2 | Port::Unix => init_rp2(vm, this, args),
        Port::Esp32 => init_esp32(vm, this, args),
        Port::Esp8266 => init_esp8266(vm, this, args),
        Port::Stm32 => stm32::init(vm, this, args),
    }
}

/// One of the modes in which the program has the pin.
pub(super) fn plain_mode(vm: &Vm, mode: i32) -> Option<PinMode> {
    let modes = [(IN, PinMode::Input), (OUT, PinMode::Output), (OPEN_DRAIN, PinMode::OpenDrain)];
    modes.into_iter().find(|&(row, _)| vm.board.pick(row) == mode).map(|(_, mode)| mode)
}

/// Whether to pull up, and whether down.
pub(super) fn to_pulls(vm: &mut Vm, pull: Value) -> Res<(bool, bool)> {
    let pull = pull.given().map_or(Ok(0), |pull| vm.to_int(pull))?;
    let has = |row| vm.board.pick(row) != ABSENT && pull & vm.board.pick::<i32>(row) != 0;
    Ok((has(PULL_UP), has(PULL_DOWN)))
}

pub(super) fn to_level(vm: &mut Vm, level: Value) -> Res<Option<bool>> {
    level.present().map(|level| vm.truth(level)).transpose()
}

/// Pulls that are not given are turned off, and a level counts only together with an output mode.
fn init_rp2(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, pull, level, alt] = args.parse(vm, [q!(mode), q!(pull), q!(value), q!(alt)], 0, 2)?;
    let alt = vm.int_or(alt, Function::Sio as i32)?;
    if vm.board.pins.on_wireless_chip.contains(state(vm, this)?.gpio()) {
        if pull.given().is_some() {
            return Err(vm.value_error("pulls are not supported for external pins"));
        }
        if alt != Function::Sio as i32 {
            return Err(vm.value_error("alternate functions are not supported for external pins"));
        }
    }
    let level = to_level(vm, level.given().unwrap_or_default())?;
    let mode = match mode.given().map(|mode| vm.to_int(mode)).transpose()? {
        None => None,
        Some(mode) => {
            let mode = plain_mode(vm, mode).or(state(vm, this)?.function(alt).map(PinMode::Alternate));
            Some(mode.ok_or_else(|| vm.value_error(format!("invalid pin af: {alt}")))?)
        }
    };
    let pulls = to_pulls(vm, pull)?;
    change(vm, this, |pin| {
        mode.into_iter().for_each(|mode| pin.set_mode(mode, level));
        (pin.pull_up, pin.pull_down) = pulls;
    })
}

/// What is not given stays as it was.
fn init_esp32(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, pull, level, strength, hold] =
        args.parse(vm, [q!(mode), q!(pull), q!(value), q!(drive), q!(hold)], 0, 2)?;
    let (gpio, level, strength) = (state(vm, this)?.gpio(), to_level(vm, level)?, vm.int_or(strength, -1)?);
    let can_drive = vm.board.pins.output.contains(gpio);
    let mode = mode.given().map(|mode| vm.to_int(mode)).transpose()?.map(|mode| match mode {
        _ if mode & DRIVES == 0 => PinMode::Input,
        _ if mode & ONLY_LOW == 0 => PinMode::Output,
        _ => PinMode::OpenDrain,
    });
    if !can_drive && mode.is_some_and(|mode| mode != PinMode::Input) {
        return Err(vm.value_error("pin can only be input"));
    }
    let pulls = pull.present().filter(|&pull| pull != Value::small(-1));
    let pulls =
        pulls.map(|pull| to_pulls(vm, pull)).transpose()?.filter(|_| vm.board.pins.pull.contains(gpio));
    let hold = to_level(vm, hold)?.filter(|_| can_drive);
    change(vm, this, |pin| {
        level.into_iter().for_each(|level| pin.write(level));
        mode.into_iter().for_each(|mode| pin.set_latched_mode(mode, None));
        (pin.pull_up, pin.pull_down) = pulls.unwrap_or((pin.pull_up, pin.pull_down));
        if can_drive && (0..4).contains(&strength) {
            pin.strength = strength as u8;
        }
        hold.into_iter().for_each(|holds| pin.hold(holds));
    })
}

fn init_esp8266(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let [mode, pull, level] = args.parse(vm, [q!(mode), q!(pull), q!(value)], 1, 2)?;
    let (mode, pulls, level) = (vm.to_int(mode)?, to_pulls(vm, pull)?, to_level(vm, level)?);
    let (gpio, mode) = (state(vm, this)?.gpio(), plain_mode(vm, mode));
    if pulls.0 && !vm.board.pins.pull.contains(gpio) {
        return Err(vm.value_error(format!("Pin({gpio}) doesn't support pull")));
    }
    change(vm, this, |pin| {
        mode.into_iter().for_each(|mode| pin.set_mode(mode, level));
        (pin.pull_up, pin.pull_down) = pulls;
    })
}

/// As the ESP32 and the pyboard print it.
pub(super) fn pull_text(pin: Pin) -> &'static str {
    match (pin.pull_up, pin.pull_down) {
        (true, _) => ", pull=Pin.PULL_UP",
        (false, true) => ", pull=Pin.PULL_DOWN",
        (false, false) => "",
    }
}

pub(super) fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let pin = state(vm, this)?;
    let text = match vm.board.port {
        Port::Rp2 | Port::Unix => describe_rp2(vm, pin),
        Port::Esp32 => {
            // The firmware looks at the output's enable first, which an open drain has too.
            let drives = pin.is_output() || pin.mode() == PinMode::Alternate(Function::Pwm);
            let strength = Some(pin.strength).filter(|&strength| strength != USUAL_STRENGTH);
            let strength =
                strength.map(|strength| format!(", drive=Pin.DRIVE_{strength}")).unwrap_or_default();
            format!(
                "{}, mode=Pin.{}{}{strength}",
                pin.gpio(),
                if drives { "OUT" } else { "IN" },
                pull_text(pin)
            )
        }
        Port::Esp8266 => pin.gpio().to_string(),
        Port::Stm32 => stm32::describe(vm, pin),
    };
    _ = write!(out, "Pin({text})");
    Ok(())
}

fn describe_rp2(vm: &Vm, pin: Pin) -> String {
    let (mode, function) = match pin.mode() {
        PinMode::Input => ("IN", String::new()),
        PinMode::Output => ("OUT", String::new()),
        PinMode::OpenDrain => ("OPEN_DRAIN", String::new()),
        PinMode::Alternate(function) => ("ALT", format!(", alt={}", function.name())),
    };
    let pull = match (pin.pull_up, pin.pull_down) {
        _ if vm.board.pins.on_wireless_chip.contains(pin.gpio()) => "",
        (true, true) => ", pull=PULL_UP|PULL_DOWN",
        (true, false) => ", pull=PULL_UP",
        (false, true) => ", pull=PULL_DOWN",
        (false, false) => "",
    };
    format!("{}, mode={mode}{pull}{function}", (vm.board.pins.name)(pin.gpio()))
}
