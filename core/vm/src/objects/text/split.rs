//! Cutting text into pieces, and joining them.

use memchr::memmem;

use super::search::{find, optional_limit};
use super::{Text, is_space};
use crate::heap::Span;
use crate::native::Args;
use crate::objects::list;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) fn join(vm: &mut Vm, args: &[Value]) -> Res {
    let items = match vm.items_of(args[1]) {
        Some(items) => items,
        None => vm.new_list_of(args[1]).map(|all| list::items(vm, all))?,
    };
    let separator = Text::of(vm, args[0]);
    let gaps = separator.len().saturating_mul((items.len as usize).saturating_sub(1));
    let len = items
        .values(vm)
        .iter()
        .try_fold(gaps, |len, &item| Some(len.saturating_add(separator.kindred(vm, item)?.len as usize)))
        .ok_or_else(|| {
            vm.type_error("join expects a list of str/bytes objects consistent with self object")
        })?;
    let joined = vm.alloc_text(len)?;
    let mut end = joined.address;
    for place in 0..items.len {
        let item = vm.text_span(vm.mem.item(items.address, place));
        for part in [if place == 0 { Span::default() } else { separator.span }, item] {
            match part.len {
                0 => {}
                1 => vm.mem.set_byte(end, vm.mem.byte(part.address)),
                _ => vm.mem.copy(part, end),
            }
            end = end.wrapping_add(part.len);
        }
    }
    vm.finish_text(separator.of_type, joined)
}

impl Text {
    #[inline]
    fn push_piece(self, vm: &mut Vm, pieces: Value, start: usize, end: usize) -> Res<()> {
        vm.tick()?;
        let piece = self.piece(vm, start, end)?;
        vm.list_push(pieces, piece)
    }

    /// The offset of the first byte from `start` on that passes `test`, or else of the end.
    #[inline]
    fn scan(self, vm: &Vm, start: usize, test: impl Fn(&u8) -> bool) -> usize {
        let rest = vm.mem.bytes(self.span.part(start, usize::MAX));
        rest.iter().position(test).map_or(self.len(), |offset| start + offset)
    }
}

fn check_separator(vm: &mut Vm, separator: Span) -> Res<Span> {
    if separator.len == 0 { Err(vm.value_error("empty separator")) } else { Ok(separator) }
}

pub(super) fn split(vm: &mut Vm, args: &[Value]) -> Res {
    let most = optional_limit(vm, args.get(2))?;
    let (text, pieces) = (Text::of(vm, args[0]), vm.new_list(&[])?);
    let Some(separator) = args.get(1).and_then(|separator| separator.given()) else {
        return split_at_spaces(vm, text, pieces, most);
    };
    // The board refuses a bytearray here, though not in the other methods.
    text.argument(vm, separator)?;
    let separator = vm.to_text(separator).and_then(|separator| check_separator(vm, separator))?;
    let mut start = 0;
    for _ in 0..most {
        let rest = vm.mem.bytes(text.span.part(start, usize::MAX));
        let Some(len) = find(rest, vm.mem.bytes(separator)) else { break };
        text.push_piece(vm, pieces, start, start + len)?;
        start += len + separator.len as usize;
    }
    text.push_piece(vm, pieces, start, text.len())?;
    Ok(pieces)
}

fn split_at_spaces(vm: &mut Vm, text: Text, pieces: Value, most: usize) -> Res {
    let mut end = 0;
    for count in 0.. {
        let start = text.scan(vm, end, |byte| !is_space(byte));
        if start == text.len() {
            break;
        }
        end = if count == most { text.len() } else { text.scan(vm, start, is_space) };
        text.push_piece(vm, pieces, start, end)?;
    }
    Ok(pieces)
}

pub(super) fn split_from_end(vm: &mut Vm, args: &[Value]) -> Res {
    let most = optional_limit(vm, args.get(2))?;
    if most == usize::MAX {
        return split(vm, args);
    }
    if args[1] == Value::NONE {
        return Err(vm.error(types::NOT_IMPLEMENTED_ERROR, "rsplit(None,n)"));
    }
    let separator = vm.to_text(args[1]).and_then(|separator| check_separator(vm, separator))?;
    let (text, pieces) = (Text::of(vm, args[0]), vm.new_list(&[])?);
    let mut end = text.len();
    for _ in 0..most {
        let rest = vm.mem.bytes(text.span.part(0, end));
        let Some(offset) = memmem::rfind(rest, vm.mem.bytes(separator)) else { break };
        text.push_piece(vm, pieces, offset + separator.len as usize, end)?;
        end = offset;
    }
    text.push_piece(vm, pieces, 0, end)?;
    let items = list::items(vm, pieces);
    vm.mem.values_mut(items.address, items.len).reverse();
    Ok(pieces)
}

pub(super) fn split_lines(vm: &mut Vm, args: Args<'_>) -> Res {
    let [keep_ends] = args.skip(1).parse(vm, [q!(keepends)], 0, 1)?;
    let keep_ends = keep_ends != Value::NULL && vm.truth(keep_ends)?;
    let (text, lines) = (Text::of(vm, args.positional[0]), vm.new_list(&[])?);
    let mut start = 0;
    while start < text.len() {
        let end = text.scan(vm, start, |byte| matches!(byte, b'\n' | b'\r'));
        let next = end + if vm.mem.bytes(text.span.part(end, end + 2)) == b"\r\n" { 2 } else { 1 };
        text.push_piece(vm, lines, start, if keep_ends { next } else { end })?;
        start = next;
    }
    Ok(lines)
}

pub(super) fn partition<const FROM_END: bool>(vm: &mut Vm, args: &[Value]) -> Res {
    let text = Text::of(vm, args[0]);
    let separator = text.argument(vm, args[1]).and_then(|separator| check_separator(vm, separator))?;
    let search = if FROM_END { memmem::rfind } else { find };
    let empty = vm.empty_text(text.of_type);
    let parts = match search(text.bytes(vm), vm.mem.bytes(separator)) {
        None if FROM_END => [empty, empty, text.value],
        None => [text.value, empty, empty],
        Some(start) => {
            let end = start + separator.len as usize;
            let middle =
                if vm.type_of(args[1]) == text.of_type { args[1] } else { text.piece(vm, start, end)? };
            [text.piece(vm, 0, start)?, middle, text.piece(vm, end, text.len())?]
        }
    };
    vm.new_tuple(&parts)
}

/// Strips bytes, not characters, as the board does.
pub(super) fn strip<const START: bool, const END: bool>(vm: &mut Vm, args: &[Value]) -> Res {
    let text = Text::of(vm, args[0]);
    let mut is_unwanted = [false; 256];
    let unwanted = match args.get(1) {
        Some(&unwanted) => text.argument(vm, unwanted).map(|unwanted| vm.mem.bytes(unwanted))?,
        None => b" \t\n\r\x0b\x0c",
    };
    unwanted.iter().for_each(|&byte| is_unwanted[usize::from(byte)] = true);
    let is_kept = |byte: &u8| !is_unwanted[usize::from(*byte)];
    let start = if START { text.scan(vm, 0, is_kept) } else { 0 };
    let end =
        if END { text.bytes(vm).iter().rposition(is_kept).map_or(0, |last| last + 1) } else { text.len() };
    match end.saturating_sub(start) {
        0 => Ok(vm.empty_text(text.of_type)),
        len if len == text.len() => Ok(text.value),
        _ => text.piece(vm, start, end),
    }
}
