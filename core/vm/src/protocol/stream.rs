//! Streams: the three things that a type provides, and the methods that all streams build from them.

use crate::heap::Span;
use crate::modules::errno::EINVAL;
use crate::native::Member;
use crate::objects::text::{Builder, utf8};
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// How much `read()` asks for at a time.
const CHUNK_BYTES: usize = 256;

/// Moves at most the span's bytes. Gives how many, which is zero at the end, or `None` if it would block.
pub(crate) type Transfer = fn(&mut Vm, Value, Span) -> Res<Option<usize>>;

#[derive(Clone, Copy)]
pub(crate) enum Control {
    Flush,
    /// `whence` is 0 from the start, 1 from the position and 2 from the end. Gives the new position.
    Seek {
        offset: i32,
        whence: i32,
    },
    Close,
    /// Gives which of these events, such as `READABLE`, have happened.
    Poll(u32),
    /// Only the desktop port asks for it.
    FileNumber,
    /// How much an import should read at a time.
    BufferSize,
}

pub(crate) const READABLE: u32 = 1;
pub(crate) const WRITABLE: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct StreamDef {
    pub(crate) read: Option<Transfer>,
    pub(crate) write: Option<Transfer>,
    pub(crate) control: fn(&mut Vm, Value, Control) -> Res<u32>,
    /// Whether reading gives str, and counts characters.
    pub(crate) is_text: bool,
    /// The bytes that reading would give next, if they are in memory. Lines are then read in one go.
    pub(crate) peek: Option<fn(&mut Vm, Value) -> Res<Span>>,
}

pub(crate) const READ_METHODS: &[Member] = &[
    Member::function(q!(read), 1..=2, read),
    Member::function(q!(readinto), 2..=3, read_into),
    Member::function(q!(readline), 1..=2, read_limited_line),
];

pub(crate) const WRITE_METHODS: &[Member] = &[
    Member::function(q!(write), 2..=4, |vm, args| {
        let buffer = vm.to_buffer(args[1])?.span;
        transfer_part(vm, Vm::writer, Channel::fully, buffer, args)
    }),
    FLUSH,
];

/// For a stream that has its own timeout: what one transfer leaves is not tried again.
pub(crate) const WRITE_ONCE_METHODS: &[Member] = &[
    Member::function(q!(write), 2..=4, |vm, args| {
        let buffer = vm.to_buffer(args[1])?.span;
        transfer_part(vm, Vm::writer, Channel::once, buffer, args)
    }),
    FLUSH,
];

const FLUSH: Member =
    Member::function(q!(flush), 1..=1, |vm, args| control(vm, args[0], Control::Flush).map(|_| Value::NONE));

pub(crate) const SEEK_METHODS: &[Member] = &[
    Member::function(q!(seek), 2..=3, |vm, args| {
        let offset = vm.to_int(args[1])?;
        let whence = args.get(2).map_or(Ok(0), |&whence| vm.to_int(whence))?;
        seek(vm, args[0], offset, whence)
    }),
    Member::function(q!(tell), 1..=1, |vm, args| seek(vm, args[0], 0, 1)),
];

pub(crate) const CLOSE_METHODS: &[Member] = &[
    Member::function(q!(close), 1..=1, close),
    Member::function(q!(__enter__), 1..=1, |_, args| Ok(args[0])),
    Member::function(q!(__exit__), 4..=4, close),
];

/// A stream, ready to be read or to be written.
#[derive(Clone, Copy)]
pub(crate) struct Channel {
    stream: Value,
    transfer: Transfer,
    def: StreamDef,
}

impl Channel {
    /// One transfer.
    #[inline]
    pub(crate) fn once(self, vm: &mut Vm, bytes: Span) -> Res<Option<usize>> {
        vm.tick()?;
        vm.scoped(|vm| (self.transfer)(vm, self.stream, bytes))
    }

    /// Transfers until all is done, the stream ends, or it would block.
    pub(crate) fn fully(self, vm: &mut Vm, bytes: Span) -> Res<Option<usize>> {
        let mut done = 0;
        while done < bytes.len as usize {
            match self.once(vm, bytes.part(done, usize::MAX))? {
                None if done == 0 => return Ok(None),
                None | Some(0) => break,
                Some(count) => done += count,
            }
        }
        Ok(Some(done))
    }

    /// Reads on for as long as `wanted`, given what has been read, asks for more.
    #[inline]
    fn gather(self, vm: &mut Vm, capacity: usize, mut wanted: impl FnMut(&[u8]) -> usize) -> Res {
        let mut text = Builder::new(vm, capacity)?;
        while let count @ 1.. = wanted(vm.mem.bytes(text.filled())) {
            let room = text.reserve(vm, count)?;
            match self.once(vm, room)? {
                None if text.len == 0 => {
                    vm.free(text.room.address);
                    return Ok(Value::NONE);
                }
                None | Some(0) => break,
                Some(count) => text.len += count,
            }
        }
        text.finish(vm, if self.def.is_text { types::STR } else { types::BYTES })
    }
}

impl Vm {
    /// The value's stream slot, and the object that the slot takes.
    fn to_stream(&mut self, value: Value) -> Res<(StreamDef, Value)> {
        let part = self.native_part(value);
        let def = self.slots_of(part).stream.ok_or_else(|| self.no_stream_operation())?;
        // `IOBase` has no state: it calls the methods of the instance.
        Ok((def, if self.is_object(part, types::IO_BASE) { value } else { part }))
    }

    #[cold]
    fn no_stream_operation(&mut self) -> Raised {
        self.error(types::OS_ERROR, "stream operation not supported")
    }

    fn channel(&mut self, value: Value, direction: fn(StreamDef) -> Option<Transfer>) -> Res<Channel> {
        let (def, stream) = self.to_stream(value)?;
        let transfer = direction(def).ok_or_else(|| self.no_stream_operation())?;
        Ok(Channel { stream, transfer, def })
    }

    pub(crate) fn check_stream(&mut self, value: Value) -> Res<()> {
        self.to_stream(value).map(drop)
    }

    /// For a request that a stream need not know.
    pub(crate) fn try_control(&mut self, stream: Value, request: Control) -> Res<Option<u32>> {
        match control(self, stream, request) {
            Err(raised) if self.is_instance(raised.0, types::OS_ERROR) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub(crate) fn reader(&mut self, stream: Value) -> Res<Channel> {
        self.channel(stream, |def| def.read)
    }

    pub(crate) fn writer(&mut self, stream: Value) -> Res<Channel> {
        self.channel(stream, |def| def.write)
    }

    /// Writes to any stream without using the heap, as `print` does.
    pub(crate) fn write_stream(&mut self, stream: Value, bytes: &[u8]) -> Res<()> {
        const STAGED_BYTES: usize = 1 << 16;
        let writer = self.writer(stream)?;
        bytes.chunks(STAGED_BYTES).try_for_each(|chunk| {
            self.with_stack_bytes(chunk, |vm, staged| writer.fully(vm, staged)).map(drop)
        })
    }
}

pub(crate) fn read_into(vm: &mut Vm, args: &[Value]) -> Res {
    let buffer = vm.to_writable(args[1])?;
    transfer_part(vm, Vm::reader, Channel::fully, buffer, args)
}

pub(crate) fn read_limited_line(vm: &mut Vm, args: &[Value]) -> Res {
    let most = args.get(1).and_then(|most| most.as_small()?.try_into().ok());
    read_line(vm, args[0], most)
}

pub(crate) fn read(vm: &mut Vm, args: &[Value]) -> Res {
    let reader = vm.reader(args[0])?;
    // The board takes any other negative size as unsigned.
    let size = match args.get(1).map_or(Ok(-1), |&size| vm.to_int(size))? {
        -1 => return reader.gather(vm, CHUNK_BYTES, |text| CHUNK_BYTES - text.len() % CHUNK_BYTES),
        size => size as u32 as usize,
    };
    if !reader.def.is_text {
        return reader.gather(vm, size.saturating_add(1), |bytes| size.saturating_sub(bytes.len()));
    }
    let (mut unstarted, mut next_start) = (size, 0);
    reader.gather(vm, size, |text| {
        while let Some(&lead) = text.get(next_start) {
            next_start += utf8::width(lead).unwrap_or(1);
            unstarted = unstarted.saturating_sub(1);
        }
        next_start - text.len() + unstarted
    })
}

fn read_line(vm: &mut Vm, stream: Value, most: Option<usize>) -> Res {
    let reader = vm.reader(stream)?;
    let ahead = reader.def.peek.map(|peek| peek(vm, reader.stream)).transpose()?.unwrap_or_default();
    let ahead = vm.mem.bytes(ahead.part(0, most.unwrap_or(usize::MAX)));
    let known = memchr::memchr(b'\n', ahead).map_or(ahead.len(), |end| end + 1);
    reader.gather(vm, most.unwrap_or(known + 1), |line| {
        let is_whole = line.last() == Some(&b'\n') || Some(line.len()) == most;
        if is_whole { 0 } else { known.saturating_sub(line.len()).max(1) }
    })
}

/// The `next` slot of a stream that iterates over its lines.
pub(crate) fn next_line(vm: &mut Vm, stream: Value) -> Res {
    let line = read_line(vm, stream, None)?;
    Ok(if vm.truth(line)? { line } else { Value::DONE })
}

/// After the stream and the buffer, `args` may have a length, or an offset and a length.
fn transfer_part(
    vm: &mut Vm,
    open: fn(&mut Vm, Value) -> Res<Channel>,
    transfer: fn(Channel, &mut Vm, Span) -> Res<Option<usize>>,
    buffer: Span,
    args: &[Value],
) -> Res {
    let mut unsigned = |number| vm.to_wrapped_int(number).map(|number| number as u32 as usize);
    let (offset, len) = match args[2..] {
        [len] => (0, unsigned(len)?),
        [offset, len] => (unsigned(offset)?, unsigned(len)?),
        _ => (0, usize::MAX),
    };
    let count = transfer(open(vm, args[0])?, vm, buffer.part(offset, offset.saturating_add(len)))?;
    Ok(count.map_or(Value::NONE, |count| Value::small(count as i32)))
}

pub(crate) fn control(vm: &mut Vm, stream: Value, request: Control) -> Res<u32> {
    let (def, stream) = vm.to_stream(stream)?;
    (def.control)(vm, stream, request)
}

fn close(vm: &mut Vm, args: &[Value]) -> Res {
    control(vm, args[0], Control::Close).map(|_| Value::NONE)
}

fn seek(vm: &mut Vm, stream: Value, offset: i32, whence: i32) -> Res {
    if whence == 0 && offset < 0 {
        return Err(vm.errno_error(EINVAL));
    }
    let position = control(vm, stream, Control::Seek { offset, whence })?;
    vm.new_int(position.into())
}
