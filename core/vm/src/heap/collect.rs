//! Mark and sweep. As on the board it is conservative: any word that is the address of an
//! allocation's first block keeps that allocation alive.

use super::{BLOCK_BYTES, Blocks, ROM_OBJECTS, address_of, block_at};
use crate::value::Value;
use crate::vm::Vm;

impl Vm {
    pub(crate) fn collect(&mut self) {
        self.mark_and_sweep();
        self.heap.blocks_since_collection = 0;
        self.profile_collection();
        self.forget_dead_code();
        self.close_files(Self::was_collected);
        self.close_dead_sockets();
        self.forget_dead_inflaters();
    }

    /// What a collection would leave. The heap stays as it is.
    pub(crate) fn live_blocks(&mut self) -> Blocks {
        let before = self.heap.blocks.clone();
        self.mark_and_sweep();
        std::mem::replace(&mut self.heap.blocks, before)
    }

    fn mark_and_sweep(&mut self) {
        let mut roots = self.heap.temporaries.clone();
        self.threads.add_roots(&mut roots);
        self.qstrs.add_roots(&mut roots);
        self.modules.add_roots(&mut roots);
        roots.extend([self.locals, self.returned, self.thrown]);
        let rom_words = (self.heap.rom_objects_end - ROM_OBJECTS.address) / 4;
        for frames in self.threads.frames().chain([&self.frames]) {
            frames.add_roots(&self.mem, &mut roots);
        }

        let mut unscanned = vec![&roots[..], self.mem.values(ROM_OBJECTS.address, rom_words)];
        while let Some(words) = unscanned.pop() {
            for word in words {
                let block = block_at(word.0);
                if let Some(count) = self.heap.blocks.mark(block) {
                    unscanned.push(self.mem.values(address_of(block), count as u32 * (BLOCK_BYTES / 4)));
                }
            }
        }
        self.heap.blocks.sweep();
    }

    /// Right after a collection: whether `value` was freed.
    pub(crate) fn was_collected(&self, value: Value) -> bool {
        let block = block_at(value.0);
        (block as usize) < self.heap.blocks.total() && self.heap.blocks.length(block).is_none()
    }
}
