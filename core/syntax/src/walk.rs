//! The children of each kind of node, in the order of the text.

use crate::Tree;
use crate::ast::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Child {
    Expr(ExprId),
    Block(Block),
}

impl Tree {
    pub fn each_child_of_expr(&self, expr: ExprId, mut visit: impl FnMut(ExprId)) {
        let visit = &mut visit;
        match self[expr].kind {
            ExprKind::Name(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Str(_)
            | ExprKind::Bytes(_)
            | ExprKind::None
            | ExprKind::Bool(_)
            | ExprKind::Ellipsis
            | ExprKind::Debug
            | ExprKind::Missing => {}
            ExprKind::FString { fields: items, .. }
            | ExprKind::TString(items)
            | ExprKind::Tuple { items, .. }
            | ExprKind::List(items)
            | ExprKind::Set(items)
            | ExprKind::Logical { operands: items, .. } => self[items].iter().copied().for_each(visit),
            ExprKind::Dict(items) => self[items].iter().flat_map(item_parts).for_each(visit),
            ExprKind::Comprehension(id) => {
                item_parts(&self[id].element).for_each(&mut *visit);
                for clause in &self[self[id].clauses] {
                    match *clause {
                        Clause::For { target, iterable } => {
                            [target, iterable].into_iter().for_each(&mut *visit)
                        }
                        Clause::If(condition) => visit(condition),
                    }
                }
            }
            ExprKind::Chain { base, trailers } => {
                visit(base);
                for trailer in &self[trailers] {
                    match trailer.kind {
                        TrailerKind::Attribute(_) => {}
                        TrailerKind::Call(args) => self.arg_parts(args).for_each(&mut *visit),
                        TrailerKind::Index(index) => visit(index),
                    }
                }
            }
            ExprKind::Slice { lower, upper, step } => {
                [lower, upper, step].into_iter().flatten().for_each(visit)
            }
            ExprKind::Binary { first, rest } => {
                visit(first);
                self[rest].iter().for_each(|operand| visit(operand.value));
            }
            ExprKind::Compare { first, rest } => {
                visit(first);
                self[rest].iter().for_each(|comparison| visit(comparison.value));
            }
            ExprKind::Conditional { then, condition, otherwise } => {
                [then, condition, otherwise].into_iter().for_each(visit);
            }
            ExprKind::Lambda { params, body } => self.param_parts(params).chain([body]).for_each(visit),
            ExprKind::Named { target, value } => [target, value].into_iter().for_each(visit),
            ExprKind::Unary { operand, .. }
            | ExprKind::Starred(operand)
            | ExprKind::Await(operand)
            | ExprKind::YieldFrom(operand) => visit(operand),
            ExprKind::Yield(value) => value.into_iter().for_each(visit),
        }
    }

    pub fn each_child_of_stmt(&self, stmt: &Stmt, mut visit: impl FnMut(Child)) {
        // Visits some expressions, then the blocks that follow them.
        let mut part = |exprs: &mut dyn Iterator<Item = ExprId>, blocks: &[Block]| {
            exprs.map(Child::Expr).chain(blocks.iter().copied().map(Child::Block)).for_each(&mut visit);
        };
        let listed = |list: List<ExprId>| self[list].iter().copied();
        match stmt.kind {
            StmtKind::Pass
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Import(_)
            | StmtKind::ImportFrom { .. }
            | StmtKind::Global(_)
            | StmtKind::Nonlocal(_) => {}
            StmtKind::Expr(value) | StmtKind::Delete(value) => part(&mut [value].into_iter(), &[]),
            StmtKind::Assign { targets, value } => part(&mut listed(targets).chain([value]), &[]),
            StmtKind::AugAssign { target, value, .. } => part(&mut [target, value].into_iter(), &[]),
            StmtKind::AnnAssign { target, annotation, value } => {
                part(&mut [target, annotation].into_iter().chain(value), &[]);
            }
            StmtKind::Return(value) => part(&mut value.into_iter(), &[]),
            StmtKind::Raise { exception, cause } => part(&mut exception.into_iter().chain(cause), &[]),
            StmtKind::Assert { condition, message } => part(&mut [condition].into_iter().chain(message), &[]),
            StmtKind::If { branches, otherwise } => {
                self[branches]
                    .iter()
                    .for_each(|branch| part(&mut [branch.condition].into_iter(), &[branch.body]));
                part(&mut None.into_iter(), &[otherwise]);
            }
            StmtKind::While { condition, body, otherwise } => {
                part(&mut [condition].into_iter(), &[body, otherwise])
            }
            StmtKind::For(it) => part(&mut [it.target, it.iterable].into_iter(), &[it.body, it.otherwise]),
            StmtKind::Try(it) => {
                part(&mut None.into_iter(), &[it.body]);
                self[it.handlers]
                    .iter()
                    .for_each(|handler| part(&mut handler.exception.into_iter(), &[handler.body]));
                part(&mut None.into_iter(), &[it.otherwise, it.finally]);
            }
            StmtKind::With { items, body, .. } => {
                part(
                    &mut self[items].iter().flat_map(|item| [Some(item.manager), item.target]).flatten(),
                    &[body],
                );
            }
            StmtKind::Function(it) => {
                part(
                    &mut listed(it.decorators).chain(self.param_parts(it.params)).chain(it.returns),
                    &[it.body],
                );
            }
            StmtKind::Class(it) => {
                part(&mut listed(it.decorators).chain(self.arg_parts(it.bases)), &[it.body])
            }
            StmtKind::Invalid(body) => part(&mut None.into_iter(), &[body]),
        }
    }

    fn arg_parts(&self, args: List<Arg>) -> impl Iterator<Item = ExprId> {
        self[args].iter().flat_map(|arg| {
            let keyword = if let ArgKind::Keyword(keyword) = arg.kind { Some(keyword) } else { None };
            keyword.into_iter().chain([arg.value])
        })
    }

    fn param_parts(&self, params: List<Param>) -> impl Iterator<Item = ExprId> {
        self[params].iter().flat_map(|param| [param.annotation, param.default]).flatten()
    }
}

fn item_parts(item: &DictItem) -> impl Iterator<Item = ExprId> {
    [item.key].into_iter().chain(item.value)
}
