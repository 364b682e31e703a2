//! The `builtins` module.

use ferrule_machine::Stream;

use crate::import;
use crate::native::{MANY, Member, Members};
use crate::objects::class;
use crate::protocol::Style;
use crate::value::Value;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(__build_class__), 2..=MANY, class::build),
    Member::function(q!(__import__), 1..=5, import::import),
    Member::function(q!(compile), 3..=6, import::compile),
    Member::function(q!(eval), 1..=3, import::eval),
    Member::function(q!(exec), 1..=3, import::exec),
    Member::function(q!(execfile), 1..=3, import::execfile),
    Member::function(q!(print), 0..=MANY, |vm, args| {
        let mut out = Vec::new();
        args.iter().try_for_each(|&value| vm.print(&mut out, value, Style::Str))?;
        vm.host.write(Stream::Stdout, &out);
        Ok(Value::NONE)
    }),
]];
