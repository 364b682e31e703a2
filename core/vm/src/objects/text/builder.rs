//! Bytes gathered in the heap, in room that grows as the board's does.

use crate::heap::Span;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

#[derive(Clone, Copy)]
pub(crate) struct Builder {
    pub(crate) room: Span,
    pub(crate) len: usize,
}

impl Builder {
    pub(crate) fn new(vm: &mut Vm, capacity: usize) -> Res<Self> {
        let capacity = capacity.max(1);
        Ok(Self { room: Span::new(vm.alloc(capacity)?, capacity), len: 0 })
    }

    pub(crate) fn filled(self) -> Span {
        self.room.part(0, self.len)
    }

    /// Makes room for `count` more bytes, and says where they go.
    #[inline]
    pub(crate) fn reserve(&mut self, vm: &mut Vm, count: usize) -> Res<Span> {
        let end = self.len.saturating_add(count);
        if end > self.room.len as usize {
            let capacity = end.saturating_add(24) & !7;
            self.room = Span::new(vm.realloc(self.room.address, capacity)?, capacity);
        }
        Ok(self.room.part(self.len, end))
    }

    /// A str or bytes that takes over the room.
    pub(crate) fn finish(self, vm: &mut Vm, of_type: Value) -> Res {
        if of_type == types::STR {
            vm.check_utf8(self.filled())?;
        }
        let text = Span::new(vm.realloc(self.room.address, self.len + 1)?, self.len);
        vm.mem.set_byte(text.end(), 0);
        vm.finish_text(of_type, text)
    }
}
