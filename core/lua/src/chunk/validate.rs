//! Checks that a function's code is safe to run. [`super::read`] lists what that promises.

use crate::instruction::{Format, Instruction, Op, Operand, Role};
use crate::proto::{Constant, MAX_REGISTERS, Proto};

/// Looks at one function, not at its children's code.
pub fn is_valid(proto: &Proto) -> bool {
    header_is_valid(proto) && code_is_valid(proto).is_some()
}

fn header_is_valid(proto: &Proto) -> bool {
    const WITH_ARG: u8 = Proto::IS_VARARG | Proto::HAS_ARG;
    let parameters = u32::from(proto.parameter_count) + u32::from(proto.vararg & Proto::HAS_ARG);
    [0, Proto::IS_VARARG, WITH_ARG, WITH_ARG | Proto::NEEDS_ARG].contains(&proto.vararg)
        && (parameters..=MAX_REGISTERS).contains(&proto.max_stack.into())
        && [0, proto.code.len()].contains(&proto.lines.len())
        && [0, proto.upvalue_count.into()].contains(&proto.upvalue_names.len())
}

fn code_is_valid(proto: &Proto) -> Option<()> {
    let code = &proto.code;
    let mut may_land = vec![false; code.len()];
    let mut targets = Vec::new();
    // Where the values start that the previous instruction left open.
    let mut open = None;
    let mut last = None;
    let mut pc = 0;
    while let Some(&instruction) = code.get(pc) {
        let op = instruction.op()?;
        operands_exist(proto, op, instruction).then_some(())?;
        let (a, b, c) = (instruction.a(), instruction.b(), instruction.c());

        let takes_open = b == 0 && matches!(op, Op::Call | Op::TailCall | Op::Return | Op::SetList);
        match open {
            Some(first) => (takes_open && first >= a + u32::from(op != Op::Return)).then_some(())?,
            None => (!takes_open).then_some(())?,
        }
        (last != Some(Op::TailCall) || op == Op::Return).then_some(())?;
        may_land[pc] = !takes_open;
        open = matches!((op, b, c), (Op::Call, _, 0) | (Op::Vararg, 0, _) | (Op::TailCall, ..)).then_some(a);
        last = Some(op);

        pc += 1;
        match op {
            Op::Jmp | Op::ForLoop | Op::ForPrep => {
                targets.push(pc.checked_add_signed(instruction.sbx() as isize)?)
            }
            Op::LoadBool if c != 0 => targets.push(pc + 1),
            Op::SetList if c == 0 => {
                // The batch's number, small enough that no index overflows.
                (1..1 << 24).contains(&code.get(pc)?.0).then_some(())?;
                pc += 1;
            }
            Op::Closure => {
                let count = usize::from(proto.protos.get(instruction.bx() as usize)?.upvalue_count);
                code.get(pc..pc + count)?.iter().all(|&it| is_capture(proto, it)).then_some(())?;
                pc += count;
            }
            _ if op.is_test() => {
                (code.get(pc)?.op()? == Op::Jmp).then_some(())?;
                targets.push(pc + 1);
            }
            _ => {}
        }
    }
    (last == Some(Op::Return) && targets.iter().all(|&target| may_land.get(target) == Some(&true)))
        .then_some(())
}

fn is_capture(proto: &Proto, instruction: Instruction) -> bool {
    match instruction.op() {
        Some(Op::Move) => instruction.b() < proto.max_stack.into(),
        Some(Op::GetUpval) => instruction.b() < proto.upvalue_count.into(),
        _ => false,
    }
}

fn operands_exist(proto: &Proto, op: Op, instruction: Instruction) -> bool {
    let (a, b, c) = (instruction.a(), instruction.b(), instruction.c());
    let registers = u32::from(proto.max_stack);
    let exists = |role, field| match (role, Operand::decode(field)) {
        (Role::Value, Operand::Constant(index)) => usize::from(index) < proto.constants.len(),
        (Role::Value | Role::Register, _) => field < registers,
        (Role::Unused | Role::Plain, _) => true,
    };
    let (format, b_role, c_role) = op.shape();
    let constant = proto.constants.get(instruction.bx() as usize);
    // How many registers it uses from A on, and what else must hold.
    let (span, holds) = match op {
        Op::LoadK => (1, constant.is_some()),
        Op::GetGlobal | Op::SetGlobal => (1, matches!(constant, Some(Constant::String(_)))),
        Op::GetUpval | Op::SetUpval => (1, b < proto.upvalue_count.into()),
        Op::LoadNil => (1, a <= b),
        Op::Concat => (1, b < c),
        Op::Eq | Op::Lt | Op::Le => (1, a <= 1),
        Op::Test | Op::TestSet => (1, c <= 1),
        Op::Method => (2, true),
        Op::Call => (b.max(c.saturating_sub(1)).max(1), true),
        Op::TailCall => (b.max(1), true),
        Op::Return => (b.saturating_sub(1).max(1), true),
        Op::Vararg => (b.saturating_sub(1).max(1), proto.vararg & !Proto::HAS_ARG == Proto::IS_VARARG),
        Op::ForLoop | Op::ForPrep => (4, true),
        // The call is made in the three registers after the loop's own.
        Op::TForLoop => (3 + c.max(3), c > 0),
        Op::SetList => (b + 1, true),
        _ => (1, true),
    };
    holds && a + span <= registers && (format != Format::Abc || exists(b_role, b) && exists(c_role, c))
}
