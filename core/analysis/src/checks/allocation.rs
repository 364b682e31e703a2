//! Finds what one function's own code takes from the heap, and which other functions it runs.

use ferrule_compiler::CodeKind;
use ferrule_compiler::scope::{ScopeId, ScopeKind};
use ferrule_syntax::ast::{ArgKind, BinaryOp, Block, ExprId, ExprKind, Stmt, StmtKind, TrailerKind, UnaryOp};
use ferrule_syntax::{Child, TextRange};

use super::Context;
use super::call::Call;
use super::context::{Chain, builtin_class};
use super::syntax::is_folded;
use crate::types::{BindingKind, Function, FunctionKind, Lookup, ParameterKind, Type};

const SMALL_INTS: std::ops::Range<i64> = -(1 << 30)..1 << 30;

/// Built-ins that make a new object each time, whatever type they are known to return.
#[rustfmt::skip]
const MAKERS: &[&str] = &[
    "bytearray", "bytes", "dict", "enumerate", "filter", "frozenset", "list", "map", "memoryview", "object",
    "open", "range", "reversed", "set", "sorted", "str", "tuple", "zip",
];

/// Built-ins and methods whose result is usually an object that exists already.
#[rustfmt::skip]
const FINDERS: &[&str] = &[
    "abs", "choice", "chr", "const", "get", "getattr", "globals", "heappop", "max", "min", "name", "next",
    "pop", "popleft", "setdefault", "sum",
];

pub struct Allocation {
    pub range: TextRange,
    /// Completes "this …".
    pub what: String,
    /// False if it depends on the values.
    pub is_certain: bool,
}

#[derive(Default)]
pub struct Effects<'db> {
    pub allocations: Vec<Allocation>,
    pub calls: Vec<(TextRange, Function<'db>)>,
}

pub fn of_function<'db>(cx: &Context<'db>, scope: ScopeId) -> Effects<'db> {
    let scope = &cx.code.scopes[scope];
    let mut walk = Walk { cx, is_viper: scope.code == CodeKind::Viper, effects: Effects::default() };
    match scope.kind {
        _ if scope.code == CodeKind::Assembler || cx.code.tree.is_broken(scope.range) => {}
        ScopeKind::Function(function) => walk.block(function.body),
        ScopeKind::Lambda { body, .. } => walk.expr(body),
        _ => {}
    }
    let runs = |range| cx.types.is_reachable(range) && !cx.is_excused(range, "MemoryError");
    walk.effects.allocations.retain(|it| runs(it.range));
    walk.effects.calls.retain(|it| runs(it.0));
    walk.effects
}

struct Walk<'a, 'db> {
    cx: &'a Context<'db>,
    is_viper: bool,
    effects: Effects<'db>,
}

impl<'db> Walk<'_, 'db> {
    fn note(&mut self, range: TextRange, what: impl Into<String>, is_certain: bool) {
        self.effects.allocations.push(Allocation { range, what: what.into(), is_certain });
    }

    fn block(&mut self, block: Block) {
        self.cx.code.tree[block].iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        let tree = self.cx.code.tree;
        match stmt.kind {
            // The handler fails there either way.
            StmtKind::Raise { .. } => {}
            StmtKind::Assert { condition, .. } => self.expr(condition),
            StmtKind::Function(it) => self.note(it.name.range, "makes a function", true),
            StmtKind::Class(it) => self.note(it.name.range, "makes a class", true),
            StmtKind::AnnAssign { value, .. } => value.into_iter().for_each(|it| self.expr(it)),
            StmtKind::AugAssign { target, op, value } => {
                if !self.operation(stmt.range, Some(target), op, value) {
                    [target, value].into_iter().for_each(|it| self.expr(it));
                }
            }
            StmtKind::Assign { targets, value } => {
                let length = |it: ExprId| {
                    if let ExprKind::Tuple { items, .. } = tree[it].kind { items.len() } else { 0 }
                };
                // The compiler swaps two or three values on its stack.
                match tree[targets] {
                    [target] if length(target) == length(value) && matches!(length(value), 2 | 3) => {
                        self.parts(value)
                    }
                    _ => self.expr(value),
                }
                tree[targets].iter().for_each(|&it| self.target(it));
            }
            StmtKind::For(it) => {
                let counts = self
                    .cx
                    .call(it.iterable)
                    .filter(|call| call.firmware() == Some(("builtins", "range", "__init__")));
                match counts
                    .filter(|call| call.positional(2).is_none_or(|step| is_folded(&self.cx.code, step)))
                {
                    Some(call) => call.args.iter().for_each(|arg| self.expr(arg.value)),
                    None => self.expr(it.iterable),
                }
                [it.body, it.otherwise].into_iter().for_each(|block| self.block(block));
            }
            StmtKind::Try(it) => {
                let handlers = tree[it.handlers].iter().map(|handler| handler.body);
                [it.body]
                    .into_iter()
                    .chain(handlers)
                    .chain([it.otherwise, it.finally])
                    .for_each(|block| self.block(block));
            }
            StmtKind::Delete(targets) => self.target(targets),
            _ => tree.each_child_of_stmt(stmt, |child| match child {
                Child::Expr(expr) => self.expr(expr),
                Child::Block(block) => self.block(block),
            }),
        }
    }

    fn target(&mut self, targets: ExprId) {
        let cx = self.cx;
        cx.code.each_item(targets, &mut |target| {
            if let Some(chain) = cx.chain(target) {
                self.chain(chain, chain.trailers.len() - 1);
                if let Some(TrailerKind::Index(index)) = chain.trailers.last().map(|it| it.kind) {
                    self.expr(index);
                }
            }
        });
    }

    fn parts(&mut self, expr: ExprId) {
        self.cx.code.tree.each_child_of_expr(expr, |part| self.expr(part));
    }

    fn expr(&mut self, id: ExprId) {
        let (cx, tree) = (self.cx, self.cx.code.tree);
        let range = tree[id].range;
        let what = match tree[id].kind {
            ExprKind::Tuple { .. } | ExprKind::Binary { .. } | ExprKind::Unary { .. }
                if is_folded(&cx.code, id) =>
            {
                return;
            }
            ExprKind::Tuple { .. } => "makes a tuple",
            ExprKind::List(_) => "makes a list",
            ExprKind::Set(_) => "makes a set",
            ExprKind::Dict(_) => "makes a dict",
            ExprKind::Comprehension(_) => "runs a comprehension",
            ExprKind::Lambda { .. } => "makes a function",
            ExprKind::FString { .. } | ExprKind::TString(_) => "builds a string",
            ExprKind::Unary { op: UnaryOp::Negative, operand }
                if self.is_boxed_float(&cx.types.of(operand)) =>
            {
                "makes a float"
            }
            ExprKind::Binary { first, rest } => {
                let mut left = Some(first);
                if !tree[rest].iter().any(|it| self.operation(range, left.take(), it.op, it.value)) {
                    self.parts(id);
                }
                return;
            }
            _ => {
                return match cx.chain(id) {
                    Some(chain) => self.chain(chain, chain.trailers.len()),
                    None => self.parts(id),
                };
            }
        };
        self.note(range, what, true);
    }

    fn is_boxed_float(&self, ty: &Type<'db>) -> bool {
        self.boxes_floats() && builtin_class(ty) == Some("float")
    }

    fn boxes_floats(&self) -> bool {
        self.cx.code.board.boxed_floats
    }

    /// Tells whether the operator allocates. `left` is `None` if it is the result of an earlier one.
    fn operation(&mut self, range: TextRange, left: Option<ExprId>, op: BinaryOp, right: ExprId) -> bool {
        let cx = self.cx;
        let operands = || left.into_iter().chain([right]);
        let class_of = |it: ExprId| builtin_class(&cx.types.of(it));
        let is_sequence = |class: &&str| matches!(*class, "str" | "bytes" | "bytearray" | "list" | "tuple");
        let may_be_float =
            |it| cx.types.of(it).alternatives().iter().any(|it| builtin_class(it) == Some("float"));
        if let Some(class) = operands().filter_map(class_of).find(is_sequence) {
            self.note(range, format!("builds a `{class}`"), !matches!(class, "list" | "bytearray"));
        } else if self.boxes_floats() && (op == BinaryOp::TrueDivide || operands().any(may_be_float)) {
            self.note(
                range,
                "makes a float",
                op == BinaryOp::TrueDivide || operands().any(|it| class_of(it) == Some("float")),
            );
        } else if !self.is_viper
            && operands().any(|it| cx.int(it).is_some_and(|it| !SMALL_INTS.contains(&it)))
        {
            self.note(range, "computes with a number of more than 30 bits", false);
        } else {
            return false;
        }
        true
    }

    /// Follows the first `count` trailers, up to the first that allocates.
    fn chain(&mut self, chain: Chain<'db>, count: usize) {
        let (cx, before) = (self.cx, self.effects.allocations.len());
        self.expr(chain.base);
        for (position, trailer) in chain.trailers[..count].iter().enumerate() {
            if self.effects.allocations.len() > before {
                return;
            }
            match trailer.kind {
                TrailerKind::Index(index) if matches!(cx.code.tree[index].kind, ExprKind::Slice { .. }) => {
                    self.note(trailer.range, "makes a slice", true);
                }
                TrailerKind::Index(index) => self.expr(index),
                TrailerKind::Call(_) => Call::at(cx, chain, position).iter().for_each(|call| self.call(call)),
                TrailerKind::Attribute(name) => {
                    let is_called = matches!(
                        chain.trailers.get(position + 1).map(|it| it.kind),
                        Some(TrailerKind::Call(_))
                    );
                    let owner = cx.types.before_trailer(chain.id, position);
                    let Lookup::Found(member) = cx.types.member(&owner, cx.code.tree.text(name.name)) else {
                        continue;
                    };
                    let is_method = member.definitions.iter().all(|it| it.kind() == BindingKind::Function);
                    if !is_called && is_method && matches!(member.ty, Type::Method(..)) {
                        self.note(name.range, "makes a bound method", true);
                    }
                    for definition in member.definitions.iter() {
                        if let Type::Property(getter) = cx.types.of_definition(definition) {
                            self.effects.calls.extend(getter.function().map(|it| (name.range, it)));
                        }
                    }
                }
            }
        }
    }

    fn call(&mut self, call: &Call<'db>) {
        let before = self.effects.allocations.len();
        call.args.iter().for_each(|arg| self.expr(arg.value));
        if self.effects.allocations.len() > before {
            return;
        }
        match self.made_by(call) {
            Some((what, is_certain)) => self.note(call.range, what, is_certain),
            None => self.effects.calls.extend(call.callee.function().map(|it| (call.name_range(), it))),
        }
    }

    fn made_by(&self, call: &Call<'db>) -> Option<(String, bool)> {
        let cx = self.cx;
        let certainly = |what: &str| Some((what.to_owned(), true));
        let is_unknown = call.callee.has_unknown();
        match (call.firmware(), &call.callee) {
            _ if call.args.iter().any(|it| matches!(it.kind, ArgKind::Star | ArgKind::DoubleStar)) => {
                certainly("spreads arguments")
            }
            _ if call.callee.function().is_some_and(|it| it.kind() != FunctionKind::Plain) => {
                certainly("makes a generator")
            }
            (Some(("builtins", class, "__init__") | ("builtins", "", class)), _)
                if MAKERS.contains(&class) =>
            {
                Some((format!("calls `{class}`, which makes an object"), true))
            }
            (Some(("array" | "collections" | "io" | "framebuf", class, "__init__")), _) => {
                Some((format!("makes a new `{class}`"), true))
            }
            (
                Some(
                    (
                        "builtins",
                        class @ ("list" | "bytearray" | "set" | "dict"),
                        "append" | "extend" | "insert" | "add" | "update",
                    )
                    | ("array", class, "append" | "extend"),
                ),
                _,
            ) => Some((format!("can make a `{class}` grow"), false)),
            (Some(("builtins", "dict", "items" | "keys" | "values")), _) => {
                certainly("makes a view of a dict")
            }
            (Some(("asyncio", _, "create_task")), _) => certainly("makes a task"),
            (Some(("time", "", "time_ns")), _) => certainly("makes a number of more than 30 bits"),
            (Some((_, _, name)), _) if !FINDERS.contains(&name) => {
                let class = builtin_class(&call.result(cx))?;
                let is_new = matches!(class, "str" | "bytes" | "bytearray" | "list" | "tuple" | "dict")
                    || class == "float" && self.boxes_floats();
                // A short string may be interned already.
                is_new.then(|| (format!("makes a `{class}`"), class != "str" || name == "format"))
            }
            (None, Type::Class(class)) => Some((format!("makes a new `{}`", class.name()), true)),
            (None, _) if is_unknown && call.method(&cx.code) == Some("format") => {
                Some(("builds a string".to_owned(), false))
            }
            (None, callee) if callee.function().is_some() => {
                let collects = call
                    .bound(cx)
                    .iter()
                    .any(|(it, _)| matches!(it.kind, ParameterKind::Star | ParameterKind::DoubleStar));
                certainly("collects arguments for `*` or `**`").filter(|_| collects)
            }
            _ => None,
        }
    }
}
