//! `range`.

use crate::types::TypeDef;

/// The next number, the stop and the step, each a plain `i32`. The interpreter steps it directly too.
pub(crate) const ITERATOR: TypeDef = TypeDef::named(q!(iterator));
