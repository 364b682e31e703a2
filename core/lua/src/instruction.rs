//! Lua 5.1's instructions: 32 bits each, on registers.
//!
//! ```text
//! 31      23 22      14 13     6 5    0
//! |    B    |    C     |   A    |  op  |
//! |      Bx or sBx     |   A    |  op  |
//! ```

/// How many of a table constructor's items one `SetList` stores.
pub const ITEMS_PER_BATCH: u32 = 50;
/// Set in B or C when the rest is the index of a constant.
pub const CONSTANT_BIT: u32 = 1 << 8;
/// The largest B or C.
pub const MAX_B: u32 = (1 << 9) - 1;
/// The largest Bx.
pub const MAX_BX: u32 = (1 << 18) - 1;
/// The farthest jump.
pub const MAX_SBX: i32 = (MAX_BX >> 1) as i32;

/// How an instruction's bits are divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Abc,
    Abx,
    Asbx,
}

/// What B or C stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Unused,
    /// A count, a flag or an index, as the operation says.
    Plain,
    Register,
    /// See [`Operand`]; in Bx, always a constant.
    Value,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident $name:literal $format:ident $b:ident $c:ident,)*) => {
        /// R is a register, K a constant, RK either, and U an upvalue.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $op,)*
        }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op,)*];

            /// As luac lists it.
            pub fn name(self) -> &'static str {
                match self { $(Op::$op => $name,)* }
            }

            /// The format, and the roles of B and C.
            pub fn shape(self) -> (Format, Role, Role) {
                match self { $(Op::$op => (Format::$format, Role::$b, Role::$c),)* }
            }
        }
    };
}

operations! {
    /// `R(A) = R(B)`
    Move "MOVE" Abc Register Unused,
    /// `R(A) = K(Bx)`
    LoadK "LOADK" Abx Value Unused,
    /// `R(A) = B != 0`, then skips an instruction if `C != 0`.
    LoadBool "LOADBOOL" Abc Plain Plain,
    /// `R(A..=B) = nil`
    LoadNil "LOADNIL" Abc Register Unused,
    /// `R(A) = U(B)`
    GetUpval "GETUPVAL" Abc Plain Unused,
    /// `R(A) = globals[K(Bx)]`
    GetGlobal "GETGLOBAL" Abx Value Unused,
    /// `R(A) = R(B)[RK(C)]`
    GetTable "GETTABLE" Abc Register Value,
    /// `globals[K(Bx)] = R(A)`
    SetGlobal "SETGLOBAL" Abx Value Unused,
    /// `U(B) = R(A)`
    SetUpval "SETUPVAL" Abc Plain Unused,
    /// `R(A)[RK(B)] = RK(C)`
    SetTable "SETTABLE" Abc Value Value,
    /// `R(A) = {}`, with room for B items and C fields; see [`decode_size`].
    NewTable "NEWTABLE" Abc Plain Plain,
    /// `R(A+1) = R(B); R(A) = R(B)[RK(C)]`
    Method "SELF" Abc Register Value,
    /// `R(A) = RK(B) + RK(C)`, and likewise the next five.
    Add "ADD" Abc Value Value,
    Sub "SUB" Abc Value Value,
    Mul "MUL" Abc Value Value,
    Div "DIV" Abc Value Value,
    Mod "MOD" Abc Value Value,
    Pow "POW" Abc Value Value,
    /// `R(A) = -R(B)`
    Unm "UNM" Abc Register Unused,
    /// `R(A) = not R(B)`
    Not "NOT" Abc Register Unused,
    /// `R(A) = #R(B)`
    Len "LEN" Abc Register Unused,
    /// `R(A) = R(B) .. … .. R(C)`
    Concat "CONCAT" Abc Register Register,
    /// Goes on sBx instructions after the next.
    Jmp "JMP" Asbx Plain Unused,
    /// Takes the `Jmp` that follows if `(RK(B) == RK(C)) == (A != 0)`, and likewise the next two.
    Eq "EQ" Abc Value Value,
    Lt "LT" Abc Value Value,
    Le "LE" Abc Value Value,
    /// Takes the `Jmp` that follows if the truth of `R(A)` is `C != 0`.
    Test "TEST" Abc Plain Plain,
    /// If the truth of `R(B)` is `C != 0`, does `R(A) = R(B)` and takes the `Jmp` that follows.
    TestSet "TESTSET" Abc Register Plain,
    /// Calls `R(A)` with B-1 arguments for C-1 results. Zero stands for "all there are".
    Call "CALL" Abc Plain Plain,
    /// Returns what `R(A)` gives for B-1 arguments. A `Return` with B = 0 follows.
    TailCall "TAILCALL" Abc Plain Plain,
    /// Returns B-1 values from `R(A)` on.
    Return "RETURN" Abc Plain Unused,
    /// `R(A) += R(A+2)`; unless past `R(A+1)`, does `R(A+3) = R(A)` and jumps.
    ForLoop "FORLOOP" Asbx Plain Unused,
    /// `R(A) -= R(A+2)`, and jumps.
    ForPrep "FORPREP" Asbx Plain Unused,
    /// C results from `R(A+3)` on `= R(A)(R(A+1), R(A+2))`. Unless the first is nil, it goes to `R(A+2)` and the `Jmp`
    /// that follows is taken.
    TForLoop "TFORLOOP" Abc Unused Plain,
    /// `R(A)[(C-1) * ITEMS_PER_BATCH + i] = R(A+i)` for i in `1..=B`. If C is zero, the next word is C.
    SetList "SETLIST" Abc Plain Plain,
    /// Closes the upvalues from `R(A)` on.
    Close "CLOSE" Abc Unused Unused,
    /// `R(A)` = a closure of child Bx. One `Move` or `GetUpval` follows for each upvalue; its B says what to capture.
    Closure "CLOSURE" Abx Plain Unused,
    /// B-1 values from `R(A)` on `= ...`
    Vararg "VARARG" Abc Plain Unused,
}

impl Op {
    /// Whether it decides about a `Jmp` that follows it.
    pub fn is_test(self) -> bool {
        matches!(self, Op::Eq | Op::Lt | Op::Le | Op::Test | Op::TestSet | Op::TForLoop)
    }
}

/// A B or C whose role is [`Role::Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(u8),
    Constant(u8),
}

impl Operand {
    pub fn decode(field: u32) -> Operand {
        if field & CONSTANT_BIT == 0 {
            Operand::Register(field as u8)
        } else {
            Operand::Constant(field as u8)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction(pub u32);

impl Instruction {
    pub fn abc(op: Op, a: u32, b: u32, c: u32) -> Self {
        Self(op as u32).with_a(a).with_b(b).with_c(c)
    }

    pub fn abx(op: Op, a: u32, bx: u32) -> Self {
        Self(op as u32).with_a(a).with(14, MAX_BX, bx)
    }

    /// `None` only in code that is not validated, and perhaps for the word after a `SetList` whose C is zero.
    pub fn op(self) -> Option<Op> {
        Op::ALL.get(self.0 as usize & 63).copied()
    }

    pub fn a(self) -> u32 {
        self.0 >> 6 & 255
    }

    pub fn b(self) -> u32 {
        self.0 >> 23
    }

    pub fn c(self) -> u32 {
        self.0 >> 14 & MAX_B
    }

    pub fn bx(self) -> u32 {
        self.0 >> 14
    }

    pub fn sbx(self) -> i32 {
        self.bx() as i32 - MAX_SBX
    }

    pub fn with_op(self, op: Op) -> Self {
        self.with(0, 63, op as u32)
    }

    pub fn with_a(self, a: u32) -> Self {
        self.with(6, 255, a)
    }

    pub fn with_b(self, b: u32) -> Self {
        self.with(23, MAX_B, b)
    }

    pub fn with_c(self, c: u32) -> Self {
        self.with(14, MAX_B, c)
    }

    pub fn with_sbx(self, offset: i32) -> Self {
        self.with(14, MAX_BX, (offset + MAX_SBX) as u32)
    }

    fn with(self, shift: u32, mask: u32, field: u32) -> Self {
        Self(self.0 & !(mask << shift) | (field & mask) << shift)
    }
}

/// A size for `NewTable`, rounded up to a float with three bits of mantissa.
pub fn encode_size(size: u32) -> u32 {
    let (mut mantissa, mut exponent) = (size, 0);
    while mantissa >= 16 {
        mantissa = mantissa.div_ceil(2);
        exponent += 1;
    }
    exponent * 8 + mantissa
}

/// The size that `NewTable`'s B or C stands for. A precompiled chunk may ask for any.
pub fn decode_size(field: u32) -> u64 {
    match field >> 3 & 31 {
        0 => u64::from(field),
        exponent => u64::from(field & 7 | 8) << (exponent - 1),
    }
}
