//! The ESP32's `ledc`: PWM channels, which take their frequency and resolution from shared timers.

use std::time::Duration;

use ferrule_machine::{Duty, PinMode};

use super::events::Alarm;
use super::gpio::esp32::among;
use super::modules::Module;
use crate::vm::{Res, Unwind, Vm};

const CHANNELS: usize = 8;
const TIMERS: usize = 4;
const MAX_BITS: i32 = 20;
const SOURCE_HZ: i64 = 80_000_000;
/// The SDK's error codes.
const FAILED: i32 = -1;
const INVALID_ARGUMENT: i32 = 0x102;
/// A fade changes the duty no more often than this, by larger steps if need be.
const FADE_STEP: Duration = Duration::from_millis(10);

pub(super) const ESP32: &[Module] = &[
    Module {
        path: "ledc",
        functions: &[("newChannel", new_channel)],
        constants: &[
            ("HIGH_SPEED", 0),
            ("LOW_SPEED", 1),
            ("TIMER_0", 0),
            ("TIMER_1", 1),
            ("TIMER_2", 2),
            ("TIMER_10_BIT", 10),
            ("TIMER_11_BIT", 11),
            ("TIMER_12_BIT", 12),
            ("TIMER_13_BIT", 13),
            ("TIMER_14_BIT", 14),
            ("CHANNEL_0", 0),
            ("CHANNEL_1", 1),
            ("CHANNEL_2", 2),
            ("CHANNEL_3", 3),
            ("CHANNEL_4", 4),
            ("CHANNEL_5", 5),
            ("CHANNEL_6", 6),
            ("CHANNEL_7", 7),
            ("TIMER_15_BIT", 15),
            ("TIMER_16_BIT", 16),
            ("TIMER_17_BIT", 17),
            ("TIMER_18_BIT", 18),
            ("TIMER_19_BIT", 19),
            ("TIMER_20_BIT", 20),
            ("IDLE_LOW", 0),
            ("IDLE_HIGH", 1),
            ("FADE_NO_WAIT", 0),
            ("FADE_WAIT_DONE", 1),
            ("FADE_DECREASE", 0),
            ("FADE_INCREASE", 1),
        ],
    },
    Module {
        path: "LedChannel",
        functions: &[
            ("getduty", duty),
            ("setduty", set_duty),
            ("getfreq", frequency),
            ("setfreq", set_frequency),
            ("stop", stop),
            ("fadewithtime", fade_with_time),
            ("fadewithstep", fade_with_step),
        ],
        constants: &[],
    },
];

/// Both lists have the high-speed group, then the low-speed one.
#[derive(Default)]
pub(super) struct Ledc {
    channels: [Channel; 2 * CHANNELS],
    timers: [Timer; 2 * TIMERS],
}

#[derive(Clone, Copy, Default)]
struct Timer {
    hertz: i32,
    bits: i32,
}

#[derive(Clone, Copy, Default)]
struct Channel {
    gpio: u8,
    timer: usize,
    duty: i32,
    inverts: bool,
    is_running: bool,
    fade: Fade,
}

#[derive(Clone, Copy, Default)]
struct Fade {
    duties: [i32; 2],
    start: Duration,
    length: Duration,
}

/// A channel's place in the list.
struct Handle(usize);

impl Timer {
    fn is_possible(self) -> bool {
        self.hertz > 0 && self.bits > 0 && i64::from(self.hertz) << self.bits <= SOURCE_HZ
    }
}

fn this(vm: &mut Vm) -> Res<usize> {
    Ok(vm.userdata_arg::<Handle>(1, "ledc.channel")?.held::<Handle>().0)
}

fn timer_of(vm: &Vm, place: usize) -> Timer {
    vm.firmware.ledc.timers[vm.firmware.ledc.channels[place].timer]
}

fn refusal(vm: &mut Vm, what: &str, code: i32) -> Unwind {
    vm.error(format!("{what} code {code}"))
}

fn emit(vm: &mut Vm, place: usize) {
    let (Channel { gpio, duty, inverts, .. }, Timer { hertz, bits }) =
        (vm.firmware.ledc.channels[place], timer_of(vm, place));
    let Some(output) = vm.machine.pwm_output(gpio) else { return };
    let duty = Duty::Fraction(((i64::from(duty) << 16) >> bits).clamp(0, 1 << 16) as i32);
    vm.firmware.ledc.channels[place].is_running = true;
    vm.hardware(|machine, host| {
        machine.with_pwm(host, output, |slice, channel| {
            if slice.wanted_frequency() != hertz as u32 {
                // Whatever `Timer::is_possible` lets through can be made.
                _ = slice.set_frequency(hertz as u32);
            }
            slice.channels[channel].inverts = inverts;
            slice.set_duty(channel, duty);
        });
        machine.connect_pwm(host, gpio, output.slice);
    });
}

fn set_timer(vm: &mut Vm, index: usize, timer: Timer) {
    vm.firmware.ledc.timers[index] = timer;
    for (place, channel) in vm.firmware.ledc.channels.into_iter().enumerate() {
        if channel.is_running && channel.timer == index {
            emit(vm, place);
        }
    }
}

fn new_channel(vm: &mut Vm) -> Res<usize> {
    let bits = vm.ranged_field(1, "bits", 13, 0..=MAX_BITS)?;
    let hertz = vm.ranged_field(1, "frequency", -1, 1..=40_000_000)?;
    let group = vm.ranged_field(1, "mode", -1, 0..=1)? as usize;
    let timer = group * TIMERS + vm.ranged_field(1, "timer", -1, 0..=TIMERS as i32 - 1)? as usize;
    let place = group * CHANNELS + vm.ranged_field(1, "channel", -1, 0..=CHANNELS as i32 - 1)? as usize;
    let duty = vm.ranged_field(1, "duty", -1, 0..=1 << MAX_BITS)?;
    let number = vm.ranged_field(1, "gpio", -1, 0..=39)?;
    let inverts = vm.field_of(1, "invert")?.is_truthy();
    if !(Timer { hertz, bits }).is_possible() {
        return Err(refusal(
            vm,
            "timer configuration failed",
            if bits == 0 { INVALID_ARGUMENT } else { FAILED },
        ));
    }
    let gpio = among(vm.board.pins.pwm, number);
    let gpio = gpio.ok_or_else(|| refusal(vm, "channel configuration failed", INVALID_ARGUMENT))?;
    end_fade(vm, place);
    vm.firmware.ledc.channels[place] =
        Channel { gpio, timer, duty, inverts, is_running: true, fade: Fade::default() };
    set_timer(vm, timer, Timer { hertz, bits });
    let channel = vm.new_object("LedChannel", Handle(place));
    vm.give(channel)
}

fn duty(vm: &mut Vm) -> Res<usize> {
    let place = this(vm)?;
    vm.give(vm.firmware.ledc.channels[place].duty)
}

fn set_duty(vm: &mut Vm) -> Res<usize> {
    let place = this(vm)?;
    vm.firmware.ledc.channels[place].duty = vm.int_arg(2)?;
    end_fade(vm, place);
    emit(vm, place);
    Ok(0)
}

fn frequency(vm: &mut Vm) -> Res<usize> {
    let place = this(vm)?;
    vm.give(timer_of(vm, place).hertz)
}

fn set_frequency(vm: &mut Vm) -> Res<usize> {
    let place = this(vm)?;
    let timer = Timer { hertz: vm.int_arg(2)?, ..timer_of(vm, place) };
    if !timer.is_possible() {
        return Err(refusal(vm, "set freq failed,", FAILED));
    }
    set_timer(vm, vm.firmware.ledc.channels[place].timer, timer);
    Ok(0)
}

fn stop(vm: &mut Vm) -> Res<usize> {
    let (place, level) = (this(vm)?, vm.int_arg(2)?);
    vm.require(matches!(level, 0 | 1), 1, "Invalid idle level")?;
    end_fade(vm, place);
    let channel = &mut vm.firmware.ledc.channels[place];
    channel.is_running = false;
    let (gpio, high) = (channel.gpio, (level == 1) != channel.inverts);
    vm.edit_pin(gpio, |pin| pin.set_mode(PinMode::Output, Some(high)));
    Ok(0)
}

fn end_fade(vm: &mut Vm, place: usize) {
    vm.cancel_alarms(|alarm| matches!(*alarm, Alarm::Fade(other) if other == place));
}

fn fade_with_time(vm: &mut Vm) -> Res<usize> {
    let (place, target, millis) = (this(vm)?, vm.int_arg(2)?, vm.int_arg(3)?);
    fade(vm, place, target, u64::try_from(millis).ok().map(Duration::from_millis), 4)
}

/// The duty moves by `scale` once in so many periods.
fn fade_with_step(vm: &mut Vm) -> Res<usize> {
    let (place, target, scale, periods) = (this(vm)?, vm.int_arg(2)?, vm.int_arg(3)?, vm.int_arg(4)?);
    let length = [scale, periods].iter().all(|count| (1..=1023).contains(count)).then(|| {
        let steps = target.abs_diff(vm.firmware.ledc.channels[place].duty) / scale as u32;
        Duration::from_secs(u64::from(steps) * periods as u64) / timer_of(vm, place).hertz as u32
    });
    fade(vm, place, target, length, 5)
}

fn fade(
    vm: &mut Vm,
    place: usize,
    target: i32,
    length: Option<Duration>,
    wait_argument: usize,
) -> Res<usize> {
    let waits = vm.int_or(wait_argument, 0)?;
    vm.require(matches!(waits, 0 | 1), wait_argument, "Invalid wait")?;
    let length = length.filter(|_| (0..=1 << timer_of(vm, place).bits).contains(&target));
    let length = length.ok_or_else(|| refusal(vm, "set fade failed,", INVALID_ARGUMENT))?;
    end_fade(vm, place);
    let (start, channel) = (vm.uptime(), &mut vm.firmware.ledc.channels[place]);
    channel.fade = Fade { duties: [channel.duty, target], start, length };
    if waits == 0 {
        return continue_fade(vm, place).map(|()| 0);
    }
    while let Some(pause) = step_fade(vm, place) {
        vm.busy_wait(pause)?;
    }
    Ok(0)
}

/// Gives the time until the next step, unless it is done.
fn step_fade(vm: &mut Vm, place: usize) -> Option<Duration> {
    let Fade { duties: [from, to], start, length } = vm.firmware.ledc.channels[place].fade;
    let left = start.saturating_add(length).saturating_sub(vm.uptime());
    let part_left = if left.is_zero() { 0.0 } else { left.div_duration_f64(length) };
    vm.firmware.ledc.channels[place].duty =
        (f64::from(to) + (f64::from(from) - f64::from(to)) * part_left) as i32;
    emit(vm, place);
    (!left.is_zero()).then(|| left.min(FADE_STEP))
}

pub(super) fn continue_fade(vm: &mut Vm, place: usize) -> Res<()> {
    step_fade(vm, place).map_or(Ok(()), |pause| vm.set_alarm(Alarm::Fade(place), pause, false).map(drop))
}
