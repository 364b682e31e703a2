//! Reading and writing a call's local variables.

use ferrule_compiler::debug::Local;
use ferrule_compiler::scope::NameKind;
use ferrule_compiler::viper::Type;

use super::stacks::Activation;
use crate::code::sites::Origins;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Where a local variable is.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) address: u32,
    /// Viper's type, if it holds a bare word.
    pub(super) word: Option<Type>,
}

impl Slot {
    pub(super) fn number(self, Value(word): Value) -> Option<i64> {
        self.word.map(|ty| if ty == Type::Int { (word as i32).into() } else { word.into() })
    }
}

impl Vm {
    pub(super) fn slot_of(&self, origins: &Origins, registers: u32, local: &Local) -> Slot {
        let (address, held) = (registers.wrapping_add(local.slot * 4), self.mem.item(registers, local.slot));
        if local.kind != NameKind::Local && self.is_object(held, types::CELL) {
            return Slot { address: held.0 + 4, word: None };
        }
        let ty = origins.viper.as_ref().and_then(|types| types.locals.get(local.slot as usize)?.ty);
        Slot { address, word: ty.filter(|&ty| crate::code::is_word(ty)) }
    }

    pub(super) fn slots_in(&self, frame: &Activation) -> Vec<(Local, Slot)> {
        let Some(sites) = &frame.code.body.sites else { return Vec::new() };
        let locals = sites.origins.function.locals.iter().flatten();
        locals.map(|local| (local.clone(), self.slot_of(&sites.origins, frame.registers, local))).collect()
    }

    /// Null if it is not assigned.
    pub(super) fn read_slot(&mut self, slot: Slot) -> Res {
        let held = self.mem.item(slot.address, 0);
        match slot.number(held) {
            Some(number) if slot.word == Some(Type::Bool) => Ok((number != 0).into()),
            Some(number) => self.new_int(number),
            None => Ok(held),
        }
    }

    pub(super) fn write_slot(&mut self, slot: Slot, value: Value) -> Res<()> {
        let word = match (slot.word, self.buffer_of(value)) {
            (None, _) => value.0,
            (Some(Type::Bool), _) => self.truth(value)?.into(),
            (Some(ty), Some(buffer)) if !ty.is_integer() => buffer.span.address,
            _ => self.to_wrapped_int(value)? as u32,
        };
        self.mem.set_item(slot.address, 0, Value(word));
        Ok(())
    }
}
