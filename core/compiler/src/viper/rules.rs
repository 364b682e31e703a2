//! What each instruction demands of its operands, and the type of its result.

use ferrule_syntax::TextRange;

use super::Type;
use super::stack::Slot;
use super::typer::Typer;
use crate::bytecode::{ArgCount, BinaryOp, ITER_SLOTS, Instruction as I, UnaryOp};
use crate::scope::NameKind;

const ONLY_A_CAST: &str = "in viper this name is a cast, and can only be called with one argument";
const LEAKED_TYPE: &str = "MicroPython wrongly gives this the type of an `and`, `or` or chained comparison \
    in viper code: rewrite that with `if`";

/// How a message speaks of a value.
fn described(ty: Type) -> String {
    match ty {
        Type::None | Type::Unknown => "`None`".to_owned(),
        Type::Cast => "a cast".to_owned(),
        Type::Object => "a Python object".to_owned(),
        Type::Int => "an `int`".to_owned(),
        _ => format!("a `{ty}`"),
    }
}

/// The token after an operand.
fn operator_after(operand: Slot) -> TextRange {
    TextRange::empty(operand.range.end())
}

impl Typer<'_> {
    pub(super) fn apply(&mut self, instruction: I) {
        match instruction {
            I::LoadConstFalse | I::LoadConstTrue => self.constant(Type::Bool, Type::Object),
            I::LoadConstNone => self.constant(Type::None, Type::Object),
            I::LoadConstSmallInt(_) => self.constant(Type::Int, Type::Object),
            I::LoadNull => self.stack.push(Slot { is_null: true, ..self.slot(Type::Object) }),
            I::LoadGlobal(_) => match self.name.and_then(|(name, _)| Type::from_name(name)) {
                Some(ty) if ty != Type::Object => self.constant(Type::Cast, ty),
                _ => self.push_objects(1),
            },
            I::LoadFast(local) => {
                let ty = self.local(local);
                self.stack.push(self.slot(ty));
            }
            I::LoadDeref(local) => {
                self.local(local);
                self.push_objects(1);
            }
            I::StoreFast(local) => {
                let value = self.stack.pop();
                self.store(local, value);
            }
            I::DeleteFast(local) => {
                self.store(local, self.slot(if self.viper { Type::None } else { Type::Object }))
            }
            I::StoreDeref(local) => {
                self.local(local);
                self.pop_object("to store in a variable of the enclosing function");
            }
            I::StoreName(_) => self.pop_object("to store in a class"),
            I::StoreGlobal(_) => self.pop_converted(),
            I::StoreAttr(_) => {
                self.pop_object("to set an attribute on");
                self.pop_converted();
            }
            I::LoadSubscr => self.load_item(),
            I::StoreSubscr => self.store_item(),
            I::DupTop => self.stack.shuffle(1, &[0, 0]),
            I::DupTopTwo => self.stack.shuffle(2, &[0, 1, 0, 1]),
            I::RotTwo => self.stack.shuffle(2, &[1, 0]),
            I::RotThree => self.stack.shuffle(3, &[2, 0, 1]),
            I::PopTop | I::EndFinally | I::ImportStar => _ = self.pop(),
            I::PopJumpIfTrue(_) | I::PopJumpIfFalse(_) => _ = self.test(),
            I::JumpIfTrueOrPop(_) | I::JumpIfFalseOrPop(_) => self.last_tested = self.test(),
            I::SetupExcept(handler) => self.handlers.push(handler),
            I::Unary(op) => self.unary(op),
            I::Binary(op) => self.binary(op),
            I::CallFunction(args) => self.call(args),
            I::ReturnValue => self.return_value(),
            I::RaiseLast | I::RaiseObj | I::RaiseFrom => self.raise(instruction),
            I::YieldValue | I::YieldFrom => self.suspend(instruction),

            I::LoadAttr(_) | I::LoadMethod(_) => self.of_objects(instruction, 1, "to get an attribute of"),
            I::SetupWith(_) => self.of_objects(instruction, 1, "for `with`"),
            I::GetIter | I::GetIterStack => self.of_objects(instruction, 1, "to loop over"),
            I::UnpackSequence(_) | I::UnpackEx(_) => self.of_objects(instruction, 1, "to unpack"),
            I::BuildSlice(count) => self.of_objects(instruction, count as i32, "for each bound of a slice"),
            I::StoreMap | I::StoreComp(_) => {
                self.of_objects(instruction, -instruction.stack_effect(), "in a dict or a comprehension")
            }

            I::LoadSuperMethod(_) => self.of_boxed(instruction, 2),
            I::ForIter(_) => self.of_boxed(instruction, ITER_SLOTS + 1),
            I::LoadConstString(_)
            | I::LoadConstObj(_)
            | I::LoadName(_)
            | I::LoadBuildClass
            | I::WithCleanup
            | I::BuildTuple(_)
            | I::BuildList(_)
            | I::BuildMap(_)
            | I::BuildSet(_)
            | I::MakeFunction(_)
            | I::MakeFunctionDefArgs(_)
            | I::MakeClosure(..)
            | I::MakeClosureDefArgs(..)
            | I::CallFunctionVarKw(_)
            | I::CallMethod(_)
            | I::CallMethodVarKw(_)
            | I::ImportName(_)
            | I::ImportFrom(_) => self.of_boxed(instruction, 1),

            I::DeleteDeref(_)
            | I::DeleteName(_)
            | I::DeleteGlobal(_)
            | I::UnwindJump(..)
            | I::Jump(_)
            | I::SetupFinally(_)
            | I::PopExceptJump(_) => {}
        }
    }

    fn slot(&self, ty: Type) -> Slot {
        Slot { ty, range: self.here(), ..Slot::default() }
    }

    fn constant(&mut self, ty: Type, casts_to: Type) {
        let ty = if self.viper { ty } else { Type::Object };
        self.stack.push(Slot { immediate: true, casts_to, ..self.slot(ty) });
    }

    fn push_objects(&mut self, count: i32) {
        (0..count).for_each(|_| self.stack.push(self.slot(Type::Object)));
    }

    /// Pushes an operator's result. `ty` is what the board goes on with, even after an error.
    fn push_result(&mut self, ty: Type, first: Slot, last: Slot) {
        let ty = if self.spoiled && !self.as_board { Type::Unknown } else { ty };
        self.stack.push(Slot { ty, range: first.range.cover(last.range), ..Slot::default() });
    }

    fn pop(&mut self) -> Slot {
        let slot = self.stack.pop();
        self.spoiled |= slot.ty == Type::Unknown;
        if self.viper { slot } else { Slot { ty: Type::Object, ..slot } }
    }

    /// An instruction that takes its operands for objects, whatever they are.
    fn of_objects(&mut self, instruction: I, operands: i32, purpose: &str) {
        (0..operands).for_each(|_| self.pop_object(purpose));
        self.push_objects(operands + instruction.stack_effect());
    }

    fn pop_object(&mut self, purpose: &str) {
        let slot = self.pop();
        self.require_object(slot, purpose);
    }

    fn require_object(&mut self, slot: Slot, purpose: &str) {
        let message = match slot.ty {
            Type::Object => return,
            Type::Cast => ONLY_A_CAST.to_owned(),
            ty => format!(
                "viper needs a Python object {purpose}, and would take the bits of {} for one",
                described(ty)
            ),
        };
        self.miscompiled(slot.range, message);
    }

    /// An instruction that makes its operands into objects.
    fn of_boxed(&mut self, instruction: I, results: i32) {
        self.pop_boxed(results - instruction.stack_effect());
        self.push_objects(results);
    }

    fn pop_boxed(&mut self, count: i32) {
        for _ in 0..count {
            self.spoiled = false;
            let slot = self.pop();
            self.make_object(slot);
        }
    }

    /// Makes an object of a lone value, which the board has loaded into a register first.
    fn pop_converted(&mut self) {
        let slot = self.pop();
        self.make_object(Slot { immediate: false, ..slot });
    }

    fn make_object(&mut self, slot: Slot) {
        let message = match slot.ty {
            Type::Cast if !slot.immediate => return self.miscompiled(slot.range, ONLY_A_CAST.to_owned()),
            Type::Cast => ONLY_A_CAST,
            Type::Ptr | Type::Ptr8 | Type::Ptr16 | Type::Ptr32 if slot.immediate => {
                "viper cannot make an object of a constant pointer: store it in a variable first"
            }
            _ => return,
        };
        self.not_implemented(slot.range, "conversion to object", message.to_owned());
    }

    /// The type of a local that is read, or of one that holds a cell.
    fn local(&mut self, index: u32) -> Type {
        let local = &self.types.locals[index as usize];
        let is_cell = self.viper && self.names[index as usize].0 == NameKind::Cell;
        let (name, ty) = (&local.name, local.ty);
        if let Some(ty) = ty.filter(|&ty| !is_cell || ty == Type::Unknown) {
            return ty;
        }
        let message = match is_cell {
            true => format!("viper cannot share `{name}` with an inner function or a comprehension"),
            false => {
                format!("viper does not know the type of `{name}` here: assign to it on an earlier line")
            }
        };
        let range = self.names[index as usize].1.filter(|_| self.name.is_none()).unwrap_or(self.here());
        match ty {
            Some(_) => self.miscompiled(range, message),
            None => self.fail(range, format!("local '{name}' used before type known"), message),
        }
        if !self.as_board {
            self.types.locals[index as usize].ty = Some(Type::Unknown);
        }
        ty.unwrap_or(Type::Unknown)
    }

    fn store(&mut self, index: u32, value: Slot) {
        let written = self.name.map(|(_, range)| range);
        let last_assigned = &mut self.names[index as usize].1;
        *last_assigned = written.or(*last_assigned);
        let range = last_assigned.unwrap_or(self.here());
        self.spoiled |= value.ty == Type::Unknown;
        let local = &mut self.types.locals[index as usize];
        let Some(ty) = local.ty.filter(|&ty| ty != Type::Unknown) else {
            let stored_cast = value.ty == Type::Cast && !self.as_board;
            (local.ty, local.typed_at) = (Some(if stored_cast { Type::Unknown } else { value.ty }), written);
            if value.ty == Type::Unknown && self.as_board {
                local.ty = None;
            }
            return self.make_object(Slot { immediate: false, ..value });
        };
        if ty == value.ty {
            return;
        }
        let (name, has, got) = (&local.name, described(ty), described(value.ty));
        let message = match (ty, value.ty) {
            _ if !self.viper => LEAKED_TYPE.to_owned(),
            (_, Type::None) if written.is_none() => {
                format!("viper cannot compile `except … as {name}`, which ends by setting `{name}` to `None`")
            }
            (_, Type::None) => format!("`{name}` holds {has}, so viper cannot delete it or set it to `None`"),
            (Type::Object | Type::None, _) => {
                format!("`{name}` holds {has}, and viper cannot store {got} in it: use another variable")
            }
            _ => format!("`{name}` holds {has}, but this value is {got}: convert it with `{ty}(…)`"),
        };
        let text = format!("local '{name}' has type '{ty}' but source is '{}'", value.ty);
        self.fail(range, text, message);
    }

    fn load_item(&mut self) {
        let (index, base) = (self.pop(), self.pop());
        if base.ty == Type::Object {
            self.make_object(Slot { immediate: false, ..index });
            return self.push_result(Type::Object, base, index);
        }
        self.require_index(index, "load");
        self.require_pointer(base, "load from");
        self.push_result(Type::Int, base, index);
    }

    fn store_item(&mut self) {
        let (index, base, value) = (self.pop(), self.pop(), self.pop());
        if value.is_null {
            self.require_object(base, "to delete from");
            return self.require_object(index, "as the index in `del`");
        } else if base.ty == Type::Object {
            self.make_object(index);
            return self.make_object(value);
        }
        self.require_index(index, "store");
        if !value.ty.is_integer() && value.ty != Type::Bool {
            let message = format!(
                "a pointer can store only an integer, and this is {}: convert it with `int(…)`",
                described(value.ty)
            );
            self.fail(value.range, format!("can't store '{}'", value.ty), message);
        }
        self.require_pointer(base, "store to");
    }

    fn require_index(&mut self, Slot { ty, range, .. }: Slot, verb: &str) {
        if !ty.is_integer() {
            let message = format!(
                "a pointer's index must be an integer, and this is {}: convert it with `int(…)`",
                described(ty)
            );
            self.fail(range, format!("can't {verb} with '{ty}' index"), message);
        }
    }

    fn require_pointer(&mut self, Slot { ty, range, .. }: Slot, verb: &str) {
        if ty.item_size().is_none() {
            let message = format!(
                "viper cannot index {}: convert it with `ptr8(…)`, `ptr16(…)` or `ptr32(…)`",
                described(ty)
            );
            self.fail(range, format!("can't {verb} '{ty}'"), message);
        }
    }

    fn test(&mut self) -> Type {
        let Slot { ty, range, .. } = self.pop();
        if !matches!(ty, Type::Object | Type::Bool | Type::Int | Type::Uint) {
            let message = format!("viper cannot use {} as a condition: test `int(…) != 0`", described(ty));
            self.fail(range, format!("can't implicitly convert '{ty}' to 'bool'"), message);
        }
        ty
    }

    fn unary(&mut self, op: UnaryOp) {
        // On the board, `not in` and `is not` are one operator each.
        if op == UnaryOp::Not && matches!(self.previous, Some(I::Binary(BinaryOp::In | BinaryOp::Is))) {
            return;
        }
        let operand @ Slot { ty, range, .. } = self.pop();
        if ty != Type::Object && (op == UnaryOp::Not || !ty.is_integer()) {
            let message = match op {
                UnaryOp::Not => {
                    format!("viper has `not` for {} only in a condition: write `int(…) == 0`", described(ty))
                }
                _ => {
                    format!("this operator needs an integer, not {}: convert it with `int(…)`", described(ty))
                }
            };
            match ty.is_integer() {
                true => self.fail(range, "'not' not implemented", message),
                false => self.fail(range, format!("can't do unary op of '{ty}'"), message),
            }
        }
        // The board leaves the operand alone after an error, and for `+`.
        if self.as_board && (op == UnaryOp::Positive || !ty.is_integer()) {
            return self.stack.push(operand);
        }
        self.push_result(ty, operand, operand);
    }

    fn binary(&mut self, op: BinaryOp) {
        let (right, left) = (self.pop(), self.pop());
        let mut result = left.ty;
        if left.ty.is_integer() && right.ty.is_integer() {
            result = self.integer_operation(op.plain(), left, right);
        } else if (left.ty, right.ty) != (Type::Object, Type::Object) {
            self.mismatch(op, left, right);
            if self.as_board {
                return self.stack.push(left);
            }
        }
        self.push_result(result, left, right);
    }

    fn integer_operation(&mut self, op: BinaryOp, left: Slot, right: Slot) -> Type {
        use BinaryOp::*;
        let (method, message) = match op {
            Less | More | Equal | LessEqual | MoreEqual | NotEqual => {
                if left.ty != right.ty {
                    let unsigned = if left.ty == Type::Uint { left } else { right };
                    let message = "viper cannot compare this `uint` with an `int`: convert one of them";
                    self.fail(unsigned.range, "comparison of int and uint", message.to_owned());
                }
                return Type::Bool;
            }
            FloorDivide | Modulo => {
                if left.ty == Type::Uint {
                    let message = "viper has no `//` or `%` for a `uint`: convert it with `int(…)`";
                    self.fail(left.range, "div/mod not implemented for uint", message.to_owned());
                }
                return Type::Int;
            }
            TrueDivide => ("__truediv__", "viper has no `/` for integers: use `//`"),
            Power => ("__pow__", "viper has no `**` for integers: multiply, shift, or call `pow()`"),
            MatMultiply => ("__matmul__", "viper has no `@` for integers"),
            Is => ("", "viper has no `is` for integers: use `==` or `!=`"),
            In | ExceptionMatch => ("", "an integer has no items to search"),
            _ => return left.ty,
        };
        // mpy-cross is built without the names of these methods.
        let text = format!("binary op {} not implemented", if self.cross { "" } else { method });
        self.fail(operator_after(left), text, message.to_owned());
        left.ty
    }

    fn mismatch(&mut self, op: BinaryOp, left: Slot, right: Slot) {
        let is_odd = |slot: &Slot| slot.ty != Type::Object && !slot.ty.is_integer();
        let object = if left.ty == Type::Object { left } else { right };
        let mut culprit = [left, right].into_iter().find(is_odd).unwrap_or(object);
        let pair = format!("viper cannot combine {} with {}", described(left.ty), described(right.ty));
        let message = match (op, culprit.ty) {
            (BinaryOp::ExceptionMatch, _) => {
                culprit = right;
                if right.ty == Type::Object { LEAKED_TYPE } else { "this is not an exception class" }
                    .to_owned()
            }
            (_, Type::Cast) => ONLY_A_CAST.to_owned(),
            (_, Type::None) => format!("{pair}: test the value's truth, or keep `None` in a global"),
            (BinaryOp::In, _) => format!("{pair}: `in` needs Python objects on both sides"),
            _ => format!("{pair}: convert this with `int(…)`"),
        };
        let text = format!("can't do binary op between '{}' and '{}'", left.ty, right.ty);
        self.fail(culprit.range, text, message);
    }

    fn call(&mut self, args: ArgCount) {
        if args.slots() != 1 {
            self.pop_boxed(args.slots());
            self.pop_object("to call");
            return self.push_objects(1);
        }
        let (argument, callee) = (self.pop(), self.pop());
        if callee.ty != Type::Cast {
            self.make_object(argument);
            self.require_object(callee, "to call");
            return self.push_objects(1);
        }
        if matches!(argument.ty, Type::Cast | Type::Unknown) {
            self.not_implemented(argument.range, "casting", ONLY_A_CAST.to_owned());
        }
        self.types.casts.extend(self.index.map(|index| (index, callee.casts_to)));
        let immediate = argument.immediate && argument.ty != Type::Object;
        self.stack.push(Slot { ty: callee.casts_to, immediate, ..callee });
    }

    fn return_value(&mut self) {
        let (value, expected) = (self.pop(), self.types.returns);
        if self.generator {
            return self.make_object(value);
        } else if value.ty == expected || value.ty == Type::None || expected == Type::Unknown {
            return;
        }
        let got = described(value.ty);
        let message = match (expected, value.ty) {
            (_, Type::Cast) => ONLY_A_CAST.to_owned(),
            (Type::Object, ty) => format!("to return {got}, a viper function must be declared `-> {ty}`"),
            _ => format!(
                "the function returns `{expected}`, but this is {got}: convert it with `{expected}(…)`"
            ),
        };
        self.fail(value.range, format!("return expected '{expected}' but got '{}'", value.ty), message);
    }

    fn raise(&mut self, instruction: I) {
        let message = match instruction {
            I::RaiseLast => "native and viper code has no bare `raise`: name the exception",
            I::RaiseFrom => "native and viper code has no `raise … from`: leave out the `from`",
            _ => {
                let Slot { ty, range, .. } = self.stack.pop();
                self.spoiled = ty == Type::Unknown;
                if ty != Type::Object {
                    let message = match self.viper {
                        true => format!("only an exception can be raised, and this is {}", described(ty)),
                        false => LEAKED_TYPE.to_owned(),
                    };
                    self.fail(range, "must raise an object", message);
                }
                return;
            }
        };
        (instruction.stack_effect()..0).for_each(|_| _ = self.stack.pop());
        self.not_implemented(self.here(), "native raise", message.to_owned());
    }

    fn suspend(&mut self, instruction: I) {
        (instruction.stack_effect()..1).for_each(|_| _ = self.stack.pop());
        if self.viper {
            let message = "viper has no generators, `yield` or `await`: use `@micropython.native`";
            self.not_implemented(self.here(), "native yield", message.to_owned());
        }
        self.stack.push(self.slot(if self.viper { Type::Unknown } else { self.last_tested }));
    }
}
