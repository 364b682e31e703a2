//! Terms: how each value of a module is made from others. They hold no offsets and nothing of other files.

use std::collections::BTreeMap;
use std::sync::Arc;

use ferrule_syntax::ast::{BinaryOp, UnaryOp};

use crate::db::File;
use crate::imports::ImportPath;

pub type Name = Arc<str>;

/// Stands for the name of an attribute that is chosen at run time.
pub const ANY_NAME: &str = "*";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    File(File),
    /// The text is `Board::stub` of this name.
    Firmware(&'static str),
}

#[derive(Clone, PartialEq)]
pub struct Program {
    pub source: Source,
    pub is_stub: bool,
    pub terms: Vec<Term>,
    /// Each is a `Variable`.
    pub globals: BTreeMap<Name, TermId>,
    /// Assignments to attributes, by name, but for those through `self`.
    pub stores: BTreeMap<Name, Vec<Store>>,
    /// The classes that have bases.
    pub subclasses: Vec<TermId>,
    /// The `Import` of each `from … import *`.
    pub stars: Vec<TermId>,
    /// Whether it can make globals whose names are not in its text.
    pub makes_globals: bool,
    pub has_syntax_errors: bool,
}

impl std::ops::Index<TermId> for Program {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.index()]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Store {
    pub receiver: TermId,
    pub binding: TermId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(pub(super) u32);

impl TermId {
    pub const UNKNOWN: Self = Self(0);
    pub const UNBOUND: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value of a simple built-in class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    None,
    Bool(bool),
    Int(i64),
    Str(Name),
    /// Some value of the built-in class of this name.
    Any(&'static str),
}

impl Literal {
    pub fn class(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Str(_) => "str",
            Self::Any(class) => class,
        }
    }

    pub fn without_value(&self) -> Self {
        if *self == Self::None { Self::None } else { Self::Any(self.class()) }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::None => Some(false),
            Self::Bool(value) => Some(*value),
            Self::Int(value) => Some(*value != 0),
            Self::Str(text) => Some(!text.is_empty()),
            Self::Any(_) => None,
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Term {
    Unknown,
    Unbound,
    Literal(Literal),
    /// A value that is fixed on this board, so that a test of it decides which code runs.
    Fact(Literal),
    /// A value that tells of the system, and that only the board knows.
    Probe(TermId),
    /// A name from `typing`.
    Form(Name),
    Union(Vec<TermId>),
    /// A name as other scopes see it: each `Binding` that it has.
    Variable(Vec<TermId>),
    Binding {
        name: Name,
        kind: BindingKind,
        value: TermId,
    },
    /// A global from a star import or `boot.py`, or a built-in.
    Inherited(Name),
    Import(Box<ImportPath>),
    ImportFrom(TermId, Name),
    Attribute(TermId, Name),
    Call(TermId, Box<[Argument]>),
    Index(TermId, TermId),
    Slice,
    Tuple(Vec<TermId>),
    /// A built-in container, with a `Union` for its items, or one each for its keys and values.
    Collection(&'static str, TermId, Option<TermId>),
    Generator(TermId),
    Binary(BinaryOp, TermId, TermId),
    Unary(UnaryOp, TermId),
    /// What a loop over it gives.
    Item(TermId),
    AsyncItem(TermId),
    /// One target's share in an unpacking. Negative positions count from the end.
    Unpacked(TermId, i32),
    Await(TermId),
    /// What `except` catches, given this class or these classes.
    Caught(TermId),
    /// An annotation, and the value to go by if it says nothing.
    Declared(TermId, TermId),
    /// The value where a test has had this outcome.
    Narrowed(TermId, Test, bool),
    /// `self` in a class.
    Receiver(TermId),
    Super(TermId),
    Function(Box<FunctionTerm>),
    Class(Box<ClassTerm>),
    /// A decorator and what it is applied to.
    Decorated(TermId, TermId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Variable,
    /// Declared with `const()`.
    Constant,
    Parameter,
    Function,
    Class,
    Import,
    /// Assigned as `something.name`.
    Attribute,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Truthy,
    IsNone,
    IsInstance(TermId),
}

#[derive(Clone, PartialEq)]
pub struct Argument {
    pub passing: Passing<Name>,
    pub value: TermId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing<N> {
    Positional,
    Keyword(N),
    Star,
    DoubleStar,
}

#[derive(Clone, PartialEq)]
pub struct FunctionTerm {
    pub name: Name,
    pub kind: FunctionKind,
    pub class: Option<TermId>,
    pub parameters: Vec<Parameter>,
    pub annotation: Option<TermId>,
    pub returns: TermId,
    pub yields: TermId,
    /// Whether it is marked `@overload`, and the overload before it.
    pub is_overload: bool,
    pub previous: Option<TermId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Plain,
    Generator,
    Coroutine,
}

#[derive(Clone, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
    /// As written, cut short if long.
    pub default: Option<Name>,
    pub annotation_text: Option<Name>,
    pub binding: TermId,
    pub annotation: Option<TermId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    PositionalOnly,
    Plain,
    Star,
    KeywordOnly,
    DoubleStar,
}

#[derive(Clone, PartialEq)]
pub struct ClassTerm {
    pub name: Name,
    pub bases: Vec<TermId>,
    /// Each is a `Variable`.
    pub members: BTreeMap<Name, TermId>,
    /// The `Binding`s of what its methods assign through `self`.
    pub attributes: BTreeMap<Name, Vec<TermId>>,
    /// Whether a metaclass, `locals()` or a syntax error may hide members.
    pub is_open: bool,
}

impl Term {
    pub(super) fn each_part(&mut self, visit: &mut impl FnMut(&mut TermId)) {
        match self {
            Self::Unknown
            | Self::Unbound
            | Self::Literal(_)
            | Self::Fact(_)
            | Self::Form(_)
            | Self::Inherited(_)
            | Self::Import(_)
            | Self::Slice => {}
            Self::Union(parts) | Self::Variable(parts) | Self::Tuple(parts) => {
                parts.iter_mut().for_each(visit)
            }
            Self::Index(a, b)
            | Self::Binary(_, a, b)
            | Self::Declared(a, b)
            | Self::Decorated(a, b)
            | Self::Collection(_, a, Some(b))
            | Self::Narrowed(a, Test::IsInstance(b), _) => [a, b].into_iter().for_each(visit),
            Self::Probe(part)
            | Self::Binding { value: part, .. }
            | Self::ImportFrom(part, _)
            | Self::Attribute(part, _)
            | Self::Collection(_, part, None)
            | Self::Generator(part)
            | Self::Unary(_, part)
            | Self::Item(part)
            | Self::AsyncItem(part)
            | Self::Unpacked(part, _)
            | Self::Await(part)
            | Self::Caught(part)
            | Self::Narrowed(part, ..)
            | Self::Receiver(part)
            | Self::Super(part) => visit(part),
            Self::Call(callee, arguments) => {
                visit(callee);
                arguments.iter_mut().for_each(|it| visit(&mut it.value));
            }
            Self::Function(function) => {
                let FunctionTerm { class, parameters, annotation, returns, yields, previous, .. } =
                    &mut **function;
                parameters.iter_mut().for_each(|it| visit(&mut it.binding));
                let optional =
                    parameters.iter_mut().map(|it| &mut it.annotation).chain([class, annotation, previous]);
                optional.flatten().chain([returns, yields]).for_each(visit);
            }
            Self::Class(class) => {
                let ClassTerm { bases, members, attributes, .. } = &mut **class;
                bases
                    .iter_mut()
                    .chain(members.values_mut())
                    .chain(attributes.values_mut().flatten())
                    .for_each(visit);
            }
        }
    }
}
