//! `debug`

use std::cell::Cell;

use crate::errors::{Level, function_name, levels};
use crate::heap::{Closure, Gc, Thread, Upvalue};
use crate::interpreter::Hook;
use crate::native::{Entry, to_number};
use crate::stack::{Frame, Stack};
use crate::table::Table;
use crate::value::{Value, View};
use crate::vm::{Res, Vm};

pub(super) const FUNCTIONS: &[Entry] = &[
    Entry("debug", |vm| Err(vm.error("'debug' not supported: Ferrule has no Lua prompt")), None),
    Entry("getfenv", |vm| vm.any_arg(1).and_then(|value| vm.give(with_environment(value, Cell::get))), None),
    Entry("gethook", get_hook, None),
    Entry("getinfo", get_info, None),
    Entry("getlocal", |vm| access_local(vm, false), None),
    Entry("getregistry", |vm| vm.give(vm.registry), None),
    Entry("getmetatable", |vm| vm.any_arg(1).and_then(|value| vm.give(vm.metatable(value))), None),
    Entry(
        "getupvalue",
        |vm| upvalue_arg(vm)?.map_or(Ok(0), |(name, upvalue)| vm.give_all(&[name, upvalue.get()])),
        None,
    ),
    Entry("setfenv", set_environment, None),
    Entry("sethook", set_hook, None),
    Entry("setlocal", |vm| access_local(vm, true), None),
    Entry("setmetatable", set_metatable, None),
    Entry("setupvalue", set_upvalue, None),
    Entry("traceback", give_traceback, None),
];

const HOOK_LETTERS: [(u8, u8); 3] = [(b'c', Hook::CALL), (b'r', Hook::RETURN), (b'l', Hook::LINE)];

/// The thread that is meant, and how many arguments that took.
fn thread_arg(vm: &Vm) -> (Gc<Thread>, usize) {
    vm.arg(1).get().map_or((vm.thread, 0), |thread| (thread, 1))
}

fn with_stack<T>(vm: &mut Vm, thread: Gc<Thread>, work: impl FnOnce(&mut Stack) -> T) -> T {
    // A thread that has resumed another has left its stack with that one.
    let resumed = vm.resumers.iter().position(|&resumer| resumer == thread);
    let holder = resumed.map_or(thread, |index| *vm.resumers.get(index + 1).unwrap_or(&vm.thread));
    if thread == vm.thread {
        work(&mut vm.stack)
    } else {
        work(holder.stack.borrow_mut().get_or_insert_with(Stack::new))
    }
}

fn with_environment<T>(value: Value, work: impl FnOnce(&Cell<Gc<Table>>) -> T) -> Option<T> {
    match value.view() {
        View::Closure(closure) => Some(work(&closure.environment)),
        View::Native(native) => Some(work(&native.environment)),
        View::Userdata(userdata) => Some(work(&userdata.environment)),
        View::Thread(thread) => Some(work(&thread.globals)),
        _ => None,
    }
}

fn set_environment(vm: &mut Vm) -> Res<usize> {
    let table = vm.table_arg(2)?;
    with_environment(vm.arg(1), |environment| environment.set(table))
        .ok_or_else(|| vm.error("'setfenv' cannot change environment of given object"))?;
    vm.give(vm.arg(1))
}

fn set_metatable(vm: &mut Vm) -> Res<usize> {
    let metatable = super::base::metatable_arg(vm)?;
    vm.set_metatable(vm.arg(1), metatable);
    vm.give(true)
}

/// With its name.
fn upvalue_arg(vm: &mut Vm) -> Res<Option<(Value, Gc<Upvalue>)>> {
    let (index, closure) = (vm.int_arg(2)?.wrapping_sub(1) as usize, vm.function_arg(1)?.get::<Closure>());
    Ok(closure.and_then(|closure| {
        Some((vm.string(closure.code.proto.upvalue_names.get(index)?), closure.upvalues()[index]))
    }))
}

fn set_upvalue(vm: &mut Vm) -> Res<usize> {
    let value = vm.any_arg(3)?;
    let Some((name, upvalue)) = upvalue_arg(vm)? else { return Ok(0) };
    upvalue.set(value);
    vm.give(name)
}

fn access_local(vm: &mut Vm, sets: bool) -> Res<usize> {
    let (thread, skipped) = thread_arg(vm);
    let level = vm.int_arg(skipped + 1)? as usize;
    let level = with_stack(vm, thread, |stack| levels(stack.frames()).nth(level));
    let level = level.ok_or_else(|| vm.argument_error(skipped + 1, "level out of range"))?;
    let new = sets.then(|| vm.any_arg(skipped + 3)).transpose()?;
    let register = vm.int_arg(skipped + 2)?.wrapping_sub(1) as usize;
    let found = with_stack(vm, thread, |stack| {
        let Level::Frame(index) = level else { return None };
        let (frame, end) =
            (stack.frames()[index], stack.frames().get(index + 1).map_or(stack.top, |next| next.results));
        let slot =
            stack.index_of(frame.base).checked_add(register).filter(|&slot| slot < stack.index_of(end))?;
        let name = frame
            .position()
            .and_then(|(closure, pc)| closure.code.local_name(register, pc).map(<[u8]>::to_vec));
        // A native function relies on its values staying alive.
        if let Some(new) = new {
            stack.slots()[slot] = frame.closure().map(|_| new)?;
        }
        Some((name.unwrap_or(b"(*temporary)".into()), stack.values()[slot]))
    });
    let Some((name, value)) = found else { return vm.give(Value::NIL) };
    let name = vm.string(name);
    vm.give_all(&[name, value][..if sets { 1 } else { 2 }])
}

fn set_hook(vm: &mut Vm) -> Res<usize> {
    let (thread, skipped) = thread_arg(vm);
    let mut hook = Hook::default();
    if !vm.arg(skipped + 1).is_nil() {
        let (letters, function) = (vm.string_arg(skipped + 2)?.bytes(), vm.function_arg(skipped + 1)?);
        let mask =
            HOOK_LETTERS.iter().filter(|(letter, _)| letters.contains(letter)).map(|(_, bit)| bit).sum();
        hook = Hook::new(function, mask, vm.optional(skipped + 3, Vm::int_arg)?.unwrap_or(0).max(0) as u32);
    }
    vm.set_hook(thread, hook);
    Ok(0)
}

fn get_hook(vm: &mut Vm) -> Res<usize> {
    let hook = thread_arg(vm).0.hook.get();
    let letters = vm.string(Vec::from_iter(
        HOOK_LETTERS.iter().filter(|(_, bit)| hook.mask & bit != 0).map(|&(letter, _)| letter),
    ));
    vm.give_all(&[hook.function, letters, hook.period.into()])
}

fn get_info(vm: &mut Vm) -> Res<usize> {
    let (thread, skipped) = thread_arg(vm);
    let options = vm.optional(skipped + 2, Vm::string_arg)?.map_or(&b"flnSu"[..], |options| options.bytes());
    let subject = vm.arg(skipped + 1);
    let found = match to_number(subject) {
        Some(level) => with_stack(vm, thread, |stack| {
            let frames = stack.frames();
            Some(match if level < 0.0 { Level::TailCall } else { levels(frames).nth(level as usize)? } {
                Level::Frame(index) => {
                    (frames[index].function, frames[index].line(), function_name(frames, index))
                }
                Level::TailCall => (Value::NIL, None, Some(("", String::new()))),
            })
        }),
        None if subject.is_function() => Some((subject, None, None)),
        None => return Err(vm.argument_error(skipped + 1, "function or level expected")),
    };
    let Some((function, line, name)) = found else { return vm.give(Value::NIL) };
    if options.iter().any(|option| !b"SlunLf".contains(option)) {
        return Err(vm.argument_error(skipped + 2, "invalid option"));
    }
    let (info, code) = (vm.heap.table(0, 2), function.get::<Closure>().map(|closure| closure.code));
    if options.contains(&b'S') {
        let (source, lines, what): (&[u8], [i64; 2], _) = match code {
            Some(code) => {
                let lines = [code.proto.line_defined, code.proto.last_line_defined].map(i64::from);
                (code.source.bytes(), lines, if lines[0] == 0 { "main" } else { "Lua" })
            }
            None if function.is_nil() => (b"=(tail call)", [-1; 2], "tail"),
            None => (b"=[C]", [-1; 2], "C"),
        };
        vm.set_text_field(info, "source", source);
        vm.set_text_field(info, "short_src", ferrule_lua::chunk::display_name(source, 60));
        vm.set_field(info, "linedefined", lines[0]);
        vm.set_field(info, "lastlinedefined", lines[1]);
        vm.set_text_field(info, "what", what);
    }
    if options.contains(&b'l') {
        vm.set_field(info, "currentline", line.map_or(-1, i64::from));
    }
    if options.contains(&b'u') {
        vm.set_field(info, "nups", code.map_or(0, |code| code.proto.upvalue_count));
    }
    if options.contains(&b'n') {
        let text = name.as_ref().map(|(_, name)| vm.string(name));
        vm.set_field(info, "name", text);
        vm.set_text_field(info, "namewhat", name.map_or("", |(kind, _)| kind));
    }
    if options.contains(&b'L') {
        let lines = code.map(|code| {
            let lines = vm.heap.table(0, 0);
            code.proto.lines.iter().for_each(|&line| lines.set(&mut vm.heap, line.into(), Value::TRUE));
            lines
        });
        vm.set_field(info, "activelines", lines);
    }
    if options.contains(&b'f') {
        vm.set_field(info, "func", function);
    }
    vm.give(info)
}

/// The levels from `first` on. Of a deep stack it shows those before `gap`, and the last ten.
pub(crate) fn traceback(frames: &[Frame], first: usize, gap: usize) -> Vec<u8> {
    const LAST: usize = 10;
    let count: usize = frames[1..].iter().map(|frame| 1 + frame.tail_calls as usize).sum();
    let gap = if count > gap.max(first) + LAST + 1 { gap.max(first) } else { count };
    let mut out = b"stack traceback:".to_vec();
    levels(frames).take(gap).skip(first).for_each(|level| write_level(&mut out, frames, level));
    if gap < count {
        out.extend(b"\n\t...");
        levels(frames).skip(count - LAST).for_each(|level| write_level(&mut out, frames, level));
    }
    out
}

fn write_level(out: &mut Vec<u8>, frames: &[Frame], level: Level) {
    let Level::Frame(index) = level else { return out.extend(b"\n\t(tail call): ?") };
    let code = frames[index].closure().map(|closure| closure.code);
    let source = code.map_or("[C]".into(), |code| String::from_utf8_lossy(&code.short_source()).into_owned());
    let line =
        frames[index].line().filter(|&line| line > 0).map(|line| format!("{line}:")).unwrap_or_default();
    let place = match (function_name(frames, index), code.map(|code| code.proto.line_defined)) {
        (Some((_, name)), _) => format!("in function '{name}'"),
        (None, Some(0)) => "in main chunk".into(),
        (None, Some(defined)) => format!("in function <{source}:{defined}>"),
        (None, None) => "?".into(),
    };
    out.extend(format!("\n\t{source}:{line} {place}").bytes());
}

fn give_traceback(vm: &mut Vm) -> Res<usize> {
    let (thread, skipped) = thread_arg(vm);
    let first =
        to_number(vm.arg(skipped + 2)).map_or(usize::from(thread == vm.thread), |level| level as usize);
    let mut out = Vec::new();
    if let Some(&message) = vm.args().get(skipped) {
        if !crate::metamethods::write_text(&mut out, message) {
            return vm.give(message);
        }
        out.push(b'\n');
    }
    out.extend(with_stack(vm, thread, |stack| traceback(stack.frames(), first, 12)));
    vm.give_string(out)
}
