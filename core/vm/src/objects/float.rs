//! `float`: one block, of its type, a spare word and an `f64` rounded to the board's width.

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_numbers::{ArithmeticError, Number, float_hash, parse_float, write_float};

use super::complex;
use crate::native::Args;
use crate::protocol::{Unary, holds};
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

pub(crate) const FLOAT: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(|vm, out, this, _| {
        write_float(out, vm.mem.double(this), vm.float);
        Ok(())
    }),
    unary: Some(unary),
    binary: Some(|vm, op, this, other| operate(vm, op, vm.mem.double(this), other)),
    divmod: Some(|vm, this, other| divmod(vm, vm.mem.double(this), other)),
    ..TypeDef::named(q!(float))
};

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let number = match *args.only_positional(vm, 0..=1)? {
        [value] if vm.is_object(value, types::FLOAT) => return Ok(value),
        [value] if let Some(text) = vm.buffer_of(value) => parse_float(vm.mem.bytes(text.span), vm.float)
            .map_err(|error| vm.value_error(error.to_string()))?,
        [value] => vm.to_float(value)?,
        _ => 0.0,
    };
    vm.new_float(number)
}

fn unary(vm: &mut Vm, op: Unary, this: Value) -> Res {
    let number = vm.mem.double(this);
    match op {
        Unary::Bool => Ok((number != 0.0).into()),
        Unary::Hash => Ok(Value::small(float_hash(number))),
        Unary::Positive => Ok(this),
        Unary::Abs if number.is_sign_positive() => Ok(this),
        Unary::Negative | Unary::Abs => vm.new_float(-number),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

pub(super) fn operate(vm: &mut Vm, op: BinaryOp, x: f64, other: Value) -> Res {
    if vm.is_object(other, types::COMPLEX) {
        return complex::operate(vm, op, x.into(), other);
    }
    let Some(y) = vm.try_to_float(other)? else { return Ok(Value::NOT_IMPLEMENTED) };
    let result = match op {
        BinaryOp::Add => Ok(x + y),
        BinaryOp::Subtract => Ok(x - y),
        BinaryOp::Multiply => Ok(x * y),
        BinaryOp::TrueDivide => vm.float.div(x, y),
        BinaryOp::FloorDivide => vm.float.floor_div(x, y),
        BinaryOp::Modulo => vm.float.modulo(x, y),
        BinaryOp::Power => match vm.float.pow(x, y) {
            Ok(Number::Complex(z)) => return vm.new_complex(z.re, z.im),
            Ok(Number::Float(power)) => Ok(power),
            Err(error) => Err(error),
        },
        _ => return Ok(holds(op, x.partial_cmp(&y))),
    };
    vm.float_result(result)
}

pub(super) fn divmod(vm: &mut Vm, x: f64, other: Value) -> Res {
    let Some(y) = vm.try_to_float(other)? else { return Ok(Value::NOT_IMPLEMENTED) };
    let (quotient, rest) = vm.float.divmod(x, y).map_err(|error| vm.arithmetic_error(error))?;
    vm.new_float_pair(quotient, rest)
}

impl Vm {
    /// Rounds to the board's width.
    #[inline]
    pub(crate) fn new_float(&mut self, number: f64) -> Res {
        let float = self.new_object([types::FLOAT, Value::NULL, Value::NULL, Value::NULL])?;
        self.mem.set_double(float, self.float.round(number));
        Ok(float)
    }

    pub(crate) fn new_float_pair(&mut self, first: f64, second: f64) -> Res {
        let pair = [self.new_float(first)?, self.new_float(second)?];
        self.new_tuple(&pair)
    }

    /// The float, or the board's exception.
    #[inline]
    pub(crate) fn float_result(&mut self, result: Result<f64, ArithmeticError>) -> Res {
        let number = result.map_err(|error| self.arithmetic_error(error))?;
        self.new_float(number)
    }

    /// The number in a value that is exactly a float.
    #[inline]
    pub(crate) fn float_of(&self, value: Value) -> Option<f64> {
        self.is_object(value, types::FLOAT).then(|| self.mem.double(value))
    }

    /// A float, an int, a bool or an object with `__float__`; else the board's `TypeError`.
    #[inline]
    pub(crate) fn to_float(&mut self, value: Value) -> Res<f64> {
        self.try_to_float(value)?.ok_or_else(|| self.not_convertible(value, "float"))
    }

    /// As [`Vm::to_float`], but `None` for a value of another type.
    #[inline]
    pub(crate) fn try_to_float(&mut self, value: Value) -> Res<Option<f64>> {
        match (self.float_of(value), value.as_small()) {
            (None, None) => self.convert_to_float(value),
            (float, int) => Ok(float.or(int.map(|int| self.float.int_to_float(int.into())))),
        }
    }

    fn convert_to_float(&mut self, value: Value) -> Res<Option<f64>> {
        Ok(match value.as_bool() {
            Some(truth) => Some(truth.into()),
            None if self.is_int(value) => Some(self.int_to_float(value)),
            None => self.try_unary(Unary::Float, value)?.and_then(|float| self.float_of(float)),
        })
    }

    #[cold]
    pub(super) fn not_convertible(&mut self, value: Value, to: &str) -> Raised {
        self.type_error(format!("can't convert {} to {to}", self.type_name(value)))
    }

    #[cold]
    pub(crate) fn arithmetic_error(&mut self, error: ArithmeticError) -> Raised {
        let class = match error {
            ArithmeticError::InfinityToInt => types::OVERFLOW_ERROR,
            ArithmeticError::NanToInt | ArithmeticError::Domain => types::VALUE_ERROR,
            ArithmeticError::DivideByZero
            | ArithmeticError::ComplexDivideByZero
            | ArithmeticError::ZeroToComplexPower => types::ZERO_DIVISION_ERROR,
        };
        self.error(class, error.text())
    }
}
