//! A copy of all of a run's state, to put back later. Of the memory it holds only what is in use.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::code::op::Op;
use crate::heap::Span;
use crate::types;
use crate::vm::Vm;

/// About what the fields of a `Vm` take.
const FIELD_BYTES: usize = 128 << 10;
const CHUNK_BYTES: usize = 32 << 10;

/// Pieces of memory by their address. Copies share those that have not changed.
pub(super) type Chunks = FxHashMap<u32, Rc<[u8]>>;

pub(super) struct Snapshot {
    restore_fields: Box<dyn Fn(&mut Vm)>,
    memory: Chunks,
    longest: u32,
    /// Code is shared between copies, so what its ops have cached is kept apart.
    cached_ops: Vec<(Rc<Code>, usize, Op)>,
}

/// Names every field of `Vm`, so that a new one has to be added here.
macro_rules! copy_fields {
    ($vm:ident: $($copied:ident)*; shared: $($shared:ident)*) => {{
        let Vm { $($copied,)* $($shared: _,)* } = &*$vm;
        $(let $copied = Clone::clone($copied);)*
        Box::new(move |vm: &mut Vm| { $(Clone::clone_from(&mut vm.$copied, &$copied);)* })
    }};
}

impl Snapshot {
    pub(super) fn bytes(&self) -> usize {
        FIELD_BYTES + self.memory.values().map(|bytes| bytes.len()).sum::<usize>()
    }

    /// With only its share of what other copies hold too.
    pub(super) fn own_bytes(&self) -> usize {
        FIELD_BYTES + self.memory.values().map(|it| it.len() / Rc::strong_count(it)).sum::<usize>()
    }

    /// Whether any object or variable that it holds has changed. What the VM sets up on first use is left out.
    pub(super) fn differs_from(&self, vm: &Vm) -> bool {
        let unwatched = [types::objects(), Span { address: vm.rom.passing_slice.0, len: 16 }];
        self.memory.iter().any(|(&start, old)| {
            let new = vm.mem.bytes(Span::new(start, old.len()));
            let mut bytes = (start..).zip(old.iter().zip(new));
            let is_watched = |address| !unwatched.iter().any(|span| span.holds(address, 1));
            **old != *new && bytes.any(|(address, (old, new))| old != new && is_watched(address))
        })
    }
}

impl Vm {
    pub(super) fn snapshot(&mut self) -> Snapshot {
        let restore_fields = copy_fields! { self:
            budget granted float heap frames threads qstrs codes caches natives locals returned thrown
            spare_limbs scratch waiting_text rom modules fault machine;
            shared: mem board host debugger profiler compiler
        };
        let stacks = self.threads.frames().chain([&self.frames]).map(|frames| frames.stack_in_use());
        let spans = self.heap.rom_in_use().into_iter().chain([self.heap.window()]).chain(stacks);
        let chunks = spans.flat_map(|span| {
            (span.address..).step_by(CHUNK_BYTES).zip(self.mem.bytes(span).chunks(CHUNK_BYTES))
        });
        let memory = Chunks::from_iter(chunks.map(|(address, bytes)| {
            let known = self.debug().known_memory.get(&address).filter(|known| ***known == *bytes);
            (address, known.cloned().unwrap_or_else(|| bytes.into()))
        }));
        self.debug_mut().known_memory.clone_from(&memory);
        Snapshot {
            restore_fields,
            memory,
            longest: self.mem.longest,
            cached_ops: self.caches.ops().collect(),
        }
    }

    pub(super) fn restore(&mut self, snapshot: &Snapshot) {
        self.forget_lookups();
        let (rom, codes) = (self.heap.rom_in_use(), std::mem::take(&mut self.codes));
        (snapshot.restore_fields)(self);
        codes.beyond(&self.codes).for_each(|code| code.unlink());
        // What is placed in ROM counts on finding zeros.
        for (later, earlier) in rom.into_iter().zip(self.heap.rom_in_use()) {
            self.mem.bytes_mut(later.part(earlier.len as usize, usize::MAX)).fill(0);
        }
        snapshot.memory.iter().for_each(|(&address, bytes)| self.mem.write_bytes(address, bytes));
        self.debug_mut().known_memory.clone_from(&snapshot.memory);
        self.mem.longest = snapshot.longest;
        snapshot.cached_ops.iter().for_each(|(code, at, op)| code.body.slot(*at).set(*op));
    }
}
