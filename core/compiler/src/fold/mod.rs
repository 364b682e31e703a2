//! Constant folding and `const()`. The tree stays as it is: each expression gets a `Fold` beside it.
//!
//! The board folds while it parses, so a `const()` applies to all the text after it, whatever the scope.

mod arithmetic;
mod value;

use std::f64::consts;

use arithmetic::{Arithmetic, Real, Unfolded, fits};
use ferrule_numbers::{Int, Number, parse_float_literal, parse_int};
use ferrule_syntax::ast::*;
use ferrule_syntax::{Symbol, TextRange, Token, TokenKind, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use value::{Numbered, Value, Values};

use crate::{Profile, qstr};

/// The small integers of mpy-cross, which runs on a 64-bit machine.
const CROSS_SMALL_INT_BITS: u8 = 63;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fold {
    No,
    /// A value that an instruction holds: a small integer, a QSTR, `None`, `True`, `False` or `...`.
    Immediate(Value),
    /// A value from the constant table. The line is 0 if it comes of arithmetic.
    Object(Value, u32),
    /// An `and` or `or` that comes down to this operand.
    Operand(ExprId),
    /// The call in `NAME = const(argument)`.
    Declared(ExprId),
}

pub(crate) struct Folded<'a> {
    tree: &'a Tree,
    folds: Vec<Fold>,
    pub(crate) values: Values<'a>,
    /// What `const()` declares, in order.
    pub(crate) declared: Vec<(Ident, Value)>,
    /// Calls of `const()` with something else, in order.
    pub(crate) not_constant: Vec<ExprId>,
    /// Arithmetic whose result is larger than the board's heap, with its size in bytes.
    pub(crate) oversized: Vec<(TextRange, u64)>,
}

impl<'a> Folded<'a> {
    pub(crate) fn new(tree: &'a Tree, source_name: &str, profile: &Profile<'_>) -> Self {
        let folded = Folded {
            tree,
            folds: Vec::with_capacity(tree.exprs().len()),
            values: Values::new(&tree.symbols),
            declared: Vec::new(),
            not_constant: Vec::new(),
            oversized: Vec::new(),
        };
        let small_bits = if profile.cross { CROSS_SMALL_INT_BITS } else { profile.small_int_bits };
        let arithmetic = Arithmetic::new(profile.float, small_bits);
        let mut folder = Folder {
            tree,
            source_name,
            profile,
            arithmetic,
            named: FxHashMap::default(),
            doubtful: FxHashSet::default(),
            broken_lines: &tree.broken_lines,
            folded,
        };
        let mut declarations: Vec<_> =
            tree.stmts().iter().filter_map(|stmt| declaration(tree, stmt)).collect();
        declarations.sort_unstable_by_key(|(_, call, _)| call.index());
        let mut declarations = declarations.into_iter().peekable();
        for (id, expr) in tree.exprs() {
            let fold = match declarations.next_if(|&(_, call, _)| call == id) {
                Some((target, call, args)) => folder.declare(target, call, args),
                None => folder.fold(expr),
            };
            folder.folded.folds.push(fold.unwrap_or(Fold::No));
        }
        folder.folded
    }

    #[inline]
    pub(crate) fn get(&self, expr: ExprId) -> Fold {
        self.folds[expr.index()]
    }

    /// The expression that stands in this one's place.
    #[inline]
    pub(crate) fn resolve(&self, mut expr: ExprId) -> ExprId {
        while let Fold::Operand(inner) | Fold::Declared(inner) = self.get(expr) {
            expr = inner;
        }
        expr
    }

    #[inline]
    pub(crate) fn value(&self, expr: ExprId) -> Option<Value> {
        let expr = self.resolve(expr);
        match (self.get(expr), self.tree[expr].kind) {
            (Fold::Immediate(value) | Fold::Object(value, _), _) => Some(value),
            (_, ExprKind::Tuple { items, .. }) if items.is_empty() => Some(Value::EmptyTuple),
            _ => None,
        }
    }

    pub(crate) fn truth(&self, expr: ExprId) -> Option<bool> {
        self.value(expr).map(Value::is_true)
    }

    pub(crate) fn small_int(&self, expr: ExprId) -> Option<i64> {
        if let Fold::Immediate(Value::Int(value)) = self.get(self.resolve(expr)) { Some(value) } else { None }
    }

    /// The name, unless `const()` has replaced it.
    pub(crate) fn name(&self, expr: ExprId) -> Option<Symbol> {
        match self.tree[expr].kind {
            ExprKind::Name(name) if self.get(expr) == Fold::No => Some(name),
            _ => None,
        }
    }

    /// The line of the board's node for this expression. Names and immediate values have none, which is 0.
    pub(crate) fn line(&self, expr: ExprId) -> u32 {
        let expr = self.resolve(expr);
        match (self.get(expr), self.tree[expr].kind) {
            (Fold::Object(_, line), _) => line,
            (Fold::Immediate(_), _) | (_, ExprKind::Name(_)) => 0,
            _ => self.tree[expr].line,
        }
    }

    /// `_NAME = const(…)` leaves nothing in the code, not even its line.
    pub(crate) fn is_private_constant(&self, target: ExprId, value: ExprId) -> bool {
        matches!(self.get(value), Fold::Declared(_))
            && self.name(target).is_some_and(|name| self.tree.symbols.bytes(name).starts_with(b"_"))
    }

    /// The operands of an `and` or `or` that can matter.
    pub(crate) fn deciding_operands(
        &self,
        op: LogicalOp,
        operands: List<ExprId>,
    ) -> impl Iterator<Item = ExprId> {
        let operands = &self.tree[operands];
        let decides = Some(op == LogicalOp::Or);
        let last = operands.iter().position(|&it| self.truth(it) == decides).unwrap_or(operands.len() - 1);
        operands[..last].iter().copied().filter(|&it| self.truth(it).is_none()).chain([operands[last]])
    }
}

/// The target, the call and its arguments, if the statement is `target = const(…)`.
fn declaration(tree: &Tree, stmt: &Stmt) -> Option<(ExprId, ExprId, Trailer)> {
    let (target, value) = match stmt.kind {
        StmtKind::Assign { targets, value } if targets.len() == 1 => (tree[targets][0], value),
        StmtKind::AnnAssign { target, value, .. } => (target, value?),
        _ => return None,
    };
    let ExprKind::Chain { base, trailers } = tree[value].kind else { return None };
    let &[call] = &tree[trailers] else { return None };
    (tree[base].kind == ExprKind::Name(Symbol::CONST)).then_some((target, value, call))
}

struct Folder<'a, 'p> {
    tree: &'a Tree,
    source_name: &'p str,
    profile: &'p Profile<'p>,
    arithmetic: Arithmetic,
    named: FxHashMap<Symbol, Value>,
    /// Names that would probably be constants but for an earlier error.
    doubtful: FxHashSet<Symbol>,
    /// Those whose first name is not yet in `doubtful`.
    broken_lines: &'a [TextRange],
    folded: Folded<'a>,
}

impl Folder<'_, '_> {
    fn declare(&mut self, target: ExprId, call: ExprId, trailer: Trailer) -> Option<Fold> {
        let name = self.folded.name(target)?;
        let TrailerKind::Call(args) = trailer.kind else { return None };
        let args = &self.tree[args];
        let after_args = args.last().map_or(trailer.range.start(), |arg| arg.range.end());
        let ending = self.tree.tokens_in(TextRange::new(after_args, trailer.range.end()));
        if ending.last()?.kind != TokenKind::CloseParen || self.named.contains_key(&Symbol::CONST) {
            return None;
        }
        // The board takes even a trailing comma for a list of arguments.
        let has_comma = ending.iter().any(|token| token.kind == TokenKind::Comma);
        if let [Arg { kind: ArgKind::Positional, value: argument, .. }] = *args
            && let Some(value) = self.folded.value(argument)
            && !has_comma
        {
            self.named.insert(name, value);
            self.folded.declared.push((Ident { name, range: self.tree[target].range }, value));
            return Some(Fold::Declared(argument));
        }
        if !self.follows_from_error(trailer.range) {
            self.folded.not_constant.push(call);
        }
        self.doubtful.insert(name);
        None
    }

    /// Whether the arguments of a `const()` mention a name whose own declaration failed.
    fn follows_from_error(&mut self, arguments: TextRange) -> bool {
        let names = |range| {
            self.tree.tokens_in(range).iter().filter(|it| it.kind == TokenKind::Name).map(Token::symbol)
        };
        let earlier = self.broken_lines.partition_point(|line| line.end() <= arguments.start());
        self.doubtful.extend(self.broken_lines[..earlier].iter().filter_map(|&line| names(line).next()));
        self.broken_lines = &self.broken_lines[earlier..];
        names(arguments).any(|name| self.doubtful.contains(&name))
    }

    #[inline]
    fn fold(&mut self, expr: &Expr) -> Option<Fold> {
        let bytes = |text| self.tree.symbols.bytes(text);
        Some(match expr.kind {
            ExprKind::Name(name) => self.placed(*self.named.get(&name)?, expr.line),
            ExprKind::Int(digits) => {
                let value = self.folded.values.int(parse_int(bytes(digits), 0).ok()?);
                self.placed(value, expr.line)
            }
            ExprKind::Float(digits) => match parse_float_literal(bytes(digits), self.profile.float).ok()? {
                Number::Float(value) => Fold::Object(Value::Float(value.to_bits()), expr.line),
                Number::Complex(value) => Fold::Object(Value::Imaginary(value.im.to_bits()), expr.line),
            },
            ExprKind::Str(text) if self.is_qstr(text, expr) => Fold::Immediate(Value::Str(text)),
            ExprKind::Str(text) => Fold::Object(Value::Str(text), expr.line),
            ExprKind::Bytes(text) => Fold::Object(Value::Bytes(text), expr.line),
            ExprKind::None => Fold::Immediate(Value::None),
            ExprKind::Bool(value) => Fold::Immediate(Value::Bool(value)),
            ExprKind::Ellipsis => Fold::Immediate(Value::Ellipsis),
            ExprKind::Debug => Fold::Immediate(Value::Bool(self.profile.optimize == 0)),
            ExprKind::Tuple { items, style } if style != TupleStyle::Targets && !items.is_empty() => {
                self.folded.value(self.tree[items][0])?;
                let items =
                    self.tree[items].iter().map(|&item| self.folded.value(item)).collect::<Option<_>>()?;
                let line = if let TupleStyle::Parenthesized { line } = style { line } else { expr.line };
                Fold::Object(self.folded.values.tuple(items)?, line)
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                Fold::Immediate(Value::Bool(!self.folded.truth(operand)?))
            }
            ExprKind::Unary { op, operand } => {
                match self.computed(arithmetic::unary(op, self.real(operand)?)?) {
                    // Negating a big integer gives a big one, even where that is the lowest small integer.
                    Fold::Immediate(value) if self.arithmetic.is_big(&self.real(operand)?) => {
                        Fold::Object(value, 0)
                    }
                    fold => fold,
                }
            }
            ExprKind::Binary { first, rest } => self.binary(expr, first, rest)?,
            ExprKind::Logical { op, operands } => {
                let mut deciding = self.folded.deciding_operands(op, operands);
                Fold::Operand(deciding.next().filter(|_| deciding.next().is_none())?)
            }
            ExprKind::Chain { base, trailers } => match self.tree[trailers] {
                [Trailer { kind: TrailerKind::Attribute(attribute), .. }] => {
                    self.computed(self.module_constant(self.folded.name(base)?, attribute.name)?)
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn is_qstr(&self, text: Symbol, expr: &Expr) -> bool {
        qstr::is_qstr(self.tree, text, expr.range.start(), self.source_name, self.profile)
    }

    /// Of the values that folding or `const()` puts somewhere, only small integers are immediate.
    fn placed(&self, value: Value, line: u32) -> Fold {
        match value {
            Value::Int(small) if fits(small, self.profile.small_int_bits) => Fold::Immediate(value),
            _ => Fold::Object(value, line),
        }
    }

    fn computed(&mut self, result: Real) -> Fold {
        let value = match result {
            Real::Int(value) => self.folded.values.int(value),
            Real::Float(value) => Value::Float(value.to_bits()),
        };
        self.placed(value, 0)
    }

    fn real(&self, expr: ExprId) -> Option<Real> {
        match self.folded.value(expr)? {
            Value::Int(value) => Some(Real::Int(Int::Small(value))),
            Value::Big(index) => Some(Real::Int(Int::Big(self.folded.values.big(index).clone()))),
            Value::Float(bits) => Some(Real::Float(f64::from_bits(bits))),
            _ => None,
        }
    }

    /// A run of operators folds whole or not at all.
    fn binary(&mut self, expr: &Expr, first: ExprId, rest: List<Operand>) -> Option<Fold> {
        let mut result = self.real(first)?;
        for operand in &self.tree[rest] {
            let right = self.real(operand.value)?;
            result = match self.arithmetic.binary(operand.op, result, right) {
                Ok(result) => result,
                Err(Unfolded::TooLarge(bits)) if bits / 8 > self.profile.heap_bytes.into() => {
                    self.folded.oversized.push((expr.range, bits / 8));
                    return None;
                }
                Err(_) => return None,
            };
        }
        Some(self.computed(result))
    }

    fn module_constant(&self, module: Symbol, name: Symbol) -> Option<Real> {
        let (module, name) = (self.tree.symbols.bytes(module), self.tree.symbols.bytes(name));
        // A firmware that folds no module's integers does not fold floats either.
        if module == b"math" && (self.profile.cross || !self.profile.constant_modules.is_empty()) {
            let value = match name {
                b"e" => consts::E,
                b"pi" => consts::PI,
                b"tau" => consts::TAU,
                b"inf" => f64::INFINITY,
                b"nan" => f64::NAN,
                _ => return None,
            };
            return Some(Real::Float(self.profile.float.round(value)));
        }
        let (_, constants) = self.profile.constant_modules.iter().find(|(it, _)| it.as_bytes() == module)?;
        let &(_, value) = constants.iter().find(|(it, _)| it.as_bytes() == name)?;
        Some(Real::Int(Int::Small(value.into())))
    }
}
