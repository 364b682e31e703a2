//! The list that `asm_pio` makes of a program.

use ferrule_machine::pio::MEMORY_WORDS;

use super::edit;
use crate::modules::errno;
use crate::value::{Res, Value};
use crate::vm::Vm;

const WORDS: usize = 0;
/// Where it is in each block's memory, or -1.
const OFFSETS: usize = 1;
pub(super) const EXECCTRL: usize = 4;
pub(super) const SHIFTCTRL: usize = 5;
/// The first states of the pins of `out`, of `set` and of side-set.
pub(super) const PIN_STATES: usize = 6;
const LEN: usize = 9;

#[derive(Clone, Copy)]
pub(super) struct Program {
    list: Value,
    pub(super) items: [Value; LEN],
}

impl Program {
    pub(super) fn of(vm: &mut Vm, list: Value) -> Res<Self> {
        Ok(Self { list, items: vm.to_array(list)? })
    }

    pub(super) fn offset(self, vm: &mut Vm, block: usize) -> Res<Option<u32>> {
        Ok(vm.to_int(self.items[OFFSETS + block])?.try_into().ok())
    }

    /// Gives the offset.
    pub(super) fn load(self, vm: &mut Vm, block: usize) -> Res<u32> {
        let words = self.words(vm)?;
        let offset =
            edit(vm, block, |block| block.load(&words))?.ok_or_else(|| vm.errno_error(errno::ENOMEM))?;
        self.set_offset(vm, block, offset as i32)?;
        Ok(offset)
    }

    /// The board does not notice a program that is not loaded.
    pub(super) fn unload(self, vm: &mut Vm, block: usize) -> Res<()> {
        let len = self.words(vm)?.len();
        let Some(offset) = self.offset(vm, block)? else { return Ok(()) };
        edit(vm, block, |block| block.unload(offset, len))?;
        self.set_offset(vm, block, -1)
    }

    /// Of a program that is too long, just enough to show that.
    fn words(self, vm: &mut Vm) -> Res<Vec<u16>> {
        let span = vm.to_buffer(self.items[WORDS])?.span;
        let pairs = vm.mem.bytes(span).as_chunks().0.iter().take(MEMORY_WORDS + 1);
        Ok(pairs.map(|&pair| u16::from_le_bytes(pair)).collect())
    }

    /// As on the board, a tuple is changed too.
    fn set_offset(self, vm: &mut Vm, block: usize, offset: i32) -> Res<()> {
        let (items, place) = (vm.to_items(self.list)?, (OFFSETS + block) as u32);
        if place < items.len {
            vm.mem.set_item(items.address, place, Value::small(offset));
        }
        Ok(())
    }
}
