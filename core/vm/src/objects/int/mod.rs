//! `int` and `bool`. An int that fits 31 bits is always a small int.

mod arithmetic;
pub(crate) mod big;
mod bytes;
mod power;

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_numbers::{Int, ParseIntError, float_to_int, parse_int_argument, write_int};
use num_bigint::BigInt;

pub(crate) use self::arithmetic::on_unsigned;
use crate::heap::Span;
use crate::native::Args;
use crate::protocol::{Style, Unary};
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

pub(crate) const INT: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    unary: Some(arithmetic::unary),
    binary: Some(arithmetic::binary),
    divmod: Some(arithmetic::divmod),
    members: &[bytes::METHODS],
    ..TypeDef::named(q!(int))
};

pub(crate) const BOOL: TypeDef = TypeDef {
    construct: Some(|vm, _, args| match args.only_positional(vm, 0..=1)? {
        [value] => vm.begin_truth(*value),
        _ => Ok(Value::FALSE),
    }),
    print: Some(|_, out, this, _| {
        out.extend_from_slice(if this == Value::TRUE { b"True" } else { b"False" });
        Ok(())
    }),
    unary: Some(|vm, op, this| arithmetic::unary(vm, op, bit(this))),
    binary: Some(|vm, op, this, other| match op {
        BinaryOp::In => Ok(Value::NOT_IMPLEMENTED),
        _ => vm.nested(|vm| vm.begin_binary(op, bit(this), other)),
    }),
    divmod: Some(|vm, this, other| vm.nested(|vm| vm.begin_divmod(bit(this), other))),
    ..TypeDef::named(q!(bool))
};

fn bit(truth: Value) -> Value {
    Value::small((truth == Value::TRUE).into())
}

/// A bool as 0 or 1, and any other value as it is.
#[inline]
fn unbool(value: Value) -> Value {
    value.as_bool().map_or(value, |truth| Value::small(truth.into()))
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    match *args.only_positional(vm, 0..=2)? {
        [value] if let Some(number) = vm.float_of(value) => vm.float_to_int(number),
        [value] if let Some(int) = vm.int_of(value)? => Ok(int),
        [value] => match vm.buffer_of(value) {
            Some(buffer) => parse(vm, buffer.span, 10),
            None => Err(vm.not_convertible(value, "int")),
        },
        [text, base] => {
            let (text, base) = (vm.to_text(text)?, vm.to_int(base)?);
            parse(vm, text, base)
        }
        _ => Ok(Value::small(0)),
    }
}

fn parse(vm: &mut Vm, text: Span, base: i32) -> Res {
    match parse_int_argument(vm.mem.bytes(text), base.into()) {
        Ok(Int::Small(number)) => vm.new_int(number),
        // The board sets aside a byte for each character.
        Ok(Int::Big(number)) => vm.store_big(&number, text.len as usize / 2 + 1),
        Err(error @ ParseIntError::Syntax { digits_start, .. }) if vm.has_detailed_errors() => {
            let mut message = format!("{error}: ").into_bytes();
            super::text::print_quoted(&mut message, vm.mem.bytes(text.part(digits_start, usize::MAX)), true);
            Err(vm.value_error(String::from_utf8_lossy(&message).into_owned()))
        }
        Err(error) => Err(vm.value_error(error.to_string())),
    }
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    if let Some(number) = vm.wide_of(this).and_then(|wide| i64::try_from(wide).ok()) {
        write_int(out, number);
        return Ok(());
    }
    let number = vm.load_big(this);
    vm.paced().write(out, &number)
}

impl Vm {
    /// Whether `value` is exactly an int, of any size. A bool is not.
    #[inline]
    pub(crate) fn is_int(&self, value: Value) -> bool {
        value.is_small() || self.is_object(value, types::INT)
    }

    #[inline]
    pub(crate) fn new_int(&mut self, value: i64) -> Res {
        Value::try_small(value).map_or_else(|| self.new_wide_int(value.into()), Ok)
    }

    pub(crate) fn new_big_int(&mut self, value: &BigInt) -> Res {
        match i128::try_from(value) {
            Ok(wide) => self.new_wide_int(wide),
            Err(_) => self.store_big(value, 0),
        }
    }

    /// `int(number)`.
    #[inline]
    pub(crate) fn float_to_int(&mut self, number: f64) -> Res {
        match float_to_int(number).map_err(|error| self.arithmetic_error(error))? {
            Int::Small(int) => self.new_int(int),
            Int::Big(int) => self.new_big_int(&int),
        }
    }

    /// The value of an int of any size, small ones too.
    pub(crate) fn big_int_of(&self, value: Value) -> Option<BigInt> {
        self.is_int(value).then(|| self.load_big(value))
    }

    /// An int as it is, or the int that a bool or an object with `__int__` stands for.
    pub(crate) fn int_of(&mut self, value: Value) -> Res<Option<Value>> {
        if self.is_int(value) {
            return Ok(Some(value));
        }
        match self.try_unary(Unary::Int, value)? {
            Some(int) if !self.is_int(int) => Err(self.bare_error(types::TYPE_ERROR)),
            int => Ok(int),
        }
    }

    /// A machine word, or the board's `TypeError` or `OverflowError`.
    #[inline]
    pub(crate) fn to_int(&mut self, value: Value) -> Res<i32> {
        self.try_to_int(value)?.ok_or_else(|| self.not_convertible(value, "int"))
    }

    /// As [`Vm::to_int`], but `None` for a value of another type.
    #[inline]
    pub(crate) fn try_to_int(&mut self, value: Value) -> Res<Option<i32>> {
        value.as_small().map_or_else(|| self.convert_to_word(value), |number| Ok(Some(number)))
    }

    fn convert_to_word(&mut self, value: Value) -> Res<Option<i32>> {
        let Some(int) = self.int_of(value)? else { return Ok(None) };
        // The board checks the magnitude, so it refuses the least word too.
        match self.wide_of(int).filter(|wide| wide.unsigned_abs() < 1 << 31) {
            Some(word) => Ok(Some(word as i32)),
            None => Err(self.word_overflow()),
        }
    }

    /// The low 32 bits of an int of any size.
    #[inline]
    pub(crate) fn to_wrapped_int(&mut self, value: Value) -> Res<i32> {
        if self.is_object(value, types::INT) { Ok(self.low_bits(value) as i32) } else { self.to_int(value) }
    }

    /// The low 64 bits of an int of any size.
    pub(crate) fn to_wrapped_i64(&mut self, value: Value) -> Res<i64> {
        self.require_int(value).map(|int| self.low_bits(int))
    }

    /// As [`Vm::int_of`], or the board's `TypeError`.
    pub(crate) fn require_int(&mut self, value: Value) -> Res {
        self.int_of(value)?.ok_or_else(|| self.not_convertible(value, "int"))
    }

    #[cold]
    pub(crate) fn word_overflow(&mut self) -> Raised {
        self.error(types::OVERFLOW_ERROR, "overflow converting long int to machine word")
    }
}
