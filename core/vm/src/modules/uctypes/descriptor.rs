//! What the numbers, tuples and dicts of a `uctypes` descriptor mean, and how large a structure is.

use crate::objects::array::Item;
use crate::objects::table;
use crate::types;
use crate::value::{Raised, Value};
use crate::vm::Vm;

pub(super) const NATIVE: i32 = 2;
const POINTER_BYTES: u32 = 4;
/// A descriptor can contain itself, or the same large part many times over.
const MAX_DEPTH: u32 = 100;
const MAX_FIELDS: u32 = 1 << 20;

/// A small int with a type in its top four bits.
#[derive(Clone, Copy)]
pub(super) struct Scalar(u32);

impl Scalar {
    fn of(number: Value) -> Self {
        Self(number.0 >> 1)
    }

    fn code(self) -> usize {
        self.0 as usize >> 27
    }

    /// For a bit field, the unsigned integer that holds it.
    pub(super) fn item(self) -> Item {
        Item::of(b"BbHhIiQqBBHHIIfd"[self.code()]).expect("these are typecodes")
    }

    /// An array's length, or a plain field's offset.
    fn number(self) -> u32 {
        self.0 & ((1 << 27) - 1)
    }

    pub(super) fn offset(self) -> u32 {
        self.number() & if self.bits().is_some() { (1 << 17) - 1 } else { u32::MAX }
    }

    /// A bit field's lowest bit and its mask, before shifting.
    pub(super) fn bits(self) -> Option<(u32, u32)> {
        (8..14).contains(&self.code()).then(|| (self.0 >> 17 & 31, (1 << (self.0 >> 22 & 31)) - 1))
    }

    pub(super) fn is_byte(self) -> bool {
        self.code() == 0
    }
}

#[derive(Clone, Copy)]
pub(super) enum Element {
    Scalar(Scalar),
    Described(Value),
}

#[derive(Clone, Copy)]
pub(super) enum Aggregate {
    Struct(Value),
    Pointer(Element),
    Array(Element, u32),
}

#[derive(Clone, Copy)]
pub(super) enum Descriptor {
    Scalar(Scalar),
    /// A dict.
    Fields(Value),
    /// A tuple, with its offset.
    Aggregate(Aggregate, u32),
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Syntax,
    LoneScalar,
    TooDeep,
}

impl Fault {
    #[cold]
    pub(super) fn raise(self, vm: &mut Vm) -> Raised {
        match self {
            Self::Syntax => vm.type_error("syntax error in uctypes descriptor"),
            Self::LoneScalar => vm.type_error("can't unambiguously get sizeof scalar"),
            Self::TooDeep => vm.error(types::RUNTIME_ERROR, "maximum recursion depth exceeded"),
        }
    }
}

pub(super) fn parse(vm: &Vm, descriptor: Value) -> Result<Descriptor, Fault> {
    match vm.type_of(descriptor) {
        _ if descriptor.is_small() => Ok(Descriptor::Scalar(Scalar::of(descriptor))),
        types::DICT | types::ORDERED_DICT => Ok(Descriptor::Fields(descriptor)),
        types::TUPLE => {
            let items = vm.items_of(descriptor).ok_or(Fault::Syntax)?.values(vm);
            let (first, rest) = items.split_first().ok_or(Fault::Syntax)?;
            let aggregate = match (first.0 >> 30, rest) {
                (0, &[fields]) => Aggregate::Struct(fields),
                (1, &[to]) if to.is_small() => Aggregate::Pointer(Element::Scalar(Scalar::of(to))),
                (1, &[to]) => Aggregate::Pointer(Element::Described(to)),
                (2, &[of]) => Aggregate::Array(Element::Scalar(Scalar::of(of)), Scalar::of(of).number()),
                (2, &[len, of]) => Aggregate::Array(Element::Described(of), Scalar::of(len).number()),
                _ => return Err(Fault::Syntax),
            };
            Ok(Descriptor::Aggregate(aggregate, first.0 << 2 >> 3))
        }
        _ => Err(Fault::Syntax),
    }
}

pub(super) fn size_of(vm: &Vm, descriptor: Value, layout: i32) -> Result<u32, Fault> {
    Measure { vm, is_padded: layout == NATIVE, widest: 1, fields_left: MAX_FIELDS }.size(descriptor, 0)
}

struct Measure<'a> {
    vm: &'a Vm,
    is_padded: bool,
    /// The widest scalar so far in the whole descriptor, to which the board pads each structure in it.
    widest: u32,
    fields_left: u32,
}

impl Measure<'_> {
    fn size(&mut self, descriptor: Value, depth: u32) -> Result<u32, Fault> {
        if depth > MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        match parse(self.vm, descriptor)? {
            Descriptor::Scalar(_) => Err(Fault::LoneScalar),
            Descriptor::Fields(fields) => self.fields(fields, depth),
            Descriptor::Aggregate(aggregate, _) => self.aggregate(aggregate, depth),
        }
    }

    fn fields(&mut self, fields: Value, depth: u32) -> Result<u32, Fault> {
        let (fields, mut place, mut end) = (table::map(fields), 0, 0);
        self.fields_left = self.fields_left.checked_sub(fields.capacity(self.vm)).ok_or(Fault::TooDeep)?;
        while let Some(entry) = fields.next_entry(self.vm, &mut place) {
            end = end.max(match parse(self.vm, entry.value(self.vm))? {
                Descriptor::Scalar(scalar) => scalar.offset() + self.scalar(scalar.item().size() as u32),
                Descriptor::Aggregate(aggregate, offset) => {
                    offset.wrapping_add(self.aggregate(aggregate, depth)?)
                }
                Descriptor::Fields(_) => return Err(Fault::Syntax),
            });
        }
        Ok(if self.is_padded { end.checked_next_multiple_of(self.widest).unwrap_or(0) } else { end })
    }

    fn aggregate(&mut self, aggregate: Aggregate, depth: u32) -> Result<u32, Fault> {
        Ok(match aggregate {
            Aggregate::Struct(fields) => self.size(fields, depth + 1)?,
            Aggregate::Pointer(_) => self.scalar(POINTER_BYTES),
            Aggregate::Array(Element::Scalar(of), len) => self.scalar(of.item().size() as u32) * len,
            Aggregate::Array(Element::Described(of), len) => self.size(of, depth + 1)?.wrapping_mul(len),
        })
    }

    fn scalar(&mut self, bytes: u32) -> u32 {
        self.widest = self.widest.max(bytes);
        bytes
    }
}
