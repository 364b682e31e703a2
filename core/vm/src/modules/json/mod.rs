//! The `json` module. Like the board's, it writes `repr` for what JSON has no form for, and reads
//! commas and colons as white space.

mod read;
mod write;

use crate::native::{MANY, Member, Members};

pub(super) const MEMBERS: Members = &[&[
    Member::keywords(q!(dump), 2..=MANY, write::dump),
    Member::keywords(q!(dumps), 1..=MANY, write::dumps),
    Member::function(q!(load), 1..=1, read::load),
    Member::function(q!(loads), 1..=1, read::loads),
]];
