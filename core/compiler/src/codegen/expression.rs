//! Expressions, other than calls and those that make a scope.

use ferrule_syntax::Symbol;
use ferrule_syntax::ast::*;

use super::Generator;
use super::statement::keyword;
use crate::bytecode::{self, Instruction as I};
use crate::emit::Note;
use crate::fold::{Fold, Value};
use crate::scope::{Access, ScopeKind};

/// The syntax tree lists the arithmetic operators in the order of their opcodes.
pub(super) fn binary_op(op: BinaryOp) -> bytecode::BinaryOp {
    bytecode::BinaryOp::ALL[bytecode::BinaryOp::Or as usize + op as usize]
}

impl Generator<'_, '_> {
    /// The expression that folding leaves in this one's place. What it drops is skipped.
    #[inline]
    pub(super) fn resolve(&mut self, mut expr: ExprId) -> ExprId {
        while let Fold::Operand(kept) | Fold::Declared(kept) = self.folded.get(expr) {
            self.skipped(|g| {
                g.tree.each_child_of_expr(expr, |child| {
                    if child != kept {
                        g.expression(child);
                    }
                });
            });
            expr = kept;
        }
        expr
    }

    pub(super) fn expression(&mut self, id: ExprId) {
        let id = self.resolve(id);
        let expr = &self.tree[id];
        match (self.folded.get(id), expr.kind) {
            (Fold::Immediate(value), _) if !self.skipping => self.immediate(value),
            (Fold::Object(value, line), _) if !self.skipping => {
                self.continue_in_line(line);
                self.object(value);
            }
            (_, ExprKind::Name(name)) => return self.access(Ident { name, range: expr.range }, Access::Load),
            _ => {
                self.continue_in_line(expr.line);
                self.unfolded(expr);
                return self.note(Note::Value(expr.range));
            }
        }
        self.note(Note::Value(expr.range));
        self.skip(id);
    }

    pub(super) fn immediate(&mut self, value: Value) {
        match value {
            Value::None => self.emit(I::LoadConstNone),
            Value::Bool(false) => self.emit(I::LoadConstFalse),
            Value::Bool(true) => self.emit(I::LoadConstTrue),
            Value::Int(value) => self.emit(I::LoadConstSmallInt(value)),
            Value::Str(text) => self.emit_named(I::LoadConstString, text),
            _ => self.object(value),
        }
    }

    pub(super) fn object(&mut self, value: Value) {
        let index = self.unit.tables.constants.index(value);
        self.emit(I::LoadConstObj(index));
    }

    /// Compiles an expression that is neither a name nor a constant, and does not set its line.
    pub(super) fn unfolded(&mut self, expr: &Expr) {
        match expr.kind {
            // These are met only in code that is skipped or broken.
            ExprKind::Name(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Str(_)
            | ExprKind::Bytes(_)
            | ExprKind::None
            | ExprKind::Bool(_)
            | ExprKind::Ellipsis
            | ExprKind::Debug
            | ExprKind::Missing => self.emit(I::LoadConstNone),
            ExprKind::FString { template, fields } => self.format_string(expr, template, &self.tree[fields]),
            ExprKind::TString(parts) => self.template_string(&self.tree[parts]),
            ExprKind::Tuple { items, .. } => self.build(I::BuildTuple, &self.tree[items]),
            ExprKind::Set(items) => self.build(I::BuildSet, &self.tree[items]),
            ExprKind::List(items) if items.len() < 2 => self.build(I::BuildList, &self.tree[items]),
            ExprKind::List(items) => {
                self.locating_expressions(&self.tree[items]);
                self.emit(I::BuildList(items.len() as u32));
            }
            ExprKind::Dict(items) => {
                self.emit(I::BuildMap(items.len() as u32));
                self.fill_dict(&self.tree[items]);
            }
            ExprKind::Comprehension(id) => self.comprehension(expr, &self.tree[id]),
            ExprKind::Chain { base, trailers } => self.chain(base, &self.tree[trailers]),
            ExprKind::Slice { lower, upper, step } => {
                [lower, upper].into_iter().for_each(|bound| self.expression_or_none(bound));
                step.into_iter().for_each(|step| self.expression(step));
                self.emit(I::BuildSlice(2 + u32::from(step.is_some())));
            }
            ExprKind::Unary { op, operand } => {
                self.expression(operand);
                self.emit(I::Unary(bytecode::UnaryOp::ALL[op as usize]));
            }
            ExprKind::Binary { first, rest } => self.arithmetic(first, &self.tree[rest]),
            ExprKind::Compare { first, rest } => self.comparison(first, &self.tree[rest]),
            ExprKind::Logical { op, operands } => {
                let [end] = self.labels();
                let jump =
                    if op == LogicalOp::Or { I::JumpIfTrueOrPop(end) } else { I::JumpIfFalseOrPop(end) };
                self.each_operand(op, operands, |g, operand, is_last| {
                    g.expression(operand);
                    if !is_last {
                        g.emit(jump);
                    }
                });
                self.place(end);
            }
            ExprKind::Conditional { then, condition, otherwise } => {
                let [fails, end] = self.labels();
                self.jump_if(condition, false, fails);
                self.expression(then);
                self.emit(I::Jump(end));
                self.place(fails);
                self.adjust_stack(-1);
                self.expression(otherwise);
                self.place(end);
            }
            ExprKind::Lambda { params, body } => self.lambda(expr, params, body),
            ExprKind::Named { target, value } => self.named(target, value),
            ExprKind::Starred(value) => {
                let message = "MicroPython unpacks with `*` only in calls and assignment targets";
                self.error(expr.range, expr.line, "*x must be assignment target", message);
                self.expression(value);
            }
            ExprKind::Yield(value) => {
                self.require_function(expr, "yield");
                self.expression_or_none(value);
                self.suspend(I::YieldValue);
            }
            ExprKind::YieldFrom(source) | ExprKind::Await(source) => {
                self.require_function(
                    expr,
                    if expr.kind == ExprKind::Await(source) { "await" } else { "yield" },
                );
                self.expression(source);
                self.yield_from();
            }
        }
    }

    fn expression_or_none(&mut self, value: Option<ExprId>) {
        match value {
            Some(value) => self.expression(value),
            None => self.emit(I::LoadConstNone),
        }
    }

    fn locating_expressions(&mut self, items: &[ExprId]) {
        self.each_locating(items, |g, &item| g.folded.line(item), |g, &item| g.expression(item));
    }

    pub(super) fn build(&mut self, instruction: fn(u32) -> I, items: &[ExprId]) {
        items.iter().for_each(|&item| self.expression(item));
        self.emit(instruction(items.len() as u32));
    }

    pub(super) fn dict_item(&mut self, item: &DictItem) {
        if let Some(value) = item.value {
            self.continue_in_line(item.line);
            self.expression(value);
        }
        self.expression(item.key);
    }

    pub(super) fn fill_dict(&mut self, items: &[DictItem]) {
        let mut mixed = false;
        for item in items {
            self.dict_item(item);
            self.emit(I::StoreMap);
            if item.value.is_some() != items[0].value.is_some() && !std::mem::replace(&mut mixed, true) {
                let (text, message) = match item.value {
                    None => ("expecting key:value for dict", "this item of a dict has no `: value`"),
                    Some(_) => (
                        "expecting just a value for set",
                        "this item has a `: value`, but the first has none",
                    ),
                };
                self.error(self.tree[item.key].range, items[0].line, text, message);
            }
        }
    }

    fn arithmetic(&mut self, first: ExprId, rest: &[Operand]) {
        if let [Operand { op: BinaryOp::Power, value }] = *rest {
            self.locating_expressions(&[first, value]);
            return self.emit(I::Binary(bytecode::BinaryOp::Power));
        }
        self.expression(first);
        for operand in rest {
            self.expression(operand.value);
            self.emit(I::Binary(binary_op(operand.op)));
        }
    }

    fn comparison(&mut self, first: ExprId, rest: &[Comparison]) {
        let [fails, end] = self.labels();
        self.expression(first);
        for (index, comparison) in rest.iter().enumerate() {
            self.expression(comparison.value);
            if index + 1 < rest.len() {
                self.emit_all([I::DupTop, I::RotThree]);
                self.compare(comparison.op);
                self.emit(I::JumpIfFalseOrPop(fails));
            } else {
                self.compare(comparison.op);
            }
        }
        if rest.len() > 1 {
            self.emit(I::Jump(end));
            self.place(fails);
            self.adjust_stack(1);
            self.emit_all([I::RotTwo, I::PopTop]);
            self.place(end);
        }
    }

    fn compare(&mut self, op: CompareOp) {
        use bytecode::BinaryOp as Op;
        self.emit(I::Binary(match op {
            CompareOp::Less => Op::Less,
            CompareOp::More => Op::More,
            CompareOp::Equal => Op::Equal,
            CompareOp::LessEqual => Op::LessEqual,
            CompareOp::MoreEqual => Op::MoreEqual,
            CompareOp::NotEqual => Op::NotEqual,
            CompareOp::In | CompareOp::NotIn => Op::In,
            CompareOp::Is | CompareOp::IsNot => Op::Is,
        }));
        if matches!(op, CompareOp::NotIn | CompareOp::IsNot) {
            self.emit(I::Unary(bytecode::UnaryOp::Not));
        }
    }

    /// Visits the operands of an `and` or `or` that can matter, telling which is the last, and skips the rest.
    pub(super) fn each_operand(
        &mut self,
        op: LogicalOp,
        operands: List<ExprId>,
        visit: impl Fn(&mut Self, ExprId, bool),
    ) {
        let mut deciding = self.folded.deciding_operands(op, operands).peekable();
        for &operand in &self.tree[operands] {
            match deciding.next_if_eq(&operand) {
                Some(_) => visit(self, operand, deciding.peek().is_none()),
                None => self.skip(operand),
            }
        }
    }

    fn named(&mut self, target: ExprId, value: ExprId) {
        let Some(name) = self.folded.name(target) else {
            self.cannot_assign(target);
            return self.expression(value);
        };
        let ident = Ident { name, range: self.tree[target].range };
        self.expression(value);
        self.emit(I::DupTop);
        if self.describing().is_some_and(|scope| matches!(scope.kind, ScopeKind::Comprehension(_))) {
            self.bind_outside_comprehension(ident);
        }
        self.access(ident, Access::Store);
    }

    fn require_function(&mut self, expr: &Expr, word: &str) {
        self.note(Note::At(expr.range.start()));
        let message = match self.current().kind {
            ScopeKind::Function(_) | ScopeKind::Lambda { .. } => return,
            ScopeKind::Comprehension(_) => {
                format!("MicroPython has no `{word}` inside a comprehension: use a loop")
            }
            _ => format!("`{word}` is not inside a function"),
        };
        self.error(keyword(expr.range, word), expr.line, &format!("'{word}' outside function"), message);
    }

    pub(super) fn suspend(&mut self, instruction: I) {
        self.emit(instruction);
        if let Some(scope) = self.describing() {
            scope.flags.generator = true;
        }
    }

    pub(super) fn yield_from(&mut self) {
        self.emit_all([I::GetIter, I::LoadConstNone]);
        self.suspend(I::YieldFrom);
    }

    fn format_string(&mut self, expr: &Expr, template: Symbol, fields: &[ExprId]) {
        if crate::qstr::is_qstr(
            self.tree,
            template,
            expr.range.start(),
            self.unit.source_name,
            self.unit.profile,
        ) {
            self.immediate(Value::Str(template));
        } else {
            self.object(Value::Str(template));
        }
        self.emit_named(I::LoadMethod, Symbol::FORMAT);
        fields.iter().for_each(|&field| self.expression(field));
        match u8::try_from(fields.len()) {
            Ok(count) => self.call_method_with(count),
            Err(_) => self.refuse(expr.range, "255 fields in an f-string"),
        }
    }

    fn template_string(&mut self, parts: &[ExprId]) {
        self.access_unwritten(Symbol::TEMPLATE, Access::Load);
        match u8::try_from(parts.len()) {
            Ok(count) => {
                parts.iter().for_each(|&part| self.expression(part));
                self.call_with(count);
            }
            Err(_) => {
                self.expression(parts[0]);
                self.build(I::BuildTuple, &parts[1..]);
                self.call_with(2);
            }
        }
    }
}
