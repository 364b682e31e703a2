//! Common cases that cannot raise and need no collection. Each gives `None` for all other cases.

use ferrule_compiler::bytecode::{BinaryOp, UnaryOp};

use crate::code::op::Orders;
use crate::objects::{array, list, table, tuple};
use crate::protocol::quick_truth;
use crate::qstr::Qstr;
use crate::types::{self, flag};
use crate::value::Value;
use crate::vm::Vm;

/// The tagged words of two small ints: twice the number, plus one.
#[inline(always)]
pub(super) fn tagged(left: Value, right: Value) -> Option<(i32, i32)> {
    (left.0 & right.0 & 1 != 0).then_some((left.0 as i32, right.0 as i32))
}

/// Arithmetic on small ints whose result is one.
#[inline(always)]
pub(super) fn on_ints(op: BinaryOp, left: i32, right: i32) -> Option<Value> {
    let (a, b) = (left >> 1, right >> 1);
    let word = match op {
        BinaryOp::Add => left.checked_add(right - 1)?,
        BinaryOp::Subtract => left.checked_sub(right - 1)?,
        BinaryOp::Multiply => (left - 1).checked_mul(b)? | 1,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right | 1,
        BinaryOp::Rshift if (0..32).contains(&b) => left >> b | 1,
        BinaryOp::Lshift if (0..32).contains(&b) => return Value::try_small(i64::from(a) << b),
        BinaryOp::FloorDivide if b > 0 => return Some(Value::small(a.div_euclid(b))),
        BinaryOp::Modulo if b > 0 => return Some(Value::small(a.rem_euclid(b))),
        _ => return None,
    };
    Some(Value(word as u32))
}

impl Vm {
    /// A float, or a small int as the board converts it.
    #[inline(always)]
    fn number(&self, value: Value) -> Option<f64> {
        if self.is_object(value, types::FLOAT) {
            Some(self.mem.double(value))
        } else {
            value.as_small().map(|int| self.float.round(int.into()))
        }
    }

    #[inline(always)]
    fn quick_float(&mut self, number: f64) -> Option<Value> {
        let float = self.quick_block()?;
        self.mem.write(float.0, [types::FLOAT, Value::NULL]);
        self.mem.set_double(float, self.float.round(number));
        Some(float)
    }

    /// `op` is a plain operator, and a constant wherever this is inlined.
    #[inline(always)]
    pub(super) fn quick_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        self.narrow_arithmetic(op, left, right).or_else(|| self.quick_wide_arithmetic(op, left, right))
    }

    /// On small ints and floats.
    #[inline(always)]
    pub(super) fn narrow_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        if op != BinaryOp::TrueDivide
            && let Some((left, right)) = tagged(left, right)
        {
            return on_ints(op, left, right);
        }
        let result = match op {
            BinaryOp::Add => self.number(left)? + self.number(right)?,
            BinaryOp::Subtract => self.number(left)? - self.number(right)?,
            BinaryOp::Multiply => self.number(left)? * self.number(right)?,
            BinaryOp::TrueDivide => {
                self.number(left)? / self.number(right).filter(|&divisor| divisor != 0.0)?
            }
            _ => return None,
        };
        self.quick_float(result)
    }

    /// Whether the order of two values is one of `orders`.
    #[inline(always)]
    pub(super) fn quick_compare(
        &self,
        op: BinaryOp,
        orders: Orders,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        match tagged(left, right) {
            Some((left, right)) => Some(orders.include(left, right)),
            None if self.is_object(left, types::FLOAT) && self.is_object(right, types::FLOAT) => {
                Some(orders.include(self.mem.double(left), self.mem.double(right)))
            }
            None => self.compare_others(op, orders, left, right),
        }
    }

    #[inline(never)]
    fn compare_others(&self, op: BinaryOp, orders: Orders, left: Value, right: Value) -> Option<bool> {
        if let (Some(left), Some(right)) = (self.number(left), self.number(right)) {
            return Some(orders.include(left, right));
        }
        if let (Some(left), Some(right)) = (self.wide_of(left), self.wide_of(right)) {
            return Some(orders.include(left, right));
        }
        let equal =
            matches!(op, BinaryOp::Equal | BinaryOp::NotEqual).then(|| self.quick_equal(left, right))??;
        Some(orders.include(true, equal))
    }

    /// An operator that has no op of its own.
    #[inline(never)]
    pub(super) fn quick_binary(&self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        match op {
            BinaryOp::Is => Some(left == right),
            BinaryOp::In => self.quick_contains(right, left),
            _ => self.quick_compare(op, Orders::of(op, true)?, left, right),
        }
        .map(Value::from)
    }

    #[inline(never)]
    pub(super) fn quick_unary(&mut self, op: UnaryOp, value: Value) -> Option<Value> {
        match (op, value.as_small()) {
            (UnaryOp::Not, _) => self.quick_truth(value).map(|truth| (!truth).into()),
            (UnaryOp::Negative, Some(int)) => Value::try_small(-i64::from(int)),
            (UnaryOp::Invert, Some(int)) => Some(Value::small(!int)),
            (UnaryOp::Negative, None) => self.quick_float(-self.number(value)?),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn quick_truth(&self, value: Value) -> Option<bool> {
        quick_truth(value).or_else(|| self.items_of(value).map(|items| items.len != 0))
    }

    /// Counts a small int on, and says whether the loop goes on.
    #[inline(always)]
    pub(super) fn quick_count(
        counter: Value,
        step: i16,
        limit: Value,
        orders: Orders,
    ) -> Option<(Value, bool)> {
        let (counter, limit) = tagged(counter, limit)?;
        let next = counter.checked_add(2 * i32::from(step))?;
        Some((Value(next as u32), orders.include(next, limit)))
    }

    /// The address of the value, if an instance has the attribute at `place`, and its class none of `unless`.
    #[inline(always)]
    pub(super) fn attribute_at(&self, object: Value, name: Qstr, place: u32, unless: u32) -> Option<u32> {
        let flags =
            self.mem.word(object.is_address().then(|| self.mem.field(object, 0))?, types::field::FLAGS);
        let attributes = table::map(object);
        if flags & (flag::CLASS | unless) != flag::CLASS || place >= attributes.capacity(self) {
            return None;
        }
        let entry = attributes.entry(self, place);
        (entry.key(self) == name.into()).then(|| entry.value_address())
    }

    #[inline(always)]
    pub(super) fn quick_item(&self, object: Value, index: Value) -> Option<Value> {
        if self.is_object(object, types::DICT) {
            return self.quick_dict_item(object, index);
        }
        let (Some(index), true) = (index.as_small(), object.is_address()) else { return None };
        match self.mem.field(object, 0) {
            types::LIST => self.wrapped(list::items(self, object), index).map(|slot| self.mem.item(slot, 0)),
            types::TUPLE => {
                self.wrapped(tuple::items(self, object), index).map(|slot| self.mem.item(slot, 0))
            }
            types::BYTEARRAY | types::BYTES => {
                Some(Value::small(self.mem.byte(self.byte_address(object, index)?).into()))
            }
            _ => self.quick_packed_item(object, index),
        }
    }

    #[inline(always)]
    pub(super) fn quick_set_item(&mut self, object: Value, index: Value, value: Value) -> Option<()> {
        if self.is_object(object, types::DICT) {
            return self.quick_set_dict_item(object, index, value);
        }
        let (Some(index), true) = (index.as_small(), object.is_address()) else { return None };
        match self.mem.field(object, 0) {
            types::LIST => {
                self.mem.set_item(self.wrapped(list::items(self, object), index)?, 0, value.present()?)
            }
            types::BYTEARRAY => {
                let byte = value.as_small()?.try_into().ok()?;
                self.mem.set_byte(self.byte_address(object, index)?, byte);
            }
            _ => self.quick_set_packed_item(object, index, value)?,
        }
        Some(())
    }

    /// The address of an item, counted from the end if `index` is negative.
    #[inline(always)]
    fn wrapped(&self, items: crate::protocol::Items, index: i32) -> Option<u32> {
        let place = if index < 0 { items.len.wrapping_add_signed(index) } else { index as u32 };
        (place < items.len).then(|| items.address.wrapping_add(place.wrapping_mul(4)))
    }

    /// Bytes have their length and address where a bytearray has.
    #[inline(always)]
    fn byte_address(&self, object: Value, index: i32) -> Option<u32> {
        ((index as u32) < self.mem.word(object, array::LEN))
            .then(|| self.mem.word(object, array::ITEMS).wrapping_add(index as u32))
    }

    #[inline(always)]
    pub(super) fn quick_append(&mut self, this: Value, item: Value) -> Option<()> {
        let items = list::items(self, this);
        (items.len < self.mem.word(this, list::CAPACITY)).then(|| {
            self.mem.set_item(items.address, items.len, item);
            self.mem.set_word(this, list::LEN, items.len + 1);
        })
    }

    #[inline(always)]
    pub(crate) fn quick_pair(&mut self, first: Value, second: Value) -> Option<Value> {
        let pair = self.quick_block()?;
        self.mem.write(pair.0, [types::TUPLE, Value(2), first, second]);
        Some(pair)
    }

    /// Steps a loop's iterator, and gives the item or `DONE`. Those that are always in the heap are `object`.
    #[inline(always)]
    pub(super) fn quick_next(&mut self, words: &mut [Value; 4], object: Value) -> Option<Value> {
        match words[0] {
            types::LIST_ITERATOR | types::TUPLE_ITERATOR | types::RANGE_ITERATOR => {
                self.quick_next_in_sequence(words)
            }
            types::GENERATOR => None,
            types::ENUMERATE | types::ZIP | types::REVERSED => self.quick_next_of(object),
            types::DICT_ITERATOR | types::SET_ITERATOR => self.quick_next_entry(words),
            _ => self.quick_next_packed(words),
        }
    }

    /// Steps the words of a list's, a tuple's or a range's iterator, and gives the item or `DONE`.
    #[inline(always)]
    pub(crate) fn quick_next_in_sequence(&self, words: &mut [Value; 4]) -> Option<Value> {
        let items = match words[0] {
            types::LIST_ITERATOR => list::items(self, words[1]),
            types::TUPLE_ITERATOR => tuple::items(self, words[1]),
            types::RANGE_ITERATOR => {
                let [_, next, stop, step] = words.map(|word| word.0 as i32);
                if if step > 0 { next >= stop } else { next <= stop } {
                    return Some(Value::DONE);
                }
                let item = Value::try_small(next.into())?;
                words[1] = Value(next.checked_add(step)? as u32);
                return Some(item);
            }
            _ => return self.quick_next_packed(words),
        };
        let Some(item) = items.get(self, words[2].0) else { return Some(Value::DONE) };
        words[2].0 += 1;
        Some(item)
    }
}
