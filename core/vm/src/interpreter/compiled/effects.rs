//! Which registers each op reads and writes, and from that which are live.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::code::Body;
use crate::code::op::{Binary, Branch, Jump, Op, Reg};
use crate::code::word::Source;
use crate::value::Value;

/// A set of the first registers. Any others are always in the frame.
pub(super) type Registers = u128;

pub(super) fn only(register: Reg) -> Registers {
    Registers::unbounded_shl(1, register)
}

pub(super) fn members(set: Registers) -> impl Iterator<Item = Reg> {
    std::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1)))
        .take_while(|&set| set != 0)
        .map(Registers::trailing_zeros)
}

pub(super) fn run(first: Reg, count: u32) -> Registers {
    let Range { start, end } = first..first.saturating_add(count);
    Registers::MAX.unbounded_shl(start) & !Registers::MAX.unbounded_shl(end)
}

fn source(source: Source) -> Registers {
    if let Source::Reg(register) = source { only(register) } else { 0 }
}

pub(super) fn jump_of(mut op: Op) -> Option<Jump> {
    match op {
        Op::Count { jump, .. } | Op::CountConst { jump, .. } | Op::Repeat { jump, .. } => Some(jump),
        _ => op.jump_mut().copied(),
    }
}

/// Whether the frame is still there after the op, so that machine code can have the interpreter run it.
pub(super) fn is_stepped(op: Op) -> bool {
    !matches!(op, Op::Return { .. } | Op::ReturnConst { .. } | Op::Yield { .. } | Op::YieldFrom { .. })
}

/// Whether the op can be compiled without having been watched.
pub(super) fn has_one_case(op: Op) -> bool {
    matches!(
        op,
        Op::Move { .. }
            | Op::Const { .. }
            | Op::Swap { .. }
            | Op::CheckBound { .. }
            | Op::LoadCell { .. }
            | Op::StoreCell { .. }
            | Op::LoadGlobal { .. }
            | Op::StoreGlobal { .. }
            | Op::Jump(_)
            | Op::JumpIfIs { .. }
            | Op::JumpIfIsConst { .. }
            | Op::Return { .. }
            | Op::ReturnConst { .. }
            | Op::Enter
            | Op::Pass
            | Op::Word { .. }
            | Op::BranchWord { .. }
    )
}

/// Where the op may go on, other than to a handler or to where a `finally` returns.
pub(super) fn successors(op: Op, position: usize) -> SmallVec<[usize; 3]> {
    let target = jump_of(op).map(|jump| position.wrapping_add_signed(jump.by as isize));
    match (op, target) {
        (Op::Return { .. } | Op::ReturnConst { .. }, _) => smallvec![],
        (Op::Raise { .. } | Op::RaiseFrom { .. } | Op::Reraise { .. }, _) => smallvec![],
        (Op::Jump(_), Some(target)) => smallvec![target],
        (Op::Repeat { .. }, Some(target)) => smallvec![target, target + 1],
        (Op::Count { .. } | Op::CountConst { .. }, Some(target)) => {
            smallvec![position + 1, target, position + 2]
        }
        (_, Some(target)) => smallvec![position + 1, target],
        (_, None) => smallvec![position + 1],
    }
}

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) reads: Registers,
    /// Those that it sets whenever it goes on.
    sets: Registers,
    pub(super) may_change: Registers,
}

pub(super) fn effect(mut op: Op) -> Effect {
    let result = op.result_mut().map_or(0, |dst| only(*dst));
    let (reads, sets) = match op {
        Op::Const { .. } | Op::LoadGlobal { .. } | Op::NewDict { .. } | Op::LoadName { .. } => (0, result),
        Op::Jump(_)
        | Op::Enter
        | Op::Pass
        | Op::ReturnConst { .. }
        | Op::DeleteGlobal { .. }
        | Op::DeleteName { .. } => (0, 0),
        Op::Move { src, .. }
        | Op::CheckBound { local: src }
        | Op::LoadCell { cell: src, .. }
        | Op::DeleteCell { cell: src }
        | Op::StoreGlobal { src, .. }
        | Op::StoreName { src, .. }
        | Op::LoadAttr { object: src, .. }
        | Op::LoadStatic { is_method: false, object: src, .. }
        | Op::LoadItemConst { object: src, .. }
        | Op::Unary { src, .. }
        | on_constant!(Binary { left: src, .. })
        | Op::JumpIf { src, .. }
        | Op::JumpIfIsConst { left: src, .. }
        | Op::BranchConst(Branch { left: src, .. })
        | Op::NewIterator { src, .. }
        | Op::Return { src, .. }
        | Op::Yield { src, .. }
        | Op::Raise { src }
        | Op::ImportFrom { module: src, .. }
        | Op::ToWord { src, .. }
        | Op::ToObject { src, .. } => (only(src), result),
        Op::StoreCell { cell: a, src: b }
        | Op::StoreAttr { object: a, src: b, .. }
        | Op::LoadItem { object: a, index: b, .. }
        | on_register!(Binary { left: a, right: b, .. })
        | Op::JumpIfIs { left: a, right: b, .. }
        | Op::Branch(Branch { left: a, right: b, .. }) => (only(a) | only(b), result),
        Op::StoreItem { object: a, index: b, src: c } | Op::Insert { into: a, item: b, value: c, .. } => {
            (only(a) | only(b) | only(c), 0)
        }
        Op::Swap { a, b } => (only(a) | only(b), only(a) | only(b)),
        Op::Word { left, right, .. }
        | Op::BranchWord { left, right, .. }
        | Op::LoadWord { base: left, index: right, .. } => (only(left) | source(right), result),
        Op::StoreWord { base, index, src, .. } => (only(base) | source(index) | only(src), 0),
        Op::LoadMethod { dst, object, .. } | Op::LoadStatic { dst, object, .. } => {
            (only(object), run(dst, 2))
        }
        Op::LoadSuperMethod { dst, .. } => (run(dst, 3), run(dst, 2)),
        Op::NewSlice { is_index, first, count, .. } => {
            (run(first - u32::from(is_index), count + u32::from(is_index)), result)
        }
        Op::NewTuple { first, count, .. }
        | Op::NewList { first, count, .. }
        | Op::NewSet { first, count, .. } => (run(first, count), result),
        Op::NewFunction { has_defaults, cells, first, .. } => {
            (run(first, 2 * u32::from(has_defaults) + u32::from(cells.unwrap_or(0))), result)
        }
        Op::Call { callee, count, .. } => (run(callee, count + 1), result),
        Op::CallMethod { callee, count, .. } => (run(callee, count + 2), result),
        Op::CallAny { is_method, spreads, count, callee, .. } => {
            (run(callee, count.slots() as u32 + 1 + u32::from(is_method) + u32::from(spreads)), result)
        }
        Op::StartLoop { iterator, src } => (only(src), run(iterator, 4)),
        Op::Unpack { src, first, count } => (only(src), run(first, count)),
        Op::UnpackStarred { before, after, src, first } => {
            (only(src), run(first, u32::from(before) + 1 + u32::from(after)))
        }
        Op::UnpackInto { src, targets: [a, b, c], .. } => (only(src), only(a) | only(b) | only(c)),
        Op::EnterWith { first } => (only(first), run(first, 3)),
        Op::ExitWith { first } => (run(first, 3), only(first)),
        Op::Import { first, .. } => (run(first, 2), only(first)),

        Op::ForNext { dst, iterator, .. } | Op::Repeat { dst, iterator, .. } => {
            return Effect { reads: run(iterator, 4), sets: 0, may_change: run(iterator, 4) | only(dst) };
        }
        Op::Count { counter, variable, .. } | Op::CountConst { counter, variable, .. } => {
            let limit = if let Op::Count { limit, .. } = op { only(limit) } else { 0 };
            return Effect {
                reads: only(counter) | limit,
                sets: 0,
                may_change: only(counter) | only(variable),
            };
        }
        _ => return Effect { reads: Registers::MAX, sets: 0, may_change: Registers::MAX },
    };
    Effect { reads, sets, may_change: sets }
}

/// The `count` registers that most ops read.
pub(super) fn busiest(body: &Body, count: usize) -> Registers {
    let mut reads = [0; Registers::BITS as usize];
    body.ops
        .iter()
        .flat_map(|op| members(effect(op.get()).reads))
        .for_each(|register| reads[register as usize] += 1);
    let mut registers = Vec::from_iter(members(run(0, body.register_count)));
    registers.sort_by_key(|&register| std::cmp::Reverse(reads[register as usize]));
    registers.into_iter().take(count).fold(0, |set, register| set | only(register))
}

/// The registers that only one op changes, to a constant, before any path divides. Gives that op too.
pub(super) fn constants(body: &Body) -> FxHashMap<Reg, (usize, Value)> {
    let ops = (0..body.ops.len()).map(|position| body.slot(position).get());
    let (_, repeated) = ops.clone().fold((0, 0), |(once, twice), op| {
        let changed = effect(op).may_change;
        (once | changed, twice | once & changed)
    });
    let ops = ops.zip(&body.places).enumerate();
    let opening = ops.take_while(|(_, (op, place))| jump_of(*op).is_none() && place.handler.is_none());
    let constants = opening.filter_map(|(position, (op, _))| match op {
        Op::Const { dst, value } if only(dst) & !repeated != 0 => Some((dst, (position, value))),
        _ => None,
    });
    constants.collect()
}

/// Those of `wanted` whose values before each op may still be read.
pub(super) fn live_before_each(body: &Body, wanted: Registers) -> Vec<Registers> {
    // A debugger shows dead locals, and its replays must keep the same garbage whichever way they run.
    if body.sites.is_some() {
        return vec![wanted; body.ops.len()];
    }
    let ops = Vec::from_iter(body.ops.iter().enumerate().map(|(position, op)| {
        let handler = body.places[position].handler.map(|handler| body.handlers[handler as usize]);
        (effect(op.get()), successors(op.get(), position), handler)
    }));
    let (mut live, mut has_changed) = (vec![0; ops.len()], true);
    while std::mem::take(&mut has_changed) {
        for (position, (effect, successors, handler)) in ops.iter().enumerate().rev() {
            let after = successors.iter().fold(0, |set, &next| set | live.get(next).unwrap_or(&0));
            let caught = handler.map_or(0, |it| live[it.op] & !only(it.reason) & !only(it.caught));
            let before = (after & !effect.sets | effect.reads | caught) & wanted;
            has_changed |= std::mem::replace(&mut live[position], before) != before;
        }
    }
    live
}
