//! Interpreting one op at a time, and noting which case its operands are.

use std::rc::Rc;

use ferrule_compiler::CodeKind;
use ferrule_compiler::bytecode::{BinaryOp, Collection, UnaryOp};
use ferrule_compiler::viper::Type;

use super::runtime::{MAX_CALLEE_REGISTERS, MAX_CALLEE_STACK};
use super::site::{BuiltIn, Case, Sequence};
use super::{MAX_ADOPTED_OPS, WATCH_TOLL, effects};
use crate::code::op::{Binary, Branch, Op, Orders, Reg};
use crate::code::word::WordOp;
use crate::code::{Code, immediate};
use crate::interpreter::frames::Exit;
use crate::interpreter::shortcuts::{on_ints, tagged};
use crate::objects::array::{self, Item};
use crate::objects::{function, module, table};
use crate::types::{self, flag};
use crate::value::{Res, Value};
use crate::vm::Vm;

impl Vm {
    /// Runs the top frame's op, and then those that follow it up to a way into the machine code.
    pub(super) fn watch(&mut self, temporaries: usize, has_stopped: bool) -> Res {
        let (code, depth) = (self.frames.top().code.clone(), self.frames.depth());
        let history = code.history();
        let first = &history.sites[self.frames.top().position()];
        let mut has_news = !has_stopped && history.link.get() != 0 && self.budget >= 0 && first.arrive();
        loop {
            let frame = self.frames.top();
            let (op, site) = (frame.op(), &history.sites[frame.position()]);
            let case = self.case_of(op);
            has_news |= self.division(op).is_some_and(|(left, right)| site.divide(left, right));
            self.compiler.went_general = false;
            let outcome = self.run_one_op(temporaries);

            let is_viper = matches!(op, Op::ToWord { .. } | Op::ToObject { .. });
            let has_failed = case == Some(Case::Shortcut) && self.compiler.went_general && !is_viper;
            has_news |= effects::is_stepped(op) && site.meet(case.filter(|_| !has_failed));
            if !site.has_run.replace(true) {
                history.run_ops.update(|count| count + 1);
                has_news = true;
            }
            history.has_news.update(|had| had | std::mem::take(&mut has_news));
            history.watched.update(|count| count + 1);
            history.earn(-WATCH_TOLL, &self.compiler);
            if history.is_due(self.compiler.mode) {
                self.compile_for_host(code.clone());
            }

            let goes_on = effects::is_stepped(op)
                && self.is_ready_at(outcome, depth)
                && !history.sites[self.frames.top().position()].is_entry.get()
                && history.rests_until.get() <= self.compiler.checkpoints;
            if !goes_on {
                return outcome;
            }
            self.frames.signal = Value::NULL;
            self.heap.drop_temporaries(temporaries);
        }
    }

    /// Runs one op as the dispatch loop does. A frame that it pushes will come back by way of `run_frames`.
    #[inline]
    pub(super) fn run_one_op(&mut self, temporaries: usize) -> Res {
        let depth = self.frames.depth();
        let outcome = self.dispatch_one(temporaries);
        match self.frames.list.get_mut(depth) {
            Some(callee) if matches!(callee.exit, Exit::Register(_)) => callee.exit = Exit::General,
            _ => {}
        }
        match outcome {
            Ok(Value::PENDING | Value::SWITCH) | Err(_) => outcome,
            Ok(value) if self.frames.depth() == depth => self.complete(value),
            Ok(_) => outcome,
        }
    }

    /// Whether, after a step, the frame at `depth` simply goes on.
    #[inline]
    pub(super) fn is_ready_at(&self, outcome: Res, depth: usize) -> bool {
        outcome == Ok(Value::PENDING)
            && self.frames.signal == Value::PENDING
            && self.thrown == Value::NULL
            && self.frames.depth() == depth
    }

    /// After machine code stopped before the top frame's op. False if that was just for the budget.
    pub(super) fn note_stop(&mut self) -> bool {
        let frame = self.frames.top();
        let (op, history) = (frame.op(), frame.code.history());
        if self.budget < effects::jump_of(op).map_or(0, |jump| jump.cost.max(0)) {
            return false;
        }
        if effects::is_stepped(op) && history.sites[frame.position()].miss() {
            history.has_news.set(true);
        }
        true
    }

    fn case_of(&mut self, op: Op) -> Option<Case> {
        let get = |register| self.register(register);
        let plain_if = |holds: bool| holds.then_some(Case::Plain);
        match op {
            _ if effects::has_one_case(op) => Some(Case::Plain),
            Op::LoadWord { width, base, index, .. } | Op::StoreWord { width, base, index, .. } => {
                plain_if(self.plain_range().holds(self.indexed(base, index, width), width.bytes()))
            }
            Op::ToWord { ty, src, .. } => match self.type_of(get(src)) {
                _ if get(src).is_small() => Some(Case::Ints),
                of_type @ (types::BYTES | types::BYTEARRAY | types::ARRAY) if !ty.is_integer() && ty != Type::Bool => {
                    Some(Case::Buffer(of_type))
                }
                _ => self.quick_word(ty, get(src)).map(|_| Case::Shortcut),
            },
            Op::ToObject { ty, src, .. } => {
                Some(if immediate(ty, get(src).0).is_some() { Case::Ints } else { Case::Shortcut })
            }

            on_register!(Binary { op, left, right, .. }) => self.binary_case(op, get(left), get(right)),
            on_constant!(Binary { op, left, right, .. }) => self.binary_case(op, get(left), right),
            Op::Branch(Branch { op, left, right, .. }) => self.binary_case(op, get(left), get(right)),
            Op::BranchConst(Branch { op, left, right, .. }) => self.binary_case(op, get(left), right),
            Op::Count { counter, limit, .. } => tagged(get(counter), get(limit)).map(|_| Case::Ints),
            Op::CountConst { counter, limit, .. } => tagged(get(counter), limit).map(|_| Case::Ints),
            Op::Unary { op: UnaryOp::Not, src, .. } | Op::JumpIf { src, .. } => Some(match get(src) {
                Value::TRUE | Value::FALSE | Value::NONE => Case::Truth,
                value if value.is_small() => Case::Ints,
                _ => Case::Shortcut,
            }),
            Op::Unary { src, .. } => Some(if get(src).is_small() { Case::Ints } else { Case::Shortcut }),

            Op::LoadItem { object, index, .. } => Some(self.item_case(get(object), get(index), None)),
            Op::LoadItemConst { object, index, .. } => Some(self.item_case(get(object), index, None)),
            Op::StoreItem { object, index, src } => Some(self.item_case(get(object), get(index), Some(get(src)))),
            Op::UnpackInto { src, .. } => match self.sequence(get(src))? {
                sequence @ (Sequence::List | Sequence::Tuple) => Some(Case::Item(sequence)),
                _ => None,
            },
            Op::NewTuple { count: 2, .. } => Some(Case::Shortcut),
            Op::Insert { kind, .. } => plain_if(kind == Collection::List),
            Op::StartLoop { src, .. } => match self.type_of(get(src)) {
                types::RANGE => Some(Case::Range),
                of_type => self.sequence(get(src)).map(|sequence| Case::Loop(of_type, sequence.iterator())),
            },
            Op::ForNext { iterator, .. } | Op::Repeat { iterator, .. } => match get(iterator) {
                types::RANGE_ITERATOR => Some(Case::Range),
                kind => self.sequence(get(iterator + 1)).filter(|it| it.iterator() == kind).map(Case::Item),
            },

            Op::LoadAttr { object, name, .. } | Op::StoreAttr { object, name, .. } => {
                let (object, is_store) = (get(object), matches!(op, Op::StoreAttr { .. }));
                let is_plain = self.is_class_instance(object)
                    && name != q!(__class__)
                    && !(is_store && self.has_flag(self.type_of(object), flag::ACCESSORS));
                let entry = is_plain.then(|| table::map(object).find_name(self, name))??;
                Some(Case::Attribute(table::map(object).place_of(self, entry)))
            }
            Op::LoadStatic { object, owner, .. } => (get(object) == owner).then_some(Case::Static),
            Op::LoadMethod { object, class, .. } => {
                (self.is_object(get(object), class)).then_some(Case::Method)
            }
            Op::Call { callee, count, .. } => self.call_case(callee, callee + 1, count, false),
            Op::CallMethod { callee, count, .. } => match get(callee + 1) {
                Value::NULL => self.call_case(callee, callee + 2, count, false),
                _ => self.call_case(callee, callee + 1, count + 1, true),
            },
            _ => None,
        }
    }

    /// The operands of an op that divides ints.
    fn division(&self, op: Op) -> Option<(i32, i32)> {
        let (op, left, right) = match op {
            Op::Word { op: WordOp::FloorDivide | WordOp::Modulo, left, right, .. } => {
                return Some((self.register(left).0 as i32, self.source(right) as i32));
            }
            on_register!(Binary { op, left, right, .. }) => (op, left, self.register(right)),
            on_constant!(Binary { op, left, right, .. }) => (op, left, right),
            _ => return None,
        };
        let divides = matches!(op.plain(), BinaryOp::FloorDivide | BinaryOp::Modulo);
        self.register(left).as_small().zip(right.as_small()).filter(|_| divides)
    }

    fn binary_case(&self, op: BinaryOp, left: Value, right: Value) -> Option<Case> {
        let (op, compares) = (op.plain(), Orders::of(op, true).is_some());
        let is_number = |value: Value| value.is_small() || self.is_object(value, types::FLOAT);
        let on_floats =
            compares || matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::TrueDivide);
        Some(match tagged(left, right) {
            _ if op == BinaryOp::Is => Case::Plain,
            Some((left, right)) if compares || on_ints(op, left, right).is_some() => Case::Ints,
            Some(_) if op != BinaryOp::TrueDivide => Case::Shortcut,
            _ if on_floats && is_number(left) && is_number(right) => Case::Floats([left, right].map(Value::is_small)),
            _ => Case::Shortcut,
        })
    }

    fn sequence(&self, object: Value) -> Option<Sequence> {
        match object.is_address().then(|| self.mem.field(object, 0))? {
            types::LIST => Some(Sequence::List),
            types::TUPLE => Some(Sequence::Tuple),
            of_type @ (types::BYTES | types::BYTEARRAY) => Some(Sequence::Bytes(of_type)),
            of_type @ (types::ARRAY | types::MEMORYVIEW) => {
                let item = Item::of((self.mem.word(object, array::SHAPE) & !array::READ_ONLY) as u8)?;
                item.cell().map(|_| Sequence::Packed(of_type, item))
            }
            _ => None,
        }
    }

    fn item_case(&self, object: Value, index: Value, stored: Option<Value>) -> Case {
        let fits = |sequence: &Sequence| match (*sequence, stored) {
            (Sequence::List, _) | (_, None) => true,
            (Sequence::Tuple | Sequence::Bytes(types::BYTES), _) => false,
            (Sequence::Packed(_, item), Some(value)) if item.is_float() => self.is_object(value, types::FLOAT),
            (_, Some(value)) => value.is_small(),
        };
        self.sequence(object).filter(|it| index.is_small() && fits(it)).map_or(Case::Shortcut, Case::Item)
    }

    fn call_case(&mut self, callee: Reg, first: Reg, count: u32, is_bound: bool) -> Option<Case> {
        let callee = self.register(callee);
        if self.is_object(callee, types::FUNCTION) {
            let code = self.peek_code(callee).filter(|code| can_call_directly(code, count))?;
            // From now on it is watched too.
            code.history();
            return Some(Case::Function { id: self.mem.field(callee, function::CODE_ID), is_bound });
        }
        if !self.is_object(callee, types::BUILT_IN_FUNCTION) || !(1..=2).contains(&count) {
            return None;
        }
        let [argument, last] = [first, first + count - 1].map(|register| self.register(register));
        let (of_type, are_ints) = (self.type_of(argument), tagged(argument, last).is_some());
        let firmware = table::map(self.mem.field(self.modules.builtins, module::GLOBALS));
        let is = |name| !is_bound && firmware.get_name(self, name) == Some(callee);
        let built_in = match count {
            1 if is(q!(len)) && self.sequence(argument).is_some() => BuiltIn::Len(of_type),
            1 if is(q!(abs)) && are_ints => BuiltIn::Abs,
            2 if is(q!(min)) && are_ints => BuiltIn::Min,
            2 if is(q!(max)) && are_ints => BuiltIn::Max,
            2 if is_bound && of_type == types::LIST && self.is_list_append(callee) => BuiltIn::Append,
            _ => return None,
        };
        Some(Case::BuiltIn(callee, built_in))
    }

    fn is_list_append(&self, function: Value) -> bool {
        let members = self.mem.field(types::LIST, types::field::MEMBERS).present();
        members.and_then(|members| table::map(members).get_name(self, q!(append))) == Some(function)
    }
}

pub(super) fn can_call_directly(code: &Rc<Code>, count: u32) -> bool {
    let is_wanted = match code.kind {
        CodeKind::Native | CodeKind::Viper => true,
        CodeKind::Bytecode => code.body.ops.len() <= MAX_ADOPTED_OPS,
        CodeKind::Assembler => false,
    };
    is_wanted
        && code.plain_arity == Some(count)
        && !code.spills
        && !code.signature.flags.generator
        && code.stack_bytes <= MAX_CALLEE_STACK
        && code.body.register_count <= MAX_CALLEE_REGISTERS
}

impl Sequence {
    pub(super) fn of_type(self) -> Value {
        match self {
            Self::List => types::LIST,
            Self::Tuple => types::TUPLE,
            Self::Bytes(of_type) | Self::Packed(of_type, _) => of_type,
        }
    }

    pub(super) fn iterator(self) -> Value {
        match self.of_type() {
            types::LIST => types::LIST_ITERATOR,
            types::TUPLE => types::TUPLE_ITERATOR,
            types::BYTES => types::BYTES_ITERATOR,
            _ => types::ARRAY_ITERATOR,
        }
    }
}

impl Item {
    /// How machine code loads and stores it, if it does.
    pub(super) fn cell(self) -> Option<ferrule_native::Cell> {
        use ferrule_native::Cell;
        Some(match self.typecode() {
            b'B' => Cell::U8,
            b'b' => Cell::I8,
            b'H' => Cell::U16,
            b'h' => Cell::I16,
            b'i' | b'I' | b'l' | b'L' => Cell::Word,
            b'f' => Cell::Single,
            b'd' => Cell::Double,
            _ => return None,
        })
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self.typecode(), b'f' | b'd')
    }
}
