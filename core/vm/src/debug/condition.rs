//! A breakpoint's condition. Running code aside costs a copy of the run's state, which is too much for each
//! turn of a hot loop, so the usual conditions are worked out by reading that state.

use std::rc::Rc;

use ferrule_boards::Board;
use ferrule_compiler::bytecode::{self, BinaryOp, Instruction as I, Located, UnaryOp};
use ferrule_compiler::{CompiledModule, Constant, Mode};
use smallvec::SmallVec;

use super::expression::compile;
use crate::code::op::Orders;
use crate::objects::table;
use crate::protocol::quick_truth;
use crate::types::{self, flag};
use crate::value::Value;
use crate::vm::Vm;

pub(super) struct Condition {
    module: Rc<CompiledModule>,
    instructions: Vec<Located>,
}

impl Condition {
    pub(super) fn new(source: &str, board: &Board) -> Result<Self, String> {
        let module = compile(source, board, Mode::Eval)?;
        let instructions = bytecode::decode(&module.root).map_err(|error| error.to_string())?.instructions;
        Ok(Self { module, instructions })
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Int(i64),
    Float(f64),
    Object(Value),
}

impl Operand {
    fn truth(self) -> Option<bool> {
        match self {
            Self::Int(number) => Some(number != 0),
            Self::Float(number) => Some(number != 0.0),
            Self::Object(value) => quick_truth(value),
        }
    }

    fn value(self) -> Option<Value> {
        match self {
            Self::Int(number) => Value::try_small(number),
            Self::Float(_) => None,
            Self::Object(value) => Some(value),
        }
    }
}

fn on_ints(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Subtract => left.checked_sub(right),
        BinaryOp::Multiply => left.checked_mul(right),
        BinaryOp::FloorDivide if right > 0 => Some(left.div_euclid(right)),
        BinaryOp::Modulo if right > 0 => Some(left.rem_euclid(right)),
        BinaryOp::And => Some(left & right),
        BinaryOp::Or => Some(left | right),
        BinaryOp::Xor => Some(left ^ right),
        _ => None,
    }
}

impl Vm {
    /// In the top frame.
    pub(super) fn test(&mut self, condition: &Condition) -> Result<bool, String> {
        match self.read_off(condition).and_then(Operand::truth) {
            Some(truth) => Ok(truth),
            None => self.in_top_frame(&condition.module, |vm, value| vm.truth(value)),
        }
    }

    /// `None` if it takes more than reading.
    fn read_off(&self, Condition { module, instructions }: &Condition) -> Option<Operand> {
        let (mut stack, mut next) = (SmallVec::<[Operand; 8]>::new(), 0);
        let name = |index: u32| self.find_qstr(module.qstrs.get(index as usize)?);
        loop {
            let instruction = instructions.get(next)?.instruction;
            next += 1;
            let result = match instruction {
                I::ReturnValue => return stack.pop(),
                I::LoadConstNone => Operand::Object(Value::NONE),
                I::LoadConstTrue | I::LoadConstFalse => {
                    Operand::Object((instruction == I::LoadConstTrue).into())
                }
                I::LoadConstSmallInt(number) => Operand::Int(number),
                I::LoadConstString(index) => Operand::Object(name(index)?.into()),
                I::LoadConstObj(index) => match module.constants.get(index as usize)? {
                    &Constant::Float(number) => Operand::Float(self.float.round(number)),
                    _ => return None,
                },
                I::LoadName(index) => self.read_variable(module.qstrs.get(index as usize)?)?,
                I::LoadAttr(index) => {
                    let object = stack.pop()?.value().filter(|&object| self.is_class_instance(object))?;
                    let is_plain = !self.has_flag(self.type_of(object), flag::ACCESSORS);
                    self.operand_of(table::map(object).get_name(self, name(index)?).filter(|_| is_plain)?)
                }
                I::LoadSubscr => {
                    let (index, object) = (stack.pop()?.value()?, stack.pop()?.value()?);
                    self.operand_of(match self.type_of(object) {
                        types::DICT => self.quick_dict_item(object, index)?,
                        _ => self.items_of(object)?.get(self, index.as_small()?.try_into().ok()?)?,
                    })
                }
                I::Unary(UnaryOp::Not) => Operand::Object((!stack.pop()?.truth()?).into()),
                I::Binary(op) => {
                    let right = stack.pop()?;
                    self.combine(op, stack.pop()?, right)?
                }
                I::JumpIfTrueOrPop(target) | I::JumpIfFalseOrPop(target) => {
                    let top = stack.pop()?;
                    if top.truth()? != matches!(instruction, I::JumpIfTrueOrPop(_)) {
                        continue;
                    }
                    next = instructions.partition_point(|located| located.offset < target);
                    top
                }
                _ => return None,
            };
            stack.push(result);
        }
    }

    fn operand_of(&self, value: Value) -> Operand {
        match value.as_small() {
            Some(number) => Operand::Int(number.into()),
            None if self.is_object(value, types::FLOAT) => Operand::Float(self.mem.double(value)),
            None => Operand::Object(value),
        }
    }

    fn read_variable(&self, name: &[u8]) -> Option<Operand> {
        let (code, _, registers, _) = self.frames.look_at(self.frames.depth() - 1);
        let origins = &code.body.sites.as_ref()?.origins;
        let dict = match &origins.function.locals {
            Some(locals) if let Some(local) = locals.iter().find(|it| it.name.as_bytes() == name) => {
                let slot = self.slot_of(origins, registers, local);
                let word = self.mem.item(slot.address, 0);
                return match slot.number(word) {
                    Some(number) => Some(Operand::Int(number)),
                    None => word.present().map(|value| self.operand_of(value)),
                };
            }
            Some(_) => code.globals,
            None => self.locals,
        };
        Some(self.operand_of(table::map(dict).get_name(self, self.find_qstr(name)?)?))
    }

    fn combine(&self, op: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        use Operand::{Float, Int, Object};
        let Some(orders) = Orders::of(op, true) else {
            return Some(match (op, left, right) {
                (BinaryOp::Is, ..) => Object((left.value()? == right.value()?).into()),
                (_, Int(left), Int(right)) => Int(on_ints(op, left, right)?),
                _ => return None,
            });
        };
        let float = |operand| match operand {
            Int(number) => Value::try_small(number).map(|_| self.float.round(number as f64)),
            Float(number) => Some(number),
            Object(_) => None,
        };
        let holds = match (left, right) {
            (Int(left), Int(right)) => orders.include(left, right),
            _ if let (Some(left), Some(right)) = (float(left), float(right)) => orders.include(left, right),
            _ if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                self.quick_equal(left.value()?, right.value()?)? == (op == BinaryOp::Equal)
            }
            _ => return None,
        };
        Some(Object(holds.into()))
    }
}
