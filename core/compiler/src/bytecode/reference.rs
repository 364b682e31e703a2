//! What an instruction's operand points at.

use super::Instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reference {
    Qstr(u32),
    Constant(u32),
    Child(u32),
    Slot(u32),
    /// An offset in the code.
    Target(u32),
}

impl Instruction {
    pub(crate) fn reference(self) -> Option<Reference> {
        use Instruction::*;
        Some(match self {
            LoadConstString(name)
            | LoadName(name)
            | LoadGlobal(name)
            | LoadAttr(name)
            | LoadMethod(name)
            | LoadSuperMethod(name)
            | StoreName(name)
            | StoreGlobal(name)
            | StoreAttr(name)
            | DeleteName(name)
            | DeleteGlobal(name)
            | ImportName(name)
            | ImportFrom(name) => Reference::Qstr(name),
            LoadConstObj(index) => Reference::Constant(index),
            MakeFunction(child)
            | MakeFunctionDefArgs(child)
            | MakeClosure(child, _)
            | MakeClosureDefArgs(child, _) => Reference::Child(child),
            LoadFast(slot) | LoadDeref(slot) | StoreFast(slot) | StoreDeref(slot) | DeleteFast(slot)
            | DeleteDeref(slot) => Reference::Slot(slot),
            _ => Reference::Target(self.target()?),
        })
    }
}
