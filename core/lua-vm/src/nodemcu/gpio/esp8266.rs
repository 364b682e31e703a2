//! The ESP8266's `gpio`, which knows pins by the D numbers printed on the board.

use std::time::Duration;

use ferrule_boards::lua::D_PINS;
use ferrule_machine::{Function, Pin, PinMode, Source};

use super::{EVENTS, set_trigger};
use crate::nodemcu::events::{Alarm, LOW};
use crate::nodemcu::modules::Module;
use crate::nodemcu::pwm;
use crate::value::Value;
use crate::vm::{Res, Root, Vm};

/// It has no interrupt, pull-up or PWM.
pub(in crate::nodemcu) const D0: u8 = D_PINS[0];

const INPUT: i32 = 0;
const OUTPUT: i32 = 1;
const INTERRUPT: i32 = 2;
const OPEN_DRAIN: i32 = 3;
const MAX_DELAYS: usize = 255;

pub(in crate::nodemcu) const MODULES: &[Module] = &[Module {
    path: "gpio",
    functions: &[("mode", mode), ("read", read), ("write", write), ("trig", trigger), ("serout", serout)],
    constants: &[
        ("INPUT", INPUT),
        ("OUTPUT", OUTPUT),
        ("INT", INTERRUPT),
        ("OPENDRAIN", OPEN_DRAIN),
        ("LOW", 0),
        ("HIGH", 1),
        ("FLOAT", 0),
        ("PULLUP", 1),
    ],
}];

fn gpio_of(index: i32) -> Option<u8> {
    D_PINS.get(usize::try_from(index).ok()?).copied()
}

/// The GPIO of an argument that is a D number. `module` is for the error.
pub(in crate::nodemcu) fn pin(vm: &mut Vm, argument: usize, module: &str) -> Res<u8> {
    Ok(D_PINS[vm.id_arg(argument, module, D_PINS.len())?])
}

fn checked_pin(vm: &mut Vm, takes_d0: bool, complaint: &str) -> Res<u8> {
    let gpio = gpio_of(vm.int_arg(1)?).filter(|&gpio| takes_d0 || gpio != D0);
    gpio.ok_or_else(|| vm.argument_error(1, complaint))
}

fn mode(vm: &mut Vm) -> Res<usize> {
    let (_, mode, pull) = (vm.int_arg(1)?, vm.int_arg(2)?, vm.int_or(3, 0)?);
    let gpio = checked_pin(vm, mode != INTERRUPT, "Invalid pin")?;
    vm.require((INPUT..=OPEN_DRAIN).contains(&mode), 2, "wrong arg type")?;
    if mode == INTERRUPT {
        vm.hardware(|machine, _| machine.interrupts.enable(Source::Pin(gpio), 0));
    } else {
        set_trigger(vm, gpio, 0, None);
    }
    let mode = match mode {
        INPUT | INTERRUPT => PinMode::Input,
        OPEN_DRAIN if gpio != D0 => PinMode::OpenDrain,
        _ => PinMode::Output,
    };
    pwm::release(vm, gpio);
    vm.edit_pin(gpio, |pin| {
        pin.pull_up = pull != 0 && gpio != D0;
        pin.set_latched_mode(mode, None);
    });
    Ok(0)
}

fn read(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, 1, "gpio")?;
    let high = vm.hardware(|machine, _| machine.level(gpio));
    vm.give(u8::from(high))
}

/// Writing turns an input into an output.
fn drive(pin: &mut Pin, high: bool) {
    if !pin.is_output() && pin.mode() != PinMode::Alternate(Function::Pwm) {
        pin.set_mode(PinMode::Output, Some(high));
    }
    pin.write(high);
}

fn write(vm: &mut Vm) -> Res<usize> {
    let (gpio, level) = (pin(vm, 1, "gpio")?, vm.int_arg(2)?);
    vm.require(matches!(level, 0 | 1), 2, "wrong level type")?;
    vm.edit_pin(gpio, |pin| drive(pin, level == 1));
    Ok(0)
}

fn trigger(vm: &mut Vm) -> Res<usize> {
    let gpio = checked_pin(vm, false, "Invalid interrupt pin")?;
    let events = EVENTS[vm.choice_index(2, "none", &["none", "up", "down", "both", "low", "high"])?];
    let keeps_callback = vm.args().len() == 2 && vm.firmware.pins.triggers.contains_key(&gpio);
    let callback = Some(vm.arg(3)).filter(|callback| callback.is_function());
    vm.require(events == 0 || keeps_callback || callback.is_some(), 3, "invalid callback type")?;
    set_trigger(vm, gpio, events, callback);
    Ok(0)
}

pub(super) struct Serout {
    gpio: u8,
    high: bool,
    delays: Vec<Duration>,
    done: u64,
    total: u64,
    callback: Option<Root>,
}

impl Serout {
    /// Sets the next level, and gives how long it lasts.
    fn step(&mut self, vm: &mut Vm) -> Option<Duration> {
        let delay =
            (self.done < self.total).then(|| self.delays[(self.done % self.delays.len() as u64) as usize])?;
        vm.edit_pin(self.gpio, |pin| drive(pin, self.high));
        (self.high, self.done) = (!self.high, self.done + 1);
        Some(delay)
    }
}

fn serout(vm: &mut Vm) -> Res<usize> {
    let (gpio, level, cycles) = (checked_pin(vm, true, "Invalid pin")?, vm.int_arg(2)?, vm.int_or(4, 1)?);
    vm.require(matches!(level, 0 | 1), 2, "Wrong level type")?;
    let times = vm.arg(3).table().filter(|times| times.length() <= MAX_DELAYS);
    let times = times.ok_or_else(|| vm.argument_error(3, "Invalid delay_times"))?;
    let delays = (1..=times.length()).map(|place| vm.to_int(times.get_item(place as i64), 3));
    let delays =
        delays.map(|micros| Ok(Duration::from_micros((micros? as u32).into()))).collect::<Res<Vec<_>>>()?;
    let (total, ending) = (delays.len() as u64 * u64::from(cycles as u32), vm.arg(5));
    let callback = ending.is_function().then(|| vm.root(ending));
    let mut serout = Serout { gpio, high: level == 1, delays, done: 0, total, callback };
    vm.cancel_alarms(|alarm| matches!(alarm, Alarm::Serout));
    if ending != Value::NIL {
        vm.firmware.pins.serout = Some(serout);
        return continue_serout(vm).map(|()| 0);
    }
    while let Some(delay) = serout.step(vm) {
        vm.busy_wait(delay)?;
    }
    Ok(0)
}

pub(in crate::nodemcu) fn continue_serout(vm: &mut Vm) -> Res<()> {
    let Some(mut serout) = vm.firmware.pins.serout.take() else { return Ok(()) };
    if let Some(delay) = serout.step(vm) {
        vm.firmware.pins.serout = Some(serout);
        vm.set_alarm(Alarm::Serout, delay.max(Duration::from_micros(1)), false)?;
    } else if let Some(callback) = serout.callback {
        vm.post(LOW, callback.get(), &[]);
    }
    Ok(())
}
