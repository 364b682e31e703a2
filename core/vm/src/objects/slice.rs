//! `slice`: type, start, stop and step.

use crate::types::TypeDef;

pub(crate) const SLICE: TypeDef = TypeDef::named(q!(slice));
