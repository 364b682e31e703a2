//! A compiled function and those inside it, as text.

use std::fmt::{self, Display, Formatter};

use crate::instruction::{Format, Instruction, Op, Operand, Role};
use crate::number;
use crate::proto::{Constant, Proto};

/// Of the compiler's output or a validated chunk. Places in the code and operands are numbered as `luac -l` does it.
pub struct Listing(pub Proto);

impl Display for Listing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        function(&self.0, f)
    }
}

fn function(proto: &Proto, f: &mut Formatter<'_>) -> fmt::Result {
    let name = crate::chunk::display_name(&proto.source, 80);
    match proto.line_defined {
        0 => writeln!(f, "main chunk of {}", String::from_utf8_lossy(&name).escape_debug())?,
        first => writeln!(f, "\nfunction at lines {first} to {}", proto.last_line_defined)?,
    }
    let dots = if proto.vararg & Proto::IS_VARARG == 0 { "" } else { " and ..." };
    writeln!(f, "  parameters: {}{dots}", proto.parameter_count)?;
    writeln!(f, "  stack: {} registers", proto.max_stack)?;
    writeln!(f, "  code: {} bytes", proto.code.len() * 4)?;
    let mut live = Vec::new();
    for local in &proto.locals {
        while live.pop_if(|end| *end <= local.start_pc).is_some() {}
        let (name, first) = (local.name.escape_ascii(), local.start_pc + 1);
        writeln!(f, "  local {name}: register {}, from {first} to {}", live.len(), local.end_pc)?;
        live.push(local.end_pc);
    }
    for (index, name) in proto.upvalue_names.iter().enumerate() {
        writeln!(f, "  upvalue {}: index {index}", name.escape_ascii())?;
    }
    let mut is_batch = false;
    for (pc, &instruction) in proto.code.iter().enumerate() {
        let line = proto.lines.get(pc).map_or("-".to_owned(), u32::to_string);
        let op = instruction.op().filter(|_| !is_batch);
        let text = op
            .map_or_else(|| format!("(batch {})", instruction.0), |op| describe(proto, pc, op, instruction));
        writeln!(f, "  {:>5}  {:<7} {}", pc + 1, format!("[{line}]"), text.trim_end())?;
        is_batch = op == Some(Op::SetList) && instruction.c() == 0;
    }
    proto.protos.iter().try_for_each(|inner| function(inner, f))
}

fn describe(proto: &Proto, pc: usize, op: Op, instruction: Instruction) -> String {
    let (format, b_role, c_role) = op.shape();
    let mut operands = Vec::from_iter((op != Op::Jmp).then_some(i64::from(instruction.a())));
    let mut notes = Vec::new();
    let mut constant = |index: u32| {
        notes.extend(proto.constants.get(index as usize).map(literal));
        -1 - i64::from(index)
    };
    match format {
        Format::Abc => {
            for (role, field) in [(b_role, instruction.b()), (c_role, instruction.c())] {
                operands.extend(match (role, Operand::decode(field)) {
                    (Role::Unused, _) => None,
                    (Role::Value, Operand::Constant(index)) => Some(constant(index.into())),
                    _ => Some(field.into()),
                });
            }
        }
        Format::Abx if b_role == Role::Value => operands.push(constant(instruction.bx())),
        Format::Abx => operands.push(instruction.bx().into()),
        Format::Asbx => {
            operands.push(instruction.sbx().into());
            notes.push(format!("to {}", pc as i64 + 2 + i64::from(instruction.sbx())));
        }
    }
    notes.extend(match op {
        Op::GetUpval | Op::SetUpval => {
            proto.upvalue_names.get(instruction.b() as usize).map(|it| it.escape_ascii().to_string())
        }
        Op::Closure => proto
            .protos
            .get(instruction.bx() as usize)
            .map(|it| format!("function at line {}", it.line_defined)),
        _ => None,
    });
    let operands = operands.iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
    format!(
        "{:<10} {operands:<12}{}{}",
        op.name(),
        if notes.is_empty() { "" } else { " ; " },
        notes.join(" ")
    )
}

fn literal(constant: &Constant) -> String {
    /// Many instructions can name one long string.
    const SHOWN_BYTES: usize = 60;
    match constant {
        Constant::Nil => "nil".to_owned(),
        Constant::Boolean(value) => value.to_string(),
        Constant::Number(value) => number::to_string(*value),
        Constant::String(bytes) if bytes.len() > SHOWN_BYTES => {
            format!("\"{}\"…", bytes[..SHOWN_BYTES].escape_ascii())
        }
        Constant::String(bytes) => format!("\"{}\"", bytes.escape_ascii()),
    }
}
