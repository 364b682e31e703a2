//! `dict` and `OrderedDict`.

use super::table::Map;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const DICT: TypeDef = TypeDef::named(q!(dict));
pub(crate) const ORDERED_DICT: TypeDef = TypeDef { base: types::DICT, ..TypeDef::named(q!(OrderedDict)) };

impl Vm {
    pub(crate) fn new_dict(&mut self, capacity: usize) -> Res {
        Ok(Map::new(self, types::DICT, capacity)?.0)
    }

    pub(crate) fn is_dict(&self, value: Value) -> bool {
        matches!(self.type_of(value), types::DICT | types::ORDERED_DICT)
    }
}
