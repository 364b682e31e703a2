//! Translating what a native or viper function does differently from bytecode. The types are the compiler's.
//!
//! A register holds a bare word where viper has one. `None` is the object, whatever its type.

use ferrule_compiler::bytecode::{BinaryOp, Instruction as I, UnaryOp};
use ferrule_compiler::viper::{Type, Types};
use ferrule_native::Condition;

use super::Malformed;
use super::flow::State;
use super::op::{Jump, Op, Reg};
use super::stack::Operand;
use super::translate::Translator;
use super::word::{Source, WordOp};
use crate::address_space::Width;
use crate::value::Value;

pub(crate) fn is_word(ty: Type) -> bool {
    !matches!(ty, Type::Object | Type::None | Type::Cast | Type::Unknown)
}

/// For `Body::object_locals`.
pub(super) fn object_locals(count: u32, viper: Option<&Types>) -> u128 {
    let all = !u128::MAX.unbounded_shl(count);
    let words = (0..)
        .zip(viper.iter().flat_map(|types| &types.locals))
        .filter(|(_, local)| local.ty.is_some_and(is_word));
    words.fold(all, |set, (slot, _)| set & !1u128.unbounded_shl(slot))
}

fn width_of(pointer: Type) -> Option<Width> {
    [Width::Byte, Width::Half, Width::Word].into_iter().find(|it| Some(it.bytes()) == pointer.item_size())
}

/// The object for a word, unless it needs the heap.
pub(crate) fn immediate(ty: Type, word: u32) -> Option<Value> {
    match ty {
        Type::Bool => Some((word != 0).into()),
        Type::Int => Value::try_small((word as i32).into()),
        _ => Value::try_small(word.into()),
    }
}

impl Translator<'_> {
    /// Marks the start of the function, and converts its arguments.
    pub(super) fn prologue(&mut self) {
        self.stack.emit(Op::Enter);
        let locals = self.tables.viper.iter().flat_map(|types| &types.locals);
        for (local, ty) in (0..self.code.prelude.n_pos_args).zip(locals.map(|local| local.ty)) {
            if let Some(ty) = ty.filter(|&ty| is_word(ty)) {
                self.stack.emit(Op::ToWord { ty, dst: local, src: local });
            }
        }
    }

    /// Of the entry with `above` others on it, before the instruction in hand.
    pub(super) fn type_under(&self, above: usize) -> Type {
        self.tables.viper.and_then(|types| types.stack(self.index).nth(above)).unwrap_or_default()
    }

    pub(super) fn native_instruction(&mut self, instruction: I, state: &State) -> Result<(), Malformed> {
        if let I::DeleteFast(local) = instruction {
            self.stack.push(Operand::Const(Value::NONE));
            return self.stack.store(local);
        }
        if !self.viper_instruction(instruction)? {
            self.instruction(instruction, state)?;
        }
        if instruction == I::YieldValue {
            self.stack.emit(Op::Enter);
        }
        Ok(())
    }

    /// False if the instruction is still to be translated as in bytecode. Its operands are objects by then.
    fn viper_instruction(&mut self, instruction: I) -> Result<bool, Malformed> {
        let Some(types) = self.tables.viper else { return Ok(false) };
        let pushed = types.stack(self.index + 1).next().unwrap_or_default();
        match instruction {
            I::LoadConstFalse | I::LoadConstTrue => self.push_word((instruction == I::LoadConstTrue).into()),
            I::LoadConstSmallInt(number) => self.push_word(number as u32),
            I::LoadGlobal(_) if pushed == Type::Cast => self.push_word(0),
            I::LoadFast(local) if is_word(pushed) => self.stack.push(Operand::Reg(local)),
            I::CallFunction(_) if let Some(ty) = types.cast(self.index) => self.cast(ty)?,
            I::Unary(op) if self.type_under(0).is_integer() => match op {
                UnaryOp::Negative => self.word_with(WordOp::Multiply, u32::MAX)?,
                UnaryOp::Invert => self.word_with(WordOp::Xor, u32::MAX)?,
                UnaryOp::Positive => {}
                UnaryOp::Not => return Err(Malformed),
            },
            I::Binary(op) if self.type_under(0).is_integer() => self.word_binary(op)?,
            I::LoadSubscr if let Some(width) = width_of(self.type_under(1)) => {
                let dst = self.stack.clear_for_results(2)?;
                let (base, index) = self.pop_pair()?;
                self.produce(Op::LoadWord { width, dst, base, index });
            }
            I::StoreSubscr if let Some(width) = width_of(self.type_under(1)) => {
                self.stack.unfold(2)?;
                let (base, index) = self.pop_pair()?;
                let [src] = self.stack.pop_registers()?;
                self.stack.emit(Op::StoreWord { width, base, index, src });
            }
            _ => return self.convert_operands(instruction, types.returns).map(|()| false),
        }
        Ok(true)
    }

    fn convert_operands(&mut self, instruction: I, returns: Type) -> Result<(), Malformed> {
        let count = match instruction {
            I::ReturnValue if is_word(returns) && self.type_under(0) == Type::None => {
                self.stack.drop_top(1)?;
                self.push_word(0);
                return self.make_object(0, returns);
            }
            I::ReturnValue | I::StoreGlobal(_) => 1,
            I::StoreAttr(_) | I::LoadSubscr | I::ImportName(_) => 2,
            I::StoreSubscr => 3,
            I::BuildTuple(_)
            | I::BuildList(_)
            | I::BuildSet(_)
            | I::CallFunction(_)
            | I::CallFunctionVarKw(_)
            | I::CallMethod(_)
            | I::CallMethodVarKw(_) => 1 - instruction.stack_effect(),
            _ => 0,
        };
        let operands = self.tables.viper.iter().flat_map(|types| types.stack(self.index));
        for (above, ty) in Vec::from_iter(operands.take(count as usize)).into_iter().enumerate() {
            if is_word(ty) {
                self.make_object(above, ty)?;
            }
        }
        Ok(())
    }

    fn make_object(&mut self, above: usize, ty: Type) -> Result<(), Malformed> {
        self.stack.convert(above, |word| immediate(ty, word.0), |dst, src| Op::ToObject { ty, dst, src })
    }

    fn push_word(&mut self, word: u32) {
        self.stack.push(Operand::Const(Value(word)));
    }

    fn produce(&mut self, op: Op) {
        self.stack.emit(op);
        self.stack.push_results(1);
    }

    fn cast(&mut self, ty: Type) -> Result<(), Malformed> {
        let known = match (self.type_under(0), self.stack.peek()) {
            (Type::None, _) => Some(0),
            // Such as `uint(0xEDB88320)`, whose number is too large to be anything but an object.
            (Type::Object, Some(Operand::Const(value))) if ty != Type::Bool => {
                self.tables.words.get(&value).copied()
            }
            (Type::Object, _) => None,
            (_, Some(Operand::Const(word))) => Some(word.0),
            _ => return self.stack.drop_second(),
        };
        match known {
            Some(word) => self.stack.drop_top(2).map(|()| self.push_word(word)),
            None => {
                let dst = self.stack.clear_for_results(2)?;
                let [src] = self.stack.pop_registers()?;
                self.stack.drop_top(1).map(|()| self.produce(Op::ToWord { ty, dst, src }))
            }
        }
    }

    fn pop_pair(&mut self) -> Result<(Reg, Source), Malformed> {
        Ok(match self.stack.peek() {
            Some(Operand::Const(word)) => (self.stack.pop_registers_under::<1>(1)?[0], Source::Const(word.0)),
            _ => self.stack.pop_registers().map(|[left, right]| (left, Source::Reg(right)))?,
        })
    }

    fn word_with(&mut self, op: WordOp, right: u32) -> Result<(), Malformed> {
        self.compute(|dst, [left]| Op::Word { op, dst, left, right: Source::Const(right) })
    }

    fn word_binary(&mut self, op: BinaryOp) -> Result<(), Malformed> {
        let op = WordOp::of(op, self.type_under(1) == Type::Uint).ok_or(Malformed)?;
        if let WordOp::Compare(test) = op
            && let Some((when, jump)) = self.take_jump()?
        {
            self.stack.settle_under(2)?;
            let (left, right) = self.pop_pair()?;
            self.stack.emit(Op::BranchWord { test: test.being(when), left, right, jump });
            return Ok(());
        }
        let dst = self.stack.clear_for_results(2)?;
        let (left, right) = self.pop_pair()?;
        self.produce(Op::Word { op, dst, left, right });
        Ok(())
    }

    /// A jump on the truth of the top entry, which is in `src`.
    pub(super) fn truth_jump(&self) -> fn(bool, Reg, Jump) -> Op {
        if is_word(self.type_under(0)) {
            |when, left, jump| Op::BranchWord {
                test: Condition::NotEqual.being(when),
                left,
                right: Source::Const(0),
                jump,
            }
        } else {
            |when, src, jump| Op::JumpIf { when, src, jump }
        }
    }
}
