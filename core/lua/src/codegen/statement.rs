//! Statements.

use super::Generator;
use super::jumps::Jumps;
use super::value::{Place, Value};
use crate::ast::{Block, ExprId, Span, Stmt, StmtKind};
use crate::instruction::Op;
use crate::token::TokenId;

const NUMERIC_LOOP: [&str; 3] = ["(for index)", "(for limit)", "(for step)"];
const GENERIC_LOOP: [&str; 3] = ["(for generator)", "(for state)", "(for control)"];

impl Generator<'_> {
    pub fn statements(&mut self, block: &Block) {
        for &id in &block.statements {
            if self.error.is_some() {
                break;
            }
            self.at = self.tree[id].span.start;
            self.statement(&self.tree[id]);
            self.code.free = self.code.locals();
        }
        self.at = block.span.end;
    }

    fn block(&mut self, block: &Block) {
        self.enter_block(false);
        self.statements(block);
        self.leave_block();
    }

    fn statement(&mut self, &Stmt { span, ref kind }: &Stmt) {
        match kind {
            StmtKind::Call(call) => {
                let call = self.expression(*call);
                self.spread(call, Some(0));
            }
            StmtKind::Assign { targets, values } => self.assignment(targets, values),
            StmtKind::Local { names, values } => {
                names.iter().for_each(|&name| self.declare(name));
                self.exactly(names.len(), values);
                self.activate(names.len());
            }
            StmtKind::LocalFunction { name, function } => {
                self.declare(*name);
                let (register, local) = (self.reserve(1), self.code.proto.locals.len() - 1);
                self.activate(1);
                let closure = self.expression(*function);
                self.store(Place::Local(register), closure);
                // A debugger sees it only once it has its value.
                self.code.proto.locals[local].start_pc = self.code.pc();
            }
            StmtKind::Function { target, function } => {
                let (target, closure) = (self.expression(*target), self.expression(*function));
                self.store(target.place, closure);
                self.code.set_last_line(self.tree.token(span.start).line);
            }
            StmtKind::Do(body) => self.block(body),
            StmtKind::If { branches, otherwise } => self.branches(branches, otherwise.as_ref()),
            StmtKind::While { condition, body } => {
                let top = self.label();
                let exits = self.condition(*condition);
                self.enter_block(true);
                self.block(body);
                self.jump_back(top);
                self.at = span.end;
                self.leave_block();
                self.land_here(exits);
            }
            StmtKind::Repeat { body, condition } => self.repeat(body, *condition),
            StmtKind::For { numeric, names, values, body } => {
                self.for_loop(*numeric, names, values, body, span)
            }
            StmtKind::Return(values) => {
                self.at += 1;
                self.return_values(values);
            }
            StmtKind::Break => {
                self.at += 1;
                self.break_loop();
            }
            StmtKind::Broken(_) => {}
        }
    }

    /// Gives the jumps that are taken if it is false.
    fn condition(&mut self, condition: ExprId) -> Jumps {
        let mut value = self.expression(condition);
        if value.place == Place::Nil {
            value.place = Place::Boolean(false);
        }
        self.exit_if(value, false)
    }

    fn jump_back(&mut self, label: u32) {
        let jump = self.jump();
        self.land_back(jump, label);
    }

    fn branches(&mut self, branches: &[(ExprId, Block)], otherwise: Option<&Block>) {
        let mut to_end = Jumps::default();
        for (index, (condition, body)) in branches.iter().enumerate() {
            let skips = self.condition(*condition);
            self.block(body);
            if index + 1 < branches.len() || otherwise.is_some() {
                let jump = self.jump();
                to_end = self.join(to_end, jump);
                self.land_here(skips);
            } else {
                to_end = self.join(to_end, skips);
            }
        }
        if let Some(body) = otherwise {
            self.block(body);
        }
        self.land_here(to_end);
    }

    fn repeat(&mut self, body: &Block, condition: ExprId) {
        let top = self.label();
        self.enter_block(true);
        self.enter_block(false);
        self.statements(body);
        let again = self.condition(condition);
        if self.code.blocks.last().is_some_and(|it| it.captured) {
            // Both ways out must close the body's locals.
            self.break_loop();
            self.land_here(again);
            self.leave_block();
            self.jump_back(top);
        } else {
            self.leave_block();
            self.land_back(again, top);
        }
        self.leave_block();
    }

    fn for_loop(&mut self, numeric: bool, names: &[TokenId], values: &[ExprId], body: &Block, span: Span) {
        self.enter_block(true);
        let base = self.code.free;
        self.at = span.start + 2;
        for name in if numeric { NUMERIC_LOOP } else { GENERIC_LOOP } {
            self.declare_hidden(name.as_bytes());
        }
        names.iter().for_each(|&name| self.declare(name));
        let mut line_token = span.start;
        if numeric {
            for index in 0..3 {
                let value = values.get(index).map_or(Place::Number(1.0).into(), |&it| self.expression(it));
                self.in_next_register(value);
            }
        } else {
            line_token = self.at + 1;
            self.exactly(3, values);
            self.need_registers(3);
        }
        self.activate(3);

        self.at = body.span.start;
        let entry = if numeric { Jumps::only(self.emit(Op::ForPrep, base, 0, 0)) } else { self.jump() };
        let top = self.code.pc();
        self.enter_block(false);
        self.activate(names.len());
        self.reserve(names.len() as u32);
        self.block(body);
        self.leave_block();
        self.land_here(entry);
        let step = match numeric {
            true => self.emit(Op::ForLoop, base, 0, 0),
            false => self.emit(Op::TForLoop, base, 0, names.len() as u32),
        };
        self.code.set_last_line(self.tree.token(line_token).line);
        let again = if numeric { Jumps::only(step) } else { self.jump() };
        self.land_back(again, top);
        self.at = span.end;
        self.leave_block();
    }

    fn break_loop(&mut self) {
        let blocks = &self.code.blocks;
        let Some(index) = blocks.iter().rposition(|it| it.breaks.is_some()) else { return };
        let earlier = blocks[index].breaks.unwrap_or_default();
        if blocks[index + 1..].iter().any(|it| it.captured) {
            self.emit(Op::Close, blocks[index].first_register, 0, 0);
        }
        let jump = self.jump();
        self.code.blocks[index].breaks = Some(self.join(earlier, jump));
    }

    fn return_values(&mut self, values: &[ExprId]) {
        let (first, count) = match self.list(values) {
            None => (0, 1),
            Some(last) if last.is_open() => {
                self.spread(last, None);
                if let (Place::Call(pc), 1) = (last.place, values.len()) {
                    self.code.change(pc, |it| it.with_op(Op::TailCall));
                }
                (self.code.locals(), 0)
            }
            Some(only) if values.len() == 1 => (self.in_register(only), 2),
            Some(last) => {
                self.in_next_register(last);
                (self.code.locals(), values.len() as u32 + 1)
            }
        };
        self.emit(Op::Return, first, count, 0);
    }

    /// Fills the next `wanted` registers. Surplus values take registers after those.
    fn exactly(&mut self, wanted: usize, values: &[ExprId]) {
        let last = self.list(values);
        let lacking = wanted.saturating_sub(values.len()) as u32;
        if let Some(last) = last.filter(Value::is_open) {
            self.spread(last, Some((wanted + 1).saturating_sub(values.len()) as u32));
            self.reserve(lacking);
            return;
        }
        if let Some(last) = last {
            self.in_next_register(last);
        }
        if lacking > 0 {
            let first = self.reserve(lacking);
            self.load_nil(first, lacking);
        }
    }

    fn assignment(&mut self, targets: &[ExprId], values: &[ExprId]) {
        let mut places = Vec::with_capacity(targets.len());
        for &target in targets.iter().take(crate::MAX_NESTING as usize) {
            let place = self.expression(target).place;
            if let Place::Local(register) = place {
                self.preserve(register, &mut places);
            }
            places.push(place);
        }
        if values.len() != places.len() {
            self.exactly(places.len(), values);
            self.code.free = self.code.free.saturating_sub(values.len().saturating_sub(places.len()) as u32);
        } else if let Some((value, place)) = self.list(values).zip(places.pop()) {
            self.store(place, value);
        }
        for place in places.into_iter().rev() {
            self.store(place, Place::Register(self.code.free.saturating_sub(1)).into());
        }
    }

    /// Targets are stored from the right, so those that index with a local assigned after them use a copy of it.
    fn preserve(&mut self, local: u32, earlier: &mut [Place]) {
        let (copy, mut needed) = (self.code.free, false);
        for place in earlier {
            if let Place::Indexed { table, key } = place {
                for operand in [table, key].into_iter().filter(|it| **it == local) {
                    (*operand, needed) = (copy, true);
                }
            }
        }
        if needed {
            self.emit(Op::Move, copy, local, 0);
            self.reserve(1);
        }
    }
}
