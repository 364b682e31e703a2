//! The `array` module.

use crate::native::{Member, Members};
use crate::types;

pub(super) const MEMBERS: Members = &[&[Member::constant(q!(array), types::ARRAY)]];
