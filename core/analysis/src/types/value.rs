//! The types themselves.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::imports::Imported;
use crate::index::{ClassTerm, FunctionKind, FunctionTerm, Literal, Program, Source, Term, TermId};

/// A union with more alternatives is unknown.
const MAX_ALTERNATIVES: usize = 16;
/// A type with more parts is unknown as a part of another, so that types stay small.
const MAX_PARTS: usize = 32;

#[derive(Clone, PartialEq)]
pub enum Type<'db> {
    Unknown,
    /// No value at all. Public answers never hold it.
    Never,
    Literal(Literal),
    Instance(Instance<'db>),
    /// Of a known length.
    Tuple(Rc<[Type<'db>]>),
    Class(Class<'db>),
    Function(Function<'db>),
    /// With its receiver.
    Method(Function<'db>, Rc<Type<'db>>),
    Module(Rc<Imported>),
    /// Anything that gives these items.
    Iterator(Rc<Type<'db>>),
    /// What it yields and what it returns.
    Generator(Rc<[Type<'db>; 2]>),
    /// What a call of an `async def` gives, with the result of awaiting it.
    Coroutine(Rc<Type<'db>>),
    /// `super()` in a method of this class.
    Super(Class<'db>),
    /// The next three are seen only in a class's body, and hold the function.
    Property(Rc<Type<'db>>),
    StaticMethod(Rc<Type<'db>>),
    ClassMethod(Rc<Type<'db>>),
    /// A name from `typing`.
    Form(&'db str),
    /// A `TypeVar`, or `Self`, by name.
    Variable(&'db str),
    /// Two or more, none a union. `Unknown` may be one of them.
    Union(Rc<[Type<'db>]>),
}

#[derive(Clone, PartialEq)]
pub struct Instance<'db> {
    pub class: Class<'db>,
    /// Such as the item of a list. There may be fewer than the class has parameters.
    pub arguments: Option<Rc<[Type<'db>]>>,
    /// False if it may be of a subclass or a stand-in, as `self` and annotated parameters may.
    pub is_exact: bool,
}

impl<'db> Instance<'db> {
    /// A value of a simple built-in class has one form, whether or not the value is known.
    pub(super) fn into_type(self) -> Type<'db> {
        let is_it = |name: &&str| self.is_exact && self.class.is("builtins", name);
        let simple = ["int", "str", "bool", "float", "bytes", "complex"].into_iter().find(is_it);
        simple.map_or(Type::Instance(self), |it| Type::Literal(Literal::Any(it)))
    }

    pub fn argument(&self, position: usize) -> Type<'db> {
        self.arguments.as_ref().and_then(|it| it.get(position)).cloned().unwrap_or(Type::Unknown)
    }
}

impl<'db> Type<'db> {
    pub(super) const NONE: Self = Self::Literal(Literal::None);

    pub(super) fn instance(class: Class<'db>, is_exact: bool) -> Self {
        Self::Instance(Instance { class, arguments: None, is_exact })
    }

    pub(super) fn generic(class: Class<'db>, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments = Some(arguments.into_iter().map(Self::into_part).collect());
        Self::Instance(Instance { class, arguments, is_exact: true })
    }

    /// The members of a union, or else the type itself.
    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Union(all) => all,
            Self::Never => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn has_unknown(&self) -> bool {
        self.alternatives().contains(&Self::Unknown)
    }

    /// The value, if it is known. Never `Literal::Any`.
    pub fn literal(&self) -> Option<&Literal> {
        if let Self::Literal(it) = self { Some(it).filter(|it| !matches!(it, Literal::Any(_))) } else { None }
    }

    /// The function that a call runs, if this is one function or method.
    pub fn function(&self) -> Option<Function<'db>> {
        if let Self::Function(it) | Self::Method(it, _) = self { Some(*it) } else { None }
    }

    pub(super) fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let mut types = types.into_iter();
        let Some(first) = types.next() else { return Self::Never };
        let Some(second) = types.find(|it| *it != first) else { return first };
        let mut all: Vec<Self> = Vec::new();
        for ty in [first, second].into_iter().chain(types) {
            for alternative in ty.alternatives() {
                if all.len() <= MAX_ALTERNATIVES && !all.iter_mut().any(|it| it.absorb(alternative)) {
                    all.push(alternative.clone());
                }
            }
        }
        match all.len() {
            0 | 1 => all.pop().unwrap_or(Self::Never),
            2..=MAX_ALTERNATIVES => Self::Union(all.into()),
            _ => Self::Unknown,
        }
    }

    /// Makes this type cover `other` too, if they are of one kind.
    fn absorb(&mut self, other: &Self) -> bool {
        let joined = match (&*self, other) {
            _ if self == other => return true,
            (Self::Literal(a), Self::Literal(b)) if a.class() == b.class() => {
                Self::Literal(a.without_value())
            }
            (Self::Instance(a), Self::Instance(b)) if a.class == b.class => {
                let count = [a, b].map(|it| it.arguments.as_ref().map_or(0, |all| all.len()));
                let join = |at| Self::union([a.argument(at), b.argument(at)]).into_part();
                let arguments = (count != [0, 0]).then(|| (0..count[0].max(count[1])).map(join).collect());
                Self::Instance(Instance { class: a.class, arguments, is_exact: a.is_exact && b.is_exact })
            }
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => {
                let pairs = a.iter().cloned().zip(b.iter().cloned());
                Self::Tuple(pairs.map(|(a, b)| Self::union([a, b]).into_part()).collect())
            }
            _ => return false,
        };
        *self = joined;
        true
    }

    /// Applies `change` to each alternative.
    pub(super) fn map(&self, change: impl FnMut(&Self) -> Self) -> Self {
        Self::union(self.alternatives().iter().map(change))
    }

    pub(super) fn or_unknown(self) -> Self {
        if matches!(self, Self::Never) { Self::Unknown } else { self }
    }

    /// For a value that code out of sight may replace. `None` is then usually just a placeholder.
    pub(super) fn replaceable(&self) -> Self {
        self.map(|it| match it {
            Self::Literal(Literal::None) if *self == Self::NONE => Self::union([Self::NONE, Self::Unknown]),
            Self::Literal(literal) => Self::Literal(literal.without_value()),
            _ => it.clone(),
        })
    }

    pub(super) fn into_part(self) -> Self {
        if self.parts() > MAX_PARTS { Self::Unknown } else { self.or_unknown() }
    }

    fn parts(&self) -> usize {
        1 + self.inner().iter().map(Self::parts).sum::<usize>()
    }

    pub(super) fn inner(&self) -> &[Self] {
        match self {
            Self::Instance(Instance { arguments: Some(all), .. }) | Self::Tuple(all) | Self::Union(all) => {
                all
            }
            Self::Generator(both) => &**both,
            Self::Method(_, it)
            | Self::Iterator(it)
            | Self::Coroutine(it)
            | Self::Property(it)
            | Self::StaticMethod(it)
            | Self::ClassMethod(it) => std::slice::from_ref(it),
            _ => &[],
        }
    }
}

/// A term of some module. It can be compared only with those from the same [`super::Types`].
#[derive(Clone, Copy)]
pub struct Node<'db> {
    pub(super) program: &'db Program,
    pub(super) id: TermId,
}

impl<'db> Node<'db> {
    pub(super) fn term(self) -> &'db Term {
        &self.program[self.id]
    }

    pub(super) fn at(self, id: TermId) -> Self {
        Self { id, ..self }
    }

    /// The name of the firmware's module that it is in.
    pub(super) fn firmware(self) -> Option<&'static str> {
        if let Source::Firmware(module) = self.program.source { Some(module) } else { None }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.program, other.program)
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.term(), state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class<'db>(pub(super) Node<'db>);

impl<'db> Class<'db> {
    pub(super) fn term(self) -> &'db ClassTerm {
        let Term::Class(class) = self.0.term() else { unreachable!("made only from a class term") };
        class
    }

    pub fn name(self) -> &'db str {
        &self.term().name
    }

    /// The firmware's module that defines it, such as `machine` or `builtins`.
    pub fn firmware(self) -> Option<&'static str> {
        self.0.firmware()
    }

    pub fn is(self, module: &str, name: &str) -> bool {
        self.firmware() == Some(module) && self.name() == name
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function<'db>(pub(super) Node<'db>);

impl<'db> Function<'db> {
    pub(super) fn term(self) -> &'db FunctionTerm {
        let Term::Function(function) = self.0.term() else { unreachable!("made only from a function term") };
        function
    }

    pub fn name(self) -> &'db str {
        &self.term().name
    }

    pub fn kind(self) -> FunctionKind {
        self.term().kind
    }

    pub fn source(self) -> Source {
        self.0.program.source
    }

    /// The class in whose body it is.
    pub fn class(self) -> Option<Class<'db>> {
        self.term().class.map(|id| Class(self.0.at(id)))
    }

    /// The firmware's module that defines it: `time`, also if it was imported as `utime`.
    pub fn firmware(self) -> Option<&'static str> {
        self.0.firmware()
    }
}
