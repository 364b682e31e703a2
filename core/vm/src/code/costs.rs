//! What a function's instructions cost the budget. Machine code is estimated from the cycles that a Pico needs.

use ferrule_compiler::bytecode::{BinaryOp, Decoded, Instruction as I};
use ferrule_compiler::viper::{Type, Types};

use super::translate::Tables;
use super::viper::is_word;
use crate::clock::{self, NANOS_PER_UNIT};

const CYCLE: u64 = 8;
/// What a jump or a comparison takes is at least a unit, so that no loop is free.
const BRANCH: u64 = 7 * CYCLE;
const CONVERSION: u64 = 30 * CYCLE;
const DIVISION: u64 = 40 * CYCLE;

/// The cost of all that precedes each instruction, and then of the whole.
pub(super) fn before_each(code: &Decoded, tables: &Tables<'_>) -> Vec<i32> {
    let mut total = clock::FRAME_COST as u64 * NANOS_PER_UNIT / if tables.is_native { 2 } else { 1 };
    let mut costs = Vec::with_capacity(code.instructions.len() + 1);
    costs.push((total / NANOS_PER_UNIT) as i32);
    for (index, located) in code.instructions.iter().enumerate() {
        total += match tables.viper {
            Some(types) => viper_nanos(located.instruction, index, types),
            None if tables.is_native => native_nanos(located.instruction),
            None => bytecode_nanos(located.instruction),
        };
        costs.push((total / NANOS_PER_UNIT).try_into().unwrap_or(i32::MAX));
    }
    costs
}

/// A short jump forward in viper code is refunded nothing. That is within the estimate's error, and it spares
/// the compiled code some counting.
pub(super) fn of_jump(exact: i32, tables: &Tables<'_>) -> i32 {
    if tables.viper.is_some() && (-3..0).contains(&exact) { 0 } else { exact }
}

fn bytecode_nanos(instruction: I) -> u64 {
    clock::cost(instruction) as u64 * NANOS_PER_UNIT
}

/// Native code calls the same routines as bytecode, and saves the decoding.
fn native_nanos(instruction: I) -> u64 {
    match bytecode_nanos(instruction) - bytecode_nanos(I::PopTop) {
        0 if instruction.target().is_some() => BRANCH,
        0 => 2 * CYCLE,
        routine => routine,
    }
}

fn viper_nanos(instruction: I, index: usize, types: &Types) -> u64 {
    let operand = |above| types.stack(index).nth(above).unwrap_or_default();
    match instruction {
        I::LoadGlobal(_) if types.stack(index + 1).next() == Some(Type::Cast) => 0,
        I::CallFunction(_) if types.cast(index).is_some() && operand(0) == Type::Object => CONVERSION,
        I::CallFunction(_) if types.cast(index).is_some() => 0,
        I::Binary(op) if is_word(operand(0)) => match op.plain() {
            BinaryOp::FloorDivide | BinaryOp::Modulo => DIVISION,
            _ if types.stack(index + 1).next() == Some(Type::Bool) => BRANCH,
            _ => 2 * CYCLE,
        },
        I::Unary(_) if is_word(operand(0)) => 2 * CYCLE,
        I::LoadSubscr | I::StoreSubscr if is_word(operand(1)) => 4 * CYCLE,
        _ if native_nanos(instruction) < BRANCH => CYCLE,
        _ => native_nanos(instruction),
    }
}
