//! Letter case, character classes and centring. The board knows only the letters of ASCII.

use super::{Text, utf8};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) fn recase(vm: &mut Vm, args: &[Value], change: fn(&mut [u8])) -> Res {
    let text = Text::of(vm, args[0]);
    let copy = vm.duplicate_text(text.span)?;
    change(vm.mem.bytes_mut(copy));
    vm.finish_text(text.of_type, copy)
}

pub(super) fn all_are(vm: &mut Vm, args: &[Value], test: impl Fn(&u8) -> bool) -> Res {
    let bytes = Text::of(vm, args[0]).bytes(vm);
    Ok((!bytes.is_empty() && bytes.iter().all(test)).into())
}

pub(super) fn all_letters_are(vm: &mut Vm, args: &[Value], test: impl Fn(&u8) -> bool) -> Res {
    let mut letters = Text::of(vm, args[0]).bytes(vm).iter().filter(|byte| byte.is_ascii_alphabetic());
    Ok((letters.next().is_some_and(&test) && letters.all(test)).into())
}

pub(super) fn center(vm: &mut Vm, args: &[Value]) -> Res {
    // The board takes the width as unsigned, and counts characters even in bytes.
    let width = vm.to_int(args[1])? as u32 as usize;
    let text = Text::of(vm, args[0]);
    let padding = width.saturating_sub(utf8::count(text.bytes(vm)));
    if padding == 0 {
        return Ok(text.value);
    }
    let centred = vm.alloc_text(text.len().saturating_add(padding))?;
    vm.mem.bytes_mut(centred).fill(b' ');
    vm.mem.copy(text.span, centred.address + padding as u32 / 2);
    vm.finish_text(text.of_type, centred)
}
