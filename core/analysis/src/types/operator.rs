//! Arithmetic, subscripts and iteration.

use ferrule_syntax::ast::{BinaryOp, UnaryOp};

use super::evaluate::at_position;
use super::value::Node;
use super::{Literal, Type, Types};

/// From narrow to wide.
const NUMBERS: [&str; 3] = ["int", "float", "complex"];

impl<'db> Types<'db> {
    /// Its place in `NUMBERS`.
    fn number(&self, ty: &Type<'db>) -> Option<usize> {
        let name = match ty {
            Type::Literal(literal) => literal.class(),
            Type::Instance(it) if it.class.firmware().is_some() => it.class.name(),
            _ => return None,
        };
        if matches!(name, "bool" | "_Ticks") { Some(0) } else { NUMBERS.iter().position(|&it| it == name) }
    }

    pub(super) fn binary(&self, op: BinaryOp, left: &Type<'db>, right: &Type<'db>) -> Type<'db> {
        left.map(|left| right.map(|right| self.binary_of_two(op, left, right)))
    }

    fn binary_of_two(&self, op: BinaryOp, left: &Type<'db>, right: &Type<'db>) -> Type<'db> {
        use BinaryOp::{Add, Modulo, Multiply, Power, TrueDivide};
        if let (Type::Literal(Literal::Int(a)), Type::Literal(Literal::Int(b))) = (left, right)
            && let Some(value) = fold(op, *a, *b)
        {
            return Type::Literal(Literal::Int(value));
        }
        let is_sequence = |ty| {
            let name =
                self.as_instance(ty).filter(|it| it.class.firmware().is_some()).map(|it| it.class.name());
            matches!(name, Some("str" | "bytes" | "bytearray" | "list" | "tuple"))
        };
        let widened = |ty: &Type<'db>| match ty {
            Type::Literal(literal) => Type::Literal(literal.without_value()),
            _ => self.as_instance(ty).map_or(Type::Unknown, Type::Instance),
        };
        match (self.number(left), self.number(right)) {
            (Some(0), Some(0)) if op == Power => {
                Type::union(["int", "float"].map(|it| Type::Literal(Literal::Any(it))))
            }
            (Some(0 | 1), Some(1)) if op == Power => {
                Type::union(["float", "complex"].map(|it| Type::Literal(Literal::Any(it))))
            }
            (Some(a), Some(b)) => {
                Type::Literal(Literal::Any(NUMBERS[a.max(b).max(usize::from(op == TrueDivide))]))
            }
            (Some(_), None) if op == Multiply && is_sequence(right) => widened(right),
            (Some(_), None) => Type::Unknown,
            _ if matches!(op, Add | Modulo | Multiply) && is_sequence(left) => match widened(left) {
                // Added items may be of any kind.
                Type::Instance(it) if op == Add && it.arguments.is_some() => {
                    Type::generic(it.class, [Type::union([it.argument(0), self.item(right)])])
                }
                same => same,
            },
            _ => self.call_method(left, method_name(op)),
        }
    }

    pub(super) fn unary(&self, op: UnaryOp, operand: &Type<'db>) -> Type<'db> {
        operand.map(|it| match (it, self.number(it)) {
            (Type::Literal(Literal::Int(value)), _) if *value != i64::MIN => {
                Type::Literal(Literal::Int(match op {
                    UnaryOp::Negative => -value,
                    UnaryOp::Invert => !value,
                    _ => *value,
                }))
            }
            (_, Some(width)) => Type::Literal(Literal::Any(NUMBERS[width])),
            _ => Type::Unknown,
        })
    }

    pub(super) fn subscript(&self, owner: &Type<'db>, index: Node<'db>) -> Type<'db> {
        let is_slice = *index.term() == crate::index::Term::Slice;
        owner.map(|it| match (it, self.as_instance(it)) {
            (Type::Tuple(items), _) if !is_slice => match self.evaluate(index) {
                Type::Literal(Literal::Int(position)) => at_position(items, position),
                _ => Type::union(items.iter().cloned()).or_unknown(),
            },
            // A generic class with its arguments, as a base.
            (Type::Class(_) | Type::Form(_), _) => it.clone(),
            (_, Some(instance)) => {
                let key = if is_slice { self.builtin("slice") } else { self.builtin("int") };
                let key = if instance.class.firmware().is_some() { key } else { self.evaluate(index) };
                self.call_with(&self.attribute(it, "__getitem__"), &[key])
            }
            _ => Type::Unknown,
        })
    }

    /// What a loop over it gives.
    pub fn item(&self, iterable: &Type<'db>) -> Type<'db> {
        let direct = |ty: &Type<'db>| match ty {
            Type::Tuple(items) => Some(Type::union(items.iter().cloned()).or_unknown()),
            Type::Iterator(item) => Some((**item).clone()),
            Type::Generator(both) => Some(both[0].clone()),
            _ => None,
        };
        iterable.map(|it| {
            let next = |iterator: &Type<'db>| {
                direct(iterator).unwrap_or_else(|| self.call_method(iterator, "__next__"))
            };
            direct(it).unwrap_or_else(|| self.call_method(it, "__iter__").map(next))
        })
    }
}

fn fold(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    let count = u32::try_from(b).ok();
    match op {
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::And => Some(a & b),
        BinaryOp::Lshift => a.checked_mul(2_i64.checked_pow(count?)?),
        BinaryOp::Rshift => a.checked_shr(count?),
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::FloorDivide if b > 0 => Some(a.div_euclid(b)),
        BinaryOp::Modulo if b > 0 => Some(a.rem_euclid(b)),
        BinaryOp::Power => a.checked_pow(count?),
        _ => None,
    }
}

fn method_name(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Or => "__or__",
        BinaryOp::Xor => "__xor__",
        BinaryOp::And => "__and__",
        BinaryOp::Lshift => "__lshift__",
        BinaryOp::Rshift => "__rshift__",
        BinaryOp::Add => "__add__",
        BinaryOp::Subtract => "__sub__",
        BinaryOp::Multiply => "__mul__",
        BinaryOp::MatMultiply => "__matmul__",
        BinaryOp::FloorDivide => "__floordiv__",
        BinaryOp::TrueDivide => "__truediv__",
        BinaryOp::Modulo => "__mod__",
        BinaryOp::Power => "__pow__",
    }
}
