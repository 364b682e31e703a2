//! The scope table: where each name lives, and every place where the text mentions it.

mod bind;
mod occurrences;

use std::ops::Index;

pub(crate) use bind::Conflict;
use ferrule_syntax::ast::{Block, Class, Comprehension, ExprId, Function, List, Param, ParamKind};
use ferrule_syntax::{Symbol, TextRange};
use rustc_hash::FxHashMap;

use crate::bytecode::ScopeFlags;
use crate::{CodeKind, Constant};

/// Index it with a `ScopeId`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scopes {
    scopes: Vec<Scope>,
    /// The position of each name in its scope's `names`.
    positions: FxHashMap<(ScopeId, Symbol), u32>,
    /// In the order of the text. The target of `+=` is there twice, loaded and stored.
    pub occurrences: Vec<Occurrence>,
    /// What `const()` declares, in the order of the text.
    pub constants: Vec<NamedConstant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub(crate) u32);

impl ScopeId {
    pub const MODULE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    pub kind: ScopeKind,
    /// As a traceback shows it, such as `blink` or `<lambda>`.
    pub name: Symbol,
    /// The whole statement or expression, with the parts that the parent evaluates, such as defaults.
    pub range: TextRange,
    pub parent: Option<ScopeId>,
    pub code: CodeKind,
    /// Parameters come first. The compiler adds names of its own, such as `__class__`.
    pub names: Vec<Name>,
    /// An `async def` counts as a generator.
    pub flags: ScopeFlags,
    /// False in code that the board skips, as under `if False:`.
    pub compiled: bool,
    pub(crate) line: u32,
    pub(crate) first_child: ScopeId,
    pub(crate) frame: Frame,
}

/// The sizes that go into a function's prelude.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Frame {
    pub(crate) locals: u32,
    pub(crate) exception_depth: u32,
    pub(crate) positional: u32,
    pub(crate) keyword_only: u32,
    pub(crate) defaults: u32,
    /// The parent's slots that hold this scope's free variables.
    pub(crate) captured: Vec<u32>,
}

/// What makes a scope, with its part of the syntax tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Module(Block),
    Class(Class),
    Function(Function),
    Lambda { params: List<Param>, body: ExprId },
    Comprehension(Comprehension),
}

impl ScopeKind {
    /// Whether assigned names are slots in a frame, rather than entries in a dict.
    pub fn has_locals(&self) -> bool {
        !matches!(self, Self::Module(_) | Self::Class(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub kind: NameKind,
    pub param: Option<ParamKind>,
    /// Its place in the frame, if it is local, a cell or free.
    pub slot: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Local,
    /// A local that an inner function uses.
    Cell,
    /// A cell of an enclosing function.
    Free,
    /// Declared `global`, or read by a function and assigned in none around it. Built-ins are among these.
    Global,
    /// Assigned in the body of a module or class.
    Member,
    /// Read in the body of a module or class, and not assigned there.
    Lookup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub name: Symbol,
    pub range: TextRange,
    /// The scope whose code mentions the name.
    pub scope: ScopeId,
    /// The scope that the name lives in: the module for globals, built-ins and undefined names.
    pub owner: ScopeId,
    pub access: Access,
    /// False if no code comes of it, so that it cannot fail: in an annotation, under `if False:`,
    /// or where the compiler takes the name for granted, like `const`, `micropython` or a constant.
    pub evaluated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    Delete,
    Parameter,
    /// `name: type` without a value.
    Annotate,
    Global,
    Nonlocal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedConstant {
    pub name: Symbol,
    /// The name in its declaration. The value replaces the name in all the text after that.
    pub range: TextRange,
    pub scope: ScopeId,
    pub value: Constant,
}

impl Scopes {
    /// Each scope comes after its parent.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ScopeId, &Scope)> {
        self.scopes.iter().enumerate().map(|(index, scope)| (ScopeId(index as u32), scope))
    }

    #[inline]
    pub fn name(&self, scope: ScopeId, symbol: Symbol) -> Option<&Name> {
        self.positions.get(&(scope, symbol)).map(|&position| &self[scope].names[position as usize])
    }

    /// The scope in which a name lives, for code in `scope`, whether or not that code mentions it.
    pub fn owner(&self, scope: ScopeId, symbol: Symbol) -> ScopeId {
        let mut at = scope;
        while let Some(parent) = self[at].parent {
            match self.name(at, symbol).map(|name| name.kind) {
                Some(NameKind::Local | NameKind::Cell) => return at,
                Some(NameKind::Member) if at == scope => return at,
                Some(NameKind::Global) => break,
                _ => at = parent,
            }
        }
        ScopeId::MODULE
    }
}

impl Index<ScopeId> for Scopes {
    type Output = Scope;

    #[inline]
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index()]
    }
}
