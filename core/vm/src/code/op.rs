//! The register form of the code. Locals are the first registers, and the stack's slots the next.
//!
//! The interpreter's `general` part can carry out any op. Many variants differ only in the shortcut
//! that its `fast` part takes, or in what they have cached.

use ferrule_compiler::bytecode::{ArgCount, BinaryOp, Collection, UnaryOp};
use ferrule_compiler::viper::Type;
use ferrule_native::Condition;

use super::CodeId;
use super::word::{Source, WordOp};
use crate::address_space::Width;
use crate::qstr::Qstr;
use crate::value::Value;

pub(crate) type Reg = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Jump {
    /// Ops from the jumping one to the target.
    pub(crate) by: i32,
    /// What taking it costs the budget.
    pub(crate) cost: i32,
}

/// `Right` is a register or a constant.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Binary<Right> {
    pub(crate) dst: Reg,
    pub(crate) left: Reg,
    pub(crate) right: Right,
    pub(crate) op: BinaryOp,
}

/// Jumps if the comparison's truth is `when`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch<Right> {
    pub(crate) left: Reg,
    pub(crate) right: Right,
    pub(crate) jump: Jump,
    pub(crate) op: BinaryOp,
    pub(crate) when: bool,
    /// The orders of two numbers for which it jumps.
    pub(crate) orders: Orders,
}

/// A set of outcomes of comparing two numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orders(u8);

impl Orders {
    const UNORDERED: u8 = 1;
    const LESS: u8 = 2;
    const MORE: u8 = 4;
    const EQUAL: u8 = 8;

    /// Those for which the truth of `op` is `when`, if `op` compares.
    pub(crate) fn of(op: BinaryOp, when: bool) -> Option<Self> {
        let orders = match op {
            BinaryOp::Less => Self::LESS,
            BinaryOp::More => Self::MORE,
            BinaryOp::Equal => Self::EQUAL,
            BinaryOp::LessEqual => Self::LESS | Self::EQUAL,
            BinaryOp::MoreEqual => Self::MORE | Self::EQUAL,
            BinaryOp::NotEqual => Self::LESS | Self::MORE | Self::UNORDERED,
            _ => return None,
        };
        Some(Self(if when { orders } else { !orders }))
    }

    #[inline(always)]
    pub(crate) fn include<T: PartialOrd>(self, left: T, right: T) -> bool {
        self.0 >> (u8::from(left <= right) + 2 * u8::from(left >= right)) & 1 != 0
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Op {
    Move {
        dst: Reg,
        src: Reg,
    },
    Const {
        dst: Reg,
        value: Value,
    },
    Swap {
        a: Reg,
        b: Reg,
    },
    /// Precedes the reads of a local that is not surely assigned.
    CheckBound {
        local: Reg,
    },
    LoadCell {
        dst: Reg,
        cell: Reg,
    },
    StoreCell {
        cell: Reg,
        src: Reg,
    },
    DeleteCell {
        cell: Reg,
    },
    /// `slot` is the address of the variable's value, or null before it is cached.
    LoadGlobal {
        dst: Reg,
        name: Qstr,
        slot: u32,
    },
    StoreGlobal {
        src: Reg,
        name: Qstr,
        slot: u32,
    },
    DeleteGlobal {
        name: Qstr,
    },
    LoadName {
        dst: Reg,
        name: Qstr,
    },
    StoreName {
        src: Reg,
        name: Qstr,
    },
    DeleteName {
        name: Qstr,
    },

    /// `place` is where the last instance had the attribute in its table.
    LoadAttr {
        dst: Reg,
        object: Reg,
        name: Qstr,
        place: u32,
    },
    StoreAttr {
        object: Reg,
        src: Reg,
        name: Qstr,
        place: u32,
    },
    /// Sets `dst` and `dst + 1`. Objects of `class` have the method `function`.
    LoadMethod {
        dst: Reg,
        object: Reg,
        name: Qstr,
        class: Value,
        function: Value,
    },
    /// Stands for `LoadAttr`, or `LoadMethod`, that found plain data at `slot` in the module or class `owner`.
    LoadStatic {
        is_method: bool,
        dst: Reg,
        object: Reg,
        name: Qstr,
        owner: Value,
        slot: u32,
    },
    /// The class and the instance are in `dst + 1` and `dst + 2`.
    LoadSuperMethod {
        dst: Reg,
        name: Qstr,
    },

    LoadItem {
        dst: Reg,
        object: Reg,
        index: Reg,
    },
    LoadItemConst {
        dst: Reg,
        object: Reg,
        index: Value,
    },
    StoreItem {
        object: Reg,
        index: Reg,
        src: Reg,
    },
    /// `is_index` if the next op subscripts the register before `first` with it.
    NewSlice {
        is_index: bool,
        dst: Reg,
        first: Reg,
        count: u32,
    },

    Unary {
        op: UnaryOp,
        dst: Reg,
        src: Reg,
    },
    Binary(Binary<Reg>),
    Add(Binary<Reg>),
    Subtract(Binary<Reg>),
    Multiply(Binary<Reg>),
    Divide(Binary<Reg>),
    FloorDivide(Binary<Reg>),
    Modulo(Binary<Reg>),
    And(Binary<Reg>),
    Or(Binary<Reg>),
    Xor(Binary<Reg>),
    ShiftLeft(Binary<Reg>),
    ShiftRight(Binary<Reg>),
    AddConst(Binary<Value>),
    SubtractConst(Binary<Value>),
    MultiplyConst(Binary<Value>),
    DivideConst(Binary<Value>),
    FloorDivideConst(Binary<Value>),
    ModuloConst(Binary<Value>),
    AndConst(Binary<Value>),
    OrConst(Binary<Value>),
    XorConst(Binary<Value>),
    ShiftLeftConst(Binary<Value>),
    ShiftRightConst(Binary<Value>),

    Jump(Jump),
    JumpIf {
        when: bool,
        src: Reg,
        jump: Jump,
    },
    JumpIfIs {
        when: bool,
        left: Reg,
        right: Reg,
        jump: Jump,
    },
    JumpIfIsConst {
        when: bool,
        left: Reg,
        right: Value,
        jump: Jump,
    },
    Branch(Branch<Reg>),
    BranchConst(Branch<Value>),
    /// `counter += step`. As a shortcut it also does the next op's test, and the loop's first move, into `variable`.
    Count {
        orders: Orders,
        step: i16,
        counter: Reg,
        variable: Reg,
        limit: Reg,
        jump: Jump,
    },
    CountConst {
        orders: Orders,
        step: i16,
        counter: Reg,
        variable: Reg,
        limit: Value,
        jump: Jump,
    },

    NewIterator {
        dst: Reg,
        src: Reg,
    },
    /// Fills four registers with an iterator's words, or with null and an iterator.
    StartLoop {
        iterator: Reg,
        src: Reg,
    },
    /// Jumps at the end.
    ForNext {
        dst: Reg,
        iterator: Reg,
        jump: Jump,
    },
    /// A jump back to a `ForNext`, which as a shortcut does that op's work too.
    Repeat {
        dst: Reg,
        iterator: Reg,
        jump: Jump,
    },

    NewTuple {
        dst: Reg,
        first: Reg,
        count: u32,
    },
    NewList {
        dst: Reg,
        first: Reg,
        count: u32,
    },
    NewSet {
        dst: Reg,
        first: Reg,
        count: u32,
    },
    NewDict {
        dst: Reg,
        capacity: u32,
    },
    /// `value` is for a dict only.
    Insert {
        kind: Collection,
        into: Reg,
        item: Reg,
        value: Reg,
    },
    /// The last item goes in `first`.
    Unpack {
        src: Reg,
        first: Reg,
        count: u32,
    },
    UnpackStarred {
        before: u8,
        after: u8,
        src: Reg,
        first: Reg,
    },
    /// Unpacks two or three items straight into locals.
    UnpackInto {
        count: u8,
        src: Reg,
        targets: [Reg; 3],
    },

    /// From `first` on are the two kinds of defaults, if it has any, and then the cells.
    NewFunction {
        has_defaults: bool,
        cells: Option<u8>,
        dst: Reg,
        first: Reg,
        code: CodeId,
    },
    /// The arguments follow the callee.
    Call {
        dst: Reg,
        callee: Reg,
        count: u32,
    },
    /// The receiver, or null, comes between.
    CallMethod {
        dst: Reg,
        callee: Reg,
        count: u32,
    },
    CallAny {
        is_method: bool,
        spreads: bool,
        count: ArgCount,
        dst: Reg,
        callee: Reg,
    },
    Return {
        src: Reg,
        cost: i32,
    },
    Yield {
        dst: Reg,
        src: Reg,
    },
    /// The value to send is in `inner + 1`, and the result replaces `inner`.
    YieldFrom {
        inner: Reg,
    },

    Raise {
        src: Reg,
    },
    RaiseFrom {
        src: Reg,
        cause: Reg,
    },
    /// Searches what the enclosing `levels` handlers caught, from `caught` on.
    Reraise {
        caught: Reg,
        levels: u32,
    },
    /// `reason` holds `None` to go on, an op's number to go there, or an exception.
    EndFinally {
        reason: Reg,
    },
    /// The manager in `first` becomes its `__exit__`, the receiver and what `__enter__` gives.
    EnterWith {
        first: Reg,
    },
    /// `__exit__`, the receiver and the reason become the reason.
    ExitWith {
        first: Reg,
    },

    /// The level and the names wanted are in `first` and `first + 1`.
    Import {
        first: Reg,
        name: Qstr,
    },
    ImportFrom {
        dst: Reg,
        module: Reg,
        name: Qstr,
    },
    ImportStar {
        module: Reg,
    },

    /// Where a native or viper function starts, or goes on after a `yield`. It leads into the compiled code.
    Enter,
    Word {
        op: WordOp,
        dst: Reg,
        left: Reg,
        right: Source,
    },
    BranchWord {
        test: Condition,
        left: Reg,
        right: Source,
        jump: Jump,
    },
    LoadWord {
        width: Width,
        dst: Reg,
        base: Reg,
        index: Source,
    },
    StoreWord {
        width: Width,
        base: Reg,
        index: Source,
        src: Reg,
    },
    ToWord {
        ty: Type,
        dst: Reg,
        src: Reg,
    },
    ToObject {
        ty: Type,
        dst: Reg,
        src: Reg,
    },

    /// The body of the frame in which a thread waits. Its registers hold a lock, or null and a time, and
    /// then whether a callback just ran.
    Wait,
    /// One statement of an assembler function.
    MachineCode,
    /// Stands in for an op while a debugger wants to hear of it.
    Trap,
    /// Gives a debugger a place to stop at a statement that has no code.
    Pass,
    /// With a shortcut for the last variant, the dispatch table is complete and needs no check of its range.
    ReturnConst {
        value: Value,
        cost: i32,
    },
}

const _: () = assert!(size_of::<Op>() == 24);

macro_rules! arithmetic {
    ($($operator:ident: $on_register:ident $on_constant:ident,)*) => {
        impl Op {
            pub(crate) fn binary(binary: Binary<Reg>) -> Self {
                match binary.op.plain() {
                    $(BinaryOp::$operator => Self::$on_register(binary),)*
                    _ => Self::Binary(binary),
                }
            }

            /// The variant for `op` with a constant on the right, if it has one.
            pub(crate) fn on_constant(op: BinaryOp) -> Option<fn(Binary<Value>) -> Self> {
                match op.plain() {
                    $(BinaryOp::$operator => Some(Self::$on_constant),)*
                    _ => None,
                }
            }
        }

        /// Matches every binary op whose right operand is a register.
        macro_rules! on_register {
            ($binary:pat) => { Op::Binary($binary) $(| Op::$on_register($binary))* };
        }

        /// Matches every binary op whose right operand is a constant.
        macro_rules! on_constant {
            ($binary:pat) => { $(Op::$on_constant($binary))|* };
        }
    };
}

arithmetic! {
    Add: Add AddConst,
    Subtract: Subtract SubtractConst,
    Multiply: Multiply MultiplyConst,
    TrueDivide: Divide DivideConst,
    FloorDivide: FloorDivide FloorDivideConst,
    Modulo: Modulo ModuloConst,
    And: And AndConst,
    Or: Or OrConst,
    Xor: Xor XorConst,
    Lshift: ShiftLeft ShiftLeftConst,
    Rshift: ShiftRight ShiftRightConst,
}

impl Op {
    /// The register that takes the op's one result, where any register would do. It is at the same
    /// offset in all of them, so this comes down to testing a bit.
    #[inline(always)]
    pub(crate) fn dst_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Op::Move { dst, .. }
            | Op::Const { dst, .. }
            | Op::LoadCell { dst, .. }
            | Op::LoadGlobal { dst, .. }
            | Op::LoadName { dst, .. }
            | Op::LoadAttr { dst, .. }
            | Op::LoadStatic { is_method: false, dst, .. }
            | Op::LoadItem { dst, .. }
            | Op::LoadItemConst { dst, .. }
            | Op::NewSlice { dst, .. }
            | Op::Unary { dst, .. }
            | on_register!(Binary { dst, .. })
            | on_constant!(Binary { dst, .. })
            | Op::NewIterator { dst, .. }
            | Op::ForNext { dst, .. }
            | Op::NewTuple { dst, .. }
            | Op::NewList { dst, .. }
            | Op::NewSet { dst, .. }
            | Op::NewDict { dst, .. }
            | Op::NewFunction { dst, .. }
            | Op::Call { dst, .. }
            | Op::CallMethod { dst, .. }
            | Op::CallAny { dst, .. }
            | Op::Yield { dst, .. }
            | Op::ImportFrom { dst, .. } => Some(dst),
            _ => None,
        }
    }

    /// As `dst_mut`, and for the ops that store their own results too.
    pub(crate) fn result_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Op::Word { dst, .. }
            | Op::LoadWord { dst, .. }
            | Op::ToWord { dst, .. }
            | Op::ToObject { dst, .. } => Some(dst),
            op => op.dst_mut(),
        }
    }

    /// For an op that suspends a generator: the register for what is sent in.
    #[inline(always)]
    pub(crate) fn sent_to(self) -> Reg {
        match self {
            Op::Yield { dst, .. } => dst,
            Op::YieldFrom { inner } => inner + 1,
            _ => 0,
        }
    }

    pub(crate) fn jump_mut(&mut self) -> Option<&mut Jump> {
        match self {
            Op::Jump(jump)
            | Op::JumpIf { jump, .. }
            | Op::JumpIfIs { jump, .. }
            | Op::JumpIfIsConst { jump, .. }
            | Op::Branch(Branch { jump, .. })
            | Op::BranchConst(Branch { jump, .. })
            | Op::BranchWord { jump, .. }
            | Op::ForNext { jump, .. } => Some(jump),
            _ => None,
        }
    }

    /// The op as it was before it cached an address.
    pub(crate) fn without_cache(self) -> Self {
        match self {
            Op::LoadGlobal { dst, name, .. } => Op::LoadGlobal { dst, name, slot: 0 },
            Op::StoreGlobal { src, name, .. } => Op::StoreGlobal { src, name, slot: 0 },
            Op::LoadMethod { dst, object, name, .. }
            | Op::LoadStatic { is_method: true, dst, object, name, .. } => {
                Op::LoadMethod { dst, object, name, class: Value::NONE, function: Value::NONE }
            }
            Op::LoadStatic { dst, object, name, .. } => Op::LoadAttr { dst, object, name, place: 0 },
            op => op,
        }
    }
}
