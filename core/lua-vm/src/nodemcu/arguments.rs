//! The firmware's ways of reading arguments, with its error texts.

use std::ops::RangeInclusive;

use crate::native::to_number;
use crate::number;
use crate::value::Value;
use crate::vm::{Res, Vm};

impl Vm {
    pub(super) fn require(&mut self, holds: bool, position: usize, problem: &str) -> Res<()> {
        if holds { Ok(()) } else { Err(self.argument_error(position, problem)) }
    }

    pub(super) fn int_or(&mut self, position: usize, default: i32) -> Res<i32> {
        Ok(self.optional(position, Vm::int_arg)?.unwrap_or(default))
    }

    /// They last until the function returns.
    pub(super) fn bytes_arg<'a>(&mut self, position: usize) -> Res<&'a [u8]> {
        Ok(self.string_arg(position)?.bytes())
    }

    /// The place of a string among `choices`.
    pub(super) fn choice_index(
        &mut self,
        position: usize,
        default: &'static str,
        choices: &[&'static str],
    ) -> Res<usize> {
        let choice = self.choice_arg(position, Some(default), choices)?;
        Ok(choices.iter().take_while(|&&other| other != choice).count())
    }

    /// The number of one of a module's `count` pins or ports.
    pub(super) fn id_arg(&mut self, position: usize, module: &str, count: usize) -> Res<usize> {
        let id = self.int_arg(position)?;
        let known = usize::try_from(id).ok().filter(|&id| id < count);
        known.ok_or_else(|| self.error(format!("{module} {id} does not exist")))
    }

    /// For a value that is inside the argument at `position`.
    pub(super) fn to_int(&mut self, value: Value, position: usize) -> Res<i32> {
        let int = to_number(value).map(|number| number::truncate(number) as i32);
        int.ok_or_else(|| {
            self.argument_error(position, &format!("number expected, got {}", value.type_name()))
        })
    }

    /// Of an argument that is a table. Nothing keeps it alive while Lua code runs.
    pub(super) fn field_of(&mut self, position: usize, name: &str) -> Res<Value> {
        let (table, key) = (self.table_arg(position)?, self.string(name));
        self.index(table.into(), key)
    }

    pub(super) fn int_field(&mut self, position: usize, name: &str, default: Option<i32>) -> Res<i32> {
        let value = self.field_of(position, name)?;
        let int = to_number(value)
            .map(|number| number::truncate(number) as i32)
            .or(default.filter(|_| value.is_nil()));
        int.ok_or_else(|| {
            self.argument_error(position, &format!("{name}: number expected, got {}", value.type_name()))
        })
    }

    pub(super) fn ranged_field(
        &mut self,
        position: usize,
        name: &str,
        default: i32,
        range: RangeInclusive<i32>,
    ) -> Res<i32> {
        let int = self.int_field(position, name, Some(default))?;
        self.require(
            range.contains(&int),
            position,
            &format!("{name} must be in range {}-{}", range.start(), range.end()),
        )?;
        Ok(int)
    }
}
