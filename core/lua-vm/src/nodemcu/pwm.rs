//! The ESP8266's `pwm`: up to six pins at one frequency.

use ferrule_machine::{Duty, PinMode, PwmOutput};

use super::gpio::esp8266::{D0, pin};
use super::modules::Module;
use crate::vm::{Res, Vm};

const CHANNELS: usize = 6;
const FULL_DUTY: i32 = 1023;
const OUT_OF_RANGE: &str = "wrong arg range";

pub(super) const ESP8266: &[Module] = &[Module {
    path: "pwm",
    functions: &[
        ("setup", setup),
        ("start", start),
        ("stop", stop),
        ("close", close),
        ("setclock", set_clock),
        ("getclock", clock),
        ("setduty", set_duty),
        ("getduty", duty),
    ],
    constants: &[],
}];

/// The duty of each GPIO that is set up, which a stopped one keeps.
pub(super) type Duties = std::collections::BTreeMap<u8, i32>;

fn output(vm: &mut Vm, gpio: u8) -> Res<PwmOutput> {
    vm.machine.pwm_output(gpio).ok_or_else(|| vm.not_simulated("PWM on D9 to D12"))
}

fn emit(vm: &mut Vm, gpio: u8, duty: i32) -> Res<()> {
    let output = output(vm, gpio)?;
    vm.hardware(|machine, host| {
        machine.with_pwm(host, output, |slice, channel| slice.set_duty(channel, Duty::TenBit(duty)));
        machine.connect_pwm(host, gpio, output.slice);
    });
    Ok(())
}

/// Gives the frequency, or 0 for a pin that is not set up.
fn tune(vm: &mut Vm, gpio: u8, hertz: Option<i32>) -> Res<usize> {
    if !vm.firmware.duties.contains_key(&gpio) {
        return vm.give(0);
    }
    let output = output(vm, gpio)?;
    let hertz = vm.hardware(|machine, host| {
        machine.with_pwm(host, output, |slice, _| {
            // This chip takes the nearest frequency that it can make.
            _ = hertz.map(|hertz| slice.set_frequency((hertz as u16).into()));
            slice.wanted_frequency()
        })
    });
    vm.give(hertz)
}

fn frequency_argument(vm: &mut Vm) -> Res<i32> {
    Some(vm.int_arg(2)?).filter(|&hertz| hertz > 0).ok_or_else(|| vm.error(OUT_OF_RANGE))
}

fn setup(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, 1, "pwm")?;
    if gpio == D0 {
        return Err(vm.error("no pwm for D0"));
    }
    let (hertz, duty) = (frequency_argument(vm)?, vm.int_arg(3)?);
    if !(0..=FULL_DUTY).contains(&duty) {
        return Err(vm.error(OUT_OF_RANGE));
    }
    if vm.firmware.duties.len() == CHANNELS && !vm.firmware.duties.contains_key(&gpio) {
        return Err(vm.error("too many pwms."));
    }
    emit(vm, gpio, 0)?;
    vm.firmware.duties.insert(gpio, duty);
    tune(vm, gpio, Some(hertz))
}

fn start(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, 1, "pwm")?;
    let duty =
        vm.firmware.duties.get(&gpio).copied().ok_or_else(|| vm.error("Unable to start PWM output"))?;
    emit(vm, gpio, duty).map(|()| 0)
}

fn stop(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, 1, "pwm")?;
    if vm.firmware.duties.contains_key(&gpio) {
        emit(vm, gpio, 0)?;
    }
    Ok(0)
}

pub(super) fn release(vm: &mut Vm, gpio: u8) {
    if vm.firmware.duties.remove(&gpio).is_some() {
        vm.edit_pin(gpio, |pin| pin.set_mode(PinMode::Output, Some(false)));
    }
}

fn close(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, 1, "pwm")?;
    release(vm, gpio);
    Ok(0)
}

fn set_clock(vm: &mut Vm) -> Res<usize> {
    let (gpio, hertz) = (pin(vm, 1, "pwm")?, frequency_argument(vm)?);
    tune(vm, gpio, Some(hertz))
}

fn clock(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, 1, "pwm")?;
    tune(vm, gpio, None)
}

/// It also starts a pin that was stopped. A negative duty wraps around to a full one.
fn set_duty(vm: &mut Vm) -> Res<usize> {
    let (gpio, wanted) = (pin(vm, 1, "pwm")?, vm.int_arg(2)?);
    if wanted > FULL_DUTY {
        return Err(vm.error(OUT_OF_RANGE));
    }
    let wanted = if wanted < 0 { FULL_DUTY } else { wanted };
    if let Some(duty) = vm.firmware.duties.get_mut(&gpio) {
        *duty = wanted;
        emit(vm, gpio, wanted)?;
    }
    duty(vm)
}

fn duty(vm: &mut Vm) -> Res<usize> {
    let gpio = pin(vm, 1, "pwm")?;
    let duty = vm.firmware.duties.get(&gpio).copied().unwrap_or(0);
    vm.give(duty)
}
