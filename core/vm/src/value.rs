//! The 32-bit word that stands for every Python value.
//!
//! ```text
//! iiiiiiii iiiiiiii iiiiiiii iiiiiii1   a 31-bit integer
//! aaaaaaaa aaaaaaaa aaaaaaaa aaaaaa00   the board address of an object, or null
//! 00000000 0qqqqqqq qqqqqqqq qqqq0110   a QSTR
//! 00000000 00000000 0000000m mmmm1110   an immediate: None, a bool, or one of the VM's markers
//! ```
//!
//! The other words that end in `10` are left for boards with 30-bit floats.

use crate::qstr::Qstr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Value(pub(crate) u32);

/// An exception on its way up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Raised(pub(crate) Value);

pub(crate) type Res<T = Value> = Result<T, Raised>;

const _: () = assert!(size_of::<Res>() == 8);

impl Raised {
    /// Ends the run. No handler sees it.
    pub(crate) const HALT: Self = Self(Value::immediate(9));
}

impl Value {
    /// No value: an unbound variable, an empty slot, a missing argument.
    pub(crate) const NULL: Self = Self(0);
    pub(crate) const NONE: Self = Self::immediate(0);
    pub(crate) const FALSE: Self = Self::immediate(1);
    pub(crate) const TRUE: Self = Self::immediate(2);
    pub(crate) const ELLIPSIS: Self = Self::immediate(3);
    /// Also how a type's slot says that it does not have an operator.
    pub(crate) const NOT_IMPLEMENTED: Self = Self::immediate(4);
    /// From a `begin_*` function: it pushed a frame, whose result will be its own.
    /// This and `SWITCH` count only when given by [`Vm::signal`](crate::vm::Vm::signal).
    pub(crate) const PENDING: Self = Self::immediate(5);
    /// From an iterator or a generator that has no more.
    pub(crate) const DONE: Self = Self::immediate(6);
    /// The key of a removed entry in a hash table.
    pub(crate) const REMOVED: Self = Self::immediate(7);
    /// The built-in part of an instance whose `__init__` has yet to make it.
    pub(crate) const UNBUILT: Self = Self::immediate(8);

    /// From the interpreter: the running thread's turn is over.
    pub(crate) const SWITCH: Self = Self::immediate(10);

    pub(crate) const SMALL_MIN: i32 = -(1 << 30);
    pub(crate) const SMALL_MAX: i32 = (1 << 30) - 1;

    const fn immediate(index: u32) -> Self {
        Self(index << 4 | 0b1110)
    }

    /// Keeps the low 31 bits. `Vm::new_int` takes any size.
    #[inline(always)]
    pub(crate) const fn small(value: i32) -> Self {
        Self((value as u32) << 1 | 1)
    }

    #[inline(always)]
    pub(crate) fn try_small(value: i64) -> Option<Self> {
        (i64::from(Self::SMALL_MIN)..=i64::from(Self::SMALL_MAX))
            .contains(&value)
            .then_some(Self::small(value as i32))
    }

    #[inline(always)]
    pub(crate) const fn bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    #[inline(always)]
    pub(crate) const fn qstr(name: Qstr) -> Self {
        Self(name.0 << 4 | 0b0110)
    }

    #[inline(always)]
    pub(crate) fn is_small(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn as_small(self) -> Option<i32> {
        self.is_small().then_some(self.0 as i32 >> 1)
    }

    #[inline(always)]
    pub(crate) fn as_qstr(self) -> Option<Qstr> {
        (self.0 & 0xff80_000f == 0b0110).then_some(Qstr(self.0 >> 4))
    }

    #[inline(always)]
    pub(crate) fn as_bool(self) -> Option<bool> {
        (self == Self::TRUE || self == Self::FALSE).then_some(self == Self::TRUE)
    }

    #[inline(always)]
    pub(crate) fn is_address(self) -> bool {
        self.0 & 3 == 0
    }

    /// The value, unless it is null.
    #[inline(always)]
    pub(crate) fn present(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }

    /// The value, unless it is null or `None`: an optional argument that was really given.
    pub(crate) fn given(self) -> Option<Self> {
        self.present().filter(|&value| value != Self::NONE)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::bool(value)
    }
}

impl From<Qstr> for Value {
    fn from(name: Qstr) -> Self {
        Self::qstr(name)
    }
}
