//! `complex`: its type and two floats of the board's width.

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_numbers::{Complex, FloatWidth, complex_hash, parse_complex, write_complex};

use crate::native::Args;
use crate::protocol::{Attribute, Unary};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const COMPLEX: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, this, _| {
        write_complex(out, parts(vm, this), vm.float);
        Ok(())
    }),
    unary: Some(unary),
    binary: Some(|vm, op, this, other| operate(vm, op, parts(vm, this), other)),
    attribute: Some(attribute),
    ..TypeDef::named(q!(complex))
};

#[inline]
fn parts(vm: &Vm, this: Value) -> Complex {
    let [re, im] = match vm.float {
        FloatWidth::Single => [1, 2].map(|at| f32::from_bits(vm.mem.word(this, at)).into()),
        FloatWidth::Double => [1, 3].map(|at| {
            f64::from_bits(u64::from(vm.mem.word(this, at)) | u64::from(vm.mem.word(this, at + 1)) << 32)
        }),
    };
    Complex::new(re, im)
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let z = match *args.only_positional(vm, 0..=2)? {
        [value] if vm.is_object(value, types::COMPLEX) => return Ok(value),
        [value] if vm.type_of(value) == types::STR => {
            let text = vm.to_text(value)?;
            parse_complex(vm.mem.bytes(text), vm.float).map_err(|error| vm.value_error(error.to_string()))?
        }
        [value] => vm.to_complex(value)?,
        [real, imaginary] => {
            let mut part = |value| match vm.is_object(value, types::COMPLEX) {
                true => Ok(parts(vm, value)),
                false => vm.to_float(value).map(Complex::from),
            };
            let (a, b) = (part(real)?, part(imaginary)?);
            Complex::new(a.re - b.im, a.im + b.re)
        }
        _ => 0.0.into(),
    };
    vm.new_complex(z.re, z.im)
}

fn unary(vm: &mut Vm, op: Unary, this: Value) -> Res {
    let z = parts(vm, this);
    match op {
        Unary::Bool => Ok((z != 0.0.into()).into()),
        Unary::Hash => Ok(Value::small(complex_hash(z))),
        Unary::Positive => Ok(this),
        Unary::Negative => vm.new_complex(-z.re, -z.im),
        Unary::Abs => vm.new_float(vm.float.complex_abs(z)),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

pub(super) fn operate(vm: &mut Vm, op: BinaryOp, a: Complex, other: Value) -> Res {
    let Some(b) = vm.try_to_complex(other)? else { return Ok(Value::NOT_IMPLEMENTED) };
    let result = match op {
        BinaryOp::Add => Ok(vm.float.complex_add(a, b)),
        BinaryOp::Subtract => Ok(vm.float.complex_sub(a, b)),
        BinaryOp::Multiply => Ok(vm.float.complex_mul(a, b)),
        BinaryOp::TrueDivide => vm.float.complex_div(a, b),
        BinaryOp::Power => vm.float.complex_pow(a, b),
        BinaryOp::FloorDivide => return Err(vm.type_error("can't truncate-divide a complex number")),
        BinaryOp::Equal => return Ok((a == b).into()),
        _ => return Ok(Value::NOT_IMPLEMENTED),
    };
    let z = result.map_err(|error| vm.arithmetic_error(error))?;
    vm.new_complex(z.re, z.im)
}

fn attribute(vm: &mut Vm, this: Value, name: Qstr) -> Res<Option<Attribute>> {
    let part = match name {
        q!(real) => parts(vm, this).re,
        q!(imag) => parts(vm, this).im,
        _ => return Ok(None),
    };
    Ok(Some(vm.new_float(part)?.into()))
}

impl Vm {
    /// Rounds to the board's width.
    pub(crate) fn new_complex(&mut self, real: f64, imaginary: f64) -> Res {
        let parts = [real, imaginary].map(|part| self.float.round(part));
        match self.float {
            FloatWidth::Single => {
                let [re, im] = parts.map(|part| Value((part as f32).to_bits()));
                self.new_object([types::COMPLEX, re, im])
            }
            FloatWidth::Double => {
                let [re, im] = parts.map(|part| [0, 32].map(|shift| Value((part.to_bits() >> shift) as u32)));
                self.new_object([types::COMPLEX, re[0], re[1], im[0], im[1]])
            }
        }
    }

    /// Any number, or an object with `__complex__` or `__float__`; else the board's `TypeError`.
    pub(crate) fn to_complex(&mut self, value: Value) -> Res<Complex> {
        self.try_to_complex(value)?.ok_or_else(|| self.not_convertible(value, "complex"))
    }

    #[inline]
    fn try_to_complex(&mut self, value: Value) -> Res<Option<Complex>> {
        if self.is_object(value, types::COMPLEX) {
            return Ok(Some(parts(self, value)));
        }
        if let Some(real) = self.try_to_float(value)? {
            return Ok(Some(real.into()));
        }
        let converted = self.try_unary(Unary::Complex, value)?;
        Ok(converted.filter(|&z| self.is_object(z, types::COMPLEX)).map(|z| parts(self, z)))
    }
}
