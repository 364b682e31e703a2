//! Gives the ends of loops their shortcuts. Each fused op still does only its first part when the
//! shortcut does not apply, and the ops that it covers stay in place.

use ferrule_compiler::bytecode::BinaryOp;

use super::op::{Binary, Branch, Jump, Op, Reg};

pub(super) fn loops(ops: &mut [Op]) {
    for at in 0..ops.len() {
        ops[at] = fused(ops, at).unwrap_or(ops[at]);
    }
}

fn fused(ops: &[Op], at: usize) -> Option<Op> {
    let target = |from: usize, jump: Jump| ops.get(from.checked_add_signed(jump.by as isize)?).copied();
    match ops[at] {
        Op::Jump(jump) => match target(at, jump)? {
            Op::ForNext { dst, iterator, .. } => Some(Op::Repeat { dst, iterator, jump }),
            _ => None,
        },
        Op::AddConst(Binary { dst: counter, left, right, op: BinaryOp::InplaceAdd }) if left == counter => {
            let step = right.as_small()?.try_into().ok()?;
            // From this op, past the move that a `for` over a range begins with.
            let into_body = |jump: Jump| -> (Reg, Jump) {
                match target(at + 1, jump) {
                    Some(Op::Move { dst, src }) if src == counter => (dst, Jump { by: jump.by + 2, ..jump }),
                    _ => (counter, Jump { by: jump.by + 1, ..jump }),
                }
            };
            match *ops.get(at + 1)? {
                Op::Branch(Branch { left, right: limit, jump, orders, .. })
                    if left == counter && limit != counter =>
                {
                    let (variable, jump) = into_body(jump);
                    Some(Op::Count { orders, step, counter, variable, limit, jump })
                }
                Op::BranchConst(Branch { left, right: limit, jump, orders, .. }) if left == counter => {
                    let (variable, jump) = into_body(jump);
                    Some(Op::CountConst { orders, step, counter, variable, limit, jump })
                }
                _ => None,
            }
        }
        _ => None,
    }
}
