//! Unary and binary operators, truth, equality and hashing.

use std::cmp::Ordering;

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_machine::Stream;

use super::Target;
use crate::qstr::Qstr;
use crate::types::{self, BinarySlot, TypeDef, flag};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Positive,
    Negative,
    Invert,
    Abs,
    /// A type that has `Len` can do without.
    Bool,
    Len,
    /// Gives a small int.
    Hash,
    Int,
    Float,
    Complex,
}

impl Unary {
    fn method(self) -> Qstr {
        match self {
            Self::Positive => q!(__pos__),
            Self::Negative => q!(__neg__),
            Self::Invert => q!(__invert__),
            Self::Abs => q!(__abs__),
            Self::Bool => q!(__bool__),
            Self::Len => q!(__len__),
            Self::Hash => q!(__hash__),
            Self::Int => q!(__int__),
            Self::Float => q!(__float__),
            Self::Complex => q!(__complex__),
        }
    }
}

/// The special methods of a plain operator: in place, plain and reflected. Firmware has only two in-place ones.
fn methods(op: BinaryOp) -> [Qstr; 3] {
    const NO: Qstr = q!("");
    match op {
        BinaryOp::Less => [NO, q!(__lt__), NO],
        BinaryOp::More => [NO, q!(__gt__), NO],
        BinaryOp::Equal => [NO, q!(__eq__), NO],
        BinaryOp::LessEqual => [NO, q!(__le__), NO],
        BinaryOp::MoreEqual => [NO, q!(__ge__), NO],
        BinaryOp::NotEqual => [NO, q!(__ne__), NO],
        BinaryOp::In => [NO, q!(__contains__), NO],
        BinaryOp::Add => [q!(__iadd__), q!(__add__), q!(__radd__)],
        BinaryOp::Subtract => [q!(__isub__), q!(__sub__), q!(__rsub__)],
        BinaryOp::Multiply => [NO, q!(__mul__), q!(__rmul__)],
        BinaryOp::MatMultiply => [NO, q!(__matmul__), q!(__rmatmul__)],
        BinaryOp::FloorDivide => [NO, q!(__floordiv__), q!(__rfloordiv__)],
        BinaryOp::TrueDivide => [NO, q!(__truediv__), q!(__rtruediv__)],
        BinaryOp::Modulo => [NO, q!(__mod__), q!(__rmod__)],
        BinaryOp::Power => [NO, q!(__pow__), q!(__rpow__)],
        BinaryOp::Or => [NO, q!(__or__), q!(__ror__)],
        BinaryOp::Xor => [NO, q!(__xor__), q!(__rxor__)],
        BinaryOp::And => [NO, q!(__and__), q!(__rand__)],
        BinaryOp::Lshift => [NO, q!(__lshift__), q!(__rlshift__)],
        BinaryOp::Rshift => [NO, q!(__rshift__), q!(__rrshift__)],
        _ => [NO; 3],
    }
}

/// What a comparison gives for operands in this order, or `NOT_IMPLEMENTED` if `op` is no comparison.
/// `None` stands for operands that have no order, such as NaN.
#[inline]
pub(crate) fn holds(op: BinaryOp, order: Option<Ordering>) -> Value {
    let test = match op {
        BinaryOp::Less => Ordering::is_lt,
        BinaryOp::More => Ordering::is_gt,
        BinaryOp::Equal => Ordering::is_eq,
        BinaryOp::LessEqual => Ordering::is_le,
        BinaryOp::MoreEqual => Ordering::is_ge,
        _ => return Value::NOT_IMPLEMENTED,
    };
    order.is_some_and(test).into()
}

/// The tries at an operator, in order. For `==` and `!=`, `__ne__` takes the place of the in-place method.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    InPlace,
    Plain,
    SwappedNotEqual,
    Reflected,
}

const ATTEMPTS: [Attempt; 4] =
    [Attempt::InPlace, Attempt::Plain, Attempt::SwappedNotEqual, Attempt::Reflected];

impl Vm {
    /// Gives `NOT_IMPLEMENTED` if the value lacks the operator.
    #[inline]
    pub(crate) fn begin_try_unary(&mut self, op: Unary, value: Value) -> Res {
        match self.target(value, op.method(), |slots| slots.unary)? {
            Target::Method(method) => self.begin_call_with(method.value, &[value], Default::default()),
            Target::Slot(unary, this) => unary(self, op, this),
            Target::Missing => Ok(Value::NOT_IMPLEMENTED),
        }
    }

    #[inline]
    pub(crate) fn try_unary(&mut self, op: Unary, value: Value) -> Res<Option<Value>> {
        let started = self.begin_try_unary(op, value);
        Ok(Some(self.finish(started)?).filter(|&result| result != Value::NOT_IMPLEMENTED))
    }

    pub(crate) fn begin_unary(&mut self, op: Unary, value: Value) -> Res {
        match self.begin_try_unary(op, value)? {
            Value::NOT_IMPLEMENTED => Err(self.no_unary(op, value)),
            result => Ok(result),
        }
    }

    #[cold]
    fn no_unary(&mut self, op: Unary, value: Value) -> Raised {
        let (method, kind) = (self.qstr_text(op.method()), self.type_name(value));
        self.type_error(match op {
            Unary::Len => format!("object of type '{kind}' has no len()"),
            _ => format!("unsupported type for {method}: '{kind}'"),
        })
    }

    /// Gives `True` or `False`.
    pub(crate) fn begin_truth(&mut self, value: Value) -> Res {
        if let Some(truth) = quick_truth(value) {
            return Ok(truth.into());
        }
        match self.begin_try_unary(Unary::Bool, value) {
            Ok(Value::NOT_IMPLEMENTED) => {
                let started = self.begin_try_unary(Unary::Len, value);
                self.and_then(started, [], |_, len, _| Ok((len != Value::small(0)).into()))
            }
            started => self.and_then(started, [], |_, truth, _| Ok((truth == Value::TRUE).into())),
        }
    }

    #[inline]
    pub(crate) fn truth(&mut self, value: Value) -> Res<bool> {
        if let Some(truth) = quick_truth(value) {
            return Ok(truth);
        }
        let started = self.begin_truth(value);
        Ok(self.finish(started)? == Value::TRUE)
    }

    #[inline(always)]
    pub(crate) fn hash(&mut self, value: Value) -> Res<i32> {
        match (value.as_small(), value.as_qstr()) {
            (Some(number), _) => Ok(number),
            (_, Some(name)) => Ok(self.qstrs.get(name).hash.into()),
            _ if self.is_object(value, types::STR) => Ok(self.text_hash(value).into()),
            _ => self.hash_by_type(value),
        }
    }

    fn hash_by_type(&mut self, value: Value) -> Res<i32> {
        let hash = match self.target(value, q!(__hash__), |slots| slots.unary)? {
            Target::Method(method) => self.call(method.value, &[value])?,
            Target::Slot(unary, this) => self.nested(|vm| unary(vm, Unary::Hash, this))?,
            Target::Missing
                if self.is_class_instance(value)
                    && self.lookup(self.type_of(value), q!(__eq__)).entry.is_some() =>
            {
                Value::NOT_IMPLEMENTED
            }
            Target::Missing => Value::small(value.0 as i32),
        };
        if hash == Value::NOT_IMPLEMENTED {
            return Err(self.no_unary(Unary::Hash, value));
        }
        Ok(self.to_wrapped_int(hash)? << 1 >> 1)
    }

    /// `left == right`, as containers compare their items.
    #[inline]
    pub(crate) fn equal(&mut self, left: Value, right: Value) -> Res<bool> {
        match self.quick_equal(left, right) {
            Some(equal) => Ok(equal),
            None if let Some(order) = self.plain_order(left, right) => Ok(order.is_eq()),
            None => self.compare(BinaryOp::Equal, left, right),
        }
    }

    /// Equality, where it is plain from the values alone.
    #[inline(always)]
    pub(crate) fn quick_equal(&self, left: Value, right: Value) -> Option<bool> {
        let is_plain = |value: Value| !value.is_address() && value.as_bool().is_none();
        if is_plain(left) && is_plain(right) {
            return Some(left == right);
        }
        match (self.type_of(left), self.type_of(right)) {
            (types::STR, types::STR) => Some(self.same_text(left, right)),
            (types::FLOAT | types::COMPLEX, _) => None,
            (class, _) if left == right && !self.has_flag(class, flag::CLASS) => Some(true),
            _ => None,
        }
    }

    /// The truth of a comparison.
    pub(crate) fn compare(&mut self, op: BinaryOp, left: Value, right: Value) -> Res<bool> {
        self.tick()?;
        self.scoped(|vm| {
            vm.keep(left);
            vm.keep(right);
            let result = vm.nested(|vm| vm.binary(op, left, right))?;
            vm.truth(result)
        })
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Res {
        let started = self.begin_binary(op, left, right);
        self.finish(started)
    }

    pub(crate) fn begin_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Res {
        match op {
            BinaryOp::Is => Ok((left == right).into()),
            BinaryOp::In => self.begin_contains(right, left),
            BinaryOp::ExceptionMatch => self.matches_exception(left, right),
            BinaryOp::Equal | BinaryOp::NotEqual if let Some(equal) = self.quick_equal(left, right) => {
                Ok((equal == (op == BinaryOp::Equal)).into())
            }
            BinaryOp::Equal | BinaryOp::NotEqual
                if self.board.hosted
                    && let [types::STR, types::BYTES] | [types::BYTES, types::STR] =
                        [left, right].map(|it| self.type_of(it)) =>
            {
                self.host.write(Stream::Stderr, b"Warning: Comparison between bytes and str\n");
                Ok((op == BinaryOp::NotEqual).into())
            }
            _ => self.begin_operator(op, left, right),
        }
    }

    /// Goes straight to the slot that nearly all arithmetic on built-in types ends in.
    #[inline(always)]
    fn begin_operator(&mut self, op: BinaryOp, left: Value, right: Value) -> Res {
        let (slots, plain) = (self.slots_of(left), op.plain());
        let starts_in_place = op.is_inplace() && (slots.in_place.is_some() || slots.binary.is_none());
        match slots.binary {
            Some(binary) if !starts_in_place && op != BinaryOp::NotEqual => {
                match binary(self, plain, left, right)? {
                    Value::NOT_IMPLEMENTED => self.attempt_from(2, op, left, right),
                    result => Ok(result),
                }
            }
            _ => {
                self.attempt_from(usize::from(!starts_in_place && op != BinaryOp::NotEqual), op, left, right)
            }
        }
    }

    fn attempt_from(&mut self, first: usize, op: BinaryOp, left: Value, right: Value) -> Res {
        for (number, attempt) in ATTEMPTS.into_iter().enumerate().skip(first) {
            match self.attempt(attempt, op, left, right)? {
                Value::NOT_IMPLEMENTED => {}
                Value::PENDING => {
                    let progress = Value::small((number as i32) << 8 | op as i32);
                    return self.and_then(
                        Ok(Value::PENDING),
                        [left, right, progress],
                        |vm, result, [left, right, progress]| {
                            let [op, number, ..] =
                                progress.as_small().unwrap_or(0).to_le_bytes().map(usize::from);
                            match result {
                                Value::NOT_IMPLEMENTED => {
                                    vm.attempt_from(number + 1, BinaryOp::ALL[op], left, right)
                                }
                                result => vm.conclude_attempt(ATTEMPTS[number], BinaryOp::ALL[op], result),
                            }
                        },
                    );
                }
                result => return self.conclude_attempt(attempt, op, result),
            }
        }
        match op {
            BinaryOp::Equal | BinaryOp::NotEqual => Ok(((left == right) == (op == BinaryOp::Equal)).into()),
            _ => Err(match (methods(op.plain()), right.as_bool().map(|truth| Value::small(truth.into()))) {
                ([_, forward, q!("")], _) | ([_, forward, _], None) => self.no_binary(forward, left, right),
                // The board's last try is the reflected operator of the bool as an int, and it fails from there.
                ([.., reflected], Some(int))
                    if matches!(self.type_of(left), types::FLOAT | types::COMPLEX) =>
                {
                    self.no_binary(reflected, int, left)
                }
                ([_, forward, _], Some(int)) => self.no_binary(forward, left, int),
            }),
        }
    }

    #[inline(always)]
    fn attempt(&mut self, attempt: Attempt, op: BinaryOp, left: Value, right: Value) -> Res {
        let plain = if op == BinaryOp::NotEqual { BinaryOp::Equal } else { op.plain() };
        let [in_place, forward, reflected] = methods(plain);
        match (attempt, op) {
            (Attempt::InPlace, BinaryOp::NotEqual) => self.offer(plain, q!(__ne__), |_| None, left, right),
            (Attempt::InPlace, _) => self.offer(plain, in_place, |slots| slots.in_place, left, right),
            (Attempt::Plain, _) => self.offer(plain, forward, |slots| slots.binary, left, right),
            (Attempt::SwappedNotEqual, BinaryOp::NotEqual) => {
                self.offer(plain, q!(__ne__), |_| None, right, left)
            }
            (Attempt::Reflected, BinaryOp::Equal | BinaryOp::NotEqual) => {
                self.offer(plain, forward, |slots| slots.binary, right, left)
            }
            (Attempt::Reflected, _) if reflected != q!("") => {
                self.offer(plain, reflected, |slots| slots.reflected, right, left)
            }
            _ => Ok(Value::NOT_IMPLEMENTED),
        }
    }

    /// Negates what `==` gave in place of `!=`.
    #[inline]
    fn conclude_attempt(&mut self, attempt: Attempt, op: BinaryOp, result: Value) -> Res {
        if op == BinaryOp::NotEqual && matches!(attempt, Attempt::Plain | Attempt::Reflected) {
            return Ok((!self.truth(result)?).into());
        }
        Ok(result)
    }

    #[inline(always)]
    fn offer(
        &mut self,
        op: BinaryOp,
        method: Qstr,
        slot: impl Fn(&TypeDef) -> Option<BinarySlot>,
        this: Value,
        other: Value,
    ) -> Res {
        match self.target(this, method, slot)? {
            Target::Method(method) => self.begin_call_attribute(method, &[other]),
            Target::Slot(slot, part) if part != this && op != BinaryOp::In => {
                slot(self, op, part, self.native_part(other))
            }
            Target::Slot(slot, part) => slot(self, op, part, other),
            Target::Missing => Ok(Value::NOT_IMPLEMENTED),
        }
    }

    fn begin_contains(&mut self, container: Value, item: Value) -> Res {
        match self.offer(BinaryOp::In, q!(__contains__), |slots| slots.binary, container, item)? {
            Value::NOT_IMPLEMENTED => {
                self.any_item(container, |vm, next| vm.equal(next, item)).map(Value::from)
            }
            found => self.and_then(Ok(found), [], |vm, found, _| vm.begin_truth(found)),
        }
    }

    pub(crate) fn begin_divmod(&mut self, left: Value, right: Value) -> Res {
        let started = match self.target(left, q!(__divmod__), |slots| slots.divmod)? {
            Target::Method(method) => self.begin_call_attribute(method, &[right]),
            Target::Slot(divmod, this) => divmod(self, this, right),
            Target::Missing => Ok(Value::NOT_IMPLEMENTED),
        };
        self.and_then(started, [left, right], |vm, result, [left, right, _]| match result {
            Value::NOT_IMPLEMENTED => Err(vm.no_binary(q!(__divmod__), left, right)),
            result => Ok(result),
        })
    }

    fn matches_exception(&mut self, exception: Value, pattern: Value) -> Res {
        let mut place = 0;
        while let Some(class) = self.one_of(pattern, place) {
            if !self.is_exception_type(class) {
                return Err(self.no_binary(q!(""), exception, class));
            }
            if self.is_instance(exception, class) {
                return Ok(Value::TRUE);
            }
            place += 1;
        }
        Ok(Value::FALSE)
    }

    #[cold]
    fn no_binary(&mut self, method: Qstr, left: Value, right: Value) -> Raised {
        let (method, left, right) = (self.qstr_text(method), self.type_name(left), self.type_name(right));
        self.type_error(format!("unsupported types for {method}: '{left}', '{right}'"))
    }
}

/// The truth of a bool, `None` or a small int.
#[inline(always)]
pub(crate) fn quick_truth(value: Value) -> Option<bool> {
    match value {
        Value::TRUE => Some(true),
        Value::FALSE | Value::NONE => Some(false),
        _ => value.as_small().map(|number| number != 0),
    }
}
