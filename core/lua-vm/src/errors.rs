//! Errors' texts: where something failed, and what the program calls the value or the function at fault.

use ferrule_lua::chunk::display_name;
use ferrule_lua::instruction::{Format, Role};
use ferrule_lua::{Op, Operand};

use crate::heap::Code;
use crate::stack::Frame;
use crate::value::Value;
use crate::vm::{Unwind, Vm};

/// The kind of a variable, as `local`, and its name.
pub(crate) type Name = (&'static str, String);

/// One level of the stack, as `debug.getinfo` counts them.
#[derive(Clone, Copy)]
pub(crate) enum Level {
    /// An index into the frames.
    Frame(usize),
    TailCall,
}

/// From the innermost outwards.
pub(crate) fn levels(frames: &[Frame]) -> impl Iterator<Item = Level> {
    frames.iter().enumerate().skip(1).rev().flat_map(|(index, frame)| {
        std::iter::once(Level::Frame(index))
            .chain(std::iter::repeat_n(Level::TailCall, frame.tail_calls as usize))
    })
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Code {
    pub(crate) fn short_source(&self) -> Vec<u8> {
        display_name(self.source.bytes(), 60)
    }

    /// The local that is in a register at an instruction.
    pub(crate) fn local_name(&self, register: usize, pc: usize) -> Option<&[u8]> {
        let mut live =
            self.proto.locals.iter().filter(|local| (local.start_pc..local.end_pc).contains(&(pc as u32)));
        live.nth(register).map(|local| &*local.name)
    }

    /// The last instruction before `pc` that sets a register, on the way that takes every jump forward.
    fn last_setter(&self, register: u32, pc: usize) -> Option<usize> {
        let (mut setter, mut resume_at) = (None, 0);
        for (index, instruction) in self.instructions().take_while(|&(index, _)| index < pc) {
            let (op, a) = (instruction.op()?, instruction.a());
            if index < resume_at {
                continue;
            }
            let sets = match op {
                Op::LoadNil => (a..=instruction.b()).contains(&register),
                Op::Method => register == a || register == a + 1,
                Op::TForLoop => register >= a + 2,
                Op::Call | Op::TailCall => register >= a,
                Op::SetGlobal | Op::SetUpval | Op::SetTable | Op::Jmp | Op::Eq | Op::Lt | Op::Le => false,
                Op::Return | Op::SetList | Op::Close => false,
                _ => register == a,
            };
            setter = if sets { Some(index) } else { setter };
            if op.shape().0 == Format::Asbx {
                resume_at = Some(index.strict_add_signed(1 + instruction.sbx() as isize))
                    .filter(|&to| to <= pc)
                    .unwrap_or(0);
            }
        }
        setter
    }

    fn register_name(&self, register: u32, pc: usize) -> Option<Name> {
        if let Some(name) = self.local_name(register as usize, pc) {
            return Some(("local", text(name)));
        }
        let setter = self.proto.code[self.last_setter(register, pc)?];
        let constant =
            |index: usize| self.constants[index].string().map_or("?".into(), |name| text(name.bytes()));
        let key = || match Operand::decode(setter.c()) {
            Operand::Constant(index) => constant(index.into()),
            Operand::Register(_) => "?".into(),
        };
        match setter.op()? {
            Op::GetGlobal => Some(("global", constant(setter.bx() as usize))),
            Op::Move if setter.b() < setter.a() => self.register_name(setter.b(), pc),
            Op::GetTable => Some(("field", key())),
            Op::Method => Some(("method", key())),
            Op::GetUpval => Some((
                "upvalue",
                self.proto.upvalue_names.get(setter.b() as usize).map_or("?".into(), |name| text(name)),
            )),
            _ => None,
        }
    }
}

impl Frame {
    /// `None` for a native function. Stripped code is on line 0.
    pub(crate) fn line(&self) -> Option<u32> {
        self.position().map(|(closure, pc)| closure.code.proto.lines.get(pc).copied().unwrap_or(0))
    }

    /// As `main.lua:3: `.
    pub(crate) fn place(&self) -> Option<Vec<u8>> {
        Some([self.closure()?.code.short_source(), format!(":{}: ", self.line()?).into_bytes()].concat())
    }
}

/// What its caller calls the function of a frame.
pub(crate) fn function_name(frames: &[Frame], index: usize) -> Option<Name> {
    let (caller, pc) = frames[index - 1].position().filter(|_| frames[index].tail_calls == 0)?;
    let call = caller.code.proto.code[pc];
    matches!(call.op()?, Op::Call | Op::TailCall | Op::TForLoop)
        .then(|| caller.code.register_name(call.a(), pc))?
}

impl Vm {
    pub(crate) fn raise(&mut self, error: Value) -> Unwind {
        self.error = error;
        Unwind::Error
    }

    fn raise_at(&mut self, frame: Option<Frame>, message: &[u8]) -> Unwind {
        let error =
            self.string([&frame.and_then(|frame| frame.place()).unwrap_or_default(), message].concat());
        self.raise(error)
    }

    /// With the place of the function at a level before it; 0 is the running one.
    #[cold]
    pub(crate) fn error_at(&mut self, level: usize, message: &[u8]) -> Unwind {
        let frames = self.stack.frames();
        let frame = match levels(frames).nth(level) {
            Some(Level::Frame(index)) => Some(frames[index]).filter(|frame| frame.line() != Some(0)),
            _ => None,
        };
        self.raise_at(frame, message)
    }

    /// A native function's error, which names the place that it was called from.
    #[cold]
    pub(crate) fn error(&mut self, message: impl AsRef<[u8]>) -> Unwind {
        self.error_at(1, message.as_ref())
    }

    /// An error of the language itself, which names a place only in a Lua function.
    #[cold]
    pub(crate) fn runtime_error(&mut self, message: &str) -> Unwind {
        self.raise_at(Some(*self.stack.current()), message.as_bytes())
    }

    fn type_error(&mut self, action: &str, value: Value, register: Option<usize>) -> Unwind {
        let position = self.stack.current().position().zip(register);
        let name = position.and_then(|((closure, pc), register)| {
            (register < closure.code.registers).then(|| closure.code.register_name(register as u32, pc))?
        });
        self.runtime_error(&match (name, value.type_name()) {
            (Some((kind, name)), type_name) => {
                format!("attempt to {action} {kind} '{name}' (a {type_name} value)")
            }
            (None, type_name) => format!("attempt to {action} a {type_name} value"),
        })
    }

    /// The value is named if it is an operand of the current instruction.
    #[cold]
    pub(crate) fn operand_error(&mut self, action: &str, value: Value) -> Unwind {
        let register = self.stack.current().position().and_then(|(closure, pc)| {
            let instruction = closure.code.proto.code[pc];
            let fields = match (instruction.op()?, instruction.op()?.shape()) {
                (Op::SetTable, _) => [instruction.a(); 2],
                (Op::GetTable | Op::Method, _) | (_, (Format::Abc, Role::Register, _)) => {
                    [instruction.b(); 2]
                }
                (_, (Format::Abc, Role::Value, _)) => [instruction.b(), instruction.c()],
                _ => return None,
            };
            let registers = self.stack.own_values();
            fields
                .into_iter()
                .map(|field| field as usize)
                .find(|&field| field < 256 && registers.get(field) == Some(&value))
        });
        self.type_error(action, value, register)
    }

    #[cold]
    pub(crate) fn slot_error(&mut self, action: &str, slot: usize) -> Unwind {
        let register = slot.checked_sub(self.stack.index_of(self.stack.current().base));
        self.type_error(action, self.stack.values()[slot], register)
    }

    #[cold]
    pub(crate) fn call_error(&mut self, value: Value, slot: usize) -> Unwind {
        let op = self.stack.current().position().and_then(|(closure, pc)| closure.code.proto.code[pc].op());
        if op == Some(Op::TForLoop) {
            self.type_error("call", value, None)
        } else {
            self.slot_error("call", slot)
        }
    }

    /// `position` counts from 1.
    #[cold]
    pub(crate) fn argument_error(&mut self, position: usize, problem: &str) -> Unwind {
        let frames = self.stack.frames();
        let name = (frames.len() > 1).then(|| function_name(frames, frames.len() - 1)).flatten();
        let (kind, name) = name.unwrap_or(("", "?".into()));
        self.error(match position - usize::from(kind == "method") {
            0 => format!("calling '{name}' on bad self ({problem})"),
            position => format!("bad argument #{position} to '{name}' ({problem})"),
        })
    }

    #[cold]
    pub(crate) fn expected(&mut self, position: usize, wanted: &str) -> Unwind {
        let got = self.args().get(position - 1).map_or("no value", |value| value.type_name());
        self.argument_error(position, &format!("{wanted} expected, got {got}"))
    }
}
