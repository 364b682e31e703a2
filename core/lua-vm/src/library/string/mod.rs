//! `string`

mod format;
mod pattern;
mod search;

pub(super) use self::pattern::Patterns;
use crate::heap::Closure;
use crate::native::Entry;
use crate::number::truncate;
use crate::value::Value;
use crate::vm::{Res, Vm};

const FUNCTIONS: &[Entry] = &[
    Entry("byte", byte, Some(one_byte)),
    Entry(
        "char",
        char,
        Some(|vm, args| {
            if let [code] = args {
                Some(vm.heap.character(code.integer()?.try_into().ok()?).into())
            } else {
                None
            }
        }),
    ),
    Entry("dump", dump, None),
    Entry("find", |vm| search::find(vm, true), None),
    Entry("format", format::format, None),
    Entry("gfind", search::gmatch, None),
    Entry("gmatch", search::gmatch, None),
    Entry("gsub", search::gsub, None),
    Entry(
        "len",
        |vm| vm.string_arg(1).and_then(|text| vm.give(text.len())),
        Some(|_, args| Some(args.first()?.string()?.len().into())),
    ),
    Entry("lower", |vm| changed(vm, <[u8]>::make_ascii_lowercase), None),
    Entry("match", |vm| search::find(vm, false), None),
    Entry("rep", repeat, None),
    Entry("reverse", |vm| changed(vm, <[u8]>::reverse), None),
    Entry("sub", sub, Some(short_sub)),
    Entry("upper", |vm| changed(vm, <[u8]>::make_ascii_uppercase), None),
];

pub(super) fn open(vm: &mut Vm) {
    let library = vm.add_library("string", FUNCTIONS);
    let (gmatch, metatable, text) = (vm.field(library, "gmatch"), vm.heap.table(0, 1), vm.string(""));
    vm.set_field(library, "gfind", gmatch);
    vm.set_field(metatable, "__index", library);
    vm.set_metatable(text, Some(metatable));
}

/// A position from 1, where a negative one counts from the end.
#[inline(always)]
fn absolute(position: i64, len: usize) -> i64 {
    if position < 0 { (position + len as i64 + 1).max(0) } else { position }
}

#[inline(always)]
fn part(text: &[u8], first: i64, last: i64) -> &[u8] {
    let (first, last) =
        (absolute(first, text.len()).max(1), absolute(last, text.len()).min(text.len() as i64));
    if first <= last { &text[first as usize - 1..last as usize] } else { &[] }
}

fn sub(vm: &mut Vm) -> Res<usize> {
    let (text, first, last) = (vm.string_arg(1)?, vm.integer_arg(2)?, vm.optional(3, Vm::integer_arg)?);
    vm.give_string(part(text.bytes(), first, last.unwrap_or(-1)))
}

fn short_sub(vm: &mut Vm, args: &[Value]) -> Option<Value> {
    let last = args.get(2).map_or(Some(-1.0), |last| last.number())?;
    let part = part(args.first()?.string()?.bytes(), truncate(args.get(1)?.number()?), truncate(last));
    (part.len() <= 256).then(|| vm.string(part))
}

fn byte(vm: &mut Vm) -> Res<usize> {
    let (text, first) = (vm.string_arg(1)?.bytes(), vm.optional(2, Vm::integer_arg)?.unwrap_or(1));
    let bytes = part(text, first, vm.optional(3, Vm::integer_arg)?.unwrap_or(first));
    if !vm.has_room_for(bytes.len()) {
        return Err(vm.error("stack overflow (string slice too long)"));
    }
    bytes.iter().for_each(|&byte| vm.push(byte));
    Ok(bytes.len())
}

fn one_byte(_: &mut Vm, args: &[Value]) -> Option<Value> {
    let (text, position) = match *args {
        [text] => (text, 1),
        [text, position] => (text, truncate(position.number()?)),
        [text, first, last] if first == last => (text, truncate(first.number()?)),
        _ => return None,
    };
    Some((*text.string()?.bytes().get(usize::try_from(position.wrapping_sub(1)).ok()?)?).into())
}

fn char(vm: &mut Vm) -> Res<usize> {
    vm.give_built(|vm, out| {
        for position in 1..=vm.args().len() {
            out.push(
                vm.int_arg(position)?.try_into().map_err(|_| vm.argument_error(position, "invalid value"))?,
            );
        }
        Ok(())
    })
}

fn dump(vm: &mut Vm) -> Res<usize> {
    let closure =
        vm.function_arg(1)?.get::<Closure>().ok_or_else(|| vm.error("unable to dump given function"))?;
    vm.give_string(closure.code.dump())
}

fn changed(vm: &mut Vm, change: impl Fn(&mut [u8])) -> Res<usize> {
    vm.give_built(|vm, out| {
        out.extend_from_slice(vm.string_arg(1)?.bytes());
        change(out);
        Ok(())
    })
}

fn repeat(vm: &mut Vm) -> Res<usize> {
    const PIECE: usize = 1 << 20;
    let (text, count) = (vm.string_arg(1)?.bytes(), vm.int_arg(2)?.max(0) as usize);
    let len = text.len().saturating_mul(count);
    vm.make_room(len)?;
    vm.give_built(|vm, out| {
        out.extend_from_slice(&text[..text.len().min(len)]);
        while out.len() < len {
            let whole_copies = PIECE.next_multiple_of(text.len());
            out.extend_from_within(..out.len().min(len - out.len()).min(whole_copies));
            vm.charge(out.len().min(PIECE) / 32)?;
        }
        Ok(())
    })
}
