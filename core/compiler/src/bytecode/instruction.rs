//! Each opcode, described once: its byte, its operands and what it does to the stack.

use std::ops::RangeInclusive;

use super::DecodeError;
use super::operand::{Args, Around, Byte, Comp, ForwardJump, Int, Jump, Operand, Reader, Uint};

/// Stack slots that the iterator of a `for` loop takes.
pub const ITER_SLOTS: i32 = 4;

/// Opcodes that hold their operand.
const SMALL_INTS: RangeInclusive<u8> = 0x70..=0xaf;
const SMALL_INT_ZERO: i64 = 0x80;
const LOAD_FAST: RangeInclusive<u8> = 0xb0..=0xbf;
const STORE_FAST: RangeInclusive<u8> = 0xc0..=0xcf;
const UNARY: RangeInclusive<u8> = 0xd0..=0xd3;
const BINARY: RangeInclusive<u8> = 0xd7..=0xf9;

macro_rules! instructions {
    ($($(#[$doc:meta])* $opcode:literal $name:ident $(($($field:ident: $type:ty as $codec:ty),+))? => $effect:expr;)*) => {
        /// Operands named `name` index the module's QSTRs, and `target` is an offset in the code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Instruction {
            $($(#[$doc])* $name $(($($type),+))?,)*
            Unary(UnaryOp),
            Binary(BinaryOp),
        }

        impl Instruction {
            pub(super) fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok(match reader.byte()? {
                    $($opcode => Self::$name $(($(<$codec>::read(reader)?),+))?,)*
                    opcode => Self::from_packed(opcode).ok_or(DecodeError::UnknownOpcode(opcode))?,
                })
            }

            /// Writes the shortest form, but for a jump's distance, which belongs after the first byte.
            #[inline]
            pub(crate) fn encode(self, out: &mut Vec<u8>) {
                match self {
                    Self::LoadConstSmallInt(value @ -16..48) => out.push((SMALL_INT_ZERO + value) as u8),
                    Self::LoadFast(slot @ 0..16) => out.push(LOAD_FAST.start() + slot as u8),
                    Self::StoreFast(slot @ 0..16) => out.push(STORE_FAST.start() + slot as u8),
                    Self::Unary(op) => out.push(UNARY.start() + op as u8),
                    Self::Binary(op) => out.push(BINARY.start() + op as u8),
                    $(Self::$name $(($($field),+))? => {
                        out.push($opcode);
                        $($(<$codec>::write($field, out);)+)?
                    })*
                }
            }

            /// Values pushed less values popped, where execution goes on to the next instruction.
            #[allow(unused_variables)]
            pub fn stack_effect(self) -> i32 {
                match self {
                    $(Self::$name $(($($field),+))? => $effect,)*
                    Self::Unary(_) => 0,
                    Self::Binary(_) => -1,
                }
            }
        }
    };
}

instructions! {
    0x50 LoadConstFalse => 1;
    0x51 LoadConstNone => 1;
    0x52 LoadConstTrue => 1;
    0x22 LoadConstSmallInt(value: i64 as Int) => 1;
    0x10 LoadConstString(name: u32 as Uint) => 1;
    /// Indexes the module's constants.
    0x23 LoadConstObj(index: u32 as Uint) => 1;
    0x53 LoadNull => 1;
    0x24 LoadFast(slot: u32 as Uint) => 1;
    0x25 LoadDeref(slot: u32 as Uint) => 1;
    0x11 LoadName(name: u32 as Uint) => 1;
    0x12 LoadGlobal(name: u32 as Uint) => 1;
    0x13 LoadAttr(name: u32 as Uint) => 0;
    /// `object` becomes `function, self or null`.
    0x14 LoadMethod(name: u32 as Uint) => 1;
    /// `super, class, self` becomes `function, self or null`.
    0x15 LoadSuperMethod(name: u32 as Uint) => -1;
    0x54 LoadBuildClass => 1;
    0x55 LoadSubscr => -1;
    0x26 StoreFast(slot: u32 as Uint) => -1;
    0x27 StoreDeref(slot: u32 as Uint) => -1;
    0x16 StoreName(name: u32 as Uint) => -1;
    0x17 StoreGlobal(name: u32 as Uint) => -1;
    /// Pops `value, object`. A null value deletes.
    0x18 StoreAttr(name: u32 as Uint) => -2;
    /// Pops `value, object, index`. A null value deletes.
    0x56 StoreSubscr => -3;
    0x28 DeleteFast(slot: u32 as Uint) => 0;
    0x29 DeleteDeref(slot: u32 as Uint) => 0;
    0x19 DeleteName(name: u32 as Uint) => 0;
    0x1a DeleteGlobal(name: u32 as Uint) => 0;
    0x57 DupTop => 1;
    0x58 DupTopTwo => 2;
    0x59 PopTop => -1;
    0x5a RotTwo => 0;
    /// `a, b, c` becomes `c, a, b`.
    0x5b RotThree => 0;
    /// Leaves `unwind & 0x7f` exception blocks, pops a loop's iterator if `unwind & 0x80`, and jumps.
    0x40 UnwindJump(target: u32 as Jump, unwind: u8 as Byte) => 0;
    0x42 Jump(target: u32 as Jump) => 0;
    0x43 PopJumpIfTrue(target: u32 as Jump) => -1;
    0x44 PopJumpIfFalse(target: u32 as Jump) => -1;
    0x45 JumpIfTrueOrPop(target: u32 as ForwardJump) => -1;
    0x46 JumpIfFalseOrPop(target: u32 as ForwardJump) => -1;
    /// `manager` becomes `__exit__, manager, value`. The block begins below `value`.
    0x47 SetupWith(target: u32 as ForwardJump) => 2;
    0x48 SetupExcept(target: u32 as ForwardJump) => 0;
    0x49 SetupFinally(target: u32 as ForwardJump) => 0;
    0x4a PopExceptJump(target: u32 as ForwardJump) => 0;
    /// Pushes the next item, or pops the iterator and jumps.
    0x4b ForIter(target: u32 as ForwardJump) => 1;
    /// `__exit__, manager, reason` becomes `reason`.
    0x5c WithCleanup => -2;
    0x5d EndFinally => -1;
    0x5e GetIter => 0;
    0x5f GetIterStack => ITER_SLOTS - 1;
    0x2a BuildTuple(count: u32 as Uint) => popping(count);
    0x2b BuildList(count: u32 as Uint) => popping(count);
    /// Pushes an empty dict with room for `count` entries.
    0x2c BuildMap(count: u32 as Uint) => 1;
    /// Pops `value, key` into the dict below them.
    0x62 StoreMap => -2;
    0x2d BuildSet(count: u32 as Uint) => popping(count);
    0x2e BuildSlice(count: u32 as Uint) => popping(count);
    /// Pops an item, or `value, key`, into the collection so many slots below the top, counted before popping.
    0x2f StoreComp(into: (Collection, u32) as Comp) => if into.0 == Collection::Dict { -2 } else { -1 };
    /// The first item ends on top.
    0x30 UnpackSequence(count: u32 as Uint) => -popping(count);
    /// Holds the numbers of targets before and after the starred one.
    0x31 UnpackEx(around: (u8, u8) as Around) => i32::from(around.0) + i32::from(around.1);
    0x63 ReturnValue => -1;
    0x64 RaiseLast => 0;
    0x65 RaiseObj => -1;
    0x66 RaiseFrom => -2;
    0x67 YieldValue => 0;
    0x68 YieldFrom => -1;
    0x32 MakeFunction(child: u32 as Uint) => 1;
    /// Pops a tuple of defaults and a dict of keyword defaults. Either may be null.
    0x33 MakeFunctionDefArgs(child: u32 as Uint) => -1;
    /// Holds the child's index and the number of cells to pop.
    0x20 MakeClosure(child: u32 as Uint, cells: u8 as Byte) => 1 - i32::from(cells);
    0x21 MakeClosureDefArgs(child: u32 as Uint, cells: u8 as Byte) => -1 - i32::from(cells);
    0x34 CallFunction(args: ArgCount as Args) => -args.slots();
    /// On top is a small integer whose bits mark the starred arguments. A null key marks `**`.
    0x35 CallFunctionVarKw(args: ArgCount as Args) => -args.slots() - 1;
    0x36 CallMethod(args: ArgCount as Args) => -args.slots() - 1;
    0x37 CallMethodVarKw(args: ArgCount as Args) => -args.slots() - 2;
    /// `level, names` becomes the module.
    0x1b ImportName(name: u32 as Uint) => -1;
    0x1c ImportFrom(name: u32 as Uint) => 1;
    0x69 ImportStar => -1;
}

/// The effect of replacing `count` values with one.
fn popping(count: u32) -> i32 {
    1 - i32::try_from(count).unwrap_or(i32::MAX)
}

impl Instruction {
    fn from_packed(opcode: u8) -> Option<Self> {
        let index = |range: RangeInclusive<u8>| range.contains(&opcode).then(|| opcode - range.start());
        None.or_else(|| {
            index(SMALL_INTS).map(|_| Self::LoadConstSmallInt(i64::from(opcode) - SMALL_INT_ZERO))
        })
        .or_else(|| index(LOAD_FAST).map(|slot| Self::LoadFast(slot.into())))
        .or_else(|| index(STORE_FAST).map(|slot| Self::StoreFast(slot.into())))
        .or_else(|| index(UNARY).map(|op| Self::Unary(UnaryOp::ALL[usize::from(op)])))
        .or_else(|| index(BINARY).map(|op| Self::Binary(BinaryOp::ALL[usize::from(op)])))
    }

    /// Where the instruction may jump, or where its exception handler is.
    pub fn target(self) -> Option<u32> {
        self.branch().map(|(target, _)| target)
    }

    /// The target, and the stack's depth there less its depth before the instruction.
    /// A handler is entered with the exception, or another reason, on top.
    pub fn branch(self) -> Option<(u32, i32)> {
        Some(match self {
            Self::UnwindJump(target, unwind) => (target, if unwind & 0x80 == 0 { 0 } else { -ITER_SLOTS }),
            Self::Jump(target)
            | Self::JumpIfTrueOrPop(target)
            | Self::JumpIfFalseOrPop(target)
            | Self::PopExceptJump(target) => (target, 0),
            Self::PopJumpIfTrue(target) | Self::PopJumpIfFalse(target) => (target, -1),
            Self::SetupWith(target) => (target, 2),
            Self::SetupExcept(target) | Self::SetupFinally(target) => (target, 1),
            Self::ForIter(target) => (target, -ITER_SLOTS),
            _ => return None,
        })
    }

    /// Whether execution can go on to the next instruction.
    pub fn falls_through(self) -> bool {
        !matches!(
            self,
            Self::UnwindJump(..)
                | Self::Jump(_)
                | Self::PopExceptJump(_)
                | Self::ReturnValue
                | Self::RaiseLast
                | Self::RaiseObj
                | Self::RaiseFrom
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgCount {
    pub positional: u8,
    pub keyword: u8,
}

impl ArgCount {
    /// Stack slots that the arguments take: a keyword argument has a key and a value.
    pub fn slots(self) -> i32 {
        i32::from(self.positional) + 2 * i32::from(self.keyword)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    List,
    Dict,
    Set,
}

macro_rules! operators {
    ($name:ident: $($variant:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            /// In the order of their opcodes.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

operators!(UnaryOp: Positive Negative Invert Not);

operators!(BinaryOp:
    Less More Equal LessEqual MoreEqual NotEqual In Is ExceptionMatch
    InplaceOr InplaceXor InplaceAnd InplaceLshift InplaceRshift InplaceAdd InplaceSubtract InplaceMultiply
    InplaceMatMultiply InplaceFloorDivide InplaceTrueDivide InplaceModulo InplacePower
    Or Xor And Lshift Rshift Add Subtract Multiply MatMultiply FloorDivide TrueDivide Modulo Power
);

impl BinaryOp {
    const INPLACE_DISTANCE: usize = Self::Or as usize - Self::InplaceOr as usize;

    pub fn is_inplace(self) -> bool {
        (Self::InplaceOr as u8..Self::Or as u8).contains(&(self as u8))
    }

    /// `+` for `+=`. Other operators stay as they are.
    pub fn plain(self) -> Self {
        if self.is_inplace() { Self::ALL[self as usize + Self::INPLACE_DISTANCE] } else { self }
    }

    /// `+=` for `+`. Other operators stay as they are.
    pub fn inplace(self) -> Self {
        if self as u8 >= Self::Or as u8 { Self::ALL[self as usize - Self::INPLACE_DISTANCE] } else { self }
    }
}
