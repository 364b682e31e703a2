//! The result of parsing, and the arrays that hold its nodes.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Index;

use text_size::TextRange;

use crate::ast::*;
use crate::{Lookalike, Mode, Symbol, Symbols, SyntaxError, Token};

/// A parsed file. Index it with an `Id` for a node, or with a `List` for a slice of nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub mode: Mode,
    /// In `Mode::Eval`, one expression statement.
    pub body: Block,
    /// In order and without overlap, ending with `End`.
    pub tokens: Vec<Token>,
    pub comments: Vec<TextRange>,
    pub symbols: Symbols,
    /// In the order found, so the first is the one at which the board's parser stops.
    pub errors: Vec<SyntaxError>,
    /// The logical lines with a syntax error, in order. The tree lacks what follows the error on each.
    pub broken_lines: Vec<TextRange>,
    /// Those that explain no syntax error. The board compiles them, and then fails to find the name.
    pub lookalikes: Vec<Lookalike>,
    pub(crate) nodes: Nodes,
}

impl Tree {
    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.text(symbol)
    }

    /// Every expression, in the order in which they end: each comes after its parts.
    pub fn exprs(&self) -> impl ExactSizeIterator<Item = (ExprId, &Expr)> {
        self.nodes.exprs.iter().enumerate().map(|(index, expr)| (Id::new(index), expr))
    }

    /// Every statement, at any depth, in no useful order.
    pub fn stmts(&self) -> &[Stmt] {
        &self.nodes.stmts
    }

    /// The string that opens the body of a module, class or function.
    pub fn docstring(&self, body: Block) -> Option<&str> {
        let StmtKind::Expr(first) = self[body].first()?.kind else { return None };
        let ExprKind::Str(text) = self[first].kind else { return None };
        Some(self.text(text))
    }

    /// The tokens that start within `range`.
    pub fn tokens_in(&self, range: TextRange) -> &[Token] {
        let before = |offset| self.tokens.partition_point(|token| token.range.start() < offset);
        &self.tokens[before(range.start())..before(range.end())]
    }

    /// Whether `range` touches a line with a syntax error.
    pub fn is_broken(&self, range: TextRange) -> bool {
        let next = self.broken_lines.partition_point(|line| line.end() < range.start());
        self.broken_lines.get(next).is_some_and(|line| line.start() <= range.end())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Id<T>(NonZeroU32, PhantomData<T>);

impl<T> Id<T> {
    pub(crate) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    /// Counts from 0 among the nodes of its type, for tables with an entry per node.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0.get() - 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct List<T> {
    start: u32,
    end: u32,
    of: PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self::new(0, 0);

    pub(crate) const fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32, of: PhantomData }
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}..{}", self.start, self.end)
    }
}

/// A type that has an array in `Nodes`.
pub trait Node: Copy {
    fn array(nodes: &Nodes) -> &Vec<Self>;
    fn array_mut(nodes: &mut Nodes) -> &mut Vec<Self>;
}

macro_rules! nodes {
    ($($field:ident: $type:ty,)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Nodes { $(pub(crate) $field: Vec<$type>,)* }

        /// The lengths of the arrays at some moment.
        pub(crate) struct Checkpoint { $($field: u32,)* }

        impl Nodes {
            pub(crate) fn checkpoint(&self) -> Checkpoint {
                Checkpoint { $($field: self.$field.len() as u32,)* }
            }

            pub(crate) fn rewind(&mut self, to: &Checkpoint) {
                $(self.$field.truncate(to.$field as usize);)*
            }
        }

        $(impl Node for $type {
            #[inline]
            fn array(nodes: &Nodes) -> &Vec<Self> {
                &nodes.$field
            }

            #[inline]
            fn array_mut(nodes: &mut Nodes) -> &mut Vec<Self> {
                &mut nodes.$field
            }
        })*
    };
}

nodes! {
    exprs: Expr,
    stmts: Stmt,
    expr_ids: ExprId,
    idents: Ident,
    args: Arg,
    branches: Branch,
    clauses: Clause,
    comparisons: Comparison,
    comprehensions: Comprehension,
    dict_items: DictItem,
    handlers: Handler,
    imported_modules: ImportedModule,
    imported_names: ImportedName,
    operands: Operand,
    params: Param,
    trailers: Trailer,
    with_items: WithItem,
}

impl<T: Node> Index<Id<T>> for Tree {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &T::array(&self.nodes)[id.index()]
    }
}

impl<T: Node> Index<List<T>> for Tree {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &T::array(&self.nodes)[list.start as usize..list.end as usize]
    }
}
