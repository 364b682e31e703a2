//! `pyb.LED` and `pyb.Servo`.

use std::io::Write;
use std::time::Duration;

use ferrule_machine::{Duty, Function, PinMode, PwmOutput};

use super::setting;
use super::timer::with_counter;
use crate::modules::machine::irq::{HANDLER, PARENT};
use crate::native::{Args, Member, Native};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const BRIGHTEST: i32 = 255;
/// Only these LEDs can be dimmed, each with the first channel of this timer.
const DIMMERS: [(u8, u8); 2] = [(3, 2), (4, 3)];
const DIMMER_HERTZ: u32 = 1_000_000;
const DIMMER_PERIOD: i32 = 10_000;

pub(crate) const LED: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        to_id(vm, "pyb.LED", args).and_then(|id| vm.peripheral_object(types::PYB_LED, id, &[]))
    }),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "LED({})", vm.peripheral_id(this));
        Ok(())
    }),
    members: &[&[
        Member::function(q!(on), 1..=1, |vm, args| light(vm, args[0], BRIGHTEST)),
        Member::function(q!(off), 1..=1, |vm, args| light(vm, args[0], 0)),
        Member::function(q!(toggle), 1..=1, |vm, args| {
            let is_lit = intensity(vm, args[0])? > 0;
            light(vm, args[0], if is_lit { 0 } else { BRIGHTEST })
        }),
        Member::function(q!(intensity), 1..=2, |vm, args| match setting(vm, args)? {
            Some(intensity) => light(vm, args[0], intensity),
            None => intensity(vm, args[0]).map(Value::small),
        }),
    ]],
    ..TypeDef::named(q!(LED))
};

fn to_id(vm: &mut Vm, class: &str, args: Args<'_>) -> Res<u8> {
    let id = args.only_positional(vm, 1..=1)?[0];
    vm.to_peripheral_id(class, id)
}

/// An LED's pin, and its timer if it can be dimmed.
fn wiring(vm: &Vm, led: Value) -> (u8, Option<u8>) {
    let id = vm.peripheral_id(led);
    let timer = DIMMERS.into_iter().find(|&(led, _)| led == id).map(|(_, timer)| timer);
    (vm.default_pins::<1>("pyb.LED", id)[0] as u8, timer)
}

fn is_given_to_timer(vm: &Vm, gpio: u8) -> bool {
    vm.machine.pins.get(usize::from(gpio)).is_some_and(|pin| pin.mode() == PinMode::Alternate(Function::Pwm))
}

/// Starts a timer at a rate and a period, unless it has the pin already, and sets the pin's pulse.
fn drive(vm: &mut Vm, gpio: u8, output: PwmOutput, (hertz, period): (u32, i32), counts: i32) -> Res {
    let (divider, is_new) = (vm.machine.timer_frequency(output.slice) / hertz, !is_given_to_timer(vm, gpio));
    with_counter(vm, output.slice, output.channel, |slice, channel| {
        if is_new {
            slice.set_counts(divider.into(), period as u64);
            slice.restart();
        }
        slice.set_duty(channel, Duty::Counts(counts as u32));
    })?;
    vm.with_hardware(|machine, host| machine.connect_pwm(host, gpio, output.slice)).map(|()| Value::NONE)
}

fn light(vm: &mut Vm, led: Value, intensity: i32) -> Res {
    match wiring(vm, led) {
        (gpio, Some(slice)) if (1..BRIGHTEST).contains(&intensity) => {
            let counts = intensity * (DIMMER_PERIOD - 1) / BRIGHTEST;
            drive(vm, gpio, PwmOutput { slice, channel: 0 }, (DIMMER_HERTZ, DIMMER_PERIOD), counts)
        }
        (gpio, _) => {
            vm.edit_pin(gpio, |pin| pin.set_mode(PinMode::Output, Some(intensity > 0))).map(|()| Value::NONE)
        }
    }
}

fn intensity(vm: &mut Vm, led: Value) -> Res<i32> {
    match wiring(vm, led) {
        (gpio, Some(timer)) if is_given_to_timer(vm, gpio) => with_counter(vm, timer, 0, |slice, channel| {
            (slice.compare(channel) * BRIGHTEST as u64)
                .div_ceil(DIMMER_PERIOD as u64 - 1)
                .min(BRIGHTEST as u64) as i32
        }),
        (gpio, _) => vm.read_pin(gpio).map(|high| i32::from(high) * BRIGHTEST),
    }
}

// A servo has the fields of a timer, for a move that takes time. Its widths are in steps of 10 µs.
const ID: u8 = 4;
const WIDTH: u8 = 5;
const GOAL: u8 = 6;
/// The periods until it gets there.
const LEFT: u8 = 7;
/// The widths that `calibration` gives.
const LEAST: u8 = 8;
const MOST: u8 = 9;
const CENTRE: u8 = 10;
const AT_90_DEGREES: u8 = 11;
const AT_FULL_SPEED: u8 = 12;

const SERVO_TIMER: u8 = 5;
const STEP_MICROS: i32 = 10;
const PERIOD_MILLIS: i32 = 20;

static MOVE: Native = Native::new(1..=1, |vm, args| step(vm, args[0]));

pub(crate) const SERVO: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let id = to_id(vm, "pyb.Servo", args)?;
        let fields = [0, Value::TRUE.0, id.into(), 150, 150, 0, 64, 242, 150, 247, 220];
        let (this, mover) = (vm.peripheral_object(types::PYB_SERVO, id, &fields)?, vm.native_object(&MOVE)?);
        vm.mem.set_field(this, PARENT, this);
        vm.mem.set_field(this, HANDLER, mover);
        move_to(vm, this, field(vm, this, WIDTH), 0).map(|_| this)
    }),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<Servo {} at {}us>", field(vm, this, ID), field(vm, this, WIDTH) * STEP_MICROS);
        Ok(())
    }),
    members: &[&[
        Member::function(q!(pulse_width), 1..=2, |vm, args| match setting(vm, args)? {
            Some(micros) => move_to(vm, args[0], micros / STEP_MICROS, 0),
            None => Ok(Value::small(field(vm, args[0], WIDTH) * STEP_MICROS)),
        }),
        Member::function(q!(calibration), 1..=6, calibration),
        Member::function(q!(angle), 1..=3, |vm, args| scaled(vm, args, AT_90_DEGREES, 90)),
        Member::function(q!(speed), 1..=3, |vm, args| scaled(vm, args, AT_FULL_SPEED, 100)),
    ]],
    ..TypeDef::named(q!(Servo))
};

fn field(vm: &Vm, servo: Value, field: u8) -> i32 {
    (vm.mem.word(vm.native_part(servo), field) as u16).into()
}

fn move_to(vm: &mut Vm, this: Value, goal: i32, millis: i32) -> Res {
    let (this, period) = (vm.native_part(this), Duration::from_millis(PERIOD_MILLIS as u64));
    let goal = goal.min(field(vm, this, MOST)).max(field(vm, this, LEAST));
    vm.set_fields(this, &[(GOAL, Some(goal)), (LEFT, Some((millis / PERIOD_MILLIS).max(0)))]);
    let due = vm.uptime().saturating_add(period);
    vm.start_alarm(this, due, Some(period))?;
    step(vm, this)
}

/// Goes one period's share of the way.
fn step(vm: &mut Vm, this: Value) -> Res {
    let [id, width, goal, left] = [ID, WIDTH, GOAL, LEFT].map(|at| field(vm, this, at));
    let width = width + (f64::from(goal - width) / f64::from(left.max(1))).round() as i32;
    vm.set_fields(this, &[(WIDTH, Some(width)), (LEFT, Some((left - 1).max(0)))]);
    if left <= 1 {
        vm.stop_alarm(this);
    }
    let gpio = vm.default_pins::<1>("pyb.Servo", id as u8)[0] as u8;
    let output = PwmOutput { slice: SERVO_TIMER, channel: (id as u8).wrapping_sub(1) };
    drive(vm, gpio, output, (1_000_000 / STEP_MICROS as u32, PERIOD_MILLIS * 1000 / STEP_MICROS), width)
}

/// An angle or a speed, of which `amount` has the width in the field `at`.
fn scaled(vm: &mut Vm, args: &[Value], at: u8, amount: i32) -> Res {
    let [width, centre, far] = [WIDTH, CENTRE, at].map(|at| field(vm, args[0], at));
    let Some(&wanted) = args.get(1) else {
        return Ok(Value::small(((width - centre) * amount).checked_div(far - centre).unwrap_or(0)));
    };
    let offset = (f64::from(far - centre) * vm.to_float(wanted)? / f64::from(amount)) as i16;
    let millis = vm.int_or(args.get(2).copied().unwrap_or_default(), 0)?;
    move_to(vm, args[0], centre + i32::from(offset), millis)
}

fn calibration(vm: &mut Vm, args: &[Value]) -> Res {
    let mut widths =
        [LEAST, MOST, CENTRE, AT_90_DEGREES, AT_FULL_SPEED].map(|at| field(vm, args[0], at) * STEP_MICROS);
    match args.len() {
        1 => return vm.new_tuple(&widths.map(Value::small)),
        4 | 6 => {}
        count => return Err(vm.type_error(format!("calibration expecting 1, 4 or 6 arguments, got {count}"))),
    }
    // The last two move with the centre, unless they are given.
    let shift = vm.to_int(args[3])?.wrapping_sub(widths[2]);
    for (place, width) in widths.iter_mut().enumerate() {
        *width = vm.int_or(args.get(place + 1).copied().unwrap_or_default(), width.wrapping_add(shift))?;
    }
    let this = vm.native_part(args[0]);
    (LEAST..).zip(widths).for_each(|(at, width)| vm.mem.set_word(this, at, (width / STEP_MICROS) as u32));
    Ok(Value::NONE)
}
