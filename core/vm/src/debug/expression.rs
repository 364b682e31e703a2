//! Runs the user's code as if it stood in one of the program's functions.

use std::rc::Rc;

use ferrule_boards::Board;
use ferrule_compiler::{CompiledModule, Mode, Profile};

use super::FrameId;
use super::slots::Slot;
use super::stacks::Activation;
use crate::heap::Span;
use crate::objects::{module, table};
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Code, and the frame whose variables it sees. With no frame it sees the script's globals.
#[derive(Clone)]
pub(super) struct Expression {
    pub(super) frame: Option<FrameId>,
    pub(super) module: Rc<CompiledModule>,
}

/// A name that the code uses, and would not find in a dict: a local variable, or a private constant.
struct Binding {
    name: Qstr,
    value: Value,
    slot: Option<Slot>,
}

pub(super) fn compile(source: &str, board: &Board, mode: Mode) -> Result<Rc<CompiledModule>, String> {
    let source = format!("{}\n", source.trim());
    let compiled =
        ferrule_compiler::compile(source.as_bytes(), "<console>", &Profile::for_board(board), mode);
    compiled.map(Rc::new).map_err(|error| format!("SyntaxError: {}", error.message))
}

impl Vm {
    pub(super) fn script_globals(&mut self) -> Res {
        let script = self.built_in_module("__main__")?;
        Ok(self.mem.field(script, module::GLOBALS))
    }

    /// Gives an expression's value. The code and its view of the variables take no heap.
    pub(super) fn run_expression(&mut self, Expression { frame, module }: &Expression) -> Res {
        let activation = frame.and_then(|frame| self.activation(frame));
        let globals = activation.as_ref().map_or_else(|| self.script_globals(), |it| Ok(it.code.globals))?;
        let namespace = frame.and_then(|frame| self.namespace(frame)).unwrap_or(globals);
        let names = module.qstrs.iter().map(|name| self.intern_in_rom(&String::from_utf8_lossy(name)));
        let names = names.collect::<Res<Vec<_>>>()?;
        let bindings = activation.map_or(Ok(Vec::new()), |it| self.in_rom(|vm| vm.bindings(&it, &names)))?;
        if bindings.is_empty() {
            return self.run_module(module, globals, namespace);
        }

        let binding = |name| bindings.iter().find(|binding| binding.name == name);
        let locals = self.in_rom(|vm| vm.new_dict(2 * names.len()))?;
        let entries = Span::new(self.mem.word(locals, table::ENTRIES), 2 * names.len() * 8);
        // A comprehension or a lambda sees only globals.
        let is_nested = !module.root.children.is_empty();
        let globals = if is_nested { table::map(globals).copy(self, types::DICT)?.0 } else { globals };
        let mut before = Vec::new();
        for &name in &names {
            let value =
                binding(name).map_or(table::map(namespace).get_name(self, name), |it| it.value.present());
            for (dict, value) in
                [Some(locals), is_nested.then_some(globals)].into_iter().filter_map(|it| it.zip(value))
            {
                self.store_variable(dict, name, value)?;
            }
            before.push(value);
        }
        let mut result = self.run_module(module, globals, locals);
        for (&name, before) in names.iter().zip(before) {
            let now = table::map(locals).get_name(self, name);
            match (now, binding(name).and_then(|binding| binding.slot)) {
                _ if now == before => {}
                (Some(value), Some(slot)) => self.write_slot(slot, value)?,
                (Some(value), None) => _ = self.store_variable(namespace, name, value)?,
                // The function's code may count on its being bound.
                (None, Some(_)) => {
                    result = Err(self.type_error("the debugger can't delete a local variable"))
                }
                (None, None) => _ = self.store_variable(namespace, name, Value::NULL)?,
            }
        }
        // ROM keeps alive what it points to.
        self.mem.bytes_mut(entries).fill(0);
        result
    }

    fn bindings(&mut self, frame: &Activation, names: &[Qstr]) -> Res<Vec<Binding>> {
        let (slots, mut bindings) = (self.slots_in(frame), Vec::new());
        let constants = frame.code.body.sites.as_ref().map_or(&[][..], |it| &it.origins.module.constants);
        for &name in names {
            let text = self.qstr_text(name);
            if let Some(&(_, slot)) = slots.iter().find(|(local, _)| local.name == text) {
                bindings.push(Binding { name, value: self.read_slot(slot)?, slot: Some(slot) });
            } else if let Some((_, constant)) = constants.iter().find(|(known, _)| *known == text)
                && table::map(frame.code.globals).find_name(self, name).is_none()
            {
                bindings.push(Binding { name, value: self.new_constant(constant)?, slot: None });
            }
        }
        Ok(bindings)
    }

    fn run_module(&mut self, module: &Rc<CompiledModule>, globals: Value, locals: Value) -> Res {
        let function = self.in_rom(|vm| vm.load(module.clone(), globals, globals == locals))?;
        let started = self.begin_with_locals(function, locals);
        self.finish(started)
    }
}
