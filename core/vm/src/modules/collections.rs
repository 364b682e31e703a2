//! The `collections` module.

use crate::native::{Member, Members};
use crate::objects::named_tuple;
use crate::types;

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!(deque), types::DEQUE),
    Member::function(q!(namedtuple), 2..=2, named_tuple::new_type),
    Member::constant(q!(OrderedDict), types::ORDERED_DICT),
]];
