//! Functions, closures, bound methods and compiled code.

use std::io::Write;

use ferrule_compiler::CodeKind;
use ferrule_compiler::bytecode::BinaryOp;

use crate::code::{CodeId, Signature};
use crate::native::Args;
use crate::protocol::{Arguments, Attribute, Style, Unary};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// A function's fields. Its first, the context, keeps its module's code alive.
pub(crate) const CODE_ID: u8 = 2;
/// The defaults of positional parameters, and then the dict of the keyword-only ones.
const DEFAULTS: u32 = 4;

pub(crate) const FUNCTION: TypeDef = TypeDef {
    call: Some(Vm::enter_function),
    print: Some(print_function),
    attribute: Some(function_attribute),
    ..TypeDef::named(q!(function))
};

pub(crate) const GENERATOR_FUNCTION: TypeDef = TypeDef {
    call: Some(Vm::new_generator),
    attribute: Some(function_attribute),
    ..TypeDef::named(q!(generator))
};

/// The function, the number of cells, and the cells, which become its first arguments.
pub(crate) const CLOSURE: TypeDef = TypeDef {
    call: Some(call_closure),
    print: Some(print_closure),
    attribute: Some(wrapped_attribute),
    ..TypeDef::named(q!(closure))
};

/// The value, or null.
pub(crate) const CELL: TypeDef = TypeDef::named(q!(""));

/// The function and its receiver.
pub(crate) const BOUND_METHOD: TypeDef = TypeDef {
    call: Some(|vm, this, args| {
        vm.nested(|vm| vm.begin_call_with(vm.mem.field(this, 1), &[vm.mem.field(this, 2)], args))
    }),
    print: Some(print_bound_method),
    unary: Some(|vm, op, this| {
        let hash = Value::small((vm.mem.word(this, 1) ^ vm.mem.word(this, 2)) as i32);
        Ok(if op == Unary::Hash { hash } else { Value::NOT_IMPLEMENTED })
    }),
    binary: Some(compare_bound_methods),
    attribute: Some(wrapped_attribute),
    ..TypeDef::named(q!(bound_method))
};

/// An index into the VM's natives.
pub(crate) const BUILT_IN_FUNCTION: TypeDef =
    TypeDef { call: Some(Vm::call_native), ..TypeDef::named(q!(function)) };

/// A built-in method read from its type, as in `list.append`: the type and the function.
pub(crate) const CHECKED_FUNCTION: TypeDef =
    TypeDef { call: Some(call_checked), ..TypeDef::named(q!(function)) };

/// What `compile()` gives: the module's function, as last loaded.
pub(crate) const CODE: TypeDef = TypeDef::named(q!(code));

pub(crate) fn default(vm: &Vm, function: Value, place: u32) -> Value {
    vm.mem.item(function.0, DEFAULTS + place)
}

fn print_function(vm: &mut Vm, out: &mut Vec<u8>, function: Value, _: Style) -> Res<()> {
    let code = vm.code_of(function)?;
    _ = match code.kind {
        CodeKind::Bytecode | CodeKind::Native => {
            write!(out, "<function {} at 0x{:x}>", vm.qstr_text(code.name), function.0)
        }
        CodeKind::Viper | CodeKind::Assembler => write!(out, "<function>"),
    };
    Ok(())
}

fn function_attribute(vm: &mut Vm, function: Value, name: Qstr) -> Res<Option<Attribute>> {
    Ok(match name {
        _ if matches!(vm.code_of(function)?.kind, CodeKind::Viper | CodeKind::Assembler) => None,
        q!(__name__) => Some(Value::qstr(vm.code_of(function)?.name).into()),
        q!(__globals__) => Some(vm.code_of(function)?.globals.into()),
        _ => None,
    })
}

fn wrapped_attribute(vm: &mut Vm, this: Value, name: Qstr) -> Res<Option<Attribute>> {
    vm.nested(|vm| vm.begin_find_attribute(vm.mem.field(this, 1), name))
}

#[inline]
pub(crate) fn closure_cells(vm: &Vm, closure: Value) -> &[Value] {
    vm.mem.values(closure.0.wrapping_add(12), vm.mem.word(closure, 2).min(u8::MAX.into()))
}

fn call_closure(vm: &mut Vm, closure: Value, args: Args<'_>) -> Res {
    let (function, cells) = (vm.mem.field(closure, 1), closure_cells(vm, closure).len());
    let argument = |vm: &Vm, place: usize| match place.checked_sub(cells) {
        Some(place) => args.positional[place],
        None => vm.mem.item(closure.0, 3 + place as u32),
    };
    vm.with_values(cells + args.positional.len(), argument, |vm, positional| {
        vm.nested(|vm| vm.begin_call(function, Args { positional, ..args }))
    })
}

fn print_closure(vm: &mut Vm, out: &mut Vec<u8>, closure: Value, _: Style) -> Res<()> {
    out.extend_from_slice(b"<closure");
    if vm.has_detailed_errors() {
        out.push(b' ');
        vm.print(out, vm.mem.field(closure, 1), Style::Repr)?;
        let cells = closure_cells(vm, closure).to_vec();
        _ = write!(out, " at {:x}, n_closed={} ", closure.0, cells.len());
        for cell in cells {
            _ = write!(out, "<cell {:x} ", vm.mem.word(cell, 1));
            match vm.mem.field(cell, 1).present() {
                Some(content) => vm.print(out, content, Style::Repr)?,
                None => out.extend_from_slice(b"(nil)"),
            }
            out.extend_from_slice(b"> ");
        }
    }
    out.push(b'>');
    Ok(())
}

fn print_bound_method(vm: &mut Vm, out: &mut Vec<u8>, method: Value, _: Style) -> Res<()> {
    out.extend_from_slice(b"<bound_method");
    if vm.has_detailed_errors() {
        _ = write!(out, " {:x} ", method.0);
        vm.print(out, vm.mem.field(method, 2), Style::Repr)?;
        out.push(b'.');
        vm.print(out, vm.mem.field(method, 1), Style::Repr)?;
    }
    out.push(b'>');
    Ok(())
}

fn compare_bound_methods(vm: &mut Vm, op: BinaryOp, this: Value, other: Value) -> Res {
    if op != BinaryOp::Equal || !vm.is_object(other, types::BOUND_METHOD) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    Ok((vm.mem.values(this.0, 3) == vm.mem.values(other.0, 3)).into())
}

fn call_checked(vm: &mut Vm, checked: Value, args: Args<'_>) -> Res {
    let expected = vm.mem.field(checked, 1);
    match args.positional.first() {
        Some(&this) if vm.mem.field(vm.type_of(this), types::field::SLOTS) != expected => {
            if !vm.has_detailed_errors() {
                return Err(vm.type_error("argument has wrong type"));
            }
            let expected = vm.qstr_text(vm.name_of_type(expected));
            Err(vm.type_error(format!("argument should be a '{expected}' not a '{}'", vm.type_name(this))))
        }
        _ => vm.call_native(vm.mem.field(checked, 2), args),
    }
}

impl Vm {
    /// `defaults` is a tuple and `keyword_defaults` a dict. Either may be null.
    pub(crate) fn new_function(&mut self, id: CodeId, defaults: Value, keyword_defaults: Value) -> Res {
        let code = self.code(id)?;
        let of_type =
            if code.signature.flags.generator { types::GENERATOR_FUNCTION } else { types::FUNCTION };
        let mut words =
            Arguments::from_slice(&[of_type, code.context, Value::small(id.0 as i32), Value(code.bytecode)]);
        if let Some(defaults) = self.items_of(defaults) {
            words.extend_from_slice(defaults.values(self));
        }
        // A call reads as many defaults as the signature says, which corrupt code need not give.
        let Signature { defaults: count, flags, .. } = code.signature;
        if words.len() != (DEFAULTS + count) as usize
            || flags.default_keywords != self.is_dict(keyword_defaults)
        {
            return Err(self.corrupt());
        }
        words.extend(keyword_defaults.present());
        self.new_object_from(&words)
    }

    pub(crate) fn new_closure(&mut self, function: Value, cells: &[Value]) -> Res {
        let mut words = Arguments::from_slice(&[types::CLOSURE, function, Value(cells.len() as u32)]);
        words.extend_from_slice(cells);
        self.new_object_from(&words)
    }

    fn new_object_from(&mut self, words: &[Value]) -> Res {
        let address = self.alloc(words.len() * 4)?;
        self.mem.write_values(address, words);
        Ok(Value(address))
    }
}
