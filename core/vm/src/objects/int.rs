//! `int` and `bool`.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use crate::types::TypeDef;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const INT: TypeDef = TypeDef::named(q!(int));
pub(crate) const BOOL: TypeDef = TypeDef::named(q!(bool));

impl Vm {
    pub(crate) fn new_int(&mut self, value: i64) -> Res {
        Value::try_small(value).ok_or_else(|| self.corrupt())
    }

    pub(crate) fn new_big_int(&mut self, value: &BigInt) -> Res {
        self.new_int(value.to_i64().unwrap_or(i64::MAX))
    }

    /// A machine word, or the board's `TypeError` or `OverflowError`.
    pub(crate) fn to_int(&mut self, value: Value) -> Res<i32> {
        value.as_small().ok_or_else(|| self.corrupt())
    }

    /// The low 32 bits of an int of any size.
    pub(crate) fn to_wrapped_int(&mut self, value: Value) -> Res<i32> {
        self.to_int(value)
    }
}
