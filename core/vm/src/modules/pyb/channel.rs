//! The channels of a `pyb.Timer`: PWM, and outputs and callbacks for when the counter comes to a value.

use std::io::Write;

use ferrule_machine::{Duty, PwmChannel, PwmSlice};

use super::timer::{self, CHANNELS};
use crate::modules::machine::irq::PARENT;
use crate::modules::machine::pin;
use crate::modules::machine::ports::{is_stm32, numbers};
use crate::native::{Args, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// From 0.
const NUMBER: u8 = 4;
const MODE: u8 = 5;

const PWM: i32 = 0;
const PWM_INVERTED: i32 = 1;
const TIMING: i32 = 2;
const TOGGLE: i32 = 5;
const FORCED_ACTIVE: i32 = 6;
const FORCED_INACTIVE: i32 = 7;
#[rustfmt::skip]
const MODE_NAMES: [&str; 12] = [
    "PWM", "PWM_INVERTED", "OC_TIMING", "OC_ACTIVE", "OC_INACTIVE", "OC_TOGGLE",
    "OC_FORCED_ACTIVE", "OC_FORCED_INACTIVE", "IC", "ENC_A", "ENC_B", "ENC_AB",
];
const LOW: i32 = 2;

pub(super) const CONSTANTS: &[Member] = numbers![is_stm32;
    q!(PWM) => PWM, q!(PWM_INVERTED) => PWM_INVERTED,
    q!(OC_TIMING) => TIMING, q!(OC_ACTIVE) => 3, q!(OC_INACTIVE) => 4, q!(OC_TOGGLE) => TOGGLE,
    q!(OC_FORCED_ACTIVE) => FORCED_ACTIVE, q!(OC_FORCED_INACTIVE) => FORCED_INACTIVE,
    q!(IC) => 8, q!(ENC_A) => 9, q!(ENC_B) => 10, q!(ENC_AB) => 11,
    q!(HIGH) => 0, q!(LOW) => LOW, q!(RISING) => 0, q!(FALLING) => 2, q!(BOTH) => 10,
];

/// What a pulse's width is given in.
#[derive(Clone, Copy)]
enum Unit {
    Counts,
    Percent,
    /// So many to a second.
    Time(u64),
}

const MICROS: Unit = Unit::Time(1_000_000);
const NANOS: Unit = Unit::Time(1_000_000_000);

pub(crate) const CHANNEL: TypeDef = TypeDef {
    print: Some(|vm, out, this, _| {
        let (id, number) =
            (timer::id_of(vm, vm.mem.field(this, PARENT)), vm.mem.word(this, NUMBER) as u8 % 4 + 1);
        let mode = MODE_NAMES[vm.mem.word(this, MODE) as usize % MODE_NAMES.len()];
        _ = write!(out, "TimerChannel(timer={id}, channel={number}, mode={mode})");
        Ok(())
    }),
    members: &[&[
        Member::function(q!(callback), 2..=2, |vm, args| {
            timer::set_callback(vm, args[0], args[1])?;
            arm(vm, args[0])
        }),
        Member::function(q!(pulse_width), 1..=2, |vm, args| width(vm, args, Unit::Counts)),
        Member::function(q!(pulse_width_percent), 1..=2, |vm, args| width(vm, args, Unit::Percent)),
        Member::function(q!(pulse_width_us), 1..=2, |vm, args| width(vm, args, MICROS)),
        Member::function(q!(pulse_width_ns), 1..=2, |vm, args| width(vm, args, NANOS)),
        Member::function(q!(capture), 1..=2, |vm, args| width(vm, args, Unit::Counts)),
        Member::function(q!(compare), 1..=2, |vm, args| width(vm, args, Unit::Counts)),
    ]],
    ..TypeDef::named(q!(TimerChannel))
};

fn with_counter<T>(vm: &mut Vm, this: Value, work: impl FnOnce(&mut PwmSlice, usize) -> T) -> Res<T> {
    let id = timer::id_of(vm, vm.mem.field(this, PARENT));
    timer::with_counter(vm, id, vm.mem.word(this, NUMBER) as u8, work)
}

pub(super) fn arm(vm: &mut Vm, this: Value) -> Res {
    let compare = with_counter(vm, this, |slice, channel| slice.compare(channel))?;
    timer::arm(vm, vm.mem.field(this, PARENT), this, compare)
}

/// `Timer.channel`. With only a number, it gives the channel as it was last set up.
pub(super) fn configure(vm: &mut Vm, args: Args<'_>) -> Res {
    let (owner, number) = (vm.native_part(args.positional[0]), vm.to_int(args.positional[1])?);
    let Some(field) =
        usize::try_from(number).ok().and_then(|number| CHANNELS.clone().nth(number.checked_sub(1)?))
    else {
        return Err(vm.value_error(format!("invalid channel ({number})")));
    };
    let old = vm.mem.field(owner, field);
    if args.positional.len() == 2 && args.keywords.is_empty() {
        return Ok(old.present().unwrap_or(Value::NONE));
    }
    #[rustfmt::skip]
    let names = [
        q!(mode), q!(callback), q!(pin), q!(polarity), q!(compare),
        q!(pulse_width_percent), q!(pulse_width_us), q!(pulse_width_ns), q!(pulse_width),
    ];
    let [mode, callback, pin, polarity, compare, percent, micros, nanos, counts] =
        args.skip(2).parse(vm, names, 1, 1)?;
    let (mode, is_low) = (vm.to_int(mode)?, vm.int_or(polarity, 0)? == LOW);
    let (inverts, width) = match mode {
        PWM | PWM_INVERTED => {
            let widths = [(percent, Unit::Percent), (micros, MICROS), (nanos, NANOS), (counts, Unit::Counts)];
            (mode == PWM_INVERTED, widths.into_iter().find(|(given, _)| given.given().is_some()))
        }
        TIMING | TOGGLE | FORCED_ACTIVE | FORCED_INACTIVE => {
            (is_low != (mode == FORCED_ACTIVE), compare.present().map(|compare| (compare, Unit::Counts)))
        }
        _ if let Some(name) = MODE_NAMES.get(mode as usize) => {
            return Err(vm.not_simulated(&format!("Timer.{name}")));
        }
        _ => return Err(vm.value_error(format!("invalid mode ({mode})"))),
    };
    let gpio = pin.given().map(|pin| to_timer_pin(vm, pin, timer::id_of(vm, owner))).transpose()?;
    let this = vm.new_object([
        types::PYB_CHANNEL,
        owner,
        Value::NONE,
        Value::TRUE,
        Value(number as u32 - 1),
        Value(mode as u32),
    ])?;
    timer::set_callback(vm, this, callback.present().unwrap_or(Value::NONE))?;
    vm.stop_alarm(old);
    vm.mem.set_field(owner, field, this);
    with_counter(vm, this, |slice, channel| {
        let output = &mut slice.channels[channel];
        *output = PwmChannel::default();
        (output.inverts, output.toggles) = (inverts, mode == TOGGLE);
        output.is_frozen = matches!(mode, TIMING | FORCED_ACTIVE | FORCED_INACTIVE);
    })?;
    let (width, unit) = width.unwrap_or((Value::small(0), Unit::Counts));
    set_width(vm, this, width, unit)?;
    let id = timer::id_of(vm, owner);
    gpio.map(|gpio| vm.with_hardware(|machine, host| machine.connect_pwm(host, gpio, id))).transpose()?;
    Ok(this)
}

fn to_timer_pin(vm: &mut Vm, pin: Value, id: u8) -> Res<u8> {
    if !vm.is_object(pin, types::PIN) {
        return Err(vm.value_error("pin argument needs to be a Pin type"));
    }
    let gpio = pin::to_gpio(vm, pin)?;
    if vm.machine.timer_lines(gpio).all(|line| line.timer != id) {
        return Err(vm.value_error(format!("Pin({}) doesn't have an alt for Timer({id})", vm.pin_text(gpio))));
    }
    Ok(gpio)
}

fn set_width(vm: &mut Vm, this: Value, width: Value, unit: Unit) -> Res {
    let (period, rate) = with_counter(vm, this, |slice, _| (slice.counts().1, slice.count_rate()))?;
    let counts = match unit {
        Unit::Counts => vm.to_int(width)? as u32,
        Unit::Percent => (vm.to_float(width)?.clamp(0.0, 100.0) * period as f64 / 100.0) as u32,
        Unit::Time(per_second) => (u64::from(vm.to_int(width)? as u32) * rate / per_second) as u32,
    };
    with_counter(vm, this, |slice, channel| {
        let was_running = slice.is_running();
        slice.set_duty(channel, Duty::Counts(counts));
        if !was_running {
            slice.stop();
        }
    })?;
    arm(vm, this)
}

fn width(vm: &mut Vm, args: &[Value], unit: Unit) -> Res {
    if let Some(&width) = args.get(1) {
        return set_width(vm, args[0], width, unit);
    }
    let (counts, period, rate) = with_counter(vm, args[0], |slice, channel| {
        (slice.compare(channel), slice.counts().1, slice.count_rate())
    })?;
    match unit {
        Unit::Counts => vm.new_int(counts as i64),
        Unit::Percent => vm.new_float(counts.min(period) as f64 * 100.0 / period as f64),
        Unit::Time(per_second) => vm.new_int((counts * per_second / rate) as i64),
    }
}
