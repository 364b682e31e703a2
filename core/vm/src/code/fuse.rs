//! Gives the ends of loops their shortcuts. Each fused op still does only its first part when the
//! shortcut does not apply, and the ops that it covers stay in place.

use ferrule_compiler::bytecode::BinaryOp;

use super::Place;
use super::op::{Binary, Branch, Jump, Op, Reg};
use crate::value::Value;

pub(super) fn loops(ops: &mut [Op], places: &[Place]) {
    for at in 0..ops.len() {
        ops[at] = fused(ops, places, at).unwrap_or(ops[at]);
    }
}

/// For an op whose shortcut covers the next one: what has just the same effect, and does not.
pub(super) fn first_part(op: Op) -> Option<Op> {
    match op {
        Op::Count { step, counter, variable, .. } | Op::CountConst { step, counter, variable, .. }
            if variable == counter =>
        {
            let right = Value::small(step.into());
            Some(Op::AddConst(Binary { dst: counter, left: counter, right, op: BinaryOp::InplaceAdd }))
        }
        _ => None,
    }
}

fn fused(ops: &[Op], places: &[Place], at: usize) -> Option<Op> {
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
                // A move that begins a line is a statement, which a debugger must be able to stop at.
                let first = (at + 1).wrapping_add_signed(jump.by as isize);
                let is_in_heading = || first > 0 && places[first - 1].line == places[first].line;
                match target(at + 1, jump) {
                    Some(Op::Move { dst, src }) if src == counter && jump.by < 0 && is_in_heading() => {
                        (dst, Jump { by: jump.by + 2, ..jump })
                    }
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
