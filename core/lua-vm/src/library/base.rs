//! The global functions.

use std::cell::Cell;

use ferrule_lua::before_nul;
use ferrule_lua::number::is_space;
use ferrule_machine::{MAX_FILE_BYTES, Stream};

use crate::errors::{Level, levels};
use crate::heap::{Closure, Userdata};
use crate::metamethods::{Event, write_text};
use crate::native::{Entry, to_number};
use crate::stack::ALL;
use crate::value::{Value, View};
use crate::vm::{Res, Unwind, Vm};

const FUNCTIONS: &[Entry] = &[
    Entry(
        "assert",
        assert,
        Some(|vm, args| {
            args.first().copied().filter(|it| it.is_truthy() && (vm.takes_first_result || args.len() == 1))
        }),
    ),
    Entry("collectgarbage", collect_garbage, None),
    Entry("dofile", do_file, None),
    Entry("error", error, None),
    Entry("gcinfo", |vm| vm.give(vm.heap_use().0 >> 10), None),
    Entry("getfenv", get_environment, None),
    Entry(
        "getmetatable",
        |vm| vm.any_arg(1).and_then(|value| vm.give(visible_metatable(vm, value))),
        Some(|vm, args| Some(visible_metatable(vm, *args.first()?))),
    ),
    Entry("loadfile", load_file, None),
    Entry("load", load, None),
    Entry("loadstring", load_string, None),
    Entry("next", next, None),
    Entry("pcall", pcall, None),
    Entry("print", print, None),
    Entry("rawequal", raw_equal, None),
    Entry("rawget", raw_get, Some(|_, args| Some(args.first()?.table()?.get(*args.get(1)?)))),
    Entry("rawset", raw_set, None),
    Entry("select", select, Some(select_one)),
    Entry("setfenv", set_environment, None),
    Entry("setmetatable", set_metatable, Some(set_first_metatable)),
    Entry(
        "tonumber",
        tonumber,
        Some(|vm, args| if let &[value] = args { Some(vm.coerce(value).into()) } else { None }),
    ),
    Entry("tostring", tostring, Some(|vm, args| plain_text(vm, *args.first()?))),
    Entry(
        "type",
        |vm| vm.any_arg(1).and_then(|value| vm.give(type_name(vm, value))),
        Some(|vm, args| Some(type_name(vm, *args.first()?))),
    ),
    Entry("unpack", unpack, None),
    Entry("xpcall", xpcall, None),
];

pub(super) fn open(vm: &mut Vm) {
    let (globals, loaded) = (vm.globals(), vm.loaded());
    vm.set_field(globals, "_G", globals);
    vm.set_field(loaded, "_G", globals);
    vm.add_functions(globals, FUNCTIONS);
    vm.set_text_field(globals, "_VERSION", "Lua 5.1");
    vm.next = vm.field(globals, "next");
    (vm.pairs_step, vm.ipairs_step) = (vm.function(next, &[]), vm.function(ipairs_step, &[]));
    let ipairs = Entry(
        "ipairs",
        |vm| vm.table_arg(1).and_then(|table| vm.give_all(&[vm.ipairs_step, table.into(), 0.into()])),
        None,
    );
    let pairs = Entry(
        "pairs",
        |vm| vm.table_arg(1).and_then(|table| vm.give_all(&[vm.pairs_step, table.into(), Value::NIL])),
        None,
    );
    vm.add_functions(globals, &[ipairs, pairs]);
    let proxy_metatables = vm.heap.table(0, 1);
    proxy_metatables.metatable.set(Some(proxy_metatables));
    vm.set_text_field(proxy_metatables, "__mode", "kv");
    let new_proxy = vm.function(new_proxy, &[proxy_metatables.into()]);
    vm.set_field(globals, "newproxy", new_proxy);
}

fn type_name(vm: &Vm, value: Value) -> Value {
    vm.type_names[value.type_of() as usize]
}

fn assert(vm: &mut Vm) -> Res<usize> {
    if vm.any_arg(1)?.is_truthy() {
        return Ok(vm.args().len());
    }
    let message =
        vm.optional(2, Vm::string_arg)?.map_or(&b"assertion failed!"[..], |message| message.bytes());
    Err(vm.error(before_nul(message)))
}

fn collect_garbage(vm: &mut Vm) -> Res<usize> {
    let choices = ["stop", "restart", "collect", "count", "step", "setpause", "setstepmul"];
    let (choice, amount) =
        (vm.choice_arg(1, Some("collect"), &choices)?, vm.optional(2, Vm::int_arg)?.unwrap_or(0));
    let result: Value = match choice {
        "count" => (vm.heap_use().0 as f64 / 1024.0).into(),
        "setpause" => std::mem::replace(&mut vm.heap.pause, amount).into(),
        "setstepmul" => std::mem::replace(&mut vm.heap.step_multiplier, amount).into(),
        "stop" | "restart" => {
            vm.heap.is_stopped = choice == "stop";
            vm.heap.plan_collection(0);
            0.into()
        }
        "step" if !vm.heap.step(amount) => Value::FALSE,
        _ => {
            vm.heap.is_stopped = false;
            vm.charge(vm.heap.used() / 64)?;
            vm.collect()?;
            if choice == "step" { Value::TRUE } else { 0.into() }
        }
    };
    vm.give(result)
}

fn error(vm: &mut Vm) -> Res<usize> {
    let level = vm.optional(2, Vm::int_arg)?.unwrap_or(1);
    Err(match vm.to_text(vm.arg(1)) {
        Some(message) if level > 0 => vm.error_at(level as usize, message.bytes()),
        _ => vm.raise(vm.arg(1)),
    })
}

/// The first argument, or the function at that level.
fn function_or_level(vm: &mut Vm, default: Option<i32>) -> Res<Value> {
    if vm.arg(1).is_function() {
        return Ok(vm.arg(1));
    }
    let level = default.filter(|_| vm.arg(1).is_nil()).map_or_else(|| vm.int_arg(1), Ok)?;
    let level = usize::try_from(level).map_err(|_| vm.argument_error(1, "level must be non-negative"))?;
    let found = levels(vm.stack.frames()).nth(level);
    match found {
        Some(Level::Frame(index)) => Ok(vm.stack.frames()[index].function),
        Some(Level::TailCall) => {
            Err(vm.error(format!("no function environment for tail call at level {level}")))
        }
        None => Err(vm.argument_error(1, "invalid level")),
    }
}

fn get_environment(vm: &mut Vm) -> Res<usize> {
    let closure = function_or_level(vm, Some(1))?.get::<Closure>();
    vm.give(closure.map_or(vm.globals(), |closure| closure.environment.get()))
}

fn set_environment(vm: &mut Vm) -> Res<usize> {
    let (table, function) = (vm.table_arg(2)?, function_or_level(vm, None)?);
    if to_number(vm.arg(1)) == Some(0.0) {
        vm.thread.globals.set(table);
        return Ok(0);
    }
    let closure = function.get::<Closure>();
    closure
        .ok_or_else(|| vm.error("'setfenv' cannot change environment of given object"))?
        .environment
        .set(table);
    vm.give(function)
}

fn visible_metatable(vm: &Vm, value: Value) -> Value {
    vm.metamethod(value, Event::Metatable).present().unwrap_or(vm.metatable(value).into())
}

fn set_first_metatable(_: &mut Vm, args: &[Value]) -> Option<Value> {
    let table = args.first()?.table().filter(|table| table.metatable.get().is_none())?;
    table.metatable.set(Some(args.get(1)?.table()?));
    Some(table.into())
}

pub(super) fn metatable_arg(vm: &mut Vm) -> Res<Option<crate::heap::Gc<crate::table::Table>>> {
    match vm.args().get(1) {
        Some(given) if given.is_nil() || given.table().is_some() => Ok(given.table()),
        _ => Err(vm.argument_error(2, "nil or table expected")),
    }
}

fn set_metatable(vm: &mut Vm) -> Res<usize> {
    let (table, metatable) = (vm.table_arg(1)?, metatable_arg(vm)?);
    if !vm.metamethod(table.into(), Event::Metatable).is_nil() {
        return Err(vm.error("cannot change a protected metatable"));
    }
    table.metatable.set(metatable);
    vm.give(table)
}

fn give_loaded(vm: &mut Vm, loaded: Result<Value, Vec<u8>>) -> Res<usize> {
    match loaded {
        Ok(function) => vm.give(function),
        Err(message) => {
            vm.push(Value::NIL);
            vm.give_string(message).map(|_| 2)
        }
    }
}

fn load_named(vm: &mut Vm, source: &[u8], name: &[u8]) -> Res<usize> {
    let name = before_nul(name);
    let loaded = vm.load(source, name).map_err(|error| error.message(name));
    vm.charge(0)?;
    give_loaded(vm, loaded)
}

fn load_string(vm: &mut Vm) -> Res<usize> {
    let source = vm.string_arg(1)?;
    let name = vm.optional(2, Vm::string_arg)?.unwrap_or(source);
    load_named(vm, source.bytes(), name.bytes())
}

fn load(vm: &mut Vm) -> Res<usize> {
    let name = vm.optional(2, Vm::string_arg)?.map_or(&b"=(load)"[..], |name| name.bytes());
    let (reader, mut source) = (vm.function_arg(1)?, Vec::new());
    while source.len() <= MAX_FILE_BYTES {
        vm.keep_args(2);
        vm.push(reader);
        if let Err(error) = vm.call_protected(0, |_, error| Ok(error))? {
            return vm.give_all(&[Value::NIL, error]);
        }
        let (piece, len) = (vm.arg(3), source.len());
        if !piece.is_nil() && !write_text(&mut source, piece) {
            vm.error("reader function must return a string");
            return vm.give_all(&[Value::NIL, vm.error]);
        }
        if source.len() == len {
            break;
        }
    }
    load_named(vm, &source, name)
}

fn load_file_arg(vm: &mut Vm) -> Res<Result<Value, Vec<u8>>> {
    let path = vm.optional(1, Vm::string_arg)?.map(|path| path.text());
    vm.load_file(path.as_deref())
}

fn load_file(vm: &mut Vm) -> Res<usize> {
    load_file_arg(vm).and_then(|loaded| give_loaded(vm, loaded))
}

fn do_file(vm: &mut Vm) -> Res<usize> {
    let function = load_file_arg(vm)?.map_err(|message| vm.error_at(0, &message))?;
    vm.keep_args(0);
    vm.push(function);
    vm.call_pushed(0, ALL)?;
    Ok(vm.args().len())
}

fn next(vm: &mut Vm) -> Res<usize> {
    let table = vm.table_arg(1)?;
    match table.next(vm.arg(2), &Cell::new(0)) {
        Ok(Some((key, value))) => vm.give_all(&[key, value]),
        Ok(None) => {
            vm.spend(table.scan_cost());
            vm.give(Value::NIL)
        }
        Err(_) => Err(vm.runtime_error("invalid key to 'next'")),
    }
}

fn ipairs_step(vm: &mut Vm) -> Res<usize> {
    let key = vm.int_arg(2)?.wrapping_add(1);
    vm.table_arg(1)?.get_item(key.into()).present().map_or(Ok(0), |value| vm.give_all(&[key.into(), value]))
}

/// The results lie after a slot for the status.
fn give_status(vm: &mut Vm, result: Result<(), Value>) -> Res<usize> {
    result.err().into_iter().for_each(|error| vm.push(error));
    vm.set_arg(1, result.is_ok());
    Ok(vm.args().len())
}

fn pcall(vm: &mut Vm) -> Res<usize> {
    vm.any_arg(1)?;
    let count = vm.args().len();
    vm.push(Value::NIL);
    (1..=count).rev().for_each(|position| vm.set_arg(position + 1, vm.arg(position)));
    let result = vm.call_protected(count - 1, |_, error| Ok(error))?;
    give_status(vm, result)
}

fn xpcall(vm: &mut Vm) -> Res<usize> {
    let (handler, function) = (vm.any_arg(2)?, vm.arg(1));
    vm.keep_args(0);
    vm.give_all(&[handler, function])?;
    let result = vm.call_protected(0, |vm, error| handle(vm, handler, error))?;
    give_status(vm, result)
}

/// An error in a message handler goes to that handler too, until the calls are nested too deeply.
fn handle(vm: &mut Vm, handler: Value, error: Value) -> Res<Value> {
    if vm.is_memory_error {
        return Ok(error);
    }
    let mut result =
        if handler.is_function() { vm.call(handler, &[error]) } else { return Err(Unwind::Error) };
    while result == Err(Unwind::Error) && vm.may_nest() {
        result = vm.call(handler, &[vm.error]);
    }
    result
}

fn print(vm: &mut Vm) -> Res<usize> {
    let (count, name) = (vm.args().len(), vm.string("tostring"));
    let tostring = vm.index(vm.globals().into(), name)?;
    vm.push(tostring);
    let shortcut = tostring.get::<crate::heap::Native>().and_then(|native| native.shortcut);
    for position in 1..=count {
        let value = vm.arg(position);
        vm.takes_first_result = true;
        let text = shortcut
            .and_then(|shortcut| shortcut(vm, &[value]))
            .map_or_else(|| vm.call(tostring, &[value]), Ok)?;
        let text = vm.to_text(text).ok_or_else(|| vm.error("'tostring' must return a string to 'print'"))?;
        vm.spend(text.len() / 32);
        if position > 1 {
            vm.host.write(Stream::Stdout, b"\t");
        }
        vm.host.write(Stream::Stdout, before_nul(text.bytes()));
    }
    vm.host.write(Stream::Stdout, b"\n");
    Ok(0)
}

fn raw_equal(vm: &mut Vm) -> Res<usize> {
    let is_equal = vm.any_arg(1)?.raw_equals(vm.any_arg(2)?);
    vm.give(is_equal)
}

fn raw_get(vm: &mut Vm) -> Res<usize> {
    let value = vm.table_arg(1)?.get(vm.any_arg(2)?);
    vm.give(value)
}

fn raw_set(vm: &mut Vm) -> Res<usize> {
    let (table, key, value) = (vm.table_arg(1)?, vm.any_arg(2)?, vm.any_arg(3)?);
    vm.raw_set(table, key, value)?;
    vm.give(table)
}

fn select_one(vm: &mut Vm, args: &[Value]) -> Option<Value> {
    match args.first()?.integer() {
        Some(index @ 1..) if vm.takes_first_result => args.get(usize::try_from(index).ok()?).copied(),
        _ => (args[0] == vm.heap.character(b'#').into()).then(|| (args.len() - 1).into()),
    }
}

fn select(vm: &mut Vm) -> Res<usize> {
    let count = vm.args().len() as i64;
    if vm.arg(1).string().is_some_and(|choice| choice.bytes().starts_with(b"#")) {
        return vm.give(count - 1);
    }
    let index = i64::from(vm.int_arg(1)?);
    match if index < 0 { count + index } else { index.min(count) } {
        index @ 1.. => Ok((count - index) as usize),
        _ => Err(vm.argument_error(1, "index out of range")),
    }
}

fn tonumber(vm: &mut Vm) -> Res<usize> {
    let base = vm.optional(2, Vm::int_arg)?.unwrap_or(10);
    if base == 10 {
        let value = vm.any_arg(1)?;
        let number = vm.coerce(value);
        return vm.give(number);
    }
    let text = vm.string_arg(1)?;
    vm.charge(text.len() / 16)?;
    if !(2..=36).contains(&base) {
        return Err(vm.argument_error(2, "base out of range"));
    }
    vm.give(parse_unsigned(before_nul(text.bytes()), base as u32).map(|number| number as f64))
}

/// C's `strtoul`, for all of a text but the spaces around it.
fn parse_unsigned(text: &[u8], base: u32) -> Option<u64> {
    let text = &text
        [text.iter().position(|&byte| !is_space(byte))?..=text.iter().rposition(|&byte| !is_space(byte))?];
    let digits = match text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text) {
        [b'0', b'x' | b'X', digits @ ..] if base == 16 => digits,
        digits => digits,
    };
    let mut number = (!digits.is_empty()).then_some(0u128)?;
    for &digit in digits {
        number = (number * u128::from(base) + u128::from(char::from(digit).to_digit(base)?)).min(1 << 64);
    }
    Some(
        u64::try_from(number)
            .map_or(u64::MAX, |number| if text[0] == b'-' { number.wrapping_neg() } else { number }),
    )
}

/// Stands for an object's address, and is the same in each run.
pub(super) fn address(value: Value) -> String {
    format!("0x5600{:08x}", value.header().map_or(0, |header| header.hash.get()))
}

/// What `tostring` gives, unless the value has a `__tostring`.
fn plain_text(vm: &mut Vm, value: Value) -> Option<Value> {
    vm.metamethod(value, Event::ToString).is_nil().then(|| match value.view() {
        View::Str(_) | View::Number => vm.to_text(value).into(),
        View::Nil => type_name(vm, value),
        View::Boolean => vm.string(if value.is_truthy() { "true" } else { "false" }),
        _ => vm.string(format!("{}: {}", value.type_name(), address(value))),
    })
}

fn tostring(vm: &mut Vm) -> Res<usize> {
    let value = vm.any_arg(1)?;
    let text =
        plain_text(vm, value).map_or_else(|| vm.call(vm.metamethod(value, Event::ToString), &[value]), Ok)?;
    vm.give(text)
}

fn unpack(vm: &mut Vm) -> Res<usize> {
    let (table, first) = (vm.table_arg(1)?, i64::from(vm.optional(2, Vm::int_arg)?.unwrap_or(1)));
    let last = vm.optional(3, Vm::int_arg)?.map_or_else(|| table.length() as i64, i64::from);
    let count = usize::try_from((last - first + 1).max(0)).unwrap_or(usize::MAX);
    if !vm.has_room_for(count) {
        return Err(vm.error("too many results to unpack"));
    }
    (first..last + 1).for_each(|key| vm.push(table.get_item(key)));
    Ok(count)
}

fn new_proxy(vm: &mut Vm) -> Res<usize> {
    let (model, known) = (vm.arg(1), vm.captured(0).table().expect("it was made with one"));
    let metatable = match model.get::<Userdata>().and_then(|proxy| proxy.metatable.get()) {
        Some(metatable) if known.get(metatable.into()).is_truthy() => Some(metatable),
        _ if model == Value::TRUE => Some(vm.heap.table(0, 0)),
        _ if model.is_truthy() => return Err(vm.argument_error(1, "boolean or proxy expected")),
        _ => None,
    };
    metatable.into_iter().for_each(|metatable| known.set(&mut vm.heap, metatable.into(), Value::TRUE));
    let proxy = vm.userdata((), metatable);
    vm.give(proxy)
}
