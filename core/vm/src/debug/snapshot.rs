//! A copy of all of a run's state, to put back later. Of the memory it holds only what is in use.

use std::rc::Rc;

use crate::code::Code;
use crate::code::op::Op;
use crate::heap::{ROM_OBJECTS, Span};
use crate::types;
use crate::vm::Vm;

/// About what the fields of a `Vm` take.
const FIELD_BYTES: usize = 128 << 10;

pub(super) struct Snapshot {
    restore_fields: Box<dyn Fn(&mut Vm)>,
    memory: Vec<(Span, Vec<u8>)>,
    longest: u32,
    /// Code is shared between copies, so what its ops have cached is kept apart.
    cached_ops: Vec<(Rc<Code>, usize, Op)>,
}

/// Names every field of `Vm`, so that a new one has to be added here.
macro_rules! copy_fields {
    ($vm:ident: $($copied:ident)*; shared: $($shared:ident)*) => {{
        let Vm { $($copied,)* $($shared: _,)* } = $vm;
        $(let $copied = Clone::clone($copied);)*
        Box::new(move |vm: &mut Vm| { $(Clone::clone_from(&mut vm.$copied, &$copied);)* })
    }};
}

impl Snapshot {
    pub(super) fn bytes(&self) -> usize {
        FIELD_BYTES + self.memory.iter().map(|(_, bytes)| bytes.len()).sum::<usize>()
    }

    /// Whether any object or variable that it holds has changed. What the VM sets up on first use is left out.
    pub(super) fn differs_from(&self, vm: &Vm) -> bool {
        let unwatched = [types::objects(), Span { address: vm.rom.passing_slice.0, len: 16 }];
        self.memory.iter().any(|(span, old)| {
            let new = vm.mem.bytes(*span);
            let mut bytes = (span.address..).zip(old.iter().zip(new));
            let is_watched = |address| !unwatched.iter().any(|span| span.holds(address, 1));
            old != new
                && (span.address != ROM_OBJECTS.address
                    || bytes.any(|(address, (old, new))| old != new && is_watched(address)))
        })
    }
}

impl Vm {
    pub(super) fn snapshot(&self) -> Snapshot {
        let restore_fields = copy_fields! { self:
            budget granted float heap frames threads qstrs codes caches compiler natives locals returned thrown
            spare_limbs scratch waiting_text rom modules fault machine;
            shared: mem board host debugger profiler
        };
        let stacks = self.threads.frames().chain([&self.frames]).map(|frames| frames.stack_in_use());
        let spans = self.heap.rom_in_use().into_iter().chain([self.heap.window()]).chain(stacks);
        Snapshot {
            restore_fields,
            memory: spans.map(|span| (span, self.mem.bytes(span).to_vec())).collect(),
            longest: self.mem.longest,
            cached_ops: self.caches.ops().collect(),
        }
    }

    pub(super) fn restore(&mut self, snapshot: &Snapshot) {
        self.forget_lookups();
        let rom = self.heap.rom_in_use();
        (snapshot.restore_fields)(self);
        // What is placed in ROM counts on finding zeros.
        for (later, earlier) in rom.into_iter().zip(self.heap.rom_in_use()) {
            self.mem.bytes_mut(later.part(earlier.len as usize, usize::MAX)).fill(0);
        }
        snapshot.memory.iter().for_each(|(span, bytes)| self.mem.write_bytes(span.address, bytes));
        self.mem.longest = snapshot.longest;
        snapshot.cached_ops.iter().for_each(|(code, at, op)| code.body.slot(*at).set(*op));
    }
}
