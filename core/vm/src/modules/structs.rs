//! The `struct` module.

use ferrule_numbers::take_count;
use smallvec::SmallVec;

use crate::heap::Span;
use crate::native::{MANY, Member, Members};
use crate::objects::array::{ByteOrder, Item};
use crate::protocol::Arguments;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!(calcsize), 1..=1, |vm, args| {
        let size = Layout::parse(vm, args[0])?.size;
        vm.new_int(size.into())
    }),
    Member::function(q!(pack), 1..=MANY, pack),
    Member::function(q!(pack_into), 3..=MANY, pack_into),
    Member::function(q!(unpack), 2..=3, unpack),
    Member::function(q!(unpack_from), 2..=3, unpack),
]];

#[derive(Clone, Copy)]
enum Kind {
    Padding,
    Bytes,
    Items(Item),
}

/// A letter of a format, with its count.
#[derive(Clone, Copy)]
struct Run {
    kind: Kind,
    offset: u32,
    count: u32,
}

struct Layout {
    order: ByteOrder,
    runs: SmallVec<[Run; 8]>,
    size: u32,
    value_count: usize,
}

impl Layout {
    #[inline(always)]
    fn parse(vm: &mut Vm, format: Value) -> Res<Self> {
        let format = vm.to_text(format)?;
        let needed = format.len as usize * size_of::<Run>();
        if needed > vm.text_limit() {
            return Err(vm.out_of_memory(needed));
        }
        let mut layout = Self { order: ByteOrder::Little, runs: SmallVec::new(), size: 0, value_count: 0 };
        layout.add_runs(vm.mem.bytes(format)).ok_or_else(|| vm.bad_typecode())?;
        Ok(layout)
    }

    fn add_runs(&mut self, format: &[u8]) -> Option<()> {
        let (mode, mut rest) = match format {
            [mode @ (b'@' | b'=' | b'<' | b'>' | b'!'), rest @ ..] => (*mode, rest),
            _ => (b'@', format),
        };
        if matches!(mode, b'>' | b'!') {
            self.order = ByteOrder::Big;
        }
        while let [first @ 1..=u8::MAX, ..] = rest {
            let count = if first.is_ascii_digit() { take_count(&mut rest)? as u32 } else { 1 };
            let (kind, size, values) = match *rest.split_off_first()? {
                b'x' => (Kind::Padding, 1, 0),
                b's' => (Kind::Bytes, 1, 1),
                // The board reads a `=`, and then has no sizes for it.
                _ if mode == b'=' => return None,
                letter => Item::of(letter).map(|item| (Kind::Items(item), item.size() as u32, count))?,
            };
            let padding = if mode == b'@' && count > 0 { self.size.wrapping_neg() & (size - 1) } else { 0 };
            let offset = self.size.saturating_add(padding);
            self.runs.push(Run { kind, offset, count });
            self.size = offset.saturating_add(count.saturating_mul(size));
            self.value_count = self.value_count.saturating_add(values as usize);
        }
        Some(())
    }

    /// The address at `offset` in `buffer`, if the layout fits there.
    #[inline]
    fn place(&self, vm: &mut Vm, buffer: Span, offset: i32) -> Res<u32> {
        let start = if offset < 0 { buffer.len } else { 0 }.checked_add_signed(offset);
        let start = start.filter(|&start| start <= buffer.len && self.size <= buffer.len - start);
        Ok(buffer.address.wrapping_add(start.ok_or_else(|| vm.value_error("buffer too small"))?))
    }

    /// Like the board, stops quietly when either the format or the values run out.
    fn write(&self, vm: &mut Vm, start: u32, values: &[Value]) -> Res<()> {
        let mut values = values.iter();
        for &Run { kind, offset, count } in &self.runs {
            let Some(&first) = values.as_slice().first() else { break };
            let field = Span { address: start.wrapping_add(offset), len: count };
            match kind {
                Kind::Padding => vm.mem.bytes_mut(field).fill(0),
                Kind::Bytes => {
                    let bytes = vm.to_buffer(first)?.span.part(0, count as usize);
                    vm.mem.copy(bytes, field.address);
                    vm.mem.bytes_mut(field.part(bytes.len as usize, usize::MAX)).fill(0);
                    values.next();
                }
                Kind::Items(item) => {
                    for (address, &value) in addresses(field, item).zip(&mut values) {
                        let bits = item.encode(vm, value)?;
                        item.store(vm, address, bits, self.order);
                    }
                }
            }
        }
        Ok(())
    }
}

/// `run` has the address of the first item, and their number as its length.
fn addresses(run: Span, item: Item) -> impl Iterator<Item = u32> {
    (0..run.len).map(move |index| run.address.wrapping_add(index.wrapping_mul(item.size() as u32)))
}

fn pack(vm: &mut Vm, args: &[Value]) -> Res {
    let layout = Layout::parse(vm, args[0])?;
    let bytes = vm.alloc_text(layout.size as usize)?;
    layout.write(vm, bytes.address, &args[1..])?;
    vm.finish_text(types::BYTES, bytes)
}

fn pack_into(vm: &mut Vm, args: &[Value]) -> Res {
    let (buffer, offset) = (vm.to_writable(args[1])?, vm.to_int(args[2])?);
    let layout = Layout::parse(vm, args[0])?;
    let start = layout.place(vm, buffer, offset)?;
    layout.write(vm, start, &args[3..]).map(|()| Value::NONE)
}

fn unpack(vm: &mut Vm, args: &[Value]) -> Res {
    let layout = Layout::parse(vm, args[0])?;
    let tuple_bytes = layout.value_count.saturating_add(2).saturating_mul(4);
    if tuple_bytes > vm.heap.total_bytes() {
        return Err(vm.out_of_memory(tuple_bytes));
    }
    let buffer = vm.to_buffer(args[1])?.span;
    let offset = args.get(2).map_or(Ok(0), |&offset| vm.to_int(offset))?;
    let start = layout.place(vm, buffer, offset)?;
    let mut values = Arguments::new();
    for &Run { kind, offset, count } in &layout.runs {
        let field = Span { address: start.wrapping_add(offset), len: count };
        match kind {
            Kind::Padding => {}
            Kind::Bytes => values.push(vm.new_text_from(types::BYTES, field)?),
            Kind::Items(item) => {
                for address in addresses(field, item) {
                    values.push(item.read(vm, address, layout.order)?);
                }
            }
        }
    }
    vm.charge_bytes(layout.size as usize)?;
    vm.new_tuple(&values)
}
