//! `machine.ADC`.

use std::io::Write;
use std::time::Duration;

use ferrule_machine::{FIRST_ANALOG_PIN, Function, TEMPERATURE_CHANNEL};

use super::pin;
use crate::native::{Args, Member};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const CONVERSION_TIME: Duration = Duration::from_micros(2);

pub(crate) const ADC: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<ADC channel={}>", vm.peripheral_id(this));
        Ok(())
    }),
    members: &[&[
        Member::function(q!(read_u16), 1..=1, |vm, args| {
            vm.busy_wait(CONVERSION_TIME)?;
            let channel = vm.peripheral_id(args[0]);
            let raw = vm.with_hardware(|machine, _| machine.read_adc(channel))?;
            Ok(Value::small((raw << 4 | raw >> 8).into()))
        }),
        Member::constant(q!(CORE_TEMP), Value::small(TEMPERATURE_CHANNEL as i32)),
    ]],
    ..TypeDef::named(q!(ADC))
};

/// A channel's number leaves its pin as it is.
fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let source = args.only_positional(vm, 1..=1)?[0];
    if let Some(channel) =
        source.as_small().filter(|number| (0..vm.board.pins.adc_channels.into()).contains(number))
    {
        return vm.new_object([types::ADC, Value(channel as u32)]);
    }
    let gpio = pin::to_any_gpio(vm, source)?;
    if !vm.board.pins.adc.contains(gpio) {
        return Err(vm.value_error("Pin doesn't have ADC capabilities"));
    }
    vm.edit_pin(gpio, |pin| {
        pin.select(Function::Unconnected);
        (pin.pull_up, pin.pull_down) = (false, false);
    })?;
    vm.new_object([types::ADC, Value((gpio - FIRST_ANALOG_PIN).into())])
}
