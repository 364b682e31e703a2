//! `float` and `complex`. A float is one block: its type, a spare word and an `f64` rounded to the board's width.

use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const FLOAT: TypeDef = TypeDef::named(q!(float));
pub(crate) const COMPLEX: TypeDef = TypeDef::named(q!(complex));

impl Vm {
    /// Rounds to the board's width.
    #[inline]
    pub(crate) fn new_float(&mut self, number: f64) -> Res {
        let float = self.new_object([types::FLOAT, Value::NULL, Value::NULL, Value::NULL])?;
        self.mem.set_double(float, self.float.round(number));
        Ok(float)
    }

    pub(crate) fn new_complex(&mut self, _real: f64, _imaginary: f64) -> Res {
        Err(self.corrupt())
    }

    pub(crate) fn to_float(&mut self, value: Value) -> Res<f64> {
        Ok(self.mem.double(value))
    }
}
