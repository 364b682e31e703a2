//! An instruction's operands, which are Python expressions read for their shape.

use ferrule_syntax::ast::{Arg, ArgKind, ExprId, ExprKind, TrailerKind, UnaryOp};
use ferrule_syntax::{TextRange, Tree};
use num_bigint::Sign;

use crate::fold::{Fold, Folded, Value};

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    tree: &'a Tree,
    folded: &'a Folded<'a>,
    /// `None` for what is more than an expression, such as `*x` or `x=1`.
    pub(super) expr: Option<ExprId>,
    pub(super) range: TextRange,
}

impl<'a> Operand<'a> {
    pub(super) fn new(tree: &'a Tree, folded: &'a Folded<'a>, arg: &Arg) -> Self {
        let is_plain = arg.kind == ArgKind::Positional && !arg.bare;
        Self { tree, folded, expr: is_plain.then(|| folded.resolve(arg.value)), range: arg.range }
    }

    fn part(self, expr: ExprId) -> Self {
        Self { expr: Some(self.folded.resolve(expr)), range: self.tree[expr].range, ..self }
    }

    fn shapeless(self) -> Self {
        Self { expr: None, ..self }
    }

    fn kind(self) -> Option<ExprKind> {
        self.expr.filter(|&expr| self.folded.get(expr) == Fold::No).map(|expr| self.tree[expr].kind)
    }

    pub(super) fn name(self) -> Option<&'a str> {
        Some(self.tree.text(self.folded.name(self.expr?)?))
    }

    pub(super) fn small_int(self) -> Option<i64> {
        self.folded.small_int(self.expr?)
    }

    /// The low 32 bits, which are all that the board looks at.
    pub(super) fn integer(self) -> Option<i32> {
        match self.folded.value(self.expr?)? {
            Value::Int(value) => Some(value as i32),
            Value::Big(index) => {
                let big = self.folded.values.big(index);
                let low = big.iter_u32_digits().next().unwrap_or(0) as i32;
                Some(if big.sign() == Sign::Minus { low.wrapping_neg() } else { low })
            }
            _ => None,
        }
    }

    /// `[base, offset]`
    pub(super) fn address(self) -> Option<(Self, Self)> {
        match self.kind()? {
            ExprKind::List(items) => {
                let &[base, offset] = &self.tree[items] else { return None };
                Some((self.part(base), self.part(offset)))
            }
            _ => None,
        }
    }

    /// `{first, second, …}`
    pub(super) fn set(self) -> Option<Vec<Self>> {
        let items: Vec<_> = match self.kind()? {
            ExprKind::Set(items) => self.tree[items].iter().map(|&item| self.part(item)).collect(),
            ExprKind::Dict(items) => self.tree[items]
                .iter()
                .map(|it| if it.value.is_some() { self.part(it.key).shapeless() } else { self.part(it.key) })
                .collect(),
            _ => return None,
        };
        (items.len() > 1 || items.first()?.name().is_some()).then_some(items)
    }

    /// `offset(base)` or `-offset(base)`: whether it has the minus, the offset and the base.
    pub(super) fn displaced(self) -> Option<(bool, Self, Self)> {
        let (negative, unsigned) = match self.kind()? {
            ExprKind::Unary { op: op @ (UnaryOp::Positive | UnaryOp::Negative), operand } => {
                (op == UnaryOp::Negative, self.part(operand))
            }
            _ => (false, self),
        };
        let ExprKind::Chain { base: offset, trailers } = unsigned.kind()? else { return None };
        let base = match self.tree[trailers] {
            [only] => match only.kind {
                TrailerKind::Call(args) if args.len() == 1 => {
                    Self::new(self.tree, self.folded, &self.tree[args][0])
                }
                TrailerKind::Index(index) => self.part(index),
                _ => self.shapeless(),
            },
            _ => self.shapeless(),
        };
        Some((negative, self.part(offset), base))
    }
}

/// The integers that an operand may be.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) min: i32,
    pub(super) max: i32,
    pub(super) step: i32,
}

impl Span {
    pub(super) const ANY: Self = Self::new(i32::MIN, i32::MAX);

    pub(super) const fn new(min: i32, max: i32) -> Self {
        Self { min, max, step: 1 }
    }

    /// What so many bits hold in two's complement.
    pub(super) const fn signed(bits: u32) -> Self {
        Self::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    pub(super) const fn by(self, step: i32) -> Self {
        Self { step, max: self.max - self.max % step, ..self }
    }

    pub(super) fn encloses(self, value: i32) -> bool {
        (self.min..=self.max).contains(&value)
    }

    pub(super) fn contains(self, value: i32) -> bool {
        self.encloses(value) && value % self.step == 0
    }

    /// Our message for a value that it does not contain.
    pub(super) fn excludes(self, mnemonic: &str, value: i32) -> String {
        let Self { min, max, step } = self;
        let what = if step == 1 { "a number".to_owned() } else { format!("a multiple of {step}") };
        format!("`{mnemonic}` takes {what} from {min} to {max} here, and this is {value}")
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self { min: i32::MIN, .. } => f.write_str("integer"),
            Self { min, max, step: 1 } => write!(f, "{min}..{max}"),
            Self { min, max, step } => write!(f, "{min}..{max} by {step}"),
        }
    }
}
