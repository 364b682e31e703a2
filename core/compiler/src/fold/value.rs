//! Values known at compile time. Equal ones share their storage, so `==` is the constant table's equality.

use std::hash::Hash;
use std::rc::Rc;

use ferrule_numbers::Int;
use ferrule_syntax::{MAX_NESTING, Symbol, Symbols};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::Constant;

/// `const()` lets each tuple hold the one before it twice, so a short file can describe a vast value.
const MAX_NESTED_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    None,
    Bool(bool),
    Ellipsis,
    Int(i64),
    Big(u32),
    /// The bits of an `f64`, which tell `0.0` from `-0.0`.
    Float(u64),
    Imaginary(u64),
    Str(Symbol),
    Bytes(Symbol),
    EmptyTuple,
    Tuple {
        index: u32,
        depth: u8,
        bytes: u32,
    },
}

impl Value {
    pub(crate) fn is_true(self) -> bool {
        match self {
            Self::None | Self::EmptyTuple => false,
            Self::Bool(value) => value,
            Self::Int(value) => value != 0,
            Self::Float(bits) | Self::Imaginary(bits) => f64::from_bits(bits) != 0.0,
            Self::Str(text) | Self::Bytes(text) => text != Symbol::EMPTY,
            Self::Ellipsis | Self::Big(_) | Self::Tuple { .. } => true,
        }
    }
}

/// Numbers its items in the order in which they first come.
pub(crate) struct Numbered<T> {
    pub(crate) items: Vec<T>,
    indexes: FxHashMap<T, u32>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indexes: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    pub(crate) fn index(&mut self, item: T) -> u32 {
        *self.indexes.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}

pub(crate) struct Values<'a> {
    symbols: &'a Symbols,
    bigs: Numbered<Rc<BigInt>>,
    tuples: Numbered<Rc<[Value]>>,
    nested_bytes: u64,
}

impl<'a> Values<'a> {
    pub(super) fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, bigs: Numbered::default(), tuples: Numbered::default(), nested_bytes: 0 }
    }

    pub(super) fn int(&mut self, value: Int) -> Value {
        match value {
            Int::Small(small) => Value::Int(small),
            Int::Big(big) => Value::Big(self.bigs.index(Rc::new(big))),
        }
    }

    pub(crate) fn big(&self, index: u32) -> &BigInt {
        &self.bigs.items[index as usize]
    }

    /// `None` if it is too large or too deep to write out, and so is better built at run time.
    pub(super) fn tuple(&mut self, items: Rc<[Value]>) -> Option<Value> {
        let (mut depth, mut bytes) = (1, items.len() as u64);
        for &item in items.iter() {
            bytes += match item {
                Value::Tuple { depth: inner, bytes, .. } => {
                    depth = depth.max(inner + 1);
                    bytes.into()
                }
                Value::Big(index) => self.big(index).bits() / 8,
                Value::Str(text) | Value::Bytes(text) => self.symbols.bytes(text).len() as u64,
                _ => 0,
            };
        }
        self.nested_bytes += bytes;
        let fits = u32::from(depth) <= MAX_NESTING && self.nested_bytes <= MAX_NESTED_BYTES;
        fits.then(|| Value::Tuple { index: self.tuples.index(items), depth, bytes: bytes as u32 })
    }

    pub(crate) fn export(&self, value: Value) -> Constant {
        match value {
            Value::None => Constant::None,
            Value::Bool(value) => Constant::Bool(value),
            Value::Ellipsis => Constant::Ellipsis,
            Value::Int(value) => Constant::Int(value.into()),
            Value::Big(index) => Constant::Int(self.big(index).clone()),
            Value::Float(bits) => Constant::Float(f64::from_bits(bits)),
            Value::Imaginary(bits) => Constant::Complex(0.0, f64::from_bits(bits)),
            Value::Str(text) => Constant::Str(self.symbols.bytes(text).into()),
            Value::Bytes(text) => Constant::Bytes(self.symbols.bytes(text).into()),
            Value::EmptyTuple => Constant::Tuple(Vec::new()),
            Value::Tuple { index, .. } => Constant::Tuple(
                self.tuples.items[index as usize].iter().map(|&item| self.export(item)).collect(),
            ),
        }
    }
}
