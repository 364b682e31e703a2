//! The `io` module: streams in memory, and the base for streams written in Python.

use std::io::Write;

use super::errno::{EAGAIN, EINVAL, EIO};
use crate::heap::Span;
use crate::native::{Args, MANY, Member, Members};
use crate::objects::array;
use crate::objects::text::Builder;
use crate::protocol::stream::{self, Control, StreamDef};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::keywords(q!(open), 0..=MANY, super::files::mounts::open),
    Member::constant(q!(IOBase), types::IO_BASE),
    Member::constant(q!(StringIO), types::STRING_IO),
    Member::constant(q!(BytesIO), types::BYTES_IO),
]];

pub(crate) const IO_BASE: TypeDef = TypeDef {
    construct: Some(|vm, _, _| Ok(vm.rom.io_base)),
    stream: Some(StreamDef {
        read: Some(|vm, this, bytes| transfer_by_method(vm, this, q!(readinto), bytes)),
        write: Some(|vm, this, bytes| transfer_by_method(vm, this, q!(write), bytes)),
        control: control_by_method,
        is_text: false,
        peek: None,
    }),
    ..TypeDef::named(q!(IOBase))
};

fn transfer_by_method(vm: &mut Vm, this: Value, method: Qstr, bytes: Span) -> Res<Option<usize>> {
    let result = vm.with_stack_object(array::bytearray_over(bytes), |vm, buffer| {
        vm.nested(|vm| vm.call_method(this, method, &[buffer]))
    })?;
    match if result == Value::NONE { -EAGAIN } else { vm.to_int(result)? } {
        count @ 0.. if count as u32 > bytes.len => Err(vm.errno_error(EIO)),
        count @ 0.. => Ok(Some(count as usize)),
        error if error == -EAGAIN => Ok(None),
        error => Err(vm.error_with(types::OS_ERROR, Value::small(error.wrapping_neg()))),
    }
}

fn control_by_method(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    let ioctl = |vm: &mut Vm, number: i32, argument: u32| {
        let args = [Value::small(number), vm.new_int(argument.into())?];
        let result = vm.nested(|vm| vm.call_method(this, q!(ioctl), &args))?;
        let result = vm.to_int(result)?;
        u32::try_from(result).map_err(|_| vm.errno_error(result.wrapping_neg()))
    };
    match request {
        Control::Flush => ioctl(vm, 1, 0),
        Control::Seek { offset, whence } => vm
            .with_stack_bytes([offset, whence].map(i32::to_le_bytes).as_flattened(), |vm, record| {
                ioctl(vm, 2, record.address).map(|_| vm.mem.item(record.address, 0).0)
            }),
        Control::Poll(events) => ioctl(vm, 3, events),
        Control::Close => ioctl(vm, 4, 0),
        Control::FileNumber => ioctl(vm, 10, 0),
        Control::BufferSize => ioctl(vm, 11, 0),
    }
}

/// A block of the content's capacity, length and address, or null once the stream is closed.
const CONTENT: u8 = 1;
const POSITION: u8 = 2;
/// The str or bytes that lends its bytes until the first write, or null.
const LENDER: u8 = 3;

const IN_MEMORY: StreamDef =
    StreamDef { read: Some(read), write: Some(write), control, is_text: false, peek: Some(unread) };

pub(crate) const BYTES_IO: TypeDef = TypeDef {
    construct: Some(|vm, _, args| construct(vm, types::BYTES_IO, args)),
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<io.{} 0x{:x}>", vm.type_name(this), this.0);
        Ok(())
    }),
    next: Some(stream::next_line),
    stream: Some(IN_MEMORY),
    members: &[
        stream::READ_METHODS,
        stream::WRITE_METHODS,
        stream::SEEK_METHODS,
        stream::CLOSE_METHODS,
        &[Member::function(q!(getvalue), 1..=1, get_value)],
    ],
    ..TypeDef::named(q!(BytesIO))
};

pub(crate) const STRING_IO: TypeDef = TypeDef {
    name: q!(StringIO),
    construct: Some(|vm, _, args| construct(vm, types::STRING_IO, args)),
    stream: Some(StreamDef { is_text: true, ..IN_MEMORY }),
    ..BYTES_IO
};

fn construct(vm: &mut Vm, of_type: Value, args: Args<'_>) -> Res {
    let block = Value(vm.alloc(16)?);
    let this = vm.new_object([of_type, block, Value(0), Value::NULL])?;
    let content = match *args.positional {
        [] => Builder::new(vm, 16)?,
        [capacity, ..] if vm.type_of(capacity) == types::INT => {
            let capacity = vm.to_int(capacity)? as u32;
            Builder::new(vm, capacity as usize)?
        }
        [text, ..] if let Some(room) = vm.text_of(text) => {
            vm.mem.set_field(this, LENDER, text);
            Builder { room, len: room.len as usize }
        }
        [buffer, ..] => vm.to_buffer(buffer).and_then(|buffer| own_copy(vm, buffer.span))?,
    };
    set_content(vm, this, content);
    Ok(this)
}

fn own_copy(vm: &mut Vm, bytes: Span) -> Res<Builder> {
    let room = Builder::new(vm, bytes.len as usize)?.room;
    vm.mem.copy(bytes, room.address);
    Ok(Builder { room, len: bytes.len as usize })
}

#[inline]
fn content(vm: &mut Vm, this: Value) -> Res<Builder> {
    let block = vm.mem.field(this, CONTENT).present();
    let block = block.ok_or_else(|| vm.value_error("I/O operation on closed file"))?;
    let ([capacity, len], address) =
        ([0, 1].map(|field| vm.mem.count(block, field, 1)), vm.mem.word(block, 2));
    Ok(Builder { room: Span { address, len: capacity }, len: len as usize })
}

fn set_content(vm: &mut Vm, this: Value, Builder { room, len }: Builder) {
    vm.mem.write(vm.mem.word(this, CONTENT), [room.len, len as u32, room.address].map(Value));
}

fn get_value(vm: &mut Vm, args: &[Value]) -> Res {
    let this = vm.native_part(args[0]);
    let bytes = content(vm, this)?.filled();
    vm.new_text_from(if vm.is_object(this, types::STRING_IO) { types::STR } else { types::BYTES }, bytes)
}

fn unread(vm: &mut Vm, this: Value) -> Res<Span> {
    Ok(content(vm, this)?.filled().part(vm.mem.word(this, POSITION) as usize, usize::MAX))
}

fn read(vm: &mut Vm, this: Value, target: Span) -> Res<Option<usize>> {
    let (bytes, position) = (unread(vm, this)?.part(0, target.len as usize), vm.mem.word(this, POSITION));
    vm.mem.copy(bytes, target.address);
    vm.mem.set_word(this, POSITION, position + bytes.len);
    Ok(Some(bytes.len as usize))
}

fn write(vm: &mut Vm, this: Value, bytes: Span) -> Res<Option<usize>> {
    const EFBIG: i32 = 27;
    let mut content = content(vm, this)?;
    let start = vm.mem.word(this, POSITION);
    let end = start.checked_add(bytes.len).ok_or_else(|| vm.errno_error(EFBIG))?;
    if vm.mem.field(this, LENDER) != Value::NULL {
        content = own_copy(vm, content.filled())?;
    }
    // Room beyond the length has never been written, so a gap left by a seek reads as zeros.
    content.len += content.reserve(vm, (end as usize).saturating_sub(content.len))?.len as usize;
    vm.mem.copy(bytes, content.room.address.wrapping_add(start));
    vm.mem.set_word(this, POSITION, end);
    vm.mem.set_field(this, LENDER, Value::NULL);
    set_content(vm, this, content);
    Ok(Some(bytes.len as usize))
}

fn control(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    match request {
        Control::Flush => {}
        Control::Poll(_) | Control::FileNumber | Control::BufferSize => return Err(vm.errno_error(EINVAL)),
        Control::Seek { offset, whence } => {
            let from = match whence {
                1 => vm.mem.word(this, POSITION),
                2 => content(vm, this)?.len as u32,
                _ => 0,
            };
            let position = from.checked_add_signed(offset).or((offset < 0).then_some(0));
            let position = position.ok_or_else(|| vm.errno_error(EINVAL))?;
            vm.mem.set_word(this, POSITION, position);
        }
        Control::Close => {
            if let Some(block) = vm.mem.field(this, CONTENT).present() {
                if vm.mem.field(this, LENDER) == Value::NULL {
                    let room = content(vm, this)?.room;
                    vm.free(room.address);
                }
                vm.free(block.0);
                vm.mem.set_field(this, CONTENT, Value::NULL);
            }
        }
    }
    Ok(vm.mem.word(this, POSITION))
}
