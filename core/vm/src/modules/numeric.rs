//! The built-in functions `pow` and `round`.

use ferrule_compiler::bytecode::BinaryOp;

use super::math::to_whole;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) fn pow(vm: &mut Vm, args: &[Value]) -> Res {
    match args.get(2).and_then(|modulus| modulus.given()) {
        Some(modulus) => vm.modular_power([args[0], args[1], modulus]),
        None => vm.begin_binary(BinaryOp::Power, args[0], args[1]),
    }
}

pub(super) fn round(vm: &mut Vm, args: &[Value]) -> Res {
    match (vm.is_int(args[0]), args.get(1)) {
        (true, None) => Ok(args[0]),
        (true, Some(&digits)) => match vm.to_int(digits)? {
            0.. => Ok(args[0]),
            digits => round_int(vm, args[0], -i64::from(digits)),
        },
        (false, None) => to_whole(vm, args[0], f64::round_ties_even),
        (false, Some(&digits)) => {
            let (x, digits) = (vm.to_float(args[0])?, vm.to_int(digits)?);
            vm.new_float(vm.float.round_to_digits(x, digits.into()))
        }
    }
}

/// To a multiple of `10 ** places`. Halves go to the even one.
fn round_int(vm: &mut Vm, int: Value, places: i64) -> Res {
    let (one, places) = (Value::small(1), vm.new_int(places)?);
    let unit = vm.binary(BinaryOp::Power, Value::small(10), places)?;
    let half = vm.binary(BinaryOp::Rshift, unit, one)?;
    let mut units = vm.binary(BinaryOp::FloorDivide, int, unit)?;
    let rest = vm.binary(BinaryOp::Modulo, int, unit)?;
    let order = vm.compare_ints(rest, half);
    if order.is_gt() || order.is_eq() && vm.to_wrapped_int(units)? & 1 == 1 {
        units = vm.binary(BinaryOp::Add, units, one)?;
    }
    vm.binary(BinaryOp::Multiply, units, unit)
}
