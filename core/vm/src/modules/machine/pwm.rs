//! `machine.PWM`. On the Pico and the pyboard, pins that share an output of a counter share its object.

use std::io::Write;

use ferrule_boards::Port;
use ferrule_machine::{Duty, PwmChannel, PwmFault, PwmOutput, PwmShortage, PwmSlice};

use super::peripheral::FIRST_FIELD;
use super::pin;
use super::ports::{ESP_FAIL, ESP_INVALID_ARGUMENT, is_esp, is_esp32, is_esp8266};
use crate::native::{Args, MANY, Member};
use crate::protocol::Style;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

// On the ESPs, an object's id is its pin.
const SLICE: u8 = FIRST_FIELD;
const CHANNEL: u8 = SLICE + 1;

const ESP32_MAX_HERTZ: i32 = 40_000_000;
const ESP32_HERTZ: i32 = 5000;
const ESP8266_HERTZ: i32 = 500;
const HALF: Duty = Duty::Fraction(1 << 15);

pub(crate) const PWM: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    members: &[&[
        Member::keywords(q!(init), 1..=MANY, |vm, args| init(vm, args.positional[0], args.skip(1))),
        Member::function(q!(deinit), 1..=1, |vm, args| deinit(vm, args[0])),
        Member::function(q!(freq), 1..=2, |vm, args| {
            check_active(vm, args[0])?;
            match args.get(1) {
                Some(&hertz) => vm.to_int(hertz).and_then(|hertz| set_frequency(vm, args[0], hertz)),
                None => with_slice(vm, args[0], |slice, _| Value::small(slice.frequency() as i32)),
            }
        }),
        Member::function(q!(duty), 1..=2, |vm, args| duty(vm, args, Duty::TenBit, PwmSlice::duty_ten_bit))
            .only_on(is_esp),
        Member::function(q!(duty_u16), 1..=2, |vm, args| {
            duty(vm, args, Duty::Fraction, PwmSlice::duty_fraction)
        }),
        Member::function(q!(duty_ns), 1..=2, |vm, args| duty(vm, args, Duty::Nanos, PwmSlice::duty_nanos)),
    ]],
    ..TypeDef::named(q!(PWM))
};

fn output_of(vm: &Vm, this: Value) -> PwmOutput {
    let [slice, channel] = [SLICE, CHANNEL].map(|field| vm.mem.word(vm.native_part(this), field) as u8);
    PwmOutput { slice, channel }
}

fn with_slice<T>(vm: &mut Vm, this: Value, work: impl FnOnce(&mut PwmSlice, usize) -> T) -> Res<T> {
    let output = output_of(vm, this);
    vm.with_hardware(|machine, host| machine.with_pwm(host, output, work))
}

fn connect(vm: &mut Vm, this: Value, gpio: u8) -> Res<()> {
    let slice = output_of(vm, this).slice;
    vm.with_hardware(|machine, host| machine.connect_pwm(host, gpio, slice))
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    args.check_count(vm, 1..=if is_esp32(vm.board) { 2 } else { MANY })?;
    let gpio = pin::to_gpio(vm, args.positional[0])?;
    let Some(PwmOutput { slice, channel }) = vm.machine.pwm_output(gpio) else {
        return Err(match vm.board.port {
            Port::Esp32 => vm.esp_error(ESP_INVALID_ARGUMENT),
            Port::Esp8266 => vm.value_error(format!("PWM not supported on pin {gpio}")),
            _ => vm.value_error(format!("Pin({}) doesn't have PWM capabilities", vm.pin_text(gpio))),
        });
    };
    let this = if is_esp(vm.board) {
        vm.new_object([types::PWM, Value(gpio.into()), Value(slice.into()), Value(channel.into())])?
    } else {
        vm.peripheral_object(types::PWM, slice * 4 + channel, &[slice.into(), channel.into()])?
    };
    if vm.board.pick([true, true, false, args.positional.len() > 1 || !args.keywords.is_empty()]) {
        with_slice(vm, this, |slice, channel| {
            (slice.channels[channel].duty, slice.channels[channel].inverts) = (None, false);
        })?;
    }
    init(vm, this, args.skip(1))?;
    connect(vm, this, gpio).map(|()| this)
}

fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let only_esp32 = [q!(duty), q!(lightsleep)];
    vm.refuse_keywords(args, [&only_esp32, &[], &[q!(invert), q!(lightsleep)], &only_esp32])?;
    let names = [q!(freq), q!(duty), q!(duty_u16), q!(duty_ns), q!(invert), q!(lightsleep)];
    // A simulated output goes on through a light sleep anyway.
    let [given @ .., _] = args.parse(vm, names, 0, if is_esp8266(vm.board) { 4 } else { 1 })?;
    let [mut hertz, ten_bit, mut fraction, nanos, inverts] = vm.settings(given)?;
    let mut ten_bit = ten_bit.map(Duty::TenBit);
    if is_esp8266(vm.board) {
        // Here alone, the firmware scales it to 1000 rather than to 1024.
        ten_bit =
            fraction.take().map(|part| Duty::TenBit((i64::from(part) * 1000 / 0xffff) as i32)).or(ten_bit);
    }
    let mut duty = nanos.map(Duty::Nanos).or(fraction.map(Duty::Fraction)).or(ten_bit);
    if is_esp(vm.board) {
        duty.map(|duty| check_duty(vm, this, duty)).transpose()?;
        let (is_running, old_duty) =
            with_slice(vm, this, |slice, channel| (slice.is_running(), slice.channels[channel].duty))?;
        let (usual_hertz, usual_duty) =
            if is_esp32(vm.board) { (ESP32_HERTZ, HALF) } else { (ESP8266_HERTZ, Duty::TenBit(0)) };
        (hertz, duty) =
            (hertz.or((!is_running).then_some(usual_hertz)), duty.or(old_duty).or(Some(usual_duty)));
    }
    hertz.map(|hertz| set_frequency(vm, this, hertz)).transpose()?;
    with_slice(vm, this, |slice, channel| {
        duty.into_iter().for_each(|duty| slice.set_duty(channel, duty));
        if let Some(inverts) = inverts {
            slice.channels[channel].inverts = inverts != 0;
        }
        slice.start(channel);
    })?;
    if is_esp(vm.board) {
        connect(vm, this, vm.peripheral_id(this))?;
    }
    Ok(Value::NONE)
}

/// The Pico's outputs stay as they are at that moment, and the others' go low.
fn deinit(vm: &mut Vm, this: Value) -> Res {
    let port = vm.board.port;
    with_slice(vm, this, |slice, channel| {
        if port != Port::Rp2 {
            slice.channels[channel] = PwmChannel::default();
        }
        if matches!(port, Port::Rp2 | Port::Esp32) {
            slice.stop();
        }
        Value::NONE
    })
}

fn check_active(vm: &mut Vm, this: Value) -> Res<()> {
    if is_esp32(vm.board) && !with_slice(vm, this, |slice, _| slice.is_running())? {
        return Err(vm.error(types::RUNTIME_ERROR, "PWM is inactive"));
    }
    Ok(())
}

fn set_frequency(vm: &mut Vm, this: Value, hertz: i32) -> Res {
    if is_esp32(vm.board) && !(1..=ESP32_MAX_HERTZ).contains(&hertz) {
        return Err(vm.value_error("frequency must be from 1Hz to 40MHz"));
    }
    if let Some(shortage) = vm.machine.pwm_shortage(output_of(vm, this), hertz as u32) {
        let message = match shortage {
            PwmShortage::Channels(count) => format!("out of PWM channels:{count}"),
            PwmShortage::Timers(count) => format!("out of PWM timers:{count}"),
        };
        return Err(vm.error(types::RUNTIME_ERROR, message));
    }
    let hertz = vm.board.pick([hertz, hertz, hertz & 0xffff, hertz.max(0)]) as u32;
    match with_slice(vm, this, |slice, _| slice.set_frequency(hertz))? {
        Ok(()) => Ok(Value::NONE),
        Err(_) if is_esp32(vm.board) => Err(vm.esp_error(ESP_FAIL)),
        Err(PwmFault::TooSlow) => Err(vm.value_error("freq too small")),
        Err(PwmFault::TooFast) => Err(vm.value_error("freq too large")),
    }
}

/// Only the ESP32 refuses one. The others take the nearest.
fn check_duty(vm: &mut Vm, this: Value, duty: Duty) -> Res<()> {
    let message = match duty {
        _ if !is_esp32(vm.board) => return Ok(()),
        Duty::TenBit(..0 | 1024..) => "duty must be from 0 to 1023".to_owned(),
        Duty::Fraction(..0 | 65536..) => "duty_u16 must be from 0 to 65536".to_owned(),
        Duty::Nanos(nanos) => {
            check_active(vm, this)?;
            let hertz = with_slice(vm, this, |slice, _| slice.wanted_frequency().max(1) as i32)?;
            match (1_000_000_000 + hertz / 2) / hertz {
                period if (0..=period).contains(&nanos) => return Ok(()),
                period => format!("duty_ns must be from 0 to {period} ns"),
            }
        }
        _ => return Ok(()),
    };
    Err(vm.value_error(message))
}

fn duty(vm: &mut Vm, args: &[Value], unit: fn(i32) -> Duty, read: fn(&PwmSlice, usize) -> u32) -> Res {
    let duty = args.get(1).map(|&duty| vm.to_int(duty).map(unit)).transpose()?;
    duty.map(|duty| check_duty(vm, args[0], duty)).transpose()?;
    check_active(vm, args[0])?;
    with_slice(vm, args[0], |slice, channel| match duty {
        Some(duty) => {
            slice.set_duty(channel, duty);
            Value::NONE
        }
        None => Value::small(read(slice, channel) as i32),
    })
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let (port, gpio, id) = (vm.board.port, vm.peripheral_id(this), output_of(vm, this).slice);
    with_slice(vm, this, |slice, channel| {
        let (PwmChannel { duty, inverts, .. }, hertz) = (slice.channels[channel], slice.frequency());
        let settings = duty.map(|duty| match duty {
            Duty::Fraction(_) if port == Port::Esp32 => format!("duty_u16={}", slice.duty_fraction(channel)),
            Duty::Nanos(_) if port == Port::Esp32 => format!("duty_ns={}", slice.duty_nanos(channel)),
            _ => format!("duty={}", slice.duty_ten_bit(channel)),
        });
        let settings = settings.map(|duty| format!(", freq={hertz}, {duty}")).unwrap_or_default();
        _ = match port {
            Port::Esp32 => {
                write!(out, "PWM(Pin({gpio}){settings}{})", if inverts { ", invert=True" } else { "" })
            }
            Port::Esp8266 => write!(out, "PWM({gpio}{settings})"),
            Port::Stm32 => write!(out, "<PWM TIM{id}_CH{}>", channel + 1),
            Port::Rp2 | Port::Unix => {
                write!(out, "<PWM slice={id} channel={channel} invert={}>", u8::from(inverts))
            }
        };
    })
}
