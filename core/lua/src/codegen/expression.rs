//! Expressions.

use super::builder::{Builder, Literal};
use super::value::{Place, Value};
use super::{Generator, Limit};
use crate::ast::{ExprId, ExprKind, Field, Function, Key, Span, Suffix, SuffixKind};
use crate::instruction::{ITEMS_PER_BATCH, Instruction, MAX_B, MAX_BX, Op, encode_size};
use crate::number;
use crate::proto::Proto;
use crate::scope::Binding;
use crate::token::{TokenId, TokenKind as T};

/// What luac works out for two numerals. It leaves a division by zero, and whatever gives no number.
fn fold(op: Op, a: f64, b: f64) -> Option<f64> {
    let result = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div if b != 0.0 => a / b,
        Op::Mod if b != 0.0 => number::modulo(a, b),
        Op::Pow => a.powf(b),
        _ => return None,
    };
    (!result.is_nan()).then_some(result)
}

impl Generator<'_> {
    /// Leaves the cursor after it.
    pub fn expression(&mut self, id: ExprId) -> Value {
        let span = self.tree[id].span;
        self.at = span.start;
        let value = match &self.tree[id].kind {
            ExprKind::Missing | ExprKind::Nil => Place::Nil.into(),
            ExprKind::Boolean(truth) => Place::Boolean(*truth).into(),
            ExprKind::Number(number) => Place::Number(*number).into(),
            ExprKind::String(_) => self.string(Some(span.start)).into(),
            ExprKind::Vararg => {
                self.code.proto.vararg &= !Proto::NEEDS_ARG;
                Place::Vararg(self.emit(Op::Vararg, 0, 1, 0)).into()
            }
            ExprKind::Name(token) => self.name(*token).into(),
            ExprKind::Function(function) => self.closure(function, span).into(),
            ExprKind::Table(fields) => self.table(fields, span).into(),
            ExprKind::Parenthesized(inner) => {
                let value = self.expression(*inner);
                self.at = span.end;
                self.read(value)
            }
            ExprKind::Unary(operator, operand) => {
                let operand = self.expression(*operand);
                self.unary(*operator, operand)
            }
            ExprKind::Binary(first, rest) => {
                let first = self.expression(*first);
                rest.iter().fold(first, |left, &(operator, right)| self.binary(left, operator, right))
            }
            ExprKind::Chain(first, suffixes) => {
                let first = self.expression(*first);
                suffixes.iter().fold(first, |value, suffix| self.suffix(value, suffix).into())
            }
        };
        self.at = span.end;
        value
    }

    /// Puts all but the last in the next registers.
    pub fn list(&mut self, list: &[ExprId]) -> Option<Value> {
        let (&last, others) = list.split_last()?;
        for &expr in others {
            let value = self.expression(expr);
            self.at += 1;
            self.in_next_register(value);
        }
        Some(self.expression(last))
    }

    fn string(&mut self, token: Option<TokenId>) -> Place {
        let symbol = token.and_then(|it| self.tree.token(it).symbol);
        symbol.map_or(Place::Nil, |it| Place::Constant(self.constant(Literal::String(it))))
    }

    fn name(&mut self, token: TokenId) -> Place {
        self.at = token + 1;
        let Some(occurrence) = self.scopes.at(token) else { return Place::Nil };
        match occurrence.binding {
            Binding::Local(variable) => Place::Local(self.registers[variable.index()]),
            Binding::Upvalue(variable) => Place::Upvalue(self.upvalue(variable)),
            Binding::Global => Place::Global(self.constant(Literal::String(occurrence.name))),
        }
    }

    fn unary(&mut self, operator: T, operand: Value) -> Value {
        match (operator, operand.number()) {
            (T::Not, _) => self.negation(operand),
            (T::Minus, Some(number)) => Place::Number(-number).into(),
            _ => {
                let register = self.in_register(operand);
                self.release(register);
                Place::Pending(self.emit(
                    if operator == T::Minus { Op::Unm } else { Op::Len },
                    0,
                    register,
                    0,
                ))
                .into()
            }
        }
    }

    fn negation(&mut self, operand: Value) -> Value {
        let Value { place, exits: [if_false, if_true] } = self.read(operand);
        let place = match (place, place.truth()) {
            (_, Some(truth)) => Place::Boolean(!truth),
            (Place::Comparison(jump), _) => {
                self.invert(jump);
                place
            }
            _ => {
                let register = self.borrow_register(place);
                Place::Pending(self.emit(Op::Not, 0, register, 0))
            }
        };
        self.drop_values(if_false);
        self.drop_values(if_true);
        Value { place, exits: [if_true, if_false] }
    }

    fn binary(&mut self, left: Value, operator: T, right: ExprId) -> Value {
        self.at = self.tree[right].span.start;
        let op = match operator {
            T::And | T::Or => return self.logical(left, operator == T::Or, right),
            T::Concat => return self.concatenation(left, right).into(),
            T::Plus => Op::Add,
            T::Minus => Op::Sub,
            T::Star => Op::Mul,
            T::Slash => Op::Div,
            T::Percent => Op::Mod,
            T::Caret => Op::Pow,
            _ => return self.comparison(left, operator, right).into(),
        };
        let early = left.number().is_none().then(|| self.as_operand(left));
        let right = self.expression(right);
        if let Some(number) = left.number().zip(right.number()).and_then(|(a, b)| fold(op, a, b)) {
            return Place::Number(number).into();
        }
        let c = self.as_operand(right);
        let b = early.unwrap_or_else(|| self.as_operand(left));
        self.release(b);
        self.release(c);
        Place::Pending(self.emit(op, 0, b, c)).into()
    }

    /// `decisive` is the truth of `left` at which `right` is skipped.
    fn logical(&mut self, left: Value, decisive: bool, right: ExprId) -> Value {
        let skips = self.exit_if(left, decisive);
        let right = self.expression(right);
        let mut value = self.read(right);
        value.exits[usize::from(decisive)] = self.join(value.exits[usize::from(decisive)], skips);
        value
    }

    fn concatenation(&mut self, left: Value, right: ExprId) -> Place {
        let first = self.in_next_register(left);
        let right = self.expression(right);
        let right = self.settle(right);
        let pc = match right.place {
            Place::Pending(pc) if self.code.get(pc).op() == Some(Op::Concat) => pc,
            _ => {
                let last = self.in_next_register(right);
                self.release(last);
                self.emit(Op::Concat, 0, 0, last)
            }
        };
        self.release(first);
        self.code.change(pc, |it| it.with_b(first));
        Place::Pending(pc)
    }

    fn comparison(&mut self, left: Value, operator: T, right: ExprId) -> Place {
        let left = self.as_operand(left);
        let right = self.expression(right);
        let right = self.as_operand(right);
        self.release(right);
        self.release(left);
        Place::Comparison(match operator {
            T::Less => self.test(Op::Lt, 1, left, right),
            T::LessEqual => self.test(Op::Le, 1, left, right),
            T::Greater => self.test(Op::Lt, 1, right, left),
            T::GreaterEqual => self.test(Op::Le, 1, right, left),
            _ => self.test(Op::Eq, (operator == T::Equal).into(), left, right),
        })
    }

    /// After a method's name, the place is that of the function, with the object in the next register.
    fn suffix(&mut self, value: Value, suffix: &Suffix) -> Place {
        let Span { start, end } = suffix.span;
        self.at = start;
        let place = match &suffix.kind {
            SuffixKind::Field(name) => {
                let table = self.in_register(value);
                let key = self.string(*name);
                self.at = end;
                Place::Indexed { table, key: self.as_operand(key.into()) }
            }
            SuffixKind::Index(key) => {
                let table = self.in_register(value);
                let key = self.expression(*key);
                let key = self.settle(key);
                self.at = end;
                Place::Indexed { table, key: self.as_operand(key) }
            }
            SuffixKind::Method(name) => {
                self.at = end;
                let key = self.string(*name);
                let object = self.in_register(value);
                self.release(object);
                let function = self.reserve(2);
                let key = self.as_operand(key.into());
                self.emit(Op::Method, function, object, key);
                self.release(key);
                Place::Register(function)
            }
            SuffixKind::Call(arguments) => {
                let is_method = self.tree.token(start.saturating_sub(2)).kind == T::Colon;
                let function = match value.place {
                    Place::Register(function) if is_method => function,
                    _ => self.in_next_register(value),
                };
                self.call(function, arguments, suffix.span)
            }
        };
        self.at = end;
        place
    }

    fn call(&mut self, function: u32, arguments: &[ExprId], span: Span) -> Place {
        let last = self.list(arguments);
        let open = last.filter(Value::is_open);
        if let Some(open) = open {
            self.spread(open, None);
        }
        self.at = span.end;
        if let Some(last) = last.filter(|it| !it.is_open()) {
            self.in_next_register(last);
        }
        let count = if open.is_some() { 0 } else { self.code.free.saturating_sub(function) };
        let pc = self.emit(Op::Call, function, count, 2);
        self.code.set_last_line(self.tree.token(span.start).line);
        self.code.free = function + 1;
        Place::Call(pc)
    }

    fn table(&mut self, fields: &[Field], span: Span) -> Place {
        let pc = self.emit(Op::NewTable, 0, 0, 0);
        let table = self.in_next_register(Place::Pending(pc).into());
        let (mut items, mut stored, mut keyed) = (0, 0, 0);
        // An item waits until it is known whether it is the last.
        let mut waiting = None;
        for field in fields {
            self.at = field.start;
            if let Some(item) = waiting.take() {
                self.in_next_register(item);
                if items - stored == ITEMS_PER_BATCH {
                    self.store_batch(table, items, ITEMS_PER_BATCH);
                    stored = items;
                }
            }
            let free = self.code.free;
            let key = match field.key {
                Key::Position => {
                    waiting = Some(self.expression(field.value));
                    items += 1;
                    continue;
                }
                Key::Name(name) => self.string(Some(name)).into(),
                Key::Computed(key) => {
                    let key = self.expression(key);
                    self.settle(key)
                }
            };
            self.at = self.tree[field.value].span.start;
            let key = self.as_operand(key);
            let value = self.expression(field.value);
            self.store(Place::Indexed { table, key }, value);
            self.code.free = free;
            keyed += 1;
        }
        self.at = span.end;
        if let Some(last) = waiting.filter(Value::is_open) {
            self.spread(last, None);
            self.store_batch(table, items, 0);
            items -= 1;
        } else if items > stored {
            if let Some(last) = waiting {
                self.in_next_register(last);
            }
            self.store_batch(table, items, items - stored);
        }
        self.code.change(pc, |it| it.with_b(encode_size(items)).with_c(encode_size(keyed)));
        Place::Register(table)
    }

    fn store_batch(&mut self, table: u32, items_so_far: u32, count: u32) {
        let batch = items_so_far.div_ceil(ITEMS_PER_BATCH);
        self.emit(Op::SetList, table, count, if batch > MAX_B { 0 } else { batch });
        if batch > MAX_B {
            self.push(Instruction(batch));
        }
        self.code.free = table + 1;
    }

    fn closure(&mut self, function: &Function, span: Span) -> Place {
        let inner = Builder::new(self.code.proto.source.clone(), self.tree.token(function.defined_at).line);
        self.outer.push(std::mem::replace(&mut self.code, inner));
        let named = function.colon.iter().chain(&function.parameters);
        let count = named.clone().count();
        named.chain(&function.dots).for_each(|&token| self.declare(token));
        self.activate(count + function.dots.iter().len());
        self.reserve(self.code.locals());
        self.code.proto.parameter_count = count as u8;
        if function.dots.is_some() {
            self.code.proto.vararg = Proto::IS_VARARG | Proto::HAS_ARG | Proto::NEEDS_ARG;
        }
        self.statements(&function.body);
        self.at = span.end;
        self.code.proto.last_line_defined = self.line();
        self.finish_function();

        let inner = std::mem::replace(&mut self.code, self.outer.pop().unwrap_or_default());
        let index = self.code.proto.protos.len() as u32;
        if index >= MAX_BX {
            self.exceed(Limit::Constants);
        }
        self.code.proto.protos.push(inner.proto);
        let pc = self.push(Instruction::abx(Op::Closure, 0, index));
        inner.upvalues.into_iter().for_each(|(_, capture)| _ = self.push(capture));
        Place::Pending(pc)
    }
}
