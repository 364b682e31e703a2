//! What each op does, for operands of any type. `start` gives the op's outcome, or `PENDING` if it
//! pushed a frame or moved on by itself; `complete` puts a result where the op wants it.

use ferrule_compiler::bytecode::{ArgCount, BinaryOp, Collection, UnaryOp};
use ferrule_machine::Stream;

use super::frames::Exit;
use crate::code::op::{Binary, Branch, Jump, Op, Reg};
use crate::native::Args;
use crate::objects::table;
use crate::protocol::{Arguments, Attribute, Started, Unary};
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

impl Vm {
    #[inline(always)]
    pub(super) fn register(&self, register: Reg) -> Value {
        self.mem.item(self.frames.top().registers, register)
    }

    #[inline(always)]
    pub(super) fn set_register(&mut self, register: Reg, value: Value) {
        self.mem.set_item(self.frames.top().registers, register, value);
    }

    #[inline(always)]
    pub(super) fn register_address(&self, register: Reg) -> u32 {
        self.frames.top().registers.wrapping_add(register * 4)
    }

    /// Lends `work` a copy of some registers.
    #[inline(always)]
    fn with_registers(
        &mut self,
        first: Reg,
        count: u32,
        work: impl FnOnce(&mut Self, &[Value]) -> Res,
    ) -> Res {
        let address = self.register_address(first);
        self.with_values(count as usize, |vm, place| vm.mem.item(address, place as u32), work)
    }

    /// Lets the frame that the op just pushed return straight to `dst`, unless more is to happen first.
    #[inline(always)]
    pub(super) fn return_to(&mut self, dst: Reg) {
        let continuations = self.frames.continuations.len();
        let callee = self.frames.top_mut();
        if callee.continuations as usize == continuations {
            callee.exit = Exit::Register(dst);
        }
    }

    #[inline(never)]
    pub(super) fn start(&mut self) -> Res {
        match self.frames.top().op() {
            Op::Move { src, .. } => Ok(self.register(src)),
            Op::Const { value, .. } => Ok(value),
            Op::Swap { a, b } => {
                let (first, second) = (self.register(a), self.register(b));
                self.set_register(a, second);
                self.set_register(b, first);
                Ok(Value::NONE)
            }
            Op::CheckBound { local } => self.register(local).present().ok_or_else(|| self.unbound_local()),
            Op::LoadCell { cell, .. } => self.cell_value(cell),
            Op::StoreCell { cell, src } => {
                let cell = self.operand(cell, types::CELL)?;
                self.mem.set_field(cell, 1, self.register(src));
                Ok(Value::NONE)
            }
            Op::DeleteCell { cell } => {
                self.cell_value(cell).inspect(|_| self.mem.set_field(self.register(cell), 1, Value::NULL))
            }
            Op::LoadGlobal { dst, name, .. } => self.load_global(dst, name),
            Op::StoreGlobal { src, name, .. } => self.store_global(src, name),
            Op::DeleteGlobal { name } => self.store_variable(self.globals(), name, Value::NULL),
            Op::LoadName { name, .. } => self.load_name(name),
            Op::StoreName { src, name } => self.store_variable(self.locals, name, self.register(src)),
            Op::DeleteName { name } => self.store_variable(self.locals, name, Value::NULL),

            Op::LoadAttr { dst, object, name, .. } => self.load_attribute(dst, object, name),
            Op::StoreAttr { object, src, name, .. } => self.store_attribute(object, src, name),
            Op::LoadMethod { dst, object, name, class, .. } => {
                self.load_method(dst, object, name, class == Value::NONE)
            }
            Op::LoadStatic { is_method: true, dst, object, name, .. } => {
                self.load_method(dst, object, name, false)
            }
            Op::LoadStatic { object, name, .. } => self.begin_attribute(self.register(object), name),
            Op::LoadSuperMethod { dst, name } => {
                match self.super_attribute(self.register(dst + 1), self.register(dst + 2), name)? {
                    Some(method) => self.place_receiver(dst, method),
                    None => Err(self.error(
                        types::ATTRIBUTE_ERROR,
                        format!("'super' object has no attribute '{}'", self.qstr_text(name)),
                    )),
                }
            }
            Op::LoadItem { object, index, .. } => {
                self.begin_item(self.register(object), self.register(index))
            }
            Op::LoadItemConst { object, index, .. } => self.begin_item(self.register(object), index),
            Op::StoreItem { object, index, src } => {
                self.begin_set_item(self.register(object), self.register(index), self.register(src))
            }
            Op::NewSlice { is_index, first, count, .. } => self.new_slice(is_index, first, count),

            Op::Unary { op, src, .. } => self.begin_unary_op(op, self.register(src)),
            on_register!(Binary { op, left, right, .. }) => {
                self.begin_binary(op, self.register(left), self.register(right))
            }
            on_constant!(Binary { op, left, right, .. }) => self.begin_binary(op, self.register(left), right),
            Op::Count { counter, step, .. } | Op::CountConst { counter, step, .. } => {
                self.begin_binary(BinaryOp::InplaceAdd, self.register(counter), Value::small(step.into()))
            }

            Op::Jump(jump) | Op::Repeat { jump, .. } => self.jump(jump),
            Op::JumpIf { src, .. } => self.begin_truth(self.register(src)),
            Op::JumpIfIs { left, right, .. } => Ok((self.register(left) == self.register(right)).into()),
            Op::JumpIfIsConst { left, right, .. } => Ok((self.register(left) == right).into()),
            Op::Branch(Branch { op, left, right, .. }) => {
                self.begin_test(op, self.register(left), self.register(right))
            }
            Op::BranchConst(Branch { op, left, right, .. }) => {
                self.begin_test(op, self.register(left), right)
            }

            Op::NewIterator { src, .. } => self.begin_new_iterator(self.register(src)),
            Op::StartLoop { iterator, src } => match self.start_iterating(self.register(src))? {
                Started::Words(words) => {
                    self.mem.write(self.register_address(iterator), words);
                    self.next_op()
                }
                Started::Object(object) => Ok(object),
            },
            Op::ForNext { iterator, .. } => {
                let in_place = self.register(iterator) != Value::NULL;
                let iterator = if in_place {
                    Value(self.register_address(iterator))
                } else {
                    self.register(iterator + 1)
                };
                match self.begin_next(iterator) {
                    stopped @ Err(_) => self.end_at_stop_iteration(stopped),
                    // These call a program's own functions, whose `StopIteration` ends the loop too.
                    started
                        if matches!(
                            self.type_of(iterator),
                            types::MAP | types::REVERSED | types::ENUMERATE
                        ) =>
                    {
                        self.end_at_stop_iteration(started)
                    }
                    started => started,
                }
            }

            Op::NewTuple { first, count, .. } => self.with_registers(first, count, Self::new_tuple),
            Op::NewList { first, count, .. } => self.with_registers(first, count, Self::new_list),
            Op::NewSet { first, count, .. } => self.with_registers(first, count, Self::new_set),
            Op::NewDict { capacity, .. } => self.new_dict(capacity as usize),
            Op::Insert { kind, into, item, value } => {
                self.insert(kind, self.register(into), self.register(item), self.register(value))
            }
            Op::Unpack { src, first, count } => {
                self.unpack(src, count, None, |place| first + count - 1 - place)
            }
            Op::UnpackInto { count, src, targets } => {
                self.unpack(src, count.into(), None, |place| targets[place as usize])
            }
            Op::UnpackStarred { before, after, src, first } => {
                let (before, after) = (u32::from(before), u32::from(after));
                self.unpack(src, before, Some(after), |place| first + before + after - place)
            }

            Op::NewFunction { has_defaults, cells, first, code, .. } => {
                let [defaults, keyword_defaults] =
                    [0, 1].map(|place| if has_defaults { self.register(first + place) } else { Value::NULL });
                let function = self.new_function(code, defaults, keyword_defaults)?;
                let first_cell = first + 2 * u32::from(has_defaults);
                cells.map_or(Ok(function), |count| {
                    self.with_registers(first_cell, count.into(), |vm, cells| vm.new_closure(function, cells))
                })
            }
            Op::Call { callee, count, .. } => self.begin_plain_call(callee, callee + 1, count),
            Op::CallMethod { callee, count, .. } => {
                let unbound = u32::from(self.register(callee + 1) == Value::NULL);
                self.begin_plain_call(callee, callee + 1 + unbound, count + 1 - unbound)
            }
            Op::CallAny { is_method, spreads, count, callee, .. } => {
                self.begin_any_call(is_method, spreads, count, callee)
            }
            Op::Return { src, .. } => self.leave(Ok(self.register(src))),
            Op::ReturnConst { value, .. } => self.leave(Ok(value)),
            Op::Yield { src, .. } => self.suspend(self.register(src)),
            Op::YieldFrom { inner } => self.begin_delegate(self.register(inner), self.register(inner + 1)),

            Op::Raise { src } => Err(self.to_raised(self.register(src))),
            Op::RaiseFrom { src, cause } => {
                if self.register(cause) != Value::NONE && self.board.hosted {
                    self.host.write(Stream::Stderr, b"Warning: exception chaining not supported\n");
                }
                Err(self.to_raised(self.register(src)))
            }
            Op::Reraise { caught, levels } => {
                Err(match (0..levels).rev().find_map(|level| self.register(caught + level).present()) {
                    Some(exception) => Raised(exception),
                    None => self.error(types::RUNTIME_ERROR, "no active exception to reraise"),
                })
            }
            Op::EndFinally { reason } => self.end_finally(self.register(reason)),
            Op::EnterWith { first } => self.enter_with(first),
            Op::ExitWith { first } => self.exit_with(first),

            Op::Import { first, name } => {
                self.begin_import_statement(name, self.register(first + 1), self.register(first))
            }
            Op::ImportFrom { module, name, .. } => self.begin_import_from(self.register(module), name),
            Op::ImportStar { module } => self.import_star(self.register(module)),
            op @ (Op::Enter
            | Op::Word { .. }
            | Op::BranchWord { .. }
            | Op::LoadWord { .. }
            | Op::StoreWord { .. }
            | Op::ToWord { .. }
            | Op::ToObject { .. }) => self.start_viper(op),
            Op::Trap | Op::Pass => self.next_op(),
            Op::Wait => self.wait_op(),
            Op::MachineCode => self.run_machine_code(),
        }
    }

    /// Finishes the top frame's op, whose result is `value`.
    #[inline(never)]
    pub(super) fn complete(&mut self, value: Value) -> Res {
        let mut op = self.frames.top().op();
        match op {
            Op::JumpIf { when, jump, .. }
            | Op::JumpIfIs { when, jump, .. }
            | Op::JumpIfIsConst { when, jump, .. }
            | Op::Branch(Branch { when, jump, .. })
            | Op::BranchConst(Branch { when, jump, .. })
                if value == when.into() =>
            {
                return self.jump(jump);
            }
            Op::ForNext { jump, .. } if value == Value::DONE => return self.jump(jump),
            Op::YieldFrom { inner } if value == Value::DONE => self.set_register(inner, self.returned),
            Op::YieldFrom { .. } => return self.suspend(value),
            Op::LoadMethod { dst, .. } | Op::LoadStatic { is_method: true, dst, .. } => {
                return self.place_receiver(dst, value.into());
            }
            Op::StartLoop { iterator, .. } => {
                self.mem.write(self.register_address(iterator), [Value::NULL, value])
            }
            Op::Count { counter, .. } | Op::CountConst { counter, .. } => self.set_register(counter, value),
            Op::EnterWith { first } => self.set_register(first + 2, value),
            Op::ExitWith { first } | Op::Import { first, .. } => self.set_register(first, value),
            _ => op.dst_mut().into_iter().for_each(|dst| self.set_register(*dst, value)),
        }
        self.next_op()
    }

    #[inline(always)]
    pub(super) fn next_op(&mut self) -> Res {
        self.frames.top_mut().advance(1);
        self.signal(Value::PENDING)
    }

    pub(super) fn jump(&mut self, jump: Jump) -> Res {
        self.frames.top_mut().advance(jump.by);
        self.pay_for_jump(jump.cost)
    }

    fn pay_for_jump(&mut self, cost: i32) -> Res {
        self.budget = self.budget.saturating_sub(cost);
        if self.budget < 0 { self.checkpoint() } else { self.signal(Value::PENDING) }
    }

    fn cell_value(&mut self, cell: Reg) -> Res {
        let cell = self.operand(cell, types::CELL)?;
        self.mem.field(cell, 1).present().ok_or_else(|| self.unbound_local())
    }

    /// An operand that has this type in any code but a corrupt `.mpy` file's.
    #[inline]
    fn operand(&mut self, register: Reg, of_type: Value) -> Res {
        let value = self.register(register);
        if self.is_object(value, of_type) { Ok(value) } else { Err(self.corrupt()) }
    }

    fn new_slice(&mut self, is_index: bool, first: Reg, count: u32) -> Res {
        let step = if count == 3 { self.register(first + 2) } else { Value::NONE };
        let words = [types::SLICE, self.register(first), self.register(first + 1), step];
        let subscripted =
            is_index.then(|| self.register(first - 1)).filter(|&object| !self.is_object(object, types::LIST));
        if subscripted.is_some_and(|object| self.slots_of(object).takes_passing_slice) {
            self.mem.write(self.rom.passing_slice.0, words);
            return Ok(self.rom.passing_slice);
        }
        self.new_object(words)
    }

    fn begin_unary_op(&mut self, op: UnaryOp, value: Value) -> Res {
        match op {
            UnaryOp::Positive => self.begin_unary(Unary::Positive, value),
            UnaryOp::Negative => self.begin_unary(Unary::Negative, value),
            UnaryOp::Invert => self.begin_unary(Unary::Invert, value),
            UnaryOp::Not => {
                let started = self.begin_truth(value);
                self.and_then(started, [], |_, truth, _| Ok((truth == Value::FALSE).into()))
            }
        }
    }

    fn begin_test(&mut self, op: BinaryOp, left: Value, right: Value) -> Res {
        let started = self.begin_binary(op, left, right);
        self.and_then(started, [], |vm, result, _| vm.begin_truth(result))
    }

    fn insert(&mut self, kind: Collection, into: Value, item: Value, value: Value) -> Res {
        match kind {
            Collection::List if self.is_object(into, types::LIST) => self.list_push(into, item)?,
            Collection::Dict if self.is_dict(into) => table::map(into).set(self, item, value)?,
            Collection::Set if self.is_object(into, types::SET) => {
                _ = table::keys(into).insert(self, item)?
            }
            _ => return Err(self.corrupt()),
        }
        Ok(Value::NONE)
    }

    /// Takes `count` items, and then a list of all but the last `after` if there is a starred target.
    #[inline(never)]
    fn unpack(&mut self, src: Reg, count: u32, after: Option<u32>, target: impl Fn(u32) -> Reg) -> Res {
        let (source, count) = (self.register(src), count as usize);
        let mut items = match self.items_of(source) {
            _ if after.is_some() => self.collect_items(source)?.into(),
            Some(items) if items.len as usize == count => {
                (0..items.len)
                    .for_each(|place| self.set_register(target(place), self.mem.item(items.address, place)));
                return Ok(Value::NONE);
            }
            Some(items) => items.values(self).iter().copied().take(count + 1).collect(),
            None => self.with_iterator(source, |vm, iterator| {
                std::iter::from_fn(|| vm.next(iterator).transpose())
                    .take(count + 1)
                    .collect::<Res<Arguments>>()
            })?,
        };
        if items.len() < count + after.unwrap_or(0) as usize {
            return Err(self.value_error(format!("need more than {} values to unpack", items.len())));
        }
        if let Some(after) = after {
            let starred = count..items.len() - after as usize;
            let list = self.new_list(&items[starred.clone()])?;
            items.drain(starred);
            items.insert(count, list);
        } else if items.len() > count {
            return Err(self.value_error(format!("too many values to unpack (expected {count})")));
        }
        (0..).zip(items).for_each(|(place, item)| self.set_register(target(place), item));
        Ok(Value::NONE)
    }

    #[inline(never)]
    fn begin_plain_call(&mut self, callee: Reg, first: Reg, count: u32) -> Res {
        let callee = self.register(callee);
        self.with_registers(first, count, |vm, positional| vm.begin_call(callee, Args::of(positional)))
    }

    #[inline(never)]
    fn begin_any_call(&mut self, is_method: bool, spreads: bool, count: ArgCount, callee: Reg) -> Res {
        let receiver = if is_method { self.register(callee + 1) } else { Value::NULL };
        let (first, slots) = (callee + 1 + u32::from(is_method), count.slots() as u32);
        let callee = Attribute { value: self.register(callee), receiver };
        self.with_registers(first, slots, |vm, given| {
            let (positional, keywords) = given.split_at(count.positional.into());
            let args = Args { positional, keywords: keywords.as_chunks().0 };
            if spreads {
                let starred = vm.register(first + slots).as_small().unwrap_or(0);
                return vm.begin_spread_call(callee, args, starred as u32);
            }
            vm.begin_call_with(callee.value, callee.receivers(), args)
        })
    }

    fn end_finally(&mut self, reason: Value) -> Res {
        let Some(position) = reason.as_small() else {
            return if reason == Value::NONE { self.next_op() } else { Err(self.to_raised(reason)) };
        };
        let frame = self.frames.top_mut();
        let cost = frame.place().cost;
        if !frame.go_to(position as usize) {
            return Err(self.corrupt());
        }
        // Never free, since corrupt code can come back to this very op.
        let cost = (cost - frame.place().cost).max(1);
        self.pay_for_jump(cost)
    }

    fn enter_with(&mut self, first: Reg) -> Res {
        let manager = self.keep(self.register(first));
        let exit = self.method(manager, q!(__exit__))?;
        self.mem.write(self.register_address(first), [exit.value, exit.receiver]);
        let enter = self.method(manager, q!(__enter__))?;
        self.begin_call_attribute(enter, &[])
    }

    fn exit_with(&mut self, first: Reg) -> Res {
        let exit = Attribute { value: self.register(first), receiver: self.register(first + 1) };
        let reason = self.register(first + 2);
        if !reason.is_address() {
            let started = self.begin_call_attribute(exit, &[Value::NONE; 3]);
            return self.and_then(started, [reason], |_, _, [reason, ..]| Ok(reason));
        }
        let started = self.begin_call_attribute(exit, &[self.type_of(reason), reason, Value::NONE]);
        self.and_then(started, [reason], |vm, swallows, [reason, ..]| {
            Ok(if vm.truth(swallows)? { Value::NONE } else { reason })
        })
    }
}
