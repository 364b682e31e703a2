//! `pyb.Timer`. Its counter is the one that `machine.PWM`, the LEDs and the servos use.

use std::io::Write;

use ferrule_machine::{PwmOutput, PwmSlice};

use super::{channel, setting};
use crate::modules::machine::irq::{HANDLER, IS_HARD, PARENT};
use crate::modules::machine::ports::{is_stm32, numbers};
use crate::native::{Args, MANY, Member};
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const ID: u8 = 4;
const MODE: u8 = 5;
const DIVISION: u8 = 6;
/// The objects of its four channels, or nulls.
pub(super) const CHANNELS: std::ops::Range<u8> = 7..11;

const UP: i32 = 0;
const DOWN: i32 = 0x10;
const CENTER: i32 = 0x20;

pub(crate) const TIMER: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    members: &[
        &[
            Member::keywords(q!(init), 1..=MANY, |vm, args| {
                init(vm, vm.native_part(args.positional[0]), args.skip(1))
            }),
            Member::function(q!(deinit), 1..=1, |vm, args| deinit(vm, vm.native_part(args[0]))),
            Member::keywords(q!(channel), 2..=MANY, channel::configure),
            Member::function(q!(counter), 1..=2, counter),
            Member::function(q!(source_freq), 1..=1, |vm, args| vm.new_int(source_hertz(vm, args[0]) as i64)),
            Member::function(q!(freq), 1..=2, frequency),
            Member::function(q!(prescaler), 1..=2, |vm, args| register(vm, args, 0)),
            Member::function(q!(period), 1..=2, |vm, args| register(vm, args, 1)),
            Member::function(q!(callback), 2..=2, |vm, args| {
                let this = vm.native_part(args[0]);
                set_callback(vm, this, args[1])?;
                arm(vm, this, this, 0)
            }),
        ],
        numbers![is_stm32;
            q!(UP) => UP, q!(DOWN) => DOWN, q!(CENTER) => CENTER,
            q!(BRK_OFF) => 0, q!(BRK_LOW) => 1, q!(BRK_HIGH) => 2,
        ],
        channel::CONSTANTS,
    ],
    ..TypeDef::named(q!(Timer))
};

pub(super) fn id_of(vm: &Vm, timer: Value) -> u8 {
    vm.mem.word(vm.native_part(timer), ID) as u8
}

fn source_hertz(vm: &Vm, timer: Value) -> u64 {
    vm.machine.timer_frequency(id_of(vm, timer)).into()
}

/// `work` also gets the channel, which counts from 0.
pub(super) fn with_counter<T>(
    vm: &mut Vm,
    id: u8,
    channel: u8,
    work: impl FnOnce(&mut PwmSlice, usize) -> T,
) -> Res<T> {
    vm.with_hardware(|machine, host| machine.with_pwm(host, PwmOutput { slice: id, channel }, work))
}

fn with_own<T>(vm: &mut Vm, this: Value, work: impl FnOnce(&mut PwmSlice) -> T) -> Res<T> {
    with_counter(vm, id_of(vm, this), 0, |slice, _| work(slice))
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    args.check_count(vm, 1..=MANY)?;
    let id = vm.to_peripheral_id("pyb.Timer", args.positional[0])?;
    let fields = [Value::NONE.0, Value::TRUE.0, id.into(), UP as u32, 1, 0, 0, 0, 0];
    let this = vm.peripheral_object(types::PYB_TIMER, id, &fields)?;
    vm.mem.set_field(this, PARENT, this);
    if args.positional.len() > 1 || !args.keywords.is_empty() {
        init(vm, this, args.skip(1))?;
    }
    Ok(this)
}

/// The divider and the period for a frequency.
fn counts_at(vm: &mut Vm, this: Value, hertz: Value) -> Res<(u64, u64)> {
    let hertz = vm.to_float(hertz)?;
    if hertz <= 0.0 {
        return Err(vm.value_error("must have positive freq"));
    }
    // The firmware takes powers of ten out of a slow rate first, to stay within a word.
    let tens =
        (0..4).map(|power| 10_u64.pow(power)).find(|&tens| hertz * tens as f64 >= 0.9999).unwrap_or(10_000);
    let cycles = (source_hertz(vm, this) as f64 / f64::from(hertz as f32 * tens as f32)) as u64;
    with_own(vm, this, |slice| slice.split(tens, cycles))?.ok_or_else(|| vm.value_error("freq too small"))
}

fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    #[rustfmt::skip]
    let names = [
        q!(freq), q!(callback), q!(hard), q!(prescaler), q!(period), q!(tick_hz), q!(mode), q!(div), q!(deadtime), q!(brk),
    ];
    let [hertz, callback, hard, numbers @ ..] = args.parse(vm, names, 0, 0)?;
    let [prescaler, period, tick_hz, mode, division, dead_time, brake] =
        vm.ints_or(numbers, [-1, -1, 1000, UP, 1, 0, 0])?;
    let (divider, period) = match (hertz.given(), prescaler, period) {
        (Some(hertz), ..) => counts_at(vm, this, hertz)?,
        (None, _, -1) => {
            return Err(vm.type_error("must specify either freq, period, or prescaler and period"));
        }
        (None, -1, _) if period <= 0 || tick_hz <= 0 => return Err(vm.value_error("must have positive freq")),
        (None, -1, _) => {
            let cycles = source_hertz(vm, this) * period as u64 / tick_hz as u64;
            with_own(vm, this, |slice| slice.split(1, cycles))?
                .ok_or_else(|| vm.value_error("period too large"))?
        }
        _ => (u64::from(prescaler as u16) + 1, u64::from(period as u32) + 1),
    };
    if ![UP, DOWN, CENTER].contains(&mode) {
        return Err(vm.value_error(format!("invalid mode ({mode})")));
    }
    if dead_time > 0 || brake != 0 {
        return Err(vm.not_simulated("a timer's dead time and break input"));
    }
    let is_hard = vm.truth_or(hard, true)?;
    vm.mem.set_field(this, IS_HARD, is_hard.into());
    vm.set_fields(
        this,
        &[(MODE, Some(mode)), (DIVISION, Some(if matches!(division, 2 | 4) { division } else { 1 }))],
    );
    callback.given().map(|callback| set_callback(vm, this, callback)).transpose()?;
    with_own(vm, this, |slice| {
        slice.set_counts(divider, period);
        slice.is_centered = mode == CENTER;
        slice.restart();
    })?;
    arm_all(vm, this)
}

fn deinit(vm: &mut Vm, this: Value) -> Res {
    with_own(vm, this, |slice| {
        slice.channels = Default::default();
        slice.stop();
    })?;
    arm_all(vm, this)?;
    vm.mem.set_field(this, HANDLER, Value::NONE);
    CHANNELS.for_each(|field| vm.mem.set_field(this, field, Value::NULL));
    Ok(Value::NONE)
}

/// Of a timer or a channel.
pub(super) fn set_callback(vm: &mut Vm, object: Value, callback: Value) -> Res<()> {
    if callback != Value::NONE && !vm.is_callable(callback)? {
        return Err(vm.value_error("callback must be None or a callable object"));
    }
    vm.mem.set_field(object, HANDLER, callback);
    Ok(())
}

/// Has the callback of the timer, or of a channel of it, called each time that the counter comes to a value.
pub(super) fn arm(vm: &mut Vm, timer: Value, object: Value, value: u64) -> Res {
    vm.stop_alarm(object);
    if vm.mem.field(object, HANDLER) != Value::NONE
        && let Some((due, period)) =
            with_own(vm, timer, |slice| slice.is_running().then(|| slice.next_match(value)))?
    {
        vm.mem.set_field(object, IS_HARD, vm.mem.field(timer, IS_HARD));
        vm.start_alarm(object, due, Some(period))?;
    }
    Ok(Value::NONE)
}

/// After a change of the counter.
fn arm_all(vm: &mut Vm, this: Value) -> Res {
    for field in CHANNELS {
        vm.mem.field(this, field).present().map(|channel| channel::arm(vm, channel)).transpose()?;
    }
    arm(vm, this, this, 0)
}

fn counter(vm: &mut Vm, args: &[Value]) -> Res {
    let (this, given) = (vm.native_part(args[0]), setting(vm, args)?);
    let mode = vm.mem.word(this, MODE) as i32;
    if mode == CENTER {
        return Err(vm.not_simulated("the counter of a timer in CENTER mode"));
    }
    let count = with_own(vm, this, |slice| {
        let last = slice.counts().1 - 1;
        let turned = |count: u64| if mode == DOWN { last.saturating_sub(count) } else { count };
        given.into_iter().for_each(|count| slice.set_count(turned((count as u32).into())));
        turned(slice.count())
    })?;
    if given.is_some() { arm_all(vm, this) } else { vm.new_int(count as i64) }
}

/// An int if it is whole.
fn frequency(vm: &mut Vm, args: &[Value]) -> Res {
    let this = vm.native_part(args[0]);
    if let Some(&hertz) = args.get(1) {
        let (divider, period) = counts_at(vm, this, hertz)?;
        with_own(vm, this, |slice| slice.set_counts(divider, period))?;
        return arm_all(vm, this);
    }
    let ((divider, period), source) = (with_own(vm, this, |slice| slice.counts())?, source_hertz(vm, this));
    match source % (divider * period) {
        0 => vm.new_int((source / divider / period) as i64),
        _ => vm.new_float(source as f64 / (divider * period) as f64),
    }
}

/// Reads or sets the divider, which is at place 0, or the period. Each register holds one less.
fn register(vm: &mut Vm, args: &[Value], place: usize) -> Res {
    let (this, given) = (vm.native_part(args[0]), setting(vm, args)?);
    let mut counts = <[u64; 2]>::from(with_own(vm, this, |slice| slice.counts())?);
    let Some(given) = given else { return vm.new_int(counts[place] as i64 - 1) };
    counts[place] = u64::from(given as u32 & [0xffff, u32::MAX][place]) + 1;
    with_own(vm, this, |slice| slice.set_counts(counts[0], counts[1]))?;
    arm_all(vm, this)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let id = id_of(vm, this);
    _ = write!(out, "Timer({id}");
    if let Some((divider, period)) = with_own(vm, this, |slice| slice.is_running().then(|| slice.counts()))? {
        let (hertz, division) = (source_hertz(vm, this) / (divider * period), vm.mem.word(this, DIVISION));
        let mode = ["UP", "DOWN", "CENTER"][(vm.mem.word(this, MODE) / DOWN as u32 % 3) as usize];
        _ = write!(
            out,
            ", freq={hertz}, prescaler={}, period={}, mode={mode}, div={division}",
            divider - 1,
            period - 1
        );
        if matches!(id, 1 | 8) {
            out.extend_from_slice(b", deadtime=0, brk=BRK_OFF");
        }
    }
    out.push(b')');
    Ok(())
}
