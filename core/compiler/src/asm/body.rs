//! The first pass, the same for every processor: the function's statements, read as instructions.

use ferrule_syntax::ast::*;
use ferrule_syntax::{DeviceError, TextRange, Tree};

use super::operand::Operand;
use crate::CompileError;
use crate::fold::{Fold, Folded};
use crate::viper::Type;

pub(crate) struct Body<'a> {
    pub(super) calls: Vec<Call<'a>>,
    pub(super) returns: Type,
    pub(crate) errors: Vec<CompileError>,
}

/// An instruction, or a `label`, `align` or `data` whose first operand is of the right kind.
pub(super) struct Call<'a> {
    pub(super) name: &'a str,
    pub(super) name_range: TextRange,
    pub(super) operands: Vec<Operand<'a>>,
    pub(super) range: TextRange,
    pub(super) line: u32,
    /// The line of the opening parenthesis, which the board gives to an instruction's errors.
    pub(super) operands_line: u32,
}

impl<'a> Body<'a> {
    pub(crate) fn read(tree: &'a Tree, folded: &'a Folded<'a>, function: &Function) -> Self {
        let mut body = Self { calls: Vec::new(), returns: Type::Int, errors: Vec::new() };
        let mut after_semicolon = false;
        for stmt in &tree[function.body] {
            if std::mem::replace(&mut after_semicolon, stmt.semicolon) {
                continue;
            }
            let (text, message) = match Call::read(tree, folded, stmt) {
                _ if stmt.semicolon => {
                    (NOT_AN_INSTRUCTION, "each instruction needs its own line, without `;`")
                }
                None if leaves_nothing(tree, folded, stmt) => continue,
                None => {
                    (NOT_AN_INSTRUCTION, "an assembler function holds only instructions, written as calls")
                }
                Some(call) => match call.malformed_directive() {
                    Some(error) => error,
                    None => {
                        body.calls.push(call);
                        continue;
                    }
                },
            };
            body.errors.push(error(stmt.range, stmt.line, text, message));
        }
        function.returns.into_iter().for_each(|annotation| body.read_returns(tree, folded, annotation));
        body
    }

    fn read_returns(&mut self, tree: &Tree, folded: &Folded<'_>, annotation: ExprId) {
        let (text, line) = match folded.name(folded.resolve(annotation)) {
            Some(name) => match Type::from_name(tree.text(name)) {
                Some(ty @ (Type::Object | Type::Bool | Type::Int | Type::Uint)) => return self.returns = ty,
                _ => ("unknown type", 0),
            },
            // The board notices this error only after the next statement, and takes the line from there.
            None => {
                let line = match (self.calls.first(), self.errors.first()) {
                    (Some(call), first) if first.is_none_or(|it| call.range.start() < it.range.start()) => {
                        call.operands_line
                    }
                    (_, Some(_)) => folded.line(annotation),
                    (_, None) => 0,
                };
                ("return annotation must be an identifier", line)
            }
        };
        let message = "an assembler function can return only `int`, `uint`, `bool` or `object`";
        self.errors.insert(0, error(tree[annotation].range, line, text, message));
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = ExprId> {
        self.calls.iter().flat_map(|call| &call.operands).filter_map(|operand| operand.expr)
    }
}

const NOT_AN_INSTRUCTION: &str = "expecting an assembler instruction";

fn error(range: TextRange, line: u32, text: &str, message: &str) -> CompileError {
    CompileError::new(range, message.to_owned(), Some(DeviceError::syntax(text, line)))
}

/// Whether the board's parser makes the statement a `pass`, as it does with a docstring.
fn leaves_nothing(tree: &Tree, folded: &Folded<'_>, stmt: &Stmt) -> bool {
    match stmt.kind {
        StmtKind::Pass => true,
        StmtKind::Expr(value) => folded.get(folded.resolve(value)) != Fold::No,
        StmtKind::Assign { targets, value } => folded.is_private_constant(tree[targets][0], value),
        StmtKind::AnnAssign { target, value: Some(value), .. } => folded.is_private_constant(target, value),
        _ => false,
    }
}

impl<'a> Call<'a> {
    fn read(tree: &'a Tree, folded: &'a Folded<'a>, stmt: &Stmt) -> Option<Self> {
        let StmtKind::Expr(value) = stmt.kind else { return None };
        let ExprKind::Chain { base, trailers } = tree[folded.resolve(value)].kind else { return None };
        let [Trailer { kind: TrailerKind::Call(args), line, .. }] = tree[trailers] else { return None };
        Some(Self {
            name: tree.text(folded.name(folded.resolve(base))?),
            name_range: tree[base].range,
            operands: tree[args].iter().map(|arg| Operand::new(tree, folded, arg)).collect(),
            range: stmt.range,
            line: stmt.line,
            operands_line: line,
        })
    }

    /// The board's text and our message.
    fn malformed_directive(&self) -> Option<(&'static str, &'static str)> {
        match (self.name, &self.operands[..]) {
            ("label", [name]) if name.name().is_some() => None,
            ("align", [size]) | ("data", [size, _, ..]) if size.small_int().is_some() => None,
            ("label", _) => {
                Some(("'label' requires 1 argument", "`label` takes one name, as in `label(loop)`"))
            }
            ("align", _) => {
                Some(("'align' requires 1 argument", "`align` takes one number, as in `align(4)`"))
            }
            ("data", _) => Some((
                "'data' requires at least 2 arguments",
                "`data` takes a size in bytes and then values, as in `data(4, 1, 2)`",
            )),
            _ => None,
        }
    }
}
