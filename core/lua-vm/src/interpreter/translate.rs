//! Turns instructions into ops: decodes their operands, and picks for each the function that fits them.

use std::cell::Cell;

use ferrule_lua::instruction::{Role, decode_size, encode_size};
use ferrule_lua::{Constant, Instruction, Op as Operation, Operand as Field, Proto};

use super::cursor::{Handler, Op};
use super::hooks;
use super::ops::*;
use crate::heap::{Code, Gc, Str};
use crate::stack::ALL;
use crate::table::filter_bit;
use crate::value::Value;
use crate::vm::Vm;

/// A call is counted as this many instructions at most, since it seldom runs all of a long function.
const MAX_CALL_COST: usize = 40;
/// At most so many ops run in a row without a call, a return, a jump back or a [`Toll`].
const BLOCK: usize = 256;

impl Vm {
    /// The prototype must come from the compiler or from `chunk::read`.
    pub(crate) fn translate(&mut self, mut proto: Proto, parent_source: Option<Gc<Str>>) -> Gc<Code> {
        let source = parent_source.filter(|source| source.bytes() == &*proto.source);
        let source = source.unwrap_or_else(|| self.heap.string(&proto.source));
        let children = std::mem::take(&mut proto.protos).into_iter();
        let children: Box<[_]> = children.map(|child| self.translate(child, Some(source))).collect();
        let constants = Box::from_iter(proto.constants.iter().map(|constant| match constant {
            Constant::Nil => Value::NIL,
            Constant::Boolean(truth) => (*truth).into(),
            Constant::Number(number) => Value::foreign_number(*number),
            Constant::String(bytes) => self.string(bytes),
        }));
        let mut ops = Box::from_iter(proto.code.iter().map(|_| blank()));
        for index in starts(&proto, &children) {
            ops[index] = decode(&proto, &constants, index);
            for at in index + 1..index + width(&proto, &children, index) {
                (ops[at].b, ops[at].c) =
                    (proto.code[at].b() as u8, (proto.code[at].op() == Some(Operation::Move)).into());
            }
        }
        let code = self.heap.code(Code {
            ops,
            registers: proto.max_stack.into(),
            parameters: proto.parameter_count.into(),
            cost: 2 + proto.code.len().min(MAX_CALL_COST) as i32,
            is_vararg: proto.vararg != 0,
            constants,
            children,
            source,
            proto: Box::new(proto),
        });
        choose_handlers(&code, self.has_hooks);
        code
    }
}

/// How many words an instruction takes.
fn width(proto: &Proto, children: &[Gc<Code>], index: usize) -> usize {
    let instruction = proto.code[index];
    match instruction.op() {
        Some(Operation::Closure) => 1 + usize::from(children[instruction.bx() as usize].proto.upvalue_count),
        Some(Operation::SetList) if instruction.c() == 0 => 2,
        _ => 1,
    }
}

fn starts<'a>(proto: &'a Proto, children: &'a [Gc<Code>]) -> impl Iterator<Item = usize> + 'a {
    std::iter::successors(Some(0), |&index| {
        Some(index + width(proto, children, index)).filter(|&next| next < proto.code.len())
    })
}

impl Code {
    /// The instructions with their indexes, without the words that belong to the one before.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = (usize, Instruction)> {
        starts(&self.proto, &self.children).map(|index| (index, self.proto.code[index]))
    }
}

fn blank() -> Op {
    let run: Handler = |_, _, _, _| unreachable!("control never reaches a word that is no instruction");
    Op {
        run: Cell::new(run),
        constant_b: Value::NIL,
        constant_c: Value::NIL,
        word: Cell::new(0),
        a: 0,
        b: 0,
        c: 0,
        bit: 0,
    }
}

fn decode(proto: &Proto, constants: &[Value], index: usize) -> Op {
    let instruction = proto.code[index];
    let operation = instruction.op().expect("the code is valid");
    let (b, c) = (instruction.b(), instruction.c());
    let constant = |role, field| match (role, Field::decode(field)) {
        (Role::Value, Field::Constant(index)) => {
            constants.get(usize::from(index)).copied().unwrap_or_default()
        }
        _ => Value::NIL,
    };
    let (_, b_role, c_role) = operation.shape();
    let mut op = Op { a: instruction.a() as u8, b: b as u8, c: c as u8, ..blank() };
    (op.constant_b, op.constant_c) = (constant(b_role, b), constant(c_role, c));
    let distance = |ops: i32| (ops * size_of::<Op>() as i32) as u32;
    // No constructor has more items or fields than its function has instructions.
    let size = |field| decode_size(field).min(2 * proto.code.len() as u64) as u32;
    let mut word = 0;
    match operation {
        Operation::LoadK | Operation::SetGlobal => op.constant_b = constants[instruction.bx() as usize],
        Operation::GetGlobal => op.constant_c = constants[instruction.bx() as usize],
        Operation::LoadBool => op.constant_b = (b != 0).into(),
        Operation::NewTable => (word, op.c) = (size(b), encode_size(size(c)) as u8),
        Operation::Jmp | Operation::ForLoop | Operation::ForPrep => {
            (word, op.b) =
                (distance(1 + instruction.sbx()), instruction.sbx().unsigned_abs().clamp(1, 255) as u8);
        }
        // A jump back is left to the `Jmp` itself, which pays for it.
        Operation::Eq | Operation::Lt | Operation::Le | Operation::Test | Operation::TestSet => {
            word = distance(Some(proto.code[index + 1].sbx()).filter(|&by| by >= 0).map_or(1, |by| 2 + by));
        }
        Operation::Call if c > 0 => word = c - 1,
        Operation::Call | Operation::TailCall => word = ALL.into(),
        Operation::SetList => (word, op.c) = if c == 0 { (proto.code[index + 1].0, 1) } else { (c, 0) },
        Operation::Closure => word = instruction.bx(),
        _ => {}
    }
    let key = match operation {
        Operation::GetGlobal | Operation::GetTable | Operation::Method => op.constant_c.string(),
        Operation::SetGlobal | Operation::SetTable => op.constant_b.string(),
        _ => None,
    };
    if let Some(key) = key {
        (word, op.bit) = (key.hash(), filter_bit(key.hash()).ilog2() as u8);
    }
    Op { word: Cell::new(word), ..op }
}

/// Receives the type of an op.
trait Visitor {
    /// One that is worth joining with its neighbours. The next op in the common case is `ahead` of it.
    fn common<S: Step>(self, ahead: isize) -> Handler;

    /// One that is worth joining with the op before it.
    fn last<S: Step>(self) -> Handler;

    fn rare<S: Step>(self) -> Handler;
}

#[derive(Clone, Copy)]
struct Site<'a> {
    code: &'a Code,
    index: usize,
}

struct Alone;
struct Tolled;
struct First<'a>(Site<'a>);
struct After<S>(std::marker::PhantomData<S>);

impl Visitor for Alone {
    fn common<S: Step>(self, _: isize) -> Handler {
        S::run::<Any>
    }

    fn last<S: Step>(self) -> Handler {
        S::run::<Any>
    }

    fn rare<S: Step>(self) -> Handler {
        S::run::<Any>
    }
}

impl Visitor for Tolled {
    fn common<S: Step>(self, _: isize) -> Handler {
        self.rare::<S>()
    }

    fn last<S: Step>(self) -> Handler {
        self.rare::<S>()
    }

    fn rare<S: Step>(self) -> Handler {
        Toll::run::<S>
    }
}

impl Visitor for First<'_> {
    fn common<S: Step>(self, ahead: isize) -> Handler {
        let next = Site { index: self.0.index.strict_add_signed(ahead), ..self.0 };
        if next.leaves_block() { S::run::<Any> } else { next.visit(After::<S>(std::marker::PhantomData)) }
    }

    fn last<S: Step>(self) -> Handler {
        S::run::<Any>
    }

    fn rare<S: Step>(self) -> Handler {
        S::run::<Any>
    }
}

impl<Before: Step> Visitor for After<Before> {
    fn common<S: Step>(self, _: isize) -> Handler {
        Before::run::<S>
    }

    fn last<S: Step>(self) -> Handler {
        Before::run::<S>
    }

    fn rare<S: Step>(self) -> Handler {
        Before::run::<Any>
    }
}

impl Site<'_> {
    /// Whether the op may lead into a later block.
    fn leaves_block(self) -> bool {
        let Code { proto, children, .. } = self.code;
        let after = |index: usize| match proto.code[index].op() {
            Some(Operation::Jmp | Operation::ForLoop | Operation::ForPrep) => {
                index + 1 + proto.code[index].sbx().max(0) as usize
            }
            Some(Operation::LoadBool) => index + 2,
            _ => index + width(proto, children, index),
        };
        let is_test = || proto.code[self.index].op().is_some_and(Operation::is_test);
        proto.code.len() > BLOCK && after(self.index + usize::from(is_test())) / BLOCK > self.index / BLOCK
    }

    fn visit(self, v: impl Visitor) -> Handler {
        let (instruction, op) = (self.code.proto.code[self.index], &self.code.ops[self.index]);
        let is_constant = |field| matches!(Field::decode(field), Field::Constant(_));
        let (kb, kc) = (is_constant(instruction.b()), is_constant(instruction.c()));
        let jump = 1 + instruction.sbx() as isize;
        macro_rules! by_flag {
            ($flag:expr, $type:ident, $body:expr) => {
                if $flag {
                    type $type = Yes;
                    $body
                } else {
                    type $type = No;
                    $body
                }
            };
        }
        macro_rules! by_operands {
            ($how:ident $(($ahead:literal))?, $step:ident $(<$($first:ty),*>)?) => {
                match (kb, kc) {
                    (false, false) => v.$how::<$step<$($($first,)*)? Rb, Rc>>($($ahead)?),
                    (false, true) => v.$how::<$step<$($($first,)*)? Rb, Kc>>($($ahead)?),
                    (true, false) => v.rare::<$step<$($($first,)*)? Kb, Rc>>(),
                    (true, true) => v.rare::<$step<$($($first,)*)? Kb, Kc>>(),
                }
            };
        }
        match instruction.op().expect("the code is valid") {
            Operation::Move => v.common::<Load<Rb>>(1),
            Operation::LoadBool if instruction.c() != 0 => v.rare::<LoadAndSkip>(),
            Operation::LoadNil if op.a != op.b => v.rare::<LoadNils>(),
            Operation::LoadK | Operation::LoadBool | Operation::LoadNil => v.common::<Load<Kb>>(1),
            Operation::GetUpval => v.common::<GetUpvalue>(1),
            Operation::SetUpval => v.rare::<SetUpvalue>(),
            Operation::GetGlobal => v.common::<GetGlobal>(1),
            Operation::SetGlobal => v.rare::<SetGlobal>(),
            Operation::GetTable if op.constant_c.is::<Str>() => v.common::<GetField>(1),
            Operation::GetTable if kc => v.common::<GetIndex<Kc>>(1),
            Operation::GetTable => v.common::<GetIndex<Rc>>(1),
            Operation::SetTable if op.constant_b.is::<Str>() && kc => v.rare::<SetField<Kc>>(),
            Operation::SetTable if op.constant_b.is::<Str>() => v.common::<SetField<Rc>>(1),
            Operation::SetTable if !kb && !kc => v.common::<SetIndex<Rb, Rc>>(1),
            Operation::SetTable => by_operands!(rare, SetIndex),
            Operation::NewTable => v.rare::<NewTable>(),
            Operation::Method if op.constant_c.is::<Str>() => v.rare::<GetMethod>(),
            Operation::Method if kc => v.rare::<MethodByValue<Kc>>(),
            Operation::Method => v.rare::<MethodByValue<Rc>>(),
            Operation::Add => by_operands!(common(1), Compute<Add>),
            Operation::Sub => by_operands!(common(1), Compute<Sub>),
            Operation::Mul => by_operands!(common(1), Compute<Mul>),
            Operation::Div => by_operands!(rare, Compute<Div>),
            Operation::Mod => by_operands!(rare, Compute<Mod>),
            Operation::Pow => by_operands!(rare, Compute<Pow>),
            Operation::Unm => v.rare::<Compute<Unm, Rb, Rb>>(),
            Operation::Not => v.rare::<Not>(),
            Operation::Len => v.common::<Length>(1),
            Operation::Concat => v.rare::<Concat>(),
            Operation::Jmp if jump > 0 => v.rare::<Jump>(),
            Operation::Jmp => v.common::<JumpBack>(jump),
            Operation::Eq => by_flag!(
                op.a != 0,
                J,
                match op.constant_c.number() {
                    Some(0.0) if !kb => v.rare::<IsZero<J>>(),
                    number if !kb && kc && !number.is_some_and(f64::is_nan) => v.last::<Is<J>>(),
                    _ => by_operands!(rare, Equal<J>),
                }
            ),
            Operation::Lt if op.a == 0 => by_operands!(last, Less<No, No>),
            Operation::Le if op.a == 0 => by_operands!(last, Less<No, Yes>),
            Operation::Lt => by_operands!(rare, Less<Yes, No>),
            Operation::Le => by_operands!(rare, Less<Yes, Yes>),
            Operation::Test => by_flag!(op.c != 0, J, v.last::<Test<J>>()),
            Operation::TestSet => by_flag!(op.c != 0, J, v.rare::<TestSet<J>>()),
            Operation::Call if op.b == 0 => v.rare::<Call<Yes>>(),
            Operation::Call => v.last::<Call<No>>(),
            Operation::TailCall => v.rare::<TailCall>(),
            Operation::Return => match (op.b, self.code.children.is_empty()) {
                (1, true) => v.rare::<ReturnFew<No, No>>(),
                (1, false) => v.rare::<ReturnFew<Yes, No>>(),
                (2, true) => v.last::<ReturnFew<No, Yes>>(),
                (2, false) => v.rare::<ReturnFew<Yes, Yes>>(),
                _ => v.rare::<Return>(),
            },
            Operation::ForLoop => v.last::<ForLoop>(),
            Operation::ForPrep => v.rare::<ForPrep>(),
            Operation::TForLoop => v.rare::<ForEach>(),
            Operation::SetList => v.rare::<SetList>(),
            Operation::Close => v.rare::<Close>(),
            Operation::Closure => v.rare::<MakeClosure>(),
            Operation::Vararg => v.rare::<Vararg>(),
        }
    }
}

/// The function that does one instruction and no more.
pub(super) fn single_handler(code: &Code, index: usize) -> Handler {
    Site { code, index }.visit(Alone)
}

/// Each op keeps a function of its own, so a jump may land between two that are joined.
pub(super) fn choose_handlers(code: &Code, has_hooks: bool) {
    for (index, _) in code.instructions() {
        let site = Site { code, index };
        code.ops[index].run.set(if has_hooks {
            hooks::hooked
        } else if site.leaves_block() {
            site.visit(Tolled)
        } else {
            site.visit(First(site))
        });
    }
}
