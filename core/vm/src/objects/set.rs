//! `set`.

use super::table::Keys;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const SET: TypeDef = TypeDef::named(q!(set));

impl Vm {
    /// What a set display makes.
    pub(crate) fn new_set(&mut self, values: &[Value]) -> Res {
        let set = Keys::new(self, types::SET, values.len())?;
        values.iter().try_for_each(|&value| set.insert(self, value).map(drop))?;
        Ok(set.0)
    }
}
