//! The ESP32's `machine.TouchPad`.

use ferrule_machine::Function;

use super::pin;
use crate::native::Member;
use crate::types::{self, TypeDef};
use crate::value::Value;

/// Typical readings of a free pad and of a touched one. The first ESP32's fall, and the S3's rise.
const ESP32_READINGS: [i32; 2] = [600, 80];
const S3_READINGS: [i32; 2] = [25_000, 90_000];

pub(crate) const TOUCH_PAD: TypeDef = TypeDef {
    construct: Some(|vm, _, args| {
        let pin = args.only_positional(vm, 1..=1)?[0];
        let gpio = pin::to_gpio(vm, pin)?;
        if !vm.board.pins.touch.contains(gpio) {
            return Err(vm.value_error("invalid pin for touchpad"));
        }
        vm.give_pin(gpio, Function::Analog)?;
        vm.peripheral_object(types::TOUCH_PAD, gpio, &[])
    }),
    members: &[&[
        Member::function(q!(read), 1..=1, |vm, args| {
            let (gpio, readings) = (
                vm.peripheral_id(args[0]),
                if vm.board.has_any("esp32s3") { S3_READINGS } else { ESP32_READINGS },
            );
            vm.with_hardware(|machine, _| Value::small(readings[usize::from(machine.is_touched(gpio))]))
        }),
        // The threshold is only for `esp32.wake_on_touch`, which says that it is not simulated.
        Member::function(q!(config), 2..=2, |vm, args| vm.to_int(args[1]).map(|_| Value::NONE)),
    ]],
    ..TypeDef::named(q!(TouchPad))
};
