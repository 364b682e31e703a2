//! Which case an op's operands are.

use std::rc::Rc;

use ferrule_compiler::CodeKind;
use ferrule_compiler::bytecode::{BinaryOp, Collection, UnaryOp};
use ferrule_compiler::viper::Type;

use super::runtime::{MAX_CALLEE_REGISTERS, MAX_CALLEE_STACK};
use super::site::{BuiltIn, Case, Sequence};
use super::{MAX_ADOPTED_OPS, effects};
use crate::code::op::{Binary, Branch, Op, Orders, Reg};
use crate::code::word::WordOp;
use crate::code::{Code, immediate};
use crate::interpreter::fast::QUICK_ARGUMENTS;
use crate::interpreter::shortcuts::{on_ints, tagged};
use crate::objects::array::{self, Item};
use crate::objects::int::on_unsigned;
use crate::objects::{function, module, table};
use crate::types::{self, flag};
use crate::value::Value;
use crate::vm::Vm;

impl Vm {
    pub(super) fn case_of(&mut self, op: Op) -> Option<Case> {
        let get = |register| self.register(register);
        let plain_if = |holds: bool| holds.then_some(Case::Plain);
        match op {
            _ if effects::has_one_case(op) => Some(Case::Plain),
            Op::LoadWord { width, base, index, .. } | Op::StoreWord { width, base, index, .. } => {
                plain_if(self.plain_range().holds(self.indexed(base, index, width), width.bytes()))
            }
            Op::ToWord { ty, src, .. } => match self.type_of(get(src)) {
                _ if get(src).is_small() => Some(Case::Ints),
                of_type @ (types::BYTES | types::BYTEARRAY | types::ARRAY)
                    if !ty.is_integer() && ty != Type::Bool =>
                {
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
            Op::StoreItem { object, index, src } => {
                Some(self.item_case(get(object), get(index), Some(get(src))))
            }
            Op::UnpackInto { src, .. } => match self.sequence(get(src))? {
                sequence @ (Sequence::List | Sequence::Tuple) => Some(Case::Item(sequence)),
                _ => None,
            },
            Op::EndFinally { reason } => plain_if(get(reason) == Value::NONE),
            Op::NewTuple { count: 2, .. } => Some(Case::Plain),
            Op::Insert { kind, .. } => plain_if(kind == Collection::List),
            Op::StartLoop { src, .. } => match self.type_of(get(src)) {
                types::RANGE => Some(Case::Range),
                of_type => self.sequence(get(src)).map(|sequence| Case::Loop(of_type, sequence.iterator())),
            },
            Op::ForNext { iterator, .. } | Op::Repeat { iterator, .. } => match get(iterator) {
                types::RANGE_ITERATOR => Some(Case::Range),
                kind if let Some(it) =
                    self.sequence(get(iterator + 1)).filter(|it| it.iterator() == kind) =>
                {
                    Some(Case::Item(it))
                }
                Value::NULL if self.is_object(get(iterator + 1), types::GENERATOR) => None,
                Value::NULL if let Some(it) = self.enumerated(get(iterator + 1)) => Some(Case::Numbered(it)),
                _ => Some(Case::Shortcut),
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
    pub(super) fn division(&self, op: Op) -> Option<(i32, i32)> {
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
        let on_floats = compares
            || matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::TrueDivide);
        Some(match tagged(left, right) {
            _ if op == BinaryOp::Is => Case::Plain,
            Some((left, right)) if compares || on_ints(op, left, right).is_some() => Case::Ints,
            _ if self.is_wide(op, left, right) => Case::Wide,
            Some(_) if op != BinaryOp::TrueDivide => Case::Shortcut,
            _ if on_floats && is_number(left) && is_number(right) => {
                Case::Floats([left, right].map(Value::is_small))
            }
            _ => Case::Shortcut,
        })
    }

    fn is_wide(&self, op: BinaryOp, left: Value, right: Value) -> bool {
        let (Some(a), Some(b)) = (self.unsigned_of(left), self.unsigned_of(right)) else { return false };
        on_unsigned(op, a, b).is_some_and(|result| i64::try_from(a | b | result).is_ok())
            && (op != BinaryOp::Lshift || b < 32)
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

    /// What an `enumerate` goes over, if getting its items allocates nothing.
    fn enumerated(&self, iterator: Value) -> Option<Sequence> {
        let inner = self.is_object(iterator, types::ENUMERATE).then(|| self.mem.field(iterator, 1))?;
        let sequence = self.sequence(self.mem.field(inner, 1)).filter(|it| !it.has_floats())?;
        self.is_object(inner, sequence.iterator()).then_some(sequence)
    }

    fn item_case(&self, object: Value, index: Value, stored: Option<Value>) -> Case {
        let fits = |sequence: &Sequence| match (*sequence, stored) {
            (Sequence::List, _) | (_, None) => true,
            (Sequence::Tuple | Sequence::Bytes(types::BYTES), _) => false,
            (Sequence::Packed(_, item), Some(value)) if item.is_float() => {
                self.is_object(value, types::FLOAT)
            }
            (_, Some(value)) => value.is_small(),
        };
        self.sequence(object).filter(|it| index.is_small() && fits(it)).map_or(Case::Shortcut, Case::Item)
    }

    fn call_case(&mut self, callee: Reg, first: Reg, count: u32, is_bound: bool) -> Option<Case> {
        let callee = self.register(callee);
        if self.is_object(callee, types::FUNCTION) {
            let code = self.peek_code(callee).filter(|code| can_call_directly(code, count))?;
            code.adopt();
            return Some(Case::Function { id: self.mem.field(callee, function::CODE_ID), is_bound });
        }
        if callee == types::INT && count == 1 && !is_bound {
            return match self.register(first) {
                int if int.is_small() => Some(Case::BuiltIn(callee, BuiltIn::Int)),
                other => {
                    self.is_object(other, types::FLOAT).then_some(Case::BuiltIn(callee, BuiltIn::Truncate))
                }
            };
        }
        if !self.is_object(callee, types::BUILT_IN_FUNCTION) || count as usize > QUICK_ARGUMENTS {
            return None;
        }
        let [argument, last] = [first, first + count.max(1) - 1].map(|register| self.register(register));
        let (of_type, are_ints) = (self.type_of(argument), tagged(argument, last).is_some());
        let firmware = table::map(self.mem.field(self.modules.builtins, module::GLOBALS));
        let is = |name| !is_bound && firmware.get_name(self, name) == Some(callee);
        let built_in = match count {
            1 if is(q!(len)) && self.sequence(argument).is_some() => BuiltIn::Len(of_type),
            1 if is(q!(abs)) && are_ints => BuiltIn::Abs,
            2 if is(q!(min)) && are_ints => BuiltIn::Min,
            2 if is(q!(max)) && are_ints => BuiltIn::Max,
            2 if is_bound && of_type == types::LIST && self.is_list_append(callee) => BuiltIn::Append,
            _ => return Some(Case::Native { is_bound }),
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

    pub(super) fn has_floats(self) -> bool {
        matches!(self, Self::Packed(_, item) if item.is_float())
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
