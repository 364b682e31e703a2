//! The `math` module.

use std::f64::consts;

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_numbers::{BinaryFunction, UnaryFunction, frexp, modf};

use crate::native::{Args, MANY, Member, Members};
use crate::value::{Res, Value};
use crate::vm::Vm;

macro_rules! unary {
    ($name:expr, $function:ident) => {
        Member::function($name, 1..=1, |vm, args| {
            let x = vm.to_float(args[0])?;
            vm.float_result(UnaryFunction::$function.apply(vm.float, x))
        })
    };
}

macro_rules! binary {
    ($name:expr, $function:ident) => {
        Member::function($name, 2..=2, |vm, args| {
            let (x, y) = (vm.to_float(args[0])?, vm.to_float(args[1])?);
            vm.float_result(BinaryFunction::$function.apply(vm.float, x, y))
        })
    };
}

pub(super) const MEMBERS: Members = &[E_AND_PI, FUNCTIONS];

pub(super) const E_AND_PI: &[Member] = &[
    Member::built(q!(e), |vm| vm.new_float(consts::E)),
    Member::built(q!(pi), |vm| vm.new_float(consts::PI)),
];

const FUNCTIONS: &[Member] = &[
    Member::built(q!(tau), |vm| vm.new_float(consts::TAU)),
    Member::built(q!(inf), |vm| vm.new_float(f64::INFINITY)),
    Member::built(q!(nan), |vm| vm.new_float(f64::NAN)),
    unary!(q!(sqrt), Sqrt),
    binary!(q!(pow), Pow),
    unary!(q!(exp), Exp),
    unary!(q!(expm1), Expm1),
    Member::function(q!(log), 1..=2, log),
    unary!(q!(log2), Log2),
    unary!(q!(log10), Log10),
    unary!(q!(cosh), Cosh),
    unary!(q!(sinh), Sinh),
    unary!(q!(tanh), Tanh),
    unary!(q!(acosh), Acosh),
    unary!(q!(asinh), Asinh),
    unary!(q!(atanh), Atanh),
    unary!(q!(cos), Cos),
    unary!(q!(sin), Sin),
    unary!(q!(tan), Tan),
    unary!(q!(acos), Acos),
    unary!(q!(asin), Asin),
    unary!(q!(atan), Atan),
    binary!(q!(atan2), Atan2),
    Member::function(q!(ceil), 1..=1, |vm, args| to_whole(vm, args[0], f64::ceil)),
    binary!(q!(copysign), Copysign),
    unary!(q!(fabs), Fabs),
    Member::function(q!(floor), 1..=1, |vm, args| to_whole(vm, args[0], f64::floor)),
    binary!(q!(fmod), Fmod),
    Member::function(q!(frexp), 1..=1, |vm, args| {
        let (fraction, exponent) = frexp(vm.to_float(args[0])?);
        let fraction = vm.new_float(fraction)?;
        vm.new_tuple(&[fraction, Value::small(exponent)])
    }),
    Member::function(q!(ldexp), 2..=2, |vm, args| {
        let (x, exponent) = (vm.to_float(args[0])?, vm.to_int(args[1])?);
        vm.new_float(vm.float.ldexp(x, exponent))
    }),
    Member::function(q!(modf), 1..=1, |vm, args| {
        let (fraction, whole) = modf(vm.to_float(args[0])?);
        vm.new_float_pair(fraction, whole)
    }),
    Member::function(q!(isfinite), 1..=1, |vm, args| Ok(vm.to_float(args[0])?.is_finite().into())),
    Member::function(q!(isinf), 1..=1, |vm, args| Ok(vm.to_float(args[0])?.is_infinite().into())),
    Member::function(q!(isnan), 1..=1, |vm, args| Ok(vm.to_float(args[0])?.is_nan().into())),
    Member::keywords(q!(isclose), 2..=MANY, is_close),
    Member::function(q!(trunc), 1..=1, |vm, args| to_whole(vm, args[0], f64::trunc)),
    Member::function(q!(radians), 1..=1, |vm, args| {
        vm.to_float(args[0]).and_then(|degrees| vm.new_float(vm.float.radians(degrees)))
    }),
    Member::function(q!(degrees), 1..=1, |vm, args| {
        vm.to_float(args[0]).and_then(|radians| vm.new_float(vm.float.degrees(radians)))
    }),
    Member::function(q!(factorial), 1..=1, |vm, args| match vm.to_int(args[0])? {
        ..0 => Err(vm.value_error("negative factorial")),
        last => product(vm, 1, last.max(1).into()),
    }),
    unary!(q!(erf), Erf),
    unary!(q!(erfc), Erfc),
    unary!(q!(gamma), Gamma),
    unary!(q!(lgamma), Lgamma),
];

#[inline]
pub(super) fn to_whole(vm: &mut Vm, value: Value, round: impl FnOnce(f64) -> f64) -> Res {
    let x = vm.to_float(value)?;
    vm.float_to_int(round(x))
}

fn log(vm: &mut Vm, args: &[Value]) -> Res {
    let x = vm.to_float(args[0])?;
    let result = match args.get(1) {
        Some(&base) => vm.to_float(base).map(|base| vm.float.log_base(x, base))?,
        None => UnaryFunction::Log.apply(vm.float, x),
    };
    vm.float_result(result)
}

fn is_close(vm: &mut Vm, args: Args<'_>) -> Res {
    let [relative, absolute] = args.skip(2).parse(vm, [q!(rel_tol), q!(abs_tol)], 0, 0)?;
    let (a, b) = (vm.to_float(args.positional[0])?, vm.to_float(args.positional[1])?);
    let relative = relative.present().map_or(Ok(vm.float.round(1e-9)), |given| vm.to_float(given))?;
    let absolute = absolute.present().map_or(Ok(0.0), |given| vm.to_float(given))?;
    vm.float.is_close(a, b, relative, absolute).map(Value::from).map_err(|error| vm.arithmetic_error(error))
}

/// Of `first..=last`, by halves, so that the long multiplications are few.
fn product(vm: &mut Vm, first: i64, last: i64) -> Res {
    if first == last {
        return vm.new_int(first);
    }
    vm.tick()?;
    let middle = first.midpoint(last);
    let result = vm.scoped(|vm| {
        let (low, high) = (product(vm, first, middle)?, product(vm, middle + 1, last)?);
        vm.binary(BinaryOp::Multiply, low, high)
    })?;
    Ok(vm.keep(result))
}
