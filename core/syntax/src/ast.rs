//! The typed syntax tree. Nodes live in a `Tree` and refer to each other by `Id` and `List`.
//!
//! What is flat in the text is flat here: a sum, a chain of calls and a run of `elif`s are each one node.
//! So a walk may recurse. Fields named `line` hold the line as the board counts it.

use text_size::TextRange;

use crate::Symbol;
pub use crate::tree::{Id, List};

pub type ExprId = Id<Expr>;
pub type Block = List<Stmt>;

/// A name outside an expression. One that is yet to be typed is `Symbol::EMPTY`, with an empty range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ident {
    pub name: Symbol,
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stmt {
    pub kind: StmtKind,
    /// Includes decorators and bodies.
    pub range: TextRange,
    pub line: u32,
    /// Whether it is the first on a line with a `;`.
    pub semicolon: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StmtKind {
    Expr(ExprId),
    /// `a = b = value`
    Assign {
        targets: List<ExprId>,
        value: ExprId,
    },
    AugAssign {
        target: ExprId,
        op: BinaryOp,
        value: ExprId,
    },
    AnnAssign {
        target: ExprId,
        annotation: ExprId,
        value: Option<ExprId>,
    },
    /// Several targets are one tuple.
    Delete(ExprId),
    Pass,
    Break,
    Continue,
    Return(Option<ExprId>),
    Raise {
        exception: Option<ExprId>,
        cause: Option<ExprId>,
    },
    Assert {
        condition: ExprId,
        message: Option<ExprId>,
    },
    Import(List<ImportedModule>),
    /// `level` counts the leading dots. `star` is the range of the `*` that stands in place of names.
    ImportFrom {
        level: u32,
        module: DottedName,
        names: List<ImportedName>,
        star: Option<TextRange>,
    },
    Global(List<Ident>),
    Nonlocal(List<Ident>),
    /// The `if` and each `elif` are a branch. A missing `else` is an empty block, here and below.
    If {
        branches: List<Branch>,
        otherwise: Block,
    },
    While {
        condition: ExprId,
        body: Block,
        otherwise: Block,
    },
    For(For),
    Try(Try),
    With {
        is_async: bool,
        items: List<WithItem>,
        body: Block,
    },
    Function(Function),
    Class(Class),
    /// Lines indented under one that could not be read, or under none. What kind of block they are is unknown.
    Invalid(Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    pub condition: ExprId,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct For {
    pub is_async: bool,
    pub target: ExprId,
    pub iterable: ExprId,
    pub body: Block,
    pub otherwise: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Try {
    pub body: Block,
    pub handlers: List<Handler>,
    pub otherwise: Block,
    pub finally: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The range of `except`.
    pub keyword: TextRange,
    pub line: u32,
    pub exception: Option<ExprId>,
    pub name: Option<Ident>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WithItem {
    pub manager: ExprId,
    pub target: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    /// Each is a `Name`, or a `Chain` of attributes that may end in a call.
    pub decorators: List<ExprId>,
    pub is_async: bool,
    pub name: Ident,
    pub params: List<Param>,
    pub returns: Option<ExprId>,
    pub body: Block,
    /// The line of `def`.
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub decorators: List<ExprId>,
    pub name: Ident,
    pub bases: List<Arg>,
    pub body: Block,
    /// The line of `class`.
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub kind: ParamKind,
    /// Only a bare `*` has none.
    pub name: Option<Ident>,
    pub annotation: Option<ExprId>,
    pub default: Option<ExprId>,
    pub range: TextRange,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// Keyword-only if it comes after a `Star`.
    Plain,
    Star,
    DoubleStar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DottedName {
    /// Empty in `from . import x`.
    pub parts: List<Ident>,
    /// The parts joined by dots.
    pub whole: Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImportedModule {
    pub module: DottedName,
    pub alias: Option<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImportedName {
    pub name: Ident,
    pub alias: Option<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    /// Without parentheses that only group.
    pub range: TextRange,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Name(Symbol),
    /// The literal's text, without underscores.
    Int(Symbol),
    /// The text of a float or an imaginary number.
    Float(Symbol),
    /// The contents, with escapes decoded and adjacent literals joined.
    Str(Symbol),
    Bytes(Symbol),
    None,
    Bool(bool),
    Ellipsis,
    /// `__debug__`
    Debug,
    /// Means `template.format(*fields)`.
    FString {
        template: Symbol,
        fields: List<ExprId>,
    },
    /// The arguments of `__template__`: a tuple of the fixed parts, then for each field its value,
    /// text, conversion and format.
    TString(List<ExprId>),
    Tuple {
        items: List<ExprId>,
        style: TupleStyle,
    },
    List(List<ExprId>),
    Set(List<ExprId>),
    Dict(List<DictItem>),
    Comprehension(Id<Comprehension>),
    /// `base.name(args)[index]`, with at least one trailer.
    Chain {
        base: ExprId,
        trailers: List<Trailer>,
    },
    Slice {
        lower: Option<ExprId>,
        upper: Option<ExprId>,
        step: Option<ExprId>,
    },
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// Operators of one precedence, applied from the left. `**` always has one operand in `rest`.
    Binary {
        first: ExprId,
        rest: List<Operand>,
    },
    Compare {
        first: ExprId,
        rest: List<Comparison>,
    },
    Logical {
        op: LogicalOp,
        operands: List<ExprId>,
    },
    Conditional {
        then: ExprId,
        condition: ExprId,
        otherwise: ExprId,
    },
    Lambda {
        params: List<Param>,
        body: ExprId,
    },
    /// `target := value`
    Named {
        target: ExprId,
        value: ExprId,
    },
    Starred(ExprId),
    Await(ExprId),
    Yield(Option<ExprId>),
    YieldFrom(ExprId),
    /// Stands where a syntax error left no expression.
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TupleStyle {
    Bare,
    /// Bare, after `for` or `del`.
    Targets,
    /// `line` is where the board places the tuple if it is constant.
    Parenthesized {
        line: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DictItem {
    pub key: ExprId,
    /// The grammar lets items with and without a value mix. The compiler refuses that.
    pub value: Option<ExprId>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comprehension {
    pub kind: ComprehensionKind,
    /// Only a dict comprehension's has a value.
    pub element: DictItem,
    /// The first is a `For`.
    pub clauses: List<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComprehensionKind {
    List,
    Dict,
    Set,
    Generator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause {
    For { target: ExprId, iterable: ExprId },
    If(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trailer {
    pub kind: TrailerKind,
    /// Includes the dot or the brackets.
    pub range: TextRange,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrailerKind {
    Attribute(Ident),
    Call(List<Arg>),
    Index(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arg {
    pub kind: ArgKind,
    pub value: ExprId,
    pub range: TextRange,
    pub line: u32,
    /// Whether the value is a generator or a `:=` with no parentheses of its own.
    pub bare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgKind {
    Positional,
    /// The grammar takes any expression before the `=`. The compiler takes only a name.
    Keyword(ExprId),
    Star,
    DoubleStar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub op: BinaryOp,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub op: CompareOp,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Positive,
    Negative,
    Invert,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    Xor,
    And,
    Lshift,
    Rshift,
    Add,
    Subtract,
    Multiply,
    MatMultiply,
    FloorDivide,
    TrueDivide,
    Modulo,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Less,
    More,
    Equal,
    LessEqual,
    MoreEqual,
    NotEqual,
    In,
    NotIn,
    Is,
    IsNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}
