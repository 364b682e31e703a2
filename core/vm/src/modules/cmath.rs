//! The `cmath` module.

use ferrule_numbers::{Complex, FloatWidth};

use super::math;
use crate::native::{Member, Members};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[math::E_AND_PI, FUNCTIONS];

const FUNCTIONS: &[Member] = &[
    Member::function(q!(phase), 1..=1, |vm, args| {
        vm.to_complex(args[0]).and_then(|z| vm.new_float(vm.float.complex_phase(z)))
    }),
    Member::function(q!(polar), 1..=1, |vm, args| {
        let z = vm.to_complex(args[0])?;
        vm.new_float_pair(vm.float.complex_abs(z), vm.float.complex_phase(z))
    }),
    Member::function(q!(rect), 2..=2, |vm, args| {
        let (length, angle) = (vm.to_float(args[0])?, vm.to_float(args[1])?);
        let z = vm.float.complex_rect(length, angle);
        vm.new_complex(z.re, z.im)
    }),
    Member::function(q!(exp), 1..=1, |vm, args| apply(vm, args[0], FloatWidth::complex_exp)),
    Member::function(q!(log), 1..=1, |vm, args| apply(vm, args[0], FloatWidth::complex_log)),
    Member::function(q!(log10), 1..=1, |vm, args| apply(vm, args[0], FloatWidth::complex_log10)),
    Member::function(q!(sqrt), 1..=1, |vm, args| apply(vm, args[0], FloatWidth::complex_sqrt)),
    Member::function(q!(cos), 1..=1, |vm, args| apply(vm, args[0], FloatWidth::complex_cos)),
    Member::function(q!(sin), 1..=1, |vm, args| apply(vm, args[0], FloatWidth::complex_sin)),
];

fn apply(vm: &mut Vm, value: Value, function: fn(FloatWidth, Complex) -> Complex) -> Res {
    let z = vm.to_complex(value).map(|z| function(vm.float, z))?;
    vm.new_complex(z.re, z.im)
}
