//! The limit on a native function's frame on ARM, where an instruction reaches 256 words up the stack.

use ferrule_syntax::DeviceError;

use super::Type;
use super::typer::{RAISED, Typer};
use crate::CompileError;
use crate::asm::{Assembler, ThumbLevel};
use crate::scope::{NameKind, ScopeId};
use crate::unit::{Unit, heading};

const REACH: u32 = 256;

/// Words of a native function's record of its call, and of a viper function's.
const NATIVE_STATE: u32 = 5;
const VIPER_STATE: u32 = 2;

/// The board keeps up to 3 more words in a `try` or `with` than this counts, so it errs towards accepting.
pub(super) fn overflow(unit: &Unit<'_>, id: ScopeId, typer: &Typer<'_>) -> Option<CompileError> {
    let (scope, cross) = (&unit.scopes[id], unit.profile.cross);
    let Some(Assembler::Thumb(level)) = unit.profile.assembler().filter(|_| !scope.flags.generator) else {
        return None;
    };
    let is_cast = |name| Type::from_name(name).is_some_and(|ty| !matches!(ty, Type::Object | Type::Bool));
    let mut globals = scope.names.iter().filter(|name| name.kind == NameKind::Global);
    let has_blocks = scope.frame.exception_depth > 0;
    let catches = has_blocks
        || typer.makes_functions
        || globals.any(|name| !(typer.viper && is_cast(unit.tree.text(name.symbol))));
    // mpy-cross leaves room for the registers of any ARM board.
    let saved_registers = match level {
        _ if cross => 19,
        ThumbLevel::V7MWithFloat => 18,
        _ => 12,
    };
    let handler = if catches { saved_registers + 1 + u32::from(has_blocks) } else { 0 };
    let state = match (typer.viper, catches) {
        (false, _) => NATIVE_STATE,
        (true, true) => VIPER_STATE,
        (true, false) => u32::from(typer.loads_constants),
    };
    // The first locals of a viper function never leave their registers, but the last may stop over.
    let registers = if cross { 2 } else { 3 };
    let in_registers = match typer.viper && !has_blocks {
        true => registers - u32::from(scope.frame.positional > registers),
        false => 0,
    };
    let words =
        handler + state + typer.stack.deepest as u32 + scope.frame.locals.saturating_sub(in_registers);
    (words > REACH).then(|| {
        let message = format!(
            "this function's variables and its longest list or call need {words} words, \
             and native code on ARM has room for {REACH}"
        );
        let device = DeviceError::new(RAISED, "too many locals for native method", 0);
        CompileError::new(heading(scope), message, Some(device))
    })
}
