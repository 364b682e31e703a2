//! `bit`: operations on signed 32-bit integers. As on the processor, a shift counts modulo 32.

use super::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

pub(super) const COMMON: &[Module] = &[Module {
    path: "bit",
    functions: &[
        ("band", |vm| fold(vm, |left, right| left & right)),
        ("bor", |vm| fold(vm, |left, right| left | right)),
        ("bxor", |vm| fold(vm, |left, right| left ^ right)),
        ("set", |vm| fold(vm, |value, place| value | bit(place))),
        ("clear", |vm| fold(vm, |value, place| value & !bit(place))),
        ("bnot", |vm| unary(vm, |value| !value)),
        ("bit", |vm| unary(vm, bit)),
        ("lshift", |vm| binary(vm, |value, count| value.wrapping_shl(count as u32))),
        ("arshift", |vm| binary(vm, |value, count| value.wrapping_shr(count as u32))),
        ("rshift", |vm| binary(vm, |value, count| (value as u32).wrapping_shr(count as u32) as i32)),
        ("isset", |vm| binary(vm, |value, place| value & bit(place) != 0)),
        ("isclear", |vm| binary(vm, |value, place| value & bit(place) == 0)),
    ],
    constants: &[],
}];

fn bit(place: i32) -> i32 {
    1i32.wrapping_shl(place as u32)
}

fn unary(vm: &mut Vm, operation: impl Fn(i32) -> i32) -> Res<usize> {
    let result = operation(vm.int_arg(1)?);
    vm.give(result)
}

fn binary<T: Into<Value>>(vm: &mut Vm, operation: impl Fn(i32, i32) -> T) -> Res<usize> {
    let result = operation(vm.int_arg(1)?, vm.int_arg(2)?);
    vm.give(result)
}

fn fold(vm: &mut Vm, operation: impl Fn(i32, i32) -> i32) -> Res<usize> {
    let mut result = vm.int_arg(1)?;
    for argument in 2..=vm.args().len() {
        result = operation(result, vm.int_arg(argument)?);
    }
    vm.give(result)
}
