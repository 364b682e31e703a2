//! Viper's types, and the other errors that the board's native emitter finds.
//!
//! The board types a function in one sweep over its instructions, reachable or not. A local has the type of
//! the first value stored in it, and where two paths join, the one that comes later in the text decides.

mod frame;
mod rules;
mod signature;
mod stack;
mod typer;

use std::fmt;

use ferrule_syntax::TextRange;
pub(crate) use signature::Signature;
use stack::History;
pub(crate) use typer::{NativeTypes, check};

/// What a machine word means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Object,
    Bool,
    Int,
    Uint,
    Ptr,
    Ptr8,
    Ptr16,
    Ptr32,
    /// The constant `None`, which is a word of 0 until it is made an object.
    None,
    /// A name such as `ptr8` that waits on the stack for its argument. No global is loaded for it.
    Cast,
    /// What an error leaves. A function that compiles has none.
    Unknown,
}

impl Type {
    /// The types that an annotation can name. All but `object` are casts too.
    pub const NAMED: [Self; 8] =
        [Self::Object, Self::Bool, Self::Int, Self::Uint, Self::Ptr, Self::Ptr8, Self::Ptr16, Self::Ptr32];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|it| it.name() == name)
    }

    /// As the board's error texts have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Ptr => "ptr",
            Self::Ptr8 => "ptr8",
            Self::Ptr16 => "ptr16",
            Self::Ptr32 => "ptr32",
            Self::None | Self::Cast | Self::Unknown => "None",
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    /// The bytes of one item, if this is a pointer that can be indexed.
    pub fn item_size(self) -> Option<u32> {
        match self {
            Self::Ptr8 => Some(1),
            Self::Ptr16 => Some(2),
            Self::Ptr32 => Some(4),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Local {
    pub name: String,
    /// `None` if nothing is ever stored in it.
    pub ty: Option<Type>,
    /// The name in the assignment that gives it its type. An argument has none.
    pub typed_at: Option<TextRange>,
}

/// The types in one viper function. Instructions count as in `bytecode::decode`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Types {
    /// By slot, so the arguments come first. A free variable's slot holds its cell, which is an object.
    pub locals: Vec<Local>,
    pub returns: Type,
    history: History,
    /// The calls that are casts, in order.
    casts: Vec<(usize, Type)>,
}

impl Types {
    /// The stack before an instruction, from the top down. What it pushes is on the next one's stack.
    pub fn stack(&self, instruction: usize) -> impl Iterator<Item = Type> {
        self.history.stack(instruction)
    }

    /// The type that a `CallFunction` converts its argument to, if it is a cast and so calls nothing.
    pub fn cast(&self, instruction: usize) -> Option<Type> {
        self.casts.binary_search_by_key(&instruction, |&(at, _)| at).ok().map(|found| self.casts[found].1)
    }
}
