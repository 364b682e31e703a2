//! `micropython.RingIO`: a stream over a ring of bytes, one of which always stays unused.

use super::errno::EINVAL;
use crate::heap::Span;
use crate::native::{Args, Member};
use crate::protocol::stream::{self, Control, StreamDef};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const RING_IO: TypeDef = TypeDef {
    construct: Some(construct),
    stream: Some(StreamDef { read: Some(read), write: Some(write), control, is_text: false, peek: None }),
    members: &[
        &[Member::function(q!(any), 1..=1, |vm, args| {
            Ok(Value::small(Ring::of(vm, vm.native_part(args[0])).filled() as i32))
        })],
        stream::READ_METHODS,
        stream::WRITE_METHODS.split_at(1).0,
        stream::CLOSE_METHODS.split_at(1).0,
    ],
    ..TypeDef::named(q!(RingIO))
};

const ADDRESS: u8 = 1;
const SIZE: u8 = 2;
/// Where to read in the low half, and where to write in the high half.
const ENDS: u8 = 3;

#[derive(Clone, Copy)]
struct Ring {
    room: Span,
    head: usize,
    tail: usize,
}

impl Ring {
    fn of(vm: &Vm, this: Value) -> Self {
        let size = usize::from(vm.mem.word(this, SIZE) as u16).max(1);
        let ends = vm.mem.word(this, ENDS) as usize;
        Self {
            room: Span::new(vm.mem.word(this, ADDRESS), size),
            head: (ends & 0xffff) % size,
            tail: (ends >> 16) % size,
        }
    }

    fn size(self) -> usize {
        self.room.len as usize
    }

    fn filled(self) -> usize {
        (self.tail + self.size() - self.head) % self.size()
    }

    fn free(self) -> usize {
        self.size() - 1 - self.filled()
    }

    /// `count` bytes from `start` on: those up to the end of the room, and the others.
    fn parts(self, start: usize, count: usize) -> [Span; 2] {
        let first = self.room.part(start, start + count);
        [first, self.room.part(0, count - first.len as usize)]
    }

    fn store_ends(self, vm: &mut Vm, this: Value) {
        vm.mem.set_word(this, ENDS, ((self.head % self.size()) | ((self.tail % self.size()) << 16)) as u32);
    }
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let given = args.only_positional(vm, 1..=1)?[0];
    let room = match vm.buffer_of(given) {
        Some(buffer) if buffer.writable => buffer.span,
        _ => {
            let size = vm.to_int(given)?.wrapping_add(1) as u32 as usize;
            Span::new(vm.alloc(size)?, size)
        }
    };
    if !(2..=0xffff).contains(&room.len) {
        return Err(vm.bare_error(types::VALUE_ERROR));
    }
    vm.new_object([types::RING_IO, Value(room.address), Value(room.len), Value(0)])
}

fn read(vm: &mut Vm, this: Value, target: Span) -> Res<Option<usize>> {
    let ring = Ring::of(vm, this);
    let count = ring.filled().min(target.len as usize);
    let [first, second] = ring.parts(ring.head, count);
    vm.mem.copy(first, target.address);
    vm.mem.copy(second, target.address.wrapping_add(first.len));
    Ring { head: ring.head + count, ..ring }.store_ends(vm, this);
    Ok(Some(count))
}

fn write(vm: &mut Vm, this: Value, bytes: Span) -> Res<Option<usize>> {
    let ring = Ring::of(vm, this);
    let count = ring.free().min(bytes.len as usize);
    let [first, second] = ring.parts(ring.tail, count);
    vm.mem.copy(bytes.part(0, first.len as usize), first.address);
    vm.mem.copy(bytes.part(first.len as usize, count), second.address);
    Ring { tail: ring.tail + count, ..ring }.store_ends(vm, this);
    Ok(Some(count))
}

fn control(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    match request {
        Control::Close => Ok(0),
        Control::Poll(events) => {
            let ring = Ring::of(vm, this);
            let when = |count: usize, event: u32| if count > 0 { event } else { 0 };
            Ok(events & (when(ring.filled(), stream::READABLE) | when(ring.free(), stream::WRITABLE)))
        }
        _ => Err(vm.errno_error(EINVAL)),
    }
}
