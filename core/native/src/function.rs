//! A function as a list of instructions. A value may be used wherever its instruction has surely run.
#![cfg_attr(not(feature = "cranelift"), allow(dead_code))]

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    /// 32 bits.
    Word,
    /// 64 bits: a host address too.
    Long,
    Double,
}

/// The result of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Val(pub(crate) u32);

/// A variable. It is zero until it is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub(crate) u32);

/// On two numbers of one type. Integers wrap, and a shift's count is taken modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Integers are unsigned, and their divisor must not be zero.
    Divide,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    RotateRight,
}

/// `Below` and `Above` are unsigned. Only `NotEqual` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    More,
    MoreEqual,
    Below,
    BelowEqual,
    Above,
    AboveEqual,
}

impl Condition {
    /// Of integers, the condition that holds when this one's truth is `when`.
    pub fn being(self, when: bool) -> Self {
        match self {
            _ if when => self,
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::MoreEqual,
            Self::LessEqual => Self::More,
            Self::More => Self::LessEqual,
            Self::MoreEqual => Self::Less,
            Self::Below => Self::AboveEqual,
            Self::BelowEqual => Self::Above,
            Self::Above => Self::BelowEqual,
            Self::AboveEqual => Self::Below,
        }
    }

    #[inline(never)]
    pub fn holds(self, left: u32, right: u32) -> bool {
        let (a, b) = (left as i32, right as i32);
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::LessEqual => a <= b,
            Self::More => a > b,
            Self::MoreEqual => a >= b,
            Self::Below => left < right,
            Self::BelowEqual => left <= right,
            Self::Above => left > right,
            Self::AboveEqual => left >= right,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// A condition's truth as a word of 0 or 1.
    TruthToWord,
    ZeroExtend,
    SignExtend,
    LowWord,
    WordToDouble,
    /// Towards zero, and no further than a word goes.
    DoubleToWord,
    /// To the nearest double that a 32-bit float can hold.
    RoundToSingle,
}

/// What lies in memory. An integer of up to 32 bits is loaded as a word, and a float as a double.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    U8,
    I8,
    U16,
    I16,
    Word,
    Long,
    Single,
    Double,
}

#[derive(Clone, Debug)]
pub(crate) enum Instruction {
    Parameter(usize),
    Constant(Ty, u64),
    Binary(Operator, Val, Val),
    /// Signed. It is followed by `Overflowed`.
    Checked(Operator, Val, Val),
    Overflowed,
    Compare(Condition, Val, Val),
    Convert(Conversion, Val),
    Select(Val, Val, Val),
    Load(Cell, Val, i32),
    Store(Cell, Val, i32, Val),
    Get(Var),
    Set(Var, Val),
    Call(Val, Box<[Val]>),
    Place(Label),
    Jump(Label),
    Branch(Val, Label, Label),
    Return(Val),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LabelInfo {
    pub(crate) uses: u32,
    pub(crate) is_cold: bool,
}

/// It follows the host's C convention and returns a `Long`, as do the functions that it calls.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) parameters: Vec<Ty>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) variables: Vec<Ty>,
    pub(crate) labels: Vec<LabelInfo>,
    /// What each variable was last found to hold, since paths last joined.
    known: Vec<Option<Val>>,
    /// What has been computed since then. A constant operand is told by its word.
    computed: FxHashMap<(Operator, Val, Result<u32, Val>), Val>,
}

impl Function {
    /// Gives its parameters too.
    pub fn new<const N: usize>(parameters: [Ty; N]) -> (Self, [Val; N]) {
        let (instructions, variables, labels, known, computed) = Default::default();
        let mut function =
            Self { parameters: parameters.to_vec(), instructions, variables, labels, known, computed };
        let values = std::array::from_fn(|place| function.add(Instruction::Parameter(place)));
        (function, values)
    }

    pub fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    fn add(&mut self, instruction: Instruction) -> Val {
        self.instructions.push(instruction);
        Val(self.instructions.len() as u32 - 1)
    }

    pub fn word(&mut self, word: u32) -> Val {
        self.add(Instruction::Constant(Ty::Word, word.into()))
    }

    pub fn long(&mut self, long: u64) -> Val {
        self.add(Instruction::Constant(Ty::Long, long))
    }

    pub fn double(&mut self, number: f64) -> Val {
        self.add(Instruction::Constant(Ty::Double, number.to_bits()))
    }

    pub fn binary(&mut self, operator: Operator, left: Val, right: Val) -> Val {
        use Operator::{Add, And, Multiply, Or, Xor};
        let swaps = matches!(operator, Add | Multiply | And | Or | Xor) && self.constant(right).is_none();
        if swaps && self.constant(left).is_some() {
            return self.binary(operator, right, left);
        }
        let key = (operator, left, self.constant(right).ok_or(right));
        let known = self.computed.get(&key).copied().or_else(|| self.simplify(operator, left, key.2.ok()?));
        known.unwrap_or_else(|| {
            let value = self.add(Instruction::Binary(operator, left, right));
            self.computed.insert(key, value);
            value
        })
    }

    /// A word as the sum of another, unless it is a constant, and a constant.
    pub fn split(&self, value: Val) -> (Option<Val>, u32) {
        match self.instructions[value.0 as usize] {
            Instruction::Constant(_, word) => (None, word as u32),
            Instruction::Binary(Operator::Add, first, second) if let Some(word) = self.constant(second) => {
                (Some(first), word)
            }
            _ => (Some(value), 0),
        }
    }

    /// The word that a value is known to be.
    pub fn constant(&self, value: Val) -> Option<u32> {
        match self.instructions[value.0 as usize] {
            Instruction::Constant(Ty::Word, word) => Some(word as u32),
            _ => None,
        }
    }

    /// Cranelift's own optimiser is off: it moves work into the edges of loops, and takes longer.
    fn simplify(&mut self, operator: Operator, left: Val, right: u32) -> Option<Val> {
        use Operator::*;
        Some(match (operator, self.constant(left)) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned | RotateRight, ..)
                if right == 0 =>
            {
                left
            }
            (And, ..) if right == u32::MAX => left,
            (Multiply, ..) if right == u32::MAX => {
                let zero = self.word(0);
                self.binary(Subtract, zero, left)
            }
            (Multiply, ..) if right.is_power_of_two() => self.with(ShiftLeft, left, right.ilog2()),
            (Add, Some(left)) => self.word(left.wrapping_add(right)),
            (And, Some(left)) => self.word(left & right),
            (ShiftLeft, Some(left)) => self.word(left.wrapping_shl(right)),
            (ShiftRight, Some(left)) => self.word((left as i32).wrapping_shr(right) as u32),
            (Add, _) if let (Some(first), added @ 1..) = self.split(left) => {
                self.with(Add, first, added.wrapping_add(right))
            }
            _ => return None,
        })
    }

    /// With a constant word on the right.
    pub fn with(&mut self, operator: Operator, left: Val, right: u32) -> Val {
        let right = self.word(right);
        self.binary(operator, left, right)
    }

    /// A signed sum, difference or product, and the truth of whether it overflowed.
    pub fn checked(&mut self, operator: Operator, left: Val, right: Val) -> (Val, Val) {
        (self.add(Instruction::Checked(operator, left, right)), self.add(Instruction::Overflowed))
    }

    /// Gives a truth, which `select` and `branch` take.
    pub fn compare(&mut self, condition: Condition, left: Val, right: Val) -> Val {
        self.add(Instruction::Compare(condition, left, right))
    }

    pub fn compare_with(&mut self, condition: Condition, left: Val, right: u32) -> Val {
        let right = self.word(right);
        self.compare(condition, left, right)
    }

    pub fn convert(&mut self, conversion: Conversion, value: Val) -> Val {
        self.add(Instruction::Convert(conversion, value))
    }

    /// `test` is a truth, or an integer that is tested for not being zero.
    pub fn select(&mut self, test: Val, then: Val, otherwise: Val) -> Val {
        self.add(Instruction::Select(test, then, otherwise))
    }

    /// Nothing checks the address.
    pub fn load(&mut self, cell: Cell, address: Val, offset: i32) -> Val {
        self.add(Instruction::Load(cell, address, offset))
    }

    pub fn store(&mut self, cell: Cell, address: Val, offset: i32, value: Val) {
        self.add(Instruction::Store(cell, address, offset, value));
    }

    pub fn variable(&mut self, ty: Ty) -> Var {
        self.variables.push(ty);
        self.known.push(None);
        Var(self.variables.len() as u32 - 1)
    }

    pub fn get(&mut self, variable: Var) -> Val {
        let value = self.known[variable.0 as usize].unwrap_or_else(|| self.add(Instruction::Get(variable)));
        *self.known[variable.0 as usize].insert(value)
    }

    pub fn set(&mut self, variable: Var, value: Val) {
        self.known[variable.0 as usize] = Some(value);
        self.add(Instruction::Set(variable, value));
    }

    pub fn call(&mut self, address: Val, arguments: &[Val]) -> Val {
        self.add(Instruction::Call(address, arguments.into()))
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelInfo::default());
        Label(self.labels.len() as u32 - 1)
    }

    /// A label whose code is rarely run, and is laid out apart.
    pub fn cold_label(&mut self) -> Label {
        let label = self.label();
        self.labels[label.0 as usize].is_cold = true;
        label
    }

    pub fn is_used(&self, label: Label) -> bool {
        self.labels[label.0 as usize].uses > 0
    }

    /// The code before it must end in a jump, a branch or a return.
    pub fn place(&mut self, label: Label) {
        self.known.fill(None);
        self.computed.clear();
        self.add(Instruction::Place(label));
    }

    /// As `place`, for the parts of a detour: no way here has set a variable since the last `place`, but for `changed`.
    pub fn place_within(&mut self, label: Label, changed: &[Var]) {
        changed.iter().for_each(|variable| self.known[variable.0 as usize] = None);
        self.computed.clear();
        self.add(Instruction::Place(label));
    }

    /// Jumps if the truth of `test` is `when`, and else goes on.
    pub fn jump_if(&mut self, test: Val, when: bool, label: Label) {
        if self.constant(test).is_some_and(|word| (word != 0) != when) {
            return;
        }
        let next = self.label();
        if when {
            self.branch(test, label, next)
        } else {
            self.branch(test, next, label)
        }
        self.add(Instruction::Place(next));
    }

    pub fn jump(&mut self, label: Label) {
        self.labels[label.0 as usize].uses += 1;
        self.add(Instruction::Jump(label));
    }

    pub fn branch(&mut self, test: Val, then: Label, otherwise: Label) {
        [then, otherwise].iter().for_each(|label| self.labels[label.0 as usize].uses += 1);
        self.add(Instruction::Branch(test, then, otherwise));
    }

    pub fn finish_with(&mut self, result: Val) {
        self.add(Instruction::Return(result));
    }
}
