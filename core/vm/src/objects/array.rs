//! `bytearray`: type, typecode with spare room, length and the address of the items.

use crate::types::TypeDef;

pub(crate) const LEN: u8 = 2;
pub(crate) const ITEMS: u8 = 3;

pub(crate) const BYTEARRAY: TypeDef = TypeDef { takes_passing_slice: true, ..TypeDef::named(q!(bytearray)) };
