//! From MicroPython's stack bytecode to the register form.
//!
//! Exception blocks cost nothing at run time: each op's place names its handler, and `return`, `break`
//! and `continue` call each `finally` on their way, as a subroutine that `EndFinally` comes back from.

use std::cell::Cell;

use ferrule_compiler::bytecode::{BinaryOp, Collection, Decoded, ITER_SLOTS, Instruction as I, UnaryOp};
use ferrule_compiler::debug::Stop;
use ferrule_compiler::viper::Types;
use rustc_hash::FxHashMap;

use super::costs;
use super::flow::{self, Flow, State};
use super::op::{Binary, Branch, Jump, Op, Orders, Reg};
use super::sites::{Origins, Site};
use super::stack::{Operand, Stack};
use super::{Body, CodeId, Handler, Malformed, Place, fuse, viper};
use crate::qstr::Qstr;
use crate::value::Value;

/// What a function's operands index.
pub(super) struct Tables<'a> {
    pub(super) names: &'a [Qstr],
    pub(super) constants: &'a [Value],
    pub(super) children: &'a [CodeId],
    /// Whether the code runs with its globals as its locals, as a module does.
    pub(super) names_are_global: bool,
    /// Where each line's code begins. Empty unless the run is profiled or debugged.
    pub(super) line_starts: &'a [Stop],
    /// How much of `Stack::effort` the module's functions may still take.
    pub(super) allowance: &'a Cell<usize>,
    /// Under a debugger.
    pub(super) origins: Option<Origins>,
    /// Whether it is a native or a viper function.
    pub(super) is_native: bool,
    pub(super) viper: Option<&'a Types>,
    /// The low bits of the constants that are big ints.
    pub(super) words: &'a FxHashMap<Value, u32>,
}

fn pick<T: Copy>(table: &[T], index: u32) -> Result<T, Malformed> {
    table.get(index as usize).copied().ok_or(Malformed)
}

pub(super) fn translate(code: &Decoded, tables: &Tables<'_>) -> Result<Body, Malformed> {
    let flow = Flow::of(code)?;
    let levels = flow.blocks.iter().map(|block| block.level + 1).max().unwrap_or(0);
    let caught = flow.local_count + flow.max_depth;
    let register_count = caught + 2 * levels;
    let reraises = code.instructions.iter().any(|located| located.instruction == I::RaiseLast);
    let stack = Stack::new(flow.local_count, code.instructions.len(), flow.max_depth as usize);
    let outer_catchers = flow.blocks.iter().map(|block| block.parent).collect();
    let mut translator = Translator {
        code,
        tables,
        flow: &flow,
        stack,
        index: 0,
        caught,
        levels,
        reraises,
        outer_catchers,
        stop_ops: Vec::new(),
        sites: Vec::new(),
    };

    let costs = costs::before_each(code, tables);
    let starts = translator.run(&costs)?;

    let Stack { mut ops, mut places, .. } = translator.stack;
    // A jump that lands on one is to find the time that it would find without it.
    for at in (0..ops.len()).rev().filter(|&at| matches!(ops[at], Op::Pass)) {
        places[at] = places[at + 1];
    }
    for (at, (op, place)) in ops.iter_mut().zip(&places).enumerate() {
        if let Some(jump) = op.jump_mut() {
            let target = jump.by as usize;
            let (start, target) = match (target.checked_sub(starts.len()), &tables.origins) {
                (Some(stop), Some(it)) => {
                    (translator.stop_ops[stop], it.function.stops[stop].instruction as usize)
                }
                _ => (starts[target], target),
            };
            *jump = Jump {
                by: start as i32 - at as i32,
                cost: costs::of_jump(place.cost - costs[target], tables),
            };
        }
    }
    fuse::loops(&mut ops, &places);
    let handler = |block: &flow::Block| Handler {
        op: starts[block.handler],
        cost: costs[block.handler],
        reason: flow.local_count + block.reason,
        caught: caught + block.level,
    };
    let mut body = Body::new(ops, places, flow.blocks.iter().map(handler).collect(), register_count);
    if let Some(origins) = tables.origins.clone() {
        body.add_sites(origins, translator.sites);
    }
    Ok(Body { object_locals: viper::object_locals(flow.local_count, tables.viper), ..body })
}

pub(super) struct Translator<'a> {
    pub(super) code: &'a Decoded,
    pub(super) tables: &'a Tables<'a>,
    flow: &'a Flow,
    pub(super) stack: Stack,
    /// The instruction in hand.
    pub(super) index: usize,
    /// After the stack's registers, each level of blocks has one for what it caught, and then one for
    /// a return value that waits for its `finally`.
    caught: Reg,
    levels: u32,
    reraises: bool,
    /// For each block, the nearest around it that was still catching when last asked.
    outer_catchers: Vec<Option<usize>>,
    /// The op of each of the compiler's stops so far.
    stop_ops: Vec<usize>,
    sites: Vec<Site>,
}

impl Translator<'_> {
    /// Gives the first op of each instruction that is a label.
    fn run(&mut self, costs: &[i32]) -> Result<Vec<usize>, Malformed> {
        let mut starts = vec![0; self.code.instructions.len()];
        let mut falls_in = false;
        if self.tables.is_native {
            let line = self.code.instructions.first().map_or(0, |first| first.line);
            self.stack.place = Place {
                line,
                source_line: line,
                cost: costs[0],
                cost_before_line: costs[0],
                ..Place::default()
            };
            self.prologue();
        }
        while let Some(located) = self.code.instructions.get(self.index) {
            if let Some(state) = self.flow.states[self.index] {
                if self.flow.is_label[self.index] {
                    if falls_in {
                        self.stack.settle_all();
                    }
                    self.add_sites_before_label();
                    self.stack.restart(state.depth as usize);
                }
                starts[self.index] = self.stack.ops.len();
                while self.take_site(|_| true) {}
                let handler = self.catcher(state.block);
                let has_begun = |block: usize| self.flow.blocks[block].handler <= self.index;
                let in_handler = self.flow.enclosing(&state).any(has_begun);
                let cost = costs[self.index + 1];
                let before = self.stack.place;
                let line_starts = self.tables.line_starts;
                let begun = line_starts.partition_point(|start| start.instruction as usize <= self.index);
                let source_line = line_starts[..begun].last().map_or(located.line, |start| start.line);
                let goes_on = before.source_line == source_line && !self.flow.is_label[self.index];
                let cost_before_line = if goes_on { before.cost_before_line } else { costs[self.index] };
                self.stack.place =
                    Place { line: located.line, source_line, cost, cost_before_line, handler, in_handler };
                self.stack.tidy();
                if self.tables.is_native {
                    self.native_instruction(located.instruction, &state)?;
                } else {
                    self.instruction(located.instruction, &state)?;
                }
                falls_in = located.instruction.falls_through();
                let effort = std::mem::take(&mut self.stack.effort);
                self.tables.allowance.set(self.tables.allowance.get().checked_sub(effort).ok_or(Malformed)?);
            }
            self.index += 1;
        }
        Ok(starts)
    }

    /// Puts the compiler's next stop before the next op, if it is due and wanted. One in dead code is dropped.
    fn take_site(&mut self, is_wanted: impl Fn(&Stop) -> bool) -> bool {
        let Some(origins) = &self.tables.origins else { return false };
        let next = origins.function.stops.get(self.stop_ops.len());
        let Some(stop) = next.filter(|stop| stop.instruction as usize <= self.index) else { return false };
        let is_live = self.flow.states[stop.instruction as usize].is_some();
        if is_live && !is_wanted(stop) {
            return false;
        }
        let op = self.stack.ops.len();
        self.stop_ops.push(op);
        self.sites.extend(is_live.then_some(Site { op, line: stop.line, kind: Some(stop.kind) }));
        true
    }

    /// A statement that has no op needs one here, since the label's is also reached in other ways.
    fn add_sites_before_label(&mut self) {
        let index = self.index;
        loop {
            if self.sites.last().is_some_and(|site| site.op == self.stack.ops.len()) {
                self.stack.emit(Op::Pass);
            }
            if !self.take_site(|stop| stop.precedes_label || (stop.instruction as usize) < index) {
                return;
            }
        }
    }

    /// The first block, from `block` outwards, whose handler has not begun.
    fn catcher(&mut self, block: Option<usize>) -> Option<u32> {
        let block = block?;
        if self.flow.blocks[block].handler > self.index {
            return Some(block as u32);
        }
        let outer = self.catcher(self.outer_catchers[block]);
        self.outer_catchers[block] = outer.map(|outer| outer as usize);
        outer
    }

    /// The instruction `ahead` of this one, unless a jump leads there.
    fn peek(&self, ahead: usize) -> Option<I> {
        let index = self.index + ahead;
        (!*self.flow.is_label.get(index)?).then(|| self.code.instructions[index].instruction)
    }

    fn name(&self, index: u32) -> Result<Qstr, Malformed> {
        pick(self.tables.names, index)
    }

    /// Until all ops are placed, a jump holds its target's index among the instructions, and then the stops.
    fn jump(&self, offset: u32) -> Result<Jump, Malformed> {
        let entrances = self.tables.origins.as_ref().map_or(&[][..], |origins| &origins.function.entrances);
        let target = match entrances.binary_search_by_key(&self.index, |&(jump, _)| jump as usize) {
            Ok(found) => self.code.instructions.len() + entrances[found].1,
            Err(_) => flow::index_of(self.code, offset)?,
        };
        Ok(Jump { by: target as i32, cost: 0 })
    }

    /// Emits an op that replaces `N` operands with one result.
    pub(super) fn compute<const N: usize>(
        &mut self,
        op: impl FnOnce(Reg, [Reg; N]) -> Op,
    ) -> Result<(), Malformed> {
        self.compute_under(0, op)
    }

    /// As `compute`, with `constants` more operands on top, which are part of the op.
    fn compute_under<const N: usize>(
        &mut self,
        constants: usize,
        op: impl FnOnce(Reg, [Reg; N]) -> Op,
    ) -> Result<(), Malformed> {
        let dst = self.stack.clear_for_results(N + constants)?;
        let operands = self.stack.pop_registers_under(constants)?;
        self.stack.emit(op(dst, operands));
        self.stack.push_results(1);
        Ok(())
    }

    /// Emits an op that takes `N` operands and has no result.
    fn consume<const N: usize>(&mut self, op: impl FnOnce([Reg; N]) -> Op) -> Result<(), Malformed> {
        let operands = self.stack.pop_registers()?;
        self.stack.emit(op(operands));
        Ok(())
    }

    /// Emits an op that replaces a run of `count` registers with `results`.
    fn replace(
        &mut self,
        count: impl TryInto<usize>,
        results: usize,
        op: impl FnOnce(Reg) -> Op,
    ) -> Result<(), Malformed> {
        let first = self.stack.pop_run(count.try_into().map_err(|_| Malformed)?)?;
        self.stack.emit(op(first));
        self.stack.push_results(results);
        Ok(())
    }

    /// Emits an op that takes one operand, from any register, and gives a run of `results`.
    fn expand(&mut self, results: usize, op: impl FnOnce(Reg, Reg) -> Op) -> Result<(), Malformed> {
        let first = self.stack.clear_for_results(1)?;
        self.consume(|[src]| op(first, src))?;
        self.stack.push_results(results);
        Ok(())
    }

    fn constant(&mut self, value: Value) -> Result<(), Malformed> {
        self.stack.push(Operand::Const(value));
        Ok(())
    }

    pub(super) fn instruction(&mut self, instruction: I, state: &State) -> Result<(), Malformed> {
        let global = self.tables.names_are_global;
        match instruction {
            I::LoadConstFalse => self.constant(Value::FALSE),
            I::LoadConstNone => self.constant(Value::NONE),
            I::LoadConstTrue => self.constant(Value::TRUE),
            I::LoadNull => self.constant(Value::NULL),
            I::LoadConstSmallInt(number) => self.constant(Value::try_small(number).ok_or(Malformed)?),
            I::LoadConstString(name) => self.constant(self.name(name)?.into()),
            I::LoadConstObj(index) => self.constant(pick(self.tables.constants, index)?),

            I::LoadFast(local) => {
                if !state.is_assigned(local) {
                    self.stack.emit(Op::CheckBound { local });
                }
                self.stack.push(Operand::Reg(local));
                Ok(())
            }
            I::StoreFast(local) => self.stack.store(local),
            I::DeleteFast(local) => {
                self.stack.release(local);
                self.stack.emit(Op::CheckBound { local });
                self.consume(|[]| Op::Const { dst: local, value: Value::NULL })
            }
            I::LoadDeref(cell) => self.compute(|dst, []| Op::LoadCell { dst, cell }),
            I::StoreDeref(cell) => self.consume(|[src]| Op::StoreCell { cell, src }),
            I::DeleteDeref(cell) => self.consume(|[]| Op::DeleteCell { cell }),
            I::LoadName(name) if !global => {
                self.name(name).and_then(|name| self.compute(|dst, []| Op::LoadName { dst, name }))
            }
            I::StoreName(name) if !global => {
                self.name(name).and_then(|name| self.consume(|[src]| Op::StoreName { src, name }))
            }
            I::DeleteName(name) if !global => {
                self.name(name).and_then(|name| self.consume(|[]| Op::DeleteName { name }))
            }
            I::LoadName(name) | I::LoadGlobal(name) => self.load_global(self.name(name)?),
            I::LoadBuildClass => self.load_global(q!(__build_class__)),
            I::StoreName(name) | I::StoreGlobal(name) => {
                self.name(name).and_then(|name| self.consume(|[src]| Op::StoreGlobal { src, name, slot: 0 }))
            }
            I::DeleteName(name) | I::DeleteGlobal(name) => {
                self.name(name).and_then(|name| self.consume(|[]| Op::DeleteGlobal { name }))
            }

            I::LoadAttr(name) => self
                .name(name)
                .and_then(|name| self.compute(|dst, [object]| Op::LoadAttr { dst, object, name, place: 0 })),
            I::StoreAttr(name) => self
                .name(name)
                .and_then(|name| self.consume(|[src, object]| Op::StoreAttr { object, src, name, place: 0 })),
            I::LoadMethod(name) => {
                let name = self.name(name)?;
                self.expand(2, |dst, object| Op::LoadMethod {
                    dst,
                    object,
                    name,
                    class: Value::NONE,
                    function: Value::NONE,
                })
            }
            I::LoadSuperMethod(name) => {
                self.name(name).and_then(|name| self.replace(3, 2, |dst| Op::LoadSuperMethod { dst, name }))
            }
            I::LoadSubscr => match self.stack.peek() {
                Some(Operand::Const(index)) => {
                    self.compute_under(1, |dst, [object]| Op::LoadItemConst { dst, object, index })
                }
                _ => self.compute(|dst, [object, index]| Op::LoadItem { dst, object, index }),
            },
            I::StoreSubscr => self.consume(|[src, object, index]| Op::StoreItem { object, index, src }),

            I::DupTop => self.stack.copy_top(1),
            I::DupTopTwo => self.stack.copy_top(2),
            I::PopTop => self.stack.drop_top(1),
            I::RotTwo => self.stack.rotate(2),
            // `async with` lifts its manager over a reason of two slots so. Here a reason has one.
            I::RotThree if self.peek(1) == Some(I::RotThree) && self.flow.is_label[self.index] => {
                self.index += 1;
                self.stack.rotate(2)
            }
            I::RotThree => self.stack.rotate(3),

            I::Unary(op) => self.compute(|dst, [src]| Op::Unary { op, dst, src }),
            I::Binary(op) => self.binary(op),
            _ => self.build_or_call(instruction, state),
        }
    }

    fn load_global(&mut self, name: Qstr) -> Result<(), Malformed> {
        self.compute(|dst, []| Op::LoadGlobal { dst, name, slot: 0 })
    }

    /// Takes a conditional jump that follows, perhaps after a `not`. Gives the truth on which it jumps.
    pub(super) fn take_jump(&mut self) -> Result<Option<(bool, Jump)>, Malformed> {
        let negated = self.peek(1) == Some(I::Unary(UnaryOp::Not));
        let ahead = 1 + usize::from(negated);
        let Some(taken @ (I::PopJumpIfTrue(target) | I::PopJumpIfFalse(target))) = self.peek(ahead) else {
            return Ok(None);
        };
        self.index += ahead;
        Ok(Some(((taken == I::PopJumpIfTrue(target)) != negated, self.jump(target)?)))
    }

    fn binary(&mut self, op: BinaryOp) -> Result<(), Malformed> {
        let can_branch = op == BinaryOp::Is || Orders::of(op, true).is_some();
        if can_branch && let Some((when, jump)) = self.take_jump()? {
            self.stack.settle_under(2)?;
            let fused = match (self.stack.peek(), Orders::of(op, when)) {
                (Some(Operand::Const(right)), orders) => {
                    let [left] = self.stack.pop_registers_under(1)?;
                    orders.map_or(Op::JumpIfIsConst { when, left, right, jump }, |orders| {
                        Op::BranchConst(Branch { left, right, jump, op, when, orders })
                    })
                }
                (_, orders) => {
                    let [left, right] = self.stack.pop_registers()?;
                    orders.map_or(Op::JumpIfIs { when, left, right, jump }, |orders| {
                        Op::Branch(Branch { left, right, jump, op, when, orders })
                    })
                }
            };
            self.stack.emit(fused);
            return Ok(());
        }
        match (self.stack.peek(), Op::on_constant(op)) {
            (Some(Operand::Const(right)), Some(variant)) => {
                self.compute_under(1, |dst, [left]| variant(Binary { dst, left, right, op }))
            }
            _ => self.compute(|dst, [left, right]| Op::binary(Binary { dst, left, right, op })),
        }?;
        match if op == BinaryOp::In { self.take_jump()? } else { None } {
            Some((when, jump)) => self.jump_if(when, jump),
            None => Ok(()),
        }
    }

    fn jump_if(&mut self, when: bool, jump: Jump) -> Result<(), Malformed> {
        self.stack.settle_under(1)?;
        let op = self.truth_jump();
        self.consume(|[src]| op(when, src, jump))
    }

    fn build_or_call(&mut self, instruction: I, state: &State) -> Result<(), Malformed> {
        match instruction {
            I::BuildTuple(count) => self.replace(count, 1, |first| Op::NewTuple { dst: first, first, count }),
            I::BuildList(count) => self.replace(count, 1, |first| Op::NewList { dst: first, first, count }),
            I::BuildSet(count) => self.replace(count, 1, |first| Op::NewSet { dst: first, first, count }),
            I::BuildMap(capacity) => self.compute(|dst, []| Op::NewDict { dst, capacity }),
            I::BuildSlice(count @ (2 | 3)) => {
                let is_index = matches!(self.peek(1), Some(I::LoadSubscr | I::StoreSubscr));
                if is_index {
                    self.stack.register_under(count as usize)?;
                }
                self.replace(count, 1, |first| Op::NewSlice { is_index, dst: first, first, count })
            }
            I::StoreMap => self.insert(Collection::Dict, 2),
            I::StoreComp((kind, above)) => self.insert(kind, above),
            I::UnpackSequence(count) => self.unpack(count),
            I::UnpackEx((before, after)) => {
                self.expand(usize::from(before) + 1 + usize::from(after), |first, src| Op::UnpackStarred {
                    before,
                    after,
                    src,
                    first,
                })
            }
            I::GetIter => self.compute(|dst, [src]| Op::NewIterator { dst, src }),
            I::GetIterStack => {
                self.expand(ITER_SLOTS as usize, |iterator, src| Op::StartLoop { iterator, src })
            }

            I::MakeFunction(child) => self.new_function(child, false, None),
            I::MakeFunctionDefArgs(child) => self.new_function(child, true, None),
            I::MakeClosure(child, cells) => self.new_function(child, false, Some(cells)),
            I::MakeClosureDefArgs(child, cells) => self.new_function(child, true, Some(cells)),
            I::CallFunction(count)
            | I::CallFunctionVarKw(count)
            | I::CallMethod(count)
            | I::CallMethodVarKw(count) => {
                let is_method = matches!(instruction, I::CallMethod(_) | I::CallMethodVarKw(_));
                let spreads = matches!(instruction, I::CallFunctionVarKw(_) | I::CallMethodVarKw(_));
                self.replace(1 - instruction.stack_effect(), 1, |callee| {
                    match (is_method, spreads || count.keyword > 0) {
                        (false, false) => Op::Call { dst: callee, callee, count: count.positional.into() },
                        (true, false) => {
                            Op::CallMethod { dst: callee, callee, count: count.positional.into() }
                        }
                        _ => Op::CallAny { is_method, spreads, count, dst: callee, callee },
                    }
                })
            }

            I::ImportName(name) => {
                self.name(name).and_then(|name| self.replace(2, 1, |first| Op::Import { first, name }))
            }
            I::ImportFrom(name) => {
                let (name, module) = (self.name(name)?, self.stack.register_under(0)?);
                self.compute(|dst, []| Op::ImportFrom { dst, module, name })
            }
            I::ImportStar => self.consume(|[module]| Op::ImportStar { module }),
            _ => self.control(instruction, state),
        }
    }

    fn insert(&mut self, kind: Collection, above: u32) -> Result<(), Malformed> {
        let into = self.stack.register_under(above as usize)?;
        match kind {
            Collection::Dict => self.consume(|[value, item]| Op::Insert { kind, into, item, value }),
            _ => self.consume(|[item]| Op::Insert { kind, into, item, value: item }),
        }
    }

    fn unpack(&mut self, count: u32) -> Result<(), Malformed> {
        let stored =
            |ahead| if let Some(I::StoreFast(local)) = self.peek(ahead) { Some(local) } else { None };
        let targets = match (count, stored(1), stored(2), stored(3)) {
            (2, Some(first), Some(second), _) => [first, second, second],
            (3, Some(first), Some(second), Some(third)) => [first, second, third],
            _ => return self.expand(count as usize, |first, src| Op::Unpack { src, first, count }),
        };
        self.index += count as usize;
        self.stack.settle_under(1)?;
        self.consume(|[src]| Op::UnpackInto { count: count as u8, src, targets })
    }

    fn new_function(&mut self, child: u32, has_defaults: bool, cells: Option<u8>) -> Result<(), Malformed> {
        let code = pick(self.tables.children, child)?;
        let count = 2 * usize::from(has_defaults) + usize::from(cells.unwrap_or(0));
        self.replace(count, 1, |first| Op::NewFunction { has_defaults, cells, dst: first, first, code })
    }

    fn control(&mut self, instruction: I, state: &State) -> Result<(), Malformed> {
        match instruction {
            I::PopJumpIfTrue(target) => return self.jump_if(true, self.jump(target)?),
            I::PopJumpIfFalse(target) => return self.jump_if(false, self.jump(target)?),
            I::ReturnValue => return self.return_value(state),
            I::RaiseObj => return self.consume(|[src]| Op::Raise { src }),
            I::RaiseFrom => return self.consume(|[src, cause]| Op::RaiseFrom { src, cause }),
            I::YieldValue if self.code.prelude.flags.generator => {
                return self.compute(|dst, [src]| Op::Yield { dst, src });
            }
            I::YieldFrom if self.code.prelude.flags.generator => {
                return self.replace(2, 1, |inner| Op::YieldFrom { inner });
            }
            I::WithCleanup => return self.replace(3, 1, |first| Op::ExitWith { first }),
            _ => self.stack.settle_all(),
        }
        match instruction {
            I::Jump(target) | I::PopExceptJump(target) => self.stack.emit(Op::Jump(self.jump(target)?)),
            I::UnwindJump(target, unwind) => {
                for block in Vec::from_iter(self.flow.enclosing(state).take(usize::from(unwind & 0x7f))) {
                    self.run_finally(block);
                }
                self.stack.emit(Op::Jump(self.jump(target)?));
            }
            I::JumpIfTrueOrPop(target) => self.jump_if(true, self.jump(target)?)?,
            I::JumpIfFalseOrPop(target) => self.jump_if(false, self.jump(target)?)?,
            I::ForIter(target) => {
                let (iterator, jump) =
                    (self.stack.register_under(ITER_SLOTS as usize - 1)?, self.jump(target)?);
                self.compute(|dst, []| Op::ForNext { dst, iterator, jump })?;
            }
            I::SetupExcept(_) | I::SetupFinally(_) | I::SetupWith(_) => {
                if matches!(instruction, I::SetupWith(_)) {
                    self.replace(1, 3, |first| Op::EnterWith { first })?;
                }
                if self.reraises {
                    let level = self.flow.levels(state);
                    self.stack.emit(Op::Const { dst: self.caught + level, value: Value::NULL });
                }
            }
            I::EndFinally => self.consume(|[reason]| Op::EndFinally { reason })?,
            I::RaiseLast => {
                self.stack.emit(Op::Reraise { caught: self.caught, levels: self.flow.levels(state) });
            }
            _ => return Err(Malformed),
        }
        Ok(())
    }

    fn has_finally_to_run(&self, block: usize) -> bool {
        let block = &self.flow.blocks[block];
        block.is_finally && block.handler > self.index
    }

    /// Runs the block's `finally`, if it has one that has not begun, and comes back.
    fn run_finally(&mut self, block: usize) {
        if self.has_finally_to_run(block) {
            let block = &self.flow.blocks[block];
            let back = Value::small(self.stack.ops.len() as i32 + 2);
            self.stack.emit(Op::Const { dst: self.stack.register(block.reason as usize), value: back });
            self.stack.emit(Op::Jump(Jump { by: block.handler as i32, cost: 0 }));
            // The block is over by then, so a Ctrl-C that comes in the next jump must not enter it again.
            self.stack.place.handler = self.catcher(block.parent);
        }
    }

    fn return_value(&mut self, state: &State) -> Result<(), Malformed> {
        let blocks =
            Vec::from_iter(self.flow.enclosing(state).filter(|&block| self.has_finally_to_run(block)));
        let mut value = self.stack.peek().ok_or(Malformed)?;
        for block in blocks {
            let waiting = self.caught + self.levels + self.flow.blocks[block].level;
            self.stack.emit_move(waiting, value);
            value = Operand::Reg(waiting);
            self.run_finally(block);
        }
        let cost = self.stack.place.cost;
        self.stack.emit(match value {
            Operand::Reg(src) => Op::Return { src, cost },
            Operand::Const(value) => Op::ReturnConst { value, cost },
        });
        Ok(())
    }
}
