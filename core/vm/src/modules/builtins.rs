//! The `builtins` module.

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_machine::Stream;

use super::{console, inspect, numeric, reduce};
use crate::import;
use crate::native::{MANY, Member, Members};
use crate::objects::class;
use crate::objects::text::utf8;
use crate::protocol::{Attribute, Style, Unary};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[FUNCTIONS, TYPES, EXCEPTIONS];

const FUNCTIONS: &[Member] = &[
    Member::function(q!(__build_class__), 2..=MANY, class::build),
    Member::function(q!(__import__), 1..=5, import::import),
    Member::function(q!(__repl_print__), 1..=1, repl_print),
    Member::function(q!(abs), 1..=1, |vm, args| match args[0].as_small() {
        Some(number) => vm.new_int(number.abs().into()),
        None => vm.begin_unary(Unary::Abs, args[0]),
    }),
    Member::function(q!(all), 1..=1, reduce::all),
    Member::function(q!(any), 1..=1, reduce::any),
    Member::function(q!(bin), 1..=1, |vm, args| vm.call_method(q!("{:#b}").into(), q!(format), args)),
    Member::function(q!(callable), 1..=1, |vm, args| vm.is_callable(args[0]).map(Value::from)),
    Member::function(q!(chr), 1..=1, chr),
    Member::function(q!(compile), 3..=6, import::compile),
    Member::function(q!(delattr), 2..=2, set_attribute),
    Member::function(q!(dir), 0..=1, inspect::dir),
    Member::function(q!(divmod), 2..=2, |vm, args| vm.begin_divmod(args[0], args[1])),
    Member::function(q!(eval), 1..=3, import::eval),
    Member::function(q!(exec), 1..=3, import::exec),
    Member::function(q!(execfile), 1..=3, import::execfile),
    Member::function(q!(getattr), 2..=3, get_attribute),
    Member::function(q!(globals), 0..=0, |vm, _| Ok(vm.globals())),
    Member::function(q!(hasattr), 2..=2, has_attribute),
    Member::function(q!(hash), 1..=1, |vm, args| vm.hash(args[0]).map(Value::small)),
    Member::function(q!(help), 0..=1, inspect::help),
    Member::function(q!(hex), 1..=1, |vm, args| vm.begin_binary(BinaryOp::Modulo, q!("%#x").into(), args[0])),
    Member::function(q!(id), 1..=1, |vm, args| vm.new_int((args[0].0 as i32).into())),
    Member::function(q!(input), 0..=1, console::input),
    Member::function(q!(isinstance), 2..=2, |vm, args| derives_from_any(vm, vm.shown_type(args[0]), args[1])),
    Member::function(q!(issubclass), 2..=2, is_subclass),
    Member::function(q!(iter), 1..=1, |vm, args| vm.begin_new_iterator(args[0])),
    Member::function(q!(len), 1..=1, |vm, args| match vm.items_of(args[0]) {
        Some(items) => Ok(Value::small(items.len as i32)),
        None => vm.begin_unary(Unary::Len, args[0]),
    }),
    Member::function(q!(locals), 0..=0, |vm, _| Ok(vm.locals)),
    Member::keywords(q!(max), 1..=MANY, reduce::max),
    Member::keywords(q!(min), 1..=MANY, reduce::min),
    Member::function(q!(next), 1..=2, next),
    Member::function(q!(oct), 1..=1, |vm, args| vm.begin_binary(BinaryOp::Modulo, q!("%#o").into(), args[0])),
    Member::keywords(q!(open), 0..=MANY, super::files::mounts::open),
    Member::function(q!(ord), 1..=1, ord),
    Member::function(q!(pow), 2..=3, numeric::pow),
    Member::keywords(q!(print), 0..=MANY, console::print),
    Member::function(q!(repr), 1..=1, repr),
    Member::function(q!(round), 1..=2, numeric::round),
    Member::function(q!(setattr), 3..=3, set_attribute),
    Member::keywords(q!(sorted), 1..=MANY, reduce::sorted),
    Member::function(q!(sum), 1..=2, reduce::sum),
];

const TYPES: &[Member] = &[
    Member::constant(q!(bool), types::BOOL),
    Member::constant(q!(bytes), types::BYTES),
    Member::constant(q!(bytearray), types::BYTEARRAY),
    Member::constant(q!(memoryview), types::MEMORYVIEW),
    Member::constant(q!(complex), types::COMPLEX),
    Member::constant(q!(dict), types::DICT),
    Member::constant(q!(enumerate), types::ENUMERATE),
    Member::constant(q!(filter), types::FILTER),
    Member::constant(q!(float), types::FLOAT),
    Member::constant(q!(frozenset), types::FROZENSET),
    Member::constant(q!(int), types::INT),
    Member::constant(q!(list), types::LIST),
    Member::constant(q!(map), types::MAP),
    Member::constant(q!(object), types::OBJECT),
    Member::constant(q!(property), types::PROPERTY),
    Member::constant(q!(range), types::RANGE),
    Member::constant(q!(reversed), types::REVERSED),
    Member::constant(q!(set), types::SET),
    Member::constant(q!(slice), types::SLICE),
    Member::constant(q!(str), types::STR),
    Member::constant(q!("super"), types::SUPER),
    Member::constant(q!(tuple), types::TUPLE),
    Member::constant(q!("type"), types::TYPE),
    Member::constant(q!(zip), types::ZIP),
    Member::constant(q!(classmethod), types::CLASS_METHOD),
    Member::constant(q!(staticmethod), types::STATIC_METHOD),
    Member::constant(q!(Ellipsis), Value::ELLIPSIS),
    Member::constant(q!(NotImplemented), Value::NOT_IMPLEMENTED),
];

const EXCEPTIONS: &[Member] = &[
    Member::constant(q!(BaseException), types::BASE_EXCEPTION),
    Member::constant(q!(ArithmeticError), types::ARITHMETIC_ERROR),
    Member::constant(q!(AssertionError), types::ASSERTION_ERROR),
    Member::constant(q!(AttributeError), types::ATTRIBUTE_ERROR),
    Member::constant(q!(EOFError), types::EOF_ERROR),
    Member::constant(q!(Exception), types::EXCEPTION),
    Member::constant(q!(GeneratorExit), types::GENERATOR_EXIT),
    Member::constant(q!(ImportError), types::IMPORT_ERROR),
    Member::constant(q!(IndentationError), types::INDENTATION_ERROR),
    Member::constant(q!(IndexError), types::INDEX_ERROR),
    Member::constant(q!(KeyboardInterrupt), types::KEYBOARD_INTERRUPT),
    Member::constant(q!(KeyError), types::KEY_ERROR),
    Member::constant(q!(LookupError), types::LOOKUP_ERROR),
    Member::constant(q!(MemoryError), types::MEMORY_ERROR),
    Member::constant(q!(NameError), types::NAME_ERROR),
    Member::constant(q!(NotImplementedError), types::NOT_IMPLEMENTED_ERROR),
    Member::constant(q!(OSError), types::OS_ERROR),
    Member::constant(q!(OverflowError), types::OVERFLOW_ERROR),
    Member::constant(q!(RuntimeError), types::RUNTIME_ERROR),
    Member::constant(q!(StopAsyncIteration), types::STOP_ASYNC_ITERATION),
    Member::constant(q!(StopIteration), types::STOP_ITERATION),
    Member::constant(q!(SyntaxError), types::SYNTAX_ERROR),
    Member::constant(q!(SystemExit), types::SYSTEM_EXIT),
    Member::constant(q!(TypeError), types::TYPE_ERROR),
    Member::constant(q!(UnicodeError), types::UNICODE_ERROR),
    Member::constant(q!(ValueError), types::VALUE_ERROR),
    Member::constant(q!(ViperTypeError), types::VIPER_TYPE_ERROR),
    Member::constant(q!(ZeroDivisionError), types::ZERO_DIVISION_ERROR),
];

fn repl_print(vm: &mut Vm, args: &[Value]) -> Res {
    if args[0] != Value::NONE {
        let mut out = Vec::new();
        vm.print(&mut out, args[0], Style::Repr)?;
        out.push(b'\n');
        vm.host.write(Stream::Stdout, &out);
        vm.set_attribute(vm.modules.builtins, q!("_"), args[0])?;
    }
    Ok(Value::NONE)
}

fn repr(vm: &mut Vm, args: &[Value]) -> Res {
    let mut out = Vec::new();
    vm.print(&mut out, args[0], Style::Repr)?;
    vm.new_str(&out)
}

fn chr(vm: &mut Vm, args: &[Value]) -> Res {
    let code @ 0..0x11_0000 = vm.to_int(args[0])? as u32 else {
        return Err(vm.value_error("char not in range(0x110000)"));
    };
    if code < 0x80 {
        return vm.intern(&[code as u8]).map(Value::from);
    }
    let mut bytes = Vec::new();
    utf8::encode(&mut bytes, code);
    vm.intern(&bytes).map(Value::from)
}

fn ord(vm: &mut Vm, args: &[Value]) -> Res {
    let text = vm.to_text(args[0])?;
    let bytes = vm.mem.bytes(text);
    if let &[byte] = bytes {
        return Ok(Value::small(byte.into()));
    }
    match if vm.is_str(args[0]) { utf8::count(bytes) } else { bytes.len() } {
        1 => Ok(Value::small(utf8::decode(bytes) as i32)),
        len => Err(vm.type_error(format!("ord() expected a character, but string of length {len} found"))),
    }
}

/// Gives what `take` makes of the attribute, or `default` if reading it raises `AttributeError`.
fn begin_attribute_or(
    vm: &mut Vm,
    args: &[Value],
    default: Value,
    take: impl FnOnce(&mut Vm, Attribute) -> Res,
) -> Res {
    let name = vm.to_name(args[1])?;
    let started = vm
        .begin_find_attribute(args[0], name)
        .and_then(|found| found.map_or(Ok(default), |found| take(vm, found)));
    vm.finally(started, [default, args[0], name.into()], |vm, result, [default, object, name]| match result {
        Err(raised) if vm.is_instance(raised.0, types::ATTRIBUTE_ERROR) => {
            // Where a property or a descriptor raised it, the board gives that object itself.
            let name = vm.to_name(name)?;
            Ok(vm.lookup(vm.type_of(object), name).entry.map_or(default, |entry| entry.value(vm)))
        }
        result => result,
    })
}

fn get_attribute(vm: &mut Vm, args: &[Value]) -> Res {
    match args.get(2) {
        Some(&default) => begin_attribute_or(vm, args, default, Vm::attribute_value),
        None => vm.to_name(args[1]).and_then(|name| vm.begin_attribute(args[0], name)),
    }
}

fn has_attribute(vm: &mut Vm, args: &[Value]) -> Res {
    let started = begin_attribute_or(vm, args, Value::NULL, |_, found| Ok(found.value));
    vm.and_then(started, [], |_, value, _| Ok((value != Value::NULL).into()))
}

/// With no third argument, deletes.
fn set_attribute(vm: &mut Vm, args: &[Value]) -> Res {
    let name = vm.to_name(args[1])?;
    let started = vm.begin_set_attribute(args[0], name, args.get(2).copied().unwrap_or_default());
    vm.and_then(started, [], |_, _, _| Ok(Value::NONE))
}

fn is_subclass(vm: &mut Vm, args: &[Value]) -> Res {
    if !vm.is_object(args[0], types::TYPE) {
        return Err(vm.type_error("issubclass() arg 1 must be a class"));
    }
    derives_from_any(vm, args[0], args[1])
}

#[inline]
fn derives_from_any(vm: &mut Vm, class: Value, bases: Value) -> Res {
    if !matches!(vm.type_of(bases), types::TYPE | types::TUPLE) {
        vm.check_simulated(bases)?;
        return Err(vm.type_error("issubclass() arg 2 must be a class or a tuple of classes"));
    }
    let mut place = 0;
    while let Some(base) = vm.one_of(bases, place) {
        if vm.is_subclass(class, base) {
            return Ok(Value::TRUE);
        }
        vm.tick()?;
        place += 1;
    }
    Ok(Value::FALSE)
}

fn next(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&default) = args.get(1) else { return vm.begin_next_or_stop(args[0]) };
    let started = vm.begin_next(args[0]);
    vm.and_then(started, [default], |_, item, [default, ..]| {
        Ok(if item == Value::DONE { default } else { item })
    })
}
