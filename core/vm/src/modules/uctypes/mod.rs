//! The `uctypes` module: C structures at any address. Its constants are in the board's data, for the compiler.

mod descriptor;

use std::io::Write;

use self::descriptor::{Aggregate, Descriptor, Element, Fault, NATIVE, Scalar};
use crate::heap::Span;
use crate::native::{Args, Member, Members};
use crate::objects::array::{self, ByteOrder};
use crate::objects::table;
use crate::protocol::{Style, Unary};
use crate::qstr::Qstr;
use crate::types::{self, Buffer, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const LITTLE_ENDIAN: i32 = 0;

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!("struct"), types::C_STRUCT),
    Member::function(q!(sizeof), 1..=2, size_of),
    Member::function(q!(addressof), 1..=1, |vm, args| {
        vm.to_buffer(args[0]).and_then(|buffer| vm.new_int(buffer.span.address.into()))
    }),
    Member::function(q!(bytes_at), 2..=2, |vm, args| {
        to_span(vm, args).and_then(|bytes| vm.new_text_from(types::BYTES, bytes))
    }),
    Member::function(q!(bytearray_at), 2..=2, |vm, args| {
        to_span(vm, args).and_then(|bytes| vm.new_object(array::bytearray_over(bytes)))
    }),
]];

pub(crate) const STRUCT: TypeDef = TypeDef {
    construct: Some(construct),
    print: Some(print),
    unary: Some(|vm, op, this| match (op, View::of(vm, this)) {
        (Unary::Int, view) if let Some(Aggregate::Pointer(_)) = view.aggregate(vm) => {
            view.pointee(vm).and_then(|address| vm.new_int(address.into()))
        }
        _ => Ok(Value::NOT_IMPLEMENTED),
    }),
    attribute: Some(|vm, this, name| Ok(Some(View::of(vm, this).field(vm, name, None)?.into()))),
    set_attribute: Some(|vm, this, name, value| {
        View::of(vm, this).field(vm, name, value.present()).map(|_| true)
    }),
    item: Some(|vm, this, index| View::of(vm, this).element(vm, index, None)),
    set_item: Some(|vm, this, index, value| {
        Ok(value != Value::NULL && View::of(vm, this).element(vm, index, Some(value))? != Value::NULL)
    }),
    buffer: Some(|vm, this| {
        let View { descriptor, address, layout } = View::of(vm, this);
        let len = descriptor::size_of(vm, descriptor, layout).unwrap_or(0).min(vm.heap.total_bytes() as u32);
        Buffer { span: Span { address, len }, typecode: b'B', writable: true }
    }),
    ..TypeDef::named(q!("struct"))
};

fn to_span(vm: &mut Vm, args: &[Value]) -> Res<Span> {
    let (address, len) = (vm.to_wrapped_int(args[0])? as u32, vm.to_wrapped_int(args[1])? as u32);
    checked_span(vm, address, len)
}

fn checked_span(vm: &mut Vm, address: u32, len: u32) -> Res<Span> {
    Ok(Span { address: if len == 0 { address } else { vm.to_memory_address(address)? }, len })
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 2..=3)?;
    let address = vm.to_wrapped_int(args[0])? as u32;
    let layout = args.get(2).map_or(Ok(NATIVE), |&layout| vm.to_int(layout))?;
    View { descriptor: args[1], address, layout }.to_object(vm)
}

fn print(vm: &mut Vm, out: &mut Vec<u8>, this: Value, _: Style) -> Res<()> {
    let view = View::of(vm, this);
    let kind = match descriptor::parse(vm, view.descriptor) {
        Ok(Descriptor::Fields(_)) => "STRUCT",
        Ok(Descriptor::Aggregate(Aggregate::Pointer(_), _)) => "PTR",
        Ok(Descriptor::Aggregate(Aggregate::Array(..), _)) => "ARRAY",
        _ if vm.is_object(view.descriptor, types::TUPLE) => "unk",
        _ => "ERROR",
    };
    _ = write!(out, "<struct {kind} {:x}>", view.address);
    Ok(())
}

fn size_of(vm: &mut Vm, args: &[Value]) -> Res {
    let view = match (vm.type_of(args[0]), args.get(1)) {
        (types::BYTEARRAY, _) => return vm.len(args[0]).map(|len| Value::small(len as i32)),
        (types::C_STRUCT, None) => View::of(vm, args[0]),
        (types::C_STRUCT, Some(_)) => return Err(vm.bare_error(types::TYPE_ERROR)),
        (_, layout) => {
            let layout = layout.map_or(Ok(NATIVE), |&layout| vm.to_int(layout))?;
            View { descriptor: args[0], address: 0, layout }
        }
    };
    view.size(vm).map(|size| Value::small(size as i32))
}

/// The fields of a `struct` object.
#[derive(Clone, Copy)]
struct View {
    descriptor: Value,
    address: u32,
    layout: i32,
}

impl View {
    fn of(vm: &Vm, this: Value) -> Self {
        Self {
            descriptor: vm.mem.field(this, 1),
            address: vm.mem.word(this, 2),
            layout: vm.mem.word(this, 3) as i32,
        }
    }

    fn to_object(self, vm: &mut Vm) -> Res {
        vm.new_object([types::C_STRUCT, self.descriptor, Value(self.address), Value(self.layout as u32)])
    }

    fn moved(self, bytes: u32) -> Self {
        Self { address: self.address.wrapping_add(bytes), ..self }
    }

    fn size(self, vm: &mut Vm) -> Res<u32> {
        descriptor::size_of(vm, self.descriptor, self.layout).map_err(|fault| fault.raise(vm))
    }

    fn aggregate(self, vm: &Vm) -> Option<Aggregate> {
        match descriptor::parse(vm, self.descriptor) {
            Ok(Descriptor::Aggregate(aggregate, _)) => Some(aggregate),
            _ => None,
        }
    }

    fn pointee(self, vm: &mut Vm) -> Res<u32> {
        let pointer = checked_span(vm, self.address, 4)?;
        Ok(u32::from_le_bytes(vm.mem.bytes(pointer).try_into().unwrap_or_default()))
    }

    /// Reads the scalar at this address, or stores `assigned` there.
    fn scalar(self, vm: &mut Vm, scalar: Scalar, assigned: Option<Value>) -> Res {
        let (item, address) = (scalar.item(), vm.to_memory_address(self.address)?);
        let order =
            if matches!(self.layout, LITTLE_ENDIAN | NATIVE) { ByteOrder::Little } else { ByteOrder::Big };
        let bits = match (scalar.bits(), assigned) {
            (None, None) => return item.read(vm, address, order),
            (None, Some(value)) => item.encode(vm, value)?,
            (Some((lowest, mask)), _) => {
                let whole = item.load(vm, address, order) as u32 & u32::MAX >> (32 - 8 * item.size());
                let Some(value) = assigned else { return vm.new_int((whole >> lowest & mask).into()) };
                (whole & !(mask << lowest) | (vm.to_int(value)? as u32 & mask) << lowest).into()
            }
        };
        item.store(vm, address, bits, order);
        Ok(Value::NONE)
    }

    fn field(self, vm: &mut Vm, name: Qstr, assigned: Option<Value>) -> Res {
        let Ok(Descriptor::Fields(fields)) = descriptor::parse(vm, self.descriptor) else {
            return Err(vm.type_error("struct: no fields"));
        };
        let descriptor = table::map(fields).get(vm, name.into())?;
        let descriptor = descriptor.ok_or_else(|| vm.error_with(types::KEY_ERROR, name.into()))?;
        match descriptor::parse(vm, descriptor) {
            Ok(Descriptor::Scalar(scalar)) => self.moved(scalar.offset()).scalar(vm, scalar, assigned),
            Ok(Descriptor::Aggregate(aggregate, offset)) if assigned.is_none() => match aggregate {
                Aggregate::Array(Element::Scalar(of), len) if of.is_byte() => {
                    let bytes = checked_span(vm, self.moved(offset).address, len)?;
                    vm.new_object(array::bytearray_over(bytes))
                }
                Aggregate::Struct(descriptor) => Self { descriptor, ..self.moved(offset) }.to_object(vm),
                _ => Self { descriptor, ..self.moved(offset) }.to_object(vm),
            },
            _ => Err(Fault::Syntax.raise(vm)),
        }
    }

    /// Gives null for an assignment that is not supported. As on the board, an index may be negative,
    /// and assigning through a pointer does nothing.
    fn element(self, vm: &mut Vm, index: Value, assigned: Option<Value>) -> Res {
        let index = index.0 as i32 >> 1;
        let (first, element, assigned) = match self.aggregate(vm) {
            Some(Aggregate::Array(_, len)) if index >= len as i32 => {
                return Err(vm.error(types::INDEX_ERROR, "struct: index out of range"));
            }
            Some(Aggregate::Array(element, _)) => (self, element, assigned),
            Some(Aggregate::Pointer(element)) => {
                let layout = if matches!(element, Element::Scalar(_)) { NATIVE } else { self.layout };
                (Self { address: self.pointee(vm)?, layout, ..self }, element, None)
            }
            _ => return Err(vm.type_error("struct: can't index")),
        };
        match element {
            Element::Scalar(of) => {
                first.moved((index as u32).wrapping_mul(of.item().size() as u32)).scalar(vm, of, assigned)
            }
            Element::Described(_) if assigned.is_some() => Ok(Value::NULL),
            Element::Described(descriptor) => {
                let first = Self { descriptor, ..first };
                first.moved((index as u32).wrapping_mul(first.size(vm)?)).to_object(vm)
            }
        }
    }
}
