//! The board's pins, as the first argument of `Pin(…)`.

use ferrule_boards::Board;
use ferrule_syntax::ast::ExprKind;
use text_size::TextSize;

use super::cursor::OpenCall;
use super::{Description, Hover};
use crate::types::{Literal, Type, Types};

/// Whether the argument at the cursor picks a pin. `Pin` counts before it is imported, too.
pub fn is_pin_argument(types: &Types<'_>, call: &OpenCall<'_>) -> bool {
    let code = &types.code;
    let is_bare_pin = || matches!(code.tree[call.chain].kind, ExprKind::Chain { base, .. } if call.trailer == 0 && code.name(base) == Some("Pin"));
    call.finished.is_empty()
        && match types.before_trailer(call.chain, call.trailer) {
            Type::Class(class) => class.firmware().is_some() && class.name() == "Pin",
            callee => callee == Type::Unknown && is_bare_pin(),
        }
}

pub fn describe(board: &Board, written: String, pin: u8) -> Description {
    Description { signature: format!("Pin({written})"), summary: board.describe_pin(pin), docstring: None }
}

/// What a pin can do, over its number or its name.
pub fn hover(types: &Types<'_>, offset: TextSize) -> Option<Hover> {
    let (code, board) = (&types.code, types.code.board);
    let call = code.call_around(offset).filter(|call| is_pin_argument(types, call))?;
    let argument = call.unfinished.first().filter(|it| it.range.contains_inclusive(offset))?;
    let (written, pin) = match types.constant(argument.value)? {
        Literal::Int(number) => (number.to_string(), board.pin_numbered(number)?),
        Literal::Str(name) => (format!("\"{name}\""), board.pin_named(&name)?),
        _ => return None,
    };
    Some(Hover { range: argument.range, description: describe(board, written, pin) })
}
