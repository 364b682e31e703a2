//! `machine.PWM`. Pins that share an output of a slice share its object.

use std::io::Write;

use ferrule_machine::{Duty, Function, PwmSlice, pwm_output};

use super::pin;
use crate::native::{Args, MANY, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const PWM: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, this, _| {
        let (slice, channel) = pwm_output(vm.peripheral_id(this));
        let inverts = u8::from(with_slice(vm, this, |slice, channel| slice.channels[channel].inverts)?);
        _ = write!(out, "<PWM slice={slice} channel={channel} invert={inverts}>");
        Ok(())
    }),
    members: &[&[
        Member::keywords(q!(init), 1..=MANY, |vm, args| init(vm, args.positional[0], args.skip(1))),
        Member::function(q!(deinit), 1..=1, |vm, args| {
            with_slice(vm, args[0], |slice, _| slice.stop()).map(|()| Value::NONE)
        }),
        Member::function(q!(freq), 1..=2, |vm, args| match args.get(1) {
            Some(&hertz) => vm.to_int(hertz).and_then(|hertz| set_frequency(vm, args[0], hertz)),
            None => with_slice(vm, args[0], |slice, _| Value::small(slice.frequency() as i32)),
        }),
        Member::function(q!(duty_u16), 1..=2, |vm, args| {
            duty(vm, args, Duty::Fraction, PwmSlice::duty_fraction)
        }),
        Member::function(q!(duty_ns), 1..=2, |vm, args| duty(vm, args, Duty::Nanos, PwmSlice::duty_nanos)),
    ]],
    ..TypeDef::named(q!(PWM))
};

fn with_slice<T>(vm: &mut Vm, this: Value, work: impl FnOnce(&mut PwmSlice, usize) -> T) -> Res<T> {
    let gpio = vm.peripheral_id(this);
    vm.with_hardware(|machine, host| machine.with_pwm(host, gpio, work))
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    args.check_count(vm, 1..=MANY)?;
    let gpio = pin::to_gpio(vm, args.positional[0])?;
    let (slice, channel) = pwm_output(gpio);
    let this = vm.peripheral_object(types::PWM, (slice * 2 + channel) as u8, &[])?;
    with_slice(vm, this, |slice, channel| {
        (slice.channels[channel].duty, slice.channels[channel].inverts) = (None, false);
    })?;
    init(vm, this, args.skip(1))?;
    vm.give_pin(gpio, Function::Pwm).map(|()| this)
}

fn init(vm: &mut Vm, this: Value, args: Args<'_>) -> Res {
    let given = args.parse(vm, [q!(freq), q!(duty_u16), q!(duty_ns), q!(invert)], 0, 1)?;
    let [hertz, fraction, nanos, inverts] = vm.settings(given)?;
    hertz.map(|hertz| set_frequency(vm, this, hertz)).transpose()?;
    with_slice(vm, this, |slice, channel| {
        if let Some(duty) = nanos.map(Duty::Nanos).or(fraction.map(Duty::Fraction)) {
            slice.set_duty(channel, duty);
        }
        if let Some(inverts) = inverts {
            slice.channels[channel].inverts = inverts != 0;
        }
        slice.start(channel);
        Value::NONE
    })
}

fn set_frequency(vm: &mut Vm, this: Value, hertz: i32) -> Res {
    match with_slice(vm, this, |slice, _| slice.set_frequency(hertz as u32))? {
        true => Ok(Value::NONE),
        false => Err(vm.value_error("freq too small")),
    }
}

fn duty(vm: &mut Vm, args: &[Value], unit: fn(i32) -> Duty, read: fn(&PwmSlice, usize) -> u32) -> Res {
    let duty = args.get(1).map(|&duty| vm.to_int(duty)).transpose()?;
    with_slice(vm, args[0], |slice, channel| match duty {
        Some(duty) => {
            slice.set_duty(channel, unit(duty));
            Value::NONE
        }
        None => Value::small(read(slice, channel) as i32),
    })
}
