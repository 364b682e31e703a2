//! Instructions after decoding, where the narrow and the wide encodings of one are alike.

use crate::Width;

/// Below 16 for a core register, and below 32 for a floating-point one.
pub(crate) type Reg = u8;

pub(crate) const ALWAYS: u8 = 14;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Instruction {
    /// Without `d`, only the flags are set.
    Alu {
        op: Alu,
        sets: Sets,
        d: Option<Reg>,
        n: Reg,
        operand: Operand,
    },
    /// `adr`.
    Address {
        d: Reg,
        offset: i32,
    },
    MoveTop {
        d: Reg,
        half: u16,
    },
    Unary {
        op: Unary,
        d: Reg,
        m: Reg,
    },
    Extend {
        is_signed: bool,
        bits: u8,
        rotation: u8,
        d: Reg,
        plus: Option<Reg>,
        m: Reg,
    },
    Extract {
        is_signed: bool,
        d: Reg,
        n: Reg,
        lowest: u8,
        bits: u8,
    },
    /// Without `n`, the field is cleared.
    Insert {
        d: Reg,
        n: Option<Reg>,
        lowest: u8,
        bits: u8,
    },
    Saturate {
        is_signed: bool,
        bits: u8,
        d: Reg,
        operand: Operand,
    },
    Arithmetic {
        op: Arithmetic,
        d: Reg,
        n: Reg,
        m: Reg,
        plus: Option<Reg>,
    },
    MultiplyLong {
        is_signed: bool,
        accumulates: bool,
        low: Reg,
        high: Reg,
        n: Reg,
        m: Reg,
    },

    Load {
        width: Width,
        is_signed: bool,
        t: Reg,
        at: Place,
    },
    Store {
        width: Width,
        t: Reg,
        at: Place,
    },
    Pair {
        loads: bool,
        t: [Reg; 2],
        at: Place,
    },
    LoadExclusive {
        width: Width,
        t: Reg,
        at: Place,
    },
    StoreExclusive {
        width: Width,
        status: Reg,
        t: Reg,
        at: Place,
    },
    ClearExclusive,
    Multiple {
        loads: bool,
        list: u16,
        block: Block,
    },

    /// The offset counts from the `PC` as instructions read it.
    Branch {
        condition: u8,
        offset: i32,
    },
    Call {
        offset: i32,
    },
    BranchIfZero {
        when: bool,
        n: Reg,
        offset: u8,
    },
    Exchange {
        links: bool,
        m: Reg,
    },
    Table {
        width: Width,
        n: Reg,
        m: Reg,
    },
    IfThen(u8),

    Nop,
    Wait,
    Mask(bool),
    ReadSpecial {
        d: Reg,
        special: u8,
    },
    WriteSpecial {
        n: Reg,
        special: u8,
    },
    Trap,
    Unknown,
    Float(Float),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alu {
    And,
    Bic,
    Orr,
    Orn,
    Eor,
    Mov,
    Mvn,
    Mul,
    Add,
    Adc,
    Sub,
    Sbc,
    Rsb,
}

/// When an instruction sets the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sets {
    Never,
    Always,
    OutsideIt,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Constant(u32),
    /// A constant whose top bit is also the carry.
    Rotated(u32),
    Register(Reg),
    Shifted(Reg, Shift, u8),
    ShiftedBy(Reg, Shift, Reg),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shift {
    Left,
    Right,
    Arithmetic,
    Rotate,
    /// By one bit, through the carry.
    Extended,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unary {
    Rev,
    Rev16,
    Rbit,
    Revsh,
    Clz,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Arithmetic {
    Multiply,
    /// `mls`: the product counts as negative.
    MultiplyNegated,
    /// `smulxy`: whether the top half of each factor is taken.
    MultiplyHalves([bool; 2]),
    /// `smmul`: the top word of the product.
    MultiplyTop {
        rounds: bool,
    },
    SignedDivide,
    UnsignedDivide,
    SaturatingAdd,
    SaturatingSubtract,
}

/// The address of a load or a store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) base: Reg,
    pub(crate) offset: Offset,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Offset {
    Plain(i16),
    /// The base moves, before the access or after it.
    Before(i16),
    After(i16),
    /// A register, shifted left.
    Index(Reg, u8),
}

/// The words of a load or a store of several registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) base: Reg,
    pub(crate) is_below: bool,
    pub(crate) moves_base: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Float {
    Binary {
        op: FloatOp,
        d: Reg,
        n: Reg,
        m: Reg,
    },
    /// `d` becomes `±d ± n * m`, with one rounding if it `is_fused`.
    Accumulate {
        is_fused: bool,
        negates: [bool; 2],
        d: Reg,
        n: Reg,
        m: Reg,
    },
    Unary {
        op: FloatUnary,
        d: Reg,
        m: Reg,
    },
    Constant {
        d: Reg,
        bits: u32,
    },
    /// Without `m`, with zero.
    Compare {
        d: Reg,
        m: Option<Reg>,
    },
    FromInteger {
        format: Fixed,
        d: Reg,
        m: Reg,
    },
    ToInteger {
        format: Fixed,
        rounds: bool,
        d: Reg,
        m: Reg,
    },
    /// Between core registers and those from `first` on.
    Transfer {
        to_core: bool,
        first: Reg,
        t: Reg,
        second: Option<Reg>,
    },
    Status {
        to_core: bool,
        t: Reg,
    },
    Access {
        loads: bool,
        first: Reg,
        count: u8,
        at: Place,
    },
    Multiple {
        loads: bool,
        first: Reg,
        count: u8,
        block: Block,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    MultiplyNegated,
    Divide,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FloatUnary {
    Move,
    Absolute,
    Negate,
    Root,
}

/// An integer of `bits`, so many of which are a `fraction`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fixed {
    pub(crate) is_signed: bool,
    pub(crate) bits: u8,
    pub(crate) fraction: u8,
}
