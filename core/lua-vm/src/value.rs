//! A Lua value in eight bytes.
//!
//! A number is its own bits. Everything else is a NaN that no arithmetic produces: a tag in the top sixteen bits, and
//! an address below it. So the interpreter may add or compare any two values as floats, and look at their types only
//! if it gets a NaN.
#![allow(unsafe_code)]

use crate::heap::{Closure, Gc, Header, Native, Str, Thread, Userdata};
use crate::table::Table;

const TAG_SHIFT: u32 = 48;
const FIRST_TAG: u64 = 0xfff9;
/// Nil and the booleans.
const PLAIN_TAG: u64 = 0xffff;

/// An object that a value can refer to. Each starts with a [`Header`].
pub(crate) trait Object: Sized {
    const TAG: u64;
}

macro_rules! objects {
    ($($object:ident $tag:literal,)*) => {
        $(impl Object for $object {
            const TAG: u64 = $tag;
        })*

        /// A value taken apart, for `match`.
        #[derive(Clone, Copy)]
        pub(crate) enum View {
            Nil,
            Boolean,
            Number,
            $($object(Gc<$object>),)*
        }

        impl Value {
            #[inline(always)]
            pub(crate) fn view(self) -> View {
                match self.0 >> TAG_SHIFT {
                    $($tag if let Some(object) = self.get() => View::$object(object),)*
                    PLAIN_TAG if self.is_nil() => View::Nil,
                    PLAIN_TAG => View::Boolean,
                    _ => View::Number,
                }
            }
        }
    };
}

objects! {
    Str 0xfff9,
    Closure 0xfffa,
    Native 0xfffb,
    Thread 0xfffc,
    Table 0xfffd,
    Userdata 0xfffe,
}

/// `==` compares bits; Lua's equality is [`Value::raw_equals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Value(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Nil,
    Boolean,
    Number,
    String,
    Table,
    Function,
    Userdata,
    Thread,
}

impl Type {
    pub(crate) const NAMES: [&str; 8] =
        ["nil", "boolean", "number", "string", "table", "function", "userdata", "thread"];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl Value {
    pub(crate) const NIL: Self = Self(u64::MAX);
    pub(crate) const FALSE: Self = Self(u64::MAX - 1);
    pub(crate) const TRUE: Self = Self(u64::MAX - 2);

    /// For a number from outside, such as a chunk's constant, which may be a NaN with any bits.
    pub(crate) fn foreign_number(number: f64) -> Self {
        if number.is_nan() { f64::NAN.copysign(number) } else { number }.into()
    }

    #[inline(always)]
    pub(crate) fn is_nil(self) -> bool {
        self == Self::NIL
    }

    /// `None` for nil.
    #[inline(always)]
    pub(crate) fn present(self) -> Option<Self> {
        (!self.is_nil()).then_some(self)
    }

    #[inline(always)]
    pub(crate) fn is_truthy(self) -> bool {
        self.0 < Self::FALSE.0
    }

    #[inline(always)]
    pub(crate) fn is_number(self) -> bool {
        self.0 >> TAG_SHIFT < FIRST_TAG
    }

    /// A NaN unless it is a number. What is computed from such a NaN must not become a value.
    #[inline(always)]
    pub(crate) fn as_float(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub(crate) fn number(self) -> Option<f64> {
        self.is_number().then_some(self.as_float())
    }

    /// A number without a fraction.
    #[inline(always)]
    pub(crate) fn integer(self) -> Option<i64> {
        let whole = crate::number::truncate(self.as_float());
        (whole as f64 == self.as_float()).then_some(whole)
    }

    #[inline(always)]
    pub(crate) fn get<T: Object>(self) -> Option<Gc<T>> {
        // SAFETY: a value with this tag was made from a `Gc<T>`.
        self.is::<T>().then(|| unsafe { Gc::from_address(self.address()) })
    }

    #[inline(always)]
    pub(crate) fn is<T: Object>(self) -> bool {
        self.0 >> TAG_SHIFT == T::TAG
    }

    #[inline(always)]
    pub(crate) fn table(self) -> Option<Gc<Table>> {
        self.get()
    }

    #[inline(always)]
    pub(crate) fn string(self) -> Option<Gc<Str>> {
        self.get()
    }

    pub(crate) fn is_function(self) -> bool {
        self.is::<Closure>() || self.is::<Native>()
    }

    #[inline(always)]
    fn address(self) -> usize {
        (self.0 & ((1 << TAG_SHIFT) - 1)) as usize
    }

    /// That of any object.
    #[inline(always)]
    pub(crate) fn header(self) -> Option<Gc<Header>> {
        let is_object = (FIRST_TAG..PLAIN_TAG).contains(&(self.0 >> TAG_SHIFT));
        // SAFETY: every `Object` starts with a header.
        is_object.then(|| unsafe { Gc::from_address(self.address()) })
    }

    #[inline(always)]
    pub(crate) fn raw_equals(self, other: Self) -> bool {
        self.as_float() == other.as_float() || self == other && !self.is_number()
    }

    #[inline]
    pub(crate) fn type_of(self) -> Type {
        match self.view() {
            View::Nil => Type::Nil,
            View::Boolean => Type::Boolean,
            View::Number => Type::Number,
            View::Str(_) => Type::String,
            View::Table(_) => Type::Table,
            View::Closure(_) | View::Native(_) => Type::Function,
            View::Userdata(_) => Type::Userdata,
            View::Thread(_) => Type::Thread,
        }
    }

    pub(crate) fn type_name(self) -> &'static str {
        self.type_of().name()
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Self {
        Self::NIL
    }
}

/// For a number that was computed from numbers; see also [`Value::foreign_number`].
impl From<f64> for Value {
    #[inline(always)]
    fn from(number: f64) -> Self {
        debug_assert!(Self(number.to_bits()).is_number());
        Self(number.to_bits())
    }
}

macro_rules! from_integers {
    ($($integer:ty)*) => {
        $(impl From<$integer> for Value {
            #[inline(always)]
            fn from(number: $integer) -> Self {
                (number as i64 as f64).into()
            }
        })*
    };
}

from_integers!(u8 i32 u32 i64 usize);

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Self {
        Self(Self::FALSE.0 - u64::from(truth))
    }
}

impl<T: Object> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(object: Gc<T>) -> Self {
        Self(T::TAG << TAG_SHIFT | object.address() as u64)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NIL, Into::into)
    }
}
