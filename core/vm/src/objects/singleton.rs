//! `None`, `Ellipsis` and `NotImplemented`.

use crate::protocol::Style;
use crate::types::TypeDef;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const NONE: TypeDef = TypeDef { print: Some(print), ..TypeDef::named(q!(NoneType)) };
pub(crate) const SINGLETON: TypeDef = TypeDef { print: Some(print), ..TypeDef::named(q!("")) };

fn print(_: &mut Vm, out: &mut Vec<u8>, value: Value, _: Style) -> Res<()> {
    out.extend_from_slice(match value {
        Value::NONE => b"None",
        Value::ELLIPSIS => b"Ellipsis",
        _ => b"NotImplemented",
    });
    Ok(())
}
