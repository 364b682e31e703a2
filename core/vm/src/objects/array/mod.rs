//! `bytearray`, `array` and `memoryview`: type, typecode with spare room, length and the address of
//! the items. A view has its offset in place of spare room, so that it points to the start of an
//! allocation and keeps it alive.

mod construct;
mod item;
mod operators;
mod shortcuts;
mod subscript;

pub(crate) use item::{ByteOrder, Item};
pub(crate) use subscript::{slice_range, unsupported_step};

use crate::heap::Span;
use crate::native::Member;
use crate::objects::text;
use crate::types::{self, Buffer, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The typecode and `READ_ONLY` in the low byte, and above them the spare room or the offset, in items.
pub(crate) const SHAPE: u8 = 1;
pub(crate) const LEN: u8 = 2;
pub(crate) const ITEMS: u8 = 3;
pub(crate) const READ_ONLY: u32 = 0x80;
const MAX_EXTRA: usize = 0xff_ffff;
/// The items by which `append` grows a full array.
const GROWTH: usize = 8;

const ANY: TypeDef = TypeDef {
    unary: Some(operators::unary),
    binary: Some(operators::binary),
    item: Some(subscript::item),
    set_item: Some(subscript::set_item),
    iter: Some(|_, this| [types::ARRAY_ITERATOR, this, Value(0), Value::NULL]),
    buffer: Some(|vm, this| {
        let array = Array(this);
        Buffer { span: array.span(vm), typecode: array.item(vm).0, writable: array.is_writable(vm) }
    }),
    ..TypeDef::named(q!(""))
};

const GROWING_METHODS: &[Member] = &[
    Member::function(q!(append), 2..=2, |vm, args| {
        Array(vm.native_part(args[0])).append(vm, args[1]).map(|()| Value::NONE)
    }),
    Member::function(q!(extend), 2..=2, |vm, args| {
        Array(vm.native_part(args[0])).extend(vm, args[1]).map(|()| Value::NONE)
    }),
];

pub(crate) const ARRAY: TypeDef = TypeDef {
    name: q!(array),
    construct: Some(construct::array),
    print: Some(operators::print_array),
    in_place: Some(operators::in_place),
    members: &[GROWING_METHODS],
    ..ANY
};

pub(crate) const BYTEARRAY: TypeDef = TypeDef {
    name: q!(bytearray),
    construct: Some(construct::bytearray),
    print: Some(operators::print_bytearray),
    takes_passing_slice: true,
    members: &[GROWING_METHODS, text::HEX_METHOD, text::BINARY_METHODS, text::METHODS],
    ..ARRAY
};

pub(crate) const MEMORYVIEW: TypeDef = TypeDef {
    name: q!(memoryview),
    construct: Some(construct::memoryview),
    attribute: Some(|vm, this, name| {
        Ok((name == q!(itemsize)).then(|| Value::small(Array(this).item(vm).size() as i32).into()))
    }),
    takes_passing_slice: true,
    members: &[text::HEX_METHOD],
    ..ANY
};

/// The array, and the next index as a plain number.
pub(crate) const ITERATOR: TypeDef = TypeDef { next: Some(next), ..TypeDef::named(q!(iterator)) };

fn next(vm: &mut Vm, iterator: Value) -> Res {
    let (array, index) = (Array(vm.mem.field(iterator, 1)), vm.mem.word(iterator, 2));
    if index as usize >= array.len(vm) {
        return Ok(Value::DONE);
    }
    vm.mem.set_word(iterator, 2, index + 1);
    array.get(vm, index as usize)
}

/// The words of a bytearray of bytes that are in memory already.
pub(crate) fn bytearray_over(bytes: Span) -> [Value; 4] {
    [types::BYTEARRAY, Value(Item::BYTE.0.into()), Value(bytes.len), Value(bytes.address)]
}

/// An object of any of the three types.
#[derive(Clone, Copy)]
struct Array(Value);

impl Array {
    /// Of zeros.
    fn new(vm: &mut Vm, of_type: Value, item: Item, len: usize) -> Res<Self> {
        let array = vm.new_object([of_type, Value(item.0.into()), Value(len as u32), Value::NULL])?;
        let items = vm.alloc(len.saturating_mul(item.size()))?;
        vm.mem.set_word(array, ITEMS, items);
        vm.charge_bytes(len / 4)?;
        Ok(Self(array))
    }

    /// Of as many whole items as there are in `bytes`.
    fn copied(vm: &mut Vm, of_type: Value, item: Item, bytes: Span) -> Res<Self> {
        let array = Self::new(vm, of_type, item, bytes.len as usize / item.size())?;
        let items = array.span(vm);
        vm.mem.copy(Span { len: items.len, ..bytes }, items.address);
        Ok(array)
    }

    #[inline(always)]
    fn of_type(self, vm: &Vm) -> Value {
        vm.mem.field(self.0, 0)
    }

    #[inline(always)]
    fn is_view(self, vm: &Vm) -> bool {
        self.of_type(vm) == types::MEMORYVIEW
    }

    #[inline(always)]
    fn item(self, vm: &Vm) -> Item {
        Item((vm.mem.word(self.0, SHAPE) & !READ_ONLY) as u8)
    }

    #[inline(always)]
    fn is_writable(self, vm: &Vm) -> bool {
        vm.mem.word(self.0, SHAPE) & READ_ONLY == 0
    }

    #[inline(always)]
    fn len(self, vm: &Vm) -> usize {
        vm.mem.count(self.0, LEN, 1) as usize
    }

    /// An array's spare room, or a view's offset.
    #[inline(always)]
    fn extra(self, vm: &Vm) -> usize {
        vm.mem.word(self.0, SHAPE) as usize >> 8
    }

    #[inline(always)]
    fn set_extent(self, vm: &mut Vm, len: usize, extra: usize) {
        let shape = vm.mem.word(self.0, SHAPE) & 0xff | (extra.min(MAX_EXTRA) as u32) << 8;
        vm.mem.set_word(self.0, SHAPE, shape);
        vm.mem.set_word(self.0, LEN, len as u32);
    }

    /// The bytes of the items from `start` up to `end`.
    #[inline(always)]
    fn part(self, vm: &Vm, start: usize, end: usize) -> Span {
        let (size, offset) = (self.item(vm).size(), if self.is_view(vm) { self.extra(vm) } else { 0 });
        let address = vm.mem.word(self.0, ITEMS).wrapping_add(((offset + start) * size) as u32);
        Span::new(address, end.saturating_sub(start) * size)
    }

    #[inline(always)]
    fn span(self, vm: &Vm) -> Span {
        self.part(vm, 0, self.len(vm))
    }

    #[inline(always)]
    fn get(self, vm: &mut Vm, index: usize) -> Res {
        match self.item(vm) {
            // The board's arrays accept these codes of `struct`, and cannot read them.
            Item(b'e' | b'S') => Ok(Value::small(0)),
            item => item.read(vm, self.part(vm, index, index).address, ByteOrder::Little),
        }
    }

    #[inline(always)]
    fn store(self, vm: &mut Vm, index: usize, bits: u64) {
        self.item(vm).store(vm, self.part(vm, index, index).address, bits, ByteOrder::Little);
    }

    /// Changes the length. If the room must grow, it grows by `spare` items more than is needed.
    #[inline]
    fn resize(self, vm: &mut Vm, len: usize, spare: usize) -> Res<()> {
        let mut capacity = self.len(vm) + self.extra(vm);
        if len > capacity {
            capacity = len + spare;
            let items = vm.realloc(vm.mem.word(self.0, ITEMS), capacity * self.item(vm).size())?;
            vm.mem.set_word(self.0, ITEMS, items);
        }
        self.set_extent(vm, len, capacity - len);
        Ok(())
    }

    #[inline]
    fn append(self, vm: &mut Vm, value: Value) -> Res<()> {
        let bits = self.item(vm).encode(vm, value)?;
        let len = self.len(vm);
        self.resize(vm, len + 1, GROWTH - 1)?;
        self.store(vm, len, bits);
        Ok(())
    }

    fn extend(self, vm: &mut Vm, source: Value) -> Res<()> {
        match vm.buffer_of(source) {
            Some(buffer) => self.splice(vm, self.len(vm)..self.len(vm), buffer.span),
            None => self.fill(vm, self.len(vm), source),
        }
    }

    /// Stores an iterable's items from `index` on, and appends those that go past the end.
    fn fill(self, vm: &mut Vm, mut index: usize, iterable: Value) -> Res<()> {
        let (iterator, reserved) = (vm.new_iterator(iterable)?, self.len(vm));
        let mut step = |vm: &mut Vm| {
            let Some(value) = vm.next(iterator)? else { return Ok(false) };
            if index < reserved {
                let bits = self.item(vm).encode(vm, value)?;
                self.store(vm, index, bits);
                index += 1;
            } else {
                self.append(vm, value)?;
            }
            Ok(true)
        };
        while vm.scoped(&mut step)? {}
        Ok(())
    }

    /// Replaces a range of an array's items with as many whole ones as there are in `source`.
    fn splice(self, vm: &mut Vm, range: std::ops::Range<usize>, source: Span) -> Res<()> {
        let (old, len, size) = (self.span(vm), self.len(vm), self.item(vm).size());
        let count = source.len as usize / size;
        let source = source.part(0, count * size);
        let is_own = (old.address..old.end()).contains(&source.address);
        let saved = is_own.then(|| vm.mem.bytes(source).to_vec());
        self.resize(vm, (len + count).saturating_sub(range.len()), 0)?;
        let target = self.part(vm, range.start, range.start + count);
        vm.mem.copy(self.part(vm, range.end, len), target.end());
        match saved {
            Some(bytes) => vm.mem.write_bytes(target.address, &bytes),
            None => vm.mem.copy(source, target.address),
        }
        Ok(())
    }
}

impl Vm {
    pub(crate) fn new_bytearray_from(&mut self, bytes: Span) -> Res {
        Ok(Array::copied(self, types::BYTEARRAY, Item::BYTE, bytes)?.0)
    }

    /// The bytes of an object that may be changed through them.
    pub(crate) fn to_writable(&mut self, value: Value) -> Res<Span> {
        let buffer = self.buffer_of(value).filter(|buffer| buffer.writable);
        Ok(buffer.ok_or_else(|| self.type_error("object with buffer protocol required"))?.span)
    }
}
