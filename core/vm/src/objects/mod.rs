//! The built-in types. Each module says how its objects lie in memory, in the sizes that the board's have.

pub(crate) mod adapter;
pub(crate) mod array;
pub(crate) mod class;
pub(crate) mod complex;
pub(crate) mod deque;
pub(crate) mod descriptor;
pub(crate) mod dict;
pub(crate) mod exception;
pub(crate) mod float;
pub(crate) mod function;
pub(crate) mod generator;
pub(crate) mod instance;
pub(crate) mod int;
pub(crate) mod list;
pub(crate) mod module;
pub(crate) mod named_tuple;
pub(crate) mod range;
pub(crate) mod sequence;
pub(crate) mod set;
mod shortcuts;
pub(crate) mod singleton;
pub(crate) mod slice;
pub(crate) mod sort;
pub(crate) mod table;
pub(crate) mod text;
pub(crate) mod tuple;

use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) fn make_singletons(vm: &mut Vm) -> Res<()> {
    vm.rom.empty_tuple = vm.new_object([types::TUPLE, Value(0)])?;
    vm.rom.empty_bytes = vm.text_object(types::BYTES, vm.qstrs.get(q!("")).text)?;
    vm.rom.characters = vm.alloc(128 * 4)?;
    vm.rom.io_base = vm.new_object([types::IO_BASE])?;
    vm.rom.emergency_exception = vm.new_exception(types::MEMORY_ERROR, &[]);
    vm.rom.generator_exit = vm.new_exception(types::GENERATOR_EXIT, &[]);
    vm.rom.passing_slice = vm.new_object([types::SLICE, Value::NONE, Value::NONE, Value::NONE])?;
    Ok(())
}
